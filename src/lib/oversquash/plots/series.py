"""Looks for series that are not measures, and so must not borrow a measure's colour."""

from itertools import cycle
from typing import Any

import matplotlib as mpl
import numpy as np


def ordered(count: int) -> list[dict[str, Any]]:
    """Return a colour and a marker for each of some ordered series, from light to dark.

    They differ in lightness and in shape, so they can be told apart without colour.

    Parameters
    ----------
    count : int
        The number of series.

    Returns
    -------
    list of dict
        For each series, the ``color`` and ``marker`` to pass to Matplotlib.

    See Also
    --------
    oversquash.plots.use_style : Set the colours of series that have no order.

    Notes
    -----
    Chapter :doc:`1 </book/01-over-squashing>` and later ones use it for series that must not borrow a
    measure's colour.

    Examples
    --------
    >>> import matplotlib.pyplot as plt
    >>> from oversquash import plots
    >>> figure, ax = plt.subplots()
    >>> for base, look in zip([2, 3, 4], plots.ordered(3)):
    ...     lines = ax.semilogy([base**-hops for hops in range(6)], **look)
    """
    shades = mpl.colormaps["magma"](np.linspace(0.72, 0.08, count))
    return [{"color": tuple(shade), "marker": marker} for shade, marker in zip(shades, cycle("os^Dv"))]
