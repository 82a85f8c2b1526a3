"""The generated tasks, the further arms of a sweep, and the tables of chapter 13."""

import networkx as nx
import numpy as np
import pytest
import torch
from torch_geometric.nn.conv.gcn_conv import gcn_norm
from torch_geometric.transforms import GDC, VirtualNode
from torch_geometric.utils import to_dense_adj

import oversquash as osq
from oversquash.datasets import (
    barbell_transfer,
    lollipop_transfer,
    neighbors_match,
    planted_partition,
    ring_transfer,
)
from oversquash.replication import design, replicate, stored
from oversquash.replication.design import BUDGETED_REWIRINGS, UNBUDGETED_REWIRINGS
from oversquash.sweeps import Configuration
from oversquash.sweeps.arms import as_arm, rewired
from oversquash.sweeps.experiment import experiment, train_arms
from oversquash.training.protocol import Job, Options
from oversquash.training.task import propagation
from oversquash.training.train import train_jobs

C = Configuration(2, 16, 0.01, 1e-4, 0.0, 3, 100.0, np.inf, 0)
SMALL = {"configurations": 1, "splits": 1, "space": {"width": 16, "depth": 2, "steps": 3}}


def ends(data):
    return data.source_index.item(), data.readout_mask.nonzero().item()


@pytest.mark.parametrize(
    ("make", "dial", "nodes", "distance", "routes"),
    [
        (ring_transfer, 1, 3, 1, 2),
        (ring_transfer, 5, 10, 5, 2),
        (lollipop_transfer, 4, 9, 4, 1),
        (barbell_transfer, 1, 16, 3, 1),
        (barbell_transfer, 3, 16, 3, 3),
    ],
)
def test_the_dial_sets_the_range_or_the_width(make, dial, nodes, distance, routes):
    examples = make(dial, graphs=10, noise=0)
    assert len({ends(data) for data in examples}) > 1
    assert [data.y.item() for data in examples] == [0, 1, 2, 3, 4] * 2
    for data in examples:
        G = osq.as_graph(data).to_networkx()
        assert (len(G), nx.shortest_path_length(G, *ends(data))) == (nodes, distance)
        assert nx.edge_connectivity(G, *ends(data)) == routes
        assert data.x.nonzero().tolist() == [[ends(data)[0], data.y.item()]]
    first, again, other = (make(dial, graphs=1, seed=seed)[0].x for seed in (0, 0, 1))
    assert torch.equal(first, again)
    assert not torch.equal(first, other)


def test_the_root_asks_for_the_class_of_the_leaf_with_its_key():
    for data in neighbors_match(3, graphs=16):
        G, (source, root) = osq.as_graph(data).to_networkx(), ends(data)
        leaves = [node for node in G if G.degree[node] == 1]
        keys, classes = data.x.split(8, dim=1)
        assert {nx.shortest_path_length(G, root, leaf) for leaf in leaves} == {3}
        assert (data.x[leaves].sum(dim=0) == 1).all()
        assert data.x.sum() == 17
        assert torch.equal(keys[source], keys[root])
        assert classes[source].argmax() == data.y


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ring_transfer(0), "distance must be"),
        (lambda: ring_transfer(4, nodes=7), "nodes must be a whole number, 8 or more"),
        (lambda: barbell_transfer(8), "clique must be a whole number, 9 or more"),
        (lambda: lollipop_transfer(noise=-1), "noise"),
        (lambda: neighbors_match(2.5), "depth must be"),
    ],
)
def test_a_bad_dial_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_only_the_target_answers_so_a_shallow_network_can_only_guess():
    data = ring_transfer(3)
    options = {"splits": osq.random_splits(data, 2), "dropout": 0, "weight_decay": 0}
    assert osq.train_gcn(data, hidden=[16], **options).test_accuracy.max() < 0.4
    assert osq.train_gcn(data, hidden=[16, 16], **options).test_accuracy.min() > 0.9
    data[3].readout_mask[:] = False
    with pytest.raises(ValueError, match="Graph 3 needs a readout_mask"):
        osq.train_gcn(data, **options)


def pooled_collection():
    return [planted_partition(9 + n % 3, seed=n).update({"y": torch.tensor([n % 2])}) for n in range(12)]


@pytest.mark.parametrize("arm", ["None", *UNBUDGETED_REWIRINGS])
@pytest.mark.parametrize(
    "make", [lambda: planted_partition(90), pooled_collection, lambda: ring_transfer(2, graphs=15)]
)
def test_the_fast_trainer_agrees_with_pyg(arm, make):
    shared = experiment(make(), 1, "last")
    task, graph = as_arm(arm).task_for(shared.task), rewired(arm, shared.task, shared.members, C)
    job, options = Job(0, shared.splits[0], (0,)), Options((16, 16), 0.01, 1e-3, 0.0, "last", max_epochs=4)
    fast, plain = (next(train_jobs(task, [graph], [job], options, backend)) for backend in ("cpu", "pyg"))
    assert fast.loss == pytest.approx(plain.loss, rel=1e-4)
    for ours, theirs in zip(fast.weights, plain.weights, strict=True):
        np.testing.assert_allclose(ours, theirs, atol=2e-4)


