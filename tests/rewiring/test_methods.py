"""Each method against a brute-force version of its own objective, and one contract for them all."""

import itertools
from fractions import Fraction

import networkx as nx
import numpy as np
import ot
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linprog
from torch_geometric.utils import is_undirected

import oversquash as osq
from oversquash import transforms
from oversquash.curvature.ollivier import transport_plan
from oversquash.datasets import barbell, planted_partition
from oversquash.rewiring import reference
from oversquash.rewiring.borf import _shuffled
from support import edge_set, graphs, run_python

pytestmark = pytest.mark.filterwarnings("ignore:.* stopped after")
SEEDS = st.integers(0, 1000)


def added(run):
    return list(zip(run.trace.added_source, run.trace.added_target, strict=True))


def total_resistance(G):
    parts = (G.subgraph(nodes) for nodes in nx.connected_components(G))
    return sum(len(H) * (1 / np.linalg.eigvalsh(nx.laplacian_matrix(H).toarray())[1:]).sum() for H in parts)


@settings(max_examples=25)
@given(graphs(9), graphs(5), SEEDS)
def test_gtr_adds_the_edge_that_lowers_total_resistance_most(G, other, seed):
    G = nx.disjoint_union(G, other)
    run = osq.gtr(G, steps=4, seed=seed)
    for step in range(4):
        before = total_resistance(G)
        pairs = [tuple(sorted(pair)) for pair in nx.non_edges(G) if nx.has_path(G, *pair)]
        falls = {pair: before - total_resistance(nx.compose(G, nx.Graph([pair]))) for pair in pairs}
        if step == run.steps:
            assert not falls
            break
        assert falls[added(run)[step]] == pytest.approx(max(falls.values()))
        assert run.trace.score[step] == pytest.approx(max(falls.values()))
        G.add_edge(*added(run)[step])


def test_gtr_does_not_drift_over_many_updates():
    G = nx.path_graph(300)  # badly conditioned
    run = osq.gtr(G, steps=400)
    last = total_resistance(nx.restricted_view(run.graph, [], added(run)[-1:])) - total_resistance(run.graph)
    assert run.trace.score.iloc[-1] == pytest.approx(last, rel=1e-5)


def test_gtr_refuses_a_large_graph_before_it_allocates():
    with pytest.raises(ValueError, match=r"100,000 nodes needs about 320.0 GB.*use FoSR"):
        osq.gtr(nx.path_graph(100_000), steps=1)


def spectral_parts(G):
    A = nx.to_numpy_array(G)
    degrees = A.sum(axis=1)
    root = np.sqrt(np.maximum(degrees, 1))
    return (A + np.diag(degrees == 0)) / np.outer(root, root), root, degrees


def assert_least_product(G, x, pair, score):
    y = x / np.sqrt(1 + spectral_parts(G)[2])
    least = min(y[u] * y[v] for u, v in nx.non_edges(G))
    assert not G.has_edge(*pair)
    assert [y[pair[0]] * y[pair[1]], score] == pytest.approx([least, least], abs=1e-8)


@given(graphs(), SEEDS)
def test_fosr_adds_the_least_product_of_its_estimate(G, seed):
    run = osq.fosr(G, steps=6, warm_up=5, seed=seed)
    assert run.steps == min(6, len(list(nx.non_edges(G))))
    x = np.random.default_rng([seed, 0]).uniform(-1, 1, len(G))
    for step, pair in enumerate(added(run)):
        matrix, root, _ = spectral_parts(G)
        for _ in range(1 if step else 6):
            x = (np.eye(len(G)) + matrix) @ (x - root * (x @ root) / (root @ root))
            x /= np.linalg.norm(x)
        assert_least_product(G, x, pair, run.trace.score[step])
        G.add_edge(*pair)


@pytest.mark.parametrize("G", [nx.karate_club_graph(), nx.random_labeled_tree(20, seed=1)])
def test_fosr_converges_on_the_true_eigenvector(G):
    G = osq.as_graph(G).to_networkx()
    run = osq.fosr(G, steps=5, iterations=20_000)
    for pair, score in zip(added(run), run.trace.score, strict=True):
        assert_least_product(G, np.linalg.eigh(spectral_parts(G)[0])[1][:, -2], pair, score)
        G.add_edge(*pair)


def test_fosr_scales():
    assert osq.fosr(np.column_stack([np.arange(100_000), np.arange(1, 100_001)]), steps=3).steps == 3


