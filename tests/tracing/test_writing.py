"""Answers as hosted models write them: LaTeX, Markdown, units, and other languages."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from llmcalc.figures.finder import figures_in
from llmcalc.tracing import mark, summary

# A question, what was calculated, answers that are right, and answers with a wrong figure.
CASES = {
    "latex": (
        "16 times 19, 1/3 + 1/4, and 2 to the 100",
        ["16*19", "1/3 + 1/4", "2^100"],
        [
            r"\[ 16 \times 19 = \boxed{304} \]",
            r"\frac{1}{3} + \frac{1}{4} = \frac{7}{12} = 0.58\overline{3}",
            r"$2^{100} \approx 1.27\,\times\,10^{30}$",
            r"\frac{304 - 16}{16} \times 100 = 1{,}800\%",
            "1.27 × 10<sup>30</sup>",
        ],
        [
            r"16 \times 19 = \boxed{19}",
            r"16 \times 19 &= \mathbf{19}",
            "16 × 19\n  = 19",
            r"\frac{304 + 16}{16} = 19",
            r"It is \frac{3}{16}.",
            r"It is \frac34.",
            r"0.5\overline{3}",
            r"\text{Total}360",
            r"x \le360",
            "16⁷",
        ],
    ),
    "signs and scales": (
        "16 times 19",
        ["16*19"],
        ["1️⃣ Multiply\n2️⃣ Read off **304**", "RM304", "304 miles", "304 m", "304 grand total"],
        [
            *("−**304**", "-$**304**", "\u2011304", "-USD 304", "-R$ 304", "CNY360", "R360"),
            *("304 Mio.", "304 millones", "304万", "$304MM", "$304 m", "₹304 Cr", "304‰"),
            "19,16 €",
        ],
    ),
    "a fall": (
        "Sales went from 80,000 to 76,000",
        ["76000 - 80000", "r1/80000"],
        [
            "▼ 5%",
            "The loss comes to 4,000",
            "They slipped 5%",
            "| Change | (4,000) |",
            "500 basis points lower",
        ],
        [
            *(
                "Costs: +5%",
                "They grew (5%)",
                "They rose by 4,000 before tax",
                "They fell to 4,000",
            ),
            "Sales after tax are -$76,000",
        ],
    ),
    "percentages": (
        "$250 at 6.5%, by the month",
        ["6.5%/12", "250 * (1 + r1)"],
        ["0.5417% a month", r"$0.065 \times 250 = 16.25$", "$250 × 0.065 = $16.25"],
        ["0.005417% a month", "You pay $6.50", "The rate is 250%", "You get $251.35, or $1"],
    ),
    "units": (
        "71 in, 98.6 F, 20 weeks and 9000 J",
        ["71 in to cm", "98.6 F to C", "20 weeks to days", "9000 J to kcal"],
        ["180.34 centimetres", "180.34 in all", "37 degrees Celsius", "140 days", "2.15 calories"],
        ["180.34 m", "**180.34** mm", "37 °F", r"37^\circ\text{F}", "140 weeks"],
    ),
    "dates": (
        "90 days after 3 March 2026",
        ["2026-03-03 + 90 days"],
        [
            *("**Monday**, June 1", "June 1, 2026 is a Monday", "2026\u201106\u201101"),
            *("1. Juni 2026", "1 de junio de 2026", "le 1er juin", "2026年6月1日"),
        ],
        [
            *("Tuesday, **June 1, 2026**", "June 1, 2026 falls on a Sunday", "Tuesday, June 1"),
            *("June 1, 2026 (Friday)", "1. Juli 2026", "3 de junio de 2026"),
        ],
    ),
    "times and months": (
        "From 9:15am to 5:45pm, in March 2025",
        [],
        ["9:15 AM–17:45", "from 9 to 5", "Mar '25", "03/2025"],
        ["5:45 AM", "9:45 AM", "Mar '24", "04/2025"],
    ),
    "algebra and chains": (
        "Solve 2x^2 - 3x - 5 = 0, and average 12, 15, 18 and 22",
        ["mean(12, 15, 18, 22)"],
        ["a = 2, b = −3, c = −5", "(12 + 15 + 18 + 22) / 4 = 67 / 4 = 16.75", "2 + 3 = 3 × 5 = 15"],
        ["(12 + 15 + 18 + 22) / 4 = 72 / 4 = 18", "It is −12"],
    ),
    "decimal commas": (
        "1.250 Aktien zu 12,50 €, und 3,5 Mio. durch 7",
        ["1250 * 12.5", "3500000/7"],
        ["1.250 × 12,50 € = 15.625 €", "Das sind 500.000", "0,5 Mio."],
        ["Bei 12,50 € sind es 15,625 €", "15.652 €", "It is 500.000"],
    ),
    "tables": (
        "75342 out of 131260",
        ["75342/131260"],
        [
            "| Sales ($K) | Share (%) |\n|--:|--:|\n| 75.3 | **57.4** |",
            "Rank | Name\n---|---\n1 | A\n2 | B\n3 | C",
        ],
        [
            "| Sales ($M) | Share |\n|--|--|\n| 75.3 | |",
            "| Share (%) | Days |\n|--|--|\n| | 57.4 |",
        ],
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_right_answers_pass_and_wrong_ones_do_not(talk, name):
    question, expressions, right, wrong = CASES[name]
    talk(question, *expressions)
    assert {answer: talk.untraced(answer) for answer in right if talk.untraced(answer)} == {}
    assert [answer for answer in wrong if not talk.untraced(answer)] == []


def test_a_rounded_factor_does_not_make_a_result_false(talk):
    talk("1000 at 5% for 10 years", "1000 * (1 + 5%)^10")
    figures = talk.tracer.check("1,000 × 1.629 = 1,628.89")
    assert [figure.verdict for figure in figures] == ["traced", "assumed", "traced"]
    assert "1,628.89" in talk.untraced("1,000 × 1.639 = 1,628.89")


def test_a_sum_in_a_column_is_not_read_from_its_last_line(talk):
    assert not talk("70 and 5 times 3", "70 + 5*3").untraced("70\n+ 5 × 3\n= 85")


def test_marks_go_after_the_figure_as_it_was_written(talk):
    figures = talk("?").tracer.check(text := r"**1.7** million, or $\frac{3}{7}$")
    assert mark(text, figures) == r"**1.7** million [untraced], or $\frac{3}{7} [untraced]$"
    assert summary(figures)[-1].endswith(r"untraced: 1.7 million, \frac{3}{7}")


PIECES = [*"0137 ,.-/$^{}|=\n²", "**", r"\frac", "{1}", "{3}", r"\,", r"\text{", r"\overline"]


@given(st.lists(st.sampled_from(PIECES), max_size=20).map("".join))
def test_markup_keeps_figures_in_their_places(new_talk, text):
    spans = [(figure.start, figure.end) for figure in figures_in(text)]
    assert [(f.start, f.end) for f in new_talk()("3").tracer.check(text)] == spans
    places = [place for span in spans for place in span]
    assert places == sorted(places)
