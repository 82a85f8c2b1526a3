"""The figure that opens the book and the README."""

import matplotlib.pyplot as plt
import networkx as nx
import pandas as pd
from matplotlib.figure import Figure

from oversquash.datasets import les_miserables
from oversquash.plots.graphs import draw_curvature
from oversquash.plots.style import COLOURS, GREY


def cover(gains: pd.DataFrame, title: str) -> Figure:
    """Draw a network's curvature beside the gains from rewiring, as on the book's first page.

    Parameters
    ----------
    gains : pandas.DataFrame
        A result of :func:`~oversquash.sweeps.statistics.tuned_differences`, for arms that have a colour in
        ``plots.COLOURS``.
    title : str
        The title above the gains.

    Returns
    -------
    matplotlib.figure.Figure
        *Les Misérables* coloured by BFc on the left, and each arm's gain and interval on the right.

    See Also
    --------
    oversquash.plots.differences : Plot the gains alone.

    Notes
    -----
    It opens the :doc:`book </book/index>`. Chapter :doc:`9 </book/09-fair-comparison>` explains the gains.

    Examples
    --------
    >>> from oversquash.plots.cover import cover
    >>> from oversquash.replication import stored
    >>> from oversquash.sweeps.statistics import tuned_differences
    >>> runs = stored("fair").query("dataset == 'Texas' and arm in ['None', 'BFc', 'random']")
    >>> figure = cover(tuned_differences(runs), "Rewiring them, on Texas")
    """
    figure, (left, right) = plt.subplots(1, 2, figsize=(7.5, 3.7), width_ratios=[2.3, 1])
    novel = les_miserables()
    draw_curvature(
        novel, "BFc", left, pos=nx.kamada_kawai_layout(novel, weight=None), width=1.2, node_size=14
    )
    left.set(aspect="auto", title="Curvature finds the bottlenecks")

    gains = 100 * gains.drop("None")
    colours = [COLOURS[arm] for arm in gains.index]
    right.axvline(0, color=GREY, linewidth=1)
    right.hlines(gains.index, gains.low, gains.high, colours, linewidth=2.5)
    right.scatter(gains.difference, gains.index, s=24, c=colours, zorder=3)
    right.set(title=title, xlabel="gain in accuracy, points", ylim=(len(gains) - 0.4, -0.6))
    return figure
