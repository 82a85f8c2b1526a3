"""Readers of raw benchmark files. Each imports what it needs when it runs, since PyTorch is slow to load."""

from __future__ import annotations

import pickle
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from oversquash.graph import as_graph, read_edges

if TYPE_CHECKING:
    from torch_geometric.data import Data

Reader = Callable[[Path], list["Data"]]


def pyg(loader: str, *arguments: str) -> Reader:
    """Return a reader that calls a class of ``torch_geometric.datasets`` with these arguments."""

    def read(folder: Path) -> list[Data]:
        from torch_geometric import datasets

        # Pointing the loader at our checked files keeps it from downloading, and from writing beside them.
        never = property(fget=lambda self: False, fset=lambda self, value: None)
        local = type("Loader", (getattr(datasets, loader),), {"raw_dir": str(folder), "log": never})
        with tempfile.TemporaryDirectory() as root:
            return list(local(root, *arguments))

    return read


def edge_list(name: str) -> Reader:
    """Return a reader of one file that :func:`~oversquash.read_edges` opens, for a graph without features."""
    return lambda folder: [read_edges(folder / name).to_pyg()]


def disease(folder: Path) -> list[Data]:
    """Read the tree of Chami et al., in its version for link prediction."""
    import scipy.sparse
    import torch
    from torch_geometric.data import Data

    x = torch.tensor(scipy.sparse.load_npz(folder / "disease_lp.feats.npz").toarray(), dtype=torch.float)
    y = torch.tensor(np.load(folder / "disease_lp.labels.npy"), dtype=torch.long)
    edges = torch.tensor(np.loadtxt(folder / "disease_lp.edges.csv", delimiter=",", dtype=np.int64))
    return [Data(x=x, edge_index=as_graph(edges.T).to_pyg().edge_index, y=y)]


def airport(folder: Path) -> list[Data]:
    """Read the network of flights of Chami et al."""
    import networkx as nx
    import torch
    from torch_geometric.data import Data

    graph = pickle.loads((folder / "airport.p").read_bytes())  # its hash has been checked
    x = torch.tensor([graph.nodes[node]["feat"] for node in graph], dtype=torch.float)
    arcs = np.stack(nx.to_scipy_sparse_array(graph, weight=None).nonzero())
    return [Data(x=x, edge_index=torch.tensor(arcs, dtype=torch.long))]
