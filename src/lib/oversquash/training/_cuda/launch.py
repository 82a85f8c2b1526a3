"""The GPU back end: many models in a launch, and many launches at once. PyTorch holds the memory."""

from __future__ import annotations

import math
import threading
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from itertools import islice
from typing import TYPE_CHECKING, Any, TypeVar, cast

import numpy as np
import scipy.sparse
import torch

from oversquash import _cuda
from oversquash.graph import Graph
from oversquash.training._cpu import network
from oversquash.training._cpu.layers import Sparse, sparse
from oversquash.training.inputs import as_array
from oversquash.training.protocol import LAUNCHES, Job, Options, Outcome, initial_weights
from oversquash.training.task import Task, propagation

if TYPE_CHECKING:
    from oversquash.training._cuda.kernel import Models, Problem


Uploaded = TypeVar("Uploaded")

_SHARE = 0.8  # of the free memory
_SIMULATED_THREADS = 9  # more than some loops have work for, and fewer than others
# Each of these threads prepares a launch, queues it on a stream of its own, and sleeps until it is done.
_launchers = ThreadPoolExecutor(LAUNCHES, "oversquash-cuda")


class _Memory:
    """The bytes that launches hold. All threads share the count, as they share the GPU."""

    def __init__(self) -> None:
        self.taken = 0
        self.changed = threading.Condition()

    @contextmanager
    def reserved(self, size: int, budget: float) -> Iterator[None]:
        """Hold this many bytes, once they fit in the budget or no other launch is left to wait for."""
        with self.changed:
            self.changed.wait_for(lambda: self.taken == 0 or self.taken + size <= budget)
            self.taken += size
        try:
            yield
        finally:
            with self.changed:
                self.taken -= size
                self.changed.notify_all()


_memory = _Memory()


def device_name() -> str:
    """Return the name of the GPU, or raise an error that says what is missing."""
    _cuda.require("Training", "torch")
    return "Numba's CUDA simulator" if _cuda.SIMULATED else torch.cuda.get_device_name()


def _capacity() -> tuple[int, int]:
    """Return the GPU's multiprocessors, and its bytes that are free or that PyTorch holds in reserve."""
    if _cuda.SIMULATED:
        return 2, 2**32
    spare = torch.cuda.memory_reserved() - torch.cuda.memory_allocated()
    processors = torch.cuda.get_device_properties(torch.cuda.current_device()).multi_processor_count
    return processors, torch.cuda.mem_get_info()[0] + spare


@cache
def _stream(thread: int, device: torch.device) -> torch.cuda.Stream:
    return torch.cuda.Stream(device)


def _upload(value: Uploaded) -> Uploaded:
    """Copy an array, or nested named tuples of arrays, to the device, and wait until it is there.

    Each array becomes a tensor, which a kernel then sees as an array again.
    """
    if isinstance(value, tuple):
        return type(value)(*map(_upload, value))
    if isinstance(value, np.ndarray):
        tensor = torch.from_numpy(np.ascontiguousarray(value)).to(_cuda.TORCH_DEVICE)
        return cast(Uploaded, tensor)
    return value


def _problem(task: Task, graphs: Sequence[Graph]) -> Problem:
    from oversquash.training._cuda.kernel import Problem

    def stacked(matrices: list[scipy.sparse.csr_array]) -> Sparse:
        return sparse(scipy.sparse.vstack(matrices, "csr"))

    matrices = [propagation(graph) for graph in graphs]
    adjacency = pooling = spreading = _upload(stacked(matrices))
    offsets, dense = np.zeros(0, np.int64), np.zeros((1, 4), np.float32)
    if task.offsets is not None:
        offsets = task.offsets
        dense = np.pad(task.features.toarray().astype(np.float32), ((0, 0), (0, -task.features.shape[1] % 4)))
        pools = [task.pooling(matrix) for matrix in matrices]
        pooling, spreading = stacked(pools), stacked([pool.T.tocsr() for pool in pools])
    features = sparse(task.features), sparse(task.transposed)
    return _upload(Problem(task.y, task.classes, offsets, dense, *features, adjacency, pooling, spreading))


def _scratch(task: Task, options: Options) -> dict[str, tuple[tuple[int, ...], type[np.generic]]]:
    """Return the shape and the type of each array that a model works in."""
    nodes, depth, items = task.features.shape[0], len(options.hidden), len(task.y)
    height, width = network.shape(task.sizes(options.hidden))
    padded = 4 * math.ceil(task.classes / 4)
    dense = 0 if task.offsets is None else task.features.shape[1] + 3
    if max(height * width, nodes * max(width, padded, dense)) >= 2**32 or depth > 250:
        raise ValueError("On 'cuda' a model may have up to 250 layers, and 2**32 entries in each matrix.")
    return {
        "state": ((5 if options.select == "best" else 4, height, width), np.float32),
        "hidden": ((depth, nodes, width), np.float32),
        "work": ((3, nodes, width), np.float32),
        "flipped": ((width, width), np.float32),
        "logits": ((items, padded), np.float32),
        "hops": ((4, nodes), np.uint8),
        "order": ((4, nodes), np.uint32),
        "counts": ((4, depth + 2), np.int64),
        "hits": ((items,), np.uint8),
        "result": ((2,), np.float64),
    }


