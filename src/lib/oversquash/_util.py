"""Small helpers shared by every subpackage."""

import os
import platform
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib.metadata import version
from numbers import Integral
from pathlib import Path
from typing import Any

import pandas as pd
from llvmlite.binding import get_host_cpu_name

from oversquash._jit import thread_count

PROGRESS_DELAY = 2  # seconds


def choose(name: object, options: Iterable[str], what: str) -> str:
    """Return the option that ``name`` spells in any letter case, or raise an error listing the options."""
    spellings = {option.lower(): option for option in options}
    if isinstance(name, str) and name.lower() in spellings:
        return spellings[name.lower()]
    raise ValueError(f"Unknown {what} {name!r}. Choose one of: {', '.join(spellings.values())}.")


def whole(value: object, what: str, least: int = 0) -> int:
    """Return a whole number of Python's or NumPy's as an ``int``, or raise an error that names it."""
    if not isinstance(value, Integral) or int(value) < least:
        raise ValueError(f"{what} must be a whole number, {least} or more, not {value!r}.")
    return int(value)


@contextmanager
def atomic_write(path: Path) -> Iterator[Path]:
    """Yield a scratch path that replaces ``path`` only if the block finishes."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{path.name}.{uuid.uuid4().hex}.part")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_parquet(table: pd.DataFrame, path: Path) -> None:
    """Write a table and its ``attrs``, all or nothing."""
    with atomic_write(path) as scratch:
        table.to_parquet(scratch, compression="zstd", index=False)


def progress(items: Iterable[Any] | None = None, *, quiet: bool = False, **options: Any) -> Any:
    """Return a progress bar that appears after two seconds, in a terminal or a notebook."""
    from tqdm.auto import tqdm

    disable = quiet or bool(os.environ.get("TQDM_DISABLE")) or None
    options.setdefault("delay", PROGRESS_DELAY)
    return tqdm(items, leave=False, disable=disable, **options)


def environment() -> dict[str, Any]:
    """Describe the software and the hardware that a result is computed on."""
    packages = ("oversquash", "numpy", "numba", "scipy", "pandas", "torch", "torch-geometric")
    processor = f"{platform.machine()} {get_host_cpu_name()}"
    return {
        "versions": {"python": platform.python_version()} | {name: version(name) for name in packages},
        "hardware": f"{platform.system()}, {processor}, {thread_count()} threads",
    }
