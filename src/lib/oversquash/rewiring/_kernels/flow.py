"""The incremental SDRF loop.

Degrees, triangles and AFc_4's four-cycles are kept exact as edges come and go. The four-cycle terms of BFc
and BFc_mod are dear to recount, so an edge whose term may have changed is only marked *stale*, and is ranked
by bounds that follow from its degrees and triangles. It is recounted if it ever comes first. An edge that
comes first and is not stale is truly the lowest, or the highest. Where many edges tie, one step may have
to recount them all. Once that has cost as much as counting the whole graph, the loop does that instead.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from oversquash._jit import inner, kernel, signed
from oversquash._slices import SLICE_STEPS
from oversquash.curvature._kernels.counting import Counts, count
from oversquash.curvature.formulas import (
    AFC_4,
    BFC,
    BFC_MOD,
    check_range,
    compare,
    fraction,
    has_four_cycle_term,
)
from oversquash.graph import Graph
from oversquash.graph.core import pair_keys
from oversquash.rewiring._kernels.candidates import Survey, draw, forget, score, survey, survey_space
from oversquash.rewiring._kernels.network import Network, delete, insert, is_bridge, network, row
from oversquash.rewiring._kernels.ranking import Ranking, build, ranking, update

# One step. Nodes are positions, and -1 where there is none. The counts are those before the step.
STEP = np.dtype(
    [(name, np.int64) for name in ("source", "target", "d_source", "d_target", "triangles", "gamma")]
    + [(name, np.int64) for name in ("numerator", "denominator", "candidates")]
    + [(name, np.int64) for name in ("added_source", "added_target", "removed_source", "removed_target")]
    + [("gain", np.float64), ("removal_skipped", np.bool_)],
    align=True,
)
_CHUNK = 256  # steps whose random numbers are drawn together
# Work, counted in nanoseconds or so: all so far, and that on stale edges in the step in hand. The loop
# returns to Python when either passes its limit.
_WORK = np.dtype([(name, np.int64) for name in ("done", "limit", "recounts", "recount_limit")])
_NONE, _PAUSE = -1, -2  # in place of an edge: there is none, or the search must be taken up again
_RERANK_COST = 200


class State(NamedTuple):
    """Everything that lasts from one step to the next."""

    net: Network
    counts: Counts
    stale: np.ndarray  # by edge
    low: Ranking  # of the curvatures, or their lower bounds
    high: Ranking  # of minus the curvatures, or their upper bounds. Empty if nothing is to be removed.
    free: np.ndarray  # a stack of unused edge numbers, with its height in front
    mark: np.ndarray  # by node, zero between uses
    queue: np.ndarray
    scratch: Survey
    work: np.ndarray  # one entry of the type _WORK


@inner
def _bound(state: State, measure: int, edge: int, upper: bool) -> tuple[int, int]:
    """Return an edge's curvature, or a bound on it if it is stale."""
    d_i, d_j = state.net.degree[state.net.ends[edge, 0]], state.net.degree[state.net.ends[edge, 1]]
    t, four, gamma = state.counts.triangles[edge], state.counts.four[edge], state.counts.gamma[edge]
    if state.stale[edge] and measure == BFC:
        # Each node of the smaller side reaches at most γ_max of the larger one.
        four, gamma = 2 * (min(d_i, d_j) - 1 - t) * upper, 1
    elif state.stale[edge]:
        four = d_i + d_j - 2 * t * (not upper)
    return fraction(measure, d_i, d_j, t, four, gamma)


@inner
def _rerank(state: State, measure: int, edge: int) -> None:
    top, bottom = _bound(state, measure, edge, False)
    update(state.low, state.net.ends, edge, top, bottom)
    if len(state.high.top):
        top, bottom = _bound(state, measure, edge, True)
        update(state.high, state.net.ends, edge, -top, bottom)


@kernel
def oriented(net: Network, edge: int) -> tuple[int, int]:
    """Return an edge's ends, that of lower degree first."""
    u, v = net.ends[edge, 0], net.ends[edge, 1]
    return (u, v) if net.degree[u] <= net.degree[v] else (v, u)


@inner
def _survey_cost(net: Network, edge: int) -> int:
    i, j = oriented(net, edge)
    cost = 4 * (net.degree[i] + net.degree[j])
    for place in row(net, i):
        cost += net.degree[net.neighbour[place]]
    return cost


@kernel
def recount(state: State, measure: int, edge: int) -> None:
    """Count an edge's cycles afresh."""
    i, j = oriented(state.net, edge)
    counts = state.counts
    counts.triangles[edge], counts.four[edge], counts.gamma[edge] = survey(
        state.net, state.scratch, measure, i, j
    )
    forget(state.net, state.scratch, i, j)
    state.stale[edge] = False
    _rerank(state, measure, edge)