def test_diffusion_is_what_gcnconv_makes_of_pygs_transform():
    data = planted_partition(90)
    shared, theirs = experiment(data, 1, "best"), GDC(normalization_out=None)(data)
    edge_index, weights = gcn_norm(theirs.edge_index, theirs.edge_attr)
    ours = propagation(rewired("diffusion", shared.task, shared.members, C)).toarray()
    assert np.abs(ours - to_dense_adj(edge_index, edge_attr=weights)[0].numpy()).mean() < 1e-5
    np.testing.assert_allclose(ours, ours.T, rtol=1e-6)


def test_a_virtual_node_is_pygs_and_is_never_scored():
    data = pooled_collection()
    shared, theirs = experiment(data, 1, "best"), [VirtualNode()(graph) for graph in data]
    task = as_arm("virtual").task_for(shared.task)
    assert np.array_equal(task.features.toarray(), torch.cat([graph.x for graph in theirs]))
    assert np.array_equal(
        rewired("virtual", shared.task, shared.members, C).edges, osq.as_graph(theirs).edges
    )
    assert np.flatnonzero(~task.pooled).tolist() == (task.offsets[1:] - 1).tolist()


def test_every_arm_keeps_its_budget_and_may_train_beside_the_others():
    data, arms = planted_partition(90, degree=8), [*BUDGETED_REWIRINGS, *UNBUDGETED_REWIRINGS]
    runs = osq.sweep(data, arms=[arm.upper() for arm in arms], **SMALL).set_index("arm")
    assert runs.edges_added[[*BUDGETED_REWIRINGS, "virtual"]].tolist() == [3, 3, 3, 3, 90]
    assert runs.test_items.nunique() == 1
    shared, wanted = experiment(data, 1, "best"), [(arm, [0]) for arm in ("GTR", "virtual", "None")]
    together = train_arms(shared, C, wanted).set_index("arm")  # as on a GPU
    for one in wanted:
        assert train_arms(shared, C, [one]).set_index("arm").equals(together.loc[[one[0]]])


def test_diffusion_refuses_a_large_graph():
    with pytest.raises(ValueError, match="'diffusion' inverts a dense matrix"):
        osq.sweep(planted_partition(9000), arms=["diffusion"], **SMALL)


def test_a_function_may_share_a_peers_name_but_not_its_results(tmp_path):
    def virtual(data, configuration):
        return data

    data = planted_partition(60)
    assert osq.sweep(data, tmp_path, arms=[virtual], **SMALL).edges_added.tolist() == [0]
    with pytest.raises(ValueError, match="arm virtual gives another graph"):
        osq.sweep(data, tmp_path, arms=["virtual"], **SMALL)
    for arms in (["virtual", virtual], [virtual, "virtual"]):
        with pytest.raises(ValueError, match="a name of its own"):
            osq.sweep(data, arms=arms, **SMALL)


@pytest.mark.parametrize(("name", "dataset"), [("tasks", "ring-4"), ("depths", "near")])
def test_a_slice_of_a_trained_table_can_be_recomputed(name, dataset):
    fresh = replicate(name, dataset, configurations=1, splits=1)
    both = fresh.merge(stored(name), on=["dataset", "configuration", "arm", "split", "depth", "lr", "seed"])
    assert len(both) == len(fresh)
    assert both.edges_added_x.tolist() == pytest.approx(both.edges_added_y, rel=0.01)
    # Rounding differs between processors, and can tip a single run over.
    assert (both.test_accuracy_x - both.test_accuracy_y).abs().median() < 0.05


def test_the_hyperbolic_cross_trains_on_the_stored_configurations():
    fresh = replicate("graph-or-geometry", "barbell-1", configurations=1, epochs=3)
    shipped = stored("graph-or-geometry").query("dataset == 'barbell-1' and configuration == 0")
    for column in ("arm", "depth", "width", "lr", "seed", "test_items"):
        assert fresh[column].tolist() == shipped[column].tolist()
    hits = [np.unpackbits(np.frombuffer(packed, np.uint8)).sum() / 120 for packed in fresh.test_hits]
    assert fresh.test_accuracy.tolist() == pytest.approx(hits)
    assert fresh.epochs.tolist() == [3] * 4


def test_the_peers_pair_with_the_fair_sweep():
    keys = ["dataset", "split", "configuration", *design.HYPERPARAMETERS, "seed", "test_items"]
    peers = stored("peers")
    assert len(peers.merge(stored("fair").query("arm == 'None'"), on=keys)) == len(peers)
