"""A user's own rule for choosing edges, as a method."""

import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from oversquash.graph import Graph
from oversquash.rewiring.method import Greedy
from oversquash.rewiring.rule_digest import digest


@dataclass(frozen=True, kw_only=True, repr=False)
class Rule(Greedy):
    """A function from a NetworkX graph and a random generator to the next pair to join, or None."""

    choose: Callable[[Any, np.random.Generator], Any]

    def __post_init__(self) -> None:
        super().__post_init__()
        if not inspect.isfunction(self.choose):
            raise ValueError(f"A rule must be a plain function, not {self.choose!r}.")

    @property
    def name(self) -> str:
        """The function's name."""
        return self.choose.__name__

    def __repr__(self) -> str:
        return f"{self.name}(code {digest(self.choose)}, steps={self.steps}, seed={self.seed})"

    def changes(self, graph: Graph, rng: np.random.Generator) -> Iterator[tuple[Any, ...]]:
        """Ask the function for edges until it has none, or the graph is complete."""
        current, n = graph.to_networkx(), graph.num_nodes
        view = current.copy(as_view=True)  # read-only, and always up to date
        for _ in range(n * (n - 1) // 2 - graph.num_edges):
            if (pair := self.choose(view, rng)) is None:
                return
            ends = tuple(pair) if np.iterable(pair) else ()
            if len(ends) != 2 or len(set(current.nbunch_iter(ends))) != 2 or current.has_edge(*ends):
                raise ValueError(
                    f"{self.name} must return two nodes of the graph that are not yet joined, or None, but "
                    f"it returned {pair!r}."
                )
            current.add_edge(*ends)
            yield *map(graph.position, ends), -1, -1, np.nan
