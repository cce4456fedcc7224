import pytest

from tests.tables.formats.books import xlsx

HEAD = "Date,Payee,Amount,Balance"
LINES = [
    "2025-01-02,Rent,-800.00,200.00",
    "2025-01-13,Pay,1200.50,1400.50",
    "2025-02-02,Rent,-800.00,600.50",
    "2025-02-09,Tea,-3.00,597.50",
    "2025-02-09,Tea,-3.00,594.50",
    "2025-03-02,Rent,-800.00,-205.50",
    "2025-03-13,Pay,1200.50,995.00",
]


def export(*lines):
    return "\n".join([HEAD, *lines])


def proof(reader):
    return reader.loaded.tables[0].proof


@pytest.mark.parametrize("order", [1, -1])
def test_a_running_balance_proves_the_rows_in_either_order(reader, order):
    assert proof(reader.load(export(*LINES[::order]))) == "balances"
    assert "7 rows · 1,000.00 + movements = 995.00" in reader.notes
    assert proof(reader.load(export(*(LINES[:3] + LINES[4:])[::order]))) == "differs"
    assert "first fails, by 3.00, at 2025-02-09, Tea" in reader.doubts("SELECT count(*) FROM t")


def test_a_workbook_is_proved_too(reader):
    rows = [[*c[:2], *map(float, c[2:])] for c in (line.split(",") for line in LINES)]
    assert proof(reader.load(xlsx(May=[HEAD.split(","), *rows]))) == "balances"


@pytest.mark.parametrize(("closing", "found"), [("1400.50", "balances"), ("1400.00", "differs")])
@pytest.mark.parametrize(
    "text",
    [
        "Opening balance:,1000.00\nClosing balance:,{}\n\nDate,Payee,Out,In\n"
        "2025-01-02,Rent,800.00,\n2025-01-13,Pay,,1200.50",
        "Date,Payee,Amount\n2025-01-01,Opening balance,1000.00\n2025-01-02,Rent,-800.00\n"
        "2025-01-13,Pay,1200.50\n2025-01-31,Closing balance,{}",
    ],
)
def test_stated_balances_are_a_check_and_no_rows(reader, text, closing, found):
    [table] = reader.load(text.format(closing)).loaded.tables
    assert (table.rows, table.proof) == (2, found)


def test_a_balance_that_does_not_run_proves_nothing(reader):
    reader.load(export("2025-01-02,A,100,40", "2025-01-03,B,250,0", "2025-01-09,C,75,75"))
    assert (proof(reader), reader.warnings()) == (None, "")


def test_balances_settle_an_overlap_even_within_a_day(reader):
    reader.load_files(export(*LINES[:4]), export(*LINES[2:]))
    assert reader.rows("SELECT count(*), sum(amount) FROM t") == [["7", "-5.00"]]
    assert (proof(reader), reader.warnings()) == ("balances", "")


def test_balances_show_a_missing_month(reader):
    assert proof(reader.load_files(export(*LINES[:2]), export(*LINES[5:]))) == "differs"
    assert "a gap of 806.00" in reader.warnings()


def test_an_undated_total_is_no_row_even_if_it_differs(reader):
    reader.load("Date,Item,Amount\n2025-01-02,a,8\n2025-01-03,b,30\nTransactions Total,,45")
    assert (reader.cells("SELECT sum(amount) FROM t"), proof(reader)) == (["38"], "differs")
    assert "a gap of 7" in reader.warnings()


def test_one_column_that_agrees_does_not_vouch_for_another(reader):
    reader.load("item,units,price,amount\na,12,2,240\nb,30,4,600\nTotal,42,,850")
    assert "a gap of 10" in reader.warnings("SELECT sum(amount) FROM t")
    assert reader.warnings("SELECT sum(units), max(price) FROM t") == ""


def test_rounded_shares_need_not_make_the_whole(reader):
    reader.load("item,amount,share\na,10,33%\nb,10,33%\nc,10,33%\nTotal,30,100%")
    assert (proof(reader), reader.warnings()) == ("balances", "")


def test_a_balances_row_still_settles_the_date_order(reader):
    reader.load("Data,Texto,Valor\n10/31/2012,Saldo Anterior,9\n11/01/2012,a,5\n11/05/2012,b,-2")
    assert reader.cells("SELECT data FROM t") == ["2012-11-01", "2012-11-05"]
