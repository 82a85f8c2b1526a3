import networkx as nx
import pytest
from hypothesis import given, settings

import oversquash as osq
from oversquash.curvature import reference
from oversquash.datasets import barbell
from support import graphs


def assert_row_follows_the_definitions(row, G):
    i, j = row.source, row.target
    delta, degree = reference.bfc(G, i, j) + 2, max(G.degree[i], G.degree[j])
    t, gamma = len(reference.triangles(G, i, j)), max(reference.four_cycle_nodes(G, i, j).values(), default=0)
    assert (row.max_degree, row.triangles, row.gamma_max, row.delta) == (degree, t, gamma, float(delta))
    failures = delta**2 * degree >= 1, delta * t > 1, delta * gamma >= 1
    assert (row.fails_degree, row.fails_triangles, row.fails_gamma) == failures
    assert row.condition_2 == (not row.fails_degree and not row.fails_gamma)
    assert row.condition_2b == (not row.fails_triangles and not row.fails_gamma)


@given(graphs(max_nodes=25))
def test_the_census_follows_the_definitions(G):
    census = osq.theorem4_census(G)
    assert len(census) == len(G.edges)
    for row in census.itertuples():
        assert_row_follows_the_definitions(row, G)


def test_the_audit_describes_each_selected_edge_before_its_step():
    G = nx.barabasi_albert_graph(300, 2, seed=0)
    audit, trace = osq.audit_theorem4(G, steps=30, seed=1), osq.sdrf(G, steps=30, tau=25_000, seed=1).trace
    assert 0 < audit.condition_2b.sum() < 30
    for row, step in zip(audit.itertuples(), trace.itertuples(), strict=True):
        assert_row_follows_the_definitions(row, G)
        G.add_edge(step.added_source, step.added_target)


def two_hubs(degree, triangles=0, squares=0):
    G = nx.Graph([("i", "j")] + [(end, n) for end in "ij" for n in range(triangles)])
    G.add_edges_from((end, (end, n)) for end in "ij" for n in range(degree - 1 - triangles))
    G.add_edges_from((("i", n), ("j", n)) for n in range(squares))
    return G


def test_equality_passes_only_the_triangle_bound():
    def bridge(G):
        return osq.theorem4_census(G).iloc[0]

    assert not bridge(two_hubs(16)).condition_2  # δ = 1/4 = 1/√16
    assert bridge(two_hubs(17)).condition_2
    assert bridge(two_hubs(39, triangles=3)).condition_2b  # δ = 13/39 = 1/3
    assert not bridge(two_hubs(38, triangles=3)).condition_2b
    assert not bridge(two_hubs(6, squares=1)).condition_2b  # δ = 1 = 1/γ_max
    assert bridge(two_hubs(7, squares=1)).condition_2b


def test_tightness_on_a_bridge_has_its_closed_form():
    (row,) = osq.theorem4_tightness(barbell(20), [(20, 19)]).itertuples()
    assert row.q_size == 19
    assert row.ceiling == pytest.approx(1 / (21 * (21 * 20) ** 0.5) / 0.2**0.25)
    assert 0.5 * row.ceiling < row.measured <= row.ceiling * 1.0001


@settings(max_examples=15)
@given(graphs(max_nodes=10))
def test_tightness_uses_the_theorems_set_and_respects_the_ceiling(G):
    table = osq.theorem4_tightness(G)
    sizes = {}
    for edge in G.edges:
        i, j = sorted(sorted(edge), key=G.degree)
        sizes[edge] = len(set(G[j]) - {i, *G[i], *reference.four_cycle_nodes(G, i, j)})
    assert {(row.source, row.target): row.q_size for row in table.itertuples()} == {
        edge: size for edge, size in sizes.items() if size
    }
    assert (table.measured <= table.ceiling + 1e-6).all()


@pytest.mark.data
def test_published_facts_about_texas_and_cora():
    first = osq.audit_theorem4(osq.load("Texas", "paper"), steps=1).iloc[0]
    assert (first.max_degree, first.triangles, first.gamma_max, round(first.delta, 4)) == (104, 1, 4, 0.5505)
    census = osq.theorem4_census(osq.load("Cora", "paper"))
    assert (census.condition_2b.sum(), census.no_cycles.sum()) == (1726, 1386)
