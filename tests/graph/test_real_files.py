"""Small files in the layouts of public collections and common programs. None may be misread."""

import re

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import oversquash as osq
from support import edge_set

PAW = [(1, 2), (2, 3), (1, 3), (3, 4)]
NAMED_PAW = [("A", "B"), ("B", "C"), ("A", "C"), ("C", "D")]
KARATE = nx.karate_club_graph()
WEIGHTS = np.array([[0, 3, 2, 0], [3, 0, 5, 0], [2, 5, 0, 4], [0, 0, 4, 0]])
LABELLED = pd.DataFrame(WEIGHTS, list("ABCD"), list("ABCD"))


def lines(form, edges=PAW):
    return "".join(form.format(u=u, v=v, n=n) + "\n" for n, (u, v) in enumerate(edges))


def graphml(keys="", data="", edge=""):
    nodes = f'<node id="1">{data}</node><node id="2"/><node id="3"/><node id="4"/>'
    edges = lines('<edge id="0" source="{u}" target="{v}"/>').replace("/>", f" {edge}/>", 1)
    return (
        f'<?xml version="1.0"?>\n<graphml xmlns="http://graphml.graphdrawing.org/xmlns">{keys}\n'
        f'<graph edgedefault="undirected">{nodes}\n{edges}</graph></graphml>\n'
    )


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("real")

    def read(text, name="edges.txt", **options):
        (folder / name).write_bytes(text.encode())
        return edge_set(osq.read_edges(folder / name, **options).labelled_edges())

    return read


READ = {
    "snap.txt": "# Undirected graph\n# Nodes: 4 Edges: 4\n# FromNodeId\tToNodeId\n" + lines("{u}\t{v}"),
    "snap-signed.csv": lines("{u},{v},-1,128924191{n}.72836"),
    "snap-temporal.txt": lines("{u} {v} 108204096{n}"),
    "out.konect": "% sym positive\n% 4 4 4\n" + lines("{u} {v}  1 10820085{n} "),
    "out.konect-tabs": "% asym positive\n" + lines("{u} {v} 1\t10820085{n}"),
    "small-weights.edges": "1 2 1\n2 3 3\n1 3 2\n3 4 1\n",
    "optional-weights.txt": "1 2\n2 3 0.5\n1 3\n3 4 2.0\n",
    "tab-before-weight.txt": lines("{u} {v}\t0.{n}"),
    "notes.csv": "Source: a survey\nDate: May\nfrom,to\n" + lines("{u},{v}"),
    "u-v-weight.csv": "u,v,weight\n1,2,4\n2,3,2\n1,3,3\n3,4,1\n",
    "gaps.csv": "1,2,7\n2,3,\n1,3,NA\n3,4,9\n",
    "dates.csv": lines("{u},{v},2020-01-0{n} 10:00"),
    "gephi.csv": "Source,Target,Type,Id,Label,timeset,Weight\n" + lines("{u},{v},Undirected,{n},,,1"),
    "pandas.csv": pd.DataFrame(PAW, columns=["source", "target"]).to_csv(),
    "write.csv": '"","from","to"\n' + lines('"{n}",{u},{v}'),
    "temporal.tsv": "time\tsrc\tdst\n" + lines("{n}00\t{u}\t{v}"),
    "savetxt.txt": lines("{u}.000000000000000000e+00 {v}.000000000000000000e+00 2.5{n}0000000000000000e-01"),
    "offset.csv": ",,\n,from,to\n" + lines(",{u},{v}"),
    "repository.mtx": "%MatrixMarket matrix coordinate pattern symmetric \n4 4 4\n" + lines("{v} {u}"),
    "lists.adjlist": "# by NetworkX\n1 2 3\n2 3\n3 4\n4\n",
    "both-ways.adjlist": "1,2,3\n2,1,3\n3,1,2,4\n4,3,\n",
    "igraph.net": "*Vertices 4\n*Edges\n" + lines("{u} {v}"),
    "namesakes.net": '*Vertices 4 2\n1 "A"\n2 "A"\n3 "O\'B"\n4 "C"\n'
    '*Arcs :1 "x"\n1 2\n\n*Edges :2\n2 3\n1 3\n3 4\n',
    "padded.graphml": graphml(
        '<key id="d" for="node" attr.name="a" attr.type="boolean"/>', '<data key="d"> true </data>'
    ),
    "undeclared.graphml": graphml(data='<data key="d9">1</data>'),
    "one-arc.graphml": graphml(edge='directed="true"'),
    "nameless.graphml": graphml('<key id="d" for="node"/>', '<data key="d">x</data>'),
    "mixed.gexf": '<gexf xmlns="http://gexf.net/1.3" version="1.3"><graph defaultedgetype="directed"><edges>'
    + lines('<edge source="{u}" target="{v}" type="undirected"/>')
    + "</edges></graph></gexf>",
    "d3.json": '{"nodes": [{"id": 1}, {"id": 2}, {"id": 3}, {"id": 4}], "links": ['
    + lines('{{"source": {u}, "target": {v}}},').rstrip(",\n")
    + "]}",
}
READ_WITH_NAMES = {
    "string.txt": "protein1 protein2 combined_score\n" + lines("{u} {v} 15{n}", NAMED_PAW),
    "string-full.txt": "protein1 protein2 fusion experiments database combined_score\n"
    + lines("{u} {v} 0 {n}1 {n}1 9{n}", NAMED_PAW),
    "string-web.tsv": "#node1\tnode2\tnode1_string_id\tnode2_string_id\n"
    + lines("{u}\t{v}\t9606.{u}\t9606.{v}", NAMED_PAW),
    "kinds.csv": lines("{u},{v},friend", NAMED_PAW),
    "spaces.sif": "A pp B C\nB pp C\nC pd D\nE\n",
    "tabs.sif": lines("{u}\tbinds to\t{v}", NAMED_PAW),
    "pajek.net": '% a note\n*Network toy\n*Vertices 4\n1 "A" 0.1 0.2 0.5\n2 "B"\n3 C\n4 "D"\n*Edges\n'
    + lines("{u} {v} 1"),
    "header.matrix": LABELLED.to_csv(index=False),
    "both.matrix": LABELLED.to_csv(),
    "reordered.matrix": LABELLED[list("BDAC")].to_csv(),
    "rows.matrix": LABELLED.to_csv(header=False, sep="\t"),
    "table.matrix": LABELLED.to_csv(sep=" ", index_label=False),
    "blanks.matrix": "Who meets whom\n" + LABELLED.to_csv(sep=";", index_label="name").replace("0", ""),
}


