"""Running a sweep, on the local cores or on a Dask cluster."""

import hashlib
import math
import os
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from oversquash._checks import choose, whole
from oversquash._environment import environment
from oversquash._jit import thread_count
from oversquash._progress import progress
from oversquash.datasets import PAPER_BENCHMARKS, load
from oversquash.graph import Graph, as_graph
from oversquash.sweeps.arms import ARMS, Arm, named, rewired, task_for
from oversquash.sweeps.identity import Identity, fingerprint, identify
from oversquash.sweeps.space import PRESETS, STEPS, Configuration, complete, draw
from oversquash.sweeps.store import opened, read_sweep, stored_settings, within
from oversquash.training.inputs import members, prepare
from oversquash.training.protocol import LAUNCHES, Job
from oversquash.training.splits import Split, checked, paper_benchmark, random_splits
from oversquash.training.task import Task
from oversquash.training.train import SCORES, backend_and_device, scores, train_jobs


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


def experiment(
    data: Any, splits: int | Sequence[Split], select: str, seed: int = 0, **options: Any
) -> Experiment:
    """Prepare a benchmark's name, or labelled PyG data, for :func:`train_arms`."""
    if isinstance(data, str):
        data, splits = (
            paper_benchmark(data, splits) if isinstance(splits, int) else (load(data, "paper"), splits)
        )
    elif isinstance(splits, int):
        splits = random_splits(data, splits, seed=seed)
    task, graph = prepare(data)
    graphs = [graph] if task.offsets is None else [as_graph(member) for member in members(data)]
    return Experiment(task, graph, graphs, [checked(split, task.y) for split in splits], select, **options)


def train_arms(
    shared: Experiment, c: Configuration, wanted: Sequence[tuple[Arm, Iterable[int]]]
) -> pd.DataFrame:
    """For each arm and its list of splits: rewire once, and train on those splits."""
    tasks = [task_for(arm, shared.task) for arm, _ in wanted]
    if any(task is not tasks[0] for task in tasks):  # arms that train together must have the same nodes
        groups = (
            [w for w, t in zip(wanted, tasks, strict=True) if (t is tasks[0]) == first]
            for first in (True, False)
        )
        return pd.concat([train_arms(shared, c, group) for group in groups], ignore_index=True)
    graphs = [rewired(arm, shared.task, shared.members, c) for arm, _ in wanted]
    jobs, rows = [], []
    for index, (arm, numbers) in enumerate(wanted):
        identity = identify(shared.graph, graphs[index])
        for number in numbers:
            jobs.append(Job(index, shared.splits[number], (c.seed, number)))
            row = {"arm": getattr(arm, "__name__", arm), "split": number}
            rows.append(row | c._asdict() | identity._asdict())
    outcomes = train_jobs(tasks[0], graphs, jobs, c.options(shared.select, shared.decay), shared.backend)
    for row, job, outcome in zip(rows, jobs, outcomes, strict=True):
        row |= dict(zip(SCORES, scores(outcome), strict=True))
        if shared.keep_predictions:
            row["test_items"] = np.packbits(np.bincount(job.split.test, minlength=job.split.size)).tobytes()
            row["test_hits"] = np.packbits(outcome.test_hits & (not row["diverged"])).tobytes()
    return pd.DataFrame(rows)


def _rewire_again(shared: Experiment, c: Configuration, arm: Arm) -> Identity:
    return identify(shared.graph, rewired(arm, shared.task, shared.members, c))


def _missing(
    done: np.ndarray, arms: list[Arm], together: bool
) -> Iterator[tuple[int, list[tuple[Arm, list[int]]]]]:
    """Cut the work that is left into tasks: one for each arm of a configuration, or one for all its arms."""
    for number, finished in enumerate(done):
        wanted = [
            (arm, np.flatnonzero(~row).tolist())
            for arm, row in zip(arms, finished, strict=True)
            if not row.all()
        ]
        for group in [wanted] if together and wanted else [[one] for one in wanted]:
            yield number, group


