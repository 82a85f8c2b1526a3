"""Adding and removing edges in a copy of whatever kind of graph the caller holds."""

from __future__ import annotations

import copy
import os
from collections.abc import Hashable
from typing import TYPE_CHECKING, cast, overload

import numpy as np
import pandas as pd

from oversquash.graph.attributes import (
    EDGE_TYPE,
    EdgeType,
    EdgeValue,
    appended,
    check_editable,
    is_one_hot,
    networkx_attributes,
    new_value,
    pyg_edge_attributes,
    with_new_edges,
)
from oversquash.graph.convert import edge_array, frame_ends
from oversquash.graph.core import Graph, pair_keys
from oversquash.graph.kinds import GraphLike, is_networkx, is_pyg, is_scipy, is_tensor

if TYPE_CHECKING:
    import networkx as nx
    from scipy.sparse import sparray
    from torch import Tensor
    from torch_geometric.data import Batch, Data


@overload
def edited(
    source: Graph, graph: Graph, added: np.ndarray, removed: np.ndarray, edge_type: EdgeType | None = None
) -> Graph: ...
@overload
def edited(
    source: GraphLike, graph: Graph, added: np.ndarray, removed: np.ndarray, edge_type: EdgeType | None = None
) -> GraphLike: ...
def edited(
    source: GraphLike, graph: Graph, added: np.ndarray, removed: np.ndarray, edge_type: EdgeType | None = None
) -> GraphLike:
    """Return a copy of ``source``, whose simple graph is ``graph``, with these pairs of positions changed.

    A removed edge goes in both directions and with all its repeats. Everything else is kept. If the edges
    have types, the new ones get ``edge_type``.
    """
    if is_networkx(source):
        labels = graph.labels.to_numpy()
        return _edited_networkx(source, labels[added].tolist(), labels[removed].tolist(), edge_type)
    if is_pyg(source):
        return _edited_pyg(source, added, removed, edge_type)
    if is_tensor(source):
        return _edited_edge_index(source, added, removed)[0]
    if is_scipy(source):
        return _edited_scipy(source, added, removed)
    if isinstance(source, Graph | str | os.PathLike):
        edges = np.concatenate([graph.edges[_kept(graph.edges.T, removed)], added])
        return Graph(edges[:, 0], edges[:, 1], graph.labels)
    return _edited_edge_list(source, graph.labels.to_numpy()[added], removed, edge_type)


def typed(source: GraphLike) -> nx.Graph | Data | pd.DataFrame:
    """Return a graph whose edges have an ``edge_type``: their own, or else 0. The input is not changed."""
    if is_networkx(source):
        result = _networkx_copy(source)
        for _, _, attributes in result.edges(data=True):
            attributes.setdefault(EDGE_TYPE, 0)
        return result
    if not is_pyg(source) and not isinstance(source, pd.DataFrame):
        raise ValueError(
            f"A {type(source).__name__} has no place for an edge_type. Pass a NetworkX graph, a PyG Data or "
            "a DataFrame, such as as_graph(graph).to_frame()."
        )
    if EDGE_TYPE in source:
        if is_one_hot(source[EDGE_TYPE]):
            raise ValueError("new_edge_type is one number, but this edge_type has a row for each edge.")
        return source
    result = copy.copy(source)
    result[EDGE_TYPE] = (
        source.edge_index.new_zeros(source.edge_index.shape[1]).long() if is_pyg(source) else 0
    )
    return result


def unbatched(batch: Batch) -> list[Data]:
    """Return the graphs of a PyG ``Batch``, unless that would lose something."""
    graphs = batch.to_data_list()
    same_keys = set(rebatched(graphs, batch).keys()) == set(batch.keys())
    if not same_keys or sum(graph.num_edges for graph in graphs) != batch.num_edges:
        raise ValueError("This Batch was changed after it was made. Rewire its graphs before batching them.")
    return graphs


def rebatched(graphs: list[Data], like: Batch) -> Batch:
    """Batch graphs as the ``Batch`` that they came from was."""
    from torch_geometric.data import Batch

    return Batch.from_data_list(graphs, follow_batch=[key for key, _ in like if f"{key}_ptr" in like])


def _kept(arcs: np.ndarray, removed: np.ndarray) -> np.ndarray | slice:
    """Index the arcs that stay: a mask, or a slice of all."""
    return ~np.isin(pair_keys(*arcs), pair_keys(*removed.T)) if len(removed) else slice(None)


def _both_ways(pairs: np.ndarray) -> np.ndarray:
    return np.concatenate([pairs, pairs[:, ::-1]]).T


def _networkx_copy(source: nx.Graph) -> nx.Graph:
    """Copy a graph without calling a subclass's constructor, which may need arguments or add edges."""
    import networkx as nx

    base = next(
        kind for kind in (nx.MultiDiGraph, nx.MultiGraph, nx.DiGraph, nx.Graph) if isinstance(source, kind)
    )
    if type(source) is base:
        return source.copy()
    result = object.__new__(type(source))
    for name, value in vars(source).items():
        if not hasattr(base, name) and name != "frozen":
            vars(result)[name] = copy.copy(value)
    base.__init__(result)
    result.graph.update(source.graph)
    base.add_nodes_from(result, source.nodes(data=True))
    base.add_edges_from(result, [(*edge, attributes) for edge, attributes in source.edges.items()])
    return result


