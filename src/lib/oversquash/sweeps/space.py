"""Search spaces, and the configurations drawn from them."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from oversquash._checks import choose
from oversquash.rewiring.result import Settings
from oversquash.training.protocol import Options


class Configuration(NamedTuple):
    """One setting of the hyperparameters. ``seed`` serves its rewiring and its initial weights."""

    depth: int
    width: int
    lr: float
    weight_decay: float
    dropout: float
    steps: int
    tau: float
    removal_bound: float
    seed: int

    def options(self, select: str, decay: str = "all") -> Options:
        """Return the part that training needs."""
        return Options((self.width,) * self.depth, self.lr, self.weight_decay, self.dropout, select, decay)

    def rewiring(self, measure: str) -> Settings:
        """Return the part that SDRF needs."""
        return Settings(measure, self.steps, self.tau, self.removal_bound, self.seed)


HYPERPARAMETERS = Configuration._fields[:-1]

_SHARED = {
    "depth": [1, 2, 3],
    "width": [16, 32, 64, 128],
    "tau": {"integers": [1, 500]},
    "removal_bound": {"uniform": [0.2, 21.2]},
}
PRESETS: dict[str, dict[str, Any]] = {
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


def _value(name: str, rule: Any, uniform: float) -> Any:
    """Turn a uniform number into a draw from a constant, a list of choices or a range."""
    if isinstance(rule, list) and rule:
        return rule[int(uniform * len(rule))]
    if not isinstance(rule, Mapping | list):
        return rule
    match list(rule.items()) if isinstance(rule, Mapping) else None:
        case [("uniform", [int() | float() as low, int() | float() as high])] if low <= high:
            return low + uniform * (high - low)
        case [("log_uniform", [int() | float() as low, int() | float() as high])] if 0 < low <= high:
            return low * (high / low) ** uniform
        case [("integers", [int() as low, int() as high])] if low <= high:
            return low + int(uniform * (high - low + 1))
    raise ValueError(
        f"{name} must be a number, a list of choices, or one of uniform, log_uniform (above 0) and integers "
        f"with a list [low, high], not {rule!r}."
    )


def _configuration(space: Mapping[str, Any], uniforms: Any, seed: int) -> Configuration:
    values = {}
    for name, uniform in zip(HYPERPARAMETERS, uniforms, strict=True):
        value, kind = _value(name, space[name], float(uniform)), Configuration.__annotations__[name]
        if value is None and name == "removal_bound":
            value = math.inf
        if not isinstance(value, kind | int):
            raise ValueError(f"{name} must be a {'whole ' * (kind is int)}number, not {value!r}.")
        values[name] = kind(value)
    return Configuration(**values, seed=seed)


def draw(space: Mapping[str, Any], seed: int, number: int) -> Configuration:
    """Return the configuration with this number, which does not depend on how many there are."""
    rng = np.random.default_rng([seed, number])
    return _configuration(space, rng.random(len(HYPERPARAMETERS)), int(rng.integers(2**31)))


def _plain(rule: Any) -> Any:
    """Respell a rule in the types that JSON gives back, without NumPy's, tuples or ranges."""
    if isinstance(rule, Mapping):
        return {key: _plain(value) for key, value in rule.items()}
    if isinstance(rule, list | tuple | range):
        return [_plain(value) for value in rule]
    return rule.tolist() if isinstance(rule, np.ndarray | np.generic) else rule


def complete(preset: str, steps: tuple[int, int], changes: Mapping[str, Any]) -> dict[str, Any]:
    """Return a preset's space with the caller's changes, having checked all that can be drawn from it."""
    space = PRESETS[preset]["space"] | {"steps": {"integers": list(steps)}}
    space |= {choose(name, HYPERPARAMETERS, "hyperparameter"): _plain(rule) for name, rule in changes.items()}
    longest = max((len(rule) for rule in space.values() if isinstance(rule, list)), default=1)
    for uniform in np.linspace(0, 1 - 1e-12, 2 * longest + 1):
        extreme = _configuration(space, [uniform] * len(HYPERPARAMETERS), 0)
        extreme.options("best")
        extreme.rewiring("BFc")
    return {name: space[name] for name in HYPERPARAMETERS}
