"""The columns behind a chart, read from the calculator by name."""

import math
import re
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any

from llmcalc.calc import Calculator, Columns
from llmcalc.core.errors import LlmcalcError
from llmcalc.tables import cell_text
from llmcalc.tools.references import resolve

_REFERENCE = re.compile(r'(?P<result>[^\W\d]\w*)(\.(?P<plain>.+)|\["(?P<quoted>[^"]*)"\])?')


@dataclass(frozen=True)
class Series:
    name: str
    cells: list[Any]
    inputs: tuple[str, ...]
    exact: bool = True
    unit: str | None = None

    @property
    def title(self) -> str:
        return f"{self.name} ({self.unit})" if self.unit else self.name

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
    calculator: Calculator, y: str, x: str, *, labelled: bool
) -> tuple[Series, Series | None]:
    """A chart's values and their labels. A table names both if there is no doubt which is which."""
    columns = _columns(calculator, y)
    labels = None
    if labelled and x:
        # "month" is short for "r3.month".
        result = re.split(r"[.\[]", y)[0]
        siblings = _columns(calculator, result)
        labels = _only(
            [c for c in siblings if c.name == f"{result}.{x}"] or _columns(calculator, x)
        )
    elif labelled and len(columns) == 2:
        labels = columns[columns[0].is_numeric and not columns[1].is_numeric]
    numeric = [c for c in columns if c.is_numeric and (c != labels or len(columns) == 1)]
    if not numeric:
        raise LlmcalcError(f"{y} has no column of numbers to draw.")
    values = _only(numeric)
    if labels and len(labels.cells) != len(values.cells):
        raise LlmcalcError(f"{labels.name} and {values.name} differ in length.")
    return values, labels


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
        return [Series(f"{name}.{k}", value.columns[k], (table.name,), table.exact) for k in keys]
    if column or not isinstance(value, list):
        raise LlmcalcError(f"{reference} is not a list or a column, so there is nothing to draw.")
    cells, result = resolve(calculator, name)
    return [Series(name, cells, result.inputs, result.exact, result.unit)]


def _decimal(cell: int | Fraction | Decimal | float) -> Decimal:
    if isinstance(cell, Fraction):
        return Decimal(cell.numerator) / cell.denominator if cell % 1 else Decimal(int(cell))
    return Decimal(repr(cell) if isinstance(cell, float) else cell)
