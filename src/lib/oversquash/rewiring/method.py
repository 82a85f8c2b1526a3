"""What all rewiring methods share: checked options, and a record of the steps that they take."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, ClassVar, NamedTuple

import numpy as np

from oversquash.graph import Graph
from oversquash.graph.core import pair_keys
from oversquash.rewiring.options import Option, declared_options, option

Tick = Callable[[int], object]


@dataclass(frozen=True, kw_only=True)
class Method(ABC):
    """A rewiring method with its options. It must declare ``steps`` and ``seed`` among them.

    A subclass's docstring becomes that of its function, and ``key`` is the name that users choose it by.
    """

    key: ClassVar[str]
    if TYPE_CHECKING:
        steps: int
        seed: int

    new_edge_type: int | None = option(
        None,
        least=1,  # old edges without a type get 0
        about="Marks the new edges with this ``edge_type``. Old edges keep theirs, or get 0. By default only "
        "a graph that has an ``edge_type`` is marked, with the next type that no graph of the collection "
        "uses.",
    )

    @classmethod
    @cache
    def options(cls) -> list[Option]:
        """List the method's own options, and then the one that all share."""
        new_edge_type, *own = declared_options(cls)
        return [*own, new_edge_type]

    def __post_init__(self) -> None:
        for one in self.options():
            object.__setattr__(self, one.name, one.checked(getattr(self, one.name), self.name))

    @property
    def name(self) -> str:
        """The name in messages."""
        return type(self).__name__

    def describe(self) -> list[str]:
        """Spell out all that decides the result."""
        names = [one.name for one in self.options()]
        if self.new_edge_type is None:
            names.remove("new_edge_type")
        return [f"{name}={getattr(self, name)!r}" for name in names]

    @abstractmethod
    def run(self, graph: Graph, rng: np.random.Generator, tick: Tick) -> np.ndarray:
        """Return a structured array with one entry for each step taken. ``tick`` is told of the progress.

        It has the fields ``added_source``, ``added_target``, ``removed_source`` and ``removed_target``,
        which hold positions, or -1.
        """

    def columns(self, record: np.ndarray) -> dict[str, np.ndarray]:
        """Return what a trace shows of a record."""
        return {name: record[name] for name in record.dtype.names or ()}


class Change(NamedTuple):
    """One step: the positions of two nodes to join, why, and perhaps an edge to remove."""

    added: tuple[int, int]
    score: float = np.nan
    removed: tuple[int, int] = (-1, -1)


_CHANGE = np.dtype(
    [(name, np.int64) for name in ("added_source", "added_target", "removed_source", "removed_target")]
    + [("score", np.float64)]
)


@dataclass(frozen=True, kw_only=True)
class Greedy(Method):
    """A method that is written as a stream of changes."""

    proven: ClassVar[bool] = False  # whether tests have shown its changes to be valid, which spares a check
    steps: int = option(about="The most edges to add.")
    seed: int = option(0, about="Seeds the random draws, and settles ties.")

    @abstractmethod
    def changes(self, graph: Graph, rng: np.random.Generator) -> Iterable[Change]:
        """Yield one change after another, each made to the graph as the earlier ones left it."""

    def run(self, graph: Graph, rng: np.random.Generator, tick: Tick) -> np.ndarray:
        """Take up to ``steps`` of the changes."""
        rows = []
        for _, change in zip(range(self.steps), self.changes(graph, rng), strict=False):
            (u, v), (p, q) = sorted(change.added), sorted(change.removed)
            rows.append((u, v, p, q, change.score))
            tick(1)
        if not self.proven:
            self._check(graph, rows)
        return np.array(rows, _CHANGE)

    def _check(self, graph: Graph, rows: list[tuple[int, int, int, int, float]]) -> None:
        """Refuse a change that cannot be made to the graph as the earlier ones left it."""
        pairs = np.array([row[:4] for row in rows], np.int64).reshape(-1, 2)
        edges = np.append(pair_keys(*graph.edges.T), np.iinfo(np.int64).max)  # sorted, with a last stop
        keys = pair_keys(*pairs.T)
        was_edge = (edges[edges.searchsorted(keys)] == keys).tolist()
        is_edge = dict(zip(map(tuple, pairs.tolist()), was_edge, strict=True))
        for step, (u, v, p, q) in enumerate(pairs.reshape(-1, 4).tolist(), start=1):
            if not 0 <= u < v < graph.num_nodes or is_edge[u, v]:
                raise ValueError(
                    f"Step {step} of {self.name} adds ({u}, {v}), which is no new edge of the graph."
                )
            is_edge[u, v] = True
            if (p, q) != (-1, -1):
                if not is_edge[p, q]:
                    raise ValueError(f"Step {step} of {self.name} removes ({p}, {q}), which is no edge.")
                is_edge[p, q] = False
