"""Drawings of small graphs."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from typing import TYPE_CHECKING

import matplotlib.pyplot as plt
import networkx as nx
import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import CenteredNorm

from oversquash.curvature import EdgeCurvature, edge_curvature
from oversquash.graph import as_graph
from oversquash.graph.traversal import distances
from oversquash.plots.style import CURVATURE, GREY, INK

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from oversquash.graph.kinds import GraphLike

# A spring layout takes time that grows with the square of the nodes, so larger graphs are laid out otherwise.
SPRING_NODES = 1000
_LANDMARKS = 30


def _by_landmarks(graph: nx.Graph) -> dict[Hashable, np.ndarray]:
    """Place each node by the two principal components of its distances to a few nodes that lie far apart."""
    simple = as_graph(graph)
    nearest = np.full(simple.num_nodes, np.inf)  # the hops from each node to its nearest landmark
    landmark = int(simple.degrees.argmax())
    rows = []
    for _ in range(_LANDMARKS):
        hops = distances(simple, landmark)
        rows.append(np.where(hops < 0, hops.max() + 1, hops))
        nearest = np.minimum(nearest, rows[-1])
        landmark = int(nearest.argmax())
    table = np.column_stack(rows).astype(float)
    directions, lengths, _ = np.linalg.svd(table - table.mean(axis=0), full_matrices=False)
    points = directions[:, :2] * lengths[:2]
    # Nodes with the same distances, such as the leaves of a hub, would hide one another.
    points += np.random.default_rng(1).normal(size=points.shape)
    return dict(zip(simple.labels, nx.rescale_layout(points), strict=True))


def layout(graph: nx.Graph) -> Mapping[Hashable, ArrayLike]:
    """Return the nodes' ``pos`` attributes if all have one, or else a seeded layout."""
    positions = nx.get_node_attributes(graph, "pos")
    if len(positions) == len(graph):
        return positions
    if len(graph) > SPRING_NODES:
        return _by_landmarks(graph)
    return nx.spring_layout(graph, weight=None, seed=1)


def draw_graph(
    graph: GraphLike,
    ax: Axes | None = None,
    *,
    pos: Mapping[Hashable, ArrayLike] | None = None,
    **options: object,
) -> Axes:
    """Draw a small graph in the book's style.

    Parameters
    ----------
    graph : graph-like
        Anything that :func:`~oversquash.as_graph` takes. Up to 20 nodes are labelled.
    ax : matplotlib.axes.Axes, optional
        Where to draw. The default is the current axes.
    pos : dict, optional
        Each node's place. The default is the nodes' ``pos`` attributes if all have one, or else a seeded
        layout.
    **options
        Passed on to ``networkx.draw_networkx``.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    See Also
    --------
    oversquash.plots.draw_curvature : Colour the edges by their curvature.

    Notes
    -----
    Chapter :doc:`1 </book/01-over-squashing>` draws its first graphs with it.

    Examples
    --------
    >>> from oversquash import plots
    >>> from oversquash.datasets import tree
    >>> ax = plots.draw_graph(tree(2), node_color="gold")
    """
    network: nx.Graph = graph if isinstance(graph, nx.Graph) else as_graph(graph).to_networkx()
    ax = ax or plt.gca()
    labelled = options.get("with_labels", len(network) <= 20)
    defaults = {
        "with_labels": labelled,
        "node_size": 300 if labelled else 30,
        "node_color": "white",
        "edgecolors": INK,
        "linewidths": 0.8,
        "edge_color": GREY,
        "width": 1.5,
        "font_size": 9,
    }
    nx.draw_networkx(network, pos or layout(network), ax=ax, **(defaults | options))
    ax.set_aspect("equal")
    ax.set_axis_off()
    for artist in ax.collections:
        artist.set_clip_on(False)
    return ax


def draw_curvature(
    graph: GraphLike | EdgeCurvature,
    measure: str | None = None,
    ax: Axes | None = None,
    *,
    limit: float | None = None,
    colorbar: bool = True,
    pos: Mapping[Hashable, ArrayLike] | None = None,
    **options: object,
) -> Axes:
    """Draw a small graph with edges red where the curvature is negative and blue where it is positive.

    Parameters
    ----------
    graph : graph-like or EdgeCurvature
        A result of :func:`~oversquash.edge_curvature` is drawn with its own values. Any other graph is
        measured.
    measure : str, optional
        The curvature to measure. The default is ``"BFc"``, or that of the result given.
    ax : matplotlib.axes.Axes, optional
        Where to draw. The default is the current axes.
    limit : float, optional
        The curvature of the deepest colour. The default is the largest in size.
    colorbar : bool, default True
        Whether to draw the scale beside the graph.
    pos : dict, optional
        Each node's place. The default is the nodes' ``pos`` attributes if all have one, or else a seeded
        layout.
    **options
        Passed on to :func:`draw_graph`.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    See Also
    --------
    oversquash.edge_curvature : The values themselves.
    oversquash.plots.draw_graph : Draw a graph without colours.

    Notes
    -----
    Chapter :doc:`2 </book/02-six-curvatures>` draws one graph in each of the six curvatures.

    Examples
    --------
    >>> from oversquash import plots
    >>> from oversquash.datasets import barbell
    >>> ax = plots.draw_curvature(barbell(5), "JLc")
    """
    if isinstance(graph, EdgeCurvature):
        curvature, graph = graph, graph.graph
        if measure is not None and str(measure).lower() != curvature.measure.lower():
            raise ValueError(f"These curvatures are {curvature.measure}. For {measure}, pass their .graph.")
    else:
        curvature = edge_curvature(graph, "BFc" if measure is None else measure)
    norm = CenteredNorm(halfrange=limit or np.abs(curvature.values).max(initial=0) or 1)
    scale = ScalarMappable(norm, CURVATURE)
    colours = scale.to_rgba(curvature.values)
    options.setdefault("width", 2)
    ax = draw_graph(graph, ax, pos=pos, edgelist=curvature.edges, edge_color=colours, **options)
    if colorbar:
        ax.figure.colorbar(scale, ax=ax, shrink=0.7, label=curvature.measure)
    return ax
