from collections import Counter

import pytest

from llmcalc.tables import TableError, cell_text
from tests.tables.sql.generated import verdicts
from tests.tables.support import Reader

ORDERS = "k,p,q\na,0.30,3\na,0.10,1\nb,2.01,2\nb,0.29,1\nc,0.60,6\n"
GROWING = (
    "WITH RECURSIVE c(y, b) AS (SELECT 0, {} UNION ALL SELECT y + 1, {} FROM c WHERE y < 12)"
    " SELECT {} FROM c"
)
MEANS = "WITH m AS (SELECT k, avg(p) AS mean, sum(p) / sum(q) AS unit FROM t GROUP BY k)"


@pytest.fixture(scope="module")
def orders(reader):
    return reader.load(ORDERS)


def test_generated_queries_are_never_silently_wrong(tmp_path):
    found = dict(verdicts(Reader(tmp_path), seed=0, count=15))
    assert [sql for sql, verdict in found.items() if verdict == "wrong"] == []
    assert Counter(found.values())["exact"] >= 10


@pytest.mark.parametrize(
    ("sql", "cells"),
    [
        ("SELECT floor(19.99 / 0.01)::INT", "1999"),
        ("SELECT ceil(-7 / 2) || ' ' || floor(7 / -2) || ' ' || (5 / 2)::INT", "-3 -4 3"),
        ("SELECT round_even(0.25 / 0.1, 0) + round(2500 / 2, -2)", "1302"),
        ("SELECT (9007199254740993 / 1)::BIGINT", "9007199254740993"),
        ("SELECT 10000000000000001 / 10000000000000000 > 1", "true"),
        ("SELECT round(avg(p), 2) FROM t GROUP BY k ORDER BY k", "0.20, 1.15, 0.60"),
        ("SELECT round(100 * max(p) / sum(max(p)) OVER (), 1) FROM t", "100.0"),
        ("SELECT round((sum(p) / 4)::NUMERIC, 2) FROM t", "0.83"),
        ("SELECT floor(sum(p::FLOAT / 1e-2)) FROM t", "330"),
        ("SELECT count(*) FROM t WHERE p / q = 0.1", "3"),
        ("SELECT count(*) FROM t WHERE p / nullif(q - 1, 0) BETWEEN 0.12 AND 0.15", "2"),
        ("SELECT count(DISTINCT p / q) FROM t", "3"),
        ("SELECT k FROM t ORDER BY p / q, q DESC LIMIT 2", "c, a"),
        ("SELECT k, avg(p) FROM t GROUP BY ALL HAVING avg(p) <= 0.2", "a"),
        ("SELECT round(avg(p), 1) AS m FROM t GROUP BY k HAVING m > 1", "1.2"),
        ("SELECT {'third': 1 / 4}", "≈ {'third': 0.25}"),
        ("SELECT fdiv(0.3, 0.1) + fmod(0.3, 0.1) + mod(0.3, 0.1)", "3.0"),
        ("SELECT max(p) % 0.007 FROM t", "0.001"),
        (f"{MEANS} SELECT k FROM m WHERE unit = (SELECT min(unit) FROM m) ORDER BY k", "a, c"),
        (f"{MEANS} SELECT round(mean * 100, 1) || '%' FROM m WHERE k = 'b'", "115.0%"),
        (f"{MEANS} SELECT floor(mean * 100) FROM m WHERE k = 'b'", "≈ 115"),
        ("SELECT count(*) FROM t WHERE p > (SELECT avg(p) + stddev(p) FROM t)", "1"),
        ("SELECT (INTERVAL 3 HOUR / 2)::VARCHAR", "01:30:00"),
        ("SELECT 1e20 / 3", "≈ 3.33333333333333e+19"),
        ("SELECT sqrt(0.01)::DECIMAL(30, 20)", "≈ 0.1"),
        ("SELECT format('{0:.2f} {0:.1f} {1}', 2.675, 'x')", "2.68 2.7 x"),
        ("SELECT printf('%.2f%% %.2e', 201 / 200, 2.675)", "1.01% 2.68e+00"),
        ("SELECT lag(q, 1, 0.5) OVER () FROM t LIMIT 1", "0.5"),
        ("SELECT lead(q, 9, 1 / 4) OVER () FROM t LIMIT 1", "≈ 0.25"),
        ("SELECT coalesce(nullif(q, 3), '0.5') FROM t LIMIT 1", "≈ 0.5"),
        (
            "SELECT a FROM (PIVOT (SELECT k, p * 0.5 p FROM t) ON k IN ('b' AS a) USING median(p))",
            "0.5750",
        ),
        ("SELECT list_median([0.01, 0.02])", "0.015"),
        (GROWING.format(1000, "round(b * (1 + 0.06 / 12), 2)", "max(b)"), "1061.69"),
        (GROWING.format(1000, "b + 0.25", "max(b)"), "1003.00"),
        (GROWING.format(1000, "b / 2", "min(b)"), "≈ 0.244140625"),
        (GROWING.format("1000::DOUBLE", "b * 1.005", "round(max(b), 2)"), "≈ 1061.68"),
    ],
)
def test_ordinary_queries_are_right_and_need_no_warning(orders, sql, cells):
    result = orders.query(sql)
    assert (", ".join(map(cell_text, (row[0] for row in result.rows))), result.warnings) == (
        cells,
        (),
    )


@pytest.mark.parametrize(
    ("sql", "cell"),
    [
        (f"{MEANS} SELECT count(*) FROM m WHERE mean * 100 >= 115", "≈ 1"),
        (f"{MEANS} SELECT k FROM m WHERE mean * 100 = 115", "b"),
        (f"{MEANS} SELECT floor(mean * 100)::INT FROM m WHERE k = 'b'", "≈ 115"),
        ("SELECT 1 + floor(sqrt(1.3225) * 100)::INT", "≈ 116"),
        ("SELECT sum(sqrt(0.01)) = 200000 FROM range(2000000)", "≈ true"),
        ("SELECT sqrt(2) * sqrt(2) = 2", "≈ true"),
        ("SELECT 'a third is ' || 1 / 3", "≈ a third is 0.333333333333"),
        ("SELECT count(*) FROM (SELECT 100000000000000001 / 1e17 AS r) WHERE r > 1", "≈ 0"),
    ],
)
def test_what_floating_point_decides_is_marked(orders, sql, cell):
    assert orders.cells(sql) == [cell]
    assert "floating point" in orders.warnings(sql)


@pytest.mark.parametrize(
    ("sql", "cause"),
    [
        (GROWING.format(1000, "b * 1.005", "max(b)"), "Round in the step"),
        ("SELECT round(1 / (2 / 0), 2)", "division by zero"),
        ("SELECT floor(p / (q - 1)) FROM t", "division by zero"),
        ("SELECT avg(p) / 0 FROM t", "division by zero"),
        ("SELECT count(*) FROM t WHERE p / (q - 1) > 0", "division by zero"),
        ("SELECT format('{:.2f}', 12345678901234567.89)", "15 digits"),
        ("SELECT list_resize(list(q), 9, 0.5) FROM t", "would round"),
        (f"SELECT {'1' * 42} + 1", "38 digits"),
    ],
)
def test_what_cannot_be_right_is_refused(orders, sql, cause):
    with pytest.raises(TableError, match=cause):
        orders.query(sql)
