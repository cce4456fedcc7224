"""The `query` tool: read-only SQL over the loaded tables."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date

from llmcalc.calc import Columns
from llmcalc.core.doubts import Doubt
from llmcalc.core.graph import Graph
from llmcalc.core.kinds import Kind
from llmcalc.core.results import ResultValue, Table
from llmcalc.core.text import printable
from llmcalc.core.transcript import ToolResult
from llmcalc.events import Notice
from llmcalc.tables import Cell, QueryResult, cell_number, cell_text
from llmcalc.tables.coverage import unmatched
from llmcalc.tables.model import Origin, counted, shorten
from llmcalc.tools.builtin.query_names import bindings_for, results_named, with_inputs
from llmcalc.tools.builtin.query_question import in_context, is_gap
from llmcalc.tools.tool import Tool
from llmcalc.tools.workspace import Workspace

SHOWN_ROWS = 50
SHOWN_BYTES = 8000
_CELL_WIDTH = 200
_BOUND_ROWS = 10_000  # the calculator gets whole columns up to this length


def query_tool(workspace: Workspace) -> Tool:
    told: set[str] = set()

    def query(sql: str) -> ToolResult:
        """Run one read-only DuckDB SELECT on the loaded tables. Filter, count and add up in SQL:
        only 50 rows are shown. Sums and products are exact; / and avg are approximate (≈), so for
        an exact ratio select both parts and divide with calculate. A result is named like r3:
        calculate can use r3.total[1] or the column r3.total, and a query can select FROM r3.
        $name in SQL is a calculator variable or a one-value result."""
        name = f"r{workspace.calculator.next_number}"
        bindings = bindings_for(sql, workspace.calculator)
        read = results_named(bindings, workspace.calculator)
        graph = workspace.graph() if workspace.graph else Graph()
        question = in_context(workspace.question, graph)
        result = workspace.database.query(
            sql, _BOUND_ROWS, keep_as=name, question=question, bindings=bindings
        )
        for note in unmatched(workspace.database, result):
            if note not in told:
                told.add(note)
                workspace.emit(Notice(note))
        cells = {c: [row[place] for row in result.rows] for place, c in enumerate(result.columns)}
        kinds = {c: origin.kind for c, origin in zip(cells, result.lineage.origins, strict=True)}
        held = Columns(cells, len(result.rows) == result.row_count, kinds)
        gaps = [doubt for doubt in result.doubts if is_gap(doubt, question, graph)]
        shown = with_inputs(shown_result(name, result, gaps), bindings, read)
        workspace.calculator.bind(held, reads=shown.table.inputs if shown.table else ())
        return shown

    return Tool.from_function(query, workspace)


def shown_result(name: str, result: QueryResult, gaps: Sequence[Doubt] = ()) -> ToolResult:
    width, lines = _fitting(result)
    rows = [row[:width] for row in result.rows[: len(lines) - 1]]
    text = [_headline(name, result, len(rows), width), *(lines if rows else [])]
    table = Table(
        name,
        result.columns,
        tuple(tuple(map(cell_text, row)) for row in result.rows[:SHOWN_ROWS]),
        result.row_count,
        result.sql,
        tuple(sorted(result.lineage.tables)),
        tuple(sorted(result.lineage.results)),
        result.lineage.texts,
        tuple(sorted({column for origin in result.lineage.origins for column in origin.columns})),
        definitions=tuple(map(str, result.definitions)),
        reading=result.reading,
        gaps=tuple(replace(gap, result=name) for gap in gaps),
    )
    doubts = tuple(replace(doubt, result=name) for doubt in result.doubts if doubt not in gaps)
    values = tuple(_values(name, result, rows))
    return ToolResult("\n".join(text), values=values, table=table, doubts=doubts)


def _fitting(result: QueryResult) -> tuple[int, list[str]]:
    """How many columns the model gets, and the lines: their names, then whole rows."""
    width = len(result.columns)
    while width > 1 and any(
        len(row_line(row[:width]).encode()) > SHOWN_BYTES // 2
        for row in (result.columns, *result.rows[:1])
    ):
        width = width * 3 // 4
    lines, size = [], 0
    for row in (result.columns, *result.rows[:SHOWN_ROWS]):
        line = row_line(row[:width])
        size += len(line.encode()) + 1
        if size > SHOWN_BYTES:
            break
        lines.append(line)
    return width, lines


def row_line(row: Sequence[Cell], width: int = _CELL_WIDTH) -> str:
    return " | ".join(seen(cell, width) for cell in row)


def seen(cell: Cell, width: int = _CELL_WIDTH) -> str:
    """A cell as the model sees it: text is cut to one short line, and a number never is."""
    if isinstance(cell, str):
        return shorten(printable(cell), width).replace("|", "\\|")
    return cell_text(cell) or "NULL"


def _headline(name: str, result: QueryResult, shown: int, width: int) -> str:
    if not result.row_count:
        return f"{name}: no rows. Nothing matches this query."
    text = f"{name}: {counted(result.row_count, 'row')}"
    if _is_limited(result) and result.row_count > 1:
        text += " (set by LIMIT, so not a count of all that match)"
    if shown < result.row_count:
        text += f". The list is cut: only the first {shown} are shown. Use SQL for totals"
    if width < len(result.columns):
        text += f". Only {width} of its {len(result.columns)} columns are shown"
    if result.row_count == 1 and all(cell is None for cell in result.rows[0]):
        text += ". It is NULL, which is not zero: no row with a value matches"
    return text


def _is_limited(result: QueryResult) -> bool:
    return result.row_count in result.lineage.limits


def _values(name: str, result: QueryResult, rows: list[tuple[Cell, ...]]) -> Iterator[ResultValue]:
    lineage = result.lineage

    def value(reference: str, cell: Cell, origin: Origin) -> ResultValue:
        literals = () if origin.stored else lineage.literals
        if not origin.stored and isinstance(cell, int) and cell in lineage.limits and cell > 1:
            literals = (*literals, str(cell))  # a count of rows that LIMIT had cut
        return replace(
            cell_value(reference, cell, seen(cell), origin),
            expression=result.sql,
            literals=literals,
            inputs=tuple(sorted(lineage.results)),
            result=name,
        )

    labels = [tuple(seen(cell) for cell in row if isinstance(cell, str | date)) for row in rows]
    for place, cells in enumerate(zip(*rows, strict=True)):
        column = result.columns[place]
        reference = f"{name}.{column}" if column.isidentifier() else f'{name}["{column}"]'
        for row, cell in enumerate(cells, 1):
            if cell is not None:
                found = value(f"{reference}[{row}]", cell, lineage.origins[place])
                yield replace(found, column=column, row=row, labels=labels[row - 1])
    if not _is_limited(result):
        counting = Origin(Kind.COUNT, tables=lineage.tables)
        yield value(f"{name}.row_count", result.row_count, counting)


def cell_value(name: str, cell: Cell, text: str, origin: Origin) -> ResultValue:
    kind = Kind.UNKNOWN if isinstance(cell, str) or origin.kind is Kind.DATE else origin.kind
    return ResultValue(
        name,
        text,
        cell_number(cell),
        exact=not isinstance(cell, float),
        unit=origin.unit,
        kind=Kind.DATE if isinstance(cell, date) else kind,
        floating=isinstance(cell, float),
        tables=tuple(sorted(origin.tables)),
        columns=tuple(sorted(origin.columns)),
        stored=origin.stored,
    )
