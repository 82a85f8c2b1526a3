import csv
import gzip
import io

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import oversquash as osq
from oversquash.graph.io.files import read_file, to_csv
from support import edge_set


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("files") / "edges.csv"

    def read(content, **options):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return osq.read_edges(path, **options).labelled_edges()

    return read


@pytest.mark.parametrize(
    "text",
    [
        "1,2\n2,3",
        "1 2\n2   3\n",
        " 1\t2 \r\n2\t3\r\n",
        "1;2;0,5\n2;3;1,5\n",
        "1|2\n2|3\n",
        "1.0,2\n2.00,3.0\n",
        "1.000000000000000000e+00 2E+00\n2 3\n",
        '\ufeff"1", "2"\n"2", "3"\n',
        "Source,Target\n1,2\n\n,\n2,3\n\n",
        "weight;TO;From\n9;2;1\n9;3;2\n",
        "paper,cites\n1,2\n2,3\n",
        "My network\n\nsource,target\n1,2\n2,3\n",
        "Flights from A to B,,\n,,\nsource,target,weight\n1,2,7\n2,3\n",
        "Survey of 2024\n1 2\n2 3\n",
        "Survey of 2024,\n1,2\n2,3\n",
        "sep=;\n1;2\n2;3\n",
        "# Nodes: 3\n# FromNodeId\tToNodeId\n1\t2\n% note\n2\t3\n",
        "1 2 {'weight': 4}\n2 3 {}\n",
        ",source,target\n0,1,2\n1,2,3\n",
        "1,2\r2,3\r",
        "SRC_ID|DST_ID\n1|2\n2|3\n",
        "weight source target\n9 1 2\n9 2 3\n",
        "1 2 0,5\n2 3 1,5\n",
        "1 2 {'weight': 4, 'kind': 'x'}\n2 3 {'weight': 1, 'kind': 'y'}\n",
        "1 2 # the first\n2 3 0.5 # the second\n",
        "1,2,red;green\n2,3,blue;grey\n",
        "1\t2\tan old friend\n2\t3\ta new one\n",
        'source,target,note\n1,2,"one\n# two"\n2,3,x\n',
    ],
)
def test_files_as_people_save_them(read, text):
    assert read(text) == [(1, 2), (2, 3)]


@pytest.mark.parametrize(
    ("text", "edges"),
    [
        ("a,b\nb,c\n", [("a", "b"), ("b", "c")]),
        ("007,7\nNA,7\n", [("007", "7"), ("7", "NA")]),
        ("hub,1\n1,2\n", [("hub", "1"), ("1", "2")]),
        ('New York,"Paris, TX"\n', [("New York", "Paris, TX")]),
        ("#ai,#ml\n", [("#ai", "#ml")]),
        ("NA,São Paulo\nSão Paulo,007\n", [("NA", "São Paulo"), ("São Paulo", "007")]),
        ("1,2\n2,0x1F\n2,02\n", [("1", "2"), ("2", "0x1F"), ("2", "02")]),
        ("0 1\t0 2\n0 2\t0 3\n", [("0 1", "0 2"), ("0 2", "0 3")]),
        ("node1,node2\nnode2,node3\n", [("node1", "node2"), ("node2", "node3")]),
        ("n1,n2\nn3,n4\nn4,n5\n", [("n1", "n2"), ("n3", "n4"), ("n4", "n5")]),
        ("Doe, A;Roe, B\nRoe, B;Poe, C\n", [("Doe, A", "Roe, B"), ("Roe, B", "Poe, C")]),
        ("person,friend,years\nZoë,Al,3\n", [("Zoë", "Al")]),
    ],
)
def test_text_labels_are_kept(read, text, edges):
    assert read(text) == edges


