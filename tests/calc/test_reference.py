"""Run as a module, this rewrites docs/functions.md from the registry."""

from pathlib import Path

import pytest

from llmcalc.calc import CalcError, Calculator, function_help, functions, tool_description
from llmcalc.calc.reference import reference_page

PAGE = Path(__file__).parents[2] / "docs" / "functions.md"


def test_the_reference_page_is_current():
    fix = "run python -m tests.calc.test_reference"
    assert PAGE.read_text(encoding="utf-8") == reference_page(), fix


def test_no_two_functions_share_a_spelling():
    assert len(functions.spellings()) == sum(1 + len(f.aliases) for f in functions.every())


def test_every_spelling_works_in_capitals():
    for function in functions.every():
        expected = Calculator().evaluate(function.example).text
        for spelling in (function.name, *function.aliases):
            example = function.example.replace(function.name, spelling.upper(), 1)
            assert Calculator().evaluate(example).text == expected


def test_help_explains_a_function_or_suggests_one():
    assert "gcd(12, 18) = 6" in function_help("HCF")
    assert "Finance: pmt, pv" in function_help()
    with pytest.raises(CalcError, match='did you mean "median"'):
        function_help("medain")


def test_models_are_told_of_the_common_functions():
    named = tool_description().rpartition("include: ")[2].removesuffix(".").split()
    assert {"sqrt", "round", "pmt"} <= set(named) <= functions.spellings().keys()


if __name__ == "__main__":
    PAGE.write_text(reference_page(), encoding="utf-8")
