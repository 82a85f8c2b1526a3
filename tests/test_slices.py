"""Long work is done in slices, which change no result."""

import io
import signal
import sys
import threading
from functools import partial
from importlib import import_module

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import oversquash as osq
from oversquash import _slices, diagnostics
from oversquash.diagnostics import dense, quadruples
from oversquash.rewiring._kernels import flow
from support import run_python

GRAPH = osq.as_graph(nx.connected_watts_strogatz_graph(120, 4, 0.2, seed=0))
WORK = {
    **{name: lambda name=name: osq.edge_curvature(GRAPH, name).values for name in (*osq.MEASURES, "ORC")},
    "hyperbolicity": lambda: repr(diagnostics.hyperbolicity(GRAPH)),
    "distances": lambda: diagnostics.four_point_sample(GRAPH, 50),
    "sectional curvature": lambda: diagnostics.sectional_curvature(GRAPH).to_numpy(),
    "resistance": lambda: diagnostics.effective_resistance(GRAPH, GRAPH.labelled_edges()).round(10),
    "power iteration": lambda: osq.fosr(GRAPH, steps=3).trace.to_csv(),
}


class Terminal(io.StringIO):
    def isatty(self):
        return True


def slice_finely(monkeypatch):
    for module in (_slices, quadruples, flow):
        monkeypatch.setattr(module, "SLICE_STEPS", 100)
    monkeypatch.setattr(_slices, "PROGRESS_DELAY", 0)


@given(st.lists(st.integers(0, 3 * _slices.SLICE_STEPS)), st.integers(1, 9))
def test_slices_cover_every_item_once_and_are_short(costs, least):
    parts = list(_slices.slices(np.array(costs), "test", "item", least=least))
    assert [item for part in parts for item in range(len(costs))[part]] == list(range(len(costs)))
    assert all(len(costs[part]) == 1 or sum(costs[part]) <= 2 * _slices.SLICE_STEPS for part in parts)


@pytest.mark.parametrize("name", WORK)
def test_long_work_shows_a_bar_and_gives_the_same_result(name, monkeypatch):
    whole = WORK[name]()
    slice_finely(monkeypatch)
    monkeypatch.delenv("TQDM_DISABLE", raising=False)
    monkeypatch.setattr(sys, "stderr", Terminal())
    np.testing.assert_array_equal(WORK[name](), whole)
    assert f"{name}: " in sys.stderr.getvalue()


@pytest.mark.parametrize(("stream", "disabled"), [(io.StringIO, ""), (Terminal, "1")])
def test_there_is_no_bar_in_a_log_or_when_it_is_switched_off(stream, disabled, monkeypatch):
    slice_finely(monkeypatch)
    monkeypatch.setenv("TQDM_DISABLE", disabled)
    monkeypatch.setattr(sys, "stderr", stream())
    WORK["ORC"]()
    assert sys.stderr.getvalue() == ""


def test_short_work_does_not_import_the_bar():
    code = "import sys, oversquash as osq; osq.edge_curvature([(0, 1)], 'ORC'); print('tqdm' in sys.modules)"
    assert run_python(code).strip() == "False"


@pytest.mark.filterwarnings("ignore:.* stopped after")
@pytest.mark.parametrize(("method", "options"), [("SDRF", {"removal_bound": 0}), ("aware", {})])
def test_sdrf_may_pause_within_a_step(method, options, monkeypatch):
    G = nx.barabasi_albert_graph(150, 3, seed=0)
    whole = osq.rewire(G, method, steps=300, tau=2, **options).trace
    slice_finely(monkeypatch)
    assert len(whole) and osq.rewire(G, method, steps=300, tau=2, **options).trace.equals(whole)


def test_after_ctrl_c_no_thread_takes_another_slice(request):
    # A job that a script starts in the background ignores the signal.
    request.addfinalizer(partial(signal.signal, signal.SIGINT, signal.getsignal(signal.SIGINT)))
    signal.signal(signal.SIGINT, signal.default_int_handler)
    interrupted, taken = threading.Event(), []

    def work(parts):
        for part in parts:
            taken.append(part)
            if threading.current_thread() is threading.main_thread():
                threading.Timer(0.2, interrupted.set).start()
                signal.raise_signal(signal.SIGINT)
            interrupted.wait()

    with pytest.raises(KeyboardInterrupt):
        _slices.share_slices(work, np.full(10_000, _slices.SLICE_STEPS), "test", "item", threaded=True)
    assert 0 < len(taken) < 10_000


def test_a_large_matrix_is_inverted_block_by_block(monkeypatch):
    whole, edges = diagnostics.edge_resistance(GRAPH).resistance, osq.gtr(GRAPH, steps=5).trace
    monkeypatch.setattr(dense, "ONE_CALL_NODES", 0)
    monkeypatch.setattr(import_module("oversquash.rewiring.gtr"), "ONE_CALL_NODES", 0)
    slice_finely(monkeypatch)
    np.testing.assert_allclose(diagnostics.edge_resistance(GRAPH).resistance, whole)
    np.testing.assert_allclose(osq.gtr(GRAPH, steps=5).trace.score, edges.score)


def test_one_costly_item_does_not_leave_the_others_in_one_slice():
    costs = np.ones(800)
    costs[0] = 1e9
    parts = list(_slices.slices(costs, "test", "item", least=8))
    assert max(part.stop - part.start for part in parts) == 100
