"""The cache of parsed benchmarks, so that raw files are parsed only once. This imports PyTorch."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

import torch
from torch_geometric.data import Data

from oversquash._files import atomic_write
from oversquash.datasets import readers, registry
from oversquash.datasets.download import cache_folder, checked_paths

# For each attribute: its tensors joined over the graphs, their sizes, and the axis along which they lie.
Packed = dict[str, tuple[torch.Tensor, list[int], int]]


def published_graphs(name: str) -> list[Data]:
    """Return a benchmark's graphs as published, with their directions and self-loops."""
    benchmark = registry.REGISTRY[name]
    every_file = [file for other in registry.REGISTRY.values() for file in other.files]
    paths = checked_paths(name, benchmark.files, others=every_file)

    # A change to the files, or to the code that reads them, gives the parsed copy another name.
    digest = hashlib.sha256()
    for path in [__file__, readers.__file__, registry.__file__, *paths]:
        digest.update(Path(str(path)).read_bytes())
    cached = cache_folder() / "parsed" / f"{name}-{digest.hexdigest()[:16]}.pt"
    if os.path.exists(cached):
        return _unpack(torch.load(cached, weights_only=True))
    packed = _pack(benchmark.read(paths[0].parent))
    # A cache that cannot be written to only costs time.
    with suppress(OSError), atomic_write(cached) as scratch, scratch.open("wb") as stream:
        torch.save(packed, stream)
    return _unpack(packed)


def _pack(graphs: list[Data]) -> Packed:
    """Join each attribute over the graphs: a thousand small tensors are slow to load."""
    packed = {}
    for key in graphs[0].to_dict():
        axis = 1 if key == "edge_index" else 0
        parts = [torch.atleast_1d(torch.as_tensor(graph[key])) for graph in graphs]
        packed[key] = torch.cat(parts, axis), [part.shape[axis] for part in parts], axis
    return packed


def _unpack(packed: Packed) -> list[Data]:
    columns = [joined.split(sizes, axis) for joined, sizes, axis in packed.values()]
    graphs = []
    for parts in zip(*columns, strict=True):
        attributes: dict[str, torch.Tensor | int] = {}
        for key, part in zip(packed, parts, strict=True):
            attributes[key] = int(part) if key == "num_nodes" else part.contiguous()
        graphs.append(Data(**attributes))
    return graphs
