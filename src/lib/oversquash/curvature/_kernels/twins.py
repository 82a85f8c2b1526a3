"""Nodes with the same neighbours, such as the leaves of one hub."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from oversquash._jit import kernel
from oversquash.graph.core import Graph, pair_keys
from oversquash.graph.subgraphs import induced


@kernel
def _confirm(indptr: np.ndarray, indices: np.ndarray, first: np.ndarray) -> None:
    """Leave a row on its own unless it equals the row that ``first`` names."""
    for row in range(len(first)):
        ours = indices[indptr[row] : indptr[row + 1]]
        theirs = indices[indptr[first[row]] : indptr[first[row] + 1]]
        if len(ours) != len(theirs):
            first[row] = row
            continue
        for place in range(len(ours)):
            if ours[place] != theirs[place]:
                first[row] = row


def first_equal_rows(indptr: np.ndarray, indices: np.ndarray) -> np.ndarray:
    """For each sorted row of a sparse pattern, return the first row that has the same entries."""
    running = np.zeros(len(indices) + 1, np.uint64)
    np.cumsum(pd.util.hash_array(indices.astype(np.int64) + 1), out=running[1:])
    _, firsts, kind = np.unique(np.diff(running[indptr]), return_index=True, return_inverse=True)
    first = firsts[kind]
    _confirm(indptr.astype(np.int64), indices.astype(np.int64), first)
    return first


class Thinned(NamedTuple):
    """A graph with at most two nodes left of each set of twins, and with the same distances.

    The first of the two stands for itself, and may be the end of an edge that is measured. The second stands
    for all the others, which that edge cannot tell apart.
    """

    graph: Graph
    weights: np.ndarray  # by node: how many nodes it stands for
    degrees: np.ndarray  # by node: its degree in the whole graph
    edges: np.ndarray  # those between first twins, which are all that need measuring
    edge_of: np.ndarray  # for each edge of the whole graph, the row of ``edges`` that is just like it


def unthinned(graph: Graph) -> Thinned:
    """Let every node stand for itself."""
    weights = np.ones(graph.num_nodes, np.int64)
    return Thinned(graph, weights, graph.degrees.copy(), graph.edges, np.arange(graph.num_edges))


def thinned(graph: Graph) -> Thinned:
    """Drop all but two of each set of twins."""
    first, nodes = first_equal_rows(graph.indptr, graph.indices), np.arange(graph.num_nodes)
    weights, later = np.where(first == nodes, 1, 0), nodes[first != nodes]
    _, seconds, sizes = np.unique(first[later], return_index=True, return_counts=True)
    weights[later[seconds]] = sizes
    kept = weights > 0
    keys, edge_of = np.unique(pair_keys(*first[graph.edges.T]), return_inverse=True)
    ends = np.column_stack(np.divmod(keys, 1 << 32))
    position = np.cumsum(kept) - 1
    return Thinned(induced(graph, kept), weights[kept], graph.degrees[kept], position[ends], edge_of)
