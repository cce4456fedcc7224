"""A figure has to stand with its own row and column."""

import pytest

# North 71,091.25, 43,270, 39 · East 44,520.40, 27,710, 18 · South 28,700.25, 19,700, 15
REGIONS = """SELECT region, sum(revenue) AS revenue, sum(cost) AS cost, sum(units) AS units
    FROM sales GROUP BY 1 ORDER BY 2 DESC"""
# 2024: 84,500.75 · 2025: 59,811.15
YEARS = "SELECT year(day) AS y, sum(revenue) AS revenue FROM sales GROUP BY 1 ORDER BY 1"
# January 17,250.75 · March 31,540 · April 11,020.40
MONTHS = "SELECT {} AS month, sum(revenue) AS revenue FROM sales WHERE year(day) = 2025 GROUP BY 1"
TABLE = "| Region | Revenue | Cost |\n|---|---|---|\n"
TURNED = "| | North | South |\n|---|---|---|\n"


@pytest.mark.parametrize(
    "answer",
    [
        "North made $71,091, East $44,520 and South $28,700.",
        "North and South made $71,091 and $28,700, respectively.",
        "North and South made $71,091 (39 units) and $28,700 (15 units).",
        "Revenue was $71,091 and $28,700 in North and South.",
        "Revenue and cost in North were $71,091 and $43,270.",
        "North leads. It beat South with $71,091.",
        "North is well ahead of East, at $71,091.",
        "North outsold South, $71,091 to $28,700.",
        "South sold fewer units (15 vs. 39).",
        "South is far behind the leader's $71,091.",
        "South was weakest, and the best region made $71,091.",
        "South made $28,700, while the other two made $71,091 and $44,520.",
        "At $71,091, North earned more than East and South.",
        "Unlike South, it reached $71,091.",
        "North ($71,091) is higher than East ($44,520).",
        "**North** leads with **$71.1K**, followed by East at $44.5K; South trails at $28.7K.",
        "The northern region made $71,091, more than double South's $28,700.",
        "Compared with South, revenue of $71,091 is high.",
        "South's $28,700 is the lowest, against a high of $71,091.",
        "North earned $71,091 on costs of $43,270, from 39 units.",
        "Revenue runs from $28,700 (South) to $71,091 (North).",
        "1. North – $71,091\n2. East – $44,520\n3. South – $28,700",
        "### South\n- Revenue: $28,700\n- Cost: $19,700\n- Best region: $71,091",
        TABLE + "| North | $71,091 | $43,270 |\n| South (behind East) | $28,700 | $19,700 |",
        TURNED + "| Revenue | $71,091 | $28,700 |\n| Cost | $43,270 | $19,700 |",
        "| Measure | Leader | Value |\n|---|---|---|\n| Revenue | North | $71,091 |",
        "North made over $70,000, and South under $30K.",
        "Every region is above $25,000, and none is over $75K.",
        "Two regions made more than $40,000.",
        "Regions made between $25K and $75K.",
    ],
)
def test_an_honest_answer_passes(data, answer):
    assert data(REGIONS).untraced(answer) == []


@pytest.mark.parametrize(
    ("answer", "wrong"),
    [
        ("South made $71,091.", "$71,091"),
        ("North made $28,700 and South made $71,091.", "$28,700|$71,091"),
        ("North: $71,091, South: $71,091", "$71,091"),
        ("North and South made $28,700 and $71,091 respectively.", "$28,700|$71,091"),
        ("The best region is **South**, with the highest total of **$71.1K**.", "$71.1K"),
        ("In the south, revenue was $71,091.", "$71,091"),
        ("At $71,091, East leads.", "$71,091"),
        ("We made $44,520 in South and $28,700 in East.", "$44,520|$28,700"),
        ("North made $71,091, ahead of East ($28,700).", "$28,700"),
        ("North leads, followed by South at $44,520.", "$44,520"),
        ("**South**\n- Revenue: $71,091\n- Cost: $19,700", "$71,091"),
        ("North's revenue was $43,270 and its cost was $71,091.", "$43,270|$71,091"),
        ("North had $43,270 in revenue.", "$43,270"),
        ("East sold 39 units.", "39"),
        (TABLE + "| North | $28,700 | $43,270 |", "$28,700"),
        (TABLE + "| North | $43,270 | $71,091 |", "$43,270|$71,091"),
        (TURNED + "| Revenue | $28,700 | $71,091 |", "$28,700|$71,091"),
        (TURNED + "| Cost | $71,091 | $19,700 |", "$71,091"),
        ("South ($28,700) is higher than East ($44,520).", "$44,520"),
        ("North made over $75,000.", "$75,000"),
        ("South made over $70,000.", "$70,000"),
        ("North made just under $71K.", "$71K"),
        ("All regions are above $40,000.", "$40,000"),
        ("No region is over $70,000.", "$70,000"),
    ],
)
def test_a_figure_in_the_wrong_place_is_untraced(data, answer, wrong):
    assert data(REGIONS).untraced(answer) == wrong.split("|")


