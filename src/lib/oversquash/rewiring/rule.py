"""A user's own rule for choosing edges, as a method."""

import inspect
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from oversquash.graph import Graph
from oversquash.graph.sampling import count_non_edges
from oversquash.rewiring.method import Change, Greedy
from oversquash.rewiring.rule_digest import digest

if TYPE_CHECKING:
    import networkx as nx

RuleFunction = Callable[["nx.Graph", np.random.Generator], Iterable[Hashable] | None]


@dataclass(frozen=True, kw_only=True)
class Rule(Greedy):
    """A function from a NetworkX graph and a random generator to the next pair to join, or None."""

    proven = True  # `changes` checks each pair, by its labels
    function: RuleFunction

    def __post_init__(self) -> None:
        super().__post_init__()
        if not inspect.isfunction(self.function):
            raise ValueError(f"A rule must be a plain function, not {self.function!r}.")

    @property
    def name(self) -> str:
        """The function's name."""
        return self.function.__name__

    def describe(self) -> list[str]:
        """Add a digest of the function, and of all that it reads."""
        return [f"code {digest(self.function)}", *super().describe()]

    def changes(self, graph: Graph, rng: np.random.Generator) -> Iterator[Change]:
        """Ask the function for edges until it has none, or the graph is complete."""
        current = graph.to_networkx()
        view = current.copy(as_view=True)  # read-only, and always up to date
        for _ in range(count_non_edges(graph)):
            if (pair := self.function(view, rng)) is None:
                return
            ends = tuple(pair) if np.iterable(pair) else ()
            if len(ends) != 2 or len(set(current.nbunch_iter(ends))) != 2 or current.has_edge(*ends):
                raise ValueError(
                    f"{self.name} must return two nodes of the graph that are not yet joined, or None, but "
                    f"it returned {pair!r}."
                )
            current.add_edge(*ends)
            u, v = ends
            yield Change((graph.position(u), graph.position(v)))
