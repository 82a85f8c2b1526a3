"""What to make of one benchmark's sweep.

Every function takes the table that :func:`~oversquash.sweep` returns. A diverged run counts as a score of 0,
because leaving it out would flatter the arm in which it happened.
"""

import math
import warnings

import numpy as np
import pandas as pd

from oversquash.sweeps.arms import ARM_TABLE
from oversquash.sweeps.intervals import FEWEST, mean_interval, median_interval, student_factor
from oversquash.sweeps.space import HYPERPARAMETERS

ACCURACIES = ["val_accuracy", "test_accuracy"]


class TooFewConfigurations(UserWarning):
    """The warning that a sweep is too small for a finite interval.

    See Also
    --------
    paired_differences, tuned_differences : They give it.

    Notes
    -----
    Chapter :doc:`8 </book/08-distributions>` shows what goes wrong with few configurations.

    Examples
    --------
    >>> from oversquash.replication import stored
    >>> from oversquash.sweeps import statistics
    >>> runs = stored("fair").query("dataset == 'Cora' and arm in ['None', 'BFc']")
    >>> import warnings
    >>> with warnings.catch_warnings(action="ignore", category=statistics.TooFewConfigurations):
    ...     print(statistics.paired_differences(runs[runs.configuration < 3]).high["BFc"])
    inf
    """


def arm_order(runs: pd.DataFrame) -> list[str]:
    """List a table's arms in the order in which the book shows them.

    Parameters
    ----------
    runs : pandas.DataFrame
        The runs of one benchmark, as :func:`~oversquash.sweep` returns them.

    Returns
    -------
    list of str
        The built-in arms in their usual order, and then any others.

    See Also
    --------
    oversquash.sweep : Lists the built-in arms.

    Notes
    -----
    Chapter :doc:`9 </book/09-fair-comparison>` explains the arms.

    Examples
    --------
    >>> from oversquash.replication import stored
    >>> from oversquash.sweeps import statistics
    >>> runs = stored("fair").query("dataset == 'Cora' and arm in ['None', 'BFc']")
    >>> statistics.arm_order(runs)
    ['None', 'BFc']
    """
    if runs.arm.isna().any():
        raise ValueError("Some runs have no arm. pandas reads 'None' so, unless keep_default_na=False.")
    present = list(runs.arm.unique())
    usual = [arm for arm in ARM_TABLE if arm != "MLP"]  # which is no rewiring, and follows them
    return [arm for arm in usual if arm in present] + [arm for arm in present if arm not in usual]


def _one_dataset(runs: pd.DataFrame) -> None:
    if "dataset" in runs and runs.dataset.nunique() > 1:
        raise ValueError("This table covers several data sets. Select one, or use groupby('dataset').")


def by_configuration(runs: pd.DataFrame) -> pd.DataFrame:
    """Average the accuracies over the splits.

    Parameters
    ----------
    runs : pandas.DataFrame
        The runs of one benchmark, as :func:`~oversquash.sweep` returns them.

    Returns
    -------
    pandas.DataFrame
        One row for each ``configuration`` and ``arm``, with its hyperparameters, ``val_accuracy`` and
        ``test_accuracy``. A diverged run counts as 0.

    See Also
    --------
    paired_gains : The differences between the arms.

    Notes
    -----
    Chapter :doc:`8 </book/08-distributions>` draws the distributions of these scores.

    Examples
    --------
    >>> from oversquash.replication import stored
    >>> from oversquash.sweeps import statistics
    >>> runs = stored("fair").query("dataset == 'Cora' and arm in ['None', 'BFc']")
    >>> len(runs), len(statistics.by_configuration(runs))
    (800, 80)
    """
    _one_dataset(runs)
    rules = dict.fromkeys(runs.columns.intersection(HYPERPARAMETERS), "first") | dict.fromkeys(
        ACCURACIES, "mean"
    )
    table = runs.fillna(dict.fromkeys(ACCURACIES, 0)).groupby(["configuration", "arm"]).agg(rules)
    return table.round(dict.fromkeys(ACCURACIES, 12)).reset_index()  # so that equal scores tie


def _scores(runs: pd.DataFrame, column: str) -> pd.DataFrame:
    return by_configuration(runs).pivot(index="configuration", columns="arm", values=column)[arm_order(runs)]


