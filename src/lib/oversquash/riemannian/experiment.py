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

    Parameters
    ----------
    dataset : {"Disease", "Airport", "PubMed", "Cora"}
        The benchmark. It is downloaded if need be.
    seed : int, default 0
        The seed of the split.

    Returns
    -------
    x : torch.Tensor
        One row of features for each node.
    split : LinkSplit
        With 5% of the edges held out for validation, and 10% for the test.

    See Also
    --------
    run : Trains a model on this task.
    oversquash.riemannian.split_links : Splits any graph.

    Notes
    -----
    Chapter :doc:`12 </book/12-sensitivity>` uses these four tasks, as Balla [1]_ does.

    References
    ----------
    .. [1] J. Balla (2023). Over-Squashing in Riemannian Graph Neural Networks. Second Learning on Graphs
       Conference.

    Examples
    --------
    This needs the files of Airport.

    >>> from oversquash.riemannian.experiment import link_task
    >>> x, split = link_task("Airport")  # doctest: +SKIP
    >>> x.shape  # doctest: +SKIP
    torch.Size([3188, 12])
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
    """Train one model of Balla's experiment, and measure its sensitivity as it trains.

    Parameters
    ----------
    dataset : {"Disease", "Airport", "PubMed", "Cora"}
        The benchmark. It is downloaded if need be.
    arm : str
        ``"GCN"`` or ``"HGCN"``, which Balla [1]_ compares, or another key of this module's ``TWINS``. Or a
        space and a base point for her equation (1), such as ``"hyperbolic, node"``. The spaces are
        ``"Euclidean"``, ``"hyperbolic"``, ``"spherical"``, ``"warped"`` and ``"matched"``, which takes its k
        and K from the training graph.
    seed : int, default 0
        Seeds the split, the pairs and the weights, which arms with the same seed share.
    depth : int, default 6
        The number of layers.
    pairs : int, default 100
        How many pairs to measure, each ``depth`` hops apart in the training graph. It may be 0.
    device : str, default "cpu"
        Where PyTorch works: ``"cpu"``, ``"cuda"`` or ``"cuda:1"``. ``"auto"`` is the CPU.
    **options
        The ``lr``, ``patience``, ``max_epochs`` and ``every`` of :func:`~oversquash.riemannian.train_links`.

    Returns
    -------
    pandas.DataFrame
        One row for each epoch: ``arm``, ``seed``, the run's ``test_auc`` and ``best_epoch``, and then the
        columns of its history.

    See Also
    --------
    link_task : The data.
    oversquash.riemannian.train_links : Trains any model on any graph.

    Notes
    -----
    Chapter :doc:`12 </book/12-sensitivity>` draws these runs.

    References
    ----------
    .. [1] J. Balla (2023). Over-Squashing in Riemannian Graph Neural Networks. Second Learning on Graphs
       Conference.

    Examples
    --------
    This needs the files of Disease.

    >>> from oversquash.riemannian.experiment import run
    >>> table = run("Disease", "HGCN", depth=2, pairs=10, max_epochs=2)  # doctest: +SKIP
    >>> table.epoch.tolist()  # doctest: +SKIP
    [0, 1, 2]
    >>> print((table.riemannian_mean > 0).all())  # doctest: +SKIP
    True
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
