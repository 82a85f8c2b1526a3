"""From the spellings in a file to node labels."""

import re
import unicodedata
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from oversquash.graph.io.reading import Options

INTEGER = r"0|-?[1-9][0-9]{0,17}"
# What a spreadsheet would evaluate, or we would skip as a comment, behind any apostrophes.
FORMULA = r"'*(?: *[=+\-@\t\r\n]|[#%][ \t])"
# How spreadsheets and numpy.savetxt write a whole number. "1.000" is left alone: it may mean a thousand.
_WHOLE = r"-?[0-9]{1,15}\.00?|-?[0-9](?:\.[0-9]+)?[eE]\+(?:0[0-9]|1[0-5])"
_ROUNDED = r"[0-9]\.[0-9]{1,5}E\+(?:09|[1-9][0-9])"
_MISSING = r"(?i:nan|n/a|<na>|null|none|\\n|-?inf|[-–—?]|#.*)"
_VERBATIM = "To take every label as it is typed, pass --verbatim (verbatim=True in Python)"


def matches(texts: pa.Array, pattern: str) -> np.ndarray:
    """Tell which texts match the pattern from end to end."""
    return pc.match_substring_regex(texts, f"^(?:{pattern})$").fill_null(False).to_numpy(zero_copy_only=False)


def unescaped(column: pa.Array) -> pa.Array:
    """Take off the apostrophe that keeps a spreadsheet from running text as a formula."""
    if column.type != pa.large_string():
        return column
    return pc.replace_substring_regex(column, f"^'({FORMULA})", r"\1")


def _refuse_twins(names: pa.Array) -> None:
    if pc.all(pc.string_is_ascii(names)).as_py() and len(pc.ascii_lower(names).unique()) == len(names):
        return
    first: dict[str, str] = {}
    for name in names.to_pylist():
        if (twin := first.setdefault(unicodedata.normalize("NFKC", name).casefold(), name)) != name:
            raise ValueError(
                f"the nodes {twin!r} and {name!r} differ only in letter case or form. Spell them alike or, "
                "if they are two nodes, pass --case-sensitive (case_sensitive=True in Python)"
            )


def _refuse_damage(names: pa.Array, words: pa.Array) -> None:
    """Refuse labels that a spreadsheet or a comment has turned into other nodes."""
    if (rounded := matches(words, _ROUNDED)).any():
        raise ValueError(
            f"the node {words[rounded.argmax()].as_py()!r} looks like a long number that a spreadsheet has "
            f"rounded, which merges nodes. Save the column as text. {_VERBATIM}"
        )
    if len(words) < len(names) and matches(words, _MISSING).all():
        raise ValueError(
            f"the nodes are numbers, but one is {words[0].as_py()!r}, which marks a missing value. "
            f"{_VERBATIM}"
        )
    if remarks := words.filter(matches(words, r".*\S\s+#\s.*")).to_pylist():
        known = set(names.to_pylist())
        for remark in remarks:
            if (start := re.split(r"\s+#\s", remark)[0]) in known or re.fullmatch(INTEGER, start):
                raise ValueError(
                    f"the node {remark!r} seems to end in a comment. Give the comment a line of its own. "
                    f"{_VERBATIM}"
                )


def _doubts(names: pa.Array, words: pa.Array) -> list[str]:
    """Question labels that may be slips of the hand, though they are read as typed."""
    doubts = []
    if len(words) == 1 < len(names) and matches(words, r"NA|.*\D\d+|\d+\D.*").all():
        doubts.append(f"{words[0].as_py()!r} is read as a node, though all other nodes are whole numbers.")
    marked = words.filter(matches(words, r".*\.|.*\p{Cf}.*|\d{1,3}(?:[,.'\pZ]\d{3})+"))
    bare = pc.replace_substring_regex(marked, r"\.$|\p{Cf}|[,.'\pZ](\d{3})", r"\1")
    if len(marked) and (twin := pc.index(pc.is_in(bare, names), True).as_py()) >= 0:
        doubts.append(f"{marked[twin].as_py()!r} and {bare[twin].as_py()!r} are read as two nodes.")
    return doubts


def _labels(names: pa.Array, options: Options) -> tuple[np.ndarray, list[str]]:
    """Return a label for each of a file's distinct spellings, and any doubts about them.

    Spellings that would quietly make a node too many or too few are refused.
    """
    doubts = []
    if not options.verbatim:
        words = names.filter(~matches(names, INTEGER))
        if len(words) == 0:
            return names.cast(pa.int64()).to_numpy(), []
        _refuse_damage(names, words)
        if matches(words, _WHOLE).all():
            values = [Decimal(name) for name in names.to_pylist()]
            if all(value == int(value) for value in values):
                return np.array([int(value) for value in values], np.int64), []
        if not options.case_sensitive:
            _refuse_twins(names)
        doubts = _doubts(names, words)
    return unescaped(names).to_numpy(zero_copy_only=False), doubts


def _is_plain_number(column: pa.Array) -> bool:
    if pa.types.is_integer(column.type):
        return True
    if not pc.all(pc.ascii_is_decimal(column)).as_py() or pc.max(pc.binary_length(column)).as_py() > 18:
        return False
    return pc.all(pc.equal(column.filter(pc.starts_with(column, "0")), "0"), min_count=0).as_py()


def number_nodes(columns: list[pa.Array], options: Options) -> tuple[np.ndarray, pd.Index, list[str]]:
    """Number the nodes in columns of text as they appear, row by row. Also return labels and doubts."""
    if not options.verbatim and all(map(_is_plain_number, columns)):  # numbers hash faster than text
        codes, labels = pd.factorize(np.column_stack([column.cast(pa.int64()) for column in columns]).ravel())
        return codes.reshape(-1, len(columns)), pd.Index(labels), []
    encoded = pa.concat_arrays(columns).dictionary_encode()
    codes, order = pd.factorize(encoded.indices.to_numpy().reshape(len(columns), -1).T.ravel())
    spelled, doubts = _labels(encoded.dictionary.take(order), options)
    positions, labels = pd.factorize(spelled)  # two spellings, such as 1 and 1.0, may be one node
    return positions[codes].reshape(-1, len(columns)), pd.Index(labels, dtype=labels.dtype), doubts


def id_labels(ids: list[str]) -> pd.Index:
    """Return the labels of nodes that a file declares one by one: integers if all are, or else the text."""
    names = pa.array(ids, pa.string())
    if matches(names, INTEGER).all():
        return pd.Index(names.cast(pa.int64()).to_numpy())
    return pd.Index(ids, dtype=object)
