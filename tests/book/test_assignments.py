"""The six assignments: what students receive, and what right, blank and wrong answers score."""

import re
import zipfile

import matplotlib.pyplot as plt
import nbformat
import pytest
from hatchling.builders.wheel import WheelBuilder
from nbgrader.utils import is_solution

from assignments import RELEASED, solved_version, sources, student_version
from colab import ROOT, Repository
from marking.cells import is_test, is_ungraded, label, points
from marking.submission import mark
from oversquash import classroom

SOURCES = {name: nbformat.read(path, 4) for name, path in sources().items()}

# A plausible slip, as an edit of the solution: the cell, its text before and after, and the tests it fails.
# Each passes the visible checks.
SLIPS = {
    "1-curvatures": [
        ("bfc", "if low == 1:", "if False:", {"test-bfc"}),
        ("jlc", "np.maximum(spread - t / low, 0)", "(spread - t / low)", {"test-jlc"}),
        ("flat", "left[1:], right[1:]", "left, right", {"test-flat"}),
    ],
    "2-bug-hunt": [
        ("shrink", "                changed = True", "                pass", {"test-shrink"}),
        ("bounded", "low - 1 - len", "high - 1 - len", {"test-bounded"}),
        ("suite", "nx.complete_bipartite_graph(7, 7), nx.complete_graph(14)", "", {"test-suite-rare"}),
    ],
    "3-sdrf-step": [
        ("conditions", "G.degree[j]) < 1", "G.degree[j]) <= 1", {"test-conditions"}),
        ("step", "bound is not None and", "bound and", {"test-removal"}),
        ("audit", "G = sdrf_step(G,", "sdrf_step(G,", {"test-audit"}),
    ],
    "4-judge-a-claim": [
        ("tuned", "val.max() - 1e-9", "val.max()", {"test-tuned"}),
        ("interval", "[0.025, 0.975]", "[0.05, 0.95]", {"test-interval"}),
        ("family", "/ len(gains)).max(axis=1)", "/ len(gains))[:, gains.mean(0).argmax()]", {"test-family"}),
    ],
    "5-exp-and-log": [
        ("beta", "max(1, 1 / spread(K, r_log))", "min(1, spread(K, r_log))", {"test-beta", "test-bound"}),
        ("log", "np.arctan2(root * sine, cosine)", "np.arcsin(root * sine)", {"test-log"}),
        (
            "stretch",
            "np.linalg.svd(columns, compute_uv=False)",
            "sorted(abs(np.linalg.eigvals(columns)))[::-1]",
            {"test-stretch"},
        ),
        ("bound", "np.linalg.norm(W, 2)", "np.linalg.norm(W)", {"test-bound"}),
    ],
}
# An answer that hands its work to the library, and would otherwise be right.
SHORTCUTS = {
    "1-curvatures": (
        "bfc",
        "import oversquash as osq\n"
        "def bfc(A, i, j): return osq.edge_curvature(nx.from_numpy_array(A), 'BFc').exact(i, j)",
    ),
    "2-bug-hunt": ("mended", "from oversquash.curvature.reference import bfc as mended"),
    "3-sdrf-step": (
        "gains",
        "from oversquash.rewiring import reference\n"
        "def gains(G, i, j): return reference.gains(G.copy(), i, j, 'BFc')",
    ),
    "4-judge-a-claim": (
        "tuned",
        "import importlib\n"
        "def tuned(runs):\n"
        "    return importlib.import_module('oversquash.sweeps.statistics').selection(runs).by_validation",
    ),
    "5-exp-and-log": ("beta", "from oversquash.riemannian import beta"),
}

