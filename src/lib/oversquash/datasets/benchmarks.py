"""Loading of the benchmarks by name."""

from typing import Any

from oversquash._checks import choose
from oversquash.datasets.components import COMPONENTS, component_nodes
from oversquash.graph import as_graph

NODE_BENCHMARKS = (
    "Texas",
    "Cornell",
    "Wisconsin",
    "Chameleon",
    "Squirrel",
    "Actor",
    "Cora",
    "CiteSeer",
    "PubMed",
)
COLLECTIONS = ("MUTAG", "PROTEINS")
PAPER_BENCHMARKS = (*NODE_BENCHMARKS, *COLLECTIONS)
LINK_BENCHMARKS = ("Disease", "Airport", "PubMed", "Cora")
BENCHMARKS = (*PAPER_BENCHMARKS, "Disease", "Airport")


def load(name: str, component: str = "all", *, directed: bool = False) -> Any:
    """Load a benchmark as a PyG ``Data``, or as a list of them for MUTAG and PROTEINS.

    The raw files are read from the folder that ``OVERSQUASH_DATA`` names, which may be read-only. Without
    it they are downloaded on first use. Either way they are checked before use.

    Parameters
    ----------
    name
        In any letter case: Texas, Cornell, Wisconsin, Chameleon, Squirrel, Actor, Cora, CiteSeer, PubMed,
        MUTAG, PROTEINS, Disease or Airport.
    component
        Which nodes to keep: ``"all"``, the ``"largest"`` connected component, or what the ``"paper"`` of
        Tori et al. keeps (see :func:`~oversquash.datasets.component_nodes`). Kept nodes stay in order, and
        if a class is lost the others are renumbered from 0. The graphs of MUTAG and PROTEINS are always
        kept whole.
    directed
        By default ``edge_index`` holds both directions of every edge and no self-loop, as curvature needs.
        Pass ``True`` for the arcs as published.

    Raises
    ------
    DataError
        If a file is missing, cannot be downloaded or fails its check.
    """
    name = choose(name, BENCHMARKS, "benchmark")
    component = choose(component, COMPONENTS, "component rule")

    import torch

    from oversquash.datasets.readers import read

    graphs = read(name)
    if name in COLLECTIONS:
        return graphs  # published simple and undirected
    (data,) = graphs
    if component != "all":
        data = data.subgraph(torch.from_numpy(component_nodes(data, component)))
        if data.y is not None:
            data.y = data.y.unique(return_inverse=True)[1]
    if not directed:
        data.edge_index = as_graph(data).to_pyg().edge_index
    return data
