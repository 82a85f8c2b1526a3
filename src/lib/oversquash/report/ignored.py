"""What a caller's graph holds beyond the simple graph that the report measures."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from numbers import Number
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from oversquash.graph import Graph
from oversquash.graph.attributes import is_weight, pyg_edge_attributes
from oversquash.graph.convert import edge_array, frame_ends
from oversquash.graph.core import pair_keys
from oversquash.graph.kinds import GraphLike, is_collection, is_networkx, is_pyg, is_scipy, is_tensor

if TYPE_CHECKING:
    import networkx as nx
    from scipy.sparse import sparray
    from torch_geometric.data import Data


class Ignored(NamedTuple):
    """What was left out on the way to a simple graph."""

    weights: tuple[str, ...] = ()  # the names of the numbers that differ from edge to edge
    one_way: int = 0  # edges that lead in one direction only
    loops: int = 0
    repeats: int = 0
    uneven: bool = False  # whether some edges are repeated more often than others, which is a weight too

    @property
    def decisive(self) -> list[str]:
        """The things left out that could change an answer."""
        held = {"weights": self.weights, "directions": self.one_way, "repeated edges": self.uneven}
        return [name for name, present in held.items() if present]


def _varying(values: Mapping[str, np.ndarray]) -> tuple[str, ...]:
    return tuple(name for name, column in values.items() if (column != column[:1]).any())


def _of_ends(ends: np.ndarray, weights: tuple[str, ...], *, directed: bool) -> Ignored:
    """Count what is lost from two rows of node numbers. If directed, an arc and its reverse are one edge."""
    sources, targets = ends[:, ends[0] != ends[1]].astype(np.int64)
    pairs = pair_keys(sources, targets)
    keys = (sources << 32) | targets if directed else pairs
    copies = np.unique(keys, return_counts=True)[1]
    return Ignored(
        weights=weights,
        one_way=2 * len(np.unique(pairs)) - len(copies) if directed else 0,
        loops=ends.shape[1] - len(keys),
        repeats=len(keys) - len(copies),
        uneven=len(np.unique(copies)) > 1,
    )


def _of_networkx(source: nx.Graph) -> Ignored:
    position = {node: number for number, node in enumerate(source)}
    edges = list(source.edges(data=True))
    values: dict[str, np.ndarray] = defaultdict(lambda: np.ones(len(edges), object))
    for row, (_, _, attributes) in enumerate(edges):
        for name, value in attributes.items():
            if isinstance(value, Number):
                values[str(name)][row] = value
            elif is_weight(name):  # such as a number that was read as text
                values[name][row] = str(value)
    ends = np.array([(position[u], position[v]) for u, v, _ in edges], np.int64).reshape(-1, 2)
    return _of_ends(ends.T, _varying(values), directed=source.is_directed())


def _of_pyg(source: Data) -> Ignored:
    if source.edge_index is None:
        return Ignored()
    certain, unclear = pyg_edge_attributes(source)
    values = {name: source[name] for name in certain + unclear if hasattr(source[name], "shape")}
    return _of_ends(source.edge_index.cpu().numpy(), _varying(values), directed=True)


def _of_scipy(source: sparray) -> Ignored:
    entries = source.tocoo()
    stored = entries.data != 0
    ends = np.stack([entries.row[stored], entries.col[stored]])
    return _of_ends(ends, _varying({"the matrix's entries": entries.data[stored]}), directed=True)


def _of_edge_list(source: GraphLike) -> Ignored:
    values = {}
    if isinstance(source, pd.DataFrame):
        others = source.drop(columns=source.columns[frame_ends(source)])
        for name, column in others.items():
            numbers = pd.to_numeric(column, errors="coerce")
            if numbers.notna().any():
                values[str(name)] = pd.factorize(numbers)[0]
    ends = pd.factorize(edge_array(source).ravel())[0].reshape(-1, 2)
    return _of_ends(ends.T, _varying(values), directed=False)


def ignored_in(source: GraphLike) -> Ignored:
    """Say what :func:`~oversquash.as_graph` leaves out of a graph that is held in memory."""
    if isinstance(source, Graph):
        return Ignored()
    if is_networkx(source):
        return _of_networkx(source)
    if is_pyg(source):
        return _of_pyg(source)
    if is_tensor(source):
        return _of_ends(source.cpu().numpy(), (), directed=True)
    if is_scipy(source):
        return _of_scipy(source)
    if not is_collection(source):
        return _of_edge_list(source)
    members = [ignored_in(member) for member in source]
    return Ignored(
        weights=tuple(dict.fromkeys(name for member in members for name in member.weights)),
        one_way=sum(member.one_way for member in members),
        loops=sum(member.loops for member in members),
        repeats=sum(member.repeats for member in members),
        uneven=any(member.uneven for member in members),
    )
