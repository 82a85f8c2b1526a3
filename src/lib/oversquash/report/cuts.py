"""Where a graph is narrow: groups of nodes that few edges leave."""

from heapq import heappop, heappush
from itertools import count
from typing import NamedTuple

import numpy as np
import pandas as pd

from oversquash.diagnostics.gap import slowest_mode
from oversquash.graph import Graph
from oversquash.graph.subgraphs import induced
from oversquash.graph.traversal import bridge_sides, components

# We call a cut narrow if at most this share of the smaller side's edge ends cross it.
NARROW = 0.1
# The most cuts to keep of each kind: bridges, and those of several edges.
MOST = 5
# The search splits at most this many parts, and starts no other once it has been through this many edges.
_PARTS, _EDGES = 12, 1_000_000


class Cut(NamedTuple):
    """A split of one component in two. Its smaller side is the one with fewer edge ends."""

    edges: np.ndarray  # rows of ``Graph.edges``
    bridges: bool  # whether each edge is a cut by itself. Several such edges form a path.
    nodes: int  # on the smaller side
    other_nodes: int
    share: float  # of the smaller side's edge ends, those that cross: the conductance


def _cut(edges: np.ndarray, bridges: bool, nodes: np.ndarray, ends: np.ndarray) -> Cut:
    """Describe a cut from the number of nodes, and of edge ends, on each of its two sides."""
    smaller = int(ends.argmin())
    crossing = 1 if bridges else len(edges)
    return Cut(edges, bridges, int(nodes[smaller]), int(nodes[1 - smaller]), float(crossing / ends[smaller]))


def _paths(graph: Graph, edges: np.ndarray) -> np.ndarray:
    """Number these edges so that two get the same number if they meet at a node that has no others."""
    ends = graph.edges[edges]
    rows, sides = np.nonzero(graph.degrees[ends] == 2)
    meetings = Graph(rows, len(edges) + ends[rows, sides], pd.RangeIndex(len(edges) + graph.num_nodes))
    return components(meetings)[: len(edges)]


def _bridges(graph: Graph) -> list[Cut]:
    """Return the bridges that cut off most. A path of them counts once, or it would crowd out the rest."""
    edges, nodes, ends = bridge_sides(graph)
    order = np.argsort(-ends.min(axis=1), kind="stable")
    edges, nodes, ends = edges[order], nodes[order], ends[order]
    path = _paths(graph, edges)
    leaders = np.sort(np.unique(path, return_index=True)[1])[:MOST]
    cuts = [_cut(edges[path == path[first]], True, nodes[first], ends[first]) for first in leaders]
    return [cut for cut in cuts if cut.share <= NARROW]


def _sweep(part: Graph) -> tuple[np.ndarray, float]:
    """Sort a connected graph by its slowest mode. Return the best split of that order, and its share."""
    rank = np.argsort(np.argsort(slowest_mode(part), kind="stable"))
    first, last = np.sort(rank[part.edges], axis=1).T
    opened, closed = (np.bincount(end, minlength=part.num_nodes) for end in (first, last))
    crossing = np.cumsum(opened - closed)[:-1]
    ends = np.cumsum(opened + closed)[:-1]
    shares = crossing / np.minimum(ends, 2 * part.num_edges - ends)
    return rank <= shares.argmin(), float(shares.min())


def _around(graph: Graph, component: np.ndarray, group: np.ndarray) -> Cut:
    """Return the cut between a group of nodes and the rest of their component."""
    inside = np.zeros(graph.num_nodes, bool)
    inside[group] = True
    outside = (component == component[group[0]]) & ~inside
    edges = np.flatnonzero(inside[graph.edges[:, 0]] != inside[graph.edges[:, 1]])
    nodes = np.array([inside.sum(), outside.sum()])
    ends = np.array([graph.degrees[inside].sum(), graph.degrees[outside].sum()])
    return _cut(edges, False, nodes, ends)


def _splits(graph: Graph) -> list[Cut]:
    """Split the largest part in two, again and again, for as long as the cuts are narrow."""
    component = components(graph)
    parts: list[tuple[int, int, Graph]] = []
    turn = count()

    def add_pieces(part: Graph) -> None:
        piece = components(part)
        ends = np.bincount(piece, part.degrees)
        for number in np.argsort(-ends, kind="stable")[:_PARTS]:
            if ends[number] >= 2 / NARROW:
                heappush(parts, (-int(ends[number]), next(turn), induced(part, piece == number)))

    # The labels of a part are its nodes' positions in the whole graph.
    add_pieces(Graph(graph.edges[:, 0], graph.edges[:, 1], pd.RangeIndex(graph.num_nodes)))
    cuts: list[Cut] = []
    searched = 0
    for _ in range(_PARTS):
        if not parts or searched >= _EDGES:
            break
        *_, part = heappop(parts)
        searched += part.num_edges
        side, share = _sweep(part)
        if share <= NARROW:
            halves = induced(part, side), induced(part, ~side)
            choices = [_around(graph, component, half.labels.to_numpy()) for half in halves]
            cuts.append(min(choices, key=lambda cut: cut.share))
            for half in halves:
                add_pieces(half)
    return cuts


def narrow_cuts(graph: Graph) -> list[Cut]:
    """Return some narrow cuts, the narrowest first. Bridges are all examined, but other cuts may be missed.

    A cut is left out if most of its edges belong to narrower ones.
    """
    bridges = _bridges(graph)
    named = np.zeros(graph.num_edges, bool)
    for cut in bridges:
        named[cut.edges] = True
    wider = []
    for cut in sorted(_splits(graph), key=lambda cut: cut.share):
        if len(cut.edges) > 1 and cut.share <= NARROW and named[cut.edges].mean() <= 0.5:
            wider.append(cut)
            named[cut.edges] = True
    return sorted(bridges + wider[:MOST], key=lambda cut: cut.share)


def cut_table(graph: Graph, cuts: list[Cut]) -> pd.DataFrame:
    """Return one row for each edge of each cut, in the caller's labels."""
    rows = [
        (number, *ends, cut.bridges, cut.nodes, cut.other_nodes, cut.share)
        for number, cut in enumerate(cuts, 1)
        for ends in graph.labels.to_numpy()[graph.edges[cut.edges]].tolist()
    ]
    return pd.DataFrame(rows, columns=["cut", "source", "target", "bridge", "nodes", "other_nodes", "share"])
