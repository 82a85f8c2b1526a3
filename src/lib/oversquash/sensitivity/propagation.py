"""The graph's own share of a Jacobian: powers of the normalised adjacency matrix."""

from __future__ import annotations

from collections.abc import Hashable

import numpy as np

from oversquash._checks import whole
from oversquash.graph import as_graph
from oversquash.graph.kinds import GraphLike
from oversquash.graph.matrices import normalised_adjacency


def influence(graph: GraphLike, node: Hashable, layers: int) -> np.ndarray:
    """Return one node's row of Â to the power ``layers``, which bounds a GCN's Jacobians up to its weights.

    Examples
    --------
    >>> influence([("a", "b"), ("b", "c")], "a", 2).round(3).tolist()
    [0.417, 0.34, 0.167]
    """
    layers = whole(layers, "layers")
    graph = as_graph(graph)
    matrix = normalised_adjacency(graph)
    row = np.zeros(graph.num_nodes)
    row[graph.position(node)] = 1
    for _ in range(layers):
        row = matrix @ row
    return row
