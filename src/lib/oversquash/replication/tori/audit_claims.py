"""Tori et al. on Theorem 4, and on the edges that SDRF selects."""

from collections.abc import Iterator

from oversquash.replication import design, printed
from oversquash.replication.claim import TORI, Check, Claim, Tables, equal, within
from oversquash.replication.tori import findings

_CONDITIONS = {"condition_2": "condition 2", "condition_2b": "condition 2b"}
_CITATIONS = list(design.CITATION_GRAPHS)
_SETTINGS = (
    "The paper gives no τ or C⁺ for these runs. We use a nearly greedy run with no removal, "
    "which is the simple setting that comes closest."
)


def _theorem(table: Tables) -> Iterator[Claim]:
    statements = {
        "condition_2": (
            "Theorem 4",
            "Behind an edge that meets condition 2, more than 1/δ nodes have a mean sensitivity below "
            "(αβ)² δ^¼. The theorem is Topping et al.'s.",
        ),
        "condition_2b": ("Equation 3", "The weaker condition 2b is enough for the same conclusion."),
    }
    for column, (where, statement) in statements.items():
        edges = table("tightness").query(column)
        crowd = (edges.q_size * edges.delta).min()
        ratio = findings.nearest_to_the_bound(table("tightness"), column)
        yield Claim(
            TORI,
            where,
            statement,
            f"No counterexample among the {len(edges)} sampled edges that meet the condition.",
            [
                Check("least δ × size of the set", "above 1", f"{crowd:.2f}", crowd > 1),
                Check("greatest sensitivity ÷ bound", "below 1", f"{ratio:.3f}", ratio < 1),
            ],
            chapter=7,
            tables=("tightness",),
            caveat="The paper does not define the set of nodes, so we chose one. We measure GCNs only.",
            note="For a GCN the inequality holds on every edge, whatever the conditions.",
        )


def _table1(table: Tables) -> Iterator[Claim]:
    paper, seeds = printed.table1(), table("table1").groupby("dataset")
    ranges = findings.audit_ranges(table("table1"))

    def column(name: str, statement: str, caveat: str, note: str = "") -> Claim:
        checks = [within(d, count, *ranges[name].loc[d]) for d, count in paper[name].items()]
        rule = f"The printed count lies in our range over {seeds.size().min()} seeds."
        return Claim(TORI, "Table 1", statement, rule, checks, 7, ("table1",), caveat, note)

    yield column(
        "steps",
        "The number of edges rewired on each benchmark.",
        "For the nine single graphs this is an input, and agreement says only that no run stops early. "
        "For MUTAG and PROTEINS the steps for each graph are not given, and we take 20 and 50.",
    )
    yield column("condition_2", "How many of the selected edges meet condition 2.", _SETTINGS)
    yield column(
        "condition_2b",
        "How many of the selected edges meet condition 2b.",
        _SETTINGS,
        "These counts depend strongly on τ, and chapter 7 finds a τ that covers each one that we miss.",
    )
    yield Claim(
        TORI,
        "Table 1",
        "The percentages beside those counts.",
        "Equal, to the digits printed, to the quotient of the paper's own counts.",
        [
            equal(
                f"{name}, {label}",
                float(text),
                100 * paper[condition][name] / paper.steps[name],
                f".{len(text.partition('.')[2])}f",
            )
            for condition, label in _CONDITIONS.items()
            for name, text in printed.table1_percentages()[condition].items()
        ],
        chapter=7,
    )


def _shares(table: Tables) -> Iterator[Claim]:
    paper = findings.shares_of_steps(printed.table1().rename_axis("dataset"))
    ours = findings.shares_of_steps(table("table1"))
    yield Claim(
        TORI,
        "Section 3.1",
        "The edges that SDRF selects seldom meet condition 2.",
        "Fewer than a quarter do.",
        [
            Check(name, f"{share:.1%}", f"{ours.condition_2[name]:.1%}", ours.condition_2[name] < 0.25)
            for name, share in paper.condition_2.items()
        ],
        chapter=7,
        tables=("table1",),
        note="This is the paper's first main finding. It holds under every setting of SDRF that we tried.",
    )
    everywhere = [rows.condition_2b.mean() for rows in (paper, ours)]
    cited = [rows.condition_2b[_CITATIONS].mean() for rows in (paper, ours)]
    yield Claim(
        TORI,
        "Section 3.1",
        "More of them meet condition 2b, above all on the citation graphs, but most still do not.",
        "The mean share is below one half, and is higher on the citation graphs.",
        [
            Check("all benchmarks", f"{everywhere[0]:.0%}", f"{everywhere[1]:.0%}", everywhere[1] < 0.5),
            Check("citation graphs", f"{cited[0]:.0%}", f"{cited[1]:.0%}", cited[1] > everywhere[1]),
        ],
        chapter=7,
        tables=("table1",),
        caveat=_SETTINGS,
    )


def _figure1(table: Tables) -> Iterator[Claim]:
    points = table("figure1")
    failing, meeting = points[~points.condition_2b], points[points.condition_2b]
    quarters = failing.groupby("dataset").quarter.nunique().reindex(points.dataset.unique(), fill_value=0)
    yield Claim(
        TORI,
        "Figure 1a",
        "Edges fail condition 2b at all times in a run, so the failures are not an effect of saturation.",
        "Some selected edge fails in each quarter of the run.",
        [Check(name, "at any time", f"in {count} quarters", count == 4) for name, count in quarters.items()],
        chapter=7,
        tables=("figure1",),
        caveat=_SETTINGS,
        note="Time does play a part: on most benchmarks more edges fail late than early.",
    )
    close = meeting.edges[meeting.delta * meeting.triangles >= 0.9].sum()
    yield Claim(
        TORI,
        "Figure 1b",
        "Edges that meet condition 2b are sometimes close to its bound of δ = 1/t.",
        "Some come within a tenth of it.",
        [Check("such edges", "some", f"{close:,} of {meeting.edges.sum():,}", close > 0)],
        chapter=7,
        tables=("figure1",),
        caveat=_SETTINGS,
    )


def claims(table: Tables) -> Iterator[Claim]:
    """Check Theorem 4, Table 1, Figure 1 and the statements of Section 3.1."""
    for part in (_theorem, _table1, _shares, _figure1):
        yield from part(table)
