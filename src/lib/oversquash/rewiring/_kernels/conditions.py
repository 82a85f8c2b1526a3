"""The inequalities of Theorem 4, for an edge whose BFc is ``top / bottom``. δ is BFc + 2.

Equality occurs, so they compare exact fractions. A bound of 1/0 is no bound.
"""

import numpy as np
from numba.extending import register_jitable

from oversquash._jit import inner, kernel
from oversquash.curvature.formulas import compare


@inner
def meets_triangle_bound(top: int, bottom: int, triangles: int) -> bool:
    """Tell whether δ ≤ 1/triangles."""
    return triangles == 0 or compare(top + 2 * bottom, bottom, 1, triangles) <= 0


@inner
def meets_gamma_bound(top: int, bottom: int, gamma: int) -> bool:
    """Tell whether δ < 1/γ_max."""
    return gamma == 0 or compare(top + 2 * bottom, bottom, 1, gamma) < 0


@register_jitable
def is_bottleneck(delta: float, meets_2b: bool) -> bool:
    """Tell whether the theorem *covers* an edge: it applies, and its bound δ^¼ says something."""
    return meets_2b & (delta < 1)


@inner
def finds_bottleneck(top: int, bottom: int, triangles: int, gamma: int) -> bool:
    """Tell from an edge's counts whether the theorem covers it."""
    meets_2b = meets_triangle_bound(top, bottom, triangles) and meets_gamma_bound(top, bottom, gamma)
    return is_bottleneck((top + 2 * bottom) / bottom, meets_2b)


@kernel
def check_bounds(
    top: np.ndarray, bottom: np.ndarray, triangles: np.ndarray, gamma: np.ndarray, out: np.ndarray
) -> None:
    """Write into the two rows of ``out`` whether each edge meets the bounds by triangles and by γ_max."""
    for e in range(len(top)):
        out[0, e] = meets_triangle_bound(top[e], bottom[e], triangles[e])
        out[1, e] = meets_gamma_bound(top[e], bottom[e], gamma[e])
