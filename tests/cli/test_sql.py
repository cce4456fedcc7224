import json
import os
import subprocess
import sys
from pathlib import Path
from unittest.mock import ANY

import openpyxl
import pytest

from llmcalc.cli.app import run


@pytest.fixture(autouse=True)
def files(home):
    Path("sales.csv").write_text('Zip,Unit Price\n02033,"1,408.92"\n10001,0.08\n')
    Path("towns.json").write_text('[{"zip": "02033", "town": "\\u001b[31mHull"}]')


def test_describes_the_tables_without_a_query(capsys):
    assert run(["sql", "-f", "sales.csv", "--json"]) == 0
    [table] = json.loads(capsys.readouterr().out)["tables"]
    assert (table["name"], table["rows"], len(table["notes"])) == ("sales", 2, 2)
    assert table["columns"][1] == {
        "name": "unit_price",
        "header": "Unit Price",
        "type": "DECIMAL(38,2)",
    }


def test_prints_every_row_of_a_join_and_notes_on_standard_error(capsys):
    sql = "SELECT town, unit_price FROM sales JOIN towns USING (zip), range(60)"
    assert run(["sql", "-f", "sales.csv", "-f", "towns.json", sql]) == 0
    out, err = capsys.readouterr()
    assert out.splitlines() == ["town\tunit_price"] + ["[31mHull\t1408.92"] * 60
    assert "leading zeros" in err


def test_only_the_notes_on_the_columns_used_are_printed(capsys):
    assert run(["sql", "-f", "sales.csv", "-f", "towns.json", "SELECT unit_price FROM sales"]) == 0
    [note] = capsys.readouterr().err.splitlines()
    assert note.startswith("note: sales: unit_price:")


def test_csv_is_printed_whole_and_its_approximate_columns_are_named(capsys):
    sql = "SELECT 'a,b' AS t, unit_price, sqrt(2) AS root FROM sales, range(40) ORDER BY 2"
    assert run(["sql", "-f", "sales.csv", "--csv", sql]) == 0
    out, err = capsys.readouterr()
    heading, first, *rest = out.splitlines()
    assert (heading, len(rest)) == ("t,unit_price,root", 79)
    assert first.startswith('"a,b",0.08,1.41421')
    assert "written without ≈: root" in err


def test_a_result_is_written_as_a_workbook(capsys):
    assert run(["sql", "-f", "sales.csv", "FROM sales", "-o", "out.xlsx"]) == 0
    assert run(["sql", "-f", "out.xlsx", "-o", "again.doc", "FROM sales"]) == 2
    assert "end the name in" in capsys.readouterr().err
    sheets = openpyxl.load_workbook("out.xlsx").worksheets
    assert any(("02033", 1408.92) in sheet.values for sheet in sheets)


def test_the_query_may_come_on_standard_input():
    command = [sys.executable, "-m", "llmcalc", "sql", "-f", "sales.csv", "-"]
    query = "\ufeff-- the total\r\nSELECT sum(unit_price) AS t\r\nFROM sales;\r\n"
    assert subprocess.check_output(command, input=query.encode()) == b"t\n1409.00\n"


def test_without_a_dash_standard_input_is_left_for_the_next_reader(tmp_path):
    (lines := tmp_path / "lines").write_text("one\ntwo\n")
    command = [sys.executable, "-m", "llmcalc", "sql", "-f", "sales.csv"]
    with lines.open() as stdin:
        done = subprocess.run(command, stdin=stdin, capture_output=True, text=True, check=True)
        assert stdin.read() == "one\ntwo\n"
    assert done.stdout.startswith("sales: 2 rows")
    assert "add - to read a query" in done.stderr


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="it needs a device that is full")
@pytest.mark.parametrize("name", ["out.csv", "out.xlsx", "out.html"])
def test_a_full_disk_is_reported_in_words(capsys, name):
    os.symlink("/dev/full", name)
    assert run(["sql", "-f", "sales.csv", "FROM sales", "-o", name]) == 1
    error = capsys.readouterr().err
    assert "no space left on device" in error.lower()
    assert "Errno" not in error


def test_a_pipe_that_is_only_left_open_is_not_waited_for():
    command = [sys.executable, "-m", "llmcalc", "sql", "-f", "sales.csv", "--json"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.wait(60) == 0
        assert json.load(process.stdout)["tables"][0]["rows"] == 2


def test_json_has_numbers_as_text_and_names_the_approximate(capsys):
    sql = "SELECT sum(unit_price) AS total, avg(unit_price) AS mean FROM sales"
    assert run(["sql", "-f", "sales.csv", "--json", "--decimal-mark", ".", sql]) == 0
    assert json.loads(capsys.readouterr().out) == {
        "columns": ["total", "mean"],
        "rows": [["1409.00", "704.5"]],
        "row_count": 1,
        "approximate": ["mean"],
        "reading": ANY,
        "doubts": [],
    }


def test_a_result_is_followed_by_its_warnings(capsys):
    assert run(["sql", "-f", "sales.csv", "FROM sales WHERE unit_price > '0.079'"]) == 0
    assert "warning: unit_price: a number in quotes" in capsys.readouterr().err


def test_writes_a_result(capsys):
    assert run(["sql", "-f", "sales.csv", "FROM sales", "-o", "out.tsv"]) == 0
    assert Path("out.tsv").read_text() == "zip\tunit_price\n02033\t1408.92\n10001\t0.08\n"


@pytest.mark.parametrize(
    ("arguments", "code", "cause"),
    [
        ([], 2, "name a file"),
        (["-f", "sales.csv", "-o", "x.csv"], 2, "needs a query"),
        (["-f", "gone.csv"], 1, "gone.csv"),
    ],
)
def test_failures_have_a_cause_and_an_exit_code(capsys, arguments, code, cause):
    assert run(["sql", "--json", *arguments]) == code
    assert cause in json.loads(capsys.readouterr().out)["error"]
