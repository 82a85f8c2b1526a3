"""Everything that the report measures."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from oversquash.curvature import edge_curvature
from oversquash.curvature._kernels.counting import count, fractions
from oversquash.curvature.measures import MEASURE_TABLE
from oversquash.diagnostics import (
    Bounds,
    effective_resistance,
    hyperbolicity,
    largest_component,
    spectral_gap,
    total_resistance,
)
from oversquash.graph import Graph
from oversquash.graph.sampling import with_random_edges
from oversquash.graph.traversal import blocks, components, distances
from oversquash.report.cuts import Cut, narrow_cuts
from oversquash.rewiring import Rewiring
from oversquash.rewiring._kernels.flow import flow
from oversquash.rewiring.method import Tick
from oversquash.rewiring.sdrf import SDRF
from oversquash.rewiring.theorem4 import conditions, conditions_of_steps, is_covered

LOWEST = 6
# The page names this many edges of a cut, and of those that SDRF added.
LISTED = 10
# Above this many edges, the slow measures are taken once and not again after rewiring.
LARGE = 200_000
# The mean resistance may need a dense inverse of this order, which takes about a second.
MEAN_RESISTANCE_NODES = 3000
# ORC's time grows with the sum, over the edges, of the product of the two degrees.
ORC_WORK = 10_000_000
# Unless its steps are given, the trial of SDRF ends after this much work, which is a few seconds.
TRIAL_WORK = 1.5e9
# It also counts BFc twice more, so it is left out where one count may meet more four-cycles than this.
TRIAL_CYCLES = 3e9


@dataclass(frozen=True, kw_only=True)
class Trial(SDRF):
    """SDRF with a limit on its work."""

    budget: float
    name = "SDRF"

    def run(self, graph: Graph, rng: np.random.Generator, tick: Tick) -> np.ndarray:
        """Run the flow until its steps are taken or its budget is spent."""
        return flow(graph, MEASURE_TABLE["BFc"], self.steps, self.tau, None, rng, tick, budget=self.budget)


@dataclass(frozen=True)
class Shape:
    """How well a connected graph holds together."""

    gap: Bounds
    far_resistance: float
    mean_resistance: float | None


@dataclass(frozen=True)
class Findings:
    """The measurements of a graph that has an edge. ``shapes`` are those of its largest component."""

    graph: Graph
    components: int
    main: Graph
    curvatures: dict[str, np.ndarray]
    census: dict[str, int]
    bridges: int
    cuts: list[Cut]
    lowest: pd.DataFrame
    hyperbolicity: Bounds
    far: tuple[Hashable, Hashable, int]  # two nodes that are far apart, and their distance
    trial: Rewiring
    too_dense_for_trial: bool
    selected: pd.DataFrame  # the conditions, on the edges that SDRF selected
    census_after: dict[str, int]
    lowest_after: float
    shapes: dict[str, Shape]  # "before" and, unless the graph is large, "SDRF" and "random"

    def ends(self, cut: Cut) -> list[list[Hashable]]:
        """Return the labels at the ends of a cut's first edges."""
        return self.graph.labels.to_numpy()[self.graph.edges[cut.edges[:LISTED]]].tolist()

    @property
    def first_steps(self) -> list[tuple[Hashable, ...]]:
        """For the trial's first steps: the two ends joined, the two ends supported, and their BFc."""
        columns = ["added_source", "added_target", "source", "target", "curvature"]
        return list(self.trial.trace[columns].head(LISTED).itertuples(index=False, name=None))

    @property
    def labels_on_page(self) -> list[Hashable]:
        """The labels that the page names, in its order."""
        rows: list[Sequence[Hashable]] = [ends for cut in self.cuts for ends in self.ends(cut)]
        rows += zip(self.lowest.source, self.lowest.target, strict=True)
        rows += [self.far[:2], *(step[:4] for step in self.first_steps)]
        return [label for row in rows for label in row]


def _edge_table(graph: Graph) -> tuple[pd.DataFrame, dict[str, np.ndarray]]:
    """Return the census, and the four measures that one count gives."""
    counts = count(graph, MEASURE_TABLE["BFc"])
    exact = {name: fractions(graph, MEASURE_TABLE[name], counts) for name in ("BFc", "BFc_3", "JLc", "AFc_3")}
    table = conditions(graph.degrees[graph.edges].max(axis=1), counts.triangles, counts.gamma, *exact["BFc"])
    return table, {name: top / bottom for name, (top, bottom) in exact.items()}


def _census(table: pd.DataFrame) -> dict[str, int]:
    kinds = {
        "negative": table.delta < 2,
        "condition_2": table.condition_2,
        "condition_2b": table.condition_2b,
        "no_cycles": table.no_cycles,
        "covered": is_covered(table),
    }
    return {kind: int(edges.sum()) for kind, edges in kinds.items()}


