import pytest
import torch
from torch_geometric.utils import dropout_edge

from oversquash._seeded import Seeded

DRAWS = {
    "a layer": lambda: torch.nn.Linear(9, 9).weight,
    "dropout": lambda: torch.nn.Dropout(0.5)(torch.ones(50)),
    "dropped edges": lambda: dropout_edge(torch.arange(100).reshape(2, 50))[1],
    "noise": lambda: torch.randn_like(torch.ones(50)) + torch.rand_like(torch.ones(50)) + torch.randn(50),
    "a sample": lambda: torch.randperm(50) + torch.randint(9, (50,)) + torch.full((50,), 0.5).bernoulli(),
}


@pytest.mark.parametrize("draw", DRAWS.values(), ids=DRAWS)
def test_what_a_model_draws_follows_the_seed_and_spares_the_callers_stream(draw):
    torch.manual_seed(3)
    expected = draw()
    state = torch.get_rng_state()
    with Seeded(3):
        assert torch.equal(draw(), expected)
    assert torch.equal(torch.get_rng_state(), state)
