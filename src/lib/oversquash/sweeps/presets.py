"""The search spaces that a sweep starts from."""

from typing import TypedDict


class Preset(TypedDict):
    """Which weights are scored, whether each test item's result is kept, and each hyperparameter's range."""

    select: str
    keep_predictions: bool
    space: dict[str, object]


_SHARED: dict[str, object] = {
    "depth": [1, 2, 3],
    "width": [16, 32, 64, 128],
    "tau": {"integers": [1, 500]},
    "removal_bound": {"uniform": [0.2, 21.2]},
}
PRESETS: dict[str, Preset] = {
    # The ranges of Tori et al.'s published results. Their text swaps those of dropout and weight decay.
    "paper": {
        "select": "last",
        "keep_predictions": False,
        "space": _SHARED
        | {
            "lr": {"uniform": [0.0001, 0.5555]},
            "weight_decay": {"uniform": [0.0001, 0.5555]},
            "dropout": {"uniform": [0.0001, 0.9999]},
        },
    },
    # The same models and rewirings, with rates that span the usual defaults (0.01, 5e-4 and 0.5).
    "fair": {
        "select": "best",
        "keep_predictions": True,
        "space": _SHARED
        | {
            "lr": {"log_uniform": [0.001, 0.05]},
            "weight_decay": {"log_uniform": [1e-5, 0.05]},
            "dropout": {"uniform": [0.0, 0.8]},
        },
    },
}

# Tori et al.'s ranges of SDRF steps. They give none for the two collections, so those are ours, per graph.
STEPS = {
    "Texas": (71, 107),
    "Cornell": (100, 151),
    "Wisconsin": (108, 163),
    "Chameleon": (665, 999),
    "Squirrel": (4925, 7325),
    "Actor": (808, 1212),
    "Cora": (80, 120),
    "CiteSeer": (67, 101),
    "PubMed": (92, 138),
    "MUTAG": (16, 24),
    "PROTEINS": (40, 60),
}
