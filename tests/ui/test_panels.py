import io
import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.console import Console

from llmcalc.core.results import ResultValue, Table
from llmcalc.core.transcript import Failure, ToolCall, ToolResult
from llmcalc.ui.panels import call_panel


def inside(call, result, width=80):
    console = Console(file=io.StringIO(), width=width)
    console.print(call_panel(call, result, width))
    return [line[2:-2].rstrip() for line in console.file.getvalue().splitlines()[1:-1]]


def calculation(*expressions):
    return ToolCall("1", "calculate", json.dumps({"expressions": expressions}))


def test_a_running_call_shows_what_was_asked():
    assert inside(calculation("2*3*4", "[red]1"), None) == ["2*3*4", "[red]1"]


def test_a_batch_shows_results_and_errors_in_order():
    failures = (Failure("division by zero", "1/0\n  ^", line=1),)
    values = (
        ResultValue("r1", "2", expression="1+1", result="r1"),
        ResultValue("r2", "24", expression="r1*12", assumptions=("12",), result="r2"),
    )
    assert inside(
        calculation("1+1", "1/0", "r1*12"), ToolResult("", True, values, failures=failures)
    ) == [
        "r1  1+1 = 2",
        "    1/0",
        "      ^",
        "    error: division by zero",
        "r2  r1*12 = 24  (assumes 12)",
    ]


def test_arguments_that_are_not_json_are_shown_raw():
    call = ToolCall("1", "calculate", '{"expressions": [\x1b')
    assert inside(call, ToolResult("bad JSON", True)) == ['{"expressions": [', "error: bad JSON"]


def test_a_number_in_arguments_keeps_its_digits():
    call = ToolCall("1", "tax", '{"rate": 0.12345678901234567890123}')
    assert inside(call, None) == ["rate: 0.12345678901234567890123"]


def test_a_cut_table_says_so():
    result = ToolResult("", table=Table("r1", ("n",), (("1",), ("2",)), 5000))
    lines = inside(ToolCall("1", "query", '{"sql": "FROM t"}'), result)
    assert lines == ["FROM t", "", "n", "─", "1", "2", "r1 · first 2 of 5,000 rows"]


@pytest.mark.parametrize(("row_count", "shown"), [(50, 50), (51, 12)])
def test_a_whole_table_is_shown_whole_and_a_cut_one_briefly(row_count, shown):
    result = ToolResult("", table=Table("r1", ("n",), (("7",),) * 50, row_count))
    assert inside(ToolCall("1", "query", '{"sql": "FROM t"}'), result).count("7") == shown


@given(st.integers(1, 10**150), st.integers(1, 10**150), st.integers(16, 200))
def test_no_digit_is_lost_at_any_width(a, b, width):
    value = ResultValue("r1", str(a * b), expression=f"{a}*{b}", result="r1")
    lines = inside(calculation(value.expression), ToolResult("r1 = …", values=(value,)), width)
    assert re.sub(r"\\\n *", "", "\n".join(lines)).split() == ["r1", f"{a}*{b}", "=", str(a * b)]
