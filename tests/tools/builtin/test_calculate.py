import json

import pytest

from llmcalc.config.settings import Settings
from llmcalc.tools.builtin.calculate import calculate_tool
from llmcalc.tools.workspace import Workspace


def call(expressions):
    return calculate_tool(Workspace(Settings())).run(json.dumps({"expressions": expressions}))


def test_each_line_has_its_own_result_or_error():
    result = call(["side = 3", "side / 0", "r1 / 9"])
    assert result.is_error
    assert result.text.splitlines() == [
        "r1 = side = 3",
        "error: division by zero",
        "side / 0",
        "     ^",
        "r2 ≈ 0.333333333333333",
    ]
    assert [value.name for value in result.values] == ["r1", "r2"]


@pytest.mark.parametrize("expressions", ["1+1\n2+2", ["1+1\n\n2+2"], '["1+1", "2+2"]'])
def test_lines_are_found_however_a_model_packs_them(expressions):
    assert call(expressions).text == "r1 = 2\nr2 = 4"


def test_a_long_result_is_abbreviated_for_the_model_but_kept_whole():
    first, second = call(["2^10000", "r1 mod 1000"]).text.splitlines()
    assert len(first) < 100
    assert first.endswith("(3,011 digits)")
    assert second == f"r2 = {pow(2, 10000, 1000)}"
