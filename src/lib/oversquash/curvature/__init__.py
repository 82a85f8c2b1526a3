"""Discrete curvatures of a graph's edges."""

from oversquash.curvature.compute import edge_curvature
from oversquash.curvature.edges import EdgeCurvature
from oversquash.curvature.measures import MEASURES

__all__ = ["MEASURES", "EdgeCurvature", "edge_curvature"]
