"""The short cuts around hubs and on dense graphs give the values of the plain way."""

from fractions import Fraction

import networkx as nx
import numpy as np
import ot
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch_geometric.nn import GCN

import oversquash as osq
from oversquash.curvature import ollivier
from oversquash.plots.graphs import layout
from oversquash.report import findings, report
from oversquash.rewiring._kernels import flow
from oversquash.sensitivity import corridors, jacobian_blocks
from support import graphs

IDLENESS = st.sampled_from([0, 0.01, 0.25, 0.5, 1])


def by_definition(G, i, j, alpha):
    ours, theirs = [i, *G[i]], [j, *G[j]]
    a, b = ([alpha] + [(1 - alpha) / len(G[end])] * len(G[end]) for end in (i, j))
    lengths = [nx.single_source_shortest_path_length(G, u, 3) for u in ours]
    return 1 - ot.emd2(a, b, np.array([[row[v] for v in theirs] for row in lengths], float))


@st.composite
def with_twins(draw):
    G = draw(graphs(8))
    for node in draw(st.lists(st.integers(0, len(G) - 1), max_size=8)):
        twin = len(G)
        G.add_node(twin)
        G.add_edges_from((twin, other) for other in list(G[node]))
    return G


def two_hubs(leaves):
    return [(0, 1), *((node % 2, node) for node in range(2, 2 * leaves + 2))]


@pytest.mark.parametrize(
    "limits", [["TWIN_DEGREE"], ["HUB_DEGREE", "HUB_PAIRS"], ["TWIN_DEGREE", "HUB_DEGREE", "HUB_PAIRS"]]
)
@settings(max_examples=40)
@given(G=with_twins(), alpha=IDLENESS)
def test_merging_neighbours_changes_no_curvature(limits, G, alpha):
    plain = osq.edge_curvature(G, "ORC", alpha=alpha)
    with pytest.MonkeyPatch.context() as patch:
        for limit in limits:
            patch.setattr(ollivier, limit, 0)
        merged = osq.edge_curvature(G, "ORC", alpha=alpha)
    np.testing.assert_array_equal(merged.numerators, plain.numerators)
    np.testing.assert_array_equal(merged.denominators, plain.denominators)


@settings(max_examples=8)
@given(with_twins(), st.sets(st.integers(0, 7), min_size=1), IDLENESS)
def test_the_edges_of_a_hub_with_many_distant_neighbours(G, touched, alpha):
    G.add_edges_from(("hub", node) for node in touched)
    for n in range(100, 2100):
        nx.add_path(G, ["hub", n, -n])
    curvature = osq.edge_curvature(G, "ORC", alpha=alpha)
    for node in [*touched, 100]:
        assert curvature[node, "hub"] == pytest.approx(by_definition(G, node, "hub", alpha))


@settings(max_examples=30)
@given(with_twins())
def test_a_merged_plan_moves_each_nodes_own_mass_at_the_least_cost(G):
    curvature = osq.edge_curvature(G, "ORC", alpha=0)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ollivier, "HUB_DEGREE", 0)
        patch.setattr(ollivier, "HUB_PAIRS", 0)
        for i, j in curvature:
            givers, takers, hops, mass = ollivier.transport_plan(curvature.graph, i, j)
            moved = np.bincount(givers, mass, len(G)) - np.bincount(takers, mass, len(G))
            surplus = [G.has_edge(i, v) / len(G[i]) - G.has_edge(j, v) / len(G[j]) for v in range(len(G))]
            assert moved == pytest.approx(surplus)
            assert list(hops) == [
                nx.shortest_path_length(G, u, v) for u, v in zip(givers, takers, strict=True)
            ]
            assert 1 - hops @ mass == pytest.approx(curvature[i, j])


