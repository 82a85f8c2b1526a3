"""Files that are no edge lists, though two of their columns could be read as one. Each is refused by name."""

import re
from itertools import combinations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from oversquash.graph.io.labels import INTEGER, matches
from oversquash.graph.io.layout import NUMBER_OR_GAP, counts_up, plain
from oversquash.graph.io.tables import Table, filled

# What gives a format away, the format's name, and the option that reads it.
_SIGNATURES = [
    (r"\A\s*%+MatrixMarket", "Matrix Market", "mtx"),
    (r"\A\s*(?:<[^>]*>\s*)*<gexf", "GEXF", "gexf"),
    (r"\A\s*(?:<[^>]*>\s*)*<graphml", "GraphML", "graphml"),
    (r"\A\s*<(?:\?xml|!doctype|html)", "XML or a web page", None),
    (r"^graph\s*\[", "GML", "gml"),
    (r"^ *\*vertices\s+\d", "Pajek", "pajek"),
    (r'\A\s*\{\s*"(?:directed|multigraph|graph|nodes|links)"\s*:', "node-link JSON", "json"),
    (r'\A\s*(?:\{\s*"|\[\s*[\[{]|\[$)', "JSON or JSON lines", None),
    (r"\A\s*[\[(][^\])\n]*,[^\])\n]*[\])],?$", "a list of pairs in brackets", None),
    (r"\A(?:\w+:(?: .*)?\n+){2,}.*\Z", "an adjacency list with colons", None),
    (r"^p (?:sp|edges?|col|max|min|asn|tw) +\d+ +\d+ *$", "DIMACS", None),
    (r'^(?:strict )?(?:di)?graph\b[\w" ]*\s*\{', "Graphviz DOT", None),
    (r"^nodedef>", "GDF", None),
    (r"\A\s*dl\s+n[rm]?\s*=", "UCINET DL", None),
    (r"^<number of ", "TNTP", None),
    (r"\A1 .*\n(?:\d.*\n)+#\n\d+ \d", "Trivial Graph Format", None),
    (r"^\|? *:?-{3,}:? *\|", "a Markdown table", None),
]
# Fractions, NetworkX's dictionaries, and times.
_NO_NODE = r"[-+]?\d*[.,]\d*[1-9]\d*|[-+.\d]+[eE]-\d+|\{.*\}"
_NO_NODE += r"|(?:\d+[-/]\d\d?[-/]\d\d+|\d\d?:\d\d:\d\d)(?:[ T].*)?"
_UNIX_TIME = r"1\d{9}(?:\d{3})?"
_MEASURE = r"(?:edge)?weight|(?:combined)?score|count|rating"
_NO_END = r"|id|index|idx|row|no|nr|(?:edge|link|.*interaction)(?:id)?|unnamed0|time|timestamp|date|layer"


def refuse_other_formats(text: str) -> None:
    """Refuse a file whose start shows that it has another format."""
    for signature, name, format in _SIGNATURES:
        if re.search(signature, text[:10_000], re.IGNORECASE | re.MULTILINE):
            advice = f"Pass --format {format} (format= in Python)" if format else "Save one edge a line"
            raise ValueError(f"this looks like {name}, not an edge list. {advice}")


def refuse_metis(text: str) -> None:
    """Refuse counts of nodes and edges that are followed by a line of neighbours for each node."""
    if counts := re.match(r"\s*(\d{1,12})[ \t]+(\d{1,12})([ \t]+[01]{1,3})?[ \t]*\n(.*)", text):
        nodes, edges, weighted, rows = int(counts[1]), int(counts[2]), counts[3], text[counts.start(4) :]
        sizes = [4 * edges, 2 * edges + nodes, 4 * edges + nodes] if weighted else [2 * edges]
        a_line_each = nodes > 3 and rows.rstrip().count("\n") < nodes <= rows.count("\n") + 1
        if a_line_each and len(rows.split()) in sizes and (weighted or "1" not in counts[4].split()):
            raise ValueError("this looks like METIS, not an edge list. Save one edge a line")


def _number(field: str) -> float:
    try:
        return float(field.replace(",", ".") or 0)
    except ValueError:
        return np.nan


def _refuse_matrix(table: Table) -> None:
    """Refuse a block of numbers, with or without names beside it, that has the shape or zeros of a matrix."""
    if any(column.null_count for column in table.columns):
        return
    height = len(table.lines)
    rows = list(zip(*(column[:200].to_pylist() for column in table.columns), strict=True))
    names = [row[0] for row in rows]
    named = np.isnan([_number(name) for name in names]).mean() > 0.5
    if named or (counts_up(names) and len(rows[0]) == height + 1 > 3):
        rows = [row[1:] for row in rows]
    elif counts_up(rows[0]) and not counts_up(names) and height == len(rows[0]) + 1:
        rows, height = rows[1:], height - 1
    cells = np.array([[_number(field) for field in row] for row in rows])
    numeric = np.isnan(cells).mean(axis=0) < 0.5
    columns_of_words = (~numeric).sum()  # one may be a stray remark, but a matrix has no more
    if not numeric[:2].all() or columns_of_words > 1 or (numeric.sum() == 2 and not named):
        return
    cells = cells[:, numeric]
    width, binary = cells.shape[1], np.isin(cells, (-1, 0, 1)).all()
    if named:
        is_matrix = len(set(names)) == len(names) and (width > 2 or binary)
    else:
        sparse = (cells[:, :2] == 0).all(axis=1).sum() > max(1, len(cells) / 4)
        is_matrix = binary or sparse or width >= max(height, 5)
        if width == height < 5 and not is_matrix:  # so small a square may well be weighted edges
            is_matrix = not cells.diagonal().any() or ((cells == cells.T).all() and not counts_up(names))
    if is_matrix and height > 1:
        kind = f"a {height:,} × {width:,} matrix, such as an incidence matrix. Save one edge a line"
        if width == height:
            kind = "an adjacency matrix. If its rows and columns are the same nodes, pass --format matrix"
        raise ValueError(f"this looks like {kind}")


