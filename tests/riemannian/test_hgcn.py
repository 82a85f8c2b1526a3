import geoopt
import networkx as nx
import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import mannwhitneyu

import oversquash as osq
from oversquash.datasets import karate_club, planted_partition
from oversquash.graph import Graph
from oversquash.riemannian import (
    HGCN,
    EuclideanGCN,
    LinkSplit,
    Lorentz,
    RiemannianGCN,
    experiment,
    split_links,
    train_links,
)
from oversquash.riemannian.experiment import link_task
from oversquash.riemannian.links import link_logits, roc_auc
from oversquash.sensitivity import jacobian_blocks, pairs_at_distance
from oversquash.sensitivity.sparse import fastest_form
from support import edge_set, graphs


def row_normalised(graph):
    matrix = torch.tensor(nx.to_numpy_array(graph, weight=None) + np.eye(len(graph)))
    return matrix / matrix.sum(1, keepdim=True)


@settings(max_examples=20)
@given(graph=graphs(), seed=st.integers(0, 999), scale=st.sampled_from([0.1, 1, 5]), learn=st.booleans())
def test_hgcn_equals_its_definition_map_by_map_in_geoopt(graph, seed, scale, learn):
    torch.manual_seed(seed)
    model = HGCN(5, 4, 3, curvature=-0.7, learn_curvature=learn).double()
    for name, parameter in model.named_parameters():
        parameter.data += torch.randn_like(parameter) * (0.1 if "curvature" in name else scale / 3)
    x, maps = scale * torch.randn(len(graph), 5).double(), geoopt.manifolds.stereographic.math
    ks = [torch.as_tensor(ball.curvature, dtype=x.dtype) for ball in [*model.balls, model.space]]

    def exp(v, k):
        return maps.project(maps.expmap0(v, k=k), k=k, eps=4e-3)

    h = exp(x, ks[0])
    for linear, k, following in zip(model.linears, ks, ks[1:], strict=False):
        h = maps.mobius_add(exp(maps.logmap0(h, k=k) @ linear.weight.T, k), exp(linear.bias, k), k=k)
        h = exp(row_normalised(graph) @ maps.logmap0(maps.project(h, k=k, eps=4e-3), k=k), k)
        h = exp(maps.logmap0(h, k=k).relu(), following)
    torch.testing.assert_close(model(x, osq.as_graph(graph).to_pyg().edge_index), h, atol=1e-6, rtol=0)


def test_at_curvature_zero_hgcn_is_its_euclidean_twin():
    graph, x = karate_club(), torch.randn(34, 5).double()
    flat, twin = HGCN(5, 4, 3, curvature=0.0, init="pytorch").double(), EuclideanGCN(5, 4, 3).double()
    twin.linears, h = flat.linears, x
    for linear in flat.linears:
        h = (row_normalised(graph) @ linear(h)).relu()
    for model in (flat, twin):
        torch.testing.assert_close(model(x, osq.as_graph(graph).to_pyg().edge_index), h)


@pytest.mark.parametrize("curvature", [-1e-3, 0.0, 1e-3, 2.0])
def test_a_learned_curvature_has_the_right_gradient_on_both_sides_of_zero(curvature):
    torch.manual_seed(0)
    model = HGCN(3, 3, 2, curvature=curvature, learn_curvature=True, init="pytorch").double()
    x, edge_index = torch.randn(34, 3).double(), osq.as_graph(karate_club()).to_pyg().edge_index
    names = [name for name, _ in model.named_parameters()]

    def loss(*parameters):
        points = torch.func.functional_call(model, dict(zip(names, parameters, strict=True)), (x, edge_index))
        return points.square().sum()

    assert torch.autograd.gradcheck(loss, tuple(model.parameters()))


@pytest.mark.parametrize("kind", [HGCN, EuclideanGCN])
def test_sparse_features_give_the_same_outputs_and_gradients(kind):
    x, edge_index = 9.0 * (torch.rand(34, 80) < 0.05), osq.as_graph(karate_club()).to_pyg().edge_index
    model = kind(80).double()
    outputs = [model(features, edge_index) for features in (x.double(), fastest_form(x.double()))]
    assert not isinstance(fastest_form(x), torch.Tensor)
    torch.testing.assert_close(*outputs)
    torch.testing.assert_close(*(torch.autograd.grad(y.sum(), list(model.parameters())) for y in outputs))


@given(seed=st.integers(0, 999))
def test_a_split_divides_the_edges_and_holds_out_true_non_edges(seed):
    graph = karate_club()
    split = split_links(graph, validation=0.2, test=0.3, seed=seed)
    (val, val_absent), (test, test_absent) = (np.split(part, 2) for part in (split.validation, split.test))
    present, absent = (
        np.concatenate([split.train.edges, val, test]),
        np.concatenate([val_absent, test_absent]),
    )
    assert len(present) == 78 and edge_set(present.tolist()) == edge_set(graph.edges)
    assert len(edge_set(absent.tolist()) & edge_set(nx.non_edges(graph))) == len(absent)


