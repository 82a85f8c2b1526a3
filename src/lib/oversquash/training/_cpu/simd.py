"""A vector of 16, 32 or 64 floats for kernels, which LLVM keeps in registers on any processor.

Numba vectorises a loop over a row, but stores the row after every term of a sum. With a vector the sum stays
in registers, which is several times faster. Kernels take an argument ``lanes``, a tuple of length 1, 2 or 4,
whose *type* tells the compiler which size to use.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

if TYPE_CHECKING:
    from numba.core.base import BaseContext
    from numba.core.datamodel import DataModelManager
    from numba.core.typing import Context, Signature


Lanes = tuple[int, ...]
# An intrinsic is called with the types of its arguments. It returns its signature, and what writes its code.
Intrinsic: TypeAlias = "tuple[Signature, Callable[..., ir.Value]]"
_FLOAT, _INT = ir.FloatType(), ir.IntType(32)
_FUSE = ("contract",)  # lets a product and a sum become one instruction


def lanes_for(width: int) -> Lanes:
    """Return the widest vector that divides a multiple of 16."""
    return (0,) * next(count for count in (4, 2, 1) if width % (16 * count) == 0)


def aligned_zeros(*shape: int) -> np.ndarray:
    """Return float32 zeros that start on a cache line, so that no load straddles two."""
    size = int(np.prod(shape))
    memory = np.zeros(size + 16, np.float32)
    skip = -memory.ctypes.data % 64 // 4
    return memory[skip : skip + size].reshape(shape)


class Vector(types.Type):
    """The type of a vector in a kernel."""

    def __init__(self, size: int) -> None:
        self.size = size
        super().__init__(f"Vector{size}")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: DataModelManager, vector: Vector) -> None:
        super().__init__(manager, vector, ir.VectorType(_FLOAT, vector.size))


def _splat(builder: ir.IRBuilder, value: ir.Value, size: int) -> ir.Value:
    empty = ir.VectorType(value.type, size)(None)
    first = builder.insert_element(empty, value, _INT(0))
    return builder.shuffle_vector(first, empty, ir.VectorType(_INT, size)(None))


def _address(
    context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: Sequence[ir.Value], size: int
) -> ir.Value:
    """Point at ``array[row, column]``, from the first three arguments."""
    array = context.make_array(signature.args[0])(context, builder, args[0])
    index = [context.cast(builder, args[n], signature.args[n], types.intp) for n in (1, 2)]
    item = cgutils.get_item_pointer(context, builder, signature.args[0], array, index)
    return builder.bitcast(item, ir.VectorType(_FLOAT, size).as_pointer())


@intrinsic
def zeros(_: Context, lanes: types.Type) -> Intrinsic:
    """Return a vector of zeros."""
    vector = Vector(16 * len(lanes))
    return vector(lanes), lambda context, *_: context.get_value_type(vector)(None)


@intrinsic
def load(_: Context, array: types.Type, row: types.Type, column: types.Type, lanes: types.Type) -> Intrinsic:
    """Read a vector from a row of a float32 matrix."""
    vector = Vector(16 * len(lanes))

    def generate(
        context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: Sequence[ir.Value]
    ) -> ir.Value:
        return builder.load(_address(context, builder, signature, args, vector.size), align=4)

    return vector(array, row, column, lanes), generate


@intrinsic
def store(_: Context, array: types.Type, row: types.Type, column: types.Type, vector: Vector) -> Intrinsic:
    """Write a vector into a row of a float32 matrix."""

    def generate(
        context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: Sequence[ir.Value]
    ) -> ir.Value:
        builder.store(args[3], _address(context, builder, signature, args, vector.size), align=4)
        return context.get_dummy_value()

    return types.none(array, row, column, vector), generate


def _define(operation: Callable[..., object], instruction: str) -> None:
    """Let an arithmetic operator take two vectors, or a vector and a number."""

    @intrinsic
    def apply(_: Context, left: types.Type, right: types.Type) -> Intrinsic:
        vector = left if isinstance(left, Vector) else right

        def generate(
            context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: Sequence[ir.Value]
        ) -> ir.Value:
            operands = [
                arg
                if kind == vector
                else _splat(builder, context.cast(builder, arg, kind, types.float32), vector.size)
                for arg, kind in zip(args, signature.args, strict=True)
            ]
            return getattr(builder, instruction)(*operands, flags=_FUSE)

        return vector(left, right), generate

    @overload(operation)
    def choose(left, right):  # type: ignore[no-untyped-def]  # Numba wants the signature of the lambda
        if isinstance(left, Vector) or isinstance(right, Vector):
            return lambda left, right: apply(left, right)
        return None


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")


@intrinsic
def sqrt(_: Context, vector: Vector) -> Intrinsic:
    """Return the square root of each lane."""

    def generate(
        context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: Sequence[ir.Value]
    ) -> ir.Value:
        kind = ir.FunctionType(args[0].type, [args[0].type])
        return builder.call(
            cgutils.get_or_insert_function(builder.module, kind, f"llvm.sqrt.v{vector.size}f32"), args
        )

    return vector(vector), generate


@intrinsic
def total(_: Context, vector: Vector) -> Intrinsic:
    """Return the sum of the lanes."""

    def generate(
        context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: Sequence[ir.Value]
    ) -> ir.Value:
        value, size = args[0], vector.size
        while (size := size // 2) > 0:
            halves = (ir.VectorType(_INT, size)(list(range(first, first + size))) for first in (0, size))
            value = builder.fadd(
                *(builder.shuffle_vector(value, value, half) for half in halves), flags=_FUSE
            )
        return builder.extract_element(value, _INT(0))

    return types.float32(vector), generate


@intrinsic
def where_positive(_: Context, gate: types.Type, vector: Vector) -> Intrinsic:
    """Zero the lanes in which the gate is 0 or less. A NaN passes, so that divergence is noticed."""

    def generate(
        context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: Sequence[ir.Value]
    ) -> ir.Value:
        zero = args[0].type(None)
        return builder.select(builder.fcmp_unordered(">", args[0], zero), args[1], zero)

    return vector(gate, vector), generate


@intrinsic
def nonzero_bits(_: Context, vector: Vector) -> Intrinsic:
    """Return a word with one bit set for each lane that is not zero."""

    def generate(
        context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: Sequence[ir.Value]
    ) -> ir.Value:
        flags = builder.fcmp_unordered("!=", args[0], args[0].type(None))
        return builder.zext(builder.bitcast(flags, ir.IntType(vector.size)), ir.IntType(64))

    return types.uint64(vector), generate


@intrinsic
def lowest_bit(_: Context, word: types.Type) -> Intrinsic:
    """Return the position of the lowest set bit of a word that is not zero."""
    return word(word), lambda _context, builder, _signature, args: builder.cttz(args[0], ir.IntType(1)(1))


@intrinsic
def thinned(_: Context, vector: Vector, key: types.Type, threshold: types.Type) -> Intrinsic:
    """Zero each lane with probability ``threshold / 2**32``, by hashing its number with a random key."""

    def generate(
        context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: Sequence[ir.Value]
    ) -> ir.Value:
        words = ir.VectorType(_INT, vector.size)
        x, limit = (_splat(builder, builder.trunc(arg, _INT), vector.size) for arg in args[1:])
        x = builder.add(x, words([lane * 0x9E3779B9 % 2**32 for lane in range(vector.size)]))
        for shift, factor in ((16, 0x7FEB352D), (15, 0x846CA68B)):
            x = builder.xor(x, builder.lshr(x, words([shift] * vector.size)))
            x = builder.mul(x, words([factor] * vector.size))
        return builder.select(builder.icmp_unsigned(">=", x, limit), args[0], args[0].type(None))

    return vector(vector, types.uint64, types.uint64), generate
