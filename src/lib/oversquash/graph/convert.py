"""Conversion of whatever the caller holds into a :class:`Graph`."""

from __future__ import annotations

import os
from collections.abc import Hashable, Iterable, Mapping
from itertools import chain, repeat
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from oversquash.graph.core import Graph
from oversquash.graph.io.files import read_edges
from oversquash.graph.io.layout import end_columns
from oversquash.graph.kinds import (
    GraphLike,
    is_collection,
    is_hetero,
    is_networkx,
    is_pyg,
    is_scipy,
    is_tensor,
)

if TYPE_CHECKING:
    import networkx as nx
    from torch import Tensor


def as_graph(source: GraphLike) -> Graph:
    """Convert a graph of any supported kind to a :class:`Graph`.

    Direction and weights are ignored, self-loops are dropped, and an edge given twice counts once. The
    input is never changed.

    Parameters
    ----------
    source : graph-like
        One of:

        - a NetworkX graph of any class, whose nodes become the labels;
        - a PyG ``Data``, an ``edge_index`` tensor or a square SciPy sparse matrix, labelled 0, 1, …;
        - an edge list: pairs of labels, an array of shape ``(edges, 2)``, or a ``DataFrame``;
        - the path of an edge list, GraphML, GML, Matrix Market or ``.npz`` file (see :func:`read_edges`);
        - a list or PyG data set of graphs, which gives their disjoint union, labelled ``(graph, node)``;
        - a :class:`Graph`, which is returned as it is.

    Returns
    -------
    Graph
        The simple undirected graph, with the caller's labels.

    Raises
    ------
    TypeError
        If the source is none of these, such as a dictionary or a PyG ``HeteroData``.
    ValueError
        If it is malformed, such as a matrix that is not square or an edge that is not a pair.

    See Also
    --------
    oversquash.Graph : The result, which converts back to NetworkX, PyG, SciPy and pandas.
    oversquash.read_edges : Reads a file, with options.

    Notes
    -----
    Every function whose parameter is *graph-like* calls this one. Chapter :doc:`14 </book/14-your-own-graph>`
    starts from a graph of your own.

    Examples
    --------
    The self-loop and the repeated edge are dropped.

    >>> import oversquash as osq
    >>> graph = osq.as_graph([("a", "b"), ("b", "c"), ("a", "a"), ("c", "b")])
    >>> graph
    Graph(3 nodes, 2 edges)
    >>> graph.labelled_edges()
    [('a', 'b'), ('b', 'c')]
    """
    if isinstance(source, Graph):
        return source
    if isinstance(source, str | os.PathLike):
        return read_edges(source)
    if is_networkx(source):
        return _from_networkx(source)
    if is_pyg(source):
        return _from_edge_index(_arcs(source.edge_index), source.num_nodes)
    if is_hetero(source):
        raise TypeError(
            "A HeteroData has several kinds of node and edge, but one graph is needed. Pass "
            "data.to_homogeneous(), or a Data with the edges of one kind."
        )
    if is_tensor(source):
        return _from_edge_index(_arcs(source), None)
    if is_scipy(source):
        if source.ndim != 2 or source.shape[0] != source.shape[1]:
            raise ValueError(f"An adjacency matrix must be square, but this one has shape {source.shape}.")
        sources, targets = source.nonzero()
        return Graph(sources, targets, pd.RangeIndex(source.shape[0]))
    if is_collection(source):
        return disjoint_union(source)
    return Graph.from_labels(edge_array(source))


def disjoint_union(members: Iterable[GraphLike]) -> Graph:
    """Lay graphs side by side, labelling each node ``(index of its graph, its own label)``."""
    parts: list[np.ndarray] = []
    sizes: list[int] = []
    labels: list[tuple[int, Hashable]] = []
    for index, member in enumerate(members):
        if is_pyg(member):  # on small graphs, a Graph for each would take most of the time
            arcs, own = _arcs(member.edge_index), range(member.num_nodes)
        else:
            graph = as_graph(member)
            arcs, own = graph.edges.T, graph.labels.tolist()
        parts.append(arcs)
        sizes.append(len(own))
        labels += zip(repeat(index), own)
    owner = np.repeat(np.arange(len(parts)), [part.shape[1] for part in parts])
    arcs = np.concatenate(parts, axis=1, dtype=np.int64, casting="unsafe")
    size = np.array(sizes)
    outside = (arcs < 0) | (arcs >= size[owner])
    if outside.any():
        end, edge = np.argwhere(outside)[0]
        raise ValueError(
            f"An edge of graph {owner[edge]} names node {arcs[end, edge]}, but that graph has "
            f"{size[owner[edge]]} nodes."
        )
    first_node = size.cumsum() - size
    arcs += first_node[owner]
    return Graph(arcs[0], arcs[1], _object_index(labels))


