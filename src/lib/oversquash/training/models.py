"""The GCN as a plain PyG model. The compiled back ends are tested against it."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor
from torch.nn import functional
from torch_geometric.nn import GCNConv, global_mean_pool


class GCN(torch.nn.Module):
    """A stack of ``GCNConv`` layers, with ReLU and then dropout after each but the last.

    Parameters
    ----------
    sizes : sequence of int
        The number of features, each hidden width, and the number of classes.
    dropout : float, default 0.5
        The probability of dropping a hidden unit.
    cached : bool, default False
        Whether the graph is the same at every call, so that it need be normalised only once.

    See Also
    --------
    oversquash.train_gcn : Trains this model, by default in compiled code.

    Notes
    -----
    Chapter :doc:`8 </book/08-distributions>` describes the experiment that this is the model of.

    Examples
    --------
    >>> import oversquash as osq
    >>> from oversquash.training.models import GCN
    >>> data = osq.datasets.planted_partition(100, classes=3, features=16)
    >>> model = GCN([16, 64, 3])
    >>> model(data.x, data.edge_index).shape
    torch.Size([100, 3])
    """

    def __init__(self, sizes: Sequence[int], dropout: float = 0.5, *, cached: bool = False) -> None:
        super().__init__()
        self.convs = torch.nn.ModuleList(GCNConv(a, b, cached=cached) for a, b in pairwise(sizes))
        self.dropout = dropout

    def forward(
        self, x: Tensor, edge_index: Tensor, batch: Tensor | None = None, edge_weight: Tensor | None = None
    ) -> Tensor:
        """Compute the logits of each node, or of each graph.

        Parameters
        ----------
        x : torch.Tensor
            One row of features for each node.
        edge_index : torch.Tensor
            PyG's arcs, from source to target.
        batch : torch.Tensor, optional
            The number of each node's graph.
        edge_weight : torch.Tensor, optional
            A weight for each arc.

        Returns
        -------
        torch.Tensor
            One row for each node or, given ``batch``, their mean over each graph.
        """
        *hidden, last = self.convs
        for conv in hidden:
            x = functional.dropout(conv(x, edge_index, edge_weight).relu(), self.dropout, self.training)
        x = last(x, edge_index, edge_weight)
        return x if batch is None else global_mean_pool(x, batch)
