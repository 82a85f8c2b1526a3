"""The surroundings of one edge i ~ j: its counts, and the new edges that could support it.

A candidate either closes a triangle on the edge, or joins a neighbour of i to a neighbour of j. There are
up to d_i * d_j of the second sort, but their effect depends only on the *kinds* of their two nodes, of which
there are ten. So they are counted and scored kind by kind, and never listed.
"""

from typing import NamedTuple

import numpy as np

from oversquash._jit import inner, kernel, signed
from oversquash.curvature.formulas import AFC_4, BFC, BFC_MOD, fraction, has_four_cycle_term
from oversquash.rewiring._kernels.network import Network, row

I, J, COMMON = 1, 2, 3  # a node's role: next to i alone, to j alone, or to both. All others have 0.
# Kinds 0-2 are in I and 3-5 in J: on no four-cycle, on some, on γ_max of them. Kinds 6-9 are common
# neighbours, plus 1 if the side to i lies on no other triangle and plus 2 if the side to j does not.
KINDS = 10


class Survey(NamedTuple):
    """Scratch space. Every array by node is zero outside the edge in hand."""

    role: np.ndarray  # by node
    links: np.ndarray  # by node and role: its neighbours of that role
    kind: np.ndarray  # by node
    cycles: np.ndarray  # by c: the nodes that lie on exactly c four-cycles without diagonals
    triangle_value: np.ndarray  # by node of I or J: the curvature once it is joined to the far end
    pair_value: np.ndarray  # by two kinds: the curvature once two such nodes are joined
    pair_weight: np.ndarray  # by two kinds: the softmax weight of that
    partners: np.ndarray  # by rank among the neighbours of i, and kind: the nodes that it could be joined to
    sizes: np.ndarray  # by kind: the neighbours of j


def survey_space(nodes: int) -> Survey:
    """Allocate the scratch space for a graph with this many nodes."""
    return Survey(
        role=np.zeros(nodes, np.uint8),
        links=np.zeros((nodes, 4), np.int32),
        kind=np.zeros(nodes, np.uint8),
        cycles=np.zeros(nodes + 1, np.int64),
        triangle_value=np.empty(nodes),
        pair_value=np.empty((KINDS, KINDS)),
        pair_weight=np.empty((KINDS, KINDS)),
        partners=np.empty((nodes, KINDS), np.int32),
        sizes=np.empty(KINDS, np.int64),
    )


@inner
def _lonely(s: Survey, node: int, role: int) -> int:
    """Return 1 if a node touches none of the other neighbours of i (role I) or of j (role J)."""
    return int(s.links[node, role] + s.links[node, COMMON] == 0)


@kernel
def survey(net: Network, s: Survey, measure: int, i: int, j: int) -> tuple[int, int, int]:
    """Mark the neighbours of i ~ j and return its counts. The cost is a two-hop walk from i."""
    triangles = four = gamma = 0
    for end, other, role in ((i, j, I), (j, i, J)):
        for place in row(net, end):
            if net.neighbour[place] != other:
                s.role[net.neighbour[place]] += role
                triangles += s.role[net.neighbour[place]] == COMMON
    if not has_four_cycle_term(measure):
        return triangles, 0, 0

    for place in row(net, i):
        k = net.neighbour[place]
        role = s.role[k]
        if role == 0 or (role == COMMON and measure == BFC) or (role == I and measure == BFC_MOD):
            continue
        in_i = in_j = in_both = 0
        for far in row(net, k):
            other_role = s.role[net.neighbour[far]]
            in_i += other_role == I
            in_j += other_role == J
            in_both += other_role == COMMON
            # Only the nodes whose own rows are not walked here need telling.
            s.links[net.neighbour[far], role] += (other_role == J) | (
                (other_role == I) & (measure == BFC_MOD)
            )
        s.links[k, I], s.links[k, J], s.links[k, COMMON] = in_i, in_j, in_both

    for end, role in ((i, I), (j, J)):
        for place in row(net, end):
            k = net.neighbour[place]
            if measure == BFC_MOD:
                four += 1 - (s.role[k] == COMMON) * _lonely(s, k, role)
            elif measure == AFC_4 and role == I:
                four += s.links[k, J] + s.links[k, COMMON]
            elif measure == BFC and s.role[k] == role:
                four += s.links[k, I + J - role] > 0
                gamma = max(gamma, s.links[k, I + J - role])
    return triangles, four, gamma


