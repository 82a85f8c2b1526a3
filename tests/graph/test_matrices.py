import networkx as nx
import numpy as np
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array
from torch_geometric.nn.conv.gcn_conv import gcn_norm
from torch_geometric.utils import from_scipy_sparse_matrix

import oversquash as osq
from oversquash.graph.matrices import laplacian, normalised, normalised_adjacency, propagation_matrix
from oversquash.sensitivity.hops import Hop
from support import graphs


@given(graphs())
def test_the_normalised_adjacency_follows_its_definition(graph):
    with_loops = nx.to_numpy_array(graph) + np.eye(len(graph))
    degrees = with_loops.sum(axis=1)
    found = normalised_adjacency(graph)
    assert found.has_sorted_indices
    np.testing.assert_allclose(found.toarray(), with_loops / np.sqrt(np.outer(degrees, degrees)))


@given(graphs(), st.integers(0, 999))
def test_with_weights_and_loops_scipy_pyg_and_a_hop_have_one_matrix(graph, seed):
    n, rng = len(graph), np.random.default_rng(seed)
    half = (nx.to_numpy_array(graph) + np.diag(rng.random(n) < 0.5)) * rng.uniform(0.1, 3, (n, n))
    weights = csr_array(half + half.T)
    ours = propagation_matrix(weights).toarray()
    np.testing.assert_array_equal(weights.toarray(), half + half.T)

    edge_index, edge_weight = from_scipy_sparse_matrix(weights)
    arcs, values = gcn_norm(edge_index, edge_weight, n)
    np.testing.assert_allclose(ours, csr_array((values.numpy(), arcs.numpy())).toarray())
    identity = torch.eye(n, dtype=torch.double)
    np.testing.assert_allclose(ours, Hop(edge_index, identity, edge_weight=edge_weight).matrix @ identity)


@given(graphs().filter(nx.is_connected))
def test_the_laplacians_are_those_of_networkx(source):
    graph = osq.as_graph(source)
    np.testing.assert_array_equal(laplacian(graph).toarray(), nx.laplacian_matrix(source).toarray())
    found = normalised(laplacian(graph), graph.degrees)
    np.testing.assert_allclose(found.toarray(), nx.normalized_laplacian_matrix(source).toarray())
