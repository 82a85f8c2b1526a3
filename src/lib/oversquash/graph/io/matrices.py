"""Adjacency matrices: Matrix Market, SciPy's ``.npz``, NumPy's ``.npy`` and tables of text."""

import io
import re
import zipfile
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import pyarrow as pa

from oversquash.graph.io.labels import id_labels
from oversquash.graph.io.layout import NUMBER, counts_up, find_separator, first_lines, split
from oversquash.graph.io.network import AttributedGraph
from oversquash.graph.io.reading import Options, Reading, counted, parsing, too_large
from oversquash.graph.io.tables import without_comments

if TYPE_CHECKING:
    from scipy.sparse import coo_array

# A matrix costs memory for every node that it claims, whether or not the file mentions the node.
MAX_NODES = 50_000_000
MAX_BYTES = 2**31


def _check_shape(shape: Sequence[int]) -> None:
    if len(shape) != 2 or shape[0] != shape[1]:
        raise ValueError(f"an adjacency matrix must be square, but this one is {' × '.join(map(str, shape))}")
    if shape[0] > MAX_NODES:
        raise ValueError(f"the matrix claims {shape[0]:,} nodes, but the limit is {MAX_NODES:,}")


def _network(matrix: "coo_array", labels: pd.Index) -> AttributedGraph:
    """List the entries, with their values as weights. Of a symmetric matrix, one triangle is enough."""
    directed = bool((matrix.tocsr() != matrix.T.tocsr()).nnz)
    kept = (matrix.data != 0) & (directed | (matrix.row <= matrix.col))
    values = matrix.data[kept]
    weights = [] if (values == 1).all() else [("weight", pa.array(np.real(values)))]
    network = AttributedGraph.of_columns(labels, np.column_stack([matrix.row, matrix.col])[kept], weights)
    network.directed = directed
    return network


def _from_entries(
    matrix: "coo_array", first: int = 0, names: Sequence[str] = (), mirrored: bool = False
) -> Reading:
    """Make an edge of each entry but 0. If the matrix is ``mirrored``, the file held only one triangle."""
    if np.isnan(matrix.data).any():
        raise ValueError("an entry is NaN, which may be an edge or none. Write 0 for none")
    labels = id_labels(list(names)) if names else pd.RangeIndex(first, first + matrix.shape[0])
    listed = matrix.row >= matrix.col if mirrored else slice(None)
    rows, columns, nonzero = matrix.row[listed], matrix.col[listed], matrix.data[listed] != 0
    reading = Reading.of_entries(rows[nonzero], columns[nonzero], labels)
    reading.network = lambda: _network(matrix, labels)
    if not names:
        reading.notes.append(f"Nodes are the matrix's rows, counted from {first}.")
    if not nonzero.all():
        reading.notes.append(
            f"An entry of 0 is no edge: passed over {counted(int((~nonzero).sum()), 'zero')}."
        )
    return reading


def read_matrix_market(content: bytes, options: Options) -> Reading:
    """Read a square Matrix Market matrix. The labels are its row numbers as typed, from 1."""
    from scipy.io import mminfo, mmread
    from scipy.sparse import coo_array

    if b"\0" in content:
        raise ValueError("the file holds zero bytes, so it is damaged or not UTF-8 text")
    content = content.removeprefix(b"\xef\xbb\xbf").strip() + b"\n"
    banner = re.match(rb"(?i)%+MatrixMarket(.*)\n(?:\s*%.*\n)*\s*(.*)", content)
    if not banner:
        raise ValueError("the file is cut off, or lacks its first line, '%%MatrixMarket matrix coordinate …'")
    if b"coordinate" in banner[1].lower() and len(banner[2].split()) != 3:
        raise ValueError(
            "the size line, 'rows columns entries', is missing or cut off. It precedes the entries"
        )
    with parsing("Matrix Market"):
        rows, columns, entries, layout, _, symmetry = mminfo(io.BytesIO(content))
    if rows != columns:
        raise ValueError(f"an adjacency matrix must be square, but the size line says {rows} × {columns}")
    _check_shape((rows, columns))
    # SciPy makes room for all that the header claims. A triangle of a full matrix has a byte an entry.
    if entries * (4 if layout == "coordinate" else 1) > len(content):
        raise ValueError(
            f"the size line claims {entries:,} entries, more than the file holds. Is it cut off?"
        )
    with parsing("Matrix Market"):
        matrix = coo_array(mmread(io.BytesIO(content)))
    return _from_entries(matrix, first=1, mirrored=symmetry != "general")


