"""What chapter 13 and the scorecard both read from the chapter's tables."""

import numpy as np
import pandas as pd

from oversquash.sweeps.intervals import mean_interval, student_factor
from oversquash.sweeps.statistics import paired_differences

# 1 where a rise is supposed to help, and -1 where a fall is.
_SIGNS = {
    "lowest_curvature": 1,
    "covered_edges": -1,
    "total_resistance": -1,
    "spectral_gap": 1,
    "pair_resistance": -1,
    "jacobian": 1,
}


def with_interval(values: pd.Series) -> pd.Series:
    """Return the mean of some paired differences, with its 95% interval.

    Parameters
    ----------
    values : pandas.Series
        One difference for each configuration. Missing ones are left out.

    Returns
    -------
    pandas.Series
        The mean, as ``difference``, and the interval's ends, ``low`` and ``high``.

    See Also
    --------
    oversquash.sweeps.statistics.paired_differences : The same for every arm of a sweep.

    Notes
    -----
    Chapter :doc:`13 </book/13-when-rewiring-helps>` uses it to compare runs that differ in more than their
    arm.

    Examples
    --------
    >>> import pandas as pd
    >>> from oversquash.replication.beyond_findings import with_interval
    >>> with_interval(pd.Series([0.1, 0.3, 0.2, 0.4, 0.0, 0.2])).round(2).to_dict()
    {'difference': 0.2, 'low': 0.04, 'high': 0.36}
    """
    return pd.Series(mean_interval(values.dropna()), ["difference", "low", "high"])


def changes(predictors: pd.DataFrame, runs: pd.DataFrame) -> pd.DataFrame:
    """Say how each arm that added edges moved a task's diagnostics and its accuracy.

    Parameters
    ----------
    predictors : pandas.DataFrame
        The stored table ``"predictors"``.
    runs : pandas.DataFrame
        The stored table ``"tasks"``.

    Returns
    -------
    pandas.DataFrame
        One row for each task, as ``dataset``, and ``arm``. ``edges``, ``lowest_curvature``, ``covered_edges``
        and the mean ``gain`` in accuracy are differences from no rewiring. ``total_resistance``,
        ``spectral_gap``, ``pair_resistance`` and ``jacobian`` are ratios to it.

    See Also
    --------
    oversquash.replication.beyond_findings.predictive_power : Correlate these changes with the gain.

    Notes
    -----
    Chapter :doc:`13 </book/13-when-rewiring-helps>` asks which diagnostic predicts a rewiring's gain.

    Examples
    --------
    >>> from oversquash.replication import stored
    >>> from oversquash.replication.beyond_findings import changes
    >>> moved = changes(stored("predictors"), stored("tasks")).set_index(["dataset", "arm"])
    >>> moved.loc[("ring-8", "GTR"), ["edges", "total_resistance"]].round(2).tolist()
    [4.0, 0.45]
    """
    after = predictors.set_index(["dataset", "arm"])
    after["gain"] = runs.groupby(["dataset", "arm"]).test_accuracy.mean()
    before = after.xs("None", level="arm").reindex(after.index, level="dataset")
    ratios = ["total_resistance", "spectral_gap", "pair_resistance", "jacobian"]
    moved = (after - before).assign(**(after[ratios] / before[ratios]))
    return moved[moved.edges > 0].round(9).reset_index()  # so that equal changes tie


def predictive_power(moved: pd.DataFrame) -> pd.DataFrame:
    """Correlate the ranks of each diagnostic's changes with those of the Jacobian and of the gain.

    The rows of one task are not independent, so the interval comes from leaving out one task at a time. It is
    Student's interval from that jackknife, on Fisher's scale.

    Parameters
    ----------
    moved : pandas.DataFrame
        A result of :func:`changes`.

    Returns
    -------
    pandas.DataFrame
        By ``diagnostic`` and what it ``predicts``: the ``correlation``, and its 95% interval from ``low`` to
        ``high``. A diagnostic that works as it is meant to has a positive correlation.

    See Also
    --------
    oversquash.replication.beyond_findings.changes : The changes that are correlated.

    Notes
    -----
    Chapter :doc:`13 </book/13-when-rewiring-helps>` asks which diagnostic predicts a rewiring's gain.

    Examples
    --------
    >>> from oversquash.replication import stored
    >>> from oversquash.replication.beyond_findings import changes, predictive_power
    >>> power = predictive_power(changes(stored("predictors"), stored("tasks")))
    >>> power.loc["pair_resistance", "gain"].round(2).to_dict()
    {'correlation': 0.51, 'low': 0.02, 'high': 0.8}
    """
    table = (moved[list(_SIGNS)] * pd.Series(_SIGNS)).assign(gain=moved.gain)

    def correlations(rows: pd.DataFrame) -> pd.Series:
        pairs = rows.corr("spearman").loc[list(_SIGNS), ["jacobian", "gain"]].stack()
        return pairs.drop(("jacobian", "jacobian")).rename_axis(["diagnostic", "predicts"])

    tasks = moved.dataset.unique()
    without_one = pd.DataFrame([correlations(table[moved.dataset != task]) for task in tasks])
    error = np.arctanh(without_one).std(ddof=0) * (len(tasks) - 1) ** 0.5
    margin = student_factor(len(tasks), 0.95) * error
    correlation = correlations(table)
    low, high = np.tanh(np.arctanh(correlation) - margin), np.tanh(np.arctanh(correlation) + margin)
    return pd.DataFrame({"correlation": correlation, "low": low, "high": high})


