"""What comes back from either server: exact or marked, and with its provenance."""

from datetime import date
from decimal import Decimal
from pathlib import Path

import pytest

from llmcalc.core.kinds import Kind
from llmcalc.tables import TableError, cell_text
from llmcalc.tables.bindings import Bindings
from tests.tables.remote.servers import wait_for


def shown(database, sql, **options):
    rows = database.query(sql, **options).rows
    return "; ".join(", ".join(str(cell_text(cell)) for cell in row) for row in rows)


def doubts(database, sql):
    return {doubt.kind: doubt.text for doubt in database.query(sql).doubts}


EXACT = [
    ("SELECT sum(amount), count(*), max(day) FROM orders", "350.35, 4, 2024-03-01"),
    ("SELECT sum(amount * units * 0.075) FROM orders", "86.33625"),
    ('SELECT unitprice + 1 FROM "price list"', "1234567890123456789012345679.0123456789"),
    ("SELECT id FROM orders ORDER BY amount DESC LIMIT 1", "2"),
    ("SELECT id FROM orders ORDER BY amount DESC NULLS FIRST LIMIT 1", "4"),
    ("SELECT sum(CASE WHEN units / 2 > 3 THEN amount END) FROM orders", "100.10"),
    ("SELECT count(*) FROM orders WHERE units / 2 = 3.5", "1"),
    ("SELECT count(*) FROM orders WHERE amount / 3 * 3 = amount", "3"),
    ("SELECT count(*) FROM (SELECT amount / 7 AS q, amount a FROM orders) WHERE q * 7 >= a", "3"),
    ("SELECT amount FROM orders WHERE amount > (SELECT avg(amount) FROM orders)", "200.20"),
    ("SELECT sum(amount) FROM orders WHERE day >= '2024-02-01' AND month(day) = 2", "250.25"),
    ("SELECT strftime(day, '%Y-%m'), year(day) FROM orders WHERE id = 1", "2024-01, 2024"),
    ("SELECT sum(units) FROM (SELECT units FROM orders ORDER BY units DESC LIMIT 2)", "11"),
    ("SELECT count_if(units > 1), ifnull(max(id), 0) FROM orders", "3, 4"),
    ("SELECT sum(pay_eur) FROM salaries", "7000"),
    ("SELECT max(hr.salaries.pay_eur) FROM hr.salaries;", "4000"),
    ("WITH orders AS (SELECT id FROM orders WHERE id < 3) SELECT count(*) FROM orders", "2"),
    ("SELECT name FROM customers WHERE name ILIKE 'a%' AND region <> 'it''s \\'", "Ana"),
    ("SELECT id, amount FROM orders WHERE id > 9", ""),
    ("SELECT max(o.amount) FROM orders o, (SELECT 1 / 3 AS amount) third", "200.20"),
    ("SELECT CAST(units / 2 AS integer), (7 / 2)::bigint FROM orders WHERE id = 1", "3, 3"),
    ("SELECT CAST(amount / 0.6 AS integer) FROM orders WHERE id = 1", "167"),
    ("SELECT 1 > 1, TIMESTAMP '2024-01-02 03:04:05'", "false, 2024-01-02 03:04:05"),
    ("SELECT sum(units) OVER (ORDER BY id DESC) FROM orders ORDER BY id LIMIT 1", "14"),
    ("""SELECT count(*) FILTER (WHERE units > 1) FROM orders o WHERE EXISTS
        (SELECT 1 FROM parcels p WHERE p.order_id = o.id AND carrier = 'Van')""", "2"),
]  # fmt: skip
MARKED = [
    ("SELECT 7 / 2", "≈ 3.5"),
    ("SELECT max(units) / (SELECT sum(units) FROM orders) FROM orders", "≈ 0.5"),
    ("SELECT 2 / 3.0", "≈ 0.666666666667"),
    ("SELECT 100 / 8 / 5 * 2, 1 - 7 / (1 + 1)", "≈ 5, ≈ -2.5"),
    ("SELECT avg(x), avg(DISTINCT x), sum(x) AS x FROM cents", "≈ 0.0166666666667, ≈ 0.015, 0.05"),
    ("SELECT median(amount), median(units) FROM orders", ("≈ 100.1, ≈ 3", "100.100, 3.0")),
    ("SELECT round(201.00 / 200, 2), floor(0.3 / 0.1), floor(1 / 3 * 3)", "≈ 1.01, ≈ 3, ≈ 1"),
    ("SELECT units / 2, count(*) FROM orders WHERE id = 1 GROUP BY units / 2", "≈ 3.5, 1"),
    ("SELECT CAST(2 / 3 AS decimal(10, 4)), CAST(1.5 AS decimal) = 1.5", "≈ 0.6667, true"),
    ("SELECT b + 0.5, a FROM (SELECT 0.5, CAST(1 / 4 AS decimal(9, 2))) t(a, b)", "≈ 0.75, 0.5"),
    ("WITH t AS (SELECT 0.5 AS a, round(1 / 3, 2) AS b) SELECT * FROM t", "0.5, ≈ 0.33"),
    ("SELECT max(a) FROM (SELECT 0.1 AS a UNION ALL SELECT round(2 / 3, 1)) t", "≈ 0.7"),
    ("SELECT round(sum(level), 3), max(level)::decimal(9, 2) FROM readings", "≈ 5000, ≈ 0.1"),
    ("SELECT (SELECT round(avg(x), 3) FROM cents)", "≈ 0.017"),
    ("SELECT sum(x) * 100 / sum(sum(x)) OVER () FROM cents GROUP BY x ORDER BY 1", "≈ 20; ≈ 80"),
]  # fmt: skip


