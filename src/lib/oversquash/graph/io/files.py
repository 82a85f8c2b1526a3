"""Reading a graph from a file, and writing a table as CSV."""

import gzip
import io
import os
import re
import warnings
import zlib
from collections.abc import Callable, Iterator
from csv import Error as CsvError
from pathlib import Path
from typing import IO, NamedTuple, Unpack

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from oversquash._checks import choose
from oversquash.graph.core import Graph
from oversquash.graph.io import edge_lists, formats, matrices
from oversquash.graph.io.labels import FORMULA
from oversquash.graph.io.layout import SEPARATORS
from oversquash.graph.io.reading import Columns, OptionKeywords, Options, Reading, too_large


class Format(NamedTuple):
    """How to read one kind of file."""

    read: Callable[..., Reading]  # from the content, as text or bytes, and the Options
    suffixes: tuple[str, ...]
    content: str  # "text" is decoded for the reader, "bytes" are text that it decodes, "binary" is no text
    options: tuple[str, ...] = ()
    limit: int = 2**29  # in bytes, uncompressed


_TABLE_OPTIONS = ("header", "columns", "separator", "bipartite")
FORMATS = {
    "edges": Format(edge_lists.read_edge_list, (), "text", _TABLE_OPTIONS, 2**31),
    "graphml": Format(formats.read_graphml, (".graphml", ".graphmlz"), "bytes"),
    "gexf": Format(formats.read_gexf, (".gexf",), "bytes"),
    "gml": Format(formats.read_gml, (".gml",), "text"),
    "pajek": Format(formats.read_pajek, (".net", ".pajek", ".paj"), "text"),
    "json": Format(formats.read_json, (".json",), "text"),
    "sif": Format(formats.read_sif, (".sif",), "text", ("separator",)),
    "adjlist": Format(formats.read_adjacency_list, (".adjlist",), "text", ("separator",)),
    "parquet": Format(formats.read_parquet, (".parquet", ".pq"), "binary", ("columns", "bipartite"), 2**31),
    "matrix": Format(matrices.read_text_matrix, (".matrix",), "text", ("separator",)),
    "mtx": Format(matrices.read_matrix_market, (".mtx",), "bytes", limit=matrices.MAX_BYTES),
    "npz": Format(matrices.read_npz, (".npz",), "binary", limit=matrices.MAX_BYTES),
    "npy": Format(matrices.read_npy, (".npy",), "binary", limit=matrices.MAX_BYTES),
}
_NOT_READ = {
    (".pkl", ".pickle", ".gpickle", ".p", ".pt", ".pth"): "a pickle can run code, so it is never opened",
    (".xlsx", ".xls", ".ods"): "workbooks are not read",
    (".zip", ".bz2", ".xz", ".zst", ".tar", ".tgz"): "gzip of one file is the only compression that is read",
    (".dot", ".gv"): "Graphviz DOT is not read",
    (".jsonl", ".ndjson"): "JSON lines are not read",
    (".metis", ".tgf", ".lgl", ".hgr", ".g6", ".s6", ".cyjs"): "the format that the suffix names is not read",
}
_CSV_ROWS = 1 << 18


def is_gzip(path: Path) -> bool:
    """Tell whether a file's name says that it is compressed."""
    return path.suffix.lower() in (".gz", ".graphmlz")


def suffix_of(path: Path) -> str:
    """Return a file's suffix in lower case, without a further ``.gz``."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def _format_of(path: Path) -> str:
    for suffixes, reason in _NOT_READ.items():
        if suffix_of(path) in suffixes and path.exists():
            raise ValueError(f"{reason}. Save the graph as CSV, with one edge a line")
    return next((name for name, format in FORMATS.items() if suffix_of(path) in format.suffixes), "edges")


def _blocks(stream: IO[bytes] | gzip.GzipFile, limit: int) -> Iterator[bytes]:
    size = 0
    while block := stream.read(1 << 20):
        if (size := size + len(block)) > limit:
            raise too_large(limit)
        yield block


def _content(path: Path, limit: int) -> bytes:
    """Return a file's bytes, uncompressed. A file past the limit is refused without being held in memory."""
    if path.stat().st_size > limit:
        raise too_large(limit)
    try:
        with gzip.open(path) if is_gzip(path) else path.open("rb") as stream:
            if is_gzip(path) and path.is_file():
                for _ in _blocks(stream, limit):
                    pass
                stream.seek(0)
            return b"".join(_blocks(stream, limit))
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise ValueError(f"the file is cut off, or not valid gzip ({error})") from None


