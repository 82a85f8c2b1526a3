"""The three rules for which nodes of a benchmark to keep."""

from typing import Any

import numpy as np

from oversquash._checks import choose

COMPONENTS = ("all", "largest", "paper")


def component_nodes(data: Any, rule: str) -> np.ndarray:
    """Return, in ascending order, the nodes of a PyG ``Data`` that a component rule keeps.

    Parameters
    ----------
    data
        A graph whose ``edge_index`` may be directed.
    rule
        ``"all"`` keeps every node. ``"largest"`` keeps the largest connected component, ignoring
        direction. ``"paper"`` is the routine that Tori et al. take from Topping et al.: from the smallest
        node not yet visited, take all that can be reached *along the arcs*; repeat; keep the largest such
        set. On an undirected graph the last two agree. Ties go to the set found first.
    """
    from scipy.sparse import csgraph, csr_array

    rule = choose(rule, COMPONENTS, "component rule")
    n = data.num_nodes
    if rule == "all":
        return np.arange(n)
    sources, targets = data.edge_index.cpu().numpy().astype(np.int32)
    arcs = csr_array((np.ones(len(sources)), (sources, targets)), shape=(n, n))
    if rule == "largest":
        component = csgraph.connected_components(arcs, directed=False)[1]
        return np.flatnonzero(component == np.bincount(component, minlength=1).argmax())
    visited = np.zeros(n, bool)
    best = np.empty(0, np.int64)
    for start in range(n):
        if not visited[start]:
            reached = csgraph.breadth_first_order(arcs, start, return_predecessors=False)
            visited[reached] = True
            if len(reached) > len(best):
                best = reached
    return np.sort(best).astype(np.int64)
