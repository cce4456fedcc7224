"""docs/calculator.md says what the calculator does."""

import re
from pathlib import Path

import pytest

from llmcalc.calc import CalcError, Calculator, limits

PAGE = (Path(__file__).parents[2] / "docs" / "calculator.md").read_text(encoding="utf-8")


def rows(heading: str) -> list[list[list[str]]]:
    """The pieces of code in each cell of the tables with this heading."""
    tables = re.findall(rf"(?m)^{re.escape(heading)}\n.*\n((?:\|.*\n)+)", PAGE)
    assert tables
    lines = "".join(tables).splitlines()
    return [[re.findall("`(.*?)`", cell) for cell in line.split(" | ")] for line in lines]


def test_each_example_gives_the_result_shown():
    for _, inputs, results in rows("| | Input | Result |"):
        assert inputs
        assert [Calculator().evaluate(text).text for text in inputs] == results


def test_each_refused_form_is_refused_and_its_rewrite_is_not():
    for refused, rewrites in rows("| Refused | Write |"):
        assert refused and rewrites
        for text in refused:
            with pytest.raises(CalcError):
                Calculator().evaluate(text)
        assert all(Calculator().evaluate(text).value for text in rewrites)


def test_the_limits_are_the_real_ones():
    for statement in (
        f"{limits.MAX_LENGTH:,} characters",
        f"{limits.MAX_NESTING} levels",
        f"{limits.MAX_DIGITS:,} digits",
        f"{limits.MAX_ITEMS:,} items",
        f"up to {limits.MAX_SHOWN_DIGITS:,}",
        f"{limits.MAX_SECONDS:g} second",
    ):
        assert statement in PAGE
