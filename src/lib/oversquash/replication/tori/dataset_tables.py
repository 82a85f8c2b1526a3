"""The data set table of chapter 5."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from oversquash.datasets import component_nodes, homophily, load
from oversquash.graph import as_graph
from oversquash.replication import design
from oversquash.replication.recipe import Recipe

if TYPE_CHECKING:
    from torch_geometric.data import Data


def statistics(dataset: str) -> pd.DataFrame:
    """Sizes, classes and homophily of each benchmark under each component rule."""
    import torch

    published = load(dataset, directed=True)
    rows = []
    for rule in design.COMPONENTS:
        if isinstance(published, list):  # a collection is kept whole
            rows.append(_describe(published, published))
        else:
            kept = published.subgraph(torch.tensor(component_nodes(published, rule)))
            rows.append(_describe([kept], [published]))
    return pd.DataFrame(rows, pd.Index(design.COMPONENTS, name="component")).reset_index()


def _describe(kept: list[Data], published: list[Data]) -> dict[str, object]:
    from scipy.sparse.csgraph import connected_components

    graph = as_graph(kept)
    arcs = np.concatenate([data.edge_index for data in kept], axis=1)
    loops = int((arcs[0] == arcs[1]).sum())
    row: dict[str, object] = {
        "graphs": len(kept),
        "nodes": graph.num_nodes,
        "arcs": arcs.shape[1],
        "self_loops": loops,
        "edges": graph.num_edges,
        "directed": arcs.shape[1] - loops != 2 * graph.num_edges,
        "components": connected_components(graph.to_scipy())[0],
        "leaves": int((graph.degrees == 1).sum()),
        "max_degree": int(graph.degrees.max()),
        "features": kept[0].num_features,
    }
    if kept[0].y is None:
        return row | {"classes": 0, "class_sizes": [], "homophily": np.nan}
    y = np.concatenate([data.y for data in kept])
    sizes = np.bincount(y, minlength=1 + max(int(data.y.max()) for data in published))
    return row | {
        "classes": np.count_nonzero(sizes),
        "class_sizes": sizes.tolist(),
        "homophily": homophily(graph, y) if len(kept) == 1 else np.nan,
    }


RECIPES = {"datasets": Recipe(statistics, design.BENCHMARKS)}
