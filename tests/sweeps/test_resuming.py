"""A sweep's folder: which arms may add to it, which files count, and the formats that must stay readable."""

import json
import shutil
from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import oversquash as osq
from oversquash.cli import main
from oversquash.datasets import planted_partition
from oversquash.sweeps import arms, diffusion
from oversquash.sweeps.identity import identify
from support import graphs

STORES = Path(__file__).parent / "stores"
DATA = planted_partition(90)
SPARSE_CLASSES = DATA.clone().update({"y": 10 * DATA.y + 10})
SMALL = {"configurations": 2, "splits": 1, "space": {"width": 16}}
HUBS = [0]


def stars(data, configuration):
    return [(hub, v) for hub in HUBS for v in range(2, 40)]


def joining(targets):
    """Return an arm that leaves one edge, from node 0 to the node that `targets` picks."""

    def one_edge(data, configuration):
        return [(0, targets(configuration))]

    return one_edge


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.name != ".lock"}


def assert_refused(folder, message, data=DATA, **options):
    before = contents(folder)
    with pytest.raises(ValueError, match=message):
        osq.sweep(data, folder, **SMALL | options)
    assert contents(folder) == before


@pytest.mark.parametrize("more", [{}, {"configurations": 3}, {"splits": 2}], ids=str)
def test_a_changed_closure_is_refused_though_it_adds_as_many_edges(tmp_path, more):
    runs = osq.sweep(DATA, tmp_path, **SMALL, arms=[joining(lambda c: 1)])
    other = osq.sweep(DATA, **SMALL, arms=[joining(lambda c: 2)])
    assert runs.edges_added.equals(other.edges_added)
    assert_refused(tmp_path, "arm one_edge gives another graph", arms=["None", joining(lambda c: 2)], **more)


def test_a_changed_global_is_refused(tmp_path, monkeypatch):
    osq.sweep(DATA, tmp_path, **SMALL, arms=[stars])
    monkeypatch.setitem(globals(), "HUBS", [1])
    assert_refused(tmp_path, "arm stars gives another graph", arms=[stars])


@pytest.mark.parametrize("number", range(5))
def test_a_change_in_one_configuration_is_refused(tmp_path, number):
    seeds = osq.sweep(DATA, tmp_path, **SMALL | {"configurations": 5}, arms=[joining(lambda c: 1)]).seed
    arm = joining(lambda c: 2 if c.seed == seeds[number] else 1)
    assert_refused(tmp_path, f"for configuration {number} ", arms=[arm], configurations=6)


def test_a_change_in_one_of_our_methods_is_refused(tmp_path, monkeypatch):
    osq.sweep(DATA, tmp_path, **SMALL, arms=["random", "diffusion"])
    control, diffused = arms.with_random_edges, diffusion._diffused
    monkeypatch.setattr(arms, "with_random_edges", lambda graph, n, rng: control(graph, n, rng.spawn(1)[0]))
    assert_refused(tmp_path, "arm random gives", arms=["random"])
    monkeypatch.setattr(diffusion, "_diffused", lambda graph: diffused(graph) ** 1.1)
    assert_refused(tmp_path, "arm diffusion gives", arms=["diffusion"])


def test_weights_that_round_differently_are_accepted(tmp_path, monkeypatch):
    runs = osq.sweep(DATA, tmp_path, **SMALL, arms=["diffusion"])
    diffused = diffusion._diffused
    monkeypatch.setattr(diffusion, "_diffused", lambda graph: diffused(graph) * 1.0001)
    assert osq.sweep(DATA, tmp_path, **SMALL, arms=["diffusion"]).equals(runs)


def test_an_edit_that_changes_no_graph_is_accepted(tmp_path):
    osq.sweep(DATA, tmp_path, **SMALL, arms=[joining(lambda c: 1)])

    def one_edge(data, configuration):
        return np.array([[1, 0], [0, 1]])

    larger = SMALL | {"configurations": 3, "splits": 2, "arms": [one_edge]}
    assert osq.sweep(DATA, tmp_path, **larger).equals(osq.sweep(DATA, **larger))


@pytest.mark.parametrize("lucky_calls", [1, 2])
def test_an_arm_that_does_not_repeat_itself_adds_no_runs(tmp_path, lucky_calls):
    calls = count()
    options = {"configurations": 1, "arms": [joining(lambda c: 1 if next(calls) < lucky_calls else 2)]}
    osq.sweep(DATA, tmp_path, **SMALL | options)
    assert_refused(tmp_path, "draws random numbers", **options, splits=2)


