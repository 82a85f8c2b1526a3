"""A run of SDRF as plain HTML: one drawing for each step, and a slider that chooses among them."""

from __future__ import annotations

from collections.abc import Hashable
from html import escape
from typing import TYPE_CHECKING

import networkx as nx
import numpy as np
import pandas as pd
from matplotlib.colors import to_hex
from scipy.spatial.distance import cdist

from oversquash.curvature import edge_curvature
from oversquash.graph import as_graph
from oversquash.plots.graphs import layout
from oversquash.plots.style import CURVATURE, GREEN, INK

if TYPE_CHECKING:
    from oversquash.graph.kinds import GraphLike

Edge = tuple[Hashable, Hashable]

_SIZE, _MARGIN, _RADIUS = 440, 26, 9  # in the units of the drawing
_BENDS = (0, 0.2, -0.2, 0.4, -0.4, 0.6, -0.6, 0.8, -0.8)
_SHOW_FRAME = """
const frames = this.closest('.replay').querySelectorAll('.frame');
frames.forEach((frame, number) => { frame.hidden = number != this.value; });
"""


class Interactive:
    """A figure that the reader moves. It needs no network, in the built book, in Jupyter or in Colab."""

    def __init__(self, html: str) -> None:
        self.html = html

    def __repr__(self) -> str:
        return "<Interactive figure>"

    def _repr_html_(self) -> str:
        return self.html


class _Drawing:
    """Where the nodes stand, and the curve along which each edge runs."""

    def __init__(self, graph: nx.Graph) -> None:
        positions = layout(graph)
        points = np.array([positions[node] for node in graph], float) * (1, -1)  # in SVG, y runs downwards
        points -= points.min(axis=0)
        points = points * _SIZE / (points.max() or 1) + _MARGIN
        self.places = dict(zip(graph, points, strict=True))
        self.width, self.height = _SIZE + 2 * _MARGIN, points[:, 1].max() + _MARGIN
        self.curves = {frozenset(edge): self.curve(edge, bend=0) for edge in graph.edges}

    def curve(self, edge: Edge, bend: float) -> np.ndarray:
        """Return the start, the control point and the end of a quadratic Bézier curve."""
        start, end = self.places[edge[0]], self.places[edge[1]]
        dx, dy = end - start
        return np.array([start, (start + end) / 2 + bend * np.array([-dy, dx]), end])

    def route(self, edge: Edge) -> None:
        """Bend a new edge just enough to keep it off the other edges and the other nodes."""
        old_edges = np.concatenate([_points_along(curve) for curve in self.curves.values()])
        other_nodes = [place for node, place in self.places.items() if node not in edge]

        def clutter(bend: float) -> float:
            points = _points_along(self.curve(edge, bend))
            on_edges = np.mean(cdist(points, old_edges).min(axis=1) < 4)
            on_nodes = np.mean(cdist(points, other_nodes).min(axis=1) < _RADIUS + 3)
            outside = np.mean((points < 0) | (points > (self.width, self.height)))
            return float(on_edges + 3 * on_nodes + 10 * outside + 0.3 * abs(bend))

        self.curves[frozenset(edge)] = self.curve(edge, min(_BENDS, key=clutter))

    def line(self, edge: Edge, colour: str, width: float, dashes: str = "none") -> str:
        start, control, end = (f"{x:.0f} {y:.0f}" for x, y in self.curves[frozenset(edge)])
        look = f'stroke="{colour}" stroke-width="{width}" stroke-dasharray="{dashes}"'
        return f'<path d="M{start} Q{control} {end}" {look}/>'

    def frame(self, lines: list[str], caption: str, *, hidden: bool) -> str:
        nodes = [
            f'<circle cx="{x:.0f}" cy="{y:.0f}" r="{_RADIUS}" fill="white" stroke="{INK}"/>'
            f'<text x="{x:.0f}" y="{y + 4:.0f}" fill="{INK}">{escape(str(node))}</text>'
            for node, (x, y) in self.places.items()
        ]
        return (
            f'<div class="frame"{" hidden" if hidden else ""}>'
            f'<svg viewBox="0 0 {self.width:.0f} {self.height:.0f}" role="img" aria-label="{escape(caption)}"'
            ' fill="none" font-size="12" text-anchor="middle" style="background: white; width: 100%">'
            f"{''.join(lines + nodes)}</svg>"
            f'<p style="min-height: 5em; margin: 0.5em 0 0">{escape(caption)}</p></div>'
        )