class _Workers(NamedTuple):
    """An executor, its handle on the experiment, and how many tasks to keep in flight."""

    pool: Executor
    handle: Any
    window: int

    def run(
        self, function: Callable[..., Any], tasks: Iterator[tuple[Any, Configuration, Any]]
    ) -> Iterator[tuple[Any, Any]]:
        """Call a function on each task's configuration and work. Yield its key and result as it ends."""
        flying: dict[Future[Any], Any] = {}
        while True:
            for key, c, work in islice(tasks, self.window - len(flying)):
                flying[self.pool.submit(function, self.handle, c, work)] = key
            if not flying:
                return
            for future in wait(flying, return_when=FIRST_COMPLETED).done:
                yield flying.pop(future), future.result()


@contextmanager
def _workers(shared: Experiment, scheduler: str | None) -> Iterator[_Workers]:
    if scheduler is None:
        threads = LAUNCHES if shared.backend == "cuda" else thread_count()
        pool = ThreadPoolExecutor(threads)
        try:
            yield _Workers(pool, shared, 2 * threads)
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
        return
    try:
        from distributed import Client
    except ImportError:
        raise OSError("A scheduler needs Dask: install oversquash with its extra, [dask].") from None
    with Client(scheduler, set_as_default=False) as client:
        # As a task's result, not scattered data, it is made again if the workers that hold it die.
        handle = client.submit(_Holder(shared).get, pure=False)
        yield _Workers(client.get_executor(pure=False), handle, 4096)


class _Holder:
    """Carries the experiment past Dask, which would otherwise search all its lists for futures."""

    def __init__(self, shared: Experiment) -> None:
        self.shared = shared

    def get(self) -> Experiment:
        return self.shared


def _as_begun(shared: Experiment, stored: dict[str, Any]) -> Experiment:
    """Keep an output for each unused class number, if the stored runs had them, as in format 1."""
    task = replace(shared.task, y=shared.task.given_y)
    if task.classes != shared.task.classes and stored.get("data") == task.digest(shared.graph):
        return shared._replace(task=task)
    return shared


def _sources(arms: dict[str, Arm], stored: dict[str, Any]) -> dict[str, str]:
    """Fingerprint the arms that format 1 knew by their source text. Their runs have no digests."""
    return {
        f"arm {name}": fingerprint(arm) if callable(arm) else "built in"
        for name, arm in arms.items()
        if f"arm {name}" in stored
    }


def _settings(shared: Experiment, space: dict[str, Any], seed: int) -> dict[str, Any]:
    """List all that decides a run's result, but for its arm."""
    settings = {"data": shared.task.digest(shared.graph), "seed": seed, "select": shared.select}
    settings |= {"keep_predictions": shared.keep_predictions} | space
    for number, split in enumerate(shared.splits):
        parts = np.concatenate([split.train, [-1], split.val, [-1], split.test]).astype("<i8")
        settings[f"split {number}"] = hashlib.sha256(parts.data).hexdigest()[:12]
    return settings


