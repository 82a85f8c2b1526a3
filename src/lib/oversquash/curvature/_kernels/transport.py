"""The kernels that solve the transport problem of an edge i ~ j, exactly.

Mass that both ends put on a node stays there. What is left travels 1, 2 or 3 hops, so the primal-dual method
needs only two maximum flows: one for the mass that moves at cost 1, and one for cost 2. The rest costs 3.
Sets of nodes are rows of bits, so a search looks at 64 pairs at a time.
"""

from typing import NamedTuple

import numpy as np

from oversquash._jit import inlined, inner, kernel, popcount, signed
from oversquash.curvature._kernels.counting import lower_bound

# A hub's neighbours are searched, not read, if that takes this many times fewer look-ups than it has.
_SEARCH_COST = 16
# In place of a node: all those neighbours of j that are near no giver, except by way of j.
_REST = -1


class Adjacency(NamedTuple):
    """The rows of a graph in which a node may stand for several twins."""

    indptr: np.ndarray
    indices: np.ndarray
    weights: np.ndarray  # by node: how many it stands for
    degrees: np.ndarray  # by node: the sum of its neighbours' weights


class _Side(NamedTuple):
    """The nodes that give mass, or those that take it."""

    node: np.ndarray
    mass: np.ndarray
    parent: np.ndarray  # the node of the other side from which a search came
    seen: np.ndarray  # bits: reached by the search in hand, or stuck
    stuck: np.ndarray  # bits: reached by a search that failed, so with no way to a taker that has room


class Problem(NamedTuple):
    """The space in which one edge after another is solved."""

    givers: _Side
    takers: _Side
    tight: np.ndarray  # by giver, bits: the takers that it may send to. At first, those one hop away.
    close: np.ndarray  # likewise: the takers within two hops
    senders: np.ndarray  # by taker, bits: the givers that send to it
    flow: np.ndarray  # givers by takers. An entry counts only if ``senders`` has its bit.
    room: np.ndarray  # bits: the takers that are not yet full
    queue: np.ndarray
    surplus: np.ndarray  # by node
    near: np.ndarray  # by node: a bit for each taker in hand that is next to it
    nearby: np.ndarray  # the neighbours of j that are not among the rest


@inlined
def _words(bits: int) -> int:
    return (bits + 63) >> 6


@inlined
def _lowest(word: int) -> int:
    return popcount((word & -word) - 1)


@inlined
def _row(indptr: np.ndarray, indices: np.ndarray, node: int) -> np.ndarray:
    return indices[indptr[node] : indptr[node + 1]]


@inner
def _joined(indptr: np.ndarray, indices: np.ndarray, u: int, v: int) -> bool:
    found = lower_bound(indices, indptr[u], indptr[u + 1], v)
    return found < indptr[u + 1] and indices[found] == v


@inner
def _collect(nodes: np.ndarray, end: int, sign: int, surplus: np.ndarray, side: _Side) -> int:
    size = 0
    for place in range(-1, len(nodes)):
        node = end if place < 0 else nodes[place]
        if sign * surplus[node] > 0:
            side.node[size], side.mass[size] = node, sign * surplus[node]
            surplus[node] = 0
            size += 1
    return size


@inlined
def _length(indptr: np.ndarray, node: int) -> int:
    return signed(indptr[node + 1] - indptr[node])


@inner
def _searched_hops(indptr: np.ndarray, indices: np.ndarray, j: int, giver: int, taker: int) -> int:
    """Find one distance by binary searches, reading no more than the shorter of two rows."""
    if taker == j:
        return 1 if _joined(indptr, indices, giver, j) else 2
    if giver == j or (taker != _REST and _joined(indptr, indices, giver, taker)):
        return 1
    if _joined(indptr, indices, giver, j):
        return 2
    if taker == _REST:
        return 3
    short, long = (giver, taker) if _length(indptr, giver) < _length(indptr, taker) else (taker, giver)
    for node in _row(indptr, indices, short):
        if _joined(indptr, indices, long, signed(node)):
            return 2
    return 3


@kernel
def measure_hops(
    indptr: np.ndarray, indices: np.ndarray, p: Problem, j: int, rows: int, columns: int
) -> None:
    """Fill in the distances for 64 takers at a time: those next to a giver's neighbour are two hops away.

    A row that is far longer than all those of the other side is searched, not read. Nor does j need its
    row as a giver, since it is next to every taker.
    """
    words, givers_length = _words(columns), 0
    for giver in p.givers.node[:rows]:
        givers_length += 1 if giver == j else _length(indptr, giver)
    for word in range(words):
        takers = p.takers.node[64 * word : min(64 * word + 64, columns)]
        unread = takers_length = 0  # bits: the takers whose rows are not read; and the length of the others
        for b, taker in enumerate(takers):
            if taker == _REST or _length(indptr, taker) > _SEARCH_COST * givers_length:
                unread |= 1 << b
                continue
            takers_length += _length(indptr, taker)
            for node in _row(indptr, indices, taker):
                p.near[np.uint32(node)] |= 1 << b
        for a, giver in enumerate(p.givers.node[:rows]):
            one = two = p.near[giver]
            unknown = unread
            if giver != j and _length(indptr, giver) > _SEARCH_COST * takers_length:
                unknown = -1 if len(takers) == 64 else (1 << len(takers)) - 1
            elif giver != j:
                for node in _row(indptr, indices, giver):
                    two |= p.near[np.uint32(node)]
            while unknown:
                b = _lowest(unknown)
                unknown &= unknown - 1
                hops = _searched_hops(indptr, indices, j, giver, takers[b])
                if hops == 1:
                    one |= 1 << b
                if hops <= 2:
                    two |= 1 << b
            p.tight[a * words + word], p.close[a * words + word] = one, two
        for b, taker in enumerate(takers):
            if not unread >> b & 1:
                for node in _row(indptr, indices, taker):
                    p.near[np.uint32(node)] = 0


