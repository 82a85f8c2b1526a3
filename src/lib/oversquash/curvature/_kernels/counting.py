"""CPU kernels that count the triangles and four-cycles on every edge.

An edge belongs to its end of higher degree, its *centre*. A centre marks its neighbours once and then serves
all of its edges, each by one walk over the neighbours of the other end, so a hub's long row is never read
once per edge.

For four-cycles the centre first builds a *row* for each node ``k`` two hops away: the centre's neighbours
that ``k`` touches, as a linked list of 64-bit words. One AND and one popcount then stand for up to 64 cycles.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from oversquash._jit import inlined, inner, kernel, popcount, signed
from oversquash._slices import share_slices
from oversquash.curvature.formulas import check_range, fraction
from oversquash.curvature.measures import ALL_CYCLES, FAULTY_COUNT, NO_CYCLES, WITHOUT_DIAGONALS, Measure
from oversquash.graph.core import Graph

_SEARCH_COST = 16  # a binary search costs about as much as reading this many neighbours
_FEW_BITS = 4  # up to this many set bits of a word are visited one by one


class Counts(NamedTuple):
    """For each edge, the last three arguments of :func:`~oversquash.curvature.formulas.fraction`."""

    triangles: np.ndarray
    four: np.ndarray
    gamma: np.ndarray


class _Adjacency(NamedTuple):
    """A graph's arrays, unsigned so that Numba emits no check for negative indices."""

    indptr: np.ndarray
    indices: np.ndarray
    edge_ids: np.ndarray


class _Scratch(NamedTuple):
    place: np.ndarray  # by node: its number among the centre's neighbours, from 1, or else 0
    reach: np.ndarray  # by node: how many of the centre's neighbours it touches
    head: np.ndarray  # by node: the first entry of its row, or 0
    rowed: np.ndarray  # the nodes that have a row
    word: np.ndarray  # by entry: which 64 places it covers
    bits: np.ndarray  # by entry: those of them that are in the row
    link: np.ndarray  # by entry: the next entry of the row, or 0
    barred: np.ndarray  # by word: places that would give the edge's cycles a diagonal
    seen: np.ndarray  # by word: places found on one of the edge's cycles
    seen_words: np.ndarray  # the words of `seen` that are not zero
    tally: np.ndarray  # by place: the cycles through it
    active: np.ndarray  # the other end's neighbours that may lie on a cycle


@inner
def lower_bound(values: np.ndarray, start: int, stop: int, wanted: int) -> int:
    """Return the first index in ``start:stop`` whose value is at least ``wanted``, or ``stop``."""
    low, high = signed(start), signed(stop)
    while low < high:
        middle = (low + high) >> 1
        if values[middle] < wanted:
            low = middle + 1
        else:
            high = middle
    return low


@inner
def _degree(graph: _Adjacency, node: int) -> int:
    return signed(graph.indptr[node + 1]) - signed(graph.indptr[node])


@inner
def _owns(graph: _Adjacency, centre: int, other: int) -> bool:
    """Tell whether the edge is this centre's to count. A leaf's edge has nothing to count."""
    mine, theirs = _degree(graph, centre), _degree(graph, other)
    wins_the_tie = (mine == theirs) & (centre > other)
    return (theirs > 1) & ((mine > theirs) | wins_the_tie)


@inner
def _bit(place: int) -> np.uint64:
    return np.uint64(1) << np.uint64(place & 63)


@inner
def _add_to_row(s: _Scratch, node: int, place: int, entries: int) -> int:
    first = s.head[node]
    s.reach[node] += 1
    if first != 0 and s.word[first] == place >> 6:
        s.bits[first] |= _bit(place)
        return entries
    entries += 1
    s.word[entries], s.bits[entries], s.link[entries] = place >> 6, _bit(place), first
    s.head[node] = entries
    return entries


@inner
def _build_rows(graph: _Adjacency, s: _Scratch, centre: int) -> int:
    """Build the row of every node next to an edge that the centre owns, and return how many there are."""
    indptr, indices = graph.indptr, graph.indices
    rows = entries = signed(0)
    for arc in range(indptr[centre], indptr[centre + 1]):
        w = indices[arc]
        if _owns(graph, centre, w):
            for far in range(indptr[w], indptr[w + 1]):
                k = indices[far]
                s.rowed[rows] = k  # kept only if k is new, without a branch that would be mispredicted
                rows += s.head[k] == 0
                entries = _add_to_row(s, k, s.place[w], entries)
    if rows == 0:
        return 0
    # Neighbours of higher degree only add to these rows, so a hub among them can be searched, not read.
    for arc in range(indptr[centre], indptr[centre + 1]):
        w = indices[arc]
        if _owns(graph, centre, w) or _degree(graph, w) == 1:
            continue
        if _degree(graph, w) <= _SEARCH_COST * rows:
            for far in range(indptr[w], indptr[w + 1]):
                if s.head[indices[far]] != 0:
                    entries = _add_to_row(s, indices[far], s.place[w], entries)
        else:
            for row in range(rows):
                k = s.rowed[row]
                found = lower_bound(indices, indptr[k], indptr[k + 1], w)
                if found < indptr[k + 1] and indices[found] == w:
                    entries = _add_to_row(s, k, s.place[w], entries)
    return rows


