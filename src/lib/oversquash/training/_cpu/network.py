"""A whole forward pass, backward pass and optimiser step of the fast back end.

The network computes, with one sparse operator P for each layer,

    H₀ = relu(P₀ X W₀ + b₀),    Hₗ = relu(Pₗ Hₗ₋₁ Wₗ + bₗ),    logits = (P_out H) W_out + b_out.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from oversquash._jit import inlined, inner
from oversquash.training._cpu import layers
from oversquash.training._cpu.layers import Adam, Sparse
from oversquash.training._cpu.simd import Lanes, aligned_zeros, load, store, total, zeros
from oversquash.training.protocol import Options, scramble


class ReceptiveField(NamedTuple):
    """The nodes in order of their distance from some items: ``counts[h]`` lie within h hops."""

    order: np.ndarray
    counts: np.ndarray


class Model(NamedTuple):
    """All parameters are rows of one matrix: W₀, b₀, W₁, b₁, …, W_out transposed, b_out as a column."""

    values: np.ndarray
    gradients: np.ndarray
    moments: np.ndarray
    kept: np.ndarray  # the best values so far, if they are to be selected
    hidden: np.ndarray  # by layer: H
    work: np.ndarray  # two matrices like H
    logits: np.ndarray
    features: int
    dropout: float
    lr: float
    first_decay: float
    later_decay: float


def shape(sizes: list[int]) -> tuple[int, int]:
    """Return the shape of the parameter matrix. A padded unit stays at zero, and so does its gradient."""
    width = -(-max(sizes[1:-1]) // 16) * 16
    return sizes[0] + 1 + (len(sizes) - 3) * (width + 1) + 2 * sizes[-1], width


def blocks(values: np.ndarray, sizes: list[int]) -> tuple[list[np.ndarray], list[np.ndarray]]:
    """Return views of each layer's weights and bias, without the padding."""
    weights, biases, row = [], [], 0
    for layer, (inputs, outputs) in enumerate(pairwise(sizes[:-1])):
        weights.append(values[row : row + inputs, :outputs])
        row += values.shape[1] if layer else inputs
        biases.append(values[row, :outputs])
        row += 1
    weights.append(values[row : row + sizes[-1], : sizes[-2]].T)
    biases.append(values[row + sizes[-1] :, 0])
    return weights, biases


def fill(values: np.ndarray, weights: list[np.ndarray]) -> tuple[list[np.ndarray], list[np.ndarray]]:
    """Write weights into a parameter matrix, and return its :func:`blocks`."""
    views, biases = blocks(values, [*map(len, weights), weights[-1].shape[1]])
    for view, matrix in zip(views, weights, strict=True):
        view[:] = matrix
    return views, biases


def build(
    weights: list[np.ndarray], options: Options, rows: int
) -> tuple[Model, list[np.ndarray], list[np.ndarray]]:
    """Return a model for graphs of this many nodes, with views of its weights and biases."""
    features, classes, depth = len(weights[0]), weights[-1].shape[1], len(options.hidden)
    height, width = shape([features, *options.hidden, classes])
    model = Model(
        values=aligned_zeros(height, width),
        gradients=aligned_zeros(height, width),
        moments=aligned_zeros(height, 2 * width),
        kept=aligned_zeros(height * (options.select == "best"), width),
        hidden=aligned_zeros(depth, rows, width),
        work=aligned_zeros(2, rows, width),
        logits=np.empty(classes, np.float32),
        features=features,
        dropout=float(options.dropout),
        lr=float(options.lr),
        first_decay=float(options.weight_decay),
        later_decay=float(options.later_decay),
    )
    return model, *fill(model.values, weights)


@inlined
def _bias_row(model: Model, layer: int) -> int:
    """Return the row of a hidden layer's bias. The next layer's weights follow it."""
    return model.features + layer * (model.values.shape[1] + 1)


@inner
def first_layer(
    model: Model, x: Sparse, inputs: np.ndarray, operator: Sparse, outputs: np.ndarray, lanes: Lanes
) -> None:
    """Compute H₀, before dropout, on the output rows."""
    layers.multiply(x, inputs, model.values, model.work[0], lanes)
    layers.activate(operator, outputs, model.work[0], model.values[model.features :], model.hidden[0], lanes)


@inlined
def within(field: ReceptiveField, hops: int) -> np.ndarray:
    """Return the rows within so many hops of a field's items."""
    return field.order[: field.counts[hops]]


