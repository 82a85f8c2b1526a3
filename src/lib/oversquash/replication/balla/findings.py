"""What chapter 12 and the scorecard both read from its tables. Each quantity is computed here alone."""

import pandas as pd


def hgcn_scores(hgcn: pd.DataFrame) -> pd.DataFrame:
    """Return the ``mean``, ``min`` and ``max`` over the seeds of HGCN's test ROC AUC, in percent."""
    seeds = hgcn[hgcn.arm == "HGCN"].groupby("dataset", sort=False).test_auc
    return 100 * seeds.agg(["mean", "min", "max"])


def hgcn_lead(runs: pd.DataFrame, column: str, rival: str = "GCN") -> pd.Series:
    """Return HGCN's sensitivity over a rival's, by benchmark and epoch, as a ratio of medians over seeds.

    Only the seeds that both were run with count.
    """
    by_seed = runs.pivot_table(column, ["dataset", "epoch", "seed"], "arm", sort=False)
    medians = by_seed[["HGCN", rival]].dropna().groupby(["dataset", "epoch"], sort=False).median()
    return medians["HGCN"] / medians[rival]
