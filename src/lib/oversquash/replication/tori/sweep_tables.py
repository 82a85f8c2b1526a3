"""Tori et al.'s sweep, and the smaller training experiments beside it, for chapters 8 and 9."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd

from oversquash._jit import thread_count
from oversquash.datasets import load
from oversquash.replication import design, printed
from oversquash.replication.recipe import Recipe
from oversquash.replication.sweep_tables import SweepRecipe
from oversquash.replication.tori.published import published_sweep
from oversquash.sweeps import Configuration
from oversquash.sweeps.experiment import Experiment, experiment, train_arms
from oversquash.sweeps.statistics import top_tenth
from oversquash.training import paper_splits
from oversquash.training.inputs import classes_of

SWEEPS = {
    "table2": SweepRecipe(
        summary="Table 2 and Figure 3 of Tori et al.: their sweep, with a random control.",
        preset="paper",
        space=design.PAPER_SPACE,
        arms=design.ARMS,
        scales={
            "Texas": (300, 20),
            "Cornell": (300, 20),
            "Wisconsin": (300, 20),
            "MUTAG": (100, 10),
            "Chameleon": (300, 10),
            "Cora": (300, 10),
            "CiteSeer": (300, 10),
            "Actor": (50, 5),
            "Squirrel": (50, 5),
            "PubMed": (100, 3),
            "PROTEINS": (30, 3),
        },
    )
}


def _train_all(shared: Experiment, jobs: Iterable[tuple[str, Configuration]]) -> list[pd.DataFrame]:
    """Train each pair of an arm and a configuration on every split."""

    def train(job: tuple[str, Configuration]) -> pd.DataFrame:
        arm, configuration = job
        return train_arms(shared, configuration, [(arm, range(len(shared.splits)))])

    with ThreadPoolExecutor(thread_count()) as pool:
        return list(pool.map(train, jobs))


def baselines(dataset: str) -> pd.DataFrame:
    """The size of the paper's test set, and the score on it of always guessing the largest class."""
    y = classes_of(load(dataset, "paper"))
    (split,) = paper_splits(dataset, 1)
    largest_class = np.bincount(np.delete(y, split.test)).argmax()
    hits = int((y[split.test] == largest_class).sum())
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


def published_ranges(dataset: str) -> pd.DataFrame:
    """The least and the greatest value of each hyperparameter in Tori et al.'s published sweep."""
    rows = published_sweep(dataset)[list(design.HYPERPARAMETERS)]
    return pd.DataFrame({"low": rows.min(), "high": rows.max()}).rename_axis("hyperparameter").reset_index()


def topping(dataset: str, splits: int = 5, seed: int = 0) -> pd.DataFrame:
    """Topping et al.'s tuned settings under the paper's protocol, decaying the first layer or all."""
    tuned = printed.topping_settings().to_dict("index")[dataset]
    c = Configuration(**tuned, steps=sum(design.STEPS[dataset]) // 2, seed=seed)
    shared = experiment(dataset, splits, "last")
    arms = ("None", "BFc", "BFc_mod")
    rows = []
    for decay in ("first", "all"):
        results = _train_all(shared._replace(decay=decay), [(arm, c) for arm in arms])
        for arm, runs in zip(arms, results, strict=True):
            rows.append(
                {"decay": decay, "arm": arm} | runs[["val_accuracy", "test_accuracy"]].mean().to_dict()
            )
    return pd.DataFrame(rows)


def reruns(dataset: str, rows: int = 50, splits: int = 5, max_weight_decay: float = 0.1) -> pd.DataFrame:
    """Published rows with one hidden layer and little weight decay, trained again."""
    table = published_sweep(dataset)
    shared = experiment(dataset, splits, "last")
    result = []
    table = table[(table.depth == 1) & (table.weight_decay < max_weight_decay)]
    for arm in ("None", "BFc", "JLc"):
        chosen = table[table.arm == arm].head(rows)
        values = chosen[list(design.HYPERPARAMETERS)].to_dict("records")
        configurations = [Configuration(**row, seed=seed) for seed, row in enumerate(values)]
        ours = {}
        for name in {arm, "None"}:
            trained = _train_all(shared, [(name, c) for c in configurations])
            ours[name] = np.array([runs.test_accuracy.mean() for runs in trained])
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


RECIPES = {
    "baselines": Recipe(baselines, design.TORI_BENCHMARKS),
    "published": Recipe(published, design.PUBLISHED_BENCHMARKS),
    "topping": Recipe(topping, design.NODE_BENCHMARKS),
    "reruns": Recipe(reruns, ("Cora", "CiteSeer")),
    "published-ranges": Recipe(published_ranges, design.PUBLISHED_BENCHMARKS),
}
