"""Which attributes belong to edges, and what a new edge holds in them. One rule serves every container."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable, Iterator
from contextlib import suppress
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from oversquash.graph.kinds import GraphLike, is_networkx, is_pyg, is_tensor

if TYPE_CHECKING:
    import networkx as nx
    from numpy.typing import ArrayLike
    from torch_geometric.data import Data


EDGE_TYPE = "edge_type"
EdgeType = int | str
EdgeValue = float | str | None  # what a new edge holds in an attribute

# PyG's names. "weight" comes from its from_networkx, and "curvature" from our to_pyg.
_ALWAYS_OF_EDGES = ("edge_attr", "edge_weight", EDGE_TYPE)
_EDGE_NAMES = ("weight", "curvature", "e_id")
_OTHER_WORDS = {"node", "n", "graph", "batch", "ptr", "pe"}
_OTHER_NAMES = ("x", "y", "z", "feat", "pos", "normal", "face", "tf", "input_id")


def is_weight(name: Hashable) -> bool:
    """Tell whether an edge attribute of this name is the edge's weight."""
    return str(name).lower() in ("weight", "edge_weight")


def _length(data: Data, key: str) -> int | None:
    """Return the length of a PyG attribute along the axis on which graphs are batched, if it has one."""
    value = data[key]
    if isinstance(value, list | tuple):
        return len(value)
    if (is_tensor(value) or isinstance(value, np.ndarray)) and value.ndim:
        axis = data.__cat_dim__(key, value)
        return value.shape[axis] if isinstance(axis, int) else None
    return None


def _has_own_index(data: Data, key: str) -> bool:
    """Tell whether an attribute goes with other pairs, as ``edge_label`` does with ``edge_label_index``."""
    for name, _ in data:
        if "_index" in name and name != "edge_index":
            before, _, after = name.partition("_index")
            if key.startswith(before) and key.endswith(after):
                return True
    return False


def _is_of_edges(data: Data, key: str) -> bool | None:
    """Tell from its name whether a PyG attribute with an entry for each arc is theirs. None is unclear."""
    words = key.lower().split("_")
    if key in _ALWAYS_OF_EDGES:
        return True
    if key in _OTHER_NAMES or "index" in words or _has_own_index(data, key):
        return False
    if "edge" in words:
        return True
    if _OTHER_WORDS.intersection(words):
        return False
    # from_networkx calls the edges' attribute edge_weight if the nodes have a weight too.
    if data.num_nodes == data.edge_index.shape[1] and (words[-1] == "mask" or f"edge_{key}" in data):
        return False
    return True if key.lower() in _EDGE_NAMES else None


def pyg_edge_attributes(data: Data) -> tuple[list[str], list[str]]:
    """Name the attributes of a PyG ``Data`` that belong to its arcs, and those whose names leave it open."""
    arcs = data.edge_index.shape[1]
    owners = {key: _is_of_edges(data, key) for key in sorted(data.keys()) if _length(data, key) == arcs}
    return [key for key in owners if owners[key]], [key for key in owners if owners[key] is None]


def check_editable(data: Data, unclear: list[str]) -> None:
    """Refuse a PyG ``Data`` whose attributes could not be kept in line with changed arcs."""
    arcs = data.edge_index.shape[1]
    if unclear:
        key = unclear[0]
        raise ValueError(
            f"The attribute {key!r} has {arcs} entries, as many as there are arcs, but its name does not say "
            f"whose it is. Rename it 'edge_{key}' to keep it in line with the arcs, or 'node_{key}' or "
            f"'graph_{key}' to leave it as it is."
        )
    for key in _ALWAYS_OF_EDGES:
        if key in data and _length(data, key) != arcs:
            raise ValueError(f"{key} must have one entry for each of the {arcs} columns of edge_index.")
    for key in ("adj", "adj_t"):
        if key in data:
            raise ValueError(f"{key} would still hold the old edges. Make it after rewiring.")


def networkx_attributes(graph: nx.Graph) -> Iterator[dict[Hashable, object]]:
    """Yield the attributes of each edge that has any, perhaps twice. This is far quicker than ``edges``."""
    found = chain.from_iterable(row.values() for _, row in graph.adjacency())
    if graph.is_multigraph():
        found = chain.from_iterable(by_key.values() for by_key in found)
    return filter(None, found)


def is_one_hot(types: ArrayLike) -> bool:
    """Tell whether each edge's type is a row of several numbers. A row of zeros is then a new type."""
    return math.prod(np.shape(types)[1:]) > 1


def _types_in(source: GraphLike) -> list[object]:
    if is_networkx(source):
        return [held[EDGE_TYPE] for held in networkx_attributes(source) if EDGE_TYPE in held]
    if (is_pyg(source) or isinstance(source, pd.DataFrame)) and EDGE_TYPE in source:
        types = source[EDGE_TYPE]
        if not is_one_hot(types):
            return np.ravel(types.cpu() if is_tensor(types) else types).tolist()
    return []


def unused_type(sources: Iterable[GraphLike]) -> EdgeType | None:
    """Return an ``edge_type`` that no edge of these graphs has, or None if their edges have no types.

    It is the next number, or ``"added"`` if the types are words.
    """
    types = [kind for source in sources for kind in _types_in(source) if kind is not None]
    if not types:
        return None
    distinct = pd.Series(types, dtype=object).dropna().drop_duplicates()
    numbers = pd.to_numeric(distinct, errors="coerce")
    if len(numbers) and numbers.notna().all():
        return int(numbers.max()) + 1
    word = "added"
    while word in distinct.tolist():
        word += "_"
    return word


def new_value(name: Hashable, example: object, edge_type: EdgeType | None) -> EdgeValue:
    """Return what a new edge holds in an attribute, spelled like an old edge's value. None is nothing."""
    if not is_weight(name) and name != EDGE_TYPE:
        return None
    value = 1 if is_weight(name) else edge_type
    if isinstance(value, int) and isinstance(example, str):
        return str(value)
    if isinstance(value, int) and isinstance(example, float):
        return float(value)
    return value


def appended(column: pd.Series, values: list[object]) -> pd.Series:
    """Append values to a column, and renumber it. Its type changes only if it cannot hold them."""
    new = pd.Series(values, dtype=object)
    if isinstance(column.dtype, pd.CategoricalDtype):
        column = column.cat.add_categories(new[~new.isin(column.cat.categories)].unique().tolist())
    with suppress(TypeError, ValueError, OverflowError):
        if new.astype(column.dtype).tolist() == values:
            new = new.astype(column.dtype)
    return pd.concat([column, new], ignore_index=True)


def with_new_edges(column: pd.Series, count: int, edge_type: EdgeType | None) -> pd.Series:
    """Extend a table's column of attributes by so many new edges, and renumber it."""
    value = new_value(column.name, next(iter(column.dropna()), None), edge_type)
    if value is not None:
        return appended(column, [value] * count)
    if count and isinstance(column.dtype, np.dtype) and column.dtype.kind in "iub":
        column = column.convert_dtypes()  # a missing value would turn NumPy's integers into floats
    return column.reset_index(drop=True).reindex(pd.RangeIndex(len(column) + count))
