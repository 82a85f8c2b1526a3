import copy
import math
import tracemalloc
from collections import Counter
from fractions import Fraction

import networkx as nx
import numba
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import oversquash as osq
from oversquash.curvature.measures import MEASURE_TABLE
from oversquash.curvature.reference import DEFINITIONS
from oversquash.datasets import barbell
from oversquash.rewiring import reference
from oversquash.rewiring._kernels import candidates, flow, network, step, survey
from support import edge_set, graphs, run_python

pytestmark = pytest.mark.filterwarnings("ignore:SDRF stopped")
each_measure = pytest.mark.parametrize("measure", DEFINITIONS)
with_and_without_removal = pytest.mark.parametrize(
    "bounds", [st.none(), st.sampled_from([-1, 0, 0.5, 1.2, 3])], ids=["adding", "removing"]
)

# Only kernels can call these, so each is compiled again with an entry from Python.
INNER = [network.oriented, survey.survey, survey.forget, step.recount, candidates.score_triangles]
oriented, survey_edge, forget, recount, score_triangles, score_pairs = (
    numba.njit(function.py_func, _nrt=False) for function in [*INNER, candidates.score_pairs]
)


def assert_curvatures_are_maintained(state, G, measure):
    kept = state.standings
    present = np.flatnonzero(kept.low.bottom)
    assert edge_set(state.net.ends[present].tolist()) == edge_set(G.edges)
    settled = copy.deepcopy(kept)
    for edge in present:
        truth = DEFINITIONS[measure](G, *state.net.ends[edge].tolist())
        for order, sign in [(kept.low, 1), (kept.high, -1)][: 1 + bool(len(kept.high.top))]:
            value = Fraction(int(order.top[edge]), int(order.bottom[edge]))
            assert value <= sign * truth if kept.stale[edge] else value == sign * truth
        recount(state.net, settled, state.survey, edge)
        assert Fraction(int(settled.low.top[edge]), int(settled.low.bottom[edge])) == truth


def assert_gains_are_right(state, G, measure, number):
    net, s, record = state.net, state.survey, MEASURE_TABLE[measure]
    i, j = oriented(net, number)
    edge = candidates.Edge(i, j, *survey_edge(net, s, record.cycles, i, j))
    counts, bests = zip(
        score_triangles(net, s, state.triangles, record.number, record.cycles, edge),
        score_pairs(net, s, state.pairs, record.number, record.cycles, edge),
        strict=True,
    )
    count, best = sum(counts), max(bests)
    before, gains = DEFINITIONS[measure](G, i, j), reference.gains(G, i, j, measure)
    assert count == len(gains)
    assert best == float(before + max(gains.values(), default=-math.inf))
    for (k, l), gain in gains.items():
        if ends := {k, l} & {i, j}:
            (node,) = {k, l} - ends
            assert state.triangles.value[node] == float(before + gain)
        else:
            k, l = (k, l) if G.has_edge(i, k) and G.has_edge(j, l) else (l, k)
            assert state.pairs.value[state.pairs.kind[k], state.pairs.kind[l]] == float(before + gain)
    forget(net, s, i, j)


@each_measure
@with_and_without_removal
@settings(max_examples=30)
@given(G=graphs(max_nodes=12).filter(lambda G: G.edges), tau=st.sampled_from([0, 2, 100]), data=st.data())
def test_every_step_equals_a_recomputation(measure, bounds, G, tau, data):
    bound, rng = data.draw(bounds), np.random.default_rng(len(G.edges))
    state = flow.start(osq.as_graph(G), MEASURE_TABLE[measure], 8, removal=bound is not None)
    for uniform in rng.random(8):
        options = float(tau), float(bound or 0), False, np.array([uniform]), np.empty(1, step.STEP)
        taken, _ = step.advance(state, *options)
        assert taken == reference.step(G, measure, tau, bound, uniform)
        assert_curvatures_are_maintained(state, G, measure)
        low = state.standings.low
        for edge in {int(low.winner[1]), *rng.choice(np.flatnonzero(low.bottom), 2).tolist()}:
            assert_gains_are_right(state, G, measure, edge)


@each_measure
@pytest.mark.parametrize("bound", [None, 0.3])
def test_a_long_run_gives_the_graph_of_the_reference(measure, bound):
    G = nx.powerlaw_cluster_graph(26, 2, 0.6, seed=1)
    steps = 40 if bound is None else 270
    run = osq.sdrf(G, measure, steps=steps, tau=5, removal_bound=bound, seed=3)
    assert edge_set(run.graph.edges) == edge_set(reference.sdrf(G, measure, steps, 5, bound, seed=3).edges)


@given(graphs(), st.sampled_from(list(DEFINITIONS)), st.sampled_from([None, -5, 0.5]))
def test_the_trace_replays_the_run_and_components_survive(G, measure, bound):
    G = nx.relabel_nodes(G, str)
    run, replay = osq.sdrf(G, measure, steps=6, tau=1, removal_bound=bound), G.copy()
    for row in run.trace.itertuples():
        before = DEFINITIONS[measure](replay, row.source, row.target)
        assert row.curvature == float(before)
        if row.candidates:
            replay.add_edge(row.added_source, row.added_target)
            assert row.gain == pytest.approx(DEFINITIONS[measure](replay, row.source, row.target) - before)
        if isinstance(row.removed_source, str):
            replay.remove_edge(row.removed_source, row.removed_target)
    assert nx.utils.graphs_equal(run.graph, replay)
    assert list(nx.connected_components(run.graph)) == list(nx.connected_components(G))


