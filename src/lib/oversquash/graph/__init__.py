"""One sparse simple graph type, and the ways into and out of it."""

from oversquash.graph.convert import as_graph
from oversquash.graph.core import Graph
from oversquash.graph.io.files import read_edges

__all__ = ["Graph", "as_graph", "read_edges"]
