"""Spaces of constant curvature. The formulas are written once, in stereographic coordinates."""

import math

import torch
from torch import Tensor

from oversquash.riemannian.series import arcsinc, dot, shrinkage, tanc
from oversquash.riemannian.space import Space

# The longest safe steps at curvature −1 and +1. Two of the first keep three digits in 32-bit floats, and two
# of the second stop short of the antipode.
HYPERBOLIC_STEP, SPHERICAL_STEP = 5.0, 0.45 * math.pi


def require_sign(curvature: float, sign: int, name: str) -> None:
    """Refuse a curvature of the wrong sign: other libraries take its size, or a radius."""
    if not 0 < sign * curvature < math.inf:
        wanted = "positive" if sign > 0 else "negative"
        raise ValueError(f"Curvature is signed, and that of {name} is {wanted}, not {curvature}.")


def magnitude(curvature: Tensor | float) -> Tensor | float:
    """Return a curvature without its sign. A learned one keeps its gradient."""
    return curvature.abs() if isinstance(curvature, Tensor) else abs(curvature)


def mobius_weights(xx: Tensor, yy: Tensor, xy: Tensor, curvature: Tensor | float) -> tuple[Tensor, Tensor]:
    """Return a and b in Möbius addition, x ⊕ y = a·x + b·y, from the three inner products."""
    gap = curvature * (xx + 2 * xy + yy)
    x_room = 1 + curvature * xx
    scale = x_room * (1 + curvature * yy) - gap
    return (x_room - gap) / scale, x_room / scale


