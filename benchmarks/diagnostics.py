"""The diagnostics against NetworkX or brute force, and at a million edges."""

import itertools
import time
import warnings
from collections.abc import Callable
from functools import partial
from typing import TypeVar

import networkx as nx
import numpy as np
from scipy.sparse.linalg import LinearOperator, eigsh, lobpcg, splu

import oversquash as osq
from curvature import barabasi_albert
from oversquash import diagnostics
from oversquash.diagnostics.eigensolvers import TOLERANCE, lanczos
from oversquash.diagnostics.gap import SMALL_GAP
from oversquash.diagnostics.preconditioners import approximate_inverse
from oversquash.graph.matrices import laplacian, normalised
from timing import best_time, report

Result = TypeVar("Result")


def timed(work: Callable[[], Result]) -> tuple[Result, float]:
    start = time.perf_counter()
    return work(), time.perf_counter() - start


def plain_hyperbolicity(graph: nx.Graph) -> float:
    """Try every quadruple, with NumPy over two of its nodes."""
    d, worst = nx.floyd_warshall_numpy(graph, weight=None), 0.0
    for a, b in itertools.combinations(range(len(d)), 2):
        cross = d[a, b:, None] + d[b, b:]
        sums = np.sort([d[a, b] + d[b:, b:], cross, cross.T], axis=0)
        worst = max(worst, (sums[2] - sums[1]).max() / 2)
    return worst


def plain_sectional(graph: nx.Graph) -> list[float]:
    """Try every pair of neighbours, with NumPy over the anchors."""
    from scipy.sparse.csgraph import shortest_path

    d, result = shortest_path(nx.adjacency_matrix(graph), unweighted=True), []
    for m in graph:
        a = d[m] > 0
        terms = [
            np.mean((d[m, a] ** 2 + d[b, c] ** 2 / 4 - (d[b, a] ** 2 + d[c, a] ** 2) / 2) / (2 * d[m, a]))
            for b, c in itertools.combinations(graph[m], 2)
        ]
        result.append(np.mean(terms) if terms else np.nan)
    return result


def plain_edge_resistance(graph: nx.Graph) -> np.ndarray:
    """Invert the dense Laplacian, shifted by a constant that cancels."""
    inverse = np.linalg.inv(nx.laplacian_matrix(graph).toarray() + 1 / len(graph))
    u, v = np.array(sorted(map(sorted, graph.edges))).T
    return inverse[u, u] + inverse[v, v] - 2 * inverse[u, v]


def against_plain_methods() -> None:
    networkx_gap = partial(nx.algebraic_connectivity, normalized=True, method="tracemin_lu", seed=0)
    cases = {
        "spectral gap": (lambda g: diagnostics.spectral_gap(g).value, "NetworkX", networkx_gap, "Cora"),
        "total resistance": (diagnostics.total_resistance, "NetworkX", nx.effective_graph_resistance, "Cora"),
        "edge resistance": (
            lambda g: diagnostics.edge_resistance(g).resistance,
            "NumPy",
            plain_edge_resistance,
            "Cora",
        ),
        "hyperbolicity": (
            lambda g: diagnostics.hyperbolicity(g).value,
            "NumPy",
            plain_hyperbolicity,
            "Texas",
        ),
        "sectional curvature": (diagnostics.sectional_curvature, "NumPy", plain_sectional, "Cora"),
    }
    rows = []
    for quantity, (ours, peer, theirs, larger) in cases.items():
        for name in ("karate club", larger):
            source = osq.load(name, "largest") if name == larger else nx.karate_club_graph()
            graph = osq.as_graph(source).to_networkx()
            expected, seconds = timed(partial(theirs, graph))
            if seconds < 1:
                seconds = best_time(partial(theirs, graph), 0.2)
            np.testing.assert_allclose(ours(graph), expected, rtol=1e-6, atol=1e-12)
            quick = best_time(partial(ours, graph), 0.2)
            row = {"quantity": quantity, "graph": name, "against": peer, "theirs, ms": 1e3 * seconds}
            rows.append(row | {"ours, ms": 1e3 * quick, "ratio": seconds / quick})
    report("Diagnostics from a NetworkX graph, with equal values", rows)


def lattice(side: int, kept: float) -> np.ndarray:
    """Return a random share of a square grid's edges. With 0.6 of them, it winds like a road map."""
    nodes = np.arange(side * side).reshape(side, side)
    edges = np.concatenate([np.stack([n[:-1], n[1:]], axis=-1).reshape(-1, 2) for n in (nodes, nodes.T)])
    return edges[np.random.default_rng(0).random(len(edges)) < kept]


