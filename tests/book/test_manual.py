import re

import pytest

from colab import ROOT


def run_examples(page):
    examples = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)
    # Only the scale is cut down.
    code = re.sub(r"configurations=\d+", "configurations=2", "\n".join(examples)).replace(", 100)", ", 2)")
    namespace = {}
    exec(code, namespace)
    return namespace


@pytest.mark.data
@pytest.mark.parametrize("page", ["README.md", "book/manual/data.md", "book/manual/sweeps.md"])
def test_the_python_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace = run_examples(page)
    assert len(namespace["k" if "k" in namespace else "runs"]) > 0


def test_the_example_on_curved_spaces_runs():
    names = run_examples("book/manual/riemannian.md")
    assert names["blocks"].shape == (50, 16, 16) and names["blocks"].any()


def test_a_method_of_ones_own_is_a_function_a_transform_and_an_arm():
    names = run_examples("book/manual/rewiring.md")
    assert len(names["mine"].graph.edges) == len(names["graph"].edges) + 3
    ring = names["ring_transfer"](4)[0]
    assert names["transform"](ring).num_edges == ring.num_edges + 6
    added = names["runs"].groupby("arm").edges_added.mean()
    assert added["shortcuts"] == added["random"] == 3 * 200
