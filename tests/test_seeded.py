"""Seeded results neither depend on PyTorch's global generator nor move it."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

import oversquash as osq
from oversquash._seeded import Seeded
from oversquash.datasets import barbell, planted_partition
from oversquash.rewiring import theorem4_tightness
from oversquash.riemannian import HGCN, split_links, train_links
from oversquash.training.models import GCN

DATA = planted_partition(60)


def tightness():
    return theorem4_tightness(barbell(4))


def pyg():
    return osq.train_gcn(DATA, osq.random_splits(DATA, 2), backend="pyg", max_epochs=8)


def links():
    with Seeded(0):
        model = HGCN(DATA.num_features, 4, 2, dropout=0.5)
    return train_links(model, DATA.x / 10, split_links(DATA), max_epochs=4).history


@pytest.mark.parametrize("compute", [tightness, pyg, links])
def test_other_threads_do_not_change_a_result(compute):
    state = torch.get_rng_state()
    alone = compute()
    assert torch.get_rng_state().equal(state)
    finished = threading.Event()

    def draw():
        while not finished.wait(0.0005):
            torch.rand(1)

    with ThreadPoolExecutor(5) as pool:
        pool.submit(draw)
        try:
            results = list(pool.map(lambda _: compute(), range(8)))
        finally:
            finished.set()
    assert all(result.equals(alone) for result in results)


@settings(max_examples=20)
@given(st.integers(0, 2**63), st.sampled_from([0, 0.3, 0.5, 1]))
def test_the_draws_are_those_of_the_global_generator(seed, dropout):
    def outputs():
        model, head = GCN([DATA.num_features, 8, 8, 8], dropout), torch.nn.Linear(8, 8)
        torch.nn.init.orthogonal_(head.weight)
        return head(model(DATA.x, DATA.edge_index))

    torch.manual_seed(seed)
    expected = outputs()
    with Seeded(seed):
        assert outputs().equal(expected)
