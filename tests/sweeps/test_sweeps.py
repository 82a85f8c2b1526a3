import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import oversquash as osq
from oversquash.cli import main
from oversquash.datasets import planted_partition
from oversquash.graph.sampling import with_random_edges
from oversquash.sweeps import PRESETS, store
from oversquash.sweeps.space import complete, draw
from support import edge_set, graphs

DATA = planted_partition(90)
SMALL = {"configurations": 2, "splits": 2, "arms": ["None", "BFc"], "space": {"width": 16}}
LONG = {"configurations": 30, "splits": 4, "space": {"width": 16}}


def assert_same(first, second):
    pd.testing.assert_frame_equal(first, second, check_exact=True)


def wait_for_tasks(folder, count):
    deadline = time.monotonic() + 300
    while len(list(folder.glob("task-*.parquet"))) < count:
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.fixture(scope="module")
def undisturbed():
    return osq.sweep(DATA, **LONG)


def unchanged(data, configuration):
    assert data.y is None
    return osq.as_graph(data).to_networkx()


def test_arms_are_paired_and_equal_train_gcn():
    runs = osq.sweep(DATA, **SMALL | {"arms": ["None", unchanged, "random", "MLP"]}).set_index("arm")
    assert_same(runs.loc["None"].reset_index(drop=True), runs.loc["unchanged"].reset_index(drop=True))
    assert (runs.edges_added["random"] == runs.steps["random"]).all()
    assert (runs.edges_removed["MLP"] == DATA.num_edges // 2).all()
    first = runs.loc["None"].iloc[0]
    options = first[["lr", "weight_decay", "dropout", "seed"]].to_dict() | {"hidden": [16] * first.depth}
    alone = osq.train_gcn(DATA, osq.random_splits(DATA, 2), **options)
    assert alone.values.tolist() == runs.loc["None", list(alone)].head(2).values.tolist()


def test_a_collection_is_rewired_graph_by_graph():
    molecules = [
        planted_partition(12, degree=2, seed=n).update({"y": torch.tensor([n % 2])}) for n in range(10)
    ]
    change = {"arms": ["random", unchanged, "BFc"], "space": {"width": 16, "steps": 1}}
    added = osq.sweep(molecules, **SMALL | change).groupby("arm").edges_added.max()
    assert (added["random"], added["unchanged"]) == (10, 0)
    assert 0 < added["BFc"] <= 10


@pytest.mark.parametrize("preset", PRESETS)
def test_extending_a_sweep_repeats_nothing_and_equals_one_run(tmp_path, preset):
    larger = SMALL | {"configurations": 3, "splits": 3, "arms": ["None", "BFc", "JLc"], "preset": preset}
    first = osq.sweep(DATA, tmp_path, **SMALL, preset=preset)
    assert_same(osq.sweep(DATA, tmp_path, **larger), osq.sweep(DATA, **larger))
    assert sum(len(pd.read_parquet(path)) for path in tmp_path.glob("*.parquet")) == 27
    assert_same(osq.sweep(DATA, tmp_path, **SMALL, preset=preset), first)


def test_a_killed_sweep_resumes(tmp_path, undisturbed):
    code = "import oversquash as osq; data = osq.datasets.planted_partition(90)"
    code += f"; osq.sweep(data, {str(tmp_path)!r}, **{LONG})"
    with subprocess.Popen([sys.executable, "-c", code]) as process:
        wait_for_tasks(tmp_path, 5)
        with pytest.raises(OSError, match="Another sweep"):
            osq.sweep(DATA, tmp_path, **LONG)
        process.kill()
    assert 0 < len(osq.read_sweep(tmp_path)) < len(undisturbed)
    assert_same(osq.sweep(DATA, tmp_path, **LONG), undisturbed)
    assert sum(len(pd.read_parquet(path)) for path in tmp_path.glob("*.parquet")) == len(undisturbed)


def test_a_dask_cluster_survives_the_death_of_a_worker(tmp_path, undisturbed):
    import psutil
    from distributed import Client, LocalCluster

    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**options) as cluster, Client(cluster) as client, ThreadPoolExecutor(1) as pool:
        victim = next(iter(client.run(os.getpid).values()))
        running = pool.submit(osq.sweep, DATA, tmp_path, **LONG, scheduler=cluster.scheduler_address)
        wait_for_tasks(tmp_path, 5)
        psutil.Process(victim).kill()
        assert not running.done()
        assert_same(running.result(timeout=300), undisturbed)


