"""What the commands write, and what they carry over from their input."""

import gzip
import io
import json
import os
import subprocess
import sys
from pathlib import Path

import networkx as nx
import pandas as pd
import pytest

import oversquash as osq
from oversquash.cli import graphs, main
from support import edge_set, run_python

TRIPS = (
    "Minutes;From;To;Weight;type\n12;Depot;007;0.50;bus\n31;007;北京;2;=car\n9;北京;007;3;\n0;NA;NA;4;none\n"
)
READERS = {
    "graphml": nx.read_graphml,
    "gexf": nx.read_gexf,
    "gml": nx.read_gml,
    "json": lambda path: nx.node_link_graph(json.loads(Path(path).read_bytes())),
}


@pytest.fixture(autouse=True)
def in_a_folder_with_trips(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("trips.csv").write_text(TRIPS, encoding="utf-8")


def run(line):
    assert main(line.split()) == 0


@pytest.mark.parametrize("suffix", READERS)
def test_a_graph_file_carries_curvature_beside_the_other_attributes(suffix):
    G = nx.relabel_nodes(nx.karate_club_graph(), lambda node: f"Zoë <{node}>")
    G.add_node("alone")
    nx.write_graphml(G, "club.graphml")
    run(f"curvature club.graphml -o out.{suffix}")
    written, curvature = READERS[suffix](f"out.{suffix}"), osq.edge_curvature(G)
    assert dict(written.nodes(data="club")) == dict(G.nodes(data="club"))
    assert edge_set(written.edges) == edge_set(G.edges)
    for u, v, data in written.edges(data=True):
        assert (data["curvature"], data["weight"]) == (curvature[u, v], G[u][v]["weight"])


@pytest.mark.parametrize("suffix", [*READERS, "csv", "tsv", "TSV.gz", "parquet", "graphml.gz"])
@pytest.mark.parametrize("command", ["curvature", "rewire --steps 0"])
def test_every_output_reads_back(command, suffix):
    run(f"{command} trips.csv -o out.{suffix}")
    assert edge_set(osq.read_edges(f"out.{suffix}").labelled_edges()) == edge_set(
        [("Depot", "007"), ("007", "北京")]
    )


def test_a_table_has_the_format_that_its_suffix_names():
    run("curvature trips.csv -o out.tsv.gz")
    assert gzip.decompress(Path("out.tsv.gz").read_bytes()).startswith(b"source\ttarget\tcurvature\n")
    run("rewire trips.csv --steps 1 -o out.parquet --trace trace.parquet")
    table = pd.read_parquet("out.parquet")
    assert table.Weight.tolist() == [0.5, 2, 3, 4, 1]
    assert table.Minutes.dropna().tolist() == [12, 31, 9, 0]
    assert pd.read_parquet("trace.parquet").added_target.tolist() == ["北京"]


@pytest.mark.parametrize(
    "line",
    [
        *(f"curvature -o out.{suffix}" for suffix in ("xlsx", "csv.zip", "mtx", "html", "png", "net")),
        "audit -o out.gexf",
        "report -o out.pdf",
        "rewire --steps 1 --trace out.json",
    ],
)
def test_a_format_that_is_not_written_is_refused_before_reading(line, monkeypatch, capsys):
    monkeypatch.delattr(graphs, "read")
    assert main([*line.split(), "trips.csv"]) == 1
    assert "End it in one of" in capsys.readouterr().err
    assert os.listdir() == ["trips.csv"]


def test_rewire_keeps_the_other_columns_as_typed(capsys):
    run("rewire trips.csv --steps 1")
    assert capsys.readouterr().out.splitlines() == [
        "source,target,Minutes,Weight,type",
        "Depot,007,12,0.50,bus",
        "007,北京,31,2,'=car",
        "北京,007,9,3,",
        "NA,NA,0,4,none",
        "Depot,北京,,1,",
    ]


def test_a_removed_edge_takes_all_its_rows_with_it():
    edges = nx.to_pandas_edgelist(nx.karate_club_graph())
    pd.concat([edges, edges]).to_csv("twice.csv", index=False)
    run("rewire twice.csv --steps 5 --removal-bound 0 -o out.csv")
    expected = osq.sdrf("twice.csv", steps=5, removal_bound=0).graph.labelled_edges()
    written = pd.read_csv("out.csv").set_index(["source", "target"]).weight
    before = edges.set_index(["source", "target"]).weight
    assert edge_set(before.index) - edge_set(expected)
    assert edge_set(written.index) == edge_set(expected)
    assert all(weight == before.get(edge, 1) for edge, weight in written.items())


@pytest.mark.parametrize("suffix", READERS)
def test_rewire_keeps_a_graph_files_attributes_and_directions(suffix):
    G = nx.DiGraph([("a", "b", {"weight": 2.5, "kind": "x"}), ("c", "b", {"weight": 3.0})], name="toy")
    G.add_node("d", age=7)
    if suffix == "json":
        Path("in.json").write_text(json.dumps(nx.node_link_data(G)))
    else:
        getattr(nx, f"write_{suffix}")(G, f"in.{suffix}")
    run(f"rewire in.{suffix} --steps 1 -o out.{suffix}")
    written = READERS[suffix](f"out.{suffix}")
    assert sorted(written.edges(data="weight")) == [
        ("a", "b", 2.5),
        ("a", "c", 1),
        ("c", "a", 1),
        ("c", "b", 3),
    ]
    assert nx.get_edge_attributes(written, "kind") == {("a", "b"): "x"}
    assert (nx.get_node_attributes(written, "age"), written.name) == ({"d": 7}, "toy")


@pytest.mark.parametrize(
    ("name", "text", "rows"),
    [
        ("g.matrix", "0 5 0\n5 0 7\n0 7 0\n", "source,target,weight 0,1,5.0 1,2,7.0 0,2,1.0"),
        ("g.sif", "a pp b\nb pd c\n", "source,target,interaction a,b,pp b,c,pd a,c,"),
        ("g.net", "*Vertices 3\n*Edges\n1 2 5\n2 3 7\n", "source,target,weight 1,2,5.0 2,3,7.0 1,3,1.0"),
    ],
)
def test_rewire_keeps_weights_and_relations(name, text, rows, capsys):
    Path(name).write_text(text)
    run(f"rewire {name} --steps 1")
    assert capsys.readouterr().out.split() == rows.split()


def test_a_dash_is_standard_input_and_output(monkeypatch, capsys):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO("Zoë pp Al\n".encode("cp1252"))))
    run("curvature - --format sif --encoding cp1252 -o -")
    assert capsys.readouterr().out == "source,target,curvature\nZoë,Al,0.0\n"


@pytest.mark.parametrize(
    ("line", "text"),
    [
        ("scorecard", "δ"),
        ("replicate --help", "tables"),
        ("rewire - --steps 1", "北京"),
        ("report -", "北京"),
    ],
)
def test_commands_write_utf8_under_a_windows_code_page(line, text):
    command = [sys.executable, "-m", "oversquash.cli", *line.split()]
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    done = subprocess.run(command, input=TRIPS.encode(), env=environment, capture_output=True, check=True)
    assert text in done.stdout.decode()


def test_kernels_run_without_a_writable_cache():
    # Numba may then look only in this folder, which cannot be made.
    printed = run_python(
        "import oversquash as osq; print(osq.edge_curvature([(0, 1), (1, 2), (2, 0)])[0, 1])",
        NUMBA_CACHE_LOCATOR_CLASSES="UserProvidedCacheLocator",
        NUMBA_CACHE_DIR=str(Path("trips.csv", "cache").absolute()),
    )
    assert printed == "1.5\n"


@pytest.mark.data
def test_a_benchmark_loads_without_a_writable_cache(monkeypatch):
    monkeypatch.setenv("OVERSQUASH_CACHE", "trips.csv/cache")
    assert osq.load("Texas").num_nodes == 183
