"""Parquet and DuckDB files that are queried where they lie."""

import os
from contextlib import closing
from decimal import Decimal
from pathlib import Path

import duckdb
import pytest

from llmcalc.config.settings import Settings
from llmcalc.tables import Database, TableError, cell_text

LARGE = """SELECT range AS "Order", hash(range) % 9 AS shop, hash(range, 1) AS noise,
    0.1::DOUBLE AS price, 0.1::FLOAT AS weight, 1.05 AS amount, 2000000000 AS n, range % 2 AS half
    FROM range(200000)"""


@pytest.fixture(scope="module")
def database():
    with closing(Database(Settings(max_file_mb=1))) as database:
        yield database


@pytest.fixture(scope="module")
def large(database, tmp_path_factory):
    folder = tmp_path_factory.mktemp("data") / "large"
    duckdb.sql(f"COPY ({LARGE}) TO '{folder}' (FORMAT parquet, PARTITION_BY half)")
    (folder / "_SUCCESS").touch()
    database.load_bytes(b"shop,town\n1,Ayr\n", "shops.csv")
    database.query("SELECT shop FROM shops", keep_as="r1")
    database.load(str(folder))
    return folder


def parquet(path, sql):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    duckdb.sql(sql).write_parquet(path)
    return path


def texts(database, sql):
    return [[cell_text(cell) for cell in row] for row in database.query(sql).rows]


def test_a_large_partitioned_folder_is_not_copied_and_only_its_floats_are_marked(database, large):
    [table] = [table for table in database.tables if table.name == "large"]
    assert (table.storage, table.rows) == ("file", 200_000)
    assert sum(f.stat().st_size for f in database._worker.folder.rglob("file*")) < 1000
    sql = """SELECT sum(amount), sum(price), max(weight), sum(n * n * n), min(order_),
        min(source_file) FROM large WHERE half = 1"""
    assert texts(database, sql) == [
        ["105000.00", "≈ 10000", "≈ 0.1", "8" + "0" * 32, "1", "half=1/data_0.parquet"]
    ]


def test_a_file_in_place_is_as_exact_as_a_copy(database, large):
    sql = """SELECT round(avg(amount), 3), sum(if(half = 1, amount * 0.001, amount)),
        sum(price)::DECIMAL(30, 20), sum(price) = 10000 FROM large WHERE half = 1"""
    assert texts(database, sql) == [["1.050", "105.00000", "≈ 10000", "≈ true"]]


def test_earlier_tables_and_results_can_be_joined_with_a_file_in_place(database, large):
    result = database.query(
        "SELECT DISTINCT town FROM large JOIN shops USING (shop) NATURAL JOIN r1"
    )
    assert (result.rows, result.lineage.results) == ([("Ayr",)], {"r1"})


def test_no_query_writes_to_a_source_or_reads_its_neighbour(database, large):
    file = large / "half=0/data_0.parquet"
    before = file.read_bytes()
    neighbour = parquet(str(large.parent / "secret.parquet"), "SELECT 1")
    for sql in (
        f"COPY (SELECT 1) TO '{file}'",
        f"SELECT 1; COPY (SELECT 1) TO '{file}'",
        f"EXPORT DATABASE '{large}'",
        "DELETE FROM large",
        "SET memory_limit = '1TB'",
        f"FROM '{neighbour}'",
        f"FROM read_parquet('{neighbour}')",
    ):
        with pytest.raises(TableError):
            database.query(sql)
    assert file.read_bytes() == before


def test_a_file_that_changes_after_loading_is_refused_until_it_is_loaded_again(database):
    first = database.load(parquet("moving.parquet", LARGE))
    parquet("moving.parquet", f"{LARGE} WHERE range > 0")
    with pytest.raises(TableError, match="has changed"):
        database.query("SELECT count(*) FROM moving")
    assert database.load("moving.parquet").fingerprint != first.fingerprint
    assert database.query("SELECT count(*) FROM moving").rows == [(199_999,)]


def test_small_files_stay_exact_and_no_files_types_round_anothers(database):
    parquet("small/month=1/a.parquet", "SELECT 1 AS amount, 'x' AS item")
    parquet("small/month=2/a.parquet", "SELECT 'y' AS ITEM, 1.6::DOUBLE AS Amount")
    Path("small/month=2/b.parquet").write_bytes(b"PAR1\x15 cut short")
    database.load("small")
    result = database.query("SELECT sum(amount * month) FROM small")
    assert result.rows == [(Decimal("4.2"),)]
    assert "b.parquet could not be read" in str(result.warnings[0])


def test_wide_decimals_that_share_no_type_are_exact_or_get_a_warning(database):
    parquet("wide/a.parquet", "SELECT 1.25::DECIMAL(38, 2) AS amount")
    parquet("wide/b.parquet", "SELECT 1.2345::DECIMAL(38, 4) AS amount")
    database.load("wide")
    result = database.query("SELECT sum(amount) FROM wide")
    assert result.rows == [(Decimal("2.4845"),)] or "rounded" in str(result.warnings)


def test_brackets_in_a_files_name_are_no_pattern(database):
    parquet("b1.parquet", "SELECT 1 AS n")
    os.rename(parquet("b.parquet", "SELECT 2 AS n"), "b[1].parquet")
    assert database.query(f"FROM {database.load('b[1].parquet').name}").rows == [(2,)]


@pytest.mark.parametrize("cell", ["{}", "[{}]", "{{'a': [{}]}}", "MAP {{1: {}}}", "{}::BLOB"])
def test_parquet_that_would_expand_past_the_limit_is_refused(database, cell):
    sql = f"""SELECT {cell.format("repeat('x', 2000)")} AS text FROM range(2000)"""
    assert os.path.getsize(parquet("packed.parquet", sql)) < 10_000
    with pytest.raises(TableError, match=r"decompressed.*max_file_mb"):
        database.load("packed.parquet")


def test_a_duckdb_file_is_read_without_its_views_and_never_changed(database):
    with closing(duckdb.connect("shop.duckdb")) as db:
        db.execute("""
            CREATE TABLE orders AS SELECT 1.10 AS amount, 0.1::DOUBLE AS tip FROM range(3);
            CREATE SCHEMA old; CREATE TABLE old.orders (n INT); CREATE VIEW v AS SELECT 1""")
        with pytest.raises(TableError, match="open for writing"):
            database.load("shop.duckdb")
    before = Path("shop.duckdb").read_bytes()
    for _ in range(2):
        loaded = database.load("shop.duckdb")
    assert [table.name for table in loaded.tables] == ["shop_orders", "shop_old_orders"]
    assert "shop: skipped v, a view" in loaded.notes
    assert texts(database, "SELECT sum(amount), sum(tip) FROM shop_orders") == [["3.30", "≈ 0.3"]]
    assert Path("shop.duckdb").read_bytes() == before
