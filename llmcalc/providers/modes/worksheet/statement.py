"""The answer that the user reads. The program writes it from the results, so none is miscopied."""

import re

from llmcalc.core.amounts import readable
from llmcalc.core.results import ResultValue, Table
from llmcalc.core.transcript import ToolResult


def statement(result: ToolResult) -> str:
    if result.table:
        return _table(result.table)
    if result.chart:
        return f"Drew {result.chart.title}."
    values = [value for value in result.values if value.is_result]
    if not values:
        return result.text
    # A question may ask for several things, and those are what no later line builds on.
    used = {name for value in values for name in value.inputs}
    ends = [v for v in values[:-1] if v.name not in used and (v.inputs or len(v.literals) > 1)]
    last_of_each = {value.variable or value.name: value for value in [*ends, values[-1]]}
    return "\n".join(map(stated, last_of_each.values()))


def stated(value: ResultValue) -> str:
    """Under the name that the model gave it, unless a digit in that could pass for a figure."""
    name = (value.variable or "").replace("_", " ").strip()
    label = name if len(name) > 2 and not re.search(r"\d", name) else "answer"
    return f"{label[0].upper()}{label[1:]}: {readable(value)}"


def _table(table: Table) -> str:
    if table.row_count <= 1 and all(cell is None for row in table.rows for cell in row):
        return "No rows match, or the value is empty." if table.row_count else "No rows match."
    rows = [[" ".join((cell or "").split()) for cell in row] for row in table.rows]
    if table.row_count == len(table.columns) == 1:
        return f"Answer: {rows[0][0]}"
    lines = [
        "| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |"
        for row in (table.columns, ["---"] * len(table.columns), *rows)
    ]
    if table.row_count > len(rows):
        lines.append(f"\nThese are the first of {table.row_count:,} rows.")
    return "\n".join(lines)
