from hypothesis import given
from hypothesis import strategies as st
from rich.text import Text

from llmcalc.ui.wrap import pack, wrap


def wrapped(text, width):
    return [line.plain for line in wrap(Text(text), width)]


def test_a_break_inside_a_number_is_marked():
    assert wrapped("1234567890", 5) == ["1234\\", "5678\\", "90"]


def test_a_minus_does_not_start_a_line_where_it_would_read_as_a_bullet():
    assert wrapped("so 100 - 30", 7) == ["so", "100 -", "30"]


def test_a_figure_with_spaces_stays_together():
    assert wrapped("about 1 250 000 or ≈ 3.5", 14) == ["about", "1 250 000 or", "≈ 3.5"]


@given(st.text("0123456789 -*≈円\n", max_size=80), st.integers(3, 30))
def test_lines_fit_and_nothing_is_lost(text, width):
    lines = wrap(Text(text), width)
    assert all(line.cell_len <= width for line in lines)
    assert "\n".join(line.plain for line in lines).replace("\\\n", "").split() == text.split()


def test_parts_are_packed_whole():
    assert pack(["1 figure", "traced", "220 tokens"], " · ", 22) == [
        "1 figure · traced",
        "220 tokens",
    ]
