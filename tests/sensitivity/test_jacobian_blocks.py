import pickle

import networkx as nx
import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch_geometric.nn import GAT
from torch_geometric.nn import GCN as PygGCN

import oversquash as osq
from oversquash.diagnostics import effective_resistance
from oversquash.riemannian import (
    HGCN,
    EuclideanGCN,
    Lorentz,
    Poincare,
    Product,
    RiemannianGCN,
    Sphere,
    Warped,
    theorem1,
)
from oversquash.sensitivity import jacobian_blocks, jacobian_norms, pairs_at_distance
from oversquash.sensitivity.blocks import whole_graph_blocks
from oversquash.training.models import GCN
from support import graphs


class WithASkip(EuclideanGCN):
    def forward(self, x, edge_index):
        return super().forward(x, edge_index) + x[:, :3]


MODELS = {
    "HGCN": lambda depth: HGCN(4, 3, depth, init="pytorch", learn_curvature=True, dropout=0.5),
    "HGCN at the rim": lambda depth: HGCN(4, 3, depth, margin=0.5),
    "its twin": lambda depth: EuclideanGCN(4, 3, depth),
    "pole": lambda depth: RiemannianGCN(Sphere(3), depth, in_features=4),
    "learned": lambda depth: RiemannianGCN(Lorentz(3), depth, in_features=4, base="learned", bias=True),
    "node": lambda depth: RiemannianGCN(Product(Poincare(2), Sphere(2)), depth, in_features=4, base="node"),
    "warped": lambda depth: RiemannianGCN(Warped(3), depth, in_features=4, base="node", act=None),
    "the sweep's GCN": lambda depth: GCN([4] + [3] * depth),
    "PyG's GCN": lambda depth: PygGCN(4, 3, depth, act="tanh"),
    "PyG's GCN with jumps": lambda depth: PygGCN(4, 3, depth, jk="cat"),
    "a subclass": lambda depth: WithASkip(4, 3, depth),
    "attention": lambda depth: GAT(4, 3, depth),
}


def shaken(name, depth, seed):
    torch.manual_seed(seed)
    model = MODELS[name](depth).double()
    for parameter in model.parameters():
        parameter.data += 0.2 * torch.randn_like(parameter)
    return model


@pytest.mark.parametrize("name", MODELS)
@settings(max_examples=8)
@given(graph=graphs(9), depth=st.integers(1, 3), seed=st.integers(0, 999), directed=st.booleans())
def test_blocks_equal_whole_graph_autograd_at_any_distance(name, graph, depth, seed, directed):
    model, edge_index = shaken(name, depth, seed), osq.as_graph(graph).to_pyg().edge_index
    edge_index = edge_index[:, torch.rand(edge_index.shape[1]) < (0.7 if directed else 1)]
    x, pairs = torch.randn(len(graph), 4).double(), torch.randint(len(graph), (5, 2)).numpy()
    blocks = jacobian_blocks(model, x, edge_index, pairs, norm="coordinates")
    assert model.training
    torch.testing.assert_close(blocks, whole_graph_blocks(model.eval(), x, edge_index, pairs)[1])


@pytest.mark.parametrize("name", list(MODELS)[:7])
def test_riemannian_blocks_match_finite_differences_of_the_logarithm(name):
    model, edge_index = shaken(name, 2, 1).eval(), osq.as_graph(nx.cycle_graph(4)).to_pyg().edge_index
    x = torch.randn(4, 4).double() / 2
    (block,) = jacobian_blocks(model, x, edge_index, [(0, 2)])
    here, nudges = model(x, edge_index)[0], 1e-6 * torch.eye(16).double().reshape(16, 4, 4)[8:12]
    moves = [[model.space.log(model(x + s * h, edge_index)[0], here) for s in (1, -1)] for h in nudges]
    assert block.abs().max() > 1e-4
    torch.testing.assert_close(block, torch.stack([(a - b) / 2e-6 for a, b in moves]).T, atol=1e-6, rtol=1e-5)


@pytest.mark.parametrize("base", ["pole", "learned", "node"])
@pytest.mark.parametrize("space", [Poincare(3), Lorentz(3), Sphere(3), Warped(3)], ids=repr)
def test_with_every_node_at_the_pole_a_block_is_the_weight_matrix(space, base):
    model = RiemannianGCN(space, 1, base=base, act=None)
    (block,) = jacobian_blocks(model, space.pole().repeat(2, 1), torch.tensor([[0, 1], [1, 0]]), [(0, 1)])
    torch.testing.assert_close(block, model.convs[0].weight.detach() / 2)


def test_more_pairs_than_one_batch():
    model, edge_index = shaken("HGCN", 2, 0).eval(), osq.as_graph(nx.path_graph(14)).to_pyg().edge_index
    x, pairs = torch.randn(14, 4).double(), np.indices((14, 14)).reshape(2, -1).T
    whole = torch.autograd.functional.jacobian(lambda x: model(x, edge_index), x)
    blocks = jacobian_blocks(model, x, edge_index, pairs, norm="coordinates")
    torch.testing.assert_close(blocks, whole.transpose(1, 2).flatten(0, 1))


@given(graph=graphs(), distance=st.integers(0, 3), count=st.integers(1, 30))
def test_drawn_pairs_are_distinct_and_at_the_distance(graph, distance, count):
    lengths = dict(nx.all_pairs_shortest_path_length(graph))
    possible = {(u, v) for u in lengths for v in lengths[u] if lengths[u][v] == distance}
    if len(possible) < count:
        with pytest.raises(ValueError, match=f"only {len(possible)} ordered pairs"):
            pairs_at_distance(graph, distance, count)
    else:
        drawn = set(map(tuple, pairs_at_distance(graph, distance, count).tolist()))
        assert len(drawn) == count and drawn <= possible


