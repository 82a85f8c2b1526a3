import ast
import json
import os
import re
import subprocess
import sys
import time
from pathlib import Path
from xml.etree import ElementTree

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import gpu
import oversquash as osq
from oversquash import _cuda
from oversquash.cli import main
from oversquash.datasets import planted_partition
from oversquash.training import splits
from oversquash.training._cuda import launch as cuda
from oversquash.training.inputs import task_and_graph
from oversquash.training.protocol import LAUNCHES, Options
from support import run_python

pytestmark = pytest.mark.cuda
CHECKS = Path(__file__).with_name("cuda_checks.py")
DATA = planted_partition(60)
SMALL = {"configurations": 1, "splits": 1, "arms": ["None"], "space": {"width": 16}}


def has_gpu():
    try:
        for library in ("cupy", "torch"):
            _cuda.require("Testing", library)
    except OSError:
        return False
    return not _cuda.SIMULATED


def python(*arguments, simulated):
    # Numba picks the simulator when it is imported, so this needs a process of its own.
    pytest.importorskip("numba_cuda")
    environment = os.environ | {"NUMBA_ENABLE_CUDASIM": str(int(simulated))}
    return subprocess.run([sys.executable, *arguments], env=environment, capture_output=True, text=True)


def check_names():
    """List the tests of cuda_checks.py that apply here. Importing it would take the other process."""
    statements = []
    for node in ast.parse(CHECKS.read_text(encoding="utf-8")).body:
        if isinstance(node, ast.If):  # if SIMULATED
            statements += node.orelse if has_gpu() else node.body
        else:
            statements.append(node)
    return [node.name for node in statements if getattr(node, "name", "").startswith("test_")]


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    """Run all the checks in one process, and return for each the faults of each of its cases."""
    report = tmp_path_factory.mktemp("cuda") / "report.xml"
    done = python("-m", "pytest", "-q", CHECKS, f"--junitxml={report}", simulated=not has_gpu())
    assert done.returncode in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED), done.stdout + done.stderr
    cases = {}
    for case in ElementTree.parse(report).iter("testcase"):
        faults = [f"{case.get('name')}: {part.tag}\n{part.text}" for part in case]
        cases.setdefault(case.get("name").partition("[")[0], []).append(faults)
    assert sorted(cases) == sorted(check_names())
    return cases


@pytest.mark.parametrize("name", check_names())
def test_on_a_gpu_or_in_the_simulator(name, outcomes):
    faults = [fault for case in outcomes[name] for fault in case]
    assert not faults, "\n\n".join(faults)


def test_the_kernels_compile_for_a_t4():
    done = python(Path(__file__).with_name("cuda_compile.py"), simulated=False)
    assert done.returncode == 0, done.stderr
    ptx = json.loads(done.stdout)
    assert set(ptx) == {"count_triangles", "count_cycles", "apply_formula", "fit"}
    for name, text in ptx.items():
        assert ".target sm_75" in text
        assert re.search(r"\.entry \w*oversquash", text), "compute-sanitizer finds the kernels by this name"
        assert name == "fit" or not re.search(r"\.f(32|64)", text), "a count passes through a float"
    assert re.search(r"ld\.global\S*\.v4\.[fb]32", ptx["fit"])
    assert "atom." not in ptx["fit"]


@pytest.fixture
def no_gpu(monkeypatch):
    monkeypatch.setattr(_cuda, "SIMULATED", False)
    monkeypatch.setattr(_cuda, "find_spec", lambda name: None)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)


@pytest.mark.parametrize("options", [{"backend": "cuda"}, {"device": "CUDA"}])
def test_training_without_a_gpu_says_what_is_missing(no_gpu, tmp_path, options):
    with pytest.raises(OSError, match=r"needs an NVIDIA GPU.*numba-cuda is not installed, and PyTorch"):
        osq.sweep(DATA, tmp_path, **options)
    assert not list(tmp_path.iterdir())
    with pytest.raises(OSError, match="needs an NVIDIA GPU"):
        osq.train_gcn(DATA, osq.random_splits(DATA, 1), **options)


@pytest.mark.parametrize("device", ["cuda", torch.device("cuda", 1)])
def test_curvature_without_a_gpu_says_what_is_missing(no_gpu, device):
    with pytest.raises(OSError, match=r"\[cuda12\] or \[cuda13\].*CuPy is not installed"):
        osq.edge_curvature(DATA, device=device)


def test_a_missing_driver_is_named_and_the_default_never_looks_for_one():
    pytest.importorskip("numba_cuda")
    code = """
import sys, oversquash as osq
print(osq.edge_curvature([(0, 1)]).device, {"cupy", "numba.cuda", "torch"} & set(sys.modules))
try:
    osq.edge_curvature([(0, 1)], device="cuda")
except OSError as error:
    print(error)
"""
    default, error = run_python(code, CUDA_VISIBLE_DEVICES="", NUMBA_ENABLE_CUDASIM="0").splitlines()
    assert default == "cpu set()"
    assert "no GPU or no driver was found" in error


