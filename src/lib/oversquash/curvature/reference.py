"""The six curvatures as their definitions state them: sets and exact fractions, one edge at a time.

This is the version to read, and the one that the kernels are tested against. Every function takes a simple,
undirected NetworkX graph and the two ends of an edge.
"""

from collections.abc import Callable, Hashable
from fractions import Fraction

import networkx as nx


def triangles(G: nx.Graph, i: Hashable, j: Hashable) -> set[Hashable]:
    """Return the common neighbours of i and j.

    Parameters
    ----------
    G : networkx.Graph
        A simple, undirected graph.
    i, j : hashable
        The ends of one of its edges.

    Returns
    -------
    set
        The third node of each triangle on the edge.

    See Also
    --------
    four_cycle_nodes : The same for four-cycles.

    Notes
    -----
    Chapter :doc:`2 </book/02-six-curvatures>` counts them by hand.

    Examples
    --------
    >>> from oversquash.curvature import reference
    >>> from oversquash.datasets import sample_graph
    >>> reference.triangles(sample_graph(), 0, 1)
    {6}
    """
    return set(G[i]) & set(G[j])


def four_cycle_nodes(G: nx.Graph, i: Hashable, j: Hashable) -> dict[Hashable, int]:
    """Find the nodes on the four-cycles through i ~ j that have no diagonal.

    Parameters
    ----------
    G : networkx.Graph
        A simple, undirected graph.
    i, j : hashable
        The ends of one of its edges.

    Returns
    -------
    dict
        For each such node, the number of those cycles that it lies on. The largest is γ_max.

    See Also
    --------
    bfc : Uses them.

    Notes
    -----
    Chapter :doc:`2 </book/02-six-curvatures>` counts them by hand.

    Examples
    --------
    >>> from oversquash.curvature import reference
    >>> from oversquash.datasets import sample_graph
    >>> sorted(reference.four_cycle_nodes(sample_graph(), 0, 1).items())
    [(2, 1), (3, 1), (5, 2)]
    """
    I = set(G[i]) - set(G[j]) - {j}
    J = set(G[j]) - set(G[i]) - {i}
    c = {k: len(J.intersection(G[k])) for k in I} | {k: len(I.intersection(G[k])) for k in J}
    return {k: cycles for k, cycles in c.items() if cycles > 0}


def faulty_terms(G: nx.Graph, i: Hashable, j: Hashable) -> list[tuple[Hashable, int]]:
    """List each node k that the faulty loop counts, with its term: (A² − A) between k and the far end.

    Parameters
    ----------
    G : networkx.Graph
        A simple, undirected graph.
    i, j : hashable
        The ends of one of its edges.

    Returns
    -------
    list of tuple
        The pairs (k, term) with a positive term. A node may appear once for each end.

    See Also
    --------
    four_cycle_nodes : What the loop was meant to find.

    Notes
    -----
    Chapter :doc:`3 </book/03-four-cycle-bug>` traces the loop.

    Examples
    --------
    >>> from oversquash.curvature import reference
    >>> from oversquash.datasets import sample_graph
    >>> len(reference.faulty_terms(sample_graph(), 0, 1))
    7
    """
    terms = [
        (k, len(triangles(G, far, k)) - G.has_edge(far, k)) for near, far in ((j, i), (i, j)) for k in G[near]
    ]
    return [(k, term) for k, term in terms if term > 0]


def bfc_3(G: nx.Graph, i: Hashable, j: Hashable) -> Fraction:
    """Return Balanced Forman curvature without its four-cycle term.

    Parameters
    ----------
    G : networkx.Graph
        A simple, undirected graph.
    i, j : hashable
        The ends of one of its edges.

    Returns
    -------
    fractions.Fraction
        The curvature of the edge.

    See Also
    --------
    bfc : With that term.
    oversquash.edge_curvature : The fast way, for all edges.

    Notes
    -----
    Chapter :doc:`2 </book/02-six-curvatures>` works it out by hand.

    Examples
    --------
    >>> from oversquash.curvature import reference
    >>> from oversquash.datasets import sample_graph
    >>> reference.bfc_3(sample_graph(), 0, 1)
    Fraction(-1, 5)
    """
    d_min, d_max = sorted((G.degree[i], G.degree[j]))
    if d_min == 1:
        return Fraction(0)
    t = len(triangles(G, i, j))
    return Fraction(2, d_min) + Fraction(2, d_max) - 2 + Fraction(2 * t, d_max) + Fraction(t, d_min)


def bfc(G: nx.Graph, i: Hashable, j: Hashable) -> Fraction:
    """Return Balanced Forman curvature.

    Parameters
    ----------
    G : networkx.Graph
        A simple, undirected graph.
    i, j : hashable
        The ends of one of its edges.

    Returns
    -------
    fractions.Fraction
        The curvature of the edge.

    See Also
    --------
    bfc_mod : As it was first implemented.
    oversquash.edge_curvature : The fast way, for all edges.

    Notes
    -----
    Chapter :doc:`2 </book/02-six-curvatures>` works it out by hand.

    Examples
    --------
    >>> from oversquash.curvature import reference
    >>> from oversquash.datasets import sample_graph
    >>> reference.bfc(sample_graph(), 0, 1)
    Fraction(1, 10)
    """
    c = four_cycle_nodes(G, i, j)
    if not c:
        return bfc_3(G, i, j)
    gamma_max = max(c.values())
    return bfc_3(G, i, j) + Fraction(len(c), gamma_max * max(G.degree[i], G.degree[j]))


