"""Link prediction by distance, with HGCN's protocol."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
import torch
from numpy.typing import ArrayLike
from scipy.stats import rankdata
from torch import Tensor
from torch.nn.functional import softplus

from oversquash._checks import whole
from oversquash._seeded import Seeded
from oversquash.graph import Graph, as_graph
from oversquash.graph.core import pair_keys
from oversquash.graph.kinds import GraphLike
from oversquash.graph.sampling import count_non_edges, random_non_edges
from oversquash.riemannian.hgcn import HGCN, EuclideanGCN
from oversquash.riemannian.layers import Encoder, RiemannianGCN
from oversquash.sensitivity.blocks import in_frames
from oversquash.sensitivity.corridors import Corridors
from oversquash.sensitivity.hops import Hop
from oversquash.sensitivity.pairs import checked_pairs
from oversquash.sensitivity.replay import is_replayable
from oversquash.sensitivity.sparse import Features, dense_form, fastest_form
from oversquash.training._torch.loop import fit

RADIUS, TEMPERATURE = 2.0, 1.0  # of the Fermi-Dirac decoder


@dataclass(frozen=True)
class LinkSplit:
    """A training graph, and the pairs of nodes that are held out.

    Attributes
    ----------
    train : Graph
        All the nodes, and the edges that are not held out.
    validation : numpy.ndarray
        One row of two node positions for each pair: edges in the first half, and non-edges in the second.
    test : numpy.ndarray
        Other pairs, laid out in the same way.

    See Also
    --------
    split_links : Makes one.
    train_links : Trains on one.

    Notes
    -----
    Chapter :doc:`12 </book/12-sensitivity>` trains on such splits.

    Examples
    --------
    >>> import numpy as np
    >>> import oversquash as osq
    >>> from oversquash.riemannian import split_links
    >>> graph = osq.datasets.karate_club()
    >>> edges, non_edges = np.split(split_links(graph).validation, 2)
    >>> [graph.has_edge(u, v) for u, v in edges], [graph.has_edge(u, v) for u, v in non_edges]
    ([True, True, True], [False, False, False])
    """

    train: Graph
    validation: np.ndarray
    test: np.ndarray


class LinkRun(NamedTuple):
    """A trained model's scores at its best epoch on validation, and one row for each epoch.

    Parameters
    ----------
    val_auc : float
        The best ROC AUC on the validation pairs.
    test_auc : float
        The ROC AUC on the test pairs at that epoch.
    best_epoch : int
        The first epoch with that score. Epoch 0 is before training.
    history : pandas.DataFrame
        The columns that :func:`train_links` describes.

    See Also
    --------
    train_links : Returns one.

    Notes
    -----
    Chapter :doc:`12 </book/12-sensitivity>` draws such histories.

    Examples
    --------
    >>> import oversquash as osq
    >>> from oversquash.riemannian import HGCN, split_links, train_links
    >>> data = osq.datasets.planted_partition(100)
    >>> run = train_links(HGCN(data.num_features), data.x, split_links(data), max_epochs=3)
    >>> run.history.epoch.tolist()
    [0, 1, 2, 3]
    >>> print(run.val_auc == run.history.val_auc[run.best_epoch])
    True
    """

    val_auc: float
    test_auc: float
    best_epoch: int
    history: pd.DataFrame


def split_links(graph: GraphLike, *, validation: float = 0.05, test: float = 0.1, seed: int = 0) -> LinkSplit:
    """Hold out shares of the edges, each with as many non-edges.

    No pair is held out twice. The training graph may fall apart, and a node may lose all its edges.

    Parameters
    ----------
    graph : graph-like
        Anything that :func:`~oversquash.as_graph` takes.
    validation : float, default 0.05
        The share of the edges to validate on. Their number is rounded down.
    test : float, default 0.1
        The share to test on.
    seed : int, default 0
        The seed of the draws.

    Returns
    -------
    LinkSplit
        The training graph and the two sets of pairs.

    Raises
    ------
    ValueError
        If a part would have no edge, or the graph has too few non-edges.

    See Also
    --------
    train_links : Trains on the result.

    Notes
    -----
    Chapter :doc:`12 </book/12-sensitivity>` trains on such splits.

    Examples
    --------
    Of 78 edges, 3 and 7 are held out.

    >>> import oversquash as osq
    >>> from oversquash.riemannian import split_links
    >>> split = split_links(osq.datasets.karate_club())
    >>> split.train.num_edges, len(split.validation), len(split.test)
    (68, 6, 14)
    """
    graph, rng = as_graph(graph), np.random.default_rng(seed)
    val_count, test_count = int(validation * graph.num_edges), int(test * graph.num_edges)
    held = val_count + test_count
    if min(val_count, test_count, graph.num_edges - held) < 1:
        shares = f"{validation:g} and {test:g}"
        raise ValueError(f"Holding out {shares} of {graph.num_edges} edges leaves a part with no edge.")
    if count_non_edges(graph) < 2 * held:
        raise ValueError(f"The graph is too dense: holding out {held} edges needs {2 * held} non-edges.")
    edges = rng.permutation(graph.edges).astype(np.int64)
    absent = np.empty((0, 2), np.int64)
    while len(absent) < held:
        drawn = np.concatenate([absent, random_non_edges(graph, held, rng)])
        _, distinct = np.unique(pair_keys(*drawn.T), return_index=True)
        absent = drawn[distinct]
    absent = rng.permutation(absent)
    return LinkSplit(
        train=Graph(edges[held:, 0], edges[held:, 1], graph.labels),
        validation=np.concatenate([edges[:val_count], absent[:val_count]]),
        test=np.concatenate([edges[val_count:held], absent[val_count:held]]),
    )


def link_logits(model: Encoder, points: Tensor, pairs: np.ndarray) -> Tensor:
    """Return the Fermi-Dirac decoder's log-odds, (2 − d²)/1, that each row of ``pairs`` is an edge."""
    columns = torch.as_tensor(np.array(pairs.T, np.int64, order="C"), device=points.device)
    return (RADIUS - model.squared_distances(points, columns)) / TEMPERATURE


