"""The matrices of a graph."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from oversquash.graph.convert import as_graph
from oversquash.graph.core import Graph
from oversquash.graph.kinds import GraphLike

if TYPE_CHECKING:
    from scipy.sparse import csr_array


def normalised(matrix: csr_array, degrees: np.ndarray) -> csr_array:
    """Return D^-½ M D^-½, where the diagonal matrix D holds these degrees."""
    scale = degrees**-0.5
    result = matrix.sorted_indices()
    result.data *= np.repeat(scale, np.diff(result.indptr))
    result.data *= scale[result.indices]
    return result


def propagation_matrix(weights: csr_array) -> csr_array:
    """Return the Â that ``GCNConv`` makes of a symmetric matrix. A missing self-loop gets the weight 1."""
    from scipy.sparse import csr_array, diags_array

    missing_loops = diags_array(weights.diagonal() == 0, dtype=float)
    with_loops = csr_array(weights + missing_loops)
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
    from scipy.sparse import diags_array

    return (diags_array(graph.degrees.astype(float)) - graph.to_scipy()).tocsr()
