"""Tables of the values that the two papers and their sources print, slips included."""

import pandas as pd

from oversquash.replication import design
from oversquash.replication.balla import printed_values as balla
from oversquash.replication.tori import printed_values as tori


def datasets() -> pd.DataFrame:
    """Return the data set table of their Appendix C.1."""
    return pd.DataFrame(tori.DATASETS, pd.Index(design.NODE_BENCHMARKS, name="dataset"))


def table1() -> pd.DataFrame:
    """Return their Table 1: the edges rewired, and how many of them meet each condition."""
    return pd.DataFrame(tori.TABLE1, pd.Index(design.TORI_BENCHMARKS, name="dataset"))


def table1_percentages() -> pd.DataFrame:
    """Return the percentages of their Table 1, as text, since the number of decimals varies."""
    columns = {name: values.split() for name, values in tori.TABLE1_PERCENTAGES.items()}
    return pd.DataFrame(columns, pd.Index(design.TORI_BENCHMARKS, name="dataset"))


def search_ranges() -> dict[str, tuple[float, float]]:
    """Return the ends of each hyperparameter's range, from their Appendix C.1."""
    return dict(tori.SEARCH_RANGES)


def topping_settings() -> pd.DataFrame:
    """Return the hyperparameters that Topping et al. (2022) publish with their code."""
    return pd.DataFrame(tori.TOPPING_SETTINGS, pd.Index(design.NODE_BENCHMARKS, name="dataset"))


def table2() -> pd.DataFrame:
    """Return the means of their Table 2, in percent: the best tenth of each arm's test accuracies."""
    return _by_arm(tori.TABLE2_MEANS)


def table2_deviations() -> pd.DataFrame:
    """Return the standard deviations of their Table 2, in points."""
    return _by_arm(tori.TABLE2_DEVIATIONS)


def _by_arm(rows: dict[str, list[float]]) -> pd.DataFrame:
    return pd.DataFrame.from_dict(rows, "index", columns=["None", *design.MEASURES]).rename_axis("dataset")


def hgcn() -> pd.DataFrame:
    """Return HGCN's published test ROC AUC, in percent, and each graph's published δ-hyperbolicity."""
    return pd.DataFrame.from_dict(balla.HGCN, "index").rename_axis("dataset")
