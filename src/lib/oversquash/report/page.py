"""The report as users hold it."""

import math
import os
from collections.abc import Callable, Iterator
from functools import cached_property
from html import escape
from importlib.metadata import version
from pathlib import Path
from textwrap import TextWrapper

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from oversquash._files import atomic_write
from oversquash.graph import as_graph
from oversquash.graph.io.files import read_file
from oversquash.graph.io.reading import Reading, counted
from oversquash.graph.kinds import GraphLike
from oversquash.report import cuts, drawings, findings, words
from oversquash.report.ignored import Ignored, ignored_in
from oversquash.report.labels import Names


class Report:
    """The result of :func:`report`. A notebook shows the page, and ``print`` gives its answers as text.

    Attributes
    ----------
    answers : dict
        The plain reading, by question.
    summary : pandas.Series
        The main figures. The gap and the resistances are those of the largest component.
    cuts : pandas.DataFrame
        The edges of the narrow cuts that were found, the narrowest first: the number of the ``cut``;
        ``source`` and ``target``; whether the edge is a ``bridge``, and so a cut by itself; the ``nodes`` on
        the side with fewer edge ends, and the ``other_nodes``; and the ``share`` of those ends that cross.
        A path of bridges is one cut, with the figures of its first row.
    lowest : pandas.DataFrame
        The six edges of lowest BFc.
    html : str
        The page. It has no scripts and loads nothing.

    See Also
    --------
    report : Makes it.

    Notes
    -----
    Chapter :doc:`14 </book/14-your-own-graph>` reads such a page.

    Examples
    --------
    >>> from oversquash.datasets import barbell
    >>> from oversquash.report import report
    >>> report(barbell(20)).cuts[["source", "target", "bridge", "nodes"]]
       source  target  bridge  nodes
    0      19      20    True     20
    """

    def __init__(
        self,
        reading: Reading,
        *,
        title: str,
        steps: int | None = None,
        seed: int = 0,
        tell: Callable[[str], object] | None = None,
        ignored: Ignored | None = None,
    ) -> None:
        graph = reading.graph
        self._reading, self._title, self._seed = reading, title, seed
        self._steps = min(max(round(graph.num_edges / 50), 5), 1000) if steps is None else steps
        tell = tell or (lambda stage: None)
        budget = findings.TRIAL_WORK if steps is None else math.inf
        found = findings.measure(graph, self._steps, seed, tell, budget) if graph.num_edges else None
        self._found = found
        self._names, self._ignored = Names(found.labels_on_page if found else []), ignored
        self.answers = words.answers(found, self._names.full, ignored)
        self.cuts = cuts.cut_table(graph, found.cuts if found else [])
        self.lowest = found.lowest.reset_index(drop=True) if found else pd.DataFrame()
        summary: dict[str, object] = {"nodes": graph.num_nodes, "edges": graph.num_edges}
        if found:
            shape = found.shapes["before"]
            summary |= {
                "components": found.components,
                "bridges": found.bridges,
                "lowest_curvature": float(found.curvatures["BFc"].min()),
                **found.census,
                "spectral_gap": shape.gap,
                "hyperbolicity": found.hyperbolicity,
                "far_distance": found.far[2],
                "far_resistance": shape.far_resistance,
                "mean_resistance": shape.mean_resistance,
            }
        self.summary = pd.Series(summary, dtype=object)

    @cached_property
    def html(self) -> str:
        """The page, as text."""
        templates = Environment(
            loader=PackageLoader("oversquash.report", "."),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        templates.filters |= {"number": words.number, "share": words.share, "bounded": words.bounded}
        templates.filters |= {"counted": counted, "whole": "{:,}".format}
        page = templates.get_template("page.html").render(
            title=self._title,
            reading=self._reading,
            found=self._found,
            answers=words.answers(self._found, self._names.short, self._ignored),
            warnings=[*self._reading.doubts, *words.warnings(self._ignored or Ignored())],
            names=self._names,
            steps=self._steps,
            seed=self._seed,
            drawings=drawings,
            limits=findings,
            version=version("oversquash"),
        )
        # A label or a file's name may hold half of a surrogate pair, which has no UTF-8.
        return page.encode(errors="replace").decode()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the page to a file, whole or not at all.

        Parameters
        ----------
        path : str or path
            The file, which is replaced if it exists.
        """
        with atomic_write(Path(path)) as scratch:
            scratch.write_text(self.html, encoding="utf-8")

    def __str__(self) -> str:
        wrapper = TextWrapper(
            80, initial_indent="  ", subsequent_indent="  ", break_long_words=False, break_on_hyphens=False
        )
        return "\n".join(f"{asked}\n{wrapper.fill(answer)}" for asked, answer in self.answers.items())

    def __repr__(self) -> str:
        return f"Report({self._title!r}, {self.summary['nodes']} nodes, {self.summary['edges']} edges)"

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles and the notebook's apart.
        return (
            f'<iframe sandbox title="Bottleneck report" srcdoc="{escape(self.html)}" '
            'style="width: 100%; height: 42rem; border: 1px solid #b4b9c0; border-radius: 6px"></iframe>'
        )


def report(graph: GraphLike, *, title: str | None = None, steps: int | None = None, seed: int = 0) -> Report:
    """Say whether a graph has bottlenecks, on one self-contained HTML page.

    The page names the edges of narrow cuts, and the bridges that cut off most. It shows the curvature
    distributions, the lowest edges with their neighbourhoods, the census of Theorem 4, the spectral gap,
    Gromov's hyperbolicity, effective resistances, and what a trial of SDRF changes. Where a measure is too
    slow for the graph, the page gives bounds or says that it is left out. Weights, directions, self-loops
    and repeated edges are ignored, and the page says which of them the graph has. PyTorch is not imported.

    Parameters
    ----------
    graph : graph-like
        Anything that :func:`~oversquash.as_graph` takes.
    title : str, optional
        The page's heading. The default is the file's name, or "Your graph".
    steps : int, optional
        The steps of SDRF to try, each of which adds an edge. The default is 2% of the edges, but at least 5
        and at most 1,000, and fewer where they would take over a few seconds.
    seed : int, default 0
        Seeds SDRF and its random control. The same seed gives the same page.

    Returns
    -------
    Report
        A notebook shows it, ``print`` gives its answers as text, and ``save`` writes the page.

    See Also
    --------
    oversquash.edge_curvature : The curvature of every edge.
    oversquash.theorem4_census : The conditions on every edge.

    Notes
    -----
    Chapter :doc:`14 </book/14-your-own-graph>` reads such a page.

    Examples
    --------
    >>> from oversquash.report import report
    >>> from oversquash.datasets import barbell
    >>> page = report(barbell(20))
    >>> page.lowest[["source", "target", "curvature", "condition_2"]].head(1)
       source  target  curvature  condition_2
    0      19      20       -1.8         True
    """
    if isinstance(graph, str | os.PathLike):
        return Report(read_file(graph), title=title or Path(graph).name, steps=steps, seed=seed)
    source = list(graph) if isinstance(graph, Iterator) else graph
    simple, ignored = as_graph(source), ignored_in(source)
    reading = Reading(simple, loops=ignored.loops, repeats=ignored.repeats)
    return Report(reading, title=title or "Your graph", steps=steps, seed=seed, ignored=ignored)
