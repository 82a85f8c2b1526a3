"""Gromov's four-point hyperbolicity. Inside this module a *gap* is 2δ, which is an integer."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from oversquash._checks import whole
from oversquash._jit import kernel
from oversquash._slices import fits_one_slice, slices
from oversquash.diagnostics.quadruples import all_distances, pruned_search
from oversquash.diagnostics.results import Bounds, TooLargeError
from oversquash.graph import Graph, as_graph
from oversquash.graph.kinds import GraphLike
from oversquash.graph.traversal import blocks, components, distances, search, search_costs, unsigned_rows

# The largest block whose distances are all kept, at two bytes a pair.
MATRIX_NODES = 20_000
# In steps of the budget: the cost of setting up a block, and of one arc of a search that misses the cache.
BLOCK_STEPS, ARC_STEPS = 1_000_000, 16
CLIMBS = 200


@dataclass(frozen=True)
class Hyperbolicity(Bounds):
    """Bounds on Gromov's δ_G, with four nodes that attain the lower one.

    Attributes
    ----------
    lower : float
        The largest δ that was found.
    upper : float
        No four nodes have a larger δ.
    witness : tuple or None
        The labels of four nodes whose δ is ``lower``, or None if that is 0.

    See Also
    --------
    hyperbolicity : Returns one.
    Bounds : Its base class.

    Notes
    -----
    Chapter :doc:`10 </book/10-geometry>` explains the four-point condition.

    Examples
    --------
    With no budget for a search, a grid gets only crude bounds.

    >>> import networkx as nx
    >>> from oversquash.diagnostics import hyperbolicity
    >>> grid = nx.grid_2d_graph(4, 4)
    >>> print(hyperbolicity(grid, budget=0))
    between 0 and 4
    >>> found = hyperbolicity(grid)
    >>> found.value, sorted(found.witness)
    (3.0, [(0, 0), (0, 3), (3, 0), (3, 3)])
    """

    witness: tuple[Hashable, ...] | None


def hyperbolicity(graph: GraphLike, *, budget: float = 2e9) -> Hyperbolicity:
    """Compute Gromov's four-point hyperbolicity δ_G, or bound it if the work would exceed a budget.

    Four nodes can be split into two pairs in three ways, and each way has a sum of two distances. Their δ
    is half the difference between the two largest sums, and δ_G is the largest δ of any four nodes in one
    component. It is 0 on a tree, about n / 4 on a cycle, and at most half the diameter. Weights and
    self-loops are ignored.

    Each biconnected block is searched on its own, the largest first. Hill climbing gives a lower bound and
    the diameter an upper one, in memory linear in the edges. If the budget covers all of the block's
    distances, the pruned search of Borassi, Coudert, Crescenzi and Marino (2015) then closes the gap.

    Parameters
    ----------
    graph : graph-like
        Anything that :func:`~oversquash.as_graph` takes.
    budget : float, default 2e9
        The limit on the work, in steps of a nanosecond or two. It is counted and not timed, so the
        result is the same on every machine. The pruned search keeps 2 n² bytes for a block of n nodes, and
        takes blocks of up to 20,000.

    Returns
    -------
    Hyperbolicity
        ``lower``, ``upper``, ``exact``, ``value`` if it is exact, and a ``witness``.

    See Also
    --------
    four_point_sample : The δ of random quadruples.
    sectional_curvature : A measure of shape at each node.

    Notes
    -----
    Chapter :doc:`10 </book/10-geometry>` measures the benchmarks with it.

    Examples
    --------
    >>> from oversquash.diagnostics import hyperbolicity
    >>> result = hyperbolicity([("a", "b"), ("b", "c"), ("c", "d"), ("d", "a"), ("d", "e")])
    >>> result.value, sorted(result.witness)
    (1.0, ['a', 'b', 'c', 'd'])
    """
    graph = as_graph(graph)
    if not budget >= 0:
        raise ValueError(f"The budget must be 0 or more, but it is {budget}.")
    left = int(min(budget, 2**62))
    block_of, nodes = blocks(graph)
    edges = np.bincount(block_of, minlength=len(nodes))
    # A clique has δ = 0. Any other block has a diameter of at most half its nodes.
    is_clique = 2 * edges == nodes * (nodes - 1)
    ceilings = np.where(is_clique, 0, 2 * (nodes // 4))
    by_block, ends = np.argsort(block_of, kind="stable"), np.cumsum(edges)
    lower, upper, witness = 0, 0, None
    for block in np.argsort(-ceilings, kind="stable"):
        ceiling = int(ceilings[block])
        if ceiling <= lower or left <= 0:
            upper = max(upper, ceiling)
            break
        own_edges = by_block[ends[block] - edges[block] : ends[block]]
        members, ids = np.unique(graph.edges[own_edges], return_inverse=True)
        sources, targets = ids.reshape(-1, 2).T
        part = Graph(sources, targets, pd.RangeIndex(len(members)))
        # The gap to beat, then the four nodes that beat it.
        best = np.array([lower, 0, 0, 0, 0])
        ceiling, spent = _climb(part, best, ceiling, left)
        left -= BLOCK_STEPS + spent
        # Each node's row of distances takes a search, and passes to store it and to find far-apart pairs.
        cost = part.num_nodes * (2 * len(part.indices) + 8 * part.num_nodes)
        if ceiling > best[0] and cost < left and part.num_nodes <= MATRIX_NODES:
            unseen, spent = pruned_search(part, all_distances(part), best, left - cost)
            ceiling, left = min(ceiling, unseen), left - cost - spent
        if best[0] > lower:
            lower, witness = int(best[0]), tuple(graph.labels[members[best[1:]]].tolist())
        upper = max(upper, ceiling)
    return Hyperbolicity(lower / 2, max(lower, upper) / 2, witness)


def _gaps(first: np.ndarray, second: np.ndarray, third: np.ndarray) -> np.ndarray:
    """Return the largest of three sums less the middle one."""
    low, high = np.minimum(first, second), np.maximum(first, second)
    return np.abs(high - np.maximum(low, third))


def _climb(block: Graph, best: np.ndarray, ceiling: int, budget: int) -> tuple[int, int]:
    """Raise ``best`` by replacing one corner of a quadruple at a time with the best node for the other three.

    Returns an upper bound on the block's gap, and the steps spent.
    """
    random, n = np.random.default_rng(0), block.num_nodes
    cost = ARC_STEPS * len(block.indices)
    # Ties go to the node that is furthest from the three, and then to chance.
    chance = random.random(n)
    eccentricities = np.zeros(n, np.int32)
    corners: list[int] = []
    rows: list[np.ndarray] = []
    node, spent = int(block.degrees.argmax()), 0
    record, stalled = -1, 0  # the best gap of this climb, and the steps since it was reached
    for _ in range(min(CLIMBS, n // 2 + 4, max(budget // cost, 4))):
        row = distances(block, node)
        spent += cost
        np.maximum(eccentricities, row, out=eccentricities)
        # The diameter is at most the sum of any node's two longest distances.
        ceiling = min(ceiling, int(np.partition(row, -2)[-2:].sum()) // 2 * 2)
        corners, rows = [*corners[-2:], node], [*rows[-2:], row]
        score = np.minimum.reduce(rows) + chance
        if len(corners) == 3:
            (_, b, c), (from_a, from_b, from_c) = corners, rows
            gaps = _gaps(from_a[b] + from_c, from_a[c] + from_b, from_b[c] + from_a)
            score += gaps * float(n)
        node = int(score.argmax())
        if len(corners) == 3:
            if gaps[node] > best[0]:
                best[:] = gaps[node], *corners, node
            if gaps[node] > record:
                record, stalled = gaps[node], 0
            else:
                stalled += 1
        if ceiling <= best[0]:
            break
        if stalled == 3:
            # Start again. A node that looks central tightens the bound on the diameter, if it is one.
            node = int((eccentricities + chance).argmin()) if spent < 24 * cost else int(random.integers(n))
            corners, rows = [], []
            record, stalled = -1, 0
            chance = random.random(n)
    return ceiling, spent


@kernel
def _pair_distances(
    indptr: np.ndarray,
    indices: np.ndarray,
    sources: np.ndarray,
    targets: np.ndarray,
    hops: np.ndarray,
    queue: np.ndarray,
) -> None:
    """Replace each target with its distance from its source, or with -1. Equal sources come together."""
    reached = 0
    for pair in range(len(sources)):
        if pair == 0 or sources[pair] != sources[pair - 1]:
            for node in queue[:reached]:
                hops[node] = -1
            reached = search(indptr, indices, sources[pair], hops, queue)
        targets[pair] = hops[targets[pair]]
    for node in queue[:reached]:
        hops[node] = -1


def _distances_between(graph: Graph, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Return each pair's distance, or -1, with one search from each distinct source."""
    order = np.argsort(sources)
    sources, found = sources[order], targets[order]
    scratch = np.full(graph.num_nodes, -1, np.int32), np.empty(graph.num_nodes, np.uint32)
    new_source = np.diff(sources, prepend=-1) != 0
    costs = np.where(new_source, 4.0 * (graph.num_nodes + 2 * graph.num_edges), 1)
    if not fits_one_slice(costs.sum()):  # it is worth a closer look, as a search stays in its component
        costs = np.where(new_source, search_costs(graph, components(graph))[sources], 1)
    for part in slices(costs, "distances", "pair"):
        _pair_distances(*unsigned_rows(graph), sources[part], found[part], *scratch)
    lengths = np.empty_like(found)
    lengths[order] = found
    return lengths


