"""The forms that labelled data, splits and options may take."""

import warnings

import numpy as np
import pytest
import scipy.sparse
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch_geometric.data import Data

import oversquash as osq
from oversquash.datasets import planted_partition, ring_transfer
from oversquash.training import Split, task
from oversquash.training.inputs import task_and_graph
from oversquash.training.splits import validated_split
from oversquash.training.train import backend_and_device

DATA = planted_partition(60)
(SPLIT,) = osq.random_splits(DATA, 1)
SMALL = {"configurations": 1, "splits": 1, "arms": ["None"], "space": {"width": 16}}


def changed(data=DATA, **attributes):
    return data.clone().update(attributes)


def train(data=DATA, splits=SPLIT, **options):
    return osq.train_gcn(data, splits, hidden=[16], max_epochs=5, **options)


def masks(split, dtype):
    return Split(*(np.isin(range(split.size), part).astype(dtype) for part in split[:3]), split.size)


@pytest.mark.parametrize("use", [train, lambda data: osq.random_splits(data, 1), osq.sweep])
@pytest.mark.parametrize(
    ("data", "message"),
    [
        (changed(y=torch.arange(60) % 2 * 2 - 1), "-1, means unlabelled"),
        (changed(y=torch.ones(60, dtype=torch.long)), "fewer than two classes"),
        (changed(y=DATA.y.float()), r"no regression.*y\.long"),
        (changed(y=np.array(["a", "b"] * 30)), "as integers"),
        (DATA.to_heterogeneous(), "HeteroData"),
        ([DATA.to_heterogeneous()], "HeteroData"),
        ([changed(y=torch.tensor([0, 1])), changed(y=DATA.y[:0])], "each of the 2 graphs"),
    ],
)
def test_classes_that_would_be_misread_are_refused(use, data, message):
    with pytest.raises(ValueError, match=message):
        use(data)


def test_homophily_leaves_out_unlabelled_nodes():
    path = [(0, 1), (1, 2), (2, 3), (3, 4)]
    for missing in (-1, np.nan, None):
        assert osq.homophily(path, [0, 0, 1, missing, missing]) == 0.5
    with pytest.raises(ValueError, match="means unlabelled"):
        osq.homophily(path, [1, 1, -1, 1, -1])


def test_large_class_numbers_cost_no_outputs():
    data = changed(y=DATA.y + 10_000)
    assert task_and_graph(data)[0].classes == task_and_graph(DATA)[0].classes
    assert train(data).equals(train())


@given(st.integers(0, 100), st.sampled_from([bool, np.uint8, np.int64, float]))
def test_masks_of_any_type_are_their_positions(seed, dtype):
    (split,) = osq.random_splits(DATA, 1, seed=seed)
    np.testing.assert_equal(validated_split(masks(split, dtype), DATA.y.numpy()), split)


@pytest.mark.parametrize(
    ("part", "message"),
    [
        (masks(SPLIT, bool).train[:-1], "each of 60 items, not 59"),
        (masks(SPLIT, np.uint8).train[:-1], "each of 60 items, not 59"),
        (np.ones((60, 10), bool), "one dimension"),
        (SPLIT.train + 0.5, "must be integers"),
    ],
)
def test_a_part_that_does_not_fit_is_refused(part, message):
    with pytest.raises(ValueError, match=message):
        train(splits=SPLIT._replace(train=part))


@pytest.mark.filterwarnings("ignore:Sparse")
@pytest.mark.parametrize(
    "form", [torch.Tensor.numpy, torch.Tensor.to_sparse, torch.Tensor.to_sparse_csr, scipy.sparse.csr_array]
)
def test_features_of_any_form_are_the_same_data(form):
    x = DATA.x.relu()
    dense = osq.sweep(changed(x=x), **SMALL)
    other = osq.sweep(changed(x=form(x), y=DATA.y.numpy(), num_nodes=60), **SMALL)
    assert other.equals(dense)
    assert other.attrs["settings"] == dense.attrs["settings"]


def test_large_sparse_features_stay_sparse():
    nodes = torch.arange(50_000)
    x = torch.sparse_coo_tensor(nodes.expand(2, -1), torch.ones(len(nodes)), check_invariants=True)
    data = Data(x=x, y=nodes % 2, edge_index=torch.tensor([[0, 1], [1, 0]]))
    for backend in ("cpu", "pyg"):
        assert train(data, osq.random_splits(data, 1), backend=backend).epochs.tolist() == [5]

    def unchanged(data, configuration):
        assert data.x.is_sparse
        return data

    assert len(osq.sweep(data, **SMALL | {"arms": [unchanged]})) == 1


def test_a_sparse_collection_trains_in_pyg_as_a_dense_one_does(monkeypatch):
    monkeypatch.setattr(task, "_DENSE_ENTRIES", 0)
    dense = ring_transfer(2, graphs=20)
    sparse, splits = [changed(graph, x=graph.x.to_sparse()) for graph in dense], osq.random_splits(dense, 1)
    assert train(sparse, splits, backend="pyg").equals(train(dense, splits, backend="pyg"))


@pytest.mark.parametrize(
    ("attributes", "message"),
    [
        ({"edge_weight": torch.arange(DATA.num_edges)}, "leaves out edge_weight"),
        ({"edge_attr": torch.zeros(DATA.num_edges, 3)}, "leaves out edge_attr"),
        ({"edge_index": DATA.edge_index[:, 1:]}, "leaves out the directions"),
    ],
)
def test_training_says_what_it_leaves_out(attributes, message):
    with warnings.catch_warnings(action="error"):
        plain = train(changed(edge_weight=torch.ones(DATA.num_edges)))
    with pytest.warns(UserWarning, match=message):
        assert train(changed(**attributes)).equals(plain)
    with pytest.warns(UserWarning, match=message):
        osq.sweep(changed(**attributes), **SMALL)


def test_numpy_numbers_serve_as_pythons_do(tmp_path):
    one, space = np.int64(1), {"width": np.array([16]), "lr": {"uniform": (np.float32(0.25), 0.5)}}
    runs = osq.sweep(DATA, tmp_path, arms="None", configurations=one, splits=one, seed=one, space=space)
    plain = SMALL | {"seed": 1, "space": {"width": [16], "lr": {"uniform": [0.25, 0.5]}}}
    assert osq.sweep(DATA, tmp_path, **plain).equals(runs)
    assert train(seed=one).equals(train(seed=1))


@pytest.mark.parametrize("seed", [-1, 0.5, None])
def test_a_bad_seed_is_named(seed):
    for use in (train, lambda seed: osq.sweep(DATA, seed=seed)):
        with pytest.raises(ValueError, match="seed must be a whole number"):
            use(seed=seed)


def test_the_first_gpu_may_be_named_by_its_number():
    assert (
        backend_and_device("auto", "cuda:0")
        == backend_and_device("auto", torch.device("cuda", 0))
        == ("cuda", "cuda")
    )
    with pytest.raises(ValueError, match="CUDA_VISIBLE_DEVICES"):
        train(device="cuda:1")