def roc_auc(scores: Tensor, edges: int | None = None) -> float:
    """Return the chance that one of the first ``edges`` scores (by default half) beats one of the others."""
    edges = len(scores) // 2 if edges is None else edges
    wins = rankdata(scores.cpu().numpy())[:edges].sum() - edges * (edges + 1) / 2  # a tie counts a half
    return float(wins / (edges * (len(scores) - edges)))


def _sensitivities(model: Encoder, x: Features, corridors: Corridors) -> tuple[Tensor, dict[str, float]]:
    """Return the model's points, and the history's columns on the corridors' pairs."""
    points, record = corridors.record(model, x)
    blocks, outputs = corridors.blocks(model, x, record).double(), points[corridors.targets]
    if model.takes_points:
        inputs = dense_form(x)[corridors.sources].double()
    else:  # a square root of B Bᵀ stands in for a block B that may be very wide
        values, vectors = torch.linalg.eigh(blocks @ blocks.mT)
        inputs, blocks = None, vectors * values.clamp_min(0).sqrt().unsqueeze(1)
    row = {"radius": model.space.log(outputs).norm(dim=-1).mean().item()}
    by_norm = {"coordinates": blocks, "riemannian": in_frames(model, blocks, inputs, outputs.double())}
    for name, matrices in by_norm.items():
        norms = torch.linalg.matrix_norm(matrices, 2)
        row[f"{name}_min"] = norms.min().item()
        row[f"{name}_mean"] = norms.mean().item()
        row[f"{name}_max"] = norms.max().item()
    return points, row


def _ignores_training_mode(model: Encoder) -> bool:
    """Tell whether a model is known to compute the same in training as in evaluation."""
    if type(model) is HGCN or type(model) is EuclideanGCN:
        return model.dropout == 0
    if type(model) is RiemannianGCN:
        return not any(isinstance(conv.act, torch.nn.Module) for conv in model.convs)
    return False


def _diverged(epoch: int) -> FloatingPointError:
    return FloatingPointError(f"Training diverged at epoch {epoch}. Try a smaller lr.")


class _LinkPrediction:
    """The objective: tell training edges from fresh non-edges. Each validation adds a row to ``history``."""

    def __init__(
        self, model: Encoder, x: Tensor, split: LinkSplit, pairs: np.ndarray | None, every: int, seed: int
    ) -> None:
        self.model, self.split, self.every = model, split, every
        self.features = x if model.takes_points else fastest_form(x)
        self.hop = Hop(split.train.to_pyg().edge_index.to(x.device), x, model.normalisation)
        self.corridors = None if pairs is None else Corridors(self.hop, pairs, model.depth)
        self.rng, self.draws = np.random.default_rng(seed), Seeded(seed)
        # Without dropout, a step can start from the points that were just validated, which saves a pass.
        self.reuses_points = _ignores_training_mode(model)
        self.validated_points: Tensor | None = None
        self.last_loss = np.nan
        self.history: list[dict[str, float]] = []

    def losses(self, epoch: int) -> Iterator[Tensor]:
        points, self.validated_points = self.validated_points, None
        if points is None:
            with self.draws:
                points = self.model.train()(self.features, self.hop)
        graph = self.split.train
        pairs = np.concatenate([graph.edges, random_non_edges(graph, graph.num_edges, self.rng)])
        present, absent = link_logits(self.model, points, pairs).chunk(2)
        loss = softplus(-present).mean() + softplus(absent).mean()
        self.last_loss = loss.item()
        yield loss

    def validate(self, epoch: int) -> float:
        self.model.eval()
        measured: dict[str, float] = {}
        if self.corridors is not None and epoch % self.every == 0:
            with torch.no_grad():
                points, measured = _sensitivities(self.model, self.features, self.corridors)
        elif self.reuses_points:
            points = self.validated_points = self.model(self.features, self.hop)
        else:
            points = self.points()
        if not points.isfinite().all():
            raise _diverged(epoch)
        auc = self.auc(points, self.split.validation)
        self.history.append({"epoch": epoch, "loss": self.last_loss, "val_auc": auc} | measured)
        return auc

    @torch.no_grad()
    def points(self) -> Tensor:
        return self.model(self.features, self.hop)

    @torch.no_grad()
    def auc(self, points: Tensor, held_out: np.ndarray) -> float:
        return roc_auc(link_logits(self.model, points, held_out))


