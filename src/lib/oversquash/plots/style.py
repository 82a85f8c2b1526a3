"""One palette and one style."""

import math
from collections.abc import Hashable, Iterable
from typing import Any, TypeVar

import matplotlib as mpl
import matplotlib.pyplot as plt
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

Title = TypeVar("Title", bound=Hashable)

INK = "#262a30"
GREY = "#b4b9c0"
# Okabe and Ito's palette, which readers with colour blindness can tell apart.
BLUE, SKY, RED, GREEN, ORANGE, PINK = "#0072b2", "#56b4e9", "#d55e00", "#009e73", "#e69f00", "#cc79a7"
COLOURS = {
    "BFc": BLUE,
    "BFc_3": SKY,
    "BFc_mod": RED,
    "JLc": GREEN,
    "AFc_3": ORANGE,
    "AFc_4": PINK,
    "ORC": "#332288",
    "None": INK,
    "random": "#8c9199",
    "MLP": "#8a6d3b",
    # The other rewirings. Those that follow a curvature have its colour.
    "aware": BLUE,
    "BORF": "#332288",
    "FoSR": "#44aa99",
    "GTR": "#882255",
    "diffusion": "#999933",
    "virtual": "#8a6d3b",
}
CURVATURE = LinearSegmentedColormap.from_list("curvature", ["#9c2a00", RED, "#cfd2d6", BLUE, "#003f6b"])


def use_style() -> None:
    """Give Matplotlib the book's look, for every figure from now on.

    See Also
    --------
    oversquash.plots.panels : Start a figure as wide as the page.

    Notes
    -----
    Chapter :doc:`1 </book/01-over-squashing>` calls it in its first cell, as they all do.

    Examples
    --------
    >>> import matplotlib as mpl
    >>> from oversquash import plots
    >>> with mpl.rc_context():  # which restores the old look afterwards
    ...     plots.use_style()
    ...     print(mpl.rcParams["figure.figsize"])
    [7.5, 3.4]
    """
    style: dict[Any, Any] = {
        "figure.figsize": (7.5, 3.4),
        "figure.dpi": 130,
        "figure.constrained_layout.use": True,
        "font.size": 9,
        "axes.titlesize": 10,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.prop_cycle": mpl.rcsetup.cycler(color=[BLUE, RED, GREEN, ORANGE, PINK, SKY]),
        "legend.frameon": False,
    }
    mpl.rcParams.update(style)


def panels(
    titles: Iterable[Title], columns: int = 4, height: float = 1.6, **options: object
) -> tuple[Figure, dict[Title, Axes]]:
    """Start a figure as wide as the page, with a titled panel for each title.

    Parameters
    ----------
    titles : iterable
        One title for each panel, row by row.
    columns : int, default 4
        The most panels in a row.
    height : float, default 1.6
        The height of a row, in inches.
    **options
        Passed on to ``matplotlib.pyplot.subplots``, such as ``sharey=True``.

    Returns
    -------
    figure : matplotlib.figure.Figure
        The figure.
    axes : dict
        The panels, by their titles.

    See Also
    --------
    oversquash.plots.use_style : Give figures the book's look.

    Notes
    -----
    Chapter :doc:`2 </book/02-six-curvatures>` uses it to draw one graph six times.

    Examples
    --------
    >>> from oversquash import plots
    >>> from oversquash.datasets import barbell
    >>> figure, axes = plots.panels(["BFc", "AFc_3"])
    >>> for measure, ax in axes.items():
    ...     ax = plots.draw_curvature(barbell(4), measure, ax)
    """
    titles = list(titles)
    columns = min(columns, len(titles))
    rows = math.ceil(len(titles) / columns)
    layout: dict[str, Any] = {"figsize": (7.5, 0.3 + rows * height), "squeeze": False, **options}
    figure, axes = plt.subplots(rows, columns, **layout)
    for spare in range(len(titles), axes.size):
        axes.flat[spare].remove()
        axes.flat[spare - columns].tick_params(labelbottom=True)
    for title, ax in zip(titles, axes.flat, strict=False):
        ax.set_title(str(title))
    return figure, dict(zip(titles, axes.flat, strict=False))
