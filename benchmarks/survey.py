"""Time and peak memory of the public functions and commands, at two sizes, on each kind of graph.

``python benchmarks/survey.py WORD ...`` measures only the cases whose names hold a word.
"""

import contextlib
import ctypes
import gc
import inspect
import io
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import networkx as nx
import numpy as np
import pandas as pd
import pyarrow
import scipy.io
import scipy.sparse
import torch

import oversquash as osq
from curvature import memory
from kinds import KINDS
from oversquash import datasets, diagnostics, plots, riemannian, sensitivity, transforms
from oversquash.cli import main
from oversquash.graph.io.files import to_csv
from oversquash.replication import stored
from oversquash.replication.store import SHIPPED
from oversquash.report import report as make_report
from oversquash.sweeps import statistics
from timing import report

EDGES, STEPS = 5000, 20
SMALL = 0.2  # the share of that size at which methods with a steep cost are measured


class Sample:
    """One graph in every form that a case may ask for. A case prepares its forms before it is timed."""

    def __init__(self, kind: str, edges: int, folder: Path) -> None:
        self.source = KINDS[kind](edges)
        self.graph = osq.as_graph(self.source)
        self.flat = osq.Graph(*self.graph.edges.T, pd.RangeIndex(self.graph.num_nodes))
        self.edges, self.folder = edges, folder / f"{kind}-{edges}"
        self.folder.mkdir()

    @staticmethod
    def _labelled(graph: osq.Graph, classes: int) -> Any:
        data, seeded = graph.to_pyg(), torch.Generator().manual_seed(graph.num_edges)
        data.x = 0.1 * torch.randn(graph.num_nodes, 8, generator=seeded)
        data.y = torch.arange(classes) % 3
        return data

    @cached_property
    def data(self) -> Any:
        return self._labelled(self.flat, self.flat.num_nodes)

    @cached_property
    def task(self) -> Any:
        """Classes for the nodes, or for the graphs of a collection."""
        if not isinstance(self.source, list):
            return self.data
        return [self._labelled(g, 1).update({"y": torch.tensor([n % 3])}) for n, g in enumerate(self.source)]

    @cached_property
    def pairs(self) -> np.ndarray:
        return self.flat.edges[np.random.default_rng(0).choice(self.flat.num_edges, 10, replace=False)]

    def file(self, suffix: str) -> str:
        path = self.folder / f"graph.{suffix}"
        writers = {
            "csv": lambda: path.write_text(to_csv(self.flat.to_frame())),
            "tsv.gz": lambda: ("node " + self.flat.to_frame().astype(str)).to_csv(
                path, sep="\t", index=False
            ),
            "graphml": lambda: nx.write_graphml(self.flat.to_networkx(), path),
            "gml": lambda: nx.write_gml(self.flat.to_networkx(), path),
            "mtx": lambda: scipy.io.mmwrite(path, self.flat.to_scipy()),
            "npz": lambda: scipy.sparse.save_npz(path, self.flat.to_scipy()),
        }
        if not path.exists():
            writers[suffix]()
        return str(path)


Case = Callable[[Any], Callable[[], object]]


def on(form: str, function: Callable[..., object], *arguments: object, **options: object) -> Case:
    return lambda s: partial(function, getattr(s, form), *arguments, **options)


def with_model(
    function: Callable[..., object], model: Callable[[], object], last: Case | None = None
) -> Case:
    return lambda s: partial(function, model(), s.data.x, s.data.edge_index, last(s) if last else 0)


def run(*words: object) -> None:
    with contextlib.redirect_stderr(io.StringIO()) as said, contextlib.redirect_stdout(io.StringIO()):
        if main(list(map(str, words))):
            raise ValueError(said.getvalue())


def command(name: str, *options: object) -> Case:
    return lambda s: partial(run, name, s.file("csv"), *options, "-o", s.folder / "output")


def sweep_command(s: Sample) -> Callable[[], object]:
    np.savez(s.folder / "task.npz", **{name: s.data[name].numpy() for name in ("x", "y", "edge_index")})
    (s.folder / "sweep.toml").write_text('data = "task.npz"\n[space]\nwidth = 16\ndepth = 1\nsteps = 20\n')
    options = ["--configurations", "2", "--splits", "1", "--arms", "None", "BFc", "--store"]
    return lambda: run("sweep", s.folder / "sweep.toml", *options, tempfile.mkdtemp(dir=s.folder))


def drawn(function: Callable[..., object], graph: object) -> None:
    function(graph)
    plt.close("all")


def gcn() -> object:
    return sensitivity.orthogonal_gcn(8, 3)


def ball() -> object:
    return riemannian.RiemannianGCN(riemannian.Poincare(8), 3)


