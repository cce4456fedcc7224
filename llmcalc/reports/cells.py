"""A value as a workbook's cell: its type, and a number format that shows it."""

import math
import re
from dataclasses import dataclass
from datetime import date, datetime, time
from decimal import Decimal
from fractions import Fraction

from llmcalc.calc.formatter import Formatter
from llmcalc.calc.numbers.decimals import decimal_places
from llmcalc.calc.units.quantities import unit_text
from llmcalc.calc.units.unit_names import CURRENCIES, HUNDREDTHS, PLURALS
from llmcalc.calc.values import Cell, Value, from_cell, plain
from llmcalc.core.currencies import CURRENCY_SIGNS
from llmcalc.core.kinds import Kind
from llmcalc.core.results import ResultValue
from llmcalc.reports.formulas.terms import (
    DIGITS,
    LARGEST_WITH_CENTS,
    NoFormulaError,
    as_double,
    is_percentage,
    is_short,
    number_of,
    unit_of,
)

_PERCENT = "0.00##%"
_MOMENT = "yyyy-mm-dd hh:mm:ss"


@dataclass(frozen=True)
class Content:
    held: float | bool | str | None
    format: str = "General"
    unit: str = ""  # unless the format shows it
    why_text: str = ""  # why a number or date is held as text


def content_of(value: Value, *, is_typed: bool = False) -> Content:
    """Formats leave room for more decimals, as a changed input may bring some."""
    if isinstance(bare := plain(value), bool | str | None):
        return Content(bare)
    try:
        double = as_double(value, is_typed=is_typed)
    except NoFormulaError as error:
        return Content(Formatter(DIGITS).show(value).text, why_text=str(error))
    if isinstance(bare, date | time):
        return Content(double, _moment_format(bare))
    if is_percentage(value):
        return Content(double, _PERCENT if abs(double) >= 1e-5 or not double else "0.00E+00%")
    symbol, slash, per = unit_text(unit_of(value)).partition("/")
    if symbol not in CURRENCIES or symbol in HUNDREDTHS or 0 < abs(double) < 0.005:
        unit = symbol + slash + per
        return Content(double, _plain_format(double), PLURALS.get(unit, unit))
    number = number_of(value)
    places = decimal_places(number) if isinstance(number, Fraction) else None
    has_more = slash or (places is not None and places <= 4)  # $0.125, and not a loan's payment
    sign = _sign(symbol)
    unit = f"per {per}" if sign and slash else "" if sign else symbol + slash + per
    return Content(double, f"{sign}#,##0.00{'##' if has_more else ''}", unit)


def table_cell(cell: Cell) -> Content:
    if isinstance(cell, str | bool | None) or (isinstance(cell, float) and math.isfinite(cell)):
        return Content(cell)
    if isinstance(cell, int | Decimal) and abs(float(cell)) < LARGEST_WITH_CENTS:
        return Content(float(cell))
    value = from_cell(cell)
    try:
        return Content(value if isinstance(value, str) else as_double(value))
    except NoFormulaError as error:
        return Content(str(cell), why_text=str(error))


def column_note(cells: list[Cell]) -> str:
    """What a workbook does not hold as the table has it."""
    notes = set()
    for cell in cells:
        if why := table_cell(cell).why_text:
            notes.add(f"A cell is text where {why}.")
        elif isinstance(cell, Decimal) and len(str(cell)) > DIGITS and not is_short(Fraction(cell)):
            notes.add(f"Numbers are rounded to {DIGITS} digits.")
    return " ".join(sorted(notes))


def column_format(cells: list[Cell], like: ResultValue | None) -> str:
    """`like` is one of its values, which says what they are."""
    filled = [cell for cell in cells if cell is not None]
    if moments := [cell for cell in filled if isinstance(cell, date)]:
        return _MOMENT if any(isinstance(cell, datetime) for cell in moments) else "yyyy-mm-dd"
    if like and like.kind is Kind.RATIO and (like.stored or like.text.endswith("%")):
        return _PERCENT
    if like and like.kind is Kind.QUANTITY and re.fullmatch(r"[\w°/·^]{1,20}", like.unit or ""):
        return f'General" {like.unit}"'
    sign = _sign(like.unit or "") if like and like.kind is Kind.MONEY else ""
    exponents = {cell.as_tuple().exponent for cell in filled if isinstance(cell, Decimal)}
    places = max((-e for e in exponents if isinstance(e, int)), default=0)
    if places or sign or any(isinstance(cell, float | Fraction) for cell in filled):
        numbers = [abs(float(c)) for c in filled if isinstance(c, float | Decimal | Fraction) and c]
        if 0 < places <= 6 or all(isinstance(cell, int) for cell in filled):
            return f"{sign}#,##0{'.' if places else ''}{'0' * places}"
        return f"{sign}#,##0.00####" if min(numbers, default=1) >= 0.001 else "General"
    return "#,##0" if like and like.kind in (Kind.COUNT, Kind.MONEY, Kind.QUANTITY) else "0"


def _sign(symbol: str) -> str:
    return f'"{symbol}"' if len(symbol) == 1 and symbol in CURRENCY_SIGNS else ""


def _moment_format(moment: date | time) -> str:
    if isinstance(moment, time):
        return "hh:mm:ss" if moment.second else "hh:mm"
    return _MOMENT if isinstance(moment, datetime) else "yyyy-mm-dd"


def _plain_format(double: float) -> str:
    if 0 < abs(double) < 1e-4 or abs(double) >= 10**DIGITS:
        return "0.0#########E+00"
    if abs(double) < 1 and double:
        return "General"
    return "General" if double.is_integer() and 0 < abs(double) < 10_000 else "#,##0.00####"
