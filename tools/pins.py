"""Results that no change to the library may move. `python tools/pins.py` writes them to tests/pins.json.

Each group is a function that returns plain values. Whole numbers are pinned by a digest, and real numbers as
they are, since their last digits depend on the processor.
"""

import hashlib
import json
from collections.abc import Callable
from importlib.resources import files
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import torch

import oversquash as osq
from oversquash import datasets, diagnostics, riemannian, sensitivity, transforms
from oversquash.replication import printed, replicate, stored
from oversquash.replication.scorecard import claims
from oversquash.sweeps import Configuration

PINS = Path(__file__).parent.parent / "tests" / "pins.json"
MEASURES = ("BFc", "BFc_3", "BFc_mod", "JLc", "AFc_3", "AFc_4")
METHODS = ("aware", "BORF", "FoSR", "GTR")
PRINTED = "datasets table1 table1_percentages topping_settings table2 table2_deviations hgcn"
Pins = dict[str, object]


def digest(*values: object) -> str:
    text = [
        value.to_csv(lineterminator="\n") if isinstance(value, pd.DataFrame) else np.asarray(value).tolist()
        for value in values
    ]
    return hashlib.sha256(repr(text).encode()).hexdigest()[:12]


def social_graph() -> nx.Graph:
    return nx.powerlaw_cluster_graph(150, 3, 0.3, seed=0)


def stored_tables() -> Pins:
    folder = Path(str(files("oversquash.replication") / "results"))
    pins: Pins = {}
    for path in sorted(folder.iterdir()):
        parts = sorted(path.rglob("*.parquet")) if path.is_dir() else [path]
        contents = hashlib.sha256(b"".join(part.read_bytes() for part in parts)).hexdigest()[:12]
        table = stored(path.stem)
        pins[path.stem] = f"{contents}, {len(table)} rows, {digest(table.columns, table.dataset.unique())}"
    return pins | {f"printed {name}": digest(getattr(printed, name)()) for name in PRINTED.split()}


def scorecard() -> Pins:
    pins: Pins = {}
    for claim in claims():
        # A check that is computed on the spot may print a rounding error.
        values = digest([check[:3] for check in claim.checks]) if claim.tables else "live"
        verdict = f"{claim.verdict}, {claim.agreeing} of {len(claim.checks)}, {values}"
        pins[f"{claim.source}, {claim.where}: {claim.statement[:60]}"] = verdict
    return pins


def curvatures() -> Pins:
    results = {measure: osq.edge_curvature(social_graph(), measure) for measure in (*MEASURES, "ORC")}
    return {measure: digest(k.numerators, k.denominators) for measure, k in results.items()}


def rewirings() -> Pins:
    graph = social_graph()
    runs = {
        measure: osq.sdrf(graph, measure, steps=80, tau=20, removal_bound=0.2, seed=1) for measure in MEASURES
    }
    runs |= {method: osq.rewire(graph, method, steps=12, seed=1) for method in METHODS}
    pins: Pins = {name: digest(run.trace.select_dtypes(exclude=float)) for name, run in runs.items()}
    pins["audit"] = digest(osq.audit_theorem4(graph, 40, seed=1).select_dtypes(exclude=float))
    # PyG stores this text beside a data set that was made with a pre_transform.
    for name in ("SDRF", "AwareSDRF", "BORF", "FoSR", "GTR"):
        pins[f"transform {name}"] = repr(getattr(transforms, name)(steps=3, new_edge_type=2))
    return pins


def data_and_splits() -> Pins:
    data = datasets.planted_partition(seed=1)
    links = riemannian.split_links(data, seed=1)
    pins: Pins = {
        "planted_partition": digest(data.edge_index, data.y),
        "random_splits": digest(*osq.random_splits(data, 2, seed=1)[1]),
        "split_links": digest(links.validation, links.test),
        "pairs_at_distance": digest(sensitivity.pairs_at_distance(data, 3, count=20, seed=1)),
        "four_point_sample": digest(diagnostics.four_point_sample(data, 500, seed=1)),
    }
    for name in ("ring_transfer", "lollipop_transfer", "barbell_transfer", "neighbors_match"):
        last = getattr(datasets, name)(seed=1)[-1]
        pins[name] = digest(last.x, last.edge_index, last.y)
    return pins


def graph_diagnostics() -> Pins:
    graphs = {"grid": nx.grid_2d_graph(25, 20), "social": nx.powerlaw_cluster_graph(500, 3, 0.3, seed=0)}
    return {
        name: [
            diagnostics.spectral_gap(graph).value,
            diagnostics.total_resistance(graph),
            diagnostics.effective_resistance(graph, [(min(graph), max(graph))])[0],
            float(diagnostics.sectional_curvature(graph, anchors=20, seed=1).mean()),
        ]
        for name, graph in graphs.items()
    }


def sweeps() -> Pins:
    arms = ["None", "BFc", "AFc_3", "random", "MLP", "FoSR", "virtual"]
    pins: Pins = {}
    for preset in ("fair", "paper"):
        data = datasets.planted_partition(60)
        runs = osq.sweep(data, preset=preset, configurations=3, splits=1, arms=arms, seed=1)
        runs = runs.drop(columns=list(Configuration._field_defaults))  # any later hyperparameters
        pins[f"{preset} columns"] = " ".join(runs.columns)
        pins[f"{preset} draws"] = digest(runs.loc[:, :"edges_removed"].round(9))
    return pins


def training() -> Pins:
    """Runs are short, so that rounding does not build up and change a prediction."""
    pins: Pins = {}
    tasks = {"nodes": datasets.planted_partition(), "graphs": datasets.ring_transfer(4)}
    for name, data in tasks.items():
        for backend in ("cpu", "pyg"):
            splits = osq.random_splits(data, 2)
            runs = osq.train_gcn(data, splits, hidden=[16, 16], patience=3, max_epochs=12, backend=backend)
            pins[f"{name} {backend}"] = runs.to_numpy(float).ravel().tolist()
    data = tasks["nodes"]
    for dropout in (0.0, 0.3):
        torch.manual_seed(1)
        model = riemannian.HGCN(data.num_features, dropout=dropout)
        run = riemannian.train_links(model, data.x, riemannian.split_links(data), max_epochs=8, seed=1)
        pins[f"links, dropout {dropout}"] = [run.best_epoch, run.test_auc, *run.history.loss[1:]]
    table = replicate("graph-or-geometry", "ring-6", configurations=1, epochs=6)
    pins["graph-or-geometry"] = table[["val_accuracy", "test_accuracy", "epochs"]].to_numpy().ravel().tolist()
    return pins


GROUPS: list[Callable[[], Pins]] = [
    stored_tables,
    scorecard,
    curvatures,
    rewirings,
    data_and_splits,
    graph_diagnostics,
    sweeps,
    training,
]

if __name__ == "__main__":
    text = json.dumps({group.__name__: group() for group in GROUPS}, indent=1, ensure_ascii=False)
    PINS.write_text(text + "\n", encoding="utf-8")
