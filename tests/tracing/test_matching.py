from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from llmcalc.core.results import ResultValue
from llmcalc.core.transcript import Citation, Note, Reply, Step, ToolResult
from llmcalc.tracing import Tracer


def returned(number, text=None, exact=True):
    return ToolResult("", values=(ResultValue("r1", text or number, number, exact),))


@pytest.mark.parametrize(
    ("number", "passing", "failing"),
    [
        ("304", "304|304.00|about 300|~$300|roughly **300**", "300|360|-304|30.4|about 310|304k"),
        ("4437/7", "633.86|634|633.857142857142857143|4437/7|633 6/7", "633.85|633|4438/7"),
        ("2/3", "0.67|0.666…|66.7%|⅔", "0.66|66%|3/2"),
        ("3870000", "$3.87 million|3.9M|3.87e6|3.87 × 10^6", "$3.87 trillion|3.87|3.8 million"),
        ("2.5", "3|2.50|2.5%|250%", "2|25%"),
        ("-0.05", "fell 5%|-5%|−5%|a 5% drop|(5%)", "rose 5%|5%|Costs fell, and sales rose 5%"),
        ("-7", "-7|a loss of $7|the difference is 7", "It is 7|Less. It is 7|The profit is 7"),
        ("12", "Discount: -$12|a dozen|twelve", "-12|the difference is -12|thirteen"),
        ("0.5", "50 cents|1/2", "5 cents"),
        ("1500000", "1.5–1.5 million|1.5 to 1.5 million", "1.5"),
        (
            "2026-07-21",
            "July 21|Tuesday, 21 July 2026|July 2026|2026",
            "July 2|21|Monday, July 21, 2026",
        ),
    ],
)
def test_a_figure_equals_its_source_or_is_rounded_from_it(talk, number, passing, failing):
    talk("?").receive(returned(number))
    assert [text for text in passing.split("|") if talk.last(text).verdict != "traced"] == []
    assert [text for text in failing.split("|") if not talk.untraced(text)] == []


def test_no_digit_beyond_those_certified(talk):
    talk("The root of 2?", "sqrt(2)")
    assert not talk.untraced("1.414 or 1.41421356237310")
    assert talk.untraced("1.414213562373100") and talk.untraced("1.4142135623730951")


def test_a_percentage_is_not_off_by_a_hundred(talk):
    assert talk("45 of 60?", "45/60").untraced("75%, not 0.75%") == ["0.75%"]
    assert talk("4 of 1000?", "4/1000*100").untraced("0.4%, not 40%") == ["40%"]
    assert not talk("6% a year, by the month?", "6/12").untraced("0.5%")


def test_a_float_may_be_padded(talk):
    mean = ResultValue("r1.mean[1]", "≈ 2.5", "2.5", exact=False, floating=True)
    assert not talk("?").receive(ToolResult("", values=(mean,))).untraced("$2.50")
    assert talk("?").receive(returned("141.4", "≈ 141.4", exact=False)).untraced("141.40")


def test_a_short_rounding_matches_this_turn_only(talk):
    assert not talk("8888 over 14, less 1?", "8888/14 - 1").untraced("about 630")
    assert talk("And again, given 41.7?").untraced("about 630, 634, 42") == ["630", "42"]


def test_sums_and_ratios_are_not_searched_for(talk):
    assert talk("16 and 19").untraced("35, 304, 84%") == ["35", "304", "84%"]
    assert talk("1/2 + 1/3").untraced("It is 2/3.") == ["2/3"]


def test_the_users_numbers_in_words(talk):
    talk("Half of a dozen, plus 15%, twice, and two-thirds of seven hundred")
    assert not talk.untraced("0.5, 50%, 12, 0.15, 15%, 2, 2/3, 700")
    assert talk.untraced("0.15% or 1500%") == ["0.15%", "1500%"]


def test_today_gives_its_year_but_not_its_day_as_a_number(talk):
    day = str(date(2026, 12, 25))
    talk.observe(Note("date", "Today is 2026-12-25, 99.", values=(ResultValue("today", day, day),)))
    assert talk("When?").last("December 25, 2026").source == "today"
    assert talk.untraced("2026, 12, 25, 99") == ["12", "25", "99"]


