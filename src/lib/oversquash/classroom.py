"""What the assignments import: a student's own random numbers, and checks with hints. Marking uses it too."""

from __future__ import annotations

import ast
import builtins
import random
import sys
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from itertools import combinations
from numbers import Real
from types import ModuleType
from typing import TYPE_CHECKING, NoReturn

import numpy as np

if TYPE_CHECKING:
    import networkx as nx


def student_random(student: str, topic: str) -> random.Random:
    """Return random numbers that depend only on a student's ID and a topic, on every machine.

    Parameters
    ----------
    student : str
        The student's ID. Letter case, and spaces around it, make no difference.
    topic : str
        Any text. Each topic has numbers of its own.

    Returns
    -------
    random.Random
        A new generator, at the start of its sequence.

    See Also
    --------
    oversquash.classroom.random_graph : Draw a graph from it.

    Notes
    -----
    The :doc:`assignments </book/assignments/index>` use it to give each student a different problem.

    Examples
    --------
    >>> from oversquash.classroom import student_random
    >>> student_random("ab123", "graph").random() == student_random(" AB123", "graph").random()
    True
    """
    if not isinstance(student, str) or not student.strip():
        raise ValueError(f'A student ID is text in quotes, such as "ab123", not {student!r}.')
    return random.Random(f"{topic}:{student.strip().casefold()}")


def random_graph(nodes: int, density: float, rng: random.Random) -> nx.Graph:
    """Join each pair of nodes at random.

    Unlike NetworkX's generators, this gives the same graph with every version of NetworkX.

    Parameters
    ----------
    nodes : int
        The number of nodes, which are 0, 1 and so on.
    density : float
        The chance that a pair is joined.
    rng : random.Random
        The source of the random numbers.

    Returns
    -------
    networkx.Graph
        The graph, which need not be connected.

    See Also
    --------
    oversquash.classroom.student_random : A student's own random numbers.

    Notes
    -----
    The :doc:`assignments </book/assignments/index>` use it to give each student a different graph.

    Examples
    --------
    >>> from oversquash.classroom import random_graph, student_random
    >>> print(random_graph(8, 0.4, student_random("ab123", "graph")))
    Graph with 8 nodes and 11 edges
    """
    import networkx as nx

    graph = nx.empty_graph(nodes)
    graph.add_edges_from(pair for pair in combinations(range(nodes), 2) if rng.random() < density)
    return graph


def _equal(got: object, expected: object) -> bool:
    same = got == expected
    return isinstance(same, bool | np.bool_) and bool(same)  # an array is not equal to one number


def _close(got: object, expected: object, tolerance: float) -> bool:
    values, wanted = np.asarray(got, dtype=object), np.asarray(expected, dtype=float)
    if values.shape != wanted.shape or not all(isinstance(value, Real) for value in values.flat):
        return False
    return bool(np.allclose(values.astype(float), wanted, rtol=tolerance, atol=tolerance))


def check(got: object, expected: object, hint: str, *, tolerance: float | None = None) -> None:
    """Raise an error that gives a hint, unless an answer is as expected.

    Parameters
    ----------
    got : object
        The student's answer.
    expected : object
        The right answer.
    hint : str
        What to say if the two differ.
    tolerance : float, optional
        Without one, the two must be equal. With one they are numbers or arrays of one shape, and may differ
        by ``tolerance * (1 + abs(expected))``.

    Raises
    ------
    AssertionError
        With the hint and both values, if they differ.

    See Also
    --------
    oversquash.classroom.HiddenTests : Run the checks that a student does not see.

    Notes
    -----
    The :doc:`assignments </book/assignments/index>` use it to give students hints.

    Examples
    --------
    >>> from oversquash.classroom import check
    >>> check(0.1 + 0.2, 0.3, "Add them.", tolerance=1e-9)
    >>> check(6, 3, "Is each triangle counted twice?")
    Traceback (most recent call last):
    AssertionError: Is each triangle counted twice?
    Expected 3, but got 6.
    """
    __tracebackhide__ = True
    if not (_equal(got, expected) if tolerance is None else _close(got, expected, tolerance)):
        raise AssertionError(f"{hint}\nExpected {expected!r}, but got {got!r}.")


