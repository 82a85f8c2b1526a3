"""The GPU against our own CPU code, and against a plain PyG loop on the same card."""

import time
from collections.abc import Callable
from functools import partial

import numpy as np

import oversquash as osq
from curvature import barabasi_albert
from oversquash import _cuda
from oversquash.training._cuda.launch import device_name
from timing import best_time, report
from training import compare

Rows = list[dict[str, object]]


def part(title: str, measure: Callable[[], Rows]) -> None:
    try:
        _cuda.require("Timing", "cupy" if measure is curvature else "torch")
        name = device_name()
    except OSError as error:
        print(f"\n{title}\nNot timed. {error}")
        return
    report(f"{title}, on {name}", measure())


def curvature(nodes: int = 2_000_000, names: tuple[str, ...] = ("PubMed", "Actor", "Squirrel")) -> Rows:
    """A call returns only when the GPU has finished. "GPU, ms" starts and ends on the host."""
    graphs = {name: osq.as_graph(osq.load(name)) for name in names}
    for size in (nodes // 100, nodes // 10, nodes):
        graphs[f"Barabási–Albert, {size:,} nodes"] = osq.as_graph(barabasi_albert(size, 5))
    rim = np.arange(1, nodes // 2 + 1)
    graphs["wheel"] = osq.as_graph(np.column_stack([np.tile(rim, 2), np.append(0 * rim, np.roll(rim, 1))]))
    rows: Rows = []
    for name, graph in graphs.items():
        values = {}

        def on(device: str, graph: osq.Graph = graph, values: dict[str, np.ndarray] = values) -> None:
            values[device] = osq.edge_curvature(graph, device=device).values

        cpu, gpu = (best_time(partial(on, device), 0.5) for device in ("cpu", "cuda"))
        np.testing.assert_array_equal(values["cuda"], values["cpu"])
        resident = graph.to_pyg().to(_cuda.TORCH_DEVICE)
        there = best_time(partial(osq.edge_curvature, resident, device="cuda"), 0.5)
        row = {"graph": name, "edges": graph.num_edges, "CPU, ms": 1e3 * cpu, "GPU, ms": 1e3 * gpu}
        rows.append(
            row | {"ratio": cpu / gpu, "from PyG on the GPU, ms": 1e3 * there, "its ratio": cpu / there}
        )
    return rows


def against_pyg(models: int = 2000, plain_epochs: int = 200) -> Rows:
    rows: Rows = []
    for name in ("Texas", "Cora"):
        data, splits = osq.load(name, "paper"), (osq.paper_splits(name) * models)[:models]
        osq.train_gcn(data, splits[:1], max_epochs=5, backend="pyg", device="cuda")  # warm up
        rows.append({"graph": name, "models": models} | compare(data, splits, [64], plain_epochs, "cuda"))
    return rows


def against_the_cores(scale: float = 1) -> Rows:
    rows: Rows = []
    for name, models, hidden in [
        ("Texas", 2000, [64]),
        ("Cora", 1000, [64]),
        ("Cora", 300, [128] * 3),
        ("PubMed", 200, [64]),
        ("MUTAG", 1000, [64, 64]),
    ]:
        data, splits = osq.load(name, "paper"), (osq.paper_splits(name) * 20)[: max(1, int(scale * models))]
        row: dict[str, object] = {"graph": name, "hidden": hidden, "models": len(splits)}
        for device in ("cpu", "cuda"):
            osq.train_gcn(data, splits[:1], hidden=hidden, max_epochs=1, device=device)  # compile first
            start = time.perf_counter()
            runs = osq.train_gcn(data, splits, hidden=hidden, max_epochs=100, device=device)
            seconds = time.perf_counter() - start
            row |= {f"{device}, s": seconds, f"{device}, accuracy": runs.test_accuracy.mean()}
        rows.append(row | {"ratio": row["cpu, s"] / row["cuda, s"]})
    return rows


def whole_sweep(configurations: int = 24, splits: tuple[int, ...] = (100, 10)) -> Rows:
    """Time a slice of the paper's sweep, rewiring and storing included, and scale it up."""
    rows: Rows = []
    arms = ["None", *osq.MEASURES]
    for name, count in zip(("Texas", "Cora"), splits, strict=False):
        run = partial(osq.sweep, name, preset="paper", arms=arms, device="cuda")
        run(configurations=1, splits=1)  # compile first
        start = time.perf_counter()
        models = len(run(configurations=configurations, splits=count))
        rate = models / (time.perf_counter() - start)
        hours = 1000 * 100 * len(arms) / rate / 3600
        rows.append({"graph": name, "models": models, "a second": rate, "hours for 1,000 × 100": hours})
    return rows


BENCHMARKS = {
    "gpu-curvature": partial(part, "BFc against all cores (target: 10x at 10 million edges)", curvature),
    "gpu-pyg": partial(part, "train_gcn against a PyG loop (targets: Texas 200x, Cora 100x)", against_pyg),
    "gpu": partial(part, "train_gcn for 100 epochs against all cores", against_the_cores),
    "gpu-sweep": partial(part, "The paper's sweep of seven arms", whole_sweep),
}
