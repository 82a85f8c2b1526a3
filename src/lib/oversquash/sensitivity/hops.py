"""One round of message passing over a whole graph, prepared once and then reused by every layer."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import embedding_bag
from torch_geometric.utils import add_remaining_self_loops

from oversquash._checks import choose

# Sums one message for each arc, given the arcs, the rows of their sources and targets, and their weights.
ArcSum = Callable[[Tensor, tuple[Tensor, Tensor], Tensor], Tensor]


class _Product(torch.autograd.Function):
    """A sparse matrix times a dense one. PyTorch's own sorts the transpose afresh in each backward pass."""

    @staticmethod
    def forward(
        context: Any, dense: Tensor, matrix: tuple[Tensor, ...], transpose: tuple[Tensor, ...]
    ) -> Tensor:
        context.matrices = transpose, matrix
        columns, starts, values = matrix
        return embedding_bag(
            columns, dense.detach().contiguous(), starts, mode="sum", per_sample_weights=values
        )

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None, None]:
        return _Product.apply(gradients[0], *context.matrices), None, None


class SparseMatrix:
    """A constant sparse matrix that multiplies dense ones, with ``@``."""

    def __init__(self, rows: Tensor, columns: Tensor, values: Tensor, shape: tuple[int, ...]) -> None:
        def by_rows(rows: Tensor, columns: Tensor, count: int) -> tuple[Tensor, ...]:
            rows, order = rows.sort(stable=True)
            return columns[order], torch.searchsorted(rows, torch.arange(count).to(rows)), values[order]

        self.shape = shape
        self.halves = by_rows(rows, columns, shape[0]), by_rows(columns, rows, shape[1])

    def __matmul__(self, dense: Tensor) -> Tensor:
        return _Product.apply(dense, *self.halves)


class SparseFeatures(SparseMatrix):
    """Node features that are mostly zero, such as word counts."""

    def __init__(self, x: Tensor) -> None:
        rows, columns = x.nonzero(as_tuple=True)
        super().__init__(rows, columns, x[rows, columns], tuple(x.shape))
        self.dense, self.squared = x, x.square().sum(-1, keepdim=True)


def packed(x: Tensor) -> Any:
    """Return constant features in the form that multiplies fastest."""
    return SparseFeatures(x) if x.shape[1] > 64 and x.count_nonzero() < x.numel() / 5 else x


class Hop:
    """A graph's arcs with self-loops, weighted by Â. The models take one in place of an ``edge_index``.

    Parameters
    ----------
    edge_index
        PyG's arcs, from source to target.
    x
        The node features, for their number, type and device.
    normalisation
        ``"symmetric"`` divides by the root of both ends' degrees, as ``GCNConv`` does. ``"rows"`` divides by
        the target's degree.
    edge_weight
        A constant weight for each arc.
    """

    def __init__(
        self, edge_index: Tensor, x: Any, normalisation: str = "symmetric", edge_weight: Tensor | None = None
    ) -> None:
        x = x.dense if isinstance(x, SparseFeatures) else x
        if edge_index.ndim != 2 or len(edge_index) != 2:
            raise ValueError(f"An edge_index has the shape (2, edges), not {tuple(edge_index.shape)}.")
        if edge_index.numel() and not 0 <= edge_index.min() <= edge_index.max() < len(x):
            raise ValueError(
                f"The edge_index names nodes outside 0 to {len(x) - 1}, the rows of the features."
            )
        if edge_weight is not None and edge_weight.requires_grad:
            raise ValueError("Edge weights are constants here. Pass edge_weight.detach().")
        weights = x.new_ones(edge_index.shape[1]) if edge_weight is None else edge_weight.to(x)
        self.arcs, weights = add_remaining_self_loops(edge_index.long(), weights, 1.0, len(x))
        sources, targets = self.arcs
        degrees = x.new_zeros(len(x)).index_add_(0, targets, weights)
        self.normalisation = choose(normalisation, ("symmetric", "rows"), "normalisation")
        other = sources if self.normalisation == "symmetric" else targets
        self.weights = weights * (degrees[targets] * degrees[other]).rsqrt()
        self.matrix = SparseMatrix(targets, sources, self.weights, (len(x), len(x)))

    def aggregate(self, x: Tensor, along: ArcSum | None = None) -> tuple[Tensor, Tensor]:
        """Return each node's weighted sum of its neighbours' rows, or of their messages, and its own row."""
        return self.matrix @ x if along is None else along(self.arcs, (x, x), self.weights), x


def as_hop(edge_index: Any, x: Any, normalisation: str, edge_weight: Tensor | None = None) -> Any:
    """Prepare an ``edge_index``, or check that a prepared one suits the model."""
    if isinstance(edge_index, Tensor):
        return Hop(edge_index, x, normalisation, edge_weight)
    if getattr(edge_index, "normalisation", None) != normalisation or edge_weight is not None:
        raise ValueError(f"Pass an edge_index, or a Hop with the normalisation {normalisation!r} alone.")
    return edge_index
