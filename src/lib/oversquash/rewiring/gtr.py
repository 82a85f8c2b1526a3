"""Greedy total resistance. The inverse Laplacian and its square are made once, and then only updated."""

from collections.abc import Iterator
from dataclasses import dataclass
from heapq import merge

import numpy as np

from oversquash._jit import kernel
from oversquash._slices import slices
from oversquash.diagnostics.dense import ONE_CALL_NODES, invert
from oversquash.graph import Graph
from oversquash.graph.traversal import components
from oversquash.rewiring.function import as_function
from oversquash.rewiring.method import Change, Greedy
from oversquash.rewiring.options import option

DENSE_NODES = 8000
_TIE = 1 + 1e-9  # a gain must beat the best by this factor, so that rounding does not settle ties


def check_dense(name: str, nodes: float, limit: int, advice: str) -> None:
    """Refuse a graph that is too large for a method that holds dense matrices."""
    if nodes > limit:
        raise ValueError(
            f"{name} inverts a dense matrix, which for {nodes:,.0f} nodes needs about "
            f"{32e-9 * nodes**2:,.1f} GB and time cubic in the nodes. Its limit is {limit:,} nodes. {advice}"
        )


@kernel
def _update_and_search(
    inverse: np.ndarray,
    square: np.ndarray,
    joined: np.ndarray,
    a: np.ndarray,
    b: np.ndarray,
    diagonals: np.ndarray,
) -> tuple[float, int, int]:
    """Subtract a aᵀ from the inverse and a bᵀ + b aᵀ from its square, and find the best non-edge.

    Only the lower triangles are kept, and each row is searched while it is still in the cache.
    """
    best, best_u, best_v = 0.0, -1, -1
    for u in range(len(a)):
        first, second, a_u, b_u = inverse[u], square[u], a[u], b[u]
        for v in range(u + 1):
            first[v] -= a_u * a[v]
        for v in range(u + 1):
            second[v] -= a_u * b[v] + b_u * a[v]
        diagonals[0, u], diagonals[1, u] = first[u], second[u]
        for v in range(u):
            resistance = first[u] + diagonals[0, v] - 2 * first[v]
            biharmonic = second[u] + diagonals[1, v] - 2 * second[v]
            if biharmonic > _TIE * best * (1 + resistance) and not joined[u, v]:
                best, best_u, best_v = biharmonic / (1 + resistance), u, v
    return best, best_u, best_v


def _column(lower: np.ndarray, node: int) -> np.ndarray:
    return np.concatenate([lower[node, :node], lower[node:, node]])


def _inverse_and_square(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Invert a positive definite matrix, which is overwritten, and find the lower triangle of the square."""
    n = len(matrix)
    if n <= ONE_CALL_NODES:
        inverse = np.linalg.inv(matrix)
        return inverse, inverse @ inverse.T
    inverse = invert(matrix.T).T  # the transposes share their memory, so the upper triangle is filled
    for row in range(n):
        inverse[row + 1 :, row] = inverse[row, row + 1 :]
    square = np.zeros((n, n))
    for rows in slices(np.full(n, n * n / 200), "squaring", "row"):
        square[rows, : rows.stop] = inverse[rows] @ inverse[: rows.stop].T
    return inverse, square


def _best_edges(graph: Graph, nodes: np.ndarray, rank: np.ndarray) -> Iterator[tuple[float, int, int]]:
    """Yield one component's new edges in turn, each after the fall in total resistance that it brings."""
    n = len(nodes)
    joined = np.zeros((n, n), bool)
    for node in nodes:
        joined[rank[node], rank[graph.indices[graph.indptr[node] : graph.indptr[node + 1]]]] = True
    # The constant 1/n makes the Laplacian invertible, and cancels from every difference of two columns.
    inverse: np.ndarray = 1 / n - joined
    inverse[np.diag_indices(n)] += graph.degrees[nodes]
    inverse, square = _inverse_and_square(inverse)
    diagonals = np.empty((2, n))
    a = b = np.zeros(n)
    while True:
        best, u, v = _update_and_search(inverse, square, joined, a, b, diagonals)
        if u < 0:
            return
        yield n * best, nodes[u], nodes[v]
        joined[u, v] = True
        a, b = (_column(matrix, u) - _column(matrix, v) for matrix in (inverse, square))
        scale = np.sqrt(1 + a[u] - a[v])  # Sherman and Morrison's formula divides by 1 + R
        a = a / scale
        b = b / scale - (a @ a / 2) * a


@dataclass(frozen=True, kw_only=True)
class GTR(Greedy):
    """Rewire by greedy total resistance (Black et al., 2023).

    Each step adds the non-edge that most lowers the sum of the effective resistances between all connected
    pairs. In a component of n nodes the fall is n B² / (1 + R), where R = eᵀL⁺e, B² = eᵀL⁺L⁺e and
    e = eᵤ − eᵥ. It is the trace's ``score``. Components are never joined.

    See Also
    --------
    oversquash.diagnostics.total_resistance : What it lowers.
    oversquash.transforms.GTR : The same as a PyG transform.

    Notes
    -----
    Chapter :doc:`13 </book/13-when-rewiring-helps>` compares it with the other methods. Its authors
    publish their own code [1]_.

    References
    ----------
    .. [1] Black et al. (2023). The code of GTR. https://github.com/blackmit/gtr_rewiring

    Examples
    --------
    >>> import oversquash as osq
    >>> osq.gtr([(0, 1), (1, 2), (2, 3)], steps=1).trace[["added_source", "added_target", "score"]]
       added_source  added_target  score
    0             0             3    5.0
    """

    key = "GTR"
    proven = True
    max_nodes: int = option(
        DENSE_NODES,
        about="A larger graph is refused, since the start takes cubic time and 32 n² bytes, and each step "
        "quadratic time. Several components count as the root of the sum of their squared sizes.",
    )

    def changes(self, graph: Graph, rng: np.random.Generator) -> Iterator[Change]:
        """Yield the new edges, each with the fall in total resistance that it brings."""
        component = components(graph)
        sizes = np.bincount(component)
        advice = "Raise max_nodes, or use FoSR, whose memory is linear."
        check_dense("GTR", float(np.linalg.norm(sizes[sizes > 2])), self.max_nodes, advice)

        order = rng.permutation(graph.num_nodes)  # the seed settles ties
        order = order[np.argsort(component[order], kind="stable")]
        starts, rank = np.cumsum(sizes) - sizes, np.empty_like(order)
        rank[order] = np.arange(len(order)) - np.repeat(starts, sizes)
        offers = (_best_edges(graph, nodes, rank) for nodes in np.split(order, starts[1:]) if len(nodes) > 2)
        for fall, u, v in merge(*offers, key=lambda offer: -offer[0]):  # always the best of the next offers
            yield Change((u, v), fall)


gtr = as_function(GTR, "gtr")
