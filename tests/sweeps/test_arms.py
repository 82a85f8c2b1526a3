"""What a user's arm may return."""

from functools import partial

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import torch
from torch_geometric import transforms
from torch_geometric.data import Data
from torch_geometric.utils import dropout_edge

import oversquash as osq
from oversquash.datasets import planted_partition, ring_transfer
from oversquash.sweeps.arms import ARM_TABLE
from oversquash.transforms import SDRF, FoSR

DATA = planted_partition(60)
SMALL = {"configurations": 1, "splits": 1, "space": {"width": 16, "steps": 2}}


def sweep_with(change, data=DATA):
    def mine(data, configuration):
        return change(data)

    return osq.sweep(data, **SMALL, arms=[mine])


def once(data):
    return data.edge_index[:, data.edge_index[0] < data.edge_index[1]]


REFUSED = {
    "edge_weight": (lambda d: d.update({"edge_weight": torch.arange(d.num_edges)}), "weights .edge_weight"),
    "GDC": (transforms.GDC(), "weights .edge_attr"),
    "NetworkX weights": (lambda d: nx.Graph([(0, 1, {"weight": 2})]), "edge weights"),
    "SciPy weights": (lambda d: osq.as_graph(d).to_scipy() / 2, "edge weights"),
    "table weights": (lambda d: osq.as_graph(d).to_frame().assign(weight=0.5), "edge weights"),
    "new x": (transforms.NormalizeFeatures(), "changed x"),
    "x in place": (lambda d: d.update({"x": d.x.mul_(2)}), "changed x"),
    "wider x": (transforms.Constant(), "changed x"),
    "an encoding": (transforms.AddRandomWalkPE(2), "features in random_walk_pe"),
    "y": (lambda d: d.update({"y": torch.arange(d.num_nodes)}), "changed y"),
    "readout": (lambda d: d.update({"readout_mask": torch.arange(d.num_nodes) < 2}), "changed readout_mask"),
    "more nodes": (transforms.VirtualNode(), "must keep the"),
    "fewer nodes": (lambda d: d.subgraph(torch.arange(4)), "It has 4 nodes"),
    "smaller matrix": (lambda d: osq.as_graph(d).to_scipy()[:4, :4], "It has 4 nodes"),
    "one-way Data": (lambda d: d.update({"edge_index": once(d)}), "one-way"),
    "one-way tensor": (once, "one-way"),
    "one-way NetworkX": (lambda d: nx.DiGraph([(0, 1)]), "one-way"),
    "one-way SciPy": (lambda d: nx.to_scipy_sparse_array(nx.cycle_graph(len(d.x), nx.DiGraph)), "one-way"),
    "HeteroData": (lambda d: d.to_heterogeneous(), "HeteroData"),
    "nothing": (lambda d: None, "NoneType"),
}
KEPT = {
    "Data": lambda d: d,
    "other attributes": lambda d: d.update({"edge_type": torch.arange(d.num_edges), "x": d.x.double()}),
    "unit weights": lambda d: d.update({"edge_weight": torch.ones(d.num_edges)}),
    "self-loops": transforms.AddSelfLoops(),
    "the data with its classes": lambda d: DATA,
    "no features": lambda d: Data(edge_index=d.edge_index, num_nodes=60),
    "tensor": lambda d: d.edge_index,
    "each edge once": lambda d: once(d).T.tolist(),
    "array": lambda d: once(d).T.numpy(),
    "table": lambda d: pd.DataFrame(once(d).T.numpy()),
    "SciPy": lambda d: osq.as_graph(d).to_scipy(),
    "both ways in NetworkX": lambda d: nx.DiGraph(d.edge_index.T.tolist()),
}


@pytest.mark.parametrize("data", [DATA, ring_transfer(4, graphs=10)], ids=["nodes", "graphs"])
@pytest.mark.parametrize("case", REFUSED)
def test_what_training_cannot_use_is_refused(case, data):
    change, message = REFUSED[case]
    with pytest.raises(ValueError, match=f"arm mine .*{message}"):
        sweep_with(change, data)


@pytest.mark.parametrize("case", KEPT)
def test_the_same_graph_in_any_form_gives_the_same_runs(case):
    unchanged = osq.sweep(DATA, **SMALL, arms=["None"])
    assert sweep_with(KEPT[case]).drop(columns="arm").equals(unchanged.drop(columns="arm"))


@pytest.mark.parametrize("transform", [SDRF(steps=2), FoSR(steps=2)], ids=repr)
def test_our_transforms_serve_in_an_arm(transform):
    assert sweep_with(transform).edges_added.tolist() == [2]


