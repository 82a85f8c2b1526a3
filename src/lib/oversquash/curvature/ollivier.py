"""Ollivier-Ricci curvature, by exact optimal transport.

Nodes that give mass are interchangeable if they are equally far from each node that takes it, and likewise
the other way round. Merging them changes no cost, and keeps the problems around a hub small. Twins are
merged once for the whole graph, a hub's distant neighbours in the kernel, and the neighbours of two joined
hubs here.
"""

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from oversquash._slices import share_slices, slices
from oversquash.curvature._kernels.transport import (
    Adjacency,
    Problem,
    least_cost,
    measure_hops,
    prepare_edges,
    problem_space,
    transport_edges,
)
from oversquash.curvature._kernels.twins import Thinned, first_equal_rows, thinned, unthinned
from oversquash.graph.core import Graph

# Looking for twins pays if some degree exceeds this.
TWIN_DEGREE = 256
# An edge joins two hubs if both degrees exceed the first number, and their product the second.
HUB_DEGREE, HUB_PAIRS = 64, 2**22
# POT's time grows with the square of the longer side, so a plan merges nodes above this degree too.
PLAN_DEGREE = 4096
# The most pairs of a giver and a taker, after merging: for a curvature, and for a plan by POT.
MOST_PAIRS, MOST_PLAN_PAIRS = 2**29, 2**25


class _Groups(NamedTuple):
    """The nodes that give mass, or those that take it, in groups that act as one node."""

    nodes: np.ndarray
    masses: np.ndarray  # whole numbers, so that the results are exact
    group: np.ndarray  # by entry of ``nodes``
    leaders: np.ndarray  # by group: one of its nodes
    totals: np.ndarray  # by group: its mass


def _joins_hubs(d_i: np.ndarray, d_j: np.ndarray) -> np.ndarray:
    """Tell whether ends of these degrees are two hubs, for arrays of degrees or for two numbers."""
    return (d_i > HUB_DEGREE) & (d_j > HUB_DEGREE) & (d_i * d_j > HUB_PAIRS)


def _interchangeable(graph: Graph, nodes: np.ndarray, others: np.ndarray, ends: list[int]) -> np.ndarray:
    """Number these nodes so that two share a number only if they are equally far from each of the others.

    That holds if they have the same neighbours among the others and next to them. What lies next to an end
    of the edge does not matter: each of these nodes is one hop from that end if it touches it, or else two.
    """
    adjacency, matters = graph.to_scipy(), np.zeros(graph.num_nodes, bool)
    matters[others] = matters[ends] = True
    matters[adjacency[np.setdiff1d(others, ends)].indices] = True
    rows = adjacency[nodes][:, matters]
    kinds = first_equal_rows(rows.indptr, rows.indices)
    alone = np.isin(nodes, ends)
    return np.where(alone, -1 - nodes, kinds)


def _givers_and_takers(
    graph: Graph, weights: np.ndarray, i: int, j: int, idleness: Fraction, *, merge: bool
) -> tuple[_Groups, _Groups]:
    """Set up the problem of the edge i ~ j. A whole mass is d_i × d_j × the idleness's denominator."""
    idle, whole = idleness.as_integer_ratio()
    ours, theirs = (graph.indices[graph.indptr[end] : graph.indptr[end + 1]] for end in (i, j))
    d_i, d_j = weights[ours].sum(), weights[theirs].sum()
    nodes, places = np.unique(np.concatenate([ours, theirs]), return_inverse=True)
    surplus = np.zeros(len(nodes), np.int64)
    surplus[places[: len(ours)]] += (whole - idle) * d_j * weights[ours]
    surplus[places[len(ours) :]] -= (whole - idle) * d_i * weights[theirs]
    surplus[nodes.searchsorted([i, j])] += [idle * d_i * d_j, -idle * d_i * d_j]

    def side(amounts: np.ndarray) -> _Groups:
        members, masses = nodes[amounts > 0], amounts[amounts > 0]
        if not merge:
            return _Groups(members, masses, np.arange(len(members)), members, masses)
        kinds = _interchangeable(graph, members, nodes[amounts < 0], [i, j])
        _, firsts, group = np.unique(kinds, return_index=True, return_inverse=True)
        totals = np.zeros(len(firsts), np.int64)
        np.add.at(totals, group, masses)
        return _Groups(members, masses, group, members[firsts], totals)

    return side(surplus), side(-surplus)


def _posed(graph: Graph, j: int, givers: _Groups, takers: _Groups, most: int) -> Problem:
    """Return the problem between the groups, with its distances, or refuse one with too many pairs."""
    ours, theirs = givers.leaders, takers.leaders
    rows, columns = len(ours), len(theirs)
    if rows * columns > most:
        raise ValueError(
            f"An edge joins two hubs that have {rows:,} and {columns:,} neighbours of different kinds. Its "
            f"transport problem has {rows * columns:,} pairs, and the limit is {most:,}. "
            "BFc and SDRF have no such limit."
        )
    p = problem_space(graph.num_nodes, max(rows, columns), rows * columns)
    p.givers.node[:rows], p.givers.mass[:rows] = ours, givers.totals
    p.takers.node[:columns], p.takers.mass[:columns] = theirs, takers.totals
    measure_hops(graph.indptr, graph.indices, p, int(j), rows, columns)
    return p


class Plan(NamedTuple):
    """One entry for each pair of nodes between which mass moves."""

    givers: np.ndarray
    takers: np.ndarray
    hops: np.ndarray
    mass: np.ndarray


