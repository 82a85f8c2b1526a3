from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import ttest_rel

import oversquash as osq
from oversquash.datasets import planted_partition
from oversquash.training._cpu import layers, simd
from oversquash.training.inputs import task_and_graph
from oversquash.training.protocol import Job, Options, stopping
from oversquash.training.train import train_jobs
from support import run_python


def molecules():
    graphs = [planted_partition(4 + n % 7, 2, degree=1 + n % 2 * 2, features=3, seed=n) for n in range(130)]
    for n, graph in enumerate(graphs):
        graph.y = torch.tensor([n % 2])
    return graphs


NODES = planted_partition(200, 4, degree=2.5, features=30, noise=4)
NODES.x[NODES.x.abs() < 3] = 0
TASKS = {"nodes": NODES, "graphs": molecules()}


def train(data, options, backend, models=1, **shares):
    task, graph = task_and_graph(data)
    (split,) = osq.random_splits(data, 1, **shares)
    return list(train_jobs(task, [graph], [Job(0, split, (n,)) for n in range(models)], options, backend))


def on_both_back_ends(data, options, **shares):
    return [train(data, options, backend, **shares)[0] for backend in ("cpu", "pyg")]


def assert_same(fast, plain):
    assert fast.epochs == plain.epochs
    assert fast.loss == pytest.approx(plain.loss, rel=1e-3)
    for ours, theirs in zip(fast.weights + fast.biases, plain.weights + plain.biases, strict=True):
        np.testing.assert_allclose(ours, theirs, atol=5e-4)
    assert fast.val_hits.tolist() == plain.val_hits.tolist()
    assert fast.test_hits.tolist() == plain.test_hits.tolist()


@pytest.mark.parametrize("kind", TASKS)
@pytest.mark.parametrize("hidden", [(64,), (128, 128), (64, 64, 64), (5,), (16, 40), (48, 7, 20)], ids=str)
def test_twenty_steps_match_pyg(kind, hidden):
    epochs = 20 if kind == "nodes" else 10  # the graphs make two batches
    assert_same(*on_both_back_ends(TASKS[kind], Options(hidden, 0.003, 0.01, 0, "last", max_epochs=epochs)))


@pytest.mark.parametrize("kind", TASKS)
@pytest.mark.parametrize("change", [{"select": "best"}, {"select": "last"}, {"decay": "first"}], ids=str)
def test_stopping_selection_and_decay_match_pyg(kind, change):
    options = replace(Options((16, 16), 0.01, 0.01, 0, patience=4), **change)
    fast, plain = on_both_back_ends(TASKS[kind], options)
    assert 5 < fast.epochs < 100
    assert_same(fast, plain)


@settings(max_examples=15)
@given(st.integers(0, 1000), st.integers(1, 4), st.sampled_from([0, 1.5, 6]))
def test_few_training_nodes_in_any_graph_match_pyg(seed, depth, degree):
    data = planted_partition(80, 3, degree=degree, seed=seed)
    options = Options((16,) * depth, 0.003, 0.01, 0, "last", max_epochs=5)
    assert_same(*on_both_back_ends(data, options, val=0.05, test=0.9))


@pytest.mark.parametrize("kind", TASKS)
def test_with_dropout_the_back_ends_agree_in_distribution(kind):
    options = Options((16, 16), 0.02, 0.001, 0.7, "last", max_epochs=20 if kind == "nodes" else 16)

    def sample(backend, options):
        outcomes = train(TASKS[kind], options, backend, models=30)
        return [(o.loss, o.test_hits.mean(), np.linalg.norm(o.weights[1])) for o in outcomes]

    plain = sample("pyg", options)
    assert ttest_rel(sample("cpu", options), plain).pvalue.min() > 0.01
    assert (
        ttest_rel(sample("cpu", replace(options, dropout=0.0)), plain).pvalue.min() < 0.001
    )  # it could tell