def at_scale() -> None:
    sources = {
        "PubMed": osq.load("PubMed"),
        "scale-free": barabasi_albert(200_000, 5),
        "grid": lattice(708, 1),
        "roads": lattice(925, 0.6),
    }
    measures = {
        "spectral gap": diagnostics.spectral_gap,
        "hyperbolicity": diagnostics.hyperbolicity,
        "curvature range": lambda g: "{:.2f} to {:.2f}".format(*diagnostics.curvature_range(g)),
        "one resistance": lambda g: (
            f"{diagnostics.effective_resistance(g, [tuple(g.labels[[0, -1]])])[0]:.4g}"
        ),
        "total resistance": lambda g: f"{diagnostics.total_resistance(g):.4g}",
    }

    def attempt(measure: Callable[[osq.Graph], object], graph: osq.Graph) -> str:
        try:
            return str(measure(graph))
        except diagnostics.TooLargeError:
            return "refused"

    rows = []
    for name, source in sources.items():
        graph = diagnostics.largest_component(source)
        for quantity, measure in measures.items():
            result, seconds = timed(partial(attempt, measure, graph))
            rows.append(
                {
                    "graph": name,
                    "edges": graph.num_edges,
                    "quantity": quantity,
                    "s": seconds,
                    "result": result,
                }
            )
    report("Diagnostics on large graphs, one run each", rows)


def trivial_and_start(graph: osq.Graph) -> tuple[np.ndarray, np.ndarray]:
    """Return the normalised Laplacian's eigenvector of 0, and a random vector across it."""
    trivial = np.sqrt(graph.degrees / graph.degrees.sum())
    start = np.random.default_rng(0).standard_normal(graph.num_nodes)
    return trivial, start - (trivial @ start) * trivial


def gap_by_eigsh(graph: osq.Graph) -> float:
    """Lift the eigenvalue 0 to 2, and ask for the least."""
    matrix, (trivial, start) = normalised(laplacian(graph), graph.degrees), trivial_and_start(graph)
    lifted = LinearOperator(matrix.shape, lambda x: matrix @ x + 2 * (trivial @ x) * trivial, dtype=float)
    return eigsh(lifted, 1, which="SA", v0=start, tol=TOLERANCE)[0][0]


def gap_by_shift_invert(graph: osq.Graph) -> float:
    """Ask for the greatest eigenvalue of the inverse, from SuperLU's factor with one node grounded."""
    matrix, (trivial, start) = normalised(laplacian(graph), graph.degrees), trivial_and_start(graph)
    factor = splu(matrix[1:, 1:].tocsc(), "MMD_AT_PLUS_A", 0, options={"SymmetricMode": True})

    def inverse(x: np.ndarray) -> np.ndarray:
        y = np.append(0, factor.solve((x - (trivial @ x) * trivial)[1:]))
        return y - (trivial @ y) * trivial

    return (
        1 / eigsh(LinearOperator(matrix.shape, inverse, dtype=float), 1, v0=start, ncv=8, tol=TOLERANCE)[0][0]
    )


def gap_by_lobpcg(graph: osq.Graph) -> float:
    """Put SciPy's LOBPCG in the place of ours, with the tolerance scaled by a first estimate of the gap."""
    lanczos(graph, 1000, stop_below=SMALL_GAP)
    plain, root = laplacian(graph), np.sqrt(graph.degrees)
    matrix, solve = normalised(plain, graph.degrees), approximate_inverse(plain)
    trivial, start = trivial_and_start(graph)
    inverse = LinearOperator(matrix.shape, lambda x: root * solve(root * x.ravel()), dtype=float)
    x = inverse @ start
    x -= (trivial @ x) * trivial
    tolerance = TOLERANCE * (x @ (matrix @ x)) / (x @ x)
    with warnings.catch_warnings(action="ignore"):
        found = lobpcg(
            matrix, x[:, None], M=inverse, Y=root[:, None], tol=tolerance, maxiter=250, largest=False
        )
    return found[0][0]


def against_scipy() -> None:
    """This needs approx-chol. Each solver is left out where it would take minutes, or is not meant to run."""
    every = (gap_by_eigsh, gap_by_shift_invert, gap_by_lobpcg)
    small_gaps = (gap_by_shift_invert, gap_by_lobpcg)
    cases = {name: (osq.load(name), every) for name in ("Cora", "CiteSeer", "PubMed", "Chameleon")} | {
        "Actor": (osq.load("Actor"), (gap_by_eigsh, gap_by_shift_invert)),
        "3-regular": (nx.random_regular_graph(3, 20_000, seed=0), (gap_by_eigsh,)),
        "scale-free": (barabasi_albert(20_000, 5), (gap_by_eigsh,)),
        "grid": (lattice(100, 1), every),
        "roads": (lattice(200, 0.6), small_gaps),
        "barbell": (nx.barbell_graph(300, 2000), small_gaps),
        "path": (nx.path_graph(100_000), small_gaps),
    }
    rows = []
    for name, (source, solvers) in cases.items():
        graph = diagnostics.largest_component(source)
        gap, ours = (
            diagnostics.spectral_gap(graph).value,
            best_time(partial(diagnostics.spectral_gap, graph), 0.2),
        )
        for solver in solvers:
            rows.append(
                {
                    "graph": name,
                    "gap": gap,
                    "solver": solver.__name__.removeprefix("gap_by_"),
                    "ours, ms": 1e3 * ours,
                    "ratio": best_time(partial(solver, graph), 0.2) / ours,
                    "relative difference": abs(solver(graph) / gap - 1),
                }
            )
    report("The spectral gap by SciPy's eigensolvers: their time over ours", rows)


BENCHMARKS = {
    "diagnostics": against_plain_methods,
    "diagnostics-scale": at_scale,
    "eigensolvers": against_scipy,
}
