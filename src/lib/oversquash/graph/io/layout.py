"""How a table of text is laid out: its separator, its title and its header, judged from its first lines."""

import csv
import re
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import NamedTuple

SEPARATORS = {"\t": "tab", ";": "semicolon", ",": "comma", "|": "bar", " ": "space"}
NUMBER = re.compile(r"[-+]?[0-9.,]*[0-9][0-9.,]*(?:[eE][-+]?[0-9]+)?")
NUMBER_OR_GAP = re.compile(rf"{NUMBER.pattern}|(?i:nan|n/?a|null|none|-?inf)|")
_MAX_LINE = 100_000
# Headers that name the ends. Those of the second kind may also be two nodes.
_SURE_NAMES = "source/target source/destination source/dest from/to src/dst src/dest src/tgt src/trg"
_SURE_NAMES += " origin/destination origin/dest"
_LIKELY_NAMES = "node1/node2 nodea/nodeb id1/id2 vertex1/vertex2 startid/endid startnode/endnode head/tail"
_LIKELY_NAMES += " sender/receiver sender/recipient"


class Layout(NamedTuple):
    """Where a table's rows are. Lines are counted from 1."""

    separator: str
    first: int
    header: list[str]  # empty if there is none
    header_line: int
    titles: dict[int, str]


def plain(name: str) -> str:
    """Reduce a column's name to its letters and digits, in lower case."""
    return re.sub(r"[\W_]", "", name).lower()


def end_columns(
    names: Iterable[str], pairs: str = f"{_SURE_NAMES} {_LIKELY_NAMES}"
) -> tuple[int, int] | None:
    """Return where a header puts the two ends of an edge, or None if it does not name them."""
    header = [plain(name) for name in names]
    for pair in pairs.split():
        source, target = pair.split("/")
        for suffix in ("", "id", "node", "nodeid", "name"):
            if source + suffix in header and target + suffix in header:
                return header.index(source + suffix), header.index(target + suffix)
    return None


def named_columns(header: list[str], names: Sequence[str]) -> tuple[int, int] | None:
    """Return where a header has these two names, or without any, where it has familiar ones."""
    if not names:
        return end_columns(header)
    if not set(names) <= set(header):
        header, names = [name.casefold() for name in header], [name.casefold() for name in names]
    if names[0] != names[1] and set(names) <= set(header):
        return header.index(names[0]), header.index(names[1])
    return None


def split(line: str, separator: str) -> list[str]:
    """Return the fields of one line, without empty ones at its end."""
    line = line.replace("\t", " ") if separator == " " else line
    fields = next(csv.reader([line.strip(" ")], delimiter=separator, skipinitialspace=True), [])
    fields = [field.strip() for field in fields]
    while fields and not fields[-1]:
        fields.pop()
    return fields


def first_lines(text: str) -> dict[int, str]:
    """Return the first 200 lines that hold more than separators, by their numbers."""
    lines = {}
    number, counted_to = 1, 0
    for match in islice(re.finditer(r'(?m)^(?:[ \t,;|]|"")*+.+', text), 200):
        number += text.count("\n", counted_to, match.start())
        counted_to = match.end()
        if match.end() - match.start() > _MAX_LINE:
            raise ValueError(f"line {number} has over {_MAX_LINE:,} characters. Save one edge a line")
        lines[number] = match[0]
    if not lines:
        raise ValueError("the file holds no edges")
    return lines


def find_separator(lines: dict[int, str]) -> str:
    """Return the first separator that splits most lines, unless its first field is a whole edge."""
    # Quotes and NetworkX's dictionaries may hold any character.
    sample = [re.sub(r'"[^"]*"|\{.*\}$', "x", line).strip(" ") for line in lines.values()]
    half = len(sample) // 2 + 1
    chosen = max(SEPARATORS, key=lambda mark: min(sum(mark in line for line in sample), half))
    sample = sample[half - 1 :]  # below any titles
    for rival in SEPARATORS:
        starts = [split(line.partition(chosen)[0], rival) for line in sample]
        longer = all(len(start) > 2 for start in starts)
        weighted = chosen == "\t" and _numbers(line.partition(chosen)[2] for line in sample)
        if all(len(start) > 1 and _numbers(start[:2]) for start in starts) and (longer or weighted):
            return rival  # as in "1 2 0,5"
        if longer and chosen != "\t" and (rival != " " or _numbers(start[2] for start in starts)):
            raise ValueError(
                f"line {max(lines)} splits both at each {SEPARATORS[chosen]} and at each "
                f"{SEPARATORS[rival]}. Say which is meant with --separator (separator= in Python)"
            )
    return chosen


