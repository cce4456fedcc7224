"""LibreOffice computes the exported formulas. Run with -m libreoffice."""

import subprocess
from datetime import date, time
from pathlib import Path

import openpyxl
import pytest
from openpyxl.utils.datetime import to_excel

from llmcalc.reports.formulas.terms import as_double
from tests.reports.cases import FUNCTIONS, INPUTS, LIVE
from tests.reports.support import chat_of, export, rows_of

pytestmark = pytest.mark.libreoffice


def recalculated(book):
    """openpyxl saves formulas without their stored values, so each has to be computed."""
    book.save("bare.xlsx")
    profile = f"-env:UserInstallation={Path('profile').resolve().as_uri()}"
    convert = ["--headless", "--convert-to", "xlsx", "--outdir", "done", "bare.xlsx"]
    subprocess.run(["soffice", profile, *convert], check=True, capture_output=True, timeout=300)
    return openpyxl.load_workbook("done/bare.xlsx", data_only=True)


def values_of(chat, names):
    """Each value as a cell holds it, by its row's name."""
    cells = {}
    for name in names:
        value = chat.workspace.calculator.binding(name).value
        items = enumerate(value, 1) if isinstance(value, list) else ()
        cells |= {f"{name}[{place}]": item for place, item in items} or {name: value}
    return {name: v if isinstance(v, str) else as_double(v) for name, v in cells.items()}


def test_every_formula_gives_the_calculators_value_before_and_after_the_inputs_change():
    steps = {f"case{place}": text for place, text in enumerate(LIVE)}
    chats = [
        chat_of(*(f"{name} = {pair[which]}" for name, pair in INPUTS.items()), *FUNCTIONS)
        for which in (0, 1)
    ]
    for name, text in steps.items():
        chats[0].run_tool("calculate", expressions=[f"{name} = {text}"])
        # A cell keeps its unit, where the calculator may choose another for other inputs.
        unit = chats[0].workspace.calculator.result(name).unit
        line = f"{name} = ({text}) to {unit}" if unit else f"{name} = {text}"
        assert not chats[1].run_tool("calculate", expressions=[line]).is_error, line
    export(chats[0], "all.xlsx")
    book = openpyxl.load_workbook("all.xlsx")
    for chat in chats:
        cells = rows_of(book)
        for name, value in values_of(chat, INPUTS).items():
            cells[name][0].value = value
        found, wrong = rows_of(recalculated(book)), {}
        for name, expected in values_of(chat, steps).items():
            got = found[name][0].value
            got = to_excel(got) if isinstance(got, date | time) else got
            got = float(got) if isinstance(got, bool) else got
            if not isinstance(expected, str):
                expected = pytest.approx(expected, rel=1e-9, abs=1e-30)
            if cells[name][0].data_type != "f" or got != expected:
                wrong[steps[name.split("[")[0]]] = (cells[name][0].value, got, expected)
        assert wrong == {}


def test_formulas_follow_a_tables_cells_and_what_cannot_follow_says_so():
    query = "SELECT qty, each::DECIMAL(9,2) AS each FROM (VALUES (2, 1.5), (4, 10)) t(qty, each)"
    lines = "least = 1", query + " WHERE qty > $least", "total = sum(r2.qty * r2.each)"
    with chat_of(*lines, "second = r2.each[2]") as chat:
        export(chat, "out.xlsx")
    book = openpyxl.load_workbook("out.xlsx")
    book["table1"]["B3"] = 20
    done = recalculated(book)
    assert [rows_of(done)[name][0].value for name in ("total", "second")] == [83, 20]
    assert not done["Working"]["A3"].value and not done["table1"]["D1"].value
    rows_of(book)["least"][0].value = 3
    done = recalculated(book)
    assert "out of date" in done["Working"]["A3"].value
    assert "out of date" in done["table1"]["D1"].value


def test_an_empty_cell_stays_empty_and_an_edited_one_marks_what_does_not_follow():
    rows = "SELECT * FROM (VALUES ('a', 4, 8), ('b', NULL, 2), ('c', 6, 9)) t(item, n, price)"
    steps = "ns = r1.n", "filled = count(ns)", "usual = mean(ns)", "least = min(ns)"
    with chat_of(rows, *steps, "dear = sum(p for p in r1.price if p > 5)") as chat:
        export(chat, "out.xlsx")
    book = openpyxl.load_workbook("out.xlsx")
    done = recalculated(book)
    assert [rows_of(done)[name][0].value for name in ("filled", "usual", "least")] == [2, 5, 4]
    assert not done["Working"]["A3"].value
    book["table1"]["C2"] = 100
    assert "out of date" in recalculated(book)["Working"]["A3"].value
