"""Train, validation and test splits: the paper's, and random ones."""

import math
import random
from typing import NamedTuple

import numpy as np

from oversquash._checks import choose, whole
from oversquash.datasets import PAPER_BENCHMARKS, load
from oversquash.training.inputs import LabelledData, as_array, classes_of
from oversquash.training.seeds import DEVELOPMENT_SEED, SPLIT_SEEDS


class Split(NamedTuple):
    """The training, validation and test items among ``size`` nodes or graphs, as positions or masks."""

    train: np.ndarray
    val: np.ndarray
    test: np.ndarray
    size: int


def _positions(part: np.ndarray, size: int) -> np.ndarray:
    """Return the sorted positions of one part of a split."""
    if part.ndim != 1:
        raise ValueError(f"Each part of a split has one dimension, but one has the shape {part.shape}.")
    # Positions never repeat, so more than two zeros and ones are a mask, whatever their type.
    if part.dtype == bool or (len(part) > 2 and np.isin(part, (0, 1)).all()):
        if len(part) != size:
            raise ValueError(f"A split's mask needs one entry for each of {size} items, not {len(part)}.")
        return np.flatnonzero(part)
    if len(part) and part.dtype.kind not in "iu":
        raise ValueError(f"A split's positions must be integers, not {part.dtype}.")
    return np.sort(part).astype(np.int64)


def checked(split: Split, y: np.ndarray) -> Split:
    """Return a split with sorted positions, if it fits these classes."""
    if not isinstance(split, Split):
        raise ValueError("splits must be a list of Split, as paper_splits and random_splits return.")
    if split.size != len(y):
        raise ValueError(
            f"The splits are for {split.size} nodes or graphs, but the data has {len(y)}. paper_splits fits "
            'only load(name, component="paper"). For any other graph use random_splits.'
        )
    parts = [_positions(as_array(part), len(y)) for part in (split.train, split.val, split.test)]
    items = np.concatenate(parts)
    if min(map(len, parts)) == 0 or items.min() < 0 or items.max() >= len(y):
        raise ValueError(f"Each part of a split needs one or more positions from 0 to {len(y) - 1}.")
    if np.bincount(items).max() > 1:
        raise ValueError("The parts of a split overlap, which would leak classes into the scores.")
    if (y[items] < 0).any():
        raise ValueError("A split holds an item whose class is negative.")
    train, val, test = parts
    return Split(train, val, test, split.size)


def _citation_split(y: np.ndarray, seed: int) -> Split:
    development = np.random.RandomState(DEVELOPMENT_SEED).choice(len(y), 1500, replace=False)
    rng = np.random.RandomState(seed)
    groups = (development[y[development] == label] for label in range(y.max() + 1))
    train = np.concatenate([rng.choice(g, min(20, math.ceil(len(g) / 2)), replace=False) for g in groups])
    val = np.setdiff1d(development, train)
    test = np.setdiff1d(np.arange(len(y)), development)
    return Split(train, val, test, len(y))


def _fifths_split(y: np.ndarray, seed: int) -> Split:
    items, fifth = list(range(len(y))), math.ceil(len(y) / 5)
    random.Random(DEVELOPMENT_SEED).shuffle(items)
    test, rest = items[:fifth], items[fifth:]
    random.Random(seed).shuffle(rest)
    return Split(np.array(rest[:-fifth]), np.array(rest[-fifth:]), np.array(test), len(y))


def paper_splits(name: str, count: int = 100) -> list[Split]:
    """Return the first ``count`` of the 100 splits of Tori et al., for ``load(name, component="paper")``.

    All share one test set. On the citation graphs it is all but 1,500 nodes, of which 20 a class train and
    the rest validate. Elsewhere the parts are 60%, 20% and 20%.
    """
    return paper_benchmark(name, count)[1]


def paper_benchmark(name: str, count: int) -> tuple[LabelledData, list[Split]]:
    """Load the paper's component of a benchmark, and return it with its :func:`paper_splits`."""
    name = choose(name, PAPER_BENCHMARKS, "benchmark of the paper")
    if whole(count, "The number of splits", 1) > len(SPLIT_SEEDS):
        raise ValueError(f"The paper has {len(SPLIT_SEEDS)} splits, so their count cannot be {count}.")
    data = load(name, "paper")
    y = classes_of(data)
    make = _citation_split if name in ("Cora", "CiteSeer", "PubMed") else _fifths_split
    return data, [checked(make(y, seed), y) for seed in SPLIT_SEEDS[:count]]


def random_splits(
    data: LabelledData, count: int, *, seed: int = 0, val: float = 0.2, test: float = 0.2
) -> list[Split]:
    """Split the labelled nodes of a PyG graph, or the graphs of a collection, at random.

    Each split draws its own test set, and is the same whatever the ``count``. ``val`` and ``test`` are the
    shares of those two parts. Items with a negative class are left out.

    Examples
    --------
    >>> from oversquash.datasets import planted_partition
    >>> [len(part) for part in random_splits(planted_partition(100), 1)[0][:3]]
    [60, 20, 20]
    """
    count, seed = whole(count, "The number of splits", 1), whole(seed, "seed")
    y = classes_of(data)
    labelled = np.flatnonzero(y >= 0)
    cuts = np.cumsum([math.ceil(round(share * len(labelled), 6)) for share in (test, val)])
    if not 0 < cuts[0] < cuts[1] < len(labelled):
        raise ValueError(
            f"val={val} and test={test} leave a part of the {len(labelled)} labelled items empty."
        )
    splits = []
    for number in range(count):
        shuffled = np.random.default_rng([seed, number]).permutation(labelled)
        test_items, val_items, train_items = np.split(shuffled, cuts)
        splits.append(checked(Split(train_items, val_items, test_items, len(y)), y))
    return splits