def test_memory_pages_and_citations(talk):
    talk.observe(Note("memory", "", values=(ResultValue("memory", "my rate is 85 an hour"),)))
    page = ResultValue(
        "https://example.org/7", "It has 1.7 million people and 41.3 parks.", from_web=True
    )
    talk("?").receive(ToolResult("", values=(page,)))
    cited = Citation("https://example.com/", "Top 50", "It rose 3.2%.")
    talk.observe(Step(Reply("It is 77.", citations=(cited,))))
    sources = [figure.source for figure in talk.tracer.check("85, 1,700,000, 3.2%, 50, 77, 7, 41")]
    assert sources == ["memory", page.name, cited.url, None, None, None, None]


def test_a_text_cell_gives_its_figures(talk):
    talk("Who?").receive(ToolResult("", values=(ResultValue("r1.name[1]", "Customer 17"),)))
    assert talk.untraced("Customer 17, not Customer 71") == ["71"]


def test_errors_and_retry_notes_are_no_sources(talk):
    talk("?", "360/0").observe(Note("correction", "361 is untraced"))
    assert talk.untraced("360, 361") == ["360", "361"]


def test_half_a_million_digits(talk):
    talk("100000!", "100000!")
    [value] = talk.result.values
    assert not talk.untraced(f"{value.text}, about 2.824 × 10^456573, with 456,574 digits")
    assert not talk.untraced(value.number)
    assert talk.untraced(value.number[:-1] + "1")
    assert talk.untraced("2824229407…0000000001") and talk.untraced("456,573 digits")


def test_a_saved_conversation_is_traced_as_it_was(talk):
    talk("5 years in months?", "5*12", "x = 360")("And twice that?", "r1*2")
    resumed = Tracer()
    for entry in talk.entries:
        resumed.observe(entry)
    figures = resumed.check("120, 360")
    assert figures == talk.tracer.check("120, 360")
    assert [figure.verdict for figure in figures] == ["assumed", "untraced"]


FORMS = ["{}*{}", "{}/{}", "-{}/{}", "sqrt({})/{}", "{}^40/{}", "{}/{}^30", "{} km / {} h", "{}^{}"]
FORMS += ["[{}/7, {}]", "2020-01-01 + {} days + {} weeks", "{} ft + {} in to m", "{}% of {}"]


@given(st.sampled_from(FORMS), st.integers(3, 9999), st.integers(3, 999))
def test_every_formatted_result_traces_to_itself(new_talk, form, a, b):
    expression = form.format(a, b)
    talk = new_talk()(expression, expression)
    figures = talk.tracer.check(talk.result.values[0].text)
    assert figures
    assert {figure.verdict for figure in figures} == {"traced"}


@given(st.integers(0, 10**6), st.integers(0, 10**6))
def test_the_models_own_text_never_improves_a_verdict(new_talk, a, b):
    talk = new_talk()("16 times 19?", "16*19")
    answer = f"It is {a}, or {b:,}."
    before = talk.tracer.check(answer)
    talk.tracer.check(f"{a} + {b} = {a + b}")
    talk.observe(Step(Reply(f"{answer} {a} = {a}", model="scripted:model")))
    assert talk.tracer.check(answer) == before


@given(st.integers(10**5, 10**40), st.integers(0, 4), st.data())
def test_every_digit_displayed_is_checked(new_talk, digits, places, data):
    number = Decimal(f"{digits}e-{places}")
    talk, text = new_talk()("?").receive(returned(f"{number:f}")), f"{number:,f}"
    at = data.draw(st.sampled_from([i for i, c in enumerate(text) if c.isdigit()]))
    other = data.draw(st.sampled_from("123456789").filter(lambda digit: digit != text[at]))
    changed = text[:at] + other + text[at + 1 :]
    assert (talk.untraced(text), talk.untraced(changed)) == ([], [changed])


def test_traced_is_not_correct(talk):
    """The documented limit: a wrong formula passes, and so does a number under the wrong label."""
    talk("16 rows of 19 seats, at $5 a seat?", "16+19")
    assert not talk.untraced("There are 35 seats, and they cost $19.")
