"""Random pairs of nodes that a graph does not join.

The non-edges are never listed. They are numbered in sorted order, and only the drawn numbers are turned into
pairs, so a draw is uniform and quick at any density.
"""

import numpy as np

from oversquash.graph.core import Graph


def count_non_edges(graph: Graph) -> int:
    """Return the number of pairs of distinct nodes that are not edges."""
    return graph.num_nodes * (graph.num_nodes - 1) // 2 - graph.num_edges


def non_edges_at(graph: Graph, ranks: np.ndarray) -> np.ndarray:
    """Return the rows that have these numbers in the sorted list of all non-edges ``(u, v)`` with u < v."""
    # Number all pairs in sorted order, edges included. The pair (u, u + 1) has the number first_pair[u].
    nodes = np.arange(graph.num_nodes)
    first_pair = nodes * (2 * graph.num_nodes - nodes - 1) // 2
    u, v = graph.edges.T
    edge_numbers = first_pair[u] + (v - u - 1)
    # A non-edge's number among all pairs is its rank, plus the number of edges that come before it.
    non_edges_before = edge_numbers - np.arange(graph.num_edges)
    numbers = ranks + non_edges_before.searchsorted(ranks, side="right")
    sources = first_pair.searchsorted(numbers, side="right") - 1
    targets = sources + 1 + (numbers - first_pair[sources])
    return np.column_stack([sources, targets])


def random_non_edges(graph: Graph, count: int, rng: np.random.Generator) -> np.ndarray:
    """Draw non-edges uniformly and with replacement, and return them in sorted order."""
    ranks = rng.integers(count_non_edges(graph), size=count)
    return non_edges_at(graph, np.sort(ranks))


def with_random_edges(graph: Graph, count: int, rng: np.random.Generator) -> np.ndarray:
    """Return a graph's edges and this many more, or as many as fit, drawn uniformly from its non-edges."""
    available = count_non_edges(graph)
    ranks = rng.choice(available, min(count, available), replace=False)
    return np.concatenate([graph.edges, non_edges_at(graph, ranks)])
