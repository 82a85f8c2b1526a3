"""Adding and removing edges in a copy of whatever kind of graph the caller holds."""

import copy
import os
from typing import Any

import numpy as np
import pandas as pd

from oversquash.graph.attributes import (
    EDGE_TYPE,
    EdgeType,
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
from oversquash.graph.kinds import is_networkx, is_pyg, is_scipy, is_tensor


def edited(
    source: Any, graph: Graph, added: np.ndarray, removed: np.ndarray, edge_type: EdgeType | None = None
) -> Any:
    """Return a copy of ``source``, whose simple graph is ``graph``, with these pairs of positions changed.

    A removed edge goes in both directions and with all its repeats. Everything else is kept. If the edges
    have types, the new ones get ``edge_type``.
    """
    if is_networkx(source):
        labels = graph.labels.to_numpy()
        return _networkx(source, labels[added].tolist(), labels[removed].tolist(), edge_type)
    if is_pyg(source):
        return _pyg(source, added, removed, edge_type)
    if is_tensor(source):
        return _edge_index(source, added, removed)[0]
    if is_scipy(source):
        return _scipy(source, added, removed)
    if isinstance(source, Graph | str | os.PathLike):
        edges = np.concatenate([graph.edges[_kept(graph.edges.T, removed)], added])
        return Graph(edges[:, 0], edges[:, 1], graph.labels)
    return _edge_list(source, graph.labels.to_numpy()[added], removed, edge_type)


def typed(source: Any) -> Any:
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


def unbatched(batch: Any) -> list[Any]:
    """Return the graphs of a PyG ``Batch``, unless that would lose something."""
    graphs = batch.to_data_list()
    same_keys = set(rebatched(graphs, batch).keys()) == set(batch.keys())
    if not same_keys or sum(graph.num_edges for graph in graphs) != batch.num_edges:
        raise ValueError("This Batch was changed after it was made. Rewire its graphs before batching them.")
    return graphs


def rebatched(graphs: list[Any], like: Any) -> Any:
    """Batch graphs as the ``Batch`` that they came from was."""
    from torch_geometric.data import Batch

    return Batch.from_data_list(graphs, follow_batch=[key for key, _ in like if f"{key}_ptr" in like])


def _kept(arcs: Any, removed: np.ndarray) -> Any:
    """Index the arcs that stay: a mask, or a slice of all."""
    return ~np.isin(pair_keys(*arcs), pair_keys(*removed.T)) if len(removed) else slice(None)


def _both_ways(pairs: np.ndarray) -> np.ndarray:
    return np.concatenate([pairs, pairs[:, ::-1]]).T


def _networkx_copy(source: Any) -> Any:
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


def _networkx(source: Any, added: list[Any], removed: list[Any], edge_type: EdgeType | None) -> Any:
    result = _networkx_copy(source)
    examples: dict[Any, Any] = {}
    for attributes in networkx_attributes(source):
        examples |= attributes
    values = {name: new_value(name, example, edge_type) for name, example in examples.items()}
    values = {name: value for name, value in values.items() if value is not None}
    for u, v in removed + [(v, u) for u, v in removed]:
        while result.has_edge(u, v):
            result.remove_edge(u, v)
    result.add_edges_from(added + [(v, u) for u, v in added if result.is_directed()], **values)
    return result


def _edge_index(edge_index: Any, added: np.ndarray, removed: np.ndarray) -> tuple[Any, Any]:
    arcs = edge_index.cpu().numpy()
    kept = _kept(arcs, removed)
    result = np.concatenate([arcs[:, kept], _both_ways(added)], axis=1, dtype=arcs.dtype, casting="unsafe")
    return edge_index.new_tensor(np.ascontiguousarray(result)), kept


def _pyg(source: Any, added: np.ndarray, removed: np.ndarray, edge_type: EdgeType | None) -> Any:
    if "ptr" in source and "batch" in source:
        raise ValueError("Rewire graphs before batching them, or pass batch.to_data_list().")
    result = copy.copy(source)
    if len(added) == len(removed) == 0:
        return result
    keys, unclear = pyg_edge_attributes(source)
    check_editable(source, unclear)
    result.edge_index, kept = _edge_index(source.edge_index, added, removed)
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


def _longer_tensor(old: Any, count: int, value: Any) -> Any:
    import torch

    new = torch.full((count, *old.shape[1:]), value or 0, device=old.device)
    fits = (new.to(old.dtype).to(new.dtype) == new).all()
    return torch.cat([old, new.to(old.dtype) if fits else new])


def _longer_array(old: np.ndarray, count: int, value: Any) -> np.ndarray:
    shape = (count, *old.shape[1:])
    new = np.zeros(shape, old.dtype) if value is None else np.full(shape, value)
    fits = (new.astype(old.dtype) == new).all()
    return np.concatenate([old, new.astype(old.dtype) if fits else new])


def _scipy(source: Any, added: np.ndarray, removed: np.ndarray) -> Any:
    entries = source.tocoo()
    arcs = np.stack([entries.row, entries.col])
    kept = _kept(arcs, removed)
    values = np.concatenate([entries.data[kept], np.ones(2 * len(added), entries.dtype)])
    rows, columns = np.concatenate([arcs[:, kept], _both_ways(added)], axis=1)
    return type(entries)((values, (rows, columns)), shape=source.shape).asformat(source.format)


def _frame(old: pd.DataFrame, added: np.ndarray, edge_type: EdgeType | None, index: pd.Index) -> pd.DataFrame:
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


def _edge_list(source: Any, added: np.ndarray, removed: np.ndarray, edge_type: EdgeType | None) -> Any:
    ends = edge_array(source)
    kept = _kept(pd.factorize(ends.ravel())[0].reshape(-1, 2).T, removed)
    if isinstance(source, pd.DataFrame):
        return _frame(source.iloc[kept], added, edge_type, _new_index(source.index, len(added)))
    if isinstance(source, np.ndarray):
        return np.concatenate([source[kept], added.astype(source.dtype)])
    pairs = [tuple(pair) for pair in np.concatenate([ends[kept], added]).tolist()]
    return type(source)(pairs) if type(source) in (tuple, set, frozenset) else pairs
