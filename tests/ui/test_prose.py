import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from llmcalc.ui.prose import prose_lines


def shown(markdown, width=80):
    return "\n".join(line.plain for line in prose_lines(markdown, width))


@pytest.mark.parametrize(
    "text",
    [
        "2*3*4 = 24",
        "2**3 + 4**2 = 24",
        "2 **3 + 4** 2",
        "**2** 3**",
        "x **2 + y** 2",
        "2**-1 + 3**-1",
        "price *qty* rate",
        "360.",
        "1999. That is the total.",
        "3. third\n7. seventh\n7. again",
        "- 5",
        "100\n- 30\n+ 2\n---\n72",
        "revenue of 100\n- costs",
        "> 5",
        "# of items: 5",
        "**1**.5",
        "1`2`3",
        "~5 to ~~7~~",
        "1_000_000 and r_1_",
        "&#49;&lt;2 <b>3</b>",
        "[bold]5[/bold] :100: [1](2)",
        r"\(5 \times 3\) and $5 to $6",
        "| a | b |\n|---|---|\n| |-5| | 3 |",
        "```360```",
    ],
)
def test_what_may_be_arithmetic_is_shown_as_written(text):
    assert shown(text) == text


@pytest.mark.parametrize(
    ("markdown", "expected"),
    [
        ("It is **304** (16 × 19).", "It is 304 (16 × 19)."),
        ("**2**3 = 8**", "2**3 = 8"),
        ("**2*3*4** is **-24**.", "2*3*4 is -24."),
        ("Use `2**3`.", "Use 2**3."),
        ("## Total for 2024", "Total for 2024"),
        ("Costs:\n- rent 900\n  * water 30", "Costs:\n• rent 900\n  • water 30"),
        ("1. **Rent:** 900", "1. Rent: 900"),
        ("```python\n2*3\n- x\n```\ndone", "2*3\n- x\ndone"),
        ("|item|sum|\n|-|-:|\n|tea|**1,200**|", "item    sum\n────  ─────\ntea   1,200"),
    ],
)
def test_markup_is_rendered(markdown, expected):
    assert shown(markdown) == expected


def test_bold_is_bold():
    (line,) = prose_lines("It is **304**.", 80)
    assert [(line.plain[s.start : s.end], s.style) for s in line.spans] == [("304", "bold")]


def test_a_long_number_is_left_whole_for_the_terminal_to_wrap():
    assert shown(f"It is {2**400} exactly", 40).split("\n") == ["It is", str(2**400), "exactly"]


numbers = st.sampled_from(["0", "7", "-3", "1,200.50", "15%", "(2)", ".5", str(7**40)])
operators = st.sampled_from(["*", "**", "+", "-", "/", "^", "<", ">", "=", "×", "_", "~"])
gaps = st.sampled_from(["", " "])


@st.composite
def arithmetic(draw):
    rest = draw(st.lists(st.tuples(gaps, operators, gaps, numbers), max_size=5))
    return draw(numbers) + "".join(part for term in rest for part in term)


def unfolded(text):
    return re.sub(r"\\\n *", "", text)


@given(
    arithmetic(),
    st.sampled_from(["{}", "So {}.", "**{}**", "`{}`", "## {}", "- sum {}", "```\n{}\n```"]),
    st.integers(10, 200),
)
def test_no_digit_or_operator_changes_at_any_width(expression, frame, width):
    text = re.sub(r"\s", "", unfolded(shown(frame.format(expression), width)))
    assert expression.replace(" ", "") in text


@given(
    st.lists(st.sampled_from([*"0123456789*`#-+.,|_ \n", "**", "```", "a", ". "]), max_size=40),
    st.integers(20, 200),
)
def test_figures_are_never_joined_split_or_lost(pieces, width):
    markdown = "".join(pieces)
    figures = re.compile(r"\d+(?:[.,]\d+)*")
    assert figures.findall(unfolded(shown(markdown, width))) == figures.findall(markdown)
