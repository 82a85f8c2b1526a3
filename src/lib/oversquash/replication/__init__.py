"""The book's benchmark-scale tables: how each is computed, what we stored, and what the papers print."""

from oversquash.replication import design, printed
from oversquash.replication.recipes import RECIPES, SWEEPS, replicate
from oversquash.replication.store import stored
from oversquash.replication.tori.published import published_sweep

__all__ = ["RECIPES", "SWEEPS", "design", "printed", "published_sweep", "replicate", "stored"]