def read_npz(content: bytes, options: Options) -> Reading:
    """Read a matrix from ``scipy.sparse.save_npz``, or an ``edge_index`` array. Nothing is unpickled."""
    from scipy.sparse import load_npz

    with parsing(".npz"), zipfile.ZipFile(io.BytesIO(content)) as archive:
        size = sum(member.file_size for member in archive.infolist())
    if size > MAX_BYTES:
        raise too_large(MAX_BYTES)
    with parsing(".npz"), np.load(io.BytesIO(content), allow_pickle=False) as arrays:
        held = list(arrays)
        shape = (
            arrays["shape"].astype(np.int64).ravel().tolist() if {"format", "shape"} <= set(held) else None
        )
        arcs = arrays["edge_index"] if shape is None and "edge_index" in held else None
    if arcs is not None:
        if arcs.ndim != 2 or len(arcs) != 2 or arcs.dtype.kind not in "iu":
            raise ValueError(
                f"edge_index must hold integers in the shape (2, edges), not {arcs.dtype} {arcs.shape}"
            )
        labels, positions = np.unique(arcs.ravel(), return_inverse=True)
        rows, columns = positions.reshape(2, -1)
        return Reading.of_entries(rows, columns, pd.Index(labels))
    if shape is None:
        raise ValueError(
            f"the file holds the arrays {', '.join(held[:8])}, but no matrix from scipy.sparse.save_npz "
            "and no edge_index"
        )
    _check_shape(shape)
    with parsing(".npz"):
        matrix = load_npz(io.BytesIO(content))
        if hasattr(matrix, "check_format"):  # SciPy's conversions trust the index arrays
            matrix.check_format(full_check=True)
        entries = matrix.tocoo()
    return _from_entries(entries)


def read_npy(content: bytes, options: Options) -> Reading:
    """Read a square array from ``numpy.save``. Nothing is unpickled."""
    from scipy.sparse import coo_array

    with parsing(".npy"):
        array = np.lib.format.read_array(io.BytesIO(content), allow_pickle=False)
    _check_shape(array.shape)
    if array.dtype.kind not in "biuf":
        raise ValueError(f"an adjacency matrix holds numbers, not {array.dtype}")
    if len(array) == 2 and not np.isin(array, (0, 1)).all():
        raise ValueError("a 2 × 2 array may be a matrix or two edges. Save it as CSV")
    return _from_entries(coo_array(array.astype(float) if array.dtype.kind == "f" else array))


def _are_names(fields: list[str]) -> bool:
    """Tell whether a row or a column is headings: words, or numbers that count up."""
    return counts_up(fields) or not all(NUMBER.fullmatch(field) for field in fields if field)


def read_text_matrix(text: str, options: Options) -> Reading:
    """Read a square table of numbers, with or without names above and beside it. An empty cell is 0."""
    from scipy.sparse import coo_array

    text = without_comments(text)
    separator = options.separator or find_separator(first_lines(text[:50_000]))
    lines = [line for line in text.split("\n") if split(line, separator)]
    rows = [split(line, separator) for line in lines]
    while len(rows) > 2 and len(rows[0]) == 1 and not NUMBER.fullmatch(rows[0][0]):
        del rows[0]  # a title
    width = max(map(len, rows), default=0)
    if width == 0:
        raise ValueError("the file holds no edges")
    corner = not NUMBER.fullmatch(rows[0][0]) and _are_names(rows[0][1:]) and any(rows[0][1:])
    above = rows.pop(0) if corner or (len(rows) == width + 1 and _are_names(rows[0])) else []
    beside = []
    if width == len(rows) + 1 and (above or _are_names([row[0] for row in rows])):
        beside, width = [row.pop(0) for row in rows], width - 1
    _check_shape((len(rows), width))
    above = above[-width:]
    same = [name.casefold() for name in above] == [name.casefold() for name in beside]
    if above and beside and not (same or counts_up(beside) or set(above) == set(beside)):
        raise ValueError("the rows and the columns name different nodes")
    names = beside if same else above or beside
    if names and (len(set(names)) != width or "" in names):
        raise ValueError("each row of the matrix needs a name of its own")
    matrix = np.zeros((width, width))
    for number, row in enumerate(rows):
        try:
            matrix[number, : len(row)] = [float(field.replace(",", ".") or 0) for field in row]
        except ValueError as error:
            raise ValueError(f"row {number + 1} of the matrix must hold only numbers ({error})") from None
    if len(rows[-1]) < width and lines[-1].count(separator) < lines[-2].count(separator):
        raise ValueError("the last row of the matrix is too short. Is the file cut off?")
    if beside and set(names) == set(beside):  # the rows may be in another order than the columns
        matrix = matrix[pd.Index(beside).get_indexer(names)]
    return _from_entries(coo_array(matrix), names=names)