@inlined
def _tally_word(tally: np.ndarray, word: int, bits: np.uint64) -> None:
    """Add 1 to the tally of each place that these bits name."""
    first = np.uint64(64) * word
    if popcount(bits) > _FEW_BITS:
        for bit in range(np.uint64(64)):  # the compiler turns this into a few vector instructions
            tally[first + bit] += (bits >> bit) & np.uint64(1)
        return
    while bits != 0:
        below = bits - np.uint64(1)
        tally[first + np.uint64(popcount(below & ~bits))] += 1
        bits &= below


@inner
def _most_cycles_through_a_place(s: _Scratch, active: int, words: int) -> int:
    for index in range(active):
        entry = s.head[s.active[index]]
        while entry != 0:
            _tally_word(s.tally, s.word[entry], s.bits[entry] & ~s.barred[s.word[entry]])
            entry = s.link[entry]
    most = 0
    for index in range(words):
        rest = s.seen[s.seen_words[index]]
        while rest != 0:
            below = rest - np.uint64(1)
            place = 64 * s.seen_words[index] + popcount(below & ~rest)
            most = max(most, s.tally[place])
            s.tally[place] = 0
            rest &= below
    return most


@inner
def _cycles_without_diagonals(graph: _Adjacency, s: _Scratch, centre: int, other: int) -> tuple[int, int]:
    """Return BFc's count of nodes on four-cycles, and its γ_max, for one edge."""
    start, stop = graph.indptr[other], graph.indptr[other + 1]
    active = signed(0)
    for arc in range(start, stop):
        k = graph.indices[arc]
        s.active[active] = k
        active += (s.reach[k] > 1) & (s.place[k] == 0) & (k != centre)
    if active == 0:
        return 0, 0

    s.barred[s.place[other] >> 6] |= _bit(s.place[other])
    for arc in range(start, stop):
        place = s.place[graph.indices[arc]]  # place 0 stands for no neighbour, and is in no row
        s.barred[place >> 6] |= _bit(place)
    near = far = gamma = words = signed(0)
    for index in range(active):
        cycles = 0
        entry = s.head[s.active[index]]
        while entry != 0:
            word = s.word[entry]
            bits = s.bits[entry] & ~s.barred[word]
            cycles += popcount(bits)
            s.seen_words[words] = word
            words += (s.seen[word] == 0) & (bits != 0)
            s.seen[word] |= bits
            entry = s.link[entry]
        far += cycles > 0
        gamma = max(gamma, cycles)
    # A neighbour of the centre lies on at most `far` cycles, so often it cannot raise γ_max.
    if far > gamma:
        gamma = max(gamma, _most_cycles_through_a_place(s, active, words))

    for index in range(words):
        near += popcount(s.seen[s.seen_words[index]])
        s.seen[s.seen_words[index]] = 0
    s.barred[s.place[other] >> 6] = 0
    for arc in range(start, stop):
        s.barred[s.place[graph.indices[arc]] >> 6] = 0
    return near + far, gamma


@inlined
def _count_edge(graph: _Adjacency, s: _Scratch, cycles: int, centre: int, arc: int, out: Counts) -> None:
    other, edge = graph.indices[arc], graph.edge_ids[arc]
    start, stop = graph.indptr[other], graph.indptr[other + 1]
    if cycles == FAULTY_COUNT:  # the triangles are already counted
        four = _degree(graph, centre) + _degree(graph, other)
        if out.triangles[edge] > 0:
            for far in range(start, stop):
                place = s.place[graph.indices[far]]
                if place != 0:
                    four -= out.triangles[graph.edge_ids[far]] == 1
                    four -= out.triangles[graph.edge_ids[graph.indptr[centre] + place - 1]] == 1
        out.four[edge] = four
        return
    triangles = 0
    for far in range(start, stop):
        triangles += s.place[graph.indices[far]] != 0
    out.triangles[edge] = triangles
    if cycles == WITHOUT_DIAGONALS:
        out.four[edge], out.gamma[edge] = _cycles_without_diagonals(graph, s, centre, other)
    elif cycles == ALL_CYCLES:
        four = 0
        for far in range(start, stop):
            if graph.indices[far] != centre:
                four += s.reach[graph.indices[far]] - 1
        out.four[edge] = four


