"""The benchmarks, and graphs that need no download."""

from oversquash.datasets.benchmarks import LINK_BENCHMARKS, NODE_BENCHMARKS, PAPER_BENCHMARKS, load
from oversquash.datasets.builtin import (
    barbell,
    karate_club,
    les_miserables,
    planted_partition,
    sample_graph,
    tree,
)
from oversquash.datasets.components import COMPONENTS, component_nodes
from oversquash.datasets.download import DataError
from oversquash.datasets.registry import BENCHMARKS, COLLECTIONS
from oversquash.datasets.statistics import homophily
from oversquash.datasets.tasks import barbell_transfer, lollipop_transfer, neighbors_match, ring_transfer

__all__ = [
    "BENCHMARKS",
    "COLLECTIONS",
    "COMPONENTS",
    "LINK_BENCHMARKS",
    "NODE_BENCHMARKS",
    "PAPER_BENCHMARKS",
    "DataError",
    "barbell",
    "barbell_transfer",
    "component_nodes",
    "homophily",
    "karate_club",
    "les_miserables",
    "load",
    "lollipop_transfer",
    "neighbors_match",
    "planted_partition",
    "ring_transfer",
    "sample_graph",
    "tree",
]
