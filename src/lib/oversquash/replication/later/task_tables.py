"""The tables of chapter 13. A generated task is named by its family and its dial, as in ``ring-6``."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from oversquash._checks import choose
from oversquash.datasets import barbell_transfer, lollipop_transfer, neighbors_match, ring_transfer
from oversquash.diagnostics import effective_resistance, spectral_gap, total_resistance
from oversquash.graph import Graph
from oversquash.replication import design
from oversquash.replication.later.benchmark_sweeps import SWEEPS
from oversquash.replication.recipe import Recipe
from oversquash.rewiring import theorem4_census
from oversquash.rewiring.theorem4 import is_covered
from oversquash.sensitivity import jacobian_norms, orthogonal_gcn
from oversquash.sweeps import Configuration, sweep
from oversquash.sweeps.arms import rewired
from oversquash.sweeps.experiment import Experiment, experiment
from oversquash.sweeps.space import complete, draw
from oversquash.training import Split

if TYPE_CHECKING:
    from torch_geometric.data import Data


class _Family(NamedTuple):
    """A generator of tasks, how many graphs it makes, and the settings of its dial."""

    generate: Callable[..., list[Data]]
    graphs: int
    dials: tuple[int, ...]


_FAMILIES = {
    "ring": _Family(ring_transfer, 300, (4, 6, 8)),
    "lollipop": _Family(lollipop_transfer, 300, (3, 5, 7)),
    "barbell": _Family(barbell_transfer, 300, (4, 2, 1)),
    "tree": _Family(neighbors_match, 600, (1, 2, 3)),
}
TASKS = tuple(f"{name}-{dial}" for name, family in _FAMILIES.items() for dial in family.dials)
BUDGETED = ("None", "random", "BFc", *design.BUDGETED_REWIRINGS)


def generated(name: str) -> tuple[list[Data], int]:
    """Return one of ``TASKS``, and the fewest layers that a GCN is given for it.

    That is the distance to the source. A tree gets two more: one to pair keys with classes, and one to match.
    """
    family, _, dial = choose(name, TASKS, "generated task").partition("-")
    generate, graphs, _ = _FAMILIES[family]
    if family == "barbell":
        layers = 3
    elif family == "tree":
        layers = int(dial) + 2
    else:
        layers = int(dial)
    return generate(int(dial), graphs=graphs), layers


def task_splits(size: int, count: int) -> list[Split]:
    """Test on the last two fifths of the graphs, and divide the rest two to one, afresh for each split."""
    cut = 2 * size // 5
    test = np.arange(3 * size // 5, size)
    orders = (np.random.default_rng(number).permutation(test[0]) for number in range(count))
    return [Split(order[:cut], order[cut:], test, size) for order in orders]


def task_space(layers: Sequence[int], steps: int = 4) -> dict[str, object]:
    """Return the ``space`` of a sweep over these numbers of layers, with this budget of edges."""
    return design.TASK_SPACE | {"depth": [count - 1 for count in layers], "steps": steps}


def _configuration(layers: Sequence[int], steps: int, number: int) -> Configuration:
    return draw(complete("fair", (steps, steps), task_space(layers, steps)), 0, number)


def _sweep(
    data: list[Data],
    layers: Sequence[int],
    arms: Sequence[str],
    configurations: int,
    splits: int,
    steps: int,
    device: str,
) -> pd.DataFrame:
    space, parts = task_space(layers, steps), task_splits(len(data), splits)
    return sweep(
        data,
        preset="fair",
        configurations=configurations,
        splits=parts,
        arms=arms,
        space=space,
        device=device,
    )


def tasks(
    dataset: str, configurations: int = 16, splits: int = 2, steps: int = 4, device: str = "cpu"
) -> pd.DataFrame:
    """Every run of a sweep of all rewirings on the generated tasks."""
    data, layers = generated(dataset)
    return _sweep(
        data,
        [layers, layers + 1],
        (*BUDGETED, *design.UNBUDGETED_REWIRINGS),
        configurations,
        splits,
        steps,
        device,
    )


def depths(
    dataset: str, configurations: int = 12, splits: int = 1, steps: int = 4, device: str = "cpu"
) -> pd.DataFrame:
    """Every run of a sweep at each depth, on a ring of 16 whose source is next to the target or opposite."""
    data = ring_transfer({"near": 1, "far": 8}[dataset], nodes=16, graphs=300)
    arms = ["None"] if dataset == "near" else ["None", "GTR"]
    parts = [
        _sweep(data, [layers], arms, configurations, splits, steps, device)
        for layers in (2, 4, 6, 8, 10, 12, 16)
    ]
    return pd.concat(parts, ignore_index=True)


def _diagnose(graph: Graph) -> dict[str, float]:
    census = theorem4_census(graph)
    return {
        "edges": graph.num_edges,
        "lowest_curvature": census.delta.min() - 2,
        "covered_edges": is_covered(census).sum(),
        "total_resistance": total_resistance(graph),
        "spectral_gap": spectral_gap(graph).value,
    }


def predictors(dataset: str, graphs: int = 40, steps: int = 4, width: int = 16) -> pd.DataFrame:
    """Diagnostics of the rewired tasks, and an untrained GCN's Jacobian from source to target, as means."""
    import torch

    data, layers = generated(dataset)
    data = data[:graphs]
    shared = experiment(data, 1, "best")
    sources = np.array([one.source_index.item() for one in data])
    targets = np.flatnonzero(shared.task.pooled)
    size = data[0].num_nodes
    starts = size * np.arange(graphs)
    model = orthogonal_gcn(width, layers).double().eval()
    x = torch.from_numpy(np.random.default_rng(0).normal(size=(graphs * size, width)))

    def summed(x: torch.Tensor, edge_index: torch.Tensor) -> torch.Tensor:
        # The graphs are apart, so one pass serves all their targets.
        return model(x, edge_index)[targets].sum(dim=0, keepdim=True)

    rows = []
    for arm in BUDGETED:
        union = rewired(arm, shared.task, shared.members, _configuration([layers], steps, 0))
        jacobians = jacobian_norms(summed, x, union.to_pyg().edge_index, 0)[sources + starts]
        for start, source, target, jacobian in zip(starts, sources, targets, jacobians, strict=True):
            edges = union.edges[union.edges[:, 0] // size == start // size] - start
            graph = Graph(edges[:, 0], edges[:, 1], pd.RangeIndex(size))
            resistance = effective_resistance(graph, [(source, target - start)])[0]
            rows.append(
                {"arm": arm} | _diagnose(graph) | {"pair_resistance": resistance, "jacobian": jacobian}
            )
    return pd.DataFrame(rows).groupby("arm", sort=False).mean().reset_index()


def repairs(dataset: str) -> pd.DataFrame:
    """Diagnostics of each benchmark after each rewiring, at the middle of its range of steps."""
    shared = experiment(dataset, 1, "best")
    c = _configuration([2], sum(design.STEPS[dataset]) // 2, 0)
    return pd.DataFrame(
        [{"arm": arm} | _diagnose(rewired(arm, shared.task, shared.members, c)) for arm in BUDGETED]
    )


def _train_hgcn(
    shared: Experiment, graph: Graph, c: Configuration, curvature: float, epochs: int
) -> dict[str, Any]:
    """Train on all training graphs at once, without dropout, and score the best epoch by validation."""
    import torch

    from oversquash._seeded import Seeded
    from oversquash.riemannian import HGCN
    from oversquash.sensitivity.hops import Hop
    from oversquash.training._torch.loop import fit

    task, (split,) = shared.task, shared.splits
    x, y, targets = torch.tensor(task.features.toarray()), torch.tensor(task.y), np.flatnonzero(task.pooled)
    with Seeded(c.seed):
        model = HGCN(x.shape[1], c.width, c.depth + 1, curvature=curvature)
        head = torch.nn.Linear(c.width, task.classes)
    network = torch.nn.ModuleList([model, head])
    optimiser = torch.optim.Adam(network.parameters(), c.lr, weight_decay=c.weight_decay)

    # The test graphs come last. They are left out of training, and scored once at the end.
    arcs, cut = graph.to_pyg().edge_index, split.test[0] * len(x) // len(y)
    hop = Hop(arcs[:, arcs[0] < cut], x[:cut], model.normalisation)

    class FullBatch:
        """The objective. Without dropout, one pass serves a validation and the step that follows it."""

        def validate(self, epoch: int) -> float:
            self.logits = head(model.space.log(model(x[:cut], hop)[targets[: split.test[0]]]))
            return int((self.logits[split.val].argmax(dim=1) == y[split.val]).sum())

        def losses(self, epoch: int) -> list[torch.Tensor]:
            return [torch.nn.functional.cross_entropy(self.logits[split.train], y[split.train])]

    # The table counts validations as its epochs, and the first comes before any step.
    result = fit(
        network, optimiser, FullBatch(), max_epochs=epochs - 1, patience=100, validate_untrained=True
    )
    if result.diverged:
        raise FloatingPointError(f"HGCN diverged at epoch {result.last_epoch}, with {c}.")
    with torch.no_grad():
        hits = (head(model.space.log(model(x, arcs)[targets])).argmax(dim=1) == y).numpy()[split.test]
    return {
        "val_accuracy": result.best_score / len(split.val),
        "test_accuracy": hits.mean(),
        "epochs": result.last_epoch + 1,
        "test_items": np.packbits(np.bincount(split.test, minlength=split.size)).tobytes(),
        "test_hits": np.packbits(hits).tobytes(),
    }


def graph_or_geometry(
    dataset: str, configurations: int = 5, steps: int = 4, epochs: int = 300
) -> pd.DataFrame:
    """Every run of HGCN and of its flat twin on generated tasks, each with SDRF and without."""
    data, layers = generated(dataset)
    shared = experiment(data, task_splits(len(data), 1), "best")
    rows = []
    arms = {"None": ("None", 0.0), "SDRF": ("BFc", 0.0), "hyperbolic": ("None", -1.0), "both": ("BFc", -1.0)}
    for number in range(configurations):
        c = _configuration([layers, layers + 1], steps, number)._replace(dropout=0.0)
        drawn = {name: getattr(c, name) for name in (*design.HYPERPARAMETERS, "seed")}
        for name, (arm, curvature) in arms.items():
            result = _train_hgcn(shared, rewired(arm, shared.task, shared.members, c), c, curvature, epochs)
            rows.append({"configuration": number, "arm": name, "split": 0} | drawn | result)
    return pd.DataFrame(rows)


RECIPES = {
    "tasks": Recipe(tasks, TASKS),
    "depths": Recipe(depths, ("near", "far")),
    "predictors": Recipe(predictors, TASKS),
    "repairs": Recipe(repairs, tuple(SWEEPS["peers"].scales)),
    "graph-or-geometry": Recipe(graph_or_geometry, ("ring-6", "lollipop-5", "barbell-1", "tree-2")),
}