@pytest.mark.parametrize("name", READ | READ_WITH_NAMES)
@pytest.mark.parametrize(("start", "ending"), [("", "\n"), ("\ufeff", "\r\n"), ("", "\n\n")])
def test_a_file_with_one_plain_reading_is_read(read, name, start, ending):
    text = start + (READ | READ_WITH_NAMES)[name].replace("\n", ending)
    assert read(text, name) == edge_set(PAW if name in READ else NAMED_PAW)


REFUSED = {
    "biogrid": (
        "#BioGRID Interaction ID\tEntrez Gene A\tEntrez Gene B\tSymbol A\n" + lines("90{n}\t{u}\t{v}\tG{u}"),
        "first column, headed '#BioGRID Interaction ID'",
    ),
    "biogrid with all its ids": (
        "#BioGRID Interaction ID\tGene A\tGene B\tID A\tID B\tSymbol A\tSymbol B\n"
        + lines("90{n}\t{u}\t{v}\t50{u}\t50{v}\tG{u}\tG{v}"),
        "first column, headed '#BioGRID Interaction ID'",
    ),
    "two pairs of ends": (
        "person1,person2,from,to\n" + lines("{u},{v},199{u},200{v}"),
        "'person1' and 'person2'",
    ),
    "row numbers": (pd.DataFrame(PAW).to_csv(header=False), "first column"),
    "row numbers and names": (pd.DataFrame(NAMED_PAW).to_csv(header=False), "first column"),
    "row numbers and weights": (lines("{n},{u},{v},0.5"), "first column"),
    "shuffled row numbers": (
        pd.DataFrame(KARATE.edges).sample(50, random_state=0).to_csv(header=False),
        "first",
    ),
    "row numbers and two sides": ("0,1,11\n1,1,12\n2,2,12\n3,2,13\n", "first column"),
    "unnamed with an index": (pd.DataFrame(PAW).to_csv(), "first column"),
    "R's V1": ('"","V1","V2"\n' + lines('"{n}",{u},{v}'), "first column"),
    "write.table": ('"V1" "V2"\n' + lines('"{n}" {u} {v}'), "first column"),
    "edge names": (lines("e{n},{u},{v}", NAMED_PAW), "first column"),
    "sociopatterns": (lines("2{n}0\t{u}\t{v}\t3A\t3B") * 2, "first column"),
    "small times first": ("1 1 2\n1 2 3\n2 1 3\n2 3 4\n", "first column"),
    "times and two sides": (lines("160000000{n},{u},1{v}") * 2, "first column"),
    "a missing column": ("target,weight\nAnn,2\nBob,3\n", "table of nodes"),
    "a title that starts with a year": ("2024 survey\n" + lines("{u} {v}"), "may be a header"),
    "date first": (lines("2020-01-0{n},{u},1{v}") * 2, "first column"),
    "time series": (lines("2020-01-0{n},{u},0.{v}"), "first column"),
    "weight first": (lines("0.{n}5 {u} {v}"), "first column"),
    "weight between": (lines("{u} 0.{n}5 {v}"), "first column"),
    "layer first": (lines("1 {u} {v} 1", KARATE.edges) + lines("2 {u} {v} 1"), "first column"),
    "relation": (lines("{u} pp {v}", NAMED_PAW), "SIF"),
    "relation of numbers": (lines("{u} pp {v}"), "columns 1 and 3"),
    "arrows": (lines("{u} -> {v}"), "columns 1 and 3"),
    "cytoscape": ("SUID,interaction,name\n" + lines("7{n},pp,{u} (pp) {v}", NAMED_PAW), "first column"),
    "gephi nodes": ("Id,Label\n1,Ann\n2,Bob\n", "table of nodes"),
    "movielens": ("userId,movieId,rating\n1,1,4.5\n1,2,3.0\n2,2,1.0\n", "two kinds of node"),
    "pandas' own header": (pd.DataFrame([(5, 6), (6, 7), (7, 5)]).to_csv(index=False), "may be a header"),
    "matrix": (pd.DataFrame(WEIGHTS).to_csv(index=False, header=False), "matrix"),
    "matrix, header": (LABELLED.to_csv(index=False), "matrix"),
    "matrix, names": (LABELLED.to_csv(sep=";"), "matrix"),
    "matrix, numbers": (pd.DataFrame(WEIGHTS).to_csv(), "matrix"),
    "matrix, numbered columns": (pd.DataFrame(WEIGHTS).to_csv(index=False), "matrix"),
    "matrix, blanks": (LABELLED.to_csv().replace("0", ""), "matrix"),
    "matrix, dense": (
        pd.DataFrame(np.arange(1, 37).reshape(6, 6)).to_csv(index=False, header=False),
        "matrix",
    ),
    "correlations": ("1,0.5,0.2\n0.5,1,0.3\n0.2,0.3,1\n", "matrix"),
    "triangle of a matrix": ("0\n3 0\n2 5 0\n0 0 4 0\n", "fields"),
    "incidence": ("1,0,1\n1,1,0\n0,1,1\n0,0,1\n", "incidence matrix"),
    "incidence, counts": ("5,0,2\n0,0,7\n0,3,0\n0,0,4\n2,0,0\n", "incidence matrix"),
    "incidence, names": ("who,E1,E2,E3\nAnn,1,0,2\nBob,0,1,1\n", "incidence matrix"),
    "edge_index": ("0,1,2,3,4\n1,2,3,4,0\n", "2 × 5 matrix"),
    "dimacs": ("c roads\np sp 4 4\n" + lines("a {u} {v} 7"), "DIMACS"),
    "dimacs arcs": (lines("a {u} {v} 7"), "DIMACS"),
    "dimacs edges": ("p edge 4 4\n" + lines("e {u} {v}"), "DIMACS"),
    "metis": ("% toy\n4 4\n2 3\n1 3\n1 2 4\n3\n", "METIS"),
    "metis ring": ("4 4\n2 4\n1 3\n2 4\n1 3\n", "METIS"),
    "metis weights": ("4 4 001\n2 1 3 1\n1 1 3 1\n1 1 2 1 4 1\n3 1\n", "METIS"),
    "counts": ("4 4 4\n" + lines("{u} {v} 1"), "numbers of nodes and edges"),
    "counts with isolated nodes": ("40 78\n" + lines("{u} {v}", KARATE.edges), "numbers of nodes and edges"),
    "adjacency list": ("1 2 3\n2 3\n3 4\n", "adjacency list"),
    "adjacency list, padded": ("1,2,3\n2,3,\n3,4,\n", "adjacency list"),
    "adjacency list, even": ("1 2 4\n2 1 3\n3 2 4\n4 1 3\n", "first column"),
    "adjacency list, names": ("a b c\nb c\nc d\n", "adjacency list"),
    "adjacency list, colons": ("1: 2\n2: 3\n", "adjacency list"),
    "pajek": (READ["igraph.net"], "Pajek"),
    "graphml": (graphml(), "GraphML"),
    "gexf": (READ["mixed.gexf"], "GEXF"),
    "gml": ("\n".join(nx.generate_gml(nx.Graph(PAW))), "GML"),
    "node-link": (READ["d3.json"], "node-link"),
    "json lines": (lines('{{"source": {u}, "target": {v}}}'), "JSON lines"),
    "json pairs": (lines("[{u}, {v}]"), "brackets"),
    "tuples": (lines("({u}, {v})"), "brackets"),
    "dot": ("graph G {\n" + lines("{u} -- {v};") + "}\n", "DOT"),
    "tgf": ("1 A\n2 B\n#\n1 2\n", "Trivial Graph"),
    "markdown": ("| from | to |\n|---|---|\n" + lines("| {u} | {v} |"), "Markdown"),
    "tntp": ("<NUMBER OF ZONES> 4\n" + lines("\t{u}\t{v}\t;"), "TNTP"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_lookalike_is_refused_by_name_and_its_advice_is_sound(read, case):
    text, name = REFUSED[case]
    with pytest.raises(ValueError, match=name) as refusal:
        read(text)
    assert not re.search(r"--columns \d", str(refusal.value))
    if advice := re.search(r"--format (\w+)", str(refusal.value)):
        graph = nx.Graph(map(tuple, read(text, format=advice[1])))
        complete = {"matrix, dense": 6, "correlations": 3}
        assert nx.is_isomorphic(
            graph, nx.complete_graph(complete[case]) if case in complete else nx.Graph(PAW)
        )


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("g.mtx", "%MatrixMarket matrix coordinate pattern symmetric\n2 1\n3 2\n", "the size line"),
        ("g.mtx", "%%MatrixMarket matrix coordinate integer general\n2 1 1\n3 2 1\n", "the size line"),
        ("g.net", "*Vertices 3\n*Edgeslist\n1 2 3\n", r"\*edgeslist is not read"),
        ("g.net", "*Vertices 2\n*Edges\n1 3\n", "names another, '3'"),
        ("g.json", '{"source": 1, "target": 2}\n{"source": 2, "target": 3}\n', "JSON lines"),
        ("g.json", '{"1": [2, 3]}', "not in node-link form"),
        (
            "g.json",
            '{"nodes": [{"id": "a"}, {"id": "b"}], "links": [{"source": 0, "target": 1}]}',
            "no node's id",
        ),
        ("g.csv", LABELLED.assign(note="x").to_csv(index=False), "adjacency matrix"),
        ("g.sif", "A B\nB C\n", "has no target"),
        ("g.adjlist", "4 4\n2 3\n1 3\n1 2 4\n3\n", "METIS"),
        ("g.matrix", ",x,y\na,0,1\nb,1,0\n", "name different nodes"),
        ("g.matrix", "1,0,1\n0,1,1\n", "must be square"),
        ("g.matrix", "0,1,1\n1,0,1\n1,1", "cut off"),
    ],
)
def test_a_format_refuses_what_it_would_misread(read, name, text, message):
    with pytest.raises(ValueError, match=message):
        read(text, name)


