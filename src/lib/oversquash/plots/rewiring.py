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
    """Plot how far the measures agree on the edges that SDRF selects and adds.

    Parameters
    ----------
    table : pandas.DataFrame
        The stored table ``"agreement"``.

    Returns
    -------
    matplotlib.figure.Figure
        Two matrices of the overlap between each pair of measures, averaged over the benchmarks. The diagonal
        compares two seeds of one measure.

    See Also
    --------
    oversquash.sdrf : The runs that are compared.

    Notes
    -----
    Chapter :doc:`6 </book/06-sdrf>` asks whether the choice of measure matters.

    Examples
    --------
    >>> from oversquash import plots
    >>> from oversquash.replication import stored
    >>> figure = plots.agreement_matrices(stored("agreement"))
    """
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
    """Plot the shares of SDRF's selected edges that meet conditions 2 and 2b, ours beside the paper's.

    Parameters
    ----------
    table : pandas.DataFrame
        The stored table ``"table1"``.
    paper : pandas.DataFrame
        The counts of Tori et al. [1]_, from :func:`~oversquash.replication.printed.table1`.

    Returns
    -------
    matplotlib.figure.Figure
        A panel for each condition, with our range over the seeds and a mark for the printed share.

    See Also
    --------
    oversquash.audit_theorem4 : Make such an audit of any graph.

    Notes
    -----
    Chapter :doc:`7 </book/07-theorem-4>` discusses the figure.

    References
    ----------
    .. [1] Tori, Holst and Ginis, "The Effectiveness of Curvature-Based Rewiring and the Role of
       Hyperparameters in GNNs Revisited", Learning on Graphs, 2024.

    Examples
    --------
    >>> from oversquash import plots
    >>> from oversquash.replication import printed, stored
    >>> figure = plots.audit_shares(stored("table1"), printed.table1())
    """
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
    """Plot δ against the triangles of the edges that SDRF selected.

    This is one half of Figure 1 of Tori et al. [1]_.

    Parameters
    ----------
    table : pandas.DataFrame
        The stored table ``"figure1"``.
    meeting_2b : bool
        Whether to show the edges that meet condition 2b, or those that fail it.

    Returns
    -------
    matplotlib.figure.Figure
        A panel for each benchmark, with points coloured by their time in the run, and the bound δ = 1/t.

    See Also
    --------
    oversquash.plots.audit_shares : Plot how many edges meet the condition.

    Notes
    -----
    Chapter :doc:`7 </book/07-theorem-4>` discusses the figure.

    References
    ----------
    .. [1] Tori, Holst and Ginis, "The Effectiveness of Curvature-Based Rewiring and the Role of
       Hyperparameters in GNNs Revisited", Learning on Graphs, 2024.

    Examples
    --------
    >>> from oversquash import plots
    >>> from oversquash.replication import stored
    >>> cora = stored("figure1").query("dataset == 'Cora'")
    >>> figure = plots.selected_edges(cora, meeting_2b=True)
    """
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
    """Plot measured Jacobians, as shares of Theorem 4's bound, against δ.

    Parameters
    ----------
    table : pandas.DataFrame
        The stored table ``"tightness"``, or a result of :func:`~oversquash.theorem4_tightness`.

    Returns
    -------
    matplotlib.figure.Figure
        A point for each edge, coloured by the conditions that it meets, on logarithmic axes.

    See Also
    --------
    oversquash.theorem4_tightness : Measure the Jacobians on any graph.

    Notes
    -----
    Chapter :doc:`7 </book/07-theorem-4>` explains why the bound is so loose.

    Examples
    --------
    >>> from oversquash import plots
    >>> from oversquash.replication import stored
    >>> figure = plots.tightness(stored("tightness"))
    """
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
