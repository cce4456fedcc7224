"""A table as a small model sees it: its columns, and none of its values, which it would copy."""

import re
from collections.abc import Sequence
from dataclasses import replace

from llmcalc.core.transcript import ColumnRole, ColumnShape, NamedCell, Note, TableShape
from llmcalc.providers.modes.worksheet.grammar.conditions import cell_test
from llmcalc.tables.named import stems
from llmcalc.tables.names import literal

_COLUMNS_SHOWN = 60
_TYPES = {"VARCHAR": "text", "BIGINT": "int", "INTEGER": "int", "DECIMAL": "number"}
_DEFINED_ROLES: dict[str, ColumnRole] = {"VARCHAR": "label", "BOOLEAN": "flag", "DATE": "date"}
_TEXT = r"'((?:[^']|'')*)'"
_TEST = re.compile(rf"(?i)(?<![\w.])(\w+) ?(=|<>|!=|(?:NOT )?I?LIKE) ?{_TEXT}")
_FILTER_INSIDE = re.compile(r"(?i)(\w\([^()]+) (FILTER \((?:[^()]|\([^()]*\))+\))\)")  # misplaced
_LIST = re.compile(rf"(?i)(\w+) (?:NOT )?IN \((?:{_TEXT}(?:, ?)?)+\)")


def tables_in(notes: Sequence[Note]) -> list[TableShape]:
    """Each table as it was last described, with the user's defined words as further columns."""
    tables = {t.name: t for note in notes if note.topic != "definitions" for t in note.tables}
    for note in [note for note in notes if note.topic == "definitions"][-1:]:
        for defined in (table for table in note.tables if table.name in tables):
            words = (replace(c, role=_DEFINED_ROLES.get(c.type, "number")) for c in defined.columns)
            tables[defined.name] = replace(defined, columns=(*tables[defined.name].columns, *words))
    return list(tables.values())


def table_line(table: TableShape, *, with_types: bool = False) -> str:
    columns = (_column(column, with_types) for column in table.columns[:_COLUMNS_SHOWN])
    return f"Table {table.name}: {', '.join(columns)}"


def cells_line(cells: Sequence[NamedCell]) -> str:
    return f"Cells: {', '.join(map(cell_test, _by_place(cells)))}"


def respelled(sql: str, tables: Sequence[TableShape], cells: Sequence[NamedCell]) -> str:
    """The model decides what to filter on, in the question's words. This supplies the file's."""
    categories = {c.name: c.categories for table in tables for c in table.columns}

    def named(column: str, typed: str) -> list[NamedCell]:
        words = stems(typed)
        found = [
            own for own in _by_place(cells) if words in (stems(own[0].words), stems(own[0].value))
        ]
        in_column = [own for own in found if own[0].column == column]
        return in_column[0] if in_column else found[0] if len(found) == 1 else []

    def category(column: str, typed: str) -> str:
        """'Sunday' is 'Sun', and 'F' is 'Female'."""
        wanted, values = typed.strip("%").lower(), categories.get(column, ())
        same = [value for value in values if stems(value) == stems(wanted)]
        alike = [v for v in values if v.lower().startswith(wanted) or wanted.startswith(v.lower())]
        return literal((same or alike)[0]) if len(same or alike) == 1 else f"'{typed}'"

    def test(found: re.Match[str]) -> str:
        column, operator, typed = found.groups()
        if own := named(column, typed):
            is_negative = operator.upper().startswith(("<", "!", "NOT"))
            return f"NOT {cell_test(own)}" if is_negative else cell_test(own)
        return found[0] if "%" in typed else f"{column} {operator} {category(column, typed)}"

    def listed(found: re.Match[str]) -> str:
        def item(text: re.Match[str]) -> str:
            own = named(found[1], text[1])
            return literal(own[0].value) if len(own) == 1 else category(found[1], text[1])

        return re.sub(_TEXT, item, found[0])

    sql = _FILTER_INSIDE.sub(r"\1) \2", sql)
    flows = (column for table in tables for column in table.columns if column.role == "flow")
    for name, meaning in (pair for column in flows for pair in _unsigned(column).items()):
        sql = re.sub(rf"(?i)(?<!AS )\b(?:\w+\.)?{re.escape(name)}\b", meaning, sql)
    return _LIST.sub(listed, _TEST.sub(test, sql))


def _unsigned(flow: ColumnShape) -> dict[str, str]:
    """A small model gets signs wrong, so it is shown money in and out as two columns."""
    name = flow.name
    return {
        f"{name}_spent": f"CASE WHEN {name} < 0 THEN -{name} END",
        f"{name}_received": f"CASE WHEN {name} > 0 THEN {name} END",
    }


def _by_place(cells: Sequence[NamedCell]) -> list[list[NamedCell]]:
    places: dict[tuple[str, str], list[NamedCell]] = {}
    for cell in dict.fromkeys(replace(cell, table="") for cell in cells):
        places.setdefault((cell.words or cell.value, cell.column), []).append(cell)
    return list(places.values())


def _column(column: ColumnShape, with_type: bool) -> str:
    if column.defined == "measure":
        return f"{column.name} (select it as it is)"
    if column.role == "flow":
        return ", ".join(_unsigned(column))
    if column.role == "flag":
        values = map(literal, column.categories) if column.categories else ("true", "false")
        return f"{column.name} ({'/'.join(values)})"
    if with_type:
        return f"{column.name} {_TYPES.get(column.type, column.type.lower())}"
    is_date = column.role == "date" and "date" not in column.name
    return f"{column.name} (date)" if is_date else column.name
