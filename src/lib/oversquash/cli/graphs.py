"""Subcommands that take a graph. Each imports what it needs when it runs, so that the others start fast."""

import argparse
from pathlib import Path
from typing import Any

from oversquash._checks import choose
from oversquash.cli.streams import (
    add_source,
    check_suffix,
    given,
    is_graph_file,
    read,
    say,
    working,
    write,
    write_network,
    write_table,
)
from oversquash.curvature import MEASURES, edge_curvature
from oversquash.graph import as_graph
from oversquash.graph.io.network import Network
from oversquash.graph.io.reading import Reading, counted
from oversquash.graph.io.writing import GRAPH_SUFFIXES, TABLE_SUFFIXES

_SDRF_OPTIONS = ("tau", "removal_bound")
_METHOD_OPTIONS = {
    "batches": "BORF: how many times to compute the curvatures (default: 3)",
    "removals": "BORF: the most edges to remove (default: 0)",
    "warm_up": "FoSR: rounds of power iteration at the start (default: 50)",
    "iterations": "FoSR: rounds before each step (default: 1)",
    "max_nodes": "GTR: refuse a larger graph (default: 8000)",
}


def _network(reading: Reading) -> Network:
    return reading.network() if reading.network else Network.of_graph(reading.graph)


def _curvature(arguments: argparse.Namespace) -> None:
    measure = choose(arguments.measure, (*MEASURES, "ORC"), "measure")
    options = given(arguments, ("alpha", "device"))
    check_suffix(arguments.output, GRAPH_SUFFIXES + TABLE_SUFFIXES)
    reading, _ = read(arguments, arguments.output)
    with working(reading, f"Computing {measure}"):
        curvature = edge_curvature(reading.graph, measure, **options)
        if is_graph_file(arguments.output):
            network = _network(reading).with_values("curvature", reading.graph, curvature.values)
            write_network(network, arguments.output)
        else:
            write_table(curvature.to_frame(), arguments.output)


def _rewire(arguments: argparse.Namespace) -> None:
    from oversquash.rewiring import Rewiring
    from oversquash.rewiring.methods import configured

    options = given(arguments, ("steps", "seed", "measure", *_SDRF_OPTIONS, *_METHOD_OPTIONS))
    method = configured(arguments.method, **options)
    check_suffix(arguments.output, GRAPH_SUFFIXES + TABLE_SUFFIXES)
    check_suffix(arguments.trace, TABLE_SUFFIXES)
    reading, source = read(arguments, arguments.output, arguments.trace)
    network, as_table = _network(reading), not is_graph_file(arguments.output)
    with working(reading, f"Rewiring by {method.name}"):
        run = Rewiring(source, method)
        graph = as_graph(run.graph)
        if arguments.trace:
            write_table(run.trace, arguments.trace)
        if as_table and network.edges.empty:  # with no columns to keep, loops and repeats tell nothing
            write_table(graph.to_frame(), arguments.output)
        else:
            write_network(network.rewired(graph), arguments.output)
    if as_table and (isolated := int((graph.degrees == 0).sum())):
        say(f"An edge list has no place for {counted(isolated, 'node')} without edges.")
    if as_table and not network.nodes.empty:
        say("An edge list has no place for the nodes' attributes. An output named *.graphml keeps them.")
    say(run)


def _audit(arguments: argparse.Namespace) -> None:
    from oversquash.rewiring import audit_theorem4, theorem4_census

    options = given(arguments, ("seed", *_SDRF_OPTIONS))
    check_suffix(arguments.output, TABLE_SUFFIXES)
    reading, source = read(arguments, arguments.output)
    with working(reading, "Checking the conditions"):
        if arguments.steps is None:
            table = theorem4_census(reading.graph)
        else:
            table = audit_theorem4(source, arguments.steps, **options)
        write_table(table, arguments.output)
    if options and arguments.steps is None:
        say("Warning: without --steps SDRF does not run, so its options have no effect.")
    met = f"{table.condition_2.sum()} meet condition 2 and {table.condition_2b.sum()} meet condition 2b"
    say(f"Of {len(table)} edges, {met}.")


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


def _command(commands: Any, name: str, summary: str, *examples: str) -> argparse.ArgumentParser:
    command = commands.add_parser(
        name,
        help=summary,
        description=summary,
        usage=f"oversquash {name} GRAPH {'--steps STEPS ' * (name == 'rewire')}[options]",
        epilog="\n  ".join(["examples:", *(f"oversquash {name} {example}" for example in examples)]),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add_source(command)
    command.add_argument(
        "-o", "--output", type=Path, metavar="FILE", help="write here, in the format that the suffix names"
    )
    return command


def _sdrf_options(command: argparse.ArgumentParser, tau: int) -> None:
    command.add_argument("--tau", type=float, help=f"SDRF: 0 is random, inf is greedy (default: {tau})")
    command.add_argument(
        "--removal-bound",
        type=float,
        metavar="BOUND",
        help="SDRF: remove the highest edge if it is above this",
    )
    command.add_argument("--seed", type=int, help="seeds the draws (default: 0)")


def register(commands: Any) -> None:
    """Add these subcommands to the parser."""
    command = _command(
        commands,
        "curvature",
        "print source,target,curvature for every edge",
        "edges.csv > curvature.csv",
        "Cora --measure AFc_4 -o cora.gexf",
        "calls.tsv.gz --columns caller callee --measure ORC --alpha 0",
    )
    command.add_argument("--measure", default="BFc", help=f"{', '.join(MEASURES)} or ORC (default: BFc)")
    command.add_argument("--alpha", type=float, help="the idleness of ORC (default: 0.5)")
    command.add_argument("--device", help="auto, cpu, or cuda for an NVIDIA GPU (default: auto)")
    command.set_defaults(run=_curvature)

    command = _command(
        commands,
        "rewire",
        "rewire a graph, and print source,target and its other columns for every edge",
        "edges.csv --steps 100 -o rewired.csv",
        "edges.csv --steps 100 --measure JLc --tau 20 --trace steps.csv",
        "Texas --steps 20 --method FoSR",
    )
    command.add_argument("--steps", type=int, required=True, help="the most steps to take")
    command.add_argument(
        "--method", default="SDRF", help="SDRF, aware (theorem-aware SDRF), BORF, FoSR or GTR (default: SDRF)"
    )
    command.add_argument(
        "--trace", type=Path, metavar="FILE", help="write one row for each step to this file"
    )
    command.add_argument("--measure", help=f"SDRF: {', '.join(MEASURES)} (default: BFc)")
    _sdrf_options(command, 100)
    for name, text in _METHOD_OPTIONS.items():
        command.add_argument(f"--{name.replace('_', '-')}", type=int, metavar="N", help=text)
    command.set_defaults(run=_rewire)

    command = _command(
        commands,
        "audit",
        "check edges against the conditions of Theorem 4",
        "edges.csv -o census.csv",
        "Cora --component paper --steps 100",
    )
    command.add_argument("--steps", type=int, help="check the edges that SDRF selects (default: all edges)")
    _sdrf_options(command, 25000)
    command.set_defaults(run=_audit)

    command = _command(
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
