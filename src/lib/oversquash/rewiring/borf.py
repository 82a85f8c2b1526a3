"""Batch Ollivier-Ricci Flow. Our kernel ranks all edges, and POT makes plans for the few that are used."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, zip_longest
from typing import Any

import numpy as np

from oversquash.curvature._kernels.counting import count
from oversquash.curvature.formulas import MEASURES
from oversquash.curvature.ollivier import ollivier_fractions, transport_plan
from oversquash.graph import Graph
from oversquash.graph.edit import edited
from oversquash.rewiring.method import Greedy, check_whole, shuffled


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
    """The options of :func:`~oversquash.borf`."""

    batches: int = 3
    removals: int = 0

    def __post_init__(self) -> None:
        super().__post_init__()
        check_whole(self, "removals")
        check_whole(self, "batches", least=1)
        if self.removals > self.steps:
            raise ValueError(
                f"A step removes at most one edge, so removals ({self.removals}) cannot exceed steps "
                f"({self.steps})."
            )

    def changes(self, graph: Graph, rng: np.random.Generator) -> Iterator[tuple[Any, ...]]:
        """Yield the changes of batch after batch, each new edge with its distance × mass."""
        graph, old = shuffled(graph, rng)
        old, nothing = np.append(old, -1), np.empty((0, 2), np.int64)
        size, taken, dropped = -(-self.steps // self.batches), 0, 0
        while taken < self.steps:
            top, bottom = ollivier_fractions(graph, 0)
            order = np.argsort(top / bottom, kind="stable")
            # ORC is triangles / max degree just when no mass travels over one hop: that needs no plan.
            triangles = count(graph, MEASURES.index("JLc")).triangles
            far = top < triangles * graph.degrees[graph.edges].min(axis=1)
            lowest, highest = graph.edges[order[far[order]]], graph.edges[order[::-1]]
            added = dict(islice(_additions(graph, lowest), min(size, self.steps - taken)))
            if not added:
                return
            taken += len(added)
            graph = edited(graph, graph, np.array(list(added)), nothing)
            due = min(len(added), self.removals * taken // self.steps - dropped)
            if removed := list(islice(_removals(graph, highest), due)):
                dropped += len(removed)
                graph = edited(graph, graph, nothing, np.array(removed))
            for new, gone in zip_longest(added, removed, fillvalue=(-1, -1)):
                yield *old[[*new, *gone]], added[new]
