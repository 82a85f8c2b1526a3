"""The new edges that could support a surveyed edge i ~ j: their scores, and a draw among them.

Those that close a triangle are scored one by one. Pairs are counted and scored kind by kind, and never
listed. The order is that of ``reference.candidates``, so the same random number draws the same candidate.
"""

from typing import NamedTuple

import numpy as np

from oversquash._jit import inlined, inner, signed
from oversquash.curvature.formulas import fraction
from oversquash.curvature.measures import NO_CYCLES, WITHOUT_DIAGONALS
from oversquash.rewiring._kernels.effects import (
    J_ON_NONE,
    KINDS,
    after_pair,
    after_triangle,
    kind_of_common,
    kind_of_private,
)
from oversquash.rewiring._kernels.network import Network, row
from oversquash.rewiring._kernels.survey import COMMON, OUTSIDE, I, J, Survey, opposite

NO_NODE = -1
NOT_ON_OFFER = -np.inf


class Edge(NamedTuple):
    """The edge to support, with what :func:`survey` counted. The degree of i is the lower."""

    i: int
    j: int
    triangles: int
    four: int
    gamma: int


class Triangles(NamedTuple):
    """Scratch space for the candidates that close a triangle."""

    value: np.ndarray  # by neighbour of one end: the curvature once it is joined to the other end
    histogram: np.ndarray  # by c: how many nodes lie on exactly c four-cycles without diagonals


class Pairs(NamedTuple):
    """Scratch space for the candidates that join a neighbour k of i to a neighbour l of j."""

    kind: np.ndarray  # by node
    sizes: np.ndarray  # by kind: how many neighbours of j have it
    partners: np.ndarray  # by k's rank in the row of i, and by kind: how many l it could be joined to
    value: np.ndarray  # by the kinds of k and l: the curvature once they are joined
    weight: np.ndarray  # by the kinds of k and l: the softmax weight of that


def candidate_space(nodes: int) -> tuple[Triangles, Pairs]:
    """Allocate the scratch space for a graph with this many nodes."""
    triangles = Triangles(value=np.empty(nodes), histogram=np.zeros(nodes + 1, np.int64))
    pairs = Pairs(
        kind=np.zeros(nodes, np.uint8),
        sizes=np.empty(KINDS, np.int64),
        partners=np.empty((nodes, KINDS), np.int32),
        value=np.empty((KINDS, KINDS)),
        weight=np.empty((KINDS, KINDS)),
    )
    return triangles, pairs


@inlined
def score_triangles(
    net: Network, s: Survey, triangles: Triangles, measure: int, cycles: int, edge: Edge
) -> tuple[int, float]:
    """Score the candidates that close a triangle. Return their number and the best curvature on offer."""
    if cycles == WITHOUT_DIAGONALS:
        for through in range(edge.gamma + 1):
            triangles.histogram[through] = 0
        for end, side in ((edge.i, I), (edge.j, J)):
            for place in row(net, end):
                node = net.neighbour[place]
                if s.role[node] == side:
                    triangles.histogram[s.links[node, opposite(side)]] += 1

    count, best = 0, NOT_ON_OFFER
    d_i, d_j = net.degree[edge.i], net.degree[edge.j]
    for end, side, new_d_i, new_d_j in ((edge.j, J, d_i + 1, d_j), (edge.i, I, d_i, d_j + 1)):
        for place in row(net, end):
            node = signed(net.neighbour[place])
            if s.role[node] == side:
                four, gamma = after_triangle(net, s, triangles.histogram, cycles, node, edge.four, edge.gamma)
                top, bottom = fraction(measure, new_d_i, new_d_j, edge.triangles + 1, four, gamma)
                triangles.value[node] = top / bottom
                count += 1
                best = max(best, top / bottom)
    return count, best


@inner
def _is_a_pair(role_of_k: int, role_of_l: int, k: int, l: int) -> bool:
    """Tell whether l is a neighbour of j that k may pair with. Two common neighbours pair once, in order."""
    next_to_j = (role_of_l == J) | (role_of_l == COMMON)
    in_order = (role_of_k != COMMON) | (role_of_l != COMMON) | (k < l)
    return next_to_j & in_order


@inner
def _sort_into_kinds(net: Network, s: Survey, pairs: Pairs, cycles: int, edge: Edge) -> None:
    for kind in range(KINDS):
        pairs.sizes[kind] = 0
    for end in (edge.i, edge.j):
        for place in row(net, end):
            node = signed(net.neighbour[place])
            role = signed(s.role[node])
            if role == OUTSIDE:
                continue
            if role == COMMON:
                pairs.kind[node] = kind_of_common(s, cycles, node)
            else:
                through = s.links[node, opposite(role)] if cycles == WITHOUT_DIAGONALS else 0
                pairs.kind[node] = kind_of_private(role, through, edge.gamma)
            if end == edge.j:
                pairs.sizes[pairs.kind[node]] += 1


@inner
def _count_partners(net: Network, s: Survey, pairs: Pairs, i: int) -> None:
    """For each neighbour k of i, count by kind the neighbours of j that it could be joined to."""
    previous_common = -1  # its rank
    for rank in range(net.degree[i]):
        k = net.neighbour[net.start[i] + rank]
        # A common neighbour pairs neither with itself nor with the common ones before it. So it starts from
        # the partners of the previous one, which leave those out, and then leaves out itself.
        follows_a_common = s.role[k] == COMMON and previous_common >= 0
        for kind in range(KINDS):
            available = pairs.partners[previous_common, kind] if follows_a_common else pairs.sizes[kind]
            pairs.partners[rank, kind] = 0 if s.role[k] == OUTSIDE else available
        if s.role[k] == COMMON:
            pairs.partners[rank, pairs.kind[k]] -= 1
            previous_common = rank

    # Nor does k pair with a node that it is joined to already.
    for rank in range(net.degree[i]):
        k = signed(net.neighbour[net.start[i] + rank])
        if s.role[k] != OUTSIDE:
            for place in row(net, k):
                l = net.neighbour[place]
                # If l is no partner its kind means nothing, and 0 is taken off. That spares a branch.
                pairs.partners[rank, pairs.kind[l]] -= _is_a_pair(s.role[k], s.role[l], k, signed(l))


