"""The exact search for the worst quadruple of a connected graph. A *gap* is 2δ, which is an integer.

Write a quadruple as two pairs x, y and v, w whose distances have the largest of the three sums, with
d(x, y) ≤ d(v, w). Three facts prune the search.

- The gap is at most d(x, y). So pairs are taken from long to short, while they exceed the best gap.
- Some worst quadruple has both pairs *far apart*: neither end has a neighbour further from the other end.
- Given x and y, the triangle inequality rules out most nodes as v or w without a look at their partners.
"""

import numpy as np

from oversquash._jit import inner, kernel
from oversquash._slices import SLICE_STEPS, meter, slices
from oversquash.graph import Graph
from oversquash.graph.traversal import search, search_costs, unsigned_rows

# The most pairs that are listed. If there are more, the search ends with bounds.
PAIRS = 10_000_000


@kernel
def _fill_distances(
    indptr: np.ndarray,
    indices: np.ndarray,
    hops: np.ndarray,
    queue: np.ndarray,
    sources: np.ndarray,
    matrix: np.ndarray,
) -> None:
    for source in sources:
        search(indptr, indices, source, hops, queue)
        for node in range(len(hops)):
            matrix[source, node], hops[node] = hops[node], -1


def all_distances(graph: Graph) -> np.ndarray:
    """Return the distance matrix of a connected graph, in 16 bits."""
    n = graph.num_nodes
    matrix = np.empty((n, n), np.int16)
    scratch, sources = (np.full(n, -1, np.int32), np.empty(n, np.uint32)), np.arange(n)
    for part in slices(search_costs(graph, np.zeros(n, int)), "distances", "node"):
        _fill_distances(*unsigned_rows(graph), *scratch, sources[part], matrix)
    return matrix


@inner
def _is_summit(indptr: np.ndarray, indices: np.ndarray, row: np.ndarray, node: int) -> bool:
    for other in indices[indptr[node] : indptr[node + 1]]:  # noqa: SIM110
        if row[other] > row[node]:
            return False
    return True


@kernel
def _list_far_apart(
    indptr: np.ndarray,
    indices: np.ndarray,
    matrix: np.ndarray,
    nodes: np.ndarray,
    gap: int,
    slots: np.ndarray,
    pairs: np.ndarray,
) -> None:
    """Put each far-apart pair longer than ``gap`` in the next slot for its length, if ``pairs`` has it."""
    for x in nodes:
        for y in range(x):
            length = matrix[x, y]
            if length > gap and _is_summit(indptr, indices, matrix[x], y):  # noqa: SIM102
                if _is_summit(indptr, indices, matrix[y], x):
                    if slots[length] < len(pairs):
                        pairs[slots[length], 0], pairs[slots[length], 1] = x, y
                    slots[length] += 1


@kernel
def _try_pairs(
    matrix: np.ndarray,
    eccentricities: np.ndarray,
    from_centre: np.ndarray,
    pairs: np.ndarray,
    starts: np.ndarray,
    stops: np.ndarray,
    partners: np.ndarray,
    rank: np.ndarray,
    best: np.ndarray,
    budget: int,
) -> tuple[int, int]:
    """Set each pair against the earlier ones. Return how many pairs were finished, and the steps spent."""
    n, spent = len(matrix), 0
    for index in range(len(pairs)):
        x, y = pairs[index, 0], pairs[index, 1]
        from_x, from_y, length, goal = matrix[x], matrix[y], np.int64(matrix[x, y]), best[0] + 1
        if length < goal or spent > budget:
            return index, spent
        # Rank 0 cannot be v or w if the gap is to reach the goal, and one of the two must have rank 2.
        for v in range(n):
            near, far = min(from_x[v], from_y[v]), max(from_x[v], from_y[v])
            detour = near + far - length
            possible = (
                (2 * near >= goal)
                & (2 * eccentricities[v] - detour >= 2 * goal)
                & (2 * (eccentricities[v] + length - far) >= 3 * goal)
            )
            far_from_centre = 2 * from_centre[v] - detour >= goal
            rank[v] = possible + (possible & far_from_centre)  # 0, 1 or 2, without a branch
        spent += n
        for v in range(n):
            if rank[v] == 2:
                spent += stops[v] - starts[v]
                for w in partners[starts[v] : stops[v]]:
                    if rank[w]:
                        gap = length + matrix[v, w] - max(from_x[v] + from_y[w], from_x[w] + from_y[v])
                        if gap > best[0]:
                            best[0], best[1], best[2], best[3], best[4] = gap, x, y, v, w
        partners[stops[x]], partners[stops[y]] = y, x
        stops[x] += 1
        stops[y] += 1
    return len(pairs), spent


def pruned_search(graph: Graph, matrix: np.ndarray, best: np.ndarray, budget: int) -> tuple[int, int]:
    """Raise ``best``, a gap followed by its four nodes, as far as the budget allows.

    Returns a bound on the gaps of the quadruples that were not reached, and the steps spent.
    """
    eccentricities = matrix.max(axis=1)
    nodes = np.arange(len(matrix))

    def list_far_apart(slots: np.ndarray, pairs: np.ndarray) -> None:
        for part in slices(search_costs(graph, np.zeros_like(nodes)), "distant pairs", "node"):
            _list_far_apart(*unsigned_rows(graph), matrix, nodes[part], best[0], slots, pairs)

    counts = np.zeros(int(eccentricities.max()) + 1, np.int64)
    list_far_apart(counts, np.empty((0, 2), np.uint16))
    at_least = np.cumsum(counts[::-1])[::-1]
    pairs = np.empty((min(at_least[0], PAIRS, budget // len(matrix) + 1), 2), np.uint16)
    list_far_apart(at_least - counts, pairs)
    sizes = np.bincount(pairs.ravel(), minlength=len(matrix))
    starts = np.cumsum(sizes) - sizes
    scratch = starts.copy(), np.empty(pairs.size, np.uint16), np.empty(len(matrix), np.uint8)
    from_centre = matrix[matrix.sum(axis=1).argmin()]
    finished = spent = 0
    with meter("hyperbolicity", len(pairs), "pair") as advance:
        while True:
            allowed = min(budget - spent, SLICE_STEPS)
            tried, cost = _try_pairs(
                matrix, eccentricities, from_centre, pairs[finished:], starts, *scratch, best, allowed
            )
            if not tried:
                break
            finished += tried
            spent += cost
            advance(tried)
    return int(np.flatnonzero(at_least > finished).max(initial=0)), spent
