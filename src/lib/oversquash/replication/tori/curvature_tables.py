"""The curvature tables of chapters 2, 3 and 5."""

import numpy as np
import pandas as pd

from oversquash.curvature import edge_curvature
from oversquash.datasets import load
from oversquash.graph import Graph, as_graph
from oversquash.replication import design
from oversquash.replication.recipe import Recipe


def distributions(dataset: str, component: str = "paper") -> pd.DataFrame:
    """The distribution of each curvature over the edges, and how the measures correlate."""
    graph = as_graph(load(dataset, component))
    values = pd.DataFrame({measure: edge_curvature(graph, measure).values for measure in design.MEASURES})
    correlations = values.corr("spearman")
    rows = []
    for measure, curvature in values.items():
        # Bins are centred on multiples of 0.1, and the top one takes all that lie above it.
        bins = np.minimum(np.floor(10 * curvature + 20.5 + 1e-9), 40).astype(int)
        row = {
            "measure": measure,
            "edges": len(curvature),
            "mean": curvature.mean(),
            "negative": (curvature < 0).mean(),
            "zero": (curvature == 0).mean(),
            "percentiles": np.percentile(curvature, range(101), method="inverted_cdf").tolist(),
            "histogram": [] if measure.startswith("AFc") else np.bincount(bins, minlength=41).tolist(),
        }
        rows.append(row | correlations[measure].add_prefix("spearman_").to_dict())
    return pd.DataFrame(rows)


def four_cycle_bug(dataset: str, component: str = "paper") -> pd.DataFrame:
    """How often and how far BFc_mod departs from BFc, and whether it changes the lowest edge."""
    data = load(dataset, component)
    graph = as_graph(data)
    right, faulty = (edge_curvature(graph, measure).values for measure in ("BFc", "BFc_mod"))
    error = faulty - right
    wrong = error[error != 0]
    inner = graph.degrees[graph.edges].min(axis=1) > 1
    lowest = [np.argsort(values, kind="stable")[:100] for values in (right, faulty)]
    members = map(as_graph, data) if dataset in design.COLLECTIONS else [graph]
    ranks = np.array([_true_rank_of_faulty_choice(member) for member in members])
    row = {
        "edges": graph.num_edges,
        "leaf_edges": int((~inner).sum()),
        "too_high": int((error > 0).sum()),
        "too_low": int((error < 0).sum()),
        "sign_differs": int((np.sign(right) != np.sign(faulty)).sum()),
        "error_percentiles": np.percentile(wrong, range(101)).tolist(),
        "mean_absolute_error": np.abs(wrong).mean(),
        "spearman": pd.Series(right).corr(pd.Series(faulty), "spearman"),
        "graphs": len(ranks),
        "lowest_changes": int((ranks > 1).sum()),
        "worst_rank": int(ranks.max()),
        "lowest_100_shared": len(np.intersect1d(lowest[0], lowest[1])),
    }
    return pd.DataFrame([row])


def _true_rank_of_faulty_choice(graph: Graph) -> int:
    """Rank BFc_mod's lowest edge by BFc. A tie for the lowest BFc has rank 1."""
    right, faulty = (edge_curvature(graph, measure).values for measure in ("BFc", "BFc_mod"))
    return 1 + int((right < right[faulty.argmin()]).sum())


RECIPES = {
    "curvatures": Recipe(distributions, design.BENCHMARKS),
    "four-cycle-bug": Recipe(four_cycle_bug, design.BENCHMARKS),
}
