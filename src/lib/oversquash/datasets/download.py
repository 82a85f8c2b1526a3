"""Finding, fetching and checking the raw files that ``files.csv`` lists."""

import csv
import hashlib
import http.client
import io
import os
import sys
import urllib.request
import zipfile
from functools import cache
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import platformdirs

from oversquash._files import atomic_write


class DataError(OSError):
    """A benchmark's files are missing, cannot be fetched, or are not the expected ones."""


class RawFile(NamedTuple):
    """One raw file. Without a hash, because upstream is not pinned, its size is checked."""

    dataset: str
    path: str
    size: int
    sha256: str
    url: str


@cache
def manifest() -> list[RawFile]:
    """List every raw file of every data set."""
    _, *rows = csv.reader(Path(__file__).with_name("files.csv").read_text().splitlines())
    return [RawFile(dataset, path, int(size), sha256, url) for dataset, path, size, sha256, url in rows]


def cache_folder() -> Path:
    """Return the folder for downloads and derived files: ``OVERSQUASH_CACHE``, or the user's cache."""
    return Path(os.environ.get("OVERSQUASH_CACHE") or platformdirs.user_cache_dir("oversquash")).expanduser()


def _fault(file: RawFile, content: bytes) -> str | None:
    """Say what is wrong with a file's content, if anything."""
    size = len(content if file.sha256 else content.replace(b"\r\n", b"\n"))
    if size != file.size:
        return f"it has {size:,} bytes instead of {file.size:,}"
    digest = hashlib.sha256(content).hexdigest()
    if file.sha256:
        return None if digest == file.sha256 else "its SHA-256 hash is not the expected one"
    # The older of Cornell's two versions has Texas's features and labels, in a file of the right size.
    twin = next((other for other in manifest() if other.sha256 == digest), None)
    return f"it is a copy of {twin.path}, as in an old version of the data set" if twin else None


def _download(files: list[RawFile], root: Path) -> None:
    """Fetch files into memory, and write each only once it has passed its check."""
    print(f"Downloading {files[0].dataset} to {root}", file=sys.stderr)

    @cache  # several files may come in one archive
    def fetch(url: str) -> bytes:
        with urllib.request.urlopen(url, timeout=60) as response:
            return response.read()

    for file in files:
        try:
            content = fetch(file.url)
            if file.url.endswith(".zip"):
                member = f"{file.dataset}/{PurePosixPath(file.path).name}"
                content = zipfile.ZipFile(io.BytesIO(content)).read(member)
            fault = _fault(file, content)
        except (OSError, http.client.HTTPException, zipfile.BadZipFile, KeyError) as error:
            fault = str(error)
        if fault:
            raise DataError(
                f"Could not download {file.dataset} from {file.url}: {fault}. Check the connection and try "
                f"again, or set OVERSQUASH_DATA to a folder that holds {file.path} and the files beside it."
            )
        with atomic_write(root / file.path) as scratch:
            scratch.write_bytes(content)


def raw_files(dataset: str) -> list[Path]:
    """Return a data set's checked raw files: from ``OVERSQUASH_DATA`` if set, or else downloaded once."""
    files = [file for file in manifest() if file.dataset == dataset]
    given = os.environ.get("OVERSQUASH_DATA")
    root = Path(given).expanduser() if given else cache_folder() / "data"
    faults = {}
    for file in files:
        path = root / file.path
        if fault := _fault(file, path.read_bytes()) if path.is_file() else "it does not exist":
            faults[file] = fault
    if faults and given:
        file, fault = next(iter(faults.items()))
        raise DataError(
            f"Cannot use {root / file.path}: {fault}. Get the file from {file.url}, or unset OVERSQUASH_DATA "
            f"to have {dataset} downloaded."
        )
    if faults:
        _download(list(faults), root)
    return [root / file.path for file in files]