def test_every_arm_trains_on_graphs_of_one_node_or_without_edges():
    graphs = [planted_partition(8, features=3, seed=n) for n in range(8)]
    graphs += [Data(x=torch.ones(n, 3), edge_index=torch.empty(2, 0, dtype=torch.long)) for n in (1, 2)]
    for number, graph in enumerate(graphs):
        graph.y = torch.tensor([number % 2])
    runs = osq.sweep(graphs, **SMALL, arms=list(ARM_TABLE))
    assert np.isfinite(runs.test_accuracy).all()


def thinned(data, share=0.5):
    return dropout_edge(data.edge_index, share, force_undirected=True)[0]


def test_a_transform_is_an_arm_that_is_named_by_its_options():
    both = transforms.Compose([transforms.TwoHop(), FoSR(steps=1)])
    arms = [FoSR(steps=3), FoSR(steps=5), transforms.TwoHop(), both]
    added = osq.sweep(DATA, **SMALL, arms=arms).set_index("arm").edges_added
    two_hops = (transforms.TwoHop()(DATA).num_edges - DATA.num_edges) // 2
    assert added.to_dict() == {
        "FoSR(steps=3, seed=0, warm_up=50, iterations=1)": 3,
        "FoSR(steps=5, seed=0, warm_up=50, iterations=1)": 5,
        "TwoHop()": two_hops,
        "Compose([ TwoHop(), FoSR(steps=1, seed=0, warm_up=50, iterations=1) ])": two_hops + 1,
    }


def test_a_dictionary_names_any_callable_and_a_transform_trains_as_its_function_does():
    arms = {"None": None, "a": lambda data: osq.fosr(data, steps=3).graph, "b": FoSR(steps=3), "c": "BFc"}
    runs = osq.sweep(DATA, **SMALL, arms=arms).set_index("arm")
    assert runs.edges_added.to_dict() == {"None": 0, "a": 3, "b": 3, "c": 2}
    assert runs.loc["a"].equals(runs.loc["b"])


def test_an_arm_that_draws_with_pytorch_is_seeded_by_the_configuration_and_resumes(tmp_path):
    options = {"splits": 1, "space": {"width": 16}, "arms": {"thinned": partial(thinned, share=0.5)}}
    first = osq.sweep(DATA, tmp_path, configurations=4, **options)
    assert first.edges_removed.nunique() > 1
    assert osq.sweep(DATA, tmp_path, configurations=5, **options).head(4).equals(first)


@pytest.mark.parametrize(
    ("arms", "message"),
    [
        ([transforms.TwoHop], "is a class"),
        ([partial(thinned, share=0.1)], "needs a name of its own"),
        ([transforms.TwoHop(), transforms.TwoHop()], "Another arm is called 'TwoHop"),
        ({"None": thinned}, "Another arm is called 'None'"),
        ({"random": "BFc"}, "Another arm is called 'random'"),
        ({1: thinned}, "must be text"),
        ({}, "at least one arm"),
    ],
)
def test_arms_that_could_be_mistaken_are_refused(arms, message):
    with pytest.raises(ValueError, match=message):
        osq.sweep(DATA, **SMALL, arms=arms)


def optional_flag(data, dense=False):
    return osq.fosr(data, steps=20 if dense else 1).graph


def keyword_only(data, *, configuration=None):
    return osq.fosr(data, steps=configuration.steps).graph


def in_the_middle(data, extra, configuration):
    return osq.fosr(data, steps=configuration.steps + extra).graph


def test_only_a_parameter_that_asks_for_the_configuration_gets_it():
    arms = {
        "flag": optional_flag,
        "loop": lambda data, k=5: osq.fosr(data, steps=k).graph,
        "keyword": keyword_only,
        "partial": partial(in_the_middle, extra=7),
        "wrapper": lambda *arguments: in_the_middle(arguments[0], 1, arguments[1]),
    }
    added = osq.sweep(DATA, **SMALL, arms=arms).set_index("arm").edges_added
    assert added.to_dict() == {"flag": 1, "loop": 5, "keyword": 2, "partial": 9, "wrapper": 3}
    with pytest.raises(ValueError, match="unclear whether c of the arm mine"):
        osq.sweep(DATA, **SMALL, arms={"mine": lambda data, c=None: data})


def test_an_error_inside_an_arm_names_the_arm():
    with pytest.raises(AssertionError, match=r"in the arm Distance.*only x and edge_index"):
        osq.sweep(DATA, **SMALL, arms=[transforms.Distance()])
    with pytest.raises(ValueError, match="It is 3 graphs"):
        osq.sweep(DATA, **SMALL, arms=[transforms.RandomLinkSplit()])