def test_a_kill_during_a_merge_leaves_each_run_once(tmp_path, monkeypatch):
    monkeypatch.setattr(store, "_MERGE_AT", 2)
    runs = osq.sweep(DATA, tmp_path, **SMALL)
    runs.head(2).to_parquet(tmp_path / "task-0123456789ab.parquet")
    assert_same(osq.sweep(DATA, tmp_path, **SMALL), runs)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"seed": 1}, "seed was 0, not 1"),
        ({"preset": "paper"}, "select was best, not last"),
        ({"space": {"width": 32}}, "width was 16, not 32"),
        ({"data": DATA.clone().update({"x": DATA.x + 1})}, "data was"),
        ({"splits": osq.random_splits(DATA, 2, seed=9)}, "split 0 was"),
    ],
)
def test_resuming_with_other_settings_is_refused(tmp_path, change, message):
    runs = osq.sweep(DATA, tmp_path, **SMALL)
    with pytest.raises(ValueError, match=message):
        osq.sweep(**{"data": DATA, "store": tmp_path} | SMALL | change)
    assert_same(osq.read_sweep(tmp_path), runs)


def test_an_edited_arm_is_refused(tmp_path):
    osq.sweep(DATA, tmp_path, **SMALL | {"arms": [unchanged]})

    def edited(data, configuration):
        return [(0, 1)]

    edited.__name__ = "unchanged"
    with pytest.raises(ValueError, match="arm unchanged gives another graph"):
        osq.sweep(DATA, tmp_path, **SMALL | {"arms": [edited]})


def test_a_diverged_run_is_recorded():
    runs = osq.sweep(DATA, **SMALL | {"space": {"width": 16, "lr": 1e30}})
    assert runs.diverged.all()
    assert runs.test_accuracy.isna().all()


def test_format_1_opens_whole_and_a_later_one_is_refused(tmp_path):
    runs = osq.read_sweep(Path(__file__).parent / "stores" / "format-1")
    assert (runs.shape, runs.attrs["format"]) == ((8, 20), 1)
    assert runs.arm.unique().tolist() == ["BFc", "None"]
    (tmp_path / "sweep.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(ValueError, match="format 99"):
        osq.read_sweep(tmp_path)


def strangers(data, configuration):
    return [(0, 500)]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"arms": ["ORC"]}, "Unknown arm"),
        ({"arms": [lambda data, c: data]}, "name of its own"),
        ({"arms": [strangers]}, "strangers .* the node 500"),
        ({"space": {"rate": 1}}, "Unknown hyperparameter"),
        ({"space": {"lr": {"log_uniform": [0, 1]}}}, "lr must be"),
        ({"space": {"depth": [1, 1.5]}}, "depth must be a whole number"),
        ({"space": {"dropout": {"uniform": [0, 2]}}}, "dropout must be"),
        ({"configurations": 0}, "number of configurations"),
    ],
)
def test_bad_input_names_the_cause_and_does_not_claim_the_folder(tmp_path, change, message):
    with pytest.raises(ValueError, match=message):
        osq.sweep(DATA, tmp_path, **SMALL | change)
    assert not (tmp_path / "sweep.json").exists()


@given(st.sampled_from(list(PRESETS)), st.integers(0, 10**6))
def test_a_configuration_lies_in_its_space(preset, number):
    space = complete(preset, (71, 107), {})
    for name, value in zip(space, draw(space, 0, number), strict=False):
        if isinstance(space[name], list):
            assert value in space[name]
        else:
            ((low, high),) = space[name].values()
            assert low <= value <= high


@given(graphs(), st.integers(0, 40))
def test_the_control_adds_as_many_new_edges_as_fit(G, count):
    edges = with_random_edges(osq.as_graph(G), count, np.random.default_rng(0))
    new = edge_set(edges.tolist()) - edge_set(G.edges)
    assert new <= edge_set(nx.non_edges(G))
    assert len(new) == len(edges) - len(G.edges) == min(count, len(list(nx.non_edges(G))))


def test_a_config_file_with_own_data_and_arm(tmp_path, capsys):
    np.savez(tmp_path / "mine.npz", x=DATA.x.numpy(), y=DATA.y.numpy(), edge_index=DATA.edge_index.numpy())
    (tmp_path / "arms.py").write_text("def star(data, c):\n    return [(0, v) for v in range(1, 90)]\n")
    lines = ['data = "mine.npz"', 'store = "out"', 'arms = ["none", "arms.py:star"]', "splits = 2"]
    (tmp_path / "s.toml").write_text("\n".join([*lines, "[space]", "width = 16"]))
    assert main(["sweep", str(tmp_path / "s.toml"), "--configurations", "2"]) == 0
    assert "8 runs" in capsys.readouterr().out
    runs = osq.read_sweep(tmp_path / "out")
    assert_same(
        runs[runs.arm == "None"].reset_index(drop=True), osq.sweep(DATA, **SMALL | {"arms": ["None"]})
    )
