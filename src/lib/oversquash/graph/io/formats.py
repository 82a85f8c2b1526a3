"""GraphML, GEXF, GML, Pajek, node-link JSON, Parquet, SIF and adjacency lists."""

import csv
import io
import json
import re
from collections.abc import Callable, Hashable, Iterable
from contextlib import suppress
from itertools import chain
from typing import TYPE_CHECKING
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pyarrow as pa

from oversquash.graph.io.edge_lists import read_columns, read_edge_list
from oversquash.graph.io.labels import id_labels, number_nodes
from oversquash.graph.io.layout import find_separator, first_lines, named_columns
from oversquash.graph.io.lookalikes import refuse_metis, refuse_other_formats
from oversquash.graph.io.matrices import MAX_NODES
from oversquash.graph.io.network import AttributedGraph
from oversquash.graph.io.reading import Options, Reading, parsing
from oversquash.graph.io.tables import without_comments

if TYPE_CHECKING:
    import networkx as nx

# NetworkX is slow on each edge of GML, so those of the usual form are taken out first. The first two
# branches pass over strings and comments.
_PLAIN_GML_EDGE = re.compile(
    r""""[^"]*"|#.*|\bedge\s*\[\s*(?:id\s+\d+\s+)?source\s+(-?\d+)\s+target\s+(-?\d+)"""
    r"""(?:\s+(?!source\b|target\b)\w+\s+(?:[-+.\w]+|"[^"]*"))*\s*\]"""
)
_GRAPHML_TYPES: dict[str | None, Callable[[str], object]] = {
    "int": int,
    "long": int,
    "float": float,
    "double": float,
    "boolean": lambda text: text.strip().lower() in ("true", "1"),
}


def _from_networkx(graph: "nx.Graph", names: Iterable[object], more: Iterable[Hashable] = ()) -> Reading:
    """Read a graph whose nodes, in order, have these names. ``more`` are the ends of further edges."""
    positions = {node: position for position, node in enumerate(graph)}
    try:
        ends = np.fromiter(
            map(positions.__getitem__, chain(chain.from_iterable(graph.edges()), more)), np.int32
        )
    except KeyError as error:
        raise ValueError(f"an edge has the undefined source or target {error}") from None
    labels = id_labels([str(name) for name in names])
    if len(labels) == 0 or not labels.is_unique:
        raise ValueError("the file holds no nodes, or two with one id")
    reading = Reading.of_edges(ends[::2], ends[1::2], labels)
    reading.network = lambda: AttributedGraph.of_networkx(labels, graph)
    return reading


def _labelled(graph: "nx.Graph", more: Iterable[Hashable] = ()) -> Reading:
    """Name the nodes by their ``label`` if each has its own, and otherwise by their ids."""
    names = [str(label) for _, label in graph.nodes(data="label") if label is not None]
    distinct = len(set(names)) == len(graph)
    reading = _from_networkx(graph, names if distinct else graph, more)
    if names and not distinct:
        reading.notes.append("Some labels are missing or shared, so nodes are named by their ids.")
    return reading


def _refuse_entities(content: bytes) -> None:
    if b"<!ENTITY" in content.replace(b"\0", b""):
        raise ValueError("the file defines XML entities, which a graph has no need of and we do not expand")


def _graphml_data(element: ElementTree.Element, kind: str, keys: dict[str, ElementTree.Element]) -> dict:
    """Return an element's attributes. One that does not keep to its declaration stays text."""
    texts = {
        name: key.findtext("{*}default") for name, key in keys.items() if key.get("for") in (kind, "all")
    }
    for data in element.iterfind("{*}data"):
        # yEd nests its drawing here, whose only text is the label.
        texts[data.get("key", "")] = "".join(data.itertext()).strip() if len(data) else data.text
    values: dict[str, object] = {}
    for id, text in texts.items():
        if text:
            declared = keys[id].attrib if id in keys else {}
            name = declared.get("attr.name", id)
            values[name] = text
            with suppress(ValueError):
                values[name] = _GRAPHML_TYPES.get(declared.get("attr.type"), str)(text)
    return values


def read_graphml(content: bytes, options: Options) -> Reading:
    """Read GraphML. The labels are the nodes' ids.

    NetworkX would refuse a whole graph for one loosely written attribute, or for mixing directions.
    """
    _refuse_entities(content)
    with parsing("GraphML"):
        root = ElementTree.fromstring(content)
    graphs = root.findall("{*}graph")
    if not root.tag.endswith("graphml") or not graphs or root.find(".//{*}hyperedge") is not None:
        raise ValueError("the file holds no GraphML graph, or one with hyperedges")
    if any(other.find("{*}edge") is not None for other in graphs[1:]):
        raise ValueError("the file holds several graphs. Save one")
    nodes, edges = graphs[0].findall(".//{*}node"), graphs[0].findall(".//{*}edge")
    ids = [node.get("id") for node in nodes] + [
        edge.get(end) for edge in edges for end in ("source", "target")
    ]
    if None in ids or not ids:
        raise ValueError("there is no node, a node has no id, or an edge has no source or target")
    positions, names = pd.factorize(np.array(ids, object))
    labels, ends = id_labels(list(names)), positions[len(nodes) :].reshape(-1, 2)

    def network() -> AttributedGraph:
        keys = {key.get("id", ""): key for key in root.iterfind("{*}key")}
        by_node = {n: _graphml_data(node, "node", keys) for n, node in zip(positions, nodes, strict=False)}
        return AttributedGraph(
            labels,
            ends,
            pd.DataFrame([_graphml_data(edge, "edge", keys) for edge in edges], dtype=object),
            pd.DataFrame([by_node.get(n, {}) for n in range(len(labels))], dtype=object),
            directed=graphs[0].get("edgedefault") == "directed",
            about=_graphml_data(graphs[0], "graph", keys),
        )

    reading = Reading.of_edges(ends[:, 0], ends[:, 1], labels)
    reading.network = network
    return reading


