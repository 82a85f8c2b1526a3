"""What chapter 12 and the scorecard both read from its tables. Each quantity is computed here alone."""

import pandas as pd


def hgcn_scores(hgcn: pd.DataFrame) -> pd.DataFrame:
    """Return the test ROC AUC of our HGCN on each benchmark.

    Parameters
    ----------
    hgcn : pandas.DataFrame
        The stored table ``"hgcn"``.

    Returns
    -------
    pandas.DataFrame
        The ``mean``, ``min`` and ``max`` over the seeds, in percent, by benchmark.

    See Also
    --------
    oversquash.replication.printed.hgcn : The published scores.

    Notes
    -----
    Chapter :doc:`12 </book/12-sensitivity>` checks our copy of the model with them.

    Examples
    --------
    >>> from oversquash.replication import stored
    >>> from oversquash.replication.balla import findings
    >>> findings.hgcn_scores(stored("hgcn")).loc["Airport"].astype(float).round(1).to_dict()
    {'mean': 93.6, 'min': 93.2, 'max': 94.1}
    """
    seeds = hgcn[hgcn.arm == "HGCN"].groupby("dataset", sort=False).test_auc
    return 100 * seeds.agg(["mean", "min", "max"])


def hgcn_lead(runs: pd.DataFrame, column: str, rival: str = "GCN") -> pd.Series:
    """Return HGCN's sensitivity over a rival's, as a ratio of medians over the seeds.

    This is the comparison in Figure 1 of Balla [1]_. Only the seeds that both were run with count.

    Parameters
    ----------
    runs : pandas.DataFrame
        The stored table ``"sensitivity"``, perhaps joined with ``"ablation"``.
    column : str
        The sensitivity to compare, such as ``"coordinates_mean"`` or ``"riemannian_max"``.
    rival : str, default "GCN"
        The other arm.

    Returns
    -------
    pandas.Series
        The ratio, by benchmark and epoch. Above 1, HGCN is the more sensitive.

    See Also
    --------
    oversquash.plots.sensitivity.sensitivity_curves : Plot both sensitivities.

    Notes
    -----
    Chapter :doc:`12 </book/12-sensitivity>` traces HGCN's early lead to its initial weights.

    References
    ----------
    .. [1] Balla, "Over-Squashing in Riemannian Graph Neural Networks", Learning on Graphs, 2023.

    Examples
    --------
    The lead on Cora, before training:

    >>> from oversquash.replication import stored
    >>> from oversquash.replication.balla import findings
    >>> round(findings.hgcn_lead(stored("sensitivity"), "coordinates_mean")["Cora", 0])
    335
    """
    by_seed = runs.pivot_table(column, ["dataset", "epoch", "seed"], "arm", sort=False)
    medians = by_seed[["HGCN", rival]].dropna().groupby(["dataset", "epoch"], sort=False).median()
    return medians["HGCN"] / medians[rival]
