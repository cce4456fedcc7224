"""/export and -o, as they are typed."""

import json
from pathlib import Path

import openpyxl
import pytest

from llmcalc.cli.app import run
from tests.reports.support import rows_of
from tests.support.server import Server, calculate
from tests.ui.piped import chat


def test_export_takes_a_result_or_variable_and_a_name_with_spaces():
    Path("t.csv").write_text("n\n1\n2\n3\n")
    result = chat(
        "least = 1",
        "/sql SELECT n FROM t WHERE n > $least",
        "plan = amortize(0, 2, 10)",
        "/export r2 f.csv",
        "/export plan 'my plan.tsv'",
        "/export the last.csv",
        "/export r2 r2.svg",
        options=["-f", "t.csv"],
    )
    assert result.code == 0
    assert Path("f.csv").read_text() == "n\n2\n3\n"
    assert Path("my plan.tsv").read_text().splitlines()[1] == "1\t-5.00\t0.00\t-5.00\t5.00"
    assert Path("the last.csv").read_text().startswith("period,")
    assert "<svg" in Path("r2.svg").read_text()


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("/export r9 f.xlsx", "no result r9"),
        ("/export f.png", "no chart"),
        ("/export r1 f.png", "nothing to draw"),
        ("/export r1 f.md", "whole chat"),
        ("/export r1", ".xlsx"),
        ("/export gone/f.xlsx", "gone"),
    ],
)
def test_a_refused_export_names_the_cause_and_writes_nothing(line, cause):
    result = chat("6*7", line)
    assert (result.code, cause in result.err) == (1, True)
    assert list(Path().glob("*f.*")) == []


def test_ask_writes_its_answer_and_checks_the_name_first(capfd):
    with Server(calculate("12 * 30"), "It is 360.") as server:
        assert run(["ask", *server.arguments(), "-o", "out.pdf", "12 boxes of 30?"]) == 2
        capfd.readouterr()
        assert run(["ask", *server.arguments(), "--json", "-o", "a.html", "12 boxes of 30?"]) == 0
    assert json.loads(capfd.readouterr().out)["answer"] == "It is 360."
    assert "It is 360." in Path("a.html").read_text("utf-8")


def test_a_report_has_the_values_after_set_and_no_outdated_answer():
    turns = calculate("boxes = 12", "total = boxes * 30"), "It is 360."
    lines = "12 boxes of 30?", "/set boxes = 13", "/set boxes = 1, 2", "/export a.html"
    with Server(*turns) as server:
        assert chat(*lines, "/export r2 a.xlsx", options=server.arguments()).code == 0
    page = Path("a.html").read_text("utf-8")
    assert ">390<" in page and ">60<" in page and "360" not in page
    book = openpyxl.load_workbook("a.xlsx", data_only=True)
    assert rows_of(book)["total"][0].value == 390


def test_run_writes_a_sheet_with_its_new_input_and_a_what_if_table():
    assert chat("boxes = 12", "total = boxes * $30", "/save order.calc").code == 0
    assert run(["run", "order.calc", "--set", "boxes=5", "-o", "a.xlsx"]) == 0
    rows = rows_of(openpyxl.load_workbook("a.xlsx"))
    assert (rows["boxes"][0].value, rows["total"][0].value) == (5, "=B5*30")
    assert run(["run", "order.calc", "--set", "boxes=1, 2", "-o", "b.xlsx"]) == 0
    assert list(openpyxl.load_workbook("b.xlsx")["what_if"].values)[2][:2] == (2, 60)
    assert run(["run", "order.calc", "--set", "boxes=1, 2", "-o", "b.csv"]) == 0
    assert Path("b.csv").read_text() == "boxes,total\n1,30\n2,60\n"
