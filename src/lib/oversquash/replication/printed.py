"""Tables of the values that the two papers and their sources print, slips included."""

import pandas as pd

from oversquash.replication import design
from oversquash.replication.balla import printed_values as balla
from oversquash.replication.tori import printed_values as tori


def datasets() -> pd.DataFrame:
    """Return Tori et al.'s table of the benchmarks.

    It is the table in Appendix C.1 of [1]_. For a directed graph, its ``edges`` are arcs.

    Returns
    -------
    pandas.DataFrame
        One row for each of the nine single graphs: ``homophily``, ``nodes``, ``edges``, ``features``,
        ``classes`` and ``directed``.

    See Also
    --------
    oversquash.replication.tori.findings.counted_as_printed : Our own counts, made in the same way.

    Notes
    -----
    Chapter :doc:`5 </book/05-benchmarks>` sets it beside the data.

    References
    ----------
    .. [1] Tori, Holst and Ginis, "The Effectiveness of Curvature-Based Rewiring and the Role of
       Hyperparameters in GNNs Revisited", Learning on Graphs, 2024.

    Examples
    --------
    >>> from oversquash.replication import printed
    >>> printed.datasets().loc["Texas", ["nodes", "edges"]].astype(int).tolist()
    [135, 251]
    """
    return pd.DataFrame(tori.DATASETS, pd.Index(design.NODE_BENCHMARKS, name="dataset"))


def table1() -> pd.DataFrame:
    """Return Tori et al.'s counts of the rewired edges that meet the conditions of Theorem 4.

    They are those of Table 1 of [1]_.

    Returns
    -------
    pandas.DataFrame
        One row for each benchmark: the edges rewired, as ``steps``, and how many of them meet ``condition_2``
        and ``condition_2b``.

    See Also
    --------
    oversquash.audit_theorem4 : Make such an audit of any graph.
    oversquash.replication.printed.table1_percentages : The percentages printed beside the counts.

    Notes
    -----
    Chapter :doc:`7 </book/07-theorem-4>` repeats the audit.

    References
    ----------
    .. [1] Tori, Holst and Ginis, "The Effectiveness of Curvature-Based Rewiring and the Role of
       Hyperparameters in GNNs Revisited", Learning on Graphs, 2024.

    Examples
    --------
    >>> from oversquash.replication import printed
    >>> printed.table1().loc["Cora"].to_dict()
    {'steps': 100, 'condition_2': 0, 'condition_2b': 68}
    """
    return pd.DataFrame(tori.TABLE1, pd.Index(design.TORI_BENCHMARKS, name="dataset"))


def table1_percentages() -> pd.DataFrame:
    """Return the percentages that Tori et al. print beside the counts of their audit.

    They are those of Table 1 of [1]_, as text, since the number of decimals varies.

    Returns
    -------
    pandas.DataFrame
        One row for each benchmark, with the columns ``condition_2`` and ``condition_2b``.

    See Also
    --------
    oversquash.replication.printed.table1 : The counts.

    Notes
    -----
    Chapter :doc:`7 </book/07-theorem-4>` repeats the audit.

    References
    ----------
    .. [1] Tori, Holst and Ginis, "The Effectiveness of Curvature-Based Rewiring and the Role of
       Hyperparameters in GNNs Revisited", Learning on Graphs, 2024.

    Examples
    --------
    >>> from oversquash.replication import printed
    >>> printed.table1_percentages().condition_2b["Cora"]
    '68.0'
    """
    columns = {name: values.split() for name, values in tori.TABLE1_PERCENTAGES.items()}
    return pd.DataFrame(columns, pd.Index(design.TORI_BENCHMARKS, name="dataset"))


def search_ranges() -> dict[str, tuple[float, float]]:
    """Return the range of each hyperparameter, as Tori et al. print it.

    They are those of Appendix C.1 of [1]_. In the authors' published results, the ranges of dropout and
    weight decay are the other way round.

    Returns
    -------
    dict
        The least and the greatest value, by the hyperparameter's name.

    See Also
    --------
    oversquash.replication.published_sweep : The configurations that the authors drew.

    Notes
    -----
    Chapter :doc:`8 </book/08-distributions>` repeats the search.

    References
    ----------
    .. [1] Tori, Holst and Ginis, "The Effectiveness of Curvature-Based Rewiring and the Role of
       Hyperparameters in GNNs Revisited", Learning on Graphs, 2024.

    Examples
    --------
    >>> from oversquash.replication import printed
    >>> printed.search_ranges()["lr"]
    (0.0001, 0.5555)
    """
    return dict(tori.SEARCH_RANGES)


