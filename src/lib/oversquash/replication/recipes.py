"""The list of tables, and the loop that computes one over the benchmarks."""

import time
from collections.abc import Iterable
from typing import Any

import pandas as pd

from oversquash._checks import choose
from oversquash._environment import environment
from oversquash._progress import progress
from oversquash.datasets import BENCHMARKS, NODE_BENCHMARKS, PAPER_BENCHMARKS
from oversquash.replication import (
    beyond_tables,
    curvature_tables,
    dataset_tables,
    geometry_tables,
    published_tables,
    rewiring_tables,
    riemannian_tables,
    sweep_tables,
)
from oversquash.replication.published import PUBLISHED
from oversquash.replication.recipe import Recipe
from oversquash.replication.store import stacked

RECIPES = {
    "datasets": Recipe(dataset_tables.statistics, BENCHMARKS),
    "curvatures": Recipe(curvature_tables.distributions, BENCHMARKS),
    "four-cycle-bug": Recipe(curvature_tables.four_cycle_bug, BENCHMARKS),
    "agreement": Recipe(rewiring_tables.agreement, PAPER_BENCHMARKS),
    "table1": Recipe(rewiring_tables.table1, PAPER_BENCHMARKS),
    "table1-variants": Recipe(rewiring_tables.table1_variants, PAPER_BENCHMARKS),
    "figure1": Recipe(rewiring_tables.figure1, PAPER_BENCHMARKS),
    "census": Recipe(rewiring_tables.census, PAPER_BENCHMARKS),
    "tightness": Recipe(rewiring_tables.tightness, PAPER_BENCHMARKS),
    "baselines": Recipe(sweep_tables.baselines, PAPER_BENCHMARKS),
    "published": Recipe(sweep_tables.published, PUBLISHED),
    "topping": Recipe(sweep_tables.topping, NODE_BENCHMARKS),
    "reruns": Recipe(sweep_tables.reruns, ("Cora", "CiteSeer")),
    **published_tables.RECIPES,
    **geometry_tables.RECIPES,
    **riemannian_tables.RECIPES,
    **beyond_tables.RECIPES,
}


def replicate(name: str, datasets: str | Iterable[str] | None = None, **settings: Any) -> pd.DataFrame:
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
