"""The steps of SDRF: find the lowest edge, support it, and remove the highest.

Here and in the files that this one uses, ``signed(x)`` is just x as a 64-bit integer. It keeps Numba from
compiling a function again for each type of integer.
"""

from typing import NamedTuple

import numpy as np

from oversquash._jit import inlined, inner, kernel, signed
from oversquash.rewiring._kernels.candidates import (
    NO_NODE,
    Edge,
    Pairs,
    Triangles,
    draw,
    score_pairs,
    score_triangles,
)
from oversquash.rewiring._kernels.conditions import finds_bottleneck
from oversquash.rewiring._kernels.network import Network, delete, insert, is_bridge, oriented, row
from oversquash.rewiring._kernels.ranking import Ranking, leader, withdraw
from oversquash.rewiring._kernels.standings import Standings, rerank, spread
from oversquash.rewiring._kernels.survey import Survey, forget, survey

# One step. Nodes are positions, or NO_NODE. The counts are those before the step.
STEP = np.dtype(
    [(name, np.int64) for name in ("source", "target", "d_source", "d_target", "triangles", "gamma")]
    + [(name, np.int64) for name in ("numerator", "denominator", "candidates")]
    + [(name, np.int64) for name in ("added_source", "added_target", "removed_source", "removed_target")]
    + [("gain", np.float64), ("removal_skipped", np.bool_)],
    align=True,
)
# Work, counted in nanoseconds or so: all so far, and that on stale edges in the step in hand. The loop
# returns to Python when either passes its limit.
WORK = np.dtype([(name, np.int64) for name in ("done", "limit", "recounts", "recount_limit")])
_RERANK_COST = 200
# In place of an edge: there is none, or the search must be taken up again.
_NONE, _PAUSE = -1, -2


class State(NamedTuple):
    """Everything that lasts from one step to the next."""

    net: Network
    standings: Standings
    free: np.ndarray  # a stack of unused edge numbers
    free_count: np.ndarray  # one entry: the stack's height
    work: np.ndarray  # one entry of the type WORK
    # The rest is scratch space.
    survey: Survey
    triangles: Triangles
    pairs: Pairs
    mark: np.ndarray  # by node, zero between uses
    queue: np.ndarray


@inner
def _survey_cost(net: Network, edge: int) -> int:
    i, j = oriented(net, edge)
    cost = 4 * (net.degree[i] + net.degree[j])
    for place in row(net, i):
        cost += net.degree[net.neighbour[place]]
    return cost


@inlined
def _spread_cost(net: Network, edge: int) -> int:
    degrees = net.degree[net.ends[edge, 0]] + net.degree[net.ends[edge, 1]]
    return 2 * _survey_cost(net, edge) + _RERANK_COST * degrees


@inlined
def recount(net: Network, standings: Standings, scratch: Survey, edge: int) -> None:
    """Count an edge's cycles afresh."""
    i, j = oriented(net, edge)
    triangles, four, gamma = survey(net, scratch, standings.cycles, i, j)
    forget(net, scratch, i, j)
    standings.counts.triangles[edge] = triangles
    standings.counts.four[edge] = four
    standings.counts.gamma[edge] = gamma
    standings.stale[edge] = False
    rerank(standings, edge)


@inlined
def _first(
    net: Network,
    standings: Standings,
    scratch: Survey,
    work: np.void,
    order: Ranking,
    below: float,
    aware: bool,
) -> int:
    """Return the first edge of a ranking if its value is below a limit, or else _NONE or _PAUSE.

    A stale edge that comes first is recounted. In an ``aware`` search, an edge in which Theorem 4 finds no
    bottleneck leaves the ranking, and comes back when something near it changes.
    """
    while len(order.top):
        edge = leader(order)
        top, bottom = order.top[edge], order.bottom[edge]
        all_are_withdrawn = bottom == 0
        if all_are_withdrawn or top / bottom >= below:
            break
        if standings.stale[edge]:
            if work["done"] > work["limit"] or work["recounts"] > work["recount_limit"]:
                return _PAUSE
            cost = _survey_cost(net, edge)
            work["done"] += cost
            work["recounts"] += cost
            recount(net, standings, scratch, edge)
            continue
        triangles, gamma = signed(standings.counts.triangles[edge]), signed(standings.counts.gamma[edge])
        if not aware or finds_bottleneck(top, bottom, triangles, gamma):
            return edge
        withdraw(order, net.ends, edge)
    return _NONE