def sweep(
    data: Any,
    store: str | os.PathLike[str] | None = None,
    *,
    preset: str = "fair",
    configurations: int = 20,
    splits: int | Sequence[Split] = 5,
    arms: Iterable[Arm] = ARMS,
    space: Mapping[str, Any] | None = None,
    seed: int = 0,
    backend: str = "auto",
    device: str = "auto",
    scheduler: str | None = None,
) -> pd.DataFrame:
    """Train a GCN for every configuration, arm and split of a random search.

    All arms get the same configurations, splits, initial weights and dropout draws, so their differences
    are paired. Configuration ``n`` and split ``n`` do not depend on the totals.

    Parameters
    ----------
    data
        The name of one of Tori et al.'s benchmarks, which gives their component, splits and range of steps.
        Or your own labelled data, as for :func:`~oversquash.train_gcn`, which gives
        :func:`~oversquash.random_splits`, and steps from 2% to 10% of a graph's edges.
    store
        A folder to keep results in as they come. Runs that it already holds are not repeated, so a sweep
        can be resumed, or extended by configurations, splits or arms. Other changes are refused, and so is
        an arm that, run again, does not give the graphs that it gave before.
    preset
        ``"fair"`` has log-uniform rates and scores the best-validation weights. ``"paper"`` has the ranges
        of Tori et al. and scores the last weights.
    configurations, splits
        How many. ``splits`` may also be a list of splits.
    arms
        Any of ``"None"``; the six measures, for SDRF; ``"random"``, which adds ``steps`` random edges;
        ``"MLP"``, which removes all edges; ``"aware"``, ``"BORF"``, ``"FoSR"`` and ``"GTR"``, which add up to
        ``steps`` edges; PyG's ``"diffusion"`` and ``"virtual"`` node, which have no budget; and your own
        functions. The default is the first eight. A function
        gets a PyG ``Data`` with ``x`` and ``edge_index``, and the :class:`~oversquash.sweeps.Configuration`.
        It returns an undirected, unweighted graph of any kind on the same nodes, and may be called from
        several threads at once.
    space
        Changes to the preset's space, such as ``{"depth": 1, "width": [16, 32], "lr": {"log_uniform":
        [0.001, 0.1]}}``. The other ranges are ``"uniform"`` and ``"integers"``.
    seed
        Seeds the configurations, and through them everything else.
    backend, device
        Set either to ``"cuda"`` to train on an NVIDIA GPU while the cores do the rewiring. Otherwise the CPU
        trains, as in :func:`~oversquash.train_gcn`. A store may hold runs of both, which agree in
        distribution, and :func:`~oversquash.read_sweep` tells which is which.
    scheduler
        The address of a Dask scheduler. By default the local cores do the work.

    Returns
    -------
    pandas.DataFrame
        One row for each run: ``configuration``, ``arm`` and ``split``; the configuration's values;
        ``edges_added`` and ``edges_removed``; and the columns of :func:`~oversquash.train_gcn`. The preset
        ``"fair"`` adds ``test_items`` and ``test_hits``, as packed bits.
    """
    preset, arm_by_name = choose(preset, PRESETS, "preset"), named(arms)
    configurations, seed = whole(configurations, "The number of configurations", 1), whole(seed, "seed")
    if isinstance(splits, Split):
        splits = [splits]
    if not isinstance(splits, Sequence) or not splits:
        splits = whole(splits, "The number of splits", 1)
    rules, (backend, device) = PRESETS[preset], backend_and_device(backend, device, ("auto", "cpu", "cuda"))
    machine: dict[str, Any] = {**environment(), "backend": backend}
    if backend == "cuda" and scheduler is None:
        from oversquash.training._cuda.launch import device_name

        machine["hardware"] += f", {device_name()}"
    shared = experiment(
        data, splits, rules["select"], seed, keep_predictions=rules["keep_predictions"], backend=backend
    )
    size = shared.graph.num_edges / len(shared.members)
    steps = (math.ceil(0.02 * size), math.ceil(0.1 * size))
    if isinstance(data, str):
        steps = STEPS[choose(data, PAPER_BENCHMARKS, "benchmark of the paper")]
    space = complete(preset, steps, space or {})

    with ExitStack() as stack:
        folder = Path(store or stack.enter_context(tempfile.TemporaryDirectory()))
        stored = stored_settings(folder)
        shared = _as_begun(shared, stored)
        settings = _settings(shared, space, seed) | _sources(arm_by_name, stored)
        results = stack.enter_context(opened(folder, settings, machine))
        workers = stack.enter_context(_workers(shared, scheduler))

        known = sorted((number, name) for number, name in results.graphs if name in arm_by_name)
        checks = (((number, name), draw(space, seed, number), arm_by_name[name]) for number, name in known)
        with progress(total=len(known), desc="checking arms", unit="graph") as bar:
            for (number, name), graph in workers.run(_rewire_again, checks):
                results.check(number, name, graph)
                bar.update()

        names = list(arm_by_name)
        done = results.finished(configurations, names, len(shared.splits))
        missing = _missing(done, list(arm_by_name.values()), together=backend == "cuda")
        todo = ((number, draw(space, seed, number), wanted) for number, wanted in missing)
        with progress(total=done.size, initial=int(done.sum()), unit="model", smoothing=0) as bar:
            for number, runs in workers.run(train_arms, todo):
                runs.insert(0, "configuration", number)
                results.add(runs.assign(device=device))
                bar.update(len(runs))
        results.merge()
        return within(read_sweep(folder), configurations, names, len(shared.splits)).reset_index(drop=True)
