import networkx as nx
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import oversquash as osq
from oversquash.graph.sampling import count_non_edges, non_edges_at, random_non_edges, with_random_edges
from support import edge_set, graphs


@given(graphs())
def test_the_ranks_list_every_non_edge_once_and_in_order(source):
    graph = osq.as_graph(source)
    found = non_edges_at(graph, np.arange(count_non_edges(graph)))
    assert found.tolist() == sorted(map(sorted, nx.non_edges(source)))


@given(graphs(8).filter(lambda graph: nx.density(graph) < 1))
def test_draws_with_replacement_reach_all_the_non_edges_and_nothing_else(source):
    drawn = random_non_edges(osq.as_graph(source), 1000, np.random.default_rng(0))
    assert len(drawn) == 1000
    assert edge_set(drawn.tolist()) == edge_set(nx.non_edges(source))


@given(graphs(), st.integers(0, 30))
def test_added_edges_are_new_and_distinct_until_the_graph_is_full(source, count):
    graph = osq.as_graph(source)
    edges = with_random_edges(graph, count, np.random.default_rng(0)).tolist()
    assert len(edge_set(edges)) == len(edges) == graph.num_edges + min(count, count_non_edges(graph))


def test_the_numbers_of_pairs_may_exceed_32_bits():
    n = 200_000
    path = osq.as_graph(np.column_stack([np.arange(n - 1), np.arange(1, n)]))
    first_and_last = np.array([0, count_non_edges(path) - 1])
    assert non_edges_at(path, first_and_last).tolist() == [[0, 2], [n - 3, n - 1]]
