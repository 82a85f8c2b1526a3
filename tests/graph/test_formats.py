import gzip
import json
import pickle
import sys
import tracemalloc

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse
from hypothesis import given, settings

import oversquash as osq
from oversquash.graph.io import matrices
from oversquash.graph.io.files import FORMATS, read_file
from support import edge_set, graphs, run_python

BANNER = "%%MatrixMarket matrix coordinate pattern general\n"
WRITERS = {
    "graphml": nx.write_graphml,
    "gml": nx.write_gml,
    "mtx": lambda G, path: scipy.io.mmwrite(path, nx.to_scipy_sparse_array(G)),
    "npz": lambda G, path: scipy.sparse.save_npz(path, nx.to_scipy_sparse_array(G)),
    "gexf": nx.write_gexf,
    "json": lambda G, path: path.write_text(json.dumps(nx.node_link_data(G))),
    "npy": lambda G, path: np.save(path, nx.to_numpy_array(G)),
}
# These have no end mark, so a cut may go unseen.
OPEN_ENDED = {
    "net": nx.write_pajek,
    "adjlist": nx.write_adjlist,
    "matrix": lambda G, path: np.savetxt(path, nx.to_numpy_array(G)),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("formats")


@pytest.mark.parametrize("format", WRITERS)
@settings(max_examples=15)
@given(graphs())
def test_each_format_gives_the_graph_with_its_isolated_nodes(folder, format, G):
    path, packed = folder / f"g.{format}", folder / f"G.{format.upper()}.gz"
    WRITERS[format](G, path)
    packed.write_bytes(gzip.compress(path.read_bytes()))
    for reading in map(read_file, (path, packed)):
        assert list(reading.graph.labels) == [node + (format == "mtx") for node in G]
        assert reading.graph.edges.tolist() == sorted(map(sorted, G.edges))
        assert (reading.loops, reading.repeats) == (0, 0)


@pytest.mark.parametrize("format", OPEN_ENDED)
@settings(max_examples=25)
@given(graphs())
def test_each_text_format_gives_the_graph_with_its_isolated_nodes(folder, format, G):
    OPEN_ENDED[format](G, folder / f"g.{format}")
    graph = osq.read_edges(folder / f"g.{format}")
    assert (set(graph.labels), edge_set(graph.labelled_edges())) == (set(G), edge_set(G.edges))


def test_parquet_needs_its_ends_named_unless_they_are_all_it_has(tmp_path):
    path = tmp_path / "g.parquet"
    table = pd.DataFrame({"id": [0, 1], "caller": [2**60, 5], "callee": [5, 7]}, index=[9, 4])
    table.to_parquet(path)
    with pytest.raises(ValueError, match="the columns are id, caller, callee"):
        osq.read_edges(path)
    assert osq.read_edges(path, columns=("caller", "callee")).labelled_edges() == [(2**60, 5), (5, 7)]
    table.drop(columns="id").astype("category").to_parquet(path)
    assert osq.read_edges(path).labelled_edges() == [(2**60, 5), (5, 7)]
    pd.DataFrame({"source": [1, None], "target": [2, 3]}).to_parquet(path)
    with pytest.raises(ValueError, match="'source' must hold one node in every row"):
        osq.read_edges(path)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("g.csv", "from,to\r\nZoë,€\r\n"),
        ("g.net", '*Vertices 2\n1 "Zoë"\n2 "€"\n*Edges\n1 2\n'),
        (
            "g.graphml",
            '<?xml version="1.0"?><graphml><graph><edge source="Zoë" target="€"/></graph></graphml>',
        ),
    ],
)
def test_another_encoding_is_read_when_it_is_named(tmp_path, name, text, encoding):
    (tmp_path / name).write_bytes(text.encode(encoding))
    assert osq.read_edges(tmp_path / name, encoding=encoding).labelled_edges() == [("Zoë", "€")]
    with pytest.raises(ValueError, match="no text encoding 'latin-99'"):
        osq.read_edges(tmp_path / name, encoding="latin-99")


@pytest.mark.parametrize("format", ["graphml", "gml", "gexf"])
def test_labels_stay_as_typed_and_loops_and_repeats_are_counted(tmp_path, format):
    edges = [("007", "NA"), ("NA", "São Paulo"), ("<b>x</b>", "7")]
    WRITERS[format](nx.MultiDiGraph([*edges, ("NA", "007"), ("007", "NA"), ("7", "7")]), tmp_path / "g")
    reading = read_file(tmp_path / "g", format=format)
    assert edge_set(reading.graph.labelled_edges()) == edge_set(edges)
    assert (reading.loops, reading.repeats) == (1, 2)


def test_gml_may_repeat_an_edge_or_a_label_without_saying_so(tmp_path):
    nodes = 'node [ id 4 label "Zoë" ] node [ id 9 label "Zoë" ]'
    (tmp_path / "g.gml").write_text(f"graph [ {nodes} {'edge [ source 4 target 9 ] ' * 2}]", "utf-8")
    assert osq.as_graph(tmp_path / "g.gml").labelled_edges() == [(4, 9)]


def test_gml_edges_count_in_any_form_but_not_in_strings_or_comments(tmp_path):
    text = """graph [ note "edge [ source 1 target 4 ]"
    # edge [ source 2 target 4 ]
    node [ id 1 ] node [ id 2 ] node [ id 3 ] node [ id 4 ]
    edge [ id 7 source 1 target 2 weight -1.5E3 label "a ] b" ]
    edge [ target 3 source 2 ]
    edge [ source 3 target 4 graphics [ width 2 ] ] ]"""
    (tmp_path / "g.gml").write_text(text)
    assert osq.read_edges(tmp_path / "g.gml").labelled_edges() == [(1, 2), (2, 3), (3, 4)]


