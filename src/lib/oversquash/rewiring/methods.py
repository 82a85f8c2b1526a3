"""The other methods as users call them. All take and return what :func:`~oversquash.sdrf` does."""

from collections.abc import Callable
from dataclasses import fields
from typing import Any

from oversquash._checks import choose
from oversquash.rewiring.borf import BORF
from oversquash.rewiring.fosr import FoSR
from oversquash.rewiring.gtr import DENSE_NODES, GTR
from oversquash.rewiring.method import Method
from oversquash.rewiring.result import DEFAULT_TAU, AwareSDRF, Rewiring, Settings, finished
from oversquash.rewiring.rule import Rule

_CLASSES: dict[str, Any] = {"SDRF": Settings, "aware": AwareSDRF, "BORF": BORF, "FoSR": FoSR, "GTR": GTR}
METHODS = tuple(_CLASSES)


def configured(method: str | Callable[..., Any], *, steps: int, seed: int = 0, **options: Any) -> Method:
    """Check a method's name and options, as :func:`rewire` takes them."""
    if callable(method):
        if options:
            raise ValueError(f"A rule of your own takes only steps and seed, not {', '.join(options)}.")
        return Rule(choose=method, steps=steps, seed=seed)
    method = choose(method, METHODS, "rewiring method")
    known = [field.name for field in fields(_CLASSES[method])]
    if unknown := [name for name in options if name not in known]:
        raise ValueError(f"{method} has no option {unknown[0]}. Its options are: {', '.join(known)}.")
    if method == "SDRF":
        options = {"measure": "BFc", "tau": DEFAULT_TAU, "removal_bound": None} | options
    return _CLASSES[method](steps=steps, seed=seed, **options)


def rewire(
    graph: Any,
    method: str | Callable[..., Any],
    *,
    steps: int,
    seed: int = 0,
    new_edge_type: int | None = None,
    **options: Any,
) -> Rewiring:
    """Rewire a graph by any method, or by a rule of your own.

    Parameters
    ----------
    graph, steps, seed, new_edge_type
        As for :func:`~oversquash.sdrf`, whose notes on what is kept hold for every method.
    method
        ``"SDRF"``, ``"aware"``, ``"BORF"``, ``"FoSR"`` or ``"GTR"``, in any letter case. Or a function that
        is called at each step with a read-only NetworkX view of the simple graph so far and a NumPy
        generator. It returns the two nodes to join, or None to stop.
    options
        Those of :func:`~oversquash.sdrf`, :func:`aware_sdrf`, :func:`borf`, :func:`fosr` or :func:`gtr`.

    Examples
    --------
    >>> def close_the_path(G, rng):
    ...     return [node for node in G if G.degree[node] == 1] or None
    >>> rewire([("a", "b"), ("b", "c"), ("c", "d")], close_the_path, steps=1).graph[-1]
    ('a', 'd')
    """
    return finished(graph, configured(method, steps=steps, seed=seed, **options), new_edge_type)


def aware_sdrf(
    graph: Any, *, steps: int, tau: float = DEFAULT_TAU, seed: int = 0, new_edge_type: int | None = None
) -> Rewiring:
    """Rewire by SDRF with BFc, but only where Theorem 4 says that there is a bottleneck.

    Each step takes the lowest edge among those that meet condition 2b and have δ = BFc + 2 below 1, and
    supports it as :func:`~oversquash.sdrf` does. Such an edge always has a candidate. Nothing is removed.
    The run stops, with a warning, when no such edge is left.

    Parameters
    ----------
    graph, steps, tau, seed, new_edge_type
        As for :func:`~oversquash.sdrf`. The trace is the same too.

    Examples
    --------
    >>> from oversquash.datasets import barbell
    >>> aware_sdrf([barbell(8)], steps=50)
    Rewiring(AwareSDRF, stopped after 3 of 50 steps, 3 edges added, 0 removed)
    """
    return finished(graph, AwareSDRF(steps=steps, tau=tau, seed=seed), new_edge_type)


