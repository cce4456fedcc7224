from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from llmcalc.figures.finder import figures_in


def read(text):
    return [f.value if isinstance(f.value, str) else Fraction(f.value) for f in figures_in(text)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1,234,567.89 and 12,34,567", "1234567.89 1234567"),
        ("1\u202f234\u202f567 or 1 234,50 or 1'234 or 1{,}234", "1234567 1234.5 1234 1234"),
        ("1.234,56 € and 1.234.567", "1234.56 1234567"),
        ("1,2,3 and 10,200,30", "1 2 3 10 200 30"),
        ("$5, -$6, $-7, −8, (–9), is minus 3, negative 4", "5 -6 -7 -8 -9 -3 -4"),
        ("10-15, 45 -40, 16 - 3, 8 minus 3, mid-2020", "10 15 45 40 16 3 8 3 2020"),
        ("- 5 apples\n-6", "5 -6"),
        ("| 5 | -6 |\nAt 5, -6", "5 -6 5 -6"),
        ("15%, 2.5 percent, 3 %", "0.15 0.025 0.03"),
        ("3/4, 2 1/2, ½, 1¾", "3/4 5/2 1/2 7/4"),
        ("6/2/3 and 1.5/3", "6 2 3 1.5 3"),
        ("1.7 million, $1.7M, 1.7bn, 5k, $5m, 5m, 5 MB", "1.7e6 1.7e6 1.7e9 5e3 5e6 5 5"),
        ("**1.7** million", "1.7e6"),
        ("1.7e6, 1.7E-3, 1.7 × 10^6, 1.7×10⁻³, 10^6", "1.7e6 .0017 1.7e6 .0017 1e6"),
        ("360.", "360"),
        ("360. That is all.", "360"),
        ("It is\n7.\nYes", "7"),
        ("**360** _361_ __362__ `363` 结果是364。", "360 361 362 363 364"),
        ("3x4, USD360, Rs.500, 5km, 5ft3in, .5", "3 4 360 500 5 5 3 .5"),
        ("3\u200b60", "360"),
        ("eleven, Twenty-one, a dozen, three hundred and sixty", "11 21 12 360"),
        ("two and a half million; half a million; one point seven billion", "2.5e6 5e5 1.7e9"),
        ("sixty million, thirty-three thousand, seven hundred sixty-eight", "60033768"),
        ("twenty and thirty", "20 30"),
        ("five percent", ".05"),
        ("Customer 17 came 21st", "17 21"),
        ("step 360", "360"),
        ("in that case 35 apples, or Part 12 of it", "35"),
        ("1,234.50 CR, $5 Cr, ₹1,234.50 CR, 40 CR, 9.10 DR", "1234.5 5 1234.5 40 9.1"),
        ("₹5 Cr, Rs. 2.5 CR, 12 cr, INR 1.25 Cr", "5e7 2.5e7 12e7 1.25e7"),
        ("you may 5 times", "5"),
    ],
)
def test_numbers(text, expected):
    assert read(text) == [Fraction(number) for number in expected.split()]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2026-07-21, 21 July 2026, July 21st, 2026, the 21st of Jul. 2026", ["2026-07-21"] * 4),
        ("7/21/2026 and 21.07.2026", ["2026-07-21"] * 2),
        ("March 2026, 2026-03, March 3, 3 March", ["2026-03"] * 2 + ["--03-03"] * 2),
        ("5 pm, 5:30 P.M., 17:30:15, 12am", ["17:00", "17:30", "17:30:15", "00:00"]),
        ("2026-07-21T09:15:00", ["2026-07-21", "09:15"]),
        ("28242…00000 and 0xFF", ["28242…00000", "0xff"]),
    ],
)
def test_dates_times_and_codes(text, expected):
    assert read(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "1. Add\n2. Divide\n   1) first\n3. Done",
        "### 1. Add\n**2. Divide**\n**3.** Done",
        "Step 2, steps 3-4, Option 1: go, (1) add, then (2) divide",
        "Q3, r1, r12, r2.total[3], H2O, log10, item_17, COVID-19, m², m/s^2",
        "one of the two ways, hundreds of rows, the nearest thousand, 1st and #2",
        "to 2 decimal places or 3 significant figures",
        "[a page](https://example.org/2024/17?id=5).[1]",
        "| Rank | Name |\n|---|---|\n| 1 | A |\n| 2 | B |\n| 3 | C |",
        "Year 1: growth\nYear 2: more",
    ],
)
def test_labels_are_not_figures(text):
    assert read(text) == []


PIECES = [*"0123456789 ,.-/:%$^*()=\n\u200b½²eEkx…|", " million", " May ", "twenty ", " pm", "10^"]


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_spans_are_in_order_and_hold_their_text(text):
    text = f"It is 304 in all. {text}"
    position, figures = 0, list(figures_in(text))
    assert figures
    for figure in figures:
        assert position <= figure.start < figure.end
        assert text[figure.start : figure.end] == figure.text
        position = figure.end
