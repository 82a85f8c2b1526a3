"""The design is what the stored results were made with, and the study reads nothing else."""

import ast
import json
from pathlib import Path

import nbformat
import pytest

from oversquash.cli import main
from oversquash.replication import SWEEPS, design, stored
from oversquash.replication.store import SHIPPED

LIVE_LISTS = {
    "ARMS",
    "BENCHMARKS",
    "COLLECTIONS",
    "COMPONENTS",
    "HYPERPARAMETERS",
    "LINK_BENCHMARKS",
    "MEASURES",
    "METHODS",
    "NODE_BENCHMARKS",
    "PAPER_BENCHMARKS",
    "PRESETS",
    "STEPS",
}
BOOK = Path(__file__).parents[2] / "book"
SWEPT = [(name, dataset) for name, recipe in SWEEPS.items() for dataset in recipe.scales]


def shipped_ranges(name, dataset):
    settings = json.loads((SHIPPED / name / dataset / "sweep.json").read_text(encoding="utf-8"))["settings"]
    return {hyperparameter: settings[hyperparameter] for hyperparameter in design.HYPERPARAMETERS}


def live_lists_in(code):
    """Find the library's lists that some code imports, or reads from a module other than the design."""
    found = set()
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.ImportFrom) and node.module != design.__name__:
            found |= {alias.name for alias in node.names}
        if isinstance(node, ast.Attribute) and ast.unparse(node.value) != "design":
            found.add(node.attr)
    return found & LIVE_LISTS


@pytest.mark.parametrize(("name", "dataset"), SWEPT)
def test_the_ranges_are_those_of_the_shipped_sweep(name, dataset):
    assert SWEEPS[name].space_on(dataset) == shipped_ranges(name, dataset)


@pytest.mark.parametrize("name", SWEEPS)
def test_the_command_sweeps_the_designs_ranges_and_the_shipped_arms(name, tmp_path, monkeypatch):
    asked = {}

    def record(dataset, folder, **options):
        asked.update(options)
        return []

    monkeypatch.setattr("oversquash.cli.tables.sweep", record)
    assert main(["replicate", name, "--datasets", "cora", "-o", str(tmp_path)]) == 0
    assert asked["space"] == shipped_ranges(name, "Cora")
    assert set(asked["arms"]) == set(stored(name).arm)


def test_the_names_are_those_of_the_shipped_tables():
    assert tuple(stored("curvatures").measure.unique()) == design.MEASURES
    assert tuple(stored("datasets").component.unique()) == design.COMPONENTS
    assert tuple(stored("published-ranges").hyperparameter.unique()) == design.HYPERPARAMETERS


def test_a_live_list_is_noticed():
    code = "from oversquash.sweeps import ARMS\nosq.MEASURES, design.METHODS"
    assert live_lists_in(code) == {"ARMS", "MEASURES"}


def test_the_study_reads_no_live_list():
    for path in SHIPPED.parent.rglob("*.py"):
        assert not live_lists_in(path.read_text(encoding="utf-8")), path


def test_no_page_reads_a_live_list():
    for path in [*BOOK.glob("*.ipynb"), *BOOK.glob("assignments/source/*.ipynb")]:
        for cell in nbformat.read(path, 4).cells:
            assert cell.cell_type != "code" or not live_lists_in(cell.source), path