def _numbers(fields: Iterable[str]) -> bool:
    return all(NUMBER.fullmatch(field) for field in fields)


def counts_up(fields: Sequence[str]) -> bool:
    """Tell whether these are 0, 1, 2, … or 1, 2, 3, …"""
    return any(list(fields) == [str(start + n) for n in range(len(fields))] for start in (0, 1))


def resemble(fields: list[str], rows: Iterable[list[str]]) -> bool:
    """Tell whether one of these fields is in the rows, but for a closing number, as n1 is if n7 is."""
    stems = {field.rstrip("0123456789") or field for row in rows for field in row}
    return any(field and (field.rstrip("0123456789") or field) in stems for field in fields)


def _named_header(lines: dict[int, str], separators: str, names: Sequence[str]) -> tuple[str, int] | None:
    """Find the separator and the line of a header that names the ends."""
    for number in islice(lines, 20):
        for separator in separators:
            row = split(lines[number], separator)
            if ends := named_columns(row, names):
                below = [split(line, separator) for later, line in lines.items() if later > number]
                # Split at spaces, a title such as "Flights from A to B" would pass for a header.
                fits = separator != " " or max(ends) == 1 or {len(row)} == set(map(len, below))
                sure = names or end_columns(row, _SURE_NAMES) or row in below
                if fits and (sure or not resemble([row[end] for end in ends], below)):
                    return separator, number
    return None


def _count_headings(rows: list[list[str]]) -> int:
    """Count the first rows, up to three, that have words where all others have numbers."""
    for count, row in enumerate(rows[: min(3, len(rows) - 1)], 1):
        below = rows[count:]
        if (row[0] and _numbers(row[:1])) or (len(row) == 2 and _numbers(row[1:])):
            break
        if not row[0] and below[0][0] and len(row) > 2:  # the corner above pandas' index
            return count
        if any(field in other[:2] for other in below for field in row[:2]):
            break
        for column, name in enumerate(row):
            values = [other[column] for other in below if column < len(other)]
            if (
                any(values)
                and all(map(NUMBER_OR_GAP.fullmatch, values))
                and not NUMBER_OR_GAP.fullmatch(name)
            ):
                return count
    return 0


def find_layout(lines: dict[int, str], header: bool | None, names: Sequence[str], separator: str) -> Layout:
    """Work out the separator, if it is empty, and which lines stand above the rows."""
    named = None if header is False else _named_header(lines, separator or "".join(SEPARATORS), names)
    if named:
        separator, header_line = named
        above = [number for number in lines if number <= header_line]
    elif names:
        start = lines[min(lines)][:80]
        raise ValueError(
            f"no header has the columns {names[0]!r} and {names[1]!r}. The file starts {start!r}"
        )
    else:
        separator = separator or find_separator(lines)
        rows = [split(line, separator) or [""] for line in lines.values()]
        titles = headings = 0
        if header is not False:
            while titles < len(rows) - 1 and len(rows[titles]) == 1 and not _numbers(rows[titles]):
                titles += 1
            headings = _count_headings(rows[titles:]) or int(bool(header))
        above = list(lines)[: titles + headings]
        header_line = above[-1] if headings else 0
    if len(above) == len(lines):
        raise ValueError(f"the file holds no edges, only the header {lines[header_line][:80]!r}")
    return Layout(
        separator,
        first=list(lines)[len(above)],
        header=split(lines[header_line], separator) if header_line else [],
        header_line=header_line,
        titles={number: lines[number] for number in above if number != header_line},
    )
