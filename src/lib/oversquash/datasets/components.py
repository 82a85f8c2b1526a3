"""The three rules for which nodes of a benchmark to keep."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from oversquash._checks import choose
from oversquash.graph import Graph
from oversquash.graph.traversal import largest_component

if TYPE_CHECKING:
    from torch_geometric.data import Data

COMPONENTS = ("all", "largest", "paper")


def component_nodes(data: Data, rule: str) -> np.ndarray:
    """Return the nodes of a PyG graph that a component rule keeps.

    Parameters
    ----------
    data : torch_geometric.data.Data
        A graph whose ``edge_index`` may be directed.
    rule : {"all", "largest", "paper"}
        ``"all"`` keeps every node. ``"largest"`` keeps the largest connected component, ignoring direction.
        ``"paper"`` is the routine that Tori et al. [1]_ take from Topping et al.: from the smallest node not
        yet visited, take all that can be reached *along the arcs*; repeat; keep the largest such set. On an
        undirected graph the last two agree. Ties go to the set found first.

    Returns
    -------
    numpy.ndarray
        The numbers of the kept nodes, in ascending order.

    See Also
    --------
    oversquash.load : Apply a rule to a benchmark.
    oversquash.diagnostics.largest_component : The largest component of any graph, as a graph.

    Notes
    -----
    Chapter :doc:`5 </book/05-benchmarks>` shows what the paper's rule drops from the directed benchmarks.

    References
    ----------
    .. [1] Tori, Holst and Ginis, "The Effectiveness of Curvature-Based Rewiring and the Role of
       Hyperparameters in GNNs Revisited", Learning on Graphs, 2024.

    Examples
    --------
    The arcs 0 → 1 ← 2 join three nodes, but no walk along them reaches all three.

    >>> import torch
    >>> from torch_geometric.data import Data
    >>> from oversquash.datasets import component_nodes
    >>> data = Data(edge_index=torch.tensor([[0, 2], [1, 1]]), num_nodes=4)
    >>> component_nodes(data, "largest").tolist()
    [0, 1, 2]
    >>> component_nodes(data, "paper").tolist()
    [0, 1]
    """
    from scipy.sparse import csgraph, csr_array

    rule = choose(rule, COMPONENTS, "component rule")
    n = data.num_nodes
    if rule == "all":
        return np.arange(n)
    sources, targets = data.edge_index.cpu().numpy().astype(np.int32)
    if rule == "largest":
        return np.array(largest_component(Graph(sources, targets, pd.RangeIndex(n))).labels)
    arcs = csr_array((np.ones(len(sources)), (sources, targets)), shape=(n, n))
    visited = np.zeros(n, bool)
    best = np.empty(0, np.int64)
    for start in range(n):
        if not visited[start]:
            reached = csgraph.breadth_first_order(arcs, start, return_predecessors=False)
            visited[reached] = True
            if len(reached) > len(best):
                best = reached
    return np.sort(best).astype(np.int64)
