"""The one-line cases in cases/*.txt, each written `input  → result`.

Earlier lines come first, joined by ` ; `. A result may end in `  (part of its note)`, and a
refusal is `error: part of its message`.
"""

from datetime import date
from pathlib import Path

import pytest

from llmcalc.calc import CalcError, Calculator

CASES = [
    pytest.param(*line.split("  → "), id=f"{page.stem}:{number}")
    for page in sorted(Path(__file__).with_name("cases").glob("*.txt"))
    for number, line in enumerate(page.read_text(encoding="utf-8").splitlines(), 1)
    if line and not line.startswith("#")
]


@pytest.mark.parametrize(("typed", "expected"), CASES)
def test_each_line_gives_its_result_or_error(typed, expected):
    calculator = Calculator(today=date(2026, 3, 10))
    *earlier, last = typed.split(" ; ")
    for line in earlier:
        calculator.evaluate(line)
    if expected.startswith("error: "):
        with pytest.raises(CalcError) as refusal:
            calculator.evaluate(last)
        assert expected.removeprefix("error: ") in str(refusal.value)
    else:
        text, _, note = expected.partition("  (")
        result = calculator.evaluate(last)
        assert result.text == text
        assert note.removesuffix(")") in result.note
