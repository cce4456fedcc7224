import gzip

import pytest

from llmcalc.tables import TableError
from llmcalc.tables.formats import delimited

CLEAN = "item,qty,price\npén,3,1.50\nink,4,20.25\npad,9,0.10\n"
ROWS = [["pén", "3", "1.50"], ["ink", "4", "20.25"], ["pad", "9", "0.10"]]
HEADINGS, BODY = CLEAN.split("\n", 1)
GERMAN = CLEAN.replace(",", ";").replace(".", ",")

SAVED = {
    "crlf": (CLEAN.replace("\n", "\r\n"), ""),
    "cr": (CLEAN.replace("\n", "\r"), ""),
    "tabs": (CLEAN.replace(",", "\t"), ""),
    "spaces": (CLEAN.replace(",", "   "), ""),
    "padded": (CLEAN.replace(",", " , "), ""),
    "markdown": ("|item|qty|price|\n|---|--:|---|\n|pén|3|1.50|\n|ink|4|20.25|\n|pad|9|0.10|", ""),
    "semicolons": (GERMAN, "decimal comma"),
    "semicolons, title": ("Sales, by item\n\n" + GERMAN + "\nSource: shop, 2024", "Sales, by item"),
    "sep line": ("sep=;\n" + CLEAN.replace(",", ";"), ""),
    "blank rows": ("\n" + CLEAN.replace("\nink", "\n  \n,,\nink") + ",,\n\n", ""),
    "trailing separator": (CLEAN.replace("\n", ",\n"), ""),
    "title": ("Sales 2024,,\n,,\n" + CLEAN, "Sales 2024"),
    "details": ("Account,12345\nBalance,99.50\n\n" + CLEAN, "skipped 2 rows above"),
    "group row": (",Sold,\n" + CLEAN, "Sold"),
    "units row": (f"{HEADINGS}\n,pcs,EUR\n{BODY}", "pcs EUR"),
    "units row with a dash": (f"{HEADINGS}\n,-,$\n{BODY}", "both read as headings"),
    "whole lines quoted": ("".join(f'"{line}"\r\n' for line in CLEAN.splitlines()), ""),
    "joined files": (CLEAN.replace("\npad", f"\n\ufeff{HEADINGS}\npad") + "\x1a", "repeating"),
    "footnotes": (CLEAN + "\nPreliminary,,\n* see the report,,\n", "2 rows of notes"),
    "repeated headings": (CLEAN.replace("\npad", f"\n{HEADINGS}\npad"), "repeating the headings"),
    "total": (CLEAN + "Total,16,21.85\n", "set aside 1 total row"),
    "total with an average": (CLEAN + "TOTAL:,16,7.283\n", "set aside 1 total row"),
    "total first": (f"{HEADINGS}\nGesamt,16,21.85\n{BODY}", "set aside 1 total row"),
    "total without a label": (CLEAN + ",16,21.85\n", "set aside the last row"),
    "subtotals": (
        CLEAN.replace("\npad", "\nOffice total,7,21.75\npad") + "Subtotal,9,0.10\nTotal,16,21.85",
        "set aside 3 total rows",
    ),
    "utf-8 mark": (CLEAN.encode("utf-8-sig"), ""),
    "utf-16": (CLEAN.encode("utf-16"), ""),
    "utf-16 unmarked": (CLEAN.encode("utf-16-be"), ""),
    "cp1252": (CLEAN.encode("cp1252"), '--encoding names another ("pén")'),
    "gzip": (gzip.compress(CLEAN.encode()), ""),
}


@pytest.mark.parametrize(("data", "note"), SAVED.values(), ids=SAVED)
def test_a_file_as_people_save_it_gives_the_clean_result(reader, data, note):
    assert reader.load(data).rows() == ROWS
    assert reader.names == ["item", "qty", "price"]
    assert note in reader.notes if note else not reader.notes
    assert not reader.warnings()


@pytest.mark.parametrize(
    ("encoding", "word"),
    [
        ("cp1252", "François Müller São Peña"),
        ("cp1252", "£5 a head"),
        ("cp1250", "Částka příjemce"),
        ("cp1251", "Иван Петров"),
        ("cp932", "東京タワー"),
        ("cp949", "서울 특별시"),
        ("gbk", "北京市 销售额"),
    ],
)
def test_tells_legacy_encodings_apart(reader, encoding, word):
    assert reader.load(f"x,n\n{word},1\n".encode(encoding)).cells() == [word]
    assert "--encoding" in reader.notes


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        ("a,a,,A_2\n1,2,3,4", ["a", "a_3", "column_3", "a_2"], [["1", "2", "3", "4"]]),
        (
            "Prix (€),Order,2024,c0\n1,2,3,4",
            ["prix", "order_", "_2024", "c0"],
            [["1", "2", "3", "4"]],
        ),
        ("c1,c0,rowid\n1,x,7", ["c1", "c0", "rowid_"], [["1", "x", "7"]]),
        ('"a""; DROP TABLE t",名前\n1,x', ["a_drop_table_t", "名前"], [["1", "x"]]),
        (
            "land,2023,2024\nA,5,6\nB,7,9",
            ["land", "_2023", "_2024"],
            [["A", "5", "6"], ["B", "7", "9"]],
        ),
        ("pen,3\nink,5", ["column_1", "column_2"], [["pen", "3"], ["ink", "5"]]),
        (",name,city\nx,Ann,Rome", ["column_1", "name", "city"], [["x", "Ann", "Rome"]]),
        ("amount\n1,5\n2,25", ["amount"], [["1.50"], ["2.25"]]),
        ("name\nAnn\nLee, Bo\nCy", ["name"], [["Ann"], ["Lee, Bo"], ["Cy"]]),
        ("id,tags\n1,1;2;3\n2,4;5;6", ["id", "tags"], [["1", "1;2;3"], ["2", "4;5;6"]]),
        ('a,b\n"x \\"y\\"",1', ["a", "b"], [['x "y"', "1"]]),
        ('a,b\n5" nail,1\n"big" box,3', ["a", "b"], [['5" nail', "1"], ["big box", "3"]]),
        ("a,b,c\nx,1,2\ny,,", ["a", "b", "c"], [["x", "1", "2"], ["y", None, None]]),
        ("a,b\nx,pending\ny,2\nz,5", ["a", "b"], [["x", "pending"], ["y", "2"], ["z", "5"]]),
        (
            ",2023,,2024,\nk,in,out,in,out\nA,1,2,3,4",
            ["k", "_2023_in", "_2023_out", "_2024_in", "_2024_out"],
            [["A", "1", "2", "3", "4"]],
        ),
        ('"name"\n"Lee, Bo"\n"Ng, Al"', ["name"], [["Lee, Bo"], ["Ng, Al"]]),
        ("a,b\n", ["a", "b"], []),
    ],
)
def test_finds_the_headings_and_the_rows(reader, text, names, rows):
    assert (reader.load(text).names, reader.rows()) == (names, rows)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32"])
