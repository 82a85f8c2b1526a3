"""Balla's experiment on the four link prediction benchmarks: the data, the models compared, and one run."""

from functools import lru_cache
from typing import NamedTuple, TypedDict, Unpack

import numpy as np
import pandas as pd
import torch
from torch import Tensor
from torch_geometric.data import Data

from oversquash._checks import choose, parse_device, whole
from oversquash._seeded import Seeded
from oversquash.datasets import LINK_BENCHMARKS, load
from oversquash.diagnostics import curvature_range
from oversquash.graph import as_graph
from oversquash.riemannian.constant import Poincare, Sphere
from oversquash.riemannian.hgcn import HGCN, EuclideanGCN
from oversquash.riemannian.layers import Encoder, RiemannianGCN
from oversquash.riemannian.links import LinkSplit, link_logits, roc_auc, split_links, train_links
from oversquash.riemannian.space import Euclidean, Product, Space
from oversquash.riemannian.warped import Warped
from oversquash.sensitivity import pairs_at_distance

DIM = 16


class Hyperparameters(NamedTuple):
    """What Chami et al. set for each benchmark."""

    dropout: float
    weight_decay: float
    learn_curvature: bool


class TrainingOptions(TypedDict, total=False):
    """The keyword arguments that :func:`run` passes on to :func:`train_links`."""

    lr: float
    patience: int | None
    max_epochs: int
    every: int


# From the README of Chami et al.'s code.
SETTINGS = {
    "Disease": Hyperparameters(dropout=0.0, weight_decay=0.0, learn_curvature=False),
    "Airport": Hyperparameters(dropout=0.0, weight_decay=0.0, learn_curvature=True),
    "PubMed": Hyperparameters(dropout=0.4, weight_decay=1e-4, learn_curvature=False),
    "Cora": Hyperparameters(dropout=0.5, weight_decay=1e-3, learn_curvature=True),
}
# The two models of the paper's Figure 1, and each with one thing changed.
TWINS: dict[str, tuple[type, dict[str, object]]] = {
    "GCN": (EuclideanGCN, {}),
    "HGCN": (HGCN, {}),
    "GCN, large start": (EuclideanGCN, {"init": "xavier"}),
    "HGCN, small start": (HGCN, {"init": "pytorch"}),
    "HGCN, no bias": (HGCN, {"bias": False}),
    "HGCN, no projection": (HGCN, {"margin": 1e-9}),
    "HGCN, flat": (HGCN, {"curvature": 0.0, "learn_curvature": False}),
}


@lru_cache(1)
def _data(dataset: str) -> Data:
    return load(dataset)


def link_task(dataset: str, seed: int = 0) -> tuple[Tensor, LinkSplit]:
    """Return a benchmark's features as HGCN prepares them, and a split of its edges.

    Rows are scaled to sum to 1, except on Disease. Airport gains a constant and each node's degree, one-hot
    and capped at 5. That is its degree in the training graph, since the true one would betray held-out edges.
    """
    dataset = choose(dataset, LINK_BENCHMARKS, "link prediction benchmark")
    data = _data(dataset)
    x, split = data.x.clone(), split_links(data, seed=seed)
    if dataset != "Disease":
        x /= x.sum(1, keepdim=True)
    if dataset == "Airport":
        x = torch.cat([x, torch.eye(6)[np.minimum(split.train.degrees, 5)], torch.ones(len(x), 1)], dim=1)
    return x, split


def matched_space(k: float, K: float, dim: int = DIM) -> Space:
    """Return a product of two halves, with the curvatures k ≤ 0 and K ≥ 0."""
    first, second = dim // 2, dim - dim // 2
    return Product(
        Poincare(first, k) if k < 0 else Euclidean(first), Sphere(second, K) if K > 0 else Euclidean(second)
    )


