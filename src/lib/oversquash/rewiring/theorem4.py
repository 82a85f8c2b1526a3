"""Which edges meet the conditions of Topping et al.'s Theorem 4."""

import numpy as np
import pandas as pd

from oversquash.curvature._kernels.counting import count, fractions
from oversquash.curvature.measures import MEASURE_TABLE
from oversquash.graph import as_graph
from oversquash.graph.kinds import GraphLike
from oversquash.rewiring._kernels.conditions import check_bounds, is_bottleneck
from oversquash.rewiring.result import Rewiring
from oversquash.rewiring.sdrf import SDRF

NEAR_GREEDY = 25_000.0


def conditions(
    max_degree: np.ndarray, triangles: np.ndarray, gamma: np.ndarray, top: np.ndarray, bottom: np.ndarray
) -> pd.DataFrame:
    """Check the three inequalities for edges whose BFc is ``top / bottom``."""
    top, bottom, triangles, gamma = (np.array(a, np.int64) for a in (top, bottom, triangles, gamma))
    triangles_ok, gamma_ok = bounds = np.empty((2, len(top)), bool)
    check_bounds(top, bottom, triangles, gamma, bounds)
    # δ < 1/√(max degree) is squared, which takes Python's unbounded integers. It can hold only if δ < 1.
    degree_ok = top + 2 * bottom < bottom
    p, q = (top + 2 * bottom)[degree_ok].astype(object), bottom[degree_ok].astype(object)
    degree_ok[degree_ok] = p * p * max_degree[degree_ok] < q * q
    return pd.DataFrame(
        {
            "max_degree": max_degree.astype(np.int64),
            "triangles": triangles,
            "gamma_max": gamma,
            "delta": (top + 2 * bottom) / bottom,
            "condition_2": degree_ok & gamma_ok,
            "condition_2b": triangles_ok & gamma_ok,
            "fails_degree": ~degree_ok,
            "fails_triangles": ~triangles_ok,
            "fails_gamma": ~gamma_ok,
            "no_cycles": (triangles == 0) & (gamma == 0),
        }
    )


def conditions_of_steps(run: Rewiring) -> pd.DataFrame:
    """Check the edges that a run of SDRF with BFc selected, as they were before each step."""
    steps = run.record
    max_degree = np.maximum(steps["d_source"], steps["d_target"])
    return conditions(
        max_degree, steps["triangles"], steps["gamma"], steps["numerator"], steps["denominator"]
    )


def is_covered(census: pd.DataFrame) -> pd.Series:
    """Mark the rows of an audit or a census in which Theorem 4 finds a bottleneck."""
    return is_bottleneck(census.delta, census.condition_2b)


def audit_theorem4(
    graph: GraphLike,
    steps: int,
    *,
    tau: float = NEAR_GREEDY,
    removal_bound: float | None = None,
    seed: int = 0,
) -> pd.DataFrame:
    """Run SDRF with BFc, and check each edge that it selects against the conditions of Theorem 4.

    With δ = BFc + 2 before the step, condition 2 is δ < 1/√(max degree) and δ < 1/γ_max. Condition 2b, of
    [1]_, is δ ≤ 1/triangles and δ < 1/γ_max. A bound of 1/0 is no bound. Comparisons are exact.

    Parameters
    ----------
    graph : graph-like
        Anything that :func:`~oversquash.sdrf` takes.
    steps : int
        The most steps to take.
    tau : float, default 25000
        As for :func:`~oversquash.sdrf`. The defaults, nearly greedy and without removal, are the simplest
        that come close to Table 1 of [1]_, for which no settings are given.
    removal_bound : float, optional
        As for :func:`~oversquash.sdrf`.
    seed : int, default 0
        Seeds the draws.

    Returns
    -------
    pandas.DataFrame
        One row for each step: ``graph`` (for a collection), ``step``, ``source`` and ``target``; the
        quantities ``max_degree``, ``triangles``, ``gamma_max`` and ``delta``; ``condition_2`` and
        ``condition_2b``; which inequality failed, as ``fails_degree``, ``fails_triangles`` and
        ``fails_gamma``; and ``no_cycles``, which marks an edge that meets 2b only because both of its bounds
        are 1/0.

    See Also
    --------
    oversquash.theorem4_census : Checks every edge, without rewiring.
    oversquash.theorem4_tightness : Measures the Jacobians that the theorem bounds.

    Notes
    -----
    Chapter :doc:`7 </book/07-theorem-4>` states the theorem, and audits the benchmarks.

    References
    ----------
    .. [1] F. Tori, V. Holst and V. Ginis (2024). The Effectiveness of Curvature-Based Rewiring and the Role
       of Hyperparameters in GNNs Revisited. Third Learning on Graphs Conference.

    Examples
    --------
    >>> import oversquash as osq
    >>> osq.audit_theorem4(osq.datasets.barbell(16), steps=1)[["delta", "condition_2", "condition_2b"]]
       delta  condition_2  condition_2b
    0   0.25        False          True
    """
    run = Rewiring(graph, SDRF(measure="BFc", steps=steps, tau=tau, removal_bound=removal_bound, seed=seed))
    return run.trace.loc[:, :"target"].join(conditions_of_steps(run))


def theorem4_census(graph: GraphLike) -> pd.DataFrame:
    """Check every edge of a graph, unrewired, against the conditions of Theorem 4.

    Parameters
    ----------
    graph : graph-like
        Anything that :func:`~oversquash.as_graph` takes.

    Returns
    -------
    pandas.DataFrame
        One row for each edge, with the columns of :func:`~oversquash.audit_theorem4` from ``source`` on.

    See Also
    --------
    oversquash.audit_theorem4 : States the conditions, and checks the edges that SDRF selects.

    Notes
    -----
    Chapter :doc:`7 </book/07-theorem-4>` takes this census of the benchmarks.

    Examples
    --------
    Of the edges of two joined cliques, only the bridge has a small δ.

    >>> import oversquash as osq
    >>> census = osq.theorem4_census(osq.datasets.barbell(20))
    >>> census.loc[census.condition_2, ["source", "target", "delta"]]
         source  target  delta
    190      19      20    0.2
    """
    graph, bfc = as_graph(graph), MEASURE_TABLE["BFc"]
    counts = count(graph, bfc)
    max_degree = graph.degrees[graph.edges].max(axis=1)
    checked = conditions(max_degree, counts.triangles, counts.gamma, *fractions(graph, bfc, counts))
    return graph.to_frame().join(checked)