def top_tenth(runs: pd.DataFrame) -> pd.DataFrame:
    """Summarise each arm's best 10% of test accuracies, as Table 2 of Tori et al. does.

    Parameters
    ----------
    runs : pandas.DataFrame
        The runs of one benchmark, as :func:`~oversquash.sweep` returns them.

    Returns
    -------
    pandas.DataFrame
        The ``mean`` and the ``std``, by arm.

    See Also
    --------
    selection : The score of one chosen configuration.

    Notes
    -----
    Chapter :doc:`8 </book/08-distributions>` replicates that table.

    Examples
    --------
    >>> from oversquash.replication import stored
    >>> from oversquash.sweeps import statistics
    >>> runs = stored("fair").query("dataset == 'Cora' and arm in ['None', 'BFc']")
    >>> statistics.top_tenth(runs).round(3)
           mean    std
    arm
    None  0.824  0.002
    BFc   0.821  0.002
    """
    scores = _scores(runs, "test_accuracy")
    return scores.apply(lambda arm: arm.nlargest(math.ceil(arm.count() / 10)).agg(["mean", "std"])).T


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
    """Return each arm's gain in test accuracy over the baseline, configuration by configuration.

    Parameters
    ----------
    runs : pandas.DataFrame
        The runs of one benchmark, as :func:`~oversquash.sweep` returns them.
    baseline : str, default "None"
        The arm to compare with.

    Returns
    -------
    pandas.DataFrame
        One row for each configuration, and a column for each arm. A gain is the mean over the splits on which
        both arms were run, and is missing if there are none.

    See Also
    --------
    paired_differences : Their mean and median, with intervals.

    Notes
    -----
    Chapter :doc:`8 </book/08-distributions>` shows how a few of them can carry the mean.

    Examples
    --------
    >>> from oversquash.replication import stored
    >>> from oversquash.sweeps import statistics
    >>> runs = stored("fair").query("dataset == 'Cora' and arm in ['None', 'BFc']")
    >>> statistics.paired_gains(runs).head(2).round(4)
    arm               BFc
    configuration
    0             -0.0046
    1             -0.0231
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

    Bonferroni's correction makes the arms' intervals of each kind hold together. With too few configurations
    they are infinite. They take the splits and the test set as given.

    Parameters
    ----------
    runs : pandas.DataFrame
        The runs of one benchmark, as :func:`~oversquash.sweep` returns them.
    baseline : str, default "None"
        The arm to compare with.
    level : float, default 0.95
        The probability that the intervals of all arms hold together.

    Returns
    -------
    pandas.DataFrame
        By arm: ``difference`` is the mean of the :func:`paired_gains`, and ``low`` and ``high`` are Student's
        interval. If a few configurations collapse, they carry the mean, and a sample that misses them cannot
        bound it. So ``median_difference``, ``median_low`` and ``median_high`` give the gain of the typical
        configuration, with an interval that holds for any distribution.

    See Also
    --------
    tuned_differences : The gain after tuning, with intervals that admit the luck of the test set.

    Notes
    -----
    Chapter :doc:`8 </book/08-distributions>` tests these intervals on noise.

    Examples
    --------
    >>> from oversquash.replication import stored
    >>> from oversquash.sweeps import statistics
    >>> runs = stored("fair").query("dataset == 'Cora' and arm in ['None', 'BFc']")
    >>> statistics.paired_differences(runs)[["difference", "low", "high"]].round(4)
         difference     low    high
    arm
    BFc     -0.0021 -0.0034 -0.0009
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
    """Return the expected test accuracy of the best of n configurations, for each budget n.

    The n are drawn with replacement from those that were run, and ties are broken at random. The expectation
    is exact.

    Parameters
    ----------
    runs : pandas.DataFrame
        The runs of one benchmark, as :func:`~oversquash.sweep` returns them.
    select_by : str, default "val_accuracy"
        The best is the one in which this is highest. ``"test_accuracy"`` gives the record.

    Returns
    -------
    pandas.DataFrame
        One row for each ``budget``, and a column for each arm.

    See Also
    --------
    oversquash.plots.budget_curves : Draws it.

    Notes
    -----
    Chapter :doc:`8 </book/08-distributions>` shows the record rising with the number of tries.

    Examples
    --------
    >>> from oversquash.replication import stored
    >>> from oversquash.sweeps import statistics
    >>> runs = stored("fair").query("dataset == 'Cora' and arm in ['None', 'BFc']")
    >>> statistics.expected_best(runs).loc[[1, 10]].round(3)
             None    BFc
    budget
    1       0.809  0.807
    10      0.820  0.819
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
    """Return each arm's test accuracy when its configuration is chosen honestly, and when it is not.

    Parameters
    ----------
    runs : pandas.DataFrame
        The runs of one benchmark, as :func:`~oversquash.sweep` returns them.

    Returns
    -------
    pandas.DataFrame
        By arm, the score when the choice is ``by_validation``, and when it is ``by_test``.

    See Also
    --------
    tuned_differences : Puts an interval on the first.

    Notes
    -----
    Chapter :doc:`8 </book/08-distributions>` explains why the second flatters.

    Examples
    --------
    >>> from oversquash.replication import stored
    >>> from oversquash.sweeps import statistics
    >>> runs = stored("fair").query("dataset == 'Cora' and arm in ['None', 'BFc']")
    >>> statistics.selection(runs).round(3)
          by_validation  by_test
    arm
    None          0.822    0.827
    BFc           0.818    0.824
    """
    val, test = (_scores(runs, column) for column in ACCURACIES)
    return pd.DataFrame({"by_validation": test.where(val == val.max()).mean(), "by_test": test.max()})


