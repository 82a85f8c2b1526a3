"""Figures from the data set and curvature tables."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from oversquash.plots.style import BLUE, COLOURS, CURVATURE, GREY, INK, RED, panels


def _ranges(ax: Axes, names: pd.Series, percentiles: pd.Series, colour: str) -> None:
    """Draw the extremes as a hairline, the 5th to 95th percentile as a bar, and the median as a dot."""
    p, rows = np.stack(percentiles), np.arange(len(names))
    ax.axvline(0, color=GREY, linewidth=0.8)
    ax.hlines(rows, p[:, 0], p[:, 100], colour, linewidth=0.8)
    ax.hlines(rows, p[:, 5], p[:, 95], colour, linewidth=4)
    ax.plot(p[:, 50], rows, "o", color="white", markeredgecolor=INK, markersize=4)
    ax.set_yticks(rows, names)
    ax.set_ylim(len(names) - 0.4, -0.6)


def curvature_histograms(table: pd.DataFrame, measure: str = "BFc") -> Figure:
    """Plot a histogram of the edges' curvature on each benchmark.

    Parameters
    ----------
    table : pandas.DataFrame
        The stored table ``"curvatures"``.
    measure : {"BFc", "BFc_3", "BFc_mod", "JLc"}, default "BFc"
        The curvature. The table has no histograms of the two AFc measures, which are unbounded.

    Returns
    -------
    matplotlib.figure.Figure
        A panel for each benchmark, with bars 0.1 wide. The last bar takes all that lies above it.

    See Also
    --------
    oversquash.plots.curvature_ranges : Plot the ranges of all six measures.

    Notes
    -----
    Chapter :doc:`5 </book/05-benchmarks>` discusses the figure.

    Examples
    --------
    >>> from oversquash import plots
    >>> from oversquash.replication import stored
    >>> table = stored("curvatures").query("dataset in ['Texas', 'Cora']")
    >>> figure = plots.curvature_histograms(table, "JLc")
    """
    rows = table[table.measure == measure]
    figure, axes = panels(rows.dataset, columns=5, height=1.35, sharex=True, sharey=True)
    centres = np.linspace(-2, 2, 41)
    for row in rows.itertuples():
        ax = axes[row.dataset]
        ax.bar(centres, np.divide(row.histogram, row.edges), 0.1, color=CURVATURE(0.5 + centres / 4))
        ax.set_yscale("function", functions=(lambda y: np.sqrt(np.maximum(y, 0)), np.square))
        ax.set_yticks([0, 0.05, 0.25, 0.8], ["0", "5%", "25%", "80%"])
    figure.supxlabel(measure, fontsize=9)
    figure.supylabel("share of edges (square-root scale)", fontsize=9)
    return figure


def curvature_ranges(table: pd.DataFrame) -> Figure:
    """Plot the range of every measure on every benchmark.

    Parameters
    ----------
    table : pandas.DataFrame
        The stored table ``"curvatures"``.

    Returns
    -------
    matplotlib.figure.Figure
        A panel for each measure. A hairline spans the extremes, a bar the 5th to the 95th percentile, and a
        dot marks the median.

    See Also
    --------
    oversquash.plots.curvature_histograms : Plot one measure in more detail.

    Notes
    -----
    Chapter :doc:`2 </book/02-six-curvatures>` compares the measures' scales.

    Examples
    --------
    >>> from oversquash import plots
    >>> from oversquash.replication import stored
    >>> figure = plots.curvature_ranges(stored("curvatures"))
    """
    figure, axes = panels(table.measure.unique(), columns=3, height=2.6, sharey=True)
    for measure, ax in axes.items():
        rows = table[table.measure == measure]
        _ranges(ax, rows.dataset, rows.percentiles, COLOURS[measure])
        if measure.startswith("AFc"):
            ax.set_xscale("symlog", linthresh=10)
            ax.set_xticks([-1e3, -10, 0, 10, 1e3, 1e5], ["−10³", "−10", "0", "10", "10³", "10⁵"])
        else:
            ax.set_xlim(-2.1, 2.1)
    return figure


def bug_errors(table: pd.DataFrame) -> Figure:
    """Plot how often and how far BFc_mod departs from BFc.

    Parameters
    ----------
    table : pandas.DataFrame
        The stored table ``"four-cycle-bug"``.

    Returns
    -------
    matplotlib.figure.Figure
        For each benchmark, the shares of edges that are too high, too low and right, beside the range of the
        errors.

    See Also
    --------
    oversquash.replication.tori.findings.share_miscounted : The share of edges on which the two differ.

    Notes
    -----
    Chapter :doc:`3 </book/03-four-cycle-bug>` explains the faulty count.

    Examples
    --------
    >>> from oversquash import plots
    >>> from oversquash.replication import stored
    >>> figure = plots.bug_errors(stored("four-cycle-bug"))
    """
    figure, (often, far) = plt.subplots(1, 2, sharey=True, figsize=(7.5, 3.8))
    left = np.zeros(len(table))
    parts = {
        "too high": (table.too_high, RED),
        "too low": (table.too_low, BLUE),
        "equal": (table.edges - table.too_high - table.too_low - table.leaf_edges, INK),
        "leaf edge: 0 by definition": (table.leaf_edges, GREY),
    }
    for label, (edges, colour) in parts.items():
        often.barh(range(len(table)), edges / table.edges, left=left, color=colour, label=label)
        left = left + edges / table.edges
    often.xaxis.set_major_formatter(PercentFormatter(1))
    often.set(title="How often", xlabel="share of edges", xlim=(0, 1))
    _ranges(far, table.dataset, table.error_percentiles, INK)
    far.set(title="How far", xlabel="BFc_mod − BFc, where they differ")
    figure.legend(loc="outside lower center", ncols=4)
    return figure


def dropped_nodes(table: pd.DataFrame) -> Figure:
    """Plot, class by class, the nodes that the paper's component rule drops.

    Parameters
    ----------
    table : pandas.DataFrame
        The stored table ``"datasets"``.

    Returns
    -------
    matplotlib.figure.Figure
        A panel for each directed benchmark, with a bar for each class.

    See Also
    --------
    oversquash.datasets.component_nodes : The rule.

    Notes
    -----
    Chapter :doc:`5 </book/05-benchmarks>` explains why the rule drops them.

    Examples
    --------
    >>> from oversquash import plots
    >>> from oversquash.replication import stored
    >>> figure = plots.dropped_nodes(stored("datasets"))
    """
    sizes = table[table.directed].pivot(index="dataset", columns="component", values="class_sizes")
    figure, axes = panels(table[table.directed].dataset.unique(), columns=3, height=1.8)
    for dataset, ax in axes.items():
        whole, kept = sizes.largest[dataset], sizes.paper[dataset]
        dropped = ax.bar(range(len(whole)), whole, color=GREY, label="dropped")
        stays = ax.bar(range(len(kept)), kept, color=BLUE, label="kept (share above the bar)")
        ax.bar_label(dropped, [f"{a / b:.0%}" for a, b in zip(kept, whole, strict=True)], fontsize=8)
        ax.set_xticks(range(len(whole)))
        ax.margins(y=0.15)
    figure.legend(handles=[stays, dropped], loc="outside upper center", ncols=2)
    figure.supxlabel("class", fontsize=9)
    figure.supylabel("nodes", fontsize=9)
    return figure
