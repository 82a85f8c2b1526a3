"""An exact sparse factorisation of the Laplacian, which gives up early if it would fill in."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from oversquash._jit import inner, kernel, signed
from oversquash.diagnostics.dense import invert
from oversquash.diagnostics.results import TooLargeError
from oversquash.graph import Graph

if TYPE_CHECKING:
    from scipy.sparse import csr_array


# The dense core takes 8 bytes for each pair of its nodes, and time that grows with their cube.
CORE_NODES = 8000
# The limit on the matrix entries of all rounds together, which bounds their time and memory.
ENTRIES = 60_000_000


class Round(NamedTuple):
    """One round of elimination. No two of the nodes that go are neighbours."""

    conductances: csr_array  # Between the nodes, before the round.
    gone: np.ndarray  # A mask of its nodes.
    pivots: np.ndarray  # The total conductance of each node that goes.
    shares: csr_array  # The part of that total which leads to each node that stays.


class GroundedInverse:
    """The inverse Z of a Laplacian from which one node of each component is removed. Z is 0 on those.

    Rounds of Gaussian elimination remove nodes of low degree while that is cheaper than leaving them to the
    dense core, which LAPACK inverts. A round only adds and multiplies positive conductances, so it keeps
    its digits on long paths too.
    """

    def __init__(self, graph: Graph, component: np.ndarray) -> None:
        by_degree = np.argsort(-graph.degrees, kind="stable")
        self.free = np.ones(graph.num_nodes, bool)
        _, first_of_each = np.unique(component[by_degree], return_index=True)
        self.free[by_degree[first_of_each]] = False  # the ground is each component's largest hub
        rows = graph.to_scipy()[self.free]
        conductances = rows[:, self.free]
        leaks = rows @ ~self.free  # each node's conductance to the ground
        self.rounds: list[Round] = []
        random, entries = np.random.default_rng(0), conductances.nnz
        while (n := conductances.shape[0]) > 200:
            gone, fill = _choose(conductances, random)
            entries += conductances.nnz + fill
            # A sparse entry costs about as much as 500 dense operations.
            if entries > ENTRIES or n * n * int(gone.sum()) < 500 * (conductances.nnz + fill):
                break
            links = conductances[gone][:, ~gone]
            pivots = links.sum(axis=1) + leaks[gone]
            shares = links.copy()
            shares.data /= np.repeat(pivots, np.diff(links.indptr))
            self.rounds.append(Round(conductances, gone, pivots, shares))
            conductances = (conductances[~gone][:, ~gone] + links.T.tocsr() @ shares).tocsr()
            conductances.data[conductances.indices == _rows(conductances)] = 0
            conductances.eliminate_zeros()
            conductances.sort_indices()
            leaks = leaks[~gone] + shares.T @ leaks[gone]
        if n > CORE_NODES:
            raise TooLargeError(
                f"Exact resistances need a factor of the Laplacian, and this graph's fills in: sparse "
                f"elimination leaves {n:,} nodes, and the limit for the dense rest is {CORE_NODES:,}. "
                "effective_resistance can still take a few pairs, in memory linear in the edges."
            )
        self.conductances = conductances
        self.core = (-conductances).toarray(order="F")
        np.fill_diagonal(self.core, conductances.sum(axis=1) + leaks)
        if n:
            self.core = invert(self.core)  # only the lower triangle is filled

    def solve(self, currents: np.ndarray) -> np.ndarray:
        """Return Zb: the voltages when the currents b enter at the nodes."""
        from scipy.linalg import blas

        # A node that goes passes its current on to its neighbours, and later takes its voltage from theirs.
        currents, own_parts = currents[self.free], []
        for _, gone, pivots, shares in self.rounds:
            own_parts.append(currents[gone] / pivots)
            currents = currents[~gone] + currents[gone] @ shares
        voltages = blas.dsymv(1.0, self.core, currents, lower=True) if len(currents) else currents
        for _, gone, _, shares in reversed(self.rounds):
            earlier = np.empty(len(gone))
            earlier[~gone] = voltages
            earlier[gone] = own_parts.pop() + shares @ voltages
            voltages = earlier
        result = np.zeros(len(self.free))
        result[self.free] = voltages
        return result

    def quadratic(self, vectors: csr_array) -> np.ndarray:
        """Return bᵀZb for each row b of a sparse matrix."""
        from scipy.linalg import blas

        vectors = vectors[:, self.free]
        result = np.zeros(vectors.shape[0])
        for _, gone, pivots, shares in self.rounds:
            leaving = vectors[:, gone]
            result += leaving.power(2) @ (1 / pivots)
            vectors = vectors[:, ~gone] + leaving @ shares
        if len(self.core):
            dense = vectors.toarray().T
            result += (dense * blas.dsymm(1.0, self.core, dense, lower=True)).sum(axis=0)
        return result

    def selected(self, u: np.ndarray, v: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the diagonal of Z, and its entries on the edges u~v, by Takahashi's recurrence."""
        conductances, rows = self.conductances, _rows(self.conductances)
        diagonal = self.core.diagonal().copy()
        values = self.core[np.maximum(rows, conductances.indices), np.minimum(rows, conductances.indices)]
        for before, gone, pivots, shares in reversed(self.rounds):
            across = np.empty(shares.nnz)
            _undo(*_pattern(shares), shares.data, *_pattern(conductances), values, diagonal, across)
            rows, columns = _rows(before), before.indices
            place = np.where(gone, np.cumsum(gone), np.cumsum(~gone)) - 1
            touched = gone[rows] | gone[columns]
            first = place[np.where(gone[columns], columns, rows)]
            second = place[np.where(gone[columns], rows, columns)]
            earlier_values = np.empty(before.nnz)
            earlier_values[touched] = _entries(shares, across, first[touched], second[touched])
            earlier_values[~touched] = _entries(conductances, values, first[~touched], second[~touched])
            earlier_diagonal = np.empty(len(gone))
            earlier_diagonal[~gone] = diagonal
            earlier_diagonal[gone] = 1 / pivots + np.bincount(
                _rows(shares), shares.data * across, len(pivots)
            )
            conductances, values, diagonal = before, earlier_values, earlier_diagonal
        place, inside = np.cumsum(self.free) - 1, self.free[u] & self.free[v]
        on_nodes, on_edges = np.zeros(len(self.free)), np.zeros(len(u))
        on_nodes[self.free] = diagonal
        on_edges[inside] = _entries(conductances, values, place[u[inside]], place[v[inside]])
        return on_nodes, on_edges


