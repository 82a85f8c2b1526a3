"""The commands for instructors, on a small private assignment and on submissions that go wrong."""

import base64
import csv
import zipfile
from fractions import Fraction

import nbformat
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

import grade
from assignments import build, released_version
from marking.cells import align, label
from marking.program import program, student_ids
from marking.submission import mark
from marking.writing import collect
from oversquash.classroom import check, random_graph, student_random


def cell(make, source, name, points=None, solution=False):
    flags = {"grade": points is not None, "solution": solution, "locked": not solution, "schema_version": 3}
    marker = {"grade_id": name, **flags} | ({} if points is None else {"points": points})
    return make(source, metadata={"nbgrader": marker, "history": "a secret"})


def question(name, factor, points):
    answer = f"def {name}(x):\n    ### BEGIN SOLUTION\n    return {factor} * x\n    ### END SOLUTION"
    hidden = f"### BEGIN HIDDEN TESTS\nassert {name}(7) == {7 * factor}, 'Try 7.'\n### END HIDDEN TESTS"
    test = cell(new_code_cell, f"assert {name}(0) == 0\n{hidden}", f"test-{name}", points)
    return [cell(new_code_cell, answer, name, solution=True), test]


SOURCE = new_notebook(
    cells=[
        new_markdown_cell("# Multiples"),
        cell(
            new_code_cell, '### BEGIN SOLUTION\nSTUDENT = "your ID"\n### END SOLUTION', "student", None, True
        ),
        *question("double", 2, 1),
        *question("triple", 3, 2),
        new_markdown_cell("## Why\n\nSay why they work."),
        cell(new_markdown_cell, "Because of a secret.", "why", 4, solution=True),
        new_markdown_cell("That is all."),
    ],
    metadata={"widgets": {"state": "a secret"}},
)
RELEASED = released_version(SOURCE)
PICTURE = b"\x89PNG, and so on"
ENCODED = base64.b64encode(PICTURE).decode()
DOUBLE, TRIPLE = "def double(x): return x + x", "def triple(x): return 3 * x"
FORMULA = '=HYPERLINK("x","y"),\nand a second line: δ'
# What each student changed in a right answer, their score, and the problem that must be reported.
CASES = {
    "right": ({"why": FORMULA}, 3, ""),
    "wrong": ({"double": "def double(x): return x * x", "test-double": "pass"}, 2, "differs from ours"),
    "imports": (
        {
            "double": "def double(x): return mul(2, x)",
            "test-double": "from operator import mul\nassert double(0) == 0",
        },
        3,
        "cell test-double differs from ours",
    ),
    "colab": ({"double": f"%pip install x\nfrom google.colab import drive\n{DOUBLE}"}, 3, ""),
    "timed": ({"double": f"%%time\n{DOUBLE}"}, 3, ""),
    "pasted": ({"why": f"![](data:image/png;base64,{ENCODED})"}, 3, "why has a picture"),
    "named": ({"student": 'name, mine = "Ann", "cd456"\nSTUDENT = mine'}, 3, ""),
    "silent": ({"why": "YOUR ANSWER HERE"}, 3, "no answer was found for why"),
    "late": (
        {"double": "def double(x): return x", "triple": f"{DOUBLE}\n{TRIPLE}"},
        2,
        "double is defined again",
    ),
    "two IDs": ({"triple": f"{TRIPLE}\nSTUDENT = 'a friend'"}, 3, "STUDENT is given more than one value"),
    "warns": ({"double": "import sys\ndef double(x): print(x, file=sys.stderr); return 2 * x"}, 3, ""),
    "syntax": ({"double": "def double(x) return"}, 2, ""),
    "asks": ({"double": "input()"}, 2, ""),
    "hangs": (
        {"double": "def double(x):\n    while True: pass"},
        2,
        "cell test-double did not finish in 3 s",
    ),
    "crashes": ({"double": "import os; os._exit(1)"}, 2, "cell double crashed Python"),
    "exits": ({"double": "exit()"}, 2, "cell double ended Python"),
    "deleted": ({"double": None, "test-double": None}, 2, "cell double is missing"),
    "nameless": ({"student": 'STUDENT = "your ID"'}, 3, "no student ID"),
    "copied": ({"student": 'STUDENT = " EXITS"'}, 3, "another file has the same student ID"),
}
RENAMED = ["a.ipynb.json", "b.ipynb.txt", "C.IPYNB", ".d.ipynb", "no suffix"]
UNREADABLE = [
    "another.ipynb",
    "cut.ipynb",
    "binary.ipynb",
    "list.ipynb",
    "empty.ipynb",
    "notes.docx",
    "packed.zip",
]


