"""One contract for the attributes of every container under every method, then what is particular to each."""

import copy
import pickle

import matplotlib.pyplot as plt
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import coo_array
from torch_geometric import EdgeIndex
from torch_geometric.data import Batch, Data, HeteroData
from torch_geometric.transforms import AddSelfLoops, RandomLinkSplit, ToSparseTensor
from torch_geometric.utils import from_networkx

import oversquash as osq
from oversquash import plots, transforms
from oversquash.datasets import barbell, planted_partition
from oversquash.graph.edit import edited
from oversquash.graph.io.network import AttributedGraph
from oversquash.report.ignored import ignored_in

pytestmark = pytest.mark.filterwarnings("ignore:.* stopped after")


def any_pair(G, rng):
    return next(nx.non_edges(G), None)


METHODS = [
    ("SDRF", {"removal_bound": 0.0}),
    ("aware", {}),
    ("BORF", {"removals": 2}),
    ("FoSR", {}),
    ("GTR", {}),
    (any_pair, {}),
]


class Roads(nx.MultiDiGraph):
    def __init__(self, region="north"):
        super().__init__([("depot", "yard")])
        self.region = region


def networkx(kind):
    def build(rows, n):
        graph = kind()
        graph.clear()
        graph.add_nodes_from(range(n))
        graph.add_edges_from((u, v, {"weight": w, "edge_type": t}) for u, v, w, t in rows)
        return graph

    return build, lambda G: [(u, v, d["weight"], d["edge_type"]) for u, v, d in G.edges(data=True)]


def data_of(rows, n):
    """Build a graph whose labels, link labels and perhaps nodes are as many as its arcs."""
    u, v, weight, edge_type = torch.tensor(rows).T
    data = Data(torch.randn(n, 2), torch.stack([u, v]), y=weight + 1, weight=weight, edge_type=edge_type)
    data.edge_label_index, data.edge_label = torch.stack([v, u]), weight + 2
    data.train_mask, data.node_names = torch.ones(n, dtype=torch.bool), [str(node) for node in range(n)]
    return data


def rows_of(data):
    return list(zip(*data.edge_index.tolist(), data.weight.tolist(), data.edge_type.tolist(), strict=True))


def matrix_of(rows, n):
    u, v, weight, _ = np.array(rows).T
    return coo_array((weight, (u, v)), (n, n))


COLUMNS = ["source", "target", "weight", "edge_type"]
# How to build each container from rows (source, target, weight, type), and read back as much as it holds.
CONTAINERS = {
    **{
        kind.__name__: networkx(kind)
        for kind in (nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph, Roads)
    },
    "Data": (data_of, rows_of),
    "Batch": (lambda rows, n: Batch.from_data_list([data_of(rows, n)]), rows_of),
    "list of Data": (lambda rows, n: [data_of(rows, n)], lambda graphs: rows_of(graphs[0])),
    "DataFrame": (lambda rows, n: pd.DataFrame(rows, columns=COLUMNS), lambda table: table.values.tolist()),
    "SciPy": (matrix_of, lambda matrix: list(zip(*matrix.coords, matrix.data, strict=True))),
    "array": (lambda rows, n: np.array(rows)[:, :2], np.ndarray.tolist),
    "edge_index": (lambda rows, n: torch.tensor(rows).T[:2], lambda arcs: arcs.T.tolist()),
    "pairs": (lambda rows, n: [row[:2] for row in rows], list),
}


@st.composite
def rows_and_nodes(draw):
    """Draw arcs, with loops and repeats, that are often just as many as the nodes."""
    n = draw(st.integers(4, 9))
    count = draw(st.sampled_from([n, n, 2 * n]))
    arcs = draw(st.lists(st.tuples(*[st.integers(0, n - 1)] * 2), min_size=count, max_size=count))
    return [(u, v, 2 + number, number % 3) for number, (u, v) in enumerate(arcs)], n


