"""An arm is known by the graphs that it returns, since its source text does not show all that it reads."""

import hashlib
import inspect
import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from oversquash.graph import Graph
from oversquash.graph.core import pair_keys
from oversquash.training.task import WeightedGraph

_NORM = "norm "
_TOLERANCE = 0.01


class Identity(NamedTuple):
    """What a stored run says of the graph that it was trained on. Runs of format 1 have no digest."""

    edges_added: int
    edges_removed: int
    graph_digest: str

    def matches(self, stored: "Identity") -> bool:
        """Tell whether this graph is the stored one, as far as the stored run can show."""
        weighted = self.graph_digest.startswith(_NORM)
        if not stored.graph_digest:
            tolerance = _TOLERANCE * (stored.edges_added + stored.edges_removed) if weighted else 0
            added = abs(self.edges_added - stored.edges_added)
            removed = abs(self.edges_removed - stored.edges_removed)
            return added + removed <= tolerance
        if weighted and stored.graph_digest.startswith(_NORM):
            new = float(self.graph_digest.removeprefix(_NORM))
            old = float(stored.graph_digest.removeprefix(_NORM))
            return math.isclose(new, old, rel_tol=_TOLERANCE)
        return self.graph_digest == stored.graph_digest


def fingerprint(function: Callable[..., object]) -> str:
    """Identify a user's function by its own source text, as the settings of format 1 do."""
    function = inspect.unwrap(getattr(function, "__func__", function))
    if not inspect.isfunction(function):  # format 1 took nothing else as an arm
        return "no function"
    try:
        code = inspect.getsource(function).strip().encode()
    except OSError:  # typed at a prompt
        compiled = function.__code__
        constants = [value for value in compiled.co_consts if not inspect.iscode(value)]
        code = compiled.co_code + repr((compiled.co_names, constants)).encode()
    return f"code {hashlib.sha256(code).hexdigest()[:12]}"


def _digest(graph: Graph) -> str:
    if isinstance(graph, WeightedGraph):
        # Weights, and which of them survive a cut, round differently on another processor or with more
        # threads. A hash would call that another graph, so keep a number that moves as little as they do.
        probe = np.sin(np.arange(1, graph.num_nodes + 1))
        return f"{_NORM}{np.linalg.norm(graph.weights @ probe):.6g}"
    numbers = np.append(graph.num_nodes, graph.edges).astype("<i4")
    return hashlib.sha256(numbers.data).hexdigest()[:16]


def identify(before: Graph, after: Graph) -> Identity:
    """Describe the graph that an arm made of another."""
    if after.num_nodes > before.num_nodes:  # virtual nodes, which shift the positions in a collection
        kept = before.num_edges
    else:
        kept = len(np.intersect1d(pair_keys(*before.edges.T), pair_keys(*after.edges.T), assume_unique=True))
    return Identity(after.num_edges - kept, before.num_edges - kept, _digest(after))
