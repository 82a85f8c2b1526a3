"""SDRF as its description states it, recomputing everything at every step.

This is the version to read, and the one that the incremental code is tested against. Its graphs are simple,
undirected NetworkX graphs whose nodes can be sorted. If they were added in sorted order, the same seed gives
the same graph as :func:`oversquash.sdrf`.
"""

from fractions import Fraction

import networkx as nx
import numpy as np

from oversquash.curvature.reference import DEFINITIONS

Edge = tuple[int, int]


def candidates(G: nx.Graph, i: int, j: int, measure: str) -> list[Edge]:
    """List the non-edges that would close a triangle on i ~ j, then those that would close a four-cycle."""
    i, j = sorted((i, j), key=lambda node: (G.degree[node], node))
    near_i, near_j = sorted(set(G[i]) - {j}), sorted(set(G[j]) - {i})
    pairs = [(i, v) for v in near_j] + [(u, j) for u in near_i]
    if measure in ("BFc", "BFc_mod", "AFc_4"):
        pairs += [(u, v) for u in near_i for v in near_j]
    return list(dict.fromkeys((min(u, v), max(u, v)) for u, v in pairs if u != v and not G.has_edge(u, v)))


def gains(G: nx.Graph, i: int, j: int, measure: str) -> dict[Edge, Fraction]:
    """Try each candidate, and note how much it raises the curvature of i ~ j."""
    curvature = DEFINITIONS[measure]
    before, result = curvature(G, i, j), {}
    for edge in candidates(G, i, j, measure):
        G.add_edge(*edge)
        result[edge] = curvature(G, i, j) - before
        G.remove_edge(*edge)
    return result


def step(G: nx.Graph, measure: str, tau: float, bound: float | None, uniform: float) -> bool:
    """Take one step in place, and return whether the graph changed."""
    edges = sorted((min(edge), max(edge)) for edge in G.edges)
    curvature = [DEFINITIONS[measure](G, i, j) for i, j in edges]
    lowest = edges[curvature.index(min(curvature))]
    highest = edges[curvature.index(max(curvature))]

    offers = gains(G, *lowest, measure)
    if offers:
        best = max(offers.values())
        totals = np.cumsum([np.exp(tau * float(gain - best)) for gain in offers.values()])
        G.add_edge(*list(offers)[totals.searchsorted(uniform * totals[-1], side="right")])

    too_high = bound is not None and float(max(curvature)) > bound
    if too_high and nx.has_path(nx.restricted_view(G, [], [highest]), *highest):
        G.remove_edge(*highest)
        return True
    return bool(offers)


def sdrf(
    G: nx.Graph, measure: str, steps: int, tau: float, removal_bound: float | None = None, seed: int = 0
) -> nx.Graph:
    """Return a rewired copy of a graph."""
    G, rng = G.copy(), np.random.default_rng(seed)
    for _ in range(steps):
        if not G.edges or not step(G, measure, tau, removal_bound, rng.random()):
            break
    return G
