"""Every edge's counts, and its rank from below and from above, kept up as edges come and go.

Degrees, triangles and the count of all four-cycles are kept exact. The other two counts of four-cycles are
dear to redo, so an edge whose count may have changed is only marked *stale*, and is ranked by bounds that
follow from its degrees and triangles. An edge that comes first and is not stale is truly the lowest, or the
highest.
"""

from typing import NamedTuple

import numpy as np

from oversquash._jit import inlined, inner, signed
from oversquash.curvature._kernels.counting import Counts
from oversquash.curvature.formulas import fraction
from oversquash.curvature.measures import ALL_CYCLES, NO_CYCLES, WITHOUT_DIAGONALS
from oversquash.rewiring._kernels.network import Network, oriented, row
from oversquash.rewiring._kernels.ranking import Ranking, update

_BEYOND_ALL = 2**62


class Standings(NamedTuple):
    """The arrays are by edge, but for ``degree``. It and ``ends`` are the network's own."""

    measure: int
    cycles: int
    has_bounds: bool  # if not, a stale edge comes first in both rankings
    degree: np.ndarray
    ends: np.ndarray
    counts: Counts
    stale: np.ndarray
    low: Ranking  # of the curvatures, or their lower bounds
    high: Ranking  # of minus the curvatures, or their upper bounds. Empty if nothing is to be removed.


@inner
def _bound(s: Standings, edge: int, upper: bool) -> tuple[int, int]:
    """Return an edge's curvature or, if it is stale, a lower or an upper bound on that."""
    d_i, d_j = s.degree[s.ends[edge, 0]], s.degree[s.ends[edge, 1]]
    triangles = signed(s.counts.triangles[edge])
    four, gamma = s.counts.four[edge], signed(s.counts.gamma[edge])
    if s.stale[edge]:
        if not s.has_bounds:
            return (_BEYOND_ALL if upper else -_BEYOND_ALL), 1
        if s.cycles == WITHOUT_DIAGONALS:
            # Bound four / gamma. The end of lower degree has p neighbours of its own. Each lies on at most
            # γ_max cycles, so four is at most p + p γ_max, and four / γ_max at most 2p.
            p = min(d_i, d_j) - 1 - triangles
            four, gamma = (2 * p if upper else 0), 1
        else:  # any of the triangles' sides may be lonely, or none
            four = d_i + d_j if upper else d_i + d_j - 2 * triangles
    return fraction(s.measure, d_i, d_j, triangles, four, gamma)


@inlined
def _rerank_inlined(s: Standings, edge: int) -> None:
    """Enter an edge's curvature in both rankings, or its bounds if it is stale."""
    top, bottom = _bound(s, edge, False)
    update(s.low, s.ends, edge, top, bottom)
    if len(s.high.top):
        if s.stale[edge]:
            top, bottom = _bound(s, edge, True)
        update(s.high, s.ends, edge, -top, bottom)


@inner
def rerank(s: Standings, edge: int) -> None:
    """Do the same from a function of its own, which compiles sooner and costs a call."""
    _rerank_inlined(s, edge)


@inner
def spread(net: Network, s: Standings, edge_to_v: np.ndarray, edge: int, sign: int) -> None:
    """Pass on the arrival (+1) or the departure (-1) of an edge u ~ v, once the rows have been changed.

    ``edge_to_v`` is scratch space by node, which is zero before and after.
    """
    u, v = oriented(net, edge)
    goes_stale = s.cycles != NO_CYCLES and s.cycles != ALL_CYCLES
    for place in row(net, v):
        if net.neighbour[place] != u:
            edge_to_v[net.neighbour[place]] = net.edge[place] + 1  # 0 stands for none

    for place in row(net, u):
        x, ux = signed(net.neighbour[place]), net.edge[place]
        if x == v:
            continue
        if edge_to_v[x]:  # the triangle u ~ x ~ v
            s.counts.triangles[ux] += sign
            s.counts.triangles[edge_to_v[x] - 1] += sign
        if s.cycles == NO_CYCLES:
            continue
        for far in row(net, x):
            y = net.neighbour[far]
            if not edge_to_v[y]:
                continue
            xy = signed(net.edge[far])  # on the four-cycle u ~ x ~ y ~ v
            if goes_stale and s.stale[xy]:
                continue
            if s.cycles == ALL_CYCLES:
                s.counts.four[ux] += sign
                s.counts.four[xy] += sign
                s.counts.four[edge_to_v[y] - 1] += sign
            s.stale[xy] = goes_stale
            _rerank_inlined(s, xy)  # this line may run millions of times

    for end in (u, v):  # whose degrees have changed
        for place in row(net, end):
            edge_to_v[net.neighbour[place]] = 0
            if net.edge[place] != edge:
                s.stale[net.edge[place]] = goes_stale
                rerank(s, signed(net.edge[place]))
