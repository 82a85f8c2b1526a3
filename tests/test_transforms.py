"""PyG serves a stored pre_transform whenever its text is unchanged."""

from functools import partial
from types import SimpleNamespace

import networkx as nx
import numpy as np
import pytest
from torch_geometric.data.dataset import _repr
from torch_geometric.transforms import Compose

from oversquash.transforms import SDRF, Rewire
from support import run_python

HUB = 0


def stored(rule):
    return _repr(Compose([Rewire(rule, steps=1), Rewire(lambda G, rng: None, steps=1)]))


def to_hub(G, rng, hub=None):
    return next(((HUB, v) for v in nx.non_neighbors(G, hub or HUB)), None)


def enclosing(value):
    return lambda G, rng: to_hub(G, rng, value)


def with_default(value):
    return lambda G, rng, hub=value: to_hub(G, rng, hub)


@pytest.mark.parametrize("make", [enclosing, with_default])
@pytest.mark.parametrize(
    ("one", "other"),
    [
        (1, 2),
        (1, "1"),
        ({"a": [1]}, {"a": [2]}),
        (np.eye(1, 5000, 2000), np.eye(1, 5000, 2001)),
        (partial(to_hub, hub=1), partial(to_hub, hub=2)),
        (min, max),
        (nx.degree_centrality, nx.closeness_centrality),
        (lambda: 1, lambda: 2),
    ],
)
def test_rules_match_just_when_what_they_hold_does(make, one, other):
    assert stored(make(one)) == stored(make(one)) != stored(make(other))


def test_a_global_that_a_called_function_reads_counts(monkeypatch):
    before = stored(enclosing(1))
    monkeypatch.setitem(globals(), "HUB", 1)
    assert stored(enclosing(1)) != before


@pytest.mark.parametrize(
    "rule", [enclosing(SimpleNamespace(hub=1)), enclosing(pytest), lambda G, rng: input()]
)
def test_what_cannot_be_known_never_matches(rule):
    assert stored(rule) != stored(rule)


def test_a_rule_has_the_same_text_in_every_process():
    code = """
from oversquash.rewiring.rule_digest import digest
def rule(G, rng):
    return rule(G, rng) if G in {"a", "b", "c"} else None
print(digest(rule))
"""
    assert run_python(code, PYTHONHASHSEED="1") == run_python(code, PYTHONHASHSEED="2")


def test_the_new_edge_type_counts():
    assert len({_repr(SDRF(steps=1, new_edge_type=kind)) for kind in (None, 1, 2)}) == 3
