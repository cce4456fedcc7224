"""Reads the text of a sheet. Nothing is opened or computed here."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from llmcalc.calc import CalcError, Calculator
from llmcalc.calc.constants import is_result_name
from llmcalc.calc.errors import suggestion
from llmcalc.core.results import NamedResult
from llmcalc.sheet.file import syntax
from llmcalc.sheet.file.definitions import read_definitions
from llmcalc.sheet.file.linking import linked
from llmcalc.sheet.file.syntax import LineError
from llmcalc.sheet.periods.setting import as_read
from llmcalc.sheet.sheet import Sheet, SheetSource
from llmcalc.tables.model import READING_DEFAULTS
from llmcalc.tools.names import split_assignment

_HEADER = re.compile(r"llmcalc\s+sheet\s+(\S+)", re.IGNORECASE)
_SECTION = re.compile(r"\[\s*([a-z]+)\s*\]", re.IGNORECASE)
_CALL = re.compile(r"(plot|extract)\s*(\{.*)", re.DOTALL)
_PAIR = re.compile(r"(\w+)\s*=\s*(.*)")
_PROVABLE = ("date_order", "decimal_mark")
_SIGNS = "-−+*/×÷^"
_OPERATOR = re.compile(rf"[{_SIGNS}]\s")  # a line that starts so goes on from the one above
_OPTION = re.compile(r"(\w+)\s+=\s+(.*)")  # with spaces, unlike the folder year=2024


@dataclass
class _Item:
    """A line, and the lines indented under it."""

    number: int
    indent: int
    lines: list[str]
    section: str
    comments: list[str] = field(default_factory=list)


def read_sheet(text: str, path: Path) -> Sheet:
    """A file of rules is found from the sheet's `path`."""
    rows, defining = _apart(syntax.LINE_END.split(text))
    items = list(_items(rows))
    sources: dict[str, SheetSource] = {}
    for source in (_source(item) for item in items if item.section == syntax.SOURCES):
        if first := sources.get(source.name):
            message = f"the source {source.name} is on line {first.line_number} already"
            raise LineError(source.line_number, message)
        sources[source.name] = source
    lines = [item for item in items if item.section != syntax.SOURCES]
    names = {parts.name for item in lines if (parts := split_assignment(item.lines[0]))}
    formulas = [_formula(item, names) for item in lines]
    sheet = linked(tuple(sources.values()), formulas)
    return replace(sheet, definitions=read_definitions(defining, path)) if any(defining) else sheet


def _apart(rows: list[str]) -> tuple[list[str], list[str]]:
    """The rows without the definitions, and those alone. Each keeps its place."""
    others, defining, section = [], [], ""
    for row in rows:
        heading = _SECTION.fullmatch(row.lstrip("\ufeff").strip())
        section = f"[{heading[1].lower()}]" if heading else section
        is_defining = section == syntax.DEFINITIONS and not heading
        others.append("" if is_defining else row)
        defining.append(row if is_defining else "")
    return others, defining


def _items(rows: list[str]) -> Iterator[_Item]:
    section, comments, blanks = "", list[str](), 0
    item: _Item | None = None
    for number, line in enumerate(rows, 1):
        line = line.lstrip("\ufeff")
        bare = line.strip()
        indent = len(line) - len(line.lstrip())
        if not bare:
            blanks += 1
            continue
        if bare.startswith("#"):
            comments.append(bare[1:].removeprefix(" "))
        elif item and (_OPERATOR.match(bare) or (indent > item.indent and _goes_on(item, bare))):
            kept = line[min(indent, item.indent + len(syntax.INDENT)) :]
            item.lines += [*[""] * blanks, kept]
        else:
            if item:
                yield item
            item = None
            if heading := _heading(bare, number):
                section = heading
            elif not _is_header(bare, number):
                item, comments = _Item(number, indent, [line.lstrip()], section, comments), []
        blanks = 0
    if item:
        yield item


def _goes_on(item: _Item, line: str) -> bool:
    """An indented line belongs to the one above, unless each is a whole calculation."""
    parts = split_assignment(item.lines[0])
    body = "\n".join([parts.body if parts else item.lines[0], *item.lines[1:]])
    is_open = sum(map(body.count, "([{")) > sum(map(body.count, ")]}"))
    is_open = (
        is_open
        or line[0] in _SIGNS
        or item.lines[-1].partition(" #")[0].rstrip().endswith(tuple(_SIGNS))
    )
    return item.section == syntax.SOURCES or is_open or not body or _is_query(body + " ")