def borf(
    graph: Any,
    *,
    steps: int,
    batches: int = 3,
    removals: int = 0,
    seed: int = 0,
    new_edge_type: int | None = None,
) -> Rewiring:
    """Rewire by Batch Ollivier-Ricci Flow (Nguyen et al., 2023).

    A batch computes every edge's ORC with idleness 0. For each of the lowest edges it finds an optimal plan
    for moving one end's neighbours onto the other's, and joins the pair with the largest distance × mass,
    which is the trace's ``score``. It then removes its share of the highest edges.

    So that a budget is spent in full, only pairs that are not yet joined compete, and an edge whose plan has
    none gives way to the next lowest. A bridge is never removed. The run stops early, with a warning, if no
    plan has such a pair, as on a long ring.

    Parameters
    ----------
    graph, new_edge_type
        As for :func:`~oversquash.sdrf`.
    steps
        The most edges to add.
    batches
        A batch adds at most ``steps / batches`` edges, rounded up, and one at most from each plan.
    removals
        The most edges to remove, spread evenly over the steps.
    seed
        Settles ties between edges, between optimal plans and between pairs.

    Examples
    --------
    >>> from oversquash.datasets import barbell
    >>> borf(barbell(5), steps=4, removals=2)
    Rewiring(BORF, 4 steps, 4 edges added, 2 removed)
    """
    return finished(graph, BORF(steps=steps, batches=batches, removals=removals, seed=seed), new_edge_type)


def fosr(
    graph: Any,
    *,
    steps: int,
    warm_up: int = 50,
    iterations: int = 1,
    seed: int = 0,
    new_edge_type: int | None = None,
) -> Rewiring:
    """Rewire by first-order spectral rewiring (Karhadkar et al., 2023), to widen the spectral gap.

    Power iteration keeps an estimate x of the second eigenvector of D^-½ A D^-½. Each step adds the non-edge
    u ~ v with the least xᵤ xᵥ / √((1 + dᵤ)(1 + dᵥ)), which is the trace's ``score``. The search is exact, in
    memory linear in the edges. New edges may join components, and isolated nodes too.

    Parameters
    ----------
    graph, steps, new_edge_type
        As for :func:`~oversquash.sdrf`.
    warm_up, iterations
        The rounds of power iteration at the start, and before each step. More give a better estimate.
    seed
        Seeds the first estimate.

    Examples
    --------
    >>> import networkx as nx
    >>> sorted(fosr(nx.path_graph(4), steps=1).graph.edges)
    [(0, 1), (0, 3), (1, 2), (2, 3)]
    """
    return finished(
        graph, FoSR(steps=steps, warm_up=warm_up, iterations=iterations, seed=seed), new_edge_type
    )


def gtr(
    graph: Any, *, steps: int, max_nodes: int = DENSE_NODES, seed: int = 0, new_edge_type: int | None = None
) -> Rewiring:
    """Rewire by greedy total resistance (Black et al., 2023).

    Each step adds the non-edge that most lowers the sum of the effective resistances between all connected
    pairs. In a component of n nodes the fall is n B² / (1 + R), where R = eᵀL⁺e, B² = eᵀL⁺L⁺e and
    e = eᵤ − eᵥ. It is the trace's ``score``. Components are never joined.

    Parameters
    ----------
    graph, steps, new_edge_type
        As for :func:`~oversquash.sdrf`.
    max_nodes
        A larger graph is refused, since the start takes cubic time and 32 n² bytes, and each step quadratic
        time. Several components count as the root of the sum of their squared sizes.
    seed
        Settles ties.

    Examples
    --------
    >>> gtr([(0, 1), (1, 2), (2, 3)], steps=1).trace[["added_source", "added_target", "score"]]
       added_source  added_target  score
    0             0             3    5.0
    """
    return finished(graph, GTR(steps=steps, max_nodes=max_nodes, seed=seed), new_edge_type)
