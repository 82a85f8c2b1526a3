"""PyG's diffusion. It gives weights, so it is an arm and not a method."""

from weakref import WeakKeyDictionary

import numpy as np

from oversquash.graph import Graph
from oversquash.rewiring.gtr import DENSE_NODES, check_dense
from oversquash.training.task import WeightedGraph

_DIFFUSED: WeakKeyDictionary[Graph, object] = WeakKeyDictionary()  # no configuration changes the result


def _diffused(graph: Graph) -> object:
    from scipy.sparse import csr_array
    from torch_geometric.transforms import GDC

    if graph.num_nodes == 1:  # GDC squeezes its matrix to a scalar. The walk stays where it is.
        return csr_array(np.ones((1, 1), np.float32))
    if graph not in _DIFFUSED:
        data = GDC(normalization_out=None)(graph.to_pyg())
        weights = csr_array((data.edge_attr.numpy(), data.edge_index.numpy()), (graph.num_nodes,) * 2)
        # Rounding can keep one direction of a pair and drop the other, or push a zero below 0.
        _DIFFUSED[graph] = weights.maximum(weights.T).maximum(0)
    return _DIFFUSED[graph]


def diffusion(graphs: list[Graph]) -> WeightedGraph:
    """Apply PyG's ``GDC`` to each graph, and lay the results end to end.

    Its defaults are kept: personalised PageRank with a restart probability of 0.15, cut to a mean degree of
    64. The weights are left for the GCN to normalise.
    """
    from scipy.sparse import block_diag

    largest = max(graph.num_nodes for graph in graphs)
    check_dense("The arm 'diffusion'", largest, DENSE_NODES, "Leave this arm out.")
    return WeightedGraph(block_diag([_diffused(graph) for graph in graphs], "csr"))
