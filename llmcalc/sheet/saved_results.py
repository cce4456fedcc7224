"""Puts a tool's saved result back into a calculator, without running the tool."""

from datetime import date, datetime
from decimal import Decimal
from fractions import Fraction

from llmcalc.calc import Calculator, Columns
from llmcalc.core.kinds import Kind
from llmcalc.core.results import NamedResult, ResultValue

_Cell = Fraction | Decimal | float | date | str | None


def bind_saved(calculator: Calculator, formula: NamedResult) -> None:
    """Give a name its saved value. What can't be rebuilt becomes text, which arithmetic refuses."""
    name, values, table = formula.name, formula.values, formula.table
    columns: dict[str, dict[int, _Cell]] = {key: {} for key in table.columns} if table else {}
    for value in values:
        if value.row is not None:
            columns.setdefault(value.column or "", {})[value.row] = _cell(value)
    rows = max((row for column in columns.values() for row in column), default=0)
    cells = {key: [part.get(row) for row in range(1, rows + 1)] for key, part in columns.items()}
    complete = all(value.complete for value in values)
    kinds = {value.column: value.kind for value in values if value.column}

    calculator.next_number = int(name[1:])
    if table:
        all_seen = all(
            (text is None) == (cells[key][place] is None)
            for place, row in enumerate(table.rows[:rows])
            for key, text in zip(table.columns, row, strict=True)
        )
        calculator.bind(Columns(cells, all_seen and rows == table.row_count, kinds))
    elif any(cells):
        calculator.bind(Columns(cells, complete, kinds))
    elif cells and not any(value.is_result for value in values):
        calculator.bind(cells[""])
    else:
        calculator.bind("an earlier list" if cells else _cell(values[0]))
    if formula.variable:
        calculator.assign(formula.variable, name)


def _cell(value: ResultValue) -> _Cell:
    is_marked = value.column is None and (value.unit or value.kind is Kind.RATIO)
    if value.number is None or is_marked:  # a plain number would lose its unit or its % sign
        return value.text
    if value.kind is Kind.DATE:
        return (date if len(value.number) == 10 else datetime).fromisoformat(value.number)
    try:
        if "/" in value.number:
            return Fraction(value.number)
        return Decimal(value.number) if value.exact else float(value.number)
    except (ValueError, ArithmeticError):
        return value.text
