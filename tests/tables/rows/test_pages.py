"""For random queries, the rows counted and left out make up the table and give the result."""

import random
from collections import Counter
from decimal import Decimal
from itertools import count

import pytest

from llmcalc.config.settings import Settings
from llmcalc.tables import Database
from llmcalc.tables.rows.wanted import RowsWanted

ROWS = 70  # more than a page
TESTS = [
    "shop = 'a'", "shop <> 'b'", "shop IN ('a', 'c')", "shop IS NULL", "item LIKE '%e%'",
    "item NOT ILIKE 'P%'", "amount > 40", "amount BETWEEN 10 AND 60", "month(day) = 2",
    "shop IN (SELECT shop FROM shops)", "amount > (SELECT avg(amount) FROM t)",
]  # fmt: skip
SHAPES = [
    "SELECT sum(amount) FROM t WHERE {0}",
    "SELECT sum(amount) FILTER ({0}) FROM t",
    "SELECT sum(amount) FROM (SELECT * FROM t WHERE {0}) WHERE {1}",
    "SELECT sum(amount) FROM t JOIN shops USING (shop) WHERE {0}",
    "SELECT item, sum(amount) FROM t WHERE {0} GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 2",
    "SELECT item, sum(amount) FROM t WHERE {0} GROUP BY 1 HAVING count(*) > 6",
    "SELECT sum(s) FROM (SELECT shop, sum(amount) s FROM t WHERE {0} GROUP BY 1)"
    " JOIN shops USING (shop)",
    "SELECT sum(amount) FROM (SELECT * FROM t WHERE {0} ORDER BY id LIMIT 9)",
]


@pytest.fixture(scope="module")
def database(tmp_path_factory):
    folder, pick = tmp_path_factory.mktemp("rows"), random.Random(5)
    lines = [
        f"{n},2025-0{pick.randint(1, 3)}-15,{pick.choice(['a', 'b', 'c', ''])},"
        f"{pick.choice(['pen', 'ink', 'tape', 'glue'])},{pick.randint(100, 9999) / 100:.2f}"
        for n in range(ROWS)
    ]
    (folder / "t.csv").write_text("\n".join(["id,day,shop,item,amount", *lines]))
    (folder / "shops.csv").write_text("shop,town\na,Ayr\nb,Bath\nz,Looe")
    database = Database(Settings())
    database.load(str(folder / "t.csv"))
    database.load(str(folder / "shops.csv"))
    yield database
    database.close()


def all_rows(database, name, **wanted):
    rows = []
    for number in count(1):
        page = database.source_rows(name, RowsWanted(page=number, table="t", **wanted))
        rows += page.rows
        if len(rows) >= page.row_count:
            break
    return rows


@pytest.mark.parametrize("seed", range(32))
def test_the_rows_make_up_the_table_and_give_the_result(database, seed):
    pick, name = random.Random(seed), f"r{seed + 1}"
    tests = [
        pick.choice([" AND ", " OR "]).join(pick.sample(TESTS, pick.randint(1, 2))) for _ in "ab"
    ]
    result = database.query(SHAPES[seed % len(SHAPES)].format(*tests), keep_as=name)
    counted, left_out = all_rows(database, name), all_rows(database, name, left_out=True)
    assert Counter(row[0] for row in counted + left_out) == Counter(range(ROWS))
    assert sum(row[-1] for row in counted) == sum(row[-1] or Decimal(0) for row in result.rows)
    assert f"{len(counted)} of {ROWS} rows" in result.reading
    for place, row in enumerate(result.rows if len(result.rows) > 1 else (), 1):
        assert sum(source[-1] for source in all_rows(database, name, row=place)) == row[-1]
