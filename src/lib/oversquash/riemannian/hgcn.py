"""The two models of Balla's experiment: Chami et al.'s HGCN, and the Euclidean GCN that comes with it."""

import math
from collections.abc import Sequence
from typing import cast

import torch
from torch import Tensor
from torch.nn.functional import dropout

from oversquash._checks import choose, whole
from oversquash.riemannian.constant import SPHERICAL_STEP, Stereographic, magnitude, mobius_weights
from oversquash.riemannian.layers import Encoder, times_weights
from oversquash.riemannian.series import dot, shrinkage, tanc
from oversquash.riemannian.space import Euclidean
from oversquash.sensitivity.hops import Aggregator, as_hop
from oversquash.sensitivity.sparse import Features, dense_form


class _LinearStack(Encoder):
    """The parameters that the twins share."""

    normalisation = "rows"

    def __init__(
        self, in_features: int, dim: int, layers: int, dropout: float, bias: bool, init: str
    ) -> None:
        super().__init__(layers)
        if not 0 <= dropout < 1:
            raise ValueError(f"dropout must be at least 0 and below 1, not {dropout}.")
        self.dropout = dropout
        in_features, dim = whole(in_features, "in_features", 1), whole(dim, "dim", 1)
        widths = [in_features] + [dim] * (layers - 1)
        linears = [torch.nn.Linear(width, dim, bias) for width in widths]
        self.linears = cast(Sequence[torch.nn.Linear], torch.nn.ModuleList(linears))
        if choose(init, ("xavier", "pytorch"), "initialisation") == "xavier":
            for linear in linears:
                torch.nn.init.xavier_uniform_(linear.weight, gain=math.sqrt(2))
                if bias:
                    torch.nn.init.zeros_(linear.bias)


class EuclideanGCN(_LinearStack):
    """HGCN's Euclidean baseline: h ← ReLU(Â dropout(Wh + b)), with the rows of Â summing to 1.

    The decoder sees its outputs capped at length 1. Balla [1]_ compares it with :class:`HGCN`.

    Parameters
    ----------
    in_features : int
        The width of the input.
    dim : int, default 16
        The width of every layer.
    layers : int, default 2
        The number of layers.
    dropout : float, default 0.0
        The share of the units dropped in training.
    bias : bool, default True
        Whether each layer has a bias.
    init : {"pytorch", "xavier"}, default "pytorch"
        As for :class:`HGCN`. As in Chami et al.'s code, the default is not the same.

    See Also
    --------
    HGCN : With ``curvature=0.0``, a flat control that differs in nothing else.
    train_links : Trains it to predict links.

    Notes
    -----
    Chapter :doc:`12 </book/12-sensitivity>` takes the differences between the two networks apart.

    References
    ----------
    .. [1] J. Balla (2023). Over-Squashing in Riemannian Graph Neural Networks. Second Learning on Graphs
       Conference.

    Examples
    --------
    The last layer ends in a ReLU too.

    >>> import oversquash as osq
    >>> from oversquash.riemannian import EuclideanGCN
    >>> data = osq.datasets.planted_partition(100)
    >>> vectors = EuclideanGCN(data.num_features, dim=4)(data.x, data.edge_index)
    >>> vectors.shape, bool((vectors >= 0).all())
    (torch.Size([100, 4]), True)
    """

    replayable = True

    def __init__(
        self,
        in_features: int,
        dim: int = 16,
        layers: int = 2,
        *,
        dropout: float = 0.0,
        bias: bool = True,
        init: str = "pytorch",
    ) -> None:
        super().__init__(in_features, dim, layers, dropout, bias, init)
        self.space = Euclidean(dim)

    def forward(self, x: Features, edge_index: Tensor | Aggregator) -> Tensor:
        """Run all the layers.

        Parameters
        ----------
        x : torch.Tensor
            Each node's features.
        edge_index : torch.Tensor or Hop
            PyG's arcs, or a ``Hop`` with the normalisation ``"rows"``.

        Returns
        -------
        torch.Tensor
            Each node's vector after the last layer.
        """
        hop = as_hop(edge_index, x, self.normalisation)
        for linear in self.linears:
            v = times_weights(x, linear.weight)
            if linear.bias is not None:
                v = v + linear.bias
            total, _ = hop.aggregate(dropout(v, self.dropout, self.training))
            x = total.relu()
        return dense_form(x)

    def squared_distances(self, points: Tensor, pairs: Tensor) -> Tensor:
        return super().squared_distances(points * shrinkage(dot(points, points)), pairs)