@pytest.mark.parametrize("container", CONTAINERS)
@pytest.mark.parametrize(("method", "options"), METHODS)
@settings(max_examples=10)
@given(rows_and_nodes())
def test_old_edges_keep_their_values_and_new_ones_weigh_1_and_have_their_own_type(
    container, method, options, drawn
):
    build, read = CONTAINERS[container]
    source = build(*drawn)
    before = [tuple(row) for row in read(source)]
    run = osq.rewire(source, method, steps=3, **options)
    assert type(run.graph) is type(source)
    assert [tuple(row) for row in read(source)] == before

    old = {frozenset(row[:2]) for row in before}
    wanted = set(old)
    for step in run.trace.itertuples():
        wanted.add(frozenset((step.added_source, step.added_target)))
        wanted.discard(frozenset((step.removed_source, step.removed_target)))
    after = [tuple(row) for row in read(run.graph)]
    assert {frozenset(row[:2]) for row in after} == wanted - {frozenset([pd.NA])}
    kept = [row for row in before if frozenset(row[:2]) in wanted]
    assert sorted(row for row in after if frozenset(row[:2]) in old) == sorted(kept)
    fresh = (1, max(row[-1] for row in before) + 1)[: len(before[0]) - 2]
    assert all(row[2:] == fresh for row in after if frozenset(row[:2]) not in old)
    if isinstance(source, Data):
        assert set(run.graph.keys()) == set(source.keys())
        for key in ("x", "y", "edge_label_index", "edge_label", "train_mask", "node_names"):
            assert np.array_equal(run.graph[key], source[key])


@pytest.mark.parametrize("container", ["Graph", "DiGraph", "MultiGraph", "MultiDiGraph", "Roads", "Data"])
@settings(max_examples=20)
@given(rows_and_nodes())
def test_curvature_goes_back_onto_every_arc(container, drawn):
    source = CONTAINERS[container][0](*drawn)
    k = pickle.loads(pickle.dumps(osq.edge_curvature(source)))
    if container == "Data":
        assert torch.equal(k.to_pyg().edge_index, source.edge_index)
        found = list(zip(*source.edge_index.tolist(), k.to_pyg().curvature.tolist(), strict=True))
    else:
        nx.set_edge_attributes(source, k.to_dict(), "k")
        found = list(source.edges(data="k", default=np.nan))
    np.testing.assert_array_equal(
        [row[2] for row in found], [np.nan if u == v else k[u, v] for u, v, _ in found]
    )


@pytest.mark.parametrize(
    "form", [lambda data: data, lambda data: data.edge_index.int(), lambda data: EdgeIndex(data.edge_index)]
)
def test_curvature_follows_a_transformed_graph_as_it_was_measured(form):
    data = AddSelfLoops()(transforms.SDRF(steps=3)(osq.as_graph(barbell(4)).to_pyg()))
    k, arcs = osq.edge_curvature(form(data)), data.edge_index.T.tolist()
    data.edge_index.zero_()
    np.testing.assert_array_equal(k.to_pyg().curvature, [np.nan if u == v else k[u, v] for u, v in arcs])


def test_a_result_is_drawn_with_its_own_measure():
    k = osq.edge_curvature(barbell(4), "ORC")
    theirs, ours = (
        plots.draw_curvature(*given, ax=plt.subplots()[1]) for given in [(barbell(4), "ORC"), (k,)]
    )
    assert ours.figure.axes[-1].get_ylabel() == "ORC"
    np.testing.assert_array_equal(ours.collections[1].get_colors(), theirs.collections[1].get_colors())
    plt.close("all")
    with pytest.raises(ValueError, match="are ORC"):
        plots.draw_curvature(k, "BFc")


def test_a_trace_is_replayed_with_its_own_measure():
    trace = osq.sdrf(barbell(4), "JLc", steps=2).trace
    page = plots.sdrf_slider(barbell(4), trace.head(1))._repr_html_()
    assert "JLc" in page and "BFc" not in page


def test_the_labels_of_a_link_split_are_untouched():
    data = planted_partition(40)
    train, *_ = RandomLinkSplit(is_undirected=True, split_labels=True, disjoint_train_ratio=0.3)(data)
    for kind in ("pos", "neg"):
        train[f"{kind}_edge_label_index"] = train.edge_index.flip(0)
        train[f"{kind}_edge_label"] = torch.ones(train.num_edges)
    rewired = osq.sdrf(train, steps=3).graph
    assert rewired.num_edges == train.num_edges + 6
    assert all(torch.equal(rewired[key], value) for key, value in train if "label" in key)


