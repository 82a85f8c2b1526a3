"""Rewiring, and the Ollivier-Ricci curvature behind BORF."""

import os
import subprocess
import tempfile
import time
import tracemalloc
from functools import partial
from pathlib import Path

import numpy as np

import oversquash as osq
from oversquash._jit import thread_count
from oversquash.replication.tori.sdrf_tables import audit_steps
from oversquash.rewiring.gtr import DENSE_NODES
from oversquash.rewiring.theorem4 import NEAR_GREEDY
from timing import best_time, report

HERE = Path(__file__).parent


def cost_in_passes() -> None:
    """SDRF, in units of one full curvature pass. Recomputing everything would cost one pass a step."""
    rows = []
    for name in ("Cora", "PubMed", "Squirrel", "PROTEINS"):
        data, steps = osq.load(name, "paper"), audit_steps(name)
        graph = osq.as_graph(data)
        for measure in osq.MEASURES:
            one_pass = best_time(partial(osq.edge_curvature, graph, measure), 0.2)
            row = {"graph": name, "steps": steps, "measure": measure, "pass, ms": 1e3 * one_pass}
            # A bound of 0 removes an edge at nearly every step.
            for label, bound in (("adding", None), ("removing too", 0.0)):
                run = partial(osq.sdrf, data, measure, steps=steps, tau=NEAR_GREEDY, removal_bound=bound)
                seconds = best_time(lambda run=run: run().trace, 0.2)
                row |= {f"{label}, ms": 1e3 * seconds, f"{label}, passes": seconds / one_pass}
            rows.append(row)
    report("sdrf from PyG to PyG, with its trace (targets for BFc: PubMed 15 passes, Squirrel 40)", rows)


def two_hubs() -> None:
    leaves = np.arange(2, 20_000)
    graph = osq.as_graph(np.concatenate([[[0, 1]], np.column_stack([leaves % 2, leaves])]))
    osq.sdrf(graph, steps=1)
    tracemalloc.start()
    start = time.perf_counter()
    trace = osq.sdrf(graph, steps=100).trace
    row = {
        "candidates": trace.candidates[0],
        "ms a step": 10 * (time.perf_counter() - start),
        "peak memory, MB": tracemalloc.get_traced_memory()[1] / 1e6,
    }
    tracemalloc.stop()
    report("Two joined hubs of degree 10,000", [row])


def ollivier_against_the_peer() -> None:
    rows, cores = [], str(thread_count())
    for name in ("Cora", "Chameleon"):
        graph = osq.as_graph(osq.load(name))
        with tempfile.TemporaryDirectory() as folder:
            edges, result = Path(folder, "edges.npy"), Path(folder, "result.npz")
            np.save(edges, graph.edges)
            command = [HERE / ".venv/bin/python", HERE / "peer.py", edges, result, cores]
            subprocess.run(command, check=True, env=os.environ | {"OMP_NUM_THREADS": cores})
            peer = dict(np.load(result))
        ours = partial(osq.edge_curvature, graph.to_networkx(), "ORC")
        gap, seconds = np.abs(ours().values - peer["values"]).max(), best_time(ours)
        assert gap < 1e-9, f"ORC differs from the peer's by {gap} on {name}."
        row = {"graph": name, "edges": graph.num_edges, "cores": cores, "largest difference": gap}
        rows.append(
            row | {"peer, s": float(peer["seconds"]), "ours, s": seconds, "ratio": peer["seconds"] / seconds}
        )
    report("ORC from NetworkX, against GraphRicciCurvature 0.6.1's exact method (target: 3x)", rows)


def other_methods() -> None:
    rows = []
    for name in ("Texas", "Chameleon", "Cora", "PubMed"):
        data, steps = osq.load(name, "paper"), audit_steps(name)
        row = {"graph": name, "nodes": data.num_nodes, "steps": steps}
        for method in osq.METHODS:
            if method != "GTR" or data.num_nodes <= DENSE_NODES:
                row[f"{method}, ms"] = 1e3 * best_time(partial(osq.rewire, [data], method, steps=steps), 0.2)
        rows.append(row)
    report("Every method from PyG to PyG, with its defaults (GTR refuses PubMed)", rows)


BENCHMARKS = {
    "sdrf": cost_in_passes,
    "hubs": two_hubs,
    "orc": ollivier_against_the_peer,
    "methods": other_methods,
}
