"""A graph that kernels can add edges to and remove edges from."""

from typing import NamedTuple

import numpy as np

from oversquash._jit import inner
from oversquash.curvature._kernels.counting import lower_bound
from oversquash.graph import Graph


class Network(NamedTuple):
    """Sorted rows in one pool. A row that outgrows its room moves to the end, with twice as much."""

    start: np.ndarray  # by node: where its row begins
    degree: np.ndarray
    room: np.ndarray
    neighbour: np.ndarray  # the pool
    edge: np.ndarray  # beside each neighbour, the number of the edge
    used: np.ndarray  # one entry: how much of the pool is taken
    ends: np.ndarray  # by edge: its lower and its higher node


def network(graph: Graph, additions: int) -> Network:
    """Copy a graph, with room for this many new edges."""
    arcs = len(graph.indices)
    pool = np.empty((2, 5 * arcs + 8 * additions + 4 * graph.num_nodes), np.uint32)  # mostly never touched
    pool[0, :arcs], pool[1, :arcs] = graph.indices, graph.edge_ids
    ends = np.empty((graph.num_edges + additions, 2), np.int64)
    ends[: graph.num_edges] = graph.edges
    start = graph.indptr[:-1].astype(np.int64)
    return Network(
        start, graph.degrees.copy(), graph.degrees.copy(), pool[0], pool[1], np.array([arcs]), ends
    )


@inner
def row(net: Network, node: int) -> range:
    """Return the places in the pool of a node's neighbours."""
    return range(np.uint64(net.start[node]), np.uint64(net.start[node] + net.degree[node]))


@inner
def oriented(net: Network, edge: int) -> tuple[int, int]:
    """Return an edge's ends, that of lower degree first."""
    u, v = net.ends[edge, 0], net.ends[edge, 1]
    return (u, v) if net.degree[u] <= net.degree[v] else (v, u)


@inner
def _place(net: Network, u: int, v: int) -> int:
    return lower_bound(net.neighbour, net.start[u], net.start[u] + net.degree[u], v)


@inner
def insert(net: Network, edge: int) -> None:
    """Enter an edge, whose ends are set, in both rows."""
    for side in range(2):
        u, v = net.ends[edge, side], net.ends[edge, 1 - side]
        if net.degree[u] == net.room[u]:
            old, new = net.start[u], net.used[0]
            for n in range(net.degree[u]):
                net.neighbour[new + n], net.edge[new + n] = net.neighbour[old + n], net.edge[old + n]
            net.start[u], net.room[u] = new, 2 * net.degree[u] + 2
            net.used[0] += net.room[u]
        place = _place(net, u, v)
        for n in range(net.start[u] + net.degree[u], place, -1):
            net.neighbour[n], net.edge[n] = net.neighbour[n - 1], net.edge[n - 1]
        net.neighbour[place], net.edge[place] = v, edge
        net.degree[u] += 1


@inner
def delete(net: Network, edge: int) -> None:
    """Take an edge out of both rows."""
    for side in range(2):
        u, v = net.ends[edge, side], net.ends[edge, 1 - side]
        for n in range(_place(net, u, v), net.start[u] + net.degree[u] - 1):
            net.neighbour[n], net.edge[n] = net.neighbour[n + 1], net.edge[n + 1]
        net.degree[u] -= 1


@inner
def is_bridge(net: Network, edge: int, mark: np.ndarray, queue: np.ndarray) -> bool:
    """Tell whether an edge is the only route between its ends. ``mark`` is all zero before and after."""
    u, v = oriented(net, edge)
    queue[0], mark[u] = u, 1
    done, size = 0, 1
    while done < size and mark[v] == 0:
        for place in row(net, queue[done]):
            node = net.neighbour[place]
            if mark[node] == 0 and net.edge[place] != edge:
                queue[size], mark[node] = node, 1
                size += 1
        done += 1
    bridge = mark[v] == 0
    for n in range(size):
        mark[queue[n]] = 0
    return bridge
