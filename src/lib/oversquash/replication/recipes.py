"""The lists of tables and of sweeps, and the loop that computes a table over the benchmarks."""

import time
from collections.abc import Iterable

import pandas as pd

from oversquash._checks import choose
from oversquash._environment import environment
from oversquash._progress import progress
from oversquash.replication.balla import geometry_tables, sensitivity_tables
from oversquash.replication.later import benchmark_sweeps, task_tables
from oversquash.replication.store import stacked
from oversquash.replication.tori import curvature_tables, dataset_tables, sdrf_tables, sweep_tables

RECIPES = {
    **dataset_tables.RECIPES,
    **curvature_tables.RECIPES,
    **sdrf_tables.RECIPES,
    **sweep_tables.RECIPES,
    **geometry_tables.RECIPES,
    **sensitivity_tables.RECIPES,
    **task_tables.RECIPES,
}
SWEEPS = sweep_tables.SWEEPS | benchmark_sweeps.SWEEPS


def replicate(name: str, datasets: str | Iterable[str] | None = None, **settings: object) -> pd.DataFrame:
    """Compute one of the book's tables from the real data. Nothing is written.

    Parameters
    ----------
    name
        A key of ``RECIPES``.
    datasets
        The benchmarks to cover. The default is all that the stored table covers.
    settings
        Changes to the settings of the stored table, which its ``attrs["settings"]`` lists.
    """
    name = choose(name, RECIPES, "table")
    recipe = RECIPES[name]
    wanted = [datasets] if isinstance(datasets, str) else datasets or recipe.datasets
    names = [choose(dataset, recipe.datasets, f"benchmark for {name}") for dataset in wanted]
    if unknown := [setting for setting in settings if setting not in recipe.settings]:
        raise ValueError(
            f"{name} has no setting {unknown[0]}. It has: {', '.join(recipe.settings) or 'none'}."
        )
    settings = recipe.settings | settings

    start = time.perf_counter()
    parts = {dataset: recipe.rows(dataset, **settings) for dataset in progress(names, desc=name)}
    table = stacked(parts)
    seconds = round(time.perf_counter() - start, 1)
    table.attrs = {"table": name, "datasets": names, "settings": settings, "seconds": seconds} | environment()
    return table
