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

    Parameters
    ----------
    dim : int
        The dimension.
    size : int, optional
        The number of a point's coordinates, if it is not ``dim``.

    See Also
    --------
    Euclidean, Poincare, Lorentz, Sphere, Stereographic, Warped, Product : The spaces.
    as_space : Converts one of geoopt's manifolds.

    Notes
    -----
    A subclass gives ``curvature_bounds``, ``exp``, ``log``, ``from_frame`` and ``to_frame``. Chapter
    :doc:`10 </book/10-geometry>` teaches the geometry.

    Examples
    --------
    In every space, ``exp`` walks as far as its vector is long, and ``log`` undoes it.

    >>> import torch
    >>> from oversquash.riemannian import Euclidean, Poincare, Sphere
    >>> v = torch.tensor([0.3, 0.4])
    >>> for space in (Euclidean(2), Poincare(2), Sphere(2)):
    ...     x = space.exp(v)
    ...     print(space.name, space.dist(space.pole(), x), space.log(x))
    Euclidean tensor(0.5000) tensor([0.3000, 0.4000])
    Poincare tensor(0.5000) tensor([0.3000, 0.4000])
    Sphere tensor(0.5000) tensor([0.3000, 0.4000])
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
        """Walk along the geodesic with a given velocity, for unit time.

        Parameters
        ----------
        v : torch.Tensor
            Tangent vectors, in the frame at their base points.
        at : torch.Tensor, optional
            The base points. The default is the pole.

        Returns
        -------
        torch.Tensor
            The points at which the walks end.

        Raises
        ------
        ValueError
            If the walk passes the injectivity radius, or ends too far out for the floating-point type.
        """

    @abstractmethod
    def log(self, x: Tensor, at: Tensor | None = None) -> Tensor:
        """Find the velocity of the shortest geodesic to a point.

        Parameters
        ----------
        x : torch.Tensor
            The points to reach.
        at : torch.Tensor, optional
            The base points. The default is the pole.

        Returns
        -------
        torch.Tensor
            Tangent vectors in the frame at the base points, each as long as the distance.
        """

    @abstractmethod
    def from_frame(self, v: Tensor, at: Tensor) -> Tensor:
        """Turn a tangent vector's components in the frame into a rate of change of the coordinates.

        Parameters
        ----------
        v : torch.Tensor
            Tangent vectors, as rows of ``dim`` components.
        at : torch.Tensor
            Their base points.

        Returns
        -------
        torch.Tensor
            The same vectors, as rows of ``size`` coordinates.
        """

    @abstractmethod
    def to_frame(self, u: Tensor, at: Tensor) -> Tensor:
        """Turn a rate of change of the coordinates into a tangent vector's components in the frame.

        Parameters
        ----------
        u : torch.Tensor
            Tangent vectors, as rows of ``size`` coordinates.
        at : torch.Tensor
            Their base points.

        Returns
        -------
        torch.Tensor
            The same vectors, as rows of ``dim`` components.
        """

    def shorten(self, v: Tensor) -> Tensor:
        """Project tangent vectors onto a convex set that is safe, which never stretches a difference.

        One such step from the pole and another from there stay inside the injectivity radius, and within
        the range of 32-bit floats.

        Parameters
        ----------
        v : torch.Tensor
            Tangent vectors, in the frame.

        Returns
        -------
        torch.Tensor
            The same vectors, cut short where they were too long.
        """
        return v

    def squared_dist(self, x: Tensor, y: Tensor) -> Tensor:
        """Return squared geodesic distances, which unlike distances are smooth where ``x == y``.

        Parameters
        ----------
        x, y : torch.Tensor
            Points, whose leading axes are broadcast.

        Returns
        -------
        torch.Tensor
            One number for each pair of points.
        """
        return self.log(y, x).square().sum(-1)

    def squared_dist_of_pairs(self, points: Tensor, pairs: Tensor) -> Tensor:
        """Return the squared distances of chosen pairs among some points.

        Parameters
        ----------
        points : torch.Tensor
            One row for each point.
        pairs : torch.Tensor
            Of shape ``(2, pairs)``, like an ``edge_index``.

        Returns
        -------
        torch.Tensor
            One number for each column of ``pairs``.
        """
        return self.squared_dist(points.index_select(0, pairs[0]), points.index_select(0, pairs[1]))

    def dist(self, x: Tensor, y: Tensor, *, keepdim: bool = False) -> Tensor:
        """Return geodesic distances.

        Parameters
        ----------
        x, y : torch.Tensor
            Points, whose leading axes are broadcast.
        keepdim : bool, default False
            Whether to keep a last axis of length 1.

        Returns
        -------
        torch.Tensor
            One number for each pair of points.
        """
        squared = self.squared_dist(x, y)
        lengths = squared.clamp_min(torch.finfo(squared.dtype).tiny).sqrt() * (squared > 0)
        return lengths.unsqueeze(-1) if keepdim else lengths

    def pole(self, dtype: torch.dtype | None = None) -> Tensor:
        """Return the point from which ``exp`` and ``log`` start by default.

        Parameters
        ----------
        dtype : torch.dtype, optional
            The type of the result.

        Returns
        -------
        torch.Tensor
            One row of ``size`` coordinates.
        """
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
        """Do as :meth:`exp` does, with geoopt's arguments.

        Parameters
        ----------
        x, u : torch.Tensor
            Base points, and tangent vectors there in coordinates.

        Returns
        -------
        torch.Tensor
            The points at which the walks end.
        """
        return self.exp(self.to_frame(u, x), x)

    retr = expmap

    def logmap(self, x: Tensor, y: Tensor) -> Tensor:
        """Do as :meth:`log` does, with geoopt's arguments.

        Parameters
        ----------
        x, y : torch.Tensor
            Base points, and the points to reach.

        Returns
        -------
        torch.Tensor
            Tangent vectors at ``x``, in coordinates.
        """
        return self.from_frame(self.log(y, x), x)

    def inner(self, x: Tensor, u: Tensor, v: Tensor | None = None, *, keepdim: bool = False) -> Tensor:
        """Return the Riemannian inner products of tangent vectors in coordinates.

        Parameters
        ----------
        x, u : torch.Tensor
            Base points, and tangent vectors there.
        v : torch.Tensor, optional
            Other tangent vectors. The default is ``u``.
        keepdim : bool, default False
            Whether to keep a last axis of length 1.

        Returns
        -------
        torch.Tensor
            One number for each pair of vectors.
        """
        products = dot(self.to_frame(u, x), self.to_frame(u if v is None else v, x))
        return products if keepdim else products.squeeze(-1)

    def transp(self, x: Tensor, y: Tensor, v: Tensor) -> Tensor:
        """Move tangent vectors to other points, keeping their components in the frame.

        That keeps lengths and angles, but is not in general parallel transport.

        Parameters
        ----------
        x, y : torch.Tensor
            The old and the new base points.
        v : torch.Tensor
            Tangent vectors at ``x``, in coordinates.

        Returns
        -------
        torch.Tensor
            Tangent vectors at ``y``, in coordinates.
        """
        return self.from_frame(self.to_frame(v, x), y)

    def proju(self, x: Tensor, u: Tensor) -> Tensor:
        """Make vectors tangent to the space, leaving alone those that are.

        Parameters
        ----------
        x, u : torch.Tensor
            Base points, and rows of ``size`` coordinates.

        Returns
        -------
        torch.Tensor
            Tangent vectors at ``x``, in coordinates.
        """
        return self.transp(x, x, u)

    def projx(self, x: Tensor) -> Tensor:
        """Move rows of coordinates onto the space, leaving alone those that are on it.

        Parameters
        ----------
        x : torch.Tensor
            Rows of ``size`` coordinates.

        Returns
        -------
        torch.Tensor
            Points of the space.
        """
        return x  # unless a space says otherwise, every row is a point

    def origin(
        self, *size: Size, dtype: torch.dtype | None = None, device: Device = None, seed: int | None = None
    ) -> Tensor:
        """Return copies of the pole.

        Parameters
        ----------
        *size : int or tuple of int
            The shape of the result, whose last axis has the space's ``size``.
        dtype : torch.dtype, optional
            The type of the result.
        device : torch.device, optional
            Where to put it.
        seed : int, optional
            Part of geoopt's interface, and not used.

        Returns
        -------
        geoopt.ManifoldTensor
            The points.
        """
        return self._points(torch.zeros, size, dtype, device)

    def random(self, *size: Size, dtype: torch.dtype | None = None, device: Device = None) -> Tensor:
        """Draw points about one unit from the pole, by normal steps from PyTorch's global generator.

        Parameters
        ----------
        *size : int or tuple of int
            The shape of the result, whose last axis has the space's ``size``.
        dtype : torch.dtype, optional
            The type of the result.
        device : torch.device, optional
            Where to put it.

        Returns
        -------
        geoopt.ManifoldTensor
            The points.
        """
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
        """Turn the gradient by the coordinates into the Riemannian gradient.

        Parameters
        ----------
        x, u : torch.Tensor
            Points, and a function's gradients there, as autograd gives them.

        Returns
        -------
        torch.Tensor
            Tangent vectors at ``x``, in coordinates.
        """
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
    """Flat space, where ``exp`` adds and ``log`` subtracts.

    Parameters
    ----------
    dim : int
        The dimension.

    See Also
    --------
    Space : What every space offers.

    Notes
    -----
    Chapter :doc:`10 </book/10-geometry>` starts from flat space.

    Examples
    --------
    >>> import torch
    >>> from oversquash.riemannian import Euclidean
    >>> plane = Euclidean(2)
    >>> plane.exp(torch.tensor([3.0, 4.0]), at=torch.tensor([1.0, 1.0]))
    tensor([4., 5.])
    """

    curvature_bounds = (0.0, 0.0)

    def __init__(self, dim: int) -> None:
        super().__init__(dim)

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

    Parameters
    ----------
    *factors : Space
        Two or more spaces.

    See Also
    --------
    Space : What every space offers.
    oversquash.diagnostics.curvature_range : Suggests the factors' curvatures for a graph.

    Notes
    -----
    Chapter :doc:`10 </book/10-geometry>` introduces products, and chapter
    :doc:`11 </book/11-riemannian-bound>` bounds a network on one.

    Examples
    --------
    >>> from oversquash.riemannian import Poincare, Product, Sphere
    >>> space = Product(Poincare(2, -4.0), Sphere(2))
    >>> space.curvature_bounds
    (-4.0, 1.0)
    >>> space.dim, space.size
    (4, 5)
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