@inner
def later_layers(model: Model, operator: Sparse, field: ReceptiveField, key: np.uint64, lanes: Lanes) -> None:
    """Go on from H₀ to the last hidden layer, with dropout unless the key is 0.

    Each layer computes only the rows that the field's items can see.
    """
    depth = len(model.hidden)
    for layer in range(depth):
        rows = within(field, depth - layer)
        if layer > 0:
            weight, inputs = (
                model.values[_bias_row(model, layer - 1) + 1 :],
                within(field, depth - layer + 1),
            )
            layers.transform(model.hidden[layer - 1], inputs, weight, model.work[0], lanes)
            bias = model.values[_bias_row(model, layer) :]
            layers.activate(operator, rows, model.work[0], bias, model.hidden[layer], lanes)
        if key != 0 and model.dropout > 0:
            layers.drop(model.hidden[layer], rows, model.dropout, scramble(key, layer), lanes)


@inlined
def predict(model: Model, pooled: np.ndarray, row: int, lanes: Lanes) -> int:
    """Fill in the logits from one row of P_out H, and return the class with the largest."""
    first, width, best = _bias_row(model, len(model.hidden) - 1) + 1, pooled.shape[1], 0
    for label in range(len(model.logits)):
        products = zeros(lanes)
        for column in range(0, width, 16 * len(lanes)):
            products = products + load(pooled, row, column, lanes) * load(
                model.values, first + label, column, lanes
            )
        model.logits[label] = model.values[first + len(model.logits) + label, 0] + total(products)
        best = label if model.logits[label] > model.logits[best] else best
    return best


@inner
def learn(model: Model, pooled: np.ndarray, row: int, truth: int, share: float, lanes: Lanes) -> float:
    """Return one item's share of the loss, and replace its row of P_out H by the gradient."""
    logits, first = model.logits, _bias_row(model, len(model.hidden) - 1) + 1
    largest = logits[predict(model, pooled, row, lanes)]
    margin, partition = largest - logits[truth], np.float32(0)
    for label in range(len(logits)):
        logits[label] = np.exp(logits[label] - largest)
        partition += logits[label]
    for label in range(len(logits)):
        logits[label] = share * (logits[label] / partition - (label == truth))
        model.gradients[first + len(logits) + label, 0] += logits[label]
    for column in range(0, pooled.shape[1], 16 * len(lanes)):
        vector, gradient = load(pooled, row, column, lanes), zeros(lanes)
        for label in range(len(logits)):
            summed = load(model.gradients, first + label, column, lanes)
            store(model.gradients, first + label, column, summed + logits[label] * vector)
            gradient = gradient + logits[label] * load(model.values, first + label, column, lanes)
        store(pooled, row, column, gradient)
    return share * (margin + np.log(partition))


@inner
def back_through(
    model: Model, layer: int, transposed: Sparse, outputs: np.ndarray, inputs: np.ndarray, lanes: Lanes
) -> None:
    """Take the gradient of a layer's H, in ``work[1]``, back to the H before it.

    For the first layer, stop at the gradient of X W₀, in ``work[0]``.
    """
    d_bias = model.gradients[_bias_row(model, layer) :]
    layers.gate(model.work[1], outputs, model.hidden[layer], model.dropout, d_bias, lanes)
    layers.multiply(transposed, inputs, model.work[1], model.work[0], lanes)
    if layer > 0:
        first = _bias_row(model, layer - 1) + 1
        weight, d_weight = model.values[first:], model.gradients[first:]
        layers.transform_back(
            model.hidden[layer - 1], inputs, weight, model.work[0], d_weight, model.work[1], lanes
        )


@inlined
def constants(model: Model, step: int, decay: float) -> Adam:
    """Fold Adam's two bias corrections into its step size and its epsilon."""
    correction = np.sqrt(1 - 0.999**step)
    return Adam(model.lr * correction / (1 - 0.9**step), 1e-8 * correction, decay)


@inner
def update(model: Model, first_row: int, step: int, lanes: Lanes) -> None:
    """Take an optimiser step on the parameters from this row on, and zero their gradients."""
    first, later = constants(model, step, model.first_decay), constants(model, step, model.later_decay)
    for row in range(first_row, len(model.values)):
        for column in range(0, model.values.shape[1], 16 * len(lanes)):
            gradient = load(model.gradients, row, column, lanes)
            settings = first if row <= model.features else later
            layers.adam(model.values, model.moments, row, column, gradient, settings, lanes)
            store(model.gradients, row, column, zeros(lanes))


@inner
def copy_rows(source: np.ndarray, target: np.ndarray, lanes: Lanes) -> None:
    """Copy one matrix to another, unless either is empty."""
    for row in range(min(len(source), len(target))):
        for column in range(0, source.shape[1], 16 * len(lanes)):
            store(target, row, column, load(source, row, column, lanes))
