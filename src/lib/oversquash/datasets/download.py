"""Finding, fetching and checking raw files."""

import hashlib
import http.client
import io
import os
import sys
import urllib.request
import zipfile
from collections.abc import Sequence
from functools import cache
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import platformdirs

from oversquash._files import atomic_write


class DataError(OSError):
    """A benchmark's files are missing, cannot be fetched, or are not the expected ones.

    It is a kind of ``OSError``. Its message names the file, and says what to do.

    See Also
    --------
    oversquash.load : Load a benchmark, or raise this error.

    Notes
    -----
    Chapter :doc:`5 </book/05-benchmarks>` describes the benchmarks. The :doc:`manual </book/manual/data>`
    says how to work without a network.

    Examples
    --------
    Fall back on a generated graph where the benchmark is not to be had.

    >>> import oversquash as osq
    >>> from oversquash.datasets import DataError, planted_partition
    >>> try:  # doctest: +SKIP
    ...     data = osq.load("Cora")
    ... except DataError:
    ...     data = planted_partition()
    """


class RawFile(NamedTuple):
    """One raw file. Without a hash, because upstream is not pinned, its size is checked."""

    path: str
    size: int
    sha256: str
    url: str


def listed_files(folder: str, url: str, lines: str) -> list[RawFile]:
    """Read lines of a name, a size and perhaps a hash, for files that come from one folder or zip archive."""
    files = []
    for line in lines.strip().splitlines():
        name, size, *sha256 = line.split()
        source = url if url.endswith(".zip") else f"{url}/{name}"
        files.append(RawFile(f"{folder}/{name}", int(size), "".join(sha256), source))
    return files


def cache_folder() -> Path:
    """Return the folder for downloads and derived files: ``OVERSQUASH_CACHE``, or the user's cache."""
    return Path(os.environ.get("OVERSQUASH_CACHE") or platformdirs.user_cache_dir("oversquash")).expanduser()


def _fault(file: RawFile, content: bytes, others: Sequence[RawFile]) -> str | None:
    """Say what is wrong with a file's content, if anything."""
    size = len(content if file.sha256 else content.replace(b"\r\n", b"\n"))
    if size != file.size:
        return f"it has {size:,} bytes instead of {file.size:,}"
    digest = hashlib.sha256(content).hexdigest()
    if file.sha256:
        return None if digest == file.sha256 else "its SHA-256 hash is not the expected one"
    # The older of Cornell's two versions has Texas's features and labels, in a file of the right size.
    twin = next((other for other in others if other.sha256 == digest), None)
    return f"it is a copy of {twin.path}, as in an old version of the data set" if twin else None


def _download(dataset: str, files: list[RawFile], root: Path, others: Sequence[RawFile]) -> None:
    """Fetch files into memory, and write each only once it has passed its check."""
    print(f"Downloading {dataset} to {root}", file=sys.stderr)

    @cache  # several files may come in one archive
    def fetch(url: str) -> bytes:
        with urllib.request.urlopen(url, timeout=60) as response:
            return response.read()

    for file in files:
        try:
            content = fetch(file.url)
            if file.url.endswith(".zip"):
                member = f"{PurePosixPath(file.url).stem}/{PurePosixPath(file.path).name}"
                content = zipfile.ZipFile(io.BytesIO(content)).read(member)
            fault = _fault(file, content, others)
        except (OSError, http.client.HTTPException, zipfile.BadZipFile, KeyError) as error:
            fault = str(error)
        if fault:
            raise DataError(
                f"Could not download {dataset} from {file.url}: {fault}. Check the connection and try "
                f"again, or set OVERSQUASH_DATA to a folder that holds {file.path} and the files beside it."
            )
        with atomic_write(root / file.path) as scratch:
            scratch.write_bytes(content)


def checked_paths(dataset: str, files: list[RawFile], others: Sequence[RawFile] = ()) -> list[Path]:
    """Return a data set's checked raw files: from ``OVERSQUASH_DATA`` if set, or else downloaded once.

    A file that has no hash is refused if it is a copy of one of the ``others``.
    """
    given = os.environ.get("OVERSQUASH_DATA")
    root = Path(given).expanduser() if given else cache_folder() / "data"
    faults = {}
    for file in files:
        path = root / file.path
        fault = _fault(file, path.read_bytes(), others) if path.is_file() else "it does not exist"
        if fault:
            faults[file] = fault
    if faults and given:
        file, fault = next(iter(faults.items()))
        raise DataError(
            f"Cannot use {root / file.path}: {fault}. Get the file from {file.url}, or unset OVERSQUASH_DATA "
            f"to have {dataset} downloaded."
        )
    if faults:
        _download(dataset, list(faults), root, others)
    return [root / file.path for file in files]
