import duckdb
import pytest

from llmcalc.tables import TableError
from llmcalc.tables.connection import connect

SALES = "item,year,price,day\npen,2023,0.01,2024-01-01\nink,2024,0.02,2024-01-03\n"


@pytest.fixture(scope="module")
def sales(reader):
    return reader.load(SALES)


@pytest.mark.parametrize(
    ("sql", "cell"),
    [
        ("```sql\nSELECT sum(price) FROM t;\n```", "0.03"),
        ("SELECT count(*) FROM t -- all of them", "2"),
        ("SELECT median(price) FROM t", "0.015"),
        ("SELECT median(year) FILTER (item = 'pen') FROM t", "2023.0"),
        ("SELECT median(price) OVER () FROM t", "0.015"),
        ("SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY price) FROM t", "0.015"),
        ("SELECT median(price), median(day) FROM t", "0.015"),
        (
            "SELECT median(x) FROM (VALUES (1.01), (12345678901234567890.02)) v(x)",
            "6172839450617283945.515",
        ),
        ("SELECT quantile_cont(price, 0.25) FROM t", "≈ 0.0125"),
        ("SELECT 6574 * 9132 * 1000", "60033768000"),
        ("SELECT max(year * 9223372036854775807), max(day + 1) FROM t", str(2024 * (2**63 - 1))),
        ("SELECT 99999999999.99 * 99999999.99", "9999999998999000000.0001"),
        ("SELECT avg(price) FROM t", "≈ 0.015"),
        ("SELECT 0.1::DOUBLE + 0.2", "≈ 0.3"),
        ("SELECT 7 / 2", "≈ 3.5"),
        ("SELECT round(201.00 / 200, 2)", "1.01"),
        ("SELECT (201.00 / 200)::DECIMAL(9, 2)", "1.01"),
        ("SELECT round(sum(price) * 0.5, 2) FROM t", "0.02"),
        ("SELECT round(201 / 200, 2) AS d FROM t GROUP BY round(201 / 200, 2)", "1.01"),
        ("SELECT r::DECIMAL(38, 20) FROM (SELECT 1 / 3 AS r)", "≈ 0.333333333333"),
        ("SELECT approx_count_distinct(item) FROM t", "≈ 2"),
        ("SELECT sum(price) FROM t WHERE price / 2 > 0", "0.03"),
        ("SELECT 0.00000001 * 0.1", "0.000000001"),
        ("SELECT item FROM t ORDER BY price DESC", "ink"),
        (
            "WITH RECURSIVE n(i) AS (SELECT 1 UNION SELECT i + 1 FROM n WHERE i < 4)"
            " SELECT sum(i) FROM n",
            "10",
        ),
        (
            'SELECT "2024" FROM (PIVOT t ON year IN (2024) USING sum(price) GROUP BY item)'
            " WHERE item = 'ink'",
            "0.02",
        ),
        ("DESCRIBE t", "item"),
        ("SELECT sum(CASE WHEN item = 'pen' THEN price * 0.9 ELSE price END) FROM t", "0.029"),
        ("SELECT least(price, if(year > 0, price * 0.9, price) * 0.5) FROM t", "0.0045"),
        (
            "SELECT coalesce(NULL, 0.005, price) FROM t GROUP BY coalesce(NULL, 0.005, price)",
            "0.005",
        ),
        ("SELECT lag(price, 1, 0.005) OVER () FROM t", "0.005"),
        (
            "WITH h AS (SELECT item, year, price * 0.1, day FROM t)"
            " SELECT sum(price) FROM (FROM t UNION ALL FROM h)",
            "0.033",
        ),
        ("SELECT round((price * 123.46)::NUMERIC, 2) FROM t", "1.23"),
        ("SELECT (price * 0.55)::DECIMAL(9, 2) FROM t", "0.01"),
        ("SELECT quantile_cont(year, [0.5]) FROM t", "≈ [2023.5]"),
    ],
)
def test_results_are_exact_or_marked(sales, sql, cell):
    assert sales.cells(sql)[0] == cell


def test_columns_keep_the_names_that_the_query_gave_them(sales):
    assert sales.query("SELECT median(price), 1 AS a, 2 AS A FROM t").columns == (
        "median(price)",
        "a",
        "A_2",
    )


