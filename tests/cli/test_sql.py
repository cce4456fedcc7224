import json
from pathlib import Path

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


def test_json_has_numbers_as_text_and_names_the_approximate(capsys):
    sql = "SELECT sum(unit_price) AS total, avg(unit_price) AS mean FROM sales"
    assert run(["sql", "-f", "sales.csv", "--json", "--decimal-mark", ".", sql]) == 0
    assert json.loads(capsys.readouterr().out) == {
        "columns": ["total", "mean"],
        "rows": [["1409.00", "704.5"]],
        "row_count": 1,
        "approximate": ["mean"],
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
