"""The matrices of a graph."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from oversquash.graph.convert import as_graph
from oversquash.graph.core import Graph
from oversquash.graph.kinds import GraphLike

if TYPE_CHECKING:
    from scipy.sparse import csr_array


def _diagonal(values: np.ndarray) -> csr_array:
    """Return a diagonal matrix. On a small graph, SciPy's ``diags_array`` would take most of the time."""
    from scipy.sparse import csr_array

    positions = np.arange(len(values) + 1, dtype=np.int32)
    return csr_array((values.astype(float), positions[:-1], positions), shape=(len(values), len(values)))


def normalised(matrix: csr_array, degrees: np.ndarray) -> csr_array:
    """Return D^-½ M D^-½, where the diagonal matrix D holds these degrees."""
    scale = degrees**-0.5
    result = matrix.sorted_indices()
    result.data *= np.repeat(scale, np.diff(result.indptr))
    result.data *= scale[result.indices]
    return result


def propagation_matrix(weights: csr_array) -> csr_array:
    """Return the Â that ``GCNConv`` makes of a symmetric matrix. A missing self-loop gets the weight 1."""
    with_loops = _diagonal(weights.diagonal() == 0) + weights
    return normalised(with_loops, with_loops.sum(axis=1))


def normalised_adjacency(graph: GraphLike) -> csr_array:
    """Return a GCN's propagation matrix, Â = (D + I)^-½ (A + I) (D + I)^-½.

    A is the adjacency matrix and D holds the degrees. Weights and the graph's own self-loops are ignored.

    Parameters
    ----------
    graph : graph-like
        Anything that :func:`~oversquash.as_graph` takes.

    Returns
    -------
    scipy.sparse.csr_array
        The symmetric matrix, with rows and columns in the order of the nodes.

    See Also
    --------
    influence : One row of a power of this matrix.

    Notes
    -----
    Chapter :doc:`1 </book/01-over-squashing>` builds a layer of message passing from it.

    Examples
    --------
    >>> from oversquash.sensitivity import normalised_adjacency
    >>> normalised_adjacency([("a", "b"), ("b", "c")]).toarray().round(3)
    array([[0.5  , 0.408, 0.   ],
           [0.408, 0.333, 0.408],
           [0.   , 0.408, 0.5  ]])
    """
    return propagation_matrix(as_graph(graph).to_scipy())


def laplacian(graph: Graph) -> csr_array:
    """Return the sparse matrix D − A."""
    return _diagonal(graph.degrees) - graph.to_scipy()
