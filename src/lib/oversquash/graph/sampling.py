"""Random pairs of nodes that a graph does not join."""

import numpy as np

from oversquash.graph.core import Graph


def with_random_edges(graph: Graph, count: int, rng: np.random.Generator) -> np.ndarray:
    """Return a graph's edges and this many more, drawn uniformly from the pairs that are not edges."""
    n = graph.num_nodes
    firsts = np.arange(n) * (2 * n - np.arange(n) - 1) // 2  # pairs are numbered in sorted order
    u, v = graph.edges.T
    gaps = firsts[u] + (v - u - 1) - np.arange(len(u))  # how many non-edges come before each edge
    free = n * (n - 1) // 2 - len(u)
    ranks = rng.choice(free, min(count, free), replace=False)
    numbers = ranks + gaps.searchsorted(ranks, side="right")
    sources = firsts.searchsorted(numbers, side="right") - 1
    return np.concatenate([graph.edges, np.column_stack([sources, numbers - firsts[sources] + sources + 1])])
