"""What follows from a method's one declaration of its options."""

import inspect
import pickle
from dataclasses import dataclass

import networkx as nx
import pytest

import oversquash as osq
from oversquash import transforms
from oversquash.cli import main
from oversquash.datasets import barbell
from oversquash.rewiring.method import Change, Greedy
from oversquash.rewiring.methods import METHOD_TABLE

FUNCTIONS = {"SDRF": osq.sdrf, "aware": osq.aware_sdrf, "BORF": osq.borf, "FoSR": osq.fosr, "GTR": osq.gtr}
OTHER_VALUES = {"measure": "JLc", "tau": 0.5, "removal_bound": 0.5, "max_nodes": 99}
each_method = pytest.mark.parametrize("key", FUNCTIONS)


@each_method
def test_the_function_and_the_transform_show_the_same_documented_parameters(key):
    function, transform = FUNCTIONS[key], getattr(transforms, METHOD_TABLE[key].__name__)
    _, *parameters = inspect.signature(function).parameters.values()
    assert parameters == list(inspect.signature(transform).parameters.values())
    for parameter in parameters:
        assert f"\n{parameter.name} : " in function.__doc__
        assert f"\n{parameter.name} : " in transform.__doc__
    assert pickle.loads(pickle.dumps(function)) is function
    assert repr(pickle.loads(pickle.dumps(transform(steps=2)))) == repr(transform(steps=2))


@each_method
def test_every_option_reaches_the_method_through_each_interface(key, tmp_path, capsys):
    names = [one.name for one in METHOD_TABLE[key].options() if one.name != "new_edge_type"]
    options = {name: OTHER_VALUES.get(name, 2) for name in names}
    graph = osq.as_graph(barbell(8))
    expected = FUNCTIONS[key](graph, **options).graph.edges.tolist()
    assert expected != graph.edges.tolist()

    transform = getattr(transforms, METHOD_TABLE[key].__name__)(**options)
    assert osq.as_graph(transform(graph.to_pyg())).edges.tolist() == expected
    graph.to_frame().to_csv(tmp_path / "g.csv", index=False)
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    assert main(["rewire", str(tmp_path / "g.csv"), "--method", key, *flags]) == 0
    rows = capsys.readouterr().out.split()[1:]
    assert sorted(sorted(map(int, row.split(","))) for row in rows) == expected


@each_method
def test_a_missing_or_an_unknown_option_is_named(key):
    with pytest.raises(TypeError, match="steps"):
        FUNCTIONS[key](barbell())
    with pytest.raises(TypeError, match="stepz"):
        getattr(transforms, METHOD_TABLE[key].__name__)(steps=1, stepz=2)
    with pytest.raises(ValueError, match="needs the option steps"):
        transforms.Rewire(key)


@pytest.mark.parametrize("name", ["steps", "tau", "removal_bound", "seed"])
@pytest.mark.parametrize("value", [False, True])
def test_a_boolean_is_no_number(name, value):
    with pytest.raises(ValueError, match=f"{name} must be"):
        osq.sdrf(barbell(), **{"steps": 1} | {name: value})


def test_a_transforms_options_are_attributes_and_a_subclass_has_its_own_text():
    class Twice(transforms.FoSR):
        def __init__(self, half):
            super().__init__(steps=2 * half)

    data, transform = osq.as_graph(barbell()).to_pyg(), transforms.FoSR(steps=2)
    transform.steps += 3
    assert transform(data).num_edges == data.num_edges + 10 and "steps=5" in repr(transform)
    assert repr(Twice(1)) == "Twice(FoSR(steps=2, seed=0, warm_up=50, iterations=1))"
    assert list(inspect.signature(Twice).parameters) == ["half"]


def scripted(*changes):
    @dataclass(frozen=True, kw_only=True)
    class Scripted(Greedy):
        def changes(self, graph, rng):
            return changes

    return osq.Rewiring(nx.path_graph(5), Scripted(steps=9))


@pytest.mark.parametrize(
    "change",
    [
        *(Change(pair) for pair in [(0, 1), (4, 0), (2, 2), (0, 5), (-1, 2), (-1, -1)]),
        *(Change((0, 2), removed=pair) for pair in [(0, 3), (1, 2), (3, 9), (-1, 3)]),
    ],
)
def test_a_change_that_cannot_be_made_is_refused(change):
    with pytest.raises(ValueError, match="Step 2 of Scripted"):
        scripted(Change((0, 4), removed=(1, 2)), change)


def test_a_method_may_put_back_what_it_removed():
    run = scripted(Change((0, 4), removed=(1, 2)), Change((2, 1), removed=(4, 0)))
    assert nx.utils.graphs_equal(run.graph, nx.path_graph(5))
