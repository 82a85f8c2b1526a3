"""Parts of a graph."""

import numpy as np

from oversquash.graph.core import Graph


def induced(graph: Graph, kept: np.ndarray) -> Graph:
    """Return the nodes that a mask keeps, with their labels and the edges among them."""
    inside = kept[graph.edges[:, 0]] & kept[graph.edges[:, 1]]
    sources, targets = (np.cumsum(kept) - 1)[graph.edges[inside]].T
    return Graph(sources, targets, graph.labels[kept])
