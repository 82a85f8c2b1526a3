"""Each public object's example, run as a reader would paste it.

An example that needs the benchmark files ends those lines with `# doctest: +SKIP`, so that a plain run of
doctest downloads nothing. Here they do run, under the `data` marker.
"""

import doctest
import inspect
import socket

import matplotlib
import matplotlib.pyplot as plt
import pytest

from api import public_objects

OBJECTS = public_objects()


def statements(name):
    return doctest.DocTestParser().get_examples(inspect.cleandoc(OBJECTS[name].__doc__ or ""))


def case(name):
    needs_data = any(doctest.SKIP in statement.options for statement in statements(name))
    return pytest.param(name, id=name, marks=[pytest.mark.data] if needs_data else [])


@pytest.fixture
def bare_machine(request, tmp_path, monkeypatch):
    """An empty folder, no network, no benchmark files unless the test is marked, and no window."""

    def refuse(*_):
        raise AssertionError("An example must not use the network.")

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(socket.socket, "connect", refuse)
    if not request.node.get_closest_marker("data"):
        monkeypatch.setenv("OVERSQUASH_DATA", str(tmp_path / "no-data"))
    plt.switch_backend("agg")
    with matplotlib.rc_context():
        yield
    plt.close("all")


@pytest.mark.parametrize("name", [case(name) for name in OBJECTS])
def test_the_example_runs_as_pasted(name, bare_machine):
    example = statements(name)
    assert example, f"{name} has no example."
    for statement in example:
        statement.options.pop(doctest.SKIP, None)
    pasted = doctest.DocTest(example, {"__name__": "__main__"}, name, None, None, None)
    report = []
    runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    assert runner.run(pasted, out=report.append).failed == 0, "".join(report)
