"""The folder in which a sweep keeps its results.

``sweep.json`` holds the format version and the settings. Each Parquet file holds some runs, one to a row.
A file appears whole or not at all, and is never changed. Small files are merged by writing the merged one
first, so a kill can leave a run in two files but never in none, and readers keep one copy.
"""

import json
import os
import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypedDict, cast

import filelock
import numpy as np
import pandas as pd

from oversquash._files import atomic_write, write_parquet
from oversquash.sweeps.identity import Identity
from oversquash.sweeps.space import Configuration

FORMAT = 2
KEY = ["configuration", "arm", "split"]
# Settings that belong to one arm or one split, which a sweep need not use.
_OPTIONAL = ("arm ", "split ")
_MERGE_AT = 400  # files of one task each


class Header(TypedDict):
    """The content of ``sweep.json``."""

    format: int
    settings: dict[str, object]
    environments: list[dict[str, object]]


def _header(folder: Path) -> Header:
    if not (folder / "sweep.json").exists():
        raise FileNotFoundError(f"{folder} holds no sweep: it has no sweep.json.")
    try:
        header = json.loads((folder / "sweep.json").read_text(encoding="utf-8"))
    except ValueError:
        header = None
    match header:
        case {"format": int(number)} if number > FORMAT:
            raise ValueError(f"{folder} has format {number}, and this release reads {FORMAT}. Upgrade it.")
        case {"format": int(), "settings": dict(), "environments": list()}:
            return cast(Header, header)
    raise ValueError(
        f"{folder / 'sweep.json'} is cut off or damaged, so the sweep's settings are unknown. Restore it "
        "from a copy, or use another folder."
    )


def stored_settings(folder: Path) -> dict[str, object]:
    """Return the settings of the sweep in a folder, which are none if it has not begun."""
    return _header(folder)["settings"] if (folder / "sweep.json").exists() else {}


def _files(folder: Path, kind: str = "task|runs") -> list[Path]:
    """List the files that a sweep wrote, and nothing else that has been put beside them."""
    name = re.compile(rf"({kind})-[0-9a-f]{{12}}\.parquet")
    return sorted(path for path in folder.iterdir() if name.fullmatch(path.name))


def _read_file(path: Path) -> pd.DataFrame:
    try:
        return pd.read_parquet(path)
    except ValueError:
        raise ValueError(
            f"{path} is cut off or damaged. Restore it, or delete it and resume to train its runs again."
        ) from None


def _read(paths: list[Path]) -> pd.DataFrame:
    runs = pd.concat(map(_read_file, paths), ignore_index=True)
    if (runs.groupby("configuration").seed.nunique() > 1).any():
        raise ValueError(
            f"{paths[0].parent} holds runs of two sweeps with different seeds. Move the other sweep's files "
            "out of it."
        )
    for name, default in Configuration._field_defaults.items():
        if name in runs:  # some runs may have been stored before the hyperparameter existed
            runs[name] = runs[name].fillna(default).astype(type(default))
    return runs.drop_duplicates(KEY).sort_values(KEY, ignore_index=True)


def read_sweep(folder: str | os.PathLike[str], *, device: bool = False) -> pd.DataFrame:
    """Read the runs that a sweep has stored so far, even while it is running.

    Parameters
    ----------
    folder : str or path
        The sweep's ``store``.
    device : bool, default False
        Whether to add a last column that says if ``"cpu"`` or ``"cuda"`` trained each run, where the folder
        has it.

    Returns
    -------
    pandas.DataFrame
        The runs, as :func:`~oversquash.sweep` returns them. The table's ``attrs`` hold the settings, and the
        hardware of every machine that added runs.

    See Also
    --------
    oversquash.sweep : Fills the folder, and resumes from it.
    oversquash.replication.stored : Reads the sweeps that ship with the book.

    Notes
    -----
    Chapter :doc:`9 </book/09-fair-comparison>` reads verdicts from such runs.

    Examples
    --------
    >>> import tempfile
    >>> import oversquash as osq
    >>> data = osq.datasets.planted_partition(60)
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = osq.sweep(data, folder, configurations=2, splits=1, arms=["None"])
    ...     _ = osq.sweep(data, folder, configurations=1, splits=1, arms=["BFc"])
    ...     osq.read_sweep(folder)[["configuration", "arm", "split"]]
       configuration   arm  split
    0              0   BFc      0
    1              0  None      0
    2              1  None      0
    """
    folder = Path(folder)
    header = _header(folder)
    while True:
        paths = _files(folder)
        if not paths:
            raise FileNotFoundError(f"The sweep in {folder} has not finished a run yet.")
        try:
            runs = _read(paths)
        except FileNotFoundError:  # a running sweep has merged its files, so list them again
            if paths == _files(folder):
                raise
        else:
            columns = list(runs.columns.drop(["graph_digest", "device"], errors="ignore"))
            runs = runs.reindex(columns=[*columns, "device"] if device else columns)
            runs.attrs = dict(header)
            return runs


