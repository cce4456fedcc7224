"""The `query` tool: read-only SQL over the loaded tables."""

import re
from collections.abc import Iterator, Sequence

from llmcalc.calc import Columns
from llmcalc.core.text import printable
from llmcalc.core.transcript import ResultValue, Table, ToolResult
from llmcalc.events import Notice
from llmcalc.tables import Cell, QueryResult, cell_number, cell_text
from llmcalc.tables.model import counted, shorten
from llmcalc.tools.tool import Tool
from llmcalc.tools.workspace import Workspace

SHOWN_ROWS = 50
SHOWN_BYTES = 8000
_CELL_WIDTH = 200
_BOUND_ROWS = 10_000  # the calculator gets whole columns up to this length


def query_tool(workspace: Workspace) -> Tool:
    def query(sql: str) -> ToolResult:
        """Run one read-only DuckDB SELECT on the loaded tables. Filter, count and add up in SQL:
        only 50 rows are shown. Sums and products are exact; / and avg are approximate (≈), so for
        an exact ratio select both parts and divide with calculate. A result is named like r3:
        calculate can use r3.total[1] or the column r3.total, and a query can select FROM r3."""
        name = f"r{workspace.calculator.next_number}"
        result = workspace.database.query(sql, _BOUND_ROWS, keep_as=name)
        cells = {c: [row[place] for row in result.rows] for place, c in enumerate(result.columns)}
        workspace.calculator.bind(Columns(cells, complete=len(result.rows) == result.row_count))
        for warning in result.warnings:
            workspace.emit(Notice(str(warning)))
        return _shown(name, result, workspace.settings.share_samples)

    return Tool.from_function(query, workspace)


def _shown(name: str, result: QueryResult, quoting: bool) -> ToolResult:
    width, lines = _fitting(result)
    rows = [row[:width] for row in result.rows[: len(lines) - 1]]
    text = [_headline(name, result, len(rows), width), *(lines if rows else [])]
    text += [f"Warning: {warning.worded(quoting=quoting)}" for warning in result.warnings[:5]]
    table = Table(
        name,
        result.columns,
        tuple(tuple(map(cell_text, row)) for row in result.rows[:SHOWN_ROWS]),
        result.row_count,
    )
    return ToolResult("\n".join(text), values=tuple(_values(name, result, rows)), table=table)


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
    inputs = tuple(sorted(table for table in lineage.tables if re.fullmatch(r"r\d+", table)))

    def value(reference: str, cell: Cell, copied: bool = False) -> ResultValue:
        literals = () if copied else lineage.literals
        if not copied and isinstance(cell, int) and cell in lineage.limits and cell > 1:
            literals = (*literals, str(cell))  # a count of rows that LIMIT had cut
        return ResultValue(
            reference,
            seen(cell),
            cell_number(cell),
            exact=not isinstance(cell, float),
            expression=result.sql,
            literals=literals,
            inputs=inputs,
        )

    for place, cells in enumerate(zip(*rows, strict=True)):
        column = result.columns[place]
        reference = f"{name}.{column}" if column.isidentifier() else f'{name}["{column}"]'
        for number, cell in enumerate(cells, 1):
            if cell is not None:
                yield value(f"{reference}[{number}]", cell, place in lineage.copied)
    if not _is_limited(result):
        yield value(f"{name}.row_count", result.row_count)