class HGCN(_LinearStack):
    """The hyperbolic GCN of Chami et al. (2019) on the Poincaré ball, without attention.

    A layer is h = exp₀(W log₀ x) ⊕ exp₀(b), then exp₀(Â log₀ h), then exp₀(ReLU(log₀ ·)) into the next
    curvature, with every point projected back from the ball's rim. Here exp₀ and log₀ are in coordinates, so
    a feature vector x lands at the distance 2‖x‖ from the pole. Most of the maps cancel in pairs, and only
    those that do not are computed.

    Parameters
    ----------
    in_features : int
        The width of the input.
    dim : int, default 16
        The width of every layer.
    layers : int, default 2
        The number of layers.
    curvature : float, default -1.0
        The signed curvature. At 0 the model is a Euclidean GCN whose distances are doubled.
    learn_curvature : bool, default False
        Whether each layer and the output learn a curvature of their own.
    dropout : float, default 0.0
        The share of the *weights* dropped in training.
    bias : bool, default True
        Whether there is a Möbius bias.
    init : {"xavier", "pytorch"}, default "xavier"
        ``"xavier"`` draws weights with gain √2 and zeroes the biases. ``"pytorch"`` is the default of
        ``torch.nn.Linear``, whose weights are about 2.4 times smaller.
    margin : float, default 4e-3
        Points stay this share of the radius inside the rim. Below 10⁻⁴, use ``model.double()``.

    See Also
    --------
    EuclideanGCN : The baseline of its code.
    RiemannianGCN : A network on any space, with a choice of base point.
    train_links : Trains it to predict links.

    Notes
    -----
    Balla [1]_ measures its sensitivity, and chapter :doc:`12 </book/12-sensitivity>` repeats her experiment.

    References
    ----------
    .. [1] J. Balla (2023). Over-Squashing in Riemannian Graph Neural Networks. Second Learning on Graphs
       Conference.

    Examples
    --------
    However large the features are, the points lie inside the unit ball.

    >>> import oversquash as osq
    >>> from oversquash.riemannian import HGCN
    >>> data = osq.datasets.planted_partition(100)
    >>> points = HGCN(data.num_features, dim=4)(1000 * data.x, data.edge_index)
    >>> points.shape, bool(points.norm(dim=1).max() < 1)
    (torch.Size([100, 4]), True)
    """

    space: Stereographic
    replayable = True

    def __init__(
        self,
        in_features: int,
        dim: int = 16,
        layers: int = 2,
        *,
        curvature: float = -1.0,
        learn_curvature: bool = False,
        dropout: float = 0.0,
        bias: bool = True,
        init: str = "xavier",
        margin: float = 4e-3,
    ) -> None:
        super().__init__(in_features, dim, layers, dropout, bias, init)
        if not 0 < margin < 1:
            raise ValueError(f"margin must lie between 0 and 1, not {margin}.")
        self.rim = math.atanh(1 - margin)
        *balls, self.space = [Stereographic(dim, curvature, learn=learn_curvature) for _ in range(layers + 1)]
        self.balls = cast(Sequence[Stereographic], torch.nn.ModuleList(balls))
        self.learn_curvature = learn_curvature

    def _projection(self, ball: Stereographic, squared: Tensor) -> Tensor | float:
        """Return the factor by which the projection scales a point's log₀, from that vector's ‖·‖²."""
        limit = SPHERICAL_STEP / 2 if ball.positive else self.rim
        return shrinkage(magnitude(ball.curvature) / limit**2 * squared)

    def _shifted(self, ball: Stereographic, v: Tensor, bias: Tensor | None) -> Tensor:
        """Return log₀(exp₀ v ⊕ exp₀ bias). It lies in their plane, so the work is on one number a node."""
        vv = dot(v, v)
        v_scale = self._projection(ball, vv)
        if bias is None:
            return v * v_scale
        curvature, bb = ball.curvature, dot(bias, bias)
        b_scale = self._projection(ball, bb)
        v_scale = v_scale * tanc(curvature * vv * v_scale**2, ball.positive)
        y = bias * (b_scale * tanc(curvature * bb * b_scale**2, ball.positive))
        xx, yy, xy = vv * v_scale**2, dot(y, y), (v @ y).unsqueeze(-1) * v_scale
        a, b = mobius_weights(xx, yy, xy, curvature)
        gap = (xx + 2 * xy + yy).clamp_min(0)
        half_chord = gap / ((1 + curvature * xx) * (1 + curvature * yy))
        scale = ball.log_scale(half_chord) / 2
        scale = scale * self._projection(ball, scale**2 * half_chord / (1 - curvature * half_chord))
        return torch.addcmul(v * (scale * a * v_scale), scale * b, y)

    def forward(self, x: Features, edge_index: Tensor | Aggregator) -> Tensor:
        """Run all the layers.

        Parameters
        ----------
        x : torch.Tensor
            Each node's features.
        edge_index : torch.Tensor or Hop
            PyG's arcs, or a ``Hop`` with the normalisation ``"rows"``.

        Returns
        -------
        torch.Tensor
            Each node's point in the ball after the last layer.
        """
        hop = as_hop(edge_index, x, self.normalisation)
        squared_lengths = dot(x, x) if isinstance(x, Tensor) else x.squared_lengths
        # Between layers a point is kept as its log₀, which is x times this scale. None stands for 1.
        scale: Tensor | float | None = self._projection(self.balls[0], squared_lengths)
        next_balls = [*self.balls[1:], self.space]
        for linear, ball, next_ball in zip(self.linears, self.balls, next_balls, strict=True):
            v = times_weights(x, dropout(linear.weight, self.dropout, self.training))
            v = self._shifted(ball, v if scale is None else v * scale, linear.bias)
            total, _ = hop.aggregate(v)
            x = total.relu()
            # Means and ReLU lengthen nothing, so only a change of curvature can call for a projection.
            scale = self._projection(next_ball, dot(x, x)) if self.learn_curvature else None
        # In the pole's frame, a vector is twice as long as in coordinates.
        return self.space.exp(dense_form(x) * (2 if scale is None else 2 * scale))