def weighted_cycle(kind):
    graph = nx.cycle_graph(8, kind)
    nx.set_edge_attributes(graph, {edge: 2.5 + n for n, edge in enumerate(graph.edges)}, "weight")
    return graph


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph])
def test_weights_from_networkx_stay_aligned(kind):
    graph = weighted_cycle(kind)
    data = from_networkx(graph)
    assert osq.sdrf(data, steps=2).graph.weight.tolist() == data.weight.tolist() + [1] * 4
    assert ignored_in(data).weights == ("weight",)
    nx.set_node_attributes(graph, 7, "weight")
    rewired = osq.sdrf(from_networkx(graph), steps=2).graph
    assert (rewired.weight.tolist(), rewired.edge_weight[-4:].tolist()) == ([7] * 8, [1] * 4)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda data: data.update({"capacity": torch.ones(8)}), "Rename it 'edge_capacity'"),
        (lambda data: data.update({"edge_attr": torch.ones(5)}), "one entry for each of the 8"),
        (ToSparseTensor(remove_edge_index=False, layout=torch.sparse_coo), "adj_t would still hold"),
    ],
)
@pytest.mark.filterwarnings("ignore:Sparse invariant")
def test_what_cannot_be_kept_in_line_is_refused(change, message):
    with pytest.raises(ValueError, match=message):
        osq.sdrf(change(from_networkx(weighted_cycle(nx.DiGraph))), steps=1)


def test_the_report_does_not_take_labels_for_weights():
    data = data_of([(0, 1, 1, 0), (1, 2, 2, 0)], 3)
    del data.weight
    assert ignored_in(data).weights == ()


PATH = [(0, 1, 2, 0), (1, 2, 3, 0)]


def test_a_collection_shares_one_new_type_and_a_transform_asks_for_it():
    graphs = [data_of(PATH, 3), data_of([(0, 1, 2, 0), (1, 2, 3, 3)], 3)]
    for source in (graphs, Batch.from_data_list(graphs, follow_batch=["x"])):
        run = osq.gtr(source, steps=1)
        assert [run.graph[n].edge_type.tolist() for n in range(2)] == [[0, 0, 4, 4], [0, 3, 4, 4]]
    assert set(run.graph.keys()) == set(source.keys())
    with pytest.raises(ValueError, match="new_edge_type"):
        list(map(transforms.GTR(steps=1), graphs))
    assert [data.edge_type[-1] for data in map(transforms.GTR(steps=1, new_edge_type=4), graphs)] == [4, 4]


def test_a_batch_that_would_lose_an_attribute_is_refused():
    batch = Batch.from_data_list([data_of(PATH, 3)] * 2)
    batch.note = torch.ones(6)
    with pytest.raises(ValueError, match="before batching"):
        osq.sdrf(batch, steps=1)


@pytest.mark.parametrize(
    ("types", "expected"),
    [
        (torch.tensor([0, 255], dtype=torch.uint8), 256),
        (torch.tensor([False, True]), 2),
        (torch.eye(2), [0, 0]),
        (np.array([0, 255], np.uint8), 256),
        (np.array(["a", "b"]), "added"),
        (["single", "added"], "added_"),
    ],
)
def test_the_new_type_is_unused_however_types_are_held(types, expected):
    data = data_of(PATH, 3).update({"edge_type": types})
    assert np.array_equal(osq.gtr(data, steps=1).graph.edge_type[-1], expected)


@pytest.mark.parametrize("method", [osq.sdrf, osq.aware_sdrf, osq.borf, osq.fosr, osq.gtr])
def test_new_edges_are_marked_only_on_request(method):
    graph = osq.as_graph(barbell(8))
    readers = [
        (graph.to_pyg(), lambda data: data.edge_type.tolist()[::2] if "edge_type" in data else []),
        (graph.to_frame(), lambda table: list(table.get("edge_type", []))),
        (graph.to_networkx(), lambda G: sorted(nx.get_edge_attributes(G, "edge_type").values())),
    ]
    for source, types in readers:
        assert types(method(source, steps=2, new_edge_type=1).graph) == [0] * graph.num_edges + [1, 1]
        assert types(method(source, steps=2).graph) == types(source) == []
    with pytest.raises(ValueError, match="no place for an edge_type"):
        method(graph.to_scipy(), steps=2, new_edge_type=1)
    with pytest.raises(ValueError, match="1 or more"):
        method(graph.to_pyg(), steps=2, new_edge_type=0)


