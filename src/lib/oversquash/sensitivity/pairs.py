"""Exact Jacobian blocks for chosen pairs of nodes, and the choice of pairs."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from oversquash._checks import choose, whole
from oversquash.graph import as_graph
from oversquash.graph.positions import Positions
from oversquash.sensitivity.jacobians import evaluating

if TYPE_CHECKING:
    from torch import Tensor

NORMS = ("riemannian", "coordinates")


def pairs_at_distance(graph: Any, distance: int, count: int = 100, *, seed: int = 0) -> Positions:
    """Draw rows ``(target, source)`` of node positions that are exactly ``distance`` hops apart.

    Targets are drawn without replacement from the nodes that have such a partner, and each takes one of its
    partners at random. If the targets run out, they take further partners. No pair comes twice.

    Positions index ``x`` and ``edge_index``. The array remembers the graph's labels, so it names the same
    nodes to ``effective_resistance``, and its ``labelled()`` gives them for any other use.

    Raises
    ------
    ValueError
        If the graph has fewer than ``count`` such pairs.

    Examples
    --------
    >>> sorted(pairs_at_distance([(0, 1), (1, 2), (2, 3)], 3, 2).tolist())
    [[0, 3], [3, 0]]
    """
    from scipy.sparse.csgraph import dijkstra

    distance, count = whole(distance, "distance"), whole(count, "count", 1)
    graph = as_graph(graph)
    adjacency, rng = graph.to_scipy(), np.random.default_rng(seed)
    found: list[tuple[int, int, int]] = []
    targets = 0
    for target in rng.permutation(adjacency.shape[0]):
        hops = dijkstra(adjacency, indices=target, unweighted=True, limit=distance)
        partners = rng.permutation(np.flatnonzero(hops == distance))[: count - targets]
        found += [(turn, target, source) for turn, source in enumerate(partners)]
        targets += len(partners) > 0
        if targets == count:
            break
    if len(found) < count:
        raise ValueError(
            f"The graph has only {len(found)} ordered pairs at distance {distance}, not {count}."
        )
    rows = np.array(sorted(found, key=lambda row: row[0])[:count], np.int64)
    return Positions(rows[:, 1:], graph)


def checked_pairs(pairs: Any, nodes: int, edge_index: object = None) -> np.ndarray:
    """Return rows ``(target, source)`` as an array, or say what is wrong with them."""
    import torch

    if (
        isinstance(pairs, Positions)
        and isinstance(edge_index, torch.Tensor)
        and not edge_index.is_floating_point()
    ):
        pairs.check_numbering(edge_index.cpu().numpy())
    pairs = np.asarray(pairs.cpu() if hasattr(pairs, "cpu") else pairs)
    if pairs.ndim != 2 or pairs.shape[1] != 2 or not len(pairs) or pairs.dtype.kind not in "iu":
        found = f"{pairs.dtype} of shape {pairs.shape}"
        raise ValueError(f"pairs must be one or more rows (target, source) of integers, not {found}.")
    if not 0 <= pairs.min() <= pairs.max() < nodes:
        raise ValueError(f"A pair names a node outside 0 to {nodes - 1}.")
    return pairs.astype(np.int64)


def in_frames(model: Any, blocks: Tensor, inputs: Any, outputs: Tensor) -> Tensor:
    """Express blocks in orthonormal frames at the pairs' input and output points, where those are curved."""
    import torch

    if getattr(model, "takes_points", False):
        blocks = (
            blocks @ model.space.from_frame(torch.eye(model.space.dim).to(blocks), inputs.unsqueeze(1)).mT
        )
    if getattr(model, "space", None) is not None:
        blocks = model.space.to_frame(blocks.mT, outputs.unsqueeze(1)).mT
    return blocks


def has_hooks(model: Any) -> bool:
    """Tell whether hooks, or a replaced ``forward``, may make a module differ from its class."""
    import torch

    for holder in (*model.modules(), torch.nn.modules.module):  # the last holds the hooks of all modules
        for name, value in vars(holder).items():
            if name == "forward" or (name.endswith("_hooks") and "state_dict" not in name and value):
                return True
    return False


def _has_foreign_parts(model: Any) -> bool:
    libraries = ("torch", "torch_geometric", "oversquash")
    _, *parts = model.modules()
    return any(type(part).__module__.partition(".")[0] not in libraries for part in parts)


