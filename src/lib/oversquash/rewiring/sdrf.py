"""Stochastic Discrete Ricci Flow, and a variant that goes only where Theorem 4 finds a bottleneck."""

import math
from dataclasses import dataclass

import numpy as np

from oversquash.curvature.measures import MEASURE_TABLE, MEASURES
from oversquash.graph import Graph
from oversquash.rewiring._kernels.flow import flow
from oversquash.rewiring.function import as_function
from oversquash.rewiring.method import Method, Tick
from oversquash.rewiring.options import option

_DEFAULT_TAU = 100.0
_ABOUT_STEPS = "The most steps to take."
_ABOUT_TAU = "How greedy a draw is: 0 draws uniformly among the candidates, and infinity among the best."
_ABOUT_SEED = "Seeds the draws."


def _trace_columns(record: np.ndarray) -> dict[str, np.ndarray]:
    """Show the curvature, and not the counts behind it."""
    return {
        "source": record["source"],
        "target": record["target"],
        "curvature": record["numerator"] / record["denominator"],
        "candidates": record["candidates"],
        "added_source": record["added_source"],
        "added_target": record["added_target"],
        "gain": record["gain"],
        "removed_source": record["removed_source"],
        "removed_target": record["removed_target"],
        "removal_skipped": record["removal_skipped"],
    }


@dataclass(frozen=True, kw_only=True)
class SDRF(Method):
    """Rewire a graph by Stochastic Discrete Ricci Flow (Topping et al., 2022).

    Each step takes the edge i ~ j of lowest curvature, and adds one edge between a node of N(i) ∪ {i} and a
    node of N(j) ∪ {j}, drawn with probability softmax(``tau`` × the gain in the curvature of i ~ j). For
    BFc_3, JLc and AFc_3, which ignore four-cycles, only edges that close a triangle on i ~ j are candidates.
    Then, if the highest curvature before the addition was above ``removal_bound``, that edge is removed,
    unless it is a bridge. The run stops early, with a warning, if a step can change nothing.

    See Also
    --------
    oversquash.rewiring.reference.sdrf : The same steps, written to be read.
    oversquash.audit_theorem4 : Checks whether the selected edges are bottlenecks.
    oversquash.transforms.SDRF : The same as a PyG transform.

    Notes
    -----
    Curvatures are compared exactly. Among equal edges the first in the graph's node order is taken. The same
    seed gives the same result, with any number of threads.

    Chapter :doc:`6 </book/06-sdrf>` follows a run step by step, as [1]_ describes it.

    References
    ----------
    .. [1] F. Tori, V. Holst and V. Ginis (2024). The Effectiveness of Curvature-Based Rewiring and the Role
       of Hyperparameters in GNNs Revisited. Third Learning on Graphs Conference.

    Examples
    --------
    >>> import oversquash as osq
    >>> run = osq.sdrf(osq.datasets.barbell(5), "BFc", steps=3)
    >>> run
    Rewiring(BFc, 3 steps, 3 edges added, 0 removed)
    >>> run.trace[["source", "target", "curvature"]].head(1)
       source  target  curvature
    0       4       5       -1.2
    """

    key = "SDRF"
    measure: str = option("BFc", choices=MEASURES, positional=True, about="The curvature to raise.")
    steps: int = option(about=_ABOUT_STEPS)
    tau: float = option(_DEFAULT_TAU, about=_ABOUT_TAU)
    removal_bound: float | None = option(
        None,
        least=-math.inf,
        about="The highest edge is removed if its curvature is above this bound, C⁺. By default none is.",
    )
    seed: int = option(0, about=_ABOUT_SEED)

    def __post_init__(self) -> None:
        if str(self.measure).upper() == "ORC":
            raise ValueError(f"SDRF cannot use ORC, but borf does. Choose one of: {', '.join(MEASURES)}.")
        super().__post_init__()

    def run(self, graph: Graph, rng: np.random.Generator, tick: Tick) -> np.ndarray:
        """Run the flow."""
        return flow(graph, MEASURE_TABLE[self.measure], self.steps, self.tau, self.removal_bound, rng, tick)

    columns = staticmethod(_trace_columns)


@dataclass(frozen=True, kw_only=True)
class AwareSDRF(Method):
    """Rewire by SDRF with BFc, but only where Theorem 4 says that there is a bottleneck.

    Each step takes the lowest edge among those that meet condition 2b and have δ = BFc + 2 below 1, and
    supports it as :func:`~oversquash.sdrf` does. Such an edge always has a candidate. Nothing is removed.
    The run stops, with a warning, when no such edge is left.

    See Also
    --------
    oversquash.sdrf : Takes the lowest edge, whatever the theorem says of it. The trace is the same.
    oversquash.theorem4_census : Checks the conditions on every edge.

    Notes
    -----
    Chapter :doc:`13 </book/13-when-rewiring-helps>` compares it with the other methods.

    Examples
    --------
    >>> import oversquash as osq
    >>> osq.aware_sdrf([osq.datasets.barbell(8)], steps=50)
    Rewiring(AwareSDRF, stopped after 3 of 50 steps, 3 edges added, 0 removed)
    """

    key = "aware"
    steps: int = option(about=_ABOUT_STEPS)
    tau: float = option(_DEFAULT_TAU, about=_ABOUT_TAU)
    seed: int = option(0, about=_ABOUT_SEED)

    def run(self, graph: Graph, rng: np.random.Generator, tick: Tick) -> np.ndarray:
        """Run the flow on the edges that Theorem 4 covers."""
        return flow(graph, MEASURE_TABLE["BFc"], self.steps, self.tau, None, rng, tick, aware=True)

    columns = staticmethod(_trace_columns)


sdrf = as_function(SDRF, "sdrf")
aware_sdrf = as_function(AwareSDRF, "aware_sdrf")
