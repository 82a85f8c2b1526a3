import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
import torch
from torch_geometric.data import InMemoryDataset

import oversquash as osq
from oversquash.datasets import barbell, planted_partition
from oversquash.transforms import SDRF
from support import edge_set

OPTIONS = {"steps": 5, "tau": 10, "removal_bound": 1.0, "seed": 2}
GRAPH = osq.as_graph(barbell(5))


def edges_of(source):
    return edge_set(osq.as_graph(source).labelled_edges())


@pytest.mark.parametrize(
    "source",
    [
        GRAPH,
        barbell(5),
        nx.DiGraph(barbell(5)),
        nx.MultiGraph(GRAPH.labelled_edges() * 2),
        GRAPH.to_pyg(),
        GRAPH.to_pyg().edge_index,
        GRAPH.to_scipy(),
        scipy.sparse.coo_matrix(GRAPH.to_scipy()),
        GRAPH.labelled_edges(),
        np.array(GRAPH.edges),
        GRAPH.to_frame().assign(note="kept"),
    ],
    ids=lambda source: type(source).__name__,
)
def test_the_same_kind_comes_out_and_the_input_is_untouched(source):
    run = osq.sdrf(source, **OPTIONS)
    assert type(run.graph) is type(source)
    assert edges_of(run.graph) == edges_of(osq.sdrf(GRAPH, **OPTIONS).graph) != edges_of(GRAPH)
    assert edges_of(source) == edges_of(GRAPH)


def test_networkx_attributes_loops_and_isolated_nodes_survive():
    G = nx.karate_club_graph()
    G.add_node("alone", colour="red")
    G.add_edge(5, 5)
    rewired = osq.sdrf(G, steps=5).graph
    assert dict(rewired.nodes(data=True)) == dict(G.nodes(data=True))
    assert all(rewired.edges[edge] == G.edges[edge] for edge in G.edges)


def test_pyg_attributes_stay_aligned():
    data = GRAPH.to_pyg()
    data.num_nodes, data.x, data.y = 11, torch.randn(11, 3), torch.arange(11)
    data.train_mask = data.y < 4
    data.edge_attr, data.edge_weight = data.edge_index.T + 1.0, torch.full((data.num_edges,), 2.0)
    data.edge_names = [f"{u}-{v}" for u, v in data.edge_index.T.tolist()]
    before = data.clone()

    rewired = osq.sdrf(data, **OPTIONS).graph
    assert rewired.validate()
    assert rewired.num_nodes == 11
    assert all(torch.equal(rewired[key], before[key]) for key in ("x", "y", "train_mask"))
    assert all(torch.equal(data[key], before[key]) for key in ("edge_index", "edge_attr", "edge_weight"))
    for n, (u, v) in enumerate(rewired.edge_index.T.tolist()):
        expected = ([u + 1, v + 1], 2, f"{u}-{v}") if barbell(5).has_edge(u, v) else ([0, 0], 1, None)
        assert (rewired.edge_attr[n].tolist(), rewired.edge_weight[n], rewired.edge_names[n]) == expected


def test_a_table_keeps_its_other_columns():
    table = pd.DataFrame({"weight": [3, 4], "To": ["b", "c"], "From": ["a", "b"]})
    rewired = osq.sdrf(table, steps=1).graph
    assert rewired.fillna(0).values.tolist() == [[3, "b", "a"], [4, "c", "b"], [1, "c", "a"]]


def test_a_collection_is_rewired_graph_by_graph():
    run = osq.sdrf([nx.path_graph("abc"), nx.empty_graph(2), barbell(5)], steps=3)
    assert [len(G.edges) for G in run.graph] == [3, 0, 24]
    assert run.trace[["graph", "step"]].values.tolist() == [[0, 1], [2, 1], [2, 2], [2, 3]]
    assert run.trace.source[:2].tolist() == ["a", 4]


class Generated(InMemoryDataset):
    processed_file_names = "data.pt"

    def __init__(self, root, **options):
        super().__init__(str(root), **options)
        self.load(self.processed_paths[0])

    def process(self):
        graphs = [planted_partition(40, seed=seed) for seed in range(3)]
        self.save([(self.pre_transform or (lambda g: g))(g) for g in graphs], self.processed_paths[0])


def test_the_transform_works_either_way_and_pyg_notices_a_change(tmp_path):
    live = Generated(tmp_path / "a", transform=SDRF("JLc", **OPTIONS))
    kept = Generated(tmp_path / "b", pre_transform=SDRF("JLc", **OPTIONS))
    for seed in range(3):
        expected = osq.sdrf(planted_partition(40, seed=seed), "JLc", **OPTIONS).graph.edge_index
        assert torch.equal(live[seed].edge_index, expected)
        assert torch.equal(kept[seed].edge_index, expected)
    with pytest.warns(UserWarning, match="pre_transform"):
        Generated(tmp_path / "b", pre_transform=SDRF("JLc", **OPTIONS | {"seed": 3}))
