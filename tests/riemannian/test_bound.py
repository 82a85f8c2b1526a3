import math

import networkx as nx
import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch_geometric.nn import GCNConv, Sequential

import oversquash as osq
from oversquash.datasets import karate_club
from oversquash.riemannian import (
    Euclidean,
    Lorentz,
    Poincare,
    Product,
    RiemannianConv,
    RiemannianGCN,
    Sphere,
    Stereographic,
    Warped,
    beta,
    theorem1,
)
from oversquash.sensitivity import normalised_adjacency
from support import graphs

sizes = st.sampled_from([0.05, 0.3, 1.0, 4.0])
spaces = st.one_of(
    st.builds(Stereographic, st.just(3), st.sampled_from([-4.0, -1.0, -0.1, 0.0, 0.1, 1.0, 4.0])),
    sizes.map(lambda size: Sphere(2, size)),
    sizes.map(lambda size: Lorentz(2, -size)),
    sizes.map(lambda size: Warped(3, -size)),
    st.builds(lambda k, K: Product(Poincare(2, -k), Sphere(2, K)), sizes, sizes),
)


@settings(max_examples=150)
@given(
    graph=graphs(7),
    space=spaces,
    depth=st.integers(1, 4),
    base=st.sampled_from(["pole", "learned", "node"]),
    act=st.sampled_from(["relu", None]),
    bias=st.booleans(),
    gain=st.sampled_from([0.5, 1.0, 2.0]),
    spread=sizes,
    seed=st.integers(0, 999),
)
def test_the_corrected_bound_holds(graph, space, depth, base, act, bias, gain, spread, seed):
    torch.manual_seed(seed)
    graph = nx.disjoint_union(graph, nx.path_graph(depth + 1))  # so that some pair is as far as the depth
    model = RiemannianGCN(space, depth, base=base, act=act, bias=bias).double()
    for conv in model.convs:
        torch.nn.init.orthogonal_(conv.weight, gain)  # every direction meets α, which leaves the least slack
        for vector in (conv.position, conv.bias):
            if vector is not None:
                torch.nn.init.normal_(vector, std=spread)
    x = space.exp(space.shorten(spread * torch.randn(len(graph), space.dim).double()))
    lengths = dict(nx.all_pairs_shortest_path_length(graph, depth))
    pairs = [(u, v) for u in graph for v in lengths[u] if base != "node" or lengths[u][v] == depth]
    table = theorem1(model, x, osq.as_graph(graph).to_pyg().edge_index, pairs)
    assert (table.jacobian <= table.bound * (1 + 1e-7)).all()
    powers = np.linalg.matrix_power(normalised_adjacency(graph).toarray(), depth)
    assert table.influence.to_numpy() == pytest.approx(powers[table.target, table.source])


def test_the_printed_bound_fails_on_the_sphere():
    model = RiemannianGCN(Sphere(2), 1, act=None).double()
    torch.nn.init.eye_(model.convs[0].weight)
    x = Sphere(2).exp(torch.tensor([[1.2, 0.0]]).double())
    (row,) = theorem1(model, x, torch.empty(2, 0, dtype=torch.long), [(0, 0)]).itertuples()
    assert row.jacobian == pytest.approx(1)
    assert row.printed_bound == pytest.approx(math.sin(1.2) / 1.2) and row.printed_bound < 0.78
    assert row.bound == pytest.approx(1.2 / math.sin(1.2))


def test_the_flat_bound_is_attained():
    model = RiemannianGCN(Euclidean(2), 3, act=None)
    for conv in model.convs:
        torch.nn.init.orthogonal_(conv.weight, 2.0)
    edge_index = osq.as_graph(karate_club()).to_pyg().edge_index
    table = theorem1(model, torch.randn(34, 2), edge_index, [(0, v) for v in range(34)])
    assert table.jacobian.to_numpy() == pytest.approx(table.bound, rel=1e-4)


def test_beta_has_its_closed_forms():
    assert beta(0, 0, 3, 3) == beta(-1, 1, 0, 0) == 1
    assert beta(-4, -1, 1, 9) == beta(-4, -1, 1, 9, printed=True) == pytest.approx(math.sinh(2) / 2)
    assert beta(-1, 4, 2, 0.5) == pytest.approx(math.sinh(2) / 2 / math.sin(1))
    assert beta(-1, 4, 2, 0.5, printed=True) == pytest.approx(math.sinh(2) / 2 * math.sin(1))
    assert beta(-1, 0, [0, 1], 0).tolist() == pytest.approx([1, math.sinh(1)])


@given(graph=graphs(), weighted=st.booleans(), directed=st.booleans())
@settings(max_examples=25)
def test_the_euclidean_layer_is_gcnconv(graph, weighted, directed):
    torch.manual_seed(0)
    edge_index = osq.as_graph(graph).to_pyg().edge_index
    edge_index = torch.cat([edge_index[:, int(directed) :: 1 + directed], torch.tensor([[0], [0]])], dim=1)
    weights, x = torch.rand(edge_index.shape[1]) if weighted else None, torch.randn(len(graph), 5)
    theirs, ours = GCNConv(5, 3), RiemannianConv(Euclidean(5), Euclidean(3), act=None, bias=True)
    theirs.bias.data.normal_()
    ours.weight, ours.bias = theirs.lin.weight, theirs.bias
    outputs = [layer(x.requires_grad_(), edge_index, weights) for layer in (ours, theirs)]
    torch.testing.assert_close(*outputs)
    torch.testing.assert_close(*(torch.autograd.grad(y.square().sum(), (x, ours.weight)) for y in outputs))


@pytest.mark.parametrize("base", ["pole", "learned", "node"])
def test_a_layer_in_a_pyg_model_is_equation_1(base):
    torch.manual_seed(0)
    space, graph = Product(Poincare(2), Sphere(2)), karate_club()
    conv = RiemannianConv(space, base=base, act=None).double()
    x = space.exp(0.2 * torch.randn(34, 4).double())
    p = x if base == "node" else space.pole(x.dtype).expand(34, -1)
    if base == "learned":
        p = space.exp(torch.nn.init.normal_(conv.position, std=0.2)).expand(34, -1)
    adjacency = torch.tensor(normalised_adjacency(graph).toarray())
    expected = [space.exp(adjacency[i] @ space.log(x, p[i]) @ conv.weight.T, p[i]) for i in graph]
    model = Sequential("x, edge_index", [(conv, "x, edge_index -> x")])
    torch.testing.assert_close(model(x, osq.as_graph(graph).to_pyg().edge_index), torch.stack(expected))


def test_what_the_theorem_does_not_cover_is_refused():
    x, edge_index = torch.zeros(2, 2), torch.tensor([[0, 1], [1, 0]])
    for options, message in [
        ({"in_features": 2}, "inputs are points"),
        ({"base": "node"}, "distance of 2 or more"),
        ({"act": torch.relu}, "Lipschitz"),
    ]:
        with pytest.raises(ValueError, match=message):
            theorem1(RiemannianGCN(Poincare(2), 2, **options), x, edge_index, [(0, 1)])
    for arguments, message in [
        ((1, 0, 1, 1), "k ≤ K"),
        ((0, 0, -1, 1), "negative"),
        ((0, 1, 1, 4), "below π"),
    ]:
        with pytest.raises(ValueError, match=message):
            beta(*arguments)