def is_replayable(model: Any) -> bool:
    """Tell whether a model can run on corridors. A subclass may not: a skip connection would mix up rows."""
    return vars(type(model)).get("replayable", False) and not has_hooks(model)


def _with_hops(model: Any) -> tuple[Any, int, str] | None:
    """Return the model as a function of a ``Hop``, with its depth and normalisation, if we know its form."""
    import torch
    from torch_geometric.nn import GCN as PygGCN
    from torch_geometric.nn import GCNConv

    from oversquash.training.models import GCN

    if is_replayable(model) and not _has_foreign_parts(model):
        return model, model.depth, model.normalisation
    if type(model) is PygGCN:
        norms = all(isinstance(norm, torch.nn.Identity) for norm in model.norms)
        if model.jk_mode is not None or not norms:
            return None
    elif type(model) is not GCN:
        return None
    if has_hooks(model) or any(type(conv) is not GCNConv for conv in model.convs):
        return None
    plain = {
        "improved": False,
        "cached": False,
        "normalize": True,
        "add_self_loops": True,
        "aggr": "add",
        "flow": "source_to_target",
    }
    if any(getattr(conv, key) != value for conv in model.convs for key, value in plain.items()):
        return None
    act = getattr(model, "act", torch.relu)

    def forward(x: Tensor, hop: Any) -> Tensor:
        for layer, conv in enumerate(model.convs):
            x = hop.aggregate(conv.lin(act(x) if layer and act else x))[0]
            x = x if conv.bias is None else x + conv.bias
        return x

    return forward, len(model.convs), "symmetric"


def whole_graph_blocks(model: Any, x: Tensor, edge_index: Any, pairs: np.ndarray) -> tuple[Tensor, Tensor]:
    """Return the outputs and the blocks the plain way: one backward pass for each pair and coordinate."""
    import torch

    x = x.detach().requires_grad_()
    with torch.enable_grad():
        outputs = model(x, edge_index)
        blocks = [
            torch.stack(
                [torch.autograd.grad(y, x, retain_graph=True)[0][source].clone() for y in outputs[target]]
            )
            for target, source in pairs
        ]
    return outputs.detach(), torch.stack(blocks)


def jacobian_blocks(
    model: Any, x: Tensor, edge_index: Tensor, pairs: Any, *, norm: str = "riemannian"
) -> Tensor:
    """Return the exact derivative of each target's output by its source's input.

    For this library's models and PyG's plain ``GCN``, the cost is one forward pass, and then work on the
    nodes between each pair alone. Any other model, or one with hooks, takes one backward pass for each pair
    and output coordinate.

    Parameters
    ----------
    model
        Maps ``x`` and ``edge_index`` to one row for each node. As for :func:`jacobian_norms`, it is measured
        in evaluation mode.
    x, edge_index
        The input at which to differentiate.
    pairs
        One row ``(target, source)`` of node positions for each block.
    norm
        With ``"riemannian"``, points of a curved space are measured in its orthonormal frame, so a block's
        spectral norm is a ratio of true lengths. ``"coordinates"`` gives what autograd sees. Features and
        flat outputs are the same either way.

    Returns
    -------
    torch.Tensor
        Of shape ``(pairs, outputs, inputs)``. ``torch.linalg.matrix_norm(blocks, 2)`` gives sensitivities.
    """
    import torch

    from oversquash.sensitivity.corridors import in_batches
    from oversquash.sensitivity.hops import as_hop

    norm, pairs = choose(norm, NORMS, "norm"), checked_pairs(pairs, len(x), edge_index)
    with evaluating(model), torch.no_grad():
        if (known := _with_hops(model)) is None:
            outputs, blocks = whole_graph_blocks(model, x, edge_index, pairs)
        else:
            forward, depth, normalisation = known
            hop, parts, record = as_hop(edge_index, x, normalisation), [], None
            for corridors in in_batches(hop, pairs, depth):
                if record is None:
                    outputs, record = corridors.record(forward, x)
                parts.append(corridors.blocks(forward, x, record))
            blocks = torch.cat(parts)
        return (
            blocks
            if norm == "coordinates"
            else in_frames(model, blocks, x[pairs[:, 1]], outputs[pairs[:, 0]])
        )
