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
    """Return the mean, as ``difference``, and its 95% interval from ``low`` to ``high``."""
    return pd.Series(mean_interval(values.dropna()), ["difference", "low", "high"])


def changes(predictors: pd.DataFrame, runs: pd.DataFrame) -> pd.DataFrame:
    """Say how each arm that added edges moved a task's diagnostics, and give its mean ``gain`` in accuracy.

    Curvatures and counts are given as differences, and the other diagnostics as ratios.
    """
    after = predictors.set_index(["dataset", "arm"])
    after["gain"] = runs.groupby(["dataset", "arm"]).test_accuracy.mean()
    before = after.xs("None", level="arm").reindex(after.index, level="dataset")
    ratios = ["total_resistance", "spectral_gap", "pair_resistance", "jacobian"]
    moved = (after - before).assign(**(after[ratios] / before[ratios]))
    return moved[moved.edges > 0].round(9).reset_index()  # so that equal changes tie


def predictive_power(moved: pd.DataFrame) -> pd.DataFrame:
    """Correlate the ranks of each diagnostic's :func:`changes` with those of the Jacobian and of the gain.

    A diagnostic that works as it is meant to has a positive ``correlation``. The rows of one task are not
    independent, so the 95% interval, from ``low`` to ``high``, comes from leaving out one task at a time.
    It is Student's interval from that jackknife, on Fisher's scale.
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
    """Return each arm's paired gain over random edges, averaged over the rings, lollipops and barbells."""
    transfer = tasks[~tasks.dataset.str.startswith("tree")].drop(columns="dataset")
    return paired_differences(transfer, baseline="random")


def graph_and_geometry(cross: pd.DataFrame) -> pd.DataFrame:
    """Return the gain from ``SDRF``, from a ``hyperbolic`` network, and from that ``on top`` of SDRF.

    Each is averaged over the ring, the lollipop and the barbell, and has its own 95% interval.
    """
    scores = cross[cross.dataset != "tree-2"].pivot_table("test_accuracy", "configuration", "arm")
    gains = {
        "SDRF": scores["SDRF"] - scores["None"],
        "hyperbolic": scores["hyperbolic"] - scores["None"],
        "on top": scores["both"] - scores["SDRF"],
    }
    return pd.DataFrame({name: with_interval(values) for name, values in gains.items()}).T


def with_fair_arms(peers: pd.DataFrame, fair: pd.DataFrame) -> pd.DataFrame:
    """Add to the sweep 'peers' the runs of 'fair' that pair with it: no rewiring, BFc and random edges."""
    pairs = peers[["dataset", "configuration", "split"]].drop_duplicates()
    return pd.concat([fair[fair.arm.isin(["None", "BFc", "random"])].merge(pairs), peers], ignore_index=True)