@kernel
def forget(net: Network, s: Survey, i: int, j: int) -> None:
    """Undo :func:`survey`."""
    for end in (i, j):
        for place in row(net, end):
            node = net.neighbour[place]
            s.role[node] = s.links[node, I] = s.links[node, J] = s.links[node, COMMON] = 0


@inner
def _cycles_without(net: Network, s: Survey, node: int, four: int, gamma: int) -> tuple[int, int]:
    """Return BFc's counts once a private neighbour has become a common one, and its cycles have diagonals."""
    role = s.role[node]
    opposite = I + J - role
    if s.links[node, opposite] == 0:
        return four, gamma
    four -= 1
    for change in (1, -1):  # make the change in the histogram, read off γ_max, and undo it
        s.cycles[s.links[node, opposite]] -= change
        for place in row(net, node):
            if s.role[net.neighbour[place]] == opposite:
                c = s.links[net.neighbour[place], role]
                s.cycles[c] -= change
                s.cycles[c - 1] += change
                four -= (c == 1) & (change == 1)
        while change == 1 and gamma > 0 and s.cycles[gamma] == 0:
            gamma -= 1
    return four, gamma


@inner
def _after_triangle(
    net: Network, s: Survey, measure: int, node: int, four: int, gamma: int
) -> tuple[int, int]:
    """Return the four-cycle counts once a private neighbour is joined to the far end of the edge."""
    if measure == BFC:
        return _cycles_without(net, s, node, four, gamma)
    if not has_four_cycle_term(measure):
        return 0, 0
    role = s.role[node]
    own = opposite = befriended = 0
    for place in row(net, node):
        k = net.neighbour[place]
        own += s.role[k] & role != 0
        opposite += s.role[k] & (I + J - role) != 0
        if measure == BFC_MOD and s.role[k] == COMMON:
            befriended += _lonely(s, k, I + J - role)
    if measure == AFC_4:
        return four + own, 0
    return four + 1 - (own == 0) - (opposite == 0) + befriended, 0


@inner
def _after_pair(measure: int, a: int, b: int, four: int, gamma: int) -> tuple[int, int]:
    """Return the four-cycle counts once neighbours of i and of j, of kinds a and b, are joined."""
    if measure == AFC_4:
        return four + 1 + (a >= 6 and b >= 6), 0
    if measure == BFC_MOD:
        # A common neighbour's side to i gains a triangle if its new friend is next to i. Likewise for j.
        if a >= 6:
            four += ((a - 6) >> 1) + ((a - 6) & 1) * (b >= 6)
        if b >= 6:
            four += ((b - 6) & 1) + ((b - 6) >> 1) * (a >= 6)
        return four, 0
    if a >= 6 or b >= 6:
        return four, gamma
    return four + (a == 0) + (b == 3), gamma + 1 if a == 2 or b == 5 else max(gamma, 1)


@inner
def _sort_into_kinds(net: Network, s: Survey, measure: int, i: int, j: int, gamma: int) -> None:
    for c in range(gamma + 1):
        s.cycles[c] = 0
    for kind in range(KINDS):
        s.sizes[kind] = 0
    for end in (i, j):
        for place in row(net, end):
            node = net.neighbour[place]
            role = s.role[node]
            if role == COMMON:
                s.kind[node] = 6 + (measure == BFC_MOD) * (_lonely(s, node, I) + 2 * _lonely(s, node, J))
            elif role != 0:
                c = s.links[node, I + J - role] if measure == BFC else 0
                s.cycles[c] += 1
                s.kind[node] = 3 * (role - I) + (c > 0) + (0 < c == gamma)
            if end == j and role != 0:
                s.sizes[s.kind[node]] += 1


@inner
def may_join(s: Survey, k: int, l: int) -> bool:
    """Tell whether (k, l) is how we write a pair from the two sides. Two common neighbours go in order."""
    return (s.role[l] >= J) & ((s.role[k] != COMMON) | (s.role[l] != COMMON) | (k < l))


@inner
def _count_partners(net: Network, s: Survey, i: int) -> None:
    passed = (0, 0, 0, 0)  # the common neighbours so far, by kind
    for rank in range(net.degree[i]):
        k = net.neighbour[net.start[i] + rank]
        for kind in range(KINDS):
            s.partners[rank, kind] = s.sizes[kind] if s.role[k] != 0 else 0
        if s.role[k] == 0:
            continue
        if s.role[k] == COMMON:
            own = s.kind[k]
            passed = (
                passed[0] + (own == 6),
                passed[1] + (own == 7),
                passed[2] + (own == 8),
                passed[3] + (own == 9),
            )
            for n in range(4):
                s.partners[rank, 6 + n] -= passed[n]
        for place in row(net, k):
            s.partners[rank, s.kind[net.neighbour[place]]] -= may_join(s, k, net.neighbour[place])


