import random
import tracemalloc
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linprog

import oversquash as osq
from oversquash.curvature import formulas, reference
from oversquash.curvature.measures import MEASURE_TABLE
from oversquash.datasets import barbell, sample_graph
from support import graphs, run_python


def assert_matches_reference(G, measures=tuple(reference.DEFINITIONS), edges=None):
    graph = osq.as_graph(G)
    for measure in measures:
        curvature = osq.edge_curvature(graph, measure)
        for u, v in G.edges if edges is None else edges:
            assert curvature.exact(u, v) == reference.DEFINITIONS[measure](G, u, v), (measure, u, v)


@pytest.mark.parametrize(
    ("G", "edge", "values"),
    [
        (sample_graph(), (0, 1), "1/10 -1/5 2/25 -1/5 -1 5"),
        (nx.path_graph(3), (0, 1), "0 0 0 0 1 1"),
        (nx.path_graph(3), (1, 2), "0 0 0 0 1 1"),
        (nx.cycle_graph(3), (0, 1), "3/2 3/2 2 1/2 3 3"),
        (nx.cycle_graph(4), (0, 1), "1 0 1 0 0 2"),
        (nx.cycle_graph(5), (0, 1), "0 0 1 0 0 0"),
        (nx.complete_graph(4), (0, 1), "4/3 4/3 2 2/3 4 8"),
        (barbell(4), (3, 4), "-1 -1 -1/2 -1 -4 -4"),
        (nx.grid_2d_graph(6, 6), ((2, 2), (2, 3)), "0 -1 -1/2 -1 -4 0"),
    ],
)
def test_known_values(G, edge, values):
    for measure, value in zip(reference.DEFINITIONS, map(Fraction, values.split()), strict=True):
        curvature = osq.edge_curvature(G, measure)
        assert curvature.exact(*edge) == reference.DEFINITIONS[measure](G, *edge) == value
        assert curvature[edge] == curvature[edge[::-1]] == float(value)


def test_every_graph_of_up_to_seven_nodes():
    for G in nx.graph_atlas_g():
        assert_matches_reference(G)


@given(graphs(max_nodes=25))
def test_random_graphs(G):
    assert_matches_reference(G)


@pytest.mark.parametrize(
    "G",
    [
        nx.barabasi_albert_graph(2500, 3, seed=0),  # threaded, with hubs that are searched and not read
        nx.powerlaw_cluster_graph(600, 8, 0.6, seed=0),
        nx.gnp_random_graph(200, 0.45, seed=0),  # rows of several words
        nx.complete_bipartite_graph(3, 200),
        nx.wheel_graph(300),
        nx.windmill_graph(100, 4),
    ],
    ids=str,
)
def test_graphs_with_long_rows(G):
    assert_matches_reference(G, edges=random.Random(0).sample(list(G.edges), 300))


@pytest.mark.data
@pytest.mark.parametrize("name", osq.BENCHMARKS)
def test_sampled_edges_of_the_benchmarks(name):
    G = osq.as_graph(osq.load(name)).to_networkx()
    heaviest = max(G.edges, key=lambda edge: len(G[edge[0]]) * len(G[edge[1]]))
    assert_matches_reference(G, edges=[heaviest, *random.Random(0).sample(list(G.edges), 60)])


def ollivier_by_linear_programme(G, i, j, alpha):
    left, right = ([end, *G[end]] for end in (i, j))
    cost = [nx.shortest_path_length(G, a, b) for a in left for b in right]
    margins = np.vstack(
        [np.kron(np.eye(len(left)), np.ones(len(right))), np.tile(np.eye(len(right)), len(left))]
    )
    masses = [mass for end in (i, j) for mass in [alpha] + [(1 - alpha) / len(G[end])] * len(G[end])]
    return 1 - linprog(cost, A_eq=margins, b_eq=masses).fun


