from pathlib import Path

import pytest

from llmcalc.chat.conversation import Conversation
from llmcalc.core.transcript import ToolCall
from tests.support.scripted import Scripted
from tests.ui.test_panels import inside


@pytest.mark.parametrize(
    ("expression", "shown"),
    [
        ("1234*1000", "= 1,234,000"),
        ("-100000/3", "≈ -33,333.3333333333"),
        ("$1234.5", "= $1,234.50"),
        ("1234.5 EUR", "= €1,234.50"),
        ("19.90*3", "= 59.70"),
        ("round(12.499, 2)", "= 12.50"),
        ("0.25*2", "= 0.5"),
        ("12 km to m", "= 12,000 m"),
        ("2019 + 5", "= 2024"),
        ("zip = 90210", "= 90210"),
        ("2024-03-01 + 1 day", "= 2024-03-02"),
        ("[10000, 20000]*2", "= [20000, 40000]"),
        ("100001/7 to fraction", "= 100001/7"),
    ],
)
def test_a_result(expression, shown):
    result = Conversation(Scripted()).run_tool("calculate", expressions=[expression])
    assert shown in inside(ToolCall("1", "calculate", "{}"), result)[0]


def test_a_table_groups_amounts_and_leaves_years_and_ids():
    Path("t.csv").write_text("id,year,units,price\n100234,2024,25000,$1200.5\n")
    sql = "SELECT *, units * 2 AS twice, year * 100 + 3 AS month, '12345.5' AS code FROM t"
    with Conversation(Scripted(), files=["t.csv"]) as chat:
        result = chat.run_tool("query", sql=sql)
    row = inside(ToolCall("1", "query", "{}"), result)[-2]
    assert row.split() == ["100234", "2024", "25000", "1,200.50", "50,000", "202403", "12345.5"]
    assert result.table.rows[0][3:5] == ("1200.5", "50000")
