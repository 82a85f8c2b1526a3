"""What to make of one benchmark's sweep.

Every function takes the table that :func:`~oversquash.sweep` returns. A diverged run counts as a score of 0,
because leaving it out would flatter the arm in which it happened.
"""

import warnings

import numpy as np
import pandas as pd

from oversquash.sweeps.arms import ARMS, PEERS, UNBUDGETED
from oversquash.sweeps.intervals import FEWEST, mean_interval, median_interval, student_factor
from oversquash.sweeps.space import HYPERPARAMETERS

ACCURACIES = ["val_accuracy", "test_accuracy"]


class TooFewConfigurations(UserWarning):
    """A sweep is too small for a finite interval."""


def arm_order(runs: pd.DataFrame) -> list[str]:
    """Return a table's arms: the built-in ones in their usual order, and then any others."""
    if runs.arm.isna().any():
        raise ValueError("Some runs have no arm. pandas reads 'None' so, unless keep_default_na=False.")
    present = list(runs.arm.unique())
    usual = (*ARMS, *PEERS, *UNBUDGETED)
    return [arm for arm in usual if arm in present] + [arm for arm in present if arm not in usual]


def _one_dataset(runs: pd.DataFrame) -> None:
    if "dataset" in runs and runs.dataset.nunique() > 1:
        raise ValueError("This table covers several data sets. Select one, or use groupby('dataset').")


def by_configuration(runs: pd.DataFrame) -> pd.DataFrame:
    """Average over the splits, which leaves one row for each configuration and arm."""
    _one_dataset(runs)
    rules = dict.fromkeys(runs.columns.intersection(HYPERPARAMETERS), "first") | dict.fromkeys(
        ACCURACIES, "mean"
    )
    table = runs.fillna(dict.fromkeys(ACCURACIES, 0)).groupby(["configuration", "arm"]).agg(rules)
    return table.round(dict.fromkeys(ACCURACIES, 12)).reset_index()  # so that equal scores tie


def _scores(runs: pd.DataFrame, column: str) -> pd.DataFrame:
    return by_configuration(runs).pivot(index="configuration", columns="arm", values=column)[arm_order(runs)]


