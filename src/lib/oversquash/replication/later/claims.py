"""The book's own findings, which go beyond the two papers."""

from collections.abc import Iterator

import pandas as pd

from oversquash.replication import design
from oversquash.replication.beyond_findings import (
    changes,
    gains_over_random,
    graph_and_geometry,
    predictive_power,
    with_fair_arms,
    with_interval,
)
from oversquash.replication.claim import EXTENSION, Check, Claim, Tables
from oversquash.replication.tori import findings
from oversquash.sweeps import statistics


def _interval(row: pd.Series) -> str:
    return f"{100 * row.difference:+.1f} ({100 * row.low:+.1f} to {100 * row.high:+.1f})"


def _best_arm(dataset: str, gains: pd.DataFrame) -> Check:
    """Show the arm with the largest gain, and check that no arm's interval lies above zero."""
    best = gains.loc[gains.difference.idxmax()]
    return Check(f"{dataset}, {best.name}", "", _interval(best), (gains.low <= 0).all())


def _plateau(table: Tables) -> Iterator[Claim]:
    flat = findings.share_on_plateau(table("published"))
    guess = table("baselines").set_index("dataset").majority
    yield Claim(
        EXTENSION,
        "The plateau",
        "On the WebKB graphs, most configurations of Tori et al.'s search score as a constant guess does.",
        "More than half of the published configurations are within half a point of it.",
        [
            Check(name, "", f"{flat[name]:.0%} score {guess[name]:.2%}", flat[name] > 0.5)
            for name in design.WEBKB
        ],
        chapter=8,
        tables=("published", "baselines"),
    )


def _fair(table: Tables) -> Iterator[Claim]:
    checks = []
    for name, runs in table("fair").groupby("dataset", sort=False):
        checks.append(_best_arm(name, statistics.tuned_differences(runs).loc[list(design.MEASURES)]))
    yield Claim(
        EXTENSION,
        "A fair search",
        "In a search in which models learn, no curvature shows a gain for a tuned GCN.",
        "No 95% interval lies above zero. Shown is the best curvature's gain, in points.",
        checks,
        chapter=9,
        tables=("fair",),
        note="On Cora and CiteSeer the intervals show that any effect is small. The other test sets are too "
        "small to tell.",
    )


def _tasks(table: Tables) -> Iterator[Claim]:
    runs, arms = table("tasks"), ["BFc", "FoSR", "GTR", "random"]
    gains = runs.groupby("dataset").apply(statistics.paired_differences)
    hard = gains.loc[["ring-8", "lollipop-7", "barbell-1"], arms, :]
    yield Claim(
        EXTENSION,
        "Where rewiring helps",
        "On tasks that need a distant node, four new edges raise the average configuration's accuracy.",
        "The 95% interval of the paired gain, in points, lies above zero.",
        [Check(", ".join(key), "", _interval(row), row.low > 0) for key, row in hard.iterrows()],
        chapter=13,
        tables=("tasks",),
        note="After tuning, the intervals include zero: a few unrewired configurations learn too.",
    )
    extra = gains_over_random(runs).loc[["BFc", *design.BUDGETED_REWIRINGS]]
    yield Claim(
        EXTENSION,
        "The random control",
        "Over the nine ring, lollipop and barbell tasks, no method shows a gain over as many random edges.",
        "No 95% interval of the gain over random edges, in points, lies above zero.",
        [Check(arm, "", _interval(row), row.low <= 0) for arm, row in extra.iterrows()],
        chapter=13,
        tables=("tasks",),
        note="These graphs are tiny, so almost any new edge is a short cut.",
    )
    yield Claim(
        EXTENSION,
        "Where rewiring harms",
        "On Tree-NeighborsMatch of depth 2, new edges lower the average configuration's accuracy.",
        "The 95% interval of the paired gain, in points, lies below zero.",
        [
            Check(arm, "", _interval(row), row.high < 0)
            for arm, row in gains.loc["tree-2"].loc[arms].iterrows()
        ],
        chapter=13,
        tables=("tasks",),
    )


def _causes(table: Tables) -> Iterator[Claim]:
    runs = table("depths").query("depth == 7")
    scores = runs.pivot_table("test_accuracy", "configuration", ["dataset", "arm"])
    controls = {"the source next door": ("near", "None"), "the ring rewired by GTR": ("far", "GTR")}
    gains = {name: with_interval(scores[key] - scores["far", "None"]) for name, key in controls.items()}
    yield Claim(
        EXTENSION,
        "Squashing, not depth",
        "An eight-layer GCN that can reach a source eight hops away fails because of the distance.",
        "At the same depth, the 95% interval of each control's gain, in points, lies above zero.",
        [Check(name, "", _interval(row), row.low > 0) for name, row in gains.items()],
        chapter=13,
        tables=("depths",),
    )
    power = predictive_power(changes(table("predictors"), table("tasks")))
    expected = {
        "jacobian": ("the Jacobian", True),
        "pair_resistance": ("the pair's resistance", True),
        "spectral_gap": ("the spectral gap", False),
        "lowest_curvature": ("the lowest BFc", False),
        "covered_edges": ("the audit", False),
    }
    checks = []
    for diagnostic, (name, predicts) in expected.items():
        row = power.loc[diagnostic, "gain"]
        ours = f"{row.correlation:.2f} ({row.low:.2f} to {row.high:.2f})"
        checks.append(Check(name, "", ours, (row.low > 0) == predicts))
    yield Claim(
        EXTENSION,
        "What predicts the gain",
        "The Jacobian and the pair's resistance predict a rewiring's gain. For the spectral gap, curvature "
        "and the audit, no such link is shown.",
        "The 95% interval of the rank correlation lies above zero for the first two, and for no other.",
        checks,
        chapter=13,
        tables=("predictors", "tasks"),
        note="From twelve generated tasks, so the intervals are wide.",
    )


def _remedies(table: Tables) -> Iterator[Claim]:
    checks = []
    for name, runs in with_fair_arms(table("peers"), table("fair")).groupby("dataset", sort=False):
        checks.append(_best_arm(name, statistics.tuned_differences(runs).drop(["None", "BFc", "random"])))
    yield Claim(
        EXTENSION,
        "Other rewirings on the benchmarks",
        "Theorem-aware SDRF, BORF, FoSR, GTR, diffusion and a virtual node show no gain for a tuned GCN.",
        "No 95% interval lies above zero. Shown is the best arm's gain, in points.",
        checks,
        chapter=13,
        tables=("peers", "fair"),
        note="From 20 configurations. Only on Cora and CiteSeer do the intervals rule out a large gain.",
    )
    effects = graph_and_geometry(table("graph-or-geometry")).loc[["SDRF", "hyperbolic"]]
    yield Claim(
        EXTENSION,
        "The graph or the geometry",
        "Averaged over a ring, a lollipop and a barbell, SDRF helps and a hyperbolic network shows no gain.",
        "The 95% interval of the gain, in points, lies above zero for SDRF alone.",
        [Check(arm, "", _interval(row), (row.low > 0) == (arm == "SDRF")) for arm, row in effects.iterrows()],
        chapter=13,
        tables=("graph-or-geometry",),
        note="From five configurations of one model, HGCN at curvature −1.",
    )


def claims(table: Tables) -> Iterator[Claim]:
    """Check the findings of chapters 8, 9 and 13."""
    for part in (_plateau, _fair, _tasks, _causes, _remedies):
        yield from part(table)
