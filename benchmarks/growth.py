"""Hubs and dense graphs, whose degrees grow with their size; and how soon long work obeys Ctrl-C."""

import signal
import threading
import time
import warnings
from collections.abc import Callable
from functools import partial

import matplotlib.pyplot as plt
import torch
from torch_geometric.nn import GCN

import kinds
import oversquash as osq
from curvature import memory
from oversquash import diagnostics, plots
from oversquash.report import report as make_report
from oversquash.sensitivity import jacobian_blocks, pairs_at_distance
from survey import measure
from timing import report


def orc(graph: osq.Graph) -> None:
    osq.edge_curvature(graph, "ORC")


def borf(graph: osq.Graph) -> None:
    osq.borf(graph, steps=6)


def sdrf(graph: osq.Graph) -> None:
    osq.sdrf(graph, steps=5, removal_bound=0)


def page(graph: osq.Graph) -> str:
    return make_report(graph).html


def jacobians(graph: osq.Graph) -> None:
    x, pairs = torch.randn(graph.num_nodes, 16), pairs_at_distance(graph, 2)
    jacobian_blocks(GCN(16, 16, 3), x, graph.to_pyg().edge_index, pairs)


def drawing(graph: osq.Graph) -> None:
    plots.draw_curvature(graph).figure.canvas.draw()
    plt.close()


AROUND_HUBS = (
    kinds.star,
    kinds.two_hubs,
    kinds.sharing_all,
    kinds.sharing_half,
    kinds.wheel,
    kinds.with_tails,
    kinds.matched,
)
# Each case runs at this many edges, and at ten times as many.
CASES = [
    *((work, kind, 10_000) for work in (orc, borf) for kind in AROUND_HUBS),
    (page, kinds.two_hubs, 20_000),
    (page, kinds.dense, 20_000),
    (page, kinds.half_full, 20_000),
    (sdrf, kinds.sharing_all, 2000),
    (jacobians, kinds.half_full, 10_000),
    (drawing, kinds.hubs, 1000),
]


def growth() -> None:
    warnings.simplefilter("ignore")
    plt.switch_backend("agg")
    rows = []
    for work, kind, edges in CASES:
        work(kind(edges // 2))  # to compile and to import
        row: dict[str, object] = {"case": work.__name__, "graph": kind.__name__, "edges": edges}
        try:
            small, _ = measure(partial(work, kind(edges)))
            large, added = measure(partial(work, kind(10 * edges)))
        except ValueError as error:
            row["refused"] = str(error)[:60]
        else:
            row |= {"ms, 1x": small, "ms, 10x": large, "growth": large / small}
            row |= {"added MB": added, "peak MB": memory("VmHWM") / 1e6}
        rows.append(row)
    report(
        "CPU time at 1x and 10x the edges, and memory at 10x (targets: growth of at most 20; ORC of the star "
        "and of two hubs in about a second and under 1 GB)",
        rows,
    )


def _seconds_to_stop(work: Callable[[], object], after: float) -> float:
    """Press Ctrl-C during some work. Return how long it ran on, or NaN if it had ended."""
    timer = threading.Timer(after, signal.pthread_kill, [threading.main_thread().ident, signal.SIGINT])
    due = time.perf_counter() + after
    timer.start()
    try:
        work()
        timer.cancel()
    except KeyboardInterrupt:
        return time.perf_counter() - due
    return float("nan")


def interrupt() -> None:
    dense, sparse = kinds.half_full(1_000_000), kinds.bipartite(30_000)
    cases = [
        ("ORC", orc, dense),
        ("BFc", osq.edge_curvature, dense),
        ("SDRF", partial(osq.sdrf, steps=5000), kinds.half_full(100_000)),
        ("BORF", borf, dense),
        ("FoSR", partial(osq.fosr, steps=1, warm_up=20_000), dense),
        ("GTR", partial(osq.gtr, steps=5), sparse),
        ("hyperbolicity", partial(diagnostics.hyperbolicity, budget=1e12), kinds.bipartite(60_000)),
        ("four_point_sample", diagnostics.four_point_sample, kinds.bipartite(100_000)),
        ("sectional_curvature", partial(diagnostics.sectional_curvature, anchors=10**4), dense),
        ("total_resistance", diagnostics.total_resistance, kinds.bipartite(150_000)),
    ]
    rows = []
    for name, work, graph in cases:
        work(kinds.bipartite(200))
        waits = {f"after {after} s": _seconds_to_stop(partial(work, graph), after) for after in (1, 4)}
        rows.append({"case": name} | waits)
    report("Seconds from Ctrl-C to the end of the call (target: under 2)", rows)


BENCHMARKS = {"growth": growth, "interrupt": interrupt}
