"""Checks of the arguments that many functions share. Each returns the value in its standard form."""

import re
from collections.abc import Iterable
from numbers import Integral
from typing import NamedTuple


def choose(name: object, options: Iterable[str], what: str) -> str:
    """Return the option that ``name`` spells in any letter case, or raise an error listing the options."""
    spellings = {option.lower(): option for option in options}
    if isinstance(name, str) and name.lower() in spellings:
        return spellings[name.lower()]
    raise ValueError(f"Unknown {what} {name!r}. Choose one of: {', '.join(spellings.values())}.")


def whole(value: object, what: str, least: int = 0) -> int:
    """Return a whole number of Python's or NumPy's as an ``int``, or raise an error that names it."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise ValueError(f"{what} must be a whole number, {least} or more, not {value!r}.")
    return int(value)


class Device(NamedTuple):
    """Where a caller wants the work done."""

    kind: str  # "auto", "cpu" or "cuda"
    number: int | None = None  # of the GPU, if the caller named one


def parse_device(device: object) -> Device:
    """Read ``"auto"``, ``"cpu"``, ``"cuda"`` or ``"cuda:1"``, in any letter case, or a ``torch.device``."""
    if numbered := re.fullmatch(r"cuda:([0-9]+)", str(device), re.IGNORECASE):
        return Device("cuda", int(numbered[1]))
    return Device(choose(str(device), ("auto", "cpu", "cuda"), "device"))