class HiddenTests:
    """A namespace of their own for a notebook's hidden tests, for marking.

    A student cannot see which names those tests use, and may have a helper ``_edges`` or a variable ``max``.
    So a name keeps the first meaning that it had, unless a block of tests asks for the notebook's.

    Attributes
    ----------
    namespace : dict
        The names that the tests see.

    See Also
    --------
    oversquash.classroom.close_library : Keep the library's answers from earning marks.

    Notes
    -----
    :doc:`For instructors </book/instructors>` explains how submissions are marked.

    Examples
    --------
    A later block sees what an earlier one defined.

    >>> from oversquash.classroom import HiddenTests
    >>> tests = HiddenTests()
    >>> tests.run("_passed = [True, True, False, True]", refresh=[])
    >>> tests.run("sum(_passed) / len(_passed)", refresh=[])
    0.75
    """

    def __init__(self) -> None:
        self.namespace: dict[str, object] = {}

    def run(self, code: str, refresh: list[str]) -> object:
        """Run a block of tests.

        Parameters
        ----------
        code : str
            The tests, as Python.
        refresh : list of str
            Names to take afresh from the notebook, even if they already have a meaning.

        Returns
        -------
        object
            The value of the block's last line, which nbgrader takes as partial credit, or ``None`` if that is
            not an expression.
        """
        for name, value in vars(sys.modules["__main__"]).items():
            has_a_meaning = name in self.namespace or hasattr(builtins, name)
            if name in refresh or not has_a_meaning:
                self.namespace[name] = value
        block = ast.parse(code)
        last: ast.expr = ast.parse("None", mode="eval").body
        if block.body and isinstance(block.body[-1], ast.Expr):
            last = block.body[-1].value
            del block.body[-1]
        exec(compile(block, "hidden tests", "exec"), self.namespace)
        return eval(compile(ast.Expression(last), "hidden tests", "eval"), self.namespace)


class LibraryClosed(RuntimeError):
    """An answer used the library while it was being marked.

    See Also
    --------
    oversquash.classroom.close_library : Make every call through the library raise this error.

    Notes
    -----
    :doc:`For instructors </book/instructors>` explains how submissions are marked.

    Examples
    --------
    A hidden test can tell such an answer from one that is merely wrong.

    >>> from oversquash.classroom import LibraryClosed
    >>> def mark(answer):
    ...     try:
    ...         return "right" if answer() == 3 else "wrong"
    ...     except LibraryClosed:
    ...         return "not the student's own"
    >>> mark(lambda: 1 + 2)
    'right'
    """


class _Closed(ModuleType):
    """Stands in for any module or name of the library. It can be imported, but not used."""

    def __init__(self, name: str, given: dict[str, object]) -> None:
        super().__init__(name)
        self._given = given

    def __getattr__(self, name: str) -> object:
        if name.startswith("__"):
            raise AttributeError(name)
        if name in self._given:
            return self._given[name]
        return _Closed(f"{self.__name__}.{name}", self._given)

    def __call__(self, *args: object, **kwargs: object) -> NoReturn:
        raise LibraryClosed(f"{self.__name__} is switched off during marking: an answer must be your own.")

    __getitem__ = __call__


class _ClosedLibrary(MetaPathFinder, Loader):
    def __init__(self, given: dict[str, object]) -> None:
        self.given = given

    def find_spec(self, name: str, *args: object) -> ModuleSpec | None:
        return ModuleSpec(name, self, is_package=True) if name.partition(".")[0] == __package__ else None

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return _Closed(spec.name, self.given)

    def exec_module(self, module: ModuleType) -> None:
        pass


def close_library() -> None:
    """Switch the library off for the rest of this process, so that its answers earn no marks.

    From now on ``import oversquash`` succeeds, but a call through it raises :class:`LibraryClosed`. This
    module stays open, and so do names imported earlier, which lets hidden tests compare with the library.
    Those that have no leading underscore in the notebook can also be imported again. It stops a shortcut. It
    is no defence against someone who sets out to defeat it.

    See Also
    --------
    oversquash.classroom.HiddenTests : Run the tests that compare with the library.

    Notes
    -----
    :doc:`For instructors </book/instructors>` explains how submissions are marked.

    Examples
    --------
    It cannot be undone, so this example runs in a Python of its own.

    >>> import subprocess, sys
    >>> program = '''
    ... from oversquash.classroom import close_library
    ... close_library()
    ... import oversquash as osq
    ... osq.edge_curvature([(0, 1)])
    ... '''
    >>> done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    >>> "oversquash.edge_curvature is switched off during marking" in done.stderr
    True
    """
    notebook = vars(sys.modules["__main__"])
    given = {name: value for name, value in notebook.items() if not name.startswith("_")}
    given["classroom"] = sys.modules[__name__]
    for name in list(sys.modules):
        if name.partition(".")[0] == __package__ and name != __name__:
            del sys.modules[name]
    sys.meta_path.insert(0, _ClosedLibrary(given))
