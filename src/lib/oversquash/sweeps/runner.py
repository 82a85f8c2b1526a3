"""``sweep``: what is left to do in a folder, and the loop that does it."""

from __future__ import annotations

import hashlib
import math
import os
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from oversquash._checks import choose, whole
from oversquash._environment import environment
from oversquash._progress import progress
from oversquash.sweeps.arms import ARMS, Arm, ArmLike, arms_by_name
from oversquash.sweeps.experiment import Experiment, experiment, is_in_paper, rewire_again, train_arms
from oversquash.sweeps.identity import fingerprint
from oversquash.sweeps.presets import PRESETS, STEPS
from oversquash.sweeps.space import complete, draw
from oversquash.sweeps.store import open_store, read_sweep, stored_settings, within
from oversquash.sweeps.workers import start_workers
from oversquash.training.splits import Split
from oversquash.training.train import backend_and_device

if TYPE_CHECKING:
    from torch_geometric.data import Data


def _missing(
    done: np.ndarray, arms: list[Arm], together: bool
) -> Iterator[tuple[int, list[tuple[Arm, list[int]]]]]:
    """Cut the work that is left into tasks: one for each arm of a configuration, or one for all its arms."""
    for number, done_by_arm in enumerate(done):
        wanted = [
            (arm, np.flatnonzero(~done_by_split).tolist())
            for arm, done_by_split in zip(arms, done_by_arm, strict=True)
            if not done_by_split.all()
        ]
        if not together:
            for one in wanted:
                yield number, [one]
        elif wanted:
            yield number, wanted


def _as_begun(shared: Experiment, stored: dict[str, object]) -> Experiment:
    """Keep an output for each unused class number, if the stored runs had them, as in format 1."""
    task = replace(shared.task, y=shared.task.given_y)
    if task.classes != shared.task.classes and stored.get("data") == task.digest(shared.graph):
        return shared._replace(task=task)
    return shared


def _sources(arms: dict[str, Arm], stored: dict[str, object]) -> dict[str, str]:
    """Fingerprint the arms that format 1 knew by their source text. Their runs have no digests."""
    return {
        f"arm {name}": fingerprint(arm.function) if arm.function else "built in"
        for name, arm in arms.items()
        if f"arm {name}" in stored
    }


def _settings(shared: Experiment, space: dict[str, object], seed: int) -> dict[str, object]:
    """List all that decides a run's result, but for its arm."""
    settings = {"data": shared.task.digest(shared.graph), "seed": seed, "select": shared.select}
    settings |= {"keep_predictions": shared.keep_predictions} | space
    for number, split in enumerate(shared.splits):
        parts = np.concatenate([split.train, [-1], split.val, [-1], split.test]).astype("<i8")
        settings[f"split {number}"] = hashlib.sha256(parts.data).hexdigest()[:12]
    return settings


