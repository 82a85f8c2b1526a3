"""One contract for every space, and then what is particular to each."""

import math

import geoopt
import numpy as np
import pytest
import torch
from scipy.integrate import solve_ivp
from torch.autograd.functional import jacobian
from torch.testing import assert_close

from oversquash.riemannian import (
    Euclidean,
    Lorentz,
    Poincare,
    Product,
    Sphere,
    Stereographic,
    Warped,
    as_space,
    sn,
)

SPACES = [
    Euclidean(3),
    Poincare(3),
    Poincare(3, -4.0, learn=True),
    Stereographic(3, 0.0, learn=True),
    Stereographic(3, 1e-7),
    Stereographic(3, 0.5),
    Lorentz(3, -0.25),
    Sphere(3, 2.0),
    Warped(3, -1.5),
    Product(Lorentz(2), Sphere(2)),
    Product(Euclidean(1), Product(Warped(2), Poincare(2))),
]


@pytest.fixture(params=SPACES, ids=repr)
def space(request):
    torch.manual_seed(0)
    return request.param


def vectors(space, count=40, scale=1.0, dtype=torch.float64):
    """Safe tangent vectors of lengths over six orders of magnitude, the first of them zero."""
    lengths = scale * torch.cat([torch.zeros(1), torch.logspace(-6, 0, count - 1).pow(0.5)])
    lengths[1:2] = 1e-6
    return space.shorten((lengths[:, None] * torch.randn(count, space.dim)).to(dtype)).detach()


def points(space, count=40, **options):
    return space.exp(vectors(space, count, **options)[torch.randperm(count)]).detach()


