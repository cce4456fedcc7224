"""One short statement, printed with each of the habits that banks have."""

from datetime import date

import pytest

from tests.support.printing import Printer

PAYEES = ["Direct debit to Northern Water", "Salary", "Corner Bakery"]
AMOUNTS = ["-80.00", "500.00", "-3.50"]
DAYS = [date(2025, 3, day) for day in (3, 3, 14)]
ROWS = list(zip(DAYS, PAYEES, AMOUNTS, strict=True))


@pytest.fixture
def page():
    printer = Printer()
    printer.text(40, 30, "Example Savings Bank, in the High Street")
    return printer


def read(reader, page, folder):
    reader.load(page.save(folder / "a.pdf").read_bytes())
    found = reader.query("SELECT date, description, amount::TEXT FROM t").rows
    assert reader.warnings() == ""
    return found


@pytest.mark.parametrize("sides", [("Debit", "Credit"), ("Af", "Bij")])
def test_a_column_of_sides_gives_the_signs(reader, page, tmp_path, sides):
    rows = [[f"{day}", sides[a[0] != "-"], payee, a.lstrip("-")] for day, payee, a in ROWS]
    page.rows(60, [40, 120, 180, -500], [["Date", "Type", "Details", "Amount"], *rows])
    assert read(reader, page, tmp_path) == ROWS


def test_the_date_may_follow_a_long_description(reader, page, tmp_path):
    rows = [[payee, f"{day}", amount] for day, payee, amount in ROWS]
    page.rows(60, [40, 300, -500], [["Description", "Date", "Amount"], *rows])
    assert read(reader, page, tmp_path) == ROWS


def test_a_day_may_be_a_title_even_on_the_page_before(reader, page, tmp_path):
    headings, (first, second, third) = ["Description", "Amount"], (row[1:] for row in ROWS)
    page.rows(60, [40, -500], [headings, ["3 March 2025"], first, second, ["14 March 2025"]])
    page.new_page()
    page.rows(60, [40, -500], [headings, third])
    assert read(reader, page, tmp_path) == ROWS


@pytest.mark.parametrize("parts", [("%Y-%m-", "%d"), ("%d %b", "%Y"), ("%b %d,", "%Y")])
@pytest.mark.parametrize("drop", [0, 5.5])
def test_a_date_may_be_broken_over_two_lines(reader, page, tmp_path, parts, drop):
    page.row(60, [40, 120, -500], ["Date", "Details", "Amount"])
    for y, (day, *cells) in zip((80, 110, 140), ROWS, strict=True):
        page.rows(y, [40], [[f"{day:{part}}"] for part in parts], 11)
        page.row(y + drop, [120, -500], cells)
    assert read(reader, page, tmp_path) == ROWS


def test_cells_may_stand_close_together(reader, page, tmp_path):
    rows = [[f"{day}", payee, amount] for day, payee, amount in ROWS]
    page.rows(60, [40, 92, -500], rows)
    page.row(46, [-86, 92, -500], ["DATE", "DESCRIPTION", "AMOUNT"])
    assert read(reader, page, tmp_path) == ROWS
