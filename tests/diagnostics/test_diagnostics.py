import itertools
import math
import sys

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import oversquash as osq
from oversquash.diagnostics import (
    TooLargeError,
    curvature_range,
    edge_resistance,
    effective_resistance,
    elimination,
    four_point_sample,
    gromov,
    hyperbolicity,
    largest_component,
    quadruples,
    resistance,
    sectional_curvature,
    spectral_gap,
    total_resistance,
)
from oversquash.diagnostics.gap import slowest_mode
from oversquash.graph.traversal import blocks, components, diameter
from oversquash.replication import stored
from support import edge_set, graphs, run_python


def path(n):
    return np.column_stack([np.arange(n - 1), np.arange(1, n)])


def cycle(n):
    return np.column_stack([np.arange(n), np.arange(1, n + 1) % n])


@st.composite
def sparse_graphs(draw):
    """Graphs with long cycles and several blocks, which dense random graphs lack."""
    n, seed = draw(st.integers(4, 36)), draw(st.integers(0, 10**6))
    graph = draw(st.sampled_from([nx.cycle_graph, nx.path_graph, nx.empty_graph]))(n)
    graph.add_edges_from(nx.gnm_random_graph(n, draw(st.integers(0, 3 * n // 2)), seed=seed).edges)
    return graph


# Each is large enough for the sparse methods, and has a different kind of spectrum and of fill.
MEDIUM = {
    "grid": lambda: nx.grid_2d_graph(21, 22),
    "scale-free": lambda: nx.barabasi_albert_graph(600, 2, seed=0),
    "regular": lambda: nx.random_regular_graph(3, 500, seed=0),
    "tree": lambda: nx.random_labeled_tree(700, seed=0),
    "barbell": lambda: nx.barbell_graph(60, 300),
    "caves": lambda: nx.connected_caveman_graph(60, 7),
    "wheel": lambda: nx.wheel_graph(400),
    "star": lambda: nx.star_graph(400),
    "complete": lambda: nx.complete_graph(310),
    "small world": lambda: nx.connected_watts_strogatz_graph(600, 4, 0.02, seed=0),
}


@pytest.fixture
def without_approx_chol(monkeypatch):
    monkeypatch.setitem(sys.modules, "approx_chol", None)


@pytest.fixture(params=["with approx-chol", "without approx-chol"])
def either_installation(request):
    if request.param == "with approx-chol":
        pytest.importorskip("approx_chol")
    else:
        request.getfixturevalue("without_approx_chol")


def dense_gap(graph):
    return np.linalg.eigvalsh(nx.normalized_laplacian_matrix(graph).toarray())[1]


@given(graphs())
def test_the_gap_of_a_small_graph(graph):
    assert spectral_gap(graph).value == pytest.approx(dense_gap(graph), abs=1e-12)


@pytest.mark.parametrize("name", MEDIUM)
@pytest.mark.usefixtures("either_installation")
def test_the_gap_is_right_or_else_bounded(name):
    graph = MEDIUM[name]()
    truth, graph = dense_gap(graph), osq.as_graph(graph)
    assert spectral_gap(graph).value == pytest.approx(truth, rel=1e-6)
    for steps in (1, 5, 20, 40):
        found = spectral_gap(graph, steps=steps)
        assert 0 < found.lower <= truth * (1 + 1e-6) and truth <= found.upper * (1 + 1e-6)


@pytest.mark.usefixtures("either_installation")
def test_tiny_gaps_keep_their_digits():
    n = 100_000
    assert spectral_gap(path(n)).value == pytest.approx(2 * math.sin(math.pi / (2 * n - 2)) ** 2, 1e-7, 0)
    assert spectral_gap(cycle(n)).value == pytest.approx(2 * math.sin(math.pi / n) ** 2, 1e-7, 0)


@pytest.mark.parametrize(("legs", "length"), [(50_000, 1), (300, 40)])
@pytest.mark.usefixtures("either_installation")
def test_one_low_eigenvalue_is_found_under_many_equal_ones(legs, length):
    """A spider has two legs that are one edge longer, and its slowest mode swings them against each other."""
    nodes = np.arange(1, legs * length + 3)
    parents = np.where((nodes - 1) % length == 0, 0, nodes - 1)
    parents[-2:] = length, 2 * length
    expected = 1 - math.cos(math.pi / (2 * length + 2))
    assert spectral_gap(np.column_stack([parents, nodes])).value == pytest.approx(expected, rel=1e-7)


@pytest.mark.usefixtures("either_installation")
def test_bounds_do_not_pass_for_a_value():
    found = spectral_gap(cycle(1000), steps=2)
    assert not found.exact and str(found).startswith("between")
    with pytest.raises(TooLargeError, match="only known to lie between"):
        float(found)


def bridged_expanders():
    graph = nx.disjoint_union(*(nx.random_regular_graph(8, 400, seed=seed) for seed in (0, 1)))
    graph.add_edge(0, 400)
    return graph


@pytest.mark.usefixtures("either_installation")
@pytest.mark.parametrize("core_nodes", [100, 8000], ids=["fills in", "has a factor"])
def test_a_narrow_cut_between_expanders_is_found(monkeypatch, core_nodes):
    monkeypatch.setattr(elimination, "CORE_NODES", core_nodes)
    graph = bridged_expanders()
    assert spectral_gap(graph).value == pytest.approx(dense_gap(graph), rel=1e-6)
    side = slowest_mode(osq.as_graph(graph)) > 0
    assert side.tolist() == [side[0]] * 400 + [not side[0]] * 400


@pytest.mark.usefixtures("either_installation")
def test_the_slowest_mode_of_a_long_path_runs_from_end_to_end():
    steps = np.diff(slowest_mode(osq.as_graph(path(5000))))
    assert (steps > 0).all() or (steps < 0).all()


@pytest.mark.usefixtures("without_approx_chol")
def test_a_graph_that_needs_approx_chol_says_so(monkeypatch):
    monkeypatch.setattr(elimination, "CORE_NODES", 100)
    graph = nx.random_regular_graph(8, 400, seed=0)
    nx.add_path(graph, range(399, 3400))
    with pytest.warns(UserWarning, match=r"Only bounds.*extra \[large\]"):
        found = spectral_gap(graph)
    slowly = effective_resistance(graph, [(0, 3399)])
    monkeypatch.setattr("oversquash.diagnostics.resistance.LAST_RESORT_STEPS", 1000)
    with pytest.raises(TooLargeError, match=r"did not converge.*extra \[large\]"):
        effective_resistance(graph, [(0, 3399)])
    monkeypatch.setattr(elimination, "CORE_NODES", 8000)
    assert found.lower < spectral_gap(graph).value < found.upper
    expected = 3000 + effective_resistance(graph.subgraph(range(400)), [(0, 399)])
    assert slowly == pytest.approx(expected)
    assert effective_resistance(graph, [(0, 3399)]) == pytest.approx(expected)


@settings(max_examples=20)
@given(st.integers(2, 900), st.sampled_from([0.5, 1, 2]), st.integers(0, 999))
def test_the_exact_factor_solves_for_any_currents(n, edges_a_node, seed):
    source = nx.gnm_random_graph(n, int(n * edges_a_node), seed=seed)
    graph, matrix = osq.as_graph(source), nx.laplacian_matrix(source)
    currents = matrix @ np.random.default_rng(seed).standard_normal(n)
    voltages = elimination.GroundedInverse(graph, components(graph)).solve(currents)
    np.testing.assert_allclose(matrix @ voltages, currents, atol=1e-9)


@given(sparse_graphs())
def test_the_largest_component_the_blocks_and_the_diameter(graph):
    expected = graph.subgraph(max(nx.connected_components(graph), key=len))
    found = largest_component(graph)
    assert set(found.labels) == set(expected) and edge_set(found.labelled_edges()) == edge_set(expected.edges)
    prepared = osq.as_graph(graph)
    block_of, sizes = blocks(prepared)
    ours = [sorted(set(prepared.edges[block_of == block].ravel())) for block in range(len(sizes))]
    assert sorted(ours) == sorted(map(sorted, nx.biconnected_components(graph)))
    assert sizes.tolist() == list(map(len, ours))
    assert diameter(prepared) == max(max(row.values()) for _, row in nx.shortest_path_length(graph))


def check_resistances(graph, pairs):
    inverse = np.linalg.pinv(nx.laplacian_matrix(graph).toarray(), 1e-11, hermitian=True)
    truth = inverse.diagonal()[:, None] + inverse.diagonal() - 2 * inverse
    prepared = osq.as_graph(graph)
    component = {node: index for index, nodes in enumerate(nx.connected_components(graph)) for node in nodes}
    index = np.array([component[node] for node in graph])
    truth[index[:, None] != index] = np.inf
    nodes = list(graph)
    for some in (pairs[:3], pairs):  # Few pairs are solved by iteration, and many by the factor.
        found = effective_resistance(prepared, [(nodes[u], nodes[v]) for u, v in some])
        np.testing.assert_allclose(found, truth[tuple(some.T)], rtol=1e-7, atol=1e-10)
    np.testing.assert_allclose(edge_resistance(prepared).resistance, truth[tuple(prepared.edges.T)], 1e-7)
    assert total_resistance(prepared) == pytest.approx(truth.sum() / 2)
    assert total_resistance(prepared, within_components=True) == pytest.approx(
        truth[truth < np.inf].sum() / 2
    )


@given(graphs())
@pytest.mark.usefixtures("either_installation")
def test_resistances_of_a_small_graph(graph):
    check_resistances(graph, np.random.default_rng(0).integers(len(graph), size=(40, 2)))


@pytest.mark.parametrize("name", [*MEDIUM, "pieces"])
@pytest.mark.usefixtures("either_installation")
def test_resistances_through_sparse_elimination(name):
    pieces = [nx.gnm_random_graph(500, 600, seed=0), nx.ladder_graph(100), nx.empty_graph(3)]
    graph = nx.disjoint_union_all(pieces) if name == "pieces" else MEDIUM[name]()
    check_resistances(graph, np.random.default_rng(0).integers(len(graph), size=(200, 2)))


@pytest.mark.usefixtures("either_installation")
def test_resistances_of_a_long_path_and_cycle():
    n = 100_000
    assert total_resistance(path(n)) == pytest.approx((n**3 - n) / 6, rel=1e-10)
    np.testing.assert_allclose(edge_resistance(cycle(n)).resistance, 1 - 1 / n, rtol=1e-9)
    assert effective_resistance(cycle(n), [(0, n // 2)]) == pytest.approx([n / 4], rel=1e-7)


@pytest.mark.usefixtures("either_installation")
def test_a_factor_that_fills_in_is_refused_but_pairs_still_work(monkeypatch):
    graph = nx.random_regular_graph(8, 400, seed=0)
    pairs = nx.Graph(list(graph.edges)[:20]).edges
    expected = effective_resistance(graph, pairs)
    monkeypatch.setattr(elimination, "CORE_NODES", 100)
    for measure in (edge_resistance, total_resistance):
        with pytest.raises(TooLargeError, match="fills in"):
            measure(graph)
    np.testing.assert_allclose(effective_resistance(graph, pairs), expected, rtol=1e-7)
    monkeypatch.setattr(resistance, "PAIRS_TIMES_EDGES", 18 * 1600)
    with pytest.raises(TooLargeError, match="at most 18 at a time, not 20"):
        effective_resistance(graph, pairs)


def four_point(d, corners):
    a, b, c, e = np.asarray(corners).T
    sums = np.sort([d[a, b] + d[c, e], d[a, c] + d[b, e], d[a, e] + d[b, c]], axis=0)
    return (sums[2] - sums[1]) / 2


def every_delta(graph):
    d = nx.floyd_warshall_numpy(graph)
    d[np.isinf(d)] = np.nan
    return d, four_point(d, np.reshape(list(itertools.combinations(graph, 4)), (-1, 4)).astype(int))


@given(st.one_of(graphs(), sparse_graphs()), st.sampled_from([0, 1, 1_010_000, 2_100_000]))
def test_hyperbolicity_equals_brute_force_or_brackets_it(graph, budget):
    d, deltas = every_delta(graph)
    truth = np.nanmax(deltas, initial=0)
    exact, rough = hyperbolicity(graph), hyperbolicity(graph, budget=budget)
    assert rough.lower <= exact.value == truth <= rough.upper
    for found in (exact, rough):
        assert found.lower == (four_point(d, found.witness) if found.witness else 0)


@given(sparse_graphs(), st.integers(0, 3000))
def test_the_pruned_search_needs_no_head_start(graph, budget):
    graph = largest_component(graph)
    truth = 2 * every_delta(nx.convert_node_labels_to_integers(graph.to_networkx()))[1].max(initial=0)
    for steps in (budget, 10**9):
        best = np.zeros(5, np.int64)
        unseen, _ = quadruples.pruned_search(graph, quadruples.all_distances(graph), best, steps)
        assert best[0] <= truth <= max(best[0], unseen)
    assert unseen <= best[0] == truth


def test_hyperbolicity_closed_forms():
    for n in (*range(3, 14), 401):
        assert hyperbolicity(cycle(n)).value == n // 4 - (n % 4 == 1) / 2
    assert hyperbolicity(nx.grid_2d_graph(9, 14)).value == 8
    assert hyperbolicity(nx.petersen_graph()).value == 0.5
    assert hyperbolicity(nx.barbell_graph(30, 5), budget=0).value == 0
    assert hyperbolicity(path(100_000)) == gromov.Hyperbolicity(0, 0, None)


def test_a_block_too_large_for_its_distances_gets_bounds():
    found = hyperbolicity(nx.grid_2d_graph(30, 60), budget=3e6)
    assert found.lower == 29 < found.upper <= 45


@pytest.mark.data
def test_the_default_budget_settles_airport_and_cora_and_brackets_pubmed():
    truth = stored("hyperbolicity").set_index("dataset").lower
    for name in ("Airport", "Cora"):
        assert hyperbolicity(osq.load(name)).value == truth[name]
    found = hyperbolicity(osq.load("PubMed"))
    assert found.lower <= truth["PubMed"] <= found.upper


@pytest.mark.data
def test_networkx_confirms_the_stored_witnesses():
    for row in stored("hyperbolicity").query("lower > 0").itertuples():
        graph, corners = osq.as_graph(osq.load(row.dataset)).to_networkx(), row.witness.split()
        d = np.array([[nx.shortest_path_length(graph, int(u), int(v)) for u in corners] for v in corners])
        assert four_point(d, range(4)) == row.lower


def test_sampled_quadruples_are_uniform_and_seeded():
    graph = nx.disjoint_union(nx.grid_2d_graph(3, 4), nx.path_graph(2))
    sample, deltas = four_point_sample(graph, 20_000), every_delta(graph)[1]
    assert np.isnan(sample).mean() == pytest.approx(np.isnan(deltas).mean(), abs=0.015)
    for delta in (0, 1, 2):
        assert (sample == delta).mean() == pytest.approx((deltas == delta).mean(), abs=0.015)
    np.testing.assert_array_equal(sample, four_point_sample(graph, 20_000))
    with pytest.raises(TooLargeError, match="at most 16,666"):
        four_point_sample(cycle(200_000))


@given(st.one_of(graphs(), sparse_graphs()))
def test_sectional_curvature_follows_its_definition(graph):
    d, found = nx.floyd_warshall_numpy(graph), sectional_curvature(graph)
    assert found.attrs["exact"]
    for m in graph:
        a = (d[m] > 0) & (d[m] < np.inf)
        terms = [
            (d[a, m] ** 2 + d[b, c] ** 2 / 4 - (d[a, b] ** 2 + d[a, c] ** 2) / 2) / (2 * d[a, m])
            for b, c in itertools.combinations(graph[m], 2)
        ]
        assert found[m] == pytest.approx(np.mean(terms) if terms else np.nan, nan_ok=True)


def test_sectional_curvature_has_the_sign_of_the_shape():
    assert curvature_range(path(50), tail=0) == (0, 0)
    assert curvature_range(cycle(10), tail=0) == pytest.approx((1 / 9, 1 / 9))
    assert curvature_range(nx.star_graph(10)) == pytest.approx((-0.8, -0.8))
    k, K = curvature_range(nx.disjoint_union(nx.balanced_tree(2, 3), nx.cycle_graph(6)))
    assert k < 0 < K


def test_sampled_anchors_are_unbiased_seeded_and_reach_every_component():
    graph = osq.as_graph(nx.disjoint_union(nx.karate_club_graph(), nx.cycle_graph(4)))
    exact = sectional_curvature(graph)
    samples = [sectional_curvature(graph, anchors=8, seed=seed) for seed in range(150)]
    assert samples[0].attrs == {"exact": False, "anchors": 12}
    assert samples[0].equals(sectional_curvature(graph, anchors=8)) and not samples[0].equals(samples[1])
    assert samples[0].iloc[34:].equals(exact.iloc[34:])
    np.testing.assert_allclose(np.mean(samples, axis=0), exact, atol=0.04)


def test_labels_are_kept_and_loops_and_weights_ignored():
    graph = nx.cycle_graph(["a", ("b", 1), 7, "d"])
    graph.add_weighted_edges_from([("a", "a", 1), ("a", "d", 9)])
    assert set(hyperbolicity(graph).witness) == set(graph)
    assert sectional_curvature(graph).to_dict() == pytest.approx(dict.fromkeys(graph, 1 / 3))
    assert effective_resistance(graph, [(("b", 1), "d"), ("a", "d")]) == pytest.approx([1, 0.75])
    assert edge_set(edge_resistance(graph)[["source", "target"]].to_numpy()) < edge_set(graph.edges)
    assert spectral_gap(graph).value == pytest.approx(1)


@pytest.mark.parametrize("nodes", [0, 1, 3])
def test_a_graph_without_edges(nodes):
    graph = nx.empty_graph(nodes)
    assert hyperbolicity(graph).value == total_resistance(graph, within_components=True) == 0
    assert edge_resistance(graph).empty and len(effective_resistance(graph, [])) == 0
    assert sectional_curvature(graph).isna().sum() == nodes


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: spectral_gap(nx.empty_graph(1)), "at least two nodes"),
        (lambda: spectral_gap(path(3), steps=0), "steps"),
        (lambda: hyperbolicity(path(3), budget=-1), "budget"),
        (lambda: four_point_sample(path(3)), "4 nodes"),
        (lambda: sectional_curvature(path(3), anchors=1), "anchors"),
        (lambda: curvature_range(path(2)), "two neighbours"),
        (lambda: curvature_range(path(3), tail=0.9), "tail"),
        (lambda: effective_resistance(path(3), [(0, 9)]), "no node 9"),
        (lambda: effective_resistance(path(3), (0, 1)), "not a pair"),
    ],
)
def test_bad_input_names_its_cause(call, message):
    with pytest.raises((ValueError, KeyError), match=message):
        call()


def test_diagnostics_do_not_import_torch():
    code = "import sys, oversquash.diagnostics as d; d.spectral_gap([(0, 1)]); print('torch' in sys.modules)"
    assert run_python(code).strip() == "False"
