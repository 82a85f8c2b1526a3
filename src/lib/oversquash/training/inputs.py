"""Reading a caller's labelled PyG data, and refusing what training would misread."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
import pandas as pd

from oversquash.graph import Graph, as_graph
from oversquash.graph.kinds import is_collection, is_hetero, is_pyg, is_scipy, is_tensor
from oversquash.training.task import Task

if TYPE_CHECKING:
    from numpy.typing import ArrayLike
    from scipy.sparse import csr_array, sparray
    from torch import Tensor
    from torch_geometric.data import Data

# One graph with a class for each node, or a collection with a class for each graph.
LabelledData: TypeAlias = "Data | Sequence[Data]"
Features: TypeAlias = "Tensor | np.ndarray | sparray"


def as_array(values: Tensor | ArrayLike) -> np.ndarray:
    """Return a tensor on any device, an array or a list as a NumPy array."""
    return values.numpy(force=True) if is_tensor(values) else np.asarray(values)


def labelled_graphs(data: LabelledData) -> list[Data]:
    """Return the PyG graphs of a collection, or a list of the one graph."""
    graphs: list[Data] = list(data) if is_collection(data) else [data]
    if any(map(is_hetero, graphs)):
        raise ValueError("Training takes one type of node and edge. Use a HeteroData's to_homogeneous().")
    if not all(is_pyg(graph) and graph.x is not None and graph.y is not None for graph in graphs):
        raise ValueError("Training needs a PyG Data with features x and classes y, or a list of them.")
    return graphs


def classes_of(data: LabelledData) -> np.ndarray:
    """Return the class of each item. A negative class means that the item has none."""
    graphs = labelled_graphs(data)
    parts = [as_array(graph.y).ravel() for graph in graphs]
    y = np.concatenate(parts)
    if is_collection(data):
        items, one_each = f"{len(parts)} graphs", all(len(part) == 1 for part in parts)
    else:
        items, one_each = f"{graphs[0].num_nodes} nodes", len(y) == graphs[0].num_nodes
    if not one_each:
        raise ValueError(f"y must hold one whole-number class for each of the {items}.")
    if y.dtype.kind not in "biu":
        raise ValueError(
            f"y must hold whole-number classes as integers, not as {y.dtype}: training does no regression. "
            "If these numbers are classes, pass y.long()."
        )
    y = y.astype(np.int64)
    labelled = y[y >= 0]
    if len(labelled) == 0 or labelled.min() == labelled.max():
        raise ValueError(
            "y has fewer than two classes. A negative class, such as -1, means unlabelled, so number the "
            "classes from 0."
        )
    return y


def _output_numbers(y: np.ndarray) -> np.ndarray:
    """Return each item's output: its class, or the rank of its class if most numbers are unused."""
    classes = np.sort(pd.unique(y[y >= 0]))
    if classes[-1] < 2 * len(classes):
        return y
    return np.where(y < 0, y, classes.searchsorted(y))


def _is_sparse(x: Features) -> bool:
    import torch

    return is_scipy(x) or (is_tensor(x) and x.layout != torch.strided)


def _float_rows(x: Features) -> np.ndarray | sparray:
    """Return one graph's features as float32, in a SciPy array if they are sparse and else in NumPy's."""
    if len(np.shape(x)) != 2:
        raise ValueError(f"x must hold one row for each node, but its shape is {tuple(np.shape(x))}.")
    if not is_tensor(x):
        return x.astype(np.float32) if is_scipy(x) else np.asarray(x, np.float32)
    if not _is_sparse(x):
        return x.float().numpy(force=True)
    from scipy.sparse import coo_array

    entries = x.detach().cpu().float().to_sparse_coo().coalesce()
    return coo_array((entries.values().numpy(), entries.indices().numpy()), tuple(x.shape))


def feature_matrix(features: Sequence[Features]) -> csr_array:
    """Stack the features of some graphs. Each is a tensor or an array, and a sparse one stays so."""
    from scipy.sparse import csr_array, vstack

    parts = [_float_rows(x) for x in features]
    if len({part.shape[1] for part in parts}) > 1:
        raise ValueError("x must have the same number of columns in every graph.")
    if any(map(is_scipy, parts)):
        matrix = vstack([csr_array(part) for part in parts], "csr")
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
        return matrix
    x = np.concatenate(parts)
    flat = np.flatnonzero(x != 0)  # several times faster than SciPy's own conversion
    indptr = flat.searchsorted(np.arange(len(x) + 1) * x.shape[1])
    return csr_array((x.ravel()[flat], flat % x.shape[1], indptr), shape=x.shape)


def _readout_mask(graphs: list[Data]) -> np.ndarray | None:
    if not any("readout_mask" in graph.to_dict() for graph in graphs):
        return None
    masks = [as_array(graph.get("readout_mask", [])) for graph in graphs]
    for number, (graph, mask) in enumerate(zip(graphs, masks, strict=True)):
        if mask.dtype not in (bool, np.uint8) or mask.shape != (graph.num_nodes,) or not mask.any():
            raise ValueError(
                f"Graph {number} needs a readout_mask with one Boolean for each node, of which one or more "
                "are true."
            )
    return np.concatenate(masks).astype(bool)


def weight_name(data: Data) -> str | None:
    """Name the attribute in which a PyG graph has edge weights other than 1, if there is one."""
    held = data.to_dict()  # far quicker to search than the Data
    for name in ("edge_weight", "edge_attr", "weight"):
        if name in held and (as_array(held[name]) != 1).any():
            return name
    return None


def has_one_way(arcs: np.ndarray) -> bool:
    """Tell whether some column of an ``edge_index`` lacks its reverse."""
    sources, targets = arcs.astype(np.int64)
    size = int(arcs.max(initial=0)) + 1
    forward, backward = np.sort(sources * size + targets), np.sort(targets * size + sources)
    # The two differ too if an arc is repeated more often than its reverse, which takes a slower look.
    return not np.array_equal(forward, backward) and not np.isin(backward, forward).all()


def _warn_of_what_is_left_out(graphs: list[Data], offsets: np.ndarray) -> None:
    left_out = sorted({name for name in map(weight_name, graphs) if name})
    arcs = [as_array(graph.edge_index) + start for graph, start in zip(graphs, offsets[:-1], strict=True)]
    if has_one_way(np.concatenate(arcs, axis=1)):
        left_out.append("the directions of one-way edges")
    if left_out:
        message = f"Training uses the simple undirected graph, and leaves out {' and '.join(left_out)}."
        warnings.warn(message, stacklevel=4)


def task_and_graph(data: LabelledData) -> tuple[Task, Graph]:
    """Take a labelled PyG graph or collection apart."""
    graphs, collection = labelled_graphs(data), is_collection(data)
    given_x, sizes = [graph.x for graph in graphs], [graph.num_nodes for graph in graphs]
    features = feature_matrix(given_x)
    one_row_each = [np.shape(x)[0] for x in given_x] == sizes
    if not one_row_each or not np.isfinite(features.data).all():
        raise ValueError("x must hold one row of finite numbers for each node.")
    union = as_graph(graphs if collection else data)
    offsets = np.cumsum([0, *sizes])
    y = classes_of(graphs if collection else data)
    task = Task(
        features,
        _output_numbers(y),
        given_y=y,
        given_sparse=any(map(_is_sparse, given_x)),
        offsets=offsets if collection else None,
        readout=_readout_mask(graphs) if collection else None,
    )
    _warn_of_what_is_left_out(graphs, offsets)
    return task, union
