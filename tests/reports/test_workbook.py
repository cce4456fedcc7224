import zipfile
from datetime import datetime
from pathlib import Path

import openpyxl
import pytest

from llmcalc.core.errors import LlmcalcError
from tests.reports.support import chat_of, export, rows_of, workbook_of
from tests.support.scripted import Scripted, calculate, call, calls

HOSTILE = ["=1+1", "{=A1}", "@SUM(A1)", "http://example.com", "<r><t>x</t></r>", "007", "#N/A"]


def test_inputs_are_cells_and_formulas_have_their_values_stored():
    lines = "price = $80", "tax = 8.25%", "due = price * (1 + tax)", "is_dear = due > $50"
    rows = rows_of(workbook_of(*lines))
    assert [rows[name][0].value for name in ("price", "tax", "due")] == [80, 0.0825, "=B5*(1+B6)"]
    assert "$" in rows["due"][0].number_format and "%" in rows["tax"][0].number_format
    stored = rows_of(openpyxl.load_workbook("out.xlsx", data_only=True))
    assert (stored["due"][0].value, stored["is_dear"][0].value) == (86.6, True)


def test_a_table_has_every_row_with_real_types():
    query = (
        "SELECT n, n * 0.25 AS amount, DATE '2024-01-01' + n::INT AS day, NULL AS nothing,"
        " 12345678901234567890 AS id, DATE '1850-01-01' AS old FROM range(10002) t(n) ORDER BY n"
    )
    book = workbook_of(query)
    sheet = book.worksheets[0]
    assert sheet.max_row == 10_003
    cells = [1, 0.25, datetime(2024, 1, 2), None, "12345678901234567890", "1850-01-01"]
    assert [cell.value for cell in sheet[3]] == cells
    assert "15 digits" in sheet["E1"].comment.text


def test_a_formula_reads_a_tables_sheet():
    lines = "plan = amortize(1%, 3, $1000)", "paid = sum(plan.interest)", "end = plan.payment[3]"
    rows = rows_of(workbook_of(*lines))
    assert [rows[name][0].value for name in ("paid", "end")] == ["=SUM(plan!C2:C4)", "=plan!B4"]


def test_tables_whose_names_clash_get_a_sheet_each():
    names = "working", "Plan", "plan", "p" * 40, "p" * 41
    assert len(workbook_of(*(f"{n} = amortize(1%, 2, 9)" for n in names)).sheetnames) == 6


def test_text_stays_text_everywhere():
    rows = ", ".join(f"('{text}', {n})" for n, text in enumerate(HOSTILE))
    query = call("query", sql=f'SELECT * FROM (VALUES {rows}) t("=A1", "=B1")')
    model = Scripted(calls(query, call("plot", style="bar", y="r1")), "=NOW()\x1b")
    with chat_of(model=model) as chat:
        chat.ask('=HYPERLINK("x")')
        export(chat, "out.xlsx")
    book = openpyxl.load_workbook("out.xlsx")
    assert [cell.value for cell in book["table1"]["A"]] == ["=A1", *HOSTILE]
    assert [cell.value for cell in book["Answers"]["A"][2:4]] == ['=HYPERLINK("x")', "=NOW()"]
    cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row]
    watching = ["A3", "G6"]  # whether the table has been edited
    assert [cell.coordinate for cell in cells if cell.data_type in "fe"] == watching
    with zipfile.ZipFile("out.xlsx") as parts:
        assert "xl/charts/chart1.xml" in parts.namelist()
        assert not any(b'TargetMode="External"' in parts.read(p) for p in parts.namelist())


def test_doubts_stand_above_the_working_and_dead_ends_are_left_out():
    script = calculate("wrong = 12 + 30", "total = 12 * 30"), "It is 360.", "It is 360."
    with chat_of(model=Scripted(*script)) as chat:
        chat.ask("What do 12 boxes at $30 cost, with $45 for delivery?")
        export(chat, "out.xlsx")
        export(chat, "one.xlsx", "r1")
    book = openpyxl.load_workbook("out.xlsx")
    assert "$45" in book["Working"]["A4"].value
    assert {"total", "wrong"} & rows_of(book).keys() == {"total"}
    assert {"total", "wrong"} & rows_of(openpyxl.load_workbook("one.xlsx")).keys() == {"wrong"}


def test_a_table_too_long_for_a_worksheet_is_refused_and_the_old_file_kept(monkeypatch):
    monkeypatch.setattr("llmcalc.reports.workbook.MAX_ROWS", 10)
    Path("out.xlsx").write_text("old")
    with pytest.raises(LlmcalcError, match="12 rows"):
        workbook_of("amortize(1%, 12, 1000)")
    assert Path("out.xlsx").read_text() == "old"
