"""The columns behind a chart, read from the calculator by name."""

import math
import re
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from typing import Any

from llmcalc.calc import Calculator, Columns
from llmcalc.core.errors import LlmcalcError
from llmcalc.tables import cell_text
from llmcalc.tools.references import resolve

_REFERENCE = re.compile(r'(?P<result>[^\W\d]\w*)(\.(?P<plain>.+)|\["(?P<quoted>[^"]*)"\])?')
_SEVERAL = re.compile(r"[^\W\d][\w.]*( *, *[^\W\d][\w.]*)+")


@dataclass(frozen=True)
class Series:
    name: str  # "r3.total"
    heading: str  # "total"
    cells: list[Any]
    inputs: tuple[str, ...]
    exact: bool = True
    unit: str | None = None

    @property
    def title(self) -> str:
        return f"{self.name} ({self.unit})" if self.unit else self.name

    @property
    def legend(self) -> str:
        return f"{self.heading} ({self.unit})" if self.unit else self.heading

    @property
    def is_numeric(self) -> bool:
        filled = [cell for cell in self.cells if cell is not None]
        return bool(filled) and all(type(c) in (int, Fraction, Decimal, float) for c in filled)

    def decimals(self) -> list[Decimal]:
        """The cells that are not empty."""
        return [_decimal(cell) for cell in self.cells if cell is not None]

    def floats(self) -> tuple[float | None, ...]:
        floats = tuple(None if cell is None else float(_decimal(cell)) for cell in self.cells)
        for cell, near in zip(self.cells, floats, strict=True):
            if cell and not (near and math.isfinite(near)):
                raise LlmcalcError(f"{self.name} has a value too large or too small to draw.")
        return floats

    def texts(self) -> tuple[str, ...]:
        return tuple(map(self._text, self.cells))

    def _text(self, cell: Any) -> str:
        if type(cell) not in (int, Fraction, Decimal, float):
            return "NULL" if cell is None else str(cell)
        number = _decimal(cell)
        if self.exact and not isinstance(cell, float) and number == cell:
            return f"{number:f}"
        return str(cell_text(float(number)))  # the digits that a query's table shows


def read_series(
    calculator: Calculator, ys: list[str], x: str, *, labelled: bool
) -> tuple[list[Series], Series | None]:
    """A chart's series and their labels. A table names both if there is no doubt which is which."""
    ys = [name for y in ys for name in (y.split(",") if _SEVERAL.fullmatch(y) else [y])]
    table = _columns(calculator, re.split(r"[.\[]", ys[0])[0]) if len(ys) > 1 or x else []

    def named(reference: str) -> list[Series]:  # after "r3.total", "month" is short for "r3.month"
        short = [c for c in table if c.heading == reference.strip()]
        return short or _columns(calculator, reference)

    columns = _columns(calculator, ys[0])
    labels = None
    if labelled and x:
        labels = _only(named(x))
    elif labelled and len(ys) == 1:
        labels = _evident_labels(columns)
    found: dict[str, Series] = {}
    for y, group in zip(ys, [columns, *map(named, ys[1:])], strict=True):
        numeric = [c for c in group if c.is_numeric and (c != labels or len(group) == 1)]
        if not numeric:
            raise LlmcalcError(f"{y} has no column of numbers to draw.")
        if len(numeric) > 1 and not labels:
            names = ", ".join(column.name for column in numeric)
            raise LlmcalcError(f"Name the columns to draw, and their labels, from: {names}.")
        found |= {column.name: column for column in numeric}
    series = list(found.values())
    for other in [*series, labels or series[0]]:
        if len(other.cells) != len(series[0].cells):
            raise LlmcalcError(f"{other.name} and {series[0].name} differ in length.")
    if len({one.heading for one in series}) < len(series):
        series = [replace(one, heading=one.name) for one in series]
    return series, labels


def _evident_labels(columns: list[Series]) -> Series | None:
    """A table's only column that is not numbers, or else the first of two."""
    words = [column for column in columns if not column.is_numeric]
    if len(words) == 1 < len(columns):
        return words[0]
    return columns[0] if len(columns) == 2 else None


def _only(columns: list[Series]) -> Series:
    if len(columns) != 1:
        raise LlmcalcError(f"Name one column: {', '.join(column.name for column in columns)}.")
    return columns[0]


def _columns(calculator: Calculator, reference: str) -> list[Series]:
    match = _REFERENCE.fullmatch(reference.strip())
    if not match:
        raise LlmcalcError(
            f"'{reference}' is not the name of a result or column, such as r3.total. Typed numbers "
            "are not drawn: use `query` or `calculate` first. A formula needs start and stop."
        )
    name, column = match["result"], match["plain"] or match["quoted"]
    value = calculator.lookup(name)
    if isinstance(value, Columns):
        if not value.complete:
            raise LlmcalcError(f"Only the first rows of {name} are kept. Group or filter in SQL.")
        keys = [key for key in value.columns if not column or key.lower() == column.lower()]
        if not keys:
            raise LlmcalcError(f"{name} has no column {column}. It has {', '.join(value.columns)}.")
        table = calculator.result(name)
        return [
            Series(f"{name}.{key}", key, value.columns[key], (table.name,), table.exact)
            for key in keys
        ]
    if column or not isinstance(value, list):
        raise LlmcalcError(f"{reference} is not a list or a column, so there is nothing to draw.")
    cells, result = resolve(calculator, name)
    return [Series(name, name, cells, result.inputs, result.exact, result.unit)]


def _decimal(cell: int | Fraction | Decimal | float) -> Decimal:
    if isinstance(cell, Fraction):
        return Decimal(cell.numerator) / cell.denominator if cell % 1 else Decimal(int(cell))
    return Decimal(repr(cell) if isinstance(cell, float) else cell)
