"""Checks of the kernels. test_cuda.py runs them on a GPU, or else on tiny inputs in Numba's simulator.

tools/gpu.py also runs those with "small" in their names under compute-sanitizer.
"""

import pickle
from functools import partial

import networkx as nx
import numba
import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import example, given, settings
from hypothesis import strategies as st
from numba import cuda
from scipy.stats import ttest_rel
from torch_geometric import EdgeIndex
from torch_geometric.data import Data

import oversquash as osq
import simulator
from oversquash import _cuda
from oversquash.curvature import reference
from oversquash.curvature._kernels import counting
from oversquash.curvature._kernels import cuda as gpu_curvature
from oversquash.curvature.measures import MEASURE_TABLE
from oversquash.datasets import PAPER_BENCHMARKS, planted_partition, sample_graph
from oversquash.training._cuda import launch as gpu_training
from oversquash.training.inputs import task_and_graph
from oversquash.training.protocol import Job, Options, initial_weights, scramble
from oversquash.training.train import train_jobs
from support import graphs
from test_training import TASKS, assert_same

SIMULATED = numba.config.ENABLE_CUDASIM
pytestmark = pytest.mark.filterwarnings("ignore:overflow encountered")

if SIMULATED:  # each thread is a Python thread, so only the tiniest models finish
    TASKS = {
        "nodes": planted_partition(12, 3, degree=2, features=3),
        "graphs": [
            planted_partition(3, 2, features=2, seed=n).update({"y": torch.tensor([n % 2])}) for n in range(5)
        ],
    }
    CASES = [Options((16, 5), 0.01, 0.01, 0, "best", "first", max_epochs=2)]
else:
    WIDTHS = [(64,), (128, 128), (32, 32, 32), (5,), (48, 7, 20)]
    CASES = [Options(hidden, 0.003, 0.01, 0, "last", max_epochs=20) for hidden in WIDTHS]
    CASES += [Options((200, 200), 0.003, 0.01, 0, "last", max_epochs=3)]  # more tiles than threads
    CASES += [Options((16, 16), 0.01, 0.01, 0, *rules, 4) for rules in [("best", "all"), ("last", "first")]]


@pytest.fixture(scope="module", autouse=True)
def watched():
    with pytest.MonkeyPatch.context() as patch:
        if SIMULATED:
            simulator.watch(patch)
        yield


def assert_same_counts(graph, measures=osq.MEASURES):
    for measure in map(MEASURE_TABLE.get, measures):
        with gpu_curvature._gpu(None) as xp:
            counts = gpu_curvature.count(xp, gpu_curvature.upload(xp, graph), measure)[2]
        for ours, theirs in zip(counts, counting.count(graph, measure), strict=True):
            np.testing.assert_array_equal(gpu_curvature._download(ours), theirs, strict=True)


@settings(max_examples=8 if SIMULATED else 100)
@given(graphs(max_nodes=8 if SIMULATED else 20))
@example(sample_graph())
@example(nx.empty_graph(2))
def test_small_graphs_match_the_reference(G):
    for measure in reference.DEFINITIONS:
        curvature = osq.edge_curvature(G, measure, device="cuda")
        assert (curvature.device, len(curvature)) == ("cuda", len(G.edges))
        for edge in G.edges:
            assert curvature.exact(*edge) == reference.DEFINITIONS[measure](G, *edge)
            assert curvature[edge] == float(curvature.exact(*edge))


@pytest.mark.parametrize("short_row", [0, 32], ids=["from both ends", "from one end"])
@pytest.mark.parametrize("seed", range(2))
def test_small_launches_count_as_the_cpu_does(monkeypatch, short_row, seed):
    monkeypatch.setattr(gpu_curvature, "_SHORT_ROW", short_row)
    monkeypatch.setattr(gpu_curvature, "_AT_ONCE", 29 if SIMULATED else 300)
    G = nx.bipartite.random_graph(*((4, 6) if SIMULATED else (20, 50)), 0.7, seed=seed)
    G.add_edges_from([(0, 1), (4, 5), (2, "leaf")])
    assert counting.count(osq.as_graph(G), MEASURE_TABLE["BFc"]).gamma.max() > 1
    assert_same_counts(osq.as_graph(G), ["BFc", "BFc_mod", "AFc_4"])


