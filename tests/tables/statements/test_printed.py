from collections import Counter
from datetime import date

import pytest

from tests.support.printing import Printer, word_paragraph, word_table, write_word
from tests.support.statements import LAYOUTS, damaged, print_statement, seeded_account


def printed(folder, layout, account):
    print_statement(folder / "statement.pdf", layout, account)
    return (folder / "statement.pdf").read_bytes()


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_every_row_is_read_and_any_damage_is_reported(reader, tmp_path, layout):
    account = seeded_account(layout, 1, 45)
    [table, *_] = reader.load(printed(tmp_path, layout, account)).loaded.tables
    wanted = [(e.day, " ".join(e.lines), e.amount, e.page) for e in account.entries]
    found = reader.query("SELECT date, description, amount, page FROM t").rows
    assert Counter(found) == Counter(wanted)
    assert (table.proof, reader.warnings("SELECT sum(amount) FROM t")) == ("balances", "")
    for lose in (True, False):
        reader.load(printed(tmp_path, layout, damaged(account, 1, lose=lose)))
        assert reader.loaded.tables[0].proof == "differs"
        assert "a gap of" in reader.warnings("SELECT count(*) FROM t")


def test_the_first_line_that_fails_is_named(reader, tmp_path):
    layout = LAYOUTS["In yen"]
    account = seeded_account(layout, 2, 60)
    wrong = account.entries[50]
    wrong.shown += 9
    warning = reader.load(printed(tmp_path, layout, account)).warnings()
    assert f"first fails, by 9, at page 2, {wrong.day}, {wrong.lines[0]}" in warning


def test_a_folder_of_statements_shows_a_missing_month_and_a_second_download(reader, tmp_path):
    layout, months, opening = LAYOUTS["British"], [], None
    for month in (3, 4, 5):
        account = seeded_account(layout, month, 8, date(2025, month, 1), opening)
        months.append(printed(tmp_path, layout, account))
        opening = account.closing
    [table] = reader.load_files(*months, months[1]).loaded.tables
    assert (table.rows, table.proof, reader.warnings()) == (24, "balances", "")
    assert "a statement or some rows may be missing" in reader.load_files(*months[::2]).warnings()


def test_a_statement_in_word(reader, tmp_path):
    rows = [
        ["Date", "Details", "Paid out", "Paid in"],
        ["30 Dec", "Rent", "800.00", ""],
        ["2 Jan", "Pay", "", "1,190.75"],
    ]
    above = map(word_paragraph, ["Statement of 5 January 2025", "Opening balance: 812.40"])
    below = word_paragraph("Closing balance: 1,203.15")
    reader.load(write_word(tmp_path / "a.docx", *above, word_table(rows), below).read_bytes())
    found = reader.rows("SELECT date, amount FROM t")
    assert found == [["2024-12-30", "-800.00"], ["2025-01-02", "1190.75"]]
    assert "2 rows · 812.40 + movements = 1,203.15, the closing balance" in reader.notes


@pytest.mark.parametrize(("first", "is_read"), [("-\uff18\uff10.00", True), ("-8O.00", False)])
def test_a_first_row_is_never_taken_for_an_opening_balance(reader, tmp_path, first, is_read):
    rows = [
        ["Date", "Details", "Amount", "Balance"],
        ["2025-01-02", "Rent", first, "20.00"],
        ["2025-01-03", "Pay", "5.00", "25.00"],
        ["2025-01-04", "Tea", "-3.00", "22.00"],
    ]
    reader.load(write_word(tmp_path / "a.docx", word_table(rows)).read_bytes())
    assert (reader.cells("SELECT sum(amount) FROM t") == ["-78.00"]) == is_read
    assert ("amount could not be read" in reader.warnings()) != is_read


@pytest.mark.parametrize(
    "form",
    ["%d %b %Y", "%d %b %y", "%d %B %Y", "%b %d, %Y", "%a %d %b %Y", "%d%b%y", "%d/%m/%Y %H:%M"],
)
def test_a_date_stays_whole_however_it_is_printed(reader, tmp_path, form):
    days = [date(2025, 5, day) for day in (2, 13, 28)]
    rows = [
        [f"{day:{form}}", "7 Eleven", "-5.00", f"{90 - 5 * n}.00"] for n, day in enumerate(days)
    ]
    page = Printer()
    page.rows(60, [40, 140, -400, -500], [["Date", "Details", "Amount", "Balance"], *rows])
    reader.load(page.save(tmp_path / "a.pdf").read_bytes())
    assert reader.query("SELECT date, description FROM t").rows == [(d, "7 Eleven") for d in days]