def sweep(
    data: str | Data | Sequence[Data],
    store: str | os.PathLike[str] | None = None,
    *,
    preset: str = "fair",
    configurations: int = 20,
    splits: int | Sequence[Split] = 5,
    arms: Iterable[ArmLike] | Mapping[str, ArmLike] = ARMS,
    space: Mapping[str, object] | None = None,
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
    data : str, torch_geometric.data.Data or list of Data
        The name of one of Tori et al.'s benchmarks, which gives their component, splits and range of steps.
        Or another benchmark's name, or your own labelled data as for :func:`~oversquash.train_gcn`. These get
        :func:`~oversquash.random_splits`, and steps from 2% to 10% of a graph's edges.
    store : str or path, optional
        A folder to keep results in as they come. Runs that it already holds are not repeated, so a sweep
        can be resumed, or extended by configurations, splits or arms. Other changes are refused, and so is
        an arm that, run again, does not give the graphs that it gave before.
    preset : str, default "fair"
        ``"fair"`` has log-uniform rates and scores the best-validation weights. ``"paper"`` has the ranges
        of Tori et al. and scores the last weights.
    configurations : int, default 20
        How many to draw.
    splits : int or list of Split, default 5
        How many to train on, or the splits themselves.
    arms : list or dict, optional
        Any of ``"None"``; the six measures, for SDRF; ``"random"``, which adds ``steps`` random edges;
        ``"MLP"``, which removes all edges; ``"aware"``, ``"BORF"``, ``"FoSR"`` and ``"GTR"``, which add up to
        ``steps`` edges; PyG's ``"diffusion"`` and ``"virtual"`` node, which have no budget; and PyG
        transforms and functions. The default is the first eight. A dictionary's keys name its arms.
    space : dict, optional
        Changes to the preset's space, such as ``{"depth": 1, "width": [16, 32], "lr": {"log_uniform":
        [0.001, 0.1]}}``. The other ranges are ``"uniform"`` and ``"integers"``.
    seed : int, default 0
        Seeds the configurations, and through them everything else.
    backend, device : str, default "auto"
        Set either to ``"cuda"`` to train on an NVIDIA GPU while the cores do the rewiring. Otherwise the CPU
        trains, as in :func:`~oversquash.train_gcn`. A store may hold runs of both, which agree in
        distribution, and :func:`~oversquash.read_sweep` tells which is which.
    scheduler : str, optional
        The address of a Dask scheduler. By default the local cores do the work.

    Returns
    -------
    pandas.DataFrame
        One row for each run: ``configuration``, ``arm`` and ``split``; the configuration's values;
        ``edges_added`` and ``edges_removed``; and the columns of :func:`~oversquash.train_gcn`. The preset
        ``"fair"`` adds ``test_items`` and ``test_hits``, as packed bits.

    See Also
    --------
    oversquash.sweeps.statistics.paired_differences : Each arm's gain over the search, with an interval.
    oversquash.read_sweep : Reads a store.

    Notes
    -----
    An arm's function gets a PyG ``Data`` with ``x`` and ``edge_index``. It gets the
    :class:`~oversquash.sweeps.Configuration` too, as a required second argument or as ``configuration``.
    It returns an undirected, unweighted graph of any kind on the same nodes, and may be called from several
    threads at once. A transform keeps its own options, whatever the configuration.

    Chapter :doc:`8 </book/08-distributions>` explains why to compare whole searches, and chapter
    :doc:`9 </book/09-fair-comparison>` draws verdicts from them.

    Examples
    --------
    >>> from torch_geometric.transforms import TwoHop
    >>> import oversquash as osq
    >>> rings = osq.datasets.ring_transfer(4, graphs=50)
    >>> arms = ["None", "random", TwoHop()]
    >>> runs = osq.sweep(rings, configurations=2, splits=1, arms=arms, space={"steps": 2})
    >>> runs.groupby("arm").edges_added.mean().to_dict()
    {'None': 0.0, 'TwoHop()': 400.0, 'random': 100.0}
    """
    preset, arm_by_name = choose(preset, PRESETS, "preset"), arms_by_name(arms)
    configurations, seed = whole(configurations, "The number of configurations", 1), whole(seed, "seed")
    if isinstance(splits, Split):
        splits = [splits]
    if not isinstance(splits, Sequence) or not splits:
        splits = whole(splits, "The number of splits", 1)
    rules, (backend, device) = PRESETS[preset], backend_and_device(backend, device, ("auto", "cpu", "cuda"))
    machine = environment()
    if backend == "cuda" and scheduler is None:
        from oversquash.training._cuda.launch import device_name

        machine["hardware"] += f", {device_name()}"
    shared = experiment(
        data, splits, rules["select"], seed, keep_predictions=rules["keep_predictions"], backend=backend
    )
    size = shared.graph.num_edges / len(shared.members)
    steps = (math.ceil(0.02 * size), math.ceil(0.1 * size))
    if is_in_paper(data):
        steps = STEPS[choose(data, STEPS, "benchmark of the paper")]
    space = complete(preset, steps, space or {})

    with ExitStack() as stack:
        folder = Path(store or stack.enter_context(tempfile.TemporaryDirectory()))
        stored = stored_settings(folder)
        shared = _as_begun(shared, stored)
        settings = _settings(shared, space, seed) | _sources(arm_by_name, stored)
        results = stack.enter_context(open_store(folder, settings, {**machine, "backend": backend}))
        workers = stack.enter_context(start_workers(shared, scheduler))

        known = sorted((number, name) for number, name in results.graphs if name in arm_by_name)
        checks = (((number, name), draw(space, seed, number), arm_by_name[name]) for number, name in known)
        with progress(total=len(known), desc="checking arms", unit="graph") as bar:
            for (number, name), graph in workers.run(rewire_again, checks):
                results.check(number, name, graph)
                bar.update()

        names = list(arm_by_name)
        done = results.runs_done(configurations, names, len(shared.splits))
        missing = _missing(done, list(arm_by_name.values()), together=backend == "cuda")
        todo = ((number, draw(space, seed, number), wanted) for number, wanted in missing)
        with progress(total=done.size, initial=int(done.sum()), unit="model", smoothing=0) as bar:
            for number, runs in workers.run(train_arms, todo):
                runs.insert(0, "configuration", number)
                results.add(runs.assign(device=device))
                bar.update(len(runs))
        results.merge()
        return within(read_sweep(folder), configurations, names, len(shared.splits)).reset_index(drop=True)