@kernel
def advance(
    state: State, tau: float, bound: float, aware: bool, uniforms: np.ndarray, trace: np.ndarray
) -> tuple[int, bool]:
    """Take one step for each uniform number, or fewer if the work passes a limit or nothing can change.

    Return how many were taken, and whether nothing can change.
    """
    net, standings, scratch, work = state.net, state.standings, state.survey, state.work[0]
    measure, cycles = standings.measure, standings.cycles
    ceiling = -1.0 if aware else np.inf  # Theorem 4 finds no bottleneck where δ = BFc + 2 is 1 or more
    for n in range(len(uniforms)):
        if work["done"] > work["limit"]:
            return n, False
        lowest = _first(net, standings, scratch, work, standings.low, ceiling, aware)
        if lowest < 0:
            return n, lowest == _NONE
        # This ranking holds minus the curvatures. An aware run removes nothing, so it is then empty.
        highest = _first(net, standings, scratch, work, standings.high, -bound, aware)
        if highest == _PAUSE:
            return n, False
        work["done"] += 4 * _survey_cost(net, lowest)
        work["recounts"] = 0

        i, j = oriented(net, lowest)
        triangles, four, gamma = survey(net, scratch, cycles, i, j)
        edge = Edge(i, j, triangles, four, gamma)
        closing, best_closing = score_triangles(net, scratch, state.triangles, measure, cycles, edge)
        joining, best_joining = score_pairs(net, scratch, state.pairs, measure, cycles, edge)
        best, candidates = max(best_closing, best_joining), closing + joining
        k, l, value = NO_NODE, NO_NODE, np.nan
        if candidates > 0:
            k, l, value = draw(
                net, scratch, state.triangles, state.pairs, cycles, edge, best, tau, uniforms[n]
            )
        forget(net, scratch, i, j)

        step = trace[n]
        step["source"], step["target"] = net.ends[lowest, 0], net.ends[lowest, 1]
        step["d_source"], step["d_target"] = net.degree[step["source"]], net.degree[step["target"]]
        step["triangles"], step["gamma"], step["candidates"] = triangles, gamma, candidates
        step["numerator"], step["denominator"] = standings.low.top[lowest], standings.low.bottom[lowest]
        step["added_source"], step["added_target"] = min(k, l), max(k, l)
        step["gain"] = value - step["numerator"] / step["denominator"]
        step["removed_source"], step["removed_target"], step["removal_skipped"] = NO_NODE, NO_NODE, False

        if candidates > 0:
            state.free_count[0] -= 1
            new = state.free[state.free_count[0]]
            net.ends[new, 0], net.ends[new, 1] = min(k, l), max(k, l)
            insert(net, new)
            work["done"] += _spread_cost(net, new)
            spread(net, standings, state.mark, new, signed(1))
            recount(net, standings, scratch, new)

        if highest >= 0 and standings.counts.triangles[highest] == 0:  # an edge on a triangle is no bridge
            work["done"] += len(standings.stale)  # the search for a way round may cross the whole graph
            step["removal_skipped"] = is_bridge(net, highest, state.mark, state.queue)
        if highest >= 0 and not step["removal_skipped"]:
            step["removed_source"], step["removed_target"] = net.ends[highest, 0], net.ends[highest, 1]
            delete(net, highest)
            standings.stale[highest] = False
            withdraw(standings.low, net.ends, highest)
            withdraw(standings.high, net.ends, highest)
            work["done"] += _spread_cost(net, highest)
            spread(net, standings, state.mark, highest, signed(-1))
            state.free[state.free_count[0]] = highest
            state.free_count[0] += 1

        if candidates == 0 and step["removed_source"] == NO_NODE:  # nothing changed, so this was no step
            return n, True
    return len(uniforms), False