@inlined
def score_pairs(
    net: Network, s: Survey, pairs: Pairs, measure: int, cycles: int, edge: Edge
) -> tuple[int, float]:
    """Score the pairs. Return their number and the best curvature on offer."""
    if cycles == NO_CYCLES:  # a pair could change nothing
        return 0, NOT_ON_OFFER
    _sort_into_kinds(net, s, pairs, cycles, edge)
    _count_partners(net, s, pairs, edge.i)
    for a in range(KINDS):
        for b in range(KINDS):
            pairs.value[a, b] = NOT_ON_OFFER

    count, best = 0, NOT_ON_OFFER
    d_i, d_j = net.degree[edge.i], net.degree[edge.j]
    for rank in range(d_i):
        a = signed(pairs.kind[net.neighbour[net.start[edge.i] + rank]])
        for b in range(J_ON_NONE, KINDS):  # the kinds that a neighbour of j can have
            count += signed(pairs.partners[rank, b])
            if pairs.partners[rank, b] > 0 and pairs.value[a, b] == NOT_ON_OFFER:
                four, gamma = after_pair(cycles, a, b, edge.four, edge.gamma)
                top, bottom = fraction(measure, d_i, d_j, edge.triangles, four, gamma)
                pairs.value[a, b] = top / bottom
                best = max(best, top / bottom)
    return count, best


@inner
def _softmax_weight(value: float, best: float, tau: float) -> float:
    if value == NOT_ON_OFFER:
        return 0.0
    if value == best:  # tau may be infinite
        return 1.0
    return np.exp(tau * (value - best))


@inner
def _scan_triangles(
    net: Network, s: Survey, triangles: Triangles, edge: Edge, best: float, tau: float, goal: float
) -> tuple[float, int]:
    """Add up weights until the sum would pass the goal. Return the sum, and the node at which it stopped."""
    total = 0.0
    for end, side in ((edge.j, J), (edge.i, I)):
        for place in row(net, end):
            node = signed(net.neighbour[place])
            if s.role[node] == side:
                weight = _softmax_weight(triangles.value[node], best, tau)
                if total + weight > goal:
                    return total, node
                total += weight
    return total, NO_NODE


@inner
def _scan_rows(net: Network, pairs: Pairs, i: int, total: float, goal: float) -> tuple[float, int]:
    """Go on adding, all pairs of one k at a time. Return the sum, and the k at which it stopped."""
    for rank in range(net.degree[i]):
        k = signed(net.neighbour[net.start[i] + rank])
        weight = 0.0
        for b in range(J_ON_NONE, KINDS):
            weight += pairs.partners[rank, b] * pairs.weight[pairs.kind[k], b]
        if total + weight > goal:
            return total, k
        total += weight
    return total, NO_NODE


@inner
def _scan_partners(net: Network, s: Survey, pairs: Pairs, j: int, k: int, total: float, goal: float) -> int:
    """Go on adding, over the pairs of k, and return the l at which the sum passes the goal."""
    chosen = NO_NODE
    # The rows of j and of k are both sorted, so one walk along each finds the nodes that k is joined to.
    place_in_k, end_of_k = net.start[k], net.start[k] + net.degree[k]
    for place in row(net, j):
        l = signed(net.neighbour[place])
        while place_in_k < end_of_k and net.neighbour[place_in_k] < l:
            place_in_k += 1
        is_joined = place_in_k < end_of_k and net.neighbour[place_in_k] == l
        weight = pairs.weight[pairs.kind[k], pairs.kind[l]]
        if _is_a_pair(s.role[k], s.role[l], k, l) and weight > 0 and not is_joined:
            chosen = l  # if rounding leaves the sum short of the goal, the last one stands
            total += weight
            if total > goal:
                break
    return chosen


@inlined
def draw(
    net: Network,
    s: Survey,
    triangles: Triangles,
    pairs: Pairs,
    cycles: int,
    edge: Edge,
    best: float,
    tau: float,
    uniform: float,
) -> tuple[int, int, float]:
    """Draw a scored candidate by softmax. Return its ends, and the curvature that it gives."""
    total, _ = _scan_triangles(net, s, triangles, edge, best, tau, np.inf)
    if cycles != NO_CYCLES:
        for a in range(KINDS):
            for b in range(KINDS):
                pairs.weight[a, b] = _softmax_weight(pairs.value[a, b], best, tau)
        total, _ = _scan_rows(net, pairs, edge.i, total, np.inf)
    goal = uniform * total

    passed, node = _scan_triangles(net, s, triangles, edge, best, tau, goal)
    if node != NO_NODE:
        other_end = edge.i if s.role[node] == J else edge.j
        return other_end, node, triangles.value[node]
    passed, k = _scan_rows(net, pairs, edge.i, passed, goal)
    l = _scan_partners(net, s, pairs, edge.j, k, passed, goal)
    return k, l, pairs.value[pairs.kind[k], pairs.kind[l]]
