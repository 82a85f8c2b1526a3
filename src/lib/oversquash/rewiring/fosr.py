"""First-order spectral rewiring. A step costs one sort of the nodes and two passes over the edges."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from oversquash._jit import kernel
from oversquash._slices import fits_one_slice, slices
from oversquash.graph import Graph
from oversquash.graph.sampling import count_non_edges
from oversquash.rewiring._kernels.network import Network, insert, network, row
from oversquash.rewiring.function import as_function
from oversquash.rewiring.method import Change, Greedy
from oversquash.rewiring.options import option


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
    """Rewire by first-order spectral rewiring (Karhadkar et al., 2023), to widen the spectral gap.

    Power iteration keeps an estimate x of the second eigenvector of D^-½ A D^-½, from a seeded start. Each
    step adds the non-edge u ~ v with the least xᵤ xᵥ / √((1 + dᵤ)(1 + dᵥ)), which is the trace's ``score``.
    The search is exact, in memory linear in the edges. New edges may join components, and isolated nodes too.

    See Also
    --------
    oversquash.diagnostics.spectral_gap : What it sets out to raise.
    oversquash.transforms.FoSR : The same as a PyG transform.

    Notes
    -----
    Chapter :doc:`13 </book/13-when-rewiring-helps>` compares it with the other methods. Its authors
    publish their own code [1]_.

    References
    ----------
    .. [1] Karhadkar et al. (2023). The code of FoSR. https://github.com/kedar2/FoSR

    Examples
    --------
    >>> import oversquash as osq
    >>> osq.fosr([(0, 1), (1, 2), (2, 3)], steps=1).graph
    [(0, 1), (1, 2), (2, 3), (0, 3)]
    """

    key = "FoSR"
    proven = True
    warm_up: int = option(
        50, about="The rounds of power iteration at the start. More give a better estimate."
    )
    iterations: int = option(1, least=1, about="The rounds of power iteration before each step.")

    def changes(self, graph: Graph, rng: np.random.Generator) -> Iterator[Change]:
        """Yield the new edges, each with its first-order change in the second eigenvalue, halved."""
        n, m = graph.num_nodes, graph.num_edges
        additions = min(self.steps, count_non_edges(graph))
        net, x, near = network(graph, additions), rng.uniform(-1, 1, n), np.full(n, -1)
        scaled, root = np.empty((2, n))

        def iterate(times: int) -> None:
            cost = 8 * (n + m)
            if fits_one_slice(times * cost):
                _iterate(net, x, scaled, root, times)
                return
            for part in slices(np.full(times, cost), "power iteration", "round"):
                _iterate(net, x, scaled, root, part.stop - part.start)

        iterate(self.warm_up)
        for edge in range(m, m + additions):
            iterate(self.iterations)
            y = x / np.sqrt(1 + net.degree)
            least = _join_least(net, y, np.argsort(y, kind="stable"), near, edge)
            u, v = net.ends[edge].tolist()
            yield Change((u, v), least)


fosr = as_function(FoSR, "fosr")