@pytest.mark.parametrize(
    "index",
    [
        pd.Index([10, 5], name="row"),
        pd.Index(["p", "p"]),
        pd.date_range("2020-01-01", periods=2),
        pd.MultiIndex.from_tuples([("p", 1), ("q", 2)]),
    ],
)
@pytest.mark.parametrize("ends", ["int64", "category", "Int64", {"source": "int64", "target": "uint64"}])
def test_a_table_keeps_its_values_types_and_index(index, ends):
    big = 2**53
    table = pd.DataFrame({"source": [big, big + 1], "target": [big + 1, big + 2]}, index).astype(ends)
    table = table.assign(id=[big + 1, big + 3], seen=True, kind=pd.Categorical(["a", "b"]))
    table = table.assign(Weight=np.float32([2, 3]), edge_type=pd.Categorical(["road", "rail"]))
    rewired = osq.gtr(table, steps=1).graph
    assert rewired.index[:2].tolist() == index.tolist() and rewired.index.names == index.names
    assert rewired[:2].astype(object).values.tolist() == table.astype(object).values.tolist()
    assert rewired.iloc[2].dropna().tolist() == [big, big + 2, 1, "added"]
    expected = table.astype({"id": "Int64", "seen": "boolean"}).dtypes
    assert list(map(str, rewired.dtypes)) == list(map(str, expected))
    pd.testing.assert_frame_equal(osq.gtr(table, steps=0).graph, table, check_freq=False)


def test_a_files_rows_follow_the_same_rule():
    edges = pd.DataFrame({"weight": ["2", "3"], "edge_type": ["0", "1"], "id": [2**53 + 1, 7]})
    network = AttributedGraph(pd.RangeIndex(3), np.array([[0, 1], [1, 2]]), edges)
    rewired = network.rewired(osq.as_graph(nx.complete_graph(3))).edges
    assert rewired.values.tolist() == [["2", "0", 2**53 + 1], ["3", "1", 7], ["1", "2", pd.NA]]


def test_a_subclass_is_copied_without_its_constructor():
    roads = Roads("south")
    roads.clear()
    roads.add_edges_from([(0, 1, "old", {"lanes": 2}), (1, 2, "new", {})])
    before = copy.deepcopy(roads)
    rewired = osq.gtr(nx.freeze(roads), steps=1).graph
    assert (type(rewired), rewired.region, list(rewired)) == (Roads, "south", [0, 1, 2])
    assert dict(rewired.edges) == dict(before.edges) | {(0, 2, 0): {}, (2, 0, 0): {}}
    assert nx.utils.graphs_equal(roads, before)


@pytest.mark.parametrize(
    "take", [osq.edge_curvature, lambda graph: osq.sdrf(graph, steps=1), transforms.GTR(steps=1)]
)
@pytest.mark.parametrize(
    "wrap", [lambda data: data, lambda data: [data], lambda data: Batch.from_data_list([data])]
)
def test_a_heterogeneous_graph_is_refused_by_name(take, wrap):
    data = HeteroData({"a": {"num_nodes": 2}, ("a", "to", "a"): {"edge_index": torch.tensor([[0], [1]])}})
    with pytest.raises(TypeError, match=r"HeteroData.*to_homogeneous"):
        take(wrap(data))


@pytest.mark.parametrize("kind", [nx.Graph, nx.MultiGraph, nx.DiGraph, nx.MultiDiGraph])
def test_new_networkx_edges_do_not_share_their_attributes(kind):
    source = kind([(0, 1, {"weight": 2.0}), (1, 2, {"weight": 3.0}), (2, 3, {"weight": 4.0})])
    result = edited(source, osq.as_graph(source), np.array([[0, 2], [0, 3]]), np.empty((0, 2), int))
    new = [attributes for u, v, attributes in result.edges(data=True) if abs(u - v) > 1]
    assert new == [{"weight": 1.0}] * (4 if source.is_directed() else 2)
    assert len(set(map(id, new))) == len(new)
