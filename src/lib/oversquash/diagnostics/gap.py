"""The spectral gap of the normalised Laplacian."""

from collections.abc import Callable
from typing import Any

import numpy as np

from oversquash._checks import whole
from oversquash.diagnostics.results import Bounds
from oversquash.graph import Graph, as_graph
from oversquash.graph.matrices import laplacian, normalised
from oversquash.graph.traversal import distances

DENSE_NODES = 300
# Iteration stops when the residual puts an eigenvalue within this share of the estimate. Unless another
# eigenvalue lies about as close, the error is of the order of its square.
TOLERANCE = 1e-6
# A start vector can sit almost wholly in a repeated eigenvalue. These first steps expose any below it.
LEAST_STEPS = 20
# Below this gap, a preconditioner saves more steps than it costs.
SMALL_GAP = 0.02
# Each preconditioned step shrinks the other modes by the ratio of the eigenvalues, so a clear cut shows soon.
MODE_STEPS = 12


def _dense_normalised(graph: Graph) -> np.ndarray:
    return normalised(laplacian(graph), graph.degrees).toarray()


def approximate_inverse(matrix: Any) -> Callable[[np.ndarray], np.ndarray]:
    """Return a map close to a Laplacian's pseudoinverse, from a seeded approximate Cholesky factor."""
    from approx_chol import factorize

    return factorize(matrix).solve


def spectral_gap(graph: Any, *, steps: int = 1000) -> Bounds:
    """Compute the second smallest eigenvalue of the normalised Laplacian, I − D^(−1/2) A D^(−1/2).

    The gap is small when the graph has a bottleneck, and 0 when it is disconnected, even by one isolated
    node; see :func:`largest_component`. Weights and self-loops are ignored. Memory is linear in the edges.

    Large gaps are found by Lanczos iteration. Small ones, as of roads and meshes, are found by LOBPCG with
    an approximate Cholesky preconditioner (Gao, Kyng and Spielman), whose speed does not depend on the gap.

    Parameters
    ----------
    graph
        Anything that :func:`~oversquash.as_graph` takes, with at least two nodes.
    steps
        The limit on the work, counted in Lanczos steps. A preconditioned step counts as four.

    Returns
    -------
    Bounds
        If the iteration converged, ``exact`` is true and ``value`` is the gap, to about six digits or more.
        Otherwise ``upper`` is the best estimate and ``lower`` a crude bound from shortest paths.

    Examples
    --------
    >>> print(spectral_gap([(0, 1), (1, 2), (2, 0)]))
    1.5
    """
    graph = as_graph(graph)
    if graph.num_nodes < 2:
        raise ValueError(f"A spectral gap needs at least two nodes, but the graph has {graph.num_nodes}.")
    steps = whole(steps, "steps", 1)
    hops = distances(graph, graph.degrees.argmax())
    if hops.min() < 0:
        return Bounds(0.0, 0.0)
    if graph.num_nodes <= DENSE_NODES:
        gap = float(np.linalg.eigvalsh(_dense_normalised(graph))[1])
        return Bounds(gap, gap)

    start = np.random.default_rng(0).standard_normal(graph.num_nodes)
    gap, converged, used = _lanczos(graph, start, steps)
    if not converged and used < steps:
        refined, converged, _ = _lobpcg(graph, start, (steps - used) // 4)
        gap = refined if converged else min(gap, refined)
    # Grounding a node leaves a least eigenvalue below the gap. The trace of that matrix's inverse is the sum
    # of degree × resistance to the ground, and no resistance exceeds the distance.
    return Bounds(gap if converged else 1 / float(graph.degrees @ hops), gap)


def slowest_mode(graph: Graph) -> np.ndarray:
    """Return values for a connected graph's nodes that change little across edges, and are not all equal.

    They are the gap's eigenvector over the roots of the degrees: roughly, but well enough to sort by.
    """
    if graph.num_nodes <= DENSE_NODES:
        return np.linalg.eigh(_dense_normalised(graph))[1][:, 1] / np.sqrt(graph.degrees)
    start = np.random.default_rng(0).standard_normal(graph.num_nodes)
    return _lobpcg(graph, start, MODE_STEPS)[2]


def _lanczos(graph: Graph, start: np.ndarray, steps: int) -> tuple[float, bool, int]:
    """Return an upper bound, whether it is the gap, and the steps taken. Stop early if the gap is small."""
    from scipy.linalg import eigh_tridiagonal

    root = np.sqrt(graph.degrees)
    adjacency = graph.to_scipy()
    adjacency.data /= np.repeat(root, graph.degrees) * root[graph.indices]
    trivial = root / np.linalg.norm(root)
    vector = start - (trivial @ start) * trivial
    vector /= np.linalg.norm(vector)
    previous, length = np.zeros_like(vector), 0.0
    diagonal: list[float] = []
    beside: list[float] = []
    # The least Ritz value converges without reorthogonalisation, so two vectors are all that is kept.
    for step in range(1, steps + 1):
        following = vector - adjacency @ vector - length * previous
        diagonal.append(following @ vector)
        following -= diagonal[-1] * vector
        following -= (trivial @ following) * trivial
        length = float(np.linalg.norm(following))
        values, vectors = eigh_tridiagonal(diagonal, beside, select="i", select_range=(0, 0))
        gap = float(values[0])
        settled = step >= LEAST_STEPS and length * abs(vectors[-1, 0]) <= TOLERANCE * gap
        converged = bool(settled or length < 1e-12)
        if converged or gap < SMALL_GAP:
            return gap, converged, step
        beside.append(length)
        previous, vector = vector, following / length
    return gap, False, steps


def _lobpcg(graph: Graph, start: np.ndarray, steps: int) -> tuple[float, bool, np.ndarray]:
    """Minimise xᵀLx / xᵀDx over the x with no constant part. Return the minimum, whether it converged, and x.

    SciPy's LOBPCG tests the plain residual against a fixed number, which says nothing of a gap near 1e-12.
    This one tests the preconditioned residual against the gap itself.
    """
    from scipy.linalg import eigh

    matrix, degrees = laplacian(graph), graph.degrees.astype(float)
    solve, shares = approximate_inverse(matrix), degrees / degrees.sum()
    # The rows are the estimate, the correction and the previous move.
    basis, images = np.zeros((2, 3, graph.num_nodes))

    def place(row: int, vector: np.ndarray) -> None:
        vector = vector - shares @ vector
        basis[row] = vector / np.sqrt(degrees @ vector**2)
        images[row] = matrix @ basis[row]

    place(0, solve(degrees * (start - shares @ start)))
    converged = False
    for step in range(steps):
        gap = basis[0] @ images[0]
        residual = images[0] - gap * degrees * basis[0]
        correction = solve(residual)
        if converged := bool(residual @ correction <= TOLERANCE**2 * gap):
            break
        place(1, correction)
        size = 3 if step else 2
        span = basis[:size]
        mix = eigh(span @ images[:size].T, (span * degrees) @ span.T)[1][:, 0]
        move = mix[1:] @ span[1:]
        place(0, mix[0] * basis[0] + move)
        place(2, move)
    # A sum of squared differences keeps its digits however small the gap is.
    drops = basis[0, graph.edges[:, 0]] - basis[0, graph.edges[:, 1]]
    return float(drops @ drops), converged, basis[0]
