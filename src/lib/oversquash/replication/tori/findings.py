"""What a chapter and the scorecard both read from our tables on Tori et al. Each is computed here alone."""

import pandas as pd


def share_miscounted(bug: pd.DataFrame) -> pd.Series:
    """Return the share of each benchmark's edges on which BFc_mod is not BFc.

    The edges of leaves are left out, since both measures are 0 there by definition.

    Parameters
    ----------
    bug : pandas.DataFrame
        The stored table ``"four-cycle-bug"``.

    Returns
    -------
    pandas.Series
        A share from 0 to 1, by benchmark.

    See Also
    --------
    oversquash.plots.bug_errors : Plot how often and how far the two differ.

    Notes
    -----
    Chapter :doc:`3 </book/03-four-cycle-bug>` explains the faulty count.

    Examples
    --------
    >>> from oversquash.replication import stored
    >>> from oversquash.replication.tori import findings
    >>> print(f"{findings.share_miscounted(stored('four-cycle-bug'))['Cora']:.0%}")
    97%
    """
    rows = bug.set_index("dataset")
    return (rows.too_high + rows.too_low) / (rows.edges - rows.leaf_edges)


def counted_as_printed(datasets: pd.DataFrame) -> pd.DataFrame:
    """Return the statistics of each benchmark, counted as in the table of Tori et al.

    As in [1]_, they are those of the paper's component, and a directed graph's edges are its arcs.

    Parameters
    ----------
    datasets : pandas.DataFrame
        The stored table ``"datasets"``.

    Returns
    -------
    pandas.DataFrame
        One row for each benchmark, with the columns of that table.

    See Also
    --------
    oversquash.replication.printed.datasets : The printed table.

    Notes
    -----
    Chapter :doc:`5 </book/05-benchmarks>` sets the two side by side.

    References
    ----------
    .. [1] Tori, Holst and Ginis, "The Effectiveness of Curvature-Based Rewiring and the Role of
       Hyperparameters in GNNs Revisited", Learning on Graphs, 2024.

    Examples
    --------
    >>> from oversquash.replication import stored
    >>> from oversquash.replication.tori import findings
    >>> findings.counted_as_printed(stored("datasets")).loc["Texas", ["nodes", "edges"]].astype(int).tolist()
    [135, 251]
    """
    kept = datasets[datasets.component == "paper"].set_index("dataset")
    return kept.assign(edges=kept.arcs.where(kept.directed, kept.edges))


def share_dropped(datasets: pd.DataFrame) -> pd.DataFrame:
    """Return the share of each directed benchmark that the paper's component rule drops.

    Parameters
    ----------
    datasets : pandas.DataFrame
        The stored table ``"datasets"``.

    Returns
    -------
    pandas.DataFrame
        The shares of the largest component's ``nodes`` and ``edges``, by benchmark.

    See Also
    --------
    oversquash.datasets.component_nodes : The rule.
    oversquash.plots.dropped_nodes : Plot the loss class by class.

    Notes
    -----
    Chapter :doc:`5 </book/05-benchmarks>` explains why the rule drops them.

    Examples
    --------
    >>> from oversquash.replication import stored
    >>> from oversquash.replication.tori import findings
    >>> print(f"{findings.share_dropped(stored('datasets')).nodes['Texas']:.0%}")
    26%
    """
    directed = datasets[datasets.directed].set_index(["component", "dataset"])[["nodes", "edges"]]
    return 1 - directed.loc["paper"] / directed.loc["largest"]


def audit_ranges(table1: pd.DataFrame) -> pd.DataFrame:
    """Return the range, over the seeds, of each count in our audit of Theorem 4.

    Parameters
    ----------
    table1 : pandas.DataFrame
        The stored table ``"table1"``.

    Returns
    -------
    pandas.DataFrame
        One row for each benchmark. Under each of ``steps``, ``condition_2`` and ``condition_2b`` are a
        ``min`` and a ``max``.

    See Also
    --------
    oversquash.replication.printed.table1 : The counts that Tori et al. print.

    Notes
    -----
    Chapter :doc:`7 </book/07-theorem-4>` asks whether the printed counts lie in these ranges.

    Examples
    --------
    >>> from oversquash.replication import stored
    >>> from oversquash.replication.tori import findings
    >>> findings.audit_ranges(stored("table1"))["condition_2b"].loc["Cora"].to_dict()
    {'min': 63, 'max': 79}
    """
    return table1.groupby("dataset", sort=False)[["steps", "condition_2", "condition_2b"]].agg(["min", "max"])


def shares_of_steps(table1: pd.DataFrame) -> pd.DataFrame:
    """Return each count of an audit as a share of the edges that SDRF selected, over all seeds.

    Parameters
    ----------
    table1 : pandas.DataFrame
        The stored table ``"table1"``, or the printed one.

    Returns
    -------
    pandas.DataFrame
        One row for each benchmark, with each column's total divided by that of ``steps``.

    See Also
    --------
    oversquash.plots.audit_shares : Plot the shares, seed by seed.

    Notes
    -----
    Chapter :doc:`7 </book/07-theorem-4>` finds that the selected edges seldom meet condition 2.

    Examples
    --------
    >>> from oversquash.replication import stored
    >>> from oversquash.replication.tori import findings
    >>> print(f"{findings.shares_of_steps(stored('table1')).condition_2['PubMed']:.0%}")
    16%
    """
    totals = table1.groupby("dataset", sort=False).sum()
    return totals.div(totals.steps, axis=0)


