"""Seeded draws in PyTorch that other threads cannot disturb. Importing this module imports PyTorch."""

import operator
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

_NEW_DRAWS = (torch.rand, torch.randn, torch.randint, torch.randperm)
_DRAWS_ON_A_TENSOR = (
    Tensor.uniform_,
    Tensor.normal_,
    Tensor.bernoulli,
    Tensor.bernoulli_,
    torch.bernoulli,
    torch.multinomial,
)


class Seeded(TorchFunctionMode):
    """A context in which this thread's initial weights, dropout and noise come from a generator of their own.

    Layers take no generator, and PyTorch's global one is shared by all threads. On the CPU the draws are
    those that would follow ``torch.manual_seed(seed)``. Entering the context again continues the stream.
    """

    def __init__(self, seed: int) -> None:
        super().__init__()
        self.seed = operator.index(seed)
        self.generators: dict[torch.device, torch.Generator] = {}

    def _generator(self, device: torch.device) -> torch.Generator:
        if device not in self.generators:
            self.generators[device] = torch.Generator(device).manual_seed(self.seed)
        return self.generators[device]

    def _dropout(self, x: Tensor, p: float, training: bool, inplace: bool) -> Tensor:
        if not training or p in (0, 1):  # nothing is drawn
            return torch.nn.functional.dropout(x, p, training, inplace)
        kept = torch.empty_like(x).bernoulli_(1 - p, generator=self._generator(x.device))
        scale = kept / (1 - p)
        return x.mul_(scale) if inplace else x * scale

    def __torch_function__(
        self,
        func: Callable[..., object],
        types: object,
        args: tuple[Any, ...] = (),
        kwargs: dict[str, Any] | None = None,
    ) -> object:
        kwargs = kwargs or {}
        if func is torch.nn.functional.dropout:
            return self._dropout(*args, **kwargs)
        if kwargs.get("generator") is not None:
            return func(*args, **kwargs)
        if func in (torch.rand_like, torch.randn_like):
            noise = torch.empty_like(*args, **kwargs)
            fill = noise.uniform_ if func is torch.rand_like else noise.normal_
            return fill(generator=self._generator(noise.device))
        tensor = args[0] if args else kwargs.get("tensor")  # torch.nn.init passes it by name
        if func in _NEW_DRAWS:
            device = torch.device(kwargs.get("device") or torch.get_default_device())
            kwargs = kwargs | {"generator": self._generator(device)}
        elif isinstance(tensor, Tensor) and (func in _DRAWS_ON_A_TENSOR or "generator" in kwargs):
            kwargs = kwargs | {"generator": self._generator(tensor.device)}
        return func(*args, **kwargs)
