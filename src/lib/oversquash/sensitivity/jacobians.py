"""Jacobians of any message-passing model, by automatic differentiation."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from oversquash._checks import whole
from oversquash.sensitivity.evaluation import evaluating

if TYPE_CHECKING:
    from torch import Tensor
    from torch.nn import Module


# From the node features and an edge_index to one row for each node.
Model: TypeAlias = "Callable[[Tensor, Tensor], Tensor]"


def _spectral_norms(slices: list[Tensor]) -> np.ndarray:
    """Stack one row or column of every node's Jacobian block at a time, and take the blocks' norms."""
    import torch

    blocks = torch.stack(slices, dim=1).detach().reshape(len(slices[0]), len(slices), -1)
    reached = blocks.flatten(1).any(dim=1)
    norms = blocks.new_zeros(len(blocks))
    norms[reached] = torch.linalg.matrix_norm(blocks[reached], ord=2)
    return norms.cpu().numpy()


def jacobian_norms(model: Model, x: Tensor, edge_index: Tensor, target: int) -> np.ndarray:
    """Return, for every node s, the spectral norm of ∂ ``model(x, edge_index)[target]`` / ∂ ``x[s]``.

    This takes one backward pass for each output feature, whatever the number of nodes.

    Parameters
    ----------
    model
        Maps node features and an ``edge_index`` to one row for each node. A ``torch.nn.Module`` is measured
        in evaluation mode, so without dropout, and is left as it was. A plain function is refused if it
        calls a module that is in training mode.
    x, edge_index
        The input at which to differentiate.
    target
        The position of the node whose output is watched.
    """
    import torch

    x = x.detach().requires_grad_()
    with evaluating(model), torch.enable_grad():
        output = model(x, edge_index)[target].reshape(-1)
        return _spectral_norms([torch.autograd.grad(value, x, retain_graph=True)[0] for value in output])


def jacobian_norms_from(model: Model, x: Tensor, edge_index: Tensor, source: int) -> np.ndarray:
    """Like :func:`jacobian_norms`, but for one source and every target: one pass for each input feature."""
    import torch

    x = x.detach().requires_grad_()
    with evaluating(model), torch.enable_grad():
        output = model(x, edge_index)
        # A backward pass is linear in its seed, so differentiating it by the seed runs the Jacobian forwards.
        seed = torch.zeros_like(output, requires_grad=True)
        pulled = torch.autograd.grad(output, x, seed, create_graph=True)[0][source].reshape(-1)
        return _spectral_norms([torch.autograd.grad(value, seed, retain_graph=True)[0] for value in pulled])


def orthogonal_gcn(width: int, layers: int, *, seed: int = 0, activation: str | None = "relu") -> Module:
    """Return PyG's ``GCN`` with random orthogonal weights, so that every layer has spectral norm 1."""
    import torch
    from torch_geometric.nn import GCN

    from oversquash._seeded import Seeded

    width, layers = whole(width, "width", 1), whole(layers, "layers", 1)
    with Seeded(whole(seed, "seed")):
        model = GCN(width, width, layers, act=activation)
        for conv in model.convs:
            torch.nn.init.orthogonal_(conv.lin.weight)
    return model
