"""Balla's Lemma 1 and Theorem 1, corrected and as printed."""

import math
from typing import overload

import numpy as np
import pandas as pd
import torch
from numpy.typing import ArrayLike
from torch import Tensor

from oversquash.riemannian.layers import RiemannianGCN
from oversquash.sensitivity.blocks import jacobian_blocks
from oversquash.sensitivity.hops import Hop
from oversquash.sensitivity.pairs import checked_pairs
from oversquash.sensitivity.replay import has_hooks


def _spread(curvature: ArrayLike, r: ArrayLike) -> np.ndarray:
    """Return sn(r)/r. The sine of an imaginary angle is a hyperbolic sine."""
    return np.sinc(np.sqrt(np.asarray(curvature, complex)) * np.asarray(r, float) / np.pi).real


def sn(curvature: ArrayLike, r: ArrayLike) -> np.ndarray:
    """Return the generalised sine: how far apart two geodesics are after a distance r, per unit of angle.

    It is sin(√κ r)/√κ for κ > 0, r for κ = 0, and sinh(√−κ r)/√−κ for κ < 0.

    Parameters
    ----------
    curvature : float or array-like
        The signed curvature κ.
    r : float or array-like
        The distance along the geodesics. The two arguments are broadcast.

    Returns
    -------
    float or numpy.ndarray
        The value of sn_κ(r).

    See Also
    --------
    beta : The bound that is made of it.

    Notes
    -----
    Chapter :doc:`10 </book/10-geometry>` shows that curvature is how geodesics spread.

    Examples
    --------
    >>> from oversquash.riemannian import sn
    >>> sn([-1, 0, 1], 2).round(3).tolist()
    [3.627, 2.0, 0.909]
    """
    return np.asarray(r, float) * _spread(curvature, r)


def _beta(
    k: np.ndarray | float, K: np.ndarray | float, r_exp: np.ndarray, r_log: np.ndarray, printed: bool
) -> np.ndarray:
    """Return β, which is infinite where the corrected lemma gives no bound."""
    stretch, spread = np.maximum(1, _spread(k, r_exp)), _spread(K, r_log)
    if printed:
        return stretch * np.minimum(1, spread)
    result = np.where(K * r_log**2 < math.pi**2, stretch * np.maximum(1, 1 / spread), np.inf)
    return result[()]  # a plain number, if the arguments were


@overload
def beta(k: float, K: float, r_exp: float, r_log: float, printed: bool = False) -> float: ...
@overload
def beta(
    k: ArrayLike, K: ArrayLike, r_exp: ArrayLike, r_log: ArrayLike, printed: bool = False
) -> np.ndarray: ...
def beta(
    k: ArrayLike, K: ArrayLike, r_exp: ArrayLike, r_log: ArrayLike, printed: bool = False
) -> np.ndarray | float:
    """Bound ‖D exp‖ ‖D log‖, in Riemannian norms, on a space whose curvature lies between k and K.

    The bound is max(1, sn_k(r_exp)/r_exp) · max(1, r_log/sn_K(r_log)). Both radii must be below the
    injectivity radius. Arrays are broadcast.

    Parameters
    ----------
    k, K : float or array-like
        The least and the greatest sectional curvature.
    r_exp : float or array-like
        The greatest length of a vector that exp receives.
    r_log : float or array-like
        The greatest distance from the base point of a point that log receives. If K > 0, it must be below
        π/√K.
    printed : bool, default False
        Use the second factor as Balla [1]_ prints it, min(1, sn_K(r_log)/r_log). For K ≤ 0 it is the same.
        For K > 0 the result is not a bound.

    Returns
    -------
    float or numpy.ndarray
        The factor β(k, K).

    Raises
    ------
    ValueError
        If k > K, if a radius is negative, or if r_log ≥ π/√K in the corrected bound.

    See Also
    --------
    sn : The generalised sine.
    theorem1 : Bounds a whole network with this factor.

    Notes
    -----
    Chapter :doc:`11 </book/11-riemannian-bound>` derives the bound, and shows where the printed one fails.

    References
    ----------
    .. [1] J. Balla (2023). Over-Squashing in Riemannian Graph Neural Networks. Second Learning on Graphs
       Conference.

    Examples
    --------
    On the unit sphere the logarithm stretches, which the printed factor misses.

    >>> from oversquash.riemannian import beta
    >>> print(f"{beta(1, 1, 1.2, 1.2):.4f}")
    1.2875
    >>> print(f"{beta(1, 1, 1.2, 1.2, printed=True):.4f}")
    0.7767
    """
    k, K, r_exp, r_log = (np.asarray(value, float) for value in (k, K, r_exp, r_log))
    if not (np.isfinite(k) & np.isfinite(K) & (k <= K)).all():
        raise ValueError(f"The curvature bounds must be finite with k ≤ K, but k = {k} and K = {K}.")
    if not ((r_exp >= 0) & (r_log >= 0) & np.isfinite(r_exp + r_log)).all():
        raise ValueError(f"The radii must be finite and not negative, but they are {r_exp} and {r_log}.")
    if not printed and (K * r_log**2 >= math.pi**2).any():
        raise ValueError("The logarithm has no bound unless r_log is below π/√K.")
    return _beta(k, K, r_exp, r_log, printed)