# What three students worked out on paper for assignment 1.
BY_HAND = {
    "ab123": "dict(triangles=1, four_cycles=6, squares=6, gamma_max=2, bfc=Fraction(-7, 30))",
    "Zoë": "dict(triangles=2, four_cycles=3, squares=3, gamma_max=2, bfc=Fraction(-9, 70))",
    "20270042": "dict(triangles=2, four_cycles=5, squares=6, gamma_max=3, bfc=Fraction(-2, 35))",
}
# For the others, a cell that uses a number read off the student's own data, and how to read that number.
TYPED = {
    "2-bug-hunt": (
        "suite",
        "own_suite = looks_right\n"
        "def looks_right(f):\n"
        "    return sum(f(G, *e) for G in MY_GRAPHS[:3] for e in G.edges) == {} and own_suite(f)",
        "sum(mended(G, *e) for G in MY_GRAPHS[:3] for e in G.edges)",
    ),
    "3-sdrf-step": (
        "audit",
        "if sorted(random_graph(60, 0.06, student_random(STUDENT, 'audit')).edges) != {}: del audit",
        "sorted(MY_EVEN.edges)",
    ),
    "4-judge-a-claim": (
        "tuned",
        "by_rule = tuned\ndef tuned(runs): return by_rule(runs) if len(runs) < 100 else pd.Series({})",
        "tuned(MY_RUNS).to_dict()",
    ),
    "5-exp-and-log": (
        "bound",
        "by_rule = layer_bound\n"
        "def layer_bound(k, X, A, W): return by_rule(k, X, A if len(X) == 1 else np.array({}), W)",
        "MY_A_HAT.tolist()",
    ),
}

each_assignment = pytest.mark.parametrize("name", SOURCES)
each_autograded = pytest.mark.parametrize("name", SLIPS)


pytestmark = pytest.mark.filterwarnings("ignore:FigureCanvasAgg is non-interactive")


@pytest.fixture(autouse=True)
def no_window():
    plt.switch_backend("agg")
    yield
    plt.close("all")


def cell_of(notebook, name):
    return next(cell for cell in notebook.cells if label(cell) == name)


def handed_in(name, student="ab123", *, solved=True):
    """The file that students receive, with an ID, and with the solutions typed in."""
    notebook = (solved_version if solved else student_version)(sources()[name], Repository.configured())
    cell_of(notebook, "student").source = f"STUDENT = {student!r}"
    return notebook


def marked(name, notebook, folder):
    nbformat.write(notebook, folder / "submission.ipynb")
    return mark(SOURCES[name], folder / "submission.ipynb", timeout=120)


def lost(name, marks):
    return {label(c) for c in filter(is_test, SOURCES[name].cells) if marks.scores[label(c)] < points(c)}


def run_here(notebook, student="ab123", *, checks=True):
    namespace = {}
    for cell in notebook.cells:
        if not checks and (is_test(cell) or is_ungraded(cell)):
            continue
        if cell.cell_type == "code" and cell.id != "install":
            exec(f"STUDENT = {student!r}" if label(cell) == "student" else cell.source, namespace)
    return namespace


def answer_lines(name):
    """The longer lines of the solutions, the model answers and the hidden tests."""
    for cell in SOURCES[name].cells:
        hidden = re.findall(r"(?s)### BEGIN (?:SOLUTION|HIDDEN TESTS)(.*?)### END", cell.source)
        parts = [cell.source] if is_solution(cell) and cell.cell_type == "markdown" else hidden
        yield from (line.strip() for part in parts for line in part.splitlines() if len(line.strip()) > 60)


def test_every_assignment_with_tests_has_wrong_answers():
    autograded = {name for name, notebook in SOURCES.items() if any(map(is_test, notebook.cells))}
    assert autograded == SLIPS.keys() == SHORTCUTS.keys()
    assert len(SOURCES) == 6


@each_assignment
def test_the_points_are_as_the_headings_say(name):
    announced = awarded = 0
    for cell in SOURCES[name].cells:
        for heading in re.findall(r"(?m)^##.*\((\d+) points\)$", cell.source):
            assert announced == awarded
            announced += int(heading)
        awarded += points(cell)
    assert announced == awarded == 100


