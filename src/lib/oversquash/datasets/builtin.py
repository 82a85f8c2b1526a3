"""Graphs that need no download."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from oversquash.graph import Graph

if TYPE_CHECKING:
    import networkx as nx
    from torch_geometric.data import Data


def sample_graph() -> nx.Graph:
    """Return a seven-node graph whose edge 0 ~ 1 exposes the faulty count.

    It is a reconstruction of Tori et al.'s Figure 2, from the values that they state.
    Each node has a ``pos`` attribute for drawing.
    """
    import networkx as nx

    edges = [(0, 1), (0, 2), (0, 3), (0, 4), (0, 6), (1, 5), (1, 6), (2, 5), (3, 5), (4, 6)]
    positions = [(0, 0), (2, 0), (-0.2, 1.9), (0.75, 1.0), (-0.9, -1.2), (2, 1.9), (1, -1.2)]
    graph = nx.Graph()
    graph.add_nodes_from((node, {"pos": position}) for node, position in enumerate(positions))
    graph.add_edges_from(edges)
    return graph


def tree(depth: int = 4, branching: int = 2) -> nx.Graph:
    """Return a complete tree, rooted at node 0 and numbered level by level, with ``pos`` for drawing."""
    import networkx as nx

    graph = nx.balanced_tree(branching, depth)
    for level, nodes in enumerate(nx.bfs_layers(graph, 0)):
        for rank, node in enumerate(sorted(nodes)):
            graph.nodes[node]["pos"] = (2.5 * depth * (rank + 0.5) / len(nodes), -level)
    return graph


def barbell(clique: int = 6, between: int = 0) -> nx.Graph:
    """Return two cliques joined by a path with ``between`` inner nodes, with ``pos`` for drawing.

    Nodes are numbered from left to right, so the path leaves the first clique at node ``clique - 1``.
    """
    import networkx as nx

    graph = nx.barbell_graph(clique, between)
    offset = 1 + 0.6 * (between + 1)
    for rank in range(clique):
        angle = 2 * np.pi * (rank + 1) / clique
        x, y = float(np.cos(angle)) - offset, float(np.sin(angle))
        graph.nodes[rank]["pos"], graph.nodes[len(graph) - 1 - rank]["pos"] = (x, y), (-x, y)
    for rank in range(between):
        graph.nodes[clique + rank]["pos"] = (1 - offset + 1.2 * (rank + 1), 0.0)
    return graph


def karate_club() -> nx.Graph:
    """Return Zachary's karate club, from NetworkX."""
    import networkx as nx

    return nx.karate_club_graph()


def les_miserables() -> nx.Graph:
    """Return the network of characters who appear together in *Les Misérables*, from NetworkX."""
    import networkx as nx

    return nx.les_miserables_graph()


def planted_partition(
    nodes: int = 300,
    classes: int = 3,
    *,
    degree: float = 6.0,
    homophily: float = 0.8,
    features: int = 16,
    noise: float = 2.0,
    seed: int = 0,
) -> Data:
    """Generate a PyG graph with features and labels.

    Parameters
    ----------
    nodes, classes
        Node ``v`` is in class ``v % classes``.
    degree
        The mean degree, before repeated edges and self-loops are dropped.
    homophily
        The chance that an edge stays inside a class.
    features, noise
        Each class has a standard normal centre with this many features. A node adds normal noise with this
        standard deviation.
    seed
        The same seed gives the same graph.
    """
    import torch

    if not 2 <= classes <= nodes or not 0 <= homophily <= 1:
        raise ValueError("A planted partition needs 2 <= classes <= nodes and 0 <= homophily <= 1.")
    rng = np.random.default_rng(seed)
    y = np.arange(nodes) % classes
    sources = rng.integers(nodes, size=round(nodes * degree / 2))
    shift = np.where(rng.random(len(sources)) < homophily, 0, rng.integers(1, classes, len(sources)))
    wanted = (y[sources] + shift) % classes
    targets = wanted + classes * rng.integers(np.bincount(y)[wanted])
    x = rng.normal(size=(classes, features))[y] + noise * rng.normal(size=(nodes, features))
    data = Graph(sources, targets, pd.RangeIndex(nodes)).to_pyg()
    data.x, data.y = torch.tensor(x, dtype=torch.float), torch.tensor(y)
    return data