@kernel
def _count_centres(graph: _Adjacency, s: _Scratch, cycles: int, first: int, last: int, out: Counts) -> None:
    needs_rows = (cycles == WITHOUT_DIAGONALS) | (cycles == ALL_CYCLES)
    for centre in range(first, last):
        start, stop = graph.indptr[centre], graph.indptr[centre + 1]
        owned = 0
        for arc in range(start, stop):
            owned += _owns(graph, centre, graph.indices[arc])
        if owned == 0:
            continue
        for arc in range(start, stop):
            s.place[graph.indices[arc]] = arc - start + 1
        rows = _build_rows(graph, s, centre) if needs_rows else 0
        for arc in range(start, stop):
            if _owns(graph, centre, graph.indices[arc]):
                _count_edge(graph, s, cycles, centre, arc, out)
        for row in range(rows):
            s.head[s.rowed[row]] = s.reach[s.rowed[row]] = 0
        for arc in range(start, stop):
            s.place[graph.indices[arc]] = 0


@kernel
def _estimate_steps(degrees: np.ndarray, cycles: int, steps: np.ndarray) -> None:
    """A centre walks the rows of neighbours with no higher degree, and for BFc a row of bits from each."""
    for centre in range(len(degrees)):
        per_neighbour = 1 + degrees[centre] // 4 if cycles == WITHOUT_DIAGONALS else 1
        steps[centre] = degrees[centre] * (20.0 + degrees[centre] * float(per_neighbour))


def _scratch(graph: Graph) -> _Scratch:
    nodes, entries = graph.num_nodes + 1, len(graph.indices) + 1
    words = nodes // 64 + 2
    # The entries are sized for the worst centre. Pages that are never written cost no memory.
    return _Scratch(
        place=np.zeros(nodes, np.uint32),
        reach=np.zeros(nodes, np.int32),
        head=np.zeros(nodes, np.uint32),
        rowed=np.empty(nodes, np.uint32),
        word=np.empty(entries, np.uint32),
        bits=np.empty(entries, np.uint64),
        link=np.empty(entries, np.uint32),
        barred=np.zeros(words, np.uint64),
        seen=np.zeros(words, np.uint64),
        seen_words=np.empty(words, np.uint32),
        tally=np.zeros(64 * words, np.int32),
        active=np.empty(nodes, np.uint32),
    )


def count(graph: Graph, measure: Measure) -> Counts:
    """Count, on every edge, what a measure's formula needs. Whatever it does not need is left at 0."""
    m = graph.num_edges
    out = Counts(np.zeros(m, np.int32), np.zeros(m, np.int64), np.zeros(m, np.int32))
    adjacency = _Adjacency(*(a.view(np.uint32) for a in (graph.indptr, graph.indices, graph.edge_ids)))

    def visit_all(cycles: int) -> None:
        def work(parts: Iterator[slice]) -> None:
            scratch = _scratch(graph)
            for part in parts:
                _count_centres(adjacency, scratch, cycles, part.start, part.stop, out)

        steps = np.empty(graph.num_nodes)
        _estimate_steps(graph.degrees, cycles, steps)
        share_slices(work, steps, measure.name, "node", threaded=m > 4000)

    if measure.cycles == FAULTY_COUNT:
        visit_all(NO_CYCLES)  # the triangles, on which the faulty count depends
    visit_all(measure.cycles)
    return out


@kernel
def _apply_formula(
    measure: int, edges: np.ndarray, degrees: np.ndarray, counts: Counts, top: np.ndarray, bottom: np.ndarray
) -> bool:
    """Fill in the fractions, and return whether all denominators are positive."""
    all_positive = True
    for e in range(len(edges)):
        d_i, d_j = degrees[edges[e, 0]], degrees[edges[e, 1]]
        triangles, gamma = signed(counts.triangles[e]), signed(counts.gamma[e])
        top[e], bottom[e] = fraction(measure, d_i, d_j, triangles, counts.four[e], gamma)
        all_positive &= bottom[e] > 0
    return all_positive


def fractions(graph: Graph, measure: Measure, counts: Counts) -> tuple[np.ndarray, np.ndarray]:
    """Return the numerator and the denominator of every edge's curvature."""
    if graph.num_edges >= 2**20:  # no smaller graph has the degrees to overflow
        hubs = graph.degrees >= 2**20
        ends = graph.degrees[graph.edges[hubs[graph.edges].any(axis=1)]]
        check_range(measure, ends.min(axis=1), ends.max(axis=1))
    top, bottom = np.empty((2, graph.num_edges), np.int64)
    if not _apply_formula(measure.number, graph.edges, graph.degrees, counts, top, bottom):
        raise ValueError(f"The formula of {measure.name} gives an edge a denominator of 0 or less.")
    return top, bottom