@inlined
def _taker_with_room(p: Problem, a: int, words: int) -> int:
    for word in range(words):
        if p.tight[a * words + word] & p.room[word]:
            return 64 * word + _lowest(p.tight[a * words + word] & p.room[word])
    return -1


@inner
def _search(p: Problem, root: int, rows: int, columns: int) -> int:
    """Find the nearest giver that can send to a taker with room, by tight pairs and back along the flow.

    If there is none, return -1 and mark all that was reached as stuck.
    """
    givers, takers, high, wide = p.givers, p.takers, _words(rows), _words(columns)
    for word in range(max(high, wide)):
        givers.seen[word], takers.seen[word] = givers.stuck[word], takers.stuck[word]
    givers.seen[root >> 6] |= 1 << (root & 63)
    p.queue[0], done, size = root, 0, 1
    while done < size:
        a = p.queue[done]
        done += 1
        for word in range(wide):
            fresh = p.tight[a * wide + word] & ~takers.seen[word]
            takers.seen[word] |= fresh
            while fresh:
                b = 64 * word + _lowest(fresh)
                fresh &= fresh - 1
                takers.parent[b] = a
                for part in range(high):
                    others = p.senders[b * high + part] & ~givers.seen[part]
                    givers.seen[part] |= others
                    while others:
                        back = 64 * part + _lowest(others)
                        others &= others - 1
                        givers.parent[back], p.queue[size] = b, back
                        size += 1
                        if _taker_with_room(p, back, wide) >= 0:
                            return back
    for word in range(max(high, wide)):
        givers.stuck[word], takers.stuck[word] = givers.seen[word], takers.seen[word]
    return -1


@inlined
def _send(p: Problem, a: int, b: int, amount: int, rows: int, columns: int) -> None:
    place, bit = b * _words(rows) + (a >> 6), 1 << (a & 63)
    if p.senders[place] & bit:
        amount += p.flow[a * columns + b]
    p.flow[a * columns + b] = amount
    p.senders[place] = p.senders[place] | bit if amount else p.senders[place] & ~bit


@inner
def _maximum_flow(p: Problem, rows: int, columns: int) -> int:
    """Move all the mass that tight pairs can carry. What is then stuck is one side of a minimum cut."""
    givers, takers, wide, total = p.givers, p.takers, _words(columns), 0
    for word in range(max(_words(rows), wide)):
        givers.stuck[word] = takers.stuck[word] = 0
    for root in range(rows):
        while givers.mass[root] > 0 and not givers.stuck[root >> 6] >> (root & 63) & 1:
            last = root if _taker_with_room(p, root, wide) >= 0 else _search(p, root, rows, columns)
            if last < 0:
                break
            end, a = _taker_with_room(p, last, wide), last
            amount = min(givers.mass[root], takers.mass[end])
            while a != root:
                amount = min(amount, p.flow[a * columns + givers.parent[a]])
                a = takers.parent[givers.parent[a]]
            _send(p, last, end, amount, rows, columns)
            while last != root:
                b = givers.parent[last]
                _send(p, last, b, -amount, rows, columns)
                last = takers.parent[b]
                _send(p, last, b, amount, rows, columns)
            givers.mass[root] -= amount
            takers.mass[end] -= amount
            p.room[end >> 6] ^= (takers.mass[end] == 0) << (end & 63)
            total += amount
    return total


@kernel
def least_cost(p: Problem, rows: int, columns: int) -> int:
    """After :func:`measure_hops`, move all the mass, and return the least sum of mass × distance."""
    wide, cost = _words(columns), 0
    for a in range(rows):
        cost += 3 * p.givers.mass[a]
    for word in range(wide):
        p.room[word] = -1  # the bits past the last taker are in no row of ``tight``
    for place in range(columns * _words(rows)):
        p.senders[place] = 0
    cost -= 2 * _maximum_flow(p, rows, columns)
    # Raise the prices beyond the cut. Two-hop pairs across it become tight, and pairs back across it slack.
    for a in range(rows):
        for word in range(wide):
            if p.givers.stuck[a >> 6] >> (a & 63) & 1:
                p.tight[a * wide + word] |= p.close[a * wide + word] & ~p.takers.stuck[word]
            else:
                p.tight[a * wide + word] &= ~p.takers.stuck[word]
    return cost - _maximum_flow(p, rows, columns)


