"""The sweeps of chapters 8, 9 and 13, and the smaller training experiments beside them."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
import pandas as pd

from oversquash._jit import thread_count
from oversquash.datasets import load
from oversquash.replication import printed
from oversquash.replication.published import published_sweep
from oversquash.sweeps import ARMS, Configuration
from oversquash.sweeps.arms import PEERS, UNBUDGETED
from oversquash.sweeps.runner import Experiment, experiment, train_arms
from oversquash.sweeps.space import HYPERPARAMETERS, STEPS
from oversquash.sweeps.statistics import top_tenth
from oversquash.training import paper_splits
from oversquash.training.inputs import classes_of

_WEBKB = ("Texas", "Cornell", "Wisconsin")


class SweepRecipe(NamedTuple):
    """A sweep over some benchmarks, each at a scale of configurations by splits."""

    summary: str
    preset: str
    arms: tuple[str, ...]
    scales: dict[str, tuple[int, int]]


SWEEPS = {
    "table2": SweepRecipe(
        "Table 2 and Figure 3 of Tori et al.: their sweep, with a random control.",
        "paper",
        ARMS,
        dict.fromkeys(_WEBKB, (300, 20))
        | {"MUTAG": (100, 10)}
        | dict.fromkeys(("Chameleon", "Cora", "CiteSeer"), (300, 10))
        | dict.fromkeys(("Actor", "Squirrel"), (50, 5))
        | {"PubMed": (100, 3), "PROTEINS": (30, 3)},
    ),
    "fair": SweepRecipe(
        "A sweep in which models learn, with an MLP baseline.",
        "fair",
        (*ARMS, "MLP"),
        dict.fromkeys((*_WEBKB, "Chameleon", "Cora", "CiteSeer"), (40, 10)),
    ),
    "peers": SweepRecipe(
        "Six more arms for the first configurations and splits of 'fair'.",
        "fair",
        (*PEERS, *UNBUDGETED),
        dict.fromkeys(_WEBKB, (20, 5)) | dict.fromkeys(("Chameleon", "Cora", "CiteSeer"), (20, 3)),
    ),
}


def full_scale(dataset: str) -> tuple[int, int]:
    """Return the configurations and splits of Tori et al."""
    return 500 if dataset.lower() in ("pubmed", "chameleon") else 1000, 100


def _train_all(shared: Experiment, jobs: Iterable[tuple[str, Configuration]]) -> list[pd.DataFrame]:
    with ThreadPoolExecutor(thread_count()) as pool:
        return list(
            pool.map(lambda job: train_arms(shared, job[1], [(job[0], range(len(shared.splits)))]), jobs)
        )


def baselines(dataset: str) -> pd.DataFrame:
    """The size of the paper's test set, and the score on it of always guessing the largest class."""
    y, (split,) = classes_of(load(dataset, "paper")), paper_splits(dataset, 1)
    hits = int((y[split.test] == np.bincount(np.delete(y, split.test)).argmax()).sum())
    return pd.DataFrame(
        [{"test_size": len(split.test), "majority_hits": hits, "majority": hits / len(split.test)}]
    )


def published(dataset: str) -> pd.DataFrame:
    """Summaries of the sweep results that Tori et al. published, arm by arm."""
    rows, majority = published_sweep(dataset), baselines(dataset).majority[0]
    scores = rows.groupby("arm").test_accuracy
    summary = top_tenth(rows).add_prefix("top_")
    summary["configurations"] = scores.size()
    summary["on_plateau"] = scores.agg(lambda values: ((values - majority).abs() <= 0.005).mean())
    summary["percentiles"] = scores.apply(lambda values: np.percentile(values, range(101)).tolist())
    return summary.reset_index()


def topping(dataset: str, splits: int = 5, seed: int = 0) -> pd.DataFrame:
    """Topping et al.'s tuned settings under the paper's protocol, decaying the first layer or all."""
    tuned = printed.topping_settings().to_dict("index")[dataset]
    c = Configuration(**tuned, steps=sum(STEPS[dataset]) // 2, seed=seed)
    shared, arms, rows = experiment(dataset, splits, "last"), ("None", "BFc", "BFc_mod"), []
    for decay in ("first", "all"):
        results = _train_all(shared._replace(decay=decay), [(arm, c) for arm in arms])
        for arm, runs in zip(arms, results, strict=True):
            rows.append(
                {"decay": decay, "arm": arm} | runs[["val_accuracy", "test_accuracy"]].mean().to_dict()
            )
    return pd.DataFrame(rows)


def reruns(dataset: str, rows: int = 50, splits: int = 5, max_weight_decay: float = 0.1) -> pd.DataFrame:
    """Published rows with one hidden layer and little weight decay, trained again."""
    table, shared, result = published_sweep(dataset), experiment(dataset, splits, "last"), []
    table = table[(table.depth == 1) & (table.weight_decay < max_weight_decay)]
    for arm in ("None", "BFc", "JLc"):
        chosen = table[table.arm == arm].head(rows)
        values = chosen[list(HYPERPARAMETERS)].to_dict("records")
        configurations = [Configuration(**row, seed=seed) for seed, row in enumerate(values)]
        ours = {
            name: np.array(
                [
                    runs.test_accuracy.mean()
                    for runs in _train_all(shared, ((name, c) for c in configurations))
                ]
            )
            for name in {arm, "None"}
        }
        gap = chosen.test_accuracy.to_numpy() - ours[arm]
        result.append(
            {
                "arm": arm,
                "rows": len(chosen),
                "published": chosen.test_accuracy.mean(),
                "ours": ours[arm].mean(),
                "ours_unrewired": ours["None"].mean(),
                "gap_error": gap.std(ddof=1) / len(gap) ** 0.5,
                "effect_error": (ours[arm] - ours["None"]).std(ddof=1) / len(gap) ** 0.5,
                "correlation": np.corrcoef(chosen.test_accuracy, ours[arm])[0, 1],
                "gap_percentiles": np.percentile(gap, range(0, 101, 5)).tolist(),
            }
        )
    return pd.DataFrame(result)
