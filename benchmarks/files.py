"""The commands on large files: against NetworkX with GraphRicciCurvature, and as the file grows."""

import csv
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd

import oversquash as osq
from curvature import HERE
from kinds import bipartite, road
from oversquash.graph.io.files import to_csv
from timing import report

PEER = """
import csv, sys
import networkx as nx
from GraphRicciCurvature.FormanRicci import FormanRicci

peer = FormanRicci(nx.read_edgelist(sys.argv[1], delimiter=","), method="balanced")
peer.compute_ricci_curvature()
with open(sys.argv[2], "w", newline="") as file:
    csv.writer(file).writerows([("source", "target", "curvature"), *peer.G.edges(data="formanCurvature")])
"""
# The installed command, which then prints its peak memory.
COMMAND = """
import re
from oversquash.cli import main

assert main() == 0
print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""


def timed(*words: object) -> tuple[float, float, str]:
    """Return a process's seconds on the clock and on the CPU, and what it prints."""
    start, used = time.perf_counter(), sum(os.times()[2:4])
    done = subprocess.run(list(map(str, words)), check=True, capture_output=True, text=True)
    return time.perf_counter() - start, sum(os.times()[2:4]) - used, done.stdout


def ours(name: str, source: Path, output: Path, runs: int) -> tuple[float, float, float]:
    """Return the seconds, the CPU seconds and the peak megabytes of the fastest of some new processes."""
    seconds, cpu, peak = min(
        timed(sys.executable, "-c", COMMAND, name, source, "-o", output) for _ in range(runs)
    )
    return seconds, cpu, int(peak) * 1024 / 1e6


def saved(edges: np.ndarray, path: Path) -> Path:
    path.write_text(to_csv(pd.DataFrame(edges)).partition("\n")[2])
    return path


def values(path: Path) -> pd.DataFrame:
    table = pd.read_csv(path)
    table[["source", "target"]] = np.sort(table[["source", "target"]])
    return table.sort_values(["source", "target"], ignore_index=True)


def file_to_csv() -> None:
    rows = []
    for kind in (road, bipartite):
        with tempfile.TemporaryDirectory() as name:
            source, mine, theirs = (Path(name, file) for file in ("edges.csv", "ours.csv", "peer.csv"))
            seconds, cpu, peak = ours("curvature", saved(kind(10**6).edges, source), mine, runs=4)
            peer, peer_cpu, _ = timed(HERE / ".venv/bin/python", "-c", PEER, source, theirs)
            pd.testing.assert_frame_equal(values(mine), values(theirs), rtol=0, atol=1e-12)
        rows.append(
            {
                "graph": kind.__name__,
                "peer, s": peer,
                "ours, s": seconds,
                "ratio": peer / seconds,
                "ratio of CPU": peer_cpu / cpu,
                "MB": peak,
            }
        )
    report("BFc of a million edges, from file to CSV in a new process, with equal values (target: 20x)", rows)


def reading() -> None:
    edges = pd.DataFrame(road(10**6).edges, columns=["source", "target"])
    rng = np.random.default_rng(0)
    tables = {
        "numbers": (edges, {"header": False}),
        "names": ("n" + edges.astype(str), {}),
        "quoted names": ("n" + edges.astype(str), {"quoting": csv.QUOTE_ALL}),
        "times, no header": (
            edges.assign(time=rng.integers(10**9, 2 * 10**9, len(edges))),
            {"header": False},
        ),
    }
    rows = []
    with tempfile.TemporaryDirectory() as name:
        path = Path(name, "edges.csv")
        for layout, (table, options) in tables.items():
            table.to_csv(path, index=False, **options)
            start = time.process_time()
            osq.read_edges(path)
            middle = time.process_time()
            nx.read_edgelist(path, delimiter=",", data=False)
            mine, peer = middle - start, time.process_time() - middle
            rows.append({"file": layout, "NetworkX, s": peer, "ours, s": mine, "ratio": peer / mine})
    report("Reading a million edges, in seconds of CPU", rows)


def growth() -> None:
    rows = []
    with tempfile.TemporaryDirectory() as name:
        source, output = Path(name, "edges.csv"), Path(name, "output")
        for command, sizes in (("curvature", (10**2, 10**6, 10**7)), ("report", (10**3, 10**5, 10**6))):
            for kind in (road, bipartite):
                for edges in sizes:
                    seconds, cpu, peak = ours(
                        command, saved(kind(edges).edges, source), output, 1 + (edges < 10**5)
                    )
                    rows.append(
                        {
                            "command": command,
                            "graph": kind.__name__,
                            "edges": edges,
                            "s": seconds,
                            "CPU s": cpu,
                            "MB": peak,
                        }
                    )
    report("The commands in a new process, as the file grows at the same degrees", rows)


BENCHMARKS = {"file-to-csv": file_to_csv, "file-reading": reading, "file-growth": growth}
