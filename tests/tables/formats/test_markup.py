"""Tables in HTML and in Excel 2003's XML."""

import pytest

from llmcalc.tables import TableError

TABLE = "<table><tr><th>k<th>x<tr><td>a &amp; b<td>1,200.50<tr><td>c<td>{}</table>"


@pytest.mark.parametrize(
    "start",
    ["", "\ufeff\n", "<!DOCTYPE html><style>td {a: b}</style>", "<b>Report</b><br>", "Report\n"],
)
def test_a_table_is_found_after_whatever_comes_first(reader, start):
    assert reader.load(start + TABLE.format(2)).rows() == [["a & b", "1200.50"], ["c", "2.00"]]


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("<td>&minus;2", "-2"),
        ('<td><span style="display: none"><span>9</span>9</span>7', "7"),
        ('<td x:num="1234.567">1,235', "1234.567"),
        ('<td x:num="0.125">13%', "0.125"),
        ("<td>10<sup>3</sup>", None),
        ("<td>1<br>200", None),
    ],
)
def test_markup_in_a_cell_does_not_change_its_number(reader, cell, value):
    reader.load("<table><tr><td>k<td>x" + "<tr><td>a<td>1" * 3 + f"<tr><td>b{cell}</table>")
    assert reader.cells()[-1] == value
    assert bool(reader.warnings()) == (value is None)


def test_cells_keep_their_columns_beside_one_that_spans_rows(reader):
    reader.load("<table><tr><td>k<td>x<tr><td rowspan=2>a<td>1<tr><td>5</table>")
    assert reader.rows() == [["a", "1"], ["a", "5"]]


def test_reads_the_xml_of_excel_2003(reader):
    def cell(kind, value, more=""):
        return f'<Cell {more}><Data ss:Type="{kind}">{value}</Data></Cell>'

    reader.load(
        '<?xml version="1.0"?><Workbook><Worksheet ss:Name="S"><Table>'
        f"<Row>{cell('String', 'k')}{cell('String', 'n')}{cell('String', 'x')}</Row>"
        f"<Row>{cell('String', 'a')}" + cell("Number", "1.125", 'ss:Index="3"') + "</Row>"
        "</Table></Worksheet></Workbook>"
    )
    assert reader.rows() == [["a", None, "1.125"]]
    assert not reader.warnings()


@pytest.mark.parametrize(
    ("text", "cause"), [("<html><p>Log in</p></html>", "no table"), (TABLE[:-10], "cut short")]
)
def test_refusals_name_the_cause(reader, text, cause):
    with pytest.raises(TableError, match=cause):
        reader.load(text)


def test_a_csv_file_may_hold_html(reader):
    assert reader.load("k,x\n<table><tr>,5\n").cells() == ["5"]