def _text(content: bytes, encoding: str | None) -> str:
    problem = f"the file is not {encoding or 'UTF-8'} text"
    advice = "Unpack it if it is compressed, or name its encoding with --encoding (encoding= in Python)"
    try:
        text = io.TextIOWrapper(io.BytesIO(content), encoding=encoding or "utf-8").read()
    except LookupError:
        raise ValueError(f"there is no text encoding {encoding!r}") from None
    except UnicodeError as error:
        if "end of data" in str(error):
            raise ValueError(f"{problem}, or is cut off within a character. {advice}") from None
        raise ValueError(f"{problem}. {advice}") from None
    if "\0" in text:
        raise ValueError(f"{problem}, since it holds zero bytes. {advice}")
    return text.removeprefix("\ufeff")


def _validated(options: Options, format: str) -> Options:
    """Refuse options that make no sense, and turn the name of a separator into its character."""
    for name in _TABLE_OPTIONS:
        if getattr(options, name) != Options._field_defaults[name] and name not in FORMATS[format].options:
            raise ValueError(f"options such as {name!r} belong to edge lists, but the format is {format}")
    if (columns := options.columns) is not None:
        is_pair = not isinstance(columns, str) and len(columns) == 2 and columns[0] != columns[1]
        if not is_pair or not (options.positions or len(options.names) == 2):
            raise ValueError(f"the columns must be two names, or two numbers counted from 1, not {columns!r}")
        if options.names and options.header is False:
            raise ValueError("columns can have names only in a file with a header. Give their numbers")
    marks = {name: mark for mark, name in SEPARATORS.items()} | {r"\t": "\t"}
    separator = marks.get(options.separator or "", options.separator)
    if separator is not None and (len(separator) != 1 or not separator.isascii() or separator in '"\r\n'):
        raise ValueError(f"the separator is one character or one of: {', '.join(SEPARATORS.values())}")
    return options._replace(separator=separator)


def _parse(content: bytes, format: str, encoding: str | None, options: Options) -> Reading:
    reader = FORMATS[format]
    if not content or content.isspace():
        raise ValueError("the file is empty, so it holds no edges")
    if encoding and reader.content == "binary":
        raise ValueError(f"an encoding belongs to text, but the format is {format}")
    if encoding and reader.content == "bytes":  # the caller's word replaces an XML declaration
        content = re.sub(r"\A<\?xml.*?\?>", "", _text(content, encoding)).encode()
    source = _text(content, encoding) if reader.content == "text" else content
    reading = reader.read(source, options)
    if format in ("edges", "pajek", "sif", "adjlist", "matrix", "mtx") and source[-1:] not in ("\n", b"\n"):
        reading.notes.append("The last line has no line break: make sure that the file is not cut off.")
    return reading


def read_file(
    path: str | os.PathLike[str],
    *,
    stream: IO[bytes] | None = None,
    format: str | None = None,
    encoding: str | None = None,
    **options: Unpack[OptionKeywords],
) -> Reading:
    """Read a file as :func:`read_edges` does, and also tell how it was read and what was left out.

    Given a ``stream``, read that, and use ``path`` only as its name.
    """
    try:
        format = choose(format, FORMATS, "format") if format else _format_of(Path(path))
        valid_options = _validated(Options(**options), format)
        limit = FORMATS[format].limit
        content = b"".join(_blocks(stream, limit)) if stream else _content(Path(path), limit)
        return _parse(content, format, encoding, valid_options)
    except (ValueError, CsvError) as error:
        message = " ".join(str(error).splitlines())
        if not message.endswith((".", "?")):
            message += "."
        raise ValueError(f"{path}: {message}") from None


