"""The graph's own share of a Jacobian: powers of the normalised adjacency matrix."""

from __future__ import annotations

from collections.abc import Hashable

import numpy as np

from oversquash._checks import whole
from oversquash.graph import as_graph
from oversquash.graph.kinds import GraphLike
from oversquash.graph.matrices import normalised_adjacency


def influence(graph: GraphLike, node: Hashable, layers: int) -> np.ndarray:
    """Return one node's row of a power of Â, which bounds a GCN's Jacobians up to its weights.

    Parameters
    ----------
    graph : graph-like
        Anything that :func:`~oversquash.as_graph` takes.
    node : hashable
        The label of the node that listens.
    layers : int
        The power: the number of rounds of message passing.

    Returns
    -------
    numpy.ndarray
        One entry for each node, in the graph's order. It is 0 beyond ``layers`` hops.

    See Also
    --------
    normalised_adjacency : The matrix Â.
    jacobian_norms : Measures a real model.

    Notes
    -----
    Chapter :doc:`1 </book/01-over-squashing>` derives the bound, and tries it on a tree and a barbell.

    Examples
    --------
    >>> from oversquash.sensitivity import influence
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
