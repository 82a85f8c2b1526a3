"""A rewiring as users run it: on one graph or a collection, with a trace in their own labels."""

import math
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd

from oversquash._checks import choose
from oversquash._progress import progress
from oversquash.curvature import MEASURES
from oversquash.graph import Graph, as_graph
from oversquash.graph.attributes import EdgeType, unused_type
from oversquash.graph.core import pair_keys
from oversquash.graph.edit import edited, rebatched, typed, unbatched
from oversquash.graph.kinds import is_batch, is_collection
from oversquash.rewiring._kernels.flow import flow
from oversquash.rewiring.method import Method, Tick, check_tau, check_whole

DEFAULT_TAU = 100.0


@dataclass(frozen=True)
class Settings(Method):
    """The options of :func:`sdrf`, checked."""

    measure: str
    steps: int
    tau: float
    removal_bound: float | None
    seed: int

    def __post_init__(self) -> None:
        object.__setattr__(self, "measure", choose(self.measure, MEASURES, "measure for SDRF"))
        check_whole(self, "steps", "seed")
        check_tau(self.tau)
        bound = self.removal_bound
        if bound is not None and (not isinstance(bound, Real) or math.isnan(bound)):
            raise ValueError(f"removal_bound must be a number or None, not {bound!r}.")

    @property
    def name(self) -> str:
        """The name in messages."""
        return "SDRF"

    def run(self, graph: Graph, rng: np.random.Generator, tick: Tick) -> np.ndarray:
        """Run the flow."""
        options = int(self.steps), self.tau, self.removal_bound
        return flow(graph, MEASURES.index(self.measure), *options, rng, tick)

    def columns(self, record: np.ndarray) -> dict[str, np.ndarray]:
        """Show the curvature, and not the counts behind it."""
        return _flow_columns(record)


@dataclass(frozen=True, kw_only=True)
class AwareSDRF(Method):
    """The options of :func:`~oversquash.aware_sdrf`."""

    steps: int
    tau: float = DEFAULT_TAU
    seed: int = 0

    def __post_init__(self) -> None:
        check_whole(self, "steps", "seed")
        check_tau(self.tau)

    def run(self, graph: Graph, rng: np.random.Generator, tick: Tick) -> np.ndarray:
        """Run the flow on the edges that Theorem 4 covers."""
        return flow(graph, MEASURES.index("BFc"), int(self.steps), self.tau, None, rng, tick, aware=True)

    def columns(self, record: np.ndarray) -> dict[str, np.ndarray]:
        """Show what SDRF does."""
        return _flow_columns(record)


def _flow_columns(record: np.ndarray) -> dict[str, np.ndarray]:
    columns = {end: record[end] for end in ("source", "target")}
    columns["curvature"] = record["numerator"] / record["denominator"]
    rest = "candidates added_source added_target gain removed_source removed_target removal_skipped"
    return columns | {name: record[name] for name in rest.split()}


def check_edge_type(new_edge_type: object) -> None:
    """Refuse a type that would not tell new edges from old ones without a type, which get 0."""
    if new_edge_type is not None and not (isinstance(new_edge_type, Integral) and int(new_edge_type) >= 1):
        raise ValueError(f"new_edge_type must be a whole number, 1 or more, not {new_edge_type!r}.")


class Rewiring:
    """The result of :func:`sdrf`, or of any other method.

    Attributes
    ----------
    graph
        The rewired graph, as the same kind of object that came in. A list or data set gives a list.
    trace : pandas.DataFrame
        One row for each step, in the caller's labels: ``step`` (from 1); the lowest edge ``source``,
        ``target`` and its ``curvature``; the number of ``candidates``; the new edge ``added_source``,
        ``added_target`` and the ``gain`` that it brought; ``removed_source``, ``removed_target``; and
        ``removal_skipped``, which is true if the edge to remove was a bridge. For a collection the first
        column is ``graph``, the index of the graph. BORF, FoSR and GTR give ``step``, the ends of the edges
        added and removed, and the ``score`` that chose the new edge. SDRF's measure is in
        ``trace.attrs["measure"]``.
    steps : int
        The number of steps taken, over all graphs. It is below the number asked for if nothing more could
        be added or removed.
    new_edge_type : int, str or None
        The ``edge_type`` of the new edges, or None if the edges have no types.
    """

    def __init__(
        self, source: Any, settings: Method, *, new_edge_type: int | None = None, quiet: bool = False
    ) -> None:
        check_edge_type(new_edge_type)
        self._settings = settings
        self._batch = source if is_batch(source) else None
        if self._batch is not None:
            source = unbatched(source)
        self._many = is_collection(source)
        sources = list(source) if self._many else [list(source) if isinstance(source, Iterator) else source]
        self._graphs = [as_graph(member) for member in sources]
        self.new_edge_type: EdgeType | None
        if new_edge_type is None:
            self._sources, self.new_edge_type = sources, unused_type(sources)
        else:
            self._sources, self.new_edge_type = [typed(member) for member in sources], int(new_edge_type)
        self._records = []
        total = settings.steps * len(sources)
        with progress(total=total, desc=settings.name, unit="step", quiet=quiet) as bar:
            for index, graph in enumerate(self._graphs):
                rng = np.random.default_rng([settings.seed, index])
                self._records.append(settings.run(graph, rng, bar.update))
        self.steps = sum(map(len, self._records))

    def __repr__(self) -> str:
        asked = self._settings.steps * len(self._graphs)
        added, removed = (int((self.record[f"{what}_source"] >= 0).sum()) for what in ("added", "removed"))
        steps = (
            f"{self.steps} steps" if self.steps == asked else f"stopped after {self.steps} of {asked} steps"
        )
        name = self._settings.measure if isinstance(self._settings, Settings) else self._settings.name
        return f"Rewiring({name}, {steps}, {added} edges added, {removed} removed)"

    @cached_property
    def record(self) -> np.ndarray:
        """The steps of all graphs as one structured array, by node position and with exact counts."""
        return np.concatenate(self._records, dtype=self._records[0].dtype)

    @cached_property
    def graph(self) -> Any:
        parts = zip(self._sources, self._graphs, self._records, strict=True)
        results = [
            edited(source, graph, *_net_changes(record), self.new_edge_type)
            for source, graph, record in parts
        ]
        if self._batch is not None:
            return rebatched(results, self._batch)
        return results if self._many else results[0]

    @cached_property
    def trace(self) -> pd.DataFrame:
        record, lengths = self.record, [len(part) for part in self._records]
        offsets = np.repeat(np.cumsum([0] + [graph.num_nodes for graph in self._graphs[:-1]]), lengths)
        labels = pd.Series(
            np.concatenate([graph.labels.to_numpy() for graph in self._graphs])
        ).infer_objects()
        # A nullable type, so that a missing node does not turn integer labels into floats.
        nullable = labels.astype("Int64").array if labels.dtype.kind == "i" else labels.astype(object).array

        columns = {"graph": np.repeat(np.arange(len(lengths)), lengths)} if self._many else {}
        columns["step"] = np.concatenate([np.arange(1, length + 1) for length in lengths])
        for name, values in self._settings.columns(record).items():
            if name in ("source", "target"):
                columns[name] = labels.array.take(values + offsets)
            elif name.endswith(("_source", "_target")):
                columns[name] = nullable.take(np.where(values < 0, -1, values + offsets), allow_fill=True)
            else:
                columns[name] = values
        trace = pd.DataFrame(columns)
        if isinstance(self._settings, Settings):
            trace.attrs["measure"] = self._settings.measure
        return trace


