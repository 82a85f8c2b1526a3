"""The pieces of a GCN's passes on a GPU, over chosen rows.

The threads of one block share out each piece. All of them call a function that takes ``rows`` or ``shared``,
and it ends at a barrier. Sums are taken in a fixed order, with no atomic additions.
"""

import math

import numpy as np
from numba import cuda, float32

from oversquash.training._cpu.layers import Adam, Sparse
from oversquash.training._cuda.quads import ZERO, Quad, add_product, add_scaled, load, store
from oversquash.training.protocol import scramble

device = cuda.jit(device=True)


@device
def cell(index: int, columns: int) -> tuple[int, int]:
    """Split a flat index. Dividing 32-bit integers is several times faster on a GPU."""
    row = np.int64(np.uint32(index) // np.uint32(columns))
    return row, index - row * columns  # type: ignore[return-value]


@device
def block_sum(value: float, shared: np.ndarray) -> float:
    """Return the sum of all threads' values."""
    shared[cuda.threadIdx.x] = value
    cuda.syncthreads()
    total = float32(0)
    for thread in range(cuda.blockDim.x):
        total += shared[thread]
    cuda.syncthreads()
    return total


@device
def row_times(matrix: Sparse, row: int, dense: np.ndarray, quad: int, hops: np.ndarray, limit: int) -> Quad:
    """Return a quad of ``matrix[row] @ dense``. With a limit of 0 or more, only nodes within it count."""
    total = ZERO
    for entry in range(matrix.indptr[row], matrix.indptr[row + 1]):
        source = matrix.indices[entry]
        if limit < 0 or hops[source] <= limit:
            total = add_scaled(total, matrix.values[entry], load(dense, source, quad))
    return total


@device
def gather(
    matrix: Sparse,
    base: int,
    rows: np.ndarray,
    dense: np.ndarray,
    out: np.ndarray,
    hops: np.ndarray,
    limit: int,
) -> None:
    """out = matrix[base:] @ dense, with the limit of :func:`row_times`."""
    quads = out.shape[1] // 4
    for index in range(cuda.threadIdx.x, len(rows) * quads, cuda.blockDim.x):
        n, quad = cell(index, quads)
        store(out, rows[n], quad, row_times(matrix, base + rows[n], dense, quad, hops, limit))
    cuda.syncthreads()


@device
def times(left: np.ndarray, rows: np.ndarray, weight: np.ndarray, out: np.ndarray) -> None:
    """out = left @ weight, in tiles of four rows by one quad."""
    quads, last = out.shape[1] // 4, len(rows) - 1
    for index in range(cuda.threadIdx.x, (len(rows) + 3) // 4 * quads, cuda.blockDim.x):
        n, quad = cell(index, quads)
        mine = rows[4 * n], rows[min(4 * n + 1, last)], rows[min(4 * n + 2, last)], rows[min(4 * n + 3, last)]
        a = b = c = d = ZERO
        for k in range(quads):
            tile = (
                load(weight, 4 * k, quad),
                load(weight, 4 * k + 1, quad),
                load(weight, 4 * k + 2, quad),
                load(weight, 4 * k + 3, quad),
            )
            a = add_product(a, load(left, mine[0], k), tile)
            b = add_product(b, load(left, mine[1], k), tile)
            c = add_product(c, load(left, mine[2], k), tile)
            d = add_product(d, load(left, mine[3], k), tile)
        store(out, mine[0], quad, a)
        store(out, mine[1], quad, b)
        store(out, mine[2], quad, c)
        store(out, mine[3], quad, d)
    cuda.syncthreads()


@device
def _park(values: Quad, row: int, shared: np.ndarray) -> None:
    first, step = 4 * row * cuda.blockDim.x + cuda.threadIdx.x, cuda.blockDim.x
    shared[first], shared[first + step], shared[first + 2 * step], shared[first + 3 * step] = values


@device
def outer(left: np.ndarray, rows: np.ndarray, right: np.ndarray, out: np.ndarray, shared: np.ndarray) -> None:
    """out = left.T @ right over these rows, less left's padding. Threads to spare share out the rows."""
    quads = right.shape[1] // 4
    tiles = left.shape[1] // 4 * quads
    at_once = min(tiles, cuda.blockDim.x)
    teams, (team, slot) = cuda.blockDim.x // at_once, cell(cuda.threadIdx.x, at_once)
    for first in range(0, tiles, at_once):
        (n, quad), busy = cell(first + slot, quads), team < teams and first + slot < tiles
        a = b = c = d = ZERO
        for place in range(team, len(rows) if busy else 0, teams):
            x, y = load(left, rows[place], n), load(right, rows[place], quad)
            a, b = add_scaled(a, x[0], y), add_scaled(b, x[1], y)
            c, d = add_scaled(c, x[2], y), add_scaled(d, x[3], y)
        _park(a, 0, shared)
        _park(b, 1, shared)
        _park(c, 2, shared)
        _park(d, 3, shared)
        cuda.syncthreads()
        for entry in range(team, 16 if busy else 0, teams):
            total = float32(0)
            for other in range(teams):
                total += shared[entry * cuda.blockDim.x + other * at_once + slot]
            if 4 * n + entry // 4 < len(out):
                out[4 * n + entry // 4, 4 * quad + entry % 4] = total
        cuda.syncthreads()


@device
def column_sums(matrix: np.ndarray, rows: np.ndarray, out: np.ndarray, shared: np.ndarray) -> None:
    """out = the sum of these rows, less the matrix's padding."""
    at_once = min(len(out), cuda.blockDim.x)
    teams, (team, slot) = cuda.blockDim.x // at_once, cell(cuda.threadIdx.x, at_once)
    for first in range(0, len(out), at_once):
        column, total = first + slot, float32(0)
        for place in range(team, len(rows) if column < len(out) else 0, teams):
            total += matrix[rows[place], column]
        shared[cuda.threadIdx.x] = total
        cuda.syncthreads()
        if team == 0 and column < len(out):
            for other in range(1, teams):
                total += shared[other * at_once + slot]
            out[column] = total
        cuda.syncthreads()


@device
def _unit(value: float, number: int, threshold: np.uint64, scale: float, key: np.uint64) -> float:
    if value <= 0 or (threshold > 0 and scramble(key, number) >> np.uint64(32) < threshold):
        return float32(0)
    return value * scale


@device
def activate(
    matrix: Sparse,
    base: int,
    rows: np.ndarray,
    dense: np.ndarray,
    bias: np.ndarray,
    out: np.ndarray,
    rate: float,
    key: np.uint64,
) -> None:
    """out = dropout(relu(matrix[base:] @ dense + bias[0]))."""
    quads, threshold, scale = out.shape[1] // 4, np.uint64(rate * 2.0**32), float32(1 / (1 - rate))
    for index in range(cuda.threadIdx.x, len(rows) * quads, cuda.blockDim.x):
        n, quad = cell(index, quads)
        x = add_scaled(
            row_times(matrix, base + rows[n], dense, quad, rows, -1), float32(1), load(bias, 0, quad)
        )
        first = 4 * (rows[n] * quads + quad)
        a, b = _unit(x[0], first, threshold, scale, key), _unit(x[1], first + 1, threshold, scale, key)
        c, d = _unit(x[2], first + 2, threshold, scale, key), _unit(x[3], first + 3, threshold, scale, key)
        store(out, rows[n], quad, (a, b, c, d))
    cuda.syncthreads()


@device
def gate(gradient: np.ndarray, rows: np.ndarray, hidden: np.ndarray, rate: float) -> None:
    """Pass a gradient back through dropout and ReLU, in place."""
    quads, shut, scale = hidden.shape[1] // 4, float32(0), float32(1 / (1 - rate))
    for index in range(cuda.threadIdx.x, len(rows) * quads, cuda.blockDim.x):
        n, quad = cell(index, quads)
        g, h = load(gradient, rows[n], quad), load(hidden, rows[n], quad)
        a, b = g[0] * (shut if h[0] <= 0 else scale), g[1] * (shut if h[1] <= 0 else scale)
        c, d = g[2] * (shut if h[2] <= 0 else scale), g[3] * (shut if h[3] <= 0 else scale)
        store(gradient, rows[n], quad, (a, b, c, d))
    cuda.syncthreads()


@device
def copy(source: np.ndarray, target: np.ndarray) -> None:
    """target = source. This ends at a barrier."""
    for index in range(cuda.threadIdx.x, target.size // 4, cuda.blockDim.x):
        row, quad = cell(index, target.shape[1] // 4)
        store(target, row, quad, load(source, row, quad))
    cuda.syncthreads()


@device
def transpose(source: np.ndarray, target: np.ndarray) -> None:
    """target = source.T. This ends at a barrier."""
    for index in range(cuda.threadIdx.x, target.size, cuda.blockDim.x):
        row, column = cell(index, target.shape[1])
        target[row, column] = source[column, row]
    cuda.syncthreads()


@device
def _update(
    value: float, gradient: float, mean: float, square: float, step: Adam
) -> tuple[float, float, float]:
    gradient += step.decay * value
    mean = float32(0.9) * mean + float32(0.1) * gradient
    square = float32(0.999) * square + float32(0.001) * gradient * gradient
    return value - step.size * (mean / (math.sqrt(square) + step.epsilon)), mean, square


@device
def adam(state: np.ndarray, row: int, quad: int, g: Quad, step: Adam) -> None:
    """Update one quad of the values and of their two moments."""
    x, m, v = load(state[0], row, quad), load(state[2], row, quad), load(state[3], row, quad)
    a, b = _update(x[0], g[0], m[0], v[0], step), _update(x[1], g[1], m[1], v[1], step)
    c, d = _update(x[2], g[2], m[2], v[2], step), _update(x[3], g[3], m[3], v[3], step)
    store(state[0], row, quad, (a[0], b[0], c[0], d[0]))
    store(state[2], row, quad, (a[1], b[1], c[1], d[1]))
    store(state[3], row, quad, (a[2], b[2], c[2], d[2]))
