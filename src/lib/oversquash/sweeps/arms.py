"""The arms of a sweep: what is done to the graph before training. One table holds those that have a name."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from oversquash._checks import choose
from oversquash.curvature import MEASURES
from oversquash.graph import Graph
from oversquash.graph.sampling import with_random_edges
from oversquash.rewiring.methods import METHODS
from oversquash.rewiring.result import Rewiring
from oversquash.sweeps.diffusion import diffusion
from oversquash.sweeps.space import Configuration, rewiring_method
from oversquash.sweeps.user_arms import UserFunction, name_of, users_edges
from oversquash.sweeps.virtual_node import virtual_node, with_virtual_nodes
from oversquash.training.task import Task

ArmLike = str | UserFunction | None


class Arm(NamedTuple):
    """A name in the results, and the way from a task's graphs to the one graph that is trained on."""

    name: str
    rewire: Callable[[Task, list[Graph], Configuration], Graph]
    change_task: Callable[[Task], Task] | None = None  # for an arm that adds nodes
    function: UserFunction | None = None  # if it is a user's own

    def task_for(self, task: Task) -> Task:
        """Return the task that goes with this arm's graph."""
        return self.change_task(task) if self.change_task else task


def _end_to_end(task: Task, parts: list[np.ndarray]) -> Graph:
    """Join the edges of each of a task's graphs into one graph."""
    offsets = [0] if task.offsets is None else task.offsets[:-1]
    edges = np.concatenate([part + offset for part, offset in zip(parts, offsets, strict=True)])
    return Graph(edges[:, 0], edges[:, 1], pd.RangeIndex(task.features.shape[0]))


def _unchanged(task: Task, graphs: list[Graph], c: Configuration) -> Graph:
    return _end_to_end(task, [graph.edges for graph in graphs])


def _without_edges(task: Task, graphs: list[Graph], c: Configuration) -> Graph:
    return _end_to_end(task, [graph.edges[:0] for graph in graphs])


def _with_random_edges(task: Task, graphs: list[Graph], c: Configuration) -> Graph:
    rng = np.random.default_rng(c.seed)
    return _end_to_end(task, [with_random_edges(graph, c.steps, rng) for graph in graphs])


def _by_method(method: str, task: Task, graphs: list[Graph], c: Configuration, **options: object) -> Graph:
    run = Rewiring(graphs, rewiring_method(c, method, **options), quiet=True)
    return _end_to_end(task, [graph.edges for graph in run.graph])


def _diffused(task: Task, graphs: list[Graph], c: Configuration) -> Graph:
    return diffusion(graphs)


def _with_virtual_node(task: Task, graphs: list[Graph], c: Configuration) -> Graph:
    return _end_to_end(with_virtual_nodes(task), [virtual_node(graph).edges for graph in graphs])


def _by_function(
    name: str, function: UserFunction, task: Task, graphs: list[Graph], c: Configuration
) -> Graph:
    parts = [users_edges(name, function, task, index, graph, c) for index, graph in enumerate(graphs)]
    return _end_to_end(task, parts)


_RECORDS = [
    Arm("None", _unchanged),
    *(Arm(measure, partial(_by_method, "SDRF", measure=measure)) for measure in MEASURES),
    Arm("random", _with_random_edges),
    Arm("MLP", _without_edges),
    *(Arm(method, partial(_by_method, method)) for method in METHODS if method != "SDRF"),
    Arm("diffusion", _diffused),
    Arm("virtual", _with_virtual_node, change_task=with_virtual_nodes),
]

ARM_TABLE = {arm.name: arm for arm in _RECORDS}
# The default. It is written out, so that a new measure does not join a sweep that did not ask for it.
ARMS = ("None", "BFc", "BFc_3", "BFc_mod", "JLc", "AFc_3", "AFc_4", "random")


def as_arm(arm: Arm | ArmLike, name: str | None = None) -> Arm:
    """Look a name up in the table, or make an arm of a function or a transform."""
    if isinstance(arm, Arm):
        return arm
    if isinstance(arm, type):
        raise ValueError(
            f"{arm.__name__} is a class. An arm is a transform made from it: {arm.__name__}(...)."
        )
    if not callable(arm):
        record = ARM_TABLE[choose(str(arm), ARM_TABLE, "arm")]
        return record._replace(name=name or record.name)
    name = name or name_of(arm)
    return Arm(name, partial(_by_function, name, arm), function=arm)


def arms_by_name(arms: ArmLike | Iterable[ArmLike] | Mapping[str, ArmLike]) -> dict[str, Arm]:
    """Check a sweep's arms, and key them by the names that they get in the results."""
    given: list[tuple[ArmLike, str | None]]
    if isinstance(arms, Mapping):
        if not all(isinstance(name, str) and name for name in arms):
            raise ValueError(f"The names of arms must be text, not {list(arms)}.")
        given = [(arm, name) for name, arm in arms.items()]
    elif arms is None or isinstance(arms, str) or callable(arms):
        given = [(arms, None)]
    else:
        given = [(arm, None) for arm in arms]

    result: dict[str, Arm] = {}
    for source, name in given:
        arm = as_arm(source, name)
        # The statistics know the baselines by these names.
        poses_as_another = arm.name in (*ARMS, "MLP") and arm != ARM_TABLE[arm.name]
        if poses_as_another or result.setdefault(arm.name, arm) != arm:
            raise ValueError(
                f"Another arm is called {arm.name!r}, so {source!r} needs a name of its own. "
                'A dictionary gives names, as in arms={"None": None, "mine": ...}.'
            )
    if not result:
        raise ValueError("A sweep needs at least one arm.")
    return result


def rewired(arm: Arm | ArmLike, task: Task, graphs: list[Graph], c: Configuration) -> Graph:
    """Apply an arm to each graph of a task, and lay the results end to end."""
    return as_arm(arm).rewire(task, graphs, c)
