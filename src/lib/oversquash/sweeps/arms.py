"""The arms of a sweep: what is done to the graph before training."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd

from oversquash._checks import choose
from oversquash.curvature import MEASURES
from oversquash.graph import Graph
from oversquash.graph.sampling import with_random_edges
from oversquash.rewiring.methods import METHODS, configured
from oversquash.rewiring.result import Rewiring
from oversquash.sweeps.pyg_arms import diffusion, virtual_node, with_virtual_nodes
from oversquash.sweeps.space import Configuration
from oversquash.sweeps.user_arms import users_edges
from oversquash.training.task import Task

ARMS = ("None", *MEASURES, "random")
PEERS = tuple(name for name in METHODS if name != "SDRF")
UNBUDGETED = ("diffusion", "virtual")
Arm = str | Callable[[Any, Configuration], Any]


def named(arms: Iterable[Arm | None]) -> dict[str, Arm]:
    """Check a list of arms, and key them by the names that they get in the results."""
    result: dict[str, Arm] = {}
    for arm in [arms] if isinstance(arms, str) or callable(arms) else arms:
        if callable(arm):
            name = getattr(arm, "__name__", "<lambda>")
            if name in ("<lambda>", "MLP", *ARMS, *result):
                raise ValueError(f"An arm is named after its function, so {arm!r} needs a name of its own.")
            result[name] = arm
        else:
            name = choose(str(arm), (*ARMS, "MLP", *PEERS, *UNBUDGETED), "arm")
            if callable(result.get(name)):
                raise ValueError(
                    f"An arm is named after its function, so {result[name]!r} needs a name of its own."
                )
            result[name] = name
    if not result:
        raise ValueError("A sweep needs at least one arm.")
    return result


def task_for(arm: Arm, task: Task) -> Task:
    """Return the task that goes with an arm's graph: the same object, unless the arm adds nodes."""
    return with_virtual_nodes(task) if arm == "virtual" else task


def rewired(arm: Arm, task: Task, graphs: list[Graph], c: Configuration) -> Graph:
    """Apply an arm to each graph of a task, and lay the results end to end."""
    if arm == "diffusion":
        return diffusion(graphs)
    if callable(arm):
        parts = [users_edges(arm, task, index, graph, c) for index, graph in enumerate(graphs)]
    elif arm == "random":
        rng = np.random.default_rng(c.seed)
        parts = [with_random_edges(graph, c.steps, rng) for graph in graphs]
    elif arm in MEASURES:
        parts = [graph.edges for graph in Rewiring(graphs, c.rewiring(arm), quiet=True).graph]
    elif arm in PEERS:
        method = configured(arm, steps=c.steps, seed=c.seed, **({"tau": c.tau} if arm == "aware" else {}))
        parts = [graph.edges for graph in Rewiring(graphs, method, quiet=True).graph]
    elif arm == "virtual":
        parts = [virtual_node(graph).edges for graph in graphs]
    else:
        parts = [graph.edges[: 0 if arm == "MLP" else None] for graph in graphs]
    task = task_for(arm, task)
    offsets = [0] if task.offsets is None else task.offsets[:-1]
    edges = np.concatenate([part + offset for part, offset in zip(parts, offsets, strict=True)])
    return Graph(edges[:, 0], edges[:, 1], pd.RangeIndex(task.features.shape[0]))
