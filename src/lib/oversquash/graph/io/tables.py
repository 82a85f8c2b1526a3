"""Splitting delimited text into columns, by Arrow or, if the rows are uneven, by Python's csv module."""

import csv
import io
import re
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

# "# a, b" and "#note" are comments, but "#tag,#other" is an edge. A quoted field is passed over whole.
_COMMENT = re.compile(
    r'^[ \t]*(?:[#%]+[ \t].*|[#%][^,;|\t\n]*|sep=.)$|(?<![^\n\t;,|])("[^"]*(?:""[^"]*)*")', re.MULTILINE
)


class Table(NamedTuple):
    """Columns of text, in which a field is null if its row ends before it, and the line of each row."""

    columns: list[pa.Array]
    lines: np.ndarray

    def row(self, index: int) -> list[str]:
        """Return the fields of a row."""
        return [column[index].as_py() for column in self.columns if column[index].is_valid]

    def take(self, rows: np.ndarray) -> "Table":
        """Return the rows that a mask selects."""
        if rows.all():
            return self
        return Table([column.filter(rows) for column in self.columns], self.lines[rows])


def filled(column: pa.Array) -> np.ndarray:
    """Tell which fields hold some text."""
    return pc.binary_length(column).fill_null(0).to_numpy() > 0


def without_comments(text: str) -> str:
    """Empty the comment lines, so that the others keep their numbers."""
    # Comments are usually at the top, and the search need not go past the last of them.
    last = max(text.rfind("#"), text.rfind("%"), text.find("sep=", 0, 10))
    if last < 0:
        return text
    stop = text.find("\n", last) + 1 or len(text)
    return _COMMENT.sub(r"\1", text[:stop]) + text[stop:]


def _single_spaced(text: str) -> str:
    if "#" in text:
        text = re.sub(r"[ \t]# .*", "", text)
    text = text.replace("\t", " ")
    while "  " in text:
        text = text.replace("  ", " ")
    return text.replace("\n ", "\n").lstrip(" ")


def _even_columns(text: str, separator: str) -> list[pa.Array]:
    first_row = next(csv.reader([text[: text.find("\n")]], delimiter=separator))
    names = [str(column) for column in range(len(first_row))]
    table = pyarrow.csv.read_csv(
        pa.BufferReader(text.encode()),
        pyarrow.csv.ReadOptions(column_names=names, use_threads=False),
        pyarrow.csv.ParseOptions(
            delimiter=separator, ignore_empty_lines=False, newlines_in_values='"' in text
        ),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
    )
    return [column.combine_chunks() for column in table.columns]


def _uneven_columns(text: str, separator: str) -> list[pa.Array]:
    if separator == " ":
        text = text.replace("\t", " ")
    # An open quotation mark would swallow the rest of the file, and this end mark with it.
    reader = csv.reader(io.StringIO(text + "\0"), delimiter=separator, skipinitialspace=True)
    batches = []
    while batch := list(islice(reader, 500)):  # a million lists at once would slow the garbage collector
        batches.append(pa.array(batch, pa.list_(pa.large_string())))
    rows = pa.concat_arrays(batches)
    if rows[-1].as_py() != ["\0"]:
        raise ValueError("a quotation mark is never closed. Is the file cut off?")
    starts, widths = rows.offsets.to_numpy()[:-2], rows.value_lengths().to_numpy()[:-1]
    if widths.max() > 50 + 2 * np.median(widths[widths > 0]):
        raise ValueError(
            f"the rows have up to {widths.max():,} fields, as in an adjacency list: this is no table"
        )
    return [rows.values.take(pa.array(starts + n, mask=widths <= n)) for n in range(widths.max())]


def read_table(text: str, separator: str, first: int) -> Table:
    """Split the lines from number ``first`` on. Fields lose the spaces around them, and empty rows go."""
    text = text.split("\n", first - 1)[-1].rstrip("\n") + "\n"
    if '"' in text:  # Arrow sees a quotation mark only at the very start of a field
        padding = ("  ", "\t", "\n ") if separator == " " else (f'{separator} "', '\n "')
        tidy = text.count('"') % 2 == 0 and text[0] != " " and not any(pad in text for pad in padding)
    else:
        tidy = True
        text = _single_spaced(text) if separator == " " else text
    columns = None
    if tidy:
        with suppress(pa.ArrowInvalid):
            columns = _even_columns(text, separator)
    columns = columns or _uneven_columns(text, separator)
    if not text.isascii() or any(mark in text for mark in '" \t' if mark != separator):
        columns = [pc.utf8_trim_whitespace(column) for column in columns]
    while len(columns) > 2 and not filled(columns[-1]).any():
        columns.pop()
    table = Table(columns, np.arange(first, first + len(columns[0])))
    return table.take(np.logical_or.reduce([filled(column) for column in columns]))
