"""How kernels are compiled, cached and spread over the cores.

With ``NUMBA_DISABLE_JIT=1`` in the environment nothing is compiled, and a debugger can step through the
kernels of curvature and of SDRF.
"""

import hashlib
import inspect
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path
from typing import SupportsInt, TypeVar, cast

import numba
import numpy as np
from numba.extending import intrinsic, overload
from numba.types import Type

F = TypeVar("F", bound=Callable[..., object])
_OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}

# Kernels index with unsigned integers, which need no check for negative values. This converts one back,
# for arithmetic, and so that a kernel is not compiled again for each type of integer that it is given.
signed = cast(Callable[[SupportsInt], int], np.int64)


@cache
def source_digest(module_name: str) -> str:
    """Hash a module's source together with that of every module of ours that it imports from."""
    module = sys.modules[module_name]
    used = {
        value.__name__ if inspect.ismodule(value) else getattr(value, "__module__", None) or ""
        for value in vars(module).values()
    }
    digest = hashlib.sha256(Path(inspect.getfile(module)).read_bytes())
    for name in sorted(used - {module_name}):
        if name.startswith("oversquash."):
            digest.update(source_digest(name).encode())
    return digest.hexdigest()[:10]


def named_by_source(function: F) -> F:
    """Put the digest in a function's name.

    Numba only watches the function's own file. Its cache is named after the function, so this makes an edited
    formula recompile the kernels that call it.
    """
    function.__qualname__ += f"_{source_digest(function.__module__)}"
    return function


def kernel(function: F, **options: object) -> F:
    """Compile a function that allocates nothing, releasing the GIL and caching the code on disk.

    Callers pass in every array, so the kernel can do without reference counts, which would otherwise
    cost two atomic operations per array at each call between kernels.
    """
    jit = partial(numba.njit, named_by_source(function), nogil=True, **_OPTIONS, **options)
    try:
        return jit(cache=True)
    except RuntimeError:  # no folder can be written to, so each process compiles for itself
        return jit()


def inner(function: F) -> F:
    """Compile a function that only kernels call. It is cached as a part of them.

    It is compiled once for each list of argument types, and a constant such as 1 counts as a type of its own.
    Passing ``signed(1)`` avoids that.
    """
    return numba.njit(named_by_source(function), no_cpython_wrapper=True, **_OPTIONS)


def inlined(function: F) -> F:
    """Compile a kernel that is pasted into those that call it.

    Its vectors then stay in registers. And if it mostly calls others, they are optimised one time less.
    """
    return kernel(function, inline="always")


def popcount(word: SupportsInt) -> int:
    """Count the set bits of a 64-bit word."""
    return int(word).bit_count()


@intrinsic
def _popcount_instruction(_typing: object, word: Type) -> tuple[object, Callable[..., object]]:
    return numba.int64(word), lambda _context, builder, _signature, args: builder.ctpop(args[0])


@overload(popcount)
def _popcount_in_kernels(word):  # type: ignore[no-untyped-def]  # Numba compares the two signatures
    return lambda word: _popcount_instruction(word)


def thread_count() -> int:
    """Return the number of threads to use: all available cores, or ``NUMBA_NUM_THREADS``."""
    return int(numba.config.NUMBA_NUM_THREADS)


def in_threads(work: Callable[[int, int], object], *, worthwhile: bool = True) -> None:
    """Call ``work(part, parts)`` for every part, each in a thread of its own.

    Plain threads, unlike Numba's ``parallel=True``, are safe in forked data loader workers and when the
    caller is itself threaded.
    """
    parts = thread_count() if worthwhile else 1
    if parts == 1:
        work(0, 1)
        return
    with ThreadPoolExecutor(parts - 1) as pool:
        others = [pool.submit(work, part, parts) for part in range(1, parts)]
        work(0, parts)
        for other in others:
            other.result()
