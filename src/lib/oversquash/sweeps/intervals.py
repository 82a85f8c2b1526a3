"""Confidence intervals for a few paired gains. Where the gains are too few to say, an end is infinite."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

# Training either works or fails, so scores come in clumps. Fewer gains than this often share one by chance.
FEWEST = 5
_ROUNDING = 1e-9


class Interval(NamedTuple):
    """An estimate, between the ends of its confidence interval."""

    estimate: float
    low: float
    high: float


@cache
def student_factor(count: int, level: float) -> float:
    """Return how many standard errors Student's interval reaches to each side.

    Parameters
    ----------
    count : int
        The number of values.
    level : float
        The probability that the interval holds.

    Returns
    -------
    float
        The quantile of Student's distribution with ``count - 1`` degrees of freedom, or at least one.

    See Also
    --------
    oversquash.sweeps.statistics.tuned_differences : Uses it.

    Notes
    -----
    Chapter :doc:`9 </book/09-fair-comparison>` shows how it grows with the number of arms.

    Examples
    --------
    >>> from oversquash.sweeps.intervals import student_factor
    >>> round(student_factor(5, 0.95), 2), round(student_factor(1000, 0.95), 2)
    (2.78, 1.96)
    """
    degrees_of_freedom = max(count - 1, 1)
    return float(stats.t.ppf((1 + level) / 2, degrees_of_freedom))


def mean_interval(gains: ArrayLike, level: float = 0.95) -> Interval:
    """Return the mean, with Student's interval. Fewer than five gains give no finite one.

    Scores move in steps of one test item, and two failed models score alike, so gains are often equal.
    That must not pass for certainty. A gain of exactly 0 adds no degree of freedom, and gains that are all
    the same give a finite interval only if so many fair coins would seldom fall alike.

    Examples
    --------
    >>> [round(value, 2) for value in mean_interval([1, 2, 3, 4, 5])]
    [3.0, 1.04, 4.96]
    >>> mean_interval([1, 2, 3])
    Interval(estimate=2.0, low=-inf, high=inf)
    """
    values = np.asarray(gains, dtype=float)
    mean, count = float(values.mean()), len(values)
    all_the_same = np.ptp(values) < _ROUNDING
    chance_of_falling_alike = 2 * 0.5**count
    if count < FEWEST or (all_the_same and chance_of_falling_alike > 1 - level):
        return Interval(mean, -np.inf, np.inf)
    differing = int((np.abs(values) > _ROUNDING).sum())
    margin = student_factor(differing, level) * float(values.std(ddof=1)) / count**0.5
    return Interval(mean, mean - margin, mean + margin)


@cache
def _ranks_around_the_median(count: int, level: float) -> tuple[float, float]:
    low, high = stats.quantile_test(np.arange(count)).confidence_interval(level)
    return low, high


def median_interval(gains: ArrayLike, level: float = 0.95) -> Interval:
    """Return the median, with an interval between two of the gains that holds for any distribution.

    Examples
    --------
    >>> median_interval([-50, 1, 1, 2, 2, 2, 3, 3, 4])
    Interval(estimate=2.0, low=1.0, high=3.0)
    """
    values = np.sort(np.asarray(gains, dtype=float))
    median = float(np.median(values))
    low, high = _ranks_around_the_median(len(values), level)
    if np.isnan(low) or np.isnan(high):
        return Interval(median, -np.inf, np.inf)
    return Interval(median, float(values[int(low)]), float(values[int(high)]))
