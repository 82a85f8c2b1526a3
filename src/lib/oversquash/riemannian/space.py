"""What every space offers, and the two that need no formulas: flat space and products."""

import math
from abc import abstractmethod
from collections.abc import Callable, Sequence
from typing import cast

import geoopt
import torch
from torch import Tensor
from torch.types import Device

from oversquash._checks import whole
from oversquash.riemannian.series import dot

Size = int | tuple[int, ...]  # geoopt takes a shape as several numbers, or as one tuple


class Space(geoopt.Manifold):
    """A Riemannian manifold with a pole, an orthonormal frame, and exact ``exp`` and ``log``.

    A point is a row of ``size`` coordinates. A tangent vector is a row of ``dim`` components in the frame at
    its base point, so its ordinary length is its Riemannian length. Curvature is always signed.

    A space is also a ``geoopt.Manifold``, whose methods (``expmap``, ``logmap``, ``inner``, …) take tangent
    vectors in coordinates. So ``geoopt.ManifoldParameter`` and geoopt's optimisers work with it.
    """

    dim: int
    size: int
    name: str
    ndim = 1
    reversible = False

    def __init__(self, dim: int, size: int | None = None) -> None:
        super().__init__()
        self.dim = whole(dim, "A space's dimension", 1)
        self.size = self.dim if size is None else whole(size, "A point's number of coordinates", 1)
        self.name = type(self).__name__

    @property
    @abstractmethod
    def curvature_bounds(self) -> tuple[float, float]:
        """The least and the greatest sectional curvature, k and K."""

    @property
    def injectivity_radius(self) -> float:
        """The length below which ``log`` undoes ``exp``, in every direction and from every point."""
        return math.inf

    @abstractmethod
    def exp(self, v: Tensor, at: Tensor | None = None) -> Tensor:
        """Walk from a point (by default the pole) along the geodesic with velocity ``v``, for unit time.

        Raises
        ------
        ValueError
            If the walk passes the injectivity radius, or ends too far out for the floating-point type.
        """

    @abstractmethod
    def log(self, x: Tensor, at: Tensor | None = None) -> Tensor:
        """Return the velocity of the shortest geodesic from a point (by default the pole) to ``x``."""

    @abstractmethod
    def from_frame(self, v: Tensor, at: Tensor) -> Tensor:
        """Turn a tangent vector's components in the frame into a rate of change of the coordinates."""

    @abstractmethod
    def to_frame(self, u: Tensor, at: Tensor) -> Tensor:
        """Undo :meth:`from_frame`."""

    def shorten(self, v: Tensor) -> Tensor:
        """Project tangent vectors onto a convex set that is safe, which never stretches a difference.

        One such step from the pole and another from there stay inside the injectivity radius, and within
        the range of 32-bit floats.
        """
        return v

    def squared_dist(self, x: Tensor, y: Tensor) -> Tensor:
        """Return squared geodesic distances. Unlike distances, they are smooth where ``x == y``."""
        return self.log(y, x).square().sum(-1)

    def squared_dist_of_pairs(self, points: Tensor, pairs: Tensor) -> Tensor:
        """Return the squared distances of the pairs of ``points`` that the columns of ``pairs`` name."""
        return self.squared_dist(points.index_select(0, pairs[0]), points.index_select(0, pairs[1]))

    def dist(self, x: Tensor, y: Tensor, *, keepdim: bool = False) -> Tensor:
        """Return geodesic distances."""
        squared = self.squared_dist(x, y)
        lengths = squared.clamp_min(torch.finfo(squared.dtype).tiny).sqrt() * (squared > 0)
        return lengths.unsqueeze(-1) if keepdim else lengths

    def pole(self, dtype: torch.dtype | None = None) -> Tensor:
        """Return the point from which ``exp`` and ``log`` start by default."""
        return self.exp(torch.zeros(self.dim, dtype=dtype, device=self.device))

    def _check(self, rows: Tensor, width: int, what: str) -> None:
        if rows.shape[-1:] != (width,) or not rows.is_floating_point():
            found = f"{rows.dtype} of shape {tuple(rows.shape)}"
            raise ValueError(f"A {what} of {self} is a row of {width} floats, but these are {found}.")

    def __repr__(self) -> str:
        return f"{self.name}({self.extra_repr()})"

    def extra_repr(self) -> str:
        return str(self.dim)

    # geoopt's interface, in terms of ours.

    def expmap(self, x: Tensor, u: Tensor) -> Tensor:
        return self.exp(self.to_frame(u, x), x)

    retr = expmap

    def logmap(self, x: Tensor, y: Tensor) -> Tensor:
        return self.from_frame(self.log(y, x), x)

    def inner(self, x: Tensor, u: Tensor, v: Tensor | None = None, *, keepdim: bool = False) -> Tensor:
        products = dot(self.to_frame(u, x), self.to_frame(u if v is None else v, x))
        return products if keepdim else products.squeeze(-1)

    def transp(self, x: Tensor, y: Tensor, v: Tensor) -> Tensor:
        return self.from_frame(self.to_frame(v, x), y)

    def proju(self, x: Tensor, u: Tensor) -> Tensor:
        return self.transp(x, x, u)

    def projx(self, x: Tensor) -> Tensor:
        return x  # unless a space says otherwise, every row is a point

    def origin(
        self, *size: Size, dtype: torch.dtype | None = None, device: Device = None, seed: int | None = None
    ) -> Tensor:
        return self._points(torch.zeros, size, dtype, device)

    def random(self, *size: Size, dtype: torch.dtype | None = None, device: Device = None) -> Tensor:
        return self._points(torch.randn, size, dtype, device)

    def _points(
        self, draw: Callable[..., Tensor], size: tuple[Size, ...], dtype: torch.dtype | None, device: Device
    ) -> Tensor:
        """Return points of this shape, reached from the pole by steps that ``draw`` makes."""
        shape = geoopt.utils.size2shape(*size)
        self._assert_check_shape(shape, "size")
        v = draw((*shape[:-1], self.dim), dtype=dtype or self.dtype, device=device or self.device)
        return geoopt.ManifoldTensor(self.exp(self.shorten(v / self.dim**0.5)).detach(), manifold=self)

    def _check_shape(self, shape: tuple[int, ...], name: str) -> tuple[bool, str | None]:
        if tuple(shape[-1:]) == (self.size,):
            return True, None
        return False, f"the last axis of {name} must have the {self.size} coordinates of {self}"

    def egrad2rgrad(self, x: Tensor, u: Tensor) -> Tensor:
        frame = self.from_frame(torch.eye(self.dim, dtype=x.dtype, device=x.device), x.unsqueeze(-2))
        return self.from_frame((frame * u.unsqueeze(-2)).sum(-1), x)

    def _check_point_on_manifold(
        self, x: Tensor, *, atol: float = 1e-5, rtol: float = 1e-5
    ) -> tuple[bool, str | None]:
        if x.isfinite().all() and torch.allclose(self.projx(x), x, rtol, atol):
            return True, None
        return False, f"the point is not on {self}"

    def _check_vector_on_tangent(
        self, x: Tensor, u: Tensor, *, atol: float = 1e-5, rtol: float = 1e-5
    ) -> tuple[bool, str | None]:
        if torch.allclose(self.proju(x, u), u, rtol, atol):
            return True, None
        return False, f"the vector is not tangent to {self}"


