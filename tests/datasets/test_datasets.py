import networkx as nx
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch_geometric.data import Data

import oversquash as osq
from oversquash.datasets import barbell, component_nodes, planted_partition, tree
from support import run_python

# Nodes and edges under the paper's rule, then nodes in the largest component and in all.
SIZES = {
    "Texas": (135, 210, 183, 183),
    "Cornell": (140, 200, 183, 183),
    "Wisconsin": (184, 306, 251, 251),
    "Chameleon": (832, 7650, 2277, 2277),
    "Squirrel": (2186, 46516, 5201, 5201),
    "Actor": (4388, 18779, 7600, 7600),
    "Cora": (2485, 5069, 2485, 2708),
    "CiteSeer": (2120, 3679, 2120, 3327),
    "PubMed": (19717, 44324, 19717, 19717),
    "Disease": (2665, 2664, 2665, 2665),
}


@pytest.mark.data
@pytest.mark.parametrize("name", SIZES)
def test_sizes_under_each_rule(name):
    paper, largest, whole = osq.load(name.upper(), "paper"), osq.load(name, "largest"), osq.load(name)
    assert (paper.num_nodes, paper.num_edges / 2, largest.num_nodes, whole.num_nodes) == SIZES[name]
    assert paper.is_undirected()
    assert not paper.has_self_loops()
    assert len(paper.x) == len(paper.y) == paper.num_nodes
    assert paper.y.unique().tolist() == list(range(int(paper.y.max()) + 1))


@pytest.mark.data
def test_texas_loses_a_class_and_keeps_its_features_aligned():
    published, paper = osq.load("Texas", directed=True), osq.load("Texas", "paper")
    assert (published.num_edges, len(published.y.unique()), len(paper.y.unique())) == (325, 5, 4)
    assert torch.equal(paper.x, published.x[component_nodes(published, "paper")])


@pytest.mark.data
def test_collections_and_airport():
    for name, expected in {"MUTAG": (188, 3371, 7442, 7), "PROTEINS": (1113, 43471, 162088, 3)}.items():
        graphs = osq.load(name, "paper")
        nodes, arcs = sum(g.num_nodes for g in graphs), sum(g.num_edges for g in graphs)
        assert (len(graphs), nodes, arcs, graphs[0].num_features) == expected
        assert 2 * osq.as_graph(graphs).num_edges == arcs
    airport = osq.load("Airport")
    assert (airport.x.shape, airport.num_edges) == ((3188, 5), 2 * 18630)


def test_unknown_names_list_the_choices():
    with pytest.raises(ValueError, match="Texas, Cornell"):
        osq.load("Kora")
    with pytest.raises(ValueError, match="all, largest, paper"):
        osq.load("Cora", "biggest")


def test_the_names_of_the_benchmarks_need_no_pytorch():
    code = "import sys, oversquash as osq; print('Cora' in osq.BENCHMARKS, 'torch' in sys.modules)"
    assert run_python(code).split() == ["True", "False"]


def test_a_bad_size_of_a_built_in_graph_is_named():
    with pytest.raises(ValueError, match="depth must be a whole number"):
        tree(-1)
    with pytest.raises(ValueError, match="clique must be a whole number, 2 or more"):
        barbell(1)


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9)), min_size=1, max_size=14))
def test_component_rules_follow_their_definitions(arcs):
    G = nx.empty_graph(10, nx.DiGraph)
    G.add_edges_from(arcs)
    found = []
    for node in G:
        if not any(node in reached for reached in found):
            found.append({node} | nx.descendants(G, node))
    data = Data(edge_index=torch.tensor(arcs).T, num_nodes=10)
    assert component_nodes(data, "paper").tolist() == sorted(max(found, key=len))
    assert component_nodes(data, "largest").tolist() == sorted(
        max(nx.weakly_connected_components(G), key=len)
    )


@pytest.mark.parametrize("homophily", [0.0, 0.3, 1.0])
def test_a_planted_partition_has_the_homophily_asked_for(homophily):
    data = planted_partition(1000, 3, homophily=homophily)
    assert osq.homophily(data) == pytest.approx(homophily, abs=0.03)
    assert torch.equal(data.x, planted_partition(1000, 3, homophily=homophily).x)


def test_homophily_skips_isolated_nodes_and_needs_classes():
    G = nx.path_graph(2)
    G.add_node(2)
    assert osq.homophily(G, np.array([0, 0, 1])) == 1
    with pytest.raises(ValueError, match="one class for each of the 3 nodes"):
        osq.homophily(G)
