"""Rewiring as PyG transforms. Importing this module imports PyTorch."""

import inspect
from collections.abc import Callable
from typing import TypeVar

from torch_geometric.data import Data
from torch_geometric.transforms import BaseTransform

from oversquash.graph.attributes import EdgeType
from oversquash.rewiring.method import Method
from oversquash.rewiring.methods import METHOD_TABLE, configured
from oversquash.rewiring.options import bound_options, with_sections
from oversquash.rewiring.result import Rewiring
from oversquash.rewiring.rule import RuleFunction

_Class = TypeVar("_Class", bound=type)


class Rewire(BaseTransform):
    """Rewire each graph by any method, or by a rule of your own.

    The result depends only on the graph and the parameters, so it is the same whether this is a data set's
    ``transform`` or its ``pre_transform``. The second is cheaper, since PyG stores the result.

    Parameters
    ----------
    method : str or function
        As for :func:`oversquash.rewire`.
    **options : object
        Those of :func:`oversquash.rewire`, of which ``steps`` is required. A transform sees one graph at a
        time, so if the graphs differ in their highest ``edge_type``, it asks for ``new_edge_type``.

    See Also
    --------
    oversquash.rewire : The function, which also gives the trace.
    oversquash.sweep : Takes a transform as an arm.

    Notes
    -----
    Chapter :doc:`13 </book/13-when-rewiring-helps>` compares the methods.

    Examples
    --------
    >>> from oversquash.datasets import planted_partition
    >>> from oversquash.transforms import Rewire
    >>> data = planted_partition()
    >>> Rewire("FoSR", steps=10)(data).num_edges - data.num_edges  # PyG counts both directions
    20
    """

    def __init__(self, method: str | RuleFunction, **options: object) -> None:
        self.method = method
        checked = configured(method, **options)
        self._option_names = [one.name for one in checked.options()]
        for name in self._option_names:
            setattr(self, name, getattr(checked, name))
        self._first_type: EdgeType | None = None

    def _configured(self) -> Method:
        """Return the method with the options as they are now, since they are plain attributes."""
        return configured(self.method, **{name: getattr(self, name) for name in self._option_names})

    def forward(self, data: Data) -> Data:
        """Rewire one graph.

        Parameters
        ----------
        data : torch_geometric.data.Data
            The graph, which is not changed.

        Returns
        -------
        torch_geometric.data.Data
            A copy with the new edges.
        """
        run = Rewiring(data, self._configured())
        if self._first_type is None:
            self._first_type = run.new_edge_type
        elif run.new_edge_type not in (None, self._first_type):
            raise ValueError(
                f"The first unused edge_type is {self._first_type!r} in one graph and {run.new_edge_type!r} "
                "in another. Give the transform a new_edge_type that no graph of the data set uses."
            )
        return run.graph

    def __repr__(self) -> str:
        # PyG compares this text to notice that a stored pre_transform is out of date. It drops most of what
        # follows a "<", which a lambda's name has.
        method = self._configured()
        text = f"{method.name.strip('<>')}({', '.join(method.describe())})"
        is_subclass_of_a_user = type(self).__module__ != __name__
        return f"{type(self).__name__}({text})" if is_subclass_of_a_user else text


def _with_options_of(method: str) -> Callable[[_Class], _Class]:
    """Give a subclass of :class:`Rewire` the parameters that a method declares, and their text."""
    options = METHOD_TABLE[method].options()

    def initialise(self: Rewire, *args: object, **keywords: object) -> None:
        Rewire.__init__(
            self, method, **bound_options(METHOD_TABLE[method].__name__, options, *args, **keywords)
        )

    first = inspect.Parameter("self", inspect.Parameter.POSITIONAL_OR_KEYWORD)
    signature = inspect.Signature([first, *(one.parameter() for one in options)])
    initialise.__signature__ = signature  # type: ignore[attr-defined]

    def decorate(transform: _Class) -> _Class:
        transform.__init__ = initialise  # type: ignore[misc]
        entries = "\n".join(one.entry() for one in options)
        transform.__doc__ = with_sections(transform.__doc__, Parameters=entries)
        return transform

    return decorate


@_with_options_of("SDRF")
class SDRF(Rewire):
    """Rewire each graph by :func:`oversquash.sdrf`.

    See Also
    --------
    oversquash.transforms.Rewire : Says how a data set should use it.

    Notes
    -----
    Chapter :doc:`6 </book/06-sdrf>` shows the method at work.

    Examples
    --------
    >>> from oversquash.datasets import ring_transfer
    >>> from oversquash.transforms import SDRF
    >>> data = ring_transfer(4)[0]
    >>> data.num_edges, SDRF("JLc", steps=2)(data).num_edges
    (16, 20)
    """


@_with_options_of("aware")
class AwareSDRF(Rewire):
    """Rewire each graph by :func:`oversquash.aware_sdrf`.

    See Also
    --------
    oversquash.transforms.Rewire : Says how a data set should use it.

    Notes
    -----
    Chapter :doc:`13 </book/13-when-rewiring-helps>` shows the method at work.

    Examples
    --------
    >>> from oversquash.datasets import barbell_transfer
    >>> from oversquash.transforms import AwareSDRF
    >>> data = barbell_transfer()[0]
    >>> data.num_edges, AwareSDRF(steps=1)(data).num_edges
    (114, 116)
    """


@_with_options_of("BORF")
class BORF(Rewire):
    """Rewire each graph by :func:`oversquash.borf`.

    See Also
    --------
    oversquash.transforms.Rewire : Says how a data set should use it.

    Notes
    -----
    Chapter :doc:`13 </book/13-when-rewiring-helps>` shows the method at work.

    Examples
    --------
    >>> from oversquash.datasets import barbell_transfer
    >>> from oversquash.transforms import BORF
    >>> data = barbell_transfer()[0]
    >>> data.num_edges, BORF(steps=2)(data).num_edges
    (114, 118)
    """


@_with_options_of("FoSR")
class FoSR(Rewire):
    """Rewire each graph by :func:`oversquash.fosr`.

    See Also
    --------
    oversquash.transforms.Rewire : Says how a data set should use it.

    Notes
    -----
    Chapter :doc:`13 </book/13-when-rewiring-helps>` shows the method at work.

    Examples
    --------
    >>> from oversquash.datasets import ring_transfer
    >>> from oversquash.transforms import FoSR
    >>> data = ring_transfer(4)[0]
    >>> data.num_edges, FoSR(steps=2)(data).num_edges
    (16, 20)
    """


@_with_options_of("GTR")
class GTR(Rewire):
    """Rewire each graph by :func:`oversquash.gtr`.

    See Also
    --------
    oversquash.transforms.Rewire : Says how a data set should use it.

    Notes
    -----
    Chapter :doc:`13 </book/13-when-rewiring-helps>` shows the method at work.

    Examples
    --------
    >>> from oversquash.datasets import ring_transfer
    >>> from oversquash.transforms import GTR
    >>> data = ring_transfer(4)[0]
    >>> data.num_edges, GTR(steps=2)(data).num_edges
    (16, 20)
    """
