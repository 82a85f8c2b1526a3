"""The CUDA kernel: one block of threads trains one model, from its first step to its scores.

Hundreds of small models fill a GPU that one could not. There are no atomic additions, so a result does not
depend on what else is running. Parameters are laid out as in ``_cpu/network.py``. As on the
CPU, one product X W₀ serves an evaluation and the next step, and Adam consumes W₀'s gradient as it is made.
"""

import math
from functools import partial
from typing import NamedTuple

import numpy as np
from numba import cuda, float32

from oversquash._cuda import kernel
from oversquash.training._cpu.layers import Adam, Sparse
from oversquash.training._cuda import layers
from oversquash.training._cuda.layers import cell, device
from oversquash.training._cuda.quads import ZERO, add_scaled, load, store
from oversquash.training.protocol import BATCH_SIZE, scramble, shuffle, stopping

THREADS = 512
_SHARED = 16 * THREADS
TRAIN, VAL, TEST, BOTH = range(4)  # the parts of a split, and the first two together


class Problem(NamedTuple):
    """What the models share. The last three matrices are stacked, with one part for each graph."""

    y: np.ndarray
    classes: int
    offsets: np.ndarray  # of a collection's graphs. Empty for node classification.
    dense: np.ndarray  # a collection's features, padded to whole quads
    x: Sparse
    transposed: Sparse
    adjacency: Sparse
    pooling: Sparse  # from nodes to items
    spreading: Sparse  # its transpose


class Models(NamedTuple):
    """Every array has one entry for each model."""

    graph: np.ndarray
    key: np.ndarray
    items: np.ndarray  # those of the three parts, end to end
    bounds: np.ndarray  # where each part starts
    state: np.ndarray  # the values, gradients, two moments and best values
    hidden: np.ndarray  # by layer: H
    work: np.ndarray  # two matrices like H, and then X W₀
    flipped: np.ndarray  # a transposed weight matrix
    logits: np.ndarray  # padded to whole quads
    hops: np.ndarray  # by part and node: the distance to the part's items
    order: np.ndarray  # by part: the nodes, nearest first
    counts: np.ndarray  # by part and h: how many are within h hops
    hits: np.ndarray  # beside the items
    result: np.ndarray  # the epochs and the last loss


class Rules(NamedTuple):
    lr: float
    first_decay: float
    later_decay: float
    dropout: float
    keep_best: bool
    patience: int
    epochs: int


@device
def _list_members(problem: Problem, models: Models, part: int, items: np.ndarray) -> None:
    """List the nodes of these graphs of a collection. All threads call this, and it ends at a barrier."""
    order, counts, size = models.order[cuda.blockIdx.x, part], models.counts[cuda.blockIdx.x, part], 0
    for graph in items:
        start, nodes = problem.offsets[graph], problem.offsets[graph + 1] - problem.offsets[graph]
        for node in range(cuda.threadIdx.x, nodes, cuda.blockDim.x):
            order[size + node] = start + node
        size += nodes
    for level in range(cuda.threadIdx.x, len(counts), cuda.blockDim.x):
        counts[level] = size
    cuda.syncthreads()


@device
def _search(problem: Problem, models: Models, part: int, items: np.ndarray) -> None:
    """List the nodes that these nodes can see, breadth first. One thread calls this."""
    m = cuda.blockIdx.x
    hops, order, counts = models.hops[m, part], models.order[m, part], models.counts[m, part]
    base, done, size = models.graph[m] * len(hops), 0, len(items)
    for node in range(len(hops)):
        hops[node] = len(counts)
    for n in range(size):
        order[n], hops[items[n]] = items[n], 0
    for level in range(len(counts)):
        counts[level] = size
        while level + 1 < len(counts) and done < counts[level]:
            row = base + order[done]
            for entry in range(problem.adjacency.indptr[row], problem.adjacency.indptr[row + 1]):
                node = problem.adjacency.indices[entry]
                if hops[node] == len(counts):
                    order[size], hops[node] = node, level + 1
                    size += 1
            done += 1


@device
def _bias_row(problem: Problem, models: Models, layer: int) -> int:
    return len(problem.transposed.indptr) - 1 + layer * (models.state.shape[3] + 1)


@device
def _project(problem: Problem, models: Models, part: int) -> None:
    """Compute X W₀ on all the rows that this part can see."""
    m = cuda.blockIdx.x
    rows = models.order[m, part][: models.counts[m, part, models.hidden.shape[1] + 1]]
    layers.gather(problem.x, 0, rows, models.state[m, 0], models.work[m, 2], models.hops[m, part], -1)