@pytest.mark.parametrize("rate", [0.01, 0.5, 0.9])
def test_dropout_drops_independently_at_its_rate(rate):
    hidden = np.ones((20_000, 64), np.float32)
    layers.drop(hidden, np.arange(len(hidden), dtype=np.uint32), rate, np.uint64(1), simd.lanes_for(64))
    np.testing.assert_allclose((hidden == 0).mean(axis=0), rate, atol=0.015)
    assert hidden.mean() == pytest.approx(1, abs=0.01)
    assert np.abs(np.corrcoef(hidden.T) - np.eye(64)).max() < 0.04


def test_training_stops_after_more_than_patience_epochs_without_a_strict_gain():
    best, waited, stops = -1, 0, []
    for hits in [3, 3, 4, 4, 2, 4]:
        best, waited, stop = stopping(best, waited, hits, 2)
        stops.append(stop)
    assert stops == [False] * 5 + [True]


def test_results_do_not_depend_on_the_thread_count():
    code = """
import oversquash as osq
data = osq.datasets.planted_partition()
print(osq.train_gcn(data, osq.random_splits(data, 5), seed=3).to_csv())
"""
    assert run_python(code, NUMBA_NUM_THREADS="1") == run_python(code, NUMBA_NUM_THREADS="4")


@pytest.mark.parametrize("kind", TASKS)
@pytest.mark.parametrize("backend", ["cpu", "pyg"])
def test_a_diverged_run_is_marked_and_has_no_accuracy(kind, backend):
    data = TASKS[kind]
    (row,) = osq.train_gcn(data, osq.random_splits(data, 1), lr=1e30, backend=backend).itertuples()
    assert row.diverged
    assert np.isnan(row.test_accuracy)


@given(st.integers(0, 100), st.integers(1, 5))
def test_random_splits_partition_the_labelled_nodes_whatever_their_count(seed, count):
    data = NODES.clone()
    data.y[:10] = -1
    splits = osq.random_splits(data, count, seed=seed)
    assert sorted(np.concatenate(splits[-1][:3])) == list(range(10, 200))
    assert splits[0].test.tolist() == osq.random_splits(data, 1, seed=seed)[0].test.tolist()


SPLIT = osq.random_splits(NODES, 1)[0]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"splits": [SPLIT._replace(size=135)]}, 'for 135 .* has 200.*component="paper"'),
        ({"splits": [SPLIT._replace(val=SPLIT.train)]}, "overlap"),
        ({"splits": [SPLIT._replace(val=np.array([999]))]}, "from 0 to 199"),
        ({"data": osq.as_graph(NODES).to_pyg()}, "features x and classes y"),
        ({"data": NODES.clone().update({"x": NODES.x / 0})}, "finite"),
        ({"data": NODES.clone().update({"y": NODES.y / 3})}, "whole-number class"),
        ({"hidden": []}, "one or more layer widths"),
        ({"hidden": [16.5]}, "width must be a whole number"),
        ({"patience": 2.5}, "patience must be a whole number"),
        ({"max_epochs": 1.5}, "max_epochs must be a whole number"),
        ({"device": "gpu"}, "Unknown device"),
        ({"dropout": 1}, "dropout must be"),
        ({"lr": float("nan")}, "lr must be"),
        ({"select": "test"}, "best, last"),
    ],
)
def test_bad_input_names_the_cause(change, message):
    with pytest.raises(ValueError, match=message):
        osq.train_gcn(**{"data": NODES, "splits": [SPLIT]} | change)


@pytest.mark.data
@pytest.mark.parametrize(
    ("name", "sizes", "majority"),
    [
        ("Texas", (81, 27, 27), 16),
        ("Cornell", (84, 28, 28), 15),
        ("Wisconsin", (110, 37, 37), 20),
        ("Cora", (140, 1360, 985), 294),
    ],
)
def test_the_papers_splits(name, sizes, majority):
    first, *_, last = osq.paper_splits(name)
    assert tuple(map(len, last[:3])) == sizes
    assert first.test.tolist() == last.test.tolist()
    assert first.train.tolist() != last.train.tolist()
    assert osq.load(name, "paper").y[first.test].bincount().max() == majority


@pytest.mark.data
def test_a_gcn_learns_cora():
    assert osq.train_gcn(osq.load("Cora", "paper"), osq.paper_splits("Cora", 2)).test_accuracy.min() > 0.77
