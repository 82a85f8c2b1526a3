"""Measures of a whole graph's shape. Importing this package does not import PyTorch."""

from oversquash.diagnostics.gap import spectral_gap
from oversquash.diagnostics.gromov import Hyperbolicity, four_point_sample, hyperbolicity
from oversquash.diagnostics.resistance import edge_resistance, effective_resistance, total_resistance
from oversquash.diagnostics.results import Bounds, TooLargeError
from oversquash.diagnostics.sectional import curvature_range, sectional_curvature
from oversquash.graph.traversal import largest_component

__all__ = [
    "Bounds",
    "Hyperbolicity",
    "TooLargeError",
    "curvature_range",
    "edge_resistance",
    "effective_resistance",
    "four_point_sample",
    "hyperbolicity",
    "largest_component",
    "sectional_curvature",
    "spectral_gap",
    "total_resistance",
]