@pytest.mark.parametrize(("sql", "expected"), EXACT + MARKED)
def test_a_result_is_exact_or_marked(shop, sql, expected):
    assert shown(shop, sql) in ([expected] if isinstance(expected, str) else expected)


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("SELECT count(*) FROM orders WHERE units / (id - 1) > 1", "division by zero"),
        ("SELECT CAST('NaN' AS double precision)", "infinite or undefined"),
        ("SELECT total FROM orders", "Columns: id, customer_id, day, units, amount"),
        ("SELECT * FROM ordres", "there is no table ordres. Nearest: orders"),
        ("SELECT approx_percentile(units, 0.5) FROM orders", "it only estimates"),
        ("SELECT FROM WHERE orders", "syntax error"),
        ("SELECT $rate FROM orders", "has no value"),
    ],
)
def test_a_faulty_query_gets_one_line_with_the_cause(shop, sql, message):
    with pytest.raises(TableError, match=message) as raised:
        shop.query(sql)
    assert "\n" not in str(raised.value)


def test_a_result_records_what_it_was_made_from(shop):
    sql = "SELECT name, sum(pay_eur) * 12, count(*) FROM salaries GROUP BY 1 LIMIT 5"
    result = shop.query(sql)
    name, pay, count = result.lineage.origins
    assert (result.sql, result.columns[:2]) == (sql, ("name", "sum(pay_eur) * 12"))
    assert (result.lineage.literals, result.lineage.limits) == (("12",), (5,))
    assert (name.stored, pay.stored, count.kind) == (True, False, Kind.COUNT)
    assert (pay.kind, pay.unit, pay.columns) == (Kind.MONEY, "EUR", {"salaries.pay_eur"})


def test_a_bound_value_stays_a_value_and_is_not_a_typed_number(shop):
    values = {"rate": Decimal("-0.5"), "Day": date(2024, 2, 1), "who": "x' OR '1'='1"}
    sql = "SELECT sum(amount) -$rate FROM orders WHERE day > $Day AND 'a' <> $who"
    result = shop.query(sql, bindings=Bindings(values))
    assert (result.rows, result.lineage.literals) == ([(Decimal("250.75"),)], ())