def topping_settings() -> pd.DataFrame:
    """Return the hyperparameters that Topping et al. (2022) publish with their code.

    Returns
    -------
    pandas.DataFrame
        One row for each of the nine single graphs: ``tau``, ``removal_bound``, ``lr``, ``width``, ``depth``,
        ``dropout`` and ``weight_decay``.

    See Also
    --------
    oversquash.replication.tori.findings.ranks_of_tuned_settings : How these settings rank in a random search.

    Notes
    -----
    Chapter :doc:`6 </book/06-sdrf>` looks at their temperatures and bounds, and chapter
    :doc:`8 </book/08-distributions>` trains with them.

    Examples
    --------
    >>> from oversquash.replication import printed
    >>> printed.topping_settings().loc["Cora", ["tau", "removal_bound"]].tolist()
    [163.0, 0.95]
    """
    return pd.DataFrame(tori.TOPPING_SETTINGS, pd.Index(design.NODE_BENCHMARKS, name="dataset"))


def table2() -> pd.DataFrame:
    """Return Tori et al.'s mean of the best tenth of each arm's test accuracies.

    They are the means of Table 2 of [1]_.

    Returns
    -------
    pandas.DataFrame
        Percentages, with a row for each benchmark. The columns are ``"None"`` and the six measures.

    See Also
    --------
    oversquash.replication.printed.table2_deviations : The standard deviations printed beside them.
    oversquash.sweeps.statistics.top_tenth : The same summary of any sweep.

    Notes
    -----
    Chapter :doc:`8 </book/08-distributions>` sets them beside our sweep.

    References
    ----------
    .. [1] Tori, Holst and Ginis, "The Effectiveness of Curvature-Based Rewiring and the Role of
       Hyperparameters in GNNs Revisited", Learning on Graphs, 2024.

    Examples
    --------
    >>> from oversquash.replication import printed
    >>> printed.table2().loc["Texas", ["None", "BFc"]].tolist()
    [59.95, 59.26]
    """
    return _by_arm(tori.TABLE2_MEANS)


def table2_deviations() -> pd.DataFrame:
    """Return Tori et al.'s standard deviation of the best tenth of each arm's test accuracies.

    They are the deviations of Table 2 of [1]_.

    Returns
    -------
    pandas.DataFrame
        Percentage points, with a row for each benchmark. The columns are ``"None"`` and the six measures.

    See Also
    --------
    oversquash.replication.printed.table2 : The means.

    Notes
    -----
    Chapter :doc:`8 </book/08-distributions>` explains why so many of them are close to zero.

    References
    ----------
    .. [1] Tori, Holst and Ginis, "The Effectiveness of Curvature-Based Rewiring and the Role of
       Hyperparameters in GNNs Revisited", Learning on Graphs, 2024.

    Examples
    --------
    >>> from oversquash.replication import printed
    >>> printed.table2_deviations().loc["Texas", ["None", "BFc"]].tolist()
    [1.15, 0.0]
    """
    return _by_arm(tori.TABLE2_DEVIATIONS)


def _by_arm(rows: dict[str, list[float]]) -> pd.DataFrame:
    return pd.DataFrame.from_dict(rows, "index", columns=["None", *design.MEASURES]).rename_axis("dataset")


def hgcn() -> pd.DataFrame:
    """Return what Chami et al. publish on the four graphs of Balla's experiment.

    Balla [1]_ quotes the hyperbolicities.

    Returns
    -------
    pandas.DataFrame
        One row for each graph: HGCN's test ``roc_auc`` in percent, and Gromov's ``hyperbolicity``.

    See Also
    --------
    oversquash.diagnostics.hyperbolicity : Measure any graph's hyperbolicity.
    oversquash.replication.balla.findings.hgcn_scores : Our own scores.

    Notes
    -----
    Chapter :doc:`10 </book/10-geometry>` measures the hyperbolicities, and chapter
    :doc:`12 </book/12-sensitivity>` the scores.

    References
    ----------
    .. [1] Balla, "Over-Squashing in Riemannian Graph Neural Networks", Learning on Graphs, 2023.

    Examples
    --------
    >>> from oversquash.replication import printed
    >>> printed.hgcn().loc["Airport"].to_dict()
    {'roc_auc': 97.43, 'hyperbolicity': 1.0}
    """
    return pd.DataFrame.from_dict(balla.HGCN, "index").rename_axis("dataset")