@pytest.mark.parametrize("name", [*(f"g.{format}" for format in WRITERS), "g.txt.gz"])
def test_a_file_cut_off_anywhere_is_refused(tmp_path, name):
    path = tmp_path / name
    WRITERS.get(name[2:], nx.write_edgelist)(nx.cycle_graph(30), path)
    content = path.read_bytes()
    for size in np.linspace(0, len(content) - 8, 25, dtype=int):
        path.write_bytes(content[:size])
        with pytest.raises(ValueError, match=rf"{name}: .*(empty|cut off)"):
            osq.read_edges(path)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("g.mtx", BANNER + "2 3 1\n1 2\n", "must be square"),
        ("g.mtx", BANNER + "2 2 1\n1 3\n", "not valid Matrix Market"),
        ("g.graphml", '<!DOCTYPE g [<!ENTITY a "b">]><graphml/>', "XML entities"),
        ("g.graphml", '<graphml><graph><edge source="a"/></graph></graphml>', "no source or target"),
        ("g.graphml", '<graphml><graph/><graph><edge source="a" target="b"/></graph></graphml>', "several"),
        ("g.gml", "graph [ edge [ source 1 target 2 ] ]", "undefined source"),
        ("g.xlsx", "PK", "workbooks are not read"),
        ("g.csv.gz", "a,b\n", "not valid gzip"),
    ],
)
def test_a_bad_file_names_the_cause(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(ValueError, match=message):
        osq.read_edges(tmp_path / name)


def test_npz_may_hold_an_edge_index_but_no_broken_matrix(tmp_path):
    path = tmp_path / "g.npz"
    np.savez(path, edge_index=[[0, 10**12], [10**12, 0]], x=np.ones(2))
    assert osq.read_edges(path).labelled_edges() == [(0, 10**12)]
    np.savez(path, format="csr", shape=(2, 2), data=[1, 1], indices=[1, 0], indptr=[0, 10**6, 2])
    with pytest.raises(ValueError, match=r"not valid \.npz"):
        osq.read_edges(path)
    np.savez(path, x=np.ones(2))
    with pytest.raises(ValueError, match="holds the arrays x"):
        osq.read_edges(path)


class Marker:
    """Leaves a file behind if it is ever unpickled."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return self.path.touch, ()


def test_nothing_is_unpickled(tmp_path):
    marker = Marker(tmp_path / "unpickled")
    for name in ("g.pkl", "g.gpickle", "g.npz", "g.csv"):
        (tmp_path / name).write_bytes(pickle.dumps(marker))
    np.savez(tmp_path / "index.npz", edge_index=np.array([marker]))
    np.savez(tmp_path / "matrix.npz", format="coo", shape=(2, 2), data=np.array([marker]), row=[0], col=[1])
    for path in list(tmp_path.iterdir()):
        with pytest.raises(ValueError, match=path.name):
            osq.read_edges(path)
    assert not marker.path.exists()


def peak_bytes(work):
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def test_a_huge_node_id_allocates_nothing_extra(tmp_path):
    (tmp_path / "g.txt").write_text(f"0 {10**12}\n{10**12} 5\n")
    assert list(osq.read_edges(tmp_path / "g.txt").labels) == [0, 10**12, 5]
    assert peak_bytes(lambda: osq.read_edges(tmp_path / "g.txt")) < 4 * 2**20


def test_the_limit_counts_uncompressed_bytes_without_holding_them(tmp_path, monkeypatch):
    monkeypatch.setitem(FORMATS, "edges", FORMATS["edges"]._replace(limit=20 * 2**20))
    monkeypatch.setattr(matrices, "MAX_BYTES", 20 * 2**20)
    (tmp_path / "g.txt.gz").write_bytes(gzip.compress(b"1 2\n" * 2**18) * 21)
    np.savez_compressed(tmp_path / "g.npz", edge_index=np.zeros((2, 2**21), np.int64))

    def refuse():
        for path in tmp_path.iterdir():
            with pytest.raises(ValueError, match="too large: the limit is 20 MiB"):
                osq.read_edges(path)

    assert peak_bytes(refuse) < 8 * 2**20


@pytest.mark.skipif(sys.platform != "linux", reason="caps the address space")
def test_files_past_the_limits_are_refused_under_a_memory_cap(tmp_path):
    with (tmp_path / "a.csv").open("wb") as file:
        file.truncate(2**31 + 1)
    (tmp_path / "b.mtx").write_text(BANNER + "5000000000 5000000000 1\n1 2\n")
    (tmp_path / "c.mtx").write_text(BANNER + "9 9 5000000000\n1 2\n")
    (tmp_path / "d.mtx").write_text("%%MatrixMarket matrix array real general\n900000 900000\n1\n")
    np.savez(tmp_path / "e.npz", format="coo", shape=(5 * 10**9,) * 2, data=[1], row=[0], col=[1])
    printed = run_python(f"""
import pathlib, resource, sys, scipy.io, scipy.sparse, oversquash.cli.graphs
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 2**27,) * 2)
sys.stderr = sys.stdout
for path in sorted(pathlib.Path({str(tmp_path)!r}).iterdir()):
    assert oversquash.cli.main(["curvature", str(path)]) == 1
""")
    causes = ["too large", "5,000,000,000 nodes", "5,000,000,000 entries", "entries", "5,000,000,000 nodes"]
    assert all(cause in line for cause, line in zip(causes, printed.splitlines(), strict=True))
