"""Long work, done in slices.

A compiled kernel cannot be interrupted. Between two slices Python runs, so Ctrl-C is obeyed and a progress
bar moves. Work is counted in steps of a nanosecond or two, and slicing never changes a result.
"""

import math
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager
from itertools import pairwise
from threading import Lock
from typing import TYPE_CHECKING

import numpy as np

from oversquash._jit import in_threads, thread_count
from oversquash._progress import PROGRESS_DELAY, progress

if TYPE_CHECKING:
    from tqdm import tqdm

SLICE_STEPS = 50_000_000
# There are at least this many slices for each thread, so that none is left alone with much of the work.
_SLICES_A_THREAD = 4
# Work of up to this share of one slice is simply divided between the threads.
_BRIEF_SHARE = 0.06


@contextmanager
def meter(name: str, total: int, unit: str) -> Iterator[Callable[[int], None]]:
    """Yield a function to tell of the progress. Short work ends before a bar is made, or tqdm imported."""
    due, done = time.monotonic() + PROGRESS_DELAY, 0
    bar: tqdm | None = None

    def advance(amount: int) -> None:
        nonlocal bar, done
        done += amount
        if bar is not None:
            bar.update(amount)
        elif done < total and time.monotonic() >= due:
            bar = progress(desc=name, total=total, initial=done, unit=unit, unit_scale=True, delay=0)

    try:
        yield advance
    finally:
        if bar is not None:
            bar.close()


def fits_one_slice(steps: float) -> bool:
    """Tell whether so much work needs no slicing. That is quicker to ask than to cut it."""
    return steps <= SLICE_STEPS


def slices(costs: np.ndarray, name: str, unit: str, *, least: int = 1) -> Generator[slice, None, None]:
    """Cut a row of items into slices, given about how many steps each takes, and show the progress.

    An item that takes more than a slice's steps starts a slice, and ends it. ``least`` asks for about that
    many slices, if there would be fewer. They are cut by count too, as one estimate may dwarf the others.
    """
    total = float(costs.sum())
    steps = min(SLICE_STEPS, total / least)
    if total <= steps:
        yield slice(0, len(costs))
        return
    spent = np.cumsum(costs, dtype=float)
    marks = np.floor(np.concatenate([[0], spent]) / steps)
    ends_a_slice = (marks[1:-1] > marks[:-2]) | (costs[1:] > steps)
    by_count = math.ceil(len(costs) / least)
    ends_a_slice[by_count - 1 :: by_count] = True
    cuts = np.flatnonzero(ends_a_slice) + 1
    with meter(name, len(costs), unit) as advance:
        for start, stop in pairwise([0, *cuts.tolist(), len(costs)]):
            yield slice(start, stop)
            advance(stop - start)


def _even_share(items: int, part: int, parts: int) -> slice:
    return slice(items * part // parts, items * (part + 1) // parts)


def share_slices(
    work: Callable[[Iterator[slice]], object], costs: np.ndarray, name: str, unit: str, *, threaded: bool
) -> None:
    """Call ``work`` once in each thread, with slices that the threads take from one supply.

    If one thread fails or is interrupted, the others get no further slice.
    """
    if costs.sum() <= SLICE_STEPS * _BRIEF_SHARE:  # over before slices could pay for themselves
        in_threads(
            lambda part, parts: work(iter([_even_share(len(costs), part, parts)])), worthwhile=threaded
        )
        return
    if not threaded or thread_count() == 1:
        with closing(slices(costs, name, unit)) as alone:
            work(alone)
        return
    supply, lock = slices(costs, name, unit, least=_SLICES_A_THREAD * thread_count()), Lock()

    def take() -> slice | None:
        with lock:
            return next(supply, None)

    def run(_part: int, _parts: int) -> None:
        try:
            work(iter(take, None))
        finally:
            with lock:
                supply.close()

    in_threads(run)
