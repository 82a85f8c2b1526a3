"""Batch Ollivier-Ricci Flow. Our kernel ranks all edges, and POT makes plans for the few that are used."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pandas as pd

from oversquash.curvature._kernels.counting import count
from oversquash.curvature.measures import MEASURE_TABLE
from oversquash.curvature.ollivier import ollivier_fractions, transport_plan
from oversquash.graph import Graph
from oversquash.graph.edit import edited
from oversquash.rewiring.function import as_function
from oversquash.rewiring.method import Change, Greedy
from oversquash.rewiring.options import option

_NO_EDGES = np.empty((0, 2), np.int64)


def _shuffled(graph: Graph, rng: np.random.Generator) -> tuple[Graph, np.ndarray]:
    """Renumber the nodes at random, so that the seed settles ties. Also return each node's old position."""
    new = rng.permutation(graph.num_nodes)
    sources, targets = new[graph.edges.T]
    return Graph(sources, targets, pd.RangeIndex(graph.num_nodes)), np.argsort(new)


def _ranked_edges(graph: Graph) -> tuple[np.ndarray, np.ndarray]:
    """Return the edges whose plans may offer a new edge, from the lowest; and all, from the highest."""
    top, bottom = ollivier_fractions(graph, 0)
    order = np.argsort(top / bottom, kind="stable")
    # ORC is triangles / max degree just when no mass travels over one hop: that needs no plan.
    triangles = count(graph, MEASURE_TABLE["JLc"]).triangles
    travels_far = top < triangles * graph.degrees[graph.edges].min(axis=1)
    return graph.edges[order[travels_far[order]]], graph.edges[order[::-1]]


def _additions(graph: Graph, lowest: np.ndarray) -> Iterator[tuple[tuple[int, int], float]]:
    """For each of these edges in turn, yield the dearest pair of its plan that is not yet joined, if any."""
    added = set()
    for i, j in lowest:
        plan = transport_plan(graph, i, j)
        costs, far = plan.hops * plan.mass, np.flatnonzero(plan.hops > 1)
        for n in far[np.argsort(-costs[far], kind="stable")]:
            p, q = sorted((plan.givers[n], plan.takers[n]))
            if (p, q) not in added:
                added.add((p, q))
                yield (p, q), costs[n]
                break


def _removals(graph: Graph, highest: np.ndarray) -> Iterator[tuple[int, int]]:
    """Yield each of these edges in turn, unless it has become a bridge."""
    import networkx as nx

    remaining = nx.Graph(graph.edges.tolist())
    for u, v in highest.tolist():
        remaining.remove_edge(u, v)
        if nx.has_path(remaining, u, v):
            yield u, v
        else:
            remaining.add_edge(u, v)


@dataclass(frozen=True, kw_only=True)
class BORF(Greedy):
    """Rewire by Batch Ollivier-Ricci Flow (Nguyen et al., 2023).

    A batch computes every edge's ORC with idleness 0. For each of the lowest edges it finds an optimal plan
    for moving one end's neighbours onto the other's, and joins the pair with the largest distance × mass,
    which is the trace's ``score``. It then removes its share of the highest edges.

    So that a budget is spent in full, only pairs that are not yet joined compete, and an edge whose plan has
    none gives way to the next lowest. A bridge is never removed. The run stops early, with a warning, if no
    plan has such a pair, as on a long ring.

    See Also
    --------
    oversquash.edge_curvature : Computes ORC.
    oversquash.transforms.BORF : The same as a PyG transform.

    Notes
    -----
    Chapter :doc:`13 </book/13-when-rewiring-helps>` compares it with the other methods. Its authors
    publish their own code [1]_.

    References
    ----------
    .. [1] Nguyen et al. (2023). The code of Revisiting Over-smoothing and Over-squashing using Ollivier-Ricci
       Curvature. https://github.com/hieubkvn123/BORF

    Examples
    --------
    >>> import oversquash as osq
    >>> osq.borf(osq.datasets.barbell(5), steps=4, removals=2)
    Rewiring(BORF, 4 steps, 4 edges added, 2 removed)
    """

    key = "BORF"
    proven = True
    batches: int = option(
        3,
        least=1,
        about="A batch adds at most steps / batches edges, rounded up, and one at most from each plan.",
    )
    removals: int = option(0, about="The most edges to remove, spread evenly over the steps.")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.removals > self.steps:
            raise ValueError(
                f"A step removes at most one edge, so removals ({self.removals}) cannot exceed steps "
                f"({self.steps})."
            )

    def changes(self, graph: Graph, rng: np.random.Generator) -> Iterator[Change]:
        """Yield the changes of batch after batch, each new edge with its distance × mass."""
        graph, old = _shuffled(graph, rng)
        size, taken, dropped = math.ceil(self.steps / self.batches), 0, 0
        while taken < self.steps:
            lowest, highest = _ranked_edges(graph)
            added = dict(islice(_additions(graph, lowest), min(size, self.steps - taken)))
            if not added:
                return
            taken += len(added)
            graph = edited(graph, graph, np.array(list(added)), _NO_EDGES)
            due = min(len(added), self.removals * taken // self.steps - dropped)
            if removed := list(islice(_removals(graph, highest), due)):
                dropped += len(removed)
                graph = edited(graph, graph, _NO_EDGES, np.array(removed))
            for (u, v), score in added.items():
                change = Change((old[u], old[v]), score)
                if removed:
                    p, q = removed.pop(0)
                    change = change._replace(removed=(old[p], old[q]))
                yield change


borf = as_function(BORF, "borf")
