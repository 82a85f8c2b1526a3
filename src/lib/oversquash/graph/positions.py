"""Node positions that remember the labels they stand for."""

from typing import Any

import numpy as np
import pandas as pd


class Positions(np.ndarray):
    """An array of node positions. It keeps the graph's ``labels``, and so do its rows and slices."""

    labels: pd.Index

    def __new__(cls, positions: np.ndarray, labels: pd.Index) -> "Positions":
        """View an array as positions in these labels."""
        array = positions.view(cls)
        array.labels = labels
        return array

    def __array_finalize__(self, parent: Any) -> None:
        if isinstance(parent, Positions):
            self.labels = parent.labels

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        # The result of arithmetic names no nodes.
        return array[()] if return_scalar else np.asarray(array)

    def __reduce__(self) -> tuple[Any, ...]:
        return Positions, (np.asarray(self), self.labels)

    def labelled(self) -> np.ndarray:
        """Return the same nodes by their labels, in an array of the same shape."""
        return self.labels.to_numpy()[np.asarray(self)]
