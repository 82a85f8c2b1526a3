"""Where a command's graph comes from, and where its results and messages go."""

import argparse
import gzip
import os
import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from oversquash._files import atomic_write
from oversquash.graph import Graph, as_graph
from oversquash.graph.io.files import FORMATS, is_gzip, read_file, suffix_of
from oversquash.graph.io.network import AttributedGraph
from oversquash.graph.io.reading import Options, Reading
from oversquash.graph.io.writing import GRAPH_SUFFIXES, graph_blocks, table_blocks

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"
_FILE_OPTIONS = (*Options._fields, "format", "encoding")
_STANDARD_OUTPUT = (None, Path("-"), Path("/dev/stdout"))
# From this many edges on, the work takes long enough to report on as it goes.
_LARGE = 100_000


def say(message: object) -> None:
    """Write a line to standard error."""
    print(message, file=sys.stderr, flush=True)


def _column(text: str) -> int | str:
    return int(text) if text.isascii() and text.isdigit() else text


def _add_source(command: argparse.ArgumentParser) -> None:
    """Add the arguments that say which graph to read, and how."""
    command.add_argument(
        "graph",
        metavar="GRAPH",
        help="an edge list or another graph file, - for standard input, or a data set's name",
    )
    group = command.add_argument_group("reading the graph")
    group.add_argument(
        "--header",
        action=argparse.BooleanOptionalAction,
        help="whether the first row names the columns (default: detect it)",
    )
    group.add_argument(
        "--columns",
        nargs=2,
        type=_column,
        metavar=("SOURCE", "TARGET"),
        help="the columns that hold the ends, by name or counted from 1",
    )
    group.add_argument("--separator", metavar="CHAR", help="one character, tab or space (default: detect it)")
    flag: dict[str, Any] = {"action": "store_true", "default": None}
    group.add_argument("--bipartite", help="the two columns hold two kinds of node", **flag)
    group.add_argument("--case-sensitive", help="take Ann and ann for two nodes", **flag)
    group.add_argument("--verbatim", help="keep every label as text, and question none", **flag)
    group.add_argument("--format", help=f"{', '.join(FORMATS)} (default: by the file's suffix)")
    group.add_argument("--encoding", help="of a text file, such as cp1252 or utf-16 (default: utf-8)")
    group.add_argument("--component", help="of a data set: all, largest or paper (default: all)")


