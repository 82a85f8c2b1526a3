"""Edge lists: tables of text with one edge a row.

The ends are the two columns that the caller or a familiar header names, or else the first two, if no others
could as well be meant. Every line is an edge, a comment, a title or the header. A file in which one of these
is in doubt is refused.
"""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from oversquash.graph.attributes import is_weight
from oversquash.graph.io import lookalikes
from oversquash.graph.io.labels import matches, number_nodes, unescaped
from oversquash.graph.io.layout import (
    NUMBER,
    SEPARATORS,
    Layout,
    end_columns,
    find_layout,
    first_lines,
    named_columns,
    plain,
    resemble,
    split,
)
from oversquash.graph.io.network import AttributedGraph
from oversquash.graph.io.reading import Options, Reading
from oversquash.graph.io.tables import Table, filled, read_table, without_comments

_HEADER_OR_EDGE = "pass --header to skip it, or --no-header to keep it (header=True or False in Python)"
_ZEROS = pa.array(["0", "0.0", "0,0"], pa.large_string())
_TWO_KINDS = r"(user|customer|author|actor)(id)? (item|movie|product|book|song|artist|paper)(id)?"


def read_columns(
    columns: list[pa.Array], header: list[str], ends: tuple[int, int], options: Options
) -> Reading:
    """Make the graph of two columns, and keep the others for whoever asks."""
    names = [*header, *[""] * (len(columns) - len(header))]
    source, target = (columns[end] for end in ends)
    headings = [names[end] for end in ends]
    two_kinds = re.fullmatch(_TWO_KINDS, " ".join(map(plain, headings)))
    if options.bipartite:
        source = pc.utf8_replace_slice(source, 0, 0, f"{headings[0] or 'left'} ")
        target = pc.utf8_replace_slice(target, 0, 0, f"{headings[1] or 'right'} ")
    elif two_kinds and not options.columns and pc.is_in(source, target).true_count:
        raise ValueError(
            f"{headings[0]!r} and {headings[1]!r} seem to be two kinds of node, but share labels. To keep "
            "them apart, pass --bipartite (bipartite=True in Python)"
        )
    positions, labels, doubts = number_nodes([source, target], options)
    others = [(names[n] or f"column {n + 1}", column) for n, column in enumerate(columns) if n not in ends]
    reading = Reading.of_edges(positions[:, 0], positions[:, 1], labels)
    reading.doubts = doubts + [
        f"Rows whose {name} is 0 are edges like any other. Remove them if they mean that there is no edge."
        for name, column in others
        if is_weight(name) and column.type == pa.large_string() and pc.is_in(column, _ZEROS).true_count
    ]
    reading.network = lambda: AttributedGraph.of_columns(
        labels, positions, [(name, unescaped(column)) for name, column in others]
    )
    return reading


def _with_whole_dictionaries(table: Table, separator: str) -> Table:
    """Put together again the dictionary that NetworkX writes, without quotes, after each edge."""
    if len(table.columns) < 4 or not pc.all(pc.starts_with(table.columns[2], "{")).as_py():
        return table
    mark = pa.scalar(separator, pa.large_string())
    rest = pc.binary_join_element_wise(*(column.fill_null("") for column in table.columns[2:]), mark)
    return Table([*table.columns[:2], pc.utf8_rtrim(rest, separator)], table.lines)


def _is_a_pair(first: str, second: str) -> bool:
    """Tell whether two headings differ only in a closing 1 and 2, or a and b."""
    first, second = plain(first), plain(second)
    return first[:-1] == second[:-1] and (first[-1:], second[-1:]) in (("1", "2"), ("a", "b"))


def _with_commented_header(text: str, layout: Layout, width: int) -> Layout:
    """Take a comment just above the rows for the header, if it has their width and names the ends."""
    if layout.header or layout.first == 1:
        return layout
    above = text.split("\n", layout.first - 1)[-2]
    fields = split(above.lstrip("#% \t"), layout.separator)
    if above.lstrip().startswith(("#", "%")) and len(fields) == width and end_columns(fields):
        return layout._replace(header=fields, header_line=layout.first - 1)
    return layout


