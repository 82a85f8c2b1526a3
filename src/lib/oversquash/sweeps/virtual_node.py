"""PyG's virtual node. It adds a node to each graph, so it is an arm and not a method."""

from dataclasses import replace

import numpy as np

from oversquash.graph import Graph, as_graph
from oversquash.training.task import Task


def virtual_node(graph: Graph) -> Graph:
    """Apply PyG's ``VirtualNode``, which joins a new last node to all others."""
    from torch_geometric.transforms import VirtualNode

    return as_graph(VirtualNode()(graph.to_pyg()))


def with_virtual_nodes(task: Task) -> Task:
    """Give each graph of a task a last node with zero features, which is neither scored nor pooled."""
    from scipy.sparse import csr_array

    x = task.features
    ends = np.array([x.shape[0]]) if task.offsets is None else task.offsets[1:]
    indptr = np.insert(x.indptr, ends, x.indptr[ends])
    features = csr_array((x.data, x.indices, indptr), (len(indptr) - 1, x.shape[1]))
    if task.offsets is None:
        return replace(task, features=features, y=np.append(task.y, -1), given_y=np.append(task.given_y, -1))
    offsets = task.offsets + np.arange(len(task.offsets))
    return replace(task, features=features, offsets=offsets, readout=np.insert(task.pooled, ends, False))