# A case's name starts with the public name that it covers.
CASES: dict[str, Case] = {
    "as_graph array": lambda s: partial(osq.as_graph, s.flat.edges),
    "as_graph PyG": on("task", osq.as_graph),
    "as_graph NetworkX": lambda s: partial(osq.as_graph, s.graph.to_networkx()),
    "as_graph SciPy": lambda s: partial(osq.as_graph, s.graph.to_scipy()),
    **{
        f"read_edges {suffix}": lambda s, suffix=suffix: partial(osq.read_edges, s.file(suffix))
        for suffix in ("csv", "tsv.gz", "mtx", "npz")
    },
    **{f"edge_curvature {measure}": on("source", osq.edge_curvature, measure) for measure in osq.MEASURES},
    "EdgeCurvature to_frame": lambda s: osq.edge_curvature(s.source).to_frame,
    "Graph to_networkx": lambda s: s.graph.to_networkx,
    "Graph to_pyg": lambda s: s.graph.to_pyg,
    "sdrf": on("source", osq.sdrf, steps=STEPS),
    "sdrf with removal": on("source", osq.sdrf, steps=STEPS, removal_bound=0),
    "aware_sdrf": on("source", osq.aware_sdrf, steps=STEPS),
    "audit_theorem4": on("source", osq.audit_theorem4, STEPS),
    "theorem4_census": on("source", osq.theorem4_census),
    "theorem4_tightness": lambda s: partial(osq.theorem4_tightness, s.flat, s.pairs[:3].tolist()),
    "SDRF transform": on("data", transforms.SDRF(steps=STEPS)),
    "homophily": on("data", osq.homophily),
    "component_nodes": on("data", datasets.component_nodes, "paper"),
    "random_splits": on("task", osq.random_splits, 10),
    "train_gcn": lambda s: partial(
        osq.train_gcn, s.task, osq.random_splits(s.task, 1), hidden=[16], max_epochs=10
    ),
    "largest_component": on("graph", diagnostics.largest_component),
    "spectral_gap": lambda s: partial(diagnostics.spectral_gap, diagnostics.largest_component(s.graph)),
    "effective_resistance": lambda s: partial(diagnostics.effective_resistance, s.flat, s.pairs),
    "four_point_sample": on("graph", diagnostics.four_point_sample, 30),
    "normalised_adjacency": on("graph", sensitivity.normalised_adjacency),
    "influence": on("flat", sensitivity.influence, 0, 3),
    "pairs_at_distance": on("flat", sensitivity.pairs_at_distance, 2, 20),
    "split_links": on("flat", riemannian.split_links),
    "curvature command": command("curvature"),
    "rewire command": command("rewire", "--steps", STEPS),
    "audit command": command("audit"),
}
STEEP_CASES: dict[str, Case] = {
    "read_edges graphml": lambda s: partial(osq.read_edges, s.file("graphml")),
    "read_edges gml": lambda s: partial(osq.read_edges, s.file("gml")),
    "edge_curvature ORC": on("source", osq.edge_curvature, "ORC"),
    "borf": on("source", osq.borf, steps=3, batches=1),
    "fosr": on("source", osq.fosr, steps=3),
    "gtr": on("source", osq.gtr, steps=3),
    "rewire own rule": on("source", osq.rewire, lambda G, rng: None, steps=1),
    "edge_resistance": on("graph", diagnostics.edge_resistance),
    "total_resistance": on("graph", diagnostics.total_resistance, within_components=True),
    "hyperbolicity": on("graph", diagnostics.hyperbolicity),
    "sectional_curvature": on("graph", diagnostics.sectional_curvature),
    "curvature_range": on("graph", diagnostics.curvature_range),
    "jacobian_norms": with_model(sensitivity.jacobian_norms, gcn),
    "jacobian_norms_from": with_model(sensitivity.jacobian_norms_from, gcn),
    "jacobian_blocks": with_model(sensitivity.jacobian_blocks, ball, lambda s: s.pairs),
    "theorem1": with_model(riemannian.theorem1, ball, lambda s: s.pairs),
    "train_links": lambda s: partial(
        riemannian.train_links, riemannian.HGCN(8), s.data.x, riemannian.split_links(s.flat), max_epochs=3
    ),
    "sweep command": sweep_command,
    "report": lambda s: lambda: make_report(s.source).html,
    "report command": command("report"),
}
# These take a size and no graph.
SIZED_CASES: dict[str, Case] = {
    "planted_partition": lambda n: partial(datasets.planted_partition, 2000 * n),
    "barbell": lambda n: partial(datasets.barbell, round(50 * n**0.5)),
    "tree": lambda n: partial(datasets.tree, 2, round(50 * n**0.5)),
    **{
        task.__name__: lambda n, task=task: partial(task, graphs=100 * n)
        for task in (datasets.ring_transfer, datasets.lollipop_transfer, datasets.barbell_transfer)
    },
    "neighbors_match": lambda n: partial(datasets.neighbors_match, graphs=100 * n),
    "paper_splits": lambda n: partial(osq.paper_splits, "Cora", 10 * n),
    "beta": lambda n: partial(riemannian.beta, -1, 1, *np.random.default_rng(0).random((2, 10**4 * n))),
    "sn": lambda n: partial(riemannian.sn, -1, np.random.default_rng(0).random(10**4 * n)),
    "draw_graph": lambda n: partial(drawn, plots.draw_graph, nx.cycle_graph(20 * n)),
    "draw_curvature": lambda n: partial(drawn, plots.draw_curvature, nx.cycle_graph(20 * n)),
    **{
        name: lambda n, name=name: partial(
            getattr(statistics, name), stored("fair").query(f"dataset == 'Cora' and configuration < {4 * n}")
        )
        for name, value in vars(statistics).items()
        if inspect.isfunction(value) and value.__module__ == statistics.__name__ and name[0] != "_"
    },
}
# These have one size.
FIXED_CASES: dict[str, Callable[[], object]] = {
    "load": partial(osq.load, "Cora"),
    "stored": partial(stored, "fair"),
    "read_sweep": partial(osq.read_sweep, SHIPPED / "fair/Cora"),
    "scorecard command": partial(run, "scorecard"),
}


