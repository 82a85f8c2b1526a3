"""What a reader is told, and what it returns: a graph, and an account of how it was understood."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from numbers import Integral
from typing import NamedTuple, TypedDict

import numpy as np
import pandas as pd

from oversquash.graph.core import Graph
from oversquash.graph.io.network import AttributedGraph

Columns = Sequence[str] | Sequence[int]


class Options(NamedTuple):
    """The options of :func:`~oversquash.read_edges` that say what the text of a file means."""

    header: bool | None = None
    columns: Columns | None = None
    separator: str | None = None
    bipartite: bool = False
    case_sensitive: bool = False
    verbatim: bool = False

    @property
    def names(self) -> list[str]:
        """The headings of the ends, if they are given so."""
        return [column for column in self.columns or () if isinstance(column, str)]

    @property
    def positions(self) -> tuple[int, int] | None:
        """The columns of the ends, counted from 0, if they are given by number."""
        numbers = [int(n) - 1 for n in self.columns or () if isinstance(n, Integral) and int(n) > 0]
        return (numbers[0], numbers[1]) if len(numbers) == 2 else None


class OptionKeywords(TypedDict, total=False):
    """The fields of :class:`Options`, as keyword arguments."""

    header: bool | None
    columns: Columns | None
    separator: str | None
    bipartite: bool
    case_sensitive: bool
    verbatim: bool


def too_large(limit: int) -> ValueError:
    """Return the error for a file of more bytes than this."""
    return ValueError(f"the file is too large: the limit is {limit >> 20:,} MiB, uncompressed")


@contextmanager
def parsing(format: str) -> Iterator[None]:
    """Turn a parser's complaint into ours. On a damaged file they raise errors of nearly every class."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except MemoryError:
        raise
    except Exception as error:
        detail = " ".join(str(error).split())[:200].rstrip(".")
        raise ValueError(f"the file is cut off, or not valid {format} ({detail})") from None


def counted(number: int, noun: str) -> str:
    """Write a count with its noun, as in "1 edge" and "1,000 edges"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


@dataclass
class Reading:
    """A simple graph, and what was decided or left out on the way to it.

    ``notes`` are sentences on how the source was read. ``doubts`` are those that deserve a warning.
    ``network`` returns the file's attributes, which take time that few callers need to spend.
    """

    graph: Graph
    loops: int | None = None  # None if they were not counted
    repeats: int = 0
    notes: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    network: Callable[[], AttributedGraph] | None = field(default=None, repr=False)

    @classmethod
    def of_edges(cls, sources: np.ndarray, targets: np.ndarray, labels: pd.Index) -> "Reading":
        """Read a list of edges, in which the reverse of an edge is a repeat."""
        graph, loops = Graph(sources, targets, labels), int((sources == targets).sum())
        return cls(graph, loops, len(sources) - loops - graph.num_edges)

    @classmethod
    def of_entries(cls, rows: np.ndarray, columns: np.ndarray, labels: pd.Index) -> "Reading":
        """Read a matrix or an ``edge_index``, in which an edge and its reverse are one edge written out."""
        reading = cls.of_edges(rows, columns, labels)
        arcs = np.sort((rows.astype(np.int64) << 32 | columns.astype(np.int64))[rows != columns])
        reading.repeats = int((arcs[1:] == arcs[:-1]).sum())
        return reading

    @property
    def summary(self) -> str:
        """The size of the graph and what was left out, in one line."""
        size = f"{counted(self.graph.num_nodes, 'node')} and {counted(self.graph.num_edges, 'edge')}"
        if self.loops is None:
            return f"{size}; self-loops, repeated edges, weights and directions are ignored."
        dropped = f"{counted(self.loops, 'self-loop')} and {counted(self.repeats, 'repeated edge')}"
        return f"{size}; left out {dropped}; weights and directions are ignored."
