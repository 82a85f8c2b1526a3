"""The subcommands that rewire a graph. Their flags follow from the table of methods."""

import argparse
from contextlib import suppress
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
    write_network,
    write_table,
)
from oversquash.graph import as_graph
from oversquash.graph.io.reading import counted
from oversquash.graph.io.writing import GRAPH_SUFFIXES, TABLE_SUFFIXES
from oversquash.rewiring import Rewiring, audit_theorem4, theorem4_census
from oversquash.rewiring.method import Method
from oversquash.rewiring.methods import METHOD_TABLE, METHODS, configured
from oversquash.rewiring.options import REQUIRED, Option
from oversquash.rewiring.theorem4 import NEAR_GREEDY

_AUDIT_OPTIONS = ("tau", "removal_bound", "seed")


def _method_options() -> dict[str, dict[str, Option]]:
    """Return the methods' options by name, and then by the methods that have one of that name."""
    options: dict[str, dict[str, Option]] = {}
    for key, method in METHOD_TABLE.items():
        for option in method.options():
            options.setdefault(option.name, {})[key] = option
    del options["new_edge_type"]  # a file has no types of edge for a model to read
    return options


def _method(arguments: argparse.Namespace) -> Method:
    """Return the chosen method, having read its flags by the types that it declares."""
    key = choose(arguments.method, METHODS, "rewiring method")
    options = given(arguments, _method_options())
    for option in METHOD_TABLE[key].options():
        if option.name in options:
            with suppress(ValueError):  # the method's own check says what is wrong
                options[option.name] = option.kind(options[option.name])
    return configured(key, **options)


def _rewire(arguments: argparse.Namespace) -> None:
    method = _method(arguments)
    check_suffix(arguments.output, GRAPH_SUFFIXES + TABLE_SUFFIXES)
    check_suffix(arguments.trace, TABLE_SUFFIXES)
    reading, source = read(arguments, arguments.output, arguments.trace)
    network, as_table = network_of(reading), not is_graph_file(arguments.output)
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
    options = given(arguments, _AUDIT_OPTIONS)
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


def _help(option: Option) -> str:
    value = f"{option.default:g}" if isinstance(option.default, float) else option.default
    default = "" if value in (REQUIRED, None) else f" (default: {value})"
    return (option.text + default).replace("%", "%%")


def _help_by_method(by_method: dict[str, Option]) -> str:
    """Describe an option that several methods may have, each in its own sense."""
    owners: dict[str, list[str]] = {}
    for key, option in by_method.items():
        owners.setdefault(_help(option), []).append(key)
    return " ".join(f"{', '.join(keys)}: {text}" for text, keys in owners.items())


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def register(commands: Commands) -> None:
    """Add these subcommands to the parser."""
    options = _method_options()
    command = add_command(
        commands,
        "rewire",
        "rewire a graph, and print source,target and its other columns for every edge",
        "edges.csv --steps 100 -o rewired.csv",
        "edges.csv --steps 100 --measure JLc --tau 20 --trace steps.csv",
        "Texas --steps 20 --method FoSR",
        required="--steps N ",
    )
    command.add_argument("--method", default="SDRF", help=f"{', '.join(METHODS)} (default: SDRF)")
    command.add_argument(
        "--trace", type=Path, metavar="FILE", help="write one row for each step to this file"
    )
    command.add_argument("--steps", required=True, metavar="N", help="the most steps to take")
    command.add_argument("--seed", metavar="N", help="seeds the draws, and settles ties (default: 0)")
    # A flag has no default and no type here. The chosen method gives both, or refuses the flag.
    for name, by_method in options.items():
        if name not in ("steps", "seed"):
            command.add_argument(_flag(name), metavar="VALUE", help=_help_by_method(by_method))
    command.set_defaults(run=_rewire)

    command = add_command(
        commands,
        "audit",
        "check edges against the conditions of Theorem 4",
        "edges.csv -o census.csv",
        "Cora --component paper --steps 100",
    )
    command.add_argument("--steps", type=int, help="check the edges that SDRF selects (default: all edges)")
    for name in _AUDIT_OPTIONS:
        option = options[name]["SDRF"]
        option = option._replace(default=NEAR_GREEDY) if name == "tau" else option
        command.add_argument(_flag(name), type=option.kind, help=_help(option))
    command.set_defaults(run=_audit)