def _far_apart(graph: Graph) -> tuple[int, int, int]:
    """Return the node furthest from the largest hub, the node furthest from that, and their distance."""
    start = int(distances(graph, int(graph.degrees.argmax())).argmax())
    hops = distances(graph, start)
    return start, int(hops.argmax()), int(hops.max())


def _by_position(edges: np.ndarray, nodes: int) -> Graph:
    return Graph(edges[:, 0], edges[:, 1], pd.RangeIndex(nodes))


def _shape(graph: Graph, far: tuple[int, int]) -> Shape:
    n = graph.num_nodes
    mean = total_resistance(graph) / (n * (n - 1) / 2) if n <= MEAN_RESISTANCE_NODES else None
    labels = graph.labels[list(far)].tolist()
    return Shape(spectral_gap(graph), float(effective_resistance(graph, [labels])[0]), mean)


def _lowest(graph: Graph, table: pd.DataFrame, curvature: np.ndarray, bridge: np.ndarray) -> pd.DataFrame:
    cutoff = np.partition(curvature, min(LOWEST, len(curvature)) - 1)[:LOWEST].max()
    near = np.flatnonzero(curvature <= cutoff)
    edges = near[np.argsort(curvature[near], kind="stable")[:LOWEST]]
    ends = graph.edges[edges]
    columns = {"source": graph.labels[ends[:, 0]].tolist(), "target": graph.labels[ends[:, 1]].tolist()}
    resistance = np.where(bridge[edges], 1.0, np.nan)
    if graph.num_edges <= LARGE:
        resistance = effective_resistance(graph, list(zip(*columns.values(), strict=True)))
    shown = table.loc[edges, ["triangles", "gamma_max", "delta", "condition_2", "condition_2b"]]
    degrees = dict(zip(("source_degree", "target_degree"), graph.degrees[ends].T, strict=True))
    start = pd.DataFrame(columns | {"curvature": curvature[edges]} | degrees, index=edges)
    return start.join(shown).assign(bridge=bridge[edges], resistance=resistance)


def _most_counted_cycles(graph: Graph, triangles: np.ndarray, curvatures: dict[str, np.ndarray]) -> float:
    """Bound the four-cycles without diagonals on all edges, by the pairs of private neighbours."""
    private = graph.degrees[graph.edges] - 1 - triangles[:, None]
    four_cycles = (curvatures["AFc_4"] - curvatures["AFc_3"]) / 2
    return float(np.minimum(private.prod(axis=1), four_cycles).sum())


def measure(
    graph: Graph, steps: int, seed: int, tell: Callable[[str], object], budget: float = np.inf
) -> Findings:
    """Measure a graph that has at least one edge, telling of each stage as it starts."""
    method = Trial(steps=steps, seed=seed, budget=budget)
    tell("curvatures")
    table, curvatures = _edge_table(graph)
    curvatures["AFc_4"] = edge_curvature(graph, "AFc_4").values
    if graph.num_edges <= LARGE and graph.degrees[graph.edges].prod(axis=1).sum() <= ORC_WORK:
        curvatures["ORC"] = edge_curvature(graph, "ORC").values
    block, sizes = blocks(graph)
    bridge = sizes[block] == 2

    tell("spectral gap and resistance")
    main = largest_component(graph)
    start, end, hops = _far_apart(main)
    shapes = {"before": _shape(main, (start, end))}
    lowest = _lowest(graph, table, curvatures["BFc"], bridge)

    tell("narrow cuts")
    cuts = narrow_cuts(graph)

    tell("hyperbolicity")
    gromov = hyperbolicity(graph, budget=1e9)

    tell("a trial of SDRF")
    cycles = _most_counted_cycles(graph, table.triangles.to_numpy(), curvatures)
    too_dense = bool(np.isfinite(budget)) and cycles > TRIAL_CYCLES
    trial = Rewiring(graph, replace(method, steps=0) if too_dense else method)
    table_after, curvatures_after = _edge_table(trial.graph) if trial.steps else (table, curvatures)
    if graph.num_edges <= LARGE and trial.steps:
        # SDRF never joins components, so the largest keeps its nodes. The control gets as many edges in it.
        rewired = largest_component(trial.graph)
        random = with_random_edges(main, rewired.num_edges - main.num_edges, np.random.default_rng(seed))
        shapes["SDRF"] = _shape(rewired, (start, end))
        shapes["random"] = _shape(_by_position(random, main.num_nodes), (start, end))
    return Findings(
        graph=graph,
        components=int(components(graph).max()) + 1,
        main=main,
        curvatures=curvatures,
        census=_census(table),
        bridges=int(bridge.sum()),
        cuts=cuts,
        lowest=lowest,
        hyperbolicity=gromov,
        far=(main.labels[start], main.labels[end], hops),
        trial=trial,
        too_dense_for_trial=too_dense,
        selected=conditions_of_steps(trial),
        census_after=_census(table_after),
        lowest_after=float(curvatures_after["BFc"].min()),
        shapes=shapes,
    )
