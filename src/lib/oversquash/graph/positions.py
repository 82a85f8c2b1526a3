"""Node positions that remember the labels they stand for."""

from __future__ import annotations

import numpy as np

from oversquash.graph.core import Graph, pair_keys


class Positions(np.ndarray):
    """An array of node positions. It keeps their ``graph``, and so do its rows and slices."""

    graph: Graph

    def __new__(cls, positions: np.ndarray, graph: Graph) -> Positions:
        """View an array as positions in this graph."""
        array = positions.view(cls)
        array.graph = graph
        return array

    def __array_finalize__(self, parent: object) -> None:
        if isinstance(parent, Positions):
            self.graph = parent.graph

    def __array_wrap__(  # type: ignore[override]
        self, array: np.ndarray, context: object = None, return_scalar: bool = False
    ) -> np.ndarray:
        # The result of arithmetic names no nodes.
        return array[()] if return_scalar else np.asarray(array)

    def __reduce__(self) -> tuple[type[Positions], tuple[np.ndarray, Graph]]:
        return Positions, (np.asarray(self), self.graph)

    def labelled(self) -> np.ndarray:
        """Return the same nodes by their labels, in an array of the same shape."""
        return self.graph.labels.infer_objects().to_numpy()[np.asarray(self)]

    def check_numbering(self, arcs: np.ndarray) -> None:
        """Refuse an ``edge_index`` that numbers the nodes by their labels, where the positions differ."""
        labels = self.graph.labels.infer_objects().to_numpy()
        if labels.dtype.kind not in "iu" or np.array_equal(labels, np.arange(len(labels))):
            return
        given = pair_keys(*arcs)
        by_position = np.isin(pair_keys(*self.graph.edges.T), given).sum()
        by_label = np.isin(pair_keys(*labels[self.graph.edges].T), given).sum()
        if by_label > by_position:
            raise ValueError(
                "These pairs are positions in a graph whose nodes came in another order, but edge_index "
                "numbers the nodes by their labels. Pass pairs.labelled()."
            )