def test_a_result_joins_with_a_file_and_so_does_a_small_table(server, connect):
    Path("goals.csv").write_text("region,goal\nNorth,300\nSouth,60\n")
    database = connect(server.url, "goals.csv")
    by_region = """SELECT region, sum(amount) AS total
        FROM orders JOIN customers c ON c.id = customer_id GROUP BY region"""
    database.query(by_region, keep_as="r1")
    for source in ("r1", f"({by_region})"):
        sql = f"SELECT region, total - goal FROM {source} JOIN goals USING (region) ORDER BY 1"
        assert shown(database, sql) == "North, 0.30; South, -9.95"
        assert database.query(sql).lineage.origins[1].columns == {"orders.amount", "goals.goal"}
    with pytest.raises(TableError, match=r"readings is too large .* join its result"):
        database.query("SELECT count(*) FROM readings, goals")


def test_padded_text_matches_as_it_does_on_the_server(server, connect):
    server.sql("CREATE TABLE hr.codes AS SELECT CAST('ab' AS char(5)) AS code")
    Path("mine.csv").write_text("code,n\nab,4\n")
    try:
        database = connect(server.url, "mine.csv")
        assert doubts(database, "SELECT count(*) FROM codes WHERE code = 'ab'") == {}
        assert shown(database, "SELECT sum(n) FROM codes JOIN mine USING (code)") == "4"
    finally:
        server.sql("DROP TABLE hr.codes")


def test_a_name_that_a_file_has_too_is_not_guessed(server, connect):
    Path("orders.csv").write_text("id\n1\n")
    database = connect(server.url, "orders.csv")
    with pytest.raises(TableError, match=f"both on the server.* {server.schema}.orders"):
        database.query("SELECT count(*) FROM orders")
    assert shown(database, f"SELECT count(*) FROM {server.schema}.orders") == "4"


def test_a_query_is_checked_on_the_server_and_no_table_is_copied(shop):
    assert doubts(shop, "SELECT sum(amount) / 2 FROM orders WHERE day > '2024-01-31'") == {}
    repeating = "SELECT sum(amount) FROM orders JOIN parcels ON order_id = id"
    assert list(doubts(shop, repeating)) == ["join_repeats"]
    misspelt = "SELECT count(*) FROM customers WHERE region = 'north'"
    assert "'North'" in doubts(shop, misspelt)["no_match"]
    assert doubts(shop, "SELECT max(n) FROM readings") == {}


def test_a_cast_of_something_made_from_a_quotient_is_doubted(shop):
    assert "integer_cast" in doubts(shop, "SELECT CAST(units / 2 + 1 AS integer) FROM orders")
    assert doubts(shop, "SELECT CAST(floor(units / 2) + 1 AS integer) FROM orders") == {}


def test_a_result_past_the_row_limit_is_refused_and_not_cut(server, connect):
    database = connect(server.url, server_rows=3, copy_rows=0)
    assert database.export("SELECT id FROM orders WHERE id < 4 ORDER BY 1", "ids.csv") == 3
    with pytest.raises(TableError, match=r"larger than 3 rows \(the setting server_rows\)"):
        database.query("SELECT a.n FROM readings a, readings b")
    wait_for(lambda: not server.running())


@pytest.mark.postgres
def test_types_of_postgresql_keep_their_meaning(postgres, connect):
    postgres.sql("""CREATE SCHEMA kinds; CREATE TABLE kinds.t AS SELECT 10::money AS "Fee",
        interval '1 month' AS span, timestamptz '2024-01-31 23:30+00' AS at, ARRAY[1, 2] AS list,
        'infinity'::date AS due, 10::numeric ^ 40 AS huge, '{"a": 1.10}'::jsonb AS doc""")
    database = connect(f"{postgres.url}?schema=kinds")
    assert shown(database, "SELECT fee * 2, fee / 3, span, due FROM t") == (
        "20.00, ≈ 3.33333333333, 1 mon, infinity"
    )
    assert shown(database, "SELECT list, huge, (doc ->> 'a')::numeric FROM t") == (
        "{1,2}, ≈ 1e+40, 1.10"
    )
    assert shown(database, "SELECT round FROM (SELECT round(fee / 3, 2) FROM t) u") == "≈ 3.33"


