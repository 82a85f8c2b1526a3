"""Curvature on a GPU. CuPy holds the arrays and builds the sparse graph.

``xp`` is CuPy, or NumPy under Numba's simulator, so that the same lines run in both.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from types import ModuleType
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from oversquash import _cuda
from oversquash.curvature._kernels import cuda_counting as kernels
from oversquash.curvature._kernels.counting import Counts
from oversquash.curvature.edges import EdgeCurvature
from oversquash.curvature.formulas import check_range
from oversquash.curvature.measures import ALL_CYCLES, FAULTY_COUNT, WITHOUT_DIAGONALS, Measure
from oversquash.graph import Graph, as_graph
from oversquash.graph.kinds import GraphLike, is_pyg, is_tensor

if TYPE_CHECKING:
    from cupy import ndarray as DeviceArray
    from numba.cuda.dispatcher import CUDADispatcher as Dispatcher
    from torch import Tensor
    from torch_geometric.data import Data

_THREADS = 8 if _cuda.SIMULATED else kernels.THREADS
_AT_ONCE = 2**22  # visits in one launch, which keeps launches short and their grids within the limit
_SHORT_ROW = 32


class DeviceGraph(NamedTuple):
    """A simple graph on the GPU: its edges ``u < v`` in the order of a :class:`~oversquash.Graph`."""

    u: DeviceArray
    v: DeviceArray
    rows: kernels.Rows


@contextmanager
def _gpu(number: int | None) -> Iterator[ModuleType]:
    """Work on this GPU, or the current one, and on the default stream, where the kernels are launched."""
    if _cuda.SIMULATED:
        yield np
        return
    import cupy

    gpus = cupy.cuda.runtime.getDeviceCount()
    if (number or 0) >= gpus:
        raise OSError(f"There is no device cuda:{number}. The GPUs here are numbered 0 to {gpus - 1}.")
    with cupy.cuda.Device(number), cupy.cuda.Stream.null:
        yield cupy
        cupy.cuda.Stream.null.synchronize()
        cupy.get_default_memory_pool().free_all_blocks()  # PyTorch cannot use what CuPy holds in reserve


def _download(array: DeviceArray) -> np.ndarray:
    return array if _cuda.SIMULATED else array.get()


def _resident_arcs(source: GraphLike, number: int | None) -> Tensor | None:
    """Return the source's ``edge_index`` if it is well formed and on this GPU, or on any for None."""
    arcs = source.edge_index if is_pyg(source) else source
    if (
        not is_tensor(arcs)
        or arcs.device.type != _cuda.TORCH_DEVICE
        or number not in (None, arcs.device.index)
    ):
        return None
    integers = str(arcs.dtype).startswith("torch.int") and str(arcs.layout) == "torch.strided"
    if not integers or arcs.ndim != 2 or len(arcs) != 2 or not 0 < arcs.numel() < 2**31:
        return None
    return arcs.as_tensor() if hasattr(arcs, "as_tensor") else arcs  # PyG's EdgeIndex only wraps its data


def _from_edges(xp: ModuleType, u: DeviceArray, v: DeviceArray, nodes: int) -> DeviceGraph:
    # The edges are sorted, so with the reversed arcs first a stable sort leaves every row sorted too.
    sources = xp.concatenate([v, u])
    order = xp.argsort(sources, kind="stable")
    indptr = xp.searchsorted(sources[order], xp.arange(nodes + 1, dtype=np.int32)).astype(np.int32)
    edge_ids = (order % len(u)).astype(np.int32)
    return DeviceGraph(u, v, kernels.Rows(indptr, xp.concatenate([u, v])[order], edge_ids))


def upload(xp: ModuleType, graph: Graph) -> DeviceGraph:
    """Copy a graph's edges, of which it must have some, to the GPU, and build its rows there."""
    edges = xp.asarray(graph.edges)
    return _from_edges(xp, edges[:, 0], edges[:, 1], graph.num_nodes)