class Euclidean(Space):
    """Flat space, where ``exp`` adds and ``log`` subtracts."""

    curvature_bounds = (0.0, 0.0)

    def exp(self, v: Tensor, at: Tensor | None = None) -> Tensor:
        self._check(v, self.dim, "tangent vector")
        return v if at is None else at + v

    def log(self, x: Tensor, at: Tensor | None = None) -> Tensor:
        self._check(x, self.size, "point")
        return x if at is None else x - at

    def from_frame(self, v: Tensor, at: Tensor) -> Tensor:
        return torch.broadcast_tensors(v, at)[0]

    def to_frame(self, u: Tensor, at: Tensor) -> Tensor:
        return self.from_frame(u, at)


class Product(Space):
    """Several spaces side by side: coordinates are joined, and squared distances add.

    A plane with one direction in each of two factors is flat, so k ≤ 0 ≤ K.

    Examples
    --------
    >>> from oversquash.riemannian import Poincare, Sphere
    >>> Product(Poincare(2, -4.0), Sphere(2)).curvature_bounds
    (-4.0, 1.0)
    """

    def __init__(self, *factors: Space) -> None:
        if len(factors) < 2 or not all(isinstance(factor, Space) for factor in factors):
            raise ValueError("A product takes two or more spaces, as in Product(Poincare(2), Sphere(2)).")
        self.dims, self.sizes = [factor.dim for factor in factors], [factor.size for factor in factors]
        super().__init__(sum(self.dims), sum(self.sizes))
        self.factors = cast(Sequence[Space], torch.nn.ModuleList(factors))

    @property
    def curvature_bounds(self) -> tuple[float, float]:
        bounds = [0.0, *(bound for factor in self.factors for bound in factor.curvature_bounds)]
        return min(bounds), max(bounds)

    @property
    def injectivity_radius(self) -> float:
        return min(factor.injectivity_radius for factor in self.factors)

    def _each(self, method: str, rows: Tensor, widths: list[int], at: Tensor | None) -> list[Tensor]:
        """Call a method of each factor on its own columns of the rows, and of the base points if given."""
        self._check(rows, sum(widths), "tangent vector" if widths is self.dims else "point")
        arguments = [rows.split(widths, -1)]
        if at is not None:
            arguments.append(at.split(self.sizes, -1))
        return [getattr(factor, method)(*own) for factor, *own in zip(self.factors, *arguments, strict=True)]

    def exp(self, v: Tensor, at: Tensor | None = None) -> Tensor:
        return torch.cat(self._each("exp", v, self.dims, at), -1)

    def log(self, x: Tensor, at: Tensor | None = None) -> Tensor:
        return torch.cat(self._each("log", x, self.sizes, at), -1)

    def from_frame(self, v: Tensor, at: Tensor) -> Tensor:
        return torch.cat(self._each("from_frame", v, self.dims, at), -1)

    def to_frame(self, u: Tensor, at: Tensor) -> Tensor:
        return torch.cat(self._each("to_frame", u, self.sizes, at), -1)

    def shorten(self, v: Tensor) -> Tensor:
        return torch.cat(self._each("shorten", v, self.dims, None), -1)

    def projx(self, x: Tensor) -> Tensor:
        return torch.cat(self._each("projx", x, self.sizes, None), -1)

    def squared_dist(self, x: Tensor, y: Tensor) -> Tensor:
        return torch.stack(self._each("squared_dist", x, self.sizes, y)).sum(0)

    def extra_repr(self) -> str:
        return ", ".join(map(repr, self.factors))