@pytest.mark.parametrize(
    ("sql", "cause"),
    [
        ("SELECT 1 / 0", "division by zero"),
        ("SELECT sum(price) / 0.0 FROM t", "division by zero"),
        ("SELECT 'inf'::DOUBLE", "infinite"),
        ("SELECT prize FROM t", "nearest first: price"),
        ("SELECT t.prize FROM t", "nearest first: price"),
        ("FROM tt", "no table tt. Tables: t"),
        ("SELECT sum(price) FROM t ORDER BY price DESC LIMIT 2", "price is neither.*subquery"),
        ("SELECT item, sum(price) FROM t", "item is neither.*Add GROUP BY item$"),
        ("SELEC 1", "syntax error"),
        ("SELECT " + " * ".join(["10000000000"] * 4), "38 digits"),
        ("UNPIVOT (SELECT price, price * 0.1 AS tax FROM t) ON price, tax", "would round"),
        ("SUMMARIZE t", "estimates"),
        ("", "empty"),
        ("DROP TABLE t", "read-only"),
        ("SELECT 1; DROP TABLE t", "read-only"),
        ("COMMIT; DELETE FROM t", "read-only"),
        ("WITH d AS (DELETE FROM t RETURNING *) FROM d", "read-only"),
        ("COPY t TO 'out.csv'", "read-only"),
        ("INSTALL httpfs", "read-only"),
        ("SET enable_external_access = true", "read-only"),
        ("PIVOT t ON year USING sum(price)", "list its values"),
        ("FROM read_text('other.csv')", "only the loaded tables"),
        ("FROM './other.csv'", "only the loaded tables"),
        ("FROM 'other.csv'", "(?i)permission|no table"),
        ("FROM query('SELECT 1')", "not available"),
        ("FROM enable_logging()", "not available"),
    ],
)
def test_failures_say_why_and_change_nothing(sales, tmp_path, sql, cause):
    (tmp_path / "other.csv").write_text("a\n1\n")
    with pytest.raises(TableError, match=cause):
        sales.query(sql)
    assert sales.cells("SELECT count(*) FROM t") == ["2"]
    assert not (tmp_path / "out.csv").exists()


def test_the_connection_is_confined_even_without_the_check_on_queries(tmp_path):
    (tmp_path / "private").mkdir()
    (tmp_path / "other.csv").write_text("a\n1\n")
    db = connect(tmp_path / "private")
    for sql in (f"FROM '{tmp_path}/other.csv'", "SET enable_external_access = true", "LOAD httpfs"):
        with pytest.raises(duckdb.Error):
            db.execute(sql)


@pytest.mark.parametrize(
    ("sql", "literals", "copied"),
    [
        ("SELECT 360", ["360"], []),
        ("SELECT '360', 'about 1,200.50'", ["360", "1200.5"], []),
        ("SELECT year, price * -1.19 FROM t WHERE year = 2024", ["1.19", "2024"], [0]),
        (
            "SELECT * FROM t WHERE day > DATE '2024-01-02' AND item <> 'No 7'",
            ["2024-01-02"],
            [0, 1, 2, 3],
        ),
        ("SELECT max(t.year) AS latest FROM t WHERE year < 2024", ["2024"], [0]),
        (
            "SELECT item, round(sum(price), 2)::DECIMAL(9, 3), count(1) FROM t"
            " GROUP BY 1 ORDER BY 2 LIMIT 5 OFFSET 7",
            [],
            [0],
        ),
        ("SELECT year FROM (SELECT 360 AS year FROM t)", ["360"], []),
        ("SELECT year FROM t UNION SELECT 360", ["360"], []),
        ("SELECT * REPLACE (360 AS year) FROM t", ["360"], [0, 2, 3]),
        ("WITH v(year) AS (SELECT 360) SELECT v.year FROM v, t", ["360"], []),
        ("WITH t AS (SELECT 360 AS year) FROM t", ["360"], []),
        ("SELECT (SELECT 360 WHERE true) FROM t", ["360"], []),
    ],
)
def test_lineage_tells_typed_numbers_from_the_data(sales, sql, literals, copied):
    lineage = sales.query(sql).lineage
    stored = [place for place, origin in enumerate(lineage.origins) if origin.stored]
    assert (sorted(lineage.literals), stored) == (sorted(literals), copied)


TIMED = "n,x,day\n100,1234567.89,2024-01-31 10:00\n7,0.30,2024-01-02 09:00"


@pytest.mark.parametrize(
    ("item", "value"),
    [
        ("sum(CAST(x AS REAL))", "≈ 1234568.19"),
        ("sum(x::DOUBLE)::DECIMAL(18, 2)", "1234568.19"),
        ("max(x) // 2", "617283"),
        ("min(x) // 0.1", "3"),
        ("min(n) // 2", "3"),
    ],
)
def test_casts_and_integer_division_keep_their_sql_meaning(reader, item, value):
    assert reader.load(TIMED).cells(f"SELECT {item} FROM t") == [value]


@pytest.mark.parametrize(
    ("test", "warning"),
    [
        ("day BETWEEN '2024-01-01' AND '2024-01-31'", "day::DATE"),
        ("day <= DATE '2024-01-31'", "day::DATE"),
        ("day::DATE <= '2024-01-31' AND day < '2024-02-01'", ""),
        ("n > '99.5'", "quotes"),
        ("n > 99.5 AND x > '0.25'", ""),
    ],
)
def test_warns_of_a_comparison_that_misses_rows(reader, test, warning):
    warnings = reader.load(TIMED).warnings(f"FROM t WHERE {test}")
    assert warning in warnings if warning else not warnings
