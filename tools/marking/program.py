"""The code that marking runs: the student's, in the student's order, with our cells as we wrote them."""

import ast
import re
from symtable import symtable
from typing import NamedTuple

from IPython.core.inputtransformer2 import TransformerManager
from nbformat import NotebookNode
from nbgrader.utils import is_locked

from marking.cells import Placed, is_test, label

HIDDEN_TESTS = re.compile(r"(?ms)^#+ BEGIN HIDDEN TESTS.*?END HIDDEN TESTS")
INSTALL = re.compile(r"get_ipython\(\)\.(run_line_magic\('(pip|conda|uv)'|system\('.*\binstall\b)")


class Step(NamedTuple):
    """Code that runs as one piece, and the cell of ours that it belongs to, if any."""

    code: str
    cell: NotebookNode | None
    by_student: bool

    @property
    def where(self) -> str:
        return "an added cell" if self.cell is None else f"cell {label(self.cell)}"

    @property
    def earns_points(self) -> bool:
        return not self.by_student and self.cell is not None and is_test(self.cell)


def statements(cell: NotebookNode | None) -> list[str]:
    """Split a code cell into its statements, leaving out those that install packages.

    They run one by one. So a line that works only for the student, since it calls the library or Colab,
    does not take the definitions below it along.
    """
    if cell is None or cell.cell_type != "code":
        return []
    return _split(cell.source)


def _split(code: str) -> list[str]:
    try:
        tree = ast.parse(TransformerManager().transform_cell(code))
    except (SyntaxError, ValueError):
        return [code]  # the kernel will name the error
    parts = [ast.unparse(node) for node in tree.body]
    return [part for part in parts if not INSTALL.match(part)]


def student_ids(notebook: NotebookNode) -> list[str]:
    """Return the texts that are assigned to ``STUDENT``, in order, without running anything."""
    found = []
    for cell in notebook.cells:
        for statement in statements(cell):
            assignment = re.fullmatch(r"STUDENT(?:: \w+)? = (.*)", statement)
            if assignment is None:
                continue
            try:
                found.append(str(ast.literal_eval(assignment[1])).strip())
            except (SyntaxError, ValueError):
                found.append("")
    return found


def _with_hidden_tests_apart(code: str) -> str:
    return HIDDEN_TESTS.sub(lambda block: f"_hidden_tests.run({block[0]!r})", code)


def _start(source: NotebookNode) -> Step:
    """Return the step that gives the hidden tests a namespace, and tells it which names our cells define."""
    defined = set()
    for cell in source.cells:
        if cell.cell_type == "code" and cell is not _setup(source):
            visible = TransformerManager().transform_cell(HIDDEN_TESTS.sub("", cell.source))
            symbols = symtable(visible, "cell", "exec").get_symbols()
            defined |= {symbol.get_name() for symbol in symbols if symbol.is_local()}
    code = f"import oversquash.classroom as _classroom\n_hidden_tests = _classroom.HiddenTests({defined!r})"
    return Step(code, None, by_student=False)


def _setup(source: NotebookNode) -> NotebookNode | None:
    """Return our first code cell, unless it is an answer."""
    first = next((cell for cell in source.cells if cell.cell_type == "code"), None)
    return first if first is not None and is_locked(first) else None


def _locked_steps(place: Placed) -> list[Step]:
    """Return our cell, between what the student has put above its first statement and anywhere below."""
    given = _split(place.released)
    above: list[Step] = []
    below: list[Step] = []
    additions = above
    for statement in statements(place.theirs):
        if statement in given:
            additions = below
        else:
            additions.append(Step(statement, place.ours, by_student=True))
    ours = Step(_with_hidden_tests_apart(place.ours.source), place.ours, by_student=False)
    return [*above, ours, *below]


def program(source: NotebookNode, places: list[Placed]) -> list[Step]:
    """Return the steps to run, up to the last test. With no test, nothing runs."""
    steps = []
    for place in places:
        if place.ours is not None and place.ours.cell_type == "code" and is_locked(place.ours):
            steps += _locked_steps(place)
        else:
            steps += [Step(code, place.ours, by_student=True) for code in statements(place.theirs)]

    # Our first cell switches the library off, so nothing may run before it.
    steps.sort(key=lambda step: step.by_student or step.cell is not _setup(source))

    while steps and not steps[-1].earns_points:
        steps.pop()
    return [_start(source), *steps] if steps else []