@device
def _forward(
    problem: Problem, models: Models, part: int, items: np.ndarray, rate: float, key: np.uint64
) -> None:
    """Go on from X W₀ to the logits of the items whose rows are listed for this part."""
    m, depth = cuda.blockIdx.x, models.hidden.shape[1]
    values, work, hops = models.state[m, 0], models.work[m, 0], models.hops[m, part]
    order, counts, base = models.order[m, part], models.counts[m, part], models.graph[m] * len(hops)
    for layer in range(depth):
        if layer > 0:
            weight = values[_bias_row(problem, models, layer - 1) + 1 :]
            layers.times(models.hidden[m, layer - 1], order[: counts[depth - layer + 1]], weight, work)
        rows, product = order[: counts[depth - layer]], models.work[m, 0 if layer > 0 else 2]
        bias, out = values[_bias_row(problem, models, layer) :], models.hidden[m, layer]
        layers.activate(problem.adjacency, base, rows, product, bias, out, rate, scramble(key, layer))
    layers.gather(
        problem.pooling, models.graph[m] * len(problem.y), items, models.hidden[m, depth - 1], work, hops, -1
    )
    first = _bias_row(problem, models, depth - 1) + 1
    for index in range(cuda.threadIdx.x, len(items) * problem.classes, cuda.blockDim.x):
        n, label = cell(index, problem.classes)
        logit = values[first + problem.classes + label, 0]
        for quad in range(work.shape[1] // 4):
            x, w = load(work, items[n], quad), load(values, first + label, quad)
            logit = logit + x[0] * w[0] + x[1] * w[1] + x[2] * w[2] + x[3] * w[3]
        models.logits[m, items[n], label] = logit
    cuda.syncthreads()


@device
def _score(problem: Problem, models: Models, items: np.ndarray, hits: np.ndarray, learning: bool) -> float:
    """Return this thread's share of the hits, or turn the logits into their gradient and return its loss."""
    total = float32(0)
    for n in range(cuda.threadIdx.x, len(items), cuda.blockDim.x):
        logits, truth, best = models.logits[cuda.blockIdx.x, items[n]], problem.y[items[n]], 0
        for label in range(problem.classes):
            best = label if logits[label] > logits[best] else best
        if not learning:
            hits[n] = best == truth
            total += float32(best == truth)
            continue
        largest, partition, share = logits[best], float32(0), float32(1) / float32(len(items))
        for label in range(problem.classes):
            partition += math.exp(logits[label] - largest)
        total += share * (largest - logits[truth] + math.log(partition))
        for label in range(problem.classes):
            logits[label] = share * (math.exp(logits[label] - largest) / partition - float32(label == truth))
    return total


@device
def _backward(problem: Problem, models: Models, items: np.ndarray, rate: float, shared: np.ndarray) -> None:
    """Compute all gradients. For node classification, stop short of W₀'s, at that of X W₀ in ``work[0]``."""
    m, depth, quads = cuda.blockIdx.x, models.hidden.shape[1], models.state.shape[3] // 4
    values = models.state[m, 0]
    gradients = models.state[m, 1]
    work = models.work[m, 0]
    spare = models.work[m, 1]
    hops, order, counts = models.hops[m, TRAIN], models.order[m, TRAIN], models.counts[m, TRAIN]
    first, base = _bias_row(problem, models, depth - 1) + 1, models.graph[m] * len(hops)
    layers.outer(models.logits[m], items, work, gradients[first : first + problem.classes], shared)
    layers.column_sums(models.logits[m], items, gradients[first + problem.classes :, 0], shared)
    for index in range(cuda.threadIdx.x, len(items) * quads, cuda.blockDim.x):
        (n, quad), total = cell(index, quads), ZERO
        for label in range(problem.classes):
            total = add_scaled(total, models.logits[m, items[n], label], load(values, first + label, quad))
        store(work, items[n], quad, total)
    cuda.syncthreads()
    layers.gather(problem.spreading, base, order[: counts[1]], work, spare, hops, 0)
    for layer in range(depth - 1, -1, -1):
        outputs, inputs = order[: counts[depth - layer]], order[: counts[depth - layer + 1]]
        layers.gate(spare, outputs, models.hidden[m, layer], rate)
        layers.column_sums(spare, outputs, gradients[_bias_row(problem, models, layer)], shared)
        layers.gather(problem.adjacency, base, inputs, spare, work, hops, depth - layer)
        if layer > 0:
            first = _bias_row(problem, models, layer - 1) + 1
            layers.outer(models.hidden[m, layer - 1], inputs, work, gradients[first:], shared)
            layers.transpose(values[first:], models.flipped[m])
            layers.times(work, inputs, models.flipped[m], spare)
    if len(problem.offsets):
        layers.outer(
            problem.dense, order[: counts[0]], work, gradients[: _bias_row(problem, models, 0)], shared
        )


@device
def _update(problem: Problem, models: Models, rules: Rules, step: int) -> None:
    m, features, quads = cuda.blockIdx.x, _bias_row(problem, models, 0), models.state.shape[3] // 4
    correction = math.sqrt(1 - 0.999**step)
    size, epsilon = float32(rules.lr * correction / (1 - 0.9**step)), float32(1e-8 * correction)
    first_decay, later_decay = float32(rules.first_decay), float32(rules.later_decay)
    state = models.state[m]
    work = models.work[m, 0]
    hops = models.hops[m, TRAIN]
    limit = models.hidden.shape[1] + 1
    for index in range(cuda.threadIdx.x, state.shape[1] * quads, cuda.blockDim.x):
        row, quad = cell(index, quads)
        if row < features and not len(problem.offsets):
            gradient = layers.row_times(problem.transposed, row, work, quad, hops, limit)
        else:
            gradient = load(state[1], row, quad)
        layers.adam(
            state, row, quad, gradient, Adam(size, epsilon, first_decay if row <= features else later_decay)
        )
    cuda.syncthreads()


@device
def _evaluate(problem: Problem, models: Models, part: int, shared: np.ndarray) -> int:
    m = cuda.blockIdx.x
    start, stop = models.bounds[m, part], models.bounds[m, part + 1]
    _forward(problem, models, part, models.items[m, start:stop], 0.0, models.key[m])
    right = _score(problem, models, models.items[m, start:stop], models.hits[m, start:stop], False)
    return int(layers.block_sum(right, shared))


# With 64 registers a thread, two blocks share a multiprocessor and hide each other's waits for memory.
@partial(kernel, max_registers=64)
def fit(problem: Problem, models: Models, rules: Rules) -> None:
    """Train and score the model of this block."""
    m, shared, batched = cuda.blockIdx.x, cuda.shared.array(_SHARED, float32), len(problem.offsets) > 0
    for part in range(4):
        if part == BOTH:
            start, end = 0, models.bounds[m, TEST]
        else:
            start, end = models.bounds[m, part], models.bounds[m, part + 1]
        if batched:
            _list_members(problem, models, part, models.items[m, start:end])
        elif cuda.threadIdx.x == 32 * part % cuda.blockDim.x:  # four warps search at once
            _search(problem, models, part, models.items[m, start:end])
    cuda.syncthreads()
    train, state = models.items[m, : models.bounds[m, VAL]], models.state[m]
    size = BATCH_SIZE if batched else len(train)
    best, waited, epoch, step, stop, loss = -1, 0, 0, 0, False, float32(0)
    while not stop and epoch < rules.epochs and math.isfinite(loss):
        epoch += 1
        if batched and cuda.threadIdx.x == 0:
            shuffle(train, models.key[m], epoch)
        cuda.syncthreads()
        for first in range(0, len(train), size):
            step, batch = step + 1, train[first : first + size]
            if batched:
                _list_members(problem, models, TRAIN, batch)
            if batched or epoch == 1:
                _project(problem, models, TRAIN)
            _forward(problem, models, TRAIN, batch, rules.dropout, scramble(models.key[m], step))
            loss = layers.block_sum(_score(problem, models, batch, models.hits[m], True), shared)
            _backward(problem, models, batch, rules.dropout, shared)
            _update(problem, models, rules, step)
        _project(problem, models, VAL if batched else BOTH)
        best, waited, stop = stopping(best, waited, _evaluate(problem, models, VAL, shared), rules.patience)
        if waited == 0 and rules.keep_best:
            layers.copy(state[0], state[4])
    if rules.keep_best:
        layers.copy(state[4], state[0])
    for part in range(VAL, TEST + 1):
        _project(problem, models, part)
        _evaluate(problem, models, part, shared)
    if cuda.threadIdx.x == 0:
        models.result[m, 0], models.result[m, 1] = epoch, loss
