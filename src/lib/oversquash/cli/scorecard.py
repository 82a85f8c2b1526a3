"""The ``scorecard`` subcommand."""

import argparse
from itertools import groupby
from pathlib import Path

from oversquash.replication.scorecard import claims


def _scorecard(arguments: argparse.Namespace) -> None:
    for source, group in groupby(claims(arguments.results), lambda claim: claim.source):
        print(f"# {source}\n")
        for claim in group:
            print(claim)
            for check in claim.checks:
                star = " " if check.agrees else "*"
                paper = f"paper {check.paper}, " if check.paper else ""
                print(f"  {star} {check.item}: {paper}ours {check.ours}")
            print(f"  Rule: {claim.rule}")
            if claim.caveat:
                print(f"  Caveat: {claim.caveat}")
            print(f"  Chapter {claim.chapter}; {claim.command}\n")
    print("A star marks a check that does not agree.")


def register(commands: argparse._SubParsersAction) -> None:
    """Add the subcommand to the parser."""
    summary = "print each claim of the two papers, with the paper's values, ours and a verdict"
    command = commands.add_parser("scorecard", help=summary, description=summary)
    command.add_argument(
        "--results",
        type=Path,
        metavar="FOLDER",
        help="use the tables that `replicate` wrote here, in place of the shipped ones",
    )
    command.set_defaults(run=_scorecard)