class Stereographic(Space):
    """Constant curvature of either sign, in coordinates that keep angles.

    For κ < 0 this is the Poincaré ball of radius 1/√−κ, and for κ > 0 the sphere projected onto a plane. A
    step at x is 2/(1 + κ‖x‖²) times as long as it looks, as in geoopt, so at κ = 0 it is twice as long.

    Parameters
    ----------
    dim : int
        The dimension.
    curvature : float, default -1.0
        The sectional curvature κ.
    learn : bool, default False
        Whether κ is a parameter. It may change sign in training.

    See Also
    --------
    Poincare : The same, with a check that the curvature is negative.
    Sphere : The sphere in one more coordinate.

    Notes
    -----
    Chapter :doc:`10 </book/10-geometry>` shows how such a map distorts lengths.

    Examples
    --------
    Two steps at a right angle end further apart, the lower the curvature is.

    >>> import torch
    >>> from oversquash.riemannian import Stereographic
    >>> for curvature in (-1.0, 0.0, 1.0):
    ...     space = Stereographic(2, curvature)
    ...     x, y = space.exp(torch.eye(2))
    ...     print(curvature, round(space.dist(x, y).item(), 3))
    -1.0 1.513
    0.0 1.414
    1.0 1.275
    """

    def __init__(self, dim: int, curvature: float = -1.0, *, learn: bool = False) -> None:
        super().__init__(dim)
        if not math.isfinite(curvature):
            raise ValueError(f"The curvature must be finite, not {curvature}.")
        value = float(curvature)
        self.curvature: Tensor | float = torch.nn.Parameter(torch.tensor(value)) if learn else value

    @property
    def _value(self) -> float:
        return self.curvature.item() if isinstance(self.curvature, Tensor) else self.curvature

    @property
    def positive(self) -> bool:
        """Whether the space is a sphere."""
        return self._value > 0

    @property
    def curvature_bounds(self) -> tuple[float, float]:
        return self._value, self._value

    @property
    def injectivity_radius(self) -> float:
        return math.pi / math.sqrt(self._value) if self.positive else math.inf

    def _room(self, x: Tensor) -> Tensor:
        """Return 1 + κ‖x‖², which falls to 0 at the ball's rim."""
        return 1 + self.curvature * dot(x, x)

    def _add(self, x: Tensor, y: Tensor) -> Tensor:
        a, b = mobius_weights(dot(x, x), dot(y, y), dot(x, y), self.curvature)
        return a * x + b * y

    def _half_chord(self, x: Tensor, y: Tensor | None) -> Tensor:
        """Return sn²(d/2) for points at distance d. It keeps its digits far from the pole."""
        self._check(x, self.size, "point")
        xx = dot(x, x)
        x_room = self._inside(1 + self.curvature * xx)
        if y is None:
            return xx / x_room
        y_room = self._inside(self._room(y))
        return (x - y).square().sum(-1, keepdim=True) / (x_room * y_room)

    def _inside(self, room: Tensor) -> Tensor:
        """Return the points' room, unless one has none and so lies outside the ball."""
        if (room <= 0).any():
            radius = (-self._value) ** -0.5
            raise ValueError(f"A point of {self} must lie in the ball of radius {radius:.4g}.")
        return room

    def log_scale(self, half_chord: Tensor) -> Tensor:
        """Return the factor by which ``log`` at the pole scales a point's coordinates.

        Parameters
        ----------
        half_chord : torch.Tensor
            The value of sn²(d/2), where d is the point's distance from the pole.

        Returns
        -------
        torch.Tensor
            The ratio ‖log x‖ / ‖x‖.
        """
        s = self.curvature * half_chord
        return 2 * arcsinc(s, self.positive) * (1 - s).clamp_min(torch.finfo(s.dtype).eps).sqrt()

    def exp(self, v: Tensor, at: Tensor | None = None) -> Tensor:
        self._check(v, self.dim, "tangent vector")
        s = self.curvature / 4 * dot(v, v)
        if self.positive and (s >= math.pi**2 / 4).any():
            limit = self.injectivity_radius
            raise ValueError(
                f"A tangent vector is longer than the injectivity radius of {self}, {limit:.4g}."
            )
        x = v * (tanc(s, self.positive) / 2)
        x = x if at is None else self._add(at, x)
        least = 100 * torch.finfo(x.dtype).eps
        if self._value < 0 and (self._room(x.detach()) < least).any():
            limit = math.log(4 / least) / math.sqrt(-self._value)
            raise ValueError(
                f"{x.dtype} holds points of {self} only to a distance {limit:.3g} from the pole."
            )
        return x

    def log(self, x: Tensor, at: Tensor | None = None) -> Tensor:
        scale = self.log_scale(self._half_chord(x, at))
        return scale * (x if at is None else self._add(-at, x))

    def squared_dist(self, x: Tensor, y: Tensor) -> Tensor:
        return self._squared_length(self._half_chord(x, y).squeeze(-1))

    def squared_dist_of_pairs(self, points: Tensor, pairs: Tensor) -> Tensor:
        # A node is in many pairs, so its share of the formula is computed first.
        rooms = self._room(points).squeeze(-1)
        gaps = (points.index_select(0, pairs[0]) - points.index_select(0, pairs[1])).square().sum(-1)
        return self._squared_length(
            gaps / (rooms.index_select(0, pairs[0]) * rooms.index_select(0, pairs[1]))
        )

    def _squared_length(self, half_chord: Tensor) -> Tensor:
        return 4 * half_chord * arcsinc(self.curvature * half_chord, self.positive).square()

    def from_frame(self, v: Tensor, at: Tensor) -> Tensor:
        return v * (self._room(at) / 2)

    def to_frame(self, u: Tensor, at: Tensor) -> Tensor:
        return u * (2 / self._room(at))

    def shorten(self, v: Tensor) -> Tensor:
        step = SPHERICAL_STEP if self.positive else HYPERBOLIC_STEP
        return v * shrinkage(magnitude(self.curvature) / step**2 * dot(v, v))

    def projx(self, x: Tensor) -> Tensor:
        if self._value >= 0:
            return x
        margin = 4e-3 if x.dtype == torch.float32 else 1e-5  # geoopt's
        near_rim = torch.nn.functional.normalize(x, dim=-1) * (1 - margin) / (-self.curvature) ** 0.5
        return torch.where(self._room(x) > 0, x, near_rim)

    def extra_repr(self) -> str:
        return f"{self.dim}, curvature={self._value:.4g}"


class Poincare(Stereographic):
    """Hyperbolic space as the Poincaré ball: :class:`Stereographic` with a negative curvature.

    Parameters
    ----------
    dim : int
        The dimension.
    curvature : float, default -1.0
        The sectional curvature κ < 0. The ball has the radius 1/√−κ.
    learn : bool, default False
        Whether κ is a parameter. It may change sign in training.

    See Also
    --------
    Lorentz : The same geometry in other coordinates.
    HGCN : A network on this ball.

    Notes
    -----
    Chapter :doc:`10 </book/10-geometry>` shows why trees fit this space.

    Examples
    --------
    A point near the rim is far from the pole.

    >>> import torch
    >>> from oversquash.riemannian import Poincare
    >>> ball = Poincare(2, curvature=-1.0)
    >>> x = ball.exp(torch.tensor([3.0, 0.0]))
    >>> round(x[0].item(), 3), round(ball.dist(x, -x).item(), 3)
    (0.905, 6.0)
    """

    def __init__(self, dim: int, curvature: float = -1.0, *, learn: bool = False) -> None:
        require_sign(curvature, -1, "hyperbolic space")
        super().__init__(dim, curvature, learn=learn)