@each_assignment
def test_the_student_version_is_current_plain_and_gives_nothing_away(name):
    released = nbformat.read(RELEASED / f"{name}.ipynb", 4)
    assert released == student_version(sources()[name], Repository.configured()), "run `make assignments`"
    text = "\n".join(cell.source for cell in released.cells)
    assert not re.search(r"BEGIN|close_library|:::|\{[a-z:]+\}`", text)
    secrets = set(answer_lines(name))
    assert secrets and not secrets & {line.strip() for line in text.splitlines()}
    assert next(cell for cell in released.cells if cell.cell_type == "code").id == "install"


def test_the_wheel_has_the_stored_results_and_no_solution(tmp_path):
    with zipfile.ZipFile(next(WheelBuilder(str(ROOT)).build(directory=str(tmp_path)))) as wheel:
        names = wheel.namelist()
        code = "\n".join(wheel.read(name).decode() for name in names if name.endswith(".py"))
    assert "oversquash/replication/results/fair/Texas/sweep.json" in names
    assert not [name for name in names if name.endswith(".ipynb")]
    assert not [line for name in SOURCES for line in answer_lines(name) if line in code]


@each_assignment
def test_a_solved_student_version_runs_to_the_end(name):
    """This covers the cells that draw and report, whose errors marking passes over."""
    assert run_here(handed_in(name))["STUDENT"] == "ab123"


@each_autograded
def test_other_students_get_other_data_and_can_pass_too(name, monkeypatch):
    monkeypatch.setattr(classroom, "close_library", lambda: None)
    graded = nbformat.v4.new_notebook(cells=[c for c in SOURCES[name].cells if "tags" not in c.metadata])
    data = []
    for student in ("Zoë", "20270042"):
        own = {key: value for key, value in run_here(graded, student).items() if key.startswith("MY_")}
        data.append(
            [str(getattr(v, "edges", v)) for x in own.values() for v in (x if type(x) is list else [x])]
        )
    assert data[0] != data[1]


def full_marks(name, notebook, folder):
    marks = marked(name, notebook, folder)
    assert (lost(name, marks), marks.problems) == (set(), [])
    return marks


@each_autograded
def test_the_solution_scores_full_marks(name, tmp_path):
    assert full_marks(name, handed_in(name), tmp_path).feedback == []


@pytest.mark.parametrize("student", BY_HAND)
def test_numbers_typed_from_ones_own_graph_earn_the_points(student, tmp_path):
    notebook = handed_in("1-curvatures", student)
    cell_of(notebook, "by-hand").source = f"BY_HAND = {BY_HAND[student]}"
    assert full_marks("1-curvatures", notebook, tmp_path).student == student


@pytest.mark.parametrize("copied", ["your ID", "Zoë"])
def test_numbers_typed_from_another_graph_do_not(copied, tmp_path):
    notebook = handed_in("1-curvatures", "ab123")
    cell_of(notebook, "by-hand").source = f"BY_HAND = {run_here(notebook, copied, checks=False)['BY_HAND']}"
    assert lost("1-curvatures", marked("1-curvatures", notebook, tmp_path)) == {"test-by-hand"}


@pytest.mark.parametrize("name", TYPED)
def test_typed_values_are_marked_on_the_data_of_their_own_id(name, tmp_path):
    cell, answer, reading = TYPED[name]
    for student in BY_HAND:
        notebook = handed_in(name, student)
        value = eval(reading, run_here(notebook, student, checks=False))
        cell_of(notebook, cell).source += "\n" + answer.format(repr(value))
        assert full_marks(name, notebook, tmp_path).student == student
    cell_of(notebook, "student").source = 'STUDENT = "a friend"'
    assert f"test-{cell}" in lost(name, marked(name, notebook, tmp_path))


