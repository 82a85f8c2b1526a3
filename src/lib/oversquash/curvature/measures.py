"""The curvature measures: one formula and one record for each.

A formula takes an edge's counts, and returns its curvature as a numerator and a positive denominator, which
need not be in lowest terms. It uses integers alone, so it runs as plain Python, on the CPU and in CUDA.

``low``, ``high``
    The lower and the higher of the degrees of the two ends.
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
# most such cycles through any one of them.
WITHOUT_DIAGONALS = 1
# `four` counts all four-cycles through the edge.
ALL_CYCLES = 2
# For BFc_mod alone. Its faulty loop counts every edge at either end, so `four` is low + high, except that it
# skips a side of one of the edge's triangles if that side lies on no other triangle.
FAULTY_COUNT = 3


class Measure(NamedTuple):
    """A curvature's name, its formula, and the four-cycles that the kernels must count for it."""

    name: str
    formula: Formula | None  # None if no count gives it
    cycles: int = NO_CYCLES
    # Whether the formula sees the cycles only as `four / gamma`, or as the faulty count, and rises with that.
    # SDRF can then put off most of its recounting. Without this promise it is slower, but as right.
    rises_with_cycles: bool = False

    @property
    def number(self) -> int:
        """The place in ``MEASURES``, by which a kernel knows the formula."""
        return MEASURES.index(self.name)


@register_jitable
def bfc_3(low: int, high: int, triangles: int, four: int, gamma: int) -> tuple[int, int]:
    """Balanced Forman curvature without its four-cycle term: 2/low + 2/high − 2 + 2t/high + t/low."""
    if low == 1:
        return 0, 1
    return 2 * (high + low - low * high) + triangles * (2 * low + high), low * high


@register_jitable
def bfc(low: int, high: int, triangles: int, four: int, gamma: int) -> tuple[int, int]:
    """Balanced Forman curvature: BFc_3 + four / (γ_max × high)."""
    top, bottom = bfc_3(low, high, triangles, four, gamma)
    if low == 1 or four == 0:
        return top, bottom
    return top * gamma + four * low, bottom * gamma


@register_jitable
def bfc_mod(low: int, high: int, triangles: int, four: int, gamma: int) -> tuple[int, int]:
    """BFc as first implemented.

    Its loop takes for γ_max the most paths of two hops from an end to some node. The end itself is among
    those nodes, with a path through each neighbour, so that always comes to the higher degree.
    """
    return bfc(low, high, triangles, four, high)


@register_jitable
def jlc(low: int, high: int, triangles: int, four: int, gamma: int) -> tuple[int, int]:
    """Jost and Liu's curvature: t/high − (s − t/low)₊ − (s − t/high)₊, where s = 1 − 1/low − 1/high."""
    spread = low * high - low - high
    lost = max(spread - triangles * high, 0) + max(spread - triangles * low, 0)
    return triangles * low - lost, low * high


@register_jitable
def afc_3(low: int, high: int, triangles: int, four: int, gamma: int) -> tuple[int, int]:
    """Augmented Forman curvature with triangles."""
    return 4 - low - high + 3 * triangles, 1


@register_jitable
def afc_4(low: int, high: int, triangles: int, four: int, gamma: int) -> tuple[int, int]:
    """Augmented Forman curvature with triangles and four-cycles."""
    return 4 - low - high + 3 * triangles + 2 * four, 1


_RECORDS = [
    Measure("BFc", bfc, WITHOUT_DIAGONALS, rises_with_cycles=True),
    Measure("BFc_3", bfc_3),
    Measure("BFc_mod", bfc_mod, FAULTY_COUNT, rises_with_cycles=True),
    Measure("JLc", jlc),
    Measure("AFc_3", afc_3),
    Measure("AFc_4", afc_4, ALL_CYCLES),
    Measure("ORC", formula=None),  # it takes a transport problem
]

MEASURE_TABLE = {measure.name: measure for measure in _RECORDS}
# The names of the measures that have a formula. SDRF and the GPU can use these.
MEASURES = tuple(measure.name for measure in _RECORDS if measure.formula)
