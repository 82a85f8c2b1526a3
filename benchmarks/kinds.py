"""Kinds of graph that nothing was tuned on. Each takes a number of edges. KINDS have fixed degrees."""

import numpy as np
import pandas as pd

import oversquash as osq


def _graph(sources: np.ndarray, targets: np.ndarray) -> osq.Graph:
    """Number the nodes that have an edge, in random order, as a real file would."""
    nodes, positions = np.unique([sources, targets], return_inverse=True)
    ends = np.random.default_rng(0).permutation(len(nodes))[positions.reshape(2, -1)]
    return osq.Graph(*ends, pd.RangeIndex(len(nodes)))


def road(edges: int) -> osq.Graph:
    """A square grid without a quarter of its streets."""
    side = round((edges / 1.5) ** 0.5)
    grid = np.arange(side * side).reshape(side, side)
    sources = np.concatenate([grid[:, 1:].ravel(), grid[1:].ravel()])
    targets = np.concatenate([grid[:, :-1].ravel(), grid[:-1].ravel()])
    kept = np.random.default_rng(0).random(len(sources)) < 0.75
    return _graph(sources[kept], targets[kept])


def dense(edges: int) -> osq.Graph:
    """A ring on which each node is joined to half of its 120 nearest."""
    nodes = max(edges // 30, 61)
    sources, offsets = np.nonzero(np.random.default_rng(0).random((nodes, 60)) < 0.5)
    return _graph(sources, (sources + offsets + 1) % nodes)


def bipartite(edges: int) -> osq.Graph:
    """Users with 5 items each, and items with about 20 users."""
    users = np.arange(edges) // 5
    return _graph(users, edges + np.random.default_rng(0).integers(edges // 20, size=edges))


def hubs(edges: int) -> osq.Graph:
    """A chain of hubs of degree 500 or so, and other nodes that each touch two of them."""
    count = max(edges // 500, 2)
    others, chain = count + np.arange(edges) // 2, np.arange(count - 1)
    chosen = np.random.default_rng(0).integers(count, size=edges)
    return _graph(np.concatenate([others, chain]), np.concatenate([chosen, chain + 1]))


def tiny(edges: int) -> list[osq.Graph]:
    """Many graphs like molecules: trees on 18 nodes, with three more edges."""
    rng = np.random.default_rng(0)
    sources = np.concatenate([np.arange(1, 18), [9, 13, 17]])
    return [osq.Graph(sources, rng.integers(sources), pd.RangeIndex(18)) for _ in range(edges // 20)]


def _spokes(hub: int, first: int, count: int) -> np.ndarray:
    return np.stack([np.full(count, hub), first + np.arange(count)])


def _joined(*parts: np.ndarray) -> osq.Graph:
    return _graph(*np.concatenate(parts, axis=1))


def star(edges: int) -> osq.Graph:
    """One hub and its leaves."""
    return _joined(_spokes(0, 1, edges))


def wheel(edges: int) -> osq.Graph:
    """A star whose leaves form a ring."""
    rim = 1 + np.arange(edges // 2)
    return _joined(_spokes(0, 1, len(rim)), np.stack([rim, np.roll(rim, 1)]))


def two_hubs(edges: int) -> osq.Graph:
    """Two joined hubs, each with leaves of its own."""
    leaves = edges // 2
    return _joined(_spokes(0, 1, 1), _spokes(0, 2, leaves), _spokes(1, 2 + leaves, leaves))


def sharing_all(edges: int) -> osq.Graph:
    """K(2, n): two hubs with the same neighbours."""
    return _joined(_spokes(0, 2, edges // 2), _spokes(1, 2, edges // 2))


def sharing_half(edges: int) -> osq.Graph:
    """Two joined hubs that have half of their neighbours in common."""
    leaves = edges // 2
    return _joined(_spokes(0, 1, 1), _spokes(0, 2, leaves), _spokes(1, 2 + leaves // 2, leaves))


def with_tails(edges: int) -> osq.Graph:
    """Two joined hubs whose neighbours each have a leaf."""
    leaves = edges // 4
    inner = 2 + np.arange(2 * leaves)
    tails = np.stack([inner, inner + 2 * leaves])
    return _joined(_spokes(0, 1, 1), _spokes(0, 2, leaves), _spokes(1, 2 + leaves, leaves), tails)


def matched(edges: int) -> osq.Graph:
    """Two joined hubs whose neighbours are joined in pairs, so that no two are interchangeable."""
    leaves = edges // 3
    ours = 2 + np.arange(leaves)
    pairs = np.stack([ours, ours + leaves])
    return _joined(_spokes(0, 1, 1), _spokes(0, 2, leaves), _spokes(1, 2 + leaves, leaves), pairs)


def half_full(edges: int) -> osq.Graph:
    """Half of all pairs, at random."""
    sources, targets = np.triu_indices(round(2 * edges**0.5), 1)
    kept = np.random.default_rng(0).random(len(sources)) < 0.5
    return _graph(sources[kept], targets[kept])


KINDS = {kind.__name__: kind for kind in (road, dense, bipartite, hubs, tiny)}
