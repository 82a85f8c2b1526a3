"""From any graph and a measure's name to the kernel that computes it."""

from oversquash._checks import Device, choose, parse_device
from oversquash._cuda import require
from oversquash.curvature._kernels.counting import count, fractions
from oversquash.curvature.edges import EdgeCurvature
from oversquash.curvature.measures import MEASURE_TABLE, Measure
from oversquash.curvature.ollivier import ollivier_fractions
from oversquash.graph import as_graph
from oversquash.graph.kinds import GraphLike

DEFAULT_IDLENESS = 0.5


def edge_curvature(
    graph: GraphLike, measure: str = "BFc", *, device: str = "auto", alpha: float | None = None
) -> EdgeCurvature:
    """Compute the curvature of every edge, exactly.

    All measures are those of the simple, undirected, unweighted graph: self-loops are left out of every
    count and get no value. The work is spread over all cores, or ``NUMBA_NUM_THREADS`` of them.

    Parameters
    ----------
    graph : graph-like
        Anything that :func:`~oversquash.as_graph` takes.
    measure : str, default "BFc"
        In any letter case, one of the six measures defined in Appendix A of [1]_:

        - ``"BFc"``, Balanced Forman curvature;
        - ``"BFc_3"``, BFc without its four-cycle term;
        - ``"BFc_mod"``, BFc with the faulty four-cycle count of its first implementation;
        - ``"JLc"``, Jost and Liu's curvature;
        - ``"AFc_3"`` and ``"AFc_4"``, Augmented Forman curvature with triangles, or with four-cycles too;

        or ``"ORC"``, Ollivier-Ricci curvature. ORC solves a transport problem for each edge, in time and
        memory that grow with the product of its two degrees. Interchangeable neighbours, such as a hub's
        leaves, count as one. It refuses two joined hubs if that still leaves over 2²⁹ pairs.
    device : str or torch.device, default "auto"
        ``"cpu"``, or ``"cuda"`` for an NVIDIA GPU, which gives the same integers for all measures but ORC.
        A PyG graph that is on a GPU is then never copied to the host, and ``"cuda:1"`` names another GPU.
        ``"auto"`` takes a GPU only where it has been measured to be faster, which so far is nowhere.
    alpha : float, optional
        For ORC only: the idleness, or share of each node's mass that stays put. The default is 0.5. It is
        read as the nearest fraction with a denominator of at most a million.

    Returns
    -------
    EdgeCurvature
        The values, looked up as ``curvature[u, v]`` by the graph's own labels.

    See Also
    --------
    oversquash.curvature.reference.bfc : The definition, in a few lines of NetworkX.
    oversquash.sdrf : Rewires a graph where its curvature is lowest.

    Notes
    -----
    Chapter :doc:`2 </book/02-six-curvatures>` works each measure out by hand, and chapter
    :doc:`4 </book/04-kernels>` explains the kernels.

    References
    ----------
    .. [1] F. Tori, V. Holst and V. Ginis (2024). The Effectiveness of Curvature-Based Rewiring and the Role
       of Hyperparameters in GNNs Revisited. Third Learning on Graphs Conference.

    Examples
    --------
    >>> import oversquash as osq
    >>> curvature = osq.edge_curvature(osq.datasets.sample_graph(), "BFc")
    >>> curvature[0, 1], curvature.exact(1, 0)
    (0.1, Fraction(1, 10))
    """
    record, where = MEASURE_TABLE[choose(measure, MEASURE_TABLE, "measure")], parse_device(device)
    if alpha is not None and record.formula is not None:
        raise ValueError(f"alpha is an option of ORC, and has no meaning for {record.name}.")
    curvature = _on_gpu(graph, record, where) if where.kind == "cuda" else _on_cpu(graph, record, alpha)
    curvature._remember_arcs(graph)
    return curvature


def _on_cpu(source: GraphLike, measure: Measure, alpha: float | None) -> EdgeCurvature:
    graph = as_graph(source)
    if measure.formula is None:
        top, bottom = ollivier_fractions(graph, DEFAULT_IDLENESS if alpha is None else alpha)
    else:
        top, bottom = fractions(graph, measure, count(graph, measure))
    return EdgeCurvature(graph, measure.name, top, bottom)


def _on_gpu(source: GraphLike, measure: Measure, device: Device) -> EdgeCurvature:
    if measure.formula is None:
        raise ValueError(f"{measure.name} has no GPU kernel. Leave out device, or choose another measure.")
    require("Curvature", "cupy")
    from oversquash.curvature._kernels import cuda

    return cuda.edge_curvature(source, measure, device.number)
