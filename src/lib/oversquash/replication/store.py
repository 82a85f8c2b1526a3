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
    """Read what ``oversquash replicate`` wrote: by default, the copy that ships with the package.

    A table's ``attrs`` give its settings (scale and seeds included), versions and hardware. For a sweep,
    :func:`~oversquash.read_sweep` on one benchmark's folder gives them.

    Examples
    --------
    >>> stored("datasets").query("dataset == 'Texas'").nodes.tolist()
    [183, 183, 135]
    """
    paths = {path.stem: path for path in sorted(Path(folder).glob("*.parquet"))}
    paths |= {path.parts[-3]: path.parents[1] for path in sorted(Path(folder).glob("*/*/sweep.json"))}
    if not paths:
        raise FileNotFoundError(f"{folder} holds no result tables.")
    path = paths[choose(name, paths, "table")]
    if path.is_file():
        return pd.read_parquet(path)
    swept = [dataset for dataset in design.BENCHMARKS if (path / dataset / "sweep.json").exists()]
    return stacked({dataset: read_sweep(path / dataset) for dataset in swept})
