"""CUDA kernels that count the triangles and four-cycles on every edge.

The CPU keeps a table of all nodes for each thread, which a hundred thousand threads cannot afford. These
kernels search the sorted rows instead, and need no memory but their results.

A thread's unit of work is a *visit*: one edge, and one neighbour ``k`` of the edge's *near* end. The near end
is the one of lower degree, so a hub's row is not read once for each of its edges. Counts are integers added
atomically, so the order in which threads run cannot change them.
"""

from typing import NamedTuple

import numpy as np
from numba import cuda, int32, int64

from oversquash._cuda import kernel
from oversquash._jit import signed
from oversquash.curvature._kernels import counting
from oversquash.curvature._kernels.counting import Counts
from oversquash.curvature.formulas import fraction
from oversquash.curvature.measures import ALL_CYCLES

THREADS = 128  # the most that a block may have
device = cuda.jit(device=True)
_lower_bound = device(counting.lower_bound.py_func)  # type: ignore[attr-defined]


class Rows(NamedTuple):
    """The arrays of a :class:`~oversquash.Graph` that have the same names."""

    indptr: np.ndarray
    indices: np.ndarray
    edge_ids: np.ndarray


class Visits(NamedTuple):
    """Each array has one entry for each edge."""

    near: np.ndarray
    far: np.ndarray
    stops: np.ndarray  # how many visits this edge and those before it have
    twice: np.ndarray  # whether BFc visits it from both ends in turn


@device
def _find(graph: Rows, u: int, v: int) -> int:
    """Return where ``v`` is in the row of ``u``, or -1."""
    stop = graph.indptr[u + 1]
    arc = _lower_bound(graph.indices, graph.indptr[u], stop, v)
    return arc if arc < stop and graph.indices[arc] == v else -1


@device
def _locate(graph: Rows, visits: Visits, visit: int) -> tuple[int, int]:
    """Return a visit's edge, and where its ``k`` is in the near end's row."""
    edge = _lower_bound(visits.stops, 0, len(visits.stops), visit + 1)
    return edge, graph.indptr[visits.near[edge] + 1] - (visits.stops[edge] - visit)


@kernel
def count_triangles(graph: Rows, visits: Visits, out: Counts, faulty: bool, first: int, stop: int) -> None:
    """Count triangles or, once that is done, take from BFc_mod's count the sides that lie on only one."""
    visit = first + cuda.grid(1)
    if visit >= stop:
        return
    edge, arc = _locate(graph, visits, visit)
    other = _find(graph, visits.far[edge], graph.indices[arc])
    if other < 0:
        return
    if not faulty:
        cuda.atomic.add(out.triangles, edge, 1)
        return
    if out.triangles[graph.edge_ids[arc]] == 1:
        cuda.atomic.add(out.four, edge, -1)
    if out.triangles[graph.edge_ids[other]] == 1:
        cuda.atomic.add(out.four, edge, -1)


@device
def _record(out: Counts, edge: int, cycles: int) -> None:
    """Note, for BFc, a node that lies on this many of an edge's cycles."""
    if cycles > 0:
        cuda.atomic.add(out.four, edge, 1)
        cuda.atomic.max(out.gamma, edge, cycles)


@device
def _recount(graph: Rows, near: int, far: int, k: int, w: int) -> int:
    """Return the cycles without diagonals through ``w``, or 0 if one of them passes a node before ``k``.

    Every cycle through ``w`` leads some thread here, and so exactly one of them records it.
    """
    cycles = 0
    for arc in range(graph.indptr[near], graph.indptr[near + 1]):
        u = graph.indices[arc]
        if u != far and _find(graph, w, u) >= 0 and _find(graph, far, u) < 0:
            if u < k:
                return 0
            cycles += 1
    return cycles


@kernel
def count_cycles(graph: Rows, visits: Visits, out: Counts, which: int, first: int, stop: int) -> None:
    """Count the cycles near ~ k ~ w ~ far: ``ALL_CYCLES``, or those ``WITHOUT_DIAGONALS``.

    A visit finds its nodes ``w`` by looking up each entry of the shorter of two rows, those of ``k`` and of
    the far end, in the longer. Rows differ in length a thousandfold, so the threads of a block pool their
    visits' look-ups and take equal shares.
    """
    count_all = which == ALL_CYCLES
    me, threads = cuda.threadIdx.x, cuda.blockDim.x
    edges = cuda.shared.array(THREADS, int32)
    nodes = cuda.shared.array(THREADS, int32)  # k
    shorter = cuda.shared.array(THREADS, int32)  # where the shorter row stops
    longer = cuda.shared.array(THREADS, int32)  # whose row is the longer
    lengths = cuda.shared.array(THREADS, int32)
    stops = cuda.shared.array(THREADS, int64)  # the running total of the lengths
    cycles = cuda.shared.array(THREADS, int32)

    visit = first + cuda.grid(1)
    lengths[me] = cycles[me] = 0
    if visit < stop:
        edge, arc = _locate(graph, visits, visit)
        k, far = graph.indices[arc], visits.far[edge]
        if k != far and (count_all or _find(graph, far, k) < 0):
            d_k, d_far = graph.indptr[k + 1] - graph.indptr[k], graph.indptr[far + 1] - graph.indptr[far]
            edges[me], nodes[me], lengths[me] = edge, k, min(d_k, d_far)
            shorter[me] = graph.indptr[(k if d_k < d_far else far) + 1]
            longer[me] = far if d_k < d_far else k
    cuda.syncthreads()

    total = signed(0)
    for slot in range(me + 1):
        total += lengths[slot]
    stops[me] = total
    cuda.syncthreads()

    for look_up in range(me, stops[threads - 1], threads):
        slot = _lower_bound(stops, 0, threads, look_up + 1)
        w = graph.indices[shorter[slot] - (stops[slot] - look_up)]
        if _find(graph, longer[slot], w) < 0:
            continue
        edge = edges[slot]
        near = visits.near[edge]
        if w != near and (count_all or _find(graph, near, w) < 0):
            cuda.atomic.add(cycles, slot, 1)
            if not count_all and not visits.twice[edge]:
                _record(out, edge, _recount(graph, near, visits.far[edge], nodes[slot], w))
    cuda.syncthreads()

    if cycles[me] > 0:
        if count_all:
            cuda.atomic.add(out.four, edges[me], cycles[me])
        else:
            _record(out, edges[me], cycles[me])


@kernel
def apply_formula(
    measure: int, low: np.ndarray, high: np.ndarray, counts: Counts, out: np.ndarray, first: int, stop: int
) -> None:
    """Write each edge's numerator and denominator, given the degrees of its ends."""
    e = first + cuda.grid(1)
    if e < stop:
        triangles, gamma = signed(counts.triangles[e]), signed(counts.gamma[e])
        out[0, e], out[1, e] = fraction(measure, low[e], high[e], triangles, counts.four[e], gamma)
