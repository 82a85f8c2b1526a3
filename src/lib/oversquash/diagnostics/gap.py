"""The spectral gap of the normalised Laplacian."""

import warnings

import numpy as np

from oversquash._checks import whole
from oversquash.diagnostics.eigensolvers import Estimate, lanczos, lobpcg
from oversquash.diagnostics.preconditioners import (
    INSTALL_ADVICE,
    approximate_inverse,
    diagonal_inverse,
    exact_inverse,
    has_approx_chol,
)
from oversquash.diagnostics.results import Bounds
from oversquash.graph import Graph, as_graph
from oversquash.graph.kinds import GraphLike
from oversquash.graph.matrices import laplacian, normalised
from oversquash.graph.traversal import distances

DENSE_NODES = 300
# Below this gap, a preconditioner saves more steps than it costs. An exact factor costs far more.
SMALL_GAP, TINY_GAP = 0.02, 0.001
# A preconditioned step counts as so many of Lanczos's.
STEP_COST = 4
# Each preconditioned step shrinks the other modes by the ratio of the eigenvalues, so a clear cut shows soon.
MODE_STEPS = 12
# With only the degrees as a preconditioner, it takes many more.
DIAGONAL_MODE_STEPS = 200


def _dense_normalised(graph: Graph) -> np.ndarray:
    return normalised(laplacian(graph), graph.degrees).toarray()


def spectral_gap(graph: GraphLike, *, steps: int = 1000) -> Bounds:
    """Compute the second smallest eigenvalue of the normalised Laplacian, I − D^(−1/2) A D^(−1/2).

    The gap is small when the graph has a bottleneck, and 0 when it is disconnected, even by one isolated
    node; see :func:`largest_component`. Weights and self-loops are ignored.

    Parameters
    ----------
    graph : graph-like
        Anything that :func:`~oversquash.as_graph` takes, with at least two nodes.
    steps : int, default 1000
        The limit on the work, counted in Lanczos steps. A preconditioned step counts as four.

    Returns
    -------
    Bounds
        If the iteration converged, ``exact`` is true and ``value`` is the gap, to about six digits or more.
        Otherwise ``upper`` is the best estimate and ``lower`` a crude bound from shortest paths.

    Warns
    -----
    UserWarning
        If only bounds were found on a graph that needs approx-chol, which is not installed.

    See Also
    --------
    Bounds : The result.
    effective_resistance : Measures the bottleneck between two given nodes.

    Notes
    -----
    Large gaps are found by Lanczos iteration. Small ones, as of roads and meshes, are found by LOBPCG with a
    factor of the Laplacian as its preconditioner. The extra ``oversquash[large]`` installs approx-chol, whose
    approximate factor is quick and small on every graph. Without it the factor is exact. That can take
    seconds and up to a few gigabytes, and is out of reach on a mesh of a million edges.

    Chapter :doc:`13 </book/13-when-rewiring-helps>` asks whether the gap predicts what rewiring gains.

    Examples
    --------
    A bridge between two cliques makes the gap small.

    >>> import networkx as nx
    >>> from oversquash.diagnostics import spectral_gap
    >>> print(spectral_gap(nx.complete_graph(11)))
    1.1
    >>> round(spectral_gap(nx.barbell_graph(10, 0)).value, 4)
    0.0186
    """
    graph = as_graph(graph)
    if graph.num_nodes < 2:
        raise ValueError(f"A spectral gap needs at least two nodes, but the graph has {graph.num_nodes}.")
    steps = whole(steps, "steps", 1)
    hops = distances(graph, int(graph.degrees.argmax()))
    if hops.min() < 0:
        return Bounds(0.0, 0.0)
    if graph.num_nodes <= DENSE_NODES:
        gap = float(np.linalg.eigvalsh(_dense_normalised(graph))[1])
        return Bounds(gap, gap)

    iterate = _with_approx_chol if has_approx_chol() else _without_approx_chol
    estimates = iterate(graph, steps)
    if estimates[-1].converged:
        return Bounds(estimates[-1].gap, estimates[-1].gap)
    # Grounding a node leaves a least eigenvalue below the gap. The trace of that matrix's inverse is the sum
    # of degree × resistance to the ground, and no resistance exceeds the distance.
    return Bounds(1 / float(graph.degrees @ hops), min(estimate.gap for estimate in estimates))


def _with_approx_chol(graph: Graph, steps: int) -> list[Estimate]:
    """Try Lanczos, and turn to LOBPCG if the gap proves small. Return the estimate of each."""
    first = lanczos(graph, steps, stop_below=SMALL_GAP)
    left = steps - first.steps
    if first.converged or left == 0:
        return [first]
    matrix = laplacian(graph)
    second, _ = lobpcg(graph, matrix, approximate_inverse(matrix), left // STEP_COST)
    return [first, second]


def _without_approx_chol(graph: Graph, steps: int) -> list[Estimate]:
    """Give Lanczos half of the steps, and the rest to LOBPCG if the graph has an exact factor."""
    first = lanczos(graph, (steps + 1) // 2, stop_below=TINY_GAP)
    left = steps - first.steps
    if first.converged or left == 0:
        return [first]
    if solve := exact_inverse(graph):
        second, _ = lobpcg(graph, laplacian(graph), solve, left // STEP_COST)
    else:
        second = lanczos(graph, left)
        if not second.converged:
            warnings.warn(f"Only bounds on the spectral gap were found. {INSTALL_ADVICE}", stacklevel=3)
    return [first, second]


def slowest_mode(graph: Graph) -> np.ndarray:
    """Return values for a connected graph's nodes that change little across edges, and are not all equal.

    They are the gap's eigenvector over the roots of the degrees: roughly, but well enough to sort by.
    """
    if graph.num_nodes <= DENSE_NODES:
        return np.linalg.eigh(_dense_normalised(graph))[1][:, 1] / np.sqrt(graph.degrees)
    matrix = laplacian(graph)
    if has_approx_chol():
        return lobpcg(graph, matrix, approximate_inverse(matrix), MODE_STEPS)[1]
    estimate, mode = lobpcg(graph, matrix, diagonal_inverse(graph), DIAGONAL_MODE_STEPS)
    if estimate.gap < TINY_GAP and (solve := exact_inverse(graph)):
        _, mode = lobpcg(graph, matrix, solve, MODE_STEPS)
    return mode
