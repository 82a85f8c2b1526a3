"""The ``oversquash`` command."""

import argparse
import gc
import io
import os
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module
from importlib.metadata import version

_MODULES = {
    "graphs": ("curvature", "report"),
    "rewiring": ("rewire", "audit"),
    "sweeps": ("sweep",),
    "tables": ("replicate",),
    "scorecard": ("scorecard",),
}
_EXAMPLES = """\
examples:
  oversquash report edges.csv -o report.html    does this graph have bottlenecks?
  oversquash curvature Cora > curvature.csv
  oversquash rewire --help"""


def parser(command: str | None = None) -> argparse.ArgumentParser:
    """Build the parser of the command and its subcommands. Given one, it imports only what that needs."""
    main = argparse.ArgumentParser(
        "oversquash",
        description="Exact, fast graph curvature and rewiring.",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    main.add_argument("--version", action="version", version=version("oversquash"))
    commands = main.add_subparsers(required=True, metavar="COMMAND")
    for module in [module for module, names in _MODULES.items() if command in names] or _MODULES:
        import_module(f"{__name__}.{module}").register(commands)
    return main


def _run(arguments: argparse.Namespace) -> int:
    try:
        arguments.run(arguments)
        sys.stdout.flush()
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except MemoryError:
        print("oversquash: There is not enough memory for this graph.", file=sys.stderr)
        return 1
    except (ValueError, OSError, OverflowError) as error:
        print(f"oversquash: {error}", file=sys.stderr)
        return 1
    return 0


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command and return its exit status. Bad input gives one line and status 1."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # results are UTF-8, whatever the system's code page
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        if argv is not None:
            return _run(parser(next(iter(argv), None)).parse_args(argv))
        # The process is ours. Imports make no garbage, and searching them for it, as they load and again at
        # exit, would take a quarter of a short run.
        gc.disable()
        arguments = parser(next(iter(sys.argv[1:]), None)).parse_args()
        gc.freeze()
        gc.enable()
        warnings.formatwarning = lambda message, *_, **__: f"Warning: {message}\n"
        status = _run(arguments)
        gc.freeze()
        return status
    except KeyboardInterrupt:
        return 130