def read_edges(
    path: str | os.PathLike[str],
    *,
    header: bool | None = None,
    columns: Columns | None = None,
    separator: str | None = None,
    bipartite: bool = False,
    case_sensitive: bool = False,
    verbatim: bool = False,
    format: str | None = None,
    encoding: str | None = None,
) -> Graph:
    """Read a graph from an edge list, a graph file such as GraphML or Pajek, or an adjacency matrix.

    An edge list is text with one edge a line, whose fields are separated by commas, semicolons, tabs, bars
    or spaces. Empty rows, a title, and comments that start with ``#`` or ``%`` are skipped. A header such as
    ``source,target`` or ``From;To`` picks the two columns; otherwise they are the first two, unless others
    could as well be meant. Other columns, weights included, are ignored. Labels become integers if all are
    whole numbers, and otherwise stay text, so ``007`` and ``NA`` survive. Nothing is ever unpickled.

    Parameters
    ----------
    path : str or path-like
        The file. If its name ends in ``.gz`` it is decompressed.
    header : bool, optional
        Whether the first row names the columns. By default it does if it has familiar names, or has words
        where the other rows have numbers. A first row of other words that occur nowhere else may be either,
        so it is an error or a warning until you pass ``True`` or ``False``.
    columns : pair of str or pair of int, optional
        The two columns that hold the ends: their names in the header, or their numbers, counted from 1.
    separator : str, optional
        One character, or ``"tab"`` or ``"space"``. By default it is detected.
    bipartite : bool, default False
        The two columns hold two kinds of node, such as users and films, that may both count from 1. Each
        label then starts with its column's heading, or with ``left`` or ``right``.
    case_sensitive : bool, default False
        Labels such as ``Ann`` and ``ann`` may be one node or two, so by default they are an error. Pass
        ``True`` if they are two.
    verbatim : bool, default False
        Keep every label of an edge list as text, and question none: ``1`` and ``1.0`` are then two nodes.
    format : str, optional
        ``"edges"``, ``"parquet"``, ``"graphml"``, ``"gexf"``, ``"gml"``, ``"pajek"``, ``"json"``, ``"sif"``,
        ``"adjlist"``, ``"matrix"``, ``"mtx"``, ``"npz"`` or ``"npy"``. By default the suffix tells.
    encoding : str, optional
        The encoding of a text file, such as ``"cp1252"`` or ``"utf-16"``. The default is UTF-8.

    Returns
    -------
    Graph
        The simple undirected graph, with the file's labels.

    Raises
    ------
    ValueError
        If the file is empty, cut off, past the size limits, or can be read in two ways. The message names
        the cause, and the option that settles it.

    See Also
    --------
    oversquash.as_graph : Takes a path too, and reads it with the defaults.

    Notes
    -----
    Chapter :doc:`14 </book/14-your-own-graph>` goes from a file to a graph, and on to a report.

    Examples
    --------
    >>> import tempfile
    >>> from pathlib import Path
    >>> import oversquash as osq
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = Path(folder, "trains.csv")
    ...     _ = path.write_text("km,from,to\\n57,Ghent,Brussels\\n29,Brussels,Leuven\\n")
    ...     graph = osq.read_edges(path)
    >>> graph.labelled_edges()
    [('Ghent', 'Brussels'), ('Brussels', 'Leuven')]
    """
    reading = read_file(
        path,
        header=header,
        columns=columns,
        separator=separator,
        bipartite=bipartite,
        case_sensitive=case_sensitive,
        verbatim=verbatim,
        format=format,
        encoding=encoding,
    )
    for doubt in reading.doubts:
        warnings.warn(f"{path}: {doubt}", stacklevel=2)
    return reading.graph


def _text_cells(texts: list[str]) -> pa.Array:
    cells = pa.array(texts, pa.large_string())
    number = pc.match_substring_regex(cells, r"^[-+](?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?$")
    cells = pc.if_else(number, cells, pc.replace_substring_regex(cells, f"^({FORMULA})", r"'\1"))
    quoted = pc.match_substring_regex(cells, r'^[#%]|[",;\t\r\n]')
    mark, nothing = (pa.scalar(text, pa.large_string()) for text in ('"', ""))
    in_quotes = pc.binary_join_element_wise(mark, pc.replace_substring(cells, '"', '""'), mark, nothing)
    return pc.if_else(quoted, in_quotes, cells)


def _cells(column: pd.Series) -> pa.Array:
    """Format a column, each distinct value once. A missing value is an empty cell."""
    if column.dtype.kind in "iu":
        return pa.array(column).cast(pa.large_string()).fill_null("")
    # As objects, 1, 1.0 and True are one value to pandas, and lists have no hash.
    column = column.map(str, na_action="ignore") if column.dtype == object else column
    codes, values = pd.factorize(column)
    if column.dtype.kind in "fb":
        cells = pa.array(list(map(str, values.tolist())), pa.large_string())
    else:
        cells = _text_cells(list(map(str, values.tolist())))
    return cells.take(pa.array(codes, mask=codes < 0)).fill_null("")


def csv_blocks(table: pd.DataFrame, separator: str = ",") -> Iterator[bytes]:
    """Yield what :func:`to_csv` returns, piece by piece and as UTF-8."""
    yield (separator.join(_text_cells(list(map(str, table.columns))).to_pylist()) + "\n").encode()
    mark, newline = (pa.scalar(text, pa.large_string()) for text in (separator, "\n"))
    for start in range(0, len(table), _CSV_ROWS):
        cells = [_cells(column) for _, column in table.iloc[start : start + _CSV_ROWS].items()]
        rows = pc.binary_join_element_wise(*cells, mark)
        yield (
            pc.binary_join(pa.LargeListArray.from_arrays([0, len(rows)], rows), newline)[0]
            .as_buffer()
            .to_pybytes()
        )
        yield b"\n"


def to_csv(table: pd.DataFrame) -> str:
    """Format a table as CSV, with an apostrophe before any text that a spreadsheet would run as a formula.

    Numbers such as ``-1`` stay as they are. :func:`read_edges` takes the apostrophe off again.

    Examples
    --------
    >>> print(to_csv(pd.DataFrame({"label": ["=1+1", "-1"], "value": [-0.5, 2.0]})), end="")
    label,value
    '=1+1,-0.5
    -1,2.0
    """
    return b"".join(csv_blocks(table)).decode()
