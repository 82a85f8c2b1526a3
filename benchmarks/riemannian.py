"""Jacobian blocks from corridors against whole-graph backward passes, and HGCN against geoopt's maps."""

import time

import geoopt
import torch

from oversquash._jit import thread_count
from oversquash.riemannian import HGCN, EuclideanGCN, Poincare, RiemannianGCN
from oversquash.riemannian.experiment import link_task
from oversquash.sensitivity import jacobian_blocks, pairs_at_distance
from oversquash.sensitivity.blocks import whole_graph_blocks
from oversquash.sensitivity.hops import Hop
from oversquash.sensitivity.sparse import fastest_form
from timing import best_time, report


def blocks() -> None:
    """The plain method shares one forward pass, and every one of its 1,600 backward passes is run."""
    torch.set_num_threads(thread_count())
    rows = []
    for name, kind in [("Cora", "HGCN"), ("Cora", "GCN"), ("Cora", "own base"), ("PubMed", "HGCN")]:
        torch.manual_seed(0)
        x, split = link_task(name)
        edge_index, pairs = split.train.to_pyg().edge_index, pairs_at_distance(split.train, 6)
        model = {
            "HGCN": HGCN(x.shape[1], 16, 6),
            "GCN": EuclideanGCN(x.shape[1], 16, 6),
            "own base": RiemannianGCN(Poincare(16), 6, in_features=x.shape[1], base="node"),
        }[kind]
        arguments = model, x, edge_index, pairs
        ours = best_time(lambda arguments=arguments: jacobian_blocks(*arguments, norm="coordinates"))
        start = time.perf_counter()
        plain = whole_graph_blocks(*arguments)[1]
        seconds = time.perf_counter() - start
        errors = (jacobian_blocks(*arguments, norm="coordinates") - plain).norm(dim=(1, 2))
        error = (errors / plain.norm(dim=(1, 2)).clamp_min(1e-30)).max().item()
        times = {"plain, s": seconds, "ours, ms": 1e3 * ours, "ratio": seconds / ours}
        rows.append({"graph": name, "model": kind} | times | {"worst relative error": error})
    report("100 Jacobian blocks at depth 6 (target: 50x)", rows)


def map_by_map(model: HGCN, x: torch.Tensor, adjacency: torch.Tensor) -> torch.Tensor:
    ball = geoopt.PoincareBall()
    x = ball.expmap0(x)
    for linear in model.linears:
        x = ball.mobius_add(ball.mobius_matvec(linear.weight, x), ball.expmap0(linear.bias))
        x = ball.expmap0(ball.logmap0(ball.expmap0(adjacency @ ball.logmap0(x))).relu())
    return x


def hgcn() -> None:
    torch.set_num_threads(thread_count())
    rows = []
    for name in ("Disease", "Airport", "Cora", "PubMed"):
        x, split = link_task(name)
        model, hop = HGCN(x.shape[1], 16, 6), Hop(split.train.to_pyg().edge_index, x, "rows")
        adjacency = torch.sparse_coo_tensor(hop.arcs.flip(0), hop.weights, check_invariants=True).coalesce()
        plain, ours = (
            best_time(lambda call=call, arguments=arguments: call(*arguments).sum().backward())
            for call, arguments in [(map_by_map, (model, x, adjacency)), (model, (fastest_form(x), hop))]
        )
        rows.append({"graph": name, "geoopt, ms": 1e3 * plain, "ours, ms": 1e3 * ours, "ratio": plain / ours})
    report("Six layers of HGCN, forwards and backwards", rows)


BENCHMARKS = {"jacobians": blocks, "hgcn": hgcn}