def _points_along(curve: np.ndarray) -> np.ndarray:
    t = np.linspace(0.1, 0.9, 40)[:, None]
    return (1 - t) ** 2 * curve[0] + 2 * t * (1 - t) * curve[1] + t**2 * curve[2]


def _number(value: float) -> str:
    return f"{value:.2f}".replace("-", "−")


def sdrf_slider(graph: GraphLike, trace: pd.DataFrame, measure: str | None = None) -> Interactive:
    """Replay a run of SDRF on a small graph, with a slider for the step.

    Parameters
    ----------
    graph : graph-like
        The graph before the run.
    trace : pandas.DataFrame
        The ``trace`` of a result of :func:`~oversquash.sdrf` on that graph.
    measure : str, optional
        The curvature that colours the edges. The default is the one that the run used.

    Returns
    -------
    Interactive
        A figure that a notebook shows, with no network. Its ``html`` attribute can go into any page.

    See Also
    --------
    oversquash.sdrf : Make the run.

    Notes
    -----
    Chapter :doc:`6 </book/06-sdrf>` replays a run on a row of cliques.

    Examples
    --------
    >>> import oversquash as osq
    >>> from oversquash import plots
    >>> from oversquash.datasets import barbell
    >>> G = barbell(4)
    >>> replay = plots.sdrf_slider(G, osq.sdrf(G, steps=3).trace)
    >>> "Step 1 selects 3 ~ 4" in replay.html
    True
    """
    measure = measure or trace.attrs.get("measure", "BFc")
    current = as_graph(graph).to_networkx()
    if isinstance(graph, nx.Graph):
        nx.set_node_attributes(current, layout(graph), "pos")
    drawing = _Drawing(current)
    limit = np.abs(edge_curvature(current, measure).values).max() or 1

    def coloured_edges() -> list[str]:
        curvature = edge_curvature(current, measure)
        return [
            drawing.line(edge, to_hex(CURVATURE(0.5 + 0.5 * value / limit)), 2)
            for edge, value in zip(curvature.edges, curvature.values, strict=True)
        ]

    frames: list[str] = []
    for row in trace.itertuples():
        lines = [drawing.line((row.source, row.target), "#ffe27a", 11), *coloured_edges()]
        caption = (
            f"Step {row.step} selects {row.source} ~ {row.target}, at {measure} {_number(row.curvature)}."
        )
        if pd.notna(row.added_source):
            added = (row.added_source, row.added_target)
            drawing.route(added)
            lines.append(drawing.line(added, GREEN, 3.5, dashes="3 3"))
            caption += f" It adds {added[0]} ~ {added[1]}, which gains {_number(row.gain)}."
            current.add_edge(*added)
        if pd.notna(row.removed_source):
            removed = (row.removed_source, row.removed_target)
            lines.append(drawing.line(removed, INK, 3.5, dashes="8 5"))
            caption += f" It removes {removed[0]} ~ {removed[1]}."
            current.remove_edge(*removed)
        frames.append(drawing.frame(lines, caption, hidden=bool(frames)))
    lowest = _number(edge_curvature(current, measure).values.min())
    frames.append(
        drawing.frame(coloured_edges(), f"Done. The lowest {measure} is {lowest}.", hidden=bool(frames))
    )

    return Interactive(
        '<div class="replay" style="max-width: 720px">'
        '<label style="display: flex; gap: 1em; padding: 6px; align-items: center">Steps done'
        f'<input type="range" min="0" max="{len(trace)}" value="0" autocomplete="off"'
        f' style="flex: 1; height: 2.5em" oninput="{_SHOW_FRAME}"></label>'
        f'<div aria-live="polite">{"".join(frames)}</div></div>'
    )
