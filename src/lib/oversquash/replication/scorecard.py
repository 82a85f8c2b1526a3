"""The replication scorecard: each claim of the two papers beside our values, with a computed verdict."""

import os
from functools import cache
from pathlib import Path

import pandas as pd

from oversquash.replication.balla import experiment_claims, theory_claims
from oversquash.replication.claim import BALLA, CHAMI, EXTENSION, TORI, VERDICTS, Check, Claim, Tables
from oversquash.replication.later import claims as later_claims
from oversquash.replication.store import stored
from oversquash.replication.tori import audit_claims, graph_claims, sweep_claims

__all__ = ["BALLA", "CHAMI", "EXTENSION", "TORI", "VERDICTS", "Check", "Claim", "claims"]

_PARTS = (graph_claims, audit_claims, sweep_claims, theory_claims, experiment_claims, later_claims)


def _tables(results: Path | None) -> Tables:
    if results is not None and not any(results.rglob("*.parquet")):
        raise FileNotFoundError(f"{results} holds no result tables. `oversquash replicate` writes them.")

    @cache
    def table(name: str) -> pd.DataFrame:
        shipped = stored(name)
        if results is None or not ((results / name).is_dir() or (results / f"{name}.parquet").is_file()):
            return shipped
        own = stored(name, results)
        return pd.concat([own, shipped[~shipped.dataset.isin(own.dataset)]], ignore_index=True)

    return table


def claims(results: str | os.PathLike[str] | None = None) -> list[Claim]:
    """Check every claim of the two papers against the stored results.

    The papers are those of Tori et al. [1]_ and of Balla. No benchmark file is needed.

    Parameters
    ----------
    results : str or path, optional
        A folder that ``oversquash replicate`` wrote. Each whole table in it, and each benchmark's sweep,
        takes the place of the one that ships with the package.

    Returns
    -------
    list of Claim
        Those of Tori et al., those of Balla, and then the book's own extensions.

    See Also
    --------
    oversquash.plots.scorecard.Cards : Show claims in a notebook.
    oversquash.plots.scorecard.tally : Plot how many have each verdict.

    Notes
    -----
    The :doc:`scorecard </book/scorecard>` shows them all, each with its chapter.

    References
    ----------
    .. [1] Tori, Holst and Ginis, "The Effectiveness of Curvature-Based Rewiring and the Role of
       Hyperparameters in GNNs Revisited", Learning on Graphs, 2024.

    Examples
    --------
    >>> from oversquash.replication.scorecard import claims
    >>> first = claims()[0]
    >>> first.where, first.verdict
    ('Figure 2 and Listing 1', 'reproduced with a caveat')
    """
    table = _tables(None if results is None else Path(results))
    return [claim for part in _PARTS for claim in part.claims(table)]