def train_links(
    model: Encoder,
    x: Tensor,
    split: LinkSplit,
    *,
    lr: float = 0.01,
    weight_decay: float = 0.0,
    patience: int | None = 100,
    max_epochs: int = 5000,
    pairs: ArrayLike | Tensor | None = None,
    every: int = 1,
    seed: int = 0,
) -> LinkRun:
    """Train a model to put linked nodes close together, and leave it with its best weights on validation.

    Messages pass along training edges only. Each epoch is one step of Adam on all of them and on as many
    fresh pairs that the *training* graph does not join. A held-out edge can be drawn as such a pair:
    sparing it would tell the model where it is. Everything runs on the device of ``x`` and the model.

    Parameters
    ----------
    model : HGCN, EuclideanGCN or RiemannianGCN
        It is trained in place, and left in evaluation mode.
    x : torch.Tensor
        The nodes' features, or their points if the model takes points.
    split : LinkSplit
        The result of :func:`split_links`.
    lr : float, default 0.01
        Adam's learning rate.
    weight_decay : float, default 0.0
        The L2 penalty on every parameter.
    patience : int or None, default 100
        Stop after so many epochs without a better validation ROC AUC, or never.
    max_epochs : int, default 5000
        Stop after so many epochs at the latest.
    pairs : array-like of int, optional
        Rows ``(target, source)`` of node positions, whose sensitivity is measured as the model trains.
    every : int, default 1
        Measure the pairs at every so many epochs. The other rows of the history hold NaN for them.
    seed : int, default 0
        Seeds the dropout and the drawn non-edges.

    Returns
    -------
    LinkRun
        Its ``history`` has ``epoch`` (0 is before training), ``loss`` and ``val_auc``. With ``pairs`` it also
        has the ``min``, ``mean`` and ``max`` of their blocks' spectral norms, as ``coordinates_mean``,
        ``riemannian_mean`` and so on, and ``radius``, the targets' mean distance from the pole.

    Raises
    ------
    FloatingPointError
        If training diverges.

    See Also
    --------
    split_links : Holds out the edges.
    oversquash.sensitivity.pairs_at_distance : Draws pairs to measure.

    Notes
    -----
    Chapter :doc:`12 </book/12-sensitivity>` repeats with it the experiment of Balla [1]_.

    References
    ----------
    .. [1] J. Balla (2023). Over-Squashing in Riemannian Graph Neural Networks. Second Learning on Graphs
       Conference.

    Examples
    --------
    >>> import torch
    >>> import oversquash as osq
    >>> from oversquash.riemannian import HGCN, split_links, train_links
    >>> data = osq.datasets.planted_partition(200, 8, homophily=0.95, noise=1.0)
    >>> _ = torch.manual_seed(0)
    >>> run = train_links(HGCN(data.num_features), data.x / 4, split_links(data), max_epochs=40)
    >>> run.history.columns.tolist()
    ['epoch', 'loss', 'val_auc']
    >>> run.test_auc > 0.75
    True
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
    if pairs is not None:
        pairs = checked_pairs(pairs, len(x))
    objective = _LinkPrediction(model, x, split, pairs, every, seed)
    result = fit(
        model,
        torch.optim.Adam(model.parameters(), lr, weight_decay=weight_decay, fused=True),
        objective,
        max_epochs=max_epochs,
        patience=None if patience is None else patience - 1,  # fit waits for more than its patience
        validate_untrained=True,
        show_progress=True,
    )
    if result.diverged:
        raise _diverged(result.last_epoch)
    test_auc = objective.auc(objective.points(), split.test)
    return LinkRun(result.best_score, test_auc, result.best_epoch, pd.DataFrame(objective.history))
