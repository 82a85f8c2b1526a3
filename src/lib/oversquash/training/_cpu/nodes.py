"""The fast back end for node classification.

A step computes only the rows that the training nodes can see, and an evaluation only those that the
validation nodes can. The first layer has no dropout before it, so one computation of it serves an
evaluation and the next step. Its weight gradient, by far the largest, is consumed by Adam as it is made.
"""

from typing import NamedTuple

import numpy as np

from oversquash._jit import inner, kernel, signed
from oversquash.graph import Graph
from oversquash.training._cpu import layers, network
from oversquash.training._cpu.layers import Sparse, sparse
from oversquash.training._cpu.network import Model, ReceptiveField, within
from oversquash.training._cpu.simd import Lanes, lanes_for, zeros
from oversquash.training.protocol import Options, Outcome, scramble, stopping
from oversquash.training.splits import Split
from oversquash.training.task import Task, propagation


class Problem(NamedTuple):
    x: Sparse
    adjacency: Sparse
    y: np.ndarray


class Plan(NamedTuple):
    train: ReceptiveField
    val: ReceptiveField
    both: ReceptiveField
    # Â once for each h, keeping only the columns within h hops of a training node. Then the same for X's
    # transpose, at the greatest h. All share their entries.
    backward: Sparse


@kernel
def _distances(adjacency: Sparse, items: np.ndarray, limit: int, hops: np.ndarray, queue: np.ndarray) -> None:
    size = len(items)
    for n in range(size):
        queue[n], hops[items[n]] = items[n], 0
    done = 0
    while done < size and hops[queue[done]] < limit:
        for entry in range(adjacency.indptr[queue[done]], adjacency.indptr[queue[done] + 1]):
            node = adjacency.indices[entry]
            if hops[node] > limit:
                queue[size], hops[node] = node, hops[queue[done]] + 1
                size += 1
        done += 1


@kernel
def _append_columns(matrix: Sparse, hops: np.ndarray, limit: int, out: Sparse, first_row: int) -> None:
    size = signed(out.indptr[first_row])
    for row in range(len(matrix.indptr) - 1):
        for entry in range(matrix.indptr[row], matrix.indptr[row + 1]):
            out.indices[size], out.values[size] = matrix.indices[entry], matrix.values[entry]
            # The next entry overwrites one that is not kept, which spares a branch.
            size += hops[matrix.indices[entry]] <= limit
        out.indptr[first_row + row + 1] = size


@kernel
def _first_layer(model: Model, problem: Problem, field: ReceptiveField, lanes: Lanes) -> None:
    depth = len(model.hidden)
    network.first_layer(
        model, problem.x, within(field, depth + 1), problem.adjacency, within(field, depth), lanes
    )


@inner
def _pool(model: Model, problem: Problem, field: ReceptiveField, key: np.uint64, lanes: Lanes) -> None:
    network.later_layers(model, problem.adjacency, field, key, lanes)
    layers.multiply(
        problem.adjacency, within(field, 0), model.hidden[len(model.hidden) - 1], model.work[0], lanes
    )


@kernel
def _evaluate(model: Model, problem: Problem, field: ReceptiveField, hits: np.ndarray, lanes: Lanes) -> int:
    _pool(model, problem, field, np.uint64(0), lanes)
    right = 0
    for n, node in enumerate(within(field, 0)):
        hits[n] = network.predict(model, model.work[0], node, lanes) == problem.y[node]
        right += hits[n]
    return right


