"""Training and Jacobians on a GPU. Without one, a second run on the CPU shows that they are repeatable."""

import copy

import pytest
import torch

from oversquash.datasets import planted_partition
from oversquash.riemannian import (
    HGCN,
    EuclideanGCN,
    Lorentz,
    Product,
    RiemannianGCN,
    Sphere,
    Warped,
    split_links,
    theorem1,
    train_links,
)
from oversquash.sensitivity import pairs_at_distance

pytestmark = pytest.mark.cuda
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
MODELS = {
    "HGCN": lambda: HGCN(80, 4, 3, learn_curvature=True),
    "GCN": lambda: EuclideanGCN(80, 4, 3),
    "mixed": lambda: RiemannianGCN(Product(Lorentz(2), Sphere(2)), 3, in_features=80, base="learned"),
    "warped": lambda: RiemannianGCN(Warped(4), 3, in_features=80, base="node"),
}


@pytest.mark.parametrize("name", MODELS)
def test_training_and_sensitivities_agree_with_the_cpu(name):
    torch.manual_seed(0)
    data, model = planted_partition(100, features=80), MODELS[name]().double()
    x, split = (data.x > 3).double(), split_links(data)
    options = {"pairs": pairs_at_distance(split.train, 3, 10), "max_epochs": 3}
    here, there = (
        train_links(copy.deepcopy(model).to(device), x.to(device), split, **options).history.iloc[-1]
        for device in ("cpu", DEVICE)
    )
    assert here.riemannian_mean > 0 and there.tolist() == pytest.approx(here.tolist(), rel=1e-5)


def test_the_bound_agrees_with_the_cpu():
    torch.manual_seed(0)
    data, model = planted_partition(50, features=3), RiemannianGCN(Sphere(3), 2, base="node").double()
    x, pairs = model.space.exp(data.x.double() / 20), pairs_at_distance(data, 2, 10)
    here, there = (
        theorem1(model.to(device), x.to(device), data.edge_index.to(device), pairs)
        for device in ("cpu", DEVICE)
    )
    assert here.jacobian.max() > 0 and there.to_numpy() == pytest.approx(here.to_numpy())
