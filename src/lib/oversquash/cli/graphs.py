"""The subcommands that measure a graph. ``report`` imports late, so that ``curvature`` starts fast."""

import argparse
from pathlib import Path

from oversquash._checks import choose
from oversquash.cli.streams import (
    Commands,
    add_command,
    check_suffix,
    given,
    is_graph_file,
    network_of,
    read,
    say,
    working,
    write,
    write_network,
    write_table,
)
from oversquash.curvature import edge_curvature
from oversquash.curvature.measures import MEASURE_TABLE
from oversquash.graph.io.writing import GRAPH_SUFFIXES, TABLE_SUFFIXES


def _curvature(arguments: argparse.Namespace) -> None:
    measure = choose(arguments.measure, MEASURE_TABLE, "measure")
    options = given(arguments, ("alpha", "device"))
    check_suffix(arguments.output, GRAPH_SUFFIXES + TABLE_SUFFIXES)
    reading, _ = read(arguments, arguments.output)
    with working(reading, f"Computing {measure}"):
        curvature = edge_curvature(reading.graph, measure, **options)
        if is_graph_file(arguments.output):
            network = network_of(reading).with_values("curvature", reading.graph, curvature.values)
            write_network(network, arguments.output)
        else:
            write_table(curvature.to_frame(), arguments.output)


def _report(arguments: argparse.Namespace) -> None:
    from oversquash.report import Report

    check_suffix(arguments.output, (".html", ".htm", ""))
    reading, _ = read(arguments, arguments.output)
    title = arguments.title or ("Your graph" if arguments.graph == "-" else Path(arguments.graph).name)
    with working(reading, "Making the report") as large:
        tell = (lambda stage: say(f"  {stage}")) if large else None
        report = Report(reading, title=title, tell=tell, **given(arguments, ("steps", "seed")))
        write([report.html.encode()], arguments.output)
    say(f"\n{report}")


def register(commands: Commands) -> None:
    """Add these subcommands to the parser."""
    command = add_command(
        commands,
        "curvature",
        "print source,target,curvature for every edge",
        "edges.csv > curvature.csv",
        "Cora --measure AFc_4 -o cora.gexf",
        "calls.tsv.gz --columns caller callee --measure ORC --alpha 0",
    )
    command.add_argument("--measure", default="BFc", help=f"{', '.join(MEASURE_TABLE)} (default: BFc)")
    command.add_argument("--alpha", type=float, help="the idleness of ORC (default: 0.5)")
    command.add_argument("--device", help="auto, cpu, or cuda for an NVIDIA GPU (default: auto)")
    command.set_defaults(run=_curvature)

    command = add_command(
        commands,
        "report",
        "write one HTML page on a graph's bottlenecks",
        "edges.csv -o report.html",
        "Cora --steps 100 > cora.html",
    )
    command.add_argument("--title", help="the page's heading (default: the graph's name)")
    command.add_argument(
        "--steps", type=int, help="steps of the trial of SDRF (default: 2%% of the edges, from 5 to 1000)"
    )
    command.add_argument("--seed", type=int, help="seeds the trial (default: 0)")
    command.set_defaults(run=_report)
