"""The contributing page's additions, applied to a copy of the library as a reader would apply them."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest

import oversquash as osq
from oversquash.datasets import planted_partition
from pins import PINS
from support import run_python

ROOT = Path(__file__).parents[1]
PAGE = (ROOT / "book/manual/contributing.md").read_text(encoding="utf-8")
CHANGES = dict(re.findall(r"```diff\n--- (\S+)\n(.*?)```", PAGE, re.DOTALL))
SMALL = {"configurations": 2, "splits": 1, "arms": ["None", "BFc"]}


def apply(change, path):
    text = path.read_text(encoding="utf-8")
    for hunk in change.split("@@\n"):
        lines = hunk.splitlines(keepends=True)
        old = "".join(line[1:] for line in lines if line[0] != "+")
        new = "".join(line[1:] for line in lines if line[0] != "-")
        assert text.count(f"\n{old}") == 1, f"The page does not match {path.name}: {old}"
        text = text.replace(f"\n{old}", f"\n{new}")
    path.write_text(text, encoding="utf-8")


def changed_library(folder, changes):
    """Return a function that runs code with a changed library, and returns the JSON that it prints."""
    shutil.copytree(Path(osq.__file__).parent, folder / "oversquash")
    for name, change in changes.items():
        apply(change, folder / "oversquash" / name)
    (folder / "data/paw").mkdir(parents=True)
    (folder / "data/paw/paw.csv").write_bytes(b"0,1\n1,2\n2,0\n2,3\n")
    environment = {
        "PYTHONPATH": os.pathsep.join([str(folder), str(ROOT / "tools")]),
        "OVERSQUASH_DATA": str(folder / "data"),
    }

    def run(code):
        return json.loads(
            run_python(f"import json, oversquash as osq\n{code}", **environment).splitlines()[-1]
        )

    return run


@pytest.fixture(scope="module")
def extended(tmp_path_factory):
    return changed_library(tmp_path_factory.mktemp("extended"), CHANGES)


def test_sdrf_is_right_for_formulas_that_are_unlike_ours(tmp_path):
    change = """\
