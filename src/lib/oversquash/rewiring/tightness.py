"""A direct test of Theorem 4: the Jacobians that it bounds, measured."""

from collections import defaultdict
from collections.abc import Hashable, Iterable

import numpy as np
import pandas as pd

from oversquash.graph import as_graph
from oversquash.graph.kinds import GraphLike
from oversquash.rewiring.theorem4 import theorem4_census
from oversquash.sensitivity import jacobian_norms_from, normalised_adjacency, orthogonal_gcn


def theorem4_tightness(
    graph: GraphLike,
    edges: Iterable[tuple[Hashable, Hashable]] | None = None,
    *,
    width: int = 8,
    seed: int = 0,
) -> pd.DataFrame:
    """Measure the two-layer Jacobians that Theorem 4 bounds, as a ratio to the bound (αβ)² δ^¼.

    For an edge i ~ j with d_i ≤ d_j, the theorem's set Q_j is the private neighbours of j that lie on no
    four-cycle without diagonals through the edge. Edges for which it is empty are left out. The network is a
    random two-layer GCN with orthogonal weights, so α = β = 1, and its inputs are random too.

    Parameters
    ----------
    graph : graph-like
        Anything that :func:`~oversquash.as_graph` takes.
    edges : iterable of pairs, optional
        The edges to measure. The default is all, at the cost of ``width`` passes for each node.
    width : int, default 8
        The network's width.
    seed : int, default 0
        Seeds its weights and its inputs.

    Returns
    -------
    pandas.DataFrame
        The edges' rows of :func:`~oversquash.theorem4_census`, with ``q_size``, the size of Q_j;
        ``measured``, the mean over Q_j of the spectral norm of ∂h_k/∂x_i, divided by δ^¼; and ``ceiling``,
        the same for (Â²)_ik, which no GCN can exceed. The theorem promises a ratio below 1.

    See Also
    --------
    oversquash.audit_theorem4 : States the conditions.
    oversquash.sensitivity.jacobian_norms : Measures the Jacobians of any model.

    Notes
    -----
    Chapter :doc:`7 </book/07-theorem-4>` shows how far from tight the bound is.

    Examples
    --------
    >>> import oversquash as osq
    >>> bridge = osq.theorem4_tightness(osq.datasets.barbell(20), [(19, 20)])
    >>> bridge[["delta", "q_size", "ceiling"]].round(4)
       delta  q_size  ceiling
    0    0.2      19   0.0035
    """
    import torch
    from torch_geometric.utils import k_hop_subgraph

    graph = as_graph(graph)
    ids = range(graph.num_edges) if edges is None else [graph.edge_id(*edge) for edge in edges]
    propagation = normalised_adjacency(graph)
    model = orthogonal_gcn(width, layers=2, seed=seed)
    x = torch.randn(graph.num_nodes, width, generator=torch.Generator().manual_seed(seed))
    edge_index = graph.to_pyg().edge_index

    def neighbours(node: int) -> np.ndarray:
        return graph.indices[graph.indptr[node] : graph.indptr[node + 1]]

    by_source = defaultdict(list)
    for edge in ids:
        i, j = sorted(graph.edges[edge].tolist(), key=graph.degrees.__getitem__)
        private = np.setdiff1d(neighbours(i), [j, *neighbours(j)])
        q = np.setdiff1d(neighbours(j), np.concatenate([[i], neighbours(i), *map(neighbours, private)]))
        if len(q):
            by_source[i].append((edge, q))

    rows: dict[int, tuple[int, float, float]] = {}
    for i, sets in by_source.items():
        # The only ReLUs on the way are at i's neighbours. Three hops fix their inputs and all degrees.
        near, local, start, _ = k_hop_subgraph(i, 3, edge_index, relabel_nodes=True, num_nodes=len(x))
        measured = np.zeros(len(x), np.float32)
        measured[near.numpy()] = jacobian_norms_from(model, x[near], local, int(start))
        ceiling = (propagation[[i]] @ propagation).toarray()[0]
        rows |= {edge: (len(q), measured[q].mean(), ceiling[q].mean()) for edge, q in sets}
    means = pd.DataFrame(list(rows.values()), list(rows), ["q_size", "measured", "ceiling"], dtype=float)
    table = theorem4_census(graph).join(means.astype({"q_size": int}), how="inner").reset_index(drop=True)
    table[["measured", "ceiling"]] = table[["measured", "ceiling"]].div(table.delta**0.25, axis=0)
    return table