@settings(max_examples=10 if SIMULATED else 100)
@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), max_size=9), st.sampled_from(range(4)))
def test_a_small_pyg_graph_stays_on_the_gpu(pairs, form):
    arcs = torch.tensor([*pairs, (1, 0)], device=_cuda.TORCH_DEVICE).T  # with loops, repeats and strides
    source = [arcs, arcs.int(), Data(edge_index=arcs, num_nodes=8), EdgeIndex(arcs.contiguous())][form]
    expected, before = osq.edge_curvature(source, "AFc_3", device="cpu"), arcs.clone()
    with pytest.MonkeyPatch.context() as patch:
        patch.delattr(gpu_curvature, "as_graph")
        patch.delattr(gpu_curvature, "_download")
        curvature = osq.edge_curvature(source, "AFc_3", device="cuda")
        ours, theirs = curvature.to_pyg(), expected.to_pyg()
    assert ours.curvature.device == ours.edge_index.device == arcs.device
    assert ours.num_nodes == theirs.num_nodes
    for name in ("edge_index", "curvature"):
        torch.testing.assert_close(ours[name].cpu(), theirs[name], rtol=0, atol=0, equal_nan=True)
    assert torch.equal(arcs, before)
    copy = pickle.loads(pickle.dumps(curvature))
    assert (type(copy), copy.device, copy.to_dict()) == (osq.EdgeCurvature, "cuda", expected.to_dict())


@pytest.mark.parametrize(
    ("arcs", "message"),
    [
        ([[0], [3]], "names node 3"),
        ([[0], [-1]], "names node -1"),
        ([[0.0], [1.0]], "holds integers"),
        ([[0], [1], [2]], "holds integers"),
    ],
)
def test_a_bad_edge_index_never_reaches_a_kernel(arcs, message):
    data = Data(edge_index=torch.tensor(arcs, device=_cuda.TORCH_DEVICE), num_nodes=3)
    with pytest.raises(ValueError, match=message):
        osq.edge_curvature(data, device="cuda")


