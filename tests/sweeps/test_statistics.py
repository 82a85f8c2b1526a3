from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from interval_coverage import NOISES, SIZES, coverage, on_noise, shipped_scores, when_shuffled
from oversquash import plots
from oversquash.replication.beyond_findings import predictive_power
from oversquash.sweeps import statistics
from oversquash.sweeps.intervals import mean_interval, median_interval


def table(**arms):
    """Runs from one list of (validation, test) scores for each arm."""
    rows = [(n, arm, 0, *pair) for arm, pairs in arms.items() for n, pair in enumerate(pairs)]
    return pd.DataFrame(rows, columns=["configuration", "arm", "split", "val_accuracy", "test_accuracy"])


def test_the_top_tenth_and_the_two_selections():
    runs = table(a=[(1 - n / 20, n / 20) for n in range(20)])
    assert statistics.top_tenth(runs).loc["a"].tolist() == pytest.approx([0.925, 0.05 / 2**0.5])
    assert statistics.selection(runs).loc["a"].tolist() == [0, 0.95]


def test_a_diverged_run_scores_zero():
    runs = table(a=[(1, 1), (np.nan, np.nan)]).assign(configuration=0, split=[0, 1])
    assert statistics.by_configuration(runs).test_accuracy.tolist() == [0.5]


@given(st.lists(st.tuples(*[st.sampled_from([0, 0.25, 0.5, 1])] * 2), min_size=3, max_size=5))
def test_the_expected_best_equals_an_enumeration(pairs):
    curve = statistics.expected_best(table(a=pairs)).a
    for budget in (1, 2, 3):
        picks = [
            np.mean([t for v, t in drawn if v == max(drawn)[0]]) for drawn in product(pairs, repeat=budget)
        ]
        assert curve[budget] == pytest.approx(np.mean(picks))


def test_paired_intervals_hold_together_and_see_a_small_gain():
    rng, misses = np.random.default_rng(0), 0
    for _ in range(60):
        shared = rng.random((80, 1))
        arms = {name: shared + rng.normal(0, 0.01, (80, 2)) for name in ("None", "b", "c", "d", "e")}
        arms["e"] += 0.01
        result = statistics.paired_differences(table(**arms))
        truth = np.array([0, 0, 0, 0.01])
        misses += ((result.low > truth) | (result.high < truth)).any()
        assert result.low["e"] > 0
    assert misses <= 7


def test_the_intervals_are_scipys_at_bonferronis_level():
    rng = np.random.default_rng(0)
    arms = {name: rng.random((15, 2)) for name in ("None", "b", "c")}
    gains = arms["c"][:, 1] - arms["None"][:, 1]
    mean = stats.ttest_1samp(gains, 0).confidence_interval(0.975)
    median = stats.quantile_test(gains).confidence_interval(0.975)
    found = statistics.paired_differences(table(**arms)).loc["c"]
    assert found.tolist() == pytest.approx([gains.mean(), *mean, np.median(gains), *median])


def at_most_five_percent(trials):
    return 0.05 + 3 * (0.05 * 0.95 / trials) ** 0.5


@pytest.mark.parametrize("method", [mean_interval, median_interval])
@pytest.mark.parametrize("noise", NOISES)
def test_noise_is_seldom_taken_for_an_effect(method, noise):
    assert max(on_noise(method, noise, size, 1000) for size in SIZES) <= at_most_five_percent(1000)


@pytest.mark.parametrize("sweep", ["table2", "fair", "tasks"])
def test_shuffled_arms_seldom_show_an_effect(sweep):
    for scores in shipped_scores(sweep).values():
        worst = max(when_shuffled(mean_interval, scores, size, 300) for size in SIZES)
        assert worst <= at_most_five_percent(300)


@pytest.mark.parametrize("sweep", ["table2", "fair"])
def test_the_median_is_covered_even_where_collapsed_runs_carry_the_mean(sweep):
    for scores in shipped_scores(sweep).values():
        assert 1 - coverage(median_interval, scores, 20, 300) <= at_most_five_percent(300)


@pytest.mark.parametrize("count", [1, 2, 4])
def test_too_few_configurations_give_no_finite_interval_and_say_so(count):
    runs = with_predictions(100).query(f"configuration < {count}")
    for estimate in (statistics.paired_differences, statistics.tuned_differences):
        with pytest.warns(statistics.TooFewConfigurations, match="gain of b:"):
            found = estimate(runs)
        assert found.loc["b", ["low", "high"]].tolist() == [-np.inf, np.inf]
    (ax,) = plots.differences(found.reset_index()).axes
    assert [line.get_linestyle() for line in ax.lines] == ["-", ":"]


def test_equal_gains_bound_nothing_until_they_are_too_many_for_luck():
    assert mean_interval([0.1] * 5) == (0.1, -np.inf, np.inf)
    assert mean_interval([0.1] * 6) == pytest.approx((0.1, 0.1, 0.1))


@given(st.sets(st.tuples(st.integers(0, 7), st.integers(0, 9)), min_size=1))
@pytest.mark.filterwarnings("ignore:Too few")
def test_an_identical_arm_gains_nothing_on_whichever_runs_it_has(finished):
    rows = [(n, "None", split, 0, (n * split % 7) / 7) for n, split in product(range(8), range(10))]
    rows += [(n, "same", split, 0, score) for n, _, split, _, score in rows if (n, split) in finished]
    found = statistics.paired_differences(pd.DataFrame(rows, columns=list(table(a=[])))).loc["same"]
    assert found.difference == found.median_difference == 0 and found.low <= 0 <= found.high


