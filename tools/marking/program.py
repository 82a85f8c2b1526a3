"""The code that marking runs: the student's, in the student's order, with our cells as we wrote them."""

import ast
import re
from symtable import symtable
from typing import NamedTuple

from IPython.core.inputtransformer2 import TransformerManager
from nbformat import NotebookNode
from nbgrader.utils import is_locked, is_solution

from marking.cells import Placed, is_test, is_ungraded, label

HIDDEN_TESTS = re.compile(r"(?ms)^#+ BEGIN HIDDEN TESTS.*?END HIDDEN TESTS")
WRAPPING_MAGIC = re.compile(r"\A\s*%%(time|capture)\b.*")
START = "import oversquash.classroom as _classroom\n_hidden_tests = _classroom.HiddenTests()"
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
        tree = ast.parse(TransformerManager().transform_cell(WRAPPING_MAGIC.sub("", code)))
    except (SyntaxError, ValueError):
        return [code]  # the kernel will name the error
    parts = [ast.unparse(node) for node in tree.body]
    return [part for part in parts if not INSTALL.match(part)]


def _assignments(statement: str) -> list[tuple[ast.expr, ast.expr]]:
    """Return the targets and the values of an assignment, or nothing for any other statement."""
    try:
        node = ast.parse(statement).body[0]
    except (SyntaxError, ValueError):
        return []
    match node:
        case ast.Assign(targets=[ast.Tuple(targets)], value=ast.Tuple(values)):
            return list(zip(targets, values, strict=False))
        case ast.Assign(targets=targets, value=value):
            return [(target, value) for target in targets]
        case ast.AnnAssign(target=target, value=value) if value is not None:
            return [(target, value)]
    return []


def student_ids(notebook: NotebookNode) -> list[str]:
    """Return the texts that are assigned to ``STUDENT``, in order, without running anything."""
    texts: dict[str, str] = {}
    found = []
    for cell in notebook.cells:
        for statement in statements(cell):
            for target, value in _assignments(statement):
                text = (
                    str(value.value) if isinstance(value, ast.Constant) else texts.get(ast.unparse(value), "")
                )
                texts[ast.unparse(target)] = text
                if ast.unparse(target) == "STUDENT":
                    found.append(text.strip())
    return found


def _functions(cell: NotebookNode | None) -> set[str]:
    definitions = [re.match(r"def (\w+)", statement) for statement in statements(cell)]
    return {definition[1] for definition in definitions if definition}


def redefined(places: list[Placed]) -> list[str]:
    """Name the answers that the student defines again below their test, too late for it."""
    waiting: set[str] = set()
    tested: set[str] = set()
    late: set[str] = set()
    for ours, theirs, _ in places:
        late |= _functions(theirs) & tested
        if ours is not None and is_solution(ours):
            waiting |= _functions(ours)
        if ours is not None and is_test(ours):
            tested |= waiting
    return sorted(late)


def _names_defined(cell: NotebookNode) -> set[str]:
    visible = TransformerManager().transform_cell(HIDDEN_TESTS.sub("", cell.source))
    symbols = symtable(visible, "cell", "exec").get_symbols()
    return {symbol.get_name() for symbol in symbols if symbol.is_local()}


def _our_code(cell: NotebookNode, answers: set[str]) -> str:
    """Return a locked cell with its hidden tests set apart. They see the answers and our own names."""
    if is_ungraded(cell):
        return cell.source
    refresh = sorted(answers | _names_defined(cell))
    code = HIDDEN_TESTS.sub(lambda block: f"_hidden_tests.run({block[0]!r}, {refresh})", cell.source)
    return code if is_test(cell) else f"{code}\n_hidden_tests.run('', {refresh})"


def _locked_steps(place: Placed, code: str) -> list[Step]:
    """Return our code, between what the student has put above its first statement and anywhere below."""
    given = _split(place.released)
    above: list[Step] = []
    below: list[Step] = []
    additions = above
    for statement in statements(place.theirs):
        if statement in given:
            additions = below
        else:
            additions.append(Step(statement, place.ours, by_student=True))
    return [*above, Step(code, place.ours, by_student=False), *below]


def program(source: NotebookNode, places: list[Placed]) -> list[Step]:
    """Return the steps to run, up to the last test. With no test, nothing runs."""
    code_cells = [cell for cell in source.cells if cell.cell_type == "code"]
    answers = {name for cell in code_cells if not is_locked(cell) for name in _names_defined(cell)}
    steps = [Step(START, None, by_student=False)]
    for place in places:
        cell = place.ours
        if cell is None or cell.cell_type != "code" or not is_locked(cell):
            steps += [Step(code, cell, by_student=True) for code in statements(place.theirs)]
        elif cell is code_cells[0] and not is_test(cell):
            # It switches the library off, so it runs first. What students see of it also runs in its place.
            steps.insert(1, Step(_our_code(cell, answers), cell, by_student=False))
            steps += _locked_steps(place, place.released)
        else:
            steps += _locked_steps(place, _our_code(cell, answers))
    while steps and not steps[-1].earns_points:
        steps.pop()
    return steps
