"""Parsing of raw benchmark files, done once and then cached."""

import hashlib
import os
import pickle
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np
import scipy.sparse
import torch
from torch_geometric import datasets as pyg
from torch_geometric.data import Data

from oversquash._files import atomic_write
from oversquash.datasets.download import cache_folder, raw_files
from oversquash.graph import as_graph

_LOADERS = {
    **dict.fromkeys(("Texas", "Cornell", "Wisconsin"), pyg.WebKB),
    **dict.fromkeys(("Chameleon", "Squirrel"), pyg.WikipediaNetwork),
    **dict.fromkeys(("Cora", "CiteSeer", "PubMed"), pyg.Planetoid),
    **dict.fromkeys(("MUTAG", "PROTEINS"), pyg.TUDataset),
    "Actor": pyg.Actor,
}


def _through_pyg(name: str, folder: Path) -> list[Data]:
    # Pointing the loader at our checked files keeps it from downloading, and from writing beside them.
    quiet = property(lambda _: False, lambda *_: None)
    loader = type("Loader", (_LOADERS[name],), {"raw_dir": str(folder), "log": quiet})
    with tempfile.TemporaryDirectory() as root:
        return list(loader(root) if name == "Actor" else loader(root, name))


def _disease(folder: Path) -> Data:
    x = torch.tensor(scipy.sparse.load_npz(folder / "disease_lp.feats.npz").toarray(), dtype=torch.float)
    y = torch.tensor(np.load(folder / "disease_lp.labels.npy"), dtype=torch.long)
    edges = torch.tensor(np.loadtxt(folder / "disease_lp.edges.csv", delimiter=",", dtype=np.int64))
    return Data(x=x, edge_index=as_graph(edges.T).to_pyg().edge_index, y=y)


def _airport(folder: Path) -> Data:
    graph = pickle.loads((folder / "airport.p").read_bytes())  # its hash has been checked
    x = torch.tensor([graph.nodes[node]["feat"] for node in graph], dtype=torch.float)
    arcs = np.stack(nx.to_scipy_sparse_array(graph, weight=None).nonzero())
    return Data(x=x, edge_index=torch.tensor(arcs, dtype=torch.long))


def _parse(name: str, folder: Path) -> list[Data]:
    if name in _LOADERS:
        return _through_pyg(name, folder)
    return [_disease(folder) if name == "Disease" else _airport(folder)]


def read(name: str) -> list[Data]:
    """Return a benchmark's graphs as published, with their directions and self-loops."""
    files = raw_files(name)
    digest = hashlib.sha256(Path(__file__).read_bytes())
    for file in files:
        digest.update(file.read_bytes())
    cached = cache_folder() / "parsed" / f"{name}-{digest.hexdigest()[:16]}.pt"
    if os.path.exists(cached):
        return _unpack(torch.load(cached, weights_only=True))
    packed = _pack(_parse(name, files[0].parent))
    # A cache that cannot be written to only costs time.
    with suppress(OSError), atomic_write(cached) as scratch, scratch.open("wb") as stream:
        torch.save(packed, stream)
    return _unpack(packed)


def _pack(graphs: list[Data]) -> dict[str, Any]:
    """Join each attribute over the graphs: a thousand small tensors are slow to load."""
    packed = {}
    for key in graphs[0].to_dict():
        axis = int(key == "edge_index")
        parts = [graph[key] for graph in graphs]
        packed[key] = torch.cat(parts, axis), [part.shape[axis] for part in parts], axis
    return packed


def _unpack(packed: dict[str, Any]) -> list[Data]:
    columns = [joined.split(sizes, axis) for joined, sizes, axis in packed.values()]
    return [
        Data(**{key: part.contiguous() for key, part in zip(packed, parts, strict=True)})
        for parts in zip(*columns, strict=True)
    ]
