import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from oversquash._files import write_parquet
from oversquash.cli import main
from oversquash.plots.scorecard import Cards
from oversquash.replication import RECIPES, SWEEPS, printed, stored
from oversquash.replication.claim import equal, same_effect, within
from oversquash.replication.scorecard import BALLA, EXTENSION, TORI, VERDICTS, Check, Claim, _tables, claims
from oversquash.replication.store import SHIPPED
from oversquash.replication.tori import audit_claims

BOOK = Path(__file__).parents[2] / "book"


@pytest.fixture(scope="module")
def card():
    return claims()


def claim(outcomes, source=TORI, **options):
    checks = [Check(f"item {n}", "1", "1", agrees) for n, agrees in enumerate(outcomes)]
    return Claim(source, "Table 9", "A statement.", "A rule.", checks, 1, **options)


def find(card, words):
    (found,) = (entry for entry in card if words in entry.statement)
    return found


@pytest.mark.parametrize(
    ("outcomes", "caveat", "verdict"),
    [
        ([1, 1], "", "reproduced"),
        ([1, 1], "a smaller scale", "reproduced with a caveat"),
        ([1, 1, 0], "", "reproduced with a caveat"),
        ([1, 0], "", "not reproduced"),
        ([0], "a smaller scale", "not reproduced"),
    ],
)
def test_the_rule(outcomes, caveat, verdict):
    assert claim(outcomes, caveat=caveat).verdict == verdict


@given(st.lists(st.booleans(), min_size=1, max_size=12))
def test_a_failed_check_or_a_caveat_never_improves_a_verdict(outcomes):
    rank = VERDICTS.index(claim(outcomes).verdict)
    assert VERDICTS.index(claim([*outcomes, False]).verdict) >= max(rank, 1)
    assert VERDICTS.index(claim(outcomes, caveat="some").verdict) >= max(rank, 1)
    assert (claim(outcomes, EXTENSION).verdict == "holds") == all(outcomes)


def test_a_claim_needs_a_check():
    with pytest.raises(ValueError, match="no checks"):
        claim([])


def test_the_kinds_of_check():
    assert equal("", 0.25, 0.247, ".2f").agrees and not equal("", 0.25, 0.244, ".2f").agrees
    assert within("", 6, 6, 7) == ("", "6", "6 to 7", True)
    assert within("", 5, 6, 6) == ("", "5", "6", False)
    assert [same_effect("", -30, ours).agrees for ours in (-40, -15, -14, 30)] == [True, True, False, False]


def test_every_table_figure_and_lemma_has_an_entry(card):
    places = {source: " ".join(c.where for c in card if c.source == source) for source in (TORI, BALLA)}
    for name in ("Table 1", "Table 2", "Figure 1", "Figure 2", "Figure 3", "Listing 1", "Theorem 4"):
        assert name in places[TORI]
    for name in ("Lemma 1", "Lemma 2", "Theorem 1", "Figure 1", "Appendix B"):
        assert name in places[BALLA]


def test_every_printed_number_of_the_tables_is_checked(card):
    checked = {
        where: sum(len(c.checks) for c in card if c.where == where) for where in ("Table 1", "Table 2")
    }
    assert checked["Table 1"] == printed.table1().size + printed.table1_percentages().size
    assert checked["Table 2"] >= printed.table2().size + printed.table2_deviations().size


def test_commands_and_chapters_exist_and_no_value_is_missing(card):
    for entry in card:
        assert set(entry.tables) <= {*RECIPES, *SWEEPS}
        assert list(BOOK.glob(f"{entry.chapter:02}-*.ipynb"))
        assert not any("nan" in check.ours.lower().split() for check in entry.checks)


def test_the_known_slips_are_found(card):
    def failing(words):
        return [check.item for check in find(card, words).checks if not check.agrees]

    assert failing("The number of edges in each") == ["Wisconsin"]
    assert failing("The percentages") == ["MUTAG, condition 2b"]
    assert failing("The range of each hyperparameter") == ["dropout", "weight_decay"]
    assert find(card, "losses of tens of points").verdict == "not reproduced"


def test_the_harm_of_rewiring_is_measured_on_the_same_configurations_as_in_the_chapter(card):
    shown = {check.item: check.ours for check in find(card, "losses of tens of points").checks}
    row = stored("reruns").set_index(["dataset", "arm"]).loc["CiteSeer", "JLc"]
    assert shown["CiteSeer, JLc"] == f"{100 * (row.ours - row.ours_unrewired):+.1f}" == "-1.2"


def test_the_books_own_findings_hold(card):
    assert {entry.verdict for entry in card if entry.source == EXTENSION} == {"holds"}


def test_a_verdict_follows_the_results(card, tmp_path):
    table = stored("table1")
    write_parquet(table.assign(condition_2=table.steps), tmp_path / "table1.parquet")
    assert find(card, "seldom meet").verdict == "reproduced"
    assert find(audit_claims.claims(_tables(tmp_path)), "seldom meet").verdict == "not reproduced"


def test_a_sweep_of_one_benchmark_replaces_only_that_benchmark(tmp_path):
    shutil.copytree(SHIPPED / "table2" / "Texas", tmp_path / "fair" / "Texas")
    sizes, shipped = (table.dataset.value_counts() for table in (_tables(tmp_path)("fair"), stored("fair")))
    assert sizes["Texas"] > shipped["Texas"]
    assert sizes.drop("Texas").to_dict() == shipped.drop("Texas").to_dict()


def test_a_folder_without_results_is_an_error(tmp_path):
    with pytest.raises(FileNotFoundError, match="holds no result tables"):
        claims(tmp_path / "mistyped")


def test_the_command_prints_every_claim(card, monkeypatch, capsys):
    monkeypatch.setattr("oversquash.cli.scorecard.claims", lambda results: card)
    assert main(["scorecard"]) == 0
    text = capsys.readouterr().out
    assert all(str(entry) in text for entry in card)
    assert "* Wisconsin: paper 1,703, ours 362" in text


def test_cards_keep_text_as_text():
    entry = replace(
        claim([0], caveat="<i>"), statement="δ < 1 & <b>", checks=[Check("<u>", "1", "-2", False)]
    )
    page = Cards([entry])._repr_html_()
    assert "δ &lt; 1 &amp; &lt;b&gt;" in page and "−2 ✗" in page
    assert "<i>" not in page and "<u>" not in page
