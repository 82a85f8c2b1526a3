"""How kernels are compiled, cached and spread over the cores."""

import hashlib
import inspect
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numba
import numpy as np
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numba.extending import intrinsic

F = TypeVar("F", bound=Callable[..., Any])

# Kernels index with unsigned integers, which need no check for negative values. This converts one back,
# for arithmetic, and so that a kernel is not compiled again for each type of integer that it is given.
signed: Any = np.int64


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


class _Cache(FunctionCache):
    """Numba's disk cache, less the import of its whole compiler, which is a third of a command's start-up."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


def kernel(function: F, **options: Any) -> F:
    """Compile a function that allocates nothing, releasing the GIL and caching the code on disk.

    Callers pass in every array, so the kernel can do without reference counts, which would otherwise
    cost two atomic operations per array at each call between kernels.
    """
    # Numba only watches the function's own file. Its cache is named after the function, so putting the
    # digest in the name makes an edited formula recompile the kernels that call it.
    function.__qualname__ += f"_{source_digest(function.__module__)}"
    options |= {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
    compiled = numba.njit(**options)(function)
    with suppress(RuntimeError):  # no folder can be written to, so each process compiles for itself
        compiled._cache = _Cache(function)
    return compiled


def inner(function: F) -> F:
    """Compile a kernel that only other kernels call. Without an entry from Python it compiles faster."""
    return kernel(function, no_cpython_wrapper=True)


def inlined(function: F) -> F:
    """Compile a kernel that is pasted into those that call it, so that its vectors stay in registers."""
    return kernel(function, inline="always")


@intrinsic
def popcount(context: Any, word: Any) -> Any:
    """Count the set bits of a 64-bit word, inside a kernel."""
    return numba.int64(word), lambda _context, builder, _signature, args: builder.ctpop(args[0])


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