def test_roc_auc_is_the_mann_whitney_statistic():
    scores = torch.randint(5, (60,)).double()
    assert roc_auc(scores) == pytest.approx(mannwhitneyu(scores[:30], scores[30:]).statistic / 900)
    assert roc_auc(torch.zeros(10)) == 0.5


@pytest.fixture(scope="module")
def task():
    data = planted_partition(200, 8, homophily=0.95, noise=1.0, features=8)
    return data.x / 4, split_links(data, validation=0.1, test=0.2)


def trained(x, split, **options):
    torch.manual_seed(0)
    model = HGCN(8, dropout=0.2)
    return model, train_links(model, x, split, **{"max_epochs": 40} | options)


def test_training_learns_and_leaves_the_best_weights(task):
    x, split = task
    model, run = trained(x, split, patience=10, max_epochs=500)
    assert run.test_auc > 0.8 and run.history.epoch.max() == run.best_epoch + 10
    assert run.val_auc == run.history.val_auc.max()
    points = model(x, split.train.to_pyg().edge_index).detach()
    assert roc_auc(link_logits(model, points, split.test)) == run.test_auc


class Normalised(EuclideanGCN):
    """A user's model, which has a layer with a training mode and with buffers."""

    def __init__(self):
        super().__init__(8)
        self.norm = torch.nn.BatchNorm1d(8)

    def forward(self, x, edge_index):
        return super().forward(self.norm(x), edge_index)


def test_a_users_model_takes_its_steps_in_training_mode_and_keeps_its_best_buffers(task):
    x, split = task
    torch.manual_seed(0)
    model = Normalised()
    run = train_links(model, x, split, patience=3)
    assert model.norm.num_batches_tracked == run.best_epoch > 0
    points = model(x, split.train.to_pyg().edge_index).detach()
    assert roc_auc(link_logits(model, points, split.validation)) == run.val_auc


def test_divergence_is_an_error(task):
    with pytest.raises(FloatingPointError, match="diverged at epoch 1"):
        train_links(EuclideanGCN(8), *task, lr=1e30)


def test_held_out_pairs_do_not_touch_training(task):
    x, split = task
    other = LinkSplit(split.train, split.test[::-1], split.validation[::-1])
    losses = [trained(x, each, patience=None)[1].history.loss for each in (split, other)]
    assert losses[0].equals(losses[1])


@pytest.mark.parametrize("points", [False, True])
def test_measuring_changes_nothing_and_gives_the_blocks_norms(task, points):
    x, split = task
    x, pairs, runs = Lorentz(8).exp(x) if points else x, pairs_at_distance(split.train, 2, 10), []
    for options in ({}, {"pairs": pairs}):
        torch.manual_seed(0)
        model = RiemannianGCN(Lorentz(8), 2, base="node") if points else HGCN(8, 4)
        runs.append(train_links(model, x, split, max_epochs=5, **options))
    assert runs[0].history.loss.equals(runs[1].history.loss)
    row, edge_index = runs[1].history.loc[runs[1].best_epoch], split.train.to_pyg().edge_index
    for norm in ("riemannian", "coordinates"):
        norms = torch.linalg.matrix_norm(jacobian_blocks(model, x, edge_index, pairs, norm=norm), 2).numpy()
        assert [row[f"{norm}_mean"], row[f"{norm}_max"]] == pytest.approx(
            [norms.mean(), norms.max()], rel=1e-4
        )


def test_bad_input_is_named(task):
    x, split = task
    for call, message in [
        (lambda: split_links(nx.path_graph(5)), "leaves a part with no edge"),
        (lambda: split_links(nx.complete_graph(12)), "too dense"),
        (lambda: train_links(HGCN(8), x[:5], split), "5 rows"),
        (lambda: train_links(HGCN(8), x / 0, split), "NaN or an infinity"),
        (lambda: train_links(HGCN(9), x, split), "takes 9 features"),
        (lambda: train_links(type("Mine", (HGCN,), {})(8), x, split, pairs=[(0, 1)]), "own models"),
        (lambda: train_links(HGCN(8), x, split, patience=2.5), "patience must be a whole number"),
        (lambda: train_links(HGCN(8), x, split, seed=0.5), "seed must be a whole number"),
        (lambda: pairs_at_distance(split.train, 1.5), "distance must be a whole number"),
        (lambda: experiment.run("Cora", "GCN", device="gpu"), "Unknown device"),
        (lambda: HGCN(8)(x, torch.tensor([[0], [200]])), "outside 0 to 199"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()


def test_numpy_numbers_serve_as_sizes():
    assert HGCN(*np.array([8, 4, 3])).depth == 3


@pytest.mark.data
def test_airport_features_know_only_training_edges():
    x, split = link_task("airport")
    assert isinstance(split.train, Graph) and x.shape == (3188, 12)
    assert x[:, 5:11].argmax(1).tolist() == np.minimum(split.train.degrees, 5).tolist()