def test_options_settle_what_cannot_be_detected(read):
    assert read("person,friend\na,b\n", header=True) == [("a", "b")]
    assert read("a,A\n", case_sensitive=True) == [("a", "A")]
    assert read("from,to\n", header=False) == [("from", "to")]
    assert read("Ann,Bob\nCy,Di\nDi,Ed\n", header=False)[0] == ("Ann", "Bob")
    assert read("Calls\nid,callee,Caller\n1,b,a\n", columns=("caller", "callee")) == [("a", "b")]
    assert read("a,knows,b\nb,knows,c\n", columns=(1, 3)) == [("a", "b"), ("b", "c")]
    assert read("id,paper,cites\n0,5,6\n", columns=(2, 3)) == [(5, 6)]
    assert read("a:b\n", separator=":") == read("a b\n", separator="space") == [("a", "b")]
    assert read("1,1.0\n1,null\n", verbatim=True) == [("1", "1.0"), ("1", "null")]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"columns": ("a", "z")}, "no header has the columns 'a' and 'z'"),
        ({"columns": (0, 1)}, "counted from 1"),
        ({"columns": "ab"}, "two names"),
        ({"columns": (1, 10**12)}, "there is no column"),
        ({"separator": "::"}, "one character"),
        ({"format": "xml"}, "Choose one of: edges, graphml"),
        ({"format": "gml", "header": True}, "belong to edge lists"),
    ],
)
def test_a_wrong_option_names_the_cause(read, options, message):
    with pytest.raises(ValueError, match=message):
        read("a,b\nb,c\n", **options)


@pytest.mark.parametrize(
    ("text", "doubt"),
    [
        ("a,b\nc,d\n", "first row, line 1, 'a' and 'b', is read as an edge"),
        ("1,2\n2,NA\n", "'NA' is read as a node"),
        ('1004,2\n2,"1,004"\n3,x\n', "'1,004' and '1004' are read as two nodes"),
        ("Ann,Bob\nBob,Ann\u200b\n", "and 'Ann' are read as two nodes"),
    ],
)
def test_a_doubtful_file_is_read_as_typed_with_a_warning(read, text, doubt):
    with pytest.warns(UserWarning, match=doubt):
        assert len(read(text)) == text.count("\n")


def test_the_reading_tells_what_was_decided_and_left_out(tmp_path):
    path = tmp_path / "edges.tsv.gz"
    path.write_bytes(gzip.compress(b"Calls\nTo\tFrom\na\tb\nb\ta\na\tb\nc\tc"))
    reading = read_file(path)
    assert reading.summary.startswith("3 nodes and 1 edge; left out 1 self-loop and 2 repeated edges")
    assert reading.notes[:2] == [
        "Line 1 is a title.",
        "Line 2 is a header; the ends are the tab-separated columns 'From' and 'To'.",
    ]
    assert "cut off" in reading.notes[2]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no edges"),
        ("Ann,Bob\nBob,ann\n", "'Ann' and 'ann' differ only in letter case"),
        ("1,2\n2,#N/A\n", "marks a missing value"),
        ("source,target\n", "no edges"),
        ("1,2\n\n3,\n4,5\n", "line 3 names one node, '3'"),
        ("source,target\n1,2\n3\n", "line 3 names one node"),
        ("New York Boston\nBoston Salem\n", "line 1 has 3 fields"),
        ("0,1,1\n1,0,1\n1,1,0\n", "adjacency matrix"),
        ("Zoë,Al\n".encode("cp1252"), "not UTF-8"),
        ("a,b\n".encode("utf-16-le"), "not UTF-8"),
        ("person,friend\nAnn,Bob\nBob,Cy\n", "'person' and 'friend', may be a header or an edge"),
        ("My friends\nAnn Bob\nBob Cy\n", "may be a header or an edge"),
        ("Friends, 2024\n1,2\n2,3\n", "may be a header or an edge"),
        ("0,1\nAnn,Bob\nBob,Cy\n", "may be a header or an edge"),
        ("4 3\n1 2\n2 3\n3 4\n", "the numbers of nodes and edges"),
        ("from,to\na,b\nfrom,to\nb,c\n", "line 3 repeats the header"),
        ("a,b\nsource,target\nb,c\n", "line 1, 'a,b', looks like an edge"),
        ("1 2\n2\t3\n3\t4\n", "line 1, '1 2', looks like an edge"),
        ("id,paper,cites\n0,5,6\n1,6,7\n", "seems to number the rows"),
        ('"from" "to"\n"1" 5 6\n"2" 6 7\n"3" 7 5\n', "first column, headed 'from'"),
        ("source,target\nRome,Oslo\nParis, TX,Rome\n", "line 3 has 3 fields"),
        pytest.param("a b\n" * 300 + "New York b\n", "line 301 has 3 fields", id="late line"),
        ("a,knows,b\nb,knows,c\n", "unclear which two"),
        ("a,b,x;y\nb,c,y;z\n", "splits both at each semicolon and at each comma"),
        ("a,b\n#a,c\nb,c\n", "line 2 may be a comment"),
        ("a #b\n#b c\n", "skipped as comments"),
        ("1,2 # the first\n2,3\n", "seems to end in a comment"),
        ("1,2\n2,3\nTotal,2\n", "seems to be a total"),
        ("1.23457E+11,2\n", "a spreadsheet has rounded"),
        ('a,"b\nb,c\nc,"d\n', "runs over several lines"),
        ("%%MatrixMarket matrix coordinate pattern general\n2 2 1\n1 2\n", "--format mtx"),
        ("1,2\n3", "cut off"),
        ("1,2,9\n2,3,9\n3,4", "cut off"),
        ('"a","b"\n"b","c', "cut off"),
        ("a,b\nb,é".encode()[:-1], "cut off"),
        pytest.param("1," * 60_000, "line 1 has over 100,000 characters", id="long line"),
    ],
)
def test_an_unclear_file_names_the_cause(read, content, message):
    with pytest.raises(ValueError, match=f"edges.csv.*{message}"):
        read(content)


