"""A whole run of SDRF: the first count, and then the steps, in slices.

Where many edges tie, one step may have to recount all that are stale. Once that has cost as much as counting
the whole graph, the run does that instead.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd

from oversquash._jit import kernel
from oversquash._slices import SLICE_STEPS
from oversquash.curvature._kernels.counting import Counts, count, fractions
from oversquash.curvature.formulas import check_range
from oversquash.curvature.measures import Measure
from oversquash.graph import Graph
from oversquash.graph.core import pair_keys
from oversquash.graph.sampling import count_non_edges
from oversquash.rewiring._kernels.candidates import candidate_space
from oversquash.rewiring._kernels.network import network
from oversquash.rewiring._kernels.ranking import NO_RANKING, ranking
from oversquash.rewiring._kernels.standings import Standings, rerank
from oversquash.rewiring._kernels.step import STEP, WORK, State, advance
from oversquash.rewiring._kernels.survey import survey_space

_CHUNK = 256  # steps whose random numbers are drawn together


@kernel
def _rerank_counted(standings: Standings, edges: np.ndarray) -> None:
    for edge in edges:
        if standings.stale[edge]:
            standings.stale[edge] = False
            rerank(standings, edge)


def _recount_all(state: State, measure: Measure) -> None:
    """Count the whole graph afresh, so that no edge is stale."""
    present = np.ones(len(state.standings.stale), bool)
    present[state.free[: state.free_count[0]]] = False
    edges = np.flatnonzero(present)
    sources, targets = state.net.ends[edges].T
    graph = Graph(sources, targets, pd.RangeIndex(len(state.mark)))
    edges = edges[np.argsort(pair_keys(sources, targets))]
    for kept, fresh in zip(state.standings.counts, count(graph, measure), strict=True):
        kept[edges] = fresh
    _rerank_counted(state.standings, edges)
    state.work["recounts"] = 0


def _recount_all_cost(graph: Graph) -> int:
    low = np.minimum(graph.degrees[graph.edges[:, 0]], graph.degrees[graph.edges[:, 1]])
    return 500_000 + 200 * graph.num_edges + int(low @ (10 + low // 16))


def start(graph: Graph, measure: Measure, steps: int, *, removal: bool) -> State:
    """Count and rank every edge once, and make room for this many steps."""
    n, m = graph.num_nodes, graph.num_edges
    spare = min(steps, count_non_edges(graph))
    if min(n, int(graph.degrees.max()) + steps) >= 2**20:
        ends = np.minimum(graph.degrees[graph.edges] + spare, n)
        check_range(measure, ends.min(axis=1), ends.max(axis=1))
    net, counts = network(graph, min(steps, n * n)), count(graph, measure)
    top, bottom = fractions(graph, measure, counts)
    standings = Standings(
        measure=measure.number,
        cycles=measure.cycles,
        has_bounds=measure.rises_with_cycles,
        degree=net.degree,
        ends=net.ends,
        counts=Counts(*(np.concatenate([a, np.zeros(spare, a.dtype)]) for a in counts)),
        stale=np.zeros(m + spare, bool),
        low=ranking(top, bottom, net.ends, spare),
        high=ranking(-top, bottom, net.ends, spare) if removal else NO_RANKING,
    )
    unused = np.arange(m, m + spare)[::-1]
    triangles, pairs = candidate_space(n)
    return State(
        net=net,
        standings=standings,
        free=np.concatenate([unused, np.zeros(m, np.int64)]),
        free_count=np.array([spare]),
        work=np.array([(0, SLICE_STEPS, 0, _recount_all_cost(graph))], WORK),
        survey=survey_space(n),
        triangles=triangles,
        pairs=pairs,
        mark=np.zeros(n, np.int64),
        queue=np.empty(n, np.int64),
    )


def flow(
    graph: Graph,
    measure: Measure,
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
        taken, stuck = advance(state, float(tau), bound, aware, uniforms, trace)
        parts.append(trace[:taken])
        uniforms, left = uniforms[taken:], left - taken
        tick(taken)
        if stuck or (work["done"] > budget and left < steps):
            break
    return parts[0] if len(parts) == 1 else np.concatenate(parts, dtype=STEP)
