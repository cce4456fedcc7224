"""A resolved query, written back as SQL, gives the rows that the typed one does."""

import duckdb
import pytest

from llmcalc.tables.model import ColumnInfo, TableInfo
from llmcalc.tables.query.expressions import Call, Column, Comparison, Constant
from llmcalc.tables.query.writing import sql
from llmcalc.tables.sql.resolving import resolve
from llmcalc.tables.sql.syntax import parse

QUERIES = """
SELECT k, sum(x) AS x FROM t WHERE name NOT ILIKE 'b%' GROUP BY 1 HAVING x > 3 ORDER BY x DESC
SELECT k, sum(x) AS x FROM t GROUP BY k ORDER BY -sum(t.x), k LIMIT 1 OFFSET 1
SELECT x * 2 AS y, y + 1 AS z, 5 AS five FROM t WHERE z > 4 ORDER BY five, z
SELECT upper(name), count(*) FILTER (x > 1), mean(DISTINCT x) FROM t GROUP BY ALL ORDER BY ALL
SELECT k, name, sum(x), grouping(k) FROM t GROUP BY ROLLUP (k, name) ORDER BY ALL NULLS FIRST
SELECT * FROM t FULL JOIN u USING (k) ORDER BY ALL
SELECT * FROM t NATURAL RIGHT JOIN u ORDER BY ALL
SELECT * FROM t ANTI JOIN u ON t.k = u.k ORDER BY ALL
SELECT * FROM t ASOF JOIN u USING (k) ORDER BY ALL
SELECT * FROM t a, t b JOIN u ON b.k = u.k WHERE a.x < b.x ORDER BY ALL
SELECT * FROM t POSITIONAL JOIN u
SELECT t.* EXCLUDE (k) REPLACE (x + 1 AS x) RENAME (name AS label) FROM t ORDER BY label, x
SELECT max(COLUMNS('k|x')) FROM t
SELECT DISTINCT ON (k) k, x FROM t ORDER BY k, x DESC
SELECT sum(x) OVER (PARTITION BY k ORDER BY x ROWS 1 PRECEDING), lag(x IGNORE NULLS) OVER (ORDER BY x) FROM t ORDER BY ALL
SELECT k FROM t QUALIFY rank() OVER (ORDER BY x DESC) = 1
SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY x), string_agg(name, '''' ORDER BY name) FROM t
SELECT x FROM t WHERE x > (SELECT avg(x) FROM t o WHERE o.k = t.k) OR k NOT IN (SELECT k FROM u) ORDER BY 1
SELECT x FROM t WHERE x >= ALL (SELECT x FROM t) AND EXISTS (FROM u WHERE y > x)
SELECT k FROM t UNION SELECT k FROM u EXCEPT SELECT 2 ORDER BY k DESC LIMIT 2
SELECT t.k, count(*) FROM t GROUP BY 1 UNION ALL SELECT k, y FROM u ORDER BY count(*), t.k
FROM t UNION ALL BY NAME FROM u ORDER BY ALL
WITH a(p, q) AS (SELECT k, sum(x) FROM t GROUP BY 1), b AS (FROM a WHERE q > 3) SELECT * FROM a JOIN b USING (p) ORDER BY 1
SELECT max("sum(x)") FROM (SELECT sum(x) FROM t GROUP BY k)
WITH RECURSIVE c AS (SELECT 1 AS n UNION ALL SELECT n + 1 FROM c WHERE n < 4) SELECT sum(n) FROM c
SELECT * FROM range(2) r(i), (VALUES (1), (2)) v(a), LATERAL (SELECT i + a) ORDER BY ALL
WITH c AS (FROM t) FROM c PIVOT (sum(x) FOR k IN (1, 2) GROUP BY name) ORDER BY ALL
SELECT list_transform([x, 1], lambda k: k + x)[1], {'a': x}.a, name.upper(), 3! FROM t ORDER BY ALL
SELECT DATE '2024-01-31' + INTERVAL 3 DAY, 1 - -1.5, '1'::DECIMAL(5, 2), '[1]'::INT[], '', NULL, true
SELECT CASE k WHEN 1 THEN 'a' END, ifnull(name, 'b'), x NOT BETWEEN 1 AND 2, name IS NOT NULL, left(name, 1) FROM t ORDER BY ALL
SELECT a, count(*) FROM t AS s(a) GROUP BY a ORDER BY 2, 1 LIMIT 50%
"""  # noqa: E501


@pytest.fixture(scope="module")
def db():
    db = duckdb.connect()
    db.execute(
        "CREATE TABLE t AS FROM (VALUES (1, 'a', 1), (1, 'b', 4), (2, NULL, 5), (3, 'c', 2))"
        " v(k, name, x); CREATE TABLE u AS FROM (VALUES (1, 10), (2, 20), (9, 90)) v(k, y)"
    )
    return db


def resolved(db, text):
    def table(name):
        read = db.table(name)
        kinds = zip(read.columns, map(str, read.types), strict=True)
        return TableInfo(name, 0, tuple(ColumnInfo(c, c, kind) for c, kind in kinds))

    return resolve(db, parse(db, text), {name: table(name) for name in "tu"}, {}, text)


@pytest.mark.parametrize("text", QUERIES.strip().splitlines())
def test_written_back(db, text):
    assert db.execute(sql(resolved(db, text))).fetchall() == db.execute(text).fetchall()


def test_names_are_resolved_through_aliases_and_inner_queries(db):
    query = resolved(db, "WITH c AS (SELECT x AS v FROM t) SELECT mean(v) m FROM c HAVING m > 1")
    [measure] = query.measures()
    assert measure == Call("avg", (Column(query.sources[0], "v"),))
    assert query.having == (Comparison(measure, ">", Constant("1", "integer")),)
    assert str(measure.arguments[0].stored) == "t.x"


def test_a_swap_changes_one_place_and_leaves_the_query_as_it_was(db):
    query = resolved(db, "SELECT sum(x) FROM t WHERE x > 1")
    [test], [source] = query.conditions, query.sources
    swaps = [(test.left, "k"), (test, "true"), (source, "SELECT * FROM {} WHERE k = 1")]
    assert [db.execute(sql(query, swap)).fetchone() for swap in swaps] == [(7,), (12,), (4,)]
    assert db.execute(sql(query)).fetchone() == (11,)
