"""Every visible check of the assignments fails for the mistake that its hint names."""

import ast
from contextlib import contextmanager
from functools import cache

import pytest

from assignments import solved_version, sources
from colab import Repository
from marking.cells import is_test, is_ungraded, label

STUDENTS = ["ab123", "Zoë", "20270042"]
# By assignment and test: how each hint begins, and its mistake as the text of a solution before and after.
# Where nothing comes before, the mistake is typed below the solution.
MISTAKES = {
    "1-curvatures": {
        "test-by-hand": {
            "Give exactly these five": ('"triangles": t,', ""),
            "Write the curvature as Fraction": ("", "BY_HAND['bfc'] = float(BY_HAND['bfc'])"),
            "Have squares and gamma_max swapped": ("", "BY_HAND.update(squares=max(c), gamma_max=s)"),
        },
        "test-counts": {
            "In NumPy, A * A": ("(A @ A) * A", "A * A"),
            "Nodes 2 and 3": ("(A @ A) * A", "A @ A"),
            "Which walks turn back": (" - d[:, None] - d[None, :] + 1", ""),
            "The result should be symmetric": ("+ 1) * A", "+ 1) * np.triu(A)"),
        },
        "test-afc": {
            "Try d[:, None]": ("4 - d[:, None] - d[None, :]", "4 - d - d"),
            "Each four-cycle is worth 2": ("2 * four_cycle_counts", "four_cycle_counts"),
            "Where there is no edge": ("triangle_counts(A)) * A", "triangle_counts(A))"),
        },
        "test-jlc": {
            "The brackets are": ("spread - t / high", "spread - t / low"),
            "Where there is no edge": ("- lost) * A", "- lost)"),
        },
        "test-bfc": {
            "Return a Fraction": ("return value", "return float(value)"),
            "j is a neighbour of i": ("I[j] = J[i] = False", "pass"),
            "Here I and J are empty": ("if c.any():", "if c.max() > 0:"),
            "The terms are": ("int(c.max()) * high", "int(c.max()) * low"),
        },
        "test-flat": {
            "Nodes 0 and 1 must be adjacent": ("[(0, 1), *", "[*"),
            "The edge 0 ~ 1 counts": ("range(2, d + 1), range(d + 1, 2 * d)", "range(2, 6), range(6, 10)"),
            "No triangles": ("range(d + 1, 2 * d)", "range(d, 2 * d - 1)"),
        },
    },
    "2-bug-hunt": {
        "test-symmetric": {
            "BFc_3 is symmetric": ("== curvature(G, j, i)", "!= curvature(G, j, i)"),
            "One end's degree": ("curvature(G, j, i)", "curvature(G, i, j)"),
        },
        "test-diagonals": {
            "Keep the triangles": (" if v not in (i, j)", ""),
            "Cut the edges in a copy": (
                "",
                "def ignores_diagonals(curvature, G, i, j):\n"
                "    before = curvature(G, i, j)\n"
                "    common = set(G[i]) & set(G[j])\n"
                "    G.remove_edges_from([(u, v) for u in common for v in G[u] if v not in (i, j)])\n"
                "    return curvature(G, i, j) == before",
            ),
            "Cut 2 ~ 3": ("not in (i, j)", "not in {*G[i], *G[j]}"),
        },
        "test-bounded": {
            "Equality is allowed.": ("<= Fraction", "< Fraction"),
            "Equality is allowed at the lower end": ("return 0 <=", "return 0 <"),
            "Here |I| = |J| = 1": ("low - 1 - len", "low - len"),
        },
        "test-search": {
            "Return the first failure": ("next(failures, None)", "[None, *failures][-1]"),
            "Nothing fails": ("next(failures, None)", "next(failures, False)"),
        },
        "test-shrink": {
            "Keep the edge itself": ("set(edge) == {i, j}", "edge == (i, j)"),
            "One triangle should be all": ("H.remove_nodes_from(list(nx.isolates(H)))", "pass"),
            "Work on a copy": ("G.copy(), True", "G, True"),
        },
        "test-mended": {
            "The repair has broken": ("values()) * G.degree[j]", "values()) * G.degree[i]"),
            "It is still not symmetric": ("", "mended = suspect"),
        },
        "test-suite": {
            "Your suite rejects your own": ("== mended(*edge)", "== suspect(*edge)"),
            "Your suite lets the suspect": ("curvature(*edge) == mended(*edge)", "bounded(curvature, *edge)"),
            "Your suite lets BFc_3": ("curvature(*edge) == mended(*edge)", "symmetric(curvature, *edge)"),
        },
        "test-suite-rare": {"Your suite rejects your own": ("== mended(*edge)", "== suspect(*edge)")},
    },
    "3-sdrf-step": {
        "test-lowest": {
            "The bridge is the lowest": ("return min(", "return max("),
            "Both edges are flat": (
                "min(edge_set(G), key=lambda edge: (bfc(G, *edge), edge))",
                "tuple(sorted(min(G.edges, key=lambda edge: bfc(G, *edge))))",
            ),
        },
        "test-gains": {
            "A loop or an old edge": ("u != v and ", ""),
            "Two triangles and one four-cycle": ("in [j, *G[j]]", "in set(G[j]) - {i}"),
            "Is each candidate taken away": ("H.remove_edge(u, v)", "pass"),
            "Subtract the curvature before": (" - before", ""),
        },
        "test-softmax": {
            "Probabilities sum to 1": (" / weights.sum()", ""),
            "Multiply by tau": ("np.exp(tau * ", "np.exp(1 * "),
        },
        "test-addition": {
            "Return a new graph": ("H = G.copy()", "H = G"),
            "One step adds one edge": ("H.add_edge(*list(offers)[chosen])", "H.add_edges_from(offers)"),
            "A large tau": (", p=probabilities(list(offers.values()), tau)", ""),
        },
        "test-removal": {
            "A triangle has no candidate": (
                "    if offers:",
                "    if not offers:\n        return H\n    else:",
            ),
            "A removal must never": ("if not nx.has_path(H, *highest):", "if False:"),
        },
        "test-conditions": {
            "Here delta = 2/15": ("bfc(G, i, j) + 2", "bfc(G, i, j)"),
            "With no cycle": (
                "delta * len(triangles(G, i, j)) <= 1",
                "0 < len(triangles(G, i, j)) <= 1 / delta",
            ),
            "Here delta = 21/10": ("bfc(G, i, j) + 2", "bfc(G, i, j)"),
        },
        "test-audit": {
            "One row for each step": ("range(steps)", "range(steps + 1)"),
            "Describe the edge before": (
                "edge = lowest_edge(G)",
                "edge, G = lowest_edge(G), sdrf_step(G, tau, None, rng)",
            ),
        },
    },
    "4-judge-a-claim": {
        "test-scores": {
            "Rows are configurations": (
                'index="configuration", columns="arm"',
                'index="arm", columns="configuration"',
            ),
            "Average over the splits": ('"mean"', '"sum"'),
            "pandas skips NaN": ("runs.fillna({column: 0})", "runs"),
            "Leave the table": (
                "filled = runs.fillna({column: 0})",
                "filled = runs; runs[column] = runs[column].fillna(0)",
            ),
        },
        "test-tuned": {
            "Choose by validation": ("val >= val.max()", "test >= test.max()"),
            "Each arm makes its own": (
                "test.where(val >= val.max() - 1e-9).mean()",
                "test.loc[val['None'].idxmax()]",
            ),
        },
        "test-record": {
            "The best of one": ("sum(s * (comb", "max(s * (comb"),
            "List the three pairs": (
                "(comb(below, n - 1) / subsets)",
                "((below + 1) ** n - below**n) / len(ordered) ** n",
            ),
        },
        "test-interval": {
            "Every pair gains": ("- np.asarray(baseline)", "- rng.permutation(baseline)"),
        },
        "test-family": {
            "Count ties": (">= gains.mean(axis=0).max() - 1e-12", "> gains.mean(axis=0).max()"),
            "One flip in 8": ("(signs @ gains", "abs(signs @ gains"),
        },
    },
    "5-exp-and-log": {
        "test-exp": {
            "Pole to equator": ("sn(kappa, r) / r if", "sn(kappa, r) if"),
            "Use sn and cs": ("cs(kappa, r) * p", "np.cos(r) * p"),
        },
        "test-log": {
            "Its length is the distance": ("u * (r / sine if sine > 0 else 1)", "u"),
            "Rounding can make": (
                "np.sqrt(max(inner(kappa, u, u), 0))",
                "np.sqrt(inner(kappa, u, u))\n    u = u + 0 * sine",
            ),
            "Here x = p": ("r / sine if sine > 0 else 1", "r / sine"),
        },
        "test-stretch": {"A rotation stretches nothing": ("inner(kappa, change, f)", "change @ f")},
        "test-beta": {
            "A flat space": ("sn(kappa, r) / r if", "sn(kappa, r) if"),
            "Only exp stretches": ("1 / spread(K, r_log)", "spread(K, r_log)"),
        },
        "test-bound": {"exp receives the vector after": ("A_hat @ flat @ W.T", "A_hat @ flat")},
    },
}


