"""Whether the unit written with a figure contradicts its source's."""

import re
from functools import lru_cache

from llmcalc.core.currencies import CURRENCY_SIGNS
from llmcalc.figures.mention import Mention
from llmcalc.tracing.context import is_operand
from llmcalc.tracing.sources import Source

COUNT = "a count"
CELL = "a cell as the file has it"

_ROWS = re.compile(r" (?:total )?(row|record)s\b")
_UNIT = re.compile(r"[ -]?((?:°|degrees )?[A-Za-zµ]+[²³]?(?:(?:/| per )[A-Za-z]+[²³]?)?)(?![\w^/])")
_WORDS = ("in", "a", "am", "as", "at", "are", "us", "pm", "second")  # that are also units
_OF_SEVERAL_SIZES = ("cal", "gal", "pint", "quart", "cup", "ton")
_MONEY = re.compile(f"[{CURRENCY_SIGNS}]")


def sign_of(mention: Mention) -> str:
    """A percentage is "%", and money in any currency is "$"."""
    if mention.readings[0].sense == "ratio":
        return "%"
    return "$" if _MONEY.search(mention.text) else ""


def contradicts(source: Source, mention: Mention, text: str) -> bool:
    """A tip of 18% is not $18, and 180 cm is not 180 m. A unit of another kind is no clash."""
    unit = source.unit
    if unit == COUNT:  # that no row matches does not make an amount $0
        return bool(sign_of(mention))
    if unit == CELL:  # the last id under LIMIT 10 does not make "10 rows" true
        rows = _ROWS.match(text, mention.end)
        return bool(rows and not any(rows[1] in label.lower() for label in source.labels))
    if unit in ("%", "$"):
        return {unit, sign_of(mention)} == {"%", "$"} and not is_operand(text, mention)
    written = _UNIT.match(text, mention.end)
    return bool(written and _differ(written[1].removeprefix("degrees "), unit))


@lru_cache(maxsize=256)
def _differ(written: str, unit: str) -> bool:
    from llmcalc.calc import CalcError, Calculator

    if written == unit or written.lower() in _WORDS:
        return False
    if any(name in written.lower() and name in unit for name in _OF_SEVERAL_SIZES):
        return False  # people say "calories" for kcal
    try:
        return Calculator().evaluate(f"1 {written} to {unit}").value != "1"
    except CalcError:
        return False
