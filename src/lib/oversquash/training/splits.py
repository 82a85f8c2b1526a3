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
    """The training, validation and test items among some nodes or graphs.

    Parameters
    ----------
    train, val, test : array-like
        The items of each part, as positions or as a mask. No part may be empty, and no two may overlap.
    size : int
        The number of nodes, or of graphs in a collection.

    See Also
    --------
    oversquash.random_splits : Draws splits of any data.
    oversquash.paper_splits : The splits of Tori et al.
    oversquash.train_gcn : Trains one model for each split, and checks that it fits the data.

    Notes
    -----
    Chapter :doc:`8 </book/08-distributions>` scores each configuration by its mean over splits.

    Examples
    --------
    >>> import numpy as np
    >>> import oversquash as osq
    >>> data = osq.datasets.planted_partition(100)
    >>> split = osq.Split(train=np.arange(60), val=np.arange(60, 80), test=np.arange(80, 100), size=100)
    >>> osq.train_gcn(data, [split], max_epochs=5).epochs.tolist()
    [5]
    """

    train: np.ndarray
    val: np.ndarray
    test: np.ndarray
    size: int


def _positions(part: np.ndarray, size: int) -> np.ndarray:
    """Return the sorted positions of one part of a split."""
    if part.ndim != 1:
        raise ValueError(f"Each part of a split has one dimension, but one has the shape {part.shape}.")
    # Positions never repeat, so more than two zeros and ones are a mask, whatever their type.
    if part.dtype == bool or (len(part) > 2 and ((part == 0) | (part == 1)).all()):
        if len(part) != size:
            raise ValueError(f"A split's mask needs one entry for each of {size} items, not {len(part)}.")
        return np.flatnonzero(part)
    if len(part) and part.dtype.kind not in "iu":
        raise ValueError(f"A split's positions must be integers, not {part.dtype}.")
    return np.sort(part).astype(np.int64)


def validated_split(split: Split, y: np.ndarray) -> Split:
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
    """Return the splits of Tori et al. for one of their benchmarks.

    They are those of [1]_, and fit ``load(name, component="paper")``. All share one test set. On the citation
    graphs it is all but 1,500 nodes, of which 20 a class train and the rest validate. Elsewhere the parts are
    60%, 20% and 20%.

    Parameters
    ----------
    name : str
        One of ``oversquash.datasets.PAPER_BENCHMARKS``. It is loaded, and so downloaded if need be.
    count : int, default 100
        How many of the paper's 100 splits to return, from the first on.

    Returns
    -------
    list of Split
        Each holds sorted positions.

    See Also
    --------
    oversquash.random_splits : For any other data, or another component.
    oversquash.load : Loads the data that these splits fit.

    Notes
    -----
    Chapter :doc:`8 </book/08-distributions>` repeats the paper's experiment on these splits.

    References
    ----------
    .. [1] F. Tori, V. Holst and V. Ginis (2024). The Effectiveness of Curvature-Based Rewiring and the Role
       of Hyperparameters in GNNs Revisited. Third Learning on Graphs Conference.

    Examples
    --------
    This needs the files of Texas.

    >>> import oversquash as osq
    >>> first, second = osq.paper_splits("Texas", 2)  # doctest: +SKIP
    >>> len(first.train), len(first.val), len(first.test)  # doctest: +SKIP
    (81, 27, 27)
    >>> first.test.tolist() == second.test.tolist()  # doctest: +SKIP
    True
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
    return data, [validated_split(make(y, seed), y) for seed in SPLIT_SEEDS[:count]]


def random_splits(
    data: LabelledData, count: int, *, seed: int = 0, val: float = 0.2, test: float = 0.2
) -> list[Split]:
    """Split the labelled nodes of a PyG graph, or the graphs of a collection, at random.

    Each split draws its own test set, and is the same whatever the ``count``. Items with a negative class are
    left out.

    Parameters
    ----------
    data : torch_geometric.data.Data or list of Data
        As for :func:`~oversquash.train_gcn`.
    count : int
        The number of splits.
    seed : int, default 0
        The seed of the draws.
    val, test : float, default 0.2
        The shares of the validation and test parts. Their sizes are rounded up, and the rest trains.

    Returns
    -------
    list of Split
        Each holds sorted positions.

    Raises
    ------
    ValueError
        If a part would be empty.

    See Also
    --------
    oversquash.paper_splits : The splits of Tori et al., which share one test set.
    oversquash.train_gcn : Trains one model for each split.

    Notes
    -----
    Chapter :doc:`8 </book/08-distributions>` trains on such splits.

    Examples
    --------
    >>> import oversquash as osq
    >>> data = osq.datasets.planted_partition(100)
    >>> first, second = osq.random_splits(data, 2)
    >>> len(first.train), len(first.val), len(first.test)
    (60, 20, 20)
    >>> first.test.tolist() == second.test.tolist()
    False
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
        splits.append(validated_split(Split(train_items, val_items, test_items, len(y)), y))
    return splits
