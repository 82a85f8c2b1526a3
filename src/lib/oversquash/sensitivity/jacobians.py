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
    """Measure how much one node's output depends on each node's input.

    This takes one backward pass for each output feature, whatever the number of nodes.

    Parameters
    ----------
    model : callable
        Maps node features and an ``edge_index`` to one row for each node. A ``torch.nn.Module`` is measured
        in evaluation mode, so without dropout, and is left as it was. A plain function is refused if it
        calls a module that is in training mode.
    x : torch.Tensor
        The node features at which to differentiate.
    edge_index : torch.Tensor
        PyG's arcs, from source to target.
    target : int
        The position of the node whose output is watched.

    Returns
    -------
    numpy.ndarray
        For every node s, the spectral norm of ∂ ``model(x, edge_index)[target]`` / ∂ ``x[s]``.

    See Also
    --------
    jacobian_norms_from : For one source and every target.
    jacobian_blocks : The matrices themselves, for chosen pairs.
    influence : The graph's own share of these norms.

    Notes
    -----
    Chapter :doc:`1 </book/01-over-squashing>` measures over-squashing with it.

    Examples
    --------
    Two layers hear nothing from three hops away.

    >>> import torch
    >>> import oversquash as osq
    >>> from oversquash.sensitivity import jacobian_norms, orthogonal_gcn
    >>> edge_index = osq.as_graph([(0, 1), (1, 2), (2, 3)]).to_pyg().edge_index
    >>> model = orthogonal_gcn(4, layers=2, activation=None)
    >>> jacobian_norms(model, torch.ones(4, 4), edge_index, target=0).round(3)
    array([0.417, 0.34 , 0.136, 0.   ], dtype=float32)
    """
    import torch

    x = x.detach().requires_grad_()
    with evaluating(model), torch.enable_grad():
        output = model(x, edge_index)[target].reshape(-1)
        return _spectral_norms([torch.autograd.grad(value, x, retain_graph=True)[0] for value in output])


def jacobian_norms_from(model: Model, x: Tensor, edge_index: Tensor, source: int) -> np.ndarray:
    """Measure how much each node's output depends on one node's input.

    This takes one pass for each input feature, whatever the number of nodes. The model must be twice
    differentiable by autograd.

    Parameters
    ----------
    model : callable
        Maps node features and an ``edge_index`` to one row for each node. A ``torch.nn.Module`` is measured
        in evaluation mode, so without dropout, and is left as it was. A plain function is refused if it
        calls a module that is in training mode.
    x : torch.Tensor
        The node features at which to differentiate.
    edge_index : torch.Tensor
        PyG's arcs, from source to target.
    source : int
        The position of the node whose input is changed.

    Returns
    -------
    numpy.ndarray
        For every node t, the spectral norm of ∂ ``model(x, edge_index)[t]`` / ∂ ``x[source]``.

    See Also
    --------
    jacobian_norms : For one target and every source.

    Notes
    -----
    Chapter :doc:`1 </book/01-over-squashing>` introduces these Jacobians.

    Examples
    --------
    In two layers, the last node of a path does not reach the first.

    >>> import torch
    >>> import oversquash as osq
    >>> from oversquash.sensitivity import jacobian_norms_from, orthogonal_gcn
    >>> edge_index = osq.as_graph([(0, 1), (1, 2), (2, 3)]).to_pyg().edge_index
    >>> model = orthogonal_gcn(4, layers=2, activation=None)
    >>> jacobian_norms_from(model, torch.ones(4, 4), edge_index, source=3).round(3)
    array([0.   , 0.136, 0.34 , 0.417], dtype=float32)
    """
    import torch

    x = x.detach().requires_grad_()
    with evaluating(model), torch.enable_grad():
        output = model(x, edge_index)
        # A backward pass is linear in its seed, so differentiating it by the seed runs the Jacobian forwards.
        seed = torch.zeros_like(output, requires_grad=True)
        pulled = torch.autograd.grad(output, x, seed, create_graph=True)[0][source].reshape(-1)
        return _spectral_norms([torch.autograd.grad(value, seed, retain_graph=True)[0] for value in pulled])


def orthogonal_gcn(width: int, layers: int, *, seed: int = 0, activation: str | None = "relu") -> Module:
    """Return PyG's ``GCN`` with random orthogonal weights, so that every layer has spectral norm 1.

    Parameters
    ----------
    width : int
        The number of features in the input and in every layer.
    layers : int
        The number of layers.
    seed : int, default 0
        The seed of the weights. PyTorch's global generator is left alone.
    activation : str or None, default "relu"
        PyG's name for the activation between layers, or None for a linear model.

    Returns
    -------
    torch_geometric.nn.GCN
        The untrained model.

    See Also
    --------
    jacobian_norms : Measures it.
    influence : What its Jacobians' norms are without an activation.

    Notes
    -----
    Chapter :doc:`1 </book/01-over-squashing>` uses such weights to see the graph's effect on its own.

    Examples
    --------
    >>> import torch
    >>> from oversquash.sensitivity import orthogonal_gcn
    >>> model = orthogonal_gcn(8, layers=3)
    >>> [round(torch.linalg.matrix_norm(conv.lin.weight, 2).item(), 3) for conv in model.convs]
    [1.0, 1.0, 1.0]
    """
    import torch
    from torch_geometric.nn import GCN

    from oversquash._seeded import Seeded

    width, layers = whole(width, "width", 1), whole(layers, "layers", 1)
    with Seeded(whole(seed, "seed")):
        model = GCN(width, width, layers, act=activation)
        for conv in model.convs:
            torch.nn.init.orthogonal_(conv.lin.weight)
    return model
