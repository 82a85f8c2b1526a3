"""A tournament tree that keeps the edge with the lowest fraction at its root."""

from typing import NamedTuple

import numpy as np

from oversquash._jit import inlined, inner, kernel, signed
from oversquash.curvature.formulas import compare


class Ranking(NamedTuple):
    """Edge ``e`` is leaf ``len(top) + e``. A denominator of 0 means that the edge is not in the graph."""

    top: np.ndarray
    bottom: np.ndarray
    winner: np.ndarray


NO_RANKING = Ranking(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0, np.uint32))


def ranking(top: np.ndarray, bottom: np.ndarray, ends: np.ndarray, spare: int) -> Ranking:
    """Rank edges by these fractions, with room for so many more."""
    absent, size = np.zeros(spare, np.int64), len(top) + spare
    r = Ranking(
        np.concatenate([top, absent]), np.concatenate([bottom, absent]), np.empty(2 * size, np.uint32)
    )
    _play_all(r, ends)
    return r


@inner
def _play(r: Ranking, ends: np.ndarray, match: int) -> int:
    a, b = r.winner[2 * match], r.winner[2 * match + 1]
    if r.bottom[a] == 0 or r.bottom[b] == 0:
        return b if r.bottom[a] == 0 else a
    order = compare(r.top[a], r.bottom[a], r.top[b], r.bottom[b])
    if order == 0:  # the tie rule: the first edge in node order
        order = ends[a, 0] - ends[b, 0] if ends[a, 0] != ends[b, 0] else ends[a, 1] - ends[b, 1]
    return a if order < 0 else b


@kernel
def _play_all(r: Ranking, ends: np.ndarray) -> None:
    for edge in range(len(r.top)):
        r.winner[len(r.top) + edge] = edge
    for match in range(len(r.top) - 1, 0, -1):
        r.winner[match] = _play(r, ends, match)


@inlined
def leader(r: Ranking) -> int:
    """Return the edge with the lowest fraction, which has won the final, match 1."""
    return signed(r.winner[1])


@inner
def update(r: Ranking, ends: np.ndarray, edge: int, top: int, bottom: int) -> None:
    """Change one edge's fraction, and replay only the matches whose result can change."""
    if r.top[edge] == top and r.bottom[edge] == bottom:
        return
    r.top[edge], r.bottom[edge] = top, bottom
    match = (len(r.top) + edge) >> 1
    while match > 0:
        winner = _play(r, ends, match)
        if winner == r.winner[match] and winner != edge:
            return
        r.winner[match] = winner
        match >>= 1


@inlined
def withdraw(r: Ranking, ends: np.ndarray, edge: int) -> None:
    """Take an edge out of the ranking, until its next update."""
    update(r, ends, edge, signed(0), signed(0))
