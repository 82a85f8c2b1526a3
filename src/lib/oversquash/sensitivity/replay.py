"""Which models can run on corridors, and in what form. Importing this module imports PyTorch."""

from collections.abc import Callable
from typing import NamedTuple, cast

import torch
from torch import Tensor
from torch.nn import Module
from torch_geometric.nn import GCN as PygGCN
from torch_geometric.nn import GCNConv

from oversquash.sensitivity.hops import Aggregator
from oversquash.training.models import GCN

# The settings with which a GCNConv multiplies by Â and does nothing else.
_PLAIN_CONV = {
    "improved": False,
    "cached": False,
    "normalize": True,
    "add_self_loops": True,
    "aggr": "add",
    "flow": "source_to_target",
}


class Replayable(NamedTuple):
    """A model as a function of the features and a ``Hop``."""

    forward: Callable[[Tensor, Aggregator], Tensor]
    depth: int
    normalisation: str


def has_hooks(model: Module) -> bool:
    """Tell whether hooks, or a replaced ``forward``, may make a module differ from its class."""
    for holder in (*model.modules(), torch.nn.modules.module):  # the last holds the hooks of all modules
        for name, value in vars(holder).items():
            holds_hooks = name.endswith("_hooks") and "state_dict" not in name
            if name == "forward" or (holds_hooks and value):
                return True
    return False


def _has_foreign_parts(model: Module) -> bool:
    libraries = ("torch", "torch_geometric", "oversquash")
    _, *parts = model.modules()
    return any(type(part).__module__.partition(".")[0] not in libraries for part in parts)


def is_replayable(model: Module) -> bool:
    """Tell whether a model can run on corridors. A subclass may not: a skip connection would mix up rows."""
    return vars(type(model)).get("replayable", False) and not has_hooks(model)


def _is_plain_gcn(model: Module) -> bool:
    """Tell whether this is our GCN or PyG's, with nothing between its plain layers but an activation."""
    if type(model) is PygGCN:
        norms = model.get_submodule("norms").children()
        has_norms = any(not isinstance(norm, torch.nn.Identity) for norm in norms)
        if has_norms or model.jk_mode is not None:
            return False
    elif type(model) is not GCN:
        return False
    convs = list(model.get_submodule("convs").children())
    if has_hooks(model) or any(type(conv) is not GCNConv for conv in convs):
        return False
    return all(getattr(conv, key) == value for conv in convs for key, value in _PLAIN_CONV.items())


def _gcn_on_hops(model: GCN | PygGCN) -> Replayable:
    convs: list[GCNConv] = list(model.convs)
    act = getattr(model, "act", torch.relu)

    def forward(x: Tensor, hop: Aggregator) -> Tensor:
        for layer, conv in enumerate(convs):
            if layer > 0 and act is not None:
                x = act(x)
            x, _ = hop.aggregate(conv.lin(x))
            if conv.bias is not None:
                x = x + conv.bias
        return x

    return Replayable(forward, len(convs), "symmetric")


def as_replayable(model: object) -> Replayable | None:
    """Return a model in the form that runs on corridors, or None if we do not know what it computes."""
    if not isinstance(model, Module):
        return None
    if is_replayable(model) and not _has_foreign_parts(model):
        return Replayable(model, cast(int, model.depth), cast(str, model.normalisation))
    return _gcn_on_hops(model) if _is_plain_gcn(model) else None
