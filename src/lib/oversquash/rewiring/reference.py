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
    """List the new edges that could support i ~ j.

    Parameters
    ----------
    G : networkx.Graph
        A simple, undirected graph whose nodes can be sorted.
    i, j : int
        The ends of the edge to support.
    measure : str
        The name of one of the six measures.

    Returns
    -------
    list of tuple
        The non-edges that would close a triangle on i ~ j. Then, if the measure counts four-cycles, those
        that would close one.

    See Also
    --------
    gains : What each would bring.

    Notes
    -----
    Chapter :doc:`6 </book/06-sdrf>` draws them.

    Examples
    --------
    >>> import networkx as nx
    >>> from oversquash.rewiring import reference
    >>> reference.candidates(nx.path_graph(4), 1, 2, "BFc")
    [(1, 3), (0, 2), (0, 3)]
    """
    i, j = sorted((i, j), key=lambda node: (G.degree[node], node))
    near_i, near_j = sorted(set(G[i]) - {j}), sorted(set(G[j]) - {i})
    pairs = [(i, v) for v in near_j] + [(u, j) for u in near_i]
    if measure in ("BFc", "BFc_mod", "AFc_4"):
        pairs += [(u, v) for u in near_i for v in near_j]
    return list(dict.fromkeys((min(u, v), max(u, v)) for u, v in pairs if u != v and not G.has_edge(u, v)))


def gains(G: nx.Graph, i: int, j: int, measure: str) -> dict[Edge, Fraction]:
    """Try each candidate, and note how much it raises the curvature of i ~ j.

    Parameters
    ----------
    G : networkx.Graph
        A simple, undirected graph whose nodes can be sorted.
    i, j : int
        The ends of the edge to support.
    measure : str
        The name of one of the six measures.

    Returns
    -------
    dict
        The exact gain, by candidate.

    See Also
    --------
    step : Draws one by these gains.

    Notes
    -----
    Chapter :doc:`6 </book/06-sdrf>` works them out by hand.

    Examples
    --------
    >>> import networkx as nx
    >>> from oversquash.rewiring import reference
    >>> reference.gains(nx.path_graph(4), 1, 2, "AFc_4")
    {(1, 3): Fraction(2, 1), (0, 2): Fraction(2, 1), (0, 3): Fraction(2, 1)}
    """
    curvature = DEFINITIONS[measure]
    before, result = curvature(G, i, j), {}
    for edge in candidates(G, i, j, measure):
        G.add_edge(*edge)
        result[edge] = curvature(G, i, j) - before
        G.remove_edge(*edge)
    return result


def step(G: nx.Graph, measure: str, tau: float, bound: float | None, uniform: float) -> bool:
    """Take one step of SDRF in place.

    Parameters
    ----------
    G : networkx.Graph
        A simple, undirected graph whose nodes can be sorted.
    measure : str
        The name of one of the six measures.
    tau : float
        How greedy the draw is.
    bound : float or None
        The highest edge is removed if its curvature is above this.
    uniform : float
        A random number from 0 to 1, which makes the draw.

    Returns
    -------
    bool
        Whether the graph changed.

    See Also
    --------
    sdrf : Takes many.

    Notes
    -----
    Chapter :doc:`6 </book/06-sdrf>` reads it line by line.

    Examples
    --------
    >>> import networkx as nx
    >>> from oversquash.rewiring import reference
    >>> G = nx.path_graph(3)
    >>> reference.step(G, "BFc", 100, None, 0.5), G.has_edge(0, 2)
    (True, True)
    """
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
    """Rewire a copy of a graph by SDRF, recomputing everything at every step.

    Parameters
    ----------
    G : networkx.Graph
        A simple, undirected graph whose nodes can be sorted.
    measure : str
        The name of one of the six measures.
    steps : int
        The most steps to take.
    tau : float
        How greedy the draw is.
    removal_bound : float, optional
        The highest edge is removed if its curvature is above this.
    seed : int, default 0
        Seeds the draws.

    Returns
    -------
    networkx.Graph
        The rewired copy.

    See Also
    --------
    oversquash.sdrf : The same graph, far sooner.

    Notes
    -----
    Chapter :doc:`6 </book/06-sdrf>` compares the two.

    Examples
    --------
    >>> import networkx as nx
    >>> from oversquash.rewiring import reference
    >>> sorted(reference.sdrf(nx.path_graph(3), "BFc", steps=1, tau=100).edges)
    [(0, 1), (0, 2), (1, 2)]
    """
    G, rng = G.copy(), np.random.default_rng(seed)
    for _ in range(steps):
        if not G.edges or not step(G, measure, tau, removal_bound, rng.random()):
            break
    return G
