"""Search spaces, and the configurations drawn from them."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from oversquash._checks import choose
from oversquash.rewiring.method import Method
from oversquash.rewiring.methods import METHOD_TABLE, configured
from oversquash.sweeps.presets import PRESETS
from oversquash.training.protocol import Options


class Configuration(NamedTuple):
    """One setting of the hyperparameters, as an arm's function gets it.

    Parameters
    ----------
    depth, width : int
        The number of hidden layers, and the width of each.
    lr, weight_decay, dropout : float
        As for :func:`~oversquash.train_gcn`.
    steps : int
        The budget of new edges for each graph.
    tau, removal_bound : float
        As for :func:`~oversquash.sdrf`.
    seed : int
        Seeds the rewiring, the initial weights and the dropout.

    See Also
    --------
    oversquash.sweep : Draws them.

    Notes
    -----
    Chapter :doc:`8 </book/08-distributions>` shows how much a result depends on them.

    Examples
    --------
    >>> import oversquash as osq
    >>> from oversquash.sweeps import Configuration
    >>> def fosr_twice(data, configuration):
    ...     return osq.fosr(data, steps=2 * configuration.steps, seed=configuration.seed).graph
    >>> c = Configuration(1, 16, 0.01, 5e-4, 0.5, steps=3, tau=100, removal_bound=1.0, seed=0)
    >>> data = osq.datasets.planted_partition()
    >>> (fosr_twice(data, c).num_edges - data.num_edges) // 2
    6
    """

    depth: int
    width: int
    lr: float
    weight_decay: float
    dropout: float
    steps: int
    tau: float
    removal_bound: float
    seed: int
    # A new hyperparameter goes here. Its default must be the value that runs without it were trained with.


def training_options(c: Configuration, select: str, decay: str = "all") -> Options:
    """Return the part of a configuration that training needs."""
    return Options((c.width,) * c.depth, c.lr, c.weight_decay, c.dropout, select, decay)


def rewiring_method(c: Configuration, method: str, **options: object) -> Method:
    """Return a method, with those of its options that a configuration sets."""
    offered = {"steps": c.steps, "tau": c.tau, "removal_bound": c.removal_bound, "seed": c.seed}
    taken = {one.name: offered[one.name] for one in METHOD_TABLE[method].options() if one.name in offered}
    return configured(method, **taken, **options)


HYPERPARAMETERS = tuple(name for name in Configuration._fields if name != "seed")
# These share one stream of random numbers with the seed, in this order. Stored sweeps depend on that.
_DRAWN_TOGETHER = ("depth", "width", "lr", "weight_decay", "dropout", "steps", "tau", "removal_bound")


def _value(name: str, rule: object, uniform: float) -> object:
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


def _configuration(space: Mapping[str, object], uniforms: Mapping[str, float], seed: int) -> Configuration:
    values = {}
    for name in HYPERPARAMETERS:
        value, kind = _value(name, space[name], uniforms[name]), Configuration.__annotations__[name]
        if value is None and name == "removal_bound":
            value = math.inf
        if not isinstance(value, int | float if kind is float else kind):
            wanted = {int: "a whole number", float: "a number"}.get(kind, f"a {kind.__name__}")
            raise ValueError(f"{name} must be {wanted}, not {value!r}.")
        values[name] = kind(value)
    return Configuration(**values, seed=seed)


def draw(space: Mapping[str, object], seed: int, number: int) -> Configuration:
    """Return the configuration with this number, which does not depend on how many there are.

    Nor does it depend on which hyperparameters there are: each later one has a stream of its own.
    """
    rng = np.random.default_rng([seed, number])
    uniforms = dict(zip(_DRAWN_TOGETHER, rng.random(len(_DRAWN_TOGETHER)).tolist(), strict=True))
    for name in HYPERPARAMETERS:
        if name not in uniforms:
            uniforms[name] = np.random.default_rng([seed, number, *name.encode()]).random()
    return _configuration(space, uniforms, int(rng.integers(2**31)))


def _plain(rule: object) -> object:
    """Respell a rule in the types that JSON gives back, without NumPy's, tuples or ranges."""
    if isinstance(rule, Mapping):
        return {key: _plain(value) for key, value in rule.items()}
    if isinstance(rule, list | tuple | range):
        return [_plain(value) for value in rule]
    return rule.tolist() if isinstance(rule, np.ndarray | np.generic) else rule


def complete(preset: str, steps: tuple[int, int], changes: Mapping[str, object]) -> dict[str, object]:
    """Return a preset's space with the caller's changes, having checked all that can be drawn from it."""
    space = Configuration._field_defaults | PRESETS[preset]["space"] | {"steps": {"integers": list(steps)}}
    space |= {choose(name, HYPERPARAMETERS, "hyperparameter"): _plain(rule) for name, rule in changes.items()}
    longest = max((len(rule) for rule in space.values() if isinstance(rule, list)), default=1)
    for uniform in np.linspace(0, 1 - 1e-12, 2 * longest + 1):
        extreme = _configuration(space, dict.fromkeys(HYPERPARAMETERS, float(uniform)), 0)
        training_options(extreme, "best")
        rewiring_method(extreme, "SDRF")
    return {name: space[name] for name in HYPERPARAMETERS}
