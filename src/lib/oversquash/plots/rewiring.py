"""Figures of SDRF and of the Theorem 4 audit."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure

from oversquash.plots.style import BLUE, GREY, INK, RED, panels


def agreement_matrices(table: pd.DataFrame) -> Figure:
    """Plot the mean overlap between the measures' choices, from the ``agreement`` table."""
    figure, axes = panels(["Edges selected", "Edges added"], height=3.2)
    for column, ax in zip(("selected", "added"), axes.values(), strict=True):
        means = table.pivot_table(column, "first", "second", sort=False)
        sns.heatmap(
            (means + means.T) / 2, annot=True, fmt=".0%", cmap="Blues", vmin=0, vmax=1, cbar=False, ax=ax
        )
        ax.set(xlabel="", ylabel="")
        ax.tick_params(length=0, labelsize=8, labelrotation=0)
    return figure


def audit_shares(table: pd.DataFrame, paper: pd.DataFrame) -> Figure:
    """Plot the shares of selected edges that meet each condition: ``table1`` by seed, and as printed."""
    figure, axes = panels(["Condition 2", "Condition 2b"], height=3.4, sharey=True)
    for column, ax in zip(("condition_2", "condition_2b"), axes.values(), strict=True):
        ours = (100 * table[column] / table.steps).groupby(table.dataset, sort=False).agg(["min", "max"])
        ax.hlines(ours.index, ours["min"], ours["max"], BLUE, linewidth=7, label="ours, all seeds")
        ax.plot(
            100 * paper[column] / paper.steps,
            paper.index,
            "|",
            color=RED,
            markersize=14,
            mew=1.2,
            label="paper",
        )
        ax.plot(ours.mean(axis=1), ours.index, "o", color=BLUE, markersize=3.5)
        ax.set(xlabel="% of the selected edges", xlim=(-1, 20) if column == "condition_2" else (-4, 100))
    ax.invert_yaxis()
    figure.legend(*ax.get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return figure


def selected_edges(table: pd.DataFrame, *, meeting_2b: bool) -> Figure:
    """Plot one panel of Tori et al.'s Figure 1, from the ``figure1`` table."""
    figure, axes = panels(table.dataset.unique(), columns=4, height=1.75)
    scale = ScalarMappable(Normalize(0, 100), "viridis")
    for dataset, ax in axes.items():
        rows = table[table.dataset == dataset]
        points = rows[rows.condition_2b == meeting_2b].sample(frac=1, random_state=0)
        ax.scatter(points.triangles, points.delta, s=7, c=scale.to_rgba(100 * points.progress), linewidths=0)
        most = max(points.triangles.max(), 4) if len(points) else 4
        t = np.linspace(0.2, most, 300)
        ax.plot(t, 1 / t, ":", color=RED, linewidth=1.5)
        ax.set_ylim(0, 1.08 * rows.delta.max())
        ax.locator_params("x", integer=True, nbins=4)
    figure.colorbar(scale, ax=list(axes.values()), shrink=0.5, label="step, % of the run")
    figure.supxlabel("triangles on the selected edge", fontsize=9)
    figure.supylabel("δ = BFc + 2", fontsize=9)
    return figure


def tightness(table: pd.DataFrame) -> Figure:
    """Plot measured Jacobians over Theorem 4's bound, from :func:`~oversquash.theorem4_tightness`."""
    figure, ax = plt.subplots(figsize=(7.5, 3.8))
    groups = {
        "meets neither": (~table.condition_2b, GREY),
        "meets 2b only": (table.condition_2b & ~table.condition_2, BLUE),
        "meets 2": (table.condition_2, RED),
    }
    for label, (rows, colour) in groups.items():
        ax.scatter(
            table.delta[rows], table.measured[rows], s=10, color=colour, linewidths=0, alpha=0.8, label=label
        )
    ax.axhline(1, color=INK, label="the theorem's bound")
    ax.set(xscale="log", yscale="log", xlabel="δ = BFc + 2", ylabel=r"mean Jacobian over $Q_j$ ÷ bound")
    ax.set_xticks([0.05, 0.1, 0.2, 0.5, 1, 2], ["0.05", "0.1", "0.2", "0.5", "1", "2"])
    figure.legend(loc="outside lower center", ncols=4)
    return figure
