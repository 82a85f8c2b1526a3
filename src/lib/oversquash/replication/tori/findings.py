"""What a chapter and the scorecard both read from our tables on Tori et al. Each is computed here alone."""

import pandas as pd


def share_miscounted(bug: pd.DataFrame) -> pd.Series:
    """Return the share of each benchmark's edges on which BFc_mod is not BFc, leaves' edges aside."""
    rows = bug.set_index("dataset")
    return (rows.too_high + rows.too_low) / (rows.edges - rows.leaf_edges)


def counted_as_printed(datasets: pd.DataFrame) -> pd.DataFrame:
    """Return the paper's component of each benchmark. As in its table, a directed graph's edges are arcs."""
    kept = datasets[datasets.component == "paper"].set_index("dataset")
    return kept.assign(edges=kept.arcs.where(kept.directed, kept.edges))


def share_dropped(datasets: pd.DataFrame) -> pd.DataFrame:
    """Return the shares of the ``nodes`` and ``edges`` of each directed graph that the paper's rule drops."""
    directed = datasets[datasets.directed].set_index(["component", "dataset"])[["nodes", "edges"]]
    return 1 - directed.loc["paper"] / directed.loc["largest"]


def audit_ranges(table1: pd.DataFrame) -> pd.DataFrame:
    """Return the ``min`` and the ``max`` over the seeds of each count in the paper's Table 1."""
    return table1.groupby("dataset", sort=False)[["steps", "condition_2", "condition_2b"]].agg(["min", "max"])


def shares_of_steps(table1: pd.DataFrame) -> pd.DataFrame:
    """Return each count as a share of the edges that SDRF selected, over all seeds."""
    totals = table1.groupby("dataset", sort=False).sum()
    return totals.div(totals.steps, axis=0)


def nearest_to_the_bound(tightness: pd.DataFrame, condition: str) -> float:
    """Return the greatest ratio of sensitivity to Theorem 4's bound, on the edges that meet a condition."""
    return float(tightness.measured[tightness[condition]].max())


def share_on_plateau(published: pd.DataFrame) -> pd.Series:
    """Return the share of each benchmark's published configurations that score as a constant guess does."""
    return published.groupby("dataset").on_plateau.mean()


def ranks_of_tuned_settings(topping: pd.DataFrame, scores: pd.DataFrame) -> pd.Series:
    """Return the share of a sweep's configurations that Topping et al.'s settings beat, by benchmark and arm.

    ``scores`` has one row for each benchmark, configuration and arm.
    """
    tuned = topping[topping.decay == "first"].set_index(["dataset", "arm"]).test_accuracy
    swept = scores.groupby(["dataset", "arm"]).test_accuracy
    return pd.Series({key: (swept.get_group(key) < accuracy).mean() for key, accuracy in tuned.items()})


def rerun_effects(reruns: pd.DataFrame) -> pd.DataFrame:
    """Return the reruns' scores in percent, with the ``published_effect`` and ``our_effect`` of rewiring.

    Each published arm drew its own configurations, so the arm without rewiring is no baseline for another.
    Both effects are measured from our runs of the *same* configurations without rewiring. The scores are
    rounded first, so that a reader who subtracts them gets the same effects.
    """
    scores = (100 * reruns.set_index(["dataset", "arm"])[["published", "ours", "ours_unrewired"]]).round(1)
    scores["published_effect"] = scores.published - scores.ours_unrewired
    scores["our_effect"] = scores.ours - scores.ours_unrewired
    return scores
