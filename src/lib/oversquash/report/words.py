"""The plain reading of the findings. It may claim only what the book shows."""

import math
from collections.abc import Hashable, Mapping

from oversquash.diagnostics import Bounds
from oversquash.graph.io.reading import counted
from oversquash.report.cuts import NARROW
from oversquash.report.findings import Findings
from oversquash.report.ignored import Ignored

_NAMED = 3  # an answer names this many edges of a cut


def number(value: float) -> str:
    """Write a number to three digits, with a real minus sign."""
    digits = 6 if -2 < value <= -1.995 else 3  # BFc comes close to −2, but never reaches it
    return (f"{value:,.0f}" if abs(value) >= 999.5 else f"{value + 0.0:.{digits}g}").replace("-", "−")


def share(part: float, whole: float = 1) -> str:
    """Write a share as a percentage that is 0% or 100% only if it is exactly that."""
    percent = 100 * part / whole
    if 0 < percent < 0.01:
        return "under 0.01%"
    if 99 < percent < 100:
        return "over 99%"
    return f"{percent:.2g}%" if percent < 10 else f"{percent:.0f}%"


def bounded(bounds: Bounds) -> str:
    """Write a value, or the range in which it is known to lie."""
    return number(bounds.upper) if bounds.exact else f"{number(bounds.lower)} to {number(bounds.upper)}"


def _edges_that(count: int, verb: str) -> str:
    return f"{counted(count, 'edge')} {verb}{'s' * (count == 1)}"


def _listed(items: list[str]) -> str:
    *most, last = items
    return f"{', '.join(most)} and {last}" if most else last


def _continued(sentence: str) -> str:
    return sentence[0].lower() + sentence[1:]


def _single_edges(found: Findings) -> str:
    census = found.census
    if census["condition_2"]:
        return (
            f"Yes. {_edges_that(census['condition_2'], 'meet')} the condition of Theorem 4: behind such "
            "an edge is a crowd of nodes that can hardly hear what is in front of it."
        )
    if census["covered"]:
        return (
            f"In a weak sense. No edge meets the condition of Theorem 4, but "
            f"{_edges_that(census['covered'], 'meet')} the weaker condition 2b with a BFc below −1."
        )
    negative = (
        f"Of the edges, {share(census['negative'], found.graph.num_edges)} have a negative BFc, but none is "
        "below −1 and meets even its weaker condition."
        if census["negative"]
        else "No edge has a negative BFc."
    )
    return (
        f"None that Theorem 4 covers. {negative} That does not rule out over-squashing, since curvature "
        "looks only two steps around an edge."
    )


def _narrowest(found: Findings, names: Mapping[Hashable, str]) -> str:
    cut = found.cuts[0]
    edges = [f"{names[u]} ~ {names[v]}" for u, v in found.ends(cut)[:_NAMED]]
    sides = f"{counted(cut.nodes, 'node')} and {cut.other_nodes:,} others"
    if cut.bridges:
        link = f"The edge {edges[0]} is the only link between {sides}"
        return link + (f", on a path of {len(cut.edges):,} such edges." if len(cut.edges) > 1 else ".")
    if len(cut.edges) > _NAMED:
        return f"Only {len(cut.edges):,} edges run between {sides}, among them {_listed(edges)}."
    return f"The edges {_listed(edges)} are the only links between {sides}."


def _by_gap(gap: Bounds) -> str:
    # By Cheeger's inequality, the least share of a group's edge ends that leave it is between gap / 2 and
    # √(2 gap). Both are rounded outwards, so that the sentence stays true.
    least = math.floor(50 * gap.lower + 1e-9)
    most = math.ceil(1000 * math.sqrt(2 * gap.upper)) / 10
    if most <= 100 * NARROW:
        verdict = f"Yes. In some group of nodes, perhaps small, at most {most:g}% of the edge ends lead out"
    elif least >= 100 * NARROW:
        verdict = (
            f"No. However the nodes are split in two, at least {least}% of the smaller side's edge ends cross"
        )
    else:
        verdict = "Not settled. A narrow cut is neither found nor ruled out"
    return f"{verdict}: the spectral gap is {bounded(gap)}."


def _whole_graph(found: Findings, names: Mapping[Hashable, str]) -> str:
    if found.cuts:
        verdict = f"Yes. {_narrowest(found, names)}"
        where = "Within a piece"
    else:
        verdict = _by_gap(found.shapes["before"].gap)
        held = share(found.main.num_nodes, found.graph.num_nodes)
        where = f"Within the largest, which has {held} of the nodes"
    if found.components == 1:
        return verdict
    return (
        f"The graph is in {found.components:,} pieces, and no message passes between them. "
        f"{where}: {_continued(verdict)}"
    )


def _rewiring(found: Findings, ignored: Ignored) -> str:
    wide = found.shapes["before"].gap.lower >= 2 * NARROW and not found.cuts
    if wide and not found.census["covered"] and not ignored.decisive:
        start = "Nothing measured here calls for it"
        start += ", unless your task needs messages between the pieces." if found.components > 1 else "."
    else:
        start = "Only if your task needs information from far away, which the graph alone cannot tell."
    return (
        f"{start} On six node benchmarks, the book finds no gain from SDRF for a tuned GCN (chapter 9). On "
        "small tasks built to need a distant node, even a few random edges help a great deal (chapter 13). "
        "To find out for your task, compare it with no rewiring, with random edges and with no graph at all."
    )


def warnings(ignored: Ignored) -> list[str]:
    """Say what the graph holds that could change an answer, and was not measured."""
    sentences = []
    if ignored.weights:
        sentences.append(
            f"The weights were ignored ({_listed(list(ignored.weights))}): a weak edge counts as much as a "
            "strong one. If the weak ones hardly matter, remove them and ask again."
        )
    if ignored.one_way:
        sentences.append(
            f"The directions were ignored: {_edges_that(ignored.one_way, 'lead')} one way only, and this "
            "page lets messages pass both ways."
        )
    if ignored.uneven:
        sentences.append("The repeated edges were ignored: an edge counts once, however often it is given.")
    return sentences


def answers(found: Findings | None, names: Mapping[Hashable, str], ignored: Ignored | None) -> dict[str, str]:
    """Answer the report's questions. A graph without edges has no findings, and a file no ``ignored``."""
    if found is None:
        return {"Is there anything to measure?": "No. The graph has no edges, so no message passes at all."}
    single, whole = _single_edges(found), _whole_graph(found, names)
    if ignored is None:
        whole += " This counts all edges alike, whatever weights or directions the source gives them."
    elif ignored.decisive:
        lost = _listed(ignored.decisive)
        single = f"With the {lost} ignored: {_continued(single)}"
        whole = f"Not known for the graph as given, since its {lost} were ignored. Without them: " + (
            _continued(whole)
        )
    return {
        "Are single edges bottlenecks?": single,
        "Does the whole graph have a narrow cut?": whole,
        "Is rewiring worth trying?": _rewiring(found, ignored or Ignored()),
    }
