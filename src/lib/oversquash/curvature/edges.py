"""The curvatures of a graph's edges, as users hold them."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from oversquash.graph import Graph
from oversquash.graph.kinds import GraphLike, is_networkx, is_pyg, is_tensor

if TYPE_CHECKING:
    from torch import Tensor
    from torch_geometric.data import Data

Edge = tuple[Hashable, Hashable]


class EdgeCurvature:
    """One curvature for each edge, looked up as ``curvature[u, v]`` by the caller's labels, in either order.

    :func:`~oversquash.edge_curvature` makes these. The parameters are kept as attributes.

    Parameters
    ----------
    graph : Graph
        The simple graph that was measured.
    measure : str
        The name of the measure.
    numerators, denominators : numpy.ndarray
        The curvatures as exact ratios of integers, not in lowest terms, in the order of ``edges``. The
        denominators are positive.
    device : str, default "cpu"
        Where they were computed: ``"cpu"`` or ``"cuda"``.

    Attributes
    ----------
    values : numpy.ndarray
        The curvatures as floats.

    See Also
    --------
    oversquash.edge_curvature : Computes them.
    oversquash.plots.draw_curvature : Colours a graph by them.

    Notes
    -----
    Chapter :doc:`2 </book/02-six-curvatures>` shows how to read the values.

    Examples
    --------
    >>> import oversquash as osq
    >>> curvature = osq.edge_curvature([("a", "b"), ("b", "c"), ("c", "a"), ("c", "d")], "AFc_3")
    >>> curvature["d", "c"]
    0.0
    >>> curvature.to_frame()
      source target  curvature
    0      a      b        3.0
    1      a      c        2.0
    2      b      c        2.0
    3      c      d        0.0
    """

    # The caller's own list of arcs, where it differs from ``edges``: that of PyG, and that of NetworkX.
    _edge_index: Tensor | None = None
    _arcs: list[tuple[Hashable, ...]] | None = None

    def __init__(
        self,
        graph: Graph,
        measure: str,
        numerators: np.ndarray,
        denominators: np.ndarray,
        device: str = "cpu",
    ) -> None:
        self.graph = graph
        self.measure = measure
        self.device = device
        self.numerators = numerators
        self.denominators = denominators
        self.values = numerators / denominators

    def _remember_arcs(self, source: GraphLike) -> None:
        if is_pyg(source):
            self._edge_index = source.edge_index.clone()
        elif is_tensor(source):
            self._edge_index = source.clone()
        elif is_networkx(source) and (source.is_directed() or source.is_multigraph()):
            self._arcs = list(iter(source.edges))  # the view would first count them

    @cached_property
    def edges(self) -> list[Edge]:
        """The edges as pairs of labels, each once."""
        return self.graph.labelled_edges()

    def __getitem__(self, edge: Edge) -> float:
        return float(self.values[self.graph.edge_id(*edge)])

    def __iter__(self) -> Iterator[Edge]:
        return iter(self.edges)

    def __contains__(self, edge: Edge) -> bool:
        try:
            self[edge]
        except KeyError:
            return False
        return True

    def __len__(self) -> int:
        return len(self.values)

    def __repr__(self) -> str:
        span = f", from {self.values.min():.3g} to {self.values.max():.3g}" if len(self) else ""
        return f"EdgeCurvature({self.measure} of {len(self)} edges{span})"

    def exact(self, u: Hashable, v: Hashable) -> Fraction:
        """Return the curvature of one edge as an exact fraction.

        Parameters
        ----------
        u, v : hashable
            The labels of its ends, in either order.

        Returns
        -------
        fractions.Fraction
            The curvature, in lowest terms.
        """
        edge = self.graph.edge_id(u, v)
        return Fraction(int(self.numerators[edge]), int(self.denominators[edge]))

    def to_dict(self) -> Mapping[tuple[Hashable, ...], float]:
        """Return the values by edge, as ``networkx.set_edge_attributes`` takes them.

        Returns
        -------
        dict
            The curvature of each ``(u, v)``. A directed NetworkX graph has a key for each arc, and a
            multigraph has ``(u, v, key)`` for each of its edges. Self-loops have none.
        """
        values: dict[tuple[Hashable, ...], float] = dict(zip(self.edges, self.values.tolist(), strict=True))
        if self._arcs is None:
            return values
        values |= {(v, u): value for (u, v), value in values.items()}
        return {arc: values[arc[0], arc[1]] for arc in self._arcs if arc[0] != arc[1]}

    def to_frame(self) -> pd.DataFrame:
        """Return the values as a table.

        Returns
        -------
        pandas.DataFrame
            One row for each edge, with the columns ``source``, ``target`` and ``curvature``.
        """
        return self.graph.to_frame().assign(curvature=self.values)

    def to_pyg(self) -> Data:
        """Return a PyG ``Data`` with a ``curvature`` for each column of its ``edge_index``.

        Returns
        -------
        torch_geometric.data.Data
            If a ``Data`` or an ``edge_index`` was measured, the columns are the caller's, in the same order,
            and a self-loop has NaN. Otherwise they are both directions of every edge, sorted, by the nodes'
            positions. Curvatures that were computed on a GPU stay on it.
        """
        import torch

        data = self._sorted_pyg()
        if self._edge_index is None:
            return data
        # Stacking gives a plain tensor, even from PyG's EdgeIndex.
        arcs = torch.stack(list(self._edge_index)).to(data.edge_index)
        joins = arcs[0] != arcs[1]
        sorted_keys = data.edge_index[0] * data.num_nodes + data.edge_index[1]
        places = torch.searchsorted(sorted_keys, (arcs[0] * data.num_nodes + arcs[1])[joins])
        values = data.curvature.new_full(joins.shape, torch.nan)
        values[joins] = data.curvature[places]
        data.edge_index, data.curvature = arcs, values
        return data

    def _sorted_pyg(self) -> Data:
        import torch

        data = self.graph.to_pyg()
        data.curvature = torch.from_numpy(self.values[self.graph.edge_ids])
        return data