def test_candidates_are_drawn_by_softmax():
    G = nx.Graph([(0, 1), (0, 2), (0, 3), (1, 4), (1, 5), (1, 6), (2, 6)])
    run = osq.sdrf([osq.as_graph(G)] * 3000, steps=1, tau=3)
    gains = reference.gains(G, *run.trace.loc[0, ["source", "target"]], "BFc")
    weights = np.exp(3 * np.array(list(gains.values()), float))
    drawn = Counter(zip(run.trace.added_source, run.trace.added_target, strict=True))
    np.testing.assert_allclose([drawn[edge] / 3000 for edge in gains], weights / weights.sum(), atol=0.025)


def test_the_seed_fixes_the_graph_at_any_thread_count():
    code = """
import networkx as nx, oversquash as osq
G = osq.as_graph(nx.powerlaw_cluster_graph(2000, 3, 0.5, seed=0))
for measure in osq.MEASURES:
    print(osq.sdrf(G, measure, steps=30, tau=3, removal_bound=0.4, seed=7).trace.to_csv())
"""
    assert run_python(code, NUMBA_NUM_THREADS="1") == run_python(code, NUMBA_NUM_THREADS="5")


def test_without_compiling_the_kernels_are_plain_python_and_give_the_same_results():
    code = """
import inspect, warnings
import networkx as nx, oversquash as osq
from oversquash.rewiring._kernels.step import advance
warnings.simplefilter("error", RuntimeWarning)
print(inspect.isfunction(advance))
hub = nx.complete_bipartite_graph(3, 70)  # whose rows take more than one word of bits
for G in (nx.powerlaw_cluster_graph(30, 3, 0.5, seed=0), nx.gnp_random_graph(14, 0.5, seed=0), hub):
    for measure in osq.MEASURES:
        print(osq.edge_curvature(G, measure).to_frame().to_csv())
        print(osq.sdrf(G, measure, steps=8, tau=3, removal_bound=0.1).trace.to_csv())
print(osq.aware_sdrf([osq.datasets.barbell(8)], steps=9).trace.to_csv())
"""
    plain, compiled = run_python(code, NUMBA_DISABLE_JIT="1").split("\n"), run_python(code).split("\n")
    assert (plain[0], compiled[0]) == ("True", "False")
    assert plain[1:] == compiled[1:]


@pytest.mark.parametrize("tau", [500, 1e300, math.inf])
def test_a_large_tau_takes_the_best_candidate(tau):
    best = max(reference.gains(nx.path_graph(4), 0, 1, "BFc").values())
    assert osq.sdrf(nx.path_graph(3), steps=1, tau=tau).trace.gain.tolist() == [1.5]
    assert osq.sdrf(nx.path_graph(4), steps=1, tau=tau).trace.gain.tolist() == [float(best)]
    gains = reference.gains(barbell(4), 3, 4, "BFc")
    assert osq.sdrf(barbell(4), steps=1, tau=tau).trace.gain[0] == pytest.approx(max(gains.values()))


def test_an_edge_is_selected_when_all_curvatures_are_positive():
    G = nx.octahedral_graph()
    assert osq.edge_curvature(G).values.min() > 0
    assert G.has_edge(*osq.sdrf(G, steps=1).trace.loc[0, ["source", "target"]])


def test_a_removal_never_disconnects():
    assert nx.is_connected(osq.sdrf(nx.cycle_graph(3), steps=9, removal_bound=-10).graph)
    pendant = nx.Graph([(0, 1), (1, 2), (1, 3), (2, 4), (2, 5)])
    trace = osq.sdrf(nx.disjoint_union(nx.path_graph(2), pendant), steps=1, removal_bound=-1).trace
    assert trace.removal_skipped.tolist() == [True]
    assert trace.removed_source.isna().all()


def test_a_complete_graph_stops_the_run_and_says_when():
    G = nx.complete_graph(5)
    G.remove_edges_from([(0, 1), (2, 3)])
    with pytest.warns(UserWarning, match="stopped after 2 of 1000000000 steps"):
        run = osq.sdrf(G, steps=10**9)
    assert run.steps == 2
    assert edge_set(run.graph.edges) == edge_set(nx.complete_graph(5).edges)


def test_two_hubs_need_no_memory_for_their_candidates():
    osq.sdrf(barbell(), steps=1)  # compile first
    graph = osq.as_graph([(0, 1)] + [(leaf % 2, leaf) for leaf in range(2, 20_000)])
    tracemalloc.start()
    trace = osq.sdrf(graph, steps=2).trace
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert trace.candidates[0] == 10_000**2 - 1
    assert peak < 50e6


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"measure": "ORC"}, "Choose one of: BFc"),
        ({"steps": -1}, "steps must be"),
        ({"steps": 1.5}, "steps must be"),
        ({"tau": math.nan}, "tau must be"),
        ({"tau": -1}, "tau must be"),
        ({"removal_bound": math.nan}, "removal_bound must be"),
        ({"seed": None}, "seed must be"),
    ],
)
def test_bad_options_name_the_cause(options, message):
    with pytest.raises(ValueError, match=message):
        osq.sdrf(barbell(), **({"steps": 1} | options))
