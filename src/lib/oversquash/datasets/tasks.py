"""Generated tasks in which one node needs what a distant one holds.

Each is a list of PyG graphs with one class each, as :func:`~oversquash.train_gcn` and
:func:`~oversquash.sweep` take it. ``readout_mask`` marks the target, whose output is the graph's prediction,
and ``source_index`` is the node that holds the answer. Every graph numbers its nodes in a random order of its
own, so that a rewiring cannot find those two through the way it settles ties.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from oversquash._checks import whole
from oversquash.graph import Graph

if TYPE_CHECKING:
    import networkx as nx
    from torch_geometric.data import Data


def _example(
    edges: np.ndarray, x: np.ndarray, source: int, target: int, y: int, rng: np.random.Generator
) -> Data:
    import torch

    new = rng.permutation(len(x))
    data = Graph(new[edges[:, 0]], new[edges[:, 1]], pd.RangeIndex(len(x))).to_pyg()
    data.x = torch.tensor(x[np.argsort(new)], dtype=torch.float)
    data.y = torch.tensor([y])
    data.source_index = torch.tensor([new[source]])
    data.readout_mask = torch.arange(len(x)) == new[target]
    return data


def _transfer(
    shape: nx.Graph, source: int, target: int, graphs: int, classes: int, noise: float, seed: int
) -> list[Data]:
    whole(graphs, "graphs", 1)
    whole(classes, "classes", 2)
    if not noise >= 0:
        raise ValueError(f"noise is a standard deviation, 0 or more, not {noise!r}.")
    edges = np.array(shape.edges)
    rng = np.random.default_rng(seed)
    examples = []
    for y in np.arange(graphs) % classes:
        x = noise * rng.normal(size=(len(shape), classes))
        x[source, y] += 1
        examples.append(_example(edges, x, source, target, int(y), rng))
    return examples


def ring_transfer(
    distance: int = 4,
    *,
    nodes: int | None = None,
    graphs: int = 200,
    classes: int = 5,
    noise: float = 0.05,
    seed: int = 0,
) -> list[Data]:
    """Generate rings on which a target must output the class that a distant source holds.

    Parameters
    ----------
    distance : int, default 4
        The dial: the number of hops from the source to the target.
    nodes : int, optional
        The length of the ring. By default the two face each other.
    graphs : int, default 200
        The number of graphs.
    classes : int, default 5
        Graph ``n`` has the class ``n % classes``. Its source's features are that class, one-hot, and all
        other nodes have zeros.
    noise : float, default 0.05
        The standard deviation of normal noise that is then added to every feature of every node. Without it
        there are only ``classes`` different graphs, and a test set repeats the training set.
    seed : int, default 0
        The same seed gives the same graphs.

    Returns
    -------
    list of torch_geometric.data.Data
        Graphs with one class ``y`` each. ``readout_mask`` marks the target, and ``source_index`` is the node
        that holds the answer.

    See Also
    --------
    oversquash.datasets.lollipop_transfer : The same task, with a clique around the target.
    oversquash.datasets.barbell_transfer : The same task, across a bottleneck.

    Notes
    -----
    Chapter :doc:`13 </book/13-when-rewiring-helps>` turns the dial, and sees where rewiring helps.

    Examples
    --------
    >>> import networkx as nx
    >>> import oversquash as osq
    >>> from oversquash.datasets import ring_transfer
    >>> data = ring_transfer(distance=3, graphs=10)[0]
    >>> G = osq.as_graph(data).to_networkx()
    >>> source, target = data.source_index.item(), data.readout_mask.nonzero().item()
    >>> len(G), nx.shortest_path_length(G, source, target)
    (6, 3)
    """
    import networkx as nx

    fewest = max(2 * whole(distance, "distance", 1), 3)
    nodes = fewest if nodes is None else whole(nodes, "nodes", fewest)
    return _transfer(nx.cycle_graph(nodes), 0, distance, graphs, classes, noise, seed)


def lollipop_transfer(
    distance: int = 4,
    *,
    clique: int = 6,
    graphs: int = 200,
    classes: int = 5,
    noise: float = 0.05,
    seed: int = 0,
) -> list[Data]:
    """Generate cliques with a tail, whose tip holds the class that a target in the clique must output.

    Parameters
    ----------
    distance : int, default 4
        The dial: the number of hops from the source to the target, 2 or more.
    clique : int, default 6
        The number of nodes in the clique.
    graphs : int, default 200
        The number of graphs.
    classes : int, default 5
        Graph ``n`` has the class ``n % classes``. Its source's features are that class, one-hot, and all
        other nodes have zeros.
    noise : float, default 0.05
        The standard deviation of normal noise that is then added to every feature of every node. Without it
        there are only ``classes`` different graphs, and a test set repeats the training set.
    seed : int, default 0
        The same seed gives the same graphs.

    Returns
    -------
    list of torch_geometric.data.Data
        Graphs with one class ``y`` each. ``readout_mask`` marks the target, and ``source_index`` is the node
        that holds the answer.

    See Also
    --------
    oversquash.datasets.ring_transfer : The same task, on a ring.

    Notes
    -----
    Chapter :doc:`13 </book/13-when-rewiring-helps>` turns the dial, and sees where rewiring helps.

    Examples
    --------
    >>> import networkx as nx
    >>> import oversquash as osq
    >>> from oversquash.datasets import lollipop_transfer
    >>> data = lollipop_transfer(distance=5, graphs=10)[0]
    >>> G = osq.as_graph(data).to_networkx()
    >>> source, target = data.source_index.item(), data.readout_mask.nonzero().item()
    >>> G.degree[source], nx.shortest_path_length(G, source, target)
    (1, 5)
    """
    import networkx as nx

    whole(distance, "distance", 2)
    whole(clique, "clique", 2)
    shape = nx.lollipop_graph(clique, distance - 1)
    return _transfer(shape, len(shape) - 1, 0, graphs, classes, noise, seed)


def barbell_transfer(
    bridges: int = 1,
    *,
    clique: int = 8,
    graphs: int = 200,
    classes: int = 5,
    noise: float = 0.05,
    seed: int = 0,
) -> list[Data]:
    """Generate pairs of cliques, with the source in one and the target in the other, three hops apart.

    Parameters
    ----------
    bridges : int, default 1
        The dial: the number of edges between the cliques. No two have a common end.
    clique : int, default 8
        The number of nodes in each clique, which must be more than ``bridges``.
    graphs : int, default 200
        The number of graphs.
    classes : int, default 5
        Graph ``n`` has the class ``n % classes``. Its source's features are that class, one-hot, and all
        other nodes have zeros.
    noise : float, default 0.05
        The standard deviation of normal noise that is then added to every feature of every node. Without it
        there are only ``classes`` different graphs, and a test set repeats the training set.
    seed : int, default 0
        The same seed gives the same graphs.

    Returns
    -------
    list of torch_geometric.data.Data
        Graphs with one class ``y`` each. ``readout_mask`` marks the target, and ``source_index`` is the node
        that holds the answer.

    See Also
    --------
    oversquash.datasets.ring_transfer : The same task, with the distance as its dial.

    Notes
    -----
    Chapter :doc:`13 </book/13-when-rewiring-helps>` turns the dial, and sees where rewiring helps.

    Examples
    --------
    >>> import networkx as nx
    >>> import oversquash as osq
    >>> from oversquash.datasets import barbell_transfer
    >>> data = barbell_transfer(bridges=2, graphs=10)[0]
    >>> G = osq.as_graph(data).to_networkx()
    >>> source, target = data.source_index.item(), data.readout_mask.nonzero().item()
    >>> nx.edge_connectivity(G, source, target)
    2
    """
    import networkx as nx

    whole(bridges, "bridges", 1)
    whole(clique, "clique", bridges + 1)
    shape = nx.disjoint_union(nx.complete_graph(clique), nx.complete_graph(clique))
    shape.add_edges_from((node, clique + node) for node in range(1, bridges + 1))
    return _transfer(shape, 0, clique, graphs, classes, noise, seed)


def neighbors_match(depth: int = 2, *, graphs: int = 400, seed: int = 0) -> list[Data]:
    """Generate Alon and Yahav's Tree-NeighborsMatch, on binary trees.

    Each leaf holds a key and a class, both one-hot and both different from every other leaf's. The root holds
    one key, and must output the class of the leaf that has it. Keys and classes are dealt afresh in every
    tree. Shallow trees allow few different deals, so examples can repeat.

    Parameters
    ----------
    depth : int, default 2
        The dial: the depth of the trees. There are ``2**depth`` leaves, keys and classes.
    graphs : int, default 400
        The number of trees.
    seed : int, default 0
        The same seed gives the same trees.

    Returns
    -------
    list of torch_geometric.data.Data
        Graphs with one class ``y`` each. ``readout_mask`` marks the target, and ``source_index`` is the node
        that holds the answer.

    See Also
    --------
    oversquash.datasets.ring_transfer : A task in which only one distant node matters.

    Notes
    -----
    Chapter :doc:`13 </book/13-when-rewiring-helps>` finds that new edges do harm on this task.

    Examples
    --------
    The root and the source share a key, and the source's class is the answer.

    >>> from oversquash.datasets import neighbors_match
    >>> data = neighbors_match(depth=2, graphs=10)[3]
    >>> keys, classes = data.x.split(4, dim=1)
    >>> keys[data.readout_mask].equal(keys[data.source_index])
    True
    >>> classes[data.source_index].argmax().item(), data.y.item()
    (3, 3)
    """
    import networkx as nx

    count = 2 ** whole(depth, "depth", 1)  # of the leaves, the keys and the classes
    whole(graphs, "graphs", 1)
    edges = np.array(nx.balanced_tree(2, depth).edges)
    leaves = np.arange(count - 1, 2 * count - 1)
    rng = np.random.default_rng(seed)
    examples = []
    for y in np.arange(graphs) % count:
        keys = rng.permutation(count)
        classes = rng.permutation(count)
        asked = np.argmax(classes == y)
        # The first half of a node's features is its key, and the second half its class.
        x = np.zeros((2 * count - 1, 2 * count))
        x[leaves, keys] = 1
        x[leaves, count + classes] = 1
        x[0, keys[asked]] = 1
        examples.append(_example(edges, x, leaves[asked], 0, y, rng))
    return examples
