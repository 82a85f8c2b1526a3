"""The library's progress bar."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tqdm import tqdm

PROGRESS_DELAY = 2  # seconds


def progress(items: Iterable[object] | None = None, *, quiet: bool = False, **options: object) -> tqdm:
    """Return a progress bar that appears after two seconds, in a terminal or a notebook."""
    from tqdm.auto import tqdm

    disable = quiet or bool(os.environ.get("TQDM_DISABLE")) or None
    options.setdefault("delay", PROGRESS_DELAY)
    return tqdm(items, leave=False, disable=disable, **options)
