"""Times the reading and the checks of queries on large tables on a server.

    python -m benchmarks.servers                      # starts PostgreSQL, with 2,000,000 rows
    python scripts/trino_tests.py PREFIX python -m benchmarks.servers    # TPC-H at scale 1

Each ratio is the time of a checked query over that of the query alone, by the medians of
alternating runs. It exits with 1 if a verdict is wrong.
"""

import os
import sys
import time
from collections.abc import Callable
from contextlib import closing
from statistics import median

from llmcalc.config.settings import Settings
from llmcalc.core.definitions import Definitions
from llmcalc.figures.question import parse_question
from llmcalc.tables import Database
from tests.tables.remote.servers import postgres_server

RUNS = 3
SHOP = """
    CREATE TABLE customer AS SELECT n AS c_custkey,
        (ARRAY['BUILDING', 'FURNITURE', 'MACHINERY'])[n % 3 + 1] AS c_mktsegment
        FROM generate_series(1, 50000) n;
    CREATE TABLE orders AS SELECT n AS o_orderkey, n % 50000 + 1 AS o_custkey,
        (n::bigint * 7919 % 100000 / 100.0)::decimal(12, 2) AS o_totalprice,
        DATE '1992-01-01' + n % 2557 AS o_orderdate,
        (ARRAY['1-URGENT', '2-HIGH', '5-LOW'])[n % 3 + 1] AS o_orderpriority
        FROM generate_series(1, 2000000) n;
    CREATE TABLE lineitem AS SELECT n / 2 + 1 AS l_orderkey,
        (ARRAY['AIR', 'RAIL'])[n / 4 % 2 + 1] AS l_shipmode FROM generate_series(0, 1999999) n;
    ALTER TABLE customer ADD PRIMARY KEY (c_custkey);
    ALTER TABLE orders ADD PRIMARY KEY (o_orderkey);
    ANALYZE"""
TOTAL = "SELECT sum(o_totalprice) FROM orders"
CASES = [  # a name, the question, the query, and the doubts that it should get
    ("a total", "What is the total price of all orders?", TOTAL, []),
    (
        "a year and a value",
        "What is the total price of the 2-HIGH orders in 1995?",
        f"{TOTAL} WHERE year(o_orderdate) = 1995 AND o_orderpriority = '2-HIGH'",
        [],
    ),
    (
        "a right join",
        "What is the total price of orders for each market segment?",
        "SELECT c_mktsegment, sum(o_totalprice) FROM orders"
        " JOIN customer ON c_custkey = o_custkey GROUP BY 1",
        [],
    ),
    (
        "a repeating join",
        "What is the total price of all orders?",
        f"{TOTAL} JOIN lineitem ON l_orderkey = o_orderkey",
        ["join_repeats"],
    ),
]


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def measure(database: Database, name: str, question: str, sql: str, expected: list[str]) -> bool:
    def checked() -> list[str]:
        return [d.kind for d in database.query(sql, question=parse_question(question)).doubts]

    found = checked()
    times = [
        (seconds(checked), seconds(lambda: database.rows(sql, Definitions()))) for _ in range(RUNS)
    ]
    ours, alone = (median(side) for side in zip(*times, strict=True))
    print(
        f"{name:<20}{ours:>7.2f} s{alone:>7.2f} s{ours / alone:>6.1f}  {found or '✓'}", flush=True
    )
    return found[:1] == expected


def run(url: str) -> int:
    with closing(Database(Settings(query_seconds=600))) as database:
        database.load(url)
        verdicts = [measure(database, *case) for case in CASES]
    return 0 if all(verdicts) else 1


def main() -> int:
    if trino := os.environ.get("TEST_TRINO_URL"):
        return run(f"{trino}/tpch/sf1")
    with postgres_server() as server:
        server.sql("CREATE DATABASE shop", "postgres")
        server.sql(SHOP)
        server.sql("VACUUM")
        return run(server.url)


if __name__ == "__main__":
    sys.exit(main())
