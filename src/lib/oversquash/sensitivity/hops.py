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
    """A graph's arcs with self-loops, weighted by Â.

    The models of :mod:`oversquash.riemannian` take one in place of an ``edge_index``, which spares them the
    normalisation at every call.

    Parameters
    ----------
    edge_index : torch.Tensor
        PyG's arcs, from source to target.
    x : torch.Tensor
        The node features, for their number, type and device.
    normalisation : {"symmetric", "rows"}, default "symmetric"
        ``"symmetric"`` divides by the root of both ends' degrees, as ``GCNConv`` does. ``"rows"`` divides by
        the target's degree.
    edge_weight : torch.Tensor, optional
        A constant weight for each arc.

    Attributes
    ----------
    arcs : torch.Tensor
        The ``edge_index``, with a self-loop at every node.
    weights : torch.Tensor
        Each arc's entry of Â.

    See Also
    --------
    oversquash.sensitivity.normalised_adjacency : The symmetric Â of a simple graph, in SciPy.

    Notes
    -----
    Chapter :doc:`12 </book/12-sensitivity>` describes the two networks that normalise by rows.

    Examples
    --------
    By rows, each node takes the mean of itself and its neighbours.

    >>> import torch
    >>> from oversquash.sensitivity.hops import Hop
    >>> edge_index = torch.tensor([[0, 1, 1, 2], [1, 0, 2, 1]])
    >>> x = torch.tensor([[6.0], [0.0], [0.0]])
    >>> total, _ = Hop(edge_index, x, "rows").aggregate(x)
    >>> total.ravel()
    tensor([3., 2., 0.])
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
        """Pass one round of messages.

        Parameters
        ----------
        x : torch.Tensor
            One row for each node.
        along : callable, optional
            Sums messages of its own, given the arcs, the pair ``(x, x)`` of their sources' and targets' rows,
            and the weights. By default a message is its source's row.

        Returns
        -------
        total : torch.Tensor
            Each node's weighted sum of the messages that it receives.
        own : torch.Tensor
            Each node's own row. A layer must use this and not ``x``, if it is to run on corridors.
        """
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
