"""What a workbook holds beside its values, and workbooks that are packed in an unusual way."""

import gzip
from datetime import timedelta
from pathlib import Path

import pytest

from tests.tables.formats.books import ods, repacked, xlsx, zipped

# Saved by LibreOffice: a merged year, durations, two currencies, ZIP codes and a division by zero.
XLS = gzip.decompress(Path(__file__).with_name("orders.xls.gz").read_bytes())


@pytest.mark.parametrize("theme", [b"", zipped(**{"theme/theme1.xml": "<theme/>"})], ids=range(2))
def test_an_xls_file_keeps_its_formats_and_errors_even_with_a_zip_archive_inside(reader, theme):
    reader.load(XLS + theme + b"\0" * (-len(theme) % 512))
    assert reader.rows("SELECT year, hours, amt_unit, zip, calc FROM t") == [
        ["2023", "30:30:00", "€", "02033", "21"],
        ["2023", "05:00:00", "€", "10001", None],
        ["2024", "00:45:00", "$", "00501", "14"],
    ]
    assert "#DIV/0!" in reader.warnings("SELECT sum(calc) FROM t")


@pytest.mark.parametrize("move", [("xl/", ""), ("xl/", "book/"), ("workbook.xml", "main.xml")])
def test_the_parts_of_an_xlsx_file_may_lie_anywhere(reader, move):
    reader.load(repacked(xlsx(S=[["k", "x"], ["a", 1], ["b", 5], ["c", "#REF!"]]), move))
    assert reader.cells("SELECT sum(x) FROM t") == ["6"]
    assert "#REF!" in reader.warnings()


def test_durations_past_a_day_can_be_added(reader):
    rows = [["k", "x"], ["a", timedelta(hours=100, minutes=30)], ["b", timedelta(hours=9)]]
    assert reader.load(xlsx(S=rows)).rows("SELECT max(x), sum(x) FROM t") == [
        ["100:30:00", "109:30:00"]
    ]
    assert not reader.warnings()


@pytest.mark.parametrize(
    ("heading", "second"), [("year", "2023"), ("order no", "2023"), ("fee", None)]
)
def test_a_merged_number_is_repeated_if_it_names_its_rows(reader, heading, second):
    rows = [["k", heading, "x"], ["a", 2023, 10], ["b", None, 20], ["c", 2024, 5]]
    reader.load(xlsx(lambda book: book["S"].merge_cells("B2:B3"), S=rows))
    assert reader.rows()[1][1] == second
    assert ("merged" in reader.warnings()) == (second is None)


@pytest.mark.parametrize(("flag", "total"), [('fullCalcOnLoad="1"', None), ("", "0")])
def test_zeros_are_no_results_in_a_workbook_that_asks_to_be_recalculated(reader, flag, total):
    book = xlsx(S=[["n", "x"], [1, "=A2*2"], [5, "=A3*2"]])
    zeros = [(empty, "<v>0</v>") for empty in ("<v />", "<v/>", "<v></v>")]
    reader.load(repacked(book, *zeros, ('fullCalcOnLoad="1"', flag)))
    assert reader.cells("SELECT sum(x) FROM t") == [total]
    assert ("never calculated" in reader.warnings()) == bool(flag)


def number(value, kind="float", more="", shown=""):
    return f'office:value-type="{kind}" office:value="{value}" {more}><text:p>{shown}</text:p>'


@pytest.mark.parametrize(
    ("last", "total", "warning"),
    [
        (number(5, "currency", 'office:currency="JPY"'), "35", "mixes EUR and JPY"),
        (number(0, more='table:formula="of:=1/0"', shown="#DIV/0!"), "30", "#DIV/0!"),
        (number(0, more='table:formula="of:=A4"', shown="Err:522"), "30", "Err:522"),
        ('table:formula="of:=1+1">', "30", "never calculated"),
    ],
    ids=range(4),
)
def test_an_ods_file_gets_the_same_warnings(reader, last, total, warning):
    euros = [number(value, "currency", 'office:currency="EUR"') for value in (10, 20)]
    assert reader.load(ods([*euros, last])).cells("SELECT sum(x) FROM t") == [total]
    assert warning in reader.warnings()


def test_an_ods_file_keeps_leading_zeros(reader):
    assert reader.load(ods([number(501, shown="00501")])).cells() == ["00501"]