def _find_ends(table: Table, layout: Layout, options: Options) -> tuple[int, int]:
    width, header = len(table.columns), layout.header
    ends = options.positions or named_columns(header, options.names)
    if not options.positions and 2 < len(header) < width:
        row = int(filled(table.columns[-1]).argmax())
        raise ValueError(
            f"line {table.lines[row]} has {width} fields, though the header has {len(header)}. Put quotes "
            "around a label that holds the separator, and give a column of row names a heading"
        )
    if width == 1:
        raise ValueError(
            f"line {table.lines[0]} names one node, {table.row(0)[0][:80]!r}, but an edge needs two"
        )
    if ends and not options.columns and min(ends) > 1 and _is_a_pair(header[0], header[1]):
        raise ValueError(
            f"the ends may be {header[0]!r} and {header[1]!r}, or {header[ends[0]]!r} and "
            f"{header[ends[1]]!r}. Name them with --columns (columns= in Python)"
        )
    if ends is None or (not options.positions and len(header) < width):
        lookalikes.refuse_unclear_ends(table, header)
    if ends and max(ends) >= width:
        raise ValueError(f"there is no column {max(ends) + 1}: the rows have {width} fields")
    return ends or (0, 1)


def _refuse_false_edges(text: str, table: Table, layout: Layout, ends: tuple[int, int], sure: bool) -> None:
    """Refuse a row that is not plainly an edge."""
    source, target = (table.columns[end] for end in ends)

    def refuse(rows: np.ndarray | pa.Array, cause: str) -> None:
        if (row := pc.index(pa.array(rows), True).as_py()) >= 0:
            shown = layout.separator.join(filter(None, table.row(row)))[:80]
            raise ValueError(f"line {table.lines[row]} {cause.format(repr(shown))}")

    last = np.arange(len(source)) == len(source) - 1
    lonely = ~filled(source) | ~filled(target)
    refuse(lonely & ~last, "names one node, {}, but an edge needs two")
    refuse(lonely, "names one node, {}, but an edge needs two. Is the file cut off?")
    if '"' in text:
        broken = pc.or_(pc.match_substring(source, "\n"), pc.match_substring(target, "\n"))
        refuse(broken, "has a label that runs over several lines. Close its quotation mark")
    if max(ends) < len(layout.header) and not sure:
        again = pc.and_(pc.equal(source, layout.header[ends[0]]), pc.equal(target, layout.header[ends[1]]))
        refuse(again, "repeats the header. Remove it or, if it is an edge, pass --header (header=True)")
    label = source[-1].as_py()
    is_total = re.fullmatch(r"(?i)(grand )?totals?:?|sum:?", label) and len(source) > 1
    if is_total and pc.equal(source, label).true_count + pc.equal(target, label).true_count == 1:
        refuse(last, "seems to be a total, {}. Remove it")
    if ("#" in text or "%" in text) and not re.search('"[#%]', text):
        opens, closes = (
            pc.or_(pc.starts_with(end, "#"), pc.starts_with(end, "%")) for end in (source, target)
        )
        if layout.separator == " " and closes.true_count and re.search(r"(?m)^ *[#%]\w", text):
            refuse(closes, "has a label that starts like lines skipped as comments. Put quotes around them")
        if not closes.true_count and opens.false_count:
            refuse(
                opens, "may be a comment or an edge, {}. Put a space after the mark, or quotes around a label"
            )


def _refuse_lost_edges(layout: Layout, labels: pd.Index) -> None:
    """Refuse to skip a title that may be an edge."""
    for number, title in layout.titles.items():
        for separator in SEPARATORS:
            fields = split(title, separator)
            words = [field for field in fields[:2] if not NUMBER.fullmatch(field)]
            if len(fields) in (2, max(len(layout.header), 2)) and (not words or labels.isin(words).any()):
                raise ValueError(
                    f"line {number}, {title[:80]!r}, looks like an edge, but is above the header or has "
                    "another separator than the rest. If it is a title, put '# ' in front of it"
                )


