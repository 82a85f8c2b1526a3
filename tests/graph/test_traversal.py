import networkx as nx
import numpy as np
from hypothesis import given

import oversquash as osq
from oversquash.graph.traversal import in_largest_component, largest_component
from support import graphs


@given(graphs())
def test_the_largest_component_is_the_first_of_the_greatest_size(graph):
    expected = max(nx.connected_components(graph), key=len)
    assert np.flatnonzero(in_largest_component(osq.as_graph(graph))).tolist() == sorted(expected)


def test_a_graph_without_nodes_is_its_own_largest_component():
    assert largest_component(nx.empty_graph(0)).num_nodes == 0
