"""All that a file holds about a graph, which the commands carry from their input to their output."""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import pyarrow as pa

from oversquash.graph.attributes import unused_type, with_new_edges
from oversquash.graph.core import Graph, pair_keys

if TYPE_CHECKING:
    import networkx as nx


@dataclass
class AttributedGraph:
    """Edges as a file lists them, loops and repeats included, with the attributes of edges and nodes.

    ``ends`` has a row of two positions in ``labels`` for each row of ``edges``.
    """

    labels: pd.Index
    ends: np.ndarray
    edges: pd.DataFrame
    nodes: pd.DataFrame = field(default_factory=pd.DataFrame)
    directed: bool = False
    about: dict[str, object] = field(default_factory=dict)  # the attributes of the whole graph

    @classmethod
    def of_graph(cls, graph: Graph) -> "AttributedGraph":
        """Describe a graph that has no attributes."""
        return cls.of_columns(graph.labels, graph.edges, [])

    @classmethod
    def of_columns(
        cls, labels: pd.Index, ends: np.ndarray, columns: list[tuple[str, pa.Array]]
    ) -> "AttributedGraph":
        """Describe the rows of a table. A column whose name is taken gets an underscore after it."""
        edges = pd.DataFrame(index=pd.RangeIndex(len(ends)))
        for name, column in columns:
            while name in edges:
                name += "_"
            if pa.types.is_dictionary(column.type):
                column = column.dictionary_decode()
            nested = pa.types.is_nested(column.type)
            edges[name] = pd.Series(column.to_pylist()) if nested else pd.arrays.ArrowExtensionArray(column)
        return cls(labels, ends, edges)

    @classmethod
    def of_networkx(cls, labels: pd.Index, graph: "nx.Graph") -> "AttributedGraph":
        """Describe a NetworkX graph whose nodes, in order, have these labels."""
        positions = {node: position for position, node in enumerate(graph)}
        ends = np.array([(positions[u], positions[v]) for u, v in graph.edges()], np.int64).reshape(-1, 2)
        about = dict(graph.graph)
        edge_default, node_default = about.pop("edge_default", {}), about.pop("node_default", {})
        edges = pd.DataFrame([edge_default | data for _, _, data in graph.edges(data=True)], dtype=object)
        nodes = pd.DataFrame([node_default | data for _, data in graph.nodes(data=True)], dtype=object)
        return cls(labels, ends, edges, nodes, graph.is_directed(), about)

    def rewired(self, graph: Graph) -> "AttributedGraph":
        """Keep the loops and the rows that are edges of ``graph``, and add its other edges after them.

        A new edge weighs 1, has an ``edge_type`` of its own, and no other attributes. In a directed network
        it goes both ways.
        """
        listed, wanted = pair_keys(*self.ends.T), pair_keys(*graph.edges.T)
        kept = np.isin(listed, wanted) | (self.ends[:, 0] == self.ends[:, 1])
        added = graph.edges[~np.isin(wanted, listed)]
        if self.directed:
            added = np.concatenate([added, added[:, ::-1]])
        ends = np.concatenate([self.ends[kept], added])
        edge_type = unused_type([self.edges])
        columns = {name: with_new_edges(old, len(added), edge_type) for name, old in self.edges[kept].items()}
        edges = pd.DataFrame(columns, index=pd.RangeIndex(len(ends)))
        return replace(self, ends=ends, edges=edges)

    def with_values(self, name: str, graph: Graph, values: np.ndarray) -> "AttributedGraph":
        """Give each row the value that its edge has in ``graph``. A loop has none."""
        by_edge = pd.Series(values, pair_keys(*graph.edges.T))
        column = by_edge.reindex(pair_keys(*self.ends.T)).to_numpy()
        return replace(self, edges=self.edges.assign(**{name: column}))

    def to_frame(self) -> pd.DataFrame:
        """Return the columns ``source`` and ``target``, and then the attributes of the edges."""
        labels = self.labels.infer_objects()
        ends = pd.DataFrame({"source": labels[self.ends[:, 0]], "target": labels[self.ends[:, 1]]})
        others = self.edges.rename(columns={"source": "source_", "target": "target_"})
        return pd.concat([ends, others], axis=1)
