"""What every back end shares: the options, the initial weights, the batches and the stopping rule."""

import math
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, Protocol, TypeVar

import numpy as np
from numba.extending import register_jitable

from oversquash._checks import choose, whole
from oversquash.training.splits import Split

BATCH_SIZE = 64  # graphs
LAUNCHES = 16  # batches of models that may be on the GPU at once

Score = TypeVar("Score", int, float)


@dataclass(frozen=True)
class Options:
    """The options of :func:`~oversquash.train_gcn`, checked."""

    hidden: tuple[int, ...]
    lr: float
    weight_decay: float
    dropout: float
    select: str = "best"
    decay: str = "all"
    patience: int = 100
    max_epochs: int = 10_000

    def __post_init__(self) -> None:
        object.__setattr__(self, "select", choose(self.select, ("best", "last"), "selection rule"))
        object.__setattr__(self, "decay", choose(self.decay, ("all", "first"), "choice of layers to decay"))
        if not self.hidden:
            raise ValueError("hidden must list one or more layer widths, such as [64].")
        widths = tuple(whole(width, "A hidden layer's width", 1) for width in self.hidden)
        object.__setattr__(self, "hidden", widths)
        object.__setattr__(self, "patience", whole(self.patience, "patience"))
        object.__setattr__(self, "max_epochs", whole(self.max_epochs, "max_epochs", 1))
        limits = {"lr": (0, math.inf), "weight_decay": (0, math.inf), "dropout": (0, 1)}
        for name, (low, high) in limits.items():
            value = getattr(self, name)
            if not low <= value < high:
                raise ValueError(f"{name} must be at least {low} and below {high}, not {value}.")

    @property
    def later_decay(self) -> float:
        """The weight decay of every layer but the first."""
        return self.weight_decay if self.decay == "all" else 0.0


class Job(NamedTuple):
    """One model to train: on which of some graphs, on which split, and from which seed."""

    graph: int
    split: Split
    seed: tuple[int, ...]


class Outcome(NamedTuple):
    """One training run. Everything but ``epochs`` and ``loss`` describes the selected weights."""

    val_hits: np.ndarray  # whether each validation item is classified rightly
    test_hits: np.ndarray
    epochs: int
    loss: float  # of the last step. It is not finite if the run diverged.
    weights: list[np.ndarray]  # as `initial_weights` gives them
    biases: list[np.ndarray]


class Trainer(Protocol):
    """A back end that holds one task on one graph."""

    def train(self, split: Split, options: Options, weights: list[np.ndarray], key: np.uint64) -> Outcome:
        """Train one model from these weights."""


def initial_weights(sizes: list[int], seed: tuple[int, ...]) -> tuple[list[np.ndarray], np.uint64]:
    """Return a model's initial weights, and the key to its dropout and its batches.

    Each layer's (inputs, outputs) matrix is drawn as ``GCNConv`` draws it. Biases start at zero.
    """
    rng = np.random.default_rng(seed)
    weights = [
        (rng.random((inputs, outputs), np.float32) - 0.5) * math.sqrt(24 / (inputs + outputs))
        for inputs, outputs in pairwise(sizes)
    ]
    return weights, rng.integers(2**63, dtype=np.uint64)


@register_jitable
def stopping(best: Score, waited: int, score: Score, patience: int) -> tuple[Score, int, bool]:
    """Take in an epoch's validation score. Return the best so far, the epochs since, and whether to stop.

    Start with ``best`` below every score, such as -1 for a count of hits. The weights are the best so far
    exactly when 0 epochs have passed since.
    """
    if score > best:
        return score, 0, False
    return best, waited + 1, waited + 1 > patience


@register_jitable
def scramble(key: np.uint64, counter: int) -> np.uint64:
    """Return the random word with this number in the SplitMix64 stream of this key."""
    x = key + np.uint64(counter + 1) * np.uint64(0x9E3779B97F4A7C15)
    x = (x ^ (x >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    x = (x ^ (x >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return x ^ (x >> np.uint64(31))


@register_jitable
def shuffle(items: np.ndarray, key: np.uint64, epoch: int) -> None:
    """Shuffle the training graphs in place for an epoch. Batches are consecutive runs of the result."""
    stream = scramble(~key, epoch)
    for n in range(len(items) - 1, 0, -1):
        other = scramble(stream, n) % np.uint64(n + 1)
        items[n], items[other] = items[other], items[n]