def test_the_two_sides_of_a_bipartite_graph_stay_apart(read):
    pairs = [(1, 1), (1, 2), (2, 2), (2, 3)]
    konect = read("% bip unweighted\n% 4 2 3\n" + lines("{u} {v}", pairs))
    assert konect == edge_set((f"left {u}", f"right {v}") for u, v in pairs)
    ratings = read("user,item\n" + lines("{u},{v}", pairs), bipartite=True)
    assert ratings == edge_set((f"user {u}", f"item {v}") for u, v in pairs)


def test_a_net_file_without_pajeks_sections_is_an_edge_list(read):
    assert read(lines("{u} {v}"), "edges.net") == edge_set(PAW)


@settings(max_examples=40)
@given(st.integers(0, 10**6), st.integers(12, 60), st.sampled_from(",;\t| "), st.integers(2, 100))
def test_weights_are_not_taken_for_ends_nor_ids_and_times_for_nodes(read, seed, nodes, separator, heaviest):
    rng = np.random.default_rng(seed)
    edges = pd.DataFrame(nx.gnm_random_graph(nodes, 3 * nodes, seed).edges)
    weights = pd.Series(rng.integers(1, heaviest, len(edges)))
    times = pd.Series(rng.integers(1000, 1020, len(edges)))

    def saved(*columns):
        return pd.concat(columns, axis=1).to_csv(sep=separator, header=False, index=False)

    assert read(saved(edges, weights, times)) == edge_set(edges.to_numpy().tolist())
    for first in (edges.index.to_series(), times):
        with pytest.raises(ValueError, match="first column"):
            read(saved(first, edges, weights))
        assert read(saved(first, edges), columns=(2, 3)) == edge_set(edges.to_numpy().tolist())


def test_a_header_in_a_comment_names_the_ends(read):
    assert read("# Calls\n# time src dst\n" + lines("{v} {u} {v}")) == edge_set(PAW)


def test_a_weight_of_zero_is_questioned(read):
    with pytest.warns(UserWarning, match="weight is 0"):
        assert read("source,target,weight\n" + lines("{u},{v},{n}")) == edge_set(PAW)