def add_command(
    commands: Commands, name: str, summary: str, *examples: str, required: str = ""
) -> argparse.ArgumentParser:
    """Add a subcommand that reads a graph and writes a result."""
    command = commands.add_parser(
        name,
        help=summary,
        description=summary,
        usage=f"oversquash {name} GRAPH {required}[options]",
        epilog="\n  ".join(["examples:", *(f"oversquash {name} {example}" for example in examples)]),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    _add_source(command)
    command.add_argument(
        "-o", "--output", type=Path, metavar="FILE", help="write here, in the format that the suffix names"
    )
    return command


def given(arguments: argparse.Namespace, names: Iterable[str]) -> dict[str, Any]:
    """Return those of these options that the user set."""
    return {name: value for name in names if (value := getattr(arguments, name)) is not None}


def check_suffix(path: Path | None, suffixes: Sequence[str]) -> None:
    """Refuse, before the work is done, an output whose name promises a format that it would not have."""
    if path and suffix_of(path) not in suffixes:
        raise ValueError(
            f"The output would not be in the format that the name {path} promises. End it in one of "
            f"{', '.join(filter(None, suffixes))}, with or without .gz."
        )


def is_graph_file(path: Path | None) -> bool:
    """Tell whether an output's name asks for a graph, as opposed to a table."""
    return path is not None and suffix_of(path) in GRAPH_SUFFIXES


def _check_outputs(source: Path, outputs: list[Path]) -> None:
    """Refuse, before the work is done, an output that cannot or must not be written."""
    paths = [os.path.realpath(path) for path in (source, *outputs) if path.is_file() or not path.exists()]
    same = source.is_file() and any(path.exists() and path.samefile(source) for path in outputs)
    if same or len(set(paths)) < len(paths):
        raise ValueError("An output would overwrite the input or another output. Give each its own file.")
    for path in outputs:
        if path.is_dir():
            raise ValueError(f"The output {path} is a folder. Name a file.")
        folder = next(parent for parent in path.absolute().parents if parent.exists())
        if not path.exists() and not (folder.is_dir() and os.access(folder, os.W_OK)):
            raise ValueError(f"Cannot write {path}: {folder} is not a folder that you may write to.")


def _data_set(name: str, component: str) -> tuple[Reading, Graph | list[Graph]]:
    from oversquash.datasets import BENCHMARKS, load

    if name.lower() not in map(str.lower, BENCHMARKS):
        raise ValueError(f"No such file or data set: {name!r}. The data sets are {', '.join(BENCHMARKS)}.")
    data = load(name, component, directed=True)
    if isinstance(data, list):
        members = [as_graph(member) for member in data]
        note = f"These are {len(members):,} graphs, and a node is named (graph, node)."
        return Reading(as_graph(members), 0, 0, [note]), members
    rows, columns = data.edge_index.numpy()
    reading = Reading.of_entries(rows, columns, pd.RangeIndex(data.num_nodes))
    return reading, reading.graph


def read(arguments: argparse.Namespace, *outputs: Path | None) -> tuple[Reading, Graph | list[Graph]]:
    """Read the file, or else the data set, that GRAPH names. Also return it as a graph or a list of them."""
    path, options = Path(arguments.graph), given(arguments, _FILE_OPTIONS)
    files = [output for output in outputs if output and output not in _STANDARD_OUTPUT]
    piped = arguments.graph == "-"
    if piped or (path.exists() and not path.is_dir()):
        if arguments.component:
            raise ValueError("--component is an option for data sets, not for files.")
        _check_outputs(Path("/dev/stdin") if piped else path, files)
        if piped:
            reading = read_file("standard input", stream=sys.stdin.buffer, **options)
        else:
            reading = read_file(path, **options)
        return reading, reading.graph
    _check_outputs(Path(os.devnull), files)
    result = _data_set(arguments.graph, arguments.component or "all")
    if options:
        raise ValueError(
            f"--{next(iter(options)).replace('_', '-')} is an option for files, not for data sets."
        )
    return result


def network_of(reading: Reading) -> AttributedGraph:
    """Return all that was read: the edges with their other columns, and the nodes' attributes."""
    return reading.network() if reading.network else AttributedGraph.of_graph(reading.graph)


@contextmanager
def working(reading: Reading, task: str) -> Iterator[bool]:
    """Say how the graph was read, and yield whether it is large.

    For a small graph that waits until the work has succeeded, so that a mistake gives one line.
    """
    lines = [*reading.notes, f"Read {reading.summary}", *(f"Warning: {doubt}" for doubt in reading.doubts)]
    if large := reading.graph.num_edges >= _LARGE:
        say("\n".join([*lines, f"{task}..."]))
    yield large
    if not large:
        say("\n".join(lines))


def write(blocks: Iterable[bytes], path: Path | None) -> None:
    """Write to standard output, or to a file, whole or not at all."""
    if path is None or path in _STANDARD_OUTPUT:
        sys.stdout.buffer.writelines(blocks)
    elif path.exists() and not path.is_file():  # a pipe or a device, which must not be replaced
        with path.open("wb") as stream:
            stream.writelines(blocks)
    else:
        with atomic_write(path.resolve()) as scratch, scratch.open("wb") as file:
            if path.exists():
                shutil.copymode(path, scratch)  # a private file stays private
            if is_gzip(path):
                with gzip.GzipFile(path.name, "wb", 6, file, mtime=0) as compressed:
                    compressed.writelines(blocks)
            else:
                file.writelines(blocks)


def write_table(table: pd.DataFrame, path: Path | None) -> None:
    """Write a table in the format that the name asks for, or as CSV to standard output."""
    write(table_blocks(table, suffix_of(path) if path else ""), path)


def write_network(network: AttributedGraph, path: Path | None) -> None:
    """Write a graph file, or a table with a row for each edge."""
    if path and is_graph_file(path):
        write(graph_blocks(network, suffix_of(path)), path)
    else:
        write_table(network.to_frame(), path)
