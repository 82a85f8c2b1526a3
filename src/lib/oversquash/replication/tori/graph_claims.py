"""Tori et al. on the faulty four-cycle count, and on the benchmarks."""

from collections.abc import Iterator

from oversquash.curvature import reference
from oversquash.datasets import sample_graph
from oversquash.replication import printed
from oversquash.replication.claim import TORI, Check, Claim, Tables, equal
from oversquash.replication.tori import findings


def _four_cycle_bug(table: Tables) -> Iterator[Claim]:
    graph = sample_graph()
    yield Claim(
        TORI,
        "Figure 2 and Listing 1",
        "On the sample graph's edge 0 ~ 1, the definition gives 0.10 and the first published code 0.08.",
        "Equal to two decimals.",
        [
            equal("the definition", 0.10, float(reference.bfc(graph, 0, 1)), ".2f"),
            equal("the listing", 0.08, float(reference.bfc_mod(graph, 0, 1)), ".2f"),
        ],
        chapter=3,
        caveat="We had the paper's text without its figures, so our sample graph is a reconstruction.",
    )
    wrong = findings.share_miscounted(table("four-cycle-bug"))
    yield Claim(
        TORI,
        "Appendix B",
        "The four-cycle term of the first published code does not match the definition of BFc.",
        "The two differ on some edge. Ours is the share of edges on which they do, leaves' edges aside.",
        [Check(name, "they differ", f"{share:.1%}", share > 0) for name, share in wrong.items()],
        chapter=3,
        tables=("four-cycle-bug",),
        note="The faulty term does not depend on the four-cycles without diagonals at all.",
    )


def _benchmarks(table: Tables) -> Iterator[Claim]:
    paper, sizes = printed.datasets(), table("datasets")
    whole = sizes[sizes.component == "all"].set_index("dataset")
    ours = findings.counted_as_printed(sizes).assign(homophily=whole.homophily)
    lost = findings.share_dropped(sizes).nodes

    def row(column: str, statement: str, form: str, caveat: str = "", note: str = "") -> Claim:
        checks = [equal(name, value, ours[column][name], form) for name, value in paper[column].items()]
        rule = "Equal, to the digits printed."
        return Claim(TORI, "Appendix C.1", statement, rule, checks, 5, ("datasets",), caveat, note)

    yield row(
        "nodes",
        "The number of nodes in each benchmark's largest connected component.",
        ",",
        caveat="The routine, which comes from earlier work, follows arcs forwards only. It drops "
        f"{lost.min():.0%} to {lost.max():.0%} of the nodes of the six directed graphs, which are connected.",
    )
    yield row(
        "edges",
        "The number of edges in each benchmark.",
        ",",
        note="For a directed graph these are arcs. The entry for Wisconsin is also its number of features, "
        "and looks like a slip in copying.",
    )
    yield row("features", "The number of features of each benchmark.", ",", note="We keep PyG's features.")
    yield row(
        "classes",
        "The number of classes in each benchmark.",
        "",
        note="Texas has five, of which the component keeps four.",
    )
    yield row("directed", "Which benchmarks are directed.", "")
    yield row(
        "homophily",
        "The homophily of each benchmark.",
        ".2f",
        caveat="Ours are for the whole graphs, which match the printed values better than the components do.",
    )


def claims(table: Tables) -> Iterator[Claim]:
    """Check Appendix B, and the data set table of Appendix C.1."""
    yield from _four_cycle_bug(table)
    yield from _benchmarks(table)
