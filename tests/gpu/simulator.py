"""Watches kernels in Numba's simulator for faults that a lucky order of threads would hide.

Every access to an array is logged with its block, its thread and the number of barriers passed. So a race
is found whether or not it struck, in global memory as well as in shared.
"""

import sys
import threading
import time
from collections import defaultdict

import numpy as np
import pandas as pd

from oversquash import _cuda

READ, WRITE, ATOMIC = range(3)


class Watched:
    """An array, or a view of one, whose cells have numbers."""

    def __init__(self, data, cells, log):
        self.data, self.cells, self.log = data, cells, log
        self.shape, self.size = data.shape, data.size

    def note(self, index, kind):
        for position in index if isinstance(index, tuple) else (index,):
            assert isinstance(position, slice) or position >= 0, "a negative index"
        cells, thread = self.cells[index], threading.current_thread()
        if cells.ndim == 0:
            self.log.append((cells, thread.blockIdx.x, len(thread.barriers), thread.threadIdx.x, kind))
        return cells

    def __getitem__(self, index):
        cells = self.note(index, READ)
        return Watched(self.data[index], cells, self.log) if cells.ndim else self.data[index]

    def __setitem__(self, index, value):
        self.note(index, WRITE)
        self.data[index] = value

    def __len__(self):
        return len(self.data)

    def __iter__(self):
        return (self[n] for n in range(len(self)))


def check(log, threads, shared):
    paths = defaultdict(set)
    for thread in threads:
        paths[thread.blockIdx.x].add(tuple(thread.barriers))
    assert all(len(taken) == 1 for taken in paths.values()), "a block's threads meet different barriers"
    log = pd.DataFrame(np.array(log).reshape(-1, 5), columns=["cell", "block", "phase", "thread", "kind"])
    for keys, rivals in [(["cell", "block", "phase"], "thread"), (["cell"], "block")]:
        seen = log.groupby(keys)[[rivals, "kind"]].agg(["min", "max"])
        mixed = (seen.kind["min"] != seen.kind["max"]) | (seen.kind["min"] == WRITE)
        assert not (mixed & (seen[rivals]["min"] != seen[rivals]["max"])).any(), f"a race between {rivals}s"
    first = log.drop_duplicates("cell")
    assert (first.kind[first.cell.isin(shared)] == WRITE).all(), "shared memory is read before it is written"


def watch(patch):
    """Check every launch, for as long as this MonkeyPatch lasts."""
    from numba.cuda.simulator.kernel import BlockThread
    from numba.cuda.simulator.kernelapi import FakeCUDAAtomic, FakeCUDAShared

    log, threads, shared, cells = [], [], {}, [0]
    lock, one_launch = threading.RLock(), threading.Lock()
    launch, for_numba, run, barrier = _cuda.launch, _cuda.for_numba, BlockThread.run, BlockThread.syncthreads

    def watched(array):
        cells[0] += array.size
        return Watched(array, np.arange(cells[0] - array.size, cells[0]).reshape(array.shape), log)

    def argument(value):
        value = for_numba(value)
        return watched(value) if isinstance(value, np.ndarray) else value

    def shared_array(_, size, dtype):
        key = threading.current_thread().blockIdx.x, sys._getframe(1).f_lineno
        with lock:
            if key not in shared:
                shared[key] = watched(np.empty(size, str(dtype)))
        return shared[key]

    def atomic(combine):
        def apply(_, array, index, value):
            array.note(index, ATOMIC)
            with lock:
                array.data[index] = combine(array.data[index], value)

        return apply

    def started(thread):
        thread.barriers = []
        threads.append(thread)
        run(thread)

    def arrived(thread):
        caller = sys._getframe(2)
        thread.barriers.append((caller.f_code, caller.f_lineno))
        barrier(thread)

    def polled(thread):
        time.sleep(1e-5)  # the simulator would otherwise spin while it holds the interpreter's lock
        return threading.Thread.is_alive(thread)

    def checked(*arguments, **options):
        with one_launch:
            for record in (log, threads, shared):
                record.clear()
            launch(*arguments, **options)
            check(log, threads, [cell for array in shared.values() for cell in array.cells])

    patch.setattr(_cuda, "for_numba", argument)
    patch.setattr(_cuda, "launch", checked)
    patch.setattr(FakeCUDAShared, "array", shared_array)
    patch.setattr(FakeCUDAAtomic, "add", atomic(np.add))
    patch.setattr(FakeCUDAAtomic, "max", atomic(max))
    patch.setattr(BlockThread, "run", started)
    patch.setattr(BlockThread, "syncthreads", arrived)
    patch.setattr(BlockThread, "is_alive", polled)
