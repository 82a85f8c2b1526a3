"""The graph type that every kernel works on."""

from __future__ import annotations

from collections.abc import Hashable
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from oversquash._jit import kernel

if TYPE_CHECKING:
    import networkx as nx
    from scipy.sparse import csr_array
    from torch_geometric.data import Data


@kernel
def _fill_rows(edges: np.ndarray, free: np.ndarray, indices: np.ndarray, edge_ids: np.ndarray) -> None:
    # The edges are sorted, so every row comes out sorted too.
    for edge in range(len(edges)):
        for end in range(2):
            node = edges[edge, end]
            indices[free[node]] = edges[edge, 1 - end]
            edge_ids[free[node]] = edge
            free[node] += 1


def pair_keys(sources: ArrayLike, targets: ArrayLike) -> np.ndarray:
    """Pack unordered pairs of node positions into integers that sort as the pairs do."""
    keys = np.minimum(sources, targets).astype(np.int64, copy=False)
    keys <<= 32
    keys |= np.maximum(sources, targets).astype(np.int64, copy=False)
    return keys


class Graph:
    """An immutable, undirected graph without weights, self-loops or repeated edges.

    Build one with :func:`~oversquash.as_graph`. Memory is linear in the nodes and edges. Arrays refer to a
    node by its *position* in ``labels``.

    Parameters
    ----------
    sources, targets : numpy.ndarray
        The positions of each edge's two ends, in any order. Self-loops and repeats are dropped.
    labels : pandas.Index
        The name of each node.

    Attributes
    ----------
    labels : pandas.Index
        The caller's node labels.
    edges : numpy.ndarray
        One row ``(u, v)`` of positions for each edge, with ``u < v``, sorted.
    indptr : numpy.ndarray
        Where each node's neighbours start in ``indices``.
    indices : numpy.ndarray
        Node ``u`` has the sorted neighbours ``indices[indptr[u]:indptr[u + 1]]``.
    edge_ids : numpy.ndarray
        For each entry of ``indices``, its row in ``edges``.
    degrees : numpy.ndarray
        The number of neighbours of each node.

    See Also
    --------
    oversquash.as_graph : Makes one from any kind of graph.

    Notes
    -----
    ``indptr`` and ``indices`` are the adjacency matrix in compressed sparse rows. Chapter
    :doc:`4 </book/04-kernels>` shows how a kernel counts on them.

    Examples
    --------
    >>> import oversquash as osq
    >>> graph = osq.as_graph([("a", "b"), ("b", "c"), ("b", "d")])
    >>> graph.degrees.tolist()
    [1, 3, 1, 1]
    >>> b = graph.position("b")
    >>> neighbours = graph.indices[graph.indptr[b] : graph.indptr[b + 1]]
    >>> graph.labels[neighbours].tolist()
    ['a', 'c', 'd']
    """

    def __init__(self, sources: np.ndarray, targets: np.ndarray, labels: pd.Index) -> None:
        n = len(labels)
        if len(sources):
            for position in (min(sources.min(), targets.min()), max(sources.max(), targets.max())):
                if not 0 <= position < n:
                    raise ValueError(f"An edge names node {position}, but the graph has {n} nodes.")
        keys = pair_keys(sources, targets)[sources != targets]
        keys.sort()
        first = np.ones(len(keys), bool)
        first[1:] = keys[1:] != keys[:-1]
        keys = keys[first]
        if max(n, 2 * len(keys)) >= 2**31:
            raise ValueError("A graph must have fewer than 2**31 nodes and 2**30 edges.")

        self.labels = labels
        self.edges = np.empty((len(keys), 2), np.int32)
        self.edges[:, 0], self.edges[:, 1] = keys >> 32, keys & 0xFFFFFFFF
        self.degrees = np.bincount(self.edges.ravel(), minlength=n)
        self.indptr = np.zeros(n + 1, np.int32)
        np.cumsum(self.degrees, out=self.indptr[1:])
        self.indices = np.empty(2 * len(keys), np.int32)
        self.edge_ids = np.empty(2 * len(keys), np.int32)
        _fill_rows(self.edges, self.indptr.copy(), self.indices, self.edge_ids)
        # Kernels do not check bounds, so an edited array could crash them.
        for array in (self.edges, self.degrees, self.indptr, self.indices, self.edge_ids):
            array.flags.writeable = False

    @classmethod
    def from_labels(cls, ends: np.ndarray) -> Graph:
        """Build a graph from the labels of its edges' ends.

        Parameters
        ----------
        ends : numpy.ndarray
            One row of two labels for each edge.

        Returns
        -------
        Graph
            Its nodes are in the order in which they first appear.
        """
        positions, labels = pd.factorize(ends.ravel())
        if (positions < 0).any():
            raise ValueError(f"Edge {np.argmax(positions < 0) // 2} of the edge list has a missing end.")
        return cls(positions[::2], positions[1::2], pd.Index(labels, dtype=labels.dtype))

    @property
    def num_nodes(self) -> int:
        """The number of nodes, isolated ones included."""
        return len(self.labels)

    @property
    def num_edges(self) -> int:
        """The number of undirected edges."""
        return len(self.edges)

    def __repr__(self) -> str:
        return f"Graph({self.num_nodes} nodes, {self.num_edges} edges)"

    @cached_property
    def _positions(self) -> dict[Hashable, int]:
        return {label: position for position, label in enumerate(self.labels)}

    def position(self, label: Hashable) -> int:
        """Return the position of the node with this label.

        Parameters
        ----------
        label : hashable
            A node's label.

        Returns
        -------
        int
            Its place in ``labels``.

        Raises
        ------
        KeyError
            If the graph has no such node.
        """
        if label not in self._positions:
            raise KeyError(f"The graph has no node {label!r}.")
        return self._positions[label]

    def edge_id(self, u: Hashable, v: Hashable) -> int:
        """Find the edge that joins two nodes.

        Parameters
        ----------
        u, v : hashable
            The labels of its ends, in either order.

        Returns
        -------
        int
            Its row in ``edges``.

        Raises
        ------
        KeyError
            If the graph has no such edge.
        """
        i, j = self.position(u), self.position(v)
        start, stop = self.indptr[i : i + 2]
        arc = start + self.indices[start:stop].searchsorted(j)
        if arc == stop or self.indices[arc] != j:
            raise KeyError(f"The graph has no edge between {u!r} and {v!r}.")
        return int(self.edge_ids[arc])

    def labelled_edges(self) -> list[tuple[Hashable, Hashable]]:
        """Return the edges as pairs of labels.

        Returns
        -------
        list of tuple
            One pair for each edge, in the order of ``edges``.
        """
        sources, targets = self.labels.to_numpy()[self.edges.T].tolist()
        return list(zip(sources, targets, strict=True))

    def to_frame(self) -> pd.DataFrame:
        """Return the edges as a table of labels.

        Returns
        -------
        pandas.DataFrame
            The columns ``source`` and ``target``, in the order of ``edges``.
        """
        labels = self.labels.infer_objects()
        return pd.DataFrame({"source": labels[self.edges[:, 0]], "target": labels[self.edges[:, 1]]})

    def to_networkx(self) -> nx.Graph:
        """Convert the graph to NetworkX's.

        Returns
        -------
        networkx.Graph
            A new graph with the same labels and node order.
        """
        import networkx as nx

        graph = nx.Graph()
        graph.add_nodes_from(self.labels)
        graph.add_edges_from(self.labelled_edges())
        return graph

    def to_scipy(self) -> csr_array:
        """Return the adjacency matrix.

        Returns
        -------
        scipy.sparse.csr_array
            A new symmetric matrix of zeros and ones, as floats, with rows in the order of ``labels``.
        """
        from scipy.sparse import csr_array

        entries = (np.ones(len(self.indices)), self.indices, self.indptr)
        return csr_array(entries, shape=(self.num_nodes, self.num_nodes), copy=True)

    def to_pyg(self) -> Data:
        """Convert the graph to PyG's.

        Returns
        -------
        torch_geometric.data.Data
            It has ``num_nodes``, and an ``edge_index`` that holds both directions of every edge, by position.
        """
        import torch
        from torch_geometric.data import Data

        arcs = np.stack([np.repeat(np.arange(self.num_nodes), self.degrees), self.indices])
        return Data(edge_index=torch.from_numpy(arcs), num_nodes=self.num_nodes)
