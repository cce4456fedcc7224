import re

import pytest

from llmcalc.calc import functions
from tests.reports.cases import FUNCTIONS, INPUTS, LIVE, WITHOUT_FORMULA
from tests.reports.support import rows_of, workbook_of

GIVEN = "a = 7", "tax = 8%", "far = 5 mi", "day1 = 2024-01-31"  # in B5 to B8


def test_every_case_is_a_formula():
    inputs = (f"{name} = {first}" for name, (first, _) in INPUTS.items())
    steps = (f"case{place} = {text}" for place, text in enumerate(LIVE))
    rows = rows_of(workbook_of(*inputs, *FUNCTIONS, *steps))
    fixed = {}
    for place, text in enumerate(LIVE):
        value, _, _, note = rows.get(f"case{place}[1]") or rows[f"case{place}"]
        if value.data_type != "f":
            fixed[text] = note.value
    assert fixed == {}


def test_every_function_has_a_case_or_is_known_to_have_no_formula():
    words = set(re.findall(r"[\w.]+", " ".join([*LIVE, WITHOUT_FORMULA])))
    assert [f.name for f in functions.every() if f.name not in words] == []


@pytest.mark.parametrize(
    ("text", "formula"),
    [
        ("-a^2", "-(B5^2)"),
        ("a^3^2", "B5^(3^2)"),
        ("a + 15%", "B5*(1+15%)"),
        ("a * (1 + tax)", "B5*(1+B6)"),
        ("round(a / 9 to %, 1)", "ROUND(B5/9,3)"),
        ("floor(a / 2)", "INT(ROUND(B5/2,9))"),
        ("log(a)", "LN(B5)"),
        ("atan2(a, 2)", "ATAN2(2,B5)"),
        ("1 < a < 9", "AND(1<B5,B5<9)"),
        ("far to km", "B7*1.609344"),
        ("day1 + 1 year", "EDATE(B8,1*12)"),
        ("cumipmt(tax, 9, 100, 1, a)", "CUMIPMT(B6,9,100,1,B5,0)"),
    ],
)
def test_a_formula_is_written_as_a_spreadsheet_means_it(text, formula):
    assert rows_of(workbook_of(*GIVEN, f"y = {text}"))["y"][0].value == f"={formula}"


@pytest.mark.parametrize(
    ("text", "held", "reason"),
    [
        ("a^30", "22539340290692258087863249", "15 digits"),
        ("a^30 mod 10", 9, "15 digits"),
        ("a * 0.1234567890123456789", pytest.approx(0.864197523086), "15 digits"),
        ("(1e14 + a / 3) - 1e14", pytest.approx(7 / 3), "another value"),
        ("floor(a - 1e-12)", 6, "another value"),
        ("a / 70 * 3 - 0.2 - 0.1 == 0", True, "another value"),
        ("a * 10^400", "7" + "0" * 400, "too large"),
        ("day1 - 200 years", "1824-01-31", "before March 1900"),
        ("(-a - 1)^(1/3)", -2, "disagree"),
        ("a xor 2", 5, "bits"),
        ("solve(2x = a)", 3.5, "solves"),
        ("isprime(a)", True, "isprime"),
        ("sum(range(a))", 21, "length"),
        ("max(irr(-100, 230, -132)) * a", 1.4, "only one"),
        ("cumipmt(0, 9, 100, 1, a)", 0, "refuses zero"),
        ("80 + if(a > 9, 5%, 3)", 83, "percentage or a plain number"),
        ("a * 5 mpg to L/100km", pytest.approx(6.72041666), "unit"),
    ],
)
def test_what_a_spreadsheet_would_get_wrong_is_a_value_with_a_note(text, held, reason):
    value, _, _, note = rows_of(workbook_of(*GIVEN, f"y = {text}"))["y"]
    assert value.value == held
    assert note.value.startswith("A value, not a formula") and reason in note.value
    assert "It does not follow a change of" in note.value


def test_a_formula_built_on_a_value_says_which_inputs_it_ignores():
    value, _, _, note = rows_of(workbook_of(*GIVEN, "y = solve(2x = a)", "z = y * tax"))["z"]
    assert value.value == "=B11*B6"
    assert note.value == "It does not follow a change of a."


def test_no_formula_reads_a_number_that_is_held_as_text():
    rows = rows_of(workbook_of("big = 12345678901234567891", "y = big / 10^19"))
    assert (rows["big"][0].value, rows["big"][0].data_type) == ("12345678901234567891", "s")
    assert "15 digits" in rows["big"][3].value
    assert rows["y"][0].data_type == "n"


def test_a_function_that_calls_itself_is_a_value():
    rows = rows_of(workbook_of("f(n) = if(n < 2, 1, n * f(n - 1))", "y = f(5)"))
    assert (rows["y"][0].value, "calls itself" in rows["y"][3].value) == (120, True)