def _radii(model: RiemannianGCN, x: Tensor, hop: Hop) -> tuple[Tensor, Tensor]:
    """Return r_exp, r_log and the radius at which the activation acts, as maxima for each node.

    The first result covers the node's whole receptive field, and the second the node alone.
    """
    sources, targets = hop.arcs

    def largest_received(values: Tensor) -> Tensor:
        index = targets.unsqueeze(-1).expand_as(values)
        return values.new_zeros(len(x), values.shape[1]).scatter_reduce(0, index, values, "amax")

    field = own = x.new_zeros(len(x), 3)
    for conv in model.convs:
        step = conv.step(x, hop)
        base = step.base
        if base is not None and conv.base == "node":
            base = base[targets]
        r_log = largest_received(model.space.log(x[sources], base).norm(dim=-1, keepdim=True))[:, 0]
        untouched = conv.act != "relu" and torch.equal(model.space.shorten(step.from_pole), step.from_pole)
        r_act = torch.zeros_like(r_log) if untouched else step.from_pole.norm(dim=-1)
        radii = torch.stack([step.tangent.norm(dim=-1), r_log, r_act], dim=1)
        field, own = torch.maximum(largest_received(field[sources]), radii), torch.maximum(own, radii)
        x = step.output
    return field, own


def theorem1(
    model: RiemannianGCN,
    x: Tensor,
    edge_index: Tensor,
    pairs: ArrayLike | Tensor,
    *,
    lipschitz: float | None = None,
) -> pd.DataFrame:
    """Set a network's Jacobians beside Theorem 1's bound, (c_σ α β)^L (Â^L)ᵢⱼ, from its measured radii.

    The theorem is that of Balla [1]_. L is the number of layers, and c_σ the activation's Lipschitz constant.

    Parameters
    ----------
    model : RiemannianGCN
        A :class:`RiemannianGCN` whose inputs are points. If each node is its own base point, the theorem
        covers only pairs that are at least as far apart as the network is deep.
    x : torch.Tensor
        Each node's point.
    edge_index : torch.Tensor
        PyG's arcs, from source to target.
    pairs : array-like of int
        One row ``(target, source)`` of node positions for each pair.
    lipschitz : float, optional
        The Riemannian Lipschitz constant of the activation, if that is a function of your own.

    Returns
    -------
    pandas.DataFrame
        One row for each pair. ``jacobian`` is the block's Riemannian spectral norm, ``influence`` is (Â^L)ᵢⱼ,
        and ``alpha`` the largest spectral norm of a weight matrix. ``r_exp`` and ``r_log`` are maxima over
        the target's receptive field. ``beta`` and ``bound`` are corrected, and infinite if r_log ≥ π/√K.
        ``printed_beta`` and ``printed_bound`` follow the paper, with the target's own radii.

    Raises
    ------
    ValueError
        If the theorem does not cover the model or a pair.

    See Also
    --------
    beta : The factor that curvature brings.
    oversquash.sensitivity.jacobian_blocks : The blocks, for any model.

    Notes
    -----
    Chapter :doc:`11 </book/11-riemannian-bound>` asks how loose the bound is.

    References
    ----------
    .. [1] J. Balla (2023). Over-Squashing in Riemannian Graph Neural Networks. Second Learning on Graphs
       Conference.

    Examples
    --------
    >>> import torch
    >>> import oversquash as osq
    >>> from oversquash.riemannian import Poincare, RiemannianGCN, theorem1
    >>> ball = Poincare(2)
    >>> x = ball.exp(torch.full((4, 2), 0.5))
    >>> edge_index = osq.as_graph([(0, 1), (1, 2), (2, 3)]).to_pyg().edge_index
    >>> table = theorem1(RiemannianGCN(ball, layers=2), x, edge_index, [(0, 1), (0, 2)])
    >>> table.influence.round(3).tolist()
    [0.34, 0.136]
    >>> print((table.jacobian <= table.bound).all())
    True
    """
    if not isinstance(model, RiemannianGCN) or not model.takes_points:
        raise ValueError("Theorem 1 is about a RiemannianGCN whose inputs are points: leave out in_features.")
    if has_hooks(model):
        raise ValueError("Theorem 1 is about the layers as they are written: remove the model's hooks.")
    if callable(model.convs[0].act) and lipschitz is None:
        raise ValueError("Pass lipschitz, the Riemannian Lipschitz constant of your activation.")
    pairs = checked_pairs(pairs, len(x), edge_index)
    hop, depth = Hop(edge_index, x), model.depth
    targets = pairs[:, 0]
    sources, column = np.unique(pairs[:, 1], return_inverse=True)
    with torch.no_grad():
        powers = x.new_zeros(len(x), len(sources))
        powers[sources, np.arange(len(sources))] = 1
        for _ in range(depth - 1):
            powers = hop.matrix @ powers
        if model.convs[0].base == "node" and powers[targets, column].any():
            raise ValueError(
                f"With base='node', Theorem 1 covers only pairs at a distance of {depth} or more."
            )
        influence = (hop.matrix @ powers)[targets, column].double().cpu().numpy()
        field, own = (radii[targets].double().cpu().numpy().T for radii in _radii(model, x, hop))
        alpha = max(torch.linalg.matrix_norm(conv.weight, 2).item() for conv in model.convs)
    r_exp, r_log, r_act = field
    own_r_exp, own_r_log, _ = own
    k, K = model.space.curvature_bounds
    # The activation is a log, a map that stretches nothing, and an exp. In constant negative curvature the
    # exp gives back at most what the log took.
    c_sigma = np.ones(len(pairs)) if k == K <= 0 else _beta(k, K, r_act, r_act, printed=False)
    c_sigma = c_sigma * (1 if lipschitz is None else lipschitz)
    jacobians = torch.linalg.matrix_norm(jacobian_blocks(model, x, edge_index, pairs), 2)
    table = pd.DataFrame(pairs, columns=["target", "source"]).assign(
        jacobian=jacobians.double().cpu().numpy(),
        influence=influence,
        alpha=alpha,
        c_sigma=c_sigma,
        r_exp=r_exp,
        r_log=r_log,
    )
    corrected = _beta(k, K, r_exp, r_log, printed=False)
    as_printed = _beta(k, K, own_r_exp, own_r_log, printed=True)
    for prefix, factor in (("", corrected), ("printed_", as_printed)):
        table[f"{prefix}beta"] = factor
        table[f"{prefix}bound"] = np.where(influence > 0, (c_sigma * alpha * factor) ** depth, 0) * influence
    return table