def test_a_byte_order_mark_wins_over_the_option(reader, encoding):
    assert reader.load(CLEAN.encode(encoding), encoding="cp1251").rows() == ROWS


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_an_accent_late_in_a_long_file_is_read(reader, encoding):
    text = "x,n\n" + f"{'plain' * 40},1\n" * 1500 + "São Paulo,2\n"
    reader.load(text.encode(encoding))
    assert ("--encoding" in reader.notes) == (encoding != "utf-8")
    assert reader.cells()[-1] == "São Paulo"


def test_options_overrule_the_search(reader):
    assert reader.load("a:b\n1:2\n3:4", separator=":", header_row=2).rows() == [["3", "4"]]
    assert reader.load("a,b\nc,d", header_row=0).rows() == [["a", "b"], ["c", "d"]]
    assert reader.load("x\nè".encode("cp1252"), encoding="cp1250").cells() == ["č"]


@pytest.mark.parametrize(
    ("last", "warning"),
    [("Total,99,1.00", "not equal to the sum"), ("Total Wine,16,5.00", ""), ("Total,0,0", "total")],
)
def test_a_row_that_is_not_the_total_is_kept(reader, last, warning):
    assert len(reader.load(CLEAN + last).rows()) == 4
    assert warning in reader.warnings() if warning else not reader.warnings()


def test_a_total_label_does_not_turn_a_column_into_text(reader):
    reader.load("id,amount\n1,5\n2,6\nTotal,11")
    assert reader.types == {"id": "BIGINT", "amount": "BIGINT"}


def test_stray_quotes_that_swallow_rows_are_reported(reader):
    assert "stray" in reader.load('a,b,c\n"x,1,2\ny,3,4\nz",5,6\nw,7,9').warnings()


@pytest.mark.parametrize(
    ("data", "options", "cause"),
    [
        ("", {}, "empty"),
        (" \n\n", {}, "empty"),
        ("a,b\nx,1\ny,1,234.50\nz,2\n", {}, "row 3 has 3 fields"),
        ("a,b\nx,1,234.50\ny,2,000.00\n", {}, "row 2 has 3 fields"),
        ('a,b\nx,1\n"y,2\nz,3\n', {}, "line 3 is never"),
        ('a,b\nx,1\ny,"2', {}, "line 3 is never"),
        ("<!DOCTYPE html><p>Sign in", {}, "HTML"),
        (bytes(range(32)) * 9, {}, "not text"),
        (gzip.compress(b"a,b\n" * 99)[:-9], {}, "cut short"),
        (gzip.compress(b"0" * 2**21), {"max_file_mb": 1}, "max_file_mb"),
        (CLEAN, {"encoding": "klingon"}, "not a known"),
        (CLEAN, {"encoding": "ascii"}, "not ascii"),
        (CLEAN, {"header_row": 9}, "--header-row"),
        (CLEAN, {"separator": "ab"}, "--separator"),
    ],
    ids=range(14),
)
def test_a_refusal_names_the_cause_and_leaves_the_old_table(reader, data, options, cause):
    reader.load("x\n1")
    with pytest.raises(TableError, match=cause):
        reader.load(data, **options)
    assert reader.cells() == ["1"]


@pytest.mark.parametrize(
    "late",
    [
        "x,7,1.25,2024-01-02",
        "x,2.5,1.125,2024-01-02",
        "x,00501,1.25,2024-01-02",
        ' é ,,"1,408.92",2024-02-30',
        "x,0x10,n/a,2024-01-02 10:30",
        "name,n,price,day",
        "  \n,,,\nshort,1",
        "Total,2800,500.00,",
    ],
)
@pytest.mark.parametrize("after", ["", "y,1,0.5,2024-01-03\n"])
def test_a_big_file_is_read_like_a_small_one(reader, monkeypatch, late, after):
    text = "Report\nname,n,price,day\n" + "x,7,1.25,2024-01-02\n" * 400 + f"{late}\n{after}"
    small = (reader.load(text).loaded.tables, reader.rows())
    monkeypatch.setattr(delimited, "IN_PLACE_BYTES", 0)
    monkeypatch.setattr("llmcalc.tables.worker.builder._SAMPLE_ROWS", 20)
    assert (reader.load(text).loaded.tables, reader.rows()) == small
