"""The sectional curvature of a graph, after Gu, Sala, Gunel and Ré (2019)."""

import numpy as np
import pandas as pd

from oversquash._checks import whole
from oversquash._jit import kernel
from oversquash._slices import slices
from oversquash.curvature import edge_curvature
from oversquash.graph import as_graph
from oversquash.graph.kinds import GraphLike
from oversquash.graph.traversal import components, search, search_costs, unsigned_rows

# By default, anchors × edges stays below this, which is a few seconds of work.
ANCHORS_TIMES_EDGES = 64_000_000


@kernel
def _add_anchors(
    indptr: np.ndarray,
    indices: np.ndarray,
    anchors: np.ndarray,
    hops: np.ndarray,
    queue: np.ndarray,
    sums: np.ndarray,
) -> None:
    """For each node m, sum over anchors a ≠ m: 1, 1 / d(a, m), and Σ_b (d(a, m)² − d(a, b)²) / d(a, m)."""
    for anchor in anchors:
        reached = search(indptr, indices, anchor, hops, queue)
        for node in queue[1:reached]:
            here, excess = np.int64(hops[node]), 0
            for other in indices[indptr[node] : indptr[node + 1]]:
                excess += (here - hops[other]) * (here + hops[other])
            sums[node, 0] += 1
            sums[node, 1] += 1 / here
            sums[node, 2] += excess / here
        for node in queue[:reached]:
            hops[node] = -1


def sectional_curvature(graph: GraphLike, *, anchors: int | None = None, seed: int = 0) -> pd.Series:
    """Compute the sectional curvature of Gu et al. at every node.

    In the plane, if m is the midpoint of b and c, then for every point a::

        ξ = (d(a, m)² + d(b, c)² / 4 − (d(a, b)² + d(a, c)²) / 2) / (2 d(a, m))

    is 0. It is positive on a sphere and negative in hyperbolic space. The curvature at a node m is the mean
    of ξ over all pairs b, c of its neighbours, and over all *anchors* a ≠ m in its component. It lies
    between −11/8 and 1: it is 0 along a path, negative where a tree branches, and positive on a cycle.
    Weights and self-loops are ignored.

    ξ splits into a term for b and one for c, so all pairs of neighbours together cost one breadth-first
    search for each anchor, and memory is linear in the edges.

    Parameters
    ----------
    graph : graph-like
        Anything that :func:`~oversquash.as_graph` takes.
    anchors : int, optional
        The most anchors to use in each component, at least 2. A larger component gets a random sample,
        which makes each value an unbiased estimate. The default is 64 million / edges, and at least 32.
    seed : int, default 0
        The seed of that sample.

    Returns
    -------
    pandas.Series
        The curvature by node label, and NaN at a node with fewer than two neighbours. ``attrs["exact"]``
        says whether every node was an anchor, and ``attrs["anchors"]`` how many were.

    See Also
    --------
    curvature_range : Sums these values up in two bounds.
    hyperbolicity : One number for how far a graph is from a tree.

    Notes
    -----
    Chapter :doc:`10 </book/10-geometry>` asks with it what shape a graph has.

    Examples
    --------
    A star branches, and a square closes up.

    >>> from oversquash.diagnostics import sectional_curvature
    >>> sectional_curvature([("hub", 1), ("hub", 2), ("hub", 3)]).round(3).dropna().to_dict()
    {'hub': -0.333}
    >>> sectional_curvature([(0, 1), (1, 2), (2, 3), (3, 0)]).round(3).tolist()
    [0.333, 0.333, 0.333, 0.333]
    """
    graph = as_graph(graph)
    n, degrees = graph.num_nodes, graph.degrees
    if anchors is None:
        anchors = max(32, ANCHORS_TIMES_EDGES // max(graph.num_edges, 1))
    anchors = whole(anchors, "anchors", 2)  # no node is its own anchor
    order = np.random.default_rng(seed).permutation(n)
    component = components(graph)
    rank = pd.Series(order).groupby(component[order]).cumcount().to_numpy()
    chosen = np.sort(order[rank < anchors])
    sums = np.zeros((n, 3))
    scratch = np.full(n, -1, np.int32), np.empty(n, np.uint32)
    for part in slices(search_costs(graph, component)[chosen], "sectional curvature", "anchor"):
        _add_anchors(*unsigned_rows(graph), chosen[part], *scratch, sums)

    # AFc_3 is 4 − dᵢ − dⱼ + 3 × the triangles on the edge.
    forman = edge_curvature(graph, "AFc_3", device="cpu").values
    triangles = (forman - 4 + degrees[graph.edges].sum(axis=1)) / 3
    # Of a node's d (d − 1) ordered pairs of neighbours, so many are 1 apart. The others are 2 apart.
    closed = np.bincount(graph.edges.ravel(), np.repeat(triangles, 2), n)
    inner = degrees > 1
    d = degrees[inner]
    count, nearness, excess = sums[inner].T
    mean_square_base = 4 - 3 * closed[inner] / (d * (d - 1))
    values = np.full(n, np.nan)
    values[inner] = (excess / (2 * d) + mean_square_base * nearness / 8) / count
    result = pd.Series(values, graph.labels, name="sectional curvature")
    result.attrs = {"exact": len(chosen) == n, "anchors": len(chosen)}
    return result


def curvature_range(
    graph: GraphLike, *, tail: float = 0.05, anchors: int | None = None, seed: int = 0
) -> tuple[float, float]:
    """Suggest the bounds k ≤ K on the curvature of a manifold that is to match a graph.

    By default they are the 5% and 95% quantiles of :func:`sectional_curvature`, over the nodes that have one.
    The signs say which geometry fits. The sizes are a convention, with an edge as the unit of length: the
    graph's measure stops near −1 even on a tree, which only infinite curvature fits exactly.

    Parameters
    ----------
    graph : graph-like
        Anything that :func:`~oversquash.as_graph` takes.
    tail : float, default 0.05
        The share of nodes to leave out at each end, from 0 to 0.5.
    anchors : int, optional
        As for :func:`sectional_curvature`.
    seed : int, default 0
        The seed of the sample of anchors.

    Returns
    -------
    k : float
        The lower quantile.
    K : float
        The upper quantile.

    Raises
    ------
    ValueError
        If no node has two neighbours.

    See Also
    --------
    sectional_curvature : The value at each node.
    oversquash.riemannian.Product : A space with both signs of curvature.

    Notes
    -----
    Chapter :doc:`10 </book/10-geometry>` gives the range of each benchmark.

    Examples
    --------
    A star beside a triangle needs both signs.

    >>> from oversquash.diagnostics import curvature_range
    >>> graph = [("hub", 1), ("hub", 2), ("hub", 3), ("a", "b"), ("b", "c"), ("c", "a")]
    >>> k, K = curvature_range(graph, tail=0)
    >>> print(f"{k:.3f} to {K:.3f}")
    -0.333 to 0.375
    """
    return central_range(sectional_curvature(graph, anchors=anchors, seed=seed), tail)


def central_range(curvatures: pd.Series, tail: float) -> tuple[float, float]:
    """Return the range of the nodes' curvatures, without this share of them at each end."""
    if not 0 <= tail <= 0.5:
        raise ValueError(f"tail must lie between 0 and 0.5, but it is {tail}.")
    if curvatures.isna().all():
        raise ValueError("The graph has no sectional curvature, since no node has two neighbours.")
    k, K = curvatures.quantile([tail, 1 - tail])
    return k, K
