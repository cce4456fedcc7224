"""The calculator's names in a query: `$rate` for a value, and `FROM totals` for a result."""

from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction

from llmcalc.calc import CalcError, Calculator, Columns
from llmcalc.calc.constants import is_result_name
from llmcalc.calc.errors import suggestion
from llmcalc.calc.numbers.decimals import decimal_places, exact_text
from llmcalc.core.errors import LlmcalcError
from llmcalc.core.kinds import Kind
from llmcalc.core.results import NamedResult
from llmcalc.core.transcript import ToolResult
from llmcalc.tables import Cell
from llmcalc.tables.bindings import Bindings
from llmcalc.tables.sql_words import sql_names
from llmcalc.tools.names import names_in

_SQL_DIGITS = 38


def bindings_for(sql: str, calculator: Calculator) -> Bindings:
    values, results = {}, {}
    for word in sql_names(sql):
        if word.is_parameter:
            values[word.name] = _value(word.name, calculator)
        elif not is_result_name(word.name):
            with suppress(CalcError):
                results[word.name] = calculator.result(word.name).name
    return Bindings(values, results)


def results_named(bindings: Bindings, calculator: Calculator) -> dict[str, str]:
    """The result behind each `$name`. Ask before the query runs, as that changes `ans`."""
    return {name: _result_name(name, calculator) for name in bindings.values}


def with_inputs(result: ToolResult, bindings: Bindings, read: dict[str, str]) -> ToolResult:
    """A query's result, whose provenance includes what its names stood for."""
    table = result.table
    assert table
    read = read | {name: used for name, used in bindings.results.items() if used in table.inputs}
    inputs = tuple(dict.fromkeys((*table.inputs, *read.values())))
    variables = tuple(pair for pair in read.items() if not is_result_name(pair[0].lower()))
    words = names_in("query", table.sql)
    reads = dict(variables) | {name: name for name in inputs if name in words}
    reads |= {word.lower(): name for word, name in read.items() if word.lower() == "ans"}
    result = replace(result, named=(NamedResult(table.name, "query", table.sql, reads=reads),))
    if not read:
        return result
    return replace(
        result,
        table=replace(table, inputs=inputs, variables=variables),
        values=tuple(replace(v, inputs=inputs, variables=variables) for v in result.values),
    )


def _result_name(name: str, calculator: Calculator) -> str:
    try:
        return calculator.result(name.lower() if is_result_name(name.lower()) else name).name
    except CalcError:
        hint = suggestion(name, calculator.variables()) or "; give it a value first"
        raise LlmcalcError(f"${name} is not a variable or a result{hint}") from None


def _value(name: str, calculator: Calculator) -> Cell:
    result = calculator.result(_result_name(name, calculator))
    value = calculator.lookup(result.name)
    if isinstance(value, Columns):
        cells = [cell for column in value.columns.values() for cell in column]
        if len(cells) != 1 or not value.complete:
            raise LlmcalcError(f"${name} must be one value, but it is a table. Name a cell first.")
        value = cells[0]
    if isinstance(value, list):
        raise LlmcalcError(f"${name} must be one value, but it is a list.")
    if result.unit and result.kind is not Kind.MONEY:  # a column's numbers may be in another
        raise LlmcalcError(
            f"${name} is in {result.unit}, and SQL has no units. "
            "Divide it by the column's unit first, to get a plain number."
        )
    if not isinstance(value, Fraction):
        return value
    is_rounded = not result.exact and result.value is not None
    places = decimal_places(value)
    if is_rounded or places is None or places + len(f"{abs(int(value))}") > _SQL_DIGITS:
        return float(value)  # so that what is computed from it is marked ≈
    return Decimal(exact_text(value))
