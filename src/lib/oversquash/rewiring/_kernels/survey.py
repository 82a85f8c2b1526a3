"""The surroundings of one edge i ~ j: who is next to which end, and the edge's counts."""

from typing import NamedTuple

import numpy as np

from oversquash._jit import inner, signed
from oversquash.curvature.measures import ALL_CYCLES, FAULTY_COUNT, NO_CYCLES, WITHOUT_DIAGONALS
from oversquash.rewiring._kernels.network import Network, row

# A node's role: it is next to neither end, to i alone, to j alone, or to both. The ends are OUTSIDE.
OUTSIDE, I, J, COMMON = 0, 1, 2, 3


class Survey(NamedTuple):
    """Scratch space by node. It is all zero but around the edge in hand."""

    role: np.ndarray
    links: np.ndarray  # by node and role: how many neighbours of that role it has


def survey_space(nodes: int) -> Survey:
    """Allocate the scratch space for a graph with this many nodes."""
    return Survey(role=np.zeros(nodes, np.uint8), links=np.zeros((nodes, 4), np.int32))


@inner
def opposite(side: int) -> int:
    """Return J for I, and I for J."""
    return I + J - side


@inner
def is_lonely(s: Survey, node: int, side: int) -> bool:
    """Tell whether a common neighbour's edge to i (side I) or to j (side J) lies on no other triangle."""
    return s.links[node, side] + s.links[node, COMMON] == 0


@inner
def _count_links(net: Network, s: Survey, cycles: int, i: int) -> None:
    """Fill in those of the links that the count needs, by walking the rows of i's neighbours."""
    for place in row(net, i):
        k = signed(net.neighbour[place])
        role = s.role[k]
        gives_diagonals = role == COMMON and cycles == WITHOUT_DIAGONALS
        on_no_triangle = role == I and cycles == FAULTY_COUNT
        if role == OUTSIDE or gives_diagonals or on_no_triangle:
            continue
        in_i = in_j = in_both = 0
        for far in row(net, k):
            other = net.neighbour[far]
            in_i += s.role[other] == I
            in_j += s.role[other] == J
            in_both += s.role[other] == COMMON
            # This loop skips the rows of J, and for the faulty count those of I. So such a node cannot count
            # its own links, and k tells it of this one. Adding 0 to the others is quicker than a branch.
            is_not_walked = (s.role[other] == J) | ((s.role[other] == I) & (cycles == FAULTY_COUNT))
            s.links[other, role] += is_not_walked
        s.links[k, I] = in_i
        s.links[k, J] = in_j
        s.links[k, COMMON] = in_both


@inner
def survey(net: Network, s: Survey, cycles: int, i: int, j: int) -> tuple[int, int, int]:
    """Mark the neighbours of i ~ j, and return its triangles, four and gamma, by a two-hop walk from i."""
    triangles = four = gamma = 0
    for end, other, side in ((i, j, I), (j, i, J)):
        for place in row(net, end):
            node = net.neighbour[place]
            if node != other:
                s.role[node] += side  # I + J is COMMON
                triangles += s.role[node] == COMMON
    if cycles == NO_CYCLES:
        return triangles, 0, 0

    _count_links(net, s, cycles, i)
    for end, side in ((i, I), (j, J)):
        for place in row(net, end):
            k = signed(net.neighbour[place])
            if cycles == FAULTY_COUNT:  # every edge at this end counts, i ~ j too, unless it is lonely
                four += not (s.role[k] == COMMON and is_lonely(s, k, side))
            elif cycles == ALL_CYCLES and side == I:
                four += s.links[k, J] + s.links[k, COMMON]
            elif cycles == WITHOUT_DIAGONALS and s.role[k] == side:
                through_k = signed(s.links[k, opposite(side)])
                four += through_k > 0
                gamma = max(gamma, through_k)
    return triangles, four, gamma


@inner
def forget(net: Network, s: Survey, i: int, j: int) -> None:
    """Undo :func:`survey`."""
    for end in (i, j):
        for place in row(net, end):
            node = net.neighbour[place]
            s.role[node] = OUTSIDE
            s.links[node, I] = s.links[node, J] = s.links[node, COMMON] = 0