def _has_repeats(rows: np.ndarray) -> np.ndarray:
    return (np.diff(np.sort(rows)) == 0).any(axis=1)


def four_point_sample(graph: GraphLike, samples: int = 50_000, *, seed: int = 0) -> np.ndarray:
    """Compute δ for random quadruples of distinct nodes.

    The script published with HGCN (Chami et al., 2019) reports the largest of 50,000 such values, which
    is ``numpy.nanmax(four_point_sample(graph))``. That is only a lower bound on :func:`hyperbolicity`, and
    often a loose one, since few quadruples come near the worst.

    Parameters
    ----------
    graph : graph-like
        Anything that :func:`~oversquash.as_graph` takes, with at least four nodes.
    samples : int, default 50000
        The number of quadruples.
    seed : int, default 0
        The seed of the draw.

    Returns
    -------
    numpy.ndarray
        One δ for each quadruple, or NaN if its nodes are not all in one component.

    Raises
    ------
    TooLargeError
        If searches × edges would exceed 10¹⁰. Each quadruple takes three breadth-first searches, but no
        node is searched from twice.

    See Also
    --------
    hyperbolicity : The largest δ of all quadruples.

    Notes
    -----
    Chapter :doc:`10 </book/10-geometry>` sets the sampled values beside the exact ones.

    Examples
    --------
    On a cycle of 40 nodes δ_G is 10, which a small sample misses.

    >>> import networkx as nx
    >>> from oversquash.diagnostics import four_point_sample, hyperbolicity
    >>> cycle = nx.cycle_graph(40)
    >>> float(four_point_sample(cycle, 100).max()), hyperbolicity(cycle).value
    (8.0, 10.0)
    """
    graph = as_graph(graph)
    n = graph.num_nodes
    samples = whole(samples, "samples", 1)
    if n < 4:
        raise ValueError(f"Sampling needs 4 nodes or more, but the graph has {n}.")
    if min(n, 3 * samples) * graph.num_edges > 1e10:
        raise TooLargeError(
            f"{samples:,} quadruples take up to {min(n, 3 * samples):,} searches of {graph.num_edges:,} "
            f"edges. Ask for at most {10**10 // (3 * graph.num_edges):,}, or use hyperbolicity."
        )
    random = np.random.default_rng(seed)
    corners = random.integers(n, size=(samples, 4))
    while (repeats := _has_repeats(corners)).any():
        corners[repeats] = random.integers(n, size=(repeats.sum(), 4))
    # The three ways to split the four into pairs are ab|cd, ac|bd and ad|bc. No search starts from d.
    a, b, c, d = corners.T
    sources = np.concatenate([a, c, a, b, a, b])
    targets = np.concatenate([b, d, c, d, d, c])
    splits = _distances_between(graph, sources, targets).reshape(3, 2, samples)
    disconnected = (splits < 0).any(axis=(0, 1))
    return np.where(disconnected, np.nan, _gaps(*splits.sum(axis=1)) / 2)
