"""A method as the function that users call."""

import inspect
import warnings
from collections.abc import Callable

from oversquash.graph.kinds import GraphLike, is_batch, is_collection
from oversquash.rewiring.method import Method
from oversquash.rewiring.options import bound_options, with_sections
from oversquash.rewiring.result import Rewiring

_GRAPH = """\
graph : graph-like
    Anything that :func:`~oversquash.as_graph` takes. Each graph of a collection or ``Batch`` is rewired on
    its own. The input is not changed, and :func:`~oversquash.rewire` says what the result keeps of it."""
_RETURNS = """\
Rewiring
    Its ``graph`` is the rewired graph, of the kind that came in, and its ``trace`` lists the steps."""


def run_and_warn(graph: GraphLike, method: Method) -> Rewiring:
    """Run a method for a public function, and warn that function's caller if one graph stops early."""
    run = Rewiring(graph, method)
    run.graph  # noqa: B018  (build it now, while the input is as it was rewired)
    if run.steps < method.steps and not is_collection(graph) and not is_batch(graph):
        stop = f"{method.name} stopped after {run.steps} of {method.steps} steps"
        warnings.warn(f"{stop}: no edge can be added or removed.", stacklevel=3)
    return run


def as_function(method: type[Method], name: str) -> Callable[..., Rewiring]:
    """Return ``name(graph, **options)``, with the signature and the docstring that a method declares."""

    options = method.options()

    def function(graph: GraphLike, *args: object, **keywords: object) -> Rewiring:
        given = bound_options(name, options, *args, **keywords)
        return run_and_warn(graph, method(**given))  # type: ignore[arg-type]  # it checks them

    first = inspect.Parameter("graph", inspect.Parameter.POSITIONAL_OR_KEYWORD)
    signature = inspect.Signature([first, *(one.parameter() for one in options)], return_annotation=Rewiring)
    entries = "\n".join([_GRAPH, *(one.entry() for one in options)])
    function.__name__ = function.__qualname__ = name
    function.__module__ = method.__module__
    function.__doc__ = with_sections(method.__doc__, Parameters=entries, Returns=_RETURNS)
    function.__signature__ = signature  # type: ignore[attr-defined]
    return function
