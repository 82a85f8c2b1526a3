"""A run of a method on one graph or a collection, with a trace in the caller's own labels."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any, cast

import numpy as np
import pandas as pd

from oversquash._progress import progress
from oversquash.graph import as_graph
from oversquash.graph.attributes import EdgeType, unused_type
from oversquash.graph.core import pair_keys
from oversquash.graph.edit import edited, rebatched, typed, unbatched
from oversquash.graph.kinds import GraphLike, is_batch, is_collection
from oversquash.rewiring.method import Method


class Rewiring:
    """The result of :func:`~oversquash.sdrf`, or of any other method.

    Parameters
    ----------
    source : graph-like
        The graph, or the collection, to rewire.
    method : Method
        The method with its options. The functions, such as :func:`~oversquash.rewire`, make this for you.
    quiet : bool, default False
        Whether to do without a progress bar.

    Attributes
    ----------
    graph : graph-like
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

    See Also
    --------
    oversquash.rewire : Runs any method.
    oversquash.plots.sdrf_slider : Replays a run of SDRF.

    Notes
    -----
    Chapter :doc:`6 </book/06-sdrf>` reads a trace.

    Examples
    --------
    >>> import oversquash as osq
    >>> run = osq.sdrf([("a", "b"), ("b", "c")], steps=1)
    >>> run.graph
    [('a', 'b'), ('b', 'c'), ('a', 'c')]
    >>> run.trace[["step", "added_source", "added_target", "gain"]]
       step added_source added_target  gain
    0     1            a            c   1.5
    """

    def __init__(self, source: GraphLike, method: Method, *, quiet: bool = False) -> None:
        self._method = method
        self._batch = source if is_batch(source) else None
        if self._batch is not None:
            source = unbatched(source)
        self._many = is_collection(source)
        if self._many or isinstance(source, Iterator):  # which could be read only once
            source = list(cast(Iterable[object], source))
        sources = cast(list[GraphLike], source if self._many else [source])
        self._graphs = [as_graph(member) for member in sources]
        self.new_edge_type: EdgeType | None
        if method.new_edge_type is None:
            self._sources, self.new_edge_type = sources, unused_type(sources)
        else:
            self._sources, self.new_edge_type = [typed(member) for member in sources], method.new_edge_type
        self._records = []
        total = method.steps * len(sources)
        with progress(total=total, desc=method.name, unit="step", quiet=quiet) as bar:
            for index, graph in enumerate(self._graphs):
                rng = np.random.default_rng([method.seed, index])
                self._records.append(method.run(graph, rng, bar.update))
        self.steps = sum(map(len, self._records))

    def __repr__(self) -> str:
        asked = self._method.steps * len(self._graphs)
        added, removed = len(_pairs(self.record, "added")), len(_pairs(self.record, "removed"))
        steps = (
            f"{self.steps} steps" if self.steps == asked else f"stopped after {self.steps} of {asked} steps"
        )
        name = getattr(self._method, "measure", self._method.name)
        return f"Rewiring({name}, {steps}, {added} edges added, {removed} removed)"

    @cached_property
    def record(self) -> np.ndarray:
        """The steps of all graphs as one structured array, by node position and with exact counts."""
        return np.concatenate(self._records, dtype=self._records[0].dtype)

    @cached_property
    def graph(self) -> Any:  # noqa: ANN401  (its type follows the input's)
        """The rewired graph, as the same kind of object that came in."""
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
        """One row for each step, in the caller's labels."""
        record, lengths = self.record, [len(part) for part in self._records]
        offsets = np.repeat(np.cumsum([0] + [graph.num_nodes for graph in self._graphs[:-1]]), lengths)
        labels = pd.Series(
            np.concatenate([graph.labels.to_numpy() for graph in self._graphs])
        ).infer_objects()
        # A nullable type, so that a missing node does not turn integer labels into floats.
        nullable = labels.astype("Int64").array if labels.dtype.kind == "i" else labels.astype(object).array

        columns = {"graph": np.repeat(np.arange(len(lengths)), lengths)} if self._many else {}
        columns["step"] = np.concatenate([np.arange(1, length + 1) for length in lengths])
        for name, values in self._method.columns(record).items():
            if name in ("source", "target"):
                columns[name] = labels.array.take(values + offsets)
            elif name.endswith(("_source", "_target")):
                columns[name] = nullable.take(np.where(values < 0, -1, values + offsets), allow_fill=True)
            else:
                columns[name] = values
        trace = pd.DataFrame(columns)
        if measure := getattr(self._method, "measure", None):
            trace.attrs["measure"] = measure
        return trace


def _pairs(record: np.ndarray, what: str) -> np.ndarray:
    """Return the ends of the edges that a run's steps "added" or "removed"."""
    ends = np.column_stack([record[f"{what}_source"], record[f"{what}_target"]])
    return ends[ends[:, 0] >= 0]


def _net_changes(record: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the pairs that a run added and those that it removed, leaving out any that it put back."""
    added, removed = _pairs(record, "added"), _pairs(record, "removed")
    if len(removed) == 0:
        return added, removed
    pairs = np.concatenate([added, removed])
    _, first, which = np.unique(pair_keys(*pairs.T), return_index=True, return_inverse=True)
    balance = np.bincount(which, np.repeat([1, -1], [len(added), len(removed)]))
    return pairs[np.sort(first[balance > 0])], pairs[first[balance < 0]]
