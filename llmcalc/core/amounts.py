"""Amounts as they are shown: digits in groups of three, and money with both cent digits.

No digit is dropped or changed. A number that may be a year or an id is left as it is.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

from llmcalc.core.currencies import CURRENCY_SIGNS
from llmcalc.core.digits import grouped
from llmcalc.core.kinds import Kind
from llmcalc.core.results import ResultValue, Table

_NUMBER = re.compile(
    rf"(?P<sign>(?:≈ )?-?[{CURRENCY_SIGNS}]?)(?P<whole>0|[1-9][0-9]{{0,20}})"
    r"(?P<fraction>\.[0-9]+|)(?P<unit>%|[ /][^\W\d].*|)"
)
_YEAR_FIRST = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])([0-3]\d)?")  # 202403, 20240315


def readable(value: ResultValue) -> str:
    """A result's text. Lists stay as they are, since commas part their items."""
    number = _NUMBER.fullmatch(value.text)
    if not number or value.number is None:
        return value.text
    is_plain = value.kind is Kind.UNKNOWN and not number["unit"]
    cents = value.kind is Kind.MONEY or (is_plain and value.in_cents)
    computed = value.literals != (value.number,)  # one that was only typed may be a postcode
    return _written(number, _are_amounts([number], value.kind, computed), cents)


def readable_table(table: Table, values: Sequence[ResultValue]) -> Table:
    """The table with each column of amounts written in one way."""
    by_column: dict[str | None, list[ResultValue]] = {}
    for value in values:
        by_column.setdefault(value.column, []).append(value)
    columns = [
        _column([row[place] for row in table.rows], by_column.get(name, []))
        for place, name in enumerate(table.columns)
    ]
    return replace(table, rows=tuple(zip(*columns, strict=True)))


def readable_figures(texts: Sequence[str]) -> list[str]:
    """The figures of a chart's series, which are all amounts."""
    numbers = [_NUMBER.fullmatch(text) for text in texts]
    in_groups = _are_amounts([number for number in numbers if number], Kind.UNKNOWN, computed=True)
    return [_written(n, in_groups, False) if n else t for n, t in zip(numbers, texts, strict=True)]


def _column(cells: list[str | None], values: list[ResultValue]) -> list[str | None]:
    numbers = {cell: found for cell in cells if cell and (found := _NUMBER.fullmatch(cell))}
    if not values or any(value.number is None for value in values):
        return cells  # text, even if it is all digits
    kind = values[0].kind
    places = {len(number["fraction"][1:]) for number in numbers.values()}
    cents = kind is Kind.MONEY or (kind is Kind.UNKNOWN and max(places, default=0) == 2)
    in_groups = _are_amounts(list(numbers.values()), kind, computed=not values[0].stored)
    return [_written(numbers[c], in_groups, cents) if c in numbers else c for c in cells]


def _are_amounts(numbers: list[re.Match[str]], kind: Kind, computed: bool) -> bool:
    if kind in (Kind.MONEY, Kind.COUNT, Kind.QUANTITY):
        return True
    if all(len(number["whole"]) <= 4 for number in numbers):
        return False
    if any(number["fraction"] for number in numbers):
        return True
    return computed and not all(_YEAR_FIRST.fullmatch(number["whole"]) for number in numbers)


def _written(number: re.Match[str], in_groups: bool, cents: bool) -> str:
    whole = grouped(number["whole"]) if in_groups else number["whole"]
    padding = "0" if cents and len(number["fraction"]) == 2 else ""
    return f"{number['sign']}{whole}{number['fraction']}{padding}{number['unit']}"
