"""The SDRF tables of chapters 6 and 7."""

from itertools import product

import numpy as np
import pandas as pd

from oversquash.datasets import load
from oversquash.graph import Graph, as_graph
from oversquash.replication import design, printed
from oversquash.replication.design import NEAR_GREEDY
from oversquash.replication.recipe import Recipe
from oversquash.rewiring import Rewiring, audit_theorem4, theorem4_census, theorem4_tightness
from oversquash.rewiring.methods import configured

# Tori et al. give only the totals. Allowing for early stops, these round numbers per graph come closest.
STEPS_PER_GRAPH = {"MUTAG": 20, "PROTEINS": 50}
_FLAGS = ["condition_2", "condition_2b", "no_cycles", "fails_degree", "fails_triangles", "fails_gamma"]


def audit_steps(dataset: str) -> int:
    """Return the length of the run behind a row of Table 1."""
    return STEPS_PER_GRAPH.get(dataset) or int(printed.table1().steps[dataset])


def _prepared(dataset: str, component: str) -> Graph | list[Graph]:
    data = load(dataset, component)
    return [as_graph(member) for member in data] if dataset in design.COLLECTIONS else as_graph(data)


def _tally(
    graph: Graph | list[Graph], steps: int, seeds: int, tau: float, removal_bound: float | None = None
) -> pd.DataFrame:
    audits = (
        audit_theorem4(graph, steps, tau=tau, removal_bound=removal_bound, seed=seed) for seed in range(seeds)
    )
    return pd.DataFrame(
        {"seed": seed, "steps": len(audit)} | audit[_FLAGS].sum().to_dict()
        for seed, audit in enumerate(audits)
    )


def table1(dataset: str, seeds: int = 20, tau: float = NEAR_GREEDY, component: str = "paper") -> pd.DataFrame:
    """Table 1 of Tori et al.: the selected edges that meet conditions 2 and 2b, seed by seed."""
    return _tally(_prepared(dataset, component), audit_steps(dataset), seeds, tau=tau)


def table1_variants(dataset: str, seeds: int = 20) -> pd.DataFrame:
    """Table 1 with other temperatures, with Topping et al.'s settings, and on the true largest component."""
    graph, steps = _prepared(dataset, "paper"), audit_steps(dataset)
    variants = {f"tau = {tau}": _tally(graph, steps, seeds, tau=tau) for tau in (0, 10, 30, 50, 100, 1000)}
    if dataset not in design.COLLECTIONS:
        topping = printed.topping_settings().loc[dataset]
        variants["Topping's tau"] = _tally(graph, steps, seeds, tau=topping.tau)
        variants["Topping's tau and C+"] = _tally(
            graph, steps, seeds, tau=topping.tau, removal_bound=topping.removal_bound
        )
        variants["largest component"] = _tally(_prepared(dataset, "largest"), steps, seeds, tau=NEAR_GREEDY)
    return pd.concat(variants, names=["variant", None]).reset_index(level=0)


def figure1(dataset: str, seed: int = 0, tau: float = NEAR_GREEDY, component: str = "paper") -> pd.DataFrame:
    """Figure 1 of Tori et al.: the triangles and δ of the selected edges, with equal points merged."""
    steps = audit_steps(dataset)
    audit = audit_theorem4(_prepared(dataset, component), steps, tau=tau, seed=seed)
    points = audit.assign(progress=audit.step / steps, quarter=(4 * audit.step - 1) // steps + 1)
    merged = points.groupby(["condition_2b", "quarter", "triangles", "delta"])
    return merged.progress.agg(edges="size", progress="mean").reset_index()


def census(dataset: str, component: str = "paper") -> pd.DataFrame:
    """All edges of the unrewired graph that meet conditions 2 and 2b, and why."""
    edges = theorem4_census(load(dataset, component))
    row = {"edges": len(edges), "flat_2b": int((edges.condition_2b & (edges.delta >= 2)).sum())}
    return pd.DataFrame([row | edges[_FLAGS].sum().to_dict()])


def tightness(dataset: str, per_group: int = 60, seed: int = 0, component: str = "paper") -> pd.DataFrame:
    """Real Jacobians against Theorem 4's bound, on a sample of edges that meet 2, only 2b, or neither."""
    graph = as_graph(load(dataset, component))
    edges = theorem4_census(graph).sample(frac=1, random_state=seed)
    sample = edges.groupby(["condition_2", "condition_2b"]).head(per_group)
    table = theorem4_tightness(graph, zip(sample.source, sample.target, strict=True), seed=seed)
    return table[["delta", "condition_2", "condition_2b", "q_size", "measured", "ceiling"]]


def agreement(dataset: str, tau: float = NEAR_GREEDY, component: str = "paper") -> pd.DataFrame:
    """The overlap of the edges that two measures select and add, in runs with seeds 0 and 1."""
    graph, steps = _prepared(dataset, component), audit_steps(dataset)

    def edges(measure: str, seed: int) -> dict[str, pd.MultiIndex]:
        method = configured("SDRF", measure=measure, steps=steps, tau=tau, removal_bound=None, seed=seed)
        trace = Rewiring(graph, method).trace
        owner = list(trace.columns.intersection(["graph"]))
        columns = {"selected": ["source", "target"], "added": ["added_source", "added_target"]}
        return {
            what: pd.MultiIndex.from_frame(trace[owner + ends]).unique() for what, ends in columns.items()
        }

    runs = {(measure, seed): edges(measure, seed) for measure in design.MEASURES for seed in (0, 1)}
    rows = []
    for first, second in product(design.MEASURES, repeat=2):
        row: dict[str, object] = {"first": first, "second": second}
        for what, a in runs[first, 0].items():
            b = runs[second, 1][what]
            shared = np.count_nonzero(a.isin(b.rename(a.names)))
            row[what] = shared / (len(a) + len(b) - shared)
        rows.append(row)
    return pd.DataFrame(rows)


RECIPES = {
    "agreement": Recipe(agreement, design.TORI_BENCHMARKS),
    "table1": Recipe(table1, design.TORI_BENCHMARKS),
    "table1-variants": Recipe(table1_variants, design.TORI_BENCHMARKS),
    "figure1": Recipe(figure1, design.TORI_BENCHMARKS),
    "census": Recipe(census, design.TORI_BENCHMARKS),
    "tightness": Recipe(tightness, design.TORI_BENCHMARKS),
}