def test_two_arms_cannot_share_a_name():
    with pytest.raises(ValueError, match="a name of its own"):
        osq.sweep(DATA, **SMALL, arms=[joining(lambda c: 1), joining(lambda c: 2)])


@given(graphs(5), graphs(5), st.booleans())
def test_digests_agree_exactly_when_graphs_do(first, second, same):
    before, after = osq.as_graph(first), osq.as_graph(first.copy() if same else second)
    equal = before.num_nodes == after.num_nodes and np.array_equal(before.edges, after.edges)
    assert identify(before, after).matches(identify(before, before)) == equal


@pytest.mark.parametrize(
    ("name", "data", "names"),
    [
        ("format-1", DATA, ["None", "BFc"]),
        ("format-1-own-arm", SPARSE_CLASSES, ["None", stars]),
        ("format-2", DATA, ["BFc", "diffusion", stars]),
    ],
)
def test_a_stored_folder_opens_whole_and_extends(tmp_path, name, data, names):
    folder = shutil.copytree(STORES / name, tmp_path / name)
    old = osq.read_sweep(folder)
    assert old.shape == (4 * len(names), 20)
    for configurations in (3, 4):
        runs = osq.sweep(data, folder, **SMALL | {"configurations": configurations, "splits": 3}, arms=names)
    assert len(runs) == 12 * len(names)
    assert runs.query("configuration < 2 and split < 2").reset_index(drop=True).equals(old)
    assert runs.attrs["format"] == 2
    assert runs.attrs["settings"].items() >= old.attrs["settings"].items()


def test_format_1_is_checked_by_its_counts_and_its_source(tmp_path, monkeypatch):
    folder = shutil.copytree(STORES / "format-1-own-arm", tmp_path / "old")
    edited = joining(lambda c: 1)
    edited.__name__ = "stars"
    assert_refused(folder, "arm stars was code", SPARSE_CLASSES, arms=[edited])
    monkeypatch.setitem(globals(), "HUBS", [0, 1])
    assert_refused(folder, "arm stars gives another graph", SPARSE_CLASSES, arms=[stars])


def test_other_files_in_the_folder_are_left_alone(tmp_path):
    pd.DataFrame({"note": [1]}).to_parquet(tmp_path / "notes.parquet")
    runs = osq.sweep(DATA, tmp_path, **SMALL, arms=["None"])
    (path,) = tmp_path.glob("runs-*")
    (tmp_path / f"._{path.name}").write_bytes(b"\0\5\26\7")
    for name in ("summary", "runs-best", "task-list"):
        runs.assign(arm="mine").to_parquet(tmp_path / f"{name}.parquet")
    before = set(contents(tmp_path))
    assert osq.read_sweep(tmp_path).equals(runs)
    assert len(osq.sweep(DATA, tmp_path, **SMALL | {"splits": 2}, arms=["None"])) == 4
    assert before < set(contents(tmp_path))


@pytest.mark.parametrize("text", ["", '{"format": 1, "sett', "[]", json.dumps({"format": 1})])
def test_a_damaged_header_is_named(tmp_path, capsys, text):
    np.savez(tmp_path / "d.npz", x=DATA.x, y=DATA.y, edge_index=DATA.edge_index)
    (tmp_path / "sweep.json").write_text(text)
    assert main(["sweep", str(tmp_path / "d.npz"), "--store", str(tmp_path)]) == 1
    assert "sweep.json is cut off or damaged" in capsys.readouterr().err
    with pytest.raises(ValueError, match="cut off or damaged"):
        osq.read_sweep(tmp_path)


def test_a_damaged_file_of_runs_is_named_and_can_be_trained_again(tmp_path):
    runs = osq.sweep(DATA, tmp_path, **SMALL, arms=["None"])
    (path,) = tmp_path.glob("runs-*")
    path.write_bytes(path.read_bytes()[:500])
    assert_refused(tmp_path, f"{path.name} is cut off", arms=["None"])
    path.unlink()
    assert osq.sweep(DATA, tmp_path, **SMALL, arms=["None"]).equals(runs)


def test_the_files_of_two_sweeps_are_not_read_as_one(tmp_path):
    for seed in (0, 3):
        osq.sweep(
            planted_partition(nodes=60),
            tmp_path / str(seed),
            configurations=1,
            splits=1,
            arms=["None"],
            seed=seed,
        )
    for path in (tmp_path / "3").glob("*.parquet"):
        path.rename(tmp_path / "0" / path.name)
    with pytest.raises(ValueError, match="two sweeps"):
        osq.read_sweep(tmp_path / "0")