NAMES = st.sampled_from(["007", "7", "NA", "São Paulo", "-1", "Doe, A", 'say "x"', "a;b", "<b>x</b>", "北京"])


@pytest.mark.filterwarnings("ignore:.*is read as a node")
@given(
    st.lists(st.tuples(NAMES, NAMES).filter(lambda edge: edge[0] != edge[1]), min_size=1),
    st.sampled_from(",;\t| "),
    st.sampled_from(["\n", "\r\n", "\n\n"]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from(["", "\ufeff", "Survey of 2024\n", "\ufeff# a, b; c\n\n"]),
    st.sampled_from([("source", "target"), ("FROM", "TO", "Weight"), ("Src", "Dst")]),
)
def test_every_way_of_saving_gives_the_same_graph(read, edges, separator, ending, quoting, start, header):
    text = io.StringIO()
    rows = [header, *((*edge, 1.5)[: len(header)] for edge in edges)]
    csv.writer(text, delimiter=separator, lineterminator=ending, quoting=quoting).writerows(rows)
    assert edge_set(map(str, edge) for edge in read(start + text.getvalue())) == edge_set(edges)


@pytest.mark.filterwarnings("ignore::UserWarning")
@given(st.text('ab01,; \t"#\n\n\n.-', max_size=30))
def test_any_text_gives_a_graph_or_a_message_of_ours(read, text):
    try:
        assert all(u != v for u, v in read(text))
    except ValueError as error:
        assert type(error.__context__) is ValueError and "\n" not in str(error)


def test_only_formulas_get_an_apostrophe():
    table = pd.DataFrame({"=name": ["=1+1", "-1", "-1+1", "+2.5e3", "@a", "'=x", None], "n": range(-3, 4)})
    lines = "'=name,n '=1+1,-3 -1,-2 '-1+1,-1 +2.5e3,0 '@a,1 ''=x,2 ,3"
    assert to_csv(table).splitlines() == lines.split()


@given(st.lists(st.tuples(st.floats(), st.integers(-(2**63), 2**63 - 1), st.booleans())))
def test_numbers_are_written_as_pandas_writes_them(rows):
    table = pd.DataFrame(rows, columns=["x", "n", "flag"]).assign(x=lambda t: t.x + 0.0)  # no -0.0
    assert to_csv(table) == table.to_csv(index=False, lineterminator="\n")


LABELS = st.text("ab=+-@',;\" é#%", min_size=1, max_size=4).filter(lambda label: label == label.strip())


@given(st.lists(st.tuples(LABELS, LABELS).filter(lambda edge: edge[0] != edge[1]), min_size=1))
def test_what_we_write_is_inert_and_reads_back(read, edges):
    text = to_csv(pd.DataFrame(edges, columns=["source", "target"]))
    assert not any(cell[0] in "=+-@" for row in csv.reader(text.splitlines()) for cell in row)
    assert edge_set(read(text)) == edge_set(edges)
