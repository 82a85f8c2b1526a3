"""Stochastic Discrete Ricci Flow, its peers, and the audit of the theorem that motivates it."""

from oversquash.rewiring.methods import METHODS, aware_sdrf, borf, fosr, gtr, rewire
from oversquash.rewiring.result import Rewiring, sdrf
from oversquash.rewiring.theorem4 import audit_theorem4, theorem4_census
from oversquash.rewiring.tightness import theorem4_tightness

__all__ = [
    "METHODS",
    "Rewiring",
    "audit_theorem4",
    "aware_sdrf",
    "borf",
    "fosr",
    "gtr",
    "rewire",
    "sdrf",
    "theorem4_census",
    "theorem4_tightness",
]
