import pytest


def test_a_false_equation_that_quotes_a_real_result(talk):
    talk("(6573 * 9132) * 5423?", "6573*9132", "r1*5423")
    figure = talk.last("(6573 * 9132) * 5423 = 60024636")
    assert figure.verdict == "untraced"
    assert figure.reason == "(6573 * 9132) * 5423 is 325513601028"


@pytest.mark.parametrize(
    "text",
    [
        "16 × 19 = {}",
        "So she has 16*19={} eggs.",
        "**16 × 19** = **{}**",
        "- 16 x $19 = ${}.00",
        "1. `16 * 19 = {}`",
        "Step 2: (16 + 0) · 19 ≈ {}",
        r"$16 \times 19 = {}$",
        "a total of 16 times 19 = {}",
        "16 × 19 is {}.",
        "16(19) = {}",
        "16 × (20 − 1) = {}",
        "16² + 16 × 3 = {}",
        "2**4 * 19 = {}",
        "| rent | 16 × 19 = {} |",
        "With 3 rows, 16 × 19 = {}",
        "20 / 20 * 16 * 19 = {}",
    ],
)
def test_plain_arithmetic_is_evaluated(talk, text):
    talk("16, 19, 20, 3, 4, and perhaps 360?")
    assert talk.last(text.format(304)).source == "equation"
    assert talk.last(text.format(360)).reason.endswith(" is 304")


@pytest.mark.parametrize(
    "text",
    [
        "80 + 15% = 92",
        "15% of 80 = 12",
        "80 × (1 + 15%) = 92",
        "12/80 × 100% = 15%",
        "(12 / 80) × 100 = 15%",
        "12/80 = 15%",
        "12 ÷ 3/4 = 16",
        "80 ÷ 3 ≈ 26.67",
        "3 - 80 = -77",
        "4! = 24",
        "80 × 4 = 320, and 320 + 3 = 323",
        "It is 320, since 80 × 4 = 320",
        "80 + 4 = 84 × 2 = 168",
    ],
)
def test_true_equations_pass(talk, text):
    assert not talk("80, 15%, 12, 3 and 4").untraced(text)


@pytest.mark.parametrize(
    "text",
    [
        "2+3 = 5 * 2",
        "x + 2 + 3 = 7",
        "2x + 3 = 7",
        "2 + 3 = 7x",
        "2 pens + 3 + 5 = 7",
        "half of 2 + 3 = 7",
        "sqrt(2 + 3) = 7",
        "√2 + 3 = 7",
        "(x - 2) * (3 + 5) = 7",
        "7 / 2 = 3 remainder 5",
        "7 / 3 = 3 boxes, rounded up",
        "The last digit of 3^3 is 7.",
        "Days 2-5 = 7",
        "1/3 = 7 pupils",
        "Week 2 - 3 * 5 = 15",
    ],
)
def test_an_ambiguous_equation_is_not_checked(talk, text):
    assert not talk("2, 3, 5, 7, 15 and a third").untraced(text)


def test_a_percentage_off_by_a_hundred_is_false(talk):
    talk("45, 60, 12%, 6% and 9000")
    assert talk.untraced("45/60 = 0.75%, and 12% - 6% = 0.06%") == ["0.75%", "0.06%"]
    assert not talk.untraced("45/60 = 75%; 12% - 6% = 6%; 45/9000 × 100 = 0.5%; 6% / 60 = 0.1%")


def test_operands_may_be_shown_rounded(talk):
    talk("8888/14, times 1200", "8888/14", "r1*1200")
    assert not talk.untraced("634.86 × 1,200 = 761,828.57")
    assert talk.untraced("634.86 × 1,200 = 8888") == ["8888"]


def test_an_equations_operands_are_judged(talk):
    figures = talk("5 years?").tracer.check("5 × 12 = 60")
    assert [figure.verdict for figure in figures] == ["traced", "assumed", "assumed"]
    assert figures[-1].assumptions == ("12",)


@pytest.mark.parametrize(
    "text",
    ["360 = 360", "360 + 0 = 360", "360 × 1 = 360", "x = 360", "16 × 19 = 300 + 60 = 360"],
)
def test_an_equation_in_prose_does_not_make_an_unsourced_number_traced(talk, text):
    assert talk("16 times 19?").last(text).verdict == "untraced"


def test_an_equation_too_large_to_evaluate_is_no_source(talk):
    assert talk("9").untraced("9^9^9^9 = 360 and 9/0 = 361") == ["360", "361"]
