"""How CUDA kernels are compiled and launched, on a GPU or in Numba's simulator."""

from __future__ import annotations

import threading
import warnings
from collections.abc import Callable
from importlib.util import find_spec
from typing import TYPE_CHECKING

import numba

from oversquash._jit import named_by_source

if TYPE_CHECKING:
    from numba.cuda.cudadrv.driver import Stream
    from numba.cuda.dispatcher import CUDADispatcher

SIMULATED = bool(numba.config.ENABLE_CUDASIM)
TORCH_DEVICE = "cpu" if SIMULATED else "cuda"
_launching = threading.Lock()


def require(work: str, library: str) -> None:
    """Raise an error that lists what is missing, unless kernels can run on arrays of "cupy" or "torch"."""
    if SIMULATED:
        return
    missing = []
    if find_spec("numba_cuda") is None:
        missing.append("the package numba-cuda is not installed")
    else:
        from numba import cuda

        if not cuda.is_available():
            driver = cuda.cudadrv.driver.driver.is_available
            missing.append(
                "the CUDA compiler (NVVM) was not found" if driver else "no GPU or no driver was found"
            )
    if library == "cupy" and find_spec("cupy") is None:
        missing.append("CuPy is not installed")
    if library == "torch":
        import torch

        if not torch.cuda.is_available():
            missing.append("PyTorch sees no GPU" if torch.version.cuda else "PyTorch was built without CUDA")
    if missing:
        raise OSError(
            f"{work} on 'cuda' needs an NVIDIA GPU, and oversquash's extra [cuda12] or [cuda13] to match its "
            f"driver. Here {', and '.join(missing)}. Choose 'cpu' to do without."
        )


def kernel(function: Callable[..., None], **options: object) -> CUDADispatcher:
    """Compile a kernel at its first launch, and cache it on disk as :func:`oversquash._jit.kernel` does."""
    from numba import cuda

    if SIMULATED:
        return cuda.jit(function)
    function = named_by_source(function)
    try:
        return cuda.jit(cache=True, **options)(function)
    except RuntimeError:  # no folder can be written to
        return cuda.jit(**options)(function)


def for_numba(value: object) -> object:
    """Return an argument as a kernel takes it. Arrays may sit in named tuples, and are not copied."""
    from numba import cuda

    if isinstance(value, tuple):
        return type(value)._make(map(for_numba, value))  # type: ignore[attr-defined]  # it is a named one
    if isinstance(value, int | float):
        return value
    if SIMULATED:
        return value.numpy() if hasattr(value, "numpy") else value
    return cuda.as_cuda_array(value, sync=False)


def launch(
    function: CUDADispatcher, blocks: int, threads: int, *arguments: object, stream: Stream | int = 0
) -> None:
    """Queue a kernel on the stream that made its arrays. This may be called from several threads."""
    with _launching:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*Grid size")  # a small problem cannot fill a GPU
            configured = function[blocks, threads, stream]
        configured(*map(for_numba, arguments))
