"""Statistics of a labelled graph."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from oversquash.graph import as_graph

if TYPE_CHECKING:
    from oversquash.graph.kinds import GraphLike


def homophily(graph: GraphLike, classes: ArrayLike | None = None) -> float:
    """Return the share of a node's neighbours that are in its class, averaged over the nodes.

    This is equation 10 of Tori et al. [1]_, on the simple undirected graph. Unlabelled nodes, whose class is
    negative or missing, are left out. So are nodes without labelled neighbours, which have no such share.

    Parameters
    ----------
    graph : graph-like
        Anything that :func:`~oversquash.as_graph` takes.
    classes : array-like, optional
        The class of each node, in the graph's node order. The default is ``graph.y``.

    Returns
    -------
    float
        From 0, if every edge joins two classes, to 1, if none does.

    See Also
    --------
    oversquash.datasets.planted_partition : Generate a graph with a chosen homophily.

    Notes
    -----
    Chapter :doc:`5 </book/05-benchmarks>` gives the homophily of each benchmark.

    References
    ----------
    .. [1] Tori, Holst and Ginis, "The Effectiveness of Curvature-Based Rewiring and the Role of
       Hyperparameters in GNNs Revisited", Learning on Graphs, 2024.

    Examples
    --------
    The three nodes of this path have the shares 1, 1/2 and 0.

    >>> import oversquash as osq
    >>> osq.homophily([(0, 1), (1, 2)], ["red", "red", "blue"])
    0.5
    """
    y = np.asarray(getattr(graph, "y", None) if classes is None else classes).reshape(-1)
    graph = as_graph(graph)
    if len(y) != graph.num_nodes:
        raise ValueError(f"Homophily needs one class for each of the {graph.num_nodes} nodes.")
    labelled = y >= 0 if y.dtype.kind in "if" else pd.notna(y)
    if not labelled.all() and len(set(y[labelled])) < 2:
        raise ValueError("A negative or missing class means unlabelled, which leaves fewer than two classes.")
    edges = graph.edges if labelled.all() else graph.edges[labelled[graph.edges].all(axis=1)]
    if len(edges) == 0:
        raise ValueError("Homophily is undefined for a graph without edges between labelled nodes.")
    alike = edges[y[edges[:, 0]] == y[edges[:, 1]]]
    matches = np.bincount(alike.ravel(), minlength=graph.num_nodes)
    degrees = np.bincount(edges.ravel(), minlength=graph.num_nodes)
    linked = degrees > 0
    return float(np.mean(matches[linked] / degrees[linked]))