@inner
def _step(model: Model, problem: Problem, plan: Plan, epoch: int, key: np.uint64, lanes: Lanes) -> float:
    depth, nodes, train = len(model.hidden), len(problem.y), plan.train
    _pool(model, problem, train, scramble(key, epoch), lanes)
    loss = 0.0
    for node in within(train, 0):
        loss += network.learn(model, model.work[0], signed(node), problem.y[node], 1 / train.counts[0], lanes)
    layers.multiply(plan.backward, within(train, 1), model.work[0], model.work[1], lanes)
    for hops in range(1, depth + 1):
        transposed = layers.rows_from(plan.backward, hops * nodes)
        network.back_through(
            model, depth - hops, transposed, within(train, hops), within(train, hops + 1), lanes
        )

    transposed, d_out = layers.rows_from(plan.backward, (depth + 1) * nodes), model.work[0]
    settings = network.constants(model, epoch, model.first_decay)
    for feature in range(model.features):
        for column in range(0, model.values.shape[1], 16 * len(lanes)):
            gradient = layers.row_times(transposed, feature, d_out, column, zeros(lanes), lanes)
            layers.adam(model.values, model.moments, feature, column, gradient, settings, lanes)
    network.update(model, model.features, epoch, lanes)
    return loss


@kernel
def _fit(
    model: Model,
    problem: Problem,
    plan: Plan,
    hits: np.ndarray,
    patience: int,
    epochs: int,
    key: np.uint64,
    lanes: Lanes,
) -> tuple[int, float]:
    best, waited, loss = -1, 0, 0.0
    _first_layer(model, problem, plan.train, lanes)
    for epoch in range(1, epochs + 1):
        loss = _step(model, problem, plan, epoch, key, lanes)
        _first_layer(model, problem, plan.both, lanes)
        right = _evaluate(model, problem, plan.val, hits, lanes)
        best, waited, stop = stopping(best, waited, right, patience)
        if waited == 0:
            network.copy_rows(model.values, model.kept, lanes)
        if stop or not np.isfinite(loss):
            break
    network.copy_rows(model.kept, model.values, lanes)
    return epoch, loss


class NodeTrainer:
    """Trains on one graph. ``train`` may be called from several threads at once."""

    def __init__(self, task: Task, graph: Graph) -> None:
        self.problem = Problem(sparse(task.features), sparse(propagation(graph)), task.y)
        self.transposed = sparse(task.transposed)

    def _hops(self, items: np.ndarray, limit: int) -> np.ndarray:
        hops = np.full(len(self.problem.y), limit + 1, np.uint16)
        _distances(self.problem.adjacency, items, limit, hops, np.empty(len(hops), np.int64))
        return hops

    def _backward(self, hops: np.ndarray, limit: int) -> Sparse:
        matrices = [self.problem.adjacency] * limit + [self.transposed]
        rows, entries = sum(len(m.indptr) - 1 for m in matrices), sum(len(m.indices) for m in matrices) + 1
        out = Sparse(
            np.zeros(rows + 1, np.uint32), np.empty(entries, np.uint32), np.empty(entries, np.float32)
        )
        for level, matrix in enumerate(matrices):
            _append_columns(matrix, hops, level, out, level * len(hops))
        return out

    def train(self, split: Split, options: Options, weights: list[np.ndarray], key: np.uint64) -> Outcome:
        """Train one model from these weights."""
        limit = len(options.hidden) + 1

        def field(hops: np.ndarray) -> ReceptiveField:
            counts = np.bincount(hops, minlength=limit + 1).cumsum()
            return ReceptiveField(np.argsort(hops, kind="stable").astype(np.uint32), counts)

        train, val, test = (self._hops(items, limit) for items in split[:3])
        plan = Plan(field(train), field(val), field(np.minimum(train, val)), self._backward(train, limit))
        model, weights, biases = network.build(weights, options, len(self.problem.y))
        lanes = lanes_for(model.values.shape[1])
        hits = np.empty(len(split.val), bool), np.empty(len(split.test), bool)
        epochs, loss = _fit(
            model, self.problem, plan, hits[0], options.patience, options.max_epochs, key, lanes
        )
        for items, out in zip((plan.val, field(test)), hits, strict=True):
            _first_layer(model, self.problem, items, lanes)
            _evaluate(model, self.problem, items, out, lanes)
        return Outcome(*hits, epochs, loss, weights, biases)