class TestContract:
    @pytest.mark.parametrize(("dtype", "atol"), [(torch.float32, 2e-3), (torch.float64, 1e-9)])
    def test_log_undoes_exp_and_length_is_distance(self, space, dtype, atol):
        v = vectors(space, dtype=dtype)
        for p in (None, points(space, dtype=dtype)):
            x, start = space.exp(v, p), space.pole(dtype) if p is None else p
            assert x.dtype == dtype and x.shape == (40, space.size)
            assert_close(space.log(x, p), v, atol=atol, rtol=0)
            assert_close(space.dist(x, start), v.norm(dim=-1), atol=atol, rtol=0)

    def test_distance_is_a_metric_that_geodesics_attain(self, space):
        x, y, z = (points(space) for _ in range(3))
        assert_close(space.dist(x, y), space.dist(y, x))
        assert (space.dist(x, z) <= space.dist(x, y) + space.dist(y, z) + 1e-12).all()
        assert_close(space.dist(space.exp(0.3 * space.log(y, x), x), y), 0.7 * space.dist(x, y))
        pairs = torch.randint(40, (2, 50))
        assert_close(space.squared_dist_of_pairs(x, pairs), space.dist(*x[pairs]) ** 2)

    @pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
    def test_derivatives_at_the_zero_vector_are_the_frame(self, space, dtype):
        zero, identity = torch.zeros(space.dim, dtype=dtype), torch.eye(space.dim, dtype=dtype)
        assert_close(jacobian(lambda v: space.log(space.exp(v)), zero), identity)
        p = space.exp(zero + 0.3).detach()
        assert_close(jacobian(lambda v: space.exp(v, p), zero).T, space.from_frame(identity, p))
        assert_close(space.to_frame(space.from_frame(identity, p), p), identity)

    def test_derivatives_match_finite_differences(self, space):
        def maps(u, v):
            p = space.exp(u)
            return space.exp(v, p), space.log(space.exp(v), p), space.squared_dist(p, space.exp(v))

        u, v = (vectors(space, 4, 0.5).requires_grad_() for _ in range(2))
        assert torch.autograd.gradcheck(maps, (u, v), fast_mode=True)

    def test_very_long_vectors_are_shortened_to_safety(self, space):
        u, v = (1e4 * torch.randn(40, space.dim, requires_grad=True) for _ in range(2))
        x = space.exp(space.shorten(v), space.exp(space.shorten(u)))
        assert space.shorten(v).norm(dim=-1).max() < math.inf and x.isfinite().all()
        assert all(g.isfinite().all() for g in torch.autograd.grad(space.log(x).sum(), (u, v)))
        assert ((space.shorten(u) - space.shorten(v)).norm(dim=-1) <= 1.0001 * (u - v).norm(dim=-1)).all()

    def test_geodesics_spread_as_the_curvature_bounds_allow(self, space):
        k, K = space.curvature_bounds
        for v, p in zip(vectors(space, 8, 0.7)[2:], points(space, 6), strict=True):
            r, x = v.norm().item(), space.exp(v, p)
            stretches = torch.linalg.svdvals(space.to_frame(jacobian(lambda v, p=p: space.exp(v, p), v).T, x))
            most, least = max(1, sn(k, r) / r), min(1, sn(K, r) / r)
            assert least - 1e-9 <= stretches.min() <= stretches.max() <= most + 1e-9
            if k == K:
                assert [stretches.min().item(), stretches.max().item()] == pytest.approx([least, most])

    @pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
    def test_it_keeps_geoopts_contract(self, space, dtype):
        torch.manual_seed(0)
        anywhere = torch.cat([5 * torch.randn(20, space.size), torch.zeros(1, space.size)]).to(dtype)
        drawn, origin = space.random(4, space.size, dtype=dtype), space.origin((2, space.size), dtype=dtype)
        for points in (space.projx(anywhere), drawn, origin):
            assert space.check_point_on_manifold(points, explain=True) == (True, None)
            assert_close(space.projx(points), points)
        assert space.check_point_on_manifold(anywhere) == torch.equal(space.projx(anywhere), anywhere)
        assert not space.check_point_on_manifold(anywhere * torch.nan)
        assert not space.check_point_on_manifold(anywhere[:, 1:])
        assert (drawn.shape, drawn.dtype, drawn.manifold) == ((4, space.size), dtype, space)
        assert space.dist(drawn[0], drawn[1]) > 0
        assert_close(origin, space.pole(dtype).expand(2, -1))
        with pytest.raises(ValueError, match="coordinates"):
            space.random(4, space.size + 1)

    def test_geoopt_can_optimise_on_it(self, space):
        goal = space.exp(torch.full((space.dim,), 0.3).double()).detach()
        point = geoopt.ManifoldParameter(space.pole(torch.float64).detach(), manifold=space)
        optimiser = geoopt.optim.RiemannianSGD([point], lr=0.5)
        space.squared_dist(point, goal).backward()  # the gradient is −2 log(goal), so one step arrives
        optimiser.step()
        assert_close(point.data, goal)
        assert space.check_point_on_manifold(point)
        assert space.check_vector_on_tangent(goal, space.logmap(goal, space.pole(torch.float64)))

    def test_rows_of_the_wrong_width_are_refused(self, space):
        for method in (space.exp, space.log):
            with pytest.raises(ValueError, match="is a row of"):
                method(torch.zeros(2, 9))


@pytest.mark.parametrize(
    "manifold",
    [
        geoopt.PoincareBall(c=4.0),
        geoopt.SphereProjection(k=0.5),
        geoopt.Lorentz(k=4.0),
        geoopt.Sphere(),
        geoopt.ProductManifold((geoopt.Sphere(), 3), (geoopt.PoincareBall(), 2)),
    ],
    ids=lambda manifold: type(manifold).__name__,
)
def test_a_converted_manifold_has_geoopts_values_away_from_its_traps(manifold):
    torch.manual_seed(0)
    space = as_space(manifold, 3)
    x, y = (space.exp(space.shorten(0.5 * torch.randn(20, space.dim).double())) for _ in range(2))
    u = space.logmap(x, y)
    assert_close(u, manifold.logmap(x, y), atol=1e-5, rtol=0)
    assert_close(space.expmap(x, u / 2), manifold.expmap(x, u / 2), atol=1e-5, rtol=0)
    assert_close(*(each.inner(x, u, keepdim=True) for each in (space, manifold)), atol=1e-5, rtol=0)


