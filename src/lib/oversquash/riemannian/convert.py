"""From geoopt's manifolds, whose parameters mean different things, to spaces with one signed curvature."""

import geoopt

from oversquash.riemannian.constant import Lorentz, Sphere, Stereographic
from oversquash.riemannian.space import Euclidean, Product, Space


def as_space(manifold: geoopt.Manifold, dim: int | None = None) -> Space:
    """Return the space with the coordinates and the curvature of a geoopt manifold.

    geoopt's own maps have wrong derivatives at the origin and clip long vectors silently, so they are not
    used. A learnable curvature becomes a parameter of the new space.

    Parameters
    ----------
    manifold : geoopt.Manifold
        One of geoopt's ``Euclidean``, ``Stereographic``, ``PoincareBall``, ``SphereProjection``, ``Lorentz``
        and ``Sphere``, or a ``ProductManifold`` of them. A :class:`Space` is returned as it is.
    dim : int, optional
        The dimension, which geoopt's manifolds do not know, except for products.

    Returns
    -------
    Space
        Its points are those of the manifold.

    Raises
    ------
    TypeError
        If this is not a manifold.
    ValueError
        If ``dim`` is needed and missing, or no space matches, as for a ``Lorentz`` that learns its curvature.

    See Also
    --------
    Space : What every space offers.

    Notes
    -----
    Chapter :doc:`10 </book/10-geometry>` introduces the spaces, each with one signed curvature.

    Examples
    --------
    The same number means two different curvatures in geoopt.

    >>> import geoopt
    >>> from oversquash.riemannian import as_space
    >>> as_space(geoopt.Lorentz(k=4.0), 2)
    Lorentz(2, curvature=-0.25)
    >>> as_space(geoopt.PoincareBall(c=4.0), 2)
    Stereographic(2, curvature=-4)
    """
    if isinstance(manifold, Space):
        return manifold
    if isinstance(manifold, geoopt.ProductManifold):
        spaces = []
        for factor, shape in zip(manifold.manifolds, manifold.shapes, strict=True):
            has_extra_coordinate = isinstance(factor, geoopt.Lorentz | geoopt.Sphere)
            spaces.append(as_space(factor, shape[-1] - 1 if has_extra_coordinate else shape[-1]))
        return Product(*spaces)
    if not isinstance(manifold, geoopt.Manifold):
        raise TypeError(f"Expected a space such as Poincare(16), not {manifold!r}.")
    if dim is None:
        raise ValueError("A geoopt manifold does not know its dimension. Pass as_space(manifold, dim).")
    learn = any(parameter.requires_grad for parameter in manifold.parameters())
    if isinstance(manifold, geoopt.Stereographic):
        return Stereographic(dim, manifold.k.item(), learn=learn)
    if isinstance(manifold, geoopt.Lorentz) and not learn:
        return Lorentz(dim, -1 / manifold.k.item())
    if isinstance(manifold, geoopt.Sphere) and manifold.projector is None:
        return Sphere(dim)
    if isinstance(manifold, geoopt.Euclidean):
        return Euclidean(dim)
    raise ValueError(
        f"No space matches this {manifold}. To learn a curvature, use Stereographic(learn=True)."
    )
