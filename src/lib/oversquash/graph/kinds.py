"""Which kind of container holds a graph."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, TypeAlias, TypeGuard

from oversquash.graph.core import Graph

if TYPE_CHECKING:
    import os
    from collections.abc import Iterable, Sequence

    import networkx as nx
    import numpy as np
    import pandas as pd
    from scipy.sparse import sparray, spmatrix
    from torch import Tensor
    from torch_geometric.data import Batch, Data, HeteroData

# All that `as_graph` takes. The iterable holds edges, or graphs. It is text, so that nothing is imported.
GraphLike: TypeAlias = (
    "Graph | nx.Graph | Data | Tensor | sparray | np.ndarray | pd.DataFrame | str | os.PathLike[str]"
    " | Iterable[object]"
)


def _is_instance(value: object, module: str, name: str) -> bool:
    """Test for a class without importing its library: whoever holds an instance has imported it."""
    return module in sys.modules and isinstance(value, getattr(sys.modules[module], name))


def is_networkx(value: object) -> TypeGuard[nx.Graph]:
    """Tell whether this is a NetworkX graph of any class."""
    return _is_instance(value, "networkx", "Graph")


def is_pyg(value: object) -> TypeGuard[Data]:
    """Tell whether this is a PyG ``Data``."""
    return _is_instance(value, "torch_geometric.data", "Data")


def is_batch(value: object) -> TypeGuard[Batch]:
    """Tell whether this is a PyG ``Batch`` of ``Data``."""
    return is_pyg(value) and _is_instance(value, "torch_geometric.data", "Batch")


def is_hetero(value: object) -> TypeGuard[HeteroData]:
    """Tell whether this is a PyG ``HeteroData``."""
    return _is_instance(value, "torch_geometric.data", "HeteroData")


def is_scipy(value: object) -> TypeGuard[sparray | spmatrix]:
    """Tell whether this is a SciPy sparse array or matrix."""
    return _is_instance(value, "scipy.sparse", "sparray") or _is_instance(value, "scipy.sparse", "spmatrix")


def is_tensor(value: object) -> TypeGuard[Tensor]:
    """Tell whether this is a PyTorch tensor."""
    return _is_instance(value, "torch", "Tensor")


def is_collection(value: object) -> TypeGuard[Sequence[GraphLike]]:
    """Tell whether this is a list of graphs or a PyG data set, as opposed to one graph."""
    if isinstance(value, list | tuple) and value:
        tests = (is_networkx, is_pyg, is_scipy, is_hetero)
        return isinstance(value[0], Graph) or any(test(value[0]) for test in tests)
    return _is_instance(value, "torch_geometric.data", "Dataset")
