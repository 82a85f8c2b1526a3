"""First-order spectral rewiring. A step costs one sort of the nodes and two passes over the edges."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from oversquash._jit import kernel
from oversquash._slices import slices
from oversquash.graph import Graph
from oversquash.rewiring._kernels.network import Network, insert, network, row
from oversquash.rewiring.method import Greedy, check_whole


@kernel
def _iterate(net: Network, x: np.ndarray, scaled: np.ndarray, root: np.ndarray, times: int) -> None:
    """Run power iteration with I + D^-½ A D^-½, at right angles to its first eigenvector, √d.

    Adding I keeps an eigenvalue near -1 from winning. An isolated node counts as having a self-loop.
    """
    volume = 0
    for node in range(len(x)):
        volume += max(net.degree[node], 1)
        root[node] = np.sqrt(max(net.degree[node], 1))
    for _ in range(times):
        along = length = 0.0
        for node in range(len(x)):
            along += x[node] * root[node]
        for node in range(len(x)):
            scaled[node] = x[node] / root[node] - along / volume
        for node in range(len(x)):
            gathered = scaled[node] * (net.degree[node] == 0)
            for place in row(net, node):
                gathered += scaled[net.neighbour[place]]
            x[node] = scaled[node] * root[node] + gathered / root[node]
            length += x[node] * x[node]
        for node in range(len(x)):
            x[node] /= np.sqrt(length)


@kernel
def _join_least(net: Network, y: np.ndarray, order: np.ndarray, near: np.ndarray, edge: int) -> float:
    """Add the non-edge with the least y_u y_v, as this edge, and return that product.

    A node's best partner is the first that it is not joined to, from one end of the sorted order.
    """
    least, n = np.inf, len(y)
    for u in range(n):
        if y[u] * y[order[0 if y[u] > 0 else n - 1]] >= least:
            continue
        near[u] = u
        for place in row(net, u):
            near[net.neighbour[place]] = u
        for rank in range(n):
            v = order[rank if y[u] > 0 else n - 1 - rank]
            if near[v] != u:
                if y[u] * y[v] < least:
                    least, net.ends[edge, 0], net.ends[edge, 1] = y[u] * y[v], u, v
                break
    insert(net, edge)
    return least


@dataclass(frozen=True, kw_only=True)
class FoSR(Greedy):
    """The options of :func:`~oversquash.fosr`."""

    warm_up: int = 50
    iterations: int = 1

    def __post_init__(self) -> None:
        super().__post_init__()
        check_whole(self, "warm_up")
        check_whole(self, "iterations", least=1)

    def changes(self, graph: Graph, rng: np.random.Generator) -> Iterator[tuple[Any, ...]]:
        """Yield the new edges, each with its first-order change in the second eigenvalue, halved."""
        n, m = graph.num_nodes, graph.num_edges
        additions = min(self.steps, n * (n - 1) // 2 - m)
        net, x, near = network(graph, additions), rng.uniform(-1, 1, n), np.full(n, -1)
        scaled, root = np.empty((2, n))

        def iterate(times: int) -> None:
            for part in slices(np.full(times, 8 * (n + m)), "power iteration", "round"):
                _iterate(net, x, scaled, root, part.stop - part.start)

        iterate(self.warm_up)
        for edge in range(m, m + additions):
            iterate(self.iterations)
            y = x / np.sqrt(1 + net.degree)
            least = _join_least(net, y, np.argsort(y, kind="stable"), near, edge)
            yield *net.ends[edge], -1, -1, least