def variance_explained(runs: pd.DataFrame, bins: int = 5) -> pd.Series:
    """Return the share of the variance in test accuracy that each hyperparameter, or the arm, explains.

    The share is that between the bins, less what as many bins would explain by chance, and at least 0.
    Interactions are left unexplained.

    Parameters
    ----------
    runs : pandas.DataFrame
        The runs of one benchmark, as :func:`~oversquash.sweep` returns them.
    bins : int, default 5
        A hyperparameter with more values is cut into so many equally full bins.

    Returns
    -------
    pandas.Series
        The shares, by hyperparameter and for the ``arm``.

    See Also
    --------
    oversquash.plots.variance_shares : Draws them.

    Notes
    -----
    Chapter :doc:`8 </book/08-distributions>` asks what decides a score.

    Examples
    --------
    >>> from oversquash.replication import stored
    >>> from oversquash.sweeps import statistics
    >>> runs = stored("fair").query("dataset == 'Cora' and arm in ['None', 'BFc']")
    >>> statistics.variance_explained(runs).nlargest(2).round(2).to_dict()
    {'width': 0.22, 'depth': 0.09}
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

    A bootstrap draws configurations, splits *and test items* afresh and tunes again, so the intervals admit
    the luck of the search and the size of the test set. They are Student's intervals from its standard error,
    with Bonferroni's correction. With fewer than five configurations they are infinite.

    If the splits share a test set, as the paper's do, one configuration is chosen by its mean over them.
    Otherwise each split chooses its own, since one split's validation items are another's test items,
    and the intervals err on the wide side. Of configurations that tie, the first by number is chosen.

    Parameters
    ----------
    runs : pandas.DataFrame
        A finished sweep of one benchmark with the preset ``"fair"``, which keeps each test item's result.
    baseline : str, default "None"
        The arm to compare with.
    level : float, default 0.95
        The probability that the intervals of all arms hold together.
    resamples : int, default 1000
        The size of the bootstrap.
    seed : int, default 0
        Seeds it.

    Returns
    -------
    pandas.DataFrame
        By arm: its tuned ``accuracy``, the ``difference`` from the baseline's, and the interval from
        ``low`` to ``high``.

    See Also
    --------
    paired_differences : The gain across the whole search, without tuning.

    Notes
    -----
    Chapter :doc:`9 </book/09-fair-comparison>` draws its verdicts from these intervals.

    Examples
    --------
    >>> from oversquash.replication import stored
    >>> from oversquash.sweeps import statistics
    >>> runs = stored("fair").query("dataset == 'Cora' and arm in ['None', 'BFc']")
    >>> statistics.tuned_differences(runs).round(3)
          accuracy  difference    low   high
    arm
    None     0.822       0.000  0.000  0.000
    BFc      0.818      -0.003 -0.014  0.007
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