def _simplify(xp: ModuleType, edge_index: Tensor, nodes: int | None) -> DeviceGraph | None:
    """Build the graph of an ``edge_index`` in place, unless it has no edge or names a node out of range."""
    arcs = xp.from_dlpack(edge_index).astype(np.int64, copy=False)
    lowest, highest = int(arcs.min()), int(arcs.max())
    nodes = highest + 1 if nodes is None else int(nodes)
    proper = arcs[0] != arcs[1]
    if not (0 <= lowest <= highest < nodes < 2**31 and bool(proper.any())):
        return None
    keys = xp.unique((xp.minimum(arcs[0], arcs[1]) * nodes + xp.maximum(arcs[0], arcs[1]))[proper])
    return _from_edges(xp, (keys // nodes).astype(np.int32), (keys % nodes).astype(np.int32), nodes)


def _for_each(function: Dispatcher, items: int, *arguments: object) -> None:
    """Run a kernel with one thread for each of so many items."""
    for first in range(0, items, _AT_ONCE):
        stop = min(first + _AT_ONCE, items)
        _cuda.launch(function, math.ceil((stop - first) / _THREADS), _THREADS, *arguments, first, stop)


def count(xp: ModuleType, graph: DeviceGraph, measure: Measure) -> tuple[DeviceArray, DeviceArray, Counts]:
    """Return each edge's lower and higher degree, and the counts that the CPU would give."""
    u, v, rows = graph
    degrees = (rows.indptr[1:] - rows.indptr[:-1]).astype(np.int64)
    swap = degrees[u] > degrees[v]
    near, far = xp.where(swap, v, u), xp.where(swap, u, v)
    low, high = degrees[near], degrees[far]
    if int(high.max()) >= 2**20:  # no smaller degree can overflow
        check_range(measure, _download(low), _download(high))

    # BFc also needs the cycles through each node on the far side. A thread that comes upon such a node counts
    # them along the near end's row. Where that row is long, it is quicker to visit the edge from both ends.
    twice = (low > _SHORT_ROW) & (low * low > high)
    out = Counts(xp.zeros(len(u), np.int32), xp.zeros(len(u), np.int64), xp.zeros(len(u), np.int32))

    def run(function: Dispatcher, option: int, visits: kernels.Visits) -> None:
        _for_each(function, int(visits.stops[-1]), rows, visits, out, option)

    # A leaf's edge has nothing to count.
    visits = kernels.Visits(near, far, xp.cumsum(low * (low > 1)), twice)
    run(kernels.count_triangles, False, visits)
    if measure.cycles == FAULTY_COUNT:
        out.four[:] = (low + high) * (low > 1)
        run(kernels.count_triangles, True, visits)
    if measure.cycles in (WITHOUT_DIAGONALS, ALL_CYCLES):
        run(kernels.count_cycles, measure.cycles, visits)
    if measure.cycles == WITHOUT_DIAGONALS:
        stops = xp.cumsum(high * (twice & (out.four > 0)))
        run(kernels.count_cycles, measure.cycles, kernels.Visits(far, near, stops, twice))
    return low, high, out


class DeviceCurvature(EdgeCurvature):
    """Curvatures that stay on the GPU. Each attribute is copied to the host when it is first read."""

    def __init__(self, xp: ModuleType, graph: DeviceGraph, measure: Measure) -> None:
        self.measure, self.device, self._graph = measure.name, "cuda", graph
        self._fractions = xp.zeros((2, len(graph.u)), np.int64)
        _for_each(
            kernels.apply_formula, len(graph.u), measure.number, *count(xp, graph, measure), self._fractions
        )
        self._values = self._fractions[0].astype(np.float64) / self._fractions[1].astype(np.float64)

    @cached_property
    def graph(self) -> Graph:  # type: ignore[override]
        u, v, rows = self._graph
        return Graph(_download(u), _download(v), pd.RangeIndex(len(rows.indptr) - 1))

    @cached_property
    def values(self) -> np.ndarray:
        return _download(self._values)

    @cached_property
    def numerators(self) -> np.ndarray:  # type: ignore[override]
        return _download(self._fractions[0])

    @cached_property
    def denominators(self) -> np.ndarray:  # type: ignore[override]
        return _download(self._fractions[1])

    def __len__(self) -> int:
        return len(self._values)

    def __reduce__(self) -> tuple[object, ...]:
        # A pickle opens on a machine with no GPU.
        arguments = self.graph, self.measure, self.numerators, self.denominators, self.device
        edge_index = None if self._edge_index is None else self._edge_index.cpu()
        return EdgeCurvature, arguments, {"_edge_index": edge_index, "_arcs": self._arcs}

    def _sorted_pyg(self) -> Data:
        import torch
        from torch_geometric.data import Data

        u, v, rows = self._graph
        with _gpu(None if _cuda.SIMULATED else u.device.id) as xp:
            targets = rows.indices.astype(np.int64)
            sources = (u.astype(np.int64) + v)[rows.edge_ids] - targets
            arcs, values = map(torch.from_dlpack, (xp.stack([sources, targets]), self._values[rows.edge_ids]))
        return Data(edge_index=arcs, curvature=values, num_nodes=len(rows.indptr) - 1)


def edge_curvature(source: GraphLike, measure: Measure, number: int | None) -> EdgeCurvature:
    """Compute a measure on the GPU with this number: by default the graph's own, or else the current one."""
    arcs = _resident_arcs(source, number)
    with _gpu(number if arcs is None else arcs.device.index) as xp:
        built = None if arcs is None else _simplify(xp, arcs, source.num_nodes if is_pyg(source) else None)
        if built is not None:
            return DeviceCurvature(xp, built, measure)
        graph = as_graph(source)  # which names the fault in an edge_index that was passed over
        if graph.num_edges == 0:
            return EdgeCurvature(graph, measure.name, np.zeros(0, np.int64), np.zeros(0, np.int64), "cuda")
        curvature = DeviceCurvature(xp, upload(xp, graph), measure)
        curvature.graph = graph  # with the caller's labels
        return curvature