def _models(task: Task, jobs: Sequence[Job], options: Options) -> Models:
    from oversquash.training._cuda.kernel import Models

    sizes = task.sizes(options.hidden)
    # The arms of a sweep share their initial weights.
    seeds = {seed: n for n, seed in enumerate(dict.fromkeys(job.seed for job in jobs))}
    values, keys = np.zeros((len(seeds), *network.shape(sizes)), np.float32), np.empty(len(seeds), np.uint64)
    for seed, n in seeds.items():
        weights, keys[n] = initial_weights(sizes, seed)
        network.fill(values[n], weights)
    which = np.array([seeds[job.seed] for job in jobs])
    items = np.zeros((len(jobs), len(task.y)), np.uint32)
    bounds = np.array([np.cumsum([0, *map(len, job.split[:3])]) for job in jobs])
    for n, job in enumerate(jobs):
        items[n, : bounds[n, -1]] = np.concatenate(job.split[:3])

    def zeros(shape: tuple[int, ...], dtype: type[np.generic]) -> torch.Tensor:
        # PyTorch cannot fill every unsigned type, so fill bytes.
        size = (len(jobs), *shape[:-1], shape[-1] * np.dtype(dtype).itemsize)
        raw = torch.zeros(size, dtype=torch.uint8, device=_cuda.TORCH_DEVICE)
        return raw.view(getattr(torch, np.dtype(dtype).name))

    scratch: dict[str, Any] = {name: zeros(*layout) for name, layout in _scratch(task, options).items()}
    scratch["state"][:, 0] = _upload(values)[_upload(which)]
    return _upload(Models(np.array([job.graph for job in jobs]), keys[which], items, bounds, **scratch))


def _launch(problem: Problem, models: Models, options: Options) -> None:
    from numba import cuda

    from oversquash.training._cuda.kernel import THREADS, Rules, fit

    rates = float(options.lr), float(options.weight_decay), float(options.later_decay), float(options.dropout)
    rules = Rules(*rates, options.select == "best", options.patience, options.max_epochs)
    if _cuda.SIMULATED:
        _cuda.launch(fit, len(models.key), _SIMULATED_THREADS, problem, models, rules)
        return
    stream = cuda.external_stream(torch.cuda.current_stream().cuda_stream)
    _cuda.launch(fit, len(models.key), THREADS, problem, models, rules, stream=stream)
    finished = torch.cuda.Event(blocking=True)  # sleeps, where a stream would spin on a core
    finished.record()
    finished.synchronize()


def _train(
    task: Task, problem: Problem, jobs: Sequence[Job], options: Options, weights: bool
) -> list[Outcome]:
    """Train these jobs in one launch."""
    # Choosing a stream also chooses its GPU, and None changes nothing.
    with torch.cuda.stream(None if _cuda.SIMULATED else _stream(threading.get_ident(), problem.y.device)):
        models = _models(task, jobs, options)
        _launch(problem, models, options)
        hits, results, bounds = (as_array(array) for array in (models.hits, models.result, models.bounds))
        values = as_array(models.state[:, 0]) if weights else None
    outcomes = []
    for n, (epochs, loss) in enumerate(results):
        _, val, test, _ = np.split(hits[n].view(bool), bounds[n, 1:])
        parameters = ([], []) if values is None else network.blocks(values[n], task.sizes(options.hidden))
        outcomes.append(Outcome(val, test, int(epochs), loss, *parameters))
    return outcomes


def _model_bytes(task: Task, options: Options) -> int:
    scratch = _scratch(task, options)
    working = sum(math.prod(shape) * np.dtype(dtype).itemsize for shape, dtype in scratch.values())
    uploaded = 8 * math.prod(scratch["state"][0][1:]) + 4 * len(task.y)
    return working + uploaded


def plan(task: Task, options: Options, processors: int, free: int) -> tuple[int, int]:
    """Return how many models to put in a launch, and how many launches to keep going, in this memory."""
    fitting = max(1, int(_SHARE * free) // _model_bytes(task, options))
    return min(max(1, fitting // LAUNCHES), processors), min(fitting, LAUNCHES)


def train_jobs(
    task: Task, graphs: Sequence[Graph], jobs: Sequence[Job], options: Options, *, weights: bool = False
) -> Iterator[Outcome]:
    """Train all the jobs, as many at once as fit. The weights are fetched only if asked for."""
    device_name()
    problem = _problem(task, graphs)
    processors, free = _capacity()
    models, launches = plan(task, options, processors, free)

    def train(chunk: list[int]) -> list[Outcome]:
        with _memory.reserved(len(chunk) * _model_bytes(task, options), _SHARE * free):
            return _train(task, problem, [jobs[n] for n in chunk], options, weights)

    order = sorted(range(len(jobs)), key=lambda n: jobs[n].seed)
    chunks = (order[first : first + models] for first in range(0, len(jobs), models))
    flying: deque[tuple[list[int], Future[list[Outcome]]]] = deque()
    done: dict[int, Outcome] = {}
    try:
        for number in range(len(jobs)):
            while number not in done:
                for chunk in islice(chunks, launches - len(flying)):
                    flying.append((chunk, _launchers.submit(train, chunk)))
                chunk, future = flying.popleft()
                done.update(zip(chunk, future.result(), strict=True))
            yield done.pop(number)
    finally:
        for _, future in flying:
            future.cancel()
