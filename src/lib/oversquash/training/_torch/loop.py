"""The one PyTorch training loop. What is learned, and how it is scored, is up to an :class:`Objective`."""

import math
from collections.abc import Iterable
from typing import NamedTuple, Protocol

import torch
from torch import Tensor

from oversquash._progress import progress
from oversquash.training.protocol import stopping


class Objective(Protocol):
    """What a model is trained for. Each method puts the model in the mode that it needs."""

    def losses(self, epoch: int) -> Iterable[Tensor]:
        """Yield the loss of each batch of this epoch. A step is taken before the next is asked for."""

    def validate(self, epoch: int) -> float:
        """Return the validation score of the weights after this epoch. Higher is better."""


class Fit(NamedTuple):
    """How a run of :func:`fit` ended."""

    last_epoch: int
    best_epoch: int  # the first with the best score
    best_score: float
    loss: float  # of the last step, or NaN if there was none
    diverged: bool  # whether a loss that was not finite ended the run


def fit(
    model: torch.nn.Module,
    optimiser: torch.optim.Optimizer,
    objective: Objective,
    *,
    max_epochs: int,
    patience: int | None,
    validate_untrained: bool = False,
    restore_best: bool = True,
    show_progress: bool = False,
) -> Fit:
    """Train a model in place, and validate it after every epoch, until it stops improving or diverges.

    Parameters
    ----------
    model : torch.nn.Module
        Holds all that is learned.
    optimiser : torch.optim.Optimizer
        Takes one step for each loss.
    objective : Objective
        Gives the losses and the validation scores.
    max_epochs : int
        The most epochs to train for. They count from 1.
    patience : int or None
        Stop after more than so many epochs without a strictly better score, or never.
    validate_untrained : bool, default False
        Whether the initial weights are scored too, as epoch 0, and so may be the best.
    restore_best : bool, default True
        Whether to leave the model as it was at its best epoch. A model that diverged is left as it is.
    show_progress : bool, default False
        Whether a long run shows a progress bar.

    Returns
    -------
    Fit
        The last epoch, the best one with its score, and the last loss.
    """
    best_score, best_epoch, waited = -math.inf, 0, 0
    best_state: dict[str, Tensor] | None = None
    epoch, last_loss = 0, math.nan
    epochs = range(0 if validate_untrained else 1, max_epochs + 1)
    allowed_wait = max_epochs if patience is None else patience

    with torch.enable_grad():
        for epoch in progress(epochs, desc="epochs") if show_progress else epochs:
            if epoch > 0:
                for loss in objective.losses(epoch):
                    last_loss = loss.item()
                    if not math.isfinite(last_loss):
                        return Fit(epoch, best_epoch, best_score, last_loss, diverged=True)
                    optimiser.zero_grad()
                    loss.backward()
                    optimiser.step()

            best_score, waited, stop = stopping(best_score, waited, objective.validate(epoch), allowed_wait)
            if waited == 0:
                best_epoch = epoch
                if restore_best:
                    best_state = {name: value.clone() for name, value in model.state_dict().items()}
            if stop:
                break

    if best_state is not None:
        model.load_state_dict(best_state)
    return Fit(epoch, best_epoch, best_score, last_loss, diverged=False)