class _Embedded(Space):
    """A quadric in one more dimension, whose first coordinate points to the pole."""

    def __init__(self, dim: int, curvature: float) -> None:
        super().__init__(dim, dim + 1)
        self.chart = Stereographic(dim, curvature)
        self.chart.name = self.name  # for its error messages
        self.curvature, self.radius = float(curvature), abs(curvature) ** -0.5

    @property
    def curvature_bounds(self) -> tuple[float, float]:
        return self.chart.curvature_bounds

    @property
    def injectivity_radius(self) -> float:
        return self.chart.injectivity_radius

    def _projected(self, x: Tensor) -> Tensor:
        """Return points in the stereographic coordinates of ``chart``."""
        self._check(x, self.size, "point")
        height = 1 + x[..., :1] / self.radius
        if (height <= 0).any():
            raise ValueError(f"The first coordinate of a point of {self} must exceed {-self.radius:.4g}.")
        return x[..., 1:] / height

    def exp(self, v: Tensor, at: Tensor | None = None) -> Tensor:
        z = self.chart.exp(v, None if at is None else self._projected(at))
        stretch = 2 / (1 + self.curvature * dot(z, z))
        return torch.cat([self.radius * (stretch - 1), stretch * z], -1)

    def log(self, x: Tensor, at: Tensor | None = None) -> Tensor:
        return self.chart.log(self._projected(x), None if at is None else self._projected(at))

    def squared_dist(self, x: Tensor, y: Tensor) -> Tensor:
        return self.chart.squared_dist(self._projected(x), self._projected(y))

    def from_frame(self, v: Tensor, at: Tensor) -> Tensor:
        rise = -self.curvature * dot(at[..., 1:], v)
        return torch.cat([self.radius * rise, v + rise * self._projected(at)], -1)

    def to_frame(self, u: Tensor, at: Tensor) -> Tensor:
        return u[..., 1:] - u[..., :1] / self.radius * self._projected(at)

    def shorten(self, v: Tensor) -> Tensor:
        return self.chart.shorten(v)

    def extra_repr(self) -> str:
        return self.chart.extra_repr()


class Lorentz(_Embedded):
    """Hyperbolic space as the hyperboloid x₀² − x₁² − … = −1/κ.

    Parameters
    ----------
    dim : int
        The dimension. A point has one more coordinate.
    curvature : float, default -1.0
        The sectional curvature κ < 0.

    See Also
    --------
    Poincare : The same distances in other coordinates.

    Notes
    -----
    Chapter :doc:`10 </book/10-geometry>` compares the two maps of hyperbolic space.

    Examples
    --------
    A step of length 1 from the pole leads to (cosh 1, sinh 1, 0).

    >>> import torch
    >>> from oversquash.riemannian import Lorentz
    >>> Lorentz(2).exp(torch.tensor([1.0, 0.0]))
    tensor([1.5431, 1.1752, 0.0000])
    """

    def __init__(self, dim: int, curvature: float = -1.0) -> None:
        require_sign(curvature, -1, "hyperbolic space")
        super().__init__(dim, curvature)

    def projx(self, x: Tensor) -> Tensor:
        rest = x[..., 1:]
        return torch.cat([(self.radius**2 + dot(rest, rest)).sqrt(), rest], -1)


class Sphere(_Embedded):
    """The sphere x₀² + x₁² + … = 1/κ, less the pole's antipode, where no frame can be smooth.

    Parameters
    ----------
    dim : int
        The dimension. A point has one more coordinate.
    curvature : float, default 1.0
        The sectional curvature κ > 0. The sphere has the radius 1/√κ.

    See Also
    --------
    Stereographic : The sphere projected onto a plane, with a curvature that can be learned.

    Notes
    -----
    Chapter :doc:`10 </book/10-geometry>` introduces ``exp`` and ``log`` on the globe.

    Examples
    --------
    A step of length 1 from the pole leads to (cos 1, sin 1, 0).

    >>> import torch
    >>> from oversquash.riemannian import Sphere
    >>> globe = Sphere(2)
    >>> globe.exp(torch.tensor([1.0, 0.0]))
    tensor([0.5403, 0.8415, 0.0000])
    >>> round(globe.injectivity_radius, 4)
    3.1416
    """

    def __init__(self, dim: int, curvature: float = 1.0) -> None:
        require_sign(curvature, 1, "a sphere")
        super().__init__(dim, curvature)

    def projx(self, x: Tensor) -> Tensor:
        nearest = self.radius * torch.nn.functional.normalize(x, dim=-1)
        return torch.where(dot(x, x) == 0, self.pole(x.dtype).to(x.device), nearest)
