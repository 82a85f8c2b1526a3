"""Link prediction by distance, with HGCN's protocol."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import torch
from scipy.stats import rankdata
from torch import Tensor
from torch.nn.functional import softplus

from oversquash._checks import whole
from oversquash._progress import progress
from oversquash._seeded import Seeded
from oversquash.graph import Graph, as_graph
from oversquash.graph.core import pair_keys
from oversquash.graph.sampling import count_non_edges, random_non_edges
from oversquash.riemannian.layers import Encoder
from oversquash.sensitivity.corridors import Corridors
from oversquash.sensitivity.hops import Hop, packed
from oversquash.sensitivity.pairs import checked_pairs, in_frames, is_replayable

RADIUS, TEMPERATURE = 2.0, 1.0  # of the Fermi-Dirac decoder


@dataclass(frozen=True)
class LinkSplit:
    """A training graph, and held-out pairs of node positions: edges in the first half, non-edges after."""

    train: Graph
    validation: np.ndarray
    test: np.ndarray


class LinkRun(NamedTuple):
    """A trained model's scores at its best epoch on validation, and one row for each epoch."""

    val_auc: float
    test_auc: float
    best_epoch: int
    history: pd.DataFrame


def split_links(graph: Any, *, validation: float = 0.05, test: float = 0.1, seed: int = 0) -> LinkSplit:
    """Hold out shares of the edges, each with as many non-edges. No pair is held out twice.

    Examples
    --------
    >>> from oversquash.datasets import karate_club
    >>> split = split_links(karate_club())
    >>> split.train.num_edges, len(split.validation), len(split.test)
    (68, 6, 14)
    """
    graph, rng = as_graph(graph), np.random.default_rng(seed)
    first, second = int(validation * graph.num_edges), int(test * graph.num_edges)
    held = first + second
    if min(first, second, graph.num_edges - held) < 1:
        shares = f"{validation:g} and {test:g}"
        raise ValueError(f"Holding out {shares} of {graph.num_edges} edges leaves a part with no edge.")
    if count_non_edges(graph) < 2 * held:
        raise ValueError(f"The graph is too dense: holding out {held} edges needs {2 * held} non-edges.")
    edges, absent = rng.permutation(graph.edges).astype(np.int64), np.empty((0, 2), np.int64)
    while len(absent) < held:
        absent = np.concatenate([absent, random_non_edges(graph, held, rng)])
        absent = absent[np.unique(pair_keys(*absent.T), return_index=True)[1]]
    absent = rng.permutation(absent)
    parts = [np.concatenate([edges[part], absent[part]]) for part in (slice(first), slice(first, held))]
    return LinkSplit(Graph(edges[held:, 0], edges[held:, 1], graph.labels), *parts)


def link_logits(model: Encoder, points: Tensor, pairs: Any) -> Tensor:
    """Return the Fermi-Dirac decoder's log-odds, (2 − d²)/1, that each row of ``pairs`` is an edge."""
    pairs = torch.as_tensor(np.array(pairs.T, np.int64, order="C"), device=points.device)
    return (RADIUS - model.squared_distances(points, pairs)) / TEMPERATURE


def roc_auc(scores: Tensor, edges: int | None = None) -> float:
    """Return the chance that one of the first ``edges`` scores (by default half) beats one of the others."""
    edges = len(scores) // 2 if edges is None else edges
    wins = rankdata(scores.cpu().numpy())[:edges].sum() - edges * (edges + 1) / 2  # a tie counts a half
    return float(wins / (edges * (len(scores) - edges)))


def _sensitivities(model: Encoder, x: Any, corridors: Corridors) -> tuple[Tensor, dict[str, float]]:
    points, record = corridors.record(model, x)
    blocks, ends = corridors.blocks(model, x, record), points[corridors.targets]
    blocks = blocks.double()
    if not model.takes_points:  # a square root of B Bᵀ stands in for a block B that may be very wide
        values, vectors = torch.linalg.eigh(blocks @ blocks.mT)
        blocks = vectors * values.clamp_min(0).sqrt().unsqueeze(1)
    inputs = x[corridors.sources].double() if model.takes_points else None
    row = {"radius": model.space.log(ends).norm(dim=-1).mean().item()}
    for name, matrices in (
        ("coordinates", blocks),
        ("riemannian", in_frames(model, blocks, inputs, ends.double())),
    ):
        norms = torch.linalg.matrix_norm(matrices, 2)
        row |= {f"{name}_{summary}": getattr(norms, summary)().item() for summary in ("min", "mean", "max")}
    return points, row


