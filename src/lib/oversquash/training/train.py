"""``train_gcn``, and the choice of a back end."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pandas as pd

from oversquash import _cuda
from oversquash._checks import choose, parse_device, whole
from oversquash._jit import thread_count
from oversquash._progress import progress
from oversquash.graph import Graph
from oversquash.training.inputs import LabelledData, task_and_graph
from oversquash.training.protocol import Job, Options, Outcome, Trainer, initial_weights
from oversquash.training.splits import Split, validated_split
from oversquash.training.task import Task

SCORES = ["val_accuracy", "test_accuracy", "epochs", "diverged"]
BACKENDS = ("auto", "cpu", "cuda", "pyg")


def backend_and_device(backend: str, device: object, backends: Sequence[str] = BACKENDS) -> tuple[str, str]:
    """Settle the back end and the device, either of which may be ``"auto"``."""
    backend = choose(backend, backends, "back end")
    where, number = parse_device(device)
    if number not in (None, 0):
        raise ValueError(
            f"Training uses the first GPU, not 'cuda:{number}'. Put the one you want first in "
            "CUDA_VISIBLE_DEVICES."
        )
    if where == "auto":  # a GPU has not been measured to beat the cores of its host by a safe margin
        where = "cuda" if backend == "cuda" else "cpu"
    if backend not in ("auto", "pyg", where):
        raise ValueError(
            f"The back end {backend!r} cannot run on the device {where!r}. Give only one of them."
        )
    if backend == "auto":
        backend = where
    return backend, where


def _trainer(task: Task, graph: Graph, backend: str, device: str) -> Trainer:
    if backend == "pyg":
        from oversquash.training._torch.gcn import PlainTrainer

        return PlainTrainer(task, graph, _cuda.TORCH_DEVICE if device == "cuda" else "cpu")
    from oversquash.training._cpu.graphs import GraphTrainer
    from oversquash.training._cpu.nodes import NodeTrainer

    return NodeTrainer(task, graph) if task.offsets is None else GraphTrainer(task, graph)


def train_jobs(
    task: Task,
    graphs: Sequence[Graph],
    jobs: Sequence[Job],
    options: Options,
    backend: str,
    threads: int = 1,
    device: str = "cpu",
) -> Iterator[Outcome]:
    """Train one model for each job, and yield the outcomes in order. Only "pyg" has a choice of device."""
    import torch

    if backend == "cuda":
        from oversquash.training._cuda import launch as cuda

        yield from cuda.train_jobs(task, graphs, jobs, options)
        return
    trainers = [_trainer(task, graph, backend, device) for graph in graphs]

    def train(job: Job) -> Outcome:
        weights, key = initial_weights(task.sizes(options.hidden), job.seed)
        return trainers[job.graph].train(job.split, options, weights, key)

    # Weight decay drives unused weights into the denormal range, where arithmetic is many times slower.
    # The switch belongs to a thread, so the caller's own is never touched.
    pool = ThreadPoolExecutor(threads, initializer=partial(torch.set_flush_denormal, True))
    try:
        yield from pool.map(train, jobs)
    finally:
        pool.shutdown(cancel_futures=True)


def scores(outcome: Outcome) -> tuple[float, float, int, bool]:
    """Return the values of ``SCORES``. A diverged run has no accuracy."""
    if np.isfinite(outcome.loss):
        return outcome.val_hits.mean(), outcome.test_hits.mean(), outcome.epochs, False
    return np.nan, np.nan, outcome.epochs, True


def train_gcn(
    data: LabelledData,
    splits: Iterable[Split],
    *,
    hidden: Sequence[int] = (64,),
    lr: float = 0.01,
    weight_decay: float = 5e-4,
    dropout: float = 0.5,
    select: str = "best",
    seed: int = 0,
    decay: str = "all",
    patience: int = 100,
    max_epochs: int = 10_000,
    backend: str = "auto",
    device: str = "auto",
) -> pd.DataFrame:
    """Train one GCN for each split, with Adam and early stopping, and score it.

    The model is :class:`oversquash.training.models.GCN` on the raw features and the simple undirected graph.
    It warns if that leaves out edge weights or directions.
    A collection is trained in batches of 64 graphs, with mean pooling after the last layer.

    Parameters
    ----------
    data : torch_geometric.data.Data or list of Data
        A PyG ``Data`` with ``x`` and a class ``y`` for each node, or a list of them with one class each.
        ``x`` may be sparse. Classes are integers, and a negative one means unlabelled.
    splits : list of Split
        From :func:`~oversquash.paper_splits` or :func:`~oversquash.random_splits`.
    hidden : sequence of int, default (64,)
        The width of each hidden layer. An output layer follows them.
    lr : float, default 0.01
        Adam's learning rate.
    weight_decay : float, default 5e-4
        Adam's L2 penalty.
    dropout : float, default 0.5
        The probability of dropping a hidden unit.
    select : {"best", "last"}, default "best"
        Score the weights of the ``"best"`` epoch by validation accuracy, or of the ``"last"``, as the code
        of Tori et al. [1]_ does.
    seed : int, default 0
        With a split's place in the list, this fixes the initial weights, the dropout and the batches.
    decay : {"all", "first"}, default "all"
        Penalise ``"all"`` parameters, or only those of the ``"first"`` layer, as Topping et al. do.
    patience : int, default 100
        Stop after more than so many epochs without a strictly better validation accuracy.
    max_epochs : int, default 10000
        Stop after so many epochs at the latest.
    backend : {"auto", "cpu", "cuda", "pyg"}, default "auto"
        ``"cpu"`` trains one model on each core in compiled code. ``"cuda"`` trains all at once on an NVIDIA
        GPU, which pays from about a hundred models. ``"auto"`` is whichever of them suits ``device``.
        ``"pyg"`` is a plain PyG loop. All start from the same weights, but each has its own dropout draws.
    device : str, default "auto"
        ``"cpu"`` or ``"cuda"``. ``"auto"`` is the CPU, unless the back end is ``"cuda"``, so the same call
        makes the same draws with a GPU in the machine and without.

    Returns
    -------
    pandas.DataFrame
        One row for each split: ``val_accuracy``, ``test_accuracy``, ``epochs``, and ``diverged``, which is
        true if the loss stopped being finite. The accuracies of a diverged run are NaN. The table's
        ``attrs`` hold the ``backend`` and the ``device``.

    Raises
    ------
    ValueError
        If the splits do not fit the data, or the data or an option is not valid.
    OSError
        If a GPU is asked for and cannot be used.

    See Also
    --------
    oversquash.random_splits : Draws the splits.
    oversquash.sweep : Trains over many configurations and rewirings.

    Notes
    -----
    Chapter :doc:`4 </book/04-kernels>` shows why the compiled back ends are fast, and chapter
    :doc:`8 </book/08-distributions>` describes the protocol.

    References
    ----------
    .. [1] F. Tori, V. Holst and V. Ginis (2024). The Effectiveness of Curvature-Based Rewiring and the Role
       of Hyperparameters in GNNs Revisited. Third Learning on Graphs Conference.

    Examples
    --------
    >>> import oversquash as osq
    >>> data = osq.datasets.planted_partition()
    >>> runs = osq.train_gcn(data, osq.random_splits(data, 4))
    >>> runs.columns.tolist()
    ['val_accuracy', 'test_accuracy', 'epochs', 'diverged']
    >>> print(runs.test_accuracy.mean() > 0.8)
    True
    """
    backend, device = backend_and_device(backend, device)
    if device == "cuda":
        _cuda.require("Training", "torch")
    widths = tuple(np.atleast_1d(hidden).tolist())
    options = Options(widths, lr, weight_decay, dropout, select, decay, patience, max_epochs)
    task, graph = task_and_graph(data)
    if isinstance(splits, Split) or not isinstance(splits, Iterable):
        splits = [splits]
    splits, seed = [validated_split(split, task.y) for split in splits], whole(seed, "seed")
    jobs = [Job(0, split, (seed, n)) for n, split in enumerate(splits)]
    threads = 1 if backend == "pyg" else thread_count()
    outcomes = train_jobs(task, [graph], jobs, options, backend, threads, device)
    rows = [scores(outcome) for outcome in progress(outcomes, total=len(jobs), unit="model")]
    table = pd.DataFrame(rows, columns=SCORES).rename_axis("split")
    table.attrs = {"backend": backend, "device": device}
    return table
