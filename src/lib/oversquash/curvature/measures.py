"""The curvature measures: one formula and one record for each.

A formula takes an edge's counts, and returns its curvature as a numerator and a positive denominator, which
need not be in lowest terms. It uses integers alone, so it runs as plain Python, on the CPU and in CUDA.

``d_i``, ``d_j``
    The degrees of the two ends.
``triangles``
    The number of their common neighbours.
``four``, ``gamma``
    The count of four-cycles that the measure's record asks for, as described below.
"""

from collections.abc import Callable
from typing import NamedTuple

from numba.extending import register_jitable

Formula = Callable[[int, int, int, int, int], tuple[int, int]]

# `four` and `gamma` are 0.
NO_CYCLES = 0
# `four` counts the neighbours of either end that lie on a four-cycle without diagonals, and `gamma` is the
# most such cycles through any one of them. SDRF relies on the formula rising with `four / gamma`.
WITHOUT_DIAGONALS = 1
# `four` counts all four-cycles through the edge.
ALL_CYCLES = 2
# `four` is what the faulty loop counts: d_i + d_j, less the sides of the edge's triangles that lie on no
# other triangle. SDRF relies on the formula rising with it.
FAULTY_COUNT = 3


class Measure(NamedTuple):
    """A curvature's name, its formula, and the four-cycles that the kernels must count for it."""

    name: str
    formula: Formula | None  # None if no count gives it
    cycles: int = NO_CYCLES

    @property
    def number(self) -> int:
        """The place in ``MEASURES``, by which a kernel knows the formula."""
        return MEASURES.index(self.name)


@register_jitable
def bfc_3(d_i: int, d_j: int, triangles: int, four: int, gamma: int) -> tuple[int, int]:
    """Balanced Forman curvature without its four-cycle term: 2/d_i + 2/d_j − 2 + 2t/high + t/low."""
    low, high = min(d_i, d_j), max(d_i, d_j)
    if low == 1:
        return 0, 1
    return 2 * (high + low - low * high) + triangles * (2 * low + high), low * high


@register_jitable
def bfc(d_i: int, d_j: int, triangles: int, four: int, gamma: int) -> tuple[int, int]:
    """Balanced Forman curvature: BFc_3 + four / (γ_max × the higher degree)."""
    top, bottom = bfc_3(d_i, d_j, triangles, four, gamma)
    low = min(d_i, d_j)
    if low == 1 or four == 0:
        return top, bottom
    return top * gamma + four * low, bottom * gamma


@register_jitable
def bfc_mod(d_i: int, d_j: int, triangles: int, four: int, gamma: int) -> tuple[int, int]:
    """BFc as first implemented. What its faulty loop takes for γ_max always comes to the higher degree."""
    return bfc(d_i, d_j, triangles, four, max(d_i, d_j))


@register_jitable
def jlc(d_i: int, d_j: int, triangles: int, four: int, gamma: int) -> tuple[int, int]:
    """Jost and Liu's curvature: t/high − (s − t/low)₊ − (s − t/high)₊, where s = 1 − 1/d_i − 1/d_j."""
    low, high = min(d_i, d_j), max(d_i, d_j)
    spread = low * high - low - high
    lost = max(spread - triangles * high, 0) + max(spread - triangles * low, 0)
    return triangles * low - lost, low * high


@register_jitable
def afc_3(d_i: int, d_j: int, triangles: int, four: int, gamma: int) -> tuple[int, int]:
    """Augmented Forman curvature with triangles."""
    return 4 - d_i - d_j + 3 * triangles, 1


@register_jitable
def afc_4(d_i: int, d_j: int, triangles: int, four: int, gamma: int) -> tuple[int, int]:
    """Augmented Forman curvature with triangles and four-cycles."""
    return 4 - d_i - d_j + 3 * triangles + 2 * four, 1


_RECORDS = [
    Measure("BFc", bfc, WITHOUT_DIAGONALS),
    Measure("BFc_3", bfc_3),
    Measure("BFc_mod", bfc_mod, FAULTY_COUNT),
    Measure("JLc", jlc),
    Measure("AFc_3", afc_3),
    Measure("AFc_4", afc_4, ALL_CYCLES),
    Measure("ORC", formula=None),  # it takes a transport problem
]

MEASURE_TABLE = {measure.name: measure for measure in _RECORDS}
# The names of the measures that have a formula. SDRF and the GPU can use these.
MEASURES = tuple(measure.name for measure in _RECORDS if measure.formula)
