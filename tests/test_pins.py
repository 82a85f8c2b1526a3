import json

import pytest

from pins import GROUPS, PINS


@pytest.mark.parametrize("group", GROUPS, ids=lambda group: group.__name__)
def test_a_pinned_result_has_not_moved(group):
    pinned, now = json.loads(PINS.read_text(encoding="utf-8"))[group.__name__], group()
    for name, value in pinned.items():
        assert now[name] == (pytest.approx(value, rel=1e-4) if isinstance(value, list) else value), name
