"""Four adjacent floats, which a GPU thread reads or writes in one instruction.

A *quad* is a tuple. Quad ``q`` of a row is its columns ``4q`` to ``4q + 3``. The matrix must be contiguous
float32, start on a multiple of 16 bytes, and have whole quads in a row and fewer than 2**32 entries.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, register_jitable

from oversquash._cuda import SIMULATED

if TYPE_CHECKING:
    from numba.core.base import BaseContext
    from numba.core.typing import Context, Signature

    from oversquash.training._cpu.simd import Intrinsic


Quad = tuple[float | np.float32, ...]
ZERO = (np.float32(0),) * 4
_VECTOR, _INDEX = ir.VectorType(ir.FloatType(), 4), ir.IntType(32)


def _address(
    context: BaseContext, builder: ir.IRBuilder, signature: Signature, arguments: Sequence[ir.Value]
) -> ir.Value:
    kind = signature.args[0]
    assert (kind.ndim, kind.layout, str(kind.dtype)) == (2, "C", "float32")
    matrix = context.make_array(kind)(context, builder, arguments[0])
    quads = builder.lshr(builder.trunc(builder.extract_value(matrix.shape, 1), _INDEX), _INDEX(2))
    offset = builder.add(builder.mul(arguments[1], quads), arguments[2])
    return builder.gep(
        builder.bitcast(matrix.data, _VECTOR.as_pointer()), [builder.zext(offset, ir.IntType(64))]
    )


if SIMULATED:

    def load(matrix: np.ndarray, row: int, quad: int) -> Quad:
        return tuple(matrix[row, 4 * quad + n] for n in range(4))

    def store(matrix: np.ndarray, row: int, quad: int, values: Quad) -> None:
        for n in range(4):
            matrix[row, 4 * quad + n] = values[n]

else:
    _QUAD = types.UniTuple(types.float32, 4)

    @intrinsic
    def load(_: Context, matrix: types.Type, row: types.Type, quad: types.Type) -> Intrinsic:
        def emit(
            context: BaseContext, builder: ir.IRBuilder, signature: Signature, arguments: Sequence[ir.Value]
        ) -> ir.Value:
            vector = builder.load(_address(context, builder, signature, arguments), align=16)
            return context.make_tuple(
                builder, _QUAD, [builder.extract_element(vector, _INDEX(n)) for n in range(4)]
            )

        return _QUAD(matrix, types.uint32, types.uint32), emit

    @intrinsic
    def store(
        _: Context, matrix: types.Type, row: types.Type, quad: types.Type, values: types.Type
    ) -> Intrinsic:
        def emit(
            context: BaseContext, builder: ir.IRBuilder, signature: Signature, arguments: Sequence[ir.Value]
        ) -> ir.Value:
            vector = _VECTOR(ir.Undefined)
            for n in range(4):
                vector = builder.insert_element(vector, builder.extract_value(arguments[3], n), _INDEX(n))
            builder.store(vector, _address(context, builder, signature, arguments), align=16)
            return context.get_dummy_value()

        return types.none(matrix, types.uint32, types.uint32, _QUAD), emit


@register_jitable
def add_scaled(total: Quad, scale: float, x: Quad) -> Quad:
    """Return ``total + scale * x``."""
    return total[0] + scale * x[0], total[1] + scale * x[1], total[2] + scale * x[2], total[3] + scale * x[3]


@register_jitable
def add_product(total: Quad, x: Quad, rows: tuple[Quad, Quad, Quad, Quad]) -> Quad:
    """Return ``total + x @ rows``."""
    total = add_scaled(add_scaled(total, x[0], rows[0]), x[1], rows[1])
    return add_scaled(add_scaled(total, x[2], rows[2]), x[3], rows[3])
