"""The `define` tool, and what a model is told about the stored definitions."""

from llmcalc.config.definitions import name_of
from llmcalc.core.definitions import DefinedName, Definition
from llmcalc.core.errors import LlmcalcError
from llmcalc.core.results import ResultValue
from llmcalc.core.text import printable
from llmcalc.core.transcript import ColumnShape, Note, TableShape, ToolResult
from llmcalc.events import Notice
from llmcalc.tables.coverage import coverage, examples
from llmcalc.tools.builtin.query import row_line
from llmcalc.tools.tool import Tool
from llmcalc.tools.workspace import Workspace

_SHOWN_LABELS = 60
_SHOWN_TABLES = 3
_HOW_TO_USE = (
    "The user has defined these words. When a question uses one, write its name in SQL as you "
    "would a column's, and never work it out another way."
)
_USES = {
    "column": "a column",
    "condition": "a condition: WHERE {}",
    "measure": "already aggregated: SELECT {}, with any GROUP BY",
    "category": "a text column, NULL where no rule matches",
}


def define_tool(workspace: Workspace) -> Tool:
    def define(word: str, sql: str) -> ToolResult:
        """Save what a word means in the tables, for later chats. Only when the user asks for it.
        sql is one expression: total - tax, payee ILIKE 'oak%' or sum(profit) / sum(sales)."""
        if not workspace.tables:
            raise LlmcalcError("Not saved: no table is loaded to try it on.")
        database = workspace.database
        checked = database.glossary.checked(f"{name_of(word)} = {sql}", may_read_files=False)
        new = checked.definition
        if workspace.confirm is None:
            raise LlmcalcError(f"Not saved: nobody can confirm it here. Type /define {new}")
        # The rows are for the user alone, since the model may not be allowed to see cells.
        lines = [f"Proposed: {new}"]
        for meaning in checked.applied[:_SHOWN_TABLES]:
            shown = examples(database, meaning, checked.needed)
            lines += [meaning.reading, coverage(database, meaning, checked.needed)]
            if meaning.kind != "measure" and shown.rows:
                lines += [f"  {row_line(row, 40)}" for row in (shown.columns, *shown.rows)]
        if checked.replaces:
            lines.append(f"It replaces {checked.replaces}")
        for line in filter(None, lines):
            workspace.emit(Notice(line))
        if not workspace.confirm(f"Store this definition of {new.name}?"):
            raise LlmcalcError("Not saved: the user declined.")
        database.glossary.store(new)
        workspace.pending_notes.append(definitions_note(workspace))
        return ToolResult(f"Saved the definition of {new.name}.")

    return Tool.from_function(define, workspace)


def definitions_note(workspace: Workspace) -> Note:
    """Those that apply to the loaded tables. Its text is empty if there is nothing to tell."""
    glossary = workspace.database.glossary
    known = glossary.all()
    by_table: dict[str, list[DefinedName]] = {}
    by_name: dict[str, list[DefinedName]] = {}
    for meaning in glossary.applied(known):
        by_table.setdefault(meaning.table, []).append(meaning)
        by_name.setdefault(meaning.name, []).append(meaning)
    lines = [_described(known.named[name], meanings) for name, meanings in by_name.items()]
    values = tuple(
        ResultValue(n, text, expression="your definition")
        for n, text in zip(by_name, lines, strict=True)
    )
    if lines:
        lines.insert(0, _HOW_TO_USE)
    if known.fiscal_year_start != 1:
        lines.append("For the user's fiscal year, SQL has fiscal_year(date), fiscal_quarter(date).")
    shapes = tuple(
        TableShape(table, tuple(ColumnShape(m.name, m.type, m.labels, defined=m.kind) for m in own))
        for table, own in by_table.items()
    )
    return Note("definitions", printable("\n".join(lines)), tables=shapes, values=values)


def _described(definition: Definition, meanings: list[DefinedName]) -> str:
    kind, name = meanings[0].kind, definition.name
    tables = ", ".join(meaning.table for meaning in meanings[:_SHOWN_TABLES])
    if kind != "category":
        return f"- {definition} (in {tables}; {_USES[kind].format(name)})"
    labels = ", ".join(f"'{label}'" for label in definition.labels[:_SHOWN_LABELS])
    if len(definition.labels) > _SHOWN_LABELS:
        labels += " and more"
    return f"- {name} (in {tables}; {_USES[kind]}): one of {labels}"