def hint_of(statement):
    """Return the hint of an ``assert`` or a ``check``, or None for any other statement."""
    match statement:
        case ast.Assert(msg=hint) | ast.Expr(ast.Call(ast.Name("check"), [_, _, hint])):
            return hint.values[0].value if isinstance(hint, ast.JoinedStr) else hint.value
    return None


class Recording(ast.NodeTransformer):
    """Lets a cell go on after a check has failed, and records the check's hint."""

    def visit(self, node):
        hint = hint_of(node)
        if hint is None:
            return self.generic_visit(node)
        wrapper = ast.parse(f"with recording({hint!r}): pass").body[0]
        wrapper.body = [node]
        return wrapper


@cache
def cells_of(name):
    notebook = solved_version(sources()[name], Repository.configured())
    return [cell for cell in notebook.cells if cell.cell_type == "code" and label(cell)]


def failing_hints(name, test, mistake, student):
    """Run an assignment up to one test, with a mistake in the answer above it."""
    cells = cells_of(name)
    position = [label(cell) for cell in cells].index(test)
    code = [cell.source for cell in cells[:position] if not is_test(cell) and not is_ungraded(cell)]
    before, after = mistake
    assert not before or code[-1].count(before) == 1
    code[-1] = code[-1].replace(before, after) if before else f"{code[-1]}\n{after}"
    failed = []

    @contextmanager
    def recording(hint):
        try:
            yield
        except Exception:
            failed.append(hint)

    namespace = {"recording": recording}
    exec("\n".join(code).replace('"your ID"', repr(student)), namespace)
    exec(compile(Recording().visit(ast.parse(cells[position].source)), test, "exec"), namespace)
    return failed


@pytest.mark.parametrize("name", sources())
def test_every_hint_has_its_mistake(name):
    for cell in filter(is_test, cells_of(name)):
        hints = [hint for hint in map(hint_of, ast.walk(ast.parse(cell.source))) if hint]
        beginnings = MISTAKES[name][label(cell)]
        assert len(hints) == len(beginnings)
        assert all(hint.startswith(tuple(beginnings)) for hint in hints)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(
    ("name", "test", "beginning"),
    [(name, test, hint) for name, tests in MISTAKES.items() for test in tests for hint in tests[test]],
)
def test_a_check_fails_for_the_mistake_that_it_names(name, test, beginning):
    for student in STUDENTS:
        failed = failing_hints(name, test, MISTAKES[name][test][beginning], student)
        assert any(hint.startswith(beginning) for hint in failed)
