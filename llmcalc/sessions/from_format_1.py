"""Reads the records of format 1 as format 2.

Format 1 kept some facts only inside names and text. They are recovered here, once, so that
nothing else has to parse them.
"""

import re
from contextlib import suppress
from dataclasses import replace
from datetime import date
from typing import Any

from llmcalc.calc import CalcError
from llmcalc.calc.provenance import free_names, kind_of_tree, typed_reducer
from llmcalc.calc.syntax.parser import parse
from llmcalc.calc.syntax.tree import Node
from llmcalc.core.kinds import Kind
from llmcalc.core.records import Record
from llmcalc.core.results import ResultValue
from llmcalc.core.transcript import (
    ColumnShape,
    Failure,
    Note,
    Step,
    TableShape,
    ToolCall,
    ToolResult,
)

_NAME = re.compile(
    r'(?P<result>r\d+)(?:(?:\.(?P<plain>.+)|\["(?P<quoted>.*)"\])?\[(?P<row>\d+)\]|\.row_count)?',
    re.DOTALL,
)
_CALCULATED = re.compile(r"^error: (?P<message>.*)\n(?P<pointer>.*\n *\^+)|^r\d+ [=≈]", re.M)
_QUOTED = r"'(?:[^']|'')*'"
_COLUMN = re.compile(rf"(\w+) ([A-Z]+)(?: \(({_QUOTED}(?:, {_QUOTED})*)\))?")


class FromFormat1:
    """Give it each record in order, with the fields that it was read from."""

    def __init__(self) -> None:
        self._tables: set[str] = set()
        self._sources: dict[str, str] = {}  # the tables of each path or URL
        self._named: dict[str, ResultValue] = {}  # by result name and by variable

    def upgrade(self, record: Record, fields: dict[str, Any]) -> Record:
        if isinstance(record, Note) and record.topic == "tables":
            if record.file:
                self._tables.update(record.file.tables)
            if record.file and record.file.source != "-":
                self._sources[record.file.source] = ", ".join(record.file.tables) or "a file"
            return replace(record, tables=_shapes(str(fields.get("brief", ""))))
        if isinstance(record, Note) and record.topic == "notice":
            text = record.text  # it may name a file's folder, which a model must not be sent
            for source in sorted(self._sources, key=len, reverse=True):
                text = text.replace(source, self._sources[source])
            return replace(record, text=text)
        if not isinstance(record, Step):
            return record
        by_user = not record.reply.model
        results = (replace(self._result(*pair), by_user=by_user) for pair in record.exchanges)
        return Step(replace(record.reply, by_user=by_user), tuple(results))

    def _result(self, call: ToolCall, result: ToolResult) -> ToolResult:
        values = [_placed(value) for value in result.values]
        if call.name == "calculate":
            values = [self._calculated(v, earlier) for v, earlier in _with_previous(values)]
            return replace(result, values=tuple(values), failures=_failures(result.text))
        values = [replace(v, floating=not v.exact, complete=_is_whole(v, values)) for v in values]
        if not (table := result.table):
            return replace(result, values=tuple(values))
        sql = values[0].expression if values else ""
        words = set(re.findall(r"\w+", sql.lower()))
        tables = tuple(sorted(words & self._tables))
        table = replace(
            table,
            sql=sql,
            tables=tables,
            inputs=values[0].inputs if values else (),
            texts=tuple(map(_unquoted, re.findall(_QUOTED, sql))),
        )
        return replace(result, values=tuple(replace(v, tables=tables) for v in values), table=table)

    def _calculated(self, value: ResultValue, previous: ResultValue | None) -> ResultValue:
        if previous and previous.result == value.result:
            first = self._named[value.result]
            return replace(value, part=value.row is None, kind=first.kind, percents=first.percents)
        with suppress(CalcError, RecursionError):
            statement = parse(value.expression, {*self._named, *value.inputs}, date.today())
            value = replace(
                value,
                kind=self._kind(value, statement.tree),
                percents=tuple(value.literals[place] for place in statement.percents),
                reducer=value.literals[-1] if typed_reducer(statement.tree) is not None else None,
                variables=tuple(
                    (name, self._named[name].result)
                    for name in dict.fromkeys(free_names(statement.tree, (), ""))
                    if name in self._named and self._named[name].variable == name
                ),
            )
        self._named |= dict.fromkeys((value.result, "ans", value.variable or "ans"), value)
        return value

    def _kind(self, value: ResultValue, tree: Node) -> Kind:
        def named(name: str, column: str | None) -> Kind:
            return self._named[name].kind if name in self._named else Kind.UNKNOWN

        if value.unit:
            return Kind.QUANTITY
        return Kind.RATIO if value.text.endswith("%") else kind_of_tree(tree, named)


def _with_previous(values: list[ResultValue]) -> list[tuple[ResultValue, ResultValue | None]]:
    return list(zip(values, [None, *values], strict=False))


def _placed(value: ResultValue) -> ResultValue:
    if not (name := _NAME.fullmatch(value.name)):
        return value
    is_date = bool(re.match(r"\d{4}-\d\d-\d\d", value.number or ""))
    is_count = value.name.endswith(".row_count")
    return replace(
        value,
        result=name["result"],
        column=name["plain"] or name["quoted"],
        row=int(name["row"]) if name["row"] else None,
        kind=Kind.DATE if is_date else Kind.COUNT if is_count else Kind.UNKNOWN,
    )


def _is_whole(value: ResultValue, values: list[ResultValue]) -> bool:
    """A list that was cut short has a caption, and a table's caption counts its rows."""
    caption = re.fullmatch(r"a table of (\d+) rows|… (\d+) in all", value.text)
    if not (caption and value.name == value.result):
        return True
    rows = max((v.row or 0 for v in values if v.result == value.result), default=0)
    return rows == int(caption[1] or caption[2])


def _failures(text: str) -> tuple[Failure, ...]:
    return tuple(
        Failure(line["message"], line["pointer"], place)
        for place, line in enumerate(_CALCULATED.finditer(text))
        if line["pointer"]
    )


def _shapes(brief: str) -> tuple[TableShape, ...]:
    return tuple(
        TableShape(
            name,
            tuple(
                ColumnShape(column, kind, tuple(map(_unquoted, re.findall(_QUOTED, listed))))
                for column, kind, listed in _COLUMN.findall(columns)
            ),
        )
        for name, columns in re.findall(r"(?m)^Table (\w+): (.*)", brief)
    )


def _unquoted(text: str) -> str:
    return text[1:-1].replace("''", "'")