def bfc_mod(G: nx.Graph, i: Hashable, j: Hashable) -> Fraction:
    """Return Balanced Forman curvature with the faulty four-cycle count, and 0 on a leaf's edge.

    Parameters
    ----------
    G : networkx.Graph
        A simple, undirected graph.
    i, j : hashable
        The ends of one of its edges.

    Returns
    -------
    fractions.Fraction
        The curvature of the edge.

    See Also
    --------
    bfc : As it is defined.
    oversquash.edge_curvature : The fast way, for all edges.

    Notes
    -----
    Chapter :doc:`3 </book/03-four-cycle-bug>` works it out by hand.

    Examples
    --------
    >>> from oversquash.curvature import reference
    >>> from oversquash.datasets import sample_graph
    >>> reference.bfc_mod(sample_graph(), 0, 1)
    Fraction(2, 25)
    """
    d_min, d_max = sorted((G.degree[i], G.degree[j]))
    if d_min == 1:
        return Fraction(0)
    terms = [term for _, term in faulty_terms(G, i, j)]
    return bfc_3(G, i, j) + Fraction(len(terms), max(terms) * d_max)


def jlc(G: nx.Graph, i: Hashable, j: Hashable) -> Fraction:
    """Return Jost and Liu's curvature.

    Parameters
    ----------
    G : networkx.Graph
        A simple, undirected graph.
    i, j : hashable
        The ends of one of its edges.

    Returns
    -------
    fractions.Fraction
        The curvature of the edge.

    See Also
    --------
    bfc_3 : Another measure from the degrees and the triangles.
    oversquash.edge_curvature : The fast way, for all edges.

    Notes
    -----
    Chapter :doc:`2 </book/02-six-curvatures>` works it out by hand.

    Examples
    --------
    >>> from oversquash.curvature import reference
    >>> from oversquash.datasets import sample_graph
    >>> reference.jlc(sample_graph(), 0, 1)
    Fraction(-1, 5)
    """
    d_min, d_max = sorted((G.degree[i], G.degree[j]))
    t = len(triangles(G, i, j))
    spread = 1 - Fraction(1, d_min) - Fraction(1, d_max)
    brackets = spread - Fraction(t, d_min), spread - Fraction(t, d_max)
    return Fraction(t, d_max) - sum(bracket for bracket in brackets if bracket > 0)


def afc_3(G: nx.Graph, i: Hashable, j: Hashable) -> Fraction:
    """Return Augmented Forman curvature with triangles.

    Parameters
    ----------
    G : networkx.Graph
        A simple, undirected graph.
    i, j : hashable
        The ends of one of its edges.

    Returns
    -------
    fractions.Fraction
        The curvature of the edge.

    See Also
    --------
    afc_4 : With four-cycles too.
    oversquash.edge_curvature : The fast way, for all edges.

    Notes
    -----
    Chapter :doc:`2 </book/02-six-curvatures>` works it out by hand.

    Examples
    --------
    >>> from oversquash.curvature import reference
    >>> from oversquash.datasets import sample_graph
    >>> reference.afc_3(sample_graph(), 0, 1)
    Fraction(-1, 1)
    """
    return Fraction(4 - G.degree[i] - G.degree[j] + 3 * len(triangles(G, i, j)))


def afc_4(G: nx.Graph, i: Hashable, j: Hashable) -> Fraction:
    """Return Augmented Forman curvature with triangles and all four-cycles, diagonals or not.

    Parameters
    ----------
    G : networkx.Graph
        A simple, undirected graph.
    i, j : hashable
        The ends of one of its edges.

    Returns
    -------
    fractions.Fraction
        The curvature of the edge.

    See Also
    --------
    afc_3 : With triangles alone.
    oversquash.edge_curvature : The fast way, for all edges.

    Notes
    -----
    Chapter :doc:`2 </book/02-six-curvatures>` works it out by hand.

    Examples
    --------
    >>> from oversquash.curvature import reference
    >>> from oversquash.datasets import sample_graph
    >>> reference.afc_4(sample_graph(), 0, 1)
    Fraction(5, 1)
    """
    far_side = set(G[j]) - {i}
    four_cycles = sum(len(far_side.intersection(G[k])) for k in G[i] if k != j)
    return afc_3(G, i, j) + 2 * four_cycles


DEFINITIONS: dict[str, Callable[[nx.Graph, Hashable, Hashable], Fraction]] = {
    "BFc": bfc,
    "BFc_3": bfc_3,
    "BFc_mod": bfc_mod,
    "JLc": jlc,
    "AFc_3": afc_3,
    "AFc_4": afc_4,
}
