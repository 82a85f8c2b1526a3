"""One round of message passing over a whole graph, prepared once and then reused by every layer."""

from collections.abc import Callable
from typing import Protocol

from torch import Tensor
from torch_geometric.utils import add_remaining_self_loops

from oversquash._checks import choose
from oversquash.sensitivity.sparse import Features, SparseMatrix, dense_form

# Sums one message for each arc, given the arcs, the rows of their sources and targets, and their weights.
ArcSum = Callable[[Tensor, tuple[Tensor, Tensor], Tensor], Tensor]


class Aggregator(Protocol):
    """What a layer needs of a graph: a :class:`Hop`, or one of the corridors' stand-ins for it."""

    normalisation: str

    def aggregate(self, x: Tensor, along: ArcSum | None = None) -> tuple[Tensor, Tensor]:
        """Do as :meth:`Hop.aggregate` does."""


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
        self,
        edge_index: Tensor,
        x: Features,
        normalisation: str = "symmetric",
        edge_weight: Tensor | None = None,
    ) -> None:
        x = dense_form(x)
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
        total = self.matrix @ x if along is None else along(self.arcs, (x, x), self.weights)
        return total, x


def as_hop(
    edge_index: Tensor | Aggregator, x: Features, normalisation: str, edge_weight: Tensor | None = None
) -> Aggregator:
    """Prepare an ``edge_index``, or check that a prepared one suits the model."""
    if isinstance(edge_index, Tensor):
        return Hop(edge_index, x, normalisation, edge_weight)
    if getattr(edge_index, "normalisation", None) != normalisation or edge_weight is not None:
        raise ValueError(f"Pass an edge_index, or a Hop with the normalisation {normalisation!r} alone.")
    return edge_index
