"""Curvature against GraphRicciCurvature, and at scale."""

import multiprocessing
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np

import oversquash as osq
from oversquash.graph.io.files import to_csv
from timing import best_time, report

HERE = Path(__file__).parent


def against_the_peer() -> None:
    rows = []
    for name in ("PubMed", "Actor", "Squirrel"):
        graph = osq.as_graph(osq.load(name))
        with tempfile.TemporaryDirectory() as folder:
            edges, result = Path(folder, "edges.npy"), Path(folder, "result.npz")
            np.save(edges, graph.edges)
            subprocess.run([HERE / ".venv/bin/python", HERE / "peer.py", edges, result], check=True)
            peer = dict(np.load(result))
        np.testing.assert_allclose(osq.edge_curvature(graph).values, peer["values"], rtol=0, atol=1e-12)
        row = {"graph": name, "edges": graph.num_edges, "peer, s": float(peer["seconds"])}
        for label, source in (("prepared", graph), ("NetworkX", graph.to_networkx())):
            seconds = best_time(partial(osq.edge_curvature, source))
            row |= {f"{label}, ms": 1e3 * seconds, f"{label}, ratio": row["peer, s"] / seconds}
        rows.append(row)
    report(
        "BFc against GraphRicciCurvature 0.6.1, with equal values (targets: 200x, and 20x from NetworkX)",
        rows,
    )


def barabasi_albert(nodes: int, links: int) -> np.ndarray:
    """Each new edge attaches to a uniformly chosen end of an earlier edge, hence in proportion to degree."""
    edge = np.arange(nodes * links, dtype=np.int32)
    source = edge // links
    chosen = np.random.default_rng(0).integers(np.maximum(2 * links * source, 1), dtype=np.int32)
    # An even end is a source, which is known. An odd one is a target, so it stands for that edge's choice.
    while len(pending := np.flatnonzero(chosen & 1)):
        chosen[pending] = chosen[chosen[pending] // 2]
    return np.column_stack([source, chosen // (2 * links)])


def memory(field: str) -> int:
    """Return this process's resident bytes, "VmRSS", or their peak, "VmHWM"."""
    # getrusage would report the peak of the parent process, which a child inherits.
    status = dict(line.split(":", 1) for line in Path("/proc/self/status").read_text().splitlines())
    return int(status[field].split()[0]) * 1024


def large_graph() -> dict[str, object]:
    edges = barabasi_albert(2_000_000, 5)
    start = time.perf_counter()
    graph = osq.as_graph(edges)
    built = time.perf_counter()
    osq.edge_curvature(graph)
    done = time.perf_counter()
    return {
        "nodes": graph.num_nodes,
        "edges": graph.num_edges,
        "max degree": graph.degrees.max(),
        "as_graph, s": built - start,
        "BFc, s": done - built,
        "peak memory, GB": memory("VmHWM") / 1e9,
    }


def at_scale() -> None:
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        report("A Barabási–Albert graph, in a process of its own (target: 2 GB)", [pool.apply(large_graph)])
    rows = []
    for size in (10_000, 100_000, 1_000_000):
        rim = np.arange(1, size + 1)
        star = np.column_stack([np.zeros_like(rim), rim])
        wheel = np.concatenate([star, np.column_stack([rim, np.roll(rim, 1)])])
        row: dict[str, object] = {"spokes": size}
        for name, edges in (("star", star), ("wheel", wheel)):
            row[f"{name}, ns a spoke"] = 1e9 * best_time(partial(osq.edge_curvature, edges), 0.3) / size
        rows.append(row)
    report("BFc around one hub, from an edge array (linear time: a flat column)", rows)


def interfaces() -> None:
    measures, sources = [], []
    for name in ("Texas", "Cora", "Chameleon", "PubMed", "PROTEINS"):
        data = osq.load(name)
        graph = osq.as_graph(data)
        times = {m: best_time(partial(osq.edge_curvature, graph, m), 0.1) for m in (*osq.MEASURES, "ORC")}
        measures.append({"graph": name} | {measure: 1e3 * seconds for measure, seconds in times.items()})
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "edges.csv")
            path.write_text(to_csv(osq.as_graph(graph.edges).to_frame()))
            forms = {"PyG": data, "NetworkX": graph.to_networkx(), "SciPy": graph.to_scipy()}
            forms |= {"list": graph.edges.tolist(), "file": path}
            times = {form: best_time(partial(osq.edge_curvature, s), 0.1) for form, s in forms.items()}
            command = [sys.executable, "-m", "oversquash.cli", "curvature", path]
            times["command"] = best_time(partial(subprocess.run, command, check=True, capture_output=True))
        sources.append({"graph": name} | {form: 1e3 * seconds for form, seconds in times.items()})
    report("Every measure on a prepared graph, ms", measures)
    report("BFc from each kind of input, ms", sources)


BENCHMARKS = {"peer": against_the_peer, "scale": at_scale, "interfaces": interfaces}
