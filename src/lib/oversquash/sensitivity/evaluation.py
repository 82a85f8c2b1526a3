"""Measuring a model without its dropout, and without changing it."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from torch.nn import Module

_CACHES = ("_cached_edge_index", "_cached_adj_t", "_cached_x", "_cached_h")


@contextmanager
def _refusing_training() -> Iterator[None]:
    """Stop any module that this thread calls in training mode, before it can change."""
    from torch.nn.modules.module import register_module_forward_pre_hook

    thread = threading.get_ident()

    def refuse(module: Module, inputs: object) -> None:
        if module.training and threading.get_ident() == thread:
            raise ValueError(
                f"The function calls a {type(module).__name__} in training mode, where dropout and batch "
                "norm would falsify the Jacobian. Call eval() on the model first, or pass the model itself."
            )

    with register_module_forward_pre_hook(refuse):
        yield


@contextmanager
def evaluating(model: object) -> Iterator[None]:
    """Switch off dropout for a while, and leave every part of the model as it was.

    The modules behind a plain function are out of reach, so they must be in evaluation mode already.
    """
    import torch

    if not isinstance(model, torch.nn.Module):
        with _refusing_training():
            yield
        return
    modes = {part: part.training for part in model.modules()}
    # With cached=True, a PyG layer would go on using the first graph that it saw.
    caches = {(part, name): value for part in modes for name, value in vars(part).items() if name in _CACHES}
    try:
        for part in modes:
            part.training = False
        for part, name in caches:
            setattr(part, name, None)
        yield
    finally:
        for part, training in modes.items():
            part.training = training
        for (part, name), value in caches.items():
            setattr(part, name, value)
