"""Puts a tool's saved result back into a calculator, without running the tool."""

import re
from collections.abc import Iterator, Sequence
from datetime import date, datetime
from decimal import Decimal
from fractions import Fraction
from itertools import groupby

from llmcalc.calc import Calculator, Columns
from llmcalc.core.transcript import ResultValue, Table, ToolResult

_Cell = Fraction | Decimal | float | date | str | None

_NAME = re.compile(r"r\d+\b")
_CELL_NAME = re.compile(r'r\d+(?:\.(?P<plain>.+)|\["(?P<quoted>.*)"\])?\[(?P<row>\d+)\]', re.DOTALL)


def named_results(result: ToolResult) -> Iterator[tuple[str, list[ResultValue]]]:
    """Each of r1, r2, … that a tool's result holds, with its values."""
    if result.table:
        yield result.table.name, list(result.values)
        return
    named = [(match[0], value) for value in result.values if (match := _NAME.match(value.name))]
    for name, group in groupby(named, key=lambda pair: pair[0]):
        yield name, [value for _, value in group]


def bind_saved(
    calculator: Calculator, name: str, values: Sequence[ResultValue], table: Table | None = None
) -> None:
    """Give a name its saved value. What can't be rebuilt becomes text, which arithmetic refuses."""
    columns: dict[str, dict[int, _Cell]] = {key: {} for key in table.columns} if table else {}
    for value in values:
        if match := _CELL_NAME.fullmatch(value.name):
            column = match["plain"] or match["quoted"] or ""
            columns.setdefault(column, {})[int(match["row"])] = _cell(value)
    rows = max((row for column in columns.values() for row in column), default=0)
    cells = {key: [part.get(row) for row in range(1, rows + 1)] for key, part in columns.items()}
    captions = [value.text for value in values if value.name == name]

    calculator.next_number = int(name[1:])
    if table:
        all_seen = all(
            (text is None) == (cells[key][place] is None)
            for place, row in enumerate(table.rows[:rows])
            for key, text in zip(table.columns, row, strict=True)
        )
        calculator.bind(Columns(cells, complete=all_seen and rows == table.row_count))
    elif any(cells):
        calculator.bind(Columns(cells, complete=captions == [f"a table of {rows} rows"]))
    elif cells and not captions:  # a list that was cut short has a caption
        calculator.bind(cells[""])
    else:
        calculator.bind("an earlier list" if cells else _cell(values[0]))
    if values and values[0].variable:
        calculator.assign(values[0].variable, name)


def _cell(value: ResultValue) -> _Cell:
    if value.number is None or value.unit or "%" in value.text:
        return value.text
    if re.match(r"\d{4}-\d\d-\d\d", value.number):
        return (date if len(value.number) == 10 else datetime).fromisoformat(value.number)
    try:
        if "/" in value.number:
            return Fraction(value.number)
        return Decimal(value.number) if value.exact else float(value.number)
    except (ValueError, ArithmeticError):
        return value.text
