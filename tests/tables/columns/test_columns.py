from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st


@pytest.mark.parametrize(
    ("cells", "values", "note"),
    [
        (["1,408.92", "12.5"], ["1408.92", "12.50"], "thousands marks"),
        (["1.408,92", "-12,5"], ["1408.92", "-12.50"], "decimal comma"),
        (["1\xa0408,92", "12 000"], ["1408.92", "12000.00"], "thousands marks"),
        (["11'373.94", "1’000"], ["11373.94", "1000.00"], "thousands marks"),
        (["12,34,567.50", "1,000"], ["1234567.50", "1000.00"], "thousands marks"),
        (
            ["$1,200.50", "-$3", "$-4", "($5)", "$(6)"],
            ["1200.50", "-3.00", "-4.00", "-5.00", "-6.00"],
            "in $",
        ),
        (["12,50 €", "(3,00 €)"], ["12.50", "-3.00"], "in €"),
        (["Rs.500", "Rs.20"], ["500", "20"], "in Rs."),
        (["(1,234)", "5", "7-", "−8", "+9"], ["-1234", "5", "-7", "-8", "9"], "brackets"),
        (["1,000.00 CR", "$5.50 DR", "2.00Dr"], ["1000.00", "-5.50", "-2.00"], "DR read as neg"),
        (["10.00", "3.00 CR"], ["10.00", "-3.00"], "CR read as negative"),
        (["12,-", "1.200,-- €", "-3,-", "0,50"], ["12.00", "1200.00", "-3.00", "0.50"], "comma"),
        (["Fr. 12.–", "Fr. 0.50"], ["12.00", "0.50"], "in Fr."),
        (["'-12.5", "\u200e-3", "\u20114", "１２．５"], ["-12.5", "-3.0", "-4.0", "12.5"], ""),
        (['=""00123""', '=""10001""'], ["00123", "10001"], "leading zeros"),
        (["1001", "1E03", "12E4"], ["1001", "1E03", "12E4"], "codes"),
        (["5 Sept 2024", "Monday, September 9, 2024"], ["2024-09-05", "2024-09-09"], ""),
        (["15/01/24", "20/02/24"], ["2024-01-15", "2024-02-20"], "day first"),
        (["12.5%", "-3 %", "100%"], ["0.125", "-0.030", "1.000"], "fractions"),
        (["12 kg", "3.5 kg"], ["12.0", "3.5"], "in kg"),
        (
            ["1.5", "n/a", "-", "NULL", ""],
            ["1.5", None, None, None, None],
            "3 cells with a missing",
        ),
        (["-.18", ".5"], ["-0.18", "0.50"], ""),
        (["1.5E+3", "2e-3", "1.500e0"], ["1500.000", "0.002", "1.500"], ""),
        (["02033", "10001"], ["02033", "10001"], "leading zeros"),
        (["007.50", "012.25"], ["7.50", "12.25"], ""),
        (["12345678901234567890123", "1"], ["12345678901234567890123", "1"], ""),
        (["1" * 45, "2"], ["1" * 45, "2"], "every digit"),
        (["+4915112345678", "+14155550100"], ["+4915112345678", "+14155550100"], "phone"),
        (
            ["536365", "536366", "536367", "C536379"],
            ["536365", "536366", "536367", "C536379"],
            "codes",
        ),
        (["1e-40", "1e40"], ["≈ 1e-40", "≈ 1e+40"], "approximately"),
        (["NA", "DE", "-"], ["NA", "DE", "-"], ""),
        (["TRUE", "false"], ["true", "false"], ""),
        ([" Zoe\u0308 ", "a\xa0b"], ["Zoë", "a b"], ""),
        (["31/01/2024", "1/2/2024"], ["2024-01-31", "2024-02-01"], "day first"),
        (["1/31/24", "1/2/2024"], ["2024-01-31", "2024-01-02"], "month first"),
        (["01.02.2024", "03.04.2024"], ["2024-02-01", "2024-04-03"], "day first"),
        (
            ["2024/1/2", "2024-01-03", "2024年1月4日"],
            ["2024-01-02", "2024-01-03", "2024-01-04"],
            "",
        ),
        (
            ["5 Jan 2024", "6-FEB-24", "March 1st, 2024"],
            ["2024-01-05", "2024-02-06", "2024-03-01"],
            "two-digit",
        ),
        (
            ["1/31/2024 3:04 PM", "2/1/2024"],
            ["2024-01-31 15:04:00", "2024-02-01 00:00:00"],
            "month",
        ),
        (
            ["2024-01-02T10:00:00.5Z", "2024-01-02T10:00:00+02:00"],
            ["2024-01-02 10:00:00.5", "2024-01-02 08:00:00"],
            "UTC",
        ),
    ],
)
def test_reads_values_as_people_write_them(reader, cells, values, note):
    assert reader.column(*cells).cells() == values
    assert note in reader.notes if note else not reader.notes
    assert not reader.warnings()


