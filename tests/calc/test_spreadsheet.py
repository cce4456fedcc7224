"""Functions give the values that LibreOffice Calc gave for the same formulas.

Run as a module, this asks LibreOffice again and rewrites the values in spreadsheet_values.tsv.
"""

import csv
import re
import subprocess
import tempfile
from datetime import date
from fractions import Fraction
from pathlib import Path

import pytest

from llmcalc.calc import Calculator

VALUES = Path(__file__).with_name("spreadsheet_values.tsv")
CASES = [line.split("\t") for line in VALUES.read_text(encoding="utf-8").splitlines()]
DATE = r"\d{4}-\d\d-\d\d"


def serial(day):
    return (date.fromisoformat(day) - date(1899, 12, 30)).days


@pytest.mark.parametrize(("formula", "expected"), CASES)
def test_a_function_agrees_with_libreoffice(formula, expected):
    value = Calculator().evaluate(formula).value
    if re.fullmatch(DATE, value):
        assert serial(value) == int(expected)
    else:
        assert float(Fraction(value)) == pytest.approx(float(expected), rel=1e-9, abs=1e-9)


def ask_libreoffice(formulas):
    from openpyxl import Workbook

    book = Workbook()
    for row, formula in enumerate(formulas, 1):
        numeric = re.sub(DATE, lambda day: str(serial(day[0])), formula)
        cell = book.active.cell(row, 1, "=" + numeric.upper().translate(str.maketrans("[]", "{}")))
        cell.number_format = "0.00000000000000E+00"
    with tempfile.TemporaryDirectory() as folder:
        book.save(Path(folder, "cases.xlsx"))
        profile = f"-env:UserInstallation={Path(folder, 'profile').as_uri()}"
        command = ["soffice", profile, "--headless", "--convert-to", "csv", "cases.xlsx"]
        subprocess.run(command, cwd=folder, check=True)
        with Path(folder, "cases.csv").open(encoding="utf-8") as file:
            return [f"{float(value):.15g}" for (value,) in csv.reader(file)]


if __name__ == "__main__":
    formulas = [case[0] for case in CASES]
    pairs = zip(formulas, ask_libreoffice(formulas), strict=True)
    VALUES.write_text("".join(f"{a}\t{b}\n" for a, b in pairs), encoding="utf-8")