@kernel
def score(
    net: Network, s: Survey, measure: int, i: int, j: int, triangles: int, four: int, gamma: int
) -> tuple[int, float]:
    """After :func:`survey`, score every candidate. Return their number and the best curvature on offer."""
    d_i, d_j = net.degree[i], net.degree[j]
    _sort_into_kinds(net, s, measure, i, j, gamma)
    count, best = 0, -np.inf
    for end, role in ((j, J), (i, I)):
        for place in row(net, end):
            node = net.neighbour[place]
            if s.role[node] == role:
                new_four, new_gamma = _after_triangle(net, s, measure, node, four, gamma)
                top, bottom = fraction(
                    measure, d_i + (role == J), d_j + (role == I), triangles + 1, new_four, new_gamma
                )
                s.triangle_value[node] = top / bottom
                count, best = count + 1, max(best, top / bottom)
    if not has_four_cycle_term(measure):
        return count, best

    _count_partners(net, s, i)
    for a in range(KINDS):
        for b in range(KINDS):
            s.pair_value[a, b] = -np.inf
    for rank in range(d_i):
        a = s.kind[net.neighbour[net.start[i] + rank]]
        for b in range(3, KINDS):
            count += s.partners[rank, b]
            if s.partners[rank, b] > 0 and s.pair_value[a, b] == -np.inf:
                new_four, new_gamma = _after_pair(measure, a, b, four, gamma)
                top, bottom = fraction(measure, d_i, d_j, triangles, new_four, new_gamma)
                s.pair_value[a, b] = top / bottom
                best = max(best, top / bottom)
    return count, best


@inner
def _weight(value: float, best: float, tau: float) -> float:
    if value == -np.inf:
        return 0.0
    return 1.0 if value == best else np.exp(tau * (value - best))


@inner
def _scan(
    net: Network, s: Survey, measure: int, i: int, j: int, best: float, tau: float, goal: float
) -> tuple[float, int, int]:
    """Add up weights, in the candidates' order, until the sum passes the goal.

    Return the sum before the last candidate or row that was added, or the total if the goal is never passed;
    then that candidate. A whole row of pairs is given as its rank and -1.
    """
    total = 0.0
    for end, other, role in ((j, i, J), (i, j, I)):
        for place in row(net, end):
            node = signed(net.neighbour[place])
            if s.role[node] == role:
                weight = _weight(s.triangle_value[node], best, tau)
                if total + weight > goal:
                    return total, other, node
                total += weight
    for rank in range(net.degree[i] if has_four_cycle_term(measure) else 0):
        a, weight = s.kind[net.neighbour[net.start[i] + rank]], 0.0
        for b in range(3, KINDS):
            weight += s.partners[rank, b] * s.pair_weight[a, b]
        if total + weight > goal:
            return total, rank, -1
        total += weight
    return total, -1, -1


@inner
def draw(
    net: Network, s: Survey, measure: int, i: int, j: int, best: float, tau: float, uniform: float
) -> tuple[int, int, float]:
    """After :func:`score`, draw a candidate by softmax. Return its ends and the curvature that it gives."""
    for a in range(KINDS if has_four_cycle_term(measure) else 0):
        for b in range(KINDS):
            s.pair_weight[a, b] = _weight(s.pair_value[a, b], best, tau)
    goal = uniform * _scan(net, s, measure, i, j, best, tau, np.inf)[0]
    total, k, l = _scan(net, s, measure, i, j, best, tau, goal)
    if l >= 0:
        return k, l, s.triangle_value[l]

    k = net.neighbour[net.start[i] + k]
    taken, stop = net.start[k], net.start[k] + net.degree[k]
    for place in row(net, j):
        node = net.neighbour[place]
        while taken < stop and net.neighbour[taken] < node:
            taken += 1
        weight = s.pair_weight[s.kind[k], s.kind[node]]
        if may_join(s, k, node) and weight > 0 and not (taken < stop and net.neighbour[taken] == node):
            l, total = node, total + weight
            if total > goal:
                break
    return k, l, s.pair_value[s.kind[k], s.kind[l]]
