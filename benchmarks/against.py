"""Time this checkout against another, case by case. Usage: python benchmarks/against.py FOLDER [WORD ...]

Each checkout runs in a process of its own, with its own library and its own survey cases. They take turns, so
that a slow spell of the machine falls on both. Given words, only the cases whose names hold one are run.
"""

import gc
import json
import os
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

import pandas as pd

HERE = Path(__file__).resolve()
ROUNDS, SECONDS_A_ROUND, SECONDS_A_CASE = 7, 0.03, 3.0
Preparation = Callable[[], Callable[[], object]]


def benchmark_cases() -> dict[str, Preparation]:
    """Our side of the benchmarks on real data, through names that every release has."""
    import oversquash as osq
    from oversquash import diagnostics, riemannian, sensitivity
    from oversquash.riemannian.experiment import link_task

    data = cache(lambda name: osq.load(name, "paper"))

    def on_graph(function: Callable[..., object], name: str, *arguments: object) -> Preparation:
        return lambda: partial(function, osq.as_graph(data(name)), *arguments)

    def rewiring(name: str, method: str, **options: object) -> Preparation:
        return lambda: lambda: osq.rewire(data(name), method, **options).trace

    def training(name: str, hidden: list[int]) -> Callable[[], object]:
        splits = osq.paper_splits(name, 2)
        return partial(osq.train_gcn, data(name), splits, hidden=hidden, max_epochs=50, patience=50)

    def jacobians(name: str) -> Callable[[], object]:
        x, split = link_task(name)
        arguments = x, split.train.to_pyg().edge_index, sensitivity.pairs_at_distance(split.train, 6)
        return partial(sensitivity.jacobian_blocks, riemannian.HGCN(x.shape[1], 16, 6), *arguments)

    def links(name: str) -> Callable[[], object]:
        x, split = link_task(name)
        return lambda: riemannian.train_links(riemannian.HGCN(x.shape[1], 16, 6), x, split, max_epochs=5)

    cases = {}
    for name in ("Texas", "Cora", "Chameleon", "PubMed", "PROTEINS"):
        for measure in (*osq.MEASURES, "ORC"):
            cases[f"{measure} of {name}"] = on_graph(osq.edge_curvature, name, measure)
    for name, steps in {"Cora": 100, "PubMed": 166, "Squirrel": 787, "PROTEINS": 50}.items():
        for measure in osq.MEASURES:
            for bound in (None, 0.0):
                options = {"measure": measure, "steps": steps, "tau": 25_000, "removal_bound": bound}
                cases[f"SDRF, {measure}, bound {bound}, on {name}"] = rewiring(name, "SDRF", **options)
    for name, steps in {"Texas": 89, "Chameleon": 2441, "Cora": 100}.items():
        for method in ("aware", "BORF", "FoSR", "GTR"):
            cases[f"{method} on {name}"] = rewiring(name, method, steps=steps)
    for name in ("Texas", "Cora", "PubMed", "Squirrel", "MUTAG", "PROTEINS"):
        for hidden in ([64], [128] * 3):
            cases[f"training {hidden} on {name}"] = partial(training, name, hidden)
    for function in ("spectral_gap", "total_resistance", "sectional_curvature", "hyperbolicity"):
        cases[f"{function} of Cora"] = on_graph(getattr(diagnostics, function), "Cora")
    for name in ("Cora", "PubMed"):
        cases[f"jacobian_blocks on {name}"] = partial(jacobians, name)
        cases[f"train_links on {name}"] = partial(links, name)
    return cases


def survey_cases(folder: Path) -> dict[str, Preparation]:
    """The survey's cases on every kind of graph, at a size between its two."""
    import survey

    sample = cache(lambda kind, edges: survey.Sample(kind, edges, folder))

    def prepared(case: Callable[..., Callable[[], object]], kind: str, edges: int) -> Callable[[], object]:
        return case(sample(kind, edges))

    sizes = [(survey.CASES, 5 * survey.EDGES), (survey.STEEP_CASES, survey.EDGES // 2)]
    return {
        f"{name}, {kind}": partial(prepared, case, kind, edges)
        for cases, edges in sizes
        for name, case in cases.items()
        for kind in survey.KINDS
    }


def serve() -> None:
    """Print the names of the cases. Then, for each name that is sent, print its best time or null."""
    warnings.simplefilter("ignore")
    replies, sys.stdout = sys.stdout, sys.stderr
    with tempfile.TemporaryDirectory() as folder:
        cases = benchmark_cases() | survey_cases(Path(folder))
        print(json.dumps(list(cases)), file=replies, flush=True)
        current = work = None
        for name in map(str.strip, sys.stdin):
            times: list[float] = []
            try:
                if name != current:
                    current, work = name, cases[name]()
                    gc.freeze()  # so that a case does not pay for searching the others' inputs for garbage
                while sum(times) < SECONDS_A_ROUND:
                    start = time.perf_counter()
                    work()
                    times.append(time.perf_counter() - start)
            except ValueError:  # the graph is refused
                current = None
            print(json.dumps(min(times, default=None)), file=replies, flush=True)


class Checkout:
    def __init__(self, root: Path) -> None:
        paths = os.pathsep.join([str(root / "src/lib"), str(root / "benchmarks")])
        self.process = subprocess.Popen(
            [sys.executable, "-P", HERE, "--serve"],
            env=os.environ | {"PYTHONPATH": paths, "TQDM_DISABLE": "1"},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        self.cases = json.loads(self.process.stdout.readline())

    def time(self, name: str) -> float | None:
        print(name, file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())


def compare(other: str, *words: str) -> None:
    theirs, ours = Checkout(Path(other).resolve()), Checkout(HERE.parents[1])
    rows = []
    for name in ours.cases:
        if name not in theirs.cases or (words and not any(word in name for word in words)):
            continue
        if None in (theirs.time(name), ours.time(name)):  # which also compiles
            continue
        rounds, start = [], time.perf_counter()
        while len(rounds) < 2 or (len(rounds) < ROUNDS and time.perf_counter() - start < SECONDS_A_CASE):
            rounds.append((theirs.time(name), ours.time(name)))
        before, after = map(min, zip(*rounds, strict=True))
        rows.append(
            {"case": name, "theirs, ms": 1e3 * before, "ours, ms": 1e3 * after, "ratio": after / before}
        )
        print(f"{after / before:6.2f} {1e3 * before:10.3f} {1e3 * after:10.3f}  {name}", flush=True)
    table = pd.DataFrame(rows)
    slower = table[table.ratio > 1.1].sort_values("ratio", ascending=False)
    print(f"\n{len(table)} cases. Our time over theirs has the median {table.ratio.median():.2f}.")
    print(
        f"{len(slower)} are over 10% slower:\n{slower.to_string(index=False, float_format='{:.3g}'.format)}"
    )


if __name__ == "__main__":
    if sys.argv[1:] == ["--serve"]:
        serve()
    else:
        compare(*sys.argv[1:])
