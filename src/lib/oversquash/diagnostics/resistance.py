"""Effective resistance: the voltage between two nodes when each edge is one ohm and one ampere flows."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from contextlib import suppress

import numpy as np
import pandas as pd

from oversquash._slices import meter, slices
from oversquash.diagnostics.elimination import GroundedInverse
from oversquash.diagnostics.preconditioners import (
    INSTALL_ADVICE,
    approximate_inverse,
    diagonal_inverse,
    has_approx_chol,
)
from oversquash.diagnostics.results import TooLargeError
from oversquash.graph import Graph, as_graph
from oversquash.graph.convert import edge_array
from oversquash.graph.kinds import GraphLike
from oversquash.graph.matrices import laplacian
from oversquash.graph.positions import Positions
from oversquash.graph.traversal import components

# Up to this many pairs, one iterative solve for each is cheaper than an exact factor.
FEW_PAIRS = 16
# Without an exact factor, the limit on pairs × edges, which is a few minutes of work.
PAIRS_TIMES_EDGES = 200_000_000
# The limit on the conjugate gradient steps for one pair, at first and where there is no other way.
SOLVER_STEPS, LAST_RESORT_STEPS = 1000, 20_000


def effective_resistance(graph: GraphLike, pairs: Iterable[tuple[Hashable, Hashable]]) -> np.ndarray:
    """Compute the effective resistance (eᵤ − eᵥ)ᵀ L⁺ (eᵤ − eᵥ) between given pairs of nodes.

    It equals the distance if one path joins the two, and falls as more paths do. It is 0 from a node to
    itself and infinite between components. Weights and self-loops are ignored.

    Parameters
    ----------
    graph : graph-like
        Anything that :func:`~oversquash.as_graph` takes.
    pairs : iterable of pairs
        Pairs of node labels, which need not be edges, or rows from ``pairs_at_distance``.

    Returns
    -------
    numpy.ndarray
        One resistance for each pair.

    Raises
    ------
    KeyError
        If a pair names a node that the graph does not have.
    TooLargeError
        If the exact factor would fill in, and either pairs × edges exceeds 200 million or the iteration does
        not converge.

    See Also
    --------
    edge_resistance : The resistance of every edge at once.
    total_resistance : The sum over all pairs.

    Notes
    -----
    Many pairs share one exact sparse factor of the Laplacian. A few pairs, or those of a graph whose factor
    would fill in, take a conjugate gradient solve each, in memory linear in the edges. On a large mesh that
    is many times quicker with approx-chol, which the extra ``oversquash[large]`` installs.

    Chapter :doc:`13 </book/13-when-rewiring-helps>` uses resistance to choose edges, and to predict what they
    gain.

    Examples
    --------
    On a square, neighbours are joined by paths of 1 and 3 edges, and opposite corners by two of 2.

    >>> from oversquash.diagnostics import effective_resistance
    >>> graph = [(0, 1), (1, 2), (2, 3), (3, 0), (4, 5)]
    >>> effective_resistance(graph, [(0, 1), (0, 2), (0, 4)]).round(6).tolist()
    [0.75, 1.0, inf]
    """
    graph = as_graph(graph)
    labels = _labels(pairs)
    ends = np.array([graph.position(label) for label in labels.ravel().tolist()], int)
    u, v = ends[::2], ends[1::2]
    component = components(graph)
    result = np.where(u == v, 0.0, np.inf)
    joined = (u != v) & (component[u] == component[v])
    if joined.any():
        solve = _of_few_pairs if joined.sum() <= FEW_PAIRS else _of_many_pairs
        result[joined] = solve(graph, component, u[joined], v[joined])
    return result


def _of_few_pairs(graph: Graph, component: np.ndarray, u: np.ndarray, v: np.ndarray) -> np.ndarray:
    """Iterate. If that is slow, use the exact factor or, if it would fill in, iterate for longer."""
    try:
        return _by_iteration(graph, u, v, SOLVER_STEPS)
    except TooLargeError:
        with suppress(TooLargeError):
            return _by_factor(GroundedInverse(graph, component), u, v)
    return _by_iteration(graph, u, v, LAST_RESORT_STEPS)


def _of_many_pairs(graph: Graph, component: np.ndarray, u: np.ndarray, v: np.ndarray) -> np.ndarray:
    """Use the exact factor, and iterate if that would fill in."""
    try:
        return _by_factor(GroundedInverse(graph, component), u, v)
    except TooLargeError as error:
        if len(u) * graph.num_edges > PAIRS_TIMES_EDGES:
            most = max(FEW_PAIRS, PAIRS_TIMES_EDGES // graph.num_edges)
            raise TooLargeError(f"{error} Ask for at most {most:,} at a time, not {len(u):,}.") from None
    return _by_iteration(graph, u, v, LAST_RESORT_STEPS)


def _labels(pairs: Iterable[object]) -> np.ndarray:
    if isinstance(pairs, Positions):
        pairs = pairs.labelled()
    # NetworkX's view of the edges is a mapping, which an edge list may not be.
    elif isinstance(pairs, Mapping | Iterator | list | tuple):
        pairs = [pair.labelled() if isinstance(pair, Positions) else pair for pair in pairs]
    return edge_array(pairs)


def _by_factor(inverse: GroundedInverse, u: np.ndarray, v: np.ndarray) -> np.ndarray:
    from scipy.sparse import eye_array

    units = eye_array(len(inverse.free), format="csr")
    # A batch takes a dense product with the core, and one pass over the rounds that all its pairs share.
    cost = 25_000 + len(inverse.core) ** 2 / 200
    batches = slices(np.full(len(u), cost), "resistance", "pair")
    return np.concatenate([inverse.quadratic(units[u[batch]] - units[v[batch]]) for batch in batches])


def _by_iteration(graph: Graph, u: np.ndarray, v: np.ndarray, steps: int) -> np.ndarray:
    from scipy.sparse.linalg import LinearOperator, cg

    matrix = laplacian(graph)
    solve = approximate_inverse(matrix) if has_approx_chol() else diagonal_inverse(graph)
    preconditioner = LinearOperator(matrix.shape, solve, dtype=float)
    result = []
    with meter("resistance", len(u), "pair") as advance:
        for source, sink in zip(u, v, strict=True):
            current = np.zeros(graph.num_nodes)
            current[[source, sink]] = 1, -1
            voltage, unfinished = cg(matrix, current, rtol=1e-8, maxiter=steps, M=preconditioner)
            if unfinished:
                problem = f"The solver for a resistance did not converge in {steps:,} steps."
                raise TooLargeError(problem if has_approx_chol() else f"{problem} {INSTALL_ADVICE}")
            result.append(voltage[source] - voltage[sink])
            advance(1)
    return np.array(result)


def edge_resistance(graph: GraphLike) -> pd.DataFrame:
    """Compute the effective resistance between the ends of every edge, exactly.

    It is the share of spanning trees that use the edge, so it is 1 on a bridge. Each component is measured
    on its own. All edges together cost about as much as one factorisation of the Laplacian.

    Parameters
    ----------
    graph : graph-like
        Anything that :func:`~oversquash.as_graph` takes.

    Returns
    -------
    pandas.DataFrame
        The columns ``source``, ``target`` and ``resistance``, in the order of ``Graph.edges``.

    Raises
    ------
    TooLargeError
        If sparse elimination leaves more than 8,000 nodes. The benchmarks pass, and so do trees and road
        maps of a million edges. Meshes and expanders of that size do not.

    See Also
    --------
    effective_resistance : For any pairs of nodes.
    oversquash.edge_curvature : A local measure of the same edges.

    Notes
    -----
    Chapter :doc:`13 </book/13-when-rewiring-helps>` introduces effective resistance.

    Examples
    --------
    >>> from oversquash.diagnostics import edge_resistance
    >>> edge_resistance([("a", "b"), ("b", "c"), ("c", "a"), ("c", "d")]).round(3)
      source target  resistance
    0      a      b       0.667
    1      a      c       0.667
    2      b      c       0.667
    3      c      d       1.000
    """
    graph = as_graph(graph)
    u, v = graph.edges.T
    diagonal, between = GroundedInverse(graph, components(graph)).selected(u, v)
    return graph.to_frame().assign(resistance=np.minimum(diagonal[u] + diagonal[v] - 2 * between, 1))


def total_resistance(graph: GraphLike, *, within_components: bool = False) -> float:
    """Compute the sum of the effective resistances of all pairs of nodes (the Kirchhoff index), exactly.

    Parameters
    ----------
    graph : graph-like
        Anything that :func:`~oversquash.as_graph` takes.
    within_components : bool, default False
        Count only the pairs that a path joins. Otherwise a disconnected graph's total is infinite.

    Returns
    -------
    float
        The sum, in which each unordered pair counts once.

    Raises
    ------
    TooLargeError
        Where :func:`edge_resistance` does.

    See Also
    --------
    effective_resistance : For chosen pairs.
    oversquash.gtr : Adds the edges that lower this sum most.

    Notes
    -----
    Chapter :doc:`13 </book/13-when-rewiring-helps>` asks whether it predicts what rewiring gains.

    Examples
    --------
    Closing a path into a triangle halves the total.

    >>> from oversquash.diagnostics import total_resistance
    >>> round(total_resistance([(0, 1), (1, 2)]), 6)
    4.0
    >>> round(total_resistance([(0, 1), (1, 2), (2, 0)]), 6)
    2.0
    >>> total_resistance([(0, 1), (2, 3)])
    inf
    """
    from scipy.sparse import csr_array

    graph = as_graph(graph)
    component = components(graph)
    sizes = np.bincount(component)
    if len(sizes) > 1 and not within_components:
        return np.inf
    inverse = GroundedInverse(graph, component)
    no_edges = np.empty(0, np.int32)
    diagonal, _ = inverse.selected(no_edges, no_edges)
    # R(u, v) = Z_uu + Z_vv − 2 Z_uv. Over the pairs of n nodes, that sums to n trace(Z) − 1ᵀZ1.
    (sum_of_entries,) = inverse.quadratic(csr_array(np.ones((1, graph.num_nodes))))
    return float(sizes[component] @ diagonal - sum_of_entries)
