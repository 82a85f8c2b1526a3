"""The ``sweep`` subcommand."""

import argparse
import warnings
from pathlib import Path

import numpy as np

from oversquash.cli.streams import Commands
from oversquash.replication.sweep_tables import full_scale
from oversquash.sweeps import PRESETS, statistics, sweep
from oversquash.sweeps.arms import ARM_TABLE, ARMS
from oversquash.sweeps.config import labelled_graph, read_config


def _sweep(arguments: argparse.Namespace) -> None:
    source = arguments.source
    options = read_config(Path(source)) if source.lower().endswith(".toml") else {"data": source}
    if "data" not in options:
        raise ValueError(f'{source} does not say what to train on. Add a line such as data = "Texas".')
    if arguments.full_scale:
        if arguments.configurations is not None and arguments.splits is not None:
            raise ValueError("With both --configurations and --splits, --full-scale has nothing left to set.")
        options["configurations"], options["splits"] = full_scale(str(options["data"]))
    for name in ("store", "preset", "configurations", "splits", "arms", "seed", "device", "scheduler"):
        if getattr(arguments, name) is not None:
            options[name] = getattr(arguments, name)
    if arguments.device is not None:  # under either name, it wins over the file
        options.pop("backend", None)
    options.setdefault("store", Path("results", f"sweep-{Path(source).stem.lower()}"))
    if str(options["data"]).lower().endswith(".npz"):
        options["data"] = labelled_graph(Path(options["data"]))

    runs = sweep(**options)
    summary = statistics.selection(runs).assign(top_tenth=statistics.top_tenth(runs)["mean"])
    print("Test accuracy, %")
    print((100 * summary).to_string(float_format="{:.2f}".format))
    if "None" in summary.index and len(summary) > 1:
        with warnings.catch_warnings(action="ignore", category=statistics.TooFewConfigurations):
            gains = 100 * statistics.paired_differences(runs)
        print("The mean and the median gain over None, across the configurations, with 95% intervals")
        print(gains.to_string(float_format="{:.2f}".format))
        if np.isinf(gains).any(axis=None):
            print("An infinite interval means that there are too few configurations to tell.")
    print(f"{len(runs)} runs, of which {runs.diverged.sum()} diverged, are in {options['store']}")


def scale_options(command: argparse._ActionsContainer) -> None:
    """Add the options that say how large a sweep is and where it runs."""
    command.add_argument("--configurations", type=int, help="how many to draw")
    command.add_argument(
        "--full-scale",
        action="store_true",
        default=None,
        help="as many configurations and splits as the paper",
    )
    command.add_argument(
        "--device", "--backend", help="cpu, or cuda to train on an NVIDIA GPU (default: cpu)"
    )
    command.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")


def register(commands: Commands) -> None:
    """Add the subcommand to the parser."""
    summary = "compare rewirings over a random search; run it again to resume or extend it"
    command = commands.add_parser("sweep", help=summary, description=summary)
    command.add_argument(
        "source", help="a benchmark's name, a labelled graph (.npz) or a config file (.toml)"
    )
    command.add_argument(
        "--store", type=Path, help="the folder for the results (default: results/sweep-NAME)"
    )
    command.add_argument("--preset", help=f"{' or '.join(PRESETS)} (default: fair)")
    command.add_argument("--splits", type=int, help="how many splits to train on (default: 5)")
    command.add_argument(
        "--arms", nargs="+", help=f"any of {', '.join(ARM_TABLE)} (default: {', '.join(ARMS)})"
    )
    command.add_argument("--seed", type=int, help="seeds the configurations (default: 0)")
    scale_options(command)
    command.set_defaults(run=_sweep)
