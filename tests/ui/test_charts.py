import io
import re
from dataclasses import replace
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rich.cells import cell_len
from rich.console import Console

from llmcalc.core.results import Chart, ChartSeries
from llmcalc.ui.charts import render_chart


def drawn(chart, width):
    console = Console(file=io.StringIO(), width=500, color_system=None)
    console.print(render_chart(chart, width))
    lines = console.file.getvalue().splitlines()
    assert max(map(cell_len, lines)) <= width
    return lines


def chart(style, texts, labels=(), x=None):
    y = tuple(None if text == "NULL" else float(text) for text in texts)
    x = x or range(len(y))
    return Chart(style, "title", tuple(labels), tuple(map(float, x)), y, tuple(texts))


def test_bars_share_a_zero_line():
    bars = chart("bar", ["100.00", "-50.00", "0", "NULL", "0.01"], ["N", "S", "E", "W", "東"])
    assert drawn(bars, 30) == [
        "title",
        "N   100.00       │██████████▋",
        "S   -50.00 ▐█████│",
        "E        0       │",
        "W     NULL       │",
        "東    0.01       │▏",
    ]


@pytest.mark.parametrize("width", [36, 56, 196])
def test_bar_labels_and_figures_stay_whole(width):
    texts = ["123456789012345678901234.56", "7"]
    labels = ["Orders shipped between 2024-01-01 and 2024-12-31, of 1,000,000 or more", "Other"]
    words = " ".join(drawn(chart("bar", texts, labels), width)).replace(":", "").split()
    assert set(" ".join(texts + labels).split()) <= set(words)


def two_series(style):
    first = replace(chart(style, ["4", "8"], ["Jan", "March"]), y_name="cost")
    return replace(first, others=(ChartSeries("sales", (16.0, 2.0), ("16", "2")),))


def test_bars_of_several_series_are_named_and_share_a_scale():
    assert drawn(two_series("bar"), 36)[1:] == [
        "Jan    cost    4 │████",
        "       sales  16 │████████████████",
        "March  cost    8 │████████",
        "       sales   2 │██",
    ]


def test_lines_are_told_apart_without_colour():
    *plot, cost, sales = drawn(two_series("line"), 60)
    assert (cost, sales) == ("● cost  lowest 4, highest 8", "× sales  lowest 2, highest 16")
    assert "●" in "".join(plot) and "×" in "".join(plot)


def test_labels_stay_text():
    assert "[red]a]0;b c" in drawn(chart("bar", ["1"], ["[red]a\x1b]0;b\nc"]), 60)[1]


@settings(max_examples=40)
@given(
    st.lists(st.integers(-(10**6), 10**6), min_size=1, max_size=8),
    st.integers(-20, 20),
    st.sampled_from([0, 10**12]),
    st.sampled_from([56, 196]),
)
def test_a_line_is_drawn_where_its_axis_says(numbers, exponent, offset, width):
    values = [Decimal(number + offset).scaleb(exponent) for number in numbers]
    lines = drawn(chart("line", [f"{value:f}" for value in values]), width)
    rows = [line for line in lines if re.search("[┤│]", line)]
    marks = {i: Decimal(r.split()[0].replace(",", "")) for i, r in enumerate(rows) if "┤" in r}
    step = (marks[0] - marks[len(rows) - 1]) / (len(rows) - 1)
    assert all(abs(marks[0] - step * row - mark) < step / 1000 for row, mark in marks.items())
    inked = [marks[0] - step * i for i, row in enumerate(rows) if re.search("[⠁-⣿]", row)]
    assert abs(inked[0] - max(values)) <= step * Decimal("0.55")
    assert abs(inked[-1] - min(values)) <= step * Decimal("0.55")


@pytest.mark.parametrize("width", [30, 56, 196])
def test_labels_under_a_line_are_whole_or_absent(width):
    days = [f"2024-01-{day:02}" for day in range(1, 32)]
    lines = drawn(chart("line", [str(day) for day in range(31)], days), width)
    *_, axis, labels, extremes = lines
    assert set(labels.split()) <= set(days)
    assert len(labels.split()) == axis.count("┬") > 1
    assert extremes == "lowest 0, highest 30"


def test_years_are_whole_and_ungrouped():
    lines = drawn(chart("line", ["1", "3", "2"], x=[2022, 2023, 2024]), 196)
    assert lines[-2].split() == ["2022", "2023", "2024"]


def test_a_missing_value_breaks_the_line():
    lines = drawn(chart("line", ["1", "1", "NULL", "1", "1"]), 56)
    assert any(re.search("[⠁-⣿] {15,}[⠁-⣿]", line) for line in lines)


def test_extremes_are_told_apart_beyond_a_floats_digits():
    texts = ["100000000000000000002", "100000000000000000001"]
    assert drawn(chart("line", texts), 196)[-1] == f"lowest {texts[1]}, highest {texts[0]}"
