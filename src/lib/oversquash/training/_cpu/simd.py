"""A vector of 16, 32 or 64 floats for kernels, which LLVM keeps in registers on any processor.

Numba vectorises a loop over a row, but stores the row after every term of a sum. With a vector the sum stays
in registers, which is several times faster. Kernels take an argument ``lanes``, a tuple of length 1, 2 or 4,
whose *type* tells the compiler which size to use.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

Lanes = tuple[int, ...]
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


class _Vector(types.Type):
    def __init__(self, size: int) -> None:
        self.size = size
        super().__init__(f"Vector{size}")


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: _Vector) -> None:
        super().__init__(manager, vector, ir.VectorType(_FLOAT, vector.size))


def _splat(builder: Any, value: Any, size: int) -> Any:
    empty = ir.VectorType(value.type, size)(None)
    first = builder.insert_element(empty, value, _INT(0))
    return builder.shuffle_vector(first, empty, ir.VectorType(_INT, size)(None))


def _address(context: Any, builder: Any, signature: Any, args: Any, size: int) -> Any:
    """Point at ``array[row, column]``, from the first three arguments."""
    array = context.make_array(signature.args[0])(context, builder, args[0])
    index = [context.cast(builder, args[n], signature.args[n], types.intp) for n in (1, 2)]
    item = cgutils.get_item_pointer(context, builder, signature.args[0], array, index)
    return builder.bitcast(item, ir.VectorType(_FLOAT, size).as_pointer())


@intrinsic
def zeros(_: Any, lanes: Any) -> Any:
    """Return a vector of zeros."""
    vector = _Vector(16 * len(lanes))
    return vector(lanes), lambda context, *_: context.get_value_type(vector)(None)


@intrinsic
def load(_: Any, array: Any, row: Any, column: Any, lanes: Any) -> Any:
    """Read a vector from a row of a float32 matrix."""
    vector = _Vector(16 * len(lanes))

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, signature, args, vector.size), align=4)

    return vector(array, row, column, lanes), generate


@intrinsic
def store(_: Any, array: Any, row: Any, column: Any, vector: Any) -> Any:
    """Write a vector into a row of a float32 matrix."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.store(args[3], _address(context, builder, signature, args, vector.size), align=4)
        return context.get_dummy_value()

    return types.none(array, row, column, vector), generate


def _define(operation: Callable[..., Any], instruction: str) -> None:
    """Let an arithmetic operator take two vectors, or a vector and a number."""

    @intrinsic
    def apply(_: Any, left: Any, right: Any) -> Any:
        vector = left if isinstance(left, _Vector) else right

        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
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
        if isinstance(left, _Vector) or isinstance(right, _Vector):
            return lambda left, right: apply(left, right)
        return None


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")


@intrinsic
def sqrt(_: Any, vector: Any) -> Any:
    """Return the square root of each lane."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = ir.FunctionType(args[0].type, [args[0].type])
        return builder.call(
            cgutils.get_or_insert_function(builder.module, kind, f"llvm.sqrt.v{vector.size}f32"), args
        )

    return vector(vector), generate


@intrinsic
def total(_: Any, vector: Any) -> Any:
    """Return the sum of the lanes."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        value, size = args[0], vector.size
        while (size := size // 2) > 0:
            halves = (ir.VectorType(_INT, size)(list(range(first, first + size))) for first in (0, size))
            value = builder.fadd(
                *(builder.shuffle_vector(value, value, half) for half in halves), flags=_FUSE
            )
        return builder.extract_element(value, _INT(0))

    return types.float32(vector), generate


@intrinsic
def where_positive(_: Any, gate: Any, vector: Any) -> Any:
    """Zero the lanes in which the gate is 0 or less. A NaN passes, so that divergence is noticed."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        zero = args[0].type(None)
        return builder.select(builder.fcmp_unordered(">", args[0], zero), args[1], zero)

    return vector(gate, vector), generate


@intrinsic
def nonzero_bits(_: Any, vector: Any) -> Any:
    """Return a word with one bit set for each lane that is not zero."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        flags = builder.fcmp_unordered("!=", args[0], args[0].type(None))
        return builder.zext(builder.bitcast(flags, ir.IntType(vector.size)), ir.IntType(64))

    return types.uint64(vector), generate


@intrinsic
def lowest_bit(_: Any, word: Any) -> Any:
    """Return the position of the lowest set bit of a word that is not zero."""
    return word(word), lambda _context, builder, _signature, args: builder.cttz(args[0], ir.IntType(1)(1))


@intrinsic
def thinned(_: Any, vector: Any, key: Any, threshold: Any) -> Any:
    """Zero each lane with probability ``threshold / 2**32``, by hashing its number with a random key."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        words = ir.VectorType(_INT, vector.size)
        x, limit = (_splat(builder, builder.trunc(arg, _INT), vector.size) for arg in args[1:])
        x = builder.add(x, words([lane * 0x9E3779B9 % 2**32 for lane in range(vector.size)]))
        for shift, factor in ((16, 0x7FEB352D), (15, 0x846CA68B)):
            x = builder.xor(x, builder.lshr(x, words([shift] * vector.size)))
            x = builder.mul(x, words([factor] * vector.size))
        return builder.select(builder.icmp_unsigned(">=", x, limit), args[0], args[0].type(None))

    return vector(vector, types.uint64, types.uint64), generate
