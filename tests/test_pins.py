import json

import pytest

from pins import GROUPS, PINS, training

# PyTorch's and PyG's own draws differ between their releases.
CASES = [pytest.param(group, marks=pytest.mark.locked if group is training else ()) for group in GROUPS]


@pytest.mark.parametrize("group", CASES, ids=lambda group: group.__name__)
def test_a_pinned_result_has_not_moved(group):
    pinned, now = json.loads(PINS.read_text(encoding="utf-8"))[group.__name__], group()
    for name, value in pinned.items():
        assert now[name] == (pytest.approx(value, rel=1e-4) if isinstance(value, list) else value), name
