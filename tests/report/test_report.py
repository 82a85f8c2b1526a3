import itertools
import re
from html.parser import HTMLParser

import networkx as nx
import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from torch_geometric.utils import from_networkx

import oversquash as osq
from oversquash.cli import main
from oversquash.datasets import barbell, les_miserables
from oversquash.report import cuts, drawings, findings, report
from oversquash.report.labels import Names
from support import edge_set, graphs

SINGLE, CUT = "Are single edges bottlenecks?", "Does the whole graph have a narrow cut?"


class Parsed(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.tags, self.attributes, self.text = [], {}, ""
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes |= dict(attributes)

    def handle_data(self, data):
        self.text += data


def test_the_figures_are_those_of_networkx_and_of_the_library():
    G = nx.Graph(list(les_miserables().edges))
    result = report(nx.union(G, nx.path_graph(3)))
    summary, census = result.summary, osq.theorem4_census(G)
    assert summary.components == 2 and summary.bridges == len(list(nx.bridges(G))) + 2
    assert summary.condition_2b == census.condition_2b.sum() + 2
    assert summary.spectral_gap.value == pytest.approx(nx.normalized_laplacian_spectrum(G)[1])
    assert summary.mean_resistance == pytest.approx(nx.effective_graph_resistance(G) / (77 * 76 / 2))
    assert summary.far_distance == nx.diameter(G)
    assert result.lowest.curvature.tolist() == sorted(osq.edge_curvature(G).values)[:6]
    for edge in result.lowest.itertuples():
        assert edge.resistance == pytest.approx(nx.resistance_distance(G, edge.source, edge.target))


def test_each_histogram_shows_its_own_measure():
    found = findings.measure(osq.as_graph(les_miserables()), 1, 0, print)
    assert len(found.curvatures) == 6
    for measure, values in found.curvatures.items():
        np.testing.assert_array_equal(values, osq.edge_curvature(found.graph, measure).values)


@pytest.mark.parametrize(
    ("G", "single", "cut"),
    [
        (barbell(25), "Yes. 1 edge meets", "Yes."),
        (barbell(6), "In a weak sense", "Yes. The edge 5 ~ 6"),
        (barbell(3), "None that", "No."),
        (nx.Graph(list(les_miserables().edges)), "In a weak sense", "Not settled"),
        (nx.path_graph(100), "None that", "Yes."),
        (nx.complete_graph(5), "None that", "No."),
        (nx.path_graph(2), "None that", "No."),
        (nx.Graph([(0, 1), (2, 3)]), "None that", "The graph is in 2 pieces"),
    ],
)
def test_the_answers_follow_the_graph(G, single, cut):
    answers = report(G).answers
    assert answers[SINGLE].startswith(single) and answers[CUT].startswith(cut)


@settings(max_examples=25)
@given(graphs(max_nodes=8))
def test_any_small_graph_gives_a_page_whose_claim_on_cuts_is_true(G):
    result = report(G)
    assert not re.search(r"\b(nan|inf|None)\b(?! that)", Parsed(result.html).text)
    assume(nx.is_connected(G))
    sides = (side for size in range(1, len(G)) for side in itertools.combinations(G, size))
    narrowest = min(nx.conductance(G, side) for side in sides)
    if least := re.search(r"at least (\d+)%", result.answers[CUT]):
        assert 100 * narrowest >= int(least[1])


@pytest.mark.parametrize("G", [nx.Graph(), nx.empty_graph(3), [("a", "a")]])
def test_a_graph_without_edges_says_so(G):
    assert "The graph has no edges" in report(G).html


def test_a_large_graph_says_what_is_left_out(monkeypatch):
    monkeypatch.setattr(findings, "LARGE", 10)
    monkeypatch.setattr(findings, "MEAN_RESISTANCE_NODES", 10)
    text = Parsed(report(les_miserables()).html).text
    assert text.count("is left out") == 2 and "not measured again" in text and "Random edges" not in text


def test_labels_stay_text_and_the_page_loads_nothing():
    labels = ["<b>x</b>", '"><img src=x>', "</title><script>1</script>", "{{ 7 * 7 }}&amp;"]
    G = nx.path_graph(labels)
    result, plain = report(G, title="</title><u>"), report(nx.path_graph(4))
    page = Parsed(result.html)
    assert page.tags == Parsed(plain.html).tags
    assert all(label in page.text for label in [*labels, "</title><u>"])
    assert not {"src", "href"} & set(page.attributes) and "url(" not in result.html
    frame = Parsed(result._repr_html_())
    assert frame.tags == ["iframe"] and frame.attributes["srcdoc"] == result.html


def test_every_table_is_open_so_that_it_prints():
    page = Parsed(report(barbell(6)).html)
    assert "details" not in page.tags and "The first edges added" in page.text


@pytest.mark.parametrize(
    "pattern",
    ["https://example.org/" + "a/" * 40 + "{}", "{}" + "/b" * 50, "x" * 70 + "-{}-" + "y" * 70],
    ids=["end", "start", "middle"],
)
def test_long_labels_can_be_told_apart_and_are_listed_in_full(pattern):
    G = nx.relabel_nodes(barbell(6), pattern.format)
    result = report(G)
    visible = Parsed(re.sub("<title>.*?</title>", "", result.html)).text
    assert all(label in visible for label in [*result.lowest.source, *result.lowest.target])
    assert pattern.format(5) in str(result)
    shown = [text.rpartition(" ")[0] for text in Names(G).short.values()]
    assert len(set(shown)) == len(G) and max(map(len, shown)) < 50


@given(st.lists(st.integers(0, 9) | st.text("7 \n\u200b") | st.text("ab", min_size=60), unique=True))
def test_no_two_labels_look_alike(labels):
    shown = {text.strip() for text in Names(labels).short.values()}
    assert len(shown) == len(labels) and all(text.isprintable() for text in shown)


def parts(count, size, links):
    G = nx.disjoint_union_all(nx.barabasi_albert_graph(size, 3, seed=seed) for seed in range(count))
    G.add_edges_from(links)
    return G


@pytest.mark.parametrize(
    ("count", "size", "links"),
    [
        (2, 100, [(99, 199)]),
        (2, 100, [(0, 100)]),
        (2, 100, [(99, 199), (50, 150)]),
        (2, 100, [(99, 199), (50, 150), (0, 100)]),
        (2, 100, [(99, "a"), ("a", "b"), ("b", 199)]),
        (3, 100, [(99, 199), (150, 299)]),
        (3, 100, [(99, 199), (150, 299), (250, 50)]),
        (3, 100, [(99, 199), (98, 198), (150, 299), (151, 298)]),
        (4, 100, [(99, 199), (299, 399), (298, 398)]),
        (2, 3000, [(2999, 5999), (50, 3150), (700, 4000)]),
    ],
)
def test_the_edges_that_join_large_parts_are_named_first(count, size, links):
    result = report(parts(count, size, links), steps=1)
    assert edge_set(zip(result.cuts.source, result.cuts.target, strict=True)) == edge_set(links)
    first = re.search(r"(\w+) ~ (\w+)", Parsed(result.html).text).groups()
    assert frozenset(first) in edge_set(map(str, link) for link in links)
    assert "yes." in result.answers[CUT].lower()


def test_a_long_path_does_not_crowd_out_another_bridge():
    G = parts(3, 100, [(150, 299)])
    nx.add_path(G, [99, *range(300, 340), 199])
    assert report(G).cuts.groupby("cut").size().tolist() == [41, 1]


@settings(max_examples=40)
@given(graphs(), graphs(), st.integers(0, 3))
def test_every_cut_is_what_the_table_says(first, second, links):
    G = nx.disjoint_union(first, second)
    G.add_edges_from((n % len(first), len(G) - 1 - n % len(second)) for n in range(links))
    graph = osq.as_graph(G)
    for _, cut in cuts.cut_table(graph, cuts.narrow_cuts(graph)).groupby("cut"):
        row = cut.iloc[0]
        edges = [(row.source, row.target)] if row.bridge else list(zip(cut.source, cut.target, strict=True))
        piece = G.subgraph(nx.node_connected_component(G, row.source))
        groups = list(nx.connected_components(nx.restricted_view(piece, [], edges)))
        sides = (
            set().union(*chosen)
            for n in range(1, len(groups))
            for chosen in itertools.combinations(groups, n)
        )
        assert row.nodes + row.other_nodes == len(piece) and row.share <= 0.1
        assert any(
            len(side) == row.nodes and nx.conductance(piece, side) == pytest.approx(row.share)
            for side in sides
        )


def weighted_clique():
    G = nx.complete_graph(10)
    for u, v in G.edges:
        G[u][v]["weight"] = 1.0 if u // 5 == v // 5 else 0.001
    return G


@pytest.mark.parametrize(
    "convert",
    [nx.Graph, nx.DiGraph, nx.to_scipy_sparse_array, nx.to_pandas_edgelist, from_networkx, lambda G: [G]],
)
def test_a_weighted_graph_gets_no_verdict_that_its_weights_could_overturn(convert):
    result = report(convert(weighted_clique()))
    assert "The weights were ignored" in result.html and "directions were" not in result.html
    assert result.answers[CUT].startswith("Not known") and "Nothing measured" not in str(result)
    G = nx.complete_graph(10)
    nx.set_edge_attributes(G, 2.0, "weight")
    assert report(convert(G)).answers[CUT].startswith("No.")


@pytest.mark.parametrize("convert", [nx.MultiDiGraph, from_networkx, lambda G: from_networkx(G).edge_index])
def test_directions_loops_and_repeats_are_counted(convert):
    result = report(convert(nx.MultiDiGraph([(0, 1), (1, 0), (1, 2), (1, 2), (2, 0), (2, 2)])))
    assert "left out 1 self-loop and 1 repeated edge" in result.html
    assert "2 edges lead one way only" in result.html
    assert "its directions and repeated edges were ignored" in result.answers[CUT]


def test_an_edge_list_that_gives_every_edge_both_ways_loses_nothing():
    assert report(iter(nx.complete_graph(4).to_directed().edges)).answers[CUT].startswith("No.")


def test_the_command_and_the_function_write_the_same_page(tmp_path, capsys):
    (tmp_path / "e.csv").write_text("from,to\nZoë,b\nb,c\nc,c\n", "utf-8")
    assert main(["report", str(tmp_path / "e.csv"), "-o", str(tmp_path / "a.html")]) == 0
    assert SINGLE in capsys.readouterr().err
    report(tmp_path / "e.csv").save(tmp_path / "b.html")
    page = (tmp_path / "a.html").read_text("utf-8")
    assert page == (tmp_path / "b.html").read_text("utf-8")
    assert "Zoë" in page and "left out 1 self-loop" in page


@given(st.lists(st.integers(-(10**6), 50) | st.fractions(-2, 2, max_denominator=999).map(float), min_size=1))
def test_a_histogram_counts_every_value_once_and_never_mixes_signs(values):
    bars = drawings.histogram(np.array(values, float)).bars
    assert sum(bar.edges for bar in bars) == len(values)
    assert all((bar.low < 0) == (bar.high < 0) and 0 <= bar.x <= drawings.WIDTH - bar.width for bar in bars)


@given(graphs(max_nodes=30))
def test_a_drawing_shows_only_real_edges_and_counts_what_it_hides(G):
    graph = osq.as_graph(G)
    assume(graph.num_edges)
    drawing, (i, j) = drawings.neighbourhood(graph, 0), graph.labelled_edges()[0]
    assert all(G.has_edge(u.label, v.label) for u, v, _ in drawing.lines)
    assert len(drawing.nodes) + sum(drawing.hidden) == len({*G[i], *G[j]})


def test_the_trial_is_left_out_of_a_very_dense_graph_unless_its_steps_are_given(monkeypatch):
    monkeypatch.setattr("oversquash.report.findings.TRIAL_CYCLES", 100)
    dense = nx.complete_bipartite_graph(6, 6)
    assert "The trial is left out" in report(dense).html
    assert "A trial added 2 edges" in report(dense, steps=2).html
    assert "A trial added" in report(nx.barbell_graph(9, 0)).html