def read_gexf(content: bytes, options: Options) -> Reading:
    """Read GEXF. The labels are the nodes' ids."""
    import networkx as nx

    _refuse_entities(content)
    # NetworkX refuses an edge whose direction is not the graph's.
    content = re.sub(rb"""(<edge\b[^>]*?)\stype=["'](?i:directed|undirected)["']""", rb"\1", content)
    with parsing("GEXF"):
        graph = nx.read_gexf(io.BytesIO(content))
        if None in graph:
            raise ValueError("a node has no id, or an edge has no source or target")
    return _from_networkx(graph, graph)


def read_gml(text: str, options: Options) -> Reading:
    """Read GML. The labels are the nodes' ``label`` if each has its own, and otherwise their ``id``."""
    import networkx as nx

    # Without this flag NetworkX refuses a repeated edge.
    text = re.sub(r"(?m)^\s*graph\s*\[", r"\g<0> multigraph 1 ", text, count=1)
    ends: list[int] = []

    def without_edge(match: re.Match[str]) -> str:
        if not match[1]:
            return match[0]
        ends.extend((int(match[1]), int(match[2])))
        return "\n" * match[0].count("\n")  # so that an error names the right line

    def parsed(text: str) -> "nx.Graph":
        with parsing("GML"):
            return nx.parse_gml(text, label=None)

    reading = _labelled(parsed(_PLAIN_GML_EDGE.sub(without_edge, text)), ends)
    reading.network = lambda: AttributedGraph.of_networkx(reading.graph.labels, parsed(text))
    return reading


def read_pajek(text: str, options: Options) -> Reading:
    """Read Pajek. The labels are the vertices' names if each has its own, and otherwise their numbers."""
    import networkx as nx

    if "*" not in text:  # some edge lists are named *.net too
        return read_edge_list(text, options)
    text = re.sub(r"(?im)^[ \t]*(?:%|\*network).*", "", text)
    _, *sections = (section.strip().split("\n") for section in re.split(r"(?m)^[ \t]*\*", text))
    kinds = [re.match(r"[a-z]*", lines[0].lower())[0] for lines in sections]  # type: ignore[index]
    size = re.match(r"(?i)vertices\s+(\d+)", sections[0][0]) if sections else None
    if not size or int(size[1]) > MAX_NODES // 10 or len(kinds) < 2:
        raise ValueError(
            f"Pajek has '*Vertices N', with N up to {MAX_NODES // 10:,}, and then edges. Is it cut off?"
        )
    if not set(kinds[1:]) <= {"arcs", "edges"} and kinds[1:] != ["matrix"]:
        unread = next(kind for kind in kinds[1:] if kind not in ("arcs", "edges"))
        raise ValueError(f"Pajek's section *{unread} is not read. Save the network with *Edges or *Arcs")
    rows = [line for lines in sections[1:] for line in lines[1:] if line.strip()]
    if kinds[1] == "matrix" and len(rows) != int(size[1]):
        raise ValueError("Pajek's *Matrix must have a row for each vertex")
    if any(len(row.split()) < 2 for row in rows):
        raise ValueError("an edge names one node, but needs two. Is the file cut off?")
    # NetworkX needs a line for each vertex, and merges those that share a name. So it is given numbers.
    vertices = {str(n): f"{n} {n}" for n in range(1, int(size[1]) + 1)}
    names = {}
    for line in sections[0][1:]:
        if vertex := re.match(r'\s*(\d+)\s+(?:"([^"]*)"|(\S+))(.*)', line):
            names[vertex[1]] = vertex[3] or vertex[2]
            vertices[vertex[1]] = f"{vertex[1]} {vertex[1]} {vertex[4]}"
    directed = any(kind == "arcs" and len(lines) > 1 for kind, lines in zip(kinds, sections, strict=True))
    heading = "*matrix" if kinds[1] == "matrix" else "*arcs" if directed else "*edges"
    with parsing("Pajek"):
        graph = nx.parse_pajek([f"*vertices {len(vertices)}", *vertices.values(), heading, *rows])
    if len(graph) != int(size[1]):
        raise ValueError(f"the file declares {size[1]} vertices, but names another, {list(graph)[-1]!r}")
    for node, data in graph.nodes(data=True):
        del data["id"]
        data["label"] = names.get(node)
    return _labelled(graph)


