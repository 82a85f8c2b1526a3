"""The sweep results that Tori et al. published, fetched like a benchmark."""

import json

import pandas as pd

from oversquash._checks import choose
from oversquash.datasets.download import raw_files
from oversquash.replication import design

# Our name for the arm with which each file's name ends.
_ARMS = {arm.lower(): arm for arm in ("None", *design.MEASURES)}
_ARMS |= {"bfc_w4cycle": "BFc", "bfc_no4cycle": "BFc_3"}
_COLUMNS = {
    "learning_rate": "lr",
    "weight_decay": "weight_decay",
    "dropout": "dropout",
    "loops": "steps",
    "tau": "tau",
    "C+": "removal_bound",
    "mean accuracy": "val_accuracy",
    "mean test accuracy": "test_accuracy",
}


def published_sweep(dataset: str) -> pd.DataFrame:
    """Return Tori et al.'s published rows for a benchmark, under our column names.

    Each row is the mean over their 100 splits. Their arms drew their configurations separately, so rows with
    the same ``configuration`` number are not paired. A row without a result is left out.
    """
    dataset = choose(dataset, design.PUBLISHED_BENCHMARKS, "benchmark with a published sweep")
    parts = {}
    for path in raw_files(f"{dataset} sweep"):
        rows = pd.read_csv(path).dropna(subset="mean test accuracy")
        layers = rows.layers.map(json.loads)
        shape = pd.DataFrame({"depth": layers.str.len(), "width": layers.str[0].astype(int)})
        _, ending = path.stem.lower().split("_", 1)
        parts[_ARMS[ending]] = shape.join(rows[list(_COLUMNS)].rename(columns=_COLUMNS))
    return pd.concat(parts, names=["arm", "configuration"]).reset_index()