def _edited_networkx(
    source: nx.Graph, added: list[list[Hashable]], removed: list[list[Hashable]], edge_type: EdgeType | None
) -> nx.Graph:
    result = _networkx_copy(source)
    examples: dict[Hashable, object] = {}
    for attributes in networkx_attributes(source):
        examples |= attributes
    values = {name: new_value(name, example, edge_type) for name, example in examples.items()}
    values = {name: value for name, value in values.items() if value is not None}
    for u, v in removed:
        for arc in ((u, v), (v, u)):
            while result.has_edge(*arc):
                result.remove_edge(*arc)
    result.add_edges_from([(u, v, values) for u, v in added])
    if result.is_directed():
        result.add_edges_from([(v, u, values) for u, v in added])
    return result


def _edited_edge_index(
    edge_index: Tensor, added: np.ndarray, removed: np.ndarray
) -> tuple[Tensor, np.ndarray | slice]:
    arcs = edge_index.cpu().numpy()
    kept = _kept(arcs, removed)
    result = np.concatenate([arcs[:, kept], _both_ways(added)], axis=1, dtype=arcs.dtype, casting="unsafe")
    return edge_index.new_tensor(np.ascontiguousarray(result)), kept


def _edited_pyg(source: Data, added: np.ndarray, removed: np.ndarray, edge_type: EdgeType | None) -> Data:
    if "ptr" in source and "batch" in source:
        raise ValueError("Rewire graphs before batching them, or pass batch.to_data_list().")
    result = copy.copy(source)
    if len(added) == len(removed) == 0:
        return result
    keys, unclear = pyg_edge_attributes(source)
    check_editable(source, unclear)
    result.edge_index, kept = _edited_edge_index(source.edge_index, added, removed)
    rows, count = np.arange(source.edge_index.shape[1])[kept], 2 * len(added)
    for key in keys:
        values = source[key]
        if isinstance(values, list | tuple):
            value = new_value(key, next(iter(values), None), edge_type)
            result[key] = type(values)([values[row] for row in rows] + [value] * count)
            continue
        axis = source.__cat_dim__(key, values)
        value = new_value(key, None, edge_type)
        extend = _longer_tensor if is_tensor(values) else _longer_array
        result[key] = extend(values.swapaxes(axis, 0)[kept], count, value).swapaxes(axis, 0)
    return result


def _longer_tensor(old: Tensor, count: int, value: EdgeValue) -> Tensor:
    import torch

    new = torch.full((count, *old.shape[1:]), cast(float, value or 0), device=old.device)
    fits = (new.to(old.dtype).to(new.dtype) == new).all()
    return torch.cat([old, new.to(old.dtype) if fits else new])


def _longer_array(old: np.ndarray, count: int, value: EdgeValue) -> np.ndarray:
    shape = (count, *old.shape[1:])
    new = np.zeros(shape, old.dtype) if value is None else np.full(shape, value)
    fits = (new.astype(old.dtype) == new).all()
    return np.concatenate([old, new.astype(old.dtype) if fits else new])


def _edited_scipy(source: sparray, added: np.ndarray, removed: np.ndarray) -> sparray:
    entries = source.tocoo()
    arcs = np.stack([entries.row, entries.col])
    kept = _kept(arcs, removed)
    values = np.concatenate([entries.data[kept], np.ones(2 * len(added), entries.dtype)])
    rows, columns = np.concatenate([arcs[:, kept], _both_ways(added)], axis=1)
    return type(entries)((values, (rows, columns)), shape=source.shape).asformat(source.format)


def _edited_frame(
    old: pd.DataFrame, added: np.ndarray, edge_type: EdgeType | None, index: pd.Index
) -> pd.DataFrame:
    new_ends = dict(zip(frame_ends(old), added.T, strict=True))
    columns = [
        appended(column, list(new_ends[number]))
        if number in new_ends
        else with_new_edges(column, len(added), edge_type)
        for number, (_, column) in enumerate(old.items())
    ]
    result = pd.concat(columns, axis=1).set_axis(old.columns, axis=1).set_axis(old.index.append(index))
    result.attrs = old.attrs
    return result


def _new_index(index: pd.Index, count: int) -> pd.Index:
    """Label new rows: by the next numbers if the old ones are numbered, or else as missing."""
    if index.dtype.kind in "iu":
        start = int(index.max()) + 1 if len(index) else 0
        return pd.RangeIndex(start, start + count, name=index.name).astype(index.dtype)
    return index.take(np.full(count, -1), allow_fill=True, fill_value=np.nan)


def _edited_edge_list(
    source: GraphLike, added: np.ndarray, removed: np.ndarray, edge_type: EdgeType | None
) -> GraphLike:
    ends = edge_array(source)
    positions, _ = pd.factorize(ends.ravel())
    kept = _kept(positions.reshape(-1, 2).T, removed)
    if isinstance(source, pd.DataFrame):
        return _edited_frame(source.iloc[kept], added, edge_type, _new_index(source.index, len(added)))
    if isinstance(source, np.ndarray):
        return np.concatenate([source[kept], added.astype(source.dtype)])
    pairs = [tuple(pair) for pair in np.concatenate([ends[kept], added]).tolist()]
    for container in (tuple, set, frozenset):
        if type(source) is container:
            return container(pairs)
    return pairs
