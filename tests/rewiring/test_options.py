"""What follows from a method's one declaration of its options."""

import inspect
import pickle

import pytest

import oversquash as osq
from oversquash import transforms
from oversquash.cli import main
from oversquash.datasets import barbell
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
