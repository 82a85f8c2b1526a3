"""Balla's lemmas and theorem, tested by automatic differentiation on small examples."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from oversquash.datasets import tree
from oversquash.graph import Graph, as_graph
from oversquash.replication.claim import BALLA, Check, Claim, Tables, equal
from oversquash.sensitivity import influence, normalised_adjacency

if TYPE_CHECKING:
    from torch import Tensor

    from oversquash.riemannian import RiemannianGCN, Space

_RADIUS = 1.2
_AT_RADIUS = f"The measured norm, at radius {_RADIUS}, does not exceed the printed bound."
_CONDITIONS = (
    "It needs Riemannian norms, radii that are maxima over the whole receptive field and not over one node, "
    "and base points that do not depend on the features."
)


def _at_most(item: str, bound: float, measured: float) -> Check:
    return Check(item, f"at most {bound:.4f}", f"{measured:.4f}", measured <= bound * (1 + 1e-9))


def _stretches(space: Space) -> tuple[float, float]:
    """Return the Riemannian norms of D exp and D log at the pole, for a step along the last axis."""
    import torch
    from torch.autograd.functional import jacobian

    frame = torch.eye(space.dim, dtype=torch.double)
    v = _RADIUS * frame[-1]
    x = space.exp(v)
    forth = space.to_frame(jacobian(space.exp, v).T, x)
    back = jacobian(space.log, x) @ space.from_frame(frame, x).T
    return torch.linalg.matrix_norm(forth, 2).item(), torch.linalg.matrix_norm(back, 2).item()


def _lemmas() -> Iterator[Claim]:
    from oversquash.riemannian import Euclidean, Poincare, Product, Sphere, beta

    spaces = {
        "hyperbolic plane": Poincare(2),
        "flat × hyperbolic": Product(Euclidean(2), Poincare(2)),
        "flat plane": Euclidean(2),
        "unit sphere": Sphere(2),
        "flat × sphere": Product(Euclidean(2), Sphere(2)),
        "hyperbolic × sphere": Product(Poincare(2), Sphere(2)),
    }
    norms = {name: _stretches(space) for name, space in spaces.items()}
    round_ = [name for name, space in spaces.items() if space.curvature_bounds[1] > 0]
    others = [name for name in spaces if name not in round_]

    def lemma(where: str, statement: str, names: list[str], exp: bool, log: bool, note: str = "") -> Claim:
        checks = []
        for name in names:
            # At radius 0 a map's factor in β is 1, which leaves the bound on the other map.
            radii = (_RADIUS if exp else 0, _RADIUS if log else 0)
            bound = beta(*spaces[name].curvature_bounds, *radii, printed=True)
            of_exp, of_log = norms[name]
            measured = (of_exp if exp else 1) * (of_log if log else 1)
            checks.append(_at_most(name, bound, measured))
        return Claim(BALLA, where, statement, _AT_RADIUS, checks, 11, note=note)

    yield lemma("Lemma 2", "‖D exp‖ is at most max(1, sn_k(r)/r).", list(spaces), exp=True, log=False)
    yield lemma("Lemma 2", "‖D log‖ is at most min(1, sn_K(r)/r), where K ≤ 0.", others, exp=False, log=True)
    yield lemma(
        "Lemma 2",
        "The same bound on ‖D log‖, where K > 0.",
        round_,
        exp=False,
        log=True,
        note="Since log undoes exp, the bound is the reciprocal, max(1, r/sn_K(r)). The book uses that.",
    )
    yield lemma(
        "Lemma 1",
        "‖D exp‖ ‖D log‖ is at most β(k, K), in the two cases with K ≤ 0.",
        others,
        exp=True,
        log=True,
        note="We read the radius as standing outside the square roots, as it does in Lemma 2.",
    )
    yield lemma(
        "Lemma 1",
        "The same, in the two cases with K > 0.",
        round_,
        exp=True,
        log=True,
        note="These cases inherit Lemma 2's bound on the logarithm, and hold once that is corrected.",
    )


def _network(
    space: Space, layers: int, graph: Graph, act: str | None
) -> tuple[RiemannianGCN, Tensor, Tensor]:
    """Return a network whose weights are identity matrices, seeded points for its inputs, and the arcs."""
    import torch

    from oversquash._seeded import Seeded
    from oversquash.riemannian import RiemannianGCN

    with Seeded(0):
        model = RiemannianGCN(space, layers, act=act).double()
    for conv in model.convs:
        torch.nn.init.eye_(conv.weight)
    v = torch.tensor(np.random.default_rng(0).normal(size=(graph.num_nodes, space.dim)))
    return model, space.exp(_RADIUS * v / v.norm(dim=1, keepdim=True)), graph.to_pyg().edge_index


def _beside_bounds(space: Space, layers: int, graph: Graph, act: str | None = None) -> pd.DataFrame:
    from oversquash.riemannian import theorem1

    pairs = [(0, source) for source in range(graph.num_nodes)]
    return theorem1(*_network(space, layers, graph, act), pairs)


def _theorem() -> Iterator[Claim]:
    from oversquash.riemannian import Euclidean, Poincare, Sphere, beta

    graph, lone = as_graph(tree(3)), as_graph(tree(0))
    model, x, arcs = _network(Euclidean(4), 1, graph, None)
    error = np.abs(model(x, arcs).detach().numpy() - normalised_adjacency(graph) @ x.numpy()).max()
    yield Claim(
        BALLA,
        "Equation 1",
        "In flat space the layer is an ordinary GCN's, and Theorem 1 is the usual bound.",
        "Equal to six decimals.",
        [
            equal("difference from a GCN", 0, error, ".6f"),
            equal("β(0, 0)", 1, beta(0, 0, _RADIUS, _RADIUS, printed=True), ".6f"),
        ],
        chapter=11,
    )
    spaces = {"hyperbolic space": Poincare(4), "flat space": Euclidean(4)}
    tables = {name: _beside_bounds(space, 3, graph, "relu") for name, space in spaces.items()}
    yield Claim(
        BALLA,
        "Theorem 1",
        "A Jacobian after ℓ layers is at most (c_σ w β(k, K))^ℓ times the graph's entry of Ã^ℓ, where K ≤ 0.",
        "The greatest ratio of a Jacobian to its bound is at most 1, for three layers on a binary tree.",
        [_at_most(name, 1, (rows.jacobian / rows.bound).max()) for name, rows in tables.items()],
        chapter=11,
        caveat=_CONDITIONS,
    )
    depths = pd.concat({layers: _beside_bounds(Sphere(2), layers, lone) for layers in (1, 6)}).droplevel(1)
    yield Claim(
        BALLA,
        "Theorem 1",
        "The same, where K > 0.",
        "The Jacobian is within the printed bound, for one node with identity weights on the unit sphere.",
        [_at_most("one layer", depths.printed_bound[1], depths.jacobian[1])],
        chapter=11,
        note="With the corrected β(k, K), and under the conditions above, the theorem holds here too.",
    )
    factors = beta(np.array([-1, -4]), 0, _RADIUS, _RADIUS, printed=True)
    yield Claim(
        BALLA,
        "Sections 3 and 5",
        "The bound grows exponentially with depth where k < 0, and faster as k falls.",
        f"At radius {_RADIUS}, the factor for one layer is above 1, and is larger at the lower k.",
        [
            Check("k = −1", "above 1", f"{factors[0]:.2f}", factors[0] > 1),
            Check("k = −4", "larger", f"{factors[1]:.2f}", factors[1] > factors[0]),
        ],
        chapter=11,
        caveat="A higher ceiling need not raise the sensitivity. With one fixed base point, each layer's log "
        "undoes the exp before it.",
    )
    yield Claim(
        BALLA,
        "Sections 3 and 5",
        "Positive curvature makes the sensitivity decay with depth.",
        "The Jacobian of that one node on the sphere is lower after six layers than after one.",
        [
            Check(
                "six layers ÷ one",
                f"{depths.printed_bound[6] / depths.printed_bound[1]:.2f}, in the bound",
                f"{depths.jacobian[6] / depths.jacobian[1]:.2f}",
                depths.jacobian[6] < 0.99 * depths.jacobian[1],
            )
        ],
        chapter=11,
        note="The paper offers this as a heuristic. It follows from Lemma 2's bound on the logarithm.",
    )


def _binary_tree() -> Iterator[Claim]:
    from oversquash.riemannian import beta

    depths = (2, 4)
    yield Claim(
        BALLA,
        "Appendix B",
        "In a binary tree, the entry of Ã^ℓ for two nodes ℓ + 1 apart is 2⁻¹ 3^−ℓ.",
        "Equal to four decimals.",
        [equal(f"ℓ = {n}", 0.5 / 3**n, influence(tree(n + 1), 0, n)[-1], ".4f") for n in depths],
        chapter=11,
        note="The power is one too low, since ℓ steps cannot cover that distance. With ℓ + 1 steps the entry "
        "decays exponentially, as the argument needs.",
    )
    factors = {r: beta(-1, -1, r, r, printed=True) for r in (0.1, _RADIUS, 3)}
    yield Claim(
        BALLA,
        "Appendix B",
        "There, β(k, k)^ℓ exceeds that entry whenever β(k, k) is above 1/3.",
        "At k = −1 and ℓ = 4, it exceeds the printed entry.",
        [
            Check(f"radius {r}", f"above {0.5 / 3**4:.4f}", f"{factor**4:.2f}", factor**4 > 0.5 / 3**4)
            for r, factor in factors.items()
        ],
        chapter=11,
        caveat="The inequality holds at every radius, and in flat space too. To offset the decay, β(k, k) "
        "would have to reach 3.",
    )


def claims(table: Tables) -> Iterator[Claim]:
    """Check Equation 1, both lemmas, Theorem 1 and Appendix B. These need no stored table."""
    for part in (_lemmas, _theorem, _binary_tree):
        yield from part()