@inner
def _first_below(state: State, measure: int, order: Ranking, limit: float) -> int:
    """Return the first edge of a ranking if its value is below the limit, or else _NONE or _PAUSE."""
    work = state.work[0]
    while len(order.top):
        edge = signed(order.winner[1])
        if not order.top[edge] / order.bottom[edge] < limit:
            break
        if not state.stale[edge]:
            return edge
        if work.done > work.limit or work.recounts > work.recount_limit:
            return _PAUSE
        cost = _survey_cost(state.net, edge)
        work.done += cost
        work.recounts += cost
        recount(state, measure, edge)
    return _NONE


@inner
def _first_covered(state: State, measure: int) -> int:
    """Return the lowest edge that has δ < 1 and meets condition 2b, or else _NONE or _PAUSE.

    An edge that fails leaves the ranking, and comes back when something near it changes.
    """
    while True:
        edge = _first_below(state, measure, state.low, -1.0)
        if edge < 0:
            return edge
        top, bottom = state.low.top[edge] + 2 * state.low.bottom[edge], state.low.bottom[edge]
        triangles, gamma = signed(state.counts.triangles[edge]), signed(state.counts.gamma[edge])
        # With δ < 1, a count of 0 passes just as a count of 1 does.
        if compare(top, bottom, 1, max(triangles, 1)) <= 0 and compare(top, bottom, 1, max(gamma, 1)) < 0:
            return edge
        update(state.low, state.net.ends, edge, 0, 0)


@inner
def _spread(state: State, measure: int, edge: int, sign: int) -> None:
    """Pass on the arrival (+1) or departure (-1) of an edge u ~ v, once the rows have been changed."""
    net, counts, mark = state.net, state.counts, state.mark
    u, v = oriented(net, edge)
    lazy = measure in (BFC, BFC_MOD)
    state.work[0].done += 2 * _survey_cost(net, edge) + _RERANK_COST * (net.degree[u] + net.degree[v])
    for place in row(net, v):
        if net.neighbour[place] != u:
            mark[net.neighbour[place]] = net.edge[place] + 1
    for place in row(net, u):
        x, ux = net.neighbour[place], net.edge[place]
        if x == v:
            continue
        if mark[x] != 0:
            counts.triangles[ux] += sign
            counts.triangles[mark[x] - 1] += sign
        # The cycles u ~ x ~ y ~ v.
        if has_four_cycle_term(measure):
            for far in row(net, x):
                if mark[net.neighbour[far]] != 0:
                    xy = signed(net.edge[far])
                    if lazy and state.stale[xy]:
                        continue
                    if measure == AFC_4:
                        counts.four[ux] += sign
                        counts.four[xy] += sign
                        counts.four[mark[net.neighbour[far]] - 1] += sign
                    state.stale[xy] = lazy
                    _rerank(state, measure, xy)
    for end in (u, v):
        for place in row(net, end):
            mark[net.neighbour[place]] = 0
            if net.edge[place] != edge:
                state.stale[net.edge[place]] = lazy
                _rerank(state, measure, signed(net.edge[place]))


@inner
def _add(state: State, measure: int, k: int, l: int) -> None:
    edge = state.free[state.free[0]]
    state.free[0] -= 1
    state.net.ends[edge, 0], state.net.ends[edge, 1] = min(k, l), max(k, l)
    insert(state.net, edge)
    _spread(state, measure, edge, 1)
    recount(state, measure, edge)


@inner
def _remove(state: State, measure: int, edge: int) -> None:
    delete(state.net, edge)
    state.stale[edge] = False
    update(state.low, state.net.ends, edge, 0, 0)
    update(state.high, state.net.ends, edge, 0, 0)
    _spread(state, measure, edge, -1)
    state.free[0] += 1
    state.free[state.free[0]] = edge


@kernel
def advance(
    state: State, measure: int, tau: float, bound: float, aware: bool, uniforms: np.ndarray, trace: np.ndarray
) -> tuple[int, bool]:
    """Take one step for each uniform number, or fewer if the work passes a limit or nothing can change.

    Return how many were taken, and whether nothing can change.
    """
    net, scratch, work = state.net, state.scratch, state.work[0]
    for n in range(len(uniforms)):
        if work.done > work.limit:
            return n, False
        edge = _first_covered(state, measure) if aware else _first_below(state, measure, state.low, np.inf)
        if edge < 0:
            return n, edge == _NONE
        doomed = _first_below(state, measure, state.high, -bound)
        if doomed == _PAUSE:
            return n, False
        work.done += 4 * _survey_cost(net, edge)
        work.recounts = 0

        step = trace[n]
        i, j = oriented(net, edge)
        triangles, four, gamma = survey(net, scratch, measure, i, j)
        step.source, step.target = net.ends[edge, 0], net.ends[edge, 1]
        step.d_source, step.d_target = net.degree[step.source], net.degree[step.target]
        step.triangles, step.gamma = triangles, gamma
        step.numerator, step.denominator = state.low.top[edge], state.low.bottom[edge]
        step.added_source = step.added_target = step.removed_source = step.removed_target = -1
        step.gain, step.removal_skipped = np.nan, False
        step.candidates, best = score(net, scratch, measure, i, j, triangles, four, gamma)
        if step.candidates > 0:
            k, l, value = draw(net, scratch, measure, i, j, best, tau, uniforms[n])
            step.added_source, step.added_target = min(k, l), max(k, l)
            step.gain = value - step.numerator / step.denominator
        forget(net, scratch, i, j)

        if step.candidates > 0:
            _add(state, measure, step.added_source, step.added_target)
        if doomed >= 0:
            if state.counts.triangles[doomed] == 0:
                work.done += len(state.stale)  # the search for a way round may cross the whole graph
            if state.counts.triangles[doomed] == 0 and is_bridge(net, doomed, state.mark, state.queue):
                step.removal_skipped = True
            else:
                step.removed_source, step.removed_target = net.ends[doomed, 0], net.ends[doomed, 1]
                _remove(state, measure, doomed)
        if step.candidates == 0 and step.removed_source < 0:
            return n, True
    return len(uniforms), False