def transport_problem(G, i, j, alpha=0.0):
    ours, theirs = [i, *G[i]], [j, *G[j]]
    a, b = (np.array([alpha] + [(1 - alpha) / len(G[end])] * len(G[end])) for end in (i, j))
    hops = np.array([[nx.shortest_path_length(G, p, q) for q in theirs] for p in ours], float)
    return ours, theirs, a, b, hops


def ollivier(G, i, j, alpha=0.0):
    return 1 - ot.emd2(*transport_problem(G, i, j, alpha)[2:])


@settings(max_examples=25)
@given(graphs(), st.sampled_from([0, 0.25, 0.5, 1]))
def test_ollivier_equals_pot(G, alpha):
    curvature = osq.edge_curvature(G, "ORC", alpha=alpha)
    assert curvature.values == pytest.approx([ollivier(G, *edge, alpha) for edge in curvature], abs=1e-9)


@pytest.mark.parametrize("density", [0.01, 0.03, 0.1])
def test_ollivier_equals_pot_when_both_ends_have_several_words_of_neighbours(density):
    G = nx.gnp_random_graph(330, density, seed=0)
    G.add_edges_from([(0, node) for node in range(1, 150)] + [(1, node) for node in range(130, 330)])
    for alpha in (0, 0.5):
        assert osq.edge_curvature(G, "ORC", alpha=alpha)[0, 1] == pytest.approx(
            ollivier(G, 0, 1, alpha), abs=1e-9
        )


@pytest.mark.data
@pytest.mark.parametrize("name", ["Cora", "Chameleon", "Texas"])
def test_the_two_inequalities_hold_exactly_on_real_graphs(name):
    graph = osq.as_graph(osq.load(name))
    for factor, alpha, measure in ((2, 0.5, "BFc"), (1, 0, "JLc")):
        upper, lower = osq.edge_curvature(graph, "ORC", alpha=alpha), osq.edge_curvature(graph, measure)
        left = factor * upper.numerators.astype(object) * lower.denominators
        assert (left >= lower.numerators.astype(object) * upper.denominators).all()


def test_the_factor_of_two_is_needed():
    triangle = nx.complete_graph(3)
    assert osq.edge_curvature(triangle, "ORC").exact(0, 1) == Fraction(3, 4)
    assert osq.edge_curvature(triangle, "BFc").exact(0, 1) == Fraction(3, 2)


@settings(max_examples=25)
@given(graphs())
def test_a_transport_plan_costs_what_the_curvature_says(G):
    curvature = osq.edge_curvature(G, "ORC", alpha=0)
    for edge in curvature:
        *_, hops, mass = transport_plan(curvature.graph, *edge)
        assert 1 - (hops * mass).sum() == pytest.approx(curvature[edge])


def leads_an_optimal_plan(G, edge, pair, score, taken):
    """Plans are not unique, so ask whether any optimal one makes this the dearest pair left to join."""
    ours, theirs, a, b, hops = transport_problem(G, *edge)
    cells = list(itertools.product(ours, theirs))
    sums = np.vstack([np.kron(np.eye(len(a)), np.ones(len(b))), np.kron(np.ones(len(a)), np.eye(len(b)))])
    bounds = [
        (0, score / d + 1e-9 if d > 1 and frozenset(cell) not in taken else None)
        for cell, d in zip(cells, hops.flat, strict=True)
    ]
    for n, cell in enumerate(cells):
        if set(cell) == set(pair) and hops.flat[n] > 1:
            fixed = [*bounds[:n], (score / hops.flat[n],) * 2, *bounds[n + 1 :]]
            best = linprog(hops.ravel(), A_eq=sums, b_eq=np.concatenate([a, b]), bounds=fixed)
            if best.success and best.fun < ot.emd2(a, b, hops) + 1e-7:
                return True
    return False


@settings(max_examples=25)
@given(graphs(10), SEEDS)
def test_borf_supports_the_lowest_edge_and_removes_the_highest(G, seed):
    run = osq.borf(G, steps=3, batches=3, removals=3, seed=seed)
    for step in run.trace.itertuples():
        curvature = {edge: round(ollivier(G, *edge), 9) for edge in G.edges}
        # Some mass must go farther than one hop if the cost exceeds the mass that has to move.
        shared = {(i, j): len(set(G[i]) & set(G[j])) / max(len(G[i]), len(G[j])) for i, j in G.edges}
        usable = {edge: value for edge, value in curvature.items() if value < shared[edge] - 1e-6}
        pair, lowest = (step.added_source, step.added_target), min(usable.values())
        assert any(
            leads_an_optimal_plan(G, edge, pair, step.score, ()) for edge in usable if usable[edge] == lowest
        )
        G.add_edge(*pair)
        bridges, gone = edge_set(nx.bridges(G)), (step.removed_source, step.removed_target)
        assert frozenset(gone) not in bridges
        assert curvature[gone] == max(v for edge, v in curvature.items() if frozenset(edge) not in bridges)
        G.remove_edge(*gone)
    assert edge_set(run.graph.edges) == edge_set(G.edges)