@pytest.mark.parametrize(
    ("pairs", "message"),
    [([0, 1], "rows"), ([(0.0, 1.0)], "integers"), ([(0, 2)], "outside"), ([(-1, 0)], "outside")],
)
def test_bad_pairs_are_named(pairs, message):
    with pytest.raises(ValueError, match=message):
        jacobian_blocks(HGCN(4), torch.ones(2, 4), torch.tensor([[0], [1]]), pairs)


@pytest.mark.parametrize("labels", [[3, 1, 0, 2, 4], list("dbace"), [(n, 0) for n in range(5)]])
def test_drawn_pairs_name_the_same_nodes_to_every_function(labels):
    graph = nx.path_graph(labels)
    pairs = pairs_at_distance(graph, 4, 2)
    assert sorted(pairs.tolist()) == [[0, 4], [4, 0]]
    assert set(pairs.labelled()[0]) == {labels[0], labels[4]}
    for form in (pairs, pairs[::-1], list(pairs), pairs.labelled(), pickle.loads(pickle.dumps(pairs))):
        assert effective_resistance(graph, form) == pytest.approx([4, 4])
    model, edge_index = RiemannianGCN(Poincare(2), 4, act=None), osq.as_graph(graph).to_pyg().edge_index
    assert theorem1(model, torch.zeros(5, 2), edge_index, pairs).influence.tolist() == pytest.approx(
        [1 / 54] * 2
    )
    assert torch.arange(5)[pairs[:, 0]].tolist() == pairs[:, 0].tolist()
    assert type(pairs + 1) is np.ndarray and pairs.max() == 4


def centred(module, inputs, output):
    return 3 * (output - output.mean(0))


ALTERATIONS = {
    "on the model": lambda model: model.register_forward_hook(centred),
    "on a layer": lambda model: model.convs[0].register_forward_hook(centred),
    "before": lambda model: model.register_forward_pre_hook(lambda _, given: (given[0].flip(0), given[1])),
    "on all modules": lambda model: torch.nn.modules.module.register_module_forward_hook(
        lambda module, inputs, output: centred(module, inputs, output) if module is model else None
    ),
}


@pytest.mark.parametrize("name", ["PyG's GCN", "the sweep's GCN", "pole"])
@pytest.mark.parametrize("alteration", ALTERATIONS)
def test_hooks_are_differentiated_too(name, alteration):
    model, edge_index = shaken(name, 2, 0).eval(), osq.as_graph(nx.path_graph(6)).to_pyg().edge_index
    x = torch.randn(6, 4).double()
    if name == "pole":  # a hook on points must return points
        model = RiemannianGCN(Warped(3), 2, in_features=4, act=None).double()
    with ALTERATIONS[alteration](model):
        whole = torch.autograd.functional.jacobian(lambda x: model(x, edge_index), x)
        blocks = jacobian_blocks(model, x, edge_index, [(0, 1), (0, 5)], norm="coordinates")
    assert blocks[1].any()
    torch.testing.assert_close(blocks, torch.stack([whole[0, :, 1], whole[0, :, 5]]))


def test_the_bound_refuses_hooks():
    model = RiemannianGCN(Warped(2), 1)
    model.register_forward_hook(centred)
    with pytest.raises(ValueError, match="hooks"):
        theorem1(model, torch.zeros(2, 2), torch.tensor([[0], [1]]), [(1, 0)])


@pytest.mark.parametrize(("measure", "where"), [(jacobian_blocks, [(0, 29)]), (jacobian_norms, 0)])
def test_a_wrapped_model_in_training_mode_is_refused_and_unchanged(measure, where):
    model, edge_index = (
        PygGCN(4, 4, 6, norm="batch_norm"),
        osq.as_graph(nx.path_graph(30)).to_pyg().edge_index,
    )
    x, before = torch.randn(30, 4), {name: value.clone() for name, value in model.state_dict().items()}
    with pytest.raises(ValueError, match="training mode"):
        measure(lambda x, arcs: model(x, arcs), x, edge_index, where)
    torch.testing.assert_close(dict(model.state_dict()), before, rtol=0, atol=0)
    assert model.training and model(x, edge_index).shape == (30, 4)
    model.eval()
    assert not measure(lambda x, arcs: model(x, arcs), x, edge_index, where)[-1].any()


def test_positions_are_refused_for_arcs_that_are_numbered_by_label():
    edges = [(0, 2), (2, 1), (1, 3)]
    pairs, model, x = pairs_at_distance(edges, 2, 4), PygGCN(4, 4, 2), torch.ones(4, 4)
    by_label = torch.tensor(edges + [(v, u) for u, v in edges]).T
    with pytest.raises(ValueError, match=r"pairs\.labelled"):
        jacobian_blocks(model, x, by_label, pairs)
    expected = jacobian_blocks(model, x, osq.as_graph(edges).to_pyg().edge_index, pairs)
    assert torch.allclose(jacobian_blocks(model, x, by_label, pairs.labelled()), expected)


def test_a_layer_that_caches_its_graph_is_measured_on_the_graph_that_is_given():
    path, ring = (osq.as_graph(graph).to_pyg().edge_index for graph in (nx.path_graph(5), nx.cycle_graph(5)))
    model, x = PygGCN(4, 4, 1, cached=True), torch.ones(5, 4)
    before = model(x, path)
    assert jacobian_blocks(model, x, ring, [(0, 4)]).any()
    assert not jacobian_blocks(model, x, path, [(0, 4)]).any()
    assert torch.equal(model(x, ring), before)
