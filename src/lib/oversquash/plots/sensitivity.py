"""Figures of chapter 12's tables."""

from collections.abc import Sequence

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullLocator

from oversquash.plots.style import GREY, INK, RED, panels

_TWINS = {"GCN": (INK, 0.7), "HGCN": (RED, 1.8)}  # colour and width


def sensitivity_curves(runs: pd.DataFrame, norm: str = "coordinates", floor: float = 1e-10) -> Figure:
    """Plot the sensitivity of HGCN and of a GCN against the epoch, above their validation ROC AUC.

    This is Figure 1 of Balla [1]_. Every curve is a median over the seeds.

    Parameters
    ----------
    runs : pandas.DataFrame
        The stored table ``"sensitivity"``.
    norm : {"coordinates", "riemannian"}, default "coordinates"
        The norm in which the Jacobians are measured.
    floor : float, default 1e-10
        The bottom of the axis. Lower sensitivities are off the page.

    Returns
    -------
    matplotlib.figure.Figure
        A column for each benchmark. Its upper panel has the pairs' mean, in a band from their least to their
        greatest value.

    See Also
    --------
    oversquash.replication.balla.findings.hgcn_lead : The ratio of the two curves.

    Notes
    -----
    Chapter :doc:`12 </book/12-sensitivity>` reads the figure in both norms.

    References
    ----------
    .. [1] Balla, "Over-Squashing in Riemannian Graph Neural Networks", Learning on Graphs, 2023.

    Examples
    --------
    >>> from oversquash.plots.sensitivity import sensitivity_curves
    >>> from oversquash.replication import stored
    >>> figure = sensitivity_curves(stored("sensitivity").query("dataset == 'Cora'"), "riemannian")
    """
    names = list(runs.dataset.unique())
    figure, axes = panels([(row, name) for row in (0, 1) for name in names], len(names), 1.9, sharey="row")
    for (name, arm), rows in runs.groupby(["dataset", "arm"], sort=False):
        curves = rows.groupby("epoch").median(numeric_only=True)
        colour, width = _TWINS[str(arm)]
        above, below = axes[0, name], axes[1, name]
        above.semilogy(curves[f"{norm}_mean"], color=colour, linewidth=width, label=arm)
        band = curves[[f"{norm}_min", f"{norm}_max"]].clip(lower=floor / 2).to_numpy().T
        above.fill_between(curves.index, *band, color=colour, alpha=0.15, linewidth=0)
        above.set(title=name, ylim=(floor, 1))
        below.plot(curves.val_auc, color=colour, linewidth=width, label=arm)
        below.set(title="", xlabel="epoch")
    axes[0, names[0]].set_ylabel("sensitivity")
    axes[1, names[0]].set_ylabel("validation ROC AUC")
    axes[0, names[0]].legend(loc="lower right")
    return figure


def seed_dots(runs: pd.DataFrame, column: str, arms: Sequence[str], label: str, *, floor: float) -> Figure:
    """Plot one value of each arm: a small dot for each seed, and a large one for the median.

    Parameters
    ----------
    runs : pandas.DataFrame
        One row for each ``dataset``, ``arm`` and seed, such as one epoch of the stored table ``"ablation"``.
    column : str
        The column to plot, on a logarithmic axis.
    arms : sequence of str
        The arms to show, from top to bottom.
    label : str
        The label of the axis.
    floor : float
        A value below this is drawn as an arrowhead on it.

    Returns
    -------
    matplotlib.figure.Figure
        A panel for each benchmark, with a row for each arm.

    See Also
    --------
    oversquash.plots.sensitivity.sensitivity_curves : Plot every epoch.

    Notes
    -----
    Chapter :doc:`12 </book/12-sensitivity>` uses it to change one thing at a time.

    Examples
    --------
    >>> from oversquash.plots.sensitivity import seed_dots
    >>> from oversquash.replication import stored
    >>> start = stored("sensitivity").query("epoch == 0")
    >>> figure = seed_dots(start, "coordinates_mean", ["GCN", "HGCN"], "sensitivity", floor=1e-10)
    """
    figure, axes = panels(runs.dataset.unique(), height=0.6 + 0.2 * len(arms), sharex=True, sharey=True)
    for (name, arm), rows in runs[runs.arm.isin(arms)].groupby(["dataset", "arm"]):
        ax, row = axes[name], arms.index(str(arm))
        dots = [(value, GREY, 4.0) for value in rows[column]]
        dots.append((rows[column].median(), INK, 5.5))
        for value, colour, size in dots:
            marker = "o" if value > floor else "<"
            ax.plot(max(value, floor), row, marker, color=colour, markersize=size)
    for ax in axes.values():
        ax.set_xscale("log")
        ax.xaxis.set(major_locator=LogLocator(base=100), minor_locator=NullLocator())
        ax.set_yticks(range(len(arms)), arms)
        ax.set_ylim(len(arms) - 0.5, -0.5)
        ax.grid(axis="y", linewidth=0.3)
    figure.supxlabel(label, fontsize=9)
    return figure
