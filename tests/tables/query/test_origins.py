"""A value keeps its unit, however the function that passes it on is spelt."""

import pytest

from llmcalc import Chat
from llmcalc.core.kinds import Kind
from tests.support.scripted import Scripted, call, calls

PAID = "day,amount,fee\n2024-01-01,$10.00,€1.00\n2024-01-02,$25.50,€2.00\n"


@pytest.fixture(scope="module")
def paid(reader):
    return reader.load(PAID)


@pytest.mark.parametrize(
    "query",
    [
        "SELECT max_by(amount, day) FROM t",
        "SELECT argmin(amount, fee) FROM t",
        "SELECT nth_value(amount, 2) OVER (ORDER BY fee) FROM t",
        "SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY amount) FROM t",
        "SELECT sum(CASE WHEN fee > 1 THEN amount END) FROM t",
        "WITH c(a) AS (SELECT * EXCLUDE (day) FROM t) SELECT ceiling(a) FROM c",
    ],
)
def test_dollars_stay_dollars(paid, query):
    [origin] = paid.query(query).lineage.origins
    assert (origin.kind, origin.unit) == (Kind.MONEY, "$")


def test_an_answer_in_another_currency_gets_no_tick(tmp_path):
    (path := tmp_path / "paid.csv").write_text(PAID, encoding="utf-8")
    asked = calls(call("query", sql="SELECT max_by(amount, day) AS latest FROM paid"))
    model = Scripted(asked, "It was €25.50.", "It was €25.50.", asked, "It was $25.50.")
    with Chat(model, files=[str(path)]) as chat:
        assert not chat.ask("What was the latest amount?").has_tick
        assert chat.ask("What was the latest amount?").has_tick
