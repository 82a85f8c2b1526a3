"""The table of rewiring methods, which ``rewire``, the transforms, the command and the arms all read."""

from oversquash._checks import choose
from oversquash.graph.kinds import GraphLike
from oversquash.rewiring.borf import BORF
from oversquash.rewiring.fosr import FoSR
from oversquash.rewiring.function import run_and_warn
from oversquash.rewiring.gtr import GTR
from oversquash.rewiring.method import Method
from oversquash.rewiring.options import REQUIRED
from oversquash.rewiring.result import Rewiring
from oversquash.rewiring.rule import Rule, RuleFunction
from oversquash.rewiring.sdrf import SDRF, AwareSDRF

_RECORDS: list[type[Method]] = [SDRF, AwareSDRF, BORF, FoSR, GTR]

METHOD_TABLE = {method.key: method for method in _RECORDS}
METHODS = tuple(METHOD_TABLE)


def configured(method: str | RuleFunction, **options: object) -> Method:
    """Check a method's name and options, as :func:`rewire` takes them."""
    record = Rule if callable(method) else METHOD_TABLE[choose(method, METHODS, "rewiring method")]
    known = [one.name for one in record.options()]
    unknown = [name for name in options if name not in known]
    if unknown and callable(method):
        raise ValueError(f"A rule of your own takes only steps and seed, not {', '.join(unknown)}.")
    if unknown:
        raise ValueError(f"{record.key} has no option {unknown[0]}. Its options are: {', '.join(known)}.")
    if missing := [
        one.name for one in record.options() if one.default is REQUIRED and one.name not in options
    ]:
        raise ValueError(f"{getattr(method, '__name__', method)} needs the option {missing[0]}.")
    if callable(method):
        options["function"] = method
    return record(**options)  # type: ignore[arg-type]  # it checks them itself


def rewire(
    graph: GraphLike,
    method: str | RuleFunction,
    *,
    steps: int,
    seed: int = 0,
    new_edge_type: int | None = None,
    **options: object,
) -> Rewiring:
    """Rewire a graph by any method, or by a rule of your own.

    Parameters
    ----------
    graph : graph-like
        Anything that :func:`~oversquash.as_graph` takes. Each graph of a collection or ``Batch`` is rewired
        on its own, for ``steps`` steps, without a warning if it stops early. The input is not changed.
    method : str or function
        ``"SDRF"``, ``"aware"``, ``"BORF"``, ``"FoSR"`` or ``"GTR"``, in any letter case. Or a function that
        is called at each step with a read-only NetworkX view of the simple graph so far and a NumPy
        generator. It returns the two nodes to join, or None to stop.
    steps : int
        The most steps to take. A step adds at most one edge.
    seed : int, default 0
        Seeds the draws.
    new_edge_type : int, optional
        Marks the new edges with this ``edge_type``, as in :func:`~oversquash.sdrf`.
    **options : object
        Those of the method's own function.

    Returns
    -------
    Rewiring
        Its ``graph`` is the rewired graph, of the kind that came in, and its ``trace`` lists the steps.

    See Also
    --------
    oversquash.sdrf, oversquash.aware_sdrf, oversquash.borf, oversquash.fosr, oversquash.gtr : The methods.
    oversquash.transforms.Rewire : The same as a PyG transform.

    Notes
    -----
    Every method keeps all else in the input: isolated nodes, self-loops, directions and attributes. A new
    edge is added in both directions, and weighs 1 if the graph has weights. Its other attributes are 0 in
    tensors, and missing elsewhere. A PyG attribute belongs to the edges if its name says so, and one that is
    unclear is refused. A file gives a :class:`~oversquash.Graph`.

    Chapter :doc:`13 </book/13-when-rewiring-helps>` compares the methods.

    Examples
    --------
    >>> import oversquash as osq
    >>> def close_the_path(G, rng):
    ...     return [node for node in G if G.degree[node] == 1] or None
    >>> osq.rewire([("a", "b"), ("b", "c"), ("c", "d")], close_the_path, steps=1).graph[-1]
    ('a', 'd')
    """
    checked = configured(method, steps=steps, seed=seed, new_edge_type=new_edge_type, **options)
    return run_and_warn(graph, checked)