def gains_over_random(tasks: pd.DataFrame) -> pd.DataFrame:
    """Return each arm's paired gain over random edges, averaged over the rings, lollipops and barbells.

    Parameters
    ----------
    tasks : pandas.DataFrame
        The stored table ``"tasks"``.

    Returns
    -------
    pandas.DataFrame
        By arm, the mean ``difference`` in test accuracy, and its 95% interval from ``low`` to ``high``.

    See Also
    --------
    oversquash.sweeps.statistics.paired_differences : The comparison, which gives the other columns too.

    Notes
    -----
    Chapter :doc:`13 </book/13-when-rewiring-helps>` finds that no method shows a gain over as many random
    edges.

    Examples
    --------
    >>> from oversquash.replication import stored
    >>> from oversquash.replication.beyond_findings import gains_over_random
    >>> gains_over_random(stored("tasks")).loc["FoSR", ["low", "high"]].round(2).tolist()
    [-0.01, 0.04]
    """
    transfer = tasks[~tasks.dataset.str.startswith("tree")].drop(columns="dataset")
    return paired_differences(transfer, baseline="random")


def graph_and_geometry(cross: pd.DataFrame) -> pd.DataFrame:
    """Return the gains from rewiring the graph, from curving the network's space, and from both.

    Each is averaged over the ring, the lollipop and the barbell.

    Parameters
    ----------
    cross : pandas.DataFrame
        The stored table ``"graph-or-geometry"``.

    Returns
    -------
    pandas.DataFrame
        A row each for ``SDRF``, a ``hyperbolic`` network, and that ``on top`` of SDRF, with the
        ``difference`` in test accuracy and its 95% interval from ``low`` to ``high``.

    See Also
    --------
    oversquash.riemannian.HGCN : The hyperbolic network.

    Notes
    -----
    Chapter :doc:`13 </book/13-when-rewiring-helps>` compares the two remedies.

    Examples
    --------
    >>> from oversquash.replication import stored
    >>> from oversquash.replication.beyond_findings import graph_and_geometry
    >>> graph_and_geometry(stored("graph-or-geometry")).difference.round(2).to_dict()
    {'SDRF': 0.52, 'hyperbolic': -0.04, 'on top': 0.03}
    """
    scores = cross[cross.dataset != "tree-2"].pivot_table("test_accuracy", "configuration", "arm")
    gains = {
        "SDRF": scores["SDRF"] - scores["None"],
        "hyperbolic": scores["hyperbolic"] - scores["None"],
        "on top": scores["both"] - scores["SDRF"],
    }
    return pd.DataFrame({name: with_interval(values) for name, values in gains.items()}).T


def with_fair_arms(peers: pd.DataFrame, fair: pd.DataFrame) -> pd.DataFrame:
    """Add to the sweep of the later rewirings the runs of the fair sweep that pair with it.

    Parameters
    ----------
    peers : pandas.DataFrame
        The stored sweep ``"peers"``.
    fair : pandas.DataFrame
        The stored sweep ``"fair"``.

    Returns
    -------
    pandas.DataFrame
        The runs of ``peers``, after those of the arms ``"None"``, ``"BFc"`` and ``"random"`` on the same
        benchmarks, configurations and splits.

    See Also
    --------
    oversquash.sweeps.statistics.tuned_differences : Compare the arms after tuning.

    Notes
    -----
    Chapter :doc:`13 </book/13-when-rewiring-helps>` tries the later rewirings on the benchmarks.

    Examples
    --------
    >>> from oversquash.replication import stored
    >>> from oversquash.replication.beyond_findings import with_fair_arms
    >>> runs = with_fair_arms(stored("peers"), stored("fair"))
    >>> sorted(runs.arm.unique())
    ['BFc', 'BORF', 'FoSR', 'GTR', 'None', 'aware', 'diffusion', 'random', 'virtual']
    """
    pairs = peers[["dataset", "configuration", "split"]].drop_duplicates()
    return pd.concat([fair[fair.arm.isin(["None", "BFc", "random"])].merge(pairs), peers], ignore_index=True)