@settings(max_examples=60)
@given(graphs(max_nodes=30), st.sampled_from([0, 0.1, 0.5, 1]))
def test_ollivier_equals_a_linear_programme(G, alpha):
    curvature = osq.edge_curvature(G, "ORC", alpha=alpha)
    for edge in curvature.edges[:: 1 + len(curvature) // 8]:
        assert curvature[edge] == pytest.approx(ollivier_by_linear_programme(G, *edge, alpha), abs=1e-7)


@given(graphs(max_nodes=30))
def test_ollivier_bounds_the_counting_measures(G):
    value = {measure: osq.edge_curvature(G, measure).values for measure in ("BFc", "JLc", "ORC")}
    assert (2 * value["ORC"] >= value["BFc"]).all()
    assert (osq.edge_curvature(G, "ORC", alpha=0).values >= value["JLc"]).all()


def test_ollivier_between_hubs():
    G = nx.barabasi_albert_graph(1500, 4, seed=0)
    edge = max(G.edges, key=lambda edge: min(len(G[edge[0]]), len(G[edge[1]])))
    assert min(len(G[end]) for end in edge) > 64
    assert osq.edge_curvature(G, "ORC")[edge] == pytest.approx(ollivier_by_linear_programme(G, *edge, 0.5))


def test_weights_are_ignored():
    assert osq.edge_curvature(nx.karate_club_graph(), "ORC", alpha=0.5).exact(0, 1) == Fraction(1, 9)


def test_labels_are_kept_and_a_loop_counts_nowhere():
    curvature = osq.edge_curvature([("a", "b"), ("b", "c"), ("a", "a")], "afc_3")
    assert curvature.to_frame().values.tolist() == [["a", "b", 1], ["b", "c", 1]]
    assert ("b", "a") in curvature
    assert ("a", "a") not in curvature
    with pytest.raises(KeyError, match="no edge between 'a' and 'c'"):
        curvature["a", "c"]
    with pytest.raises(KeyError, match="no node 'z'"):
        curvature["a", "z"]


@pytest.mark.parametrize("measure", [*osq.MEASURES, "ORC"])
def test_separate_components_and_no_edges(measure):
    G = nx.Graph([(0, 1), (2, 3)])
    G.add_node(4)
    assert osq.edge_curvature(G, measure).values.tolist() == [osq.edge_curvature([(0, 1)], measure)[0, 1]] * 2
    assert osq.edge_curvature(nx.empty_graph(3), measure).to_frame().empty
    assert len(osq.edge_curvature([], measure)) == 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"measure": "balance"}, "BFc, BFc_3, BFc_mod, JLc, AFc_3, AFc_4, ORC"),
        ({"device": "tpu"}, "Unknown device"),
        ({"alpha": 0.5}, "option of ORC"),
        ({"measure": "ORC", "alpha": 2}, "between 0 and 1"),
    ],
)
def test_bad_options_name_the_cause(options, message):
    with pytest.raises(ValueError, match=message):
        osq.edge_curvature([(0, 1)], **options)


def test_memory_is_linear_on_a_long_path():
    osq.edge_curvature([(0, 1)])  # compile first
    nodes = np.arange(100_000)
    tracemalloc.start()
    curvature = osq.edge_curvature(np.column_stack([nodes[:-1], nodes[1:]]))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert not curvature.values.any()
    assert peak < 100_000 * (200 + 100 * osq._jit.thread_count())


def test_a_script_without_a_main_guard_works_under_spawn():
    code = """
import multiprocessing, networkx as nx, oversquash as osq
multiprocessing.set_start_method("spawn")
print(osq.edge_curvature(nx.cycle_graph(20_000), "BFc_mod").values.sum())
"""
    assert run_python(code, NUMBA_NUM_THREADS="3").strip() == "20000.0"


@given(*[st.integers(-(2**62), 2**62), st.integers(1, 2**62)] * 2, st.integers(1, 9))
def test_fractions_compare_exactly(a, b, c, d, scale):
    difference = Fraction(a, b) - Fraction(c, d)
    assert formulas.compare(a, b, c, d) == (difference > 0) - (difference < 0)
    assert formulas.compare(a, b, a * scale, b * scale) == 0
    assert formulas.compare(a * scale + 1, b * scale, a, b) == 1


def test_degrees_that_would_overflow_are_refused():
    formulas.check_range(MEASURE_TABLE["BFc"], np.array([2]), np.array([10**8]))
    with pytest.raises(OverflowError, match="64 bits"):
        formulas.check_range(MEASURE_TABLE["BFc"], np.array([2**20]), np.array([2**20]))


def test_to_pyg_gives_each_arc_its_edges_value():
    curvature = osq.edge_curvature(sample_graph())
    data = curvature.to_pyg()
    assert (curvature.device, data.num_edges) == ("cpu", 20)
    assert data.curvature.tolist() == [curvature[u, v] for u, v in data.edge_index.T.tolist()]


def test_compiled_code_is_cached_between_runs():
    osq.edge_curvature(sample_graph())
    code = """
import oversquash as osq
osq.edge_curvature([(0, 1)])
stats = osq.curvature._kernels.counting._count_centres.stats
print(len(stats.cache_hits), len(stats.cache_misses))
"""
    assert run_python(code).split() == ["1", "0"]
