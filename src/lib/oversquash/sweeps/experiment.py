"""One task of a sweep: rewire the data for a configuration, and train on it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from oversquash.datasets import PAPER_BENCHMARKS, load
from oversquash.graph import Graph, as_graph
from oversquash.sweeps.arms import Arm, ArmLike, as_arm
from oversquash.sweeps.identity import Identity, identify
from oversquash.sweeps.space import Configuration, training_options
from oversquash.training.inputs import labelled_graphs, task_and_graph
from oversquash.training.protocol import Job
from oversquash.training.splits import Split, paper_benchmark, random_splits, validated_split
from oversquash.training.task import Task
from oversquash.training.train import SCORES, scores, train_jobs

if TYPE_CHECKING:
    from torch_geometric.data import Data


class Experiment(NamedTuple):
    """What all the tasks of a sweep share."""

    task: Task
    graph: Graph
    members: list[Graph]
    splits: list[Split]
    select: str
    keep_predictions: bool = False
    decay: str = "all"
    backend: str = "cpu"


def is_in_paper(data: object) -> bool:
    """Tell whether this names one of Tori et al.'s benchmarks."""
    return isinstance(data, str) and data.lower() in map(str.lower, PAPER_BENCHMARKS)


def experiment(
    data: str | Data | Sequence[Data],
    splits: int | Sequence[Split],
    select: str,
    seed: int = 0,
    *,
    keep_predictions: bool = False,
    backend: str = "cpu",
) -> Experiment:
    """Prepare a benchmark's name, or labelled PyG data, for :func:`train_arms`."""
    if is_in_paper(data) and isinstance(splits, int):
        data, splits = paper_benchmark(str(data), splits)
    elif isinstance(data, str):
        data = load(data, "paper" if is_in_paper(data) else "all")
    if isinstance(splits, int):
        splits = random_splits(data, splits, seed=seed)
    task, graph = task_and_graph(data)
    graphs = [graph] if task.offsets is None else [as_graph(member) for member in labelled_graphs(data)]
    splits = [validated_split(split, task.y) for split in splits]
    return Experiment(task, graph, graphs, splits, select, keep_predictions, backend=backend)


def train_arms(
    shared: Experiment, c: Configuration, wanted: Sequence[tuple[Arm | ArmLike, Iterable[int]]]
) -> pd.DataFrame:
    """For each arm and its list of splits: rewire once, and train on those splits."""
    groups: dict[object, list[tuple[Arm, Iterable[int]]]] = {}
    for source, numbers in wanted:  # arms that train together must have the same nodes
        arm = as_arm(source)
        groups.setdefault(arm.change_task, []).append((arm, numbers))
    return pd.DataFrame([row for group in groups.values() for row in _train_together(shared, c, group)])


def _train_together(
    shared: Experiment, c: Configuration, wanted: list[tuple[Arm, Iterable[int]]]
) -> list[dict[str, object]]:
    task = wanted[0][0].task_for(shared.task)
    graphs = [arm.rewire(shared.task, shared.members, c) for arm, _ in wanted]
    jobs, rows = [], []
    for index, (arm, numbers) in enumerate(wanted):
        identity = identify(shared.graph, graphs[index])
        for number in numbers:
            jobs.append(Job(index, shared.splits[number], (c.seed, number)))
            row = {"arm": arm.name, "split": number}
            rows.append(row | c._asdict() | identity._asdict())
    outcomes = train_jobs(
        task, graphs, jobs, training_options(c, shared.select, shared.decay), shared.backend
    )
    for row, job, outcome in zip(rows, jobs, outcomes, strict=True):
        row |= dict(zip(SCORES, scores(outcome), strict=True))
        if shared.keep_predictions:
            row["test_items"] = np.packbits(np.bincount(job.split.test, minlength=job.split.size)).tobytes()
            row["test_hits"] = np.packbits(outcome.test_hits & (not row["diverged"])).tobytes()
    return rows


def rewire_again(shared: Experiment, c: Configuration, arm: Arm) -> Identity:
    """Describe the graph that an arm gives, without training on it."""
    return identify(shared.graph, arm.rewire(shared.task, shared.members, c))