def finished(graph: Any, method: Method, new_edge_type: int | None) -> Rewiring:
    """Run a method for a public function, and warn that function's caller of an early stop."""
    run = Rewiring(graph, method, new_edge_type=new_edge_type)
    run.graph  # noqa: B018  (build it now, while the input is as it was rewired)
    if run.steps < method.steps and not is_collection(graph) and not is_batch(graph):
        stop = f"{method.name} stopped after {run.steps} of {method.steps} steps"
        warnings.warn(f"{stop}: no edge can be added or removed.", stacklevel=3)
    return run


def _net_changes(record: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the pairs that a run added and those that it removed, leaving out any that it put back."""
    added, removed = (
        np.column_stack([record[f"{what}_source"], record[f"{what}_target"]])[record[f"{what}_source"] >= 0]
        for what in ("added", "removed")
    )
    if len(removed) == 0:
        return added, removed
    pairs = np.concatenate([added, removed])
    _, first, which = np.unique(pair_keys(*pairs.T), return_index=True, return_inverse=True)
    balance = np.bincount(which, np.repeat([1, -1], [len(added), len(removed)]))
    return pairs[np.sort(first[balance > 0])], pairs[first[balance < 0]]


def sdrf(
    graph: Any,
    measure: str = "BFc",
    *,
    steps: int,
    tau: float = DEFAULT_TAU,
    removal_bound: float | None = None,
    seed: int = 0,
    new_edge_type: int | None = None,
) -> Rewiring:
    """Rewire a graph by Stochastic Discrete Ricci Flow (Topping et al., 2022).

    Each step takes the edge i ~ j of lowest curvature, and adds one edge between a node of N(i) ∪ {i} and a
    node of N(j) ∪ {j}, drawn with probability softmax(``tau`` × the gain in the curvature of i ~ j). For
    BFc_3, JLc and AFc_3, which ignore four-cycles, only edges that close a triangle on i ~ j are candidates.
    Then, if the highest curvature before the addition was above ``removal_bound``, that edge is removed,
    unless it is a bridge. The run stops early, with a warning, if a step can change nothing.

    Curvatures are compared exactly. Among equal edges the first in the graph's node order is taken. The same
    seed gives the same result, with any number of threads.

    Parameters
    ----------
    graph
        Anything that :func:`~oversquash.as_graph` takes. Each graph of a collection or ``Batch`` is rewired
        on its own, for ``steps`` steps, without a warning if it stops early. The input is not changed.
    measure
        BFc, BFc_3, BFc_mod, JLc, AFc_3 or AFc_4.
    steps
        The most steps to take.
    tau
        0 draws uniformly among the candidates, and ``math.inf`` among the best.
    removal_bound
        The bound C⁺, on the scale of the measure. By default nothing is removed.
    seed
        Seeds the draws.
    new_edge_type
        Marks the new edges with this ``edge_type``. Old edges keep theirs, or get 0. By default only a graph
        that has an ``edge_type`` is marked, with the next type that no graph of the collection uses.

    Notes
    -----
    All else in the input is kept: isolated nodes, self-loops, directions and attributes. A new edge is
    added in both directions, and weighs 1 if the graph has weights. Its other attributes are 0 in tensors,
    and missing elsewhere. A PyG attribute belongs to the edges if its name says so, and one that is unclear
    is refused. A file gives a :class:`~oversquash.Graph`.

    Examples
    --------
    >>> from oversquash.datasets import barbell
    >>> run = sdrf(barbell(5), "BFc", steps=3)
    >>> run
    Rewiring(BFc, 3 steps, 3 edges added, 0 removed)
    >>> run.trace[["source", "target", "curvature"]].head(1)
       source  target  curvature
    0       4       5       -1.2
    """
    return finished(graph, Settings(measure, steps, tau, removal_bound, seed), new_edge_type)
