"""Figures of sweeps. Each takes the runs of one data set, or of several with a ``dataset`` column."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from oversquash.plots.style import COLOURS, GREY, INK, panels
from oversquash.sweeps import statistics

_MAJORITY: dict[str, Any] = {
    "color": "#c1121f",
    "linestyle": ":",
    "linewidth": 1.3,
    "zorder": 5,
    "label": "majority class",
}


def _by_dataset(
    table: pd.DataFrame, columns: int, height: float, **options: object
) -> tuple[Figure, Iterator[tuple[str, pd.DataFrame, Axes]]]:
    table = table if "dataset" in table else table.assign(dataset="")
    figure, axes = panels(table.dataset.unique(), columns, height, **options)
    return figure, ((name, table[table.dataset == name], ax) for name, ax in axes.items())


def _colour(arm: str) -> str:
    return COLOURS.get(arm, "#555b63")


def _line(arm: str) -> dict[str, Any]:
    """Dash the control, whose grey some readers cannot tell from pink."""
    return {"color": _colour(arm), "linestyle": "--" if arm == "random" else "-"}


def _percent(runs: pd.DataFrame) -> pd.DataFrame:
    scores = statistics.by_configuration(runs)
    return scores.assign(accuracy=100 * scores.test_accuracy)


def _legend(figure: Figure, columns: int) -> None:
    entries = {
        label: handle
        for ax in figure.axes
        for handle, label in zip(*ax.get_legend_handles_labels(), strict=True)
    }
    figure.legend(entries.values(), entries, loc="outside upper center", ncols=columns, columnspacing=1.2)


def _majority_line(ax: Axes, majority: pd.Series | None, dataset: str) -> None:
    if majority is not None:
        ax.axvline(100 * majority[dataset], **_MAJORITY)


def sweep_boxen(
    runs: pd.DataFrame, majority: pd.Series | None = None, marks: pd.DataFrame | None = None
) -> Figure:
    """Plot each arm's test accuracies over the configurations, as boxes that each hold half of what is left.

    Parameters
    ----------
    runs : pandas.DataFrame
        The runs of a :func:`~oversquash.sweep`, or of several with a ``dataset`` column.
    majority : pandas.Series, optional
        The accuracy of a constant guess, by data set. Each is drawn as a dotted line.
    marks : pandas.DataFrame, optional
        Rows of ``dataset``, ``arm`` and ``test_accuracy``. Each is a star, labelled as Topping et al.'s tuned
        result.

    Returns
    -------
    matplotlib.figure.Figure
        A panel for each data set, with a row for each arm.

    See Also
    --------
    oversquash.plots.sweep_densities : Plot the same scores as smooth curves.

    Notes
    -----
    Chapter :doc:`8 </book/08-distributions>` explains how to read it.

    Examples
    --------
    >>> from oversquash import plots
    >>> from oversquash.replication import stored
    >>> runs = stored("fair").query("dataset == 'Texas'")
    >>> majority = stored("baselines").set_index("dataset").majority
    >>> figure = plots.sweep_boxen(runs, majority)
    """
    figure, parts = _by_dataset(runs, columns=3, height=1.9, sharey=True)
    arms = statistics.arm_order(runs)
    for dataset, rows, ax in parts:
        sns.boxenplot(
            _percent(rows),
            x="accuracy",
            y="arm",
            hue="arm",
            order=arms,
            palette={arm: _colour(arm) for arm in arms} | {"None": "#6b7078"},
            saturation=1,
            linewidth=0.3,
            line_kws={"linewidth": 1.5},
            flier_kws={"s": 5, "linewidth": 0.5},
            legend=False,
            ax=ax,
        )
        _majority_line(ax, majority, dataset)
        if marks is not None and len(stars := marks[marks.dataset == dataset]):
            places = stars.arm.map(arms.index)
            ax.plot(
                100 * stars.test_accuracy,
                places,
                "*",
                color="#ffd43b",
                mec=INK,
                mew=0.5,
                ms=9,
                label="tuned by Topping et al.",
            )
        ax.set(xlabel="", ylabel="")
    if majority is not None or marks is not None:
        _legend(figure, 2)
    figure.supxlabel("mean test accuracy of a configuration, %", fontsize=9)
    return figure


def sweep_densities(runs: pd.DataFrame, majority: pd.Series | None = None) -> Figure:
    """Plot a kernel density estimate of each arm's test accuracies over the configurations.

    Parameters
    ----------
    runs : pandas.DataFrame
        The runs of a :func:`~oversquash.sweep`, or of several with a ``dataset`` column.
    majority : pandas.Series, optional
        The accuracy of a constant guess, by data set. Each is drawn as a dotted line.

    Returns
    -------
    matplotlib.figure.Figure
        A panel for each data set, with a curve for each arm whose scores are not all the same.

    See Also
    --------
    oversquash.plots.sweep_boxen : Plot the same scores as boxes, which show the tails better.

    Notes
    -----
    Chapter :doc:`8 </book/08-distributions>` compares the arms' distributions.

    Examples
    --------
    >>> from oversquash import plots
    >>> from oversquash.replication import stored
    >>> figure = plots.sweep_densities(stored("fair").query("dataset == 'Cora'"))
    """
    figure, parts = _by_dataset(runs, columns=3, height=1.6)
    for dataset, rows, ax in parts:
        scores = _percent(rows)
        for arm in statistics.arm_order(rows):
            values = scores.accuracy[scores.arm == arm]
            if values.std() > 1e-9:  # every arm gets the same bandwidth, so that their peaks can be compared
                factor = scores.accuracy.std() * len(values) ** -0.2 / values.std()
                sns.kdeplot(
                    values, bw_method=factor, clip=(0, 100), **_line(arm), linewidth=1, label=arm, ax=ax
                )
        _majority_line(ax, majority, dataset)
        ax.set(xlabel="", ylabel="", yticks=[])
    _legend(figure, 5)
    figure.supxlabel("mean test accuracy of a configuration, %", fontsize=9)
    return figure


def beside_published(runs: pd.DataFrame, published: pd.DataFrame, majority: pd.Series) -> Figure:
    """Plot our sorted scores against those that Tori et al. published, without rewiring and with BFc.

    Parameters
    ----------
    runs : pandas.DataFrame
        The runs of sweeps with a ``dataset`` column, such as the stored ``"table2"``.
    published : pandas.DataFrame
        The stored table ``"published"``, which summarises the results of [1]_.
    majority : pandas.Series
        The accuracy of a constant guess, by data set.

    Returns
    -------
    matplotlib.figure.Figure
        A panel for each benchmark that both cover, with the accuracy against its percentile.

    See Also
    --------
    oversquash.replication.published_sweep : The published rows themselves.

    Notes
    -----
    Chapter :doc:`8 </book/08-distributions>` discusses where the two agree.

    References
    ----------
    .. [1] Tori, Holst and Ginis, "The Effectiveness of Curvature-Based Rewiring and the Role of
       Hyperparameters in GNNs Revisited", Learning on Graphs, 2024.

    Examples
    --------
    >>> from oversquash import plots
    >>> from oversquash.replication import stored
    >>> runs = stored("table2").query("dataset == 'Texas'")
    >>> majority = stored("baselines").set_index("dataset").majority
    >>> figure = plots.beside_published(runs, stored("published"), majority)
    """
    figure, parts = _by_dataset(
        runs[runs.dataset.isin(published.dataset)], columns=4, height=1.9, sharex=True
    )
    theirs = published.set_index(["dataset", "arm"]).percentiles
    for dataset, rows, ax in parts:
        scores = _percent(rows)
        for arm in ("None", "BFc"):
            colour = _colour(arm)
            ours = np.percentile(scores.accuracy[scores.arm == arm], range(101))
            ax.plot(ours, color=colour, linewidth=1.2, label=f"{arm}, ours")
            ax.plot(100 * theirs[dataset, arm], "--", color=colour, linewidth=1.2, label=f"{arm}, published")
        ax.axhline(100 * majority[dataset], **_MAJORITY)
    _legend(figure, 5)
    figure.supxlabel("percentile of the configurations", fontsize=9)
    figure.supylabel("test accuracy, %", fontsize=9)
    return figure


def differences(table: pd.DataFrame) -> Figure:
    """Plot each arm's gain over no rewiring, with its interval.

    Parameters
    ----------
    table : pandas.DataFrame
        A result of ``paired_differences`` or ``tuned_differences``, with ``arm`` as a column, or several with
        a ``dataset`` column.

    Returns
    -------
    matplotlib.figure.Figure
        A panel for each data set. An infinite interval is a dotted line across its panel.

    See Also
    --------
    oversquash.sweeps.statistics.paired_differences : The gain of the average configuration.
    oversquash.sweeps.statistics.tuned_differences : The gain after tuning.

    Notes
    -----
    Chapter :doc:`9 </book/09-fair-comparison>` explains how to read the intervals.

    Examples
    --------
    >>> from oversquash import plots
    >>> from oversquash.replication import stored
    >>> from oversquash.sweeps.statistics import paired_differences
    >>> runs = stored("fair").query("dataset == 'Texas'")
    >>> figure = plots.differences(paired_differences(runs).reset_index())
    """
    figure, parts = _by_dataset(table[table.arm != "None"], columns=3, height=1.75, sharey=True)
    for _, rows, ax in parts:
        colours = [_colour(arm) for arm in rows.arm]
        ax.axvline(0, color=GREY, linewidth=1)
        ax.scatter(100 * rows.difference, rows.arm, s=18, c=colours, zorder=3)
        for row, colour in zip(rows.itertuples(), colours, strict=True):
            if np.isinf(row.low):
                ax.axhline(row.arm, color=colour, linewidth=2, linestyle=":")
            else:
                ax.hlines(row.arm, 100 * row.low, 100 * row.high, colour, linewidth=2)
        ax.set_ylim(len(rows) - 0.4, -0.6)
        ax.locator_params("x", nbins=5, min_n_ticks=3)
    figure.supxlabel("gain in test accuracy over no rewiring, points", fontsize=9)
    return figure


def budget_curves(runs: pd.DataFrame, select_by: str = "val_accuracy") -> Figure:
    """Plot each arm's expected test accuracy against the number of configurations tried.

    Parameters
    ----------
    runs : pandas.DataFrame
        The runs of a :func:`~oversquash.sweep`, or of several with a ``dataset`` column.
    select_by : {"val_accuracy", "test_accuracy"}, default "val_accuracy"
        The score by which the best configuration is chosen. Choosing by the test accuracy flatters every arm.

    Returns
    -------
    matplotlib.figure.Figure
        A panel for each data set, with a curve for each arm.

    See Also
    --------
    oversquash.sweeps.statistics.expected_best : The values of the curves.

    Notes
    -----
    Chapter :doc:`8 </book/08-distributions>` explains the curves.

    Examples
    --------
    >>> from oversquash import plots
    >>> from oversquash.replication import stored
    >>> figure = plots.budget_curves(stored("fair").query("dataset == 'Cora'"))
    """
    figure, parts = _by_dataset(runs, columns=3, height=2.3)
    for _, rows, ax in parts:
        for arm, curve in statistics.expected_best(rows, select_by).items():
            ax.semilogx(100 * curve, **_line(arm), linewidth=2 if arm == "None" else 1.1, label=arm)
        ax.xaxis.set_major_formatter("{x:g}")
    _legend(figure, 5)
    figure.supxlabel("configurations tried", fontsize=9)
    figure.supylabel("expected test accuracy, %", fontsize=9)
    return figure


def variance_shares(runs: pd.DataFrame) -> Figure:
    """Plot the share of the variance in test accuracy that each hyperparameter, or the arm, explains.

    Parameters
    ----------
    runs : pandas.DataFrame
        The runs of a :func:`~oversquash.sweep`, or of several with a ``dataset`` column.

    Returns
    -------
    matplotlib.figure.Figure
        A table of shaded shares, with a row for each data set.

    See Also
    --------
    oversquash.sweeps.statistics.variance_explained : The shares themselves.

    Notes
    -----
    Chapter :doc:`8 </book/08-distributions>` finds that the hyperparameters matter more than the arm.

    Examples
    --------
    >>> from oversquash import plots
    >>> from oversquash.replication import stored
    >>> figure = plots.variance_shares(stored("fair").query("dataset == 'Cora'"))
    """
    runs = runs if "dataset" in runs else runs.assign(dataset="")
    shares = pd.DataFrame(
        {name: statistics.variance_explained(rows) for name, rows in runs.groupby("dataset", sort=False)}
    )
    figure, axes = panels([""], height=0.4 + 0.25 * shares.shape[1])
    sns.heatmap(shares.T, annot=True, fmt=".0%", cmap="Blues", vmin=0, vmax=0.8, cbar=False, ax=axes[""])
    axes[""].set_xticklabels([name.replace("_", "\n") for name in shares.index])
    axes[""].tick_params(length=0, labelrotation=0, labeltop=True, labelbottom=False)
    return figure
