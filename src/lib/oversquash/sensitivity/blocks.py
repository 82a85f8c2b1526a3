"""Exact Jacobian blocks for chosen pairs of nodes."""

from __future__ import annotations

from typing import TYPE_CHECKING, cast

import numpy as np

from oversquash._checks import choose
from oversquash.sensitivity.evaluation import evaluating
from oversquash.sensitivity.jacobians import Model
from oversquash.sensitivity.pairs import checked_pairs

if TYPE_CHECKING:
    from numpy.typing import ArrayLike
    from torch import Tensor

    from oversquash.sensitivity.replay import Replayable

NORMS = ("riemannian", "coordinates")


def in_frames(model: Model, blocks: Tensor, inputs: Tensor | None, outputs: Tensor) -> Tensor:
    """Express blocks in orthonormal frames at the pairs' input and output points, where those are curved."""
    import torch

    space = getattr(model, "space", None)
    if space is None:
        return blocks
    if inputs is not None and getattr(model, "takes_points", False):
        frames = space.from_frame(torch.eye(space.dim).to(blocks), inputs.unsqueeze(1))
        blocks = blocks @ frames.mT
    return space.to_frame(blocks.mT, outputs.unsqueeze(1)).mT


def whole_graph_blocks(
    model: Model, x: Tensor, edge_index: Tensor, pairs: np.ndarray
) -> tuple[Tensor, Tensor]:
    """Return the outputs and the blocks the plain way: one backward pass for each pair and coordinate."""
    import torch

    x = x.detach().requires_grad_()
    blocks = []
    with torch.enable_grad():
        outputs = model(x, edge_index)
        for target, source in pairs:
            gradients = (torch.autograd.grad(y, x, retain_graph=True)[0] for y in outputs[target])
            # A view of one row would keep the whole gradient in memory.
            blocks.append(torch.stack([gradient[source].clone() for gradient in gradients]))
    return outputs.detach(), torch.stack(blocks)


def _corridor_blocks(
    model: Replayable, x: Tensor, edge_index: Tensor, pairs: np.ndarray
) -> tuple[Tensor, Tensor]:
    """Return the outputs and the blocks from one pass over the graph, and then the pairs' corridors."""
    import torch

    from oversquash.sensitivity.corridors import in_batches
    from oversquash.sensitivity.hops import Hop, as_hop

    hop = cast(Hop, as_hop(edge_index, x, model.normalisation))
    blocks, record = [], None
    for corridors in in_batches(hop, pairs, model.depth):
        if record is None:
            outputs, record = corridors.record(model.forward, x)
        blocks.append(corridors.blocks(model.forward, x, record))
    return outputs, torch.cat(blocks)


def jacobian_blocks(
    model: Model, x: Tensor, edge_index: Tensor, pairs: ArrayLike | Tensor, *, norm: str = "riemannian"
) -> Tensor:
    """Return the exact derivative of each target's output by its source's input.

    For this library's models and PyG's plain ``GCN``, the cost is one forward pass, and then work on the
    nodes between each pair alone. Any other model, or one with hooks, takes one backward pass for each pair
    and output coordinate.

    Parameters
    ----------
    model : callable
        Maps ``x`` and ``edge_index`` to one row for each node. As for :func:`jacobian_norms`, it is measured
        in evaluation mode.
    x : torch.Tensor
        The node features at which to differentiate.
    edge_index : torch.Tensor
        PyG's arcs, from source to target.
    pairs : array-like of int
        One row ``(target, source)`` of node positions for each block.
    norm : {"riemannian", "coordinates"}, default "riemannian"
        With ``"riemannian"``, points of a curved space are measured in its orthonormal frame, so a block's
        spectral norm is a ratio of true lengths. ``"coordinates"`` gives what autograd sees. Features and
        flat outputs are the same either way.

    Returns
    -------
    torch.Tensor
        Of shape ``(pairs, outputs, inputs)``. ``torch.linalg.matrix_norm(blocks, 2)`` gives sensitivities.

    See Also
    --------
    pairs_at_distance : Draws the pairs.
    jacobian_norms : For one target and every source.

    Notes
    -----
    Chapter :doc:`12 </book/12-sensitivity>` explains how a hundred blocks are measured in every epoch.

    Examples
    --------
    With orthogonal weights and no activation, a block's norm is an entry of Â².

    >>> import torch
    >>> import oversquash as osq
    >>> from oversquash.sensitivity import influence, jacobian_blocks, orthogonal_gcn
    >>> edge_index = osq.as_graph([(0, 1), (1, 2), (2, 3)]).to_pyg().edge_index
    >>> model = orthogonal_gcn(4, layers=2, activation=None)
    >>> blocks = jacobian_blocks(model, torch.ones(4, 4), edge_index, [(0, 1), (0, 2)])
    >>> blocks.shape
    torch.Size([2, 4, 4])
    >>> torch.linalg.matrix_norm(blocks, 2)
    tensor([0.3402, 0.1361])
    >>> influence(edge_index, 0, layers=2)[1:3].round(4)
    array([0.3402, 0.1361])
    """
    import torch

    from oversquash.sensitivity.replay import as_replayable

    norm = choose(norm, NORMS, "norm")
    pairs = checked_pairs(pairs, len(x), edge_index)
    with evaluating(model), torch.no_grad():
        replayable = as_replayable(model)
        if replayable is None:
            outputs, blocks = whole_graph_blocks(model, x, edge_index, pairs)
        else:
            outputs, blocks = _corridor_blocks(replayable, x, edge_index, pairs)
        if norm == "coordinates":
            return blocks
        targets, sources = pairs.T
        return in_frames(model, blocks, x[sources], outputs[targets])
