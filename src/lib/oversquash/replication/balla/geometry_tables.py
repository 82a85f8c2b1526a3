"""The tables of chapter 10."""

import numpy as np
import pandas as pd

from oversquash.curvature import edge_curvature
from oversquash.datasets import load
from oversquash.diagnostics import four_point_sample, hyperbolicity, sectional_curvature
from oversquash.diagnostics.sectional import central_range
from oversquash.graph import Graph, as_graph
from oversquash.graph.traversal import blocks, diameter
from oversquash.replication import design
from oversquash.replication.recipe import Recipe


def gromov(
    dataset: str, budget: float = 1e10, samples: int = 50_000, repeats: int = 20, seed: int = 0
) -> pd.DataFrame:
    """Gromov's hyperbolicity by pruned search, and as HGCN's script estimates it from samples."""
    graph = as_graph(load(dataset))
    found = hyperbolicity(graph, budget=budget)
    deltas = four_point_sample(graph, samples * repeats, seed=seed)
    row = {
        "nodes": graph.num_nodes,
        "edges": graph.num_edges,
        "largest_block": blocks(graph)[1].max(),
        "diameter": diameter(graph),
        "lower": found.lower,
        "upper": found.upper,
        "witness": " ".join(map(str, found.witness or ())),
        "sampled": np.nanmax(deltas.reshape(repeats, samples), axis=1).tolist(),
        "sampled_mean": np.nanmean(deltas),
        # How many of the quadruples have δ = 0, 1/2, 1, ...
        "histogram": np.bincount((2 * deltas[~np.isnan(deltas)]).astype(int)).tolist(),
    }
    return pd.DataFrame([row])


def sectional(dataset: str, tail: float = 0.05) -> pd.DataFrame:
    """The exact sectional curvature of the nodes, the range (k, K) that it suggests, and its tie to BFc."""
    graph = as_graph(load(dataset))
    nodes = pd.DataFrame(
        {
            "sectional": sectional_curvature(graph, anchors=graph.num_nodes),
            "BFc": _node_means(graph, edge_curvature(graph, "BFc").values),
            "degree": graph.degrees,
        }
    ).dropna()
    k, K = central_range(nodes.sectional, tail)
    # Rounding keeps equal values tied, whatever the order in which their terms were added.
    nodes = nodes.round(9)
    correlations = nodes.corr("spearman").sectional
    groups = nodes.groupby(pd.qcut(nodes.BFc, 10, duplicates="drop"), observed=True)
    row = {
        "nodes": len(nodes),
        "k": k,
        "K": K,
        "mean": nodes.sectional.mean(),
        "negative": (nodes.sectional < 0).mean(),
        "positive": (nodes.sectional > 0).mean(),
        "percentiles": np.percentile(nodes.sectional, range(101)).tolist(),
        "BFc_negative": (nodes.BFc < 0).mean(),
        "BFc_positive": (nodes.BFc > 0).mean(),
        "spearman_BFc": correlations.BFc,
        "spearman_degree": correlations.degree,
        # Nodes are grouped by the deciles of their edges' mean BFc.
        "group_BFc": groups.BFc.median().tolist(),
        "group_low": groups.sectional.quantile(0.25).tolist(),
        "group_median": groups.sectional.median().tolist(),
        "group_high": groups.sectional.quantile(0.75).tolist(),
    }
    return pd.DataFrame([row])


def _node_means(graph: Graph, values: np.ndarray) -> np.ndarray:
    return np.bincount(graph.edges.ravel(), np.repeat(values, 2), graph.num_nodes) / graph.degrees.clip(1)


RECIPES = {
    "hyperbolicity": Recipe(gromov, design.BALLA_BENCHMARKS),
    "sectional": Recipe(sectional, design.BALLA_BENCHMARKS),
}
