"""The matrices of a graph."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from oversquash.graph.convert import as_graph

if TYPE_CHECKING:
    from scipy.sparse import csr_array


def normalised_adjacency(graph: Any) -> csr_array:
    """Return a GCN's sparse propagation matrix, Â = (D + I)^-½ (A + I) (D + I)^-½, in node order."""
    from scipy.sparse import diags_array, eye_array

    graph = as_graph(graph)
    scale = diags_array((graph.degrees + 1.0) ** -0.5)
    matrix = (scale @ (graph.to_scipy() + eye_array(graph.num_nodes)) @ scale).tocsr()
    matrix.sort_indices()
    return matrix