@settings(max_examples=15)
@given(
    st.lists(st.integers(-(10**22), 10**22), min_size=1, max_size=8),
    st.sampled_from([",.", ".,", " ,", "'."]),
    st.sampled_from(["-{}", "({})", "{}-"]),
    st.sampled_from(["{}", "${}", "{} €"]),
)
def test_sums_money_exactly_however_it_is_written(reader, cents, marks, negative, currency):
    def written(amount):
        digits = f"{abs(amount) // 100:,}.{abs(amount) % 100:02}"
        text = currency.format(digits.translate(str.maketrans(",.", marks)))
        return negative.format(text) if amount < 0 else text

    reader.column(*map(written, cents))
    assert reader.query("SELECT sum(x) FROM t").rows == [(Decimal(sum(cents)).scaleb(-2),)]


def test_a_guessed_decimal_mark_is_repeated_by_each_query_that_uses_the_column(reader):
    assert reader.column("1.500", "2.250").cells() == ["1.500", "2.250"]
    assert "--decimal-mark" in reader.warnings("SELECT sum(x) FROM t")
    assert not reader.warnings("SELECT label FROM t")


def test_an_ambiguous_number_stays_text_and_its_sum_says_why(reader):
    reader.column("1.500", "2.250", separator=";")
    with pytest.raises(Exception, match="--decimal-mark"):
        reader.query("SELECT sum(x) FROM t")


@pytest.mark.parametrize(("mark", "values"), [(",", ["1500", "2250"]), (".", ["1.500", "2.250"])])
def test_the_decimal_mark_option_resolves_ambiguous_numbers(reader, mark, values):
    assert reader.column("1.500", "2.250", decimal_mark=mark).cells() == values
    assert not reader.warnings()


def test_other_columns_resolve_an_ambiguous_column(reader):
    reader.load("n;price;day;due\n1.500;2,5;01/02/2024;31/01/2024\n2.000;3;03/04/2024;01/01/2024")
    assert reader.rows("SELECT n, day FROM t") == [["1500", "2024-02-01"], ["2000", "2024-04-03"]]
    assert not reader.warnings()


@pytest.mark.parametrize("cells", [("01/02/2024", "03/04/2024"), ("31/01/2024", "01/31/2024")])
def test_dates_of_unknown_order_stay_text(reader, cells):
    assert reader.column(*cells).cells() == list(cells)
    assert "--date-order" in reader.warnings()


@pytest.mark.parametrize(("order", "day"), [("dmy", "2024-02-01"), ("mdy", "2024-01-02")])
def test_the_date_order_option_resolves_ambiguous_dates(reader, order, day):
    assert reader.column("01/02/2024", date_order=order).cells() == [day]


@pytest.mark.parametrize(
    ("good", "stray"),
    [
        ("1.5", "about 3"),
        ("1.5", "#DIV/0!"),
        ("15", "2 kg"),
        ("2024-01-31", "2024-02-30"),
    ],
)
def test_a_cell_that_cannot_be_read_is_kept_and_reported(reader, good, stray):
    reader.column(good, good, stray, good)
    assert reader.rows("SELECT x, x_text FROM t")[1:3] == [[good, None], [None, stray]]
    assert stray in reader.warnings("SELECT max(x) FROM t")


@pytest.mark.parametrize(
    ("cells", "warning"),
    [
        (["24-01-15", "24-02-20", "24-03-25"], "the year may come first"),
        (["15/03/55", "01/01/85"], "another century"),
        (["1.23457E+15", "4.00123E+15"], "last digits are lost"),
        (["1,659 €", "1,729 €"], "--decimal-mark"),
        (["$1.5M", "$900K"], "by its spelling"),
        (["Jan-24", "Feb-24"], "by its spelling"),
        (["5 mars 2024", "12 avril 2024"], "by its spelling"),
        (["9:30", "10:45"], "may be minutes and seconds"),
        (["9:30 AM", "10:45 AM"], "by its spelling"),
    ],
)
def test_a_column_that_may_mislead_has_a_warning(reader, cells, warning):
    assert warning in reader.column(*cells).warnings("SELECT max(x) FROM t")


def test_a_time_with_an_offset_also_keeps_its_local_day(reader):
    reader.column("2024-01-31 23:30:00 -0500", "2024-02-01T00:10+01:00", "2024-02-02")
    assert reader.rows("SELECT x, x_local FROM t") == [
        ["2024-02-01 04:30:00", "2024-01-31 23:30:00"],
        ["2024-01-31 23:10:00", "2024-02-01 00:10:00"],
        ["2024-02-02 00:00:00", "2024-02-02 00:00:00"],
    ]


def test_mixed_currencies_are_told_apart(reader):
    reader.column("$5", "€3", "$1")
    assert reader.rows("SELECT x_unit, sum(x) FROM t GROUP BY 1 ORDER BY 1") == [
        ["$", "6"],
        ["€", "3"],
    ]
    assert "mixes $ and €" in reader.warnings("SELECT sum(x) FROM t")


def test_mixed_units_are_not_added_up(reader):
    assert reader.column("5 kg", "300 g").types["x"] == "VARCHAR"
    assert "units" in reader.warnings()


def test_serial_dates_are_pointed_out(reader):
    assert "serial dates" in reader.load("date,n\n45292,1\n45293,5").notes