def _model(arm: str, dataset: str, features: int, depth: int, split: LinkSplit) -> Encoder:
    if arm in TWINS:
        kind, changes = TWINS[arm]
        options: dict[str, object] = {"dropout": SETTINGS[dataset].dropout}
        if kind is HGCN:
            options["learn_curvature"] = SETTINGS[dataset].learn_curvature
        model = kind(features, DIM, depth, **options | changes)
        return model.double() if "margin" in changes else model
    name, _, base = arm.partition(", ")
    kinds = {"Euclidean": Euclidean, "hyperbolic": Poincare, "spherical": Sphere, "warped": Warped}
    name = choose(name, [*kinds, "matched"], "space")
    space = matched_space(*curvature_range(split.train)) if name == "matched" else kinds[name](DIM)
    return RiemannianGCN(space, depth, in_features=features, base=base)


def _torch_device(device: str) -> torch.device:
    kind, number = parse_device(device)
    if kind != "cuda":
        return torch.device("cpu")
    return torch.device("cuda") if number is None else torch.device("cuda", number)


def run(
    dataset: str,
    arm: str,
    seed: int = 0,
    *,
    depth: int = 6,
    pairs: int = 100,
    device: str = "cpu",
    **options: Unpack[TrainingOptions],
) -> pd.DataFrame:
    """Train one model, and return its history with the test ROC AUC of its best epoch.

    Parameters
    ----------
    dataset
        Disease, Airport, PubMed or Cora.
    arm
        A key of ``TWINS``, or a space and a base point for equation (1), such as ``"hyperbolic, node"``.
        The ``"matched"`` space takes its k and K from the training graph.
    seed
        Seeds the split, the pairs and the weights, which arms with the same seed share.
    depth, pairs
        The number of layers, and how many pairs at that distance in the training graph to measure.
    device
        Where PyTorch works.
    options
        For :func:`train_links`.
    """
    dataset = choose(dataset, LINK_BENCHMARKS, "link prediction benchmark")
    seed, pairs = whole(seed, "seed"), whole(pairs, "pairs")
    where = _torch_device(device)
    x, split = link_task(dataset, seed)
    with Seeded(seed):
        model = _model(arm, dataset, x.shape[1], depth, split).to(where)
    chosen = pairs_at_distance(split.train, depth, pairs, seed=seed) if pairs else None
    decay = SETTINGS[dataset].weight_decay if arm in TWINS else 0.0
    x = x.to(next(model.parameters()))
    result = train_links(model, x, split, weight_decay=decay, pairs=chosen, seed=seed, **options)
    labels = {"arm": arm, "seed": seed, "test_auc": result.test_auc, "best_epoch": result.best_epoch}
    return result.history.assign(**labels)[[*labels, *result.history]]


def attempt(dataset: str, arm: str, seed: int = 0, *, max_epochs: int = 2000) -> pd.DataFrame:
    """Train two-layer HGCN with one change, to see whether that explains a gap to its published score.

    The arms are ``"unchanged"``, ``"patience 500"``, ``"features as given"`` and, for Airport,
    ``"true degrees"``, which leaks the held-out edges. ``linked_auc`` scores only the test pairs whose two
    nodes both have a training edge, and ``stranded`` is the share of test edges that this leaves out.
    """
    x, split = link_task(dataset, seed)
    if arm == "features as given":
        x = _data(dataset).x
    elif arm == "true degrees":
        x[:, 5:11] = torch.eye(6)[np.minimum(as_graph(_data(dataset)).degrees, 5)]
    with Seeded(seed):
        model = _model("HGCN", dataset, x.shape[1], 2, split)
    patience = 500 if arm == "patience 500" else 100
    result = train_links(model, x, split, patience=patience, max_epochs=max_epochs, seed=seed)
    linked, half = (split.train.degrees[split.test] > 0).all(1), len(split.test) // 2
    scores = link_logits(model, model(x, split.train.to_pyg().edge_index), split.test[linked]).detach()
    row = {"arm": arm, "seed": seed, "test_auc": result.test_auc, "best_epoch": result.best_epoch}
    row |= {"linked_auc": roc_auc(scores, linked[:half].sum()), "stranded": 1 - linked[:half].mean()}
    return pd.DataFrame([row])
