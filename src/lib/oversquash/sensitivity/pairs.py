"""The pairs of nodes whose Jacobians are measured: drawing them, and checking a caller's."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from oversquash._checks import whole
from oversquash.graph import as_graph
from oversquash.graph.kinds import GraphLike, is_tensor
from oversquash.graph.positions import Positions

if TYPE_CHECKING:
    from numpy.typing import ArrayLike
    from torch import Tensor


def pairs_at_distance(graph: GraphLike, distance: int, count: int = 100, *, seed: int = 0) -> Positions:
    """Draw rows ``(target, source)`` of node positions that are exactly ``distance`` hops apart.

    Targets are drawn without replacement from the nodes that have such a partner, and each takes one of its
    partners at random. If the targets run out, they take further partners. No pair comes twice.

    Positions index ``x`` and ``edge_index``. The array remembers the graph's labels, so it names the same
    nodes to ``effective_resistance``, and its ``labelled()`` gives them for any other use.

    Parameters
    ----------
    graph : graph-like
        Anything that :func:`~oversquash.as_graph` takes.
    distance : int
        The number of hops between the two nodes of a pair.
    count : int, default 100
        The number of pairs.
    seed : int, default 0
        The seed of the draw.

    Returns
    -------
    numpy.ndarray
        Of shape ``(count, 2)``, with the further method ``labelled()``.

    Raises
    ------
    ValueError
        If the graph has fewer than ``count`` such pairs.

    See Also
    --------
    jacobian_blocks : Measures a model on these pairs.
    oversquash.diagnostics.effective_resistance : Measures the graph between them.

    Notes
    -----
    Chapter :doc:`12 </book/12-sensitivity>` follows such pairs through training.

    Examples
    --------
    >>> from oversquash.sensitivity import pairs_at_distance
    >>> pairs = pairs_at_distance([("a", "b"), ("b", "c"), ("c", "d")], distance=3, count=2)
    >>> sorted(pairs.tolist())
    [[0, 3], [3, 0]]
    >>> sorted(pairs.labelled().tolist())
    [['a', 'd'], ['d', 'a']]
    """
    from scipy.sparse.csgraph import dijkstra

    distance, count = whole(distance, "distance"), whole(count, "count", 1)
    graph = as_graph(graph)
    adjacency, rng = graph.to_scipy(), np.random.default_rng(seed)
    found: list[tuple[int, int, int]] = []  # each pair, after its turn among its target's partners
    targets = 0
    for target in rng.permutation(adjacency.shape[0]):
        hops = dijkstra(adjacency, indices=target, unweighted=True, limit=distance)
        partners = rng.permutation(np.flatnonzero(hops == distance))[: count - targets]
        found += [(turn, target, source) for turn, source in enumerate(partners)]
        targets += len(partners) > 0
        if targets == count:
            break
    if len(found) < count:
        raise ValueError(
            f"The graph has only {len(found)} ordered pairs at distance {distance}, not {count}."
        )
    rows = np.array(sorted(found, key=lambda row: row[0])[:count], np.int64)
    return Positions(rows[:, 1:], graph)


def checked_pairs(pairs: ArrayLike | Tensor, nodes: int, edge_index: object = None) -> np.ndarray:
    """Return rows ``(target, source)`` as an array, or say what is wrong with them."""
    if isinstance(pairs, Positions) and is_tensor(edge_index) and not edge_index.is_floating_point():
        pairs.check_numbering(edge_index.cpu().numpy())
    rows = np.asarray(pairs.cpu() if is_tensor(pairs) else pairs)
    if rows.ndim != 2 or rows.shape[1] != 2 or not len(rows) or rows.dtype.kind not in "iu":
        found = f"{rows.dtype} of shape {rows.shape}"
        raise ValueError(f"pairs must be one or more rows (target, source) of integers, not {found}.")
    if not 0 <= rows.min() <= rows.max() < nodes:
        raise ValueError(f"A pair names a node outside 0 to {nodes - 1}.")
    return rows.astype(np.int64)