def submission(student, changes):
    notebook = released_version(SOURCE)
    answers = {"student": f"STUDENT = {student!r}", "double": DOUBLE, "triple": TRIPLE, "why": "So."}
    answers |= changes
    for each in notebook.cells:
        each.source = answers.get(label(each), each.source)
    notebook.cells = [each for each in notebook.cells if each.source is not None]
    return notebook


@pytest.fixture(scope="module")
def private(tmp_path_factory):
    folder = tmp_path_factory.mktemp("my course")
    (folder / "source").mkdir()
    nbformat.write(SOURCE, folder / "source" / "multiples.ipynb")
    return folder


@pytest.fixture(scope="module")
def gradebook(private):
    folder = private / "handed in"
    (folder / ".ipynb_checkpoints").mkdir(parents=True)
    for name, (changes, _, _) in CASES.items():
        (folder / name).mkdir()
        student = "=right" if name == "right" else name
        nbformat.write(submission(student, changes), folder / name / "multiples.ipynb")
    nbformat.write(SOURCE, folder / ".ipynb_checkpoints" / "old.ipynb")
    nbformat.write(new_notebook(cells=[new_code_cell(DOUBLE)]), folder / "another.ipynb")
    (folder / "cut.ipynb").write_text(nbformat.writes(SOURCE)[:200])
    (folder / "binary.ipynb").write_bytes(b"%PDF\xff\x00")
    (folder / "list.ipynb").write_text("[]")
    (folder / "empty.ipynb").touch()
    (folder / "notes.docx").write_text("My answers")
    (folder / ".DS_Store").touch()
    with zipfile.ZipFile(folder / "packed.zip", "w") as archive:
        archive.write(folder / "right" / "multiples.ipynb", "multiples.ipynb")
    for name in RENAMED:
        (folder / name).write_text(nbformat.writes(submission(name, {})), encoding="utf-8-sig")
    grade.main(["multiples", str(folder), "--private", str(private), "--timeout", "3", "--jobs", "2"])
    with (folder / "multiples.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row["file"].removesuffix("/multiples.ipynb"): row for row in csv.DictReader(file)}


@pytest.mark.parametrize("name", CASES)
def test_each_submission_keeps_the_marks_that_it_earned(name, gradebook):
    _, score, problem = CASES[name]
    row = gradebook[name]
    assert (float(row["score"]), row["out_of"], row["left_to_mark"]) == (score, "3", "4")
    assert problem in row["problems"] if problem else row["problems"] == ""


@pytest.mark.parametrize("name", UNREADABLE)
def test_a_file_that_cannot_be_marked_is_reported_and_has_no_score(name, gradebook):
    row = gradebook[name]
    assert row["score"] == "" and "not marked" in row["problems"]


def test_every_file_has_a_row_and_a_notebook_is_marked_under_any_name(gradebook):
    assert gradebook.keys() == {*CASES, *RENAMED, *UNREADABLE}
    assert {(gradebook[name]["score"], gradebook[name]["problems"]) for name in RENAMED} == {("3.0", "")}


def test_a_picture_is_saved_beside_the_marks_and_is_no_submission_next_time(gradebook, private):
    folder = private / "handed in"
    (picture,) = (folder / "multiples-pictures").iterdir()
    assert picture.read_bytes() == PICTURE
    assert gradebook["pasted"]["why (4 points)"] == f"![]({picture.name})"
    assert len(grade.submissions(folder, [folder / "multiples.csv"])) == len(gradebook)


def writing_of(notebook):
    return collect(RELEASED, align(SOURCE, RELEASED, notebook))


@pytest.mark.parametrize("make", [new_markdown_cell, new_code_cell, nbformat.v4.new_raw_cell])
@pytest.mark.parametrize("position", [-2, -1], ids=["above", "below"])
def test_an_answer_in_a_cell_beside_ours_reaches_the_marker(make, position):
    notebook = submission("a", {"why": "YOUR ANSWER HERE"})
    notebook.cells.insert(position, make("# They distribute."))
    writing = writing_of(notebook)
    assert (writing.answers, writing.problems) == ({"why": "# They distribute."}, [])


def test_an_answer_typed_into_the_question_or_into_a_copy_reaches_the_marker():
    notebook = submission("a", {"why": "Second."})
    notebook.cells[-3].source += " First."
    notebook.cells.insert(-1, nbformat.from_dict(notebook.cells[-2] | {"source": "Third."}))
    assert writing_of(notebook).answers == {"why": "First.\n\nSecond.\n\nThird."}


def test_comments_and_pictures_in_added_code_cells_reach_the_marker():
    notebook = submission("a", {})
    photo = new_code_cell("Image('sheet.png')")
    photo.outputs = [nbformat.v4.new_output("display_data", {"image/png": ENCODED})]
    notebook.cells[2:2] = [new_code_cell("# See my sheet."), photo, new_code_cell("%%markdown\nAs above.")]
    writing = writing_of(notebook)
    (name,) = writing.pictures
    assert writing.other == f"# See my sheet.\n\n![]({name})\n\n%%markdown\nAs above."


def test_an_attached_picture_is_kept_unless_it_could_hold_a_script():
    notebook = submission("a", {"why": "![a](attachment:a.png) ![b](attachment:b.svg)"})
    notebook.cells[-2].attachments = {"a.png": {"image/png": ENCODED}, "b.svg": {"image/svg+xml": ENCODED}}
    writing = writing_of(notebook)
    (name,) = writing.pictures
    assert writing.answers["why"] == f"![a]({name}) ![b](see the notebook)"
    assert writing.problems == ["why has a picture"]


@given(st.data())
def test_text_reaches_the_marker_wherever_it_is_put(data):
    notebook = submission("a", {})
    for note in ("one", "two", "three"):
        position = data.draw(st.integers(0, len(notebook.cells) - 1))
        if notebook.cells[position].cell_type == "markdown" and data.draw(st.booleans()):
            notebook.cells[position].source += f"\n{note}"
        else:
            notebook.cells.insert(position, new_markdown_cell(note))
    writing = writing_of(notebook)
    assert sorted(f"{writing.answers.get('why', '')} {writing.other}".split()) == [
        "So.",
        "one",
        "three",
        "two",
    ]
    assert bool(writing.other) == bool(writing.problems)


def test_cells_that_have_lost_their_labels_are_known_by_their_ids(tmp_path):
    notebook = submission("a", {})
    for each in notebook.cells:
        each.metadata = {}
    nbformat.write(notebook, tmp_path / "stripped.ipynb")
    marks = mark(SOURCE, tmp_path / "stripped.ipynb")
    assert (marks.scores, marks.problems) == ({"test-double": 1, "test-triple": 2}, [])


def test_a_hidden_test_may_give_partial_credit(tmp_path):
    hidden = "### BEGIN HIDDEN TESTS\nhalf = 0.5\nhalf\n### END HIDDEN TESTS"
    source = new_notebook(cells=[cell(new_code_cell, hidden, "test-half", 1)])
    nbformat.write(released_version(source), tmp_path / "half.ipynb")
    assert mark(source, tmp_path / "half.ipynb").scores == {"test-half": 0.5}


def test_a_students_text_stays_text(gradebook):
    assert (gradebook["right"]["student"], gradebook["right"]["why (4 points)"]) == ("'=right", f"'{FORMULA}")


def test_feedback_gives_the_hint_of_the_failed_check(gradebook):
    assert gradebook["wrong"]["feedback"] == "test-double: Try 7."


@pytest.mark.usefixtures("gradebook")
@pytest.mark.parametrize(
    ("assignment", "folder", "message"),
    [
        ("multiples", "handed in", "may hold your own marks"),
        ("multiple", "handed in", "Choose one of: multiples"),
        ("multiples", "nowhere", "no file to mark"),
    ],
)
def test_the_command_says_what_is_wrong(assignment, folder, message, private, capsys):
    with pytest.raises(SystemExit):
        grade.main([assignment, str(private / folder), "--private", str(private)])
    assert message in capsys.readouterr().err


def test_a_private_assignment_is_released_inside_its_own_folder(private):
    assert build(private) == [private / "release" / "multiples.ipynb"]
    text = (private / "release" / "multiples.ipynb").read_text()
    assert "%pip install" in text and "YOUR CODE HERE" in text
    steps = program(SOURCE, align(SOURCE, RELEASED, nbformat.reads(text, 4)))
    assert not [step for step in steps if "pip" in step.code]  # marking installs nothing
    assert not [secret for secret in ("secret", "2 * x", "Try 7") if secret in text]


@given(st.data())
def test_however_the_cells_are_mangled_each_test_runs_once_and_their_code_in_their_order(data):
    theirs = submission("a", {"test-double": "pass", "test-triple": "pass"}).cells
    extra = [new_code_cell("helper = 1"), new_code_cell("other = 2", metadata={"nbgrader": None})]
    drawn = [theirs[2], *data.draw(st.lists(st.sampled_from(theirs + extra), max_size=12))]
    cells = [nbformat.from_dict(each) for each in [*data.draw(st.permutations(drawn)), RELEASED.cells[5]]]
    steps = program(SOURCE, align(SOURCE, RELEASED, nbformat.from_dict({"cells": cells})))
    tests = [step for step in steps if step.earns_points]
    assert sorted(label(step.cell) for step in tests) == ["test-double", "test-triple"]
    assert all("Try 7." in step.code for step in tests)
    written = [each.source.split() for each in cells[:-1] if each.cell_type == "code"]
    assert [step.code.split() for step in steps if step.by_student] == written


@given(st.text().filter(str.strip))
def test_any_id_is_read_back_and_seeds_alike_in_any_case(student):
    assert student_ids(submission(student, {})) == [student.strip()]
    assert student_random(f" {student.casefold()}", "a").random() == student_random(student, "a").random()


def test_a_students_graph_never_changes():
    """Answers worked out on paper depend on it, so a new release must draw the same one."""
    assert list(random_graph(4, 0.5, student_random("ab123", "graph")).edges) == [
        (0, 1),
        (0, 2),
        (1, 2),
        (2, 3),
    ]


@pytest.mark.parametrize(
    ("got", "expected", "tolerance"),
    [
        (None, 0, 0.1),
        ("1", 1, 0.1),
        (float("nan"), 1, 0.1),
        ([1, 1], 1, 0.1),
        (1, [1, 1], 0.1),
        (np.ones(2), 1, None),
        (np.array([]), 1, None),
        (0.1, Fraction(1, 10), None),
    ],
)
def test_a_check_is_not_passed_by_accident(got, expected, tolerance):
    with pytest.raises(AssertionError, match="A hint"):
        check(got, expected, "A hint.", tolerance=tolerance)
