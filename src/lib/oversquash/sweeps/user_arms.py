"""A user's function or transform as an arm. Training takes only its edges, so any other change is refused."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from oversquash.graph import Graph, as_graph
from oversquash.graph.kinds import GraphLike, is_collection, is_networkx, is_pyg, is_scipy, is_tensor
from oversquash.sweeps.space import Configuration
from oversquash.training.inputs import as_array, feature_matrix, has_one_way, weight_name
from oversquash.training.task import Task

if TYPE_CHECKING:
    from torch_geometric.data import Data

# It takes a PyG ``Data``, and perhaps a ``Configuration`` too.
UserFunction = Callable[..., GraphLike]


def _weights(result: GraphLike) -> str | None:
    """Name the weights of a graph of any kind, unless all are 1."""
    if is_pyg(result):
        return weight_name(result)
    if is_scipy(result):
        weighted = not np.isin(result.tocsr().data, (0, 1)).all()
        return "matrix entries other than 0 and 1" if weighted else None
    for name in ("weight", "edge_weight"):
        if is_networkx(result) and any(value != 1 for *_, value in result.edges(data=name, default=1)):
            return name
        if isinstance(result, pd.DataFrame) and name in result and (result[name].dropna() != 1).any():
            return name
    return None


def _is_directed(result: GraphLike) -> bool:
    """Tell whether some edge goes one way. A list of edges has no directions: it may give each once."""
    if is_pyg(result):
        return has_one_way(as_array(result.edge_index))
    if is_tensor(result):
        return has_one_way(as_array(result))
    if is_scipy(result):
        return has_one_way(np.stack(result.nonzero()))
    if is_networkx(result):
        return not all(result.has_edge(v, u) for u, v in result.edges())
    return False


def _node_count(result: GraphLike) -> int | None:
    """Return the number of nodes, if the graph states it. Others may leave out nodes without edges."""
    if is_scipy(result):
        return result.shape[0]
    if is_pyg(result) and ("x" in result or "num_nodes" in result):
        return result.num_nodes
    return None


def _changed_attribute(result: Data, task: Task, index: int, nodes: slice) -> str | None:
    """Name what a PyG ``Data`` holds for training that differs from the task's graph with this index."""
    if "x" in result:
        old, new = task.features[nodes], feature_matrix([result.x])
        if new.shape != old.shape or (new != old).nnz:
            return "x"
    y = task.given_y if task.offsets is None else task.given_y[index : index + 1]
    for name, values in (("y", y), ("readout_mask", task.pooled[nodes])):
        if name in result and not np.array_equal(as_array(result[name]).ravel(), values):
            return name
    return None


def _added_features(result: Data, size: int) -> str | None:
    """Name real numbers that a PyG ``Data`` holds for each node beside ``x``, such as an encoding."""
    for name, values in result.items():
        if name in ("x", "y", "adj_t") or "edge" in name or not is_tensor(values):
            continue
        if values.is_floating_point() and values.shape[:1] == (size,):
            return name
    return None


def _edges(result: GraphLike, task: Task, index: int, nodes: slice) -> np.ndarray:
    if is_collection(result):
        raise ValueError(f"It is {len(result)} graphs, and not one.")
    graph, size = as_graph(result), nodes.stop - nodes.start
    if _node_count(result) not in (None, size):
        raise ValueError(f"It has {graph.num_nodes} nodes, and must keep the {size} that it was given.")
    positions = pd.RangeIndex(size).get_indexer(graph.labels)
    if (positions < 0).any():
        stranger = graph.labels.tolist()[positions.argmin()]
        raise ValueError(f"It has the node {stranger!r}, but the nodes are 0 to {size - 1}.")
    if is_pyg(result) and (name := _changed_attribute(result, task, index, nodes)):
        raise ValueError(f"It has a changed {name}, and an arm may change only the edges.")
    if is_pyg(result) and (name := _added_features(result, size)):
        raise ValueError(f"It has node features in {name}, which the model would not see. Delete them.")
    if name := _weights(result):
        raise ValueError(f"It has edge weights ({name}). Only the arm 'diffusion' trains on weights.")
    if _is_directed(result):
        raise ValueError("It has one-way edges, and training is undirected. Give each edge both ways.")
    return positions[graph.edges]


def name_of(function: UserFunction) -> str:
    """Return a function's name, or a transform's text, which shows its options."""
    from torch_geometric.transforms import BaseTransform

    if isinstance(function, BaseTransform):
        return " ".join(repr(function).split())
    name = getattr(function, "__name__", "<lambda>")
    if name == "<lambda>":
        raise ValueError(
            f"An arm is named after its function, so {function!r} needs a name of its own. "
            'A dictionary gives names, as in arms={"None": None, "mine": ...}.'
        )
    return name


def _call(name: str, function: UserFunction, data: Data, c: Configuration, index: int) -> GraphLike:
    """Call an arm's function, with the configuration if it asks for it."""
    from oversquash._seeded import Seeded

    parameters = inspect.signature(function).parameters
    kinds = (inspect.Parameter.POSITIONAL_ONLY, inspect.Parameter.POSITIONAL_OR_KEYWORD)
    positional = [parameter for parameter in parameters.values() if parameter.kind in kinds]
    second = positional[1] if len(positional) > 1 else None
    is_a_wrapper = (
        inspect.isfunction(function) and inspect.getfullargspec(function).varargs and not positional
    )
    if is_a_wrapper or (second and second.default is second.empty):
        return function(data, c)
    if "configuration" in parameters:
        return function(data, configuration=c)
    if second and second.default is None and inspect.isfunction(function):
        raise ValueError(
            f"It is unclear whether {second.name} of the arm {name} is for the configuration. If so, call it "
            "configuration. If not, make it keyword-only."
        )
    # It cannot see the configuration's seed, so PyTorch's draws are seeded for it.
    with Seeded(int(np.random.default_rng([c.seed, index]).integers(2**63))):
        return function(data)


def users_edges(
    name: str, function: UserFunction, task: Task, index: int, graph: Graph, c: Configuration
) -> np.ndarray:
    """Apply a function to the task's graph with this index, and return the edges of its result."""
    start = 0 if task.offsets is None else int(task.offsets[index])
    nodes = slice(start, start + graph.num_nodes)
    data = graph.to_pyg()  # without the classes, which a rewiring must not see
    data.x = task.tensor(nodes)
    try:
        result = _call(name, function, data, c, index)
    except Exception as error:
        error.add_note(f"This was in the arm {name}, whose data has only x and edge_index.")
        raise
    try:
        return _edges(result, task, index, nodes)
    except (TypeError, ValueError) as error:
        raise ValueError(f"The result of the arm {name} cannot be trained on. {error}") from None
