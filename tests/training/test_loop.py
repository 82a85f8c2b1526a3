import math

import torch
from hypothesis import given
from hypothesis import strategies as st

from oversquash.training._torch.loop import fit


class Scripted:
    """An objective with given scores, whose every step adds 1 to the model's only weight."""

    def __init__(self, scores, batches=1, diverging_epoch=None):
        self.scores, self.batches, self.diverging_epoch = scores, batches, diverging_epoch
        self.model = torch.nn.Linear(1, 1, bias=False)
        torch.nn.init.zeros_(self.model.weight)

    def losses(self, epoch):
        for _ in range(self.batches):
            yield -self.model.weight.sum() + (math.inf if epoch == self.diverging_epoch else 0)

    def validate(self, epoch):
        assert self.steps == epoch * self.batches
        return self.scores[epoch]

    @property
    def steps(self):
        return self.model.weight.item()

    def fit(self, **options):
        optimiser = torch.optim.SGD(self.model.parameters(), lr=1)
        return fit(self.model, optimiser, self, max_epochs=len(self.scores) - 1, **options)


@given(
    scores=st.lists(st.integers(-4, 2), min_size=2, max_size=12),
    batches=st.integers(1, 3),
    patience=st.none() | st.integers(0, 4),
    untrained=st.booleans(),
    restore=st.booleans(),
)
def test_a_run_stops_and_selects_by_the_rule(scores, batches, patience, untrained, restore):
    objective = Scripted(scores, batches)
    result = objective.fit(patience=patience, validate_untrained=untrained, restore_best=restore)

    epochs = range(0 if untrained else 1, len(scores))
    best_by = {last: max(range(epochs[0], last + 1), key=scores.__getitem__) for last in epochs}
    overdue = [last for last in epochs if patience is not None and last - best_by[last] > patience]
    last = min(overdue, default=epochs[-1])
    assert (result.last_epoch, result.best_epoch) == (last, best_by[last])
    assert result.best_score == scores[best_by[last]] and not result.diverged
    assert objective.steps == batches * (best_by[last] if restore else last)


def test_a_loss_that_is_not_finite_ends_the_run_before_its_step():
    objective = Scripted([0] * 10, diverging_epoch=4)
    result = objective.fit(patience=None)
    assert result.diverged and result.loss == math.inf
    assert (result.last_epoch, objective.steps) == (4, 3)


def test_training_works_where_the_caller_has_turned_gradients_off():
    objective = Scripted([0, 1, 2])
    with torch.no_grad():
        objective.fit(patience=None)
    assert objective.steps == 2