def _refuse_uneven(table: Table, width: int) -> None:
    """Refuse rows that go on past ``width`` where others end, unless they do so with weights."""
    for column in table.columns[width:]:
        if column.null_count and not matches(column.filter(filled(column)), rf"\d+\.0|{_NO_NODE}").all():
            widths = np.sum([filled(column) for column in table.columns], axis=0)
            usual = max(np.bincount(widths).argmax(), 2)
            odd = (widths != usual).argmax()
            advice = "Put '# ' before a title, and quotes around a label that holds the separator"
            if len(table.columns[0].unique()) == len(widths) and counts_up(table.columns[0][:3].to_pylist()):
                advice = "If each line is a node and its neighbours, pass --format adjlist"
            raise ValueError(
                f"line {table.lines[odd]} has {widths[odd]} fields but others have {usual}, as in an "
                f"adjacency list or SIF. {advice}"
            )


def _shared(one: pa.Array, other: pa.Array) -> int:
    return pc.is_in(one, other).true_count


def _numbers_the_rows(table: Table) -> bool:
    """Tell whether the first column is ids. It may also never repeat in a weighted path or ring."""
    first, second, third = table.columns[:3]
    start = first[:200].to_pylist()
    if not matches(first[:200], INTEGER).all() or (len(start) < 10 and not counts_up(start)):
        return False
    if any(len(part.unique()) < len(part) for part in (first[:10_000], first)):
        return False
    is_chain = len(second.unique()) == len(second) and _shared(second, first) > _shared(second, third)
    return not is_chain or not filled(third).all() or pc.equal(first, second).true_count > 0


def _doubt_about_ends(table: Table, header: list[str]) -> str | None:
    """Say why the first two columns may not be the ends."""
    samples = [column[:200].filter(filled(column[:200])) for column in table.columns[:6]]
    numeric = [matches(sample, NUMBER_OR_GAP.pattern).all() for sample in samples]
    measures = [n for n, name in enumerate(header) if re.fullmatch(_MEASURE, plain(name))]
    further = [
        n for n in range(2, len(samples)) if n not in measures and not matches(samples[n], _NO_NODE).any()
    ]
    if header and re.fullmatch(_NO_END, plain(header[0])):
        return "it seems to number the rows or to describe them"
    if len(samples[0]) > 1 and set(samples[0].to_pylist()) in ({"a"}, {"e"}) and all(numeric[1:]):
        return "every line starts alike, as in DIMACS"
    if matches(samples[0], _UNIX_TIME).all() and not matches(samples[1], _UNIX_TIME).any():
        return "it seems to hold times"
    if any(2 * matches(sample, _NO_NODE).sum() > len(sample) for sample in samples[:2]):
        return "it or the second holds times or fractions"
    if not further:
        return None

    # The two ends of edges draw on the same nodes. On a large table, a part of the rows shows that.
    rows = np.arange(0, len(table.lines), 5 if len(table.lines) > 200_000 else 1)
    values = {n: table.columns[n].take(rows).unique().drop_null() for n in (0, 1, *further)}
    joined = _shared(values[0], values[1])
    has_words = 2 in further and not numeric[2]
    if has_words and (not joined or _shared(values[2], values[0]) or _shared(values[2], values[1])):
        return "the third may hold nodes too, as in SIF or when labels hold spaces"
    # Beside ends that are words, numbers are no nodes. Nor is a constant.
    rivals = [n for n in further if len(values[n]) > 1 and (numeric[0] or not joined or not numeric[n])]
    for one, other in combinations([0, 1, *rivals], 2):
        plenty = max(2 * joined, 1, len(values[one]) / 10, len(values[other]) / 10)
        if other > 1 and len(values[other]) > plenty and _shared(values[one], values[other]) > plenty:
            return f"columns {one + 1} and {other + 1} have more nodes in common"
    loops = [pc.equal(table.columns[n], table.columns[n + 1]).true_count for n in (0, 1)]
    if 2 in rivals and loops[0] > loops[1] == 0 and _shared(values[1], values[2]) >= max(joined, 2):
        return "it makes self-loops, and columns 2 and 3 make none"
    if 2 in rivals and _numbers_the_rows(table):
        return "it never repeats, as in row numbers or an adjacency list"
    return None


def refuse_unclear_ends(table: Table, header: list[str]) -> None:
    """Refuse a table unless its first two columns are plainly the ends."""
    if re.fullmatch(rf"id (label|name)|\w* ({_MEASURE})", " ".join(map(plain, header[:2]))):
        raise ValueError(
            f"the columns {header[0]!r} and {header[1]!r} look like a table of nodes, not of edges"
        )
    if len(table.columns) == 2:
        return
    _refuse_matrix(table)
    _refuse_uneven(table, max(len(header), 2))
    if doubt := _doubt_about_ends(table, header):
        name = f"headed {header[0][:40]!r}" if header else f"which starts with {table.row(0)[0][:40]!r}"
        has_usable_headings = len(header) == len(table.columns) and not any(map(str.isdecimal, header))
        how = "by heading or counted from 1" if has_usable_headings else "counted from 1"
        raise ValueError(
            f"it is unclear which two columns are the edge. The first column, {name}, may be no end: "
            f"{doubt}. If each row is an edge, name its ends with --columns, {how} "
            "(columns= in Python)"
        )