def measure(work: Callable[[], object]) -> tuple[float, float]:
    """Return the CPU milliseconds of all threads, and the megabytes by which resident memory rose."""
    pyarrow.default_memory_pool().release_unused()
    ctypes.CDLL(None).malloc_trim(0)  # or the work would reuse freed pages, unseen
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before, times, peaks = memory("VmRSS"), [], []
    while sum(times) < 0.02 and len(times) < 5:
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
        peaks.append(memory("VmHWM"))
    return 1e3 * min(times), (peaks[0] - before) / 1e6


def _row(name: str, kind: str, case: Case, small: object, large: object) -> dict[str, Any]:
    row: dict[str, Any] = {"case": name, "kind": kind}
    try:
        for label, given in (("1x", small), ("10x", large)):
            row[f"ms, {label}"], row[f"MB, {label}"] = measure(case(given))
    except ValueError as error:
        row["refused"] = str(error)[:50]
    return row


def _uncovered() -> list[str]:
    covered = {name.split()[0] for name in CASES | STEEP_CASES | SIZED_CASES | FIXED_CASES}
    modules = (osq, datasets, diagnostics, sensitivity, riemannian)
    names = {
        name for module in modules for name in module.__all__ if inspect.isfunction(getattr(module, name))
    }
    return sorted(names - covered)


def survey(*words: str) -> None:
    warnings.simplefilter("ignore")
    plt.switch_backend("agg")
    rows = []

    def chosen(cases: dict[str, Any]) -> dict[str, Any]:
        return {
            name: case for name, case in cases.items() if not words or any(word in name for word in words)
        }

    with tempfile.TemporaryDirectory() as folder:
        fixed = FIXED_CASES | {
            "replicate command": partial(run, "replicate", "census", "--datasets", "Cora", "-o", folder)
        }
        # To compile and to import, on a graph just large enough to take the paths of a large one.
        warm_up = [Sample(kind, 600, Path(folder)) for kind in ("road", "tiny")]
        for cases, edges in ((CASES, EDGES), (STEEP_CASES, int(SMALL * EDGES))):
            sizes = {kind: [Sample(kind, n, Path(folder)) for n in (edges, 10 * edges)] for kind in KINDS}
            for name, case in chosen(cases).items():
                for sample in warm_up:
                    case(sample)()
                gc.freeze()  # so that a case does not pay for searching the others' inputs for garbage
                rows += [
                    _row(name, kind, case, *samples) | {"edges": edges} for kind, samples in sizes.items()
                ]
        for name, case in chosen(SIZED_CASES).items():
            case(1)()
            rows.append(_row(name, "", case, 1, 10))
        for name, work in chosen(fixed).items():
            work()
            rows.append(
                {"case": name, "kind": ""} | dict(zip(("ms, 1x", "MB, 1x"), measure(work), strict=True))
            )
    gc.unfreeze()

    columns = ["case", "kind", "edges", "ms, 1x", "ms, 10x", "growth", "MB, 1x", "MB, 10x", "refused"]
    table = pd.DataFrame(rows, columns=columns).assign(growth=lambda t: t["ms, 10x"] / t["ms, 1x"])
    report(
        "CPU time and added memory, at 1x and at 10x the edges",
        table.round(1).astype(object).fillna("").to_dict("records"),
    )
    steepest = table[table["ms, 10x"] > 100].nlargest(8, "growth").dropna(axis=1, how="all")
    report("The steepest growth among those over 0.1 s (linear is 10)", steepest.to_dict("records"))
    print("\nWithout a case of their own:", ", ".join(_uncovered()))


BENCHMARKS = {"survey": survey}

if __name__ == "__main__":
    survey(*sys.argv[1:])