def test_a_rank_correlation_over_few_tasks_seldom_finds_a_link_in_noise():
    rng, found = np.random.default_rng(0), []
    names = ["lowest_curvature", "covered_edges", "total_resistance", "spectral_gap", "pair_resistance"]
    for _ in range(60):
        values = np.repeat(rng.normal(size=(12, 7)), 5, axis=0) + rng.normal(0, 0.5, (60, 7))
        moved = pd.DataFrame(values, columns=[*names, "jacobian", "gain"]).assign(dataset=np.arange(60) // 5)
        power = predictive_power(moved)
        found += list((power.low > 0) | (power.high < 0))
    assert np.mean(found) <= at_most_five_percent(len(found))


@pytest.mark.parametrize("count", [5, 10, 40])
def test_tuning_seldom_finds_an_effect_when_every_model_is_a_lucky_or_unlucky_draw(count):
    rng, alarms = np.random.default_rng(0), 0
    tested = np.packbits(np.ones(400, bool)).tobytes()
    for _ in range(100):
        rows = []
        for arm, n in product(["None", "b", "c"], range(count)):
            skill = rng.normal(0.6, 0.05)
            hits = rng.random(400) < skill
            rows.append(
                (n, arm, 0, rng.normal(skill, 0.02), hits.mean(), tested, np.packbits(hits).tobytes())
            )
        runs = pd.DataFrame(rows, columns=[*table(a=[]), "test_items", "test_hits"])
        found = statistics.tuned_differences(runs, resamples=100)
        alarms += ((found.low > 0) | (found.high < 0)).any()
    assert alarms / 100 <= at_most_five_percent(100)


def test_variance_goes_to_the_hyperparameter_that_matters():
    rng = np.random.default_rng(0)
    lr = rng.random(2000)
    runs = table(a=np.column_stack([lr, lr > 0.4])).assign(lr=lr, dropout=rng.random(2000))
    shares = statistics.variance_explained(runs)
    assert shares["lr"] > 0.8
    assert shares["dropout"] < 0.02


def with_predictions(items, shared_test_set=True):
    rng, rows = np.random.default_rng(0), []
    right = {"None": rng.random(2 * items) < 0.5, "b": rng.random(2 * items) < 0.7}
    for arm, n, split in product(right, range(6), range(2)):
        tested = np.arange(2 * items) % 2 == (0 if shared_test_set else split)
        hits = right[arm][tested] & (n > 0)
        packed = (np.packbits(bits).tobytes() for bits in (tested, hits))
        rows.append((n, arm, split, n / 10, hits.mean(), *packed))
    return pd.DataFrame(rows, columns=[*table(a=[]), "test_items", "test_hits"])


@pytest.mark.parametrize("shared_test_set", [True, False])
def test_tuned_intervals_admit_the_size_of_the_test_set(shared_test_set):
    for items in (27, 2700):
        runs = with_predictions(items, shared_test_set)
        result = statistics.tuned_differences(runs)
        assert result.accuracy.tolist() == pytest.approx(statistics.selection(runs).by_validation.tolist())
        binomial = stats.t.ppf(0.975, 5) * (0.46 / (items if shared_test_set else 2 * items)) ** 0.5
        # Separate test sets make the splits differ too, so the same noise is counted more than once.
        assert 0.75 < (result.high["b"] - result.difference["b"]) / binomial < (1.5 if shared_test_set else 3)


def test_tables_that_do_not_fit_are_refused():
    runs = with_predictions(10)
    with pytest.raises(ValueError, match="several data sets"):
        statistics.top_tenth(runs.assign(dataset=runs.split))
    with pytest.raises(ValueError, match="Finish the sweep"):
        statistics.tuned_differences(runs[1:])
    with pytest.raises(ValueError, match="preset 'fair'"):
        statistics.tuned_differences(runs.drop(columns="test_hits"))
    with pytest.raises(ValueError, match="needs the arm 'MLP'"):
        statistics.paired_differences(runs, "MLP")
    with pytest.raises(ValueError, match="no configuration and split in common"):
        statistics.paired_differences(runs[(runs.arm == "b") == (runs.split == 0)])
    with pytest.raises(ValueError, match="level is a probability"):
        statistics.paired_differences(runs, level=95)


def test_tuning_does_not_depend_on_the_order_of_the_rows():
    runs = with_predictions(50).assign(val_accuracy=0.5)
    expected = statistics.tuned_differences(runs)
    assert statistics.tuned_differences(runs.sort_values("test_accuracy", ascending=False)).equals(expected)


def test_a_table_that_has_been_through_csv_is_refused_with_the_cause():
    runs = with_predictions(10)
    with pytest.raises(ValueError, match="keep_default_na"):
        statistics.paired_differences(runs.assign(arm=runs.arm.where(runs.arm != "None")))
    with pytest.raises(ValueError, match="Parquet"):
        statistics.tuned_differences(runs.assign(test_hits=runs.test_hits.map(str)))