@pytest.mark.postgres
@pytest.mark.parametrize(
    ("option", "expected"),
    [
        ("", "2024-02-01 08:30:00"),  # the server's own zone is Tokyo's
        ("&timezone=Europe/Oslo", "2024-02-01 00:30:00"),
        ("&timezone=+02:00", "2024-02-01 01:30:00"),
        ("&timezone=UTC-5", "2024-01-31 18:30:00"),
    ],
)
def test_a_moment_is_shown_in_the_zone_of_the_database_or_the_url(
    postgres, connect, option, expected
):
    database = connect(f"{postgres.url}?schema=public{option}")
    assert shown(database, "SELECT CAST('2024-01-31 23:30+00' AS timestamptz)") == expected


def test_a_join_with_a_file_reads_an_offset_as_the_server_does(server, connect):
    zoned = "CAST('2025-01-31 23:30:00 -05:00' AS timestamp with time zone)"
    local = f"at_timezone({zoned}, 'UTC')" if server.title == "Trino" else zoned
    server.sql(f"CREATE TABLE hr.events AS SELECT {local} AS moment, 100 AS n")
    Path("one.csv").write_text("id\n1\n")
    try:
        database = connect(
            f"{server.url}{'&' if '?' in server.url else '?'}timezone=-05:00", "one.csv"
        )
        for bound, count in (("2025-02-01 00:00:00+00:00", "0"), ("2025-02-01T05:00:00Z", "1")):
            assert (
                shown(database, f"SELECT count(*) FROM events, one WHERE moment < '{bound}'")
                == count
            )
        with pytest.raises(TableError, match="moment has a time zone"):
            database.query("SELECT moment AT TIME ZONE 'UTC' FROM events, one")
    finally:
        server.sql("DROP TABLE hr.events")


@pytest.mark.trino
def test_tpch_queries_1_and_6_give_the_known_answers(trino, connect):
    database = connect(f"{trino.root}/tpch/sf1", query_seconds=900)
    first = database.query("""SELECT l_returnflag, l_linestatus, sum(l_quantity) AS sum_qty,
            sum(l_extendedprice) AS sum_base_price,
            sum(l_extendedprice * (1 - l_discount)) AS sum_disc_price,
            sum(l_extendedprice * (1 - l_discount) * (1 + l_tax)) AS sum_charge,
            avg(l_quantity) AS avg_qty, avg(l_extendedprice) AS avg_price,
            avg(l_discount) AS avg_disc, count(*) AS count_order
        FROM lineitem WHERE l_shipdate <= DATE '1998-12-01' - INTERVAL '90' DAY
        GROUP BY l_returnflag, l_linestatus ORDER BY l_returnflag, l_linestatus""")
    flag, status, _, price, _, charge, _, mean_price, _, count = first.rows[0]
    assert (first.row_count, flag, status, charge) == (4, "A", "F", Decimal("55909065222.827692"))
    assert mean_price == pytest.approx(float(price / count), rel=1e-12)
    sixth = """SELECT sum(l_extendedprice * l_discount) AS revenue FROM lineitem
        WHERE l_shipdate >= DATE '1994-01-01' AND l_shipdate < DATE '1994-01-01' + INTERVAL '1' YEAR
        AND l_discount BETWEEN 0.06 - 0.01 AND 0.06 + 0.01 AND l_quantity < 24"""
    assert shown(database, sixth) == "123141078.2283"
    assert shown(database, "SELECT approx_distinct(s_suppkey) FROM supplier") == "10000"