+def by_gamma(low, high, triangles, four, gamma):
+    return 3 * triangles + 2 * gamma - four - 2 * low - high, high
+
+def by_nothing(low, high, triangles, four, gamma):
+    return 1, triangles
+
 _RECORDS = [
+    Measure("Odd", register_jitable(by_gamma), WITHOUT_DIAGONALS),
+    Measure("Undefined", register_jitable(by_nothing)),
"""
    same, refusal = changed_library(tmp_path, {"curvature/measures.py": change})("""
from fractions import Fraction
import networkx as nx
from oversquash.curvature.reference import DEFINITIONS, four_cycle_nodes, triangles
from oversquash.rewiring import reference

def odd(G, i, j):
    low, high = sorted((G.degree[i], G.degree[j]))
    cycles = four_cycle_nodes(G, i, j).values()
    top = 3 * len(triangles(G, i, j)) + 2 * max(cycles, default=0) - len(cycles) - 2 * low - high
    return Fraction(top, high)

DEFINITIONS["BFc"] = odd  # under this name the reference tries pairs too
same = []
for seed in range(4):
    G = nx.gnp_random_graph(16, 0.3, seed=seed)
    ours = osq.sdrf(G, "Odd", steps=20, tau=5, removal_bound=-2, seed=seed).graph
    same.append(nx.utils.edges_equal(ours.edges, reference.sdrf(G, "BFc", 20, 5, -2, seed).edges))
try:
    osq.edge_curvature(G, "Undefined")
except ValueError as error:
    print(json.dumps([same, str(error)]))
""")
    assert same == [True] * 4
    assert "denominator of 0" in refusal


def test_the_page_changes_one_file_for_each_addition():
    assert len(CHANGES) == PAGE.count("```diff") == 4


def test_the_measure_the_method_and_the_benchmark_work_everywhere(extended, tmp_path):
    (tmp_path / "path.csv").write_text("0,1\n1,2\n2,3\n3,4\n")
    found = extended(
        f"path = {str(tmp_path / 'path.csv')!r}"
        + """
import contextlib, io, networkx as nx
from oversquash.cli import main
from oversquash.transforms import Rewire

def command(*arguments):
    with contextlib.redirect_stdout(io.TextIOWrapper(io.BytesIO())) as out:
        assert main(arguments) == 0
        return out.buffer.getvalue().decode().split()[1:]

data, G = osq.datasets.planted_partition(60), nx.karate_club_graph()
common = {(u, v): len(set(G[u]) & set(G[v])) for u, v in G.edges}
k = osq.edge_curvature(G, "overlap")
runs = osq.sweep(data, configurations=1, splits=1, arms=["Overlap", "Hub"], space={"steps": 2})
print(json.dumps({
    "error": max(abs(k[u, v] + 0.5 - t / (len(set(G[u]) | set(G[v])) - 2)) for (u, v), t in common.items()),
    "supported": osq.sdrf(osq.datasets.barbell(5), "Overlap", steps=1).trace.iloc[0, 1:4].tolist(),
    "hub": osq.rewire(nx.path_graph(9), "Hub", steps=9, most_degree=1).trace.added_target.tolist(),
    "transform": repr(Rewire("Hub", steps=3)),
    "arms": runs.set_index("arm").edges_added.to_dict(),
    "paw": osq.load("paw").num_nodes,
    "curvature": command("curvature", "Paw", "--measure", "Overlap"),
    "rewire": command("rewire", path, "--steps", "9", "--method", "Hub", "--most-degree", "1"),
    "default arms": osq.sweeps.ARMS,
}, default=float))
"""
    )
    assert found.pop("error") < 1e-12
    assert found == {
        "supported": [4, 5, -0.5],
        "hub": [8],
        "transform": "Hub(steps=3, seed=0, most_degree=2)",
        "arms": {"Hub": 2, "Overlap": 2},
        "paw": 4,
        "curvature": ["0,1,0.5", "0,2,0.0", "1,2,0.0", "2,3,-0.5"],
        "rewire": ["0,1", "1,2", "1,4", "2,3", "3,4"],
        "default arms": list(osq.sweeps.ARMS),
    }


def test_no_pinned_result_moves(extended):
    groups = ["stored_tables", "scorecard", "curvatures", "rewirings", "sweeps"]
    found = extended(f"import pins\nprint(json.dumps({{name: getattr(pins, name)() for name in {groups}}}))")
    pinned = json.loads(PINS.read_text(encoding="utf-8"))
    assert found == {name: pinned[name] for name in groups}


def test_a_new_hyperparameter_leaves_the_draws_alone_and_an_old_folder_knows_its_default(extended, tmp_path):
    before = osq.sweep(planted_partition(60), **SMALL | {"configurations": 3})
    osq.sweep(planted_partition(60), tmp_path, **SMALL)
    found = extended(f"""
data, folder, small = osq.datasets.planted_partition(60), {str(tmp_path)!r}, {SMALL}
try:
    osq.sweep(data, folder, **small, space={{"patience": 5}})
except ValueError as error:
    refusal = str(error)
longer = osq.sweep(data, folder, **small | {{"configurations": 3}})
other = osq.sweep(data, **small | {{"configurations": 3}}, space={{"patience": {{"integers": [1, 50]}}}})
columns = ["seed", "lr", "steps", "patience", "test_accuracy", "epochs"]
print(json.dumps([refusal, longer[columns].to_dict("list"), other[columns].to_dict("list")]))
""")
    refusal, longer, other = found
    assert "patience was 100, not 5" in refusal
    assert longer.pop("patience") == [100] * 6
    assert longer == before[list(longer)].to_dict("list")
    assert len(set(other["patience"])) > 1 and max(other["epochs"]) < min(longer["epochs"])
    assert all(other[name] == longer[name] for name in ("seed", "lr", "steps"))
    with pytest.raises(ValueError, match="a sweep over patience, which this release lacks"):
        osq.sweep(planted_partition(60), tmp_path, **SMALL)
