"""Graphs that need no download."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from oversquash._checks import whole
from oversquash.graph import Graph

if TYPE_CHECKING:
    import networkx as nx
    from torch_geometric.data import Data


def sample_graph() -> nx.Graph:
    """Return a seven-node graph whose edge 0 ~ 1 exposes the faulty count of four-cycles.

    It is a reconstruction of Figure 2 of Tori et al. [1]_, from the values that they state.

    Returns
    -------
    networkx.Graph
        The nodes 0 to 6, each with a ``pos`` attribute for drawing.

    See Also
    --------
    oversquash.curvature.reference.bfc_mod : The curvature with the faulty count.

    Notes
    -----
    Chapter :doc:`3 </book/03-four-cycle-bug>` works through this graph by hand.

    References
    ----------
    .. [1] Tori, Holst and Ginis, "The Effectiveness of Curvature-Based Rewiring and the Role of
       Hyperparameters in GNNs Revisited", Learning on Graphs, 2024.

    Examples
    --------
    >>> import oversquash as osq
    >>> from oversquash.datasets import sample_graph
    >>> G = sample_graph()
    >>> print(osq.edge_curvature(G, "BFc").exact(0, 1))
    1/10
    >>> print(osq.edge_curvature(G, "BFc_mod").exact(0, 1))
    2/25
    """
    import networkx as nx

    edges = [(0, 1), (0, 2), (0, 3), (0, 4), (0, 6), (1, 5), (1, 6), (2, 5), (3, 5), (4, 6)]
    positions = [(0, 0), (2, 0), (-0.2, 1.9), (0.75, 1.0), (-0.9, -1.2), (2, 1.9), (1, -1.2)]
    graph = nx.Graph()
    graph.add_nodes_from((node, {"pos": position}) for node, position in enumerate(positions))
    graph.add_edges_from(edges)
    return graph


def tree(depth: int = 4, branching: int = 2) -> nx.Graph:
    """Return a complete tree, rooted at node 0 and numbered level by level.

    Parameters
    ----------
    depth : int, default 4
        The number of edges from the root to a leaf.
    branching : int, default 2
        The number of children of each node that is not a leaf.

    Returns
    -------
    networkx.Graph
        The tree. Each node has a ``pos`` attribute for drawing.

    See Also
    --------
    oversquash.datasets.barbell : A graph with one bottleneck.
    oversquash.datasets.neighbors_match : A task on binary trees.

    Notes
    -----
    Chapter :doc:`1 </book/01-over-squashing>` shows how fast a leaf's influence on the root fades with the
    depth.

    Examples
    --------
    >>> from oversquash.datasets import tree
    >>> list(tree(depth=2).edges)
    [(0, 1), (0, 2), (1, 3), (1, 4), (2, 5), (2, 6)]
    """
    import networkx as nx

    graph = nx.balanced_tree(whole(branching, "branching", 1), whole(depth, "depth"))
    for level, nodes in enumerate(nx.bfs_layers(graph, 0)):
        for rank, node in enumerate(sorted(nodes)):
            graph.nodes[node]["pos"] = (2.5 * depth * (rank + 0.5) / len(nodes), -level)
    return graph


def barbell(clique: int = 6, between: int = 0) -> nx.Graph:
    """Return two cliques joined by a path.

    Nodes are numbered from left to right, so the path leaves the first clique at node ``clique - 1``.

    Parameters
    ----------
    clique : int, default 6
        The number of nodes in each clique.
    between : int, default 0
        The number of inner nodes of the path. With none, the path is a single edge.

    Returns
    -------
    networkx.Graph
        The barbell. Each node has a ``pos`` attribute for drawing.

    See Also
    --------
    oversquash.datasets.barbell_transfer : A task on such graphs.

    Notes
    -----
    Chapter :doc:`1 </book/01-over-squashing>` introduces bottlenecks with this graph.

    Examples
    --------
    The bridge has the lowest curvature.

    >>> import oversquash as osq
    >>> from oversquash.datasets import barbell
    >>> k = osq.edge_curvature(barbell(4))
    >>> k.edges[k.values.argmin()]
    (3, 4)
    """
    import networkx as nx

    graph = nx.barbell_graph(whole(clique, "clique", 2), whole(between, "between"))
    offset = 1 + 0.6 * (between + 1)
    for rank in range(clique):
        angle = 2 * np.pi * (rank + 1) / clique
        x, y = float(np.cos(angle)) - offset, float(np.sin(angle))
        graph.nodes[rank]["pos"] = (x, y)
        graph.nodes[len(graph) - 1 - rank]["pos"] = (-x, y)
    for rank in range(between):
        graph.nodes[clique + rank]["pos"] = (1 - offset + 1.2 * (rank + 1), 0.0)
    return graph


def karate_club() -> nx.Graph:
    """Return Zachary's karate club, from NetworkX.

    Returns
    -------
    networkx.Graph
        The 34 members. A node's ``club`` attribute says which side it took when the club split.

    See Also
    --------
    oversquash.datasets.les_miserables : A larger social network.

    Notes
    -----
    Chapter :doc:`2 </book/02-six-curvatures>` draws it in each of the six curvatures.

    Examples
    --------
    >>> from oversquash.datasets import karate_club
    >>> G = karate_club()
    >>> G.nodes[0]["club"], G.nodes[33]["club"]
    ('Mr. Hi', 'Officer')
    """
    import networkx as nx

    return nx.karate_club_graph()


def les_miserables() -> nx.Graph:
    """Return the network of characters who appear together in *Les Misérables*, from NetworkX.

    Returns
    -------
    networkx.Graph
        The 77 characters, by name.

    See Also
    --------
    oversquash.datasets.karate_club : A smaller social network.

    Notes
    -----
    Chapter :doc:`2 </book/02-six-curvatures>` measures its curvature.

    Examples
    --------
    >>> from oversquash.datasets import les_miserables
    >>> G = les_miserables()
    >>> max(G, key=G.degree)
    'Valjean'
    """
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
    """Generate a PyG graph with features and classes.

    Parameters
    ----------
    nodes : int, default 300
        The number of nodes.
    classes : int, default 3
        The number of classes. Node ``v`` is in class ``v % classes``.
    degree : float, default 6.0
        The mean degree, before repeated edges and self-loops are dropped.
    homophily : float, default 0.8
        The chance that an edge stays inside a class.
    features : int, default 16
        The number of features. Each class has a standard normal centre with this many.
    noise : float, default 2.0
        The standard deviation of the normal noise that a node adds to its class's centre.
    seed : int, default 0
        The same seed gives the same graph.

    Returns
    -------
    torch_geometric.data.Data
        An undirected graph with ``x``, ``y`` and ``edge_index``.

    See Also
    --------
    oversquash.homophily : Measure a graph's homophily.
    oversquash.train_gcn : Train on such a graph.

    Notes
    -----
    Chapter :doc:`8 </book/08-distributions>` runs a small sweep on it.

    Examples
    --------
    >>> import oversquash as osq
    >>> from oversquash.datasets import planted_partition
    >>> data = planted_partition(nodes=100, homophily=1.0)
    >>> tuple(data.x.shape)
    (100, 16)
    >>> osq.homophily(data)
    1.0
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