@settings(max_examples=8)
@given(with_twins(), st.sets(st.integers(0, 7), min_size=1), st.sets(st.integers(0, 7)), IDLENESS)
def test_the_edges_beside_hubs(G, touched, also_touched, alpha):
    G.add_edges_from([*(("a", node) for node in touched), *(("b", node) for node in also_touched)])
    for n in range(100, 2100):
        G.add_edges_from([("a", n), ("b", n + 1000), (n, -n)])
    curvature = osq.edge_curvature(G, "ORC", alpha=alpha)
    small = [(u, v) for u, v in G.edges(range(8)) if v not in ("a", "b")]
    for edge in [*small[:3], (100, -100), (2000, -2000), (2000, "a")]:
        assert curvature[edge] == pytest.approx(by_definition(G, *edge, alpha))


def test_a_large_star():
    star = osq.as_graph([(0, leaf) for leaf in range(1, 100_001)])
    assert (osq.edge_curvature(star, "ORC").values == 1 / 100_000).all()
    with pytest.warns(UserWarning, match="stopped after 0"):
        osq.borf(star, steps=3)


def test_two_large_hubs():
    graph = osq.as_graph(two_hubs(50_000))
    assert osq.edge_curvature(graph, "ORC", alpha=0).exact(0, 1) == Fraction(4, 50_001) - 2
    trace = osq.borf(graph, steps=3).trace
    assert ((trace.added_source + trace.added_target) % 2).tolist() == [1, 1, 1]


def test_two_hubs_with_nothing_to_merge_are_refused_with_the_reason():
    pairs = [(node, node + 1) for node in range(2, 60_002, 2)]
    with pytest.raises(ValueError, match="two hubs that have 30,001 and 30,001 neighbours"):
        osq.edge_curvature(two_hubs(30_000) + pairs, "ORC")


@pytest.mark.filterwarnings("ignore:.* stopped after")
@settings(max_examples=60)
@given(graphs(), st.sampled_from(["BFc", "BFc_mod"]), st.sampled_from([None, -0.5, 0.2]))
def test_counting_the_whole_graph_again_changes_no_step_of_sdrf(G, measure, bound):
    plain = osq.sdrf(G, measure, steps=12, tau=3, removal_bound=bound)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(flow, "_recount_all_cost", lambda graph: 0)
        assert osq.sdrf(G, measure, steps=12, tau=3, removal_bound=bound).trace.equals(plain.trace)


def test_sdrf_takes_the_lowest_edge_where_thousands_tie():
    G = nx.complete_bipartite_graph(2, 2000)
    for step in osq.sdrf(G, steps=5, removal_bound=0).trace.itertuples():
        curvature = osq.edge_curvature(G)
        assert (step.source, step.target) == curvature.edges[curvature.values.argmin()]
        G.add_edge(step.added_source, step.added_target)
        G.remove_edges_from([(step.removed_source, step.removed_target)])


def test_the_reports_trial_stops_at_its_budget_unless_the_steps_are_given(monkeypatch):
    monkeypatch.setattr(findings, "TRIAL_WORK", 1e7)
    graph = osq.as_graph(two_hubs(5000))
    assert "stopped short of 200" in report(graph).html
    assert "A trial added 200 edges" in report(graph, steps=200).html


def test_wide_corridors_are_taken_a_few_at_a_time(monkeypatch):
    torch.manual_seed(0)
    edge_index = osq.as_graph(nx.gnp_random_graph(30, 0.5, seed=0)).to_pyg().edge_index
    model, x, pairs = GCN(4, 4, 3), torch.randn(30, 4), np.arange(30).reshape(-1, 2)
    together = jacobian_blocks(model, x, edge_index, pairs)
    monkeypatch.setattr(corridors, "BATCH_ARCS", 2000)
    batches = corridors.in_batches(corridors.Hop(edge_index, x), pairs, 3)
    assert [len(batch.targets) for batch in batches] == [7, 7, 1]
    torch.testing.assert_close(jacobian_blocks(model, x, edge_index, pairs), together)


def test_a_large_graph_is_laid_out_with_its_neighbours_close():
    G = nx.grid_2d_graph(40, 40)
    G.add_node("alone")
    places = layout(G)
    assert len({tuple(place) for place in places.values()}) == len(G)
    assert np.mean([np.linalg.norm(places[u] - places[v]) for u, v in G.edges]) < 0.1
