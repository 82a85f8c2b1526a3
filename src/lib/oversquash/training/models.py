"""The GCN as a plain PyG model. The compiled back ends are tested against it."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor
from torch.nn import functional
from torch_geometric.nn import GCNConv, global_mean_pool


class GCN(torch.nn.Module):
    """``GCNConv`` layers, with ReLU and then dropout after each but the last.

    Parameters
    ----------
    sizes
        The number of features, each hidden width, and the number of classes.
    dropout
        The probability of dropping a hidden unit.
    cached
        Whether the graph is the same at every call, so that it need be normalised only once.
    """

    def __init__(self, sizes: Sequence[int], dropout: float = 0.5, *, cached: bool = False) -> None:
        super().__init__()
        self.convs = torch.nn.ModuleList(GCNConv(a, b, cached=cached) for a, b in pairwise(sizes))
        self.dropout = dropout

    def forward(
        self, x: Tensor, edge_index: Tensor, batch: Tensor | None = None, edge_weight: Tensor | None = None
    ) -> Tensor:
        """Return the logits of each node or, given PyG's ``batch`` vector, their mean over each graph."""
        *hidden, last = self.convs
        for conv in hidden:
            x = functional.dropout(conv(x, edge_index, edge_weight).relu(), self.dropout, self.training)
        x = last(x, edge_index, edge_weight)
        return x if batch is None else global_mean_pool(x, batch)