def train_links(
    model: Encoder,
    x: Tensor,
    split: LinkSplit,
    *,
    lr: float = 0.01,
    weight_decay: float = 0.0,
    patience: int | None = 100,
    max_epochs: int = 5000,
    pairs: Any = None,
    every: int = 1,
    seed: int = 0,
) -> LinkRun:
    """Train a model to put linked nodes close together, and leave it with its best weights on validation.

    Messages pass along training edges only. Each epoch is one step of Adam on all of them and on as many
    fresh pairs that the *training* graph does not join. A held-out edge can be drawn as such a pair:
    sparing it would tell the model where it is. Everything runs on the device of ``x`` and the model.

    Parameters
    ----------
    model
        An :class:`HGCN`, a :class:`EuclideanGCN` or a :class:`RiemannianGCN`.
    x, split
        The nodes' features, and the result of :func:`split_links`.
    lr, weight_decay
        Adam's rate, and the L2 penalty on every parameter.
    patience, max_epochs
        Stop after so many epochs without a better validation ROC AUC (never, if ``None``), or so many in all.
    pairs, every
        Rows ``(target, source)`` whose sensitivity is measured, at every so many epochs.
    seed
        Seeds the dropout and the drawn pairs.

    Returns
    -------
    LinkRun
        Its ``history`` has ``epoch`` (0 is before training), ``loss`` and ``val_auc``. With ``pairs`` it also
        has the ``min``, ``mean`` and ``max`` of their blocks' spectral norms, as ``coordinates_mean``,
        ``riemannian_mean`` and so on, and ``radius``, the targets' mean distance from the pole.
    """
    if len(x) != split.train.num_nodes:
        raise ValueError(f"x has {len(x)} rows, but the split is for {split.train.num_nodes} nodes.")
    if not x.isfinite().all():
        raise ValueError("The features hold a NaN or an infinity.")
    max_epochs, every, seed = whole(max_epochs, "max_epochs"), whole(every, "every", 1), whole(seed, "seed")
    if patience is not None:
        patience = whole(patience, "patience", 1)
    if pairs is not None and not is_replayable(model):
        raise ValueError(
            "pairs needs one of the library's own models, without hooks. Measure yours with jacobian_blocks."
        )
    hop = Hop(split.train.to_pyg().edge_index.to(x.device), x, model.normalisation)
    corridors = None if pairs is None else Corridors(hop, checked_pairs(pairs, len(x)), model.depth)
    features, edges = x if model.takes_points else packed(x), split.train.edges
    optimiser = torch.optim.Adam(model.parameters(), lr, weight_decay=weight_decay, fused=True)
    rng, rows, best = np.random.default_rng(seed), [], (-1.0, 0.0, 0)
    loss = torch.tensor(np.nan)
    draws = Seeded(seed)
    for epoch in progress(range(max_epochs + 1), desc="epochs"):
        measured: dict[str, float] = {}
        # Without dropout, the next step can start from the points that are scored here.
        reusable = not getattr(model, "dropout", 0)
        model.eval()
        if corridors is not None and epoch % every == 0:
            with torch.no_grad():
                (points, measured), reusable = _sensitivities(model, features, corridors), False
        else:
            with torch.set_grad_enabled(reusable):
                points = model(features, hop)
        if not points.isfinite().all():
            raise FloatingPointError(f"Training diverged at epoch {epoch}. Try a smaller lr.")
        with torch.no_grad():
            auc = roc_auc(link_logits(model, points, split.validation))
            if auc > best[0]:
                best = auc, roc_auc(link_logits(model, points, split.test)), epoch
                weights = [parameter.clone() for parameter in model.parameters()]
        rows.append({"epoch": epoch, "loss": loss.item(), "val_auc": auc} | measured)
        if epoch == max_epochs or epoch - best[2] == patience:
            break
        if not reusable:
            with draws:
                points = model.train()(features, hop)
        drawn = np.concatenate([edges, random_non_edges(split.train, len(edges), rng)])
        present, absent = link_logits(model, points, drawn).chunk(2)
        loss = softplus(-present).mean() + softplus(absent).mean()
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
    for parameter, kept in zip(model.parameters(), weights, strict=True):
        parameter.data.copy_(kept)
    return LinkRun(*best, pd.DataFrame(rows))
