"""Breadth-first search, connected components and blocks."""

import numpy as np

from oversquash._jit import kernel, signed
from oversquash.graph.convert import as_graph
from oversquash.graph.core import Graph
from oversquash.graph.kinds import GraphLike
from oversquash.graph.subgraphs import induced


def unsigned_rows(graph: Graph) -> tuple[np.ndarray, np.ndarray]:
    """Return ``indptr`` and ``indices`` in the type that the kernels take."""
    return graph.indptr.view(np.uint32), graph.indices.view(np.uint32)


@kernel
def search(indptr: np.ndarray, indices: np.ndarray, source: int, hops: np.ndarray, queue: np.ndarray) -> int:
    """Write the distances from ``source`` into ``hops``, which must hold -1 on its component.

    Returns the size of the component, whose nodes ``queue`` then lists from near to far.
    """
    hops[source] = 0
    queue[0] = source
    done, reached = 0, 1
    while done < reached:
        node = queue[done]
        done += 1
        further = hops[node] + 1
        for other in indices[indptr[node] : indptr[node + 1]]:
            if hops[other] < 0:
                hops[other] = further
                queue[reached] = other
                reached += 1
    return reached


def search_costs(graph: Graph, component: np.ndarray) -> np.ndarray:
    """Return about how many steps a search from each node takes, given the number of each one's component."""
    return 4 * np.bincount(component, graph.degrees + 1)[component]


def distances(graph: Graph, source: int) -> np.ndarray:
    """Return every node's distance from the node at this position, or -1 where there is no path."""
    hops = np.full(graph.num_nodes, -1, np.int32)
    search(*unsigned_rows(graph), int(source), hops, np.empty(graph.num_nodes, np.uint32))
    return hops


def diameter(graph: Graph) -> int:
    """Return the longest distance within any component."""
    # No node is further from the rest than its distance to another, plus that one's longest distance.
    ceilings, longest = np.full(graph.num_nodes, graph.num_nodes), 0
    while ceilings.max(initial=0) > longest:
        hops = distances(graph, int(ceilings.argmax()))
        longest = max(longest, int(hops.max()))
        np.minimum(ceilings, hops + hops.max(), out=ceilings, where=hops >= 0)
    return longest


def components(graph: Graph) -> np.ndarray:
    """Number the connected components from 0, and return each node's number."""
    from scipy.sparse.csgraph import connected_components

    # On a symmetric matrix the strong components are the same, and SciPy finds them without a transpose.
    return connected_components(graph.to_scipy(), connection="strong")[1]


def in_largest_component(graph: Graph) -> np.ndarray:
    """Return a mask of the component with the most nodes. In a tie, the one with the earliest node wins."""
    component = components(graph)
    sizes = np.bincount(component)
    if len(sizes) <= 1:
        return np.ones(graph.num_nodes, bool)
    earliest_node = sizes[component].argmax()
    return component == component[earliest_node]


def largest_component(graph: GraphLike) -> Graph:
    """Return the connected component with the most nodes.

    Parameters
    ----------
    graph : graph-like
        Anything that :func:`~oversquash.as_graph` takes.

    Returns
    -------
    Graph
        The component, with its labels in their order. In a tie, the one with the earliest node wins.

    See Also
    --------
    spectral_gap : Is 0 unless the graph is connected.
    oversquash.datasets.component_nodes : Also knows the rule that Tori et al. use on directed graphs.

    Notes
    -----
    Chapter :doc:`5 </book/05-benchmarks>` shows how much the choice of a component matters on the benchmarks.

    Examples
    --------
    >>> from oversquash.diagnostics import largest_component
    >>> largest_component([("a", "b"), ("c", "d"), ("d", "e")]).labelled_edges()
    [('c', 'd'), ('d', 'e')]
    """
    graph = as_graph(graph)
    kept = in_largest_component(graph)
    return graph if kept.all() else induced(graph, kept)


@kernel
def _number_blocks(indptr: np.ndarray, indices: np.ndarray, scratch: np.ndarray) -> None:
    """Hopcroft and Tarjan's depth-first search, which gives each node the block of the edge to its parent."""
    entered = scratch[0]  # the time at which the search first reached each node, or 0
    block = scratch[1]
    low = scratch[2]  # the earliest such time that one edge leads to from the node or its descendants
    parent = scratch[3]
    arc = scratch[4]  # the next one to follow from each node
    open_nodes = scratch[5]  # a stack of those that have no block yet
    left = scratch[6]  # the time at which the search was done with each node
    clock = found = 0
    for root in range(len(entered)):
        if entered[root]:
            continue
        clock += 1
        entered[root], arc[root] = clock, indptr[root]
        node, waiting = root, 0
        while True:
            if arc[node] < indptr[node + 1]:
                other = signed(indices[arc[node]])
                arc[node] += 1
                if entered[other]:
                    low[node] = min(low[node], entered[other])
                    continue
                clock += 1
                entered[other] = low[other] = clock
                parent[other], arc[other] = node, indptr[other]
                open_nodes[waiting] = other
                waiting += 1
                node = other
            elif node == root:
                left[node] = clock
                break
            else:
                left[node] = clock
                child, node = node, parent[node]
                low[node] = min(low[node], low[child])
                if low[child] >= entered[node]:
                    while waiting and entered[open_nodes[waiting - 1]] >= entered[child]:
                        waiting -= 1
                        block[open_nodes[waiting]] = found
                    found += 1


def _depth_first(graph: Graph) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Return when the search entered and left each node, each node's block, and each edge's deeper end."""
    scratch = np.zeros((7, graph.num_nodes), np.int32)
    scratch[1] = -1
    _number_blocks(*unsigned_rows(graph), scratch)
    entered, block, left = scratch[0], scratch[1], scratch[6]
    u, v = graph.edges.T
    return entered, left, block, np.where(entered[u] > entered[v], u, v)


def blocks(graph: Graph) -> tuple[np.ndarray, np.ndarray]:
    """Number the biconnected components. Return each edge's number, and how many nodes each block has."""
    _, _, block, deeper = _depth_first(graph)
    return block[deeper], np.bincount(block[block >= 0]) + 1


def bridge_sides(graph: Graph) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the bridges, and for the two sides of each the number of nodes and the number of edge ends."""
    entered, left, block, deeper = _depth_first(graph)
    block_of_edge = block[deeper]
    edges_in_block = np.bincount(block_of_edge)
    bridges = np.flatnonzero(edges_in_block[block_of_edge] == 1)
    child, component, order = deeper[bridges], components(graph), np.argsort(entered)

    def sides(amounts: np.ndarray) -> np.ndarray:
        # Behind a bridge lie the nodes that the search entered before it came back across.
        running = np.concatenate([[0], np.cumsum(amounts[order])])
        behind = running[left[child]] - running[entered[child] - 1]
        whole = np.bincount(component, amounts).astype(np.int64)[component[child]]
        return np.column_stack([behind, whole - behind])

    return bridges, sides(np.ones(graph.num_nodes, np.int64)), sides(graph.degrees)
