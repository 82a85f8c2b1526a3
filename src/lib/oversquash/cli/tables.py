"""The ``replicate`` subcommand."""

import argparse
import sys
from pathlib import Path

from oversquash._checks import choose, whole
from oversquash._files import write_parquet
from oversquash.cli.streams import Commands, given
from oversquash.cli.sweeps import scale_options
from oversquash.replication import RECIPES, SWEEPS, replicate
from oversquash.replication.store import SHIPPED
from oversquash.replication.sweep_tables import full_scale
from oversquash.sweeps import sweep
from oversquash.training.train import backend_and_device

_SCALE_OPTIONS = ("configurations", "device", "full_scale", "scheduler")


def _check_options(names: list[str], arguments: argparse.Namespace) -> None:
    """Refuse an option that applies to none of these names, and say if it applies to only some."""
    tables = [name for name in names if name in RECIPES]
    for key in given(arguments, _SCALE_OPTIONS):
        flag = "--" + key.replace("_", "-")
        without = [name for name in tables if key not in RECIPES[name].settings]
        if without == names:
            raise ValueError(f"{flag} does not apply to {', '.join(without)}.")
        if without:
            print(f"{flag} applies to all but {', '.join(without)}.", file=sys.stderr)
    if arguments.ship and tables and arguments.datasets:
        raise ValueError("A shipped table covers all of its benchmarks, so --ship cannot go with --datasets.")
    if arguments.ship and tables and arguments.configurations:
        raise ValueError("A shipped table has the book's scale, so --ship cannot go with --configurations.")


def _table(name: str, folder: Path, arguments: argparse.Namespace) -> None:
    settings = {
        key: value for key, value in given(arguments, _SCALE_OPTIONS).items() if key in RECIPES[name].settings
    }
    table = replicate(name, arguments.datasets, **settings)
    # A slice gets a name of its own, so that it never replaces a whole table.
    stem = "_".join([name, *table.attrs["datasets"]]) if arguments.datasets else name
    path = folder / f"{stem}.parquet"
    write_parquet(table, path)
    scalars = [column for column in table if not isinstance(table[column].iloc[0], list)]
    print(table[scalars].to_string(index=False, max_rows=80, float_format="{:.4g}".format))
    print(f"Stored {len(table)} rows in {path}")


def _sweeps(name: str, folder: Path, arguments: argparse.Namespace) -> None:
    recipe = SWEEPS[name]
    asked = arguments.datasets or recipe.scales
    datasets = [choose(dataset, recipe.scales, f"benchmark for {name}") for dataset in asked]
    for dataset in datasets:
        configurations, splits = full_scale(dataset) if arguments.full_scale else recipe.scales[dataset]
        configurations = arguments.configurations or configurations
        runs = sweep(
            dataset,
            folder / name / dataset,
            preset=recipe.preset,
            space=recipe.space_on(dataset),
            arms=recipe.arms,
            configurations=configurations,
            splits=splits,
            device=arguments.device or "cpu",
            scheduler=arguments.scheduler,
        )
        print(
            f"{dataset}: {configurations} × {splits}, {len(runs)} runs in {folder / name / dataset}",
            flush=True,
        )


def _replicate(arguments: argparse.Namespace) -> None:
    asked = RECIPES if arguments.names == ["all"] else arguments.names
    names = [choose(name, RECIPES | SWEEPS, "table") for name in asked]
    if arguments.configurations is not None:
        whole(arguments.configurations, "--configurations", 1)
    if arguments.device is not None:
        _, arguments.device = backend_and_device("auto", arguments.device)
    _check_options(names, arguments)
    folder = SHIPPED if arguments.ship else arguments.output
    for name in names:
        if name in SWEEPS:
            _sweeps(name, folder, arguments)
        else:
            _table(name, folder, arguments)


def register(commands: Commands) -> None:
    """Add the subcommand to the parser."""
    summary = "compute one of the book's tables from the real data, and store it with its settings"
    tables = [f"  {name:<17} {recipe.summary}" for name, recipe in RECIPES.items()]
    sweeps = [f"  {name:<17} {recipe.summary}" for name, recipe in SWEEPS.items()]
    command = commands.add_parser(
        "replicate",
        help=summary,
        description=summary,
        epilog="\n".join(["tables:", *tables, "", "sweeps, which take hours and resume:", *sweeps]),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    command.add_argument(
        "names", nargs="+", metavar="NAME", help="a name from below, or 'all' for the tables"
    )
    command.add_argument("--datasets", nargs="+", metavar="DATASET", help="cover only these benchmarks")
    where = command.add_mutually_exclusive_group()
    where.add_argument(
        "-o", "--output", type=Path, default=Path("results"), help="the folder (default: results)"
    )
    where.add_argument(
        "--ship", action="store_true", help="write the copy in the package, which the book shows"
    )
    scale_options(command.add_argument_group("for sweeps; some tables take --configurations or --device"))
    command.set_defaults(run=_replicate)
