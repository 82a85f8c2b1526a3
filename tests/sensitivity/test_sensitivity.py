import numpy as np
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch_geometric.nn import GCN

import oversquash as osq
from oversquash.sensitivity import influence, jacobian_norms, jacobian_norms_from
from support import graphs


@settings(max_examples=25)
@given(graphs(), st.integers(1, 4))
def test_a_linear_gcn_attains_the_bound_and_a_relu_one_stays_below(G, layers):
    torch.manual_seed(0)
    x, edge_index = torch.randn(len(G), 4), osq.as_graph(G).to_pyg().edge_index
    linear, relu = GCN(4, 4, layers, act=None, dropout=0.5), GCN(4, 4, layers)
    for conv in [*linear.convs, *relu.convs]:
        torch.nn.init.orthogonal_(conv.lin.weight)
    bound = influence(G, 0, layers)
    np.testing.assert_allclose(jacobian_norms(linear, x, edge_index, 0), bound, atol=1e-5)
    assert (jacobian_norms(relu, x, edge_index, 0) <= bound + 1e-5).all()
    columns = jacobian_norms_from(relu, x, edge_index, 1)
    np.testing.assert_allclose(columns[0], jacobian_norms(relu, x, edge_index, 0)[1], atol=1e-5)
    assert linear.training
    assert all(parameter.grad is None for parameter in linear.parameters())