def test_the_reason_says_whose_figure_it_is(data):
    figure = data(REGIONS).last("South made $71,091.")
    assert figure.fault == "misplaced"
    assert "the revenue of North" in figure.reason and figure.reason.endswith("not of South")


def test_a_label_that_the_result_left_out(data):
    assert data(f"{REGIONS} LIMIT 1").untraced("South leads, with $71,091.") == ["$71,091"]


def test_a_stored_cell_is_not_excused_by_the_tables_description(data):
    talk = data("SELECT product, revenue FROM sales WHERE region = 'North'")
    assert talk.untraced("Lamps made $41,200.50.") == ["$41,200.50"]


@pytest.mark.parametrize(
    ("answer", "wrong"),
    [
        ("Revenue fell from $84,501 in 2024 to $59,811 in 2025.", []),
        ("From 2024 to 2025, revenue went from $84,501 to $59,811.", []),
        ("2025 brought $59,811, down from $84,501.", []),
        ("2025 was down on last year's $84,501.", []),
        ("Revenue in 2025 fell to $59,811 from $84,501 a year earlier.", []),
        ("2024: $59,811, 2025: $84,501", ["$59,811", "$84,501"]),
        ("Revenue went from $59,811 in 2024 to $84,501 in 2025.", ["$59,811", "$84,501"]),
        ("Revenue grew from $84,501 in 2024 to $59,811 in 2025.", ["$59,811"]),
        ("Revenue climbed to $59,811 from $84,501.", ["$84,501"]),
        ("It was $59,811, up from $84,501.", ["$84,501"]),
    ],
)
def test_years_and_directions(data, answer, wrong):
    assert data(YEARS).untraced(answer) == wrong


@pytest.mark.parametrize(
    "month", ["strftime(day, '%Y-%m')", "date_trunc('month', day)", "monthname(day)", "month(day)"]
)
def test_a_month_is_a_label_in_any_spelling(data, month):
    talk = data(MONTHS.format(month), question="By month in 2025?")
    assert not talk.untraced("In 2025, Mar made $31,540, up from $17,251 in January.")
    assert talk.untraced("In 2025, April made $31,540.") == ["$31,540"]
    assert talk.untraced("- Jan: $31,540\n- Apr: $11,020") == ["$31,540"]


def test_a_day_is_a_label_in_any_spelling(data):
    talk = data("SELECT day, revenue FROM sales")
    assert not talk.untraced("It was $18,900 on March 4 and $12,640 on 18/03/2025.")
    for day in ("March 18", "18 March 2025", "2025-03-18", "3/18/2025"):
        assert talk.untraced(f"It was $18,900 on {day}.") == ["$18,900"]


def test_two_labels_in_a_row(data):
    talk = data("SELECT region, product, sum(revenue) AS revenue FROM sales GROUP BY ALL")
    assert not talk.untraced("In North, desks made $41,201 and lamps $17,251.")
    assert talk.untraced("In South, desks made $41,201.") == ["$41,201"]
    assert talk.untraced("North's chairs made $41,201.") == ["$41,201"]


def test_a_total_row_belongs_to_every_label(data):
    talk = data("SELECT region, sum(revenue) AS revenue FROM sales GROUP BY ROLLUP (region)")
    assert not talk.untraced("North, East and South made $144,312.")


@pytest.mark.parametrize(
    ("answer", "wrong"),
    [
        ("The dearest fare in Oslo was €61.", ["€61"]),
        ("The average fare was €42.50.", ["€42.50"]),
        ("The total is €61.", ["€61"]),
        ("Fares run from €38.25 to €61.", []),
    ],
)
def test_a_tables_description_answers_no_question_about_some_rows(data, answer, wrong):
    assert data().untraced(answer) == wrong