@pytest.mark.parametrize("seed", range(3))
def test_a_borf_batch_works_from_one_set_of_curvatures(seed):
    G = osq.as_graph(nx.karate_club_graph()).to_networkx()
    run = osq.borf(G, steps=5, batches=1, seed=seed)
    renumbered, old = _shuffled(osq.as_graph(G), np.random.default_rng([seed, 0]))
    lowest = sorted(old[renumbered.edges].tolist(), key=lambda edge: round(ollivier(G, *edge), 9))
    for step, (edge, pair) in enumerate(zip(lowest[:5], added(run), strict=True)):
        assert leads_an_optimal_plan(G, edge, pair, run.trace.score[step], edge_set(added(run)[:step]))


def test_borf_has_nothing_to_do_on_a_ring():
    with pytest.warns(UserWarning, match="BORF stopped after 0 of 3 steps"):
        osq.borf(nx.cycle_graph(8), steps=3)


@settings(max_examples=20)
@given(st.integers(20, 45), st.integers(0, 25), SEEDS)
def test_aware_sdrf_takes_the_lowest_covered_edge_until_none_is_left(nodes, extra, seed):
    G = nx.compose(
        nx.barabasi_albert_graph(nodes, 2, seed=seed), nx.gnm_random_graph(nodes, extra, seed=seed)
    )
    run = osq.aware_sdrf(G, steps=25, tau=np.inf, seed=seed)
    for step in range(25):
        covered = osq.theorem4_census(G).query("condition_2b and delta < 1")
        if step == run.steps:
            assert covered.empty
            break
        row, lowest = run.trace.iloc[step], covered.loc[covered.delta.idxmin()]
        assert (row.source, row.target) == (lowest.source, lowest.target)
        gains = reference.gains(G, row.source, row.target, "BFc")
        assert row.gain == pytest.approx(float(max(gains.values())))
        G.add_edge(row.added_source, row.added_target)


def any_pair(G, rng):
    pairs = [pair for pair in itertools.combinations(G, 2) if not G.has_edge(*pair)]
    return pairs[rng.integers(len(pairs))]


CONTRACT = [(method, {}) for method in (*osq.METHODS, any_pair)] + [("BORF", {"removals": 3})]


