"""Rewiring methods, and the audit of the theorem that motivates SDRF."""

from oversquash.rewiring.borf import borf
from oversquash.rewiring.fosr import fosr
from oversquash.rewiring.gtr import gtr
from oversquash.rewiring.methods import METHODS, rewire
from oversquash.rewiring.result import Rewiring
from oversquash.rewiring.sdrf import aware_sdrf, sdrf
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
