"""Two iterations for the spectral gap of a connected graph.

SciPy has both, and ``benchmarks/diagnostics.py`` times them against these. Its Lanczos iteration, ``eigsh``,
keeps a whole basis orthogonal, which one eigenvalue does not need, and cannot stop to say that a gap is too
small for it. Its ``lobpcg`` tests the plain residual against a fixed number, which says nothing of a gap near
1e-12, and takes longer where that number is scaled to the gap.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from oversquash.diagnostics.preconditioners import Preconditioner
from oversquash.graph import Graph

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# Iteration stops when the residual puts an eigenvalue within this share of the estimate. Unless another
# eigenvalue lies about as close, the error is of the order of its square.
TOLERANCE = 1e-6
# A start vector can sit almost wholly in a repeated eigenvalue. These first steps expose any below it.
LEAST_STEPS = 20


class Estimate(NamedTuple):
    """Where an iteration ended."""

    gap: float  # never below the true gap
    converged: bool
    steps: int


def _random_vector(graph: Graph) -> np.ndarray:
    return np.random.default_rng(0).standard_normal(graph.num_nodes)


def lanczos(graph: Graph, steps: int, stop_below: float = 0.0) -> Estimate:
    """Iterate with the normalised Laplacian. Give up once the gap is known to lie below ``stop_below``."""
    from scipy.linalg import eigh_tridiagonal

    root = np.sqrt(graph.degrees)
    adjacency = graph.to_scipy()
    adjacency.data /= np.repeat(root, graph.degrees) * root[graph.indices]
    trivial = root / np.linalg.norm(root)  # the eigenvector of 0
    vector = _random_vector(graph)
    vector -= (trivial @ vector) * trivial
    vector /= np.linalg.norm(vector)
    previous, length = np.zeros_like(vector), 0.0
    # In the basis of the vectors so far, the Laplacian is this tridiagonal matrix.
    diagonal: list[float] = []
    off_diagonal: list[float] = []
    # Its least eigenvalue converges without reorthogonalisation, so two vectors are all that is kept.
    for step in range(1, steps + 1):
        following = vector - adjacency @ vector - length * previous
        diagonal.append(following @ vector)
        following -= diagonal[-1] * vector
        following -= (trivial @ following) * trivial
        length = float(np.linalg.norm(following))
        values, vectors = eigh_tridiagonal(diagonal, off_diagonal, select="i", select_range=(0, 0))
        gap, residual = float(values[0]), length * abs(vectors[-1, 0])
        settled = step >= LEAST_STEPS and residual <= TOLERANCE * gap
        converged = bool(settled or length < 1e-12)
        if converged or gap < stop_below:
            return Estimate(gap, converged, step)
        off_diagonal.append(length)
        previous, vector = vector, following / length
    return Estimate(gap, False, steps)


def lobpcg(
    graph: Graph, laplacian: csr_array, solve: Preconditioner, steps: int
) -> tuple[Estimate, np.ndarray]:
    """Minimise xᵀLx / xᵀDx over the x with no constant part. Return the minimum and x.

    The preconditioned residual is tested against the gap itself, so ``converged`` can be trusted only if
    ``solve`` is close to the Laplacian's inverse.
    """
    from scipy.linalg import eigh

    degrees = graph.degrees.astype(float)
    shares = degrees / degrees.sum()
    # Each step takes the best mix of three vectors. `images` holds the Laplacian times each.
    estimate_row, correction_row, move_row = range(3)
    basis, images = np.zeros((2, 3, graph.num_nodes))

    def place(row: int, vector: np.ndarray) -> None:
        vector = vector - shares @ vector
        basis[row] = vector / np.sqrt(degrees @ vector**2)
        images[row] = laplacian @ basis[row]

    start = _random_vector(graph)
    place(estimate_row, solve(degrees * (start - shares @ start)))
    x, image = basis[estimate_row], images[estimate_row]  # views, which follow every step
    converged, taken = False, 0
    while taken < steps:
        gap = x @ image
        residual = image - gap * degrees * x
        correction = solve(residual)
        converged = bool(residual @ correction <= TOLERANCE**2 * gap)
        if converged:
            break
        place(correction_row, correction)
        size = 3 if taken else 2  # the first step has no move before it
        span = basis[:size]
        _, mixes = eigh(span @ images[:size].T, (span * degrees) @ span.T)
        best = mixes[:, 0]
        move = best[1:] @ span[1:]
        place(estimate_row, best[0] * x + move)
        place(move_row, move)
        taken += 1
    # A sum of squared differences keeps its digits however small the gap is.
    drops = x[graph.edges[:, 0]] - x[graph.edges[:, 1]]
    return Estimate(float(drops @ drops), converged, taken), x