@pytest.mark.parametrize("curvature", [-0.25, -1.0, -4.0])
def test_one_curvature_gives_the_ball_and_the_hyperboloid_equal_distances(curvature):
    u, v = torch.randn(2, 30, 3, generator=torch.Generator().manual_seed(0)).double()
    ball, sheet = Poincare(3, curvature), Lorentz(3, curvature)
    x, y = sheet.exp(u), sheet.exp(v)
    cosh = -curvature * (x[:, 0] * y[:, 0] - (x[:, 1:] * y[:, 1:]).sum(-1))
    for distances in (ball.dist(ball.exp(u), ball.exp(v)), sheet.dist(x, y)):
        assert_close(distances, cosh.acosh() / math.sqrt(-curvature))


def test_a_learned_curvature_crosses_zero():
    space, (u, v) = Stereographic(2, -0.5, learn=True), torch.eye(2)
    wanted, optimiser = math.acos(math.cos(1) ** 2), torch.optim.SGD(space.parameters(), lr=5.0)
    for _ in range(100):
        optimiser.zero_grad()
        (space.dist(space.exp(u), space.exp(v)) - wanted).square().backward()
        optimiser.step()
    assert space.curvature_bounds[0] == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Poincare(2).exp(torch.tensor([40.0, 0])), "only to a distance 12.7"),
        (lambda: Lorentz(2).exp(torch.tensor([40.0, 0]).double()), "only to a distance 32.8"),
        (lambda: Sphere(2).exp(torch.tensor([3.2, 0])), "injectivity radius"),
        (lambda: Poincare(2).log(torch.tensor([1.5, 0])), "ball of radius 1"),
        (lambda: Sphere(1).log(torch.tensor([-1.0, 0])), "must exceed -1"),
        (lambda: Poincare(2, 1.0), "signed"),
        (lambda: Sphere(2, -1.0), "signed"),
        (lambda: Euclidean(0), "whole number, 1 or more"),
        (lambda: Product(Sphere(2)), "two or more"),
        (lambda: as_space(geoopt.PoincareBall()), "dimension"),
        (lambda: as_space(geoopt.Stiefel(), 3), "No space matches"),
    ],
)
def test_a_limit_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize("seed", range(6))
def test_warped_geodesics_agree_with_a_solver_of_the_geodesic_equation(seed):
    space, rng = Warped(3, -1.5), np.random.default_rng(seed)
    p, v = torch.tensor(rng.normal(size=(2, 3)) * [[2], [1 + 4 * seed]])

    def motion(_, state):
        x, u = np.split(state, 2)
        slope = 0.75 * x / (1 + 0.75 * x @ x)  # of the logarithm of the factor by which lengths are scaled
        return np.concatenate([u, (u @ u) * slope - 2 * (slope @ u) * u])

    start = np.concatenate([p, space.from_frame(v, p)])
    end = torch.tensor(solve_ivp(motion, (0, 1), start, rtol=1e-11, atol=1e-12).y[:3, -1])
    assert_close(space.exp(v, p), end)
    assert_close(space.log(end, p), v, atol=1e-6, rtol=0)


@pytest.mark.parametrize("offset", [0.0, 0.7, 2.0])
def test_the_warped_curvature_shows_in_small_right_triangles(offset):
    space, p, side = Warped(2, -1.5), torch.tensor([offset, 0]).double(), 1e-2
    ends = space.exp(side * torch.eye(2).double(), p)
    measured = 3 * (2 * side**2 - space.squared_dist(*ends)) / side**4
    assert measured.item() == pytest.approx(space.curvature_at(p).item(), rel=0.03)


@pytest.mark.parametrize("manifold", [geoopt.PoincareBall(c=4.0), geoopt.Lorentz(k=4.0), geoopt.Sphere()])
def test_a_point_outside_is_projected_as_geoopt_does(manifold):
    outside = torch.tensor([[3.0, 4.0, 0.0], [-1.0, 2.0, 2.0]])
    space = as_space(manifold, 3 if isinstance(manifold, geoopt.PoincareBall) else 2)
    assert not space.check_point_on_manifold(outside)
    assert_close(space.projx(outside), manifold.projx(outside))
