"""Exact arithmetic on curvatures, in plain Python and in kernels. The formulas are in ``measures.py``."""

from collections.abc import Callable

import numpy as np
from numba.extending import register_jitable

from oversquash.curvature.measures import FAULTY_COUNT, MEASURE_TABLE, MEASURES, WITHOUT_DIAGONALS, Measure

BFC = MEASURE_TABLE["BFc"].number
_Switch = Callable[[int, int, int, int, int, int], tuple[int, int]]


@register_jitable
def _no_formula(measure: int, low: int, high: int, triangles: int, four: int, gamma: int) -> tuple[int, int]:
    return 0, 0


def _with_case(record: Measure, otherwise: _Switch) -> _Switch:
    """Return a function that applies this measure's formula if asked to, and else passes the call on."""
    number, formula = record.number, record.formula
    assert formula is not None

    def case(measure: int, low: int, high: int, triangles: int, four: int, gamma: int) -> tuple[int, int]:
        if measure == number:
            return formula(low, high, triangles, four, gamma)
        return otherwise(measure, low, high, triangles, four, gamma)

    case.__qualname__ = f"case_{number}"  # compiled functions are linked by their names
    return register_jitable(case)


# A kernel cannot look a function up in a table, so the table becomes a chain of `if`s.
_switch: _Switch = _no_formula
for _name in reversed(MEASURES):
    _switch = _with_case(MEASURE_TABLE[_name], _switch)


@register_jitable
def fraction(measure: int, d_i: int, d_j: int, triangles: int, four: int, gamma: int) -> tuple[int, int]:
    """Apply a measure's formula to an edge's counts.

    Parameters
    ----------
    measure : int
        The measure's position in ``MEASURES``. That of BFc is ``formulas.BFC``.
    d_i, d_j, triangles : int
        The degrees of the two ends, and the number of their common neighbours.
    four : int
        The measure's own four-cycle count. For BFc, the neighbours of either end that lie on a four-cycle
        without diagonals. For AFc_4, all four-cycles through the edge. For BFc_mod, what the faulty loop
        counts.
    gamma : int
        BFc's γ_max, or 0 if the edge lies on no four-cycle without diagonals.

    Returns
    -------
    numerator, denominator : int
        The curvature, not in lowest terms. The denominator is positive.

    See Also
    --------
    oversquash.edge_curvature : Counts, and then applies the formula, on every edge.

    Notes
    -----
    Chapter :doc:`4 </book/04-kernels>` explains why the kernels count and leave the formula to this function.

    Examples
    --------
    >>> from oversquash.curvature import formulas
    >>> formulas.fraction(formulas.BFC, 5, 3, triangles=1, four=3, gamma=2)
    (3, 30)
    """
    return _switch(measure, min(d_i, d_j), max(d_i, d_j), triangles, four, gamma)


@register_jitable
def compare(a: int, b: int, c: int, d: int) -> int:
    """Return the sign of ``a/b - c/d`` exactly, for positive ``b`` and ``d``, without overflow."""
    sign = 1
    while max(abs(a), b, abs(c), d) >= 1 << 31:
        # Too large to cross-multiply: compare the continued fractions, one term at a time.
        whole_left, whole_right = a // b, c // d
        if whole_left != whole_right:
            return sign if whole_left > whole_right else -sign
        a, c = a % b, c % d
        if a == 0 or c == 0:
            return sign * (int(a > 0) - int(c > 0))
        a, b, c, d, sign = b, a, d, c, -sign
    return sign * (int(a * d > c * b) - int(a * d < c * b))


def check_range(measure: Measure, low: np.ndarray, high: np.ndarray) -> None:
    """Refuse edges whose end degrees, ``low <= high``, could overflow the formula in 64 bits."""
    divides_by_gamma = measure.cycles in (WITHOUT_DIAGONALS, FAULTY_COUNT)
    if divides_by_gamma and (low * np.square(high, dtype=float) >= 2.0**60).any():
        raise OverflowError(
            f"{measure.name} cannot be held exactly in 64 bits for two adjacent nodes with degrees "
            "d_i <= d_j and d_i * d_j**2 >= 2**60. BFc_3 has no such limit."
        )