def _is_query(body: str) -> bool:
    return body.lstrip().startswith(syntax.SQL_MARK) or bool(
        syntax.QUERY_START.match(body.lstrip())
    )


def _heading(line: str, number: int) -> str:
    if not (found := _SECTION.fullmatch(line)):
        return ""
    if (heading := f"[{found[1].lower()}]") not in syntax.SECTIONS:
        hint = suggestion(heading, syntax.SECTIONS) or f"; use {', '.join(syntax.SECTIONS)}"
        raise LineError(number, f"there is no section {line}{hint}")
    return heading


def _is_header(line: str, number: int) -> bool:
    found = _HEADER.fullmatch(line)
    if found and found[1] != str(syntax.VERSION):
        message = f"this sheet is of version {found[1]}, and this llmcalc reads {syntax.VERSION}"
        raise LineError(number, f"{message}. Update llmcalc to run it.")
    return bool(found)


def _source(item: _Item) -> SheetSource:
    if not (pair := _PAIR.fullmatch(item.lines[0].strip())) or not pair[2]:
        raise LineError(item.number, "write a source as NAME = FILE, such as sales = sales.csv")
    places, options, usual = [str(_plain(pair[2]))], {}, {}
    for number, line in enumerate(item.lines[1:], item.number + 1):
        if not (option := _OPTION.fullmatch(line.strip())):
            places += [str(_plain(line.strip()))] if line else []
        elif (name := option[1].removeprefix(syntax.USUAL)) != option[1] and name in _PROVABLE:
            usual[name] = _option(name, option[2], number)
        else:
            options[option[1]] = _option(option[1], option[2], number)
    comment = "\n".join(item.comments)
    return SheetSource(pair[1], "\n".join(places), options, comment, item.number, usual)


def _option(name: str, text: str, number: int) -> Any:
    from llmcalc.config.settings import Settings

    if name not in READING_DEFAULTS:
        hint = suggestion(name, READING_DEFAULTS) or f"; there are {', '.join(READING_DEFAULTS)}"
        raise LineError(number, f"a source has no option {name}{hint}")
    try:
        return getattr(Settings.model_validate({name: _plain(text)}), name)
    except ValueError:
        raise LineError(number, f"{name} cannot be {text}") from None


def _plain(text: str) -> str:
    """Text may stand in double quotes, with JSON's escapes."""
    text = text if text.endswith('"') else re.sub(r"\s+#\s.*", "", text)
    try:
        return str(json.loads(text)) if text.startswith('"') else text
    except ValueError:  # as in "C:\data"
        return text.strip('"')


def _formula(item: _Item, names: set[str]) -> NamedResult:
    text = "\n".join(item.lines).strip()
    marks = (syntax.WARNING, syntax.EXPECT)
    remarks = [line for line in item.comments if not line.startswith(marks)]
    warnings, expectations = (
        tuple(line.removeprefix(mark) for line in item.comments if line.startswith(mark))
        for mark in marks
    )
    blank = NamedResult(
        "",
        "calculate",
        text,
        comment="\n".join(remarks).strip("\n"),
        warnings=warnings,
        expectations=expectations,
        line_number=item.number,
    )
    if call := _CALL.fullmatch(text):
        arguments = _arguments(call[2], item.number)
        return replace(blank, action="plot" if call[1] == "plot" else "extract", text=arguments)
    if not (parts := split_assignment(text)):
        rate = _rate_stated_by(text)
        formula = replace(blank, variable=rate, states_rate=bool(rate))
    elif is_result_name(parts.name.lower()):
        raise LineError(item.number, f"{parts.name} is kept for a chat's results; use another name")
    else:
        body = as_read(parts.name, parts.body)
        formula = replace(blank, variable=parts.name, parameters=parts.parameters, text=body)
    body = formula.text
    if _is_query(body) and body.split()[0] not in names:
        return replace(formula, action="query", text=body.removeprefix(syntax.SQL_MARK).strip())
    lines = (line.partition(" #")[0].strip() for line in body.split("\n"))
    return replace(formula, text=" ".join(lines)) if "\n" in body else formula


def _rate_stated_by(text: str) -> str | None:
    try:
        return Calculator().parse(text).variable if "=" in text else None
    except CalcError:
        return None


def _arguments(text: str, number: int) -> str:
    try:
        return json.dumps(json.loads(text), ensure_ascii=False)
    except (ValueError, RecursionError) as error:
        raise LineError(number, f"what follows the first word is not JSON: {error}") from None
