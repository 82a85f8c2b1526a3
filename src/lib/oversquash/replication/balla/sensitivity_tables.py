"""The tables of chapter 12. Finished runs are kept in the cache folder, if it can be written, to resume."""

import hashlib
from collections.abc import Iterable
from contextlib import suppress
from itertools import product

import pandas as pd

from oversquash._files import write_parquet
from oversquash._jit import source_digest
from oversquash.datasets.download import cache_folder
from oversquash.replication import design
from oversquash.replication.recipe import Recipe

ABLATIONS = ("GCN, large start", "HGCN, small start", "HGCN, no bias", "HGCN, no projection", "HGCN, flat")
SPACES = ("Euclidean", "hyperbolic", "spherical", "matched", "warped")


def _runs(
    dataset: str, arms: Iterable[str], seeds: int, kind: str = "run", **options: object
) -> pd.DataFrame:
    import torch

    from oversquash.riemannian import experiment

    if str(options.get("device")).startswith("cuda") and not torch.cuda.is_available():
        raise OSError("Training on 'cuda' needs an NVIDIA GPU, and PyTorch sees none. Choose 'cpu'.")
    parts = []
    for arm, seed in product(arms, range(seeds)):
        key = repr((source_digest(experiment.__name__), kind, dataset, arm, seed, options))
        path = cache_folder() / "runs" / f"{hashlib.sha256(key.encode()).hexdigest()[:20]}.parquet"
        try:
            history = pd.read_parquet(path)
        except OSError:
            history = getattr(experiment, kind)(dataset, arm, seed, **options)
            history = history.astype(dict.fromkeys(history.select_dtypes(float), "float32"))
            with suppress(OSError):  # the cache only saves time
                write_parquet(history, path)
        parts.append(history)
    runs = pd.concat(parts, ignore_index=True)
    return runs.dropna(subset="radius").reset_index(drop=True) if "radius" in runs else runs


def hgcn(dataset: str, *, seeds: int = 5, max_epochs: int = 5000, device: str = "cpu") -> pd.DataFrame:
    """The test ROC AUC of two-layer HGCN, and of the same model at curvature 0."""
    runs = _runs(
        dataset, ("HGCN", "HGCN, flat"), seeds, depth=2, pairs=0, max_epochs=max_epochs, device=device
    )
    return runs[runs.epoch == runs.best_epoch].drop(columns=["epoch", "loss"]).reset_index(drop=True)


def hgcn_attempts(dataset: str, *, seeds: int = 5, max_epochs: int = 2000) -> pd.DataFrame:
    """Changes to two-layer HGCN that might explain the gaps to its published scores."""
    arms = ["unchanged", "patience 500"]
    if dataset == "Airport":
        arms += ["features as given", "true degrees"]
    return _runs(dataset, arms, seeds, "attempt", max_epochs=max_epochs)


def sensitivity(dataset: str, *, seeds: int = 5, epochs: int = 200, device: str = "cpu") -> pd.DataFrame:
    """Balla's Figure 1: the Jacobians of 100 pairs at distance 6, at every epoch."""
    return _runs(dataset, ("GCN", "HGCN"), seeds, max_epochs=epochs, patience=None, device=device)


def ablation(
    dataset: str, *, seeds: int = 3, epochs: int = 200, every: int = 20, device: str = "cpu"
) -> pd.DataFrame:
    """The same measurement with one difference between the two models changed at a time."""
    return _runs(dataset, ABLATIONS, seeds, max_epochs=epochs, patience=None, every=every, device=device)


def base_points(
    dataset: str, *, seeds: int = 3, epochs: int = 200, every: int = 20, device: str = "cpu"
) -> pd.DataFrame:
    """The same measurement for equation (1), on five spaces and with three kinds of base point."""
    arms = map(", ".join, product(SPACES, ("pole", "learned", "node")))
    return _runs(dataset, arms, seeds, max_epochs=epochs, patience=None, every=every, device=device)


RECIPES = {
    "hgcn": Recipe(hgcn, design.BALLA_BENCHMARKS),
    "hgcn-attempts": Recipe(hgcn_attempts, ("Disease", "Airport")),
    "sensitivity": Recipe(sensitivity, design.BALLA_BENCHMARKS),
    "ablation": Recipe(ablation, design.BALLA_BENCHMARKS),
    "base-points": Recipe(base_points, ("Disease", "Cora")),
}
