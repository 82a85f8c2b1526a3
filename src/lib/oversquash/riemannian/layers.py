"""Balla's Riemannian GNN: her equation (1) on any space, with a choice of base point."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypedDict, Unpack, cast

import torch
from torch import Tensor
from torch_geometric.nn import MessagePassing

from oversquash._checks import choose, whole
from oversquash.riemannian.convert import as_space
from oversquash.riemannian.space import Space
from oversquash.sensitivity.hops import Aggregator, as_hop
from oversquash.sensitivity.sparse import Features, dense_form

BASES = ("pole", "learned", "node")
Activation = str | Callable[[Tensor], Tensor] | None


class LayerOptions(TypedDict, total=False):
    """The keyword arguments of :class:`RiemannianConv`."""

    base: str
    act: Activation
    bias: bool


class Stages(NamedTuple):
    """What a layer does at each node."""

    base: Tensor | None  # where it starts. None is the pole.
    tangent: Tensor  # the argument of exp
    from_pole: Tensor  # where that leads, as seen from the pole
    output: Tensor


class RiemannianConv(MessagePassing):
    """The layer xᵢ ← σ(exp_p(Σⱼ Âᵢⱼ W log_p xⱼ)), which maps points of a space to points.

    This is equation (1) of Balla [1]_. W acts in the space's orthonormal frame at p. The argument of exp, and
    the result as seen from the pole, pass through :meth:`Space.shorten`, so both stay inside the injectivity
    radius. On ``Euclidean`` space with the pole as base and no activation, this is ``GCNConv``.

    Parameters
    ----------
    space : Space
        Where the points live.
    out_space : Space, optional
        Another space for the outputs, if the base is the pole.
    base : {"pole", "learned", "node"}, default "pole"
        The base point p: the ``"pole"``, one point that is ``"learned"``, or each ``"node"``'s own position.
    act : "relu", None or callable, default "relu"
        ``"relu"`` acts on a point's logarithm at the pole, which keeps it on any space. ``None`` is no
        activation. A function is applied to the coordinates, and must return points of the space.
    bias : bool, default False
        Whether to add a learned vector to the argument of exp.

    See Also
    --------
    RiemannianGCN : A stack of these layers.

    Notes
    -----
    Chapter :doc:`11 </book/11-riemannian-bound>` builds the layer, and shows that at a fixed base point the
    maps between layers cancel.

    References
    ----------
    .. [1] J. Balla (2023). Over-Squashing in Riemannian Graph Neural Networks. Second Learning on Graphs
       Conference.

    Examples
    --------
    Points of the sphere stay on it.

    >>> import torch
    >>> from oversquash.riemannian import RiemannianConv, Sphere
    >>> sphere = Sphere(2)
    >>> x = sphere.exp(torch.tensor([[0.5, 0.0], [0.0, 0.5], [-0.5, 0.0]]))
    >>> edge_index = torch.tensor([[0, 1, 1, 2], [1, 0, 2, 1]])
    >>> y = RiemannianConv(sphere, base="node")(x, edge_index)
    >>> [round(length, 4) for length in y.norm(dim=1).tolist()]
    [1.0, 1.0, 1.0]
    """

    def __init__(
        self,
        space: Space,
        out_space: Space | None = None,
        *,
        base: str = "pole",
        act: Activation = "relu",
        bias: bool = False,
    ) -> None:
        super().__init__(aggr="add")
        self.space = as_space(space)
        self.out_space = self.space if out_space is None else as_space(out_space)
        self.base = choose(base, BASES, "base point")
        if self.base != "pole" and self.out_space is not self.space:
            raise ValueError("A layer can lead to another space only if its base point is the pole.")
        self.act = act if act is None or callable(act) else choose(act, ["relu"], "activation")
        self.weight = torch.nn.Parameter(torch.empty(self.out_space.dim, self.space.dim))
        self.bias = torch.nn.Parameter(torch.empty(self.out_space.dim)) if bias else None
        # The base point is kept as its logarithm, so any optimiser and any learned curvature leave it valid.
        self.position = torch.nn.Parameter(torch.empty(self.space.dim)) if self.base == "learned" else None
        self.reset_parameters()

    def reset_parameters(self) -> None:
        """Draw the weights as ``GCNConv`` does, and move a learned base point to the pole."""
        torch.nn.init.xavier_uniform_(self.weight)
        for vector in (self.bias, self.position):
            if vector is not None:
                torch.nn.init.zeros_(vector)

    def message(self, x_j: Tensor, x_i: Tensor, weight: Tensor) -> Tensor:
        """Return each arc's message, where every node is its own base point.

        Parameters
        ----------
        x_j, x_i : torch.Tensor
            The points of each arc's source and target.
        weight : torch.Tensor
            Each arc's entry of Â.

        Returns
        -------
        torch.Tensor
            The weighted logarithm of the source, as seen from the target.
        """
        return weight.unsqueeze(-1) * self.space.log(x_j, x_i)

    def _sum_of_logs(self, arcs: Tensor, x: tuple[Tensor, Tensor], weight: Tensor) -> Tensor:
        # propagate_type: (x: PairTensor, weight: Tensor)
        return self.propagate(arcs, x=x, weight=weight, size=(len(x[0]), len(x[1])))

    def step(self, x: Tensor, hop: Aggregator) -> Stages:
        """Run the layer, and return its stages.

        Parameters
        ----------
        x : torch.Tensor
            Each node's point.
        hop : Hop
            The prepared graph.

        Returns
        -------
        tuple of torch.Tensor
            A named tuple: the ``base`` point (None for the pole), the ``tangent`` vector that exp receives,
            the logarithm ``from_pole`` of where that leads, and the ``output``.
        """
        space = self.out_space
        base: Tensor | None
        if self.base == "node":
            total, base = hop.aggregate(x, self._sum_of_logs)
        else:
            base = None if self.position is None else space.exp(space.shorten(self.position))
            total, _ = hop.aggregate(self.space.log(x, base))
        tangent = space.shorten(torch.nn.functional.linear(total, self.weight, self.bias))
        from_pole = tangent if base is None else space.log(space.exp(tangent, base))
        kept = from_pole.relu() if self.act == "relu" else from_pole
        output = space.exp(kept if base is None else space.shorten(kept))
        return Stages(base, tangent, from_pole, self.act(output) if callable(self.act) else output)

    def forward(
        self, x: Tensor, edge_index: Tensor | Aggregator, edge_weight: Tensor | None = None
    ) -> Tensor:
        """Run the layer.

        Parameters
        ----------
        x : torch.Tensor
            Each node's point.
        edge_index : torch.Tensor or Hop
            PyG's arcs, or a ``Hop`` with the normalisation ``"symmetric"``.
        edge_weight : torch.Tensor, optional
            A constant weight for each arc of an ``edge_index``.

        Returns
        -------
        torch.Tensor
            Each node's new point.
        """
        return self.step(x, as_hop(edge_index, x, "symmetric", edge_weight)).output

    def __repr__(self) -> str:
        spaces = [self.space] if self.out_space is self.space else [self.space, self.out_space]
        options = f"base={self.base!r}, act={self.act!r}, bias={self.bias is not None}"
        return f"RiemannianConv({', '.join(map(repr, spaces))}, {options})"


class Encoder(torch.nn.Module):
    """A model that maps nodes to points of ``space``. Its ``forward`` takes an ``edge_index`` or a ``Hop``.

    A class sets ``replayable`` to promise that it treats every row on its own between two calls of
    ``hop.aggregate``, and carries none past one. The fast Jacobians rely on that.
    """

    space: Space
    takes_points = False  # as opposed to plain features
    normalisation = "symmetric"

    def __init__(self, layers: int) -> None:
        super().__init__()
        self.depth = whole(layers, "layers", 1)

    def squared_distances(self, points: Tensor, pairs: Tensor) -> Tensor:
        """Return the squared distances that the link decoder sees.

        Parameters
        ----------
        points : torch.Tensor
            The model's output.
        pairs : torch.Tensor
            Of shape ``(2, pairs)``, like an ``edge_index``.

        Returns
        -------
        torch.Tensor
            One number for each column of ``pairs``.
        """
        return self.space.squared_dist_of_pairs(points, pairs)


def times_weights(x: Features, weight: Tensor) -> Tensor:
    """Apply a weight matrix to every row of dense or sparse features."""
    if x.shape[-1] != weight.shape[1]:
        raise ValueError(f"The model takes {weight.shape[1]} features, but the nodes have {x.shape[-1]}.")
    return x @ weight.T


class RiemannianGCN(Encoder):
    """A stack of :class:`RiemannianConv` layers on one space.

    This is the network of Balla [1]_.

    Parameters
    ----------
    space : Space
        Where the points live.
    layers : int
        The number of layers.
    in_features : int, optional
        If given, the inputs are features, which a linear map and exp place on the space. Otherwise they
        are already points of it, as Theorem 1 assumes.
    **options
        The ``base``, ``act`` and ``bias`` of every layer.

    See Also
    --------
    theorem1 : Bounds its Jacobians.
    train_links : Trains it to predict links.

    Notes
    -----
    Chapter :doc:`11 </book/11-riemannian-bound>` builds the network and its bound.

    References
    ----------
    .. [1] J. Balla (2023). Over-Squashing in Riemannian Graph Neural Networks. Second Learning on Graphs
       Conference.

    Examples
    --------
    A point has two coordinates in the ball and three on the sphere.

    >>> import torch
    >>> from oversquash.riemannian import Poincare, Product, RiemannianGCN, Sphere
    >>> model = RiemannianGCN(Product(Poincare(2), Sphere(2)), 3, in_features=8, base="node")
    >>> edge_index = torch.tensor([[0, 1, 1, 2], [1, 0, 2, 1]])
    >>> model(torch.ones(3, 8), edge_index).shape
    torch.Size([3, 5])
    """

    replayable = True

    def __init__(
        self, space: Space, layers: int, *, in_features: int | None = None, **options: Unpack[LayerOptions]
    ) -> None:
        super().__init__(layers)
        self.space = as_space(space)
        convs = [RiemannianConv(self.space, **options) for _ in range(layers)]
        self.convs = cast(Sequence[RiemannianConv], torch.nn.ModuleList(convs))
        self.takes_points = in_features is None
        self.embedding = None
        if in_features is not None:
            in_features = whole(in_features, "in_features", 1)
            self.embedding = torch.nn.Parameter(torch.empty(self.space.dim, in_features))
            torch.nn.init.xavier_uniform_(self.embedding)

    def forward(self, x: Features, edge_index: Tensor | Aggregator) -> Tensor:
        """Run all the layers.

        Parameters
        ----------
        x : torch.Tensor
            Each node's features if ``in_features`` was given, and otherwise its point.
        edge_index : torch.Tensor or Hop
            PyG's arcs, or a ``Hop`` with the normalisation ``"symmetric"``.

        Returns
        -------
        torch.Tensor
            Each node's point after the last layer.
        """
        hop = as_hop(edge_index, x, self.normalisation)
        if self.embedding is None:
            points = dense_form(x)
        else:
            points = self.space.exp(self.space.shorten(times_weights(x, self.embedding)))
        for conv in self.convs:
            points = conv(points, hop)
        return points
