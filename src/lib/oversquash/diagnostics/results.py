"""What a diagnostic says when the exact answer is out of reach."""

from dataclasses import dataclass


class TooLargeError(ValueError):
    """The graph is beyond what a method can do in reasonable time and memory.

    The message says why. It is a ``ValueError``.

    See Also
    --------
    Bounds : What a diagnostic returns where it can still bound the answer.

    Notes
    -----
    Chapter :doc:`10 </book/10-geometry>` measures the shape of large graphs within such limits.

    Examples
    --------
    >>> import networkx as nx
    >>> from oversquash.diagnostics import TooLargeError, spectral_gap
    >>> hurried = spectral_gap(nx.cycle_graph(1000), steps=2)
    >>> try:
    ...     hurried.value
    ... except TooLargeError:
    ...     print("only bounds")
    only bounds
    """


@dataclass(frozen=True)
class Bounds:
    """A quantity that lies between ``lower`` and ``upper``, which are equal if it is known.

    Attributes
    ----------
    lower : float
        The quantity is at least this.
    upper : float
        The quantity is at most this.

    See Also
    --------
    spectral_gap : Returns one.
    Hyperbolicity : Adds a witness.

    Notes
    -----
    ``float(bounds)`` is ``bounds.value``, so a bound never passes for the quantity. Chapter
    :doc:`10 </book/10-geometry>` bounds the hyperbolicity of graphs in this way.

    Examples
    --------
    >>> from oversquash.diagnostics import Bounds
    >>> print(Bounds(2.0, 2.0), "or", Bounds(2.0, 3.5))
    2 or between 2 and 3.5
    >>> Bounds(2.0, 2.0).value, Bounds(2.0, 3.5).exact
    (2.0, False)
    """

    lower: float
    upper: float

    @property
    def exact(self) -> bool:
        """Whether the quantity itself is known, and not only bounds on it."""
        return self.lower == self.upper

    @property
    def value(self) -> float:
        """The quantity. If only bounds are known, asking for it raises :class:`TooLargeError`."""
        if not self.exact:
            raise TooLargeError(f"The value is only known to lie {self}. Read `lower` and `upper`.")
        return self.upper

    def __float__(self) -> float:
        return self.value

    def __str__(self) -> str:
        return f"{self.upper:.6g}" if self.exact else f"between {self.lower:.6g} and {self.upper:.6g}"