def top_tenth(runs: pd.DataFrame) -> pd.DataFrame:
    """Return the ``mean`` and ``std`` of each arm's best 10% of test accuracies, as in Table 2."""
    scores = _scores(runs, "test_accuracy")
    return scores.apply(lambda arm: arm.nlargest(-(-arm.count() // 10)).agg(["mean", "std"])).T


def _against(arms: list[str], baseline: str) -> list[str]:
    if baseline not in arms or len(arms) < 2:
        raise ValueError(f"A comparison needs the arm {baseline!r} and another, but the arms are {arms}.")
    return [arm for arm in arms if arm != baseline]


def _level_of_each(level: float, comparisons: int) -> float:
    """Apply Bonferroni's correction, so that so many intervals hold together at this level."""
    if not 0 < level < 1:
        raise ValueError(f"level is a probability, such as 0.95, and not {level!r}.")
    return 1 - (1 - level) / comparisons


def _warn_if_unbounded(table: pd.DataFrame) -> None:
    arms = table.index[np.isinf(table.low)].tolist()
    if arms:
        warnings.warn(
            f"Too few configurations to bound the gain of {', '.join(map(str, arms))}: the interval is "
            f"infinite. It takes at least {FEWEST}, or more if all have the same gain. Prefer 20 or more.",
            TooFewConfigurations,
            stacklevel=3,
        )


def paired_gains(runs: pd.DataFrame, baseline: str = "None") -> pd.DataFrame:
    """Return each arm's gain in test accuracy over the baseline, with one row for each configuration.

    A gain is the mean over the splits on which both arms were run, and is missing if there are none.
    """
    _one_dataset(runs)
    arms = _against(arm_order(runs), baseline)
    run = [column for column in ("configuration", "split") if column in runs]
    scores = runs.fillna({"test_accuracy": 0}).pivot_table("test_accuracy", run, "arm", observed=True)
    gains = scores[arms].sub(scores[baseline], axis=0).groupby("configuration").mean()
    for arm in arms:
        if gains[arm].isna().all():
            raise ValueError(f"The arms {arm!r} and {baseline!r} have no configuration and split in common.")
    return gains.round(12)


def paired_differences(runs: pd.DataFrame, baseline: str = "None", *, level: float = 0.95) -> pd.DataFrame:
    """Estimate each arm's gain in test accuracy over the baseline, across the search space.

    ``difference`` is the mean of the :func:`paired_gains`, and ``low`` and ``high`` are Student's interval.
    If a few configurations collapse, they carry the mean, and a sample that misses them cannot bound it.
    So ``median_difference``, ``median_low`` and ``median_high`` give the gain of the typical
    configuration, with an interval that holds for any distribution.

    Bonferroni's correction makes the arms' intervals of each kind hold together at this ``level``. With too
    few configurations they are infinite. They take the splits and the test set as given: see
    :func:`tuned_differences` for intervals that do not.
    """
    gains = paired_gains(runs, baseline)
    each_level = _level_of_each(level, len(gains.columns))
    rows = []
    for arm in gains:
        values = gains[arm].dropna()
        rows.append([*mean_interval(values, each_level), *median_interval(values, each_level)])
    columns = ["difference", "low", "high", "median_difference", "median_low", "median_high"]
    table = pd.DataFrame(rows, gains.columns, columns)
    _warn_if_unbounded(table)
    return table


def expected_best(runs: pd.DataFrame, select_by: str = "val_accuracy") -> pd.DataFrame:
    """Return the expected test accuracy of the best of n configurations, for each budget n and each arm.

    The n are drawn with replacement from those that were run. The best is the one with the highest
    ``select_by``, and ties are broken at random. The expectation is exact.
    """
    table, curves = by_configuration(runs), {}
    budgets = np.arange(1, table.arm.value_counts().max() + 1)
    for arm in arm_order(runs):
        rows = table[table.arm == arm]
        levels = rows.test_accuracy.groupby(rows[select_by]).agg(["size", "mean"])
        at_most = np.concatenate([[0], levels["size"].cumsum()]) / len(rows)
        curves[arm] = np.diff(at_most ** budgets[:, None]) @ levels["mean"].to_numpy()
    return pd.DataFrame(curves, pd.Index(budgets, name="budget"))


def selection(runs: pd.DataFrame) -> pd.DataFrame:
    """Return each arm's test accuracy when its configuration is chosen ``by_validation`` and ``by_test``."""
    val, test = (_scores(runs, column) for column in ACCURACIES)
    return pd.DataFrame({"by_validation": test.where(val == val.max()).mean(), "by_test": test.max()})


def variance_explained(runs: pd.DataFrame, bins: int = 5) -> pd.Series:
    """Return the share of the variance in test accuracy that each hyperparameter, or the arm, explains.

    A hyperparameter with many values is cut into equally full bins. The share is that between the bins, less
    what as many bins would explain by chance, and at least 0. Interactions are left unexplained.
    """
    table = by_configuration(runs)
    scores, names = table.test_accuracy, list(table.columns.intersection(HYPERPARAMETERS))

    def between(groups: pd.Series) -> float:
        return scores.groupby(groups).transform("mean").var() / scores.var() if scores.var() > 0 else 0.0

    shares = {}
    for name in [*names, "arm"]:
        values = table[name]
        if name != "arm" and values.nunique() > bins:
            values = np.ceil(bins * values.rank(pct=True))
        # Arms share their configurations, so a hyperparameter has been drawn fewer times than there are rows.
        draws = table.index.to_series() if name == "arm" else table.groupby(names).ngroup()
        chance = (values.nunique() - 1) / max(draws.nunique() - 1, 1)
        shares[name] = max(0, between(values) - chance * between(draws)) / (1 - chance) if chance < 1 else 0
    return pd.Series(shares, name="share of variance", dtype=float)


def _predictions(runs: pd.DataFrame, arms: list[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return validation scores by arm, configuration and split; hits by those and item; and test sets."""
    _one_dataset(runs)
    if "test_hits" not in runs:
        raise ValueError("This needs each test item's result, which the preset 'fair' keeps.")
    if not isinstance(runs.test_hits.iloc[0], bytes):
        raise ValueError("test_hits must hold bytes, which a CSV file loses. Keep the runs as Parquet.")
    grid = pd.MultiIndex.from_product([arms, np.unique(runs.configuration), np.unique(runs.split)])
    if len(grid) != len(runs):
        raise ValueError("This needs every arm, configuration and split. Finish the sweep first.")
    runs, shape = runs.set_index(["arm", "configuration", "split"]).loc[grid], grid.levshape

    def bits(packed: bytes) -> np.ndarray:
        return np.unpackbits(np.frombuffer(packed, np.uint8)).view(bool)

    tested = np.array([bits(packed) for packed in runs.test_items[: shape[2]]])
    tested = tested[:, tested.any(axis=0)]
    hits = np.zeros((*shape, tested.shape[1]), bool)
    for (arm, configuration, split), packed in zip(np.ndindex(shape), runs.test_hits, strict=True):
        hits[arm, configuration, split, tested[split]] = bits(packed)[: tested[split].sum()]
    return runs.val_accuracy.fillna(0).to_numpy().reshape(shape), hits, tested


def tuned_differences(
    runs: pd.DataFrame, baseline: str = "None", *, level: float = 0.95, resamples: int = 1000, seed: int = 0
) -> pd.DataFrame:
    """Tune each arm on validation accuracy, and estimate its gain in test accuracy over the tuned baseline.

    The columns are ``accuracy``, ``difference``, ``low`` and ``high``. A bootstrap draws configurations,
    splits *and test items* afresh and tunes again, so the intervals admit the luck of the search and the
    size of the test set. They are Student's intervals from its standard error, with Bonferroni's correction.
    With fewer than five configurations they are infinite.

    If the splits share a test set, as the paper's do, one configuration is chosen by its mean over them.
    Otherwise each split chooses its own, since one split's validation items are another's test items,
    and the intervals err on the wide side. Of configurations that tie, the first by number is chosen.
    """
    arms = arm_order(runs)
    each_level = _level_of_each(level, len(_against(arms, baseline)))
    val, hits, tested = _predictions(runs, arms)
    _, configurations, splits, items = hits.shape
    each_arm, each_split = np.ogrid[: len(arms), :splits]

    def accuracy(offered: np.ndarray, split_weights: np.ndarray, item_weights: np.ndarray) -> np.ndarray:
        merit = (val[:, offered] @ split_weights)[..., None].round(9) if tested.all() else val[:, offered]
        right = hits[each_arm, offered[merit.argmax(axis=1)], each_split] @ item_weights
        return right @ split_weights / (split_weights @ tested @ item_weights)

    rng = np.random.default_rng(seed)

    def weights(count: int) -> np.ndarray:
        return np.bincount(rng.integers(count, size=count), minlength=count).astype(float)

    draws = np.array(
        [
            accuracy(rng.choice(np.arange(configurations), configurations), weights(splits), weights(items))
            for _ in range(resamples)
        ]
    )
    tuned = pd.Series(
        accuracy(np.arange(configurations), np.ones(splits), np.ones(items)), pd.Index(arms, name="arm")
    )
    errors = np.nanstd(draws - draws[:, [arms.index(baseline)]], axis=0, ddof=1)
    margin = pd.Series(student_factor(configurations, each_level) * errors, tuned.index)
    if configurations < FEWEST:
        margin[margin.index != baseline] = np.inf
    gain = tuned - tuned[baseline]
    table = pd.DataFrame({"accuracy": tuned, "difference": gain, "low": gain - margin, "high": gain + margin})
    _warn_if_unbounded(table)
    return table
