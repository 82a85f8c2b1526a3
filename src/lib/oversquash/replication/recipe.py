"""What a table is made from."""

import inspect
from collections.abc import Callable
from typing import Any, NamedTuple

import pandas as pd


class Recipe(NamedTuple):
    """A function from a benchmark's name to its rows, whose keyword arguments are the table's settings."""

    rows: Callable[..., pd.DataFrame]
    datasets: tuple[str, ...]

    @property
    def settings(self) -> dict[str, Any]:
        """The settings that the table takes, with their defaults."""
        _, *options = inspect.signature(self.rows).parameters.values()
        return {option.name: option.default for option in options}

    @property
    def summary(self) -> str:
        """One line on what the table holds."""
        return (self.rows.__doc__ or "").partition("\n")[0]