def _doubt_first_row(table: Table, ends: tuple[int, int], reading: Reading) -> list[str]:
    """Refuse or question a first row that may be a header with unfamiliar names, a title or counts."""
    graph, rest = reading.graph, len(table.lines) - 1
    source, target = (table.columns[end] for end in ends)
    first = [source[0].as_py(), target[0].as_py()]
    row = f"line {table.lines[0]}, {first[0][:40]!r} and {first[1][:40]!r},"
    size = table.row(0)[-1] if first[0] == first[1] else first[1]  # "nodes edges" or "rows columns entries"
    if rest > 2 and size == str(rest) and first[0].isdecimal():
        nodes = pa.concat_arrays([source[1:], target[1:]]).unique()
        if int(first[0]) >= len(nodes):
            raise ValueError(f"{row} may be an edge, or the numbers of nodes and edges: {_HEADER_OR_EDGE}")
    # A header that is read as an edge is cut off from the rest. pandas heads unnamed columns 0 and 1.
    title = not NUMBER.fullmatch(first[1]) and matches(target[1:200], NUMBER.pattern).all()
    if rest == 0 or not (first == ["0", "1"] or re.match(r"[^\W\d]", first[0]) or title):
        return []
    if any(pc.index(column[1:], field).as_py() >= 0 for column in (source, target) for field in first):
        return []
    if resemble(first, [source[1:200].to_pylist(), target[1:200].to_pylist()]):
        return []
    separate = (graph.degrees[graph.edges] == 1).all(axis=1).sum() - 1
    letters = all(matches(column, r"\D").all() for column in (source, target))
    if 2 * separate < rest and not letters:
        raise ValueError(f"{row} may be a header or an edge, since no other line has them: {_HEADER_OR_EDGE}")
    return [f"The first row, {row} is read as an edge. If it is a header, pass --header (header=True)."]


def _notes(layout: Layout, ends: tuple[int, int]) -> list[str]:
    notes = [f"Line {number} is a title." for number in layout.titles]
    source, target = (repr(layout.header[end][:40]) if end < len(layout.header) else end + 1 for end in ends)
    separator = SEPARATORS.get(layout.separator, repr(layout.separator))
    header = f"Line {layout.header_line} is a header"
    if not layout.header:
        header = f"No header: line {layout.first} is an edge"
    return [*notes, f"{header}; the ends are the {separator}-separated columns {source} and {target}."]


def read_edge_list(text: str, options: Options) -> Reading:
    """Read the text of an edge list."""
    lookalikes.refuse_other_formats(text)
    if re.match(r"\s*% *bip\b", text):  # KONECT counts each side from 1
        options = options._replace(bipartite=True)
    bare = without_comments(text)
    if options.header is not False:
        lookalikes.refuse_metis(bare)
    layout = find_layout(first_lines(bare), options.header, options.names, options.separator or "")
    table = _with_whole_dictionaries(read_table(bare, layout.separator, layout.first), layout.separator)
    if not text.endswith("\n") and table.columns[-1].null_count == 1 and not table.columns[-1][-1].is_valid:
        raise ValueError("the last line has too few fields and no line break. Is the file cut off?")
    if options.header is None:
        layout = _with_commented_header(text, layout, len(table.columns))
    ends = _find_ends(table, layout, options)
    table = table.take(filled(table.columns[ends[0]]) | filled(table.columns[ends[1]]))
    if len(table.lines) == 0:
        raise ValueError(f"the file holds no edges: columns {ends[0] + 1} and {ends[1] + 1} are empty")
    _refuse_false_edges(text, table, layout, ends, sure=bool(options.header))

    reading = read_columns(table.columns, layout.header, ends, options)
    _refuse_lost_edges(layout, reading.graph.labels)
    if options.header is None and not layout.header:
        reading.doubts += _doubt_first_row(table, ends, reading)
    reading.notes = _notes(layout, ends)
    if options.bipartite:
        reading.notes.append("The two columns hold two kinds of node, so each label starts with its side.")
    return reading