def _shared_out(
    givers: _Groups, takers: _Groups, rows: np.ndarray, columns: np.ndarray, amounts: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Turn moves between groups into moves between their members, who take their turns in order.

    The moves come sorted by row. Return for each new one its giver, taker, old move and amount.
    """
    # Lay all the mass along a line, once in the givers' order and once in the takers'.
    our_order, their_order = (np.argsort(side.group, kind="stable") for side in (givers, takers))
    our_stops, their_stops = np.cumsum(givers.masses[our_order]), np.cumsum(takers.masses[their_order])
    by_column = np.argsort(columns, kind="stable")
    stops, column_stops = np.cumsum(amounts), np.cumsum(amounts[by_column])
    shift = np.empty_like(stops)  # how much further along a move lies on the takers' line
    shift[by_column] = column_stops - stops[by_column]
    # Cut the givers' line wherever a move, a giver or a taker ends.
    moved_back = their_stops - shift[by_column[column_stops.searchsorted(their_stops)]]
    cuts = np.unique(np.concatenate([stops, our_stops, moved_back]))
    move = stops.searchsorted(cuts)
    giver = givers.nodes[our_order[our_stops.searchsorted(cuts)]]
    taker = takers.nodes[their_order[their_stops.searchsorted(cuts + shift[move])]]
    return giver, taker, move, np.diff(cuts, prepend=0)


def transport_plan(graph: Graph, i: int, j: int) -> Plan:
    """Find, with POT, an optimal plan behind the curvature of the edge i ~ j at idleness 0.

    Nodes are positions. Mass that stays where it is does not appear.
    """
    import ot

    degrees, weights = graph.degrees[[i, j]], np.ones(graph.num_nodes, np.int64)
    d_i, d_j = degrees.tolist()
    merge = max(d_i, d_j) > PLAN_DEGREE or bool(_joins_hubs(d_i, d_j))
    givers, takers = _givers_and_takers(graph, weights, i, j, Fraction(0), merge=merge)
    p = _posed(graph, j, givers, takers, MOST_PLAN_PAIRS)
    supply, demand = givers.totals.astype(float), takers.totals.astype(float)
    words, b = -(-len(demand) // 64), np.arange(len(demand))
    places = words * np.arange(len(supply))[:, None] + (b >> 6)
    hops = 3.0 - (p.tight[places] >> (b & 63) & 1) - (p.close[places] >> (b & 63) & 1)
    plan = ot.emd(supply, demand, hops, numItermax=2**31 - 1, center_dual=False).round()
    rows, columns = np.nonzero(plan)
    lengths, amounts = hops[rows, columns], plan[rows, columns].astype(np.int64)
    if not merge:
        return Plan(givers.nodes[rows], takers.nodes[columns], lengths, amounts / (d_i * d_j))
    giver, taker, move, amounts = _shared_out(givers, takers, rows, columns, amounts)
    return Plan(giver, taker, lengths[move], amounts / (d_i * d_j))


def _costs_between_hubs(thin: Thinned, edges: np.ndarray, idleness: Fraction) -> list[int]:
    costs = []
    for part in slices(np.full(len(edges), 100 * thin.graph.num_edges), "ORC between hubs", "edge"):
        for i, j in edges[part]:
            givers, takers = _givers_and_takers(thin.graph, thin.weights, i, j, idleness, merge=True)
            p = _posed(thin.graph, j, givers, takers, MOST_PAIRS)
            costs.append(least_cost(p, len(givers.totals), len(takers.totals)))
    return costs


def _costs_of_the_rest(thin: Thinned, edges: np.ndarray, idleness: Fraction) -> np.ndarray:
    graph, costs = thin.graph, np.empty(len(edges), np.int64)
    steps = np.empty(len(edges))
    cells = prepare_edges(graph.indptr, graph.indices, edges, np.zeros(graph.num_nodes, np.int64), steps)
    longest = int(graph.degrees.max(initial=0)) + 1
    adjacency = Adjacency(graph.indptr, graph.indices, thin.weights, thin.degrees)

    def work(parts: Iterator[slice]) -> None:
        p = problem_space(graph.num_nodes, longest, cells)
        for part in parts:
            transport_edges(adjacency, edges[part], *idleness.as_integer_ratio(), p, costs[part])

    share_slices(work, steps, "ORC", "edge", threaded=len(edges) > 256)
    return costs


def ollivier_fractions(graph: Graph, alpha: float) -> tuple[np.ndarray, np.ndarray]:
    """Return the numerator and the denominator of every edge's Ollivier-Ricci curvature."""
    if not 0 <= alpha <= 1:
        raise ValueError(f"alpha is the share of mass that stays put, between 0 and 1, not {alpha}.")
    idleness = Fraction(alpha).limit_denominator(10**6)
    thin = thinned(graph) if graph.degrees.max(initial=0) > TWIN_DEGREE else unthinned(graph)
    hubs = _joins_hubs(*thin.graph.degrees.take(thin.edges).T)
    costs = np.empty(len(hubs), np.int64)
    # These come first, since one of them may be refused.
    costs[hubs] = _costs_between_hubs(thin, thin.edges[hubs], idleness)
    costs[~hubs] = _costs_of_the_rest(thin, thin.edges.compress(~hubs, axis=0).astype(np.int64), idleness)
    d_i, d_j = graph.degrees.take(graph.edges).T
    bottom = idleness.denominator * d_i * d_j
    return bottom - costs[thin.edge_of], bottom