def _rows(matrix: csr_array) -> np.ndarray:
    return np.repeat(np.arange(matrix.shape[0], dtype=np.int32), np.diff(matrix.indptr))


def _pattern(matrix: csr_array) -> tuple[np.ndarray, np.ndarray]:
    return matrix.indptr.astype(np.int32, copy=False), matrix.indices.astype(np.int32, copy=False)


def _choose(conductances: csr_array, random: np.random.Generator) -> tuple[np.ndarray, int]:
    """Pick nodes of low degree, no two of them neighbours. Also bound the entries that they will add."""
    degrees = np.diff(conductances.indptr).astype(np.int64)
    low = np.flatnonzero(degrees <= max(2, 1.3 * np.quantile(degrees, 0.1)))
    order = low[np.argsort(degrees[low] + random.random(len(low)))]  # ties go to chance
    state = np.zeros(len(degrees), np.int8)  # 1 is picked, and -1 is next to a picked node
    _pick_apart(*_pattern(conductances), order, state)
    gone = state == 1
    return gone, int(degrees[gone] @ degrees[gone])


@kernel
def _pick_apart(indptr: np.ndarray, indices: np.ndarray, order: np.ndarray, state: np.ndarray) -> None:
    for node in order:
        if state[node] == 0:
            state[node] = 1
            for other in indices[indptr[node] : indptr[node + 1]]:
                state[other] = -1


@inner
def _find(indptr: np.ndarray, indices: np.ndarray, row: int, column: int) -> int:
    """Return where a sparse matrix with sorted rows stores an entry that it has."""
    low, high = np.int64(indptr[row]), np.int64(indptr[row + 1])
    while high - low > 1:
        middle = (low + high) >> 1
        if indices[middle] <= column:
            low = middle
        else:
            high = middle
    return int(low)


@kernel
def _find_all(indptr: np.ndarray, indices: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> None:
    for at in range(len(rows)):
        rows[at] = _find(indptr, indices, rows[at], columns[at])


def _entries(pattern: csr_array, values: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    places = rows.copy()
    _find_all(*_pattern(pattern), places, columns)
    return values[places]


@kernel
def _undo(
    starts: np.ndarray,
    ends: np.ndarray,
    shares: np.ndarray,
    indptr: np.ndarray,
    indices: np.ndarray,
    values: np.ndarray,
    diagonal: np.ndarray,
    across: np.ndarray,
) -> None:
    """Z from a node that went to a neighbour is the average, by shares, of Z from its neighbours to that."""
    for node in range(len(starts) - 1):
        for arc in range(starts[node], starts[node + 1]):
            across[arc] = shares[arc] * diagonal[ends[arc]]
            for earlier in range(starts[node], arc):
                between = values[_find(indptr, indices, signed(ends[arc]), signed(ends[earlier]))]
                across[arc] += shares[earlier] * between
                across[earlier] += shares[arc] * between
