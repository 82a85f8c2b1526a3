"""What a stored sweep is made from, and the scale at which it can be run."""

from typing import NamedTuple

from oversquash.replication import design


class SweepRecipe(NamedTuple):
    """A sweep over some benchmarks, each at a scale of configurations by splits.

    The ranges are those of ``space``. The preset says only which epoch is scored, and what is kept of it.
    """

    summary: str
    preset: str
    space: dict[str, object]
    arms: tuple[str, ...]
    scales: dict[str, tuple[int, int]]

    def space_on(self, dataset: str) -> dict[str, object]:
        """Return the range of every hyperparameter, with the steps that go with this benchmark."""
        return self.space | {"steps": {"integers": list(design.STEPS[dataset])}}


def full_scale(dataset: str) -> tuple[int, int]:
    """Return the configurations and splits of Tori et al."""
    configurations = 500 if dataset.lower() in ("pubmed", "chameleon") else 1000
    return configurations, 100