def within(runs: pd.DataFrame, configurations: int, arms: list[str], splits: int) -> pd.DataFrame:
    """Return the runs of these arms, among the first so many configurations and splits."""
    return runs[(runs.configuration < configurations) & runs.arm.isin(arms) & (runs.split < splits)]


def _identities(runs: pd.DataFrame) -> dict[tuple[int, str], Identity]:
    """Return the graph of each configuration and arm, with its digest if any of its runs has one."""
    graphs = runs.reindex(columns=["configuration", "arm", *Identity._fields]).drop_duplicates()
    graphs["graph_digest"] = graphs.graph_digest.astype(object).fillna("")
    rows = graphs.sort_values("graph_digest").itertuples(index=False)
    return {(number, arm): Identity(*values) for number, arm, *values in rows}


class Store:
    """A sweep's folder, open for writing."""

    def __init__(self, folder: Path, settings: dict[str, object], machine: dict[str, object]) -> None:
        self.folder = folder
        header: Header = {"format": FORMAT, "settings": {}, "environments": []}
        if (folder / "sweep.json").exists():
            header = _header(folder)
        elif _files(folder):
            raise ValueError(f"{folder} holds runs but no sweep.json. Restore it, or use another folder.")
        old = header["settings"]
        if old:  # its runs had the default of any hyperparameter that it does not name
            old = Configuration._field_defaults | old
        if unknown := [name for name in old if name not in settings and not name.startswith(_OPTIONAL)]:
            raise ValueError(
                f"{folder} holds a sweep over {unknown[0]}, which this release lacks. Upgrade it."
            )
        differences = [
            f"{k} was {old[k]}, not {new}" for k, new in settings.items() if old.get(k, new) != new
        ]
        if differences:
            raise ValueError(
                f"{folder} holds a sweep with other settings: {'; '.join(differences[:4])}. Use the same "
                "settings to resume it, or another folder."
            )
        header["format"] = FORMAT
        header["settings"] = old | settings
        if machine not in header["environments"]:
            header["environments"].append(machine)
        self._header: Header | None = header
        paths = _files(folder)
        self._stored = _read(paths) if paths else pd.DataFrame(columns=KEY, dtype=int)
        self.graphs = _identities(self._stored)

    def runs_done(self, configurations: int, arms: list[str], splits: int) -> np.ndarray:
        """Return which runs were stored at the opening, by configuration, arm and split."""
        done = np.zeros((configurations, len(arms), splits), bool)
        runs = within(self._stored, configurations, arms, splits)
        done[runs.configuration, pd.Index(arms).get_indexer(runs.arm), runs.split] = True
        return done

    def check(self, configuration: int, arm: str, graph: Identity) -> None:
        """Refuse a graph other than the one that this configuration and arm have been trained on."""
        stored = self.graphs.get((configuration, arm))
        if stored is not None and not graph.matches(stored):
            raise ValueError(
                f"The arm {arm} gives another graph for configuration {configuration} than it gave for the "
                f"runs in {self.folder}. It has changed, or something that it uses has, or it draws random "
                "numbers that configuration.seed does not fix. Restore it, rename it, or use another folder."
            )

    def _write(self, runs: pd.DataFrame, kind: str) -> None:
        write_parquet(runs, self.folder / f"{kind}-{uuid.uuid4().hex[:12]}.parquet")

    def add(self, runs: pd.DataFrame) -> None:
        """Store the runs of one task."""
        for (configuration, arm), graph in _identities(runs).items():
            self.check(configuration, arm, graph)  # a random arm may have passed an earlier check by luck
        if self._header:  # only now, so that a sweep that fails at once leaves no settings behind
            with atomic_write(self.folder / "sweep.json") as scratch:
                scratch.write_text(json.dumps(self._header, indent=1) + "\n", encoding="utf-8")
            self._header = None
        self._write(runs, "task")
        self.merge(_MERGE_AT)

    def merge(self, at_least: int = 1) -> None:
        """Merge the files of single tasks into one, if there are this many."""
        paths = _files(self.folder, "task")
        if len(paths) >= at_least:
            self._write(_read(paths), "runs")
            for path in paths:
                path.unlink()


@contextmanager
def open_store(folder: Path, settings: dict[str, object], machine: dict[str, object]) -> Iterator[Store]:
    """Open a folder for one sweep at a time, refusing settings other than those that it was started with."""
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = filelock.FileLock(folder / ".lock").acquire(timeout=0)
    except filelock.Timeout:
        raise OSError(f"Another sweep is writing to {folder}.") from None
    with lock:
        yield Store(folder, settings, machine)
