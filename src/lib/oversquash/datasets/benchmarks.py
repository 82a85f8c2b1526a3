"""Loading of the benchmarks by name."""

from __future__ import annotations

from typing import TYPE_CHECKING

from oversquash._checks import choose
from oversquash.datasets.components import COMPONENTS, component_nodes
from oversquash.datasets.registry import REGISTRY
from oversquash.graph import as_graph

if TYPE_CHECKING:
    from torch_geometric.data import Data

# Those of Tori et al., and those of Balla. A new benchmark joins none of these lists.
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
PAPER_BENCHMARKS = (*NODE_BENCHMARKS, "MUTAG", "PROTEINS")
LINK_BENCHMARKS = ("Disease", "Airport", "PubMed", "Cora")


def load(name: str, component: str = "all", *, directed: bool = False) -> Data | list[Data]:
    """Load a benchmark as PyG data.

    The raw files are read from the folder that ``OVERSQUASH_DATA`` names, which may be read-only. Without it
    they are downloaded on first use. Either way they are checked before use.

    Parameters
    ----------
    name : str
        One of ``oversquash.BENCHMARKS``, in any letter case, such as ``"Texas"``, ``"Cora"`` or ``"MUTAG"``.
    component : {"all", "largest", "paper"}, default "all"
        Which nodes to keep: all, the largest connected component, or what Tori et al. [1]_ keep. Kept nodes
        stay in order, and if a class is lost the others are renumbered from 0. The graphs of a collection are
        always kept whole.
    directed : bool, default False
        By default ``edge_index`` holds both directions of every edge and no self-loop, as curvature needs.
        Pass ``True`` for the arcs as published.

    Returns
    -------
    torch_geometric.data.Data or list of Data
        One graph, or a list of them for a collection such as MUTAG.

    Raises
    ------
    DataError
        If a file is missing, cannot be downloaded or fails its check.

    See Also
    --------
    oversquash.datasets.component_nodes : The three rules for which nodes to keep.
    oversquash.datasets.planted_partition : A labelled graph that needs no download.

    Notes
    -----
    Chapter :doc:`5 </book/05-benchmarks>` describes the benchmarks. The :doc:`manual </book/manual/data>`
    says where their files come from.

    References
    ----------
    .. [1] Tori, Holst and Ginis, "The Effectiveness of Curvature-Based Rewiring and the Role of
       Hyperparameters in GNNs Revisited", Learning on Graphs, 2024.

    Examples
    --------
    This needs the benchmark's files.

    >>> import oversquash as osq
    >>> osq.load("Texas").num_nodes  # doctest: +SKIP
    183
    >>> osq.load("Texas", component="paper").num_nodes  # doctest: +SKIP
    135
    """
    name = choose(name, REGISTRY, "benchmark")
    component = choose(component, COMPONENTS, "component rule")

    import torch

    from oversquash.datasets.parsed import published_graphs

    graphs = published_graphs(name)
    if REGISTRY[name].kind == "collection":
        return graphs  # published simple and undirected
    (data,) = graphs
    if component != "all":
        data = data.subgraph(torch.from_numpy(component_nodes(data, component)))
        if data.y is not None:
            data.y = data.y.unique(return_inverse=True)[1]
    if not directed:
        data.edge_index = as_graph(data).to_pyg().edge_index
    return data
