"""Writing a table or a graph in the format that a file's suffix names."""

import io
import json
import re
import warnings
from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import pyarrow as pa

from oversquash.graph.io.files import csv_blocks
from oversquash.graph.io.labels import INTEGER, matches
from oversquash.graph.io.network import AttributedGraph

if TYPE_CHECKING:
    import networkx as nx

TABLE_SUFFIXES = (".csv", ".tsv", ".parquet", ".txt", ".edges", ".edgelist", ".dat", ".out", "")
GRAPH_SUFFIXES = (".graphml", ".gexf", ".gml", ".json")
# Numbers that lose nothing as floats. "007" and long ids are not among them.
_DECIMAL = r"-?(?:0|[1-9][0-9]{0,14})(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?"


def _typed(column: pd.Series) -> pd.Series:
    """Give a column one type. Text from an edge list becomes numbers if all of it is."""
    if column.dtype == pd.ArrowDtype(pa.large_string()):
        column = column.mask(column.fillna("") == "")
        texts = pa.array(column.dropna())
        for pattern, kind in ((INTEGER, pa.int64()), (_DECIMAL, pa.float64())):
            if matches(texts, pattern).all():
                return column.astype(pd.ArrowDtype(kind))
    kinds = set(map(type, column.dropna())) if column.dtype == object else set()
    if kinds == {int, float}:
        return column.astype(float)
    if len(kinds) > 1:
        return column.map(str, na_action="ignore")
    return column


def table_blocks(table: pd.DataFrame, suffix: str) -> Iterable[bytes]:
    """Return the bytes of a table, in pieces."""
    if suffix != ".parquet":
        return csv_blocks(table, "\t" if suffix == ".tsv" else ",")
    columns = {name: _typed(column) for name, column in table.items()}
    for name, column in columns.items():
        if column.dtype == object and isinstance(column.get(column.first_valid_index()), tuple | dict):
            columns[name] = column.map(str, na_action="ignore")
    return [pd.DataFrame(columns).to_parquet(index=False)]


def _value(name: str, value: object, suffix: str) -> object:
    """Return a value as it is if the format has a place for it, and otherwise as text."""
    if isinstance(value, str | int | float):
        return value
    timed = isinstance(value, list) and any(isinstance(entry, tuple) for entry in value)  # GEXF's own
    if suffix == ".gexf":
        return value if timed or name in ("viz", "parents") else str(value)
    nests = suffix in (".json", ".gml") and isinstance(value, list | dict) and not timed
    return value if nests else str(value)


def _name(name: object, suffix: str, taken: Iterable[str]) -> str:
    """Return an attribute's name, changed if the format would drop or misread it."""
    text = re.sub(r"^(?![A-Za-z])", "x", re.sub(r"(?a)\W", "_", str(name))) if suffix == ".gml" else str(name)
    return f"{text}_" if text in taken else text


def _records(table: pd.DataFrame, rows: int, suffix: str, taken: list[str]) -> list[dict[str, object]]:
    records: list[dict[str, object]] = [{} for _ in range(rows)]
    for heading, column in table.items():
        name, values = _name(heading, suffix, taken), _typed(column).dropna()
        if suffix == ".gexf" and name == "weight" and any(isinstance(value, str) for value in values):
            name = "weight_"
        for row, value in zip(values.index, values.tolist(), strict=True):
            records[row][name] = _value(name, value, suffix)
    return records


def _to_networkx(network: AttributedGraph, suffix: str) -> "nx.Graph":
    import networkx as nx

    pairs = network.ends if network.directed else np.sort(network.ends)
    repeated = pd.DataFrame(pairs).duplicated().any()
    if network.directed:
        graph = nx.MultiDiGraph() if repeated else nx.DiGraph()
    else:
        graph = nx.MultiGraph() if repeated else nx.Graph()
    labels = [label if isinstance(label, int) else str(label) for label in network.labels.tolist()]
    node_names, edge_names = ["id"], ["source", "target", "key"]
    if suffix == ".gexf":
        edge_names.append("type")
    if suffix == ".gml" and list(map(str, network.nodes.get("label", ()))) != list(map(str, labels)):
        node_names.append("label")
    graph.add_nodes_from(zip(labels, _records(network.nodes, len(labels), suffix, node_names), strict=True))
    records = _records(network.edges, len(network.ends), suffix, edge_names)
    for (u, v), record in zip(network.ends.tolist(), records, strict=True):
        graph.add_edges_from([(labels[u], labels[v], record)])
    for name, value in network.about.items():
        graph.graph[_name(name, suffix, ())] = _value(name, value, suffix)
    return graph


def graph_blocks(network: AttributedGraph, suffix: str) -> Iterable[bytes]:
    """Return the bytes of a graph with its attributes, in pieces."""
    import networkx as nx

    graph = _to_networkx(network, suffix)
    if suffix == ".json":
        with warnings.catch_warnings(action="ignore", category=FutureWarning):
            return [json.dumps(nx.node_link_data(graph), ensure_ascii=False).encode(), b"\n"]
    writers = {".graphml": nx.write_graphml_xml, ".gexf": nx.write_gexf, ".gml": nx.write_gml}
    stream = io.BytesIO()
    try:
        writers[suffix](graph, stream)
    except (nx.NetworkXError, TypeError) as error:
        raise ValueError(f"This graph cannot be written as {suffix}: {error}.") from None
    if re.search(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]", stream.getvalue()):
        raise ValueError(f"A label holds a control character, which {suffix} cannot. Write CSV or JSON.")
    return [stream.getvalue()]
