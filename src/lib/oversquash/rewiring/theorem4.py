"""Which edges meet the conditions of Topping et al.'s Theorem 4."""

from typing import Any

import numpy as np
import pandas as pd

from oversquash.curvature._kernels.counting import count, fractions
from oversquash.curvature.formulas import BFC
from oversquash.graph import as_graph
from oversquash.rewiring.result import Rewiring, Settings

NEAR_GREEDY = 25_000.0


def conditions(
    max_degree: np.ndarray, triangles: np.ndarray, gamma: np.ndarray, top: np.ndarray, bottom: np.ndarray
) -> pd.DataFrame:
    """Check the three inequalities for edges whose BFc is ``top / bottom``."""
    # δ = p / q, in Python's unbounded integers: equality occurs, so floats will not do.
    p, q = (top + 2 * bottom).astype(object), bottom.astype(object)
    degree_ok, triangles_ok, gamma_ok = p * p * max_degree < q * q, p * triangles <= q, p * gamma < q
    return pd.DataFrame(
        {
            "max_degree": max_degree.astype(np.int64),
            "triangles": triangles.astype(np.int64),
            "gamma_max": gamma.astype(np.int64),
            "delta": (top + 2 * bottom) / bottom,
            "condition_2": degree_ok & gamma_ok,
            "condition_2b": triangles_ok & gamma_ok,
            "fails_degree": ~degree_ok,
            "fails_triangles": ~triangles_ok,
            "fails_gamma": ~gamma_ok,
            "no_cycles": (triangles == 0) & (gamma == 0),
        }
    )


def audit_theorem4(
    graph: Any, steps: int, *, tau: float = NEAR_GREEDY, removal_bound: float | None = None, seed: int = 0
) -> pd.DataFrame:
    """Run SDRF with BFc, and check each edge that it selects against the conditions of Theorem 4.

    With δ = BFc + 2 before the step, condition 2 is δ < 1/√(max degree) and δ < 1/γ_max. Condition 2b, of
    Tori et al., is δ ≤ 1/triangles and δ < 1/γ_max. A bound of 1/0 is no bound. Comparisons are exact.

    Parameters
    ----------
    graph, steps, tau, removal_bound, seed
        As for :func:`~oversquash.sdrf`. The defaults, nearly greedy and without removal, are the simplest
        that come close to Tori et al.'s Table 1, for which they give no settings.

    Returns
    -------
    pandas.DataFrame
        One row for each step: ``graph`` (for a collection), ``step``, ``source`` and ``target``; the
        quantities ``max_degree``, ``triangles``, ``gamma_max`` and ``delta``; ``condition_2`` and
        ``condition_2b``; which inequality failed, as ``fails_degree``, ``fails_triangles`` and
        ``fails_gamma``; and ``no_cycles``, which marks an edge that meets 2b only because both of its bounds
        are 1/0.

    Examples
    --------
    >>> from oversquash.datasets import barbell
    >>> audit_theorem4(barbell(16), steps=1)[["delta", "condition_2", "condition_2b"]]
       delta  condition_2  condition_2b
    0   0.25        False          True
    """
    run = Rewiring(graph, Settings("BFc", steps, tau, removal_bound, seed))
    r = run.record
    max_degree = np.maximum(r["d_source"], r["d_target"])
    checked = conditions(max_degree, r["triangles"], r["gamma"], r["numerator"], r["denominator"])
    return run.trace.loc[:, :"target"].join(checked)


def theorem4_census(graph: Any) -> pd.DataFrame:
    """Check every edge of a graph, unrewired. The columns are those of :func:`~oversquash.audit_theorem4`."""
    graph = as_graph(graph)
    counts = count(graph, BFC)
    max_degree = graph.degrees[graph.edges].max(axis=1)
    checked = conditions(max_degree, counts.triangles, counts.gamma, *fractions(graph, BFC, counts))
    return graph.to_frame().join(checked)


def is_covered(census: pd.DataFrame) -> pd.Series:
    """Mark the rows of an audit or a census in which Theorem 4 finds a bottleneck."""
    return census.condition_2b & (census.delta < 1)
