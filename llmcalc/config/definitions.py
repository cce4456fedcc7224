"""The stored definitions: a text file with one on each line, as it was typed.

A category is followed by an indented copy of its rules, which serves where their file is missing.
A write changes one definition and leaves the rest as it was, comments too.
"""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from llmcalc.config import paths
from llmcalc.config.rules import cells_of, line_of, read_rules
from llmcalc.config.text_files import TextFormat
from llmcalc.core.definitions import Definition, Definitions
from llmcalc.core.errors import LlmcalcError

_FORMAT = TextFormat(
    1,
    "# llmcalc definitions, version {}. One a line; edit freely.",
    re.compile(r"^# llmcalc definitions, version (\d{1,9})", re.MULTILINE),
)
_INDENT = "    "
_TYPED = re.compile(r"\s*(?P<name>[^\W\d][\w ]*?)\s*=(?!=)\s*(?P<sql>.*?)[\s;]*", re.DOTALL)
_BY_RULES = re.compile(
    r"""(?P<sql>(?:[^'"]|'[^']*'|"[^"]*")+?)(?<!\border)(?<!\bgroup)(?<!\bpartition)"""
    r"\s+by\s+(?P<file>.+)",
    re.IGNORECASE,
)
_SPACING = re.compile(r"""('[^'\n]*'|"[^"\n]*")|(?:\s|--[^\n]*)+""")


def is_typed_in_sql(text: str) -> bool:
    """Whether it starts `name =`. Anything else is a definition in words."""
    return bool(_TYPED.fullmatch(text))


def name_of(words: str) -> str:
    return "_".join(words.lower().split())


def typed(text: str, folder: Path) -> Definition:
    """A definition without its rules. `folder` is where a relative path starts."""
    found = _TYPED.fullmatch(text)
    if not (found and found["sql"]):
        raise LlmcalcError("a definition is a name, = and SQL, as in net = total - tax")
    name, sql = name_of(found["name"]), _SPACING.sub(lambda s: s[1] or " ", found["sql"]).strip()
    if not sql.isprintable():
        raise LlmcalcError(f"the definition of {name} holds an invisible character")
    if by := _BY_RULES.fullmatch(sql):
        file = folder / Path(by["file"].strip("'\"")).expanduser()
        return Definition(name, by["sql"], os.path.abspath(file))
    return Definition(name, sql)


def with_rules(definition: Definition) -> Definition:
    """With the rules as their file has them now."""
    if not definition.rules_file:
        return definition
    rules = read_rules(Path(definition.rules_file), definition.name, definition.sql)
    return replace(definition, rules=rules)


def current(definition: Definition) -> Definition:
    """Like `with_rules`, but the copy stands in for a missing file, and a bad one fails on use."""
    if definition.rules and not os.path.exists(definition.rules_file):
        return definition
    try:
        return with_rules(definition)
    except LlmcalcError as error:
        return replace(definition, fault=str(error))


def stored() -> Definitions:
    named, path = {}, paths.definitions_file()
    for copy, _ in _entries(_FORMAT.read(path), path):
        named[copy.name] = now = current(copy)
        if now.rules != copy.rules:  # or old rules would come back if their file were moved
            with suppress(LlmcalcError):
                store(now)
    return Definitions(named)


def store(definition: Definition) -> None:
    path = paths.definitions_file()
    with _FORMAT.editing(path) as rows:
        places = [span for old, span in _entries(rows, path) if old.name == definition.name]
        rows[places[0] if places else slice(len(rows), None)] = lines_of(definition)


def forget(name: str) -> None:
    path = paths.definitions_file()
    with _FORMAT.editing(path) as rows:
        for definition, span in _entries(rows, path):
            if definition.name == name:
                del rows[span]


def lines_of(definition: Definition) -> list[str]:
    return [str(definition), *(_INDENT + line_of(rule) for rule in definition.rules)]


def parse(lines: Iterable[str], path: Path) -> Definitions:
    """The definitions in these lines of the file at `path`, with their copies of the rules."""
    return Definitions({found.name: found for found, _ in _entries(list(lines), path)})


def _entries(rows: list[str], path: Path) -> list[tuple[Definition, slice]]:
    """Each definition, and the rows that it takes."""
    entries: dict[str, tuple[Definition, slice]] = {}
    place = 0
    while place < len(rows):
        row, start, place = rows[place].strip(), place, place + 1
        if not row or row.startswith("#"):
            continue
        try:
            definition = typed(row, path.parent)
            if definition.name in entries:
                raise LlmcalcError(f"{definition.name} is defined twice")
            if definition.rules_file:
                definition = replace(definition, rules=tuple(_copied_rules(rows, place)))
        except LlmcalcError as error:
            raise LlmcalcError(f"{path}, line {start + 1}: {error}") from None
        place += len(definition.rules)
        entries[definition.name] = definition, slice(start, place)
    return list(entries.values())


def _copied_rules(rows: list[str], start: int) -> Iterator[tuple[str, str]]:
    for row in rows[start:]:
        if not (row[:1].isspace() and row.strip()):
            return
        cells = cells_of(row.strip())
        if len(cells) != 2 or not all(cells):
            raise LlmcalcError("each rule below it needs one pattern and one label")
        yield cells[0], cells[1]
