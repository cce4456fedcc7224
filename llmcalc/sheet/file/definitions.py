"""The definitions that a sheet carries, so that it runs the same on another machine."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from llmcalc.config import definitions as stored
from llmcalc.core.definitions import Definitions
from llmcalc.core.errors import LlmcalcError
from llmcalc.events import Notice
from llmcalc.sheet.file.syntax import LineError
from llmcalc.sheet.sheet import Sheet
from llmcalc.tools.workspace import Workspace

_FISCAL = re.compile(r"fiscal_year_start\s*=\s*(.*)")


def used_by(sheet: Sheet, workspace: Workspace) -> Definitions:
    sql = " ".join(step.text for step in sheet.steps if step.action == "query")
    if not sql:
        return Definitions()
    needed = workspace.database.glossary.all().needed_by(sql)
    tables = (step.table for step in sheet.steps if step.table)
    used = " ".join(text for table in tables for text in table.definitions)
    named = needed.needed_by(used).named  # a name may also be an alias, or a table's own column
    return replace(needed, named=named)


def lines_of(definitions: Definitions) -> Iterator[str]:
    if definitions.fiscal_year_start:
        yield f"fiscal_year_start = {definitions.fiscal_year_start}"
    for definition in definitions.named.values():
        yield from stored.lines_of(definition)


def with_paths(definitions: Definitions, moved: Callable[[str], str]) -> Definitions:
    named = {
        name: replace(one, rules_file=moved(one.rules_file)) if one.rules_file else one
        for name, one in definitions.named.items()
    }
    return replace(definitions, named=named)


def read_definitions(lines: Sequence[str], path: Path) -> Definitions:
    """`lines` has a line for each of the sheet's, which is empty outside the section."""
    rest, start = list(lines), None
    for place, line in enumerate(lines):
        if found := _FISCAL.fullmatch(line.strip()):
            if not (found[1].isdecimal() and 1 <= int(found[1]) <= 12):
                raise LineError(place + 1, "fiscal_year_start is a month's number, from 1 to 12")
            rest[place], start = "", int(found[1])
    return replace(stored.parse(rest, path), fiscal_year_start=start)


def carry(sheet: Sheet, folder: Path, workspace: Workspace, *, trusted: bool = False) -> None:
    """A file of rules is read afresh if it may be. Otherwise the sheet's copy serves."""
    if not sheet.definitions:
        return
    glossary, named = workspace.database.glossary, {}
    own, home = glossary.all().named, os.path.realpath(folder)
    for name, definition in sheet.definitions.named.items():
        file = definition.rules_file
        is_users = name in own and own[name].rules_file == file
        if file and (trusted or is_users or Path(os.path.realpath(file)).is_relative_to(home)):
            definition = stored.current(definition)
        elif file and not definition.rules:
            raise LlmcalcError(f"{file} is outside the sheet's folder. To read it, use --trust.")
        if name in own and (own[name].sql, own[name].rules) != (definition.sql, definition.rules):
            text = f"The sheet has its own definition of {name}, and uses that: {definition}"
            workspace.emit(Notice(text))
        named[name] = definition
    glossary.carry(replace(sheet.definitions, named=named))
