"""Rewiring as PyG transforms. Importing this module imports PyTorch."""

from collections.abc import Callable
from typing import Any

from torch_geometric.data import Data
from torch_geometric.transforms import BaseTransform

from oversquash.graph.attributes import EdgeType
from oversquash.rewiring.gtr import DENSE_NODES
from oversquash.rewiring.methods import configured
from oversquash.rewiring.result import DEFAULT_TAU, Rewiring, check_edge_type


class Rewire(BaseTransform):
    """Rewire each graph by :func:`oversquash.rewire`, whose parameters these are.

    The result depends only on the graph and the parameters, so it is the same whether this is a data set's
    ``transform`` or its ``pre_transform``. The second is cheaper, since PyG stores the result.

    A transform sees one graph at a time. So if the graphs differ in their highest ``edge_type``, it asks for
    ``new_edge_type``.
    """

    def __init__(
        self,
        method: str | Callable[..., Any],
        *,
        steps: int,
        seed: int = 0,
        new_edge_type: int | None = None,
        **options: Any,
    ) -> None:
        check_edge_type(new_edge_type)
        self.settings = configured(method, steps=steps, seed=seed, **options)
        self.new_edge_type = new_edge_type
        self._first_type: EdgeType | None = None

    def forward(self, data: Data) -> Data:
        """Return the rewired graph."""
        run = Rewiring(data, self.settings, new_edge_type=self.new_edge_type)
        if self._first_type is None:
            self._first_type = run.new_edge_type
        elif run.new_edge_type not in (None, self._first_type):
            raise ValueError(
                f"The first unused edge_type is {self._first_type!r} in one graph and {run.new_edge_type!r} "
                "in another. Give the transform a new_edge_type that no graph of the data set uses."
            )
        return run.graph

    def __repr__(self) -> str:
        # PyG compares this text to notice that a stored pre_transform is out of date. It drops most of what
        # follows a "<", which a lambda's name has.
        options = repr(self.settings).partition("(")[2].removesuffix(")")
        if self.new_edge_type is not None:
            options += f", new_edge_type={self.new_edge_type}"
        return f"{self.settings.name.strip('<>')}({options})"


class SDRF(Rewire):
    """Rewire each graph by :func:`oversquash.sdrf`, whose parameters these are.

    Examples
    --------
    >>> from oversquash.datasets import planted_partition
    >>> data = planted_partition()
    >>> SDRF("BFc", steps=10)(data).num_edges - data.num_edges
    20
    """

    def __init__(
        self,
        measure: str = "BFc",
        *,
        steps: int,
        tau: float = DEFAULT_TAU,
        removal_bound: float | None = None,
        seed: int = 0,
        new_edge_type: int | None = None,
    ) -> None:
        super().__init__(
            "SDRF",
            measure=measure,
            steps=steps,
            tau=tau,
            removal_bound=removal_bound,
            seed=seed,
            new_edge_type=new_edge_type,
        )


class AwareSDRF(Rewire):
    """Rewire each graph by :func:`oversquash.aware_sdrf`, whose parameters these are."""

    def __init__(
        self, *, steps: int, tau: float = DEFAULT_TAU, seed: int = 0, new_edge_type: int | None = None
    ) -> None:
        super().__init__("aware", steps=steps, tau=tau, seed=seed, new_edge_type=new_edge_type)


class BORF(Rewire):
    """Rewire each graph by :func:`oversquash.borf`, whose parameters these are."""

    def __init__(
        self,
        *,
        steps: int,
        batches: int = 3,
        removals: int = 0,
        seed: int = 0,
        new_edge_type: int | None = None,
    ) -> None:
        super().__init__(
            "BORF", steps=steps, batches=batches, removals=removals, seed=seed, new_edge_type=new_edge_type
        )


class FoSR(Rewire):
    """Rewire each graph by :func:`oversquash.fosr`, whose parameters these are."""

    def __init__(
        self,
        *,
        steps: int,
        warm_up: int = 50,
        iterations: int = 1,
        seed: int = 0,
        new_edge_type: int | None = None,
    ) -> None:
        super().__init__(
            "FoSR",
            steps=steps,
            warm_up=warm_up,
            iterations=iterations,
            seed=seed,
            new_edge_type=new_edge_type,
        )


class GTR(Rewire):
    """Rewire each graph by :func:`oversquash.gtr`, whose parameters these are."""

    def __init__(
        self, *, steps: int, max_nodes: int = DENSE_NODES, seed: int = 0, new_edge_type: int | None = None
    ) -> None:
        super().__init__("GTR", steps=steps, max_nodes=max_nodes, seed=seed, new_edge_type=new_edge_type)