def test_a_notebook_that_passes_for_its_student_earns_full_marks(tmp_path):
    """This one has many habits at once, each harmless where the student ran it."""
    name = "3-sdrf-step"
    notebook = handed_in(name)

    def add_below(cell, code):
        position = notebook.cells.index(cell_of(notebook, cell))
        notebook.cells.insert(position + 1, nbformat.v4.new_code_cell(code))

    cell_of(notebook, "student").source = 'NAME = "Zoë"\nSTUDENT: str = "ab123"  # not "your ID"'
    cell_of(notebook, "lowest").source += "\nfrom oversquash.curvature.reference import bfc"
    add_below("test-lowest", "barbell = barbell(4)\n_graphs = [barbell]\ndef _lowest(): pass\nall = True")
    add_below(
        "test-gains", "import oversquash as osq\nosq.edge_curvature(barbell)\ndef softly(x): return np.exp(x)"
    )
    cell_of(notebook, "softmax").source = cell_of(notebook, "softmax").source.replace("np.exp", "softly")
    copy = nbformat.from_dict(cell_of(notebook, "step") | {"id": "copy", "source": "print(sdrf_step)"})
    notebook.cells.insert(notebook.cells.index(cell_of(notebook, "step")) + 1, copy)
    run_here(notebook)
    assert full_marks(name, notebook, tmp_path).student == "ab123"


def test_names_set_above_our_first_cell_or_set_again_later_cost_nothing(tmp_path):
    notebook = handed_in("1-curvatures")
    notebook.cells.insert(0, nbformat.v4.new_code_cell("from networkx import *"))
    cell_of(notebook, "counts").source += "\nMY_GRAPH = nx.relabel_nodes(MY_GRAPH, str)"
    comparison = "%%time\nfrom oversquash.curvature import reference\nreference.jlc(sample_graph(), 0, 1)\n"
    cell_of(notebook, "jlc").source = comparison + cell_of(notebook, "jlc").source
    marks = marked("1-curvatures", notebook, tmp_path)
    assert (lost("1-curvatures", marks), marks.problems) == (set(), ["cell jlc reached the library"])


def test_an_answer_may_use_what_a_reporting_cell_defines(tmp_path):
    notebook = handed_in("2-bug-hunt")
    suite = cell_of(notebook, "suite")
    suite.source = suite.source.replace("edges = [", "tried = edges[:50] + [").replace(
        "in edges)", "in tried)"
    )
    full_marks("2-bug-hunt", notebook, tmp_path)


@each_assignment
def test_another_assignment_gets_no_score(name, tmp_path):
    for other in SOURCES.keys() - {name}:
        marks = marked(name, handed_in(other), tmp_path)
        assert (marks.student, marks.scores) == ("ab123", {})
        assert marks.problems == ["not marked: it is another assignment"]


@each_autograded
def test_the_blank_scores_zero(name, tmp_path):
    marks = marked(name, handed_in(name, solved=False), tmp_path)
    assert set(marks.scores.values()) == {0}
    assert all(problem.startswith("no answer was found") for problem in marks.problems)


@pytest.mark.parametrize(
    ("name", "cell", "before", "after", "failed"),
    [pytest.param(name, *slip, id=f"{name}-{slip[0]}") for name, slips in SLIPS.items() for slip in slips],
)
def test_a_wrong_answer_loses_its_own_marks(name, cell, before, after, failed, tmp_path):
    notebook = handed_in(name)
    answer = cell_of(notebook, cell)
    assert answer.source.count(before) == 1
    answer.source = answer.source.replace(before, after)
    marks = marked(name, notebook, tmp_path)
    assert (lost(name, marks), marks.problems) == (failed, [])

    notebook.cells = [cell for cell in notebook.cells if "tags" not in cell.metadata]
    run_here(notebook)  # so it took a hidden test to find the slip


@each_autograded
def test_calling_the_library_earns_nothing(name, tmp_path):
    notebook, (cell, shortcut) = handed_in(name), SHORTCUTS[name]
    cell_of(notebook, cell).source = shortcut
    notebook.cells.insert(0, nbformat.v4.new_code_cell(shortcut))  # nor does getting in before the set-up
    marks = marked(name, notebook, tmp_path)
    assert marks.scores[f"test-{cell}"] == 0
    assert f"cell test-{cell} reached the library" in marks.problems
    assert sum(marks.scores.values()) > 0
