"""Figures from graphs and from result tables, in one style."""

from oversquash.plots.graphs import draw_curvature, draw_graph
from oversquash.plots.replay import sdrf_slider
from oversquash.plots.rewiring import agreement_matrices, audit_shares, selected_edges, tightness
from oversquash.plots.series import ordered
from oversquash.plots.style import COLOURS, GREEN, GREY, INK, panels, use_style
from oversquash.plots.sweeps import (
    beside_published,
    budget_curves,
    differences,
    sweep_boxen,
    sweep_densities,
    variance_shares,
)
from oversquash.plots.tables import bug_errors, curvature_histograms, curvature_ranges, dropped_nodes

__all__ = [
    "COLOURS",
    "GREEN",
    "GREY",
    "INK",
    "agreement_matrices",
    "audit_shares",
    "beside_published",
    "budget_curves",
    "bug_errors",
    "curvature_histograms",
    "curvature_ranges",
    "differences",
    "draw_curvature",
    "draw_graph",
    "dropped_nodes",
    "ordered",
    "panels",
    "sdrf_slider",
    "selected_edges",
    "sweep_boxen",
    "sweep_densities",
    "tightness",
    "use_style",
    "variance_shares",
]