def _object_index(labels: Iterable[Hashable]) -> pd.Index:
    return pd.Index(np.fromiter(labels, object), dtype=object)


def _from_networkx(source: nx.Graph) -> Graph:
    rows = dict(source.adjacency())
    positions = dict(zip(rows, range(len(rows)), strict=True))
    lengths = np.fromiter(map(len, rows.values()), np.int64, len(rows))
    neighbours = map(positions.__getitem__, chain.from_iterable(rows.values()))
    targets = np.fromiter(neighbours, np.int32, int(lengths.sum()))
    return Graph(np.repeat(np.arange(len(rows), dtype=np.int32), lengths), targets, _object_index(rows))


def _arcs(edge_index: Tensor | None) -> np.ndarray:
    if edge_index is None:
        raise ValueError("This Data object has no edge_index.")
    arcs = edge_index.numpy(force=True)
    if arcs.ndim != 2 or len(arcs) != 2 or (arcs.size and arcs.dtype.kind not in "iu"):
        raise ValueError(
            f"An edge_index holds integers in the shape (2, edges), but this is {arcs.dtype} {arcs.shape}."
        )
    return arcs


def _from_edge_index(arcs: np.ndarray, num_nodes: int | None) -> Graph:
    if num_nodes is None:
        num_nodes = int(arcs.max()) + 1 if arcs.size else 0
    return Graph(arcs[0], arcs[1], pd.RangeIndex(num_nodes))


def frame_ends(frame: pd.DataFrame) -> list[int]:
    """Return which two columns of a table hold the edges' ends."""
    columns = end_columns(map(str, frame.columns))
    if columns is None and end_columns(map(str, frame.index.names)):
        raise ValueError("The edges' ends are in this table's index. Call reset_index() first.")
    if columns is None and frame.shape[1] != 2:
        raise ValueError("Name the two columns that hold the edges' ends 'source' and 'target'.")
    return list(columns or (0, 1))


def _refuse_two_spellings(ends: pd.DataFrame) -> None:
    """Refuse a column of numbers beside a column that holds the same numbers as text."""
    numbers, others = ends.select_dtypes("number"), ends.select_dtypes(exclude="number")
    if numbers.shape[1] != 1:
        return
    texts = pd.Series([label for label in others.iloc[:, 0].unique() if isinstance(label, str)])
    twins = texts[pd.to_numeric(texts, errors="coerce").isin(numbers.iloc[:, 0].dropna())]
    if len(twins):
        raise ValueError(
            f"The node {twins.iloc[0]!r} is text in one column and a number in the other. Give both one "
            "type, as with astype(str)."
        )


def edge_array(source: object) -> np.ndarray:
    """Return an edge list as an array of labels with two columns."""
    if isinstance(source, pd.DataFrame):
        ends = source.iloc[:, frame_ends(source)]
        if ends.dtypes.iloc[0] == ends.dtypes.iloc[1]:
            return ends.to_numpy()
        _refuse_two_spellings(ends)
        return ends.astype(object).to_numpy()  # their common type may be a float, which merges large integers
    if isinstance(source, np.ndarray):
        if source.ndim != 2 or source.shape[1] != 2:
            raise ValueError(
                f"An edge array has the shape (edges, 2), but this one has {source.shape}. Transpose an "
                "edge_index, and wrap an adjacency matrix in scipy.sparse.csr_array."
            )
        return source.astype(object) if source.dtype.kind in "US" else source
    if isinstance(source, Mapping) or not isinstance(source, Iterable):
        raise TypeError(
            f"Cannot make a graph from {type(source).__name__}. Pass a NetworkX graph, a PyG Data, a SciPy "
            "sparse matrix, an edge list or the path of a graph file."
        )
    pairs = list(source)
    for index, pair in enumerate(pairs):
        if not isinstance(pair, tuple | list | np.ndarray) or len(pair) != 2:
            raise ValueError(f"Edge {index} of the edge list is {pair!r}, which is not a pair of nodes.")
    return np.fromiter(chain.from_iterable(pairs), object, 2 * len(pairs)).reshape(-1, 2)
