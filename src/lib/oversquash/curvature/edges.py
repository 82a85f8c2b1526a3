"""The curvature of every edge of a graph."""

import re
from collections.abc import Hashable, Iterator, Mapping
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from oversquash._checks import choose
from oversquash._cuda import require
from oversquash.curvature._kernels.counting import count, fractions
from oversquash.curvature.formulas import MEASURES
from oversquash.curvature.ollivier import ollivier_fractions
from oversquash.graph import Graph, as_graph
from oversquash.graph.kinds import is_networkx, is_pyg, is_tensor

Edge = tuple[Hashable, Hashable]


class EdgeCurvature:
    """One curvature for each edge, looked up as ``curvature[u, v]`` by the caller's labels, in either order.

    Attributes
    ----------
    graph : Graph
        The simple graph that was measured.
    measure : str
        The name of the measure.
    values : numpy.ndarray
        The curvatures as floats, in the order of ``edges``.
    numerators : numpy.ndarray
        With ``denominators``, the same values as exact ratios of integers, not in lowest terms.
    denominators : numpy.ndarray
        Positive integers.
    device : str
        Where they were computed: ``"cpu"`` or ``"cuda"``.
    """

    # The caller's own list of arcs, where it differs from ``edges``: that of PyG, and that of NetworkX.
    _edge_index: Any = None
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
        """Return the curvature of one edge as an exact fraction."""
        edge = self.graph.edge_id(u, v)
        return Fraction(int(self.numerators[edge]), int(self.denominators[edge]))

    def to_dict(self) -> Mapping[tuple[Hashable, ...], float]:
        """Return the values by edge, as ``networkx.set_edge_attributes`` takes them.

        A directed NetworkX graph has a key for each arc, and a multigraph has ``(u, v, key)`` for each of its
        edges. Self-loops have none.
        """
        values: dict[tuple[Hashable, ...], float] = dict(zip(self.edges, self.values.tolist(), strict=True))
        if self._arcs is None:
            return values
        values |= {(v, u): value for (u, v), value in values.items()}
        return {arc: values[arc[0], arc[1]] for arc in self._arcs if arc[0] != arc[1]}

    def to_frame(self) -> pd.DataFrame:
        """Return a table with the columns ``source``, ``target`` and ``curvature``."""
        return self.graph.to_frame().assign(curvature=self.values)

    def to_pyg(self) -> Any:
        """Return a PyG ``Data`` with a ``curvature`` for each column of its ``edge_index``.

        If a ``Data`` or an ``edge_index`` was measured, the columns are the caller's, in the same order, and
        a self-loop has NaN. Otherwise they are both directions of every edge, sorted, by the nodes'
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

    def _sorted_pyg(self) -> Any:
        import torch

        data = self.graph.to_pyg()
        data.curvature = torch.from_numpy(self.values[self.graph.edge_ids])
        return data


def edge_curvature(
    graph: Any, measure: str = "BFc", *, device: str = "auto", alpha: float | None = None
) -> EdgeCurvature:
    """Compute the curvature of every edge, exactly.

    All measures are those of the simple, undirected, unweighted graph: self-loops are left out of every
    count and get no value. The work is spread over all cores, or ``NUMBA_NUM_THREADS`` of them.

    Parameters
    ----------
    graph
        Anything that :func:`~oversquash.as_graph` takes.
    measure
        In any letter case, one of the six measures defined by Tori, Holst and Ginis (2024, Appendix A):

        - ``"BFc"``, Balanced Forman curvature;
        - ``"BFc_3"``, BFc without its four-cycle term;
        - ``"BFc_mod"``, BFc with the faulty four-cycle count of its first implementation;
        - ``"JLc"``, Jost and Liu's curvature;
        - ``"AFc_3"`` and ``"AFc_4"``, Augmented Forman curvature with triangles, or with four-cycles too;

        or ``"ORC"``, Ollivier-Ricci curvature. ORC solves a transport problem for each edge, in time and
        memory that grow with the product of its two degrees. Interchangeable neighbours, such as a hub's
        leaves, count as one. It refuses two joined hubs if that still leaves over 2²⁹ pairs.
    device
        ``"cpu"``, or ``"cuda"`` for an NVIDIA GPU, which gives the same integers for all measures but ORC.
        A PyG graph that is on a GPU is then never copied to the host, and ``"cuda:1"`` names another GPU.
        ``"auto"`` takes a GPU only where it has been measured to be faster, which so far is nowhere.
    alpha
        For ORC only: the idleness, or share of each node's mass that stays put. The default is 0.5. It is
        read as the nearest fraction with a denominator of at most a million.

    Examples
    --------
    >>> from oversquash.datasets import sample_graph
    >>> curvature = edge_curvature(sample_graph(), "BFc")
    >>> curvature[0, 1], curvature.exact(1, 0)
    (0.1, Fraction(1, 10))
    """
    measure = choose(measure, (*MEASURES, "ORC"), "measure")
    numbered = re.fullmatch(r"(?i)cuda:([0-9]+)", str(device))
    device = "cuda" if numbered else choose(str(device), ("auto", "cpu", "cuda"), "device")
    if alpha is not None and measure != "ORC":
        raise ValueError(f"alpha is an option of ORC, and has no meaning for {measure}.")
    curvature = _computed(graph, measure, device, int(numbered[1]) if numbered else None, alpha)
    if is_pyg(graph) or is_tensor(graph):
        curvature._edge_index = (graph.edge_index if is_pyg(graph) else graph).clone()
    elif is_networkx(graph) and (graph.is_directed() or graph.is_multigraph()):
        curvature._arcs = list(iter(graph.edges))  # the view would first count them
    return curvature


def _computed(graph: Any, measure: str, device: str, gpu: int | None, alpha: float | None) -> EdgeCurvature:
    if device == "cuda":
        if measure == "ORC":
            raise ValueError("ORC has no GPU kernel. Leave out device, or choose another measure.")
        require("Curvature", "cupy")
        from oversquash.curvature._kernels import cuda

        return cuda.edge_curvature(graph, measure, gpu)
    graph = as_graph(graph)
    if measure == "ORC":
        return EdgeCurvature(graph, measure, *ollivier_fractions(graph, 0.5 if alpha is None else alpha))
    code = MEASURES.index(measure)
    return EdgeCurvature(graph, measure, *fractions(graph, code, count(graph, code)))
