"""The sweep results that Tori et al. published, fetched like a benchmark."""

import json

import pandas as pd

from oversquash._checks import choose
from oversquash.datasets.download import checked_paths, listed_files
from oversquash.replication import design
from oversquash.replication.tori.published_files import FILES, FOLDER, URL

# Our name for the arm with which each file's name ends.
_ARMS = {arm.lower(): arm for arm in ("None", *design.MEASURES)}
_ARMS |= {"bfc_w4cycle": "BFc", "bfc_no4cycle": "BFc_3"}
_COLUMNS = {
    "learning_rate": "lr",
    "weight_decay": "weight_decay",
    "dropout": "dropout",
    "loops": "steps",
    "tau": "tau",
    "C+": "removal_bound",
    "mean accuracy": "val_accuracy",
    "mean test accuracy": "test_accuracy",
}


def published_sweep(dataset: str) -> pd.DataFrame:
    """Return the results of the sweep that Tori et al. published, under our column names.

    The files of [1]_ are fetched and checked as a benchmark's are. The authors' arms drew their
    configurations separately, so rows with the same ``configuration`` number are not paired. A row without a
    result is left out.

    Parameters
    ----------
    dataset : str
        Texas, Cornell, Wisconsin, Chameleon, Cora, CiteSeer or PubMed, in any letter case.

    Returns
    -------
    pandas.DataFrame
        One row for each ``arm`` and ``configuration``: the hyperparameters, and ``val_accuracy`` and
        ``test_accuracy`` as means over the authors' 100 splits.

    See Also
    --------
    oversquash.replication.stored : Our own sweep, ``"table2"``, and a summary of theirs, ``"published"``.
    oversquash.sweep : Run such a sweep.

    Notes
    -----
    Chapter :doc:`8 </book/08-distributions>` sets these results beside ours.

    References
    ----------
    .. [1] Tori, Holst and Ginis, "The Effectiveness of Curvature-Based Rewiring and the Role of
       Hyperparameters in GNNs Revisited", Learning on Graphs, 2024.

    Examples
    --------
    This needs the published files.

    >>> from oversquash.replication import published_sweep
    >>> rows = published_sweep("Texas")  # doctest: +SKIP
    >>> print(f"{rows.test_accuracy.median():.2%}")  # doctest: +SKIP
    59.26%
    """
    dataset = choose(dataset, design.PUBLISHED_BENCHMARKS, "benchmark with a published sweep")
    parts = {}
    for path in checked_paths(f"{dataset} sweep", listed_files(FOLDER, URL, FILES[dataset])):
        rows = pd.read_csv(path).dropna(subset="mean test accuracy")
        layers = rows.layers.map(json.loads)
        shape = pd.DataFrame({"depth": layers.str.len(), "width": layers.str[0].astype(int)})
        _, ending = path.stem.lower().split("_", 1)
        parts[_ARMS[ending]] = shape.join(rows[list(_COLUMNS)].rename(columns=_COLUMNS))
    return pd.concat(parts, names=["arm", "configuration"]).reset_index()
