"""Tori et al. on their hyperparameter sweep."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from oversquash.replication import design, printed
from oversquash.replication.claim import (
    SAME_EFFECT,
    TORI,
    Check,
    Claim,
    Tables,
    equal,
    same_effect,
)
from oversquash.replication.sweep_tables import full_scale
from oversquash.replication.tori import findings
from oversquash.sweeps import statistics

_SCALE = "Our sweep has fewer configurations and splits than the paper's."
_COUNTS = ["AFc_3", "AFc_4"]
_SHARES = [measure for measure in design.MEASURES if measure not in _COUNTS]


def _design(table: Tables) -> Iterator[Claim]:
    found = table("published-ranges").groupby("hyperparameter").agg({"low": "min", "high": "max"})
    checks = []
    for name, (low, high) in printed.search_ranges().items():
        least, most = found.loc[name]
        close = max(abs(least - low), abs(most - high)) <= 0.01 * (high - low)
        checks.append(Check(name, f"{low:g} to {high:g}", f"{least:.4g} to {most:.4g}", close))
    yield Claim(
        TORI,
        "Appendix C.1",
        "The range of each hyperparameter in the search.",
        "Both ends of the range in the authors' published results are within 1% of its width.",
        checks,
        chapter=8,
        tables=("published-ranges",),
        note="The text seems to have the ranges of dropout and weight decay the other way round.",
    )
    most = table("published").groupby("dataset", sort=False).configurations.max()
    yield Claim(
        TORI,
        "Appendix C.1",
        "The search has 1,000 configurations, or 500 on Chameleon and PubMed.",
        "Equal to the number of rows in the fullest of the authors' published files for that benchmark.",
        [equal(name, full_scale(name)[0], count, ",") for name, count in most.items()],
        chapter=8,
        tables=("published",),
        note="Results are published for seven of the eleven benchmarks.",
    )


def _top_tenth_ranges(scores: np.ndarray, resamples: int = 2000) -> dict[str, np.ndarray]:
    """Return the middle 95% of the best tenth's mean and deviation, over redrawn samples of the scores."""
    draws = np.sort(np.random.default_rng(0).choice(scores, (resamples, len(scores))))
    best = draws[:, -len(scores) // 10 :]
    ddof = 1 if best.shape[1] > 1 else 0
    summaries = {"mean": best.mean(axis=1), "std": best.std(axis=1, ddof=ddof)}
    return {name: np.quantile(values, [0.025, 0.975]) for name, values in summaries.items()}


def _table2(table: Tables, scores: pd.DataFrame, top: pd.DataFrame) -> Iterator[Claim]:
    ranges = {
        key: _top_tenth_ranges(100 * rows.test_accuracy.to_numpy())
        for key, rows in scores.groupby(["dataset", "arm"])
    }

    def part(statement: str, paper: pd.DataFrame, column: str, note: str = "") -> Claim:
        checks = []
        for (name, arm), value in paper.stack().items():
            ours = top[column][name, arm]
            low, high = ranges[name, arm][column]
            agrees = low <= value <= high or abs(value - ours) <= 1
            checks.append(
                Check(f"{name}, {arm}", f"{value:.2f}", f"{ours:.2f} ({low:.1f} to {high:.1f})", agrees)
            )
        rule = (
            "The printed value is within one point of ours, or among the middle 95% of our values when "
            "the configurations are drawn again (in brackets)."
        )
        return Claim(TORI, "Table 2", statement, rule, checks, 8, ("table2",), _SCALE, note)

    means = printed.table2()
    yield part(
        "The mean of the best tenth of test accuracies, without rewiring.",
        means[["None"]],
        "mean",
        "Our test sets for Chameleon and MUTAG seem to differ from the authors'.",
    )
    yield part(
        "The same, after rewiring with each of the six curvatures.",
        means[list(design.MEASURES)],
        "mean",
        "The largest gaps are the losses on Cora and CiteSeer, which have an entry of their own below.",
    )
    yield part("The standard deviations beside those means.", printed.table2_deviations(), "std")
    files = 100 * table("published").set_index(["dataset", "arm"]).top_mean
    yield Claim(
        TORI,
        "Table 2",
        "The printed means, set beside those of the authors' own published results.",
        "Within one point.",
        [
            Check(
                f"{name}, {arm}",
                f"{value:.2f}",
                f"{files[name, arm]:.2f}",
                abs(value - files[name, arm]) <= 1,
            )
            for (name, arm), value in means.stack().items()
            if (name, arm) in files
        ],
        chapter=8,
        tables=("published",),
        note="The table may have been made from another run of the search than the published one.",
    )


def _figure3(table: Tables, gains: pd.DataFrame, scores: pd.DataFrame) -> Iterator[Claim]:
    better = (gains.low > 0).groupby("arm").sum()
    total = len(design.TORI_BENCHMARKS)
    yield Claim(
        TORI,
        "Figure 3",
        "No curvature consistently shifts the distribution of test accuracy away from that of no rewiring.",
        "The 95% interval of the paired gain lies above zero on at most half of the benchmarks.",
        [
            Check(arm, "no consistent gain", f"a gain on {better[arm]} of {total}", 2 * better[arm] <= total)
            for arm in design.MEASURES
        ],
        chapter=8,
        tables=("table2",),
        caveat=f"{_SCALE} In both, most configurations learn nothing, so no rewiring could move them.",
        note="This is the paper's second main finding. It also holds in a search in which models learn.",
    )
    ranks = findings.ranks_of_tuned_settings(table("topping"), scores)[:, "BFc_mod"]
    yield Claim(
        TORI,
        "Abstract",
        "Accuracies reported earlier for rewiring are outliers of the search.",
        "Topping et al.'s tuned settings, with BFc_mod, beat at least nine tenths of our configurations.",
        [Check(name, "an outlier", f"beats {rank:.0%}", rank >= 0.9) for name, rank in ranks.items()],
        chapter=8,
        tables=("table2", "topping"),
        caveat="We retrain the tuned settings. They are mostly outliers without rewiring too.",
    )
    shares = (
        table("table2")
        .groupby("dataset")
        .apply(statistics.variance_explained)
        .loc[list(design.TORI_BENCHMARKS)]
    )
    rival = shares.drop(columns="arm").max(axis=1)
    yield Claim(
        TORI,
        "Section 4",
        "Most of a gain comes from finding good hyperparameters, and not from the rewiring.",
        "The arm explains less of the variance in accuracy than the leading hyperparameter does.",
        [
            Check(name, "less", f"{share:.1%} against {rival[name]:.1%}", share < rival[name])
            for name, share in shares.arm.items()
        ],
        chapter=8,
        tables=("table2",),
        caveat=_SCALE,
    )


def _observations(table: Tables, gains: pd.DataFrame, top: pd.DataFrame) -> Iterator[Claim]:
    both = (printed.table2(), top["mean"].unstack())
    paper, ours = (means["AFc_3"] - means["None"] for means in both)
    yield Claim(
        TORI,
        "Appendix C.2",
        "AFc_3 does better than no rewiring on Cornell and Wisconsin.",
        f"{SAME_EFFECT} Values are gains in Table 2's mean, in points.",
        [same_effect(name, paper[name], ours[name]) for name in ("Cornell", "Wisconsin")],
        chapter=8,
        tables=("table2",),
        caveat=_SCALE,
        note="Both printed gains are less than one test node, and the paper itself builds nothing on them.",
    )
    paper, ours = ((means[_COUNTS].mean(axis=1) - means[_SHARES].mean(axis=1)).mean() for means in both)
    yield Claim(
        TORI,
        "Appendix C.2",
        "In the best tenth, the two AFc measures do better than the other four.",
        f"{SAME_EFFECT} Values are in points.",
        [same_effect("mean over the benchmarks", paper, ours)],
        chapter=8,
        tables=("table2",),
        caveat=_SCALE,
        note="The printed lead comes mostly from the other measures' losses on Cora and CiteSeer.",
    )
    effects = findings.rerun_effects(table("reruns")).drop("None", level="arm")
    yield Claim(
        TORI,
        "Appendix C.2",
        "Rewiring can do harm on the citation graphs, where Table 2 shows losses of tens of points.",
        f"{SAME_EFFECT} Values are points on 50 published configurations of each arm, over our runs of the "
        "same configurations without rewiring.",
        [
            same_effect(", ".join(key), row.published_effect, row.our_effect, "+.1f")
            for key, row in effects.iterrows()
        ],
        chapter=9,
        tables=("reruns",),
        note="Without rewiring we match the same files closely. We have not run the authors' rewiring code, "
        "and do not know the cause. The paper's conclusion does not rest on these losses.",
    )
    gain = 100 * gains.difference.unstack().loc[list(design.TORI_BENCHMARKS)]
    rho = findings.shares_of_steps(table("table1")).condition_2b.corr(gain["BFc"], "spearman")
    yield Claim(
        TORI,
        "Appendix C.2",
        "Benchmarks on which more edges meet condition 2b do not gain more from rewiring with BFc.",
        "The rank correlation between that share and the mean gain is below 0.5.",
        [Check("rank correlation", "no relation", f"{rho:+.2f}", rho < 0.5)],
        chapter=8,
        tables=("table1", "table2"),
        caveat=f"{_SCALE} Eleven benchmarks could reveal only a strong relation.",
    )
    gaps = {f"{a} and {b}": (gain[a] - gain[b]).abs().max() for a, b in (("BFc_3", "BFc"), _COUNTS)}
    yield Claim(
        TORI,
        "Appendix C.2",
        "The cheaper measures, which ignore four-cycles, do about as well as the full ones.",
        "Their mean accuracies are within one point on every benchmark.",
        [Check(pair, "similar", f"at most {gap:.2f} apart", gap <= 1) for pair, gap in gaps.items()],
        chapter=8,
        tables=("table2",),
        caveat=_SCALE,
    )


def claims(table: Tables) -> Iterator[Claim]:
    """Check the design of the search, Table 2, Figure 3, and what the paper reads from them."""
    sweeps = table("table2").groupby("dataset", sort=False)
    scores = sweeps.apply(statistics.by_configuration).reset_index(level=0).reset_index(drop=True)
    top = 100 * sweeps.apply(statistics.top_tenth)
    gains = sweeps.apply(statistics.paired_differences)
    yield from _design(table)
    yield from _table2(table, scores, top)
    yield from _figure3(table, gains, scores)
    yield from _observations(table, gains, top)
