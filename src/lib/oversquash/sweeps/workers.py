"""Where a sweep's tasks run: on the local cores, or on a Dask cluster."""

from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from itertools import islice
from typing import NamedTuple, TypeVar

from oversquash._jit import thread_count
from oversquash.sweeps.experiment import Experiment
from oversquash.sweeps.space import Configuration
from oversquash.training.protocol import LAUNCHES

Key = TypeVar("Key")
Work = TypeVar("Work")
Result = TypeVar("Result")


class Workers(NamedTuple):
    """An executor, its handle on the experiment, and how many tasks to keep in flight."""

    pool: Executor
    handle: Experiment  # or Dask's future of it
    window: int

    def run(
        self,
        function: Callable[[Experiment, Configuration, Work], Result],
        tasks: Iterator[tuple[Key, Configuration, Work]],
    ) -> Iterator[tuple[Key, Result]]:
        """Call a function on each task's configuration and work. Yield its key and result as it ends."""
        flying: dict[Future[Result], Key] = {}
        while True:
            for key, c, work in islice(tasks, self.window - len(flying)):
                flying[self.pool.submit(function, self.handle, c, work)] = key
            if not flying:
                return
            for future in wait(flying, return_when=FIRST_COMPLETED).done:
                yield flying.pop(future), future.result()


@contextmanager
def start_workers(shared: Experiment, scheduler: str | None) -> Iterator[Workers]:
    """Start threads, or connect to a scheduler."""
    if scheduler is None:
        threads = LAUNCHES if shared.backend == "cuda" else thread_count()
        pool = ThreadPoolExecutor(threads)
        try:
            yield Workers(pool, shared, 2 * threads)
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
        return
    try:
        from distributed import Client
    except ImportError:
        raise OSError("A scheduler needs Dask: install oversquash with its extra, [dask].") from None
    with Client(scheduler, set_as_default=False) as client:
        # As a task's result, not scattered data, it is made again if the workers that hold it die.
        handle = client.submit(_Holder(shared).get, pure=False)
        yield Workers(client.get_executor(pure=False), handle, 4096)


class _Holder:
    """Carries the experiment past Dask, which would otherwise search all its lists for futures."""

    def __init__(self, shared: Experiment) -> None:
        self.shared = shared

    def get(self) -> Experiment:
        return self.shared