@pytest.mark.parametrize(("method", "options"), CONTRACT)
class TestContract:
    @settings(max_examples=20)
    @given(G=graphs(), seed=SEEDS)
    def test_the_graph_stays_simple_and_the_trace_tells_all(self, method, options, G, seed):
        G = nx.relabel_nodes(G, {node: f"n{node}" for node in G})
        edges = list(G.edges)
        run = osq.rewire(nx.MultiGraph(G), method, steps=5, seed=seed, **options)
        assert list(run.graph) == list(G)
        assert len(run.trace) == run.steps <= 5
        for row in run.trace.itertuples():
            assert row.added_source != row.added_target
            assert not G.has_edge(row.added_source, row.added_target)
            G.add_edge(row.added_source, row.added_target)
            if isinstance(row.removed_source, str):
                G.remove_edge(row.removed_source, row.removed_target)
        assert edge_set(run.graph.edges()) == edge_set(G.edges)
        assert len(run.graph.edges) == len(G.edges)
        assert all(nx.has_path(G, *edge) for edge in edges)

    def test_attributes_are_kept_and_the_input_is_untouched(self, method, options):
        data = planted_partition(60)
        data.edge_attr, data.train_mask = data.edge_index.T + 1.0, data.y == 0
        before = data.clone()
        result = osq.rewire(data, method, steps=4, **options).graph
        assert all(torch.equal(data[key], before[key]) for key in ("edge_index", "edge_attr", "x"))
        assert all(torch.equal(result[key], before[key]) for key in ("x", "y", "train_mask"))
        assert is_undirected(result.edge_index)
        assert not result.has_self_loops()
        new = (result.edge_attr == 0).all(dim=1)
        assert new.sum() == 8
        assert torch.equal(result.edge_attr[~new], result.edge_index.T[~new] + 1.0)

    def test_the_seed_decides(self, method, options):
        runs = [osq.rewire(barbell(8), method, steps=3, seed=seed, **options) for seed in (0, 0, 1, 2)]
        assert runs[0].trace.equals(runs[1].trace)
        assert len({tuple(added(run)) for run in runs}) > 1

    @pytest.mark.parametrize("G", [nx.complete_graph(n) for n in (0, 1, 2, 6)], ids=len)
    def test_a_complete_graph_stops_and_says_so(self, method, options, G):
        with pytest.warns(UserWarning, match="stopped after 0 of 3 steps") as caught:
            run = osq.rewire(G, method, steps=3, **options)
        assert caught[0].filename == __file__
        assert nx.utils.graphs_equal(run.graph, G)
        assert run.trace.empty

    def test_a_disconnected_graph_keeps_its_nodes(self, method, options):
        G = nx.disjoint_union_all([barbell(8), nx.path_graph(2), nx.empty_graph(1), barbell(6)])
        run = osq.rewire(G, method, steps=3, **options)
        assert run.steps == 3
        assert list(run.graph) == list(G)

    def test_a_collection_and_no_steps(self, method, options):
        run = osq.rewire([barbell(8), nx.complete_graph(3), barbell(9)], method, steps=3, **options)
        assert run.trace.graph.tolist() == [0, 0, 0, 2, 2, 2]
        assert osq.rewire(barbell(8), method, steps=0).steps == 0

    def test_the_transform_agrees(self, method, options):
        data, transform = planted_partition(60), transforms.Rewire(method, steps=4, seed=1, **options)
        expected = osq.rewire(data, method, steps=4, seed=1, **options).graph
        assert torch.equal(transform(data).edge_index, expected.edge_index)
        assert "steps=4" in repr(transform)
        assert "0x" not in repr(transform)


@pytest.mark.parametrize(
    ("transform", "function", "options"),
    [
        (transforms.AwareSDRF, osq.aware_sdrf, {"tau": 2.0}),
        (transforms.BORF, osq.borf, {"batches": 2, "removals": 1}),
        (transforms.FoSR, osq.fosr, {"warm_up": 3, "iterations": 2}),
        (transforms.GTR, osq.gtr, {"max_nodes": 99}),
    ],
)
def test_each_named_transform_passes_on_its_options(transform, function, options):
    data, options = planted_partition(60), options | {"steps": 4, "seed": 3}
    assert torch.equal(transform(**options)(data).edge_index, function(data, **options).graph.edge_index)
    assert all(f"{name}={value}" in repr(transform(**options)) for name, value in options.items())


def test_the_text_that_pyg_stores_for_sdrf_is_stable():
    text = "SDRF(measure='JLc', steps=2, tau=100.0, removal_bound=None, seed=0)"
    assert repr(transforms.SDRF("jlc", steps=2)) == text


@pytest.mark.parametrize(
    ("method", "options", "message"),
    [
        ("DIGL", {}, "Choose one of: SDRF, aware, BORF, FoSR, GTR"),
        ("gtr", {"tau": 1}, "GTR has no option tau"),
        ("fosr", {"iterations": 0}, "iterations must be a whole number, 1 or more"),
        ("borf", {"removals": 3}, "cannot exceed steps"),
        ("aware", {"tau": -1}, "tau must be"),
        ("gtr", {"steps": 1.5}, "steps must be"),
        (any_pair, {"tau": 1}, "only steps and seed"),
        (lambda G, rng: (0, 1), {}, "not yet joined"),
        (lambda G, rng: (0, 0), {}, "not yet joined"),
        (lambda G, rng: (0, 99), {}, "two nodes of the graph"),
        (lambda G, rng: 3, {}, "it returned 3"),
    ],
)
def test_bad_input_is_named(method, options, message):
    with pytest.raises(ValueError, match=message):
        osq.rewire(barbell(4), method, **{"steps": 2} | options)


def test_the_package_loads_its_parts_on_first_use():
    code = """
import sys, oversquash as osq
print("numba" in sys.modules, hasattr(osq, "nothing"))
print(all(getattr(osq, name) is not None for name in osq.__all__), len(osq.datasets.barbell(3)))
osq.fosr([(0, 1), (1, 2)], steps=1), osq.gtr([(0, 1), (1, 2)], steps=1)
print("torch" in sys.modules)
"""
    assert run_python(code).split() == ["False", "False", "True", "6", "False"]