@kernel
def _rerank_counted(state: State, measure: int, edges: np.ndarray) -> None:
    for edge in edges:
        if state.stale[edge]:
            state.stale[edge] = False
            _rerank(state, measure, edge)


def _recount_all(state: State, measure: int) -> None:
    """Count the whole graph afresh, so that no edge is stale."""
    present = np.ones(len(state.stale), bool)
    present[state.free[1 : state.free[0] + 1]] = False
    edges = np.flatnonzero(present)
    sources, targets = state.net.ends[edges].T
    graph = Graph(sources, targets, pd.RangeIndex(len(state.mark)))
    edges = edges[np.argsort(pair_keys(sources, targets))]
    for kept, fresh in zip(state.counts, count(graph, measure), strict=True):
        kept[edges] = fresh
    _rerank_counted(state, measure, edges)
    state.work["recounts"] = 0


@kernel
def _recount_all_cost(net: Network, edges: int) -> int:
    cost = 500_000
    for edge in range(edges):
        degree = net.degree[oriented(net, edge)[0]]
        cost += 200 + degree * (10 + degree // 16)
    return cost


@kernel
def _rank_all(state: State, measure: int, edges: int) -> None:
    for edge in range(edges):
        state.low.top[edge], state.low.bottom[edge] = _bound(state, measure, edge, False)
        if len(state.high.top):
            state.high.top[edge], state.high.bottom[edge] = -state.low.top[edge], state.low.bottom[edge]
    build(state.low, state.net.ends)
    build(state.high, state.net.ends)


def start(graph: Graph, measure: int, steps: int, *, removal: bool) -> State:
    """Count every edge once, and make room for this many steps."""
    n, m = graph.num_nodes, graph.num_edges
    spare = min(steps, n * (n - 1) // 2 - m)
    if min(n, int(graph.degrees.max()) + steps) >= 2**20:
        ends = np.minimum(graph.degrees[graph.edges] + spare, n)
        check_range(measure, ends.min(axis=1), ends.max(axis=1))
    state = State(
        net=network(graph, min(steps, n * n)),
        counts=Counts(*(np.concatenate([a, np.zeros(spare, a.dtype)]) for a in count(graph, measure))),
        stale=np.zeros(m + spare, bool),
        low=ranking(m + spare),
        high=ranking((m + spare) * removal),
        free=np.concatenate([[spare], np.arange(m + spare - 1, m - 1, -1), np.zeros(m, np.int64)]),
        mark=np.zeros(n, np.int64),
        queue=np.empty(n, np.int64),
        scratch=survey_space(n),
        work=np.array([(0, SLICE_STEPS, 0, 0)], _WORK),
    )
    state.work["recount_limit"] = _recount_all_cost(state.net, m)
    _rank_all(state, measure, m)
    return state


def flow(
    graph: Graph,
    measure: int,
    steps: int,
    tau: float,
    removal_bound: float | None,
    rng: np.random.Generator,
    tick: Callable[[int], object],
    aware: bool = False,
    budget: float = np.inf,
) -> np.ndarray:
    """Run SDRF and return one ``STEP`` for each step taken. ``tick`` is told of the progress.

    An ``aware`` run selects only among the edges that Theorem 4 covers. A run ends early once its work
    exceeds the ``budget``. That is counted and not timed, so it ends at the same step on every machine.
    """
    if not graph.num_edges or not steps:
        return np.empty(0, STEP)
    state = start(graph, measure, steps, removal=removal_bound is not None)
    work, bound = state.work[0], np.inf if removal_bound is None else float(removal_bound)
    parts, uniforms, left = [], np.empty(0), steps
    while left:
        if not len(uniforms):
            uniforms = rng.random(min(_CHUNK, left))
        if work["recounts"] > work["recount_limit"]:
            _recount_all(state, measure)
            work["done"] += work["recount_limit"]
        work["limit"] = work["done"] + SLICE_STEPS
        trace = np.empty(len(uniforms), STEP)
        taken, stuck = advance(state, measure, float(tau), bound, aware, uniforms, trace)
        parts.append(trace[:taken])
        uniforms, left = uniforms[taken:], left - taken
        tick(taken)
        if stuck or (work["done"] > budget and left < steps):
            break
    return parts[0] if len(parts) == 1 else np.concatenate(parts, dtype=STEP)
