"""Tries lists of values for one input or two, and makes a table of what each gives."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from math import prod
from typing import Any

from llmcalc.calc import Calculator, Columns
from llmcalc.core.doubts import Doubt
from llmcalc.core.errors import LlmcalcError, UsageError
from llmcalc.core.results import NamedResult, ResultValue, Table
from llmcalc.core.transcript import ToolResult
from llmcalc.sheet.assignments import Assignment
from llmcalc.sheet.changes import LiveSteps, Plan
from llmcalc.sheet.periods.setting import period_value
from llmcalc.tables.names import unused
from llmcalc.tools.builtin.calculate import values_of
from llmcalc.tools.workspace import Workspace

_MOST_CASES = 400
_MOST_OUTPUTS = 6


@dataclass(frozen=True)
class _Cell:
    value: ResultValue
    exact: Any  # for the calculator


def what_if(
    working: LiveSteps,
    choices: Mapping[str, Sequence[str]],
    fixed: Sequence[Assignment],
    workspace: Workspace,
) -> ToolResult:
    """A row for each case. No input changes: the table is the only new result."""
    if len(choices) > 2:
        raise UsageError("A what-if table varies one input or two. Give the others one value.")
    if (cases := prod(map(len, choices.values()))) > _MOST_CASES:
        raise UsageError(f"That makes {cases:,} cases, and a table has at most {_MOST_CASES}.")
    before = workspace.calculator
    rows: list[dict[str, _Cell]] = []
    doubts: dict[str, Doubt] = {}
    for case in product(*choices.values()):
        tried = [Assignment(*pair) for pair in zip(choices, case, strict=True)]
        plan = working.plan([*tried, *fixed])
        try:
            done = plan.run(workspace)
            row = {one.target: _tried(one, working.named.get(one.target), before) for one in tried}
            outputs = _outputs(plan, done, working)
            for formula in outputs:
                for column, cell in _cells(formula, workspace.calculator):
                    row[unused(column, row)] = cell
        except LlmcalcError as error:
            raise LlmcalcError(f"With {' and '.join(map(str, tried))}: {error}") from None
        finally:
            workspace.go_back_to(before)
        rows.append(row)
        own = [doubt for formula in done for doubt in formula.doubts]
        doubts |= {doubt.text: doubt for doubt in (*own, *plan.doubts(done))}
    names = " or ".join(choices)
    if len(rows[0]) == len(choices):
        raise LlmcalcError(f"No single value depends on {names}, so there is nothing to compare.")
    if any(row.keys() != rows[0].keys() for row in rows):
        raise LlmcalcError(f"A query's number of rows depends on {names}. Set one value at a time.")
    result = _table(rows, len(choices), before)
    assert result.table
    return replace(
        result, doubts=(*(replace(d, result=result.table.name) for d in doubts.values()),)
    )


def _tried(given: Assignment, old: NamedResult | None, calculator: Calculator) -> _Cell:
    scratch = calculator.copy()
    value = period_value(old, given.value) if old else given.value
    result = scratch.evaluate(f"tried = {value}")  # only an assignment takes text
    return _Cell(replace(values_of(result)[0], text=given.value), scratch.lookup(result.name))


def _outputs(plan: Plan, done: Sequence[NamedResult], working: LiveSteps) -> list[NamedResult]:
    """The steps worth a column. If there are many, those that no other step reads come first."""
    graph = working.graph
    answers = set(map(graph.current, graph.answers))
    read = {name for formula in plan.steps for name in formula.reads.values()}
    found = [
        formula
        for formula in done
        if not formula.is_edited and _has_one_row(formula)
        if formula.variable or formula.name in answers or formula.name not in read
    ]
    best = {f.name for f in sorted(found, key=lambda f: f.name not in read)[-_MOST_OUTPUTS:]}
    return [formula for formula in found if formula.name in best]


def _has_one_row(formula: NamedResult) -> bool:
    if not formula.has_result_name or formula.parameters:
        return False
    return formula.table.row_count == 1 if formula.table else not formula.is_list


def _cells(formula: NamedResult, calculator: Calculator) -> Iterator[tuple[str, _Cell]]:
    """A value rests on the step that it stands in for, as the case's own results are not kept."""
    held = calculator.lookup(formula.result_name)
    if not isinstance(held, Columns):
        value = replace(formula.values[0], inputs=(formula.name,), literals=())
        yield formula.label, _Cell(value, held)
        return
    values = {value.column: value for value in formula.values}
    for column, cells in held.columns.items():
        value = replace(values.get(column, ResultValue("", "NULL")), inputs=(formula.name,))
        yield column, _Cell(replace(value, literals=()), cells[0])


def _table(rows: list[dict[str, _Cell]], varied: int, calculator: Calculator) -> ToolResult:
    columns = tuple(rows[0])
    kinds = {column: cell.value.kind for column, cell in rows[0].items()}
    exact = all(cell.value.exact for row in rows for cell in row.values())
    held = Columns({column: [row[column].exact for row in rows] for column in columns}, True, kinds)
    name = calculator.bind(held, exact=exact)
    values = []
    for number, row in enumerate(rows, 1):
        tried = [cell.value for cell in list(row.values())[:varied]]
        for column, cell in row.items():
            reference = f"{name}.{column}" if column.isidentifier() else f'{name}["{column}"]'
            values.append(
                replace(
                    cell.value,
                    name=f"{reference}[{number}]",
                    expression=f"what if {' and '.join(value.text for value in tried)}",
                    variable=None,
                    variables=(),
                    literals=tuple(literal for value in tried for literal in value.literals),
                    percents=tuple(literal for value in tried for literal in value.percents),
                    result=name,
                    column=column,
                    row=number,
                )
            )
    texts = tuple(tuple(cell.value.text for cell in row.values()) for row in rows)
    lines = [f"{name}: a what-if table. No input was changed.", *map(" | ".join, (columns, *texts))]
    table = Table(name, columns, texts, len(rows), varied=varied)
    return ToolResult("\n".join(lines), values=tuple(values), table=table)
