import shutil

import pandas as pd
import pytest

from oversquash import read_sweep, sweep
from oversquash.cli import main
from oversquash.replication import RECIPES, SWEEPS, replicate, stored
from oversquash.replication.store import SHIPPED

# Rounding differs between processors, and hundreds of epochs magnify it, so these cannot be compared exactly.
LINKS = ("hgcn", "sensitivity", "ablation", "base-points")
TRAINED = ("topping", "reruns", "tasks", "depths", "graph-or-geometry", "hgcn-attempts", *LINKS)


@pytest.mark.parametrize("name", RECIPES)
def test_a_shipped_table_is_whole_and_says_how_it_was_made(name):
    table = stored(name)
    assert tuple(table.dataset.unique()) == RECIPES[name].datasets
    assert {"settings", "versions", "hardware"} <= set(table.attrs)


@pytest.mark.data
@pytest.mark.parametrize("name", [name for name in RECIPES if name not in TRAINED])
def test_the_command_reproduces_the_shipped_rows(name, tmp_path):
    dataset = RECIPES[name].datasets[0]
    assert main(["replicate", name, "--datasets", dataset.lower(), "-o", str(tmp_path)]) == 0
    fresh, shipped = stored(f"{name}_{dataset}", tmp_path), stored(name)
    assert fresh.attrs["settings"] == shipped.attrs["settings"]
    expected = shipped[shipped.dataset == dataset].reset_index(drop=True)
    pd.testing.assert_frame_equal(fresh, expected, check_dtype=False)


@pytest.mark.data
def test_the_training_tables_can_be_recomputed():
    ours = replicate("topping", "Texas").test_accuracy
    assert ours.tolist() == pytest.approx(
        stored("topping").query("dataset == 'Texas'").test_accuracy, abs=0.08
    )
    slice_ = replicate("reruns", "Cora", rows=3, splits=1).set_index("arm")
    assert slice_.ours["None"] == slice_.ours_unrewired["None"] > 0.3


@pytest.mark.data
@pytest.mark.parametrize("name", LINKS[1:])
def test_the_sensitivity_tables_start_as_shipped(name):
    fresh = replicate(name, "Disease", seeds=1, epochs=0)
    shipped = stored(name).query("dataset == 'Disease' and seed == 0 and epoch == 0")
    assert fresh.arm.tolist() == shipped.arm.tolist()
    assert fresh.riemannian_mean.tolist() == pytest.approx(shipped.riemannian_mean, rel=0.02, abs=1e-15)


@pytest.mark.data
@pytest.mark.parametrize("name", ["hgcn", "hgcn-attempts"])
def test_an_interrupted_table_resumes(name, monkeypatch):
    first = replicate(name, "Airport", seeds=1, max_epochs=3)
    assert list(first) == list(stored(name)) and first.test_auc.between(0.7, 1).all()
    monkeypatch.setattr("oversquash.riemannian.experiment.train_links", None)
    assert replicate(name, "Airport", seeds=1, max_epochs=3).equals(first)


@pytest.mark.parametrize("name", SWEEPS)
def test_a_shipped_sweep_covers_every_benchmark_arm_and_split(name):
    runs = stored(name)
    assert set(runs.dataset) == set(SWEEPS[name].scales)
    for dataset, rows in runs.groupby("dataset"):
        configurations, splits = rows.configuration.max() + 1, SWEEPS[name].scales[dataset][1]
        assert len(rows) == configurations * len(SWEEPS[name].arms) * splits


@pytest.mark.data
@pytest.mark.parametrize("name", SWEEPS)
def test_a_shipped_sweep_can_be_resumed(name, tmp_path, capsys):
    shutil.copytree(SHIPPED / name / "Texas", tmp_path / name / "Texas")
    assert main(["replicate", name, "--datasets", "texas", "--configurations", "2", "-o", str(tmp_path)]) == 0
    assert "Texas: 2 ×" in capsys.readouterr().out
    assert stored(name, tmp_path).equals(
        stored(name).query("dataset == 'Texas'")[list(stored(name, tmp_path))]
    )


@pytest.mark.data
@pytest.mark.parametrize("name", ["fair", "peers"])
def test_a_shipped_sweep_can_be_extended(name, tmp_path):
    folder = shutil.copytree(SHIPPED / name / "Texas", tmp_path / "Texas")
    old, arms, splits = read_sweep(folder), SWEEPS[name].arms, SWEEPS[name].scales["Texas"][1]
    sweep("Texas", folder, arms=arms, configurations=1, splits=splits + 1)
    new = read_sweep(folder)
    assert len(new) == len(old) + len(arms)
    assert new[new.split < splits].reset_index(drop=True).equals(old)


def test_unknown_names_list_the_choices():
    with pytest.raises(ValueError, match="datasets, curvatures"):
        replicate("table9")
    with pytest.raises(ValueError, match="Texas, Cornell"):
        replicate("datasets", "Kora")


def test_an_unknown_setting_is_refused():
    with pytest.raises(ValueError, match="hgcn has no setting configurations"):
        replicate("hgcn", configurations=2)


def test_options_reach_the_tables_that_take_them(tmp_path, monkeypatch, capsys):
    calls = {}

    def record(name, datasets, **settings):
        calls[name] = settings
        return pd.DataFrame({"value": [1]})

    monkeypatch.setattr("oversquash.cli.tables.replicate", record)
    command = "replicate hgcn tasks --device cuda --configurations 2 -o"
    assert main([*command.split(), str(tmp_path)]) == 0
    assert calls == {"hgcn": {"device": "cuda"}, "tasks": {"device": "cuda", "configurations": 2}}
    assert "--configurations applies to all but hgcn" in capsys.readouterr().err


def test_the_command_sets_a_tables_configurations(tmp_path):
    command = "replicate depths --datasets near --configurations 1 -o"
    assert main([*command.split(), str(tmp_path)]) == 0
    assert set(stored("depths_near", tmp_path).configuration) == {0}


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("replicate hgcn --configurations 2", "--configurations does not apply to hgcn"),
        ("replicate census datasets --device cpu", "--device does not apply to census, datasets"),
        ("replicate all --full-scale", "--full-scale does not apply"),
        ("replicate tasks --scheduler nowhere", "--scheduler does not apply"),
        ("replicate fair --configurations 0", "1 or more"),
        ("replicate hgcn --device gpu", "Unknown device"),
        ("replicate hgcn --device cuda", "needs an NVIDIA GPU"),
        ("replicate tasks --device cuda", "needs an NVIDIA GPU"),
        ("replicate tasks --ship --configurations 1", "--ship cannot go with --configurations"),
        ("sweep Texas --full-scale --configurations 1 --splits 1", "nothing left to set"),
    ],
)
def test_an_option_that_cannot_apply_is_refused(command, message, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("oversquash.cli.tables.SHIPPED", tmp_path)
    monkeypatch.setattr("torch.cuda.is_available", lambda: False)
    assert main(command.split()) == 1
    assert message in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


@pytest.mark.data
def test_a_table_does_without_a_cache(tmp_path, monkeypatch):
    cached = replicate("hgcn", "Disease", seeds=1, max_epochs=1)
    (tmp_path / "file").touch()
    monkeypatch.setenv("OVERSQUASH_CACHE", str(tmp_path / "file" / "cache"))
    assert replicate("hgcn", "Disease", seeds=1, max_epochs=1).equals(cached)