def on_the_gpu_and(backend, data, options, models):
    task, graph = task_and_graph(data)
    both = [graph, osq.Graph(*graph.edges[::2].T, graph.labels)]
    jobs = [Job(n % 2, split, (models - n // 2,)) for n, split in enumerate(osq.random_splits(data, models))]
    on_gpu = gpu_training.train_jobs(task, both, jobs, options, weights=True)
    return list(on_gpu), list(train_jobs(task, both, jobs, options, backend))


@pytest.mark.parametrize("kind", TASKS)
@pytest.mark.parametrize("options", CASES, ids=lambda options: f"{options.hidden}-{options.select}")
def test_without_dropout_training_matches_pyg(kind, options):
    for ours, theirs in zip(*on_the_gpu_and("pyg", TASKS[kind], options, 2), strict=True):
        assert_same(ours, theirs)


def test_with_the_same_draws_dropout_matches_pyg(monkeypatch):
    task, graph = task_and_graph(TASKS["nodes"])
    options = Options((16, 16), 0.01, 0.01, 0.4, "last", max_epochs=3)
    jobs = [Job(0, osq.random_splits(TASKS["nodes"], 1)[0], (0,))]
    key = initial_weights(task.sizes(options.hidden), (0,))[1]
    keys = (scramble(scramble(key, step), layer) for step in (1, 2, 3) for layer in (0, 1))

    def dropout(x, rate, training):
        if not training:
            return x
        draws = scramble(next(keys), np.arange(x.numel())).reshape(x.shape) / 2.0**64
        return x * torch.from_numpy(draws >= rate) / (1 - rate)

    monkeypatch.setattr(torch.nn.functional, "dropout", dropout)
    (ours,) = gpu_training.train_jobs(task, [graph], jobs, options, weights=True)
    assert_same(ours, *train_jobs(task, [graph], jobs, options, "pyg"))


@pytest.mark.parametrize("kind", TASKS)
def test_small_batches_give_what_one_large_one_does(kind, monkeypatch):
    hidden, epochs = ((16,), 1) if SIMULATED else ((48, 20), 3)
    options = Options(hidden, 0.01, 0.01, 0.5, max_epochs=epochs)
    together = on_the_gpu_and("pyg", TASKS[kind], options, 3)[0]
    monkeypatch.setattr(gpu_training, "_capacity", lambda: (1, 0))
    for ours, theirs in zip(together, on_the_gpu_and("pyg", TASKS[kind], options, 3)[0], strict=True):
        np.testing.assert_equal(tuple(ours), tuple(theirs))


if SIMULATED:

    def faulty(out, fault):
        me, shared = cuda.threadIdx.x, cuda.shared.array(2, numba.int32)
        if fault != 0:
            shared[me] = me
        if fault != 1 and (fault != 2 or me == 0):
            cuda.syncthreads()
        out[me if fault == 3 else cuda.grid(1) - (fault == 4)] = shared[1 - me]

    @pytest.mark.parametrize(
        ("fault", "message"),
        [*enumerate(["before it is written", "between threads", "barriers", "between blocks", "negative"])],
    )
    def test_the_simulator_is_watched(fault, message):
        _cuda.launch(_cuda.kernel(faulty), 2, 2, np.zeros(4), -1)
        with pytest.raises(AssertionError, match=message):
            _cuda.launch(_cuda.kernel(faulty), 2, 2, np.zeros(4), fault)

else:

    @pytest.mark.data
    @pytest.mark.parametrize("name", osq.BENCHMARKS)
    def test_every_count_of_the_benchmarks(name):
        graph = osq.as_graph(osq.load(name))
        assert_same_counts(graph)
        on_gpu = osq.edge_curvature(graph.to_pyg().to(_cuda.TORCH_DEVICE), device="cuda")
        np.testing.assert_array_equal(on_gpu.values, osq.edge_curvature(graph).values)

    @pytest.mark.parametrize(
        "make",
        [
            lambda: nx.barabasi_albert_graph(30_000, 5, seed=0),
            lambda: nx.gnp_random_graph(200, 0.45, seed=0),
            lambda: nx.complete_bipartite_graph(3, 2000),
            lambda: nx.wheel_graph(100_000),
            lambda: nx.star_graph(100_000),
        ],
    )
    def test_every_count_around_hubs(make):
        assert_same_counts(osq.as_graph(make()))

    def test_edges_still_being_made_on_another_stream_are_waited_for():
        graph = osq.as_graph(nx.barabasi_albert_graph(3000, 5, seed=0))
        with torch.cuda.stream(torch.cuda.Stream()):
            arcs = graph.to_pyg().edge_index.cuda() + 1
            torch.cuda._sleep(10**9)
            values = osq.edge_curvature(arcs.sub_(1), device="cuda").values
        np.testing.assert_array_equal(values, osq.edge_curvature(graph).values)

    def test_a_gpu_that_is_not_there_is_named():
        with pytest.raises(OSError, match="no device cuda:99"):
            osq.edge_curvature(sample_graph(), device="cuda:99")

    @pytest.mark.data
    @pytest.mark.parametrize("name", PAPER_BENCHMARKS)
    def test_training_on_the_benchmarks_matches_the_cpu(name):
        options = Options((32, 32), 0.003, 0.01, 0, "last", max_epochs=3)
        for ours, theirs in zip(*on_the_gpu_and("cpu", osq.load(name, "paper"), options, 2), strict=True):
            assert ours.loss == pytest.approx(theirs.loss, rel=1e-3)
            assert (ours.test_hits == theirs.test_hits).mean() > 0.95

    @pytest.mark.parametrize("kind", TASKS)
    def test_the_plain_loop_runs_on_the_gpu(kind):
        data, options = TASKS[kind], {"dropout": 0, "max_epochs": 5, "backend": "pyg"}
        runs = [osq.train_gcn(data, osq.random_splits(data, 2), device=d, **options) for d in ("cuda", "cpu")]
        assert runs[0].attrs == {"backend": "pyg", "device": "cuda"}
        pd.testing.assert_frame_equal(*runs, atol=0.05)

    @pytest.mark.parametrize("kind", TASKS)
    def test_with_dropout_it_agrees_in_distribution(kind):
        options = Options((16, 16), 0.02, 0.001, 0.6, "last", max_epochs=20)
        samples = [
            [(o.loss, o.test_hits.mean(), np.linalg.norm(o.weights[1])) for o in side]
            for side in on_the_gpu_and("cpu", TASKS[kind], options, 300)
        ]
        assert ttest_rel(*samples).pvalue.min() > 0.001

    @pytest.mark.parametrize("kind", TASKS)
    def test_divergence_is_noticed(kind):
        data = TASKS[kind]
        assert osq.train_gcn(data, osq.random_splits(data, 2), lr=1e30, device="cuda").diverged.all()

    @pytest.mark.parametrize("kind", TASKS)
    def test_a_sweep_does_not_depend_on_how_it_was_cut_up(kind, tmp_path):
        sweep = partial(osq.sweep, TASKS[kind], space={"width": 16})
        sweep(tmp_path, configurations=1, splits=1, arms=["BFc"], backend="cuda")
        options = {"configurations": 2, "splits": 2, "arms": ["None", "BFc", "diffusion", "virtual"]}
        runs = [sweep(to, device="cuda", **options) for to in (tmp_path, None)]
        pd.testing.assert_frame_equal(*runs, check_exact=True)
        assert (osq.read_sweep(tmp_path, device=True).device == "cuda").all()
