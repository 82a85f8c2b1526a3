"""Hyperparameter sweeps in which every rewiring meets the same configurations, splits and weights."""

from oversquash.sweeps.arms import ARMS
from oversquash.sweeps.presets import PRESETS
from oversquash.sweeps.runner import sweep
from oversquash.sweeps.space import Configuration
from oversquash.sweeps.store import read_sweep

__all__ = ["ARMS", "PRESETS", "Configuration", "read_sweep", "sweep"]