def read_json(text: str, options: Options) -> Reading:
    """Read the node-link JSON of NetworkX and D3. The labels are the nodes' ids, or else their positions."""
    import networkx as nx

    if re.match(r"\s*\{.*\}\s*\n\s*\{", text):
        raise ValueError("this looks like JSON lines, not node-link JSON. Save one edge a line, as CSV")
    with parsing("JSON"):
        data = json.loads(text)
    if not isinstance(data, dict) or "nodes" not in data or len(data.keys() & {"links", "edges"}) != 1:
        raise ValueError("this JSON is not in node-link form, an object with 'nodes' and 'links' or 'edges'")
    edges = data.get("links", data.get("edges"))
    with parsing("node-link JSON"):  # which of the two keys NetworkX wants depends on its version
        graph = nx.node_link_graph(data | {"links": edges, "edges": edges, "multigraph": True})
    ids = {str(node.get("id", position)) for position, node in enumerate(data["nodes"])}
    if not len(graph) == len(ids) == len(data["nodes"]):
        raise ValueError("two nodes share an id, or an edge has a source or target that is no node's id")
    return _from_networkx(graph, graph)


def read_parquet(content: bytes, options: Options) -> Reading:
    """Read a Parquet table. Its ends must be named, unless it has only two columns."""
    from pyarrow import parquet

    with parsing("Parquet"):
        table = parquet.ParquetFile(io.BytesIO(content)).read()
    header = [name for name in table.column_names if not name.startswith("__index_level_")]
    ends = options.positions or named_columns(header, options.names)
    if ends is None and len(header) == 2 and not options.names:
        ends = (0, 1)
    if ends is None or max(ends) >= len(header):
        raise ValueError(
            f"the columns are {', '.join(header[:12])}. Name the two ends with --columns (columns=)"
        )
    if table.num_rows == 0:
        raise ValueError("the file holds no edges")
    columns = [table[name].combine_chunks() for name in header]
    whole = all(pa.types.is_signed_integer(columns[end].type) for end in ends)
    for end in ends:
        if pa.types.is_nested(columns[end].type) or columns[end].null_count:
            raise ValueError(f"the column {header[end]!r} must hold one node in every row")
        if not whole or options.bipartite or options.verbatim:
            columns[end] = columns[end].cast(pa.large_string())
    reading = read_columns(columns, header, ends, options)
    reading.notes = [f"The ends are the columns {header[ends[0]]!r} and {header[ends[1]]!r}."]
    return reading


def _neighbour_lists(rows: list[list[str]], options: Options, relations: list[str] | None = None) -> Reading:
    """Read rows of a node and its neighbours. An edge may be listed from both of its ends."""
    if not rows:
        raise ValueError("the file holds no edges")
    fields = pa.array(chain.from_iterable(rows), pa.large_string())
    positions, labels, doubts = number_nodes([fields], options)
    widths = np.array([len(row) for row in rows])
    starts = widths.cumsum() - widths
    ends = np.column_stack([np.repeat(positions[starts, 0], widths - 1), np.delete(positions, starts)])
    columns = (
        [("interaction", pa.array(relations).take(np.repeat(np.arange(len(rows)), widths - 1)))]
        if relations
        else []
    )
    reading = Reading.of_entries(ends[:, 0], ends[:, 1], labels)
    reading.doubts = doubts
    reading.network = lambda: AttributedGraph.of_columns(labels, ends, columns)
    return reading


def _rows(text: str, separator: str | None) -> list[list[str]]:
    refuse_other_formats(text)
    separator = separator or ("\t" if "\t" in text else " ")
    lines = io.StringIO(without_comments(text))
    rows = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    with parsing("in its quotation marks"):
        return [fields for row in rows if (fields := [field.strip() for field in row if field.strip()])]


def read_adjacency_list(text: str, options: Options) -> Reading:
    """Read lines of a node and then its neighbours."""
    bare = without_comments(text)
    refuse_metis(bare)
    rows = _rows(text, options.separator or find_separator(first_lines(bare[:50_000])))
    if any(row[0].endswith(":") or row[-1].endswith(("}", "]")) for row in rows):
        raise ValueError("an adjacency list holds only nodes, with no colons, brackets or weights")
    return _neighbour_lists(rows, options)


def read_sif(text: str, options: Options) -> Reading:
    """Read Cytoscape's lines of a node, a relation and the nodes that it relates to."""
    rows = _rows(text, options.separator)
    for row in rows:
        if len(row) == 2:
            raise ValueError(
                f"the line {' '.join(row)[:80]!r} has no target, but SIF is 'node relation node'"
            )
    if all(len(row) == 1 for row in rows):
        raise ValueError("no line is 'node relation node', with tabs or spaces between, so this is not SIF")
    relations = [row.pop(1) if len(row) > 1 else "" for row in rows]
    return _neighbour_lists(rows, options, relations)