@inner
def _list_row(graph: Adjacency, p: Problem, node: int, j: int, size: int) -> int:
    """Add to ``nearby`` those of a node's neighbours that are next to j, and return its new size."""
    for other in _row(graph.indptr, graph.indices, node):
        if not p.near[other] and _joined(graph.indptr, graph.indices, signed(other), j):
            p.near[other], p.nearby[size] = 1, other
            size += 1
    return size


@inner
def _worth_searching(indptr: np.ndarray, indices: np.ndarray, i: int, j: int) -> bool:
    """Tell whether the walk of :func:`_list_nearby` is much shorter than the row of j."""
    left = _length(indptr, j) // _SEARCH_COST - _length(indptr, i)
    for giver in _row(indptr, indices, i):
        if giver == j:
            continue
        left -= _length(indptr, giver)
        if left < 0:
            return False
        if not _joined(indptr, indices, signed(giver), j):
            for node in _row(indptr, indices, giver):
                left -= _length(indptr, node)
    return left >= 0


@inner
def _list_nearby(graph: Adjacency, p: Problem, i: int, j: int) -> int:
    """List the neighbours of j to which some giver may have a shorter way than through j. Return how many."""
    indptr, indices = graph.indptr, graph.indices
    p.near[i], p.nearby[0] = 1, i
    size = _list_row(graph, p, i, j, signed(1))
    for giver in _row(indptr, indices, i):
        if giver == j:
            continue
        size = _list_row(graph, p, signed(giver), j, size)
        if not _joined(indptr, indices, signed(giver), j):
            for node in _row(indptr, indices, giver):
                size = _list_row(graph, p, signed(node), j, size)
    for node in p.nearby[:size]:
        p.near[node] = 0
    return size


@kernel
def transport_edges(
    graph: Adjacency, edges: np.ndarray, idle: int, whole: int, p: Problem, costs: np.ndarray
) -> None:
    """Find the least cost of each edge, at the idleness idle / whole. A whole mass is whole × d_i × d_j."""
    indptr, indices = graph.indptr, graph.indices
    for edge in range(len(edges)):
        i, j = edges[edge, 0], edges[edge, 1]
        d_i, d_j = graph.degrees[i], graph.degrees[j]
        ours, theirs = _row(indptr, indices, i), _row(indptr, indices, j)
        if _worth_searching(indptr, indices, i, j):
            theirs = p.nearby[: _list_nearby(graph, p, i, j)]
        p.surplus[i] += idle * d_i * d_j
        p.surplus[j] -= idle * d_i * d_j
        for node in ours:
            p.surplus[node] += (whole - idle) * d_j * graph.weights[node]
        rest = d_j
        for node in theirs:
            p.surplus[node] -= (whole - idle) * d_i * graph.weights[node]
            rest -= graph.weights[node]
        rows = _collect(ours, i, 1, p.surplus, p.givers)
        columns = _collect(theirs, j, -1, p.surplus, p.takers)
        if rest > 0 and whole > idle:
            p.takers.node[columns], p.takers.mass[columns] = _REST, (whole - idle) * d_i * rest
            columns += 1
        measure_hops(indptr, indices, p, j, rows, columns)
        costs[edge] = least_cost(p, rows, columns)


@kernel
def prepare_edges(
    indptr: np.ndarray, indices: np.ndarray, edges: np.ndarray, reach: np.ndarray, steps: np.ndarray
) -> int:
    """Put the end with the shorter row first, and estimate each edge's steps. Return the most pairs of any.

    ``reach`` must be zero, and gets the length of each node's two-hop walk.
    """
    for node in range(len(reach)):
        for other in _row(indptr, indices, node):
            reach[node] += _length(indptr, other)
    cells = 0
    for edge in range(len(edges)):
        i, j = edges[edge, 0], edges[edge, 1]
        if _length(indptr, i) > _length(indptr, j):
            i, j = j, i
        edges[edge, 0], edges[edge, 1] = i, j
        d_i, d_j = _length(indptr, i), _length(indptr, j)
        cells = max(cells, (d_i + 1) * (d_j + 1))
        walks = min((reach[i] - d_j) * _words(d_j), _SEARCH_COST * d_i * reach[j])
        steps[edge] = 500 + 2 * (d_i * d_j + reach[j] + walks)
    return cells


def problem_space(nodes: int, longest: int, cells: int) -> Problem:
    """Allocate the space for problems with at most ``longest`` nodes a side, and ``cells`` pairs."""
    givers, takers = (_Side(*np.zeros((5, longest), np.int64)) for _ in range(2))
    tight, close, senders = np.empty((3, cells // 64 + longest), np.int64)
    room, queue = np.empty((2, longest), np.int64)
    surplus, near = np.zeros((2, nodes), np.int64)
    flow, nearby = np.empty(cells, np.int64), np.empty(longest, np.int32)
    return Problem(givers, takers, tight, close, senders, flow, room, queue, surplus, near, nearby)
