"""A classification task in a form that belongs to no back end."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from oversquash.graph import Graph
from oversquash.graph.matrices import propagation_matrix

if TYPE_CHECKING:
    from scipy.sparse import csr_array
    from torch import Tensor

_DENSE_ENTRIES = 10**8  # the most that sparse features are ever made dense with


class WeightedGraph(Graph):
    """A graph to train on, with a symmetric matrix of weights that may have a diagonal."""

    def __init__(self, weights: csr_array) -> None:
        sources, targets = weights.nonzero()
        super().__init__(sources, targets, pd.RangeIndex(weights.shape[0]))
        self.weights = weights


def propagation(graph: Graph) -> csr_array:
    """Return a graph's Â, with its weights if it has any."""
    return propagation_matrix(graph.weights if isinstance(graph, WeightedGraph) else graph.to_scipy())


@dataclass(frozen=True)
class Task:
    """Features and classes. The graph is kept apart, because a sweep changes it.

    The *items* to classify are the nodes, or the graphs of a collection, whose nodes are laid end to end.
    """

    features: csr_array
    y: np.ndarray  # the output that is right for each item, or a negative number
    given_y: np.ndarray  # the same by the caller's numbers for the classes
    given_sparse: bool  # whether the caller's features were sparse
    offsets: np.ndarray | None  # for a collection: where each graph's nodes start, and the total
    readout: np.ndarray | None = None  # for a collection: a mask of the nodes to pool, unless all are

    @property
    def classes(self) -> int:
        """The number of outputs."""
        return int(self.y.max()) + 1

    @property
    def pooled(self) -> np.ndarray:
        """A mask of the nodes whose mean output is their graph's."""
        return np.ones(self.features.shape[0], bool) if self.readout is None else self.readout

    @cached_property
    def transposed(self) -> csr_array:
        """The features, with one row for each feature."""
        return self.features.T.tocsr()

    def tensor(self, nodes: slice) -> Tensor:
        """Return a copy of these nodes' features. It is dense, unless they came sparse and are large."""
        import torch

        rows = self.features[nodes]
        if not self.given_sparse or rows.shape[0] * rows.shape[1] <= _DENSE_ENTRIES:
            return torch.from_numpy(rows.toarray())
        entries = rows.tocoo()
        indices = torch.from_numpy(np.stack([entries.row, entries.col]))
        return torch.sparse_coo_tensor(indices, torch.tensor(entries.data), rows.shape, check_invariants=True)

    def sizes(self, hidden: tuple[int, ...]) -> list[int]:
        """Return the width of the input, of these hidden layers, and of the output."""
        return [self.features.shape[1], *hidden, self.classes]

    def pooling(self, adjacency: csr_array) -> csr_array:
        """Return, for each graph of a collection, the mean of its pooled nodes' rows of Â."""
        from scipy.sparse import csr_array

        assert self.offsets is not None
        pooled_before = np.append(0, self.pooled.cumsum())
        counts = np.diff(pooled_before[self.offsets])
        shares = (self.pooled @ adjacency) / np.repeat(counts, np.diff(self.offsets))
        return csr_array((shares, np.arange(len(shares)), self.offsets))

    def digest(self, graph: Graph) -> str:
        """Return a fingerprint of the data."""
        digest = hashlib.sha256(self.features.data.astype("<f4").data)
        for array in (self.features.indptr, self.features.indices, self.y, graph.edges, self.features.shape):
            digest.update(np.ascontiguousarray(array, "<i8").tobytes())
        digest.update(b"" if self.readout is None else self.readout.tobytes())
        return digest.hexdigest()[:16]