def nearest_to_the_bound(tightness: pd.DataFrame, condition: str) -> float:
    """Return the greatest ratio of sensitivity to Theorem 4's bound, on the edges that meet a condition.

    Parameters
    ----------
    tightness : pandas.DataFrame
        The stored table ``"tightness"``, or a result of :func:`~oversquash.theorem4_tightness`.
    condition : {"condition_2", "condition_2b"}
        The column that says which edges count.

    Returns
    -------
    float
        The greatest ratio. One above 1 would contradict the theorem.

    See Also
    --------
    oversquash.plots.tightness : Plot the ratio of every edge.

    Notes
    -----
    Chapter :doc:`7 </book/07-theorem-4>` explains why the bound is so loose.

    Examples
    --------
    >>> from oversquash.replication import stored
    >>> from oversquash.replication.tori import findings
    >>> round(findings.nearest_to_the_bound(stored("tightness"), "condition_2"), 2)
    0.01
    """
    return float(tightness.measured[tightness[condition]].max())


def share_on_plateau(published: pd.DataFrame) -> pd.Series:
    """Return the share of each benchmark's published configurations that score as a constant guess does.

    These are within half a point of always guessing the largest class.

    Parameters
    ----------
    published : pandas.DataFrame
        The stored table ``"published"``.

    Returns
    -------
    pandas.Series
        A share from 0 to 1, averaged over the arms, by benchmark.

    See Also
    --------
    oversquash.replication.published_sweep : The configurations themselves.

    Notes
    -----
    Chapter :doc:`8 </book/08-distributions>` explains the plateau.

    Examples
    --------
    >>> from oversquash.replication import stored
    >>> from oversquash.replication.tori import findings
    >>> print(f"{findings.share_on_plateau(stored('published'))['Texas']:.0%}")
    69%
    """
    return published.groupby("dataset").on_plateau.mean()


def ranks_of_tuned_settings(topping: pd.DataFrame, scores: pd.DataFrame) -> pd.Series:
    """Return the share of a sweep's configurations that Topping et al.'s tuned settings beat.

    Parameters
    ----------
    topping : pandas.DataFrame
        The stored table ``"topping"``, or some of its rows.
    scores : pandas.DataFrame
        The ``test_accuracy`` of each ``dataset``, configuration and ``arm``. It must cover every benchmark
        and arm of ``topping``.

    Returns
    -------
    pandas.Series
        A share from 0 to 1, by benchmark and arm.

    See Also
    --------
    oversquash.replication.printed.topping_settings : The settings.
    oversquash.sweeps.statistics.by_configuration : Average a sweep's runs over the splits.

    Notes
    -----
    Chapter :doc:`8 </book/08-distributions>` asks whether the tuned results are outliers of the search.

    Examples
    --------
    >>> from oversquash.replication import stored
    >>> from oversquash.replication.tori import findings
    >>> runs = stored("table2").query("dataset == 'Cora'")
    >>> scores = runs.groupby(["dataset", "configuration", "arm"]).test_accuracy.mean().reset_index()
    >>> tuned = stored("topping").query("dataset == 'Cora'")
    >>> print(f"{findings.ranks_of_tuned_settings(tuned, scores)['Cora', 'BFc']:.0%}")
    98%
    """
    tuned = topping[topping.decay == "first"].set_index(["dataset", "arm"]).test_accuracy
    swept = scores.groupby(["dataset", "arm"]).test_accuracy
    return pd.Series({key: (swept.get_group(key) < accuracy).mean() for key, accuracy in tuned.items()})


def rerun_effects(reruns: pd.DataFrame) -> pd.DataFrame:
    """Return the effect of rewiring on published configurations, as published and as we find it.

    Each published arm drew its own configurations, so the arm without rewiring is no baseline for another.
    Both effects are measured from our runs of the *same* configurations without rewiring. The scores are
    rounded first, so that a reader who subtracts them gets the same effects.

    Parameters
    ----------
    reruns : pandas.DataFrame
        The stored table ``"reruns"``.

    Returns
    -------
    pandas.DataFrame
        By benchmark and arm, in percent: the scores ``published``, ``ours`` and ``ours_unrewired``, and the
        differences ``published_effect`` and ``our_effect``.

    See Also
    --------
    oversquash.replication.published_sweep : The published rows.

    Notes
    -----
    Chapter :doc:`9 </book/09-fair-comparison>` looks for the published losses on the citation graphs, and
    does not find them.

    Examples
    --------
    >>> from oversquash.replication import stored
    >>> from oversquash.replication.tori import findings
    >>> effects = findings.rerun_effects(stored("reruns"))
    >>> effects.loc[("CiteSeer", "JLc"), ["published_effect", "our_effect"]].round(1).tolist()
    [-15.1, -1.2]
    """
    scores = (100 * reruns.set_index(["dataset", "arm"])[["published", "ours", "ours_unrewired"]]).round(1)
    scores["published_effect"] = scores.published - scores.ours_unrewired
    scores["our_effect"] = scores.ours - scores.ours_unrewired
    return scores
