"""The fast back end for graph classification.

Each graph goes forwards and backwards on its own, so its rows never leave the cache. The first propagation
is folded into the features once, and the last into the pooling.
"""

from typing import NamedTuple

import numpy as np

from oversquash._jit import inner, kernel, signed
from oversquash.graph import Graph
from oversquash.training._cpu import layers, network
from oversquash.training._cpu.layers import Sparse, rows_from, sparse
from oversquash.training._cpu.network import Model, ReceptiveField
from oversquash.training._cpu.simd import Lanes, lanes_for
from oversquash.training.protocol import BATCH_SIZE, Options, Outcome, scramble, shuffle, stopping
from oversquash.training.splits import Split
from oversquash.training.task import Task, propagation


class Problem(NamedTuple):
    """Rows are numbered over all graphs, and columns within a graph."""

    x: Sparse  # Â X
    adjacency: Sparse
    pooling: Sparse  # one row for each graph: the mean of its rows of Â
    spreading: Sparse  # the transposes of those rows
    rows: np.ndarray  # 0, 1, 2, …
    offsets: np.ndarray
    y: np.ndarray


@inner
def _pool(
    model: Model, problem: Problem, graph: int, counts: np.ndarray, key: np.uint64, lanes: Lanes
) -> None:
    """Leave one graph's pooled vector in the first row of ``work[0]``."""
    start = problem.offsets[graph]
    rows = problem.rows[: problem.offsets[graph + 1] - start]
    for hops in range(len(counts)):
        counts[hops] = len(rows)
    layers.activate(
        rows_from(problem.x, start),
        rows,
        model.values,
        model.values[model.features :],
        model.hidden[0],
        lanes,
    )
    network.later_layers(model, rows_from(problem.adjacency, start), ReceptiveField(rows, counts), key, lanes)
    last = model.hidden[len(model.hidden) - 1]
    layers.multiply(rows_from(problem.pooling, graph), problem.rows[:1], last, model.work[0], lanes)


@kernel
def _evaluate(
    model: Model, problem: Problem, graphs: np.ndarray, counts: np.ndarray, hits: np.ndarray, lanes: Lanes
) -> int:
    right = 0
    for n, graph in enumerate(graphs):
        _pool(model, problem, graph, counts, np.uint64(0), lanes)
        hits[n] = network.predict(model, model.work[0], 0, lanes) == problem.y[graph]
        right += hits[n]
    return right


@inner
def _step(
    model: Model,
    problem: Problem,
    batch: np.ndarray,
    counts: np.ndarray,
    step: int,
    key: np.uint64,
    lanes: Lanes,
) -> float:
    loss = 0.0
    for graph in batch:
        start = problem.offsets[graph]
        rows = problem.rows[: problem.offsets[graph + 1] - start]
        _pool(model, problem, graph, counts, scramble(scramble(key, step), graph), lanes)
        loss += network.learn(model, model.work[0], signed(0), problem.y[graph], 1 / len(batch), lanes)
        layers.multiply(rows_from(problem.spreading, start), rows, model.work[0], model.work[1], lanes)
        for layer in range(len(model.hidden) - 1, 0, -1):
            network.back_through(model, layer, rows_from(problem.adjacency, start), rows, rows, lanes)
        layers.gate(
            model.work[1], rows, model.hidden[0], model.dropout, model.gradients[model.features :], lanes
        )
        layers.add_transposed(rows_from(problem.x, start), rows, model.work[1], model.gradients, lanes)
    network.update(model, signed(0), step, lanes)
    return loss


@kernel
def _fit(
    model: Model,
    problem: Problem,
    split: Split,
    counts: np.ndarray,
    hits: np.ndarray,
    patience: int,
    epochs: int,
    key: np.uint64,
    lanes: Lanes,
) -> tuple[int, float]:
    best, waited, step, loss = -1, 0, 0, 0.0
    for epoch in range(1, epochs + 1):
        shuffle(split.train, key, epoch)
        for first in range(0, len(split.train), BATCH_SIZE):
            step += 1
            loss = _step(model, problem, split.train[first : first + BATCH_SIZE], counts, step, key, lanes)
            if not np.isfinite(loss):
                return epoch, loss
        right = _evaluate(model, problem, split.val, counts, hits, lanes)
        best, waited, stop = stopping(best, waited, right, patience)
        if waited == 0:
            network.copy_rows(model.values, model.kept, lanes)
        if stop:
            break
    network.copy_rows(model.kept, model.values, lanes)
    return epoch, loss


class GraphTrainer:
    """Trains on one collection. ``train`` may be called from several threads at once."""

    def __init__(self, task: Task, graph: Graph) -> None:
        assert task.offsets is not None
        adjacency, sizes = propagation(graph), np.diff(task.offsets)
        nodes = np.arange(graph.num_nodes + 1, dtype=np.uint32)
        local = (nodes[:-1] - np.repeat(task.offsets[:-1], sizes)).astype(np.uint32)
        pooling = sparse(task.pooling(adjacency))._replace(indices=local)
        self.largest = int(sizes.max())
        self.problem = Problem(
            x=sparse(adjacency @ task.features),
            adjacency=sparse(adjacency)._replace(indices=local[adjacency.indices]),
            pooling=pooling,
            spreading=Sparse(nodes, np.zeros_like(local), pooling.values),
            rows=nodes,
            offsets=task.offsets,
            y=task.y,
        )

    def train(self, split: Split, options: Options, weights: list[np.ndarray], key: np.uint64) -> Outcome:
        """Train one model from these weights."""
        model, weights, biases = network.build(weights, options, self.largest)
        lanes, counts = lanes_for(model.values.shape[1]), np.empty(len(options.hidden) + 1, np.int64)
        split = split._replace(train=split.train.copy())  # it is shuffled in place
        hits = np.empty(len(split.val), bool), np.empty(len(split.test), bool)
        limits = options.patience, options.max_epochs
        epochs, loss = _fit(model, self.problem, split, counts, hits[0], *limits, key, lanes)
        for graphs, out in zip((split.val, split.test), hits, strict=True):
            _evaluate(model, self.problem, graphs, counts, out, lanes)
        return Outcome(*hits, epochs, loss, weights, biases)
