"""Workbooks, Parquet and SQLite."""

import sqlite3
from datetime import date, datetime

import duckdb
import pytest

from llmcalc.tables import TableError
from llmcalc.tables.layout.grid import STORED_NUMBER, stored_number
from tests.tables.formats.books import ods, xlsx, zipped


def test_cells_are_read_as_the_spreadsheet_shows_them(reader):
    rows = [
        ["Report"],
        [None, "day", "zip", "x", 2024],
        [None, date(2024, 1, 2), "02033", 0.1 + 0.2, 1.125],
        [None, datetime(2024, 3, 4), "10001", "1.234,5", 2.375],
    ]
    assert reader.load(xlsx(Data=rows)).rows() == [
        ["2024-01-02", "02033", "0.3", "1.125"],
        ["2024-03-04", "10001", "1234.5", "2.375"],
    ]
    assert not reader.warnings()


def test_what_only_a_format_or_a_filter_says_is_not_lost(reader):
    def style(book):
        sheet = book["S"]
        sheet["A2"].number_format = sheet["A3"].number_format = "00000"
        sheet["B2"].number_format = sheet["C2"].number_format = '"$"#,##0.00'
        sheet["B3"].number_format = "#,##0.00\\ [$€-407]"
        sheet.row_dimensions[3].hidden = True

    reader.load(xlsx(style, S=[["zip", "x", "fee"], [2033, -1.125, 1], [10001, 6, 2]]))
    assert reader.rows() == [["02033", "-1.125", "1", "$"], ["10001", "6.000", "2", "€"]]
    assert "mixes $ and €" in reader.warnings("SELECT sum(x) FROM t")
    assert "1 row that the sheet hides" in reader.notes


@pytest.mark.parametrize(
    ("number", "text"),
    [
        (1234.56 - 1234.5, "0.06"),
        (0.1 + 0.2 - 0.3, "0"),
        (1.0000000001, "1.0000000001"),
        (1e-12 / 3, "3.33333333333333e-13"),
        (float("inf"), "inf"),
    ],
)
def test_the_noise_of_a_subtraction_is_dropped_but_not_small_numbers(number, text):
    assert stored_number(number).removeprefix(STORED_NUMBER) == text


def test_every_sheet_is_a_table(reader):
    table = [["k", "n"], ["a", 1]]

    def names(**sheets):
        return [table.name for table in reader.load(xlsx(**sheets)).loaded.tables]

    assert names(North=table, Empty=[], South=table) == ["t_north", "t_south"]
    assert names(Notes=[["Read me"]], Data=table) == ["t_notes", "t"]


@pytest.mark.parametrize(("cell", "shown"), [("#DIV/0!", "#DIV/0!"), ("=B2*2", "#UNCALCULATED")])
def test_a_failed_cell_is_not_taken_for_an_empty_one(reader, cell, shown):
    reader.load(xlsx(S=[["k", "x"], ["a", 1], ["b", 5], ["c", 9], ["d", cell]]))
    assert shown in reader.warnings("SELECT sum(x) FROM t")


def test_a_merged_label_is_repeated_and_a_merged_amount_is_not(reader):
    def merge(book):
        book["S"].merge_cells("A2:A3")
        book["S"].merge_cells("C2:C3")

    reader.load(xlsx(merge, S=[["area", "n", "fee"], ["North", 1, 50], [None, 2], ["South", 7, 9]]))
    assert reader.rows()[:2] == [["North", "1", "50"], ["North", "2", None]]


def test_reads_ods(reader):
    reader.load(ods(['office:value-type="float" office:value="1.125">']))
    assert reader.cells() == ["1.125"]


def test_parquet_money_becomes_exact_and_other_floats_stay_marked(reader, tmp_path):
    duckdb.sql(
        "SELECT 0.1::DOUBLE AS price, 1 / 3 AS third, 2000000000 AS n, '007' AS id, [1] AS l"
        " FROM range(3)"
    ).write_parquet(str(path := tmp_path / "t.parquet"))
    reader.load(path.read_bytes())
    assert reader.rows("SELECT sum(price), max(third), max(n + n), max(id), max(l) FROM t") == [
        ["0.3", "≈ 0.333333333333", "4000000000", "007", "[1]"]
    ]


def test_sqlite_tables_can_be_joined(reader):
    db = sqlite3.connect(":memory:")
    db.executescript("""
        CREATE TABLE a(id, price); INSERT INTO a VALUES (1, 0.1), (1, '$0.20'), (2, NULL);
        CREATE TABLE b(id, name); INSERT INTO b VALUES (1, 'pen');
        CREATE TABLE c(unused); CREATE VIEW v AS SELECT 1;
    """)
    reader.load(db.serialize())
    sql = "SELECT name, sum(price) FROM t_a JOIN t_b USING (id) GROUP BY name"
    assert reader.rows(sql) == [["pen", "0.30"]]
    assert "skipped v" in reader.notes


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (zipped(a="x"), "not a workbook"),
        (zipped(a="0" * 2**21), "max_file_mb"),
        (xlsx(lambda book: book["S"].cell(900_000, 9000, 1), S=[["a"]]), "max_file_mb"),
        (xlsx(S=[]), "empty"),
        (xlsx(S=[["a"]])[:900], "damaged"),
        (b"PAR1\x15\x00", "damaged"),
        (b"SQLite format 3\0" + b"x" * 999, "damaged"),
    ],
    ids=range(7),
)
def test_refusals_name_the_cause(reader, data, cause):
    with pytest.raises(TableError, match=cause):
        reader.load(data, max_file_mb=1)
