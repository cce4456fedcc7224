from pathlib import Path

import pytest

from llmcalc.chat.conversation import Conversation
from tests.support.scripted import Scripted, calculate, call, calls


@pytest.fixture
def chat():
    Path("sales.csv").write_text(
        "region,amount,day\nNorth,100.10,2024-01-05\nO'Hare,250.25,2024-02-05\n"
    )
    with Conversation(Scripted(), files=["sales.csv"]) as chat:
        yield chat


def rows(chat, sql):
    result = chat.run_tool("query", sql=sql)
    assert result.table, result.text
    return result.table.rows


def test_a_value_is_bound_exactly_or_else_marked_as_approximate(chat):
    chat.ask("vat = 7.7%\nleast = $200\nstart = 2024-02-01\nthird = 1/3\ndebt = -2\nn = 1")
    assert rows(chat, "SELECT sum(amount) * $vat FROM sales") == (("26.97695",),)
    assert rows(chat, "SELECT region FROM sales WHERE amount > $least") == (("O'Hare",),)
    assert rows(chat, "SELECT day FROM sales WHERE region = $r8") == (("2024-02-05",),)
    assert rows(chat, "SELECT amount FROM sales WHERE day < $start") == (("100.10",),)
    assert rows(chat, "SELECT 3 * $third, 5-$debt, '$vat' -- $none") == (("≈ 1", "7", "$vat"),)
    assert rows(chat, "SELECT region FROM sales ORDER BY 1 LIMIT $n") == (("North",),)


def test_what_cannot_be_one_plain_value_is_refused(chat):
    chat.ask("limit_km = 5 km\nxs = [1, 2]")
    chat.run_tool("query", sql="FROM sales")
    for name, cause in [
        ("limit_km", "SQL has no units"),
        ("xs", "it is a list"),
        ("r3", "it is a table"),
        ("limit_k", 'did you mean "limit_km"'),
        ("1", "has no value"),
    ]:
        assert cause in chat.run_tool("query", sql=f"SELECT ${name}").text


def test_a_bound_value_is_an_input_and_carries_its_assumptions(chat):
    query = calls(call("query", sql="SELECT sum(amount) * $vat AS tax FROM sales"))
    chat.provider.script += [calculate("vat = 7.7%"), query, "The tax is 26.97695."]
    answer = chat.ask("What is the tax?")
    [result] = answer.steps[1].results
    value = result.values[0]
    assert (value.inputs, value.variables, value.literals) == (("r1",), (("vat", "r1"),), ())
    assert (answer.figures[0].verdict, answer.assumptions) == ("assumed", ("7.7%",))
