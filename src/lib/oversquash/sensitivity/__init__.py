"""How much a message-passing model's output at one node depends on its input at another."""

from oversquash.graph.matrices import normalised_adjacency
from oversquash.sensitivity.blocks import jacobian_blocks
from oversquash.sensitivity.jacobians import jacobian_norms, jacobian_norms_from, orthogonal_gcn
from oversquash.sensitivity.pairs import pairs_at_distance
from oversquash.sensitivity.propagation import influence

__all__ = [
    "influence",
    "jacobian_blocks",
    "jacobian_norms",
    "jacobian_norms_from",
    "normalised_adjacency",
    "orthogonal_gcn",
    "pairs_at_distance",
]
