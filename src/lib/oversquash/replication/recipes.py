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
    """Compute one of the book's tables afresh, and store nothing.

    Most tables need the benchmarks' files. Those on generated tasks, such as ``"tasks"``, ``"depths"`` and
    ``"predictors"``, do not.

    Parameters
    ----------
    name : str
        A key of ``oversquash.replication.RECIPES``. ``oversquash replicate --help`` says what each table
        holds.
    datasets : str or iterable of str, optional
        The benchmarks to cover. The default is all that the stored table covers.
    **settings
        Changes to the settings of the stored table, which its ``attrs["settings"]`` lists.

    Returns
    -------
    pandas.DataFrame
        The table, with a first column ``dataset``. Its ``attrs`` give the settings, the time taken, the
        versions and the hardware.

    See Also
    --------
    oversquash.replication.stored : Read the copy that ships with the package.

    Notes
    -----
    Chapter :doc:`3 </book/03-four-cycle-bug>` and later ones recompute a slice of a table in their "Run it
    yourself" cells.

    Examples
    --------
    Diagnose five small rings after each rewiring.

    >>> from oversquash.replication import replicate
    >>> table = replicate("predictors", "ring-4", graphs=5)
    >>> table.set_index("arm").edges[["None", "random"]].tolist()
    [8.0, 12.0]
    >>> table.attrs["settings"]
    {'graphs': 5, 'steps': 4, 'width': 16}
    """
    name = choose(name, RECIPES, "table")
    recipe = RECIPES[name]
    if isinstance(datasets, str):
        datasets = [datasets]
    wanted = datasets or recipe.datasets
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
