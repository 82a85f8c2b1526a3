import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch_geometric.data import Data

import oversquash as osq
from support import edge_set, graphs, run_python

ARCS = [(1, 0), (1, 2), (2, 1), (1, 2), (2, 2)]


@pytest.mark.parametrize(
    "source",
    [
        ARCS,
        iter(ARCS),
        np.array(ARCS),
        nx.Graph(ARCS),
        nx.DiGraph(ARCS),
        nx.MultiDiGraph(ARCS),
        torch.tensor(ARCS).T,
        Data(edge_index=torch.tensor(ARCS).T, num_nodes=3),
        scipy.sparse.coo_array(([1, 1, 1, 1, 1, 0], tuple(zip(*ARCS, (0, 2), strict=True)))),
        scipy.sparse.csr_matrix(([1] * 5, tuple(zip(*ARCS, strict=True)))),
        pd.DataFrame(ARCS),
        pd.DataFrame(ARCS, columns=["From", "To"]).assign(weight=3).iloc[:, ::-1],
    ],
    ids=lambda source: type(source).__name__,
)
def test_arcs_repeats_and_loops_become_a_simple_graph(source):
    graph = osq.as_graph(source)
    assert edge_set(graph.labelled_edges()) == edge_set([(0, 1), (1, 2)])
    assert graph.num_edges == 2


@given(
    st.lists(st.tuples(*[st.integers(-3, 3) | st.text("ab", max_size=2) | st.tuples(st.integers(0, 2))] * 2))
)
def test_an_edge_list_gives_what_networkx_gives(edges):
    expected = nx.Graph(edges)
    expected.remove_edges_from(list(nx.selfloop_edges(expected)))
    for source in (edges, expected):
        graph = osq.as_graph(source)
        assert list(graph.labels) == list(expected)
        assert nx.utils.graphs_equal(graph.to_networkx(), expected)
        for u, v in expected.edges:
            assert set(graph.labelled_edges()[graph.edge_id(v, u)]) == {u, v}


@given(graphs())
def test_round_trips_keep_edges_and_isolated_nodes(G):
    graph = osq.as_graph(G)
    for form in (graph.to_networkx(), graph.to_scipy(), graph.to_pyg()):
        again = osq.as_graph(form)
        assert again.num_nodes == len(G)
        assert again.edges.tolist() == sorted(map(sorted, G.edges))


def test_a_collection_is_a_disjoint_union():
    graph = osq.as_graph([nx.path_graph("ab"), nx.path_graph("ac")])
    assert graph.labelled_edges() == [((0, "a"), (0, "b")), ((1, "a"), (1, "c"))]


@given(st.lists(graphs(max_nodes=5), min_size=1, max_size=4))
def test_a_collection_of_pyg_graphs_gives_what_networkx_graphs_give(members):
    expected, graph = osq.as_graph(members), osq.as_graph([osq.as_graph(G).to_pyg() for G in members])
    assert list(graph.labels) == list(expected.labels)
    assert graph.labelled_edges() == expected.labelled_edges()


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (42, "Cannot make a graph from int"),
        ({0: [1]}, "Cannot make a graph from dict"),
        ([(0, 1), (0, 1, 2)], "Edge 1 .* not a pair"),
        (["ab", "bc"], "not a pair"),
        ([(0, 1), (1, None)], "Edge 1 .* missing end"),
        (np.eye(3), "adjacency matrix"),
        (scipy.sparse.eye_array(2, 3), "square"),
        (torch.zeros(3, 2, dtype=torch.long), r"shape \(2, edges\)"),
        (Data(x=torch.ones(2, 1)), "no edge_index"),
        (Data(edge_index=torch.tensor([[0], [5]]), num_nodes=2), "names node 5"),
        (Data(edge_index=torch.tensor([[0], [-1]]), num_nodes=2), "names node -1"),
        ([Data(edge_index=torch.tensor([[0], [2]]), num_nodes=2)] * 2, "graph 0 names node 2"),
        (pd.DataFrame([[1, 2, 3]]), "'source' and 'target'"),
    ],
)
def test_bad_input_names_the_cause(source, message):
    with pytest.raises((TypeError, ValueError), match=message):
        osq.as_graph(source)


def test_curvature_needs_no_torch():
    code = "import sys, oversquash as osq; osq.edge_curvature([(0, 1)]); print('torch' in sys.modules)"
    assert run_python(code).strip() == "False"


def test_a_table_that_would_be_misread_is_refused():
    with pytest.raises(ValueError, match="text in one column and a number in the other"):
        osq.as_graph(pd.DataFrame({"source": [1, 2, 3], "target": ["2", "3", "x"]}))
    assert osq.as_graph(pd.DataFrame({"source": [1, 2], "target": ["a", "a"]})).num_nodes == 3
    table = pd.DataFrame({"source": [1], "target": [2], "weight": [5], "age": [6]})
    with pytest.raises(ValueError, match="reset_index"):
        osq.as_graph(table.set_index(["source", "target"]))
