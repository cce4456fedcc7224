import re

from hypothesis import given
from hypothesis import strategies as st

from llmcalc.ui.tables import print_table, table_lines


def shown(columns, rows, width):
    return [line.plain for line in table_lines(columns, rows, width)]


def test_numbers_line_up_on_the_right():
    assert shown(["name", "total"], [["tea", "1200.50"], ["[b]", None]], 80) == [
        "name    total",
        "────  ───────",
        "tea   1200.50",
        "[b]      NULL",
    ]


def test_words_wrap_before_a_number_does():
    lines = shown(["name", "total"], [["green tea from Japan", "123456789.25"]], 24)
    assert lines[2:] == ["green tea   123456789.25", "from Japan"]


def test_a_table_too_wide_is_shown_a_record_at_a_time():
    assert shown(["a", "b"], [[10**11, 10**12]], 20) == ["a  100000000000", "b  1000000000000"]


def test_a_pipe_gets_tabs_and_no_padding_or_control_codes(capsys):
    print_table(["name", "total"], [["a\tb\nc\x1b[2J", 2**200], ["d", None]])
    assert capsys.readouterr().out == f"name\ttotal\na\\tb\\nc[2J\t{2**200}\nd\t\n"


@given(st.integers(1, 12), st.integers(12, 200), st.data())
def test_every_number_is_shown_whole_at_any_width(count, width, data):
    row = st.lists(st.integers(-(10**40), 10**40).map(str), min_size=count, max_size=count)
    rows = data.draw(st.lists(row, min_size=1, max_size=3))
    lines = shown(list("abcdefghijkl"[:count]), rows, width)
    assert max(map(len, lines)) <= width
    text = re.sub(r"\\\n *", "", "\n".join(lines))
    assert re.findall(r"-?\d+", text) == [cell for row in rows for cell in row]
