"""The pieces of a GCN's forward and backward pass, as kernels over chosen rows.

Every matrix has the same padded width. After ReLU and dropout most hidden units are zero, so products with a
weight matrix visit only the others.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from oversquash._jit import inlined, inner, kernel
from oversquash.training._cpu.simd import (
    Lanes,
    Vector,
    load,
    lowest_bit,
    nonzero_bits,
    sqrt,
    store,
    thinned,
    total,
    where_positive,
    zeros,
)
from oversquash.training.protocol import scramble

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class Sparse(NamedTuple):
    """A CSR matrix with unsigned indices and float32 values."""

    indptr: np.ndarray
    indices: np.ndarray
    values: np.ndarray


class Adam(NamedTuple):
    """The constants of one optimiser step."""

    size: float
    epsilon: float
    decay: float


def sparse(matrix: csr_array) -> Sparse:
    """Convert a SciPy CSR matrix."""
    return Sparse(
        matrix.indptr.astype(np.uint32), matrix.indices.astype(np.uint32), matrix.data.astype(np.float32)
    )


@inlined
def rows_from(matrix: Sparse, first: int) -> Sparse:
    """Return a view of a matrix without its first rows."""
    return Sparse(matrix.indptr[first:], matrix.indices, matrix.values)


@inlined
def row_times(
    matrix: Sparse, row: int, dense: np.ndarray, column: int, result: Vector, lanes: Lanes
) -> Vector:
    """Add one vector of ``(matrix @ dense)[row]`` to the result."""
    for entry in range(matrix.indptr[row], matrix.indptr[row + 1]):
        result = result + matrix.values[entry] * load(dense, matrix.indices[entry], column, lanes)
    return result


@inner
def multiply(matrix: Sparse, rows: np.ndarray, dense: np.ndarray, out: np.ndarray, lanes: Lanes) -> None:
    """out = matrix @ dense."""
    for column in range(0, out.shape[1], 16 * len(lanes)):
        for row in rows:
            store(out, row, column, row_times(matrix, row, dense, column, zeros(lanes), lanes))


@inner
def add_transposed(
    matrix: Sparse, rows: np.ndarray, dense: np.ndarray, out: np.ndarray, lanes: Lanes
) -> None:
    """out += matrix.T @ dense."""
    for column in range(0, out.shape[1], 16 * len(lanes)):
        for row in rows:
            vector = load(dense, row, column, lanes)
            for entry in range(matrix.indptr[row], matrix.indptr[row + 1]):
                target = matrix.indices[entry]
                store(out, target, column, load(out, target, column, lanes) + matrix.values[entry] * vector)


@inner
def activate(
    matrix: Sparse, rows: np.ndarray, dense: np.ndarray, bias: np.ndarray, out: np.ndarray, lanes: Lanes
) -> None:
    """out = relu(matrix @ dense + bias[0])."""
    for column in range(0, out.shape[1], 16 * len(lanes)):
        for row in rows:
            vector = row_times(matrix, row, dense, column, load(bias, 0, column, lanes), lanes)
            store(out, row, column, where_positive(vector, vector))


@kernel
def drop(hidden: np.ndarray, rows: np.ndarray, rate: float, key: np.uint64, lanes: Lanes) -> None:
    """Apply dropout in place. A unit's fate depends only on the key, its row and its column."""
    threshold, scale = np.uint64(rate * 2.0**32), np.float32(1 / (1 - rate))
    for column in range(0, hidden.shape[1], 16 * len(lanes)):
        for row in rows:
            word = scramble(key, row * hidden.shape[1] + column)
            store(hidden, row, column, scale * thinned(load(hidden, row, column, lanes), word, threshold))


@inner
def gate(
    gradient: np.ndarray, rows: np.ndarray, hidden: np.ndarray, rate: float, d_bias: np.ndarray, lanes: Lanes
) -> None:
    """Pass a gradient back through dropout and ReLU, in place, and add its rows to ``d_bias[0]``."""
    scale = np.float32(1 / (1 - rate))
    for column in range(0, hidden.shape[1], 16 * len(lanes)):
        summed = load(d_bias, 0, column, lanes)
        for row in rows:
            vector = where_positive(
                load(hidden, row, column, lanes), scale * load(gradient, row, column, lanes)
            )
            store(gradient, row, column, vector)
            summed = summed + vector
        store(d_bias, 0, column, summed)


@inner
def transform(
    hidden: np.ndarray, rows: np.ndarray, weight: np.ndarray, out: np.ndarray, lanes: Lanes
) -> None:
    """out = hidden @ weight."""
    width, step = out.shape[1], 16 * len(lanes)
    # One block of the weights serves all rows while it is in the fastest cache.
    for column in range(0, width, step):
        for first in range(0, width, step):
            for row in rows:
                result = load(out, row, column, lanes) if first else zeros(lanes)
                bits = nonzero_bits(load(hidden, row, first, lanes))
                while bits:
                    unit = np.uint64(first) + lowest_bit(bits)
                    result = result + hidden[row, unit] * load(weight, unit, column, lanes)
                    bits &= bits - np.uint64(1)
                store(out, row, column, result)


@inner
def transform_back(
    hidden: np.ndarray,
    rows: np.ndarray,
    weight: np.ndarray,
    d_out: np.ndarray,
    d_weight: np.ndarray,
    d_hidden: np.ndarray,
    lanes: Lanes,
) -> None:
    """d_weight += hidden.T @ d_out, and d_hidden = d_out @ weight.T wherever ``hidden`` is not zero."""
    width, step = d_out.shape[1], 16 * len(lanes)
    for column in range(0, width, step):
        for first in range(0, width, step):
            for row in rows:
                vector = load(d_out, row, column, lanes)
                bits = nonzero_bits(load(hidden, row, first, lanes))
                while bits:
                    unit = np.uint64(first) + lowest_bit(bits)
                    store(
                        d_weight,
                        unit,
                        column,
                        load(d_weight, unit, column, lanes) + hidden[row, unit] * vector,
                    )
                    part = total(vector * load(weight, unit, column, lanes))
                    d_hidden[row, unit] = d_hidden[row, unit] + part if column else part
                    bits &= bits - np.uint64(1)


@inlined
def adam(
    values: np.ndarray, moments: np.ndarray, row: int, column: int, gradient: Vector, step: Adam, lanes: Lanes
) -> None:
    """Update one vector of parameters as ``torch.optim.Adam`` does. Both moments sit side by side."""
    value, second = load(values, row, column, lanes), 2 * column + 16 * len(lanes)
    gradient = gradient + step.decay * value
    mean = 0.9 * load(moments, row, 2 * column, lanes) + 0.1 * gradient
    square = 0.999 * load(moments, row, second, lanes) + 0.001 * gradient * gradient
    store(moments, row, 2 * column, mean)
    store(moments, row, second, square)
    store(values, row, column, value - step.size * (mean / (sqrt(square) + step.epsilon)))