def test_the_command_for_a_gpu_refuses_to_pass_without_one(no_gpu, capsys):
    assert gpu.main([]) == 1
    assert "needs an NVIDIA GPU" in capsys.readouterr().err


def test_the_command_for_a_gpu_runs_every_step_and_names_those_that_fail(monkeypatch, capsys):
    monkeypatch.setattr(gpu, "ready", lambda: None)
    monkeypatch.setattr(gpu, "command", lambda step: [sys.executable, "-c", f"exit({'check' in step})"])
    assert gpu.main([]) == 1
    printed = capsys.readouterr().out
    assert re.findall(r"== (\S+)", printed) == list(gpu.STEPS)
    assert printed.endswith("Failed: memcheck, racecheck, synccheck\n")


def test_options_that_conflict_are_refused():
    with pytest.raises(ValueError, match="ORC has no GPU kernel"):
        osq.edge_curvature(DATA, "ORC", device="cuda")
    with pytest.raises(ValueError, match="'cpu' cannot run on the device 'cuda'"):
        osq.sweep(DATA, backend="cpu", device="cuda")


def test_results_record_the_device(tmp_path):
    runs = osq.train_gcn(DATA, osq.random_splits(DATA, 1), hidden=[16], max_epochs=1)
    assert runs.attrs == {"backend": "cpu", "device": "cpu"}
    runs = osq.sweep(DATA, tmp_path, **SMALL)
    assert "device" not in runs
    # A folder may hold runs with no device, and they stay unmarked when it is extended.
    (path,) = tmp_path.glob("*.parquet")
    runs.to_parquet(path)
    assert osq.read_sweep(tmp_path, device=True).device.isna().all()
    assert list(osq.sweep(DATA, tmp_path, **SMALL | {"splits": 2})) == list(runs)
    assert osq.read_sweep(tmp_path, device=True).device.fillna("?").tolist() == ["?", "cpu"]


@pytest.mark.data
def test_a_named_sweep_loads_its_data_once_and_the_command_overrides_the_file(tmp_path, monkeypatch):
    loaded = []
    for module in (splits, osq.sweeps.experiment):
        monkeypatch.setattr(module, "load", lambda *names: loaded.append(names) or osq.load(*names))
    lines = ['data = "Texas"', 'store = "out"', 'device = "cuda"', "configurations = 1", "splits = 1"]
    (tmp_path / "s.toml").write_text("\n".join([*lines, 'arms = ["None"]', "[space]", "width = 16"]))
    assert main(["sweep", str(tmp_path / "s.toml"), "--device", "cpu"]) == 0
    assert loaded == [("Texas", "paper")]


@given(st.integers(1, 200), st.integers(0, 2**34), st.integers(1, 300))
def test_the_models_in_flight_follow_the_free_memory(processors, free, width):
    task, options = task_and_graph(DATA)[0], Options((width, width), 0.01, 0, 0)
    models, launches = cuda.plan(task, options, processors, free)
    assert 1 <= models <= processors
    assert 1 <= launches <= LAUNCHES
    job = osq.training.protocol.Job(0, osq.random_splits(DATA, 1)[0], (0,))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(_cuda, "TORCH_DEVICE", "cpu")
        each = sum(array.nbytes for array in cuda._models(task, [job], options))
    assert models * launches * each <= max(free, each)
    assert models == processors or models * launches * each > free / 4


@pytest.mark.parametrize("room", [1, 3])
def test_the_threads_of_a_sweep_share_the_memory(monkeypatch, room):
    each = cuda._model_bytes(task_and_graph(DATA)[0], Options((16,), 0.01, 0, 0))
    flying, counts = [], []

    def launch(problem, models, options):
        flying.append(len(models.key))
        counts.append(sum(flying))
        time.sleep(0.02)  # so that launches would overlap if they could
        flying.remove(len(models.key))

    monkeypatch.setattr(_cuda, "SIMULATED", True)
    monkeypatch.setattr(_cuda, "TORCH_DEVICE", "cpu")
    monkeypatch.setattr(cuda, "_capacity", lambda: (2, (room + 0.5) * each / cuda._SHARE))
    monkeypatch.setattr(cuda, "_launch", launch)
    options = {"configurations": 16, "splits": 2, "space": {"width": 16, "depth": 1}}
    assert len(osq.sweep(DATA, **SMALL | options, device="cuda:0")) == len(counts) == 32
    assert max(counts) <= room
