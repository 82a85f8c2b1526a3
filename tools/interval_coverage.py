"""Measure how often the intervals of `paired_differences` hold, on noise and on the shipped sweeps.

Usage: python tools/interval_coverage.py
"""

from collections.abc import Callable

import numpy as np
import pandas as pd

from oversquash.replication import stored
from oversquash.sweeps.intervals import Interval, mean_interval, median_interval
from oversquash.sweeps.statistics import arm_order, by_configuration

SIZES = (2, 3, 5, 10, 20, 40)
# Each draws a table of scores, with one row for each configuration and one column for each arm.
NOISES = {
    "normal": lambda rng, shape: rng.normal(0.6, 0.05, shape),
    "27 test nodes": lambda rng, shape: rng.binomial(27, 0.6, shape) / 27,
    "half of the runs fail": lambda rng, shape: rng.choice([0.2, 0.8], shape) + rng.normal(0, 0.02, shape),
}
Method = Callable[[np.ndarray, float], Interval]


def shipped_scores(sweep: str) -> dict[str, np.ndarray]:
    """Return each benchmark's scores, with no rewiring in the first column."""
    tables = {}
    for name, runs in stored(sweep).query("arm != 'MLP'").groupby("dataset", sort=False):
        scores = by_configuration(runs).pivot(index="configuration", columns="arm", values="test_accuracy")
        tables[name] = scores[arm_order(runs)].to_numpy()
    return tables


def gains_of(scores: np.ndarray) -> np.ndarray:
    return (scores[:, 1:] - scores[:, :1]).round(12)


def all_hold(method: Method, scores: np.ndarray, truths: np.ndarray) -> bool:
    level = 1 - 0.05 / len(truths)
    intervals = [method(gains, level) for gains in gains_of(scores).T]
    return all(low <= truth <= high for (_, low, high), truth in zip(intervals, truths, strict=True))


def false_findings(method: Method, draw: Callable[[np.random.Generator], np.ndarray], trials: int) -> float:
    """Return how often some interval misses zero, on tables of scores in which no arm has an effect."""
    rng = np.random.default_rng(0)
    tables = [draw(rng) for _ in range(trials)]
    return float(np.mean([not all_hold(method, table, np.zeros(table.shape[1] - 1)) for table in tables]))


def on_noise(method: Method, noise: str, size: int, trials: int) -> float:
    return false_findings(method, lambda rng: NOISES[noise](rng, (size, 5)), trials)


def when_shuffled(method: Method, scores: np.ndarray, size: int, trials: int) -> float:
    """Draw configurations, and deal each one's scores out among the arms at random."""
    return false_findings(method, lambda rng: rng.permuted(rng.choice(scores, size), axis=1), trials)


def coverage(method: Method, scores: np.ndarray, size: int, trials: int) -> float:
    """Return how often all intervals from a sample of the configurations hold the whole sweep's values."""
    truths = np.array([method(gains, 0.95).estimate for gains in gains_of(scores).T])
    rng = np.random.default_rng(0)
    return float(np.mean([all_hold(method, rng.choice(scores, size), truths) for _ in range(trials)]))


def main(trials: int = 2000) -> None:
    methods = {"mean": mean_interval, "median": median_interval}
    sweeps = {(name, d): s for name in ("table2", "fair", "tasks") for d, s in shipped_scores(name).items()}
    false, covered = {}, {}
    for kind, method in methods.items():
        for noise in NOISES:
            false[kind, "noise", noise] = [on_noise(method, noise, size, trials) for size in SIZES]
        for key, scores in sweeps.items():
            false[kind, *key] = [when_shuffled(method, scores, size, trials) for size in SIZES]
            covered[kind, *key] = [coverage(method, scores, size, trials) for size in SIZES]
    for title, rows in {"False findings": false, "Joint coverage": covered}.items():
        print(f"\n{title}, in percent of {trials} trials, by the number of configurations")
        print((100 * pd.DataFrame(rows, SIZES).T).round(1).to_string())


if __name__ == "__main__":
    main()
