"""Maps close to the inverse of a Laplacian, which make iterations on it converge in a few steps.

The best comes from the optional package approx-chol, whose approximate Cholesky factor (Gao, Kyng and
Spielman) is quick and small on every graph. The others stand in for it where it is not installed.
"""

from __future__ import annotations

from collections.abc import Callable
from importlib.util import find_spec
from typing import TYPE_CHECKING

import numpy as np

from oversquash.diagnostics.elimination import GroundedInverse
from oversquash.diagnostics.results import TooLargeError
from oversquash.graph import Graph

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# From the currents that enter at the nodes, which sum to 0, to their voltages or a guess at them.
Preconditioner = Callable[[np.ndarray], np.ndarray]

INSTALL_ADVICE = "This graph needs the package approx-chol, which oversquash's extra [large] installs."


def has_approx_chol() -> bool:
    """Tell whether approx-chol is installed."""
    return find_spec("approx_chol") is not None


def approximate_inverse(laplacian: csr_array) -> Preconditioner:
    """Solve with approx-chol's factor, whose random choices are seeded."""
    from approx_chol import factorize

    return factorize(laplacian).solve


def exact_inverse(graph: Graph) -> Preconditioner | None:
    """Solve with the exact factor of a connected graph, or return None if that would fill in."""
    try:
        return GroundedInverse(graph, np.zeros(graph.num_nodes, int)).solve
    except TooLargeError:
        return None


def diagonal_inverse(graph: Graph) -> Preconditioner:
    """Divide by the degrees. That costs nothing, but is enough only where few eigenvalues are small."""
    degrees = np.maximum(graph.degrees, 1)
    return lambda currents: currents / degrees
