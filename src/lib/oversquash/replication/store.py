"""Results on disk. A table is one Parquet file with its provenance in ``attrs``, and a sweep is a folder."""

import os
from pathlib import Path

import pandas as pd

from oversquash._checks import choose
from oversquash.replication import design
from oversquash.sweeps import read_sweep

SHIPPED = Path(__file__).with_name("results")


def stacked(parts: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """Join one table for each benchmark, naming the benchmark in a first column."""
    return pd.concat(parts, names=["dataset", None]).reset_index(level=0).reset_index(drop=True)


def stored(name: str, folder: str | os.PathLike[str] = SHIPPED) -> pd.DataFrame:
    """Read a table or a sweep that ``oversquash replicate`` wrote.

    Parameters
    ----------
    name : str
        The name of a table, such as ``"table1"``, or of a sweep: ``"table2"``, ``"fair"`` or ``"peers"``.
    folder : str or path, optional
        Where it was written. The default is the copy that ships with the package.

    Returns
    -------
    pandas.DataFrame
        The rows of all benchmarks, with a first column ``dataset``. A table's ``attrs`` give its settings
        (scale and seeds included), versions and hardware. For a sweep, :func:`~oversquash.read_sweep` on one
        benchmark's folder gives them.

    See Also
    --------
    oversquash.replication.replicate : Compute a table afresh.

    Notes
    -----
    Chapter :doc:`5 </book/05-benchmarks>`, like the others, draws its benchmark-scale figures from these
    tables.

    Examples
    --------
    >>> from oversquash.replication import stored
    >>> texas = stored("datasets").query("dataset == 'Texas'")
    >>> texas.set_index("component").nodes.to_dict()
    {'all': 183, 'largest': 183, 'paper': 135}
    """
    paths = {path.stem: path for path in sorted(Path(folder).glob("*.parquet"))}
    for settings in sorted(Path(folder).glob("*/*/sweep.json")):  # NAME/BENCHMARK/sweep.json
        paths[settings.parents[1].name] = settings.parents[1]
    if not paths:
        raise FileNotFoundError(f"{folder} holds no result tables.")
    path = paths[choose(name, paths, "table")]
    if path.is_file():
        return pd.read_parquet(path)
    swept = [dataset for dataset in design.BENCHMARKS if (path / dataset / "sweep.json").exists()]
    return stacked({dataset: read_sweep(path / dataset) for dataset in swept})
