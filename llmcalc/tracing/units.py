"""Whether the unit or currency written with a figure contradicts its source's."""

import re
from functools import lru_cache

from llmcalc.core.currencies import CURRENCY_SIGNS
from llmcalc.figures.mention import Mention
from llmcalc.figures.units import currencies_in, currencies_of, unit_after
from llmcalc.tracing.context import is_operand, sentence_around
from llmcalc.tracing.sources import Source

COUNT = "a count"
PERCENTAGE = "a percentage"

_ROWS = re.compile(r" (?:total )?(row|record)s\b")
_WORDS = ("in", "a", "am", "as", "at", "are", "us", "pm", "second")  # that are also units
_OF_SEVERAL_SIZES = ("cal", "gal", "pint", "quart", "cup", "ton")


def clash(source: Source, mention: Mention, text: str) -> str:
    """What the source is, if the figure is written as something else: 18% as $18, cm as m."""
    if source.stored and (rows := _ROWS.match(text, mention.end)):
        # The last id under LIMIT 10 does not make "10 rows" true.
        cell = source.cell
        names = f"{cell.column} {cell.table.row_name(cell.row)}" if cell else source.origin
        return "" if rows[1] in names.lower() else "a cell, not a count of rows"
    if not source.unit and not source.currencies:
        return ""
    if written := currencies_of(mention, text):
        if source.currencies:
            return "" if _may_be_in(written, source, mention, text) else "in another currency"
        if source.unit in (COUNT, PERCENTAGE):  # that no row matches does not make an amount $0
            return "" if source.unit == PERCENTAGE and is_operand(text, mention) else source.unit
        return f"in {source.unit}" if source.lineage.results else ""
    if source.unit in ("", COUNT, PERCENTAGE) or source.currencies:
        return ""
    differs = _differ(unit_after(mention, text), source.unit, bool(source.lineage.results))
    return f"in {source.unit}" if differs else ""


def _may_be_in(written: frozenset[str], source: Source, mention: Mention, text: str) -> bool:
    if written & source.currencies:
        return True
    # In "EUR sales came to $540", the row's currency is a label, and the amount was converted.
    before = sentence_around(text, mention)[0]
    labels = re.sub(rf"[{CURRENCY_SIGNS}] ?\d", "", before)
    return bool(source.cell and not source.stored and currencies_in(labels) & source.currencies)


@lru_cache(maxsize=256)
def _differ(written: str, unit: str, is_surely_a_unit: bool) -> bool:
    """Whether they are two sizes of one thing, or plain units of two things, as kg and km are."""
    if (
        not written
        or written.rstrip("s") == unit.rstrip("s")
        or {written.lower(), unit} & {*_WORDS}
    ):
        return False
    if any(name in written.lower() and name in unit for name in _OF_SEVERAL_SIZES):
        return False  # people say "calories" for kcal
    if (factor := _calculated(f"1 {written} to {unit}")) is not None:
        return factor[0] != "1"
    if not is_surely_a_unit or not (written + unit).isalpha() or len(written) < 2:
        return False
    is_rate = unit in ("mph", "kph", "knot")  # "60 miles an hour"
    return not is_rate and all((_calculated(f"1 {u}") or ("", None))[1] for u in (written, unit))


def _calculated(expression: str) -> tuple[object, str | None] | None:
    from llmcalc.calc import CalcError, Calculator

    try:
        result = Calculator().evaluate(expression)
    except CalcError:
        return None
    return result.value, result.unit
