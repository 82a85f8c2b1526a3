"""A space whose curvature varies from point to point, and whose geodesics still have a closed form."""

import torch
from torch import Tensor

from oversquash.riemannian.constant import HYPERBOLIC_STEP, require_sign
from oversquash.riemannian.series import arcsinc, dot, shrinkage, sinc
from oversquash.riemannian.space import Space


class Warped(Space):
    """Rotationally symmetric, with the curvature κ < 0 at the pole, fading to 0 far from it.

    The metric is n(x) ‖dx‖², with n(x) = 1 + a‖x‖² and a = −κ/2. A plane that holds the radial direction has
    the curvature κ/n³, and one across it has κ(3n − 1)/(2n³). So k = κ and K = 0, and any two points have one
    geodesic between them.

    Parameters
    ----------
    dim : int
        The dimension.
    curvature : float, default -1.0
        The sectional curvature κ < 0 at the pole.

    See Also
    --------
    Poincare : Has the curvature κ everywhere.
    Product : Another space with more than one curvature.

    Notes
    -----
    With the time τ given by dτ = ds/n, a geodesic obeys x″ = ax and ‖x′‖² = n. So it is x = p cosh σ + W
    sinh(σ)/σ, where σ = τ√a and W = τ x′(0). For ``log``, cosh σ solves a quadratic equation. For ``exp``,
    Newton's method finds the time at which the length is ‖v‖.

    Chapter :doc:`10 </book/10-geometry>` shows what happens when the curvature is not one number.

    Examples
    --------
    >>> import torch
    >>> from oversquash.riemannian import Warped
    >>> points = torch.tensor([[0.0, 0.0], [1.0, 0.0], [2.0, 0.0]])
    >>> Warped(2).curvature_at(points)
    tensor([-1.0000, -0.2963, -0.0370])
    """

    def __init__(self, dim: int, curvature: float = -1.0) -> None:
        require_sign(curvature, -1, "the warped space at its pole")
        super().__init__(dim)
        self.curvature, self.a = float(curvature), -curvature / 2

    @property
    def curvature_bounds(self) -> tuple[float, float]:
        return self.curvature, 0.0

    def _metric(self, x: Tensor) -> Tensor:
        return 1 + self.a * dot(x, x)

    def curvature_at(self, x: Tensor) -> Tensor:
        """Return the sectional curvature of the planes that hold the radial direction.

        Parameters
        ----------
        x : torch.Tensor
            Points of the space.

        Returns
        -------
        torch.Tensor
            One number for each point.
        """
        return self.curvature / self._metric(x).squeeze(-1) ** 3

    def _arc(self, n: Tensor, outward: Tensor, sigma_squared: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Return cosh σ, sinh(σ)/σ and length/τ, from n(p) and p·W."""
        sinhc = sinc(-sigma_squared, False)
        cosh = (1 + sigma_squared * sinhc**2).sqrt()
        return cosh, sinhc, 0.5 + (n - 0.5) * sinhc * cosh + self.a * outward * sinhc**2

    def exp(self, v: Tensor, at: Tensor | None = None) -> Tensor:
        self._check(v, self.dim, "tangent vector")
        p = v.new_zeros(self.dim) if at is None else at
        n, squared = self._metric(p), dot(v, v)
        outward = n.sqrt() * dot(p, v)

        def newton(theta: Tensor) -> tuple[Tensor, Tensor]:
            """For the time τ = θ‖v‖, return length/‖v‖, and a better θ by Newton's rule on its logarithm."""
            cosh, sinhc, pace = self._arc(n, theta * outward, self.a * squared * theta**2)
            reach = theta * sinhc
            slope = 1 + (n - 1) * cosh**2 + self.a * reach * (2 * cosh * outward + n * squared * reach)
            share = theta * pace
            return share, theta - share.log() * share / slope

        with torch.no_grad():
            low, high = torch.zeros_like(outward), torch.ones_like(outward)
            theta = high / (n + self.a * squared / 3).sqrt() / n.sqrt()
            for _ in range(200):
                share, better = newton(theta)
                if not ((share - 1).abs() > torch.finfo(v.dtype).eps ** 0.5).any():
                    break
                low, high = torch.where(share < 1, theta, low), torch.where(share < 1, high, theta)
                theta = torch.where((low <= better) & (better <= high), better, (low + high) / 2)
        # One more step from the root doubles its digits, and has the root's own derivative.
        theta = newton(theta)[1]
        cosh, sinhc, _ = self._arc(n, outward, self.a * squared * theta**2)
        return p * cosh + v * (n.sqrt() * theta * sinhc)

    def log(self, x: Tensor, at: Tensor | None = None) -> Tensor:
        self._check(x, self.size, "point")
        p = x.new_zeros(self.dim) if at is None else at
        n, step = self._metric(p), x - p
        middle, gap = 1 + self.a * dot(p, x), self.a * dot(step, step)
        excess = gap / (middle + (middle**2 + gap).sqrt())  # cosh σ − 1
        sigma_squared = 2 * excess * arcsinc(-excess / 2, False) ** 2
        start = (step - excess * p) / sinc(-sigma_squared, False)
        return start * (self._arc(n, dot(p, start), sigma_squared)[2] * n.rsqrt())

    def from_frame(self, v: Tensor, at: Tensor) -> Tensor:
        return v * self._metric(at).rsqrt()

    def to_frame(self, u: Tensor, at: Tensor) -> Tensor:
        return u * self._metric(at).sqrt()

    def shorten(self, v: Tensor) -> Tensor:
        return v * shrinkage(-self.curvature / HYPERBOLIC_STEP**2 * dot(v, v))

    def extra_repr(self) -> str:
        return f"{self.dim}, curvature={self.curvature:.4g}"
