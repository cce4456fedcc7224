"""Writes a sheet as text. Reading that text and writing it again changes nothing."""

import json
import os
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path, PurePath

from llmcalc.core.results import NamedResult
from llmcalc.core.text import printable
from llmcalc.sheet.file import syntax
from llmcalc.sheet.file.definitions import lines_of, with_paths
from llmcalc.sheet.file.patterns import left_out, pattern_for
from llmcalc.sheet.sheet import Sheet, SheetSource

_NO_QUESTION = "Typed directly"
_USER_AND_PASSWORD = re.compile(r"(://[^/:@]*):[^/]*@")
_SECRET_FIELD = re.compile(
    r"([?&#][\w.-]*(?:key|token|secret|pass|pwd|sig|auth|credential|code|session)[\w.-]*=)[^&#]+",
    re.IGNORECASE,
)
_NEEDS_QUOTES = re.compile(r'^[\s"#\[]|\s$|\s=\s|[^\S ]')


def portable(sheet: Sheet, folder: Path) -> Sheet:
    """The sheet with its files' paths relative to `folder`, and no secret in any URL."""
    sources, warnings = [], list(sheet.warnings)
    for source in sheet.sources:
        location = source.location
        if os.path.isabs(location):
            paths = location.split("\n")
            if pattern := pattern_for(paths):
                paths = [pattern]
            elif others := left_out(paths):
                names = ", ".join(_relative(path, folder) for path in others)
                source = replace(source, comment=f"Without {names}")
            location = "\n".join(_relative(path, folder) for path in paths)
        elif location == "-":
            warnings.append(f"{source.name} came from standard input, so a run needs -f for it")
        elif not location.startswith("data:"):
            location = _SECRET_FIELD.sub(r"\1", _USER_AND_PASSWORD.sub(r"\1@", location))
            if location != source.location:
                warnings.append(
                    f"a password or key is left out of the address of {source.name}; "
                    f"give the whole address to a run: -f {source.name}=URL"
                )
        sources.append(replace(source, location=location))
    definitions = with_paths(sheet.definitions, lambda path: _relative(path, folder))
    return replace(sheet, sources=tuple(sources), warnings=tuple(warnings), definitions=definitions)


def sheet_text(sheet: Sheet) -> str:
    sections = {
        syntax.SOURCES: [line for source in sheet.sources for line in _source(source)],
        syntax.DEFINITIONS: list(lines_of(sheet.definitions)),
        syntax.INPUTS: [line for given in sheet.inputs for line in _step(given, given.comment)],
        syntax.STEPS: list(_steps(sheet.steps)),
    }
    parts = [
        "\n".join([name, "\n".join(lines).strip()]) for name, lines in sections.items() if lines
    ]
    return "\n\n".join([f"{syntax.HEADER} {syntax.VERSION}", *parts]) + "\n"


def _relative(path: str, folder: Path) -> str:
    try:
        relative = PurePath(os.path.relpath(path, os.path.abspath(folder))).as_posix()
    except ValueError:  # it is on another drive
        return path
    return f"./{relative}" if relative.startswith(("~", "-", "data:")) else relative


def _source(source: SheetSource) -> Iterator[str]:
    yield from _comment(source.comment) if source.comment else ()
    first, *others = map(_quoted, source.location.split("\n"))
    yield f"{source.name} = {first}"
    usual = {syntax.USUAL + k: v for k, v in source.usual.items() if k not in source.options}
    settings = {**source.options, **usual}
    options = (f"{name} = {_quoted(str(value))}" for name, value in settings.items())
    yield from (syntax.INDENT + line for line in (*others, *options))


def _comment(text: str) -> Iterator[str]:
    return (f"# {printable(line)}".rstrip() for line in syntax.LINE_END.split(text))


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False) if _NEEDS_QUOTES.search(text) else text


def _steps(steps: tuple[NamedResult, ...]) -> Iterator[str]:
    question = ""
    for step in steps:
        heading = "" if step.question == question else step.question or _NO_QUESTION
        yield from _step(step, step.comment or heading)
        question = step.question


def _step(formula: NamedResult, comment: str) -> Iterator[str]:
    if comment:
        yield ""
        yield from _comment(comment)
    yield from (f"# {syntax.WARNING}{' '.join(text.split())}" for text in formula.warnings)
    yield from (f"# {syntax.EXPECT}{text}" for text in formula.expectations)
    if not formula.has_result_name:
        yield f"{formula.action} {json.dumps(json.loads(formula.text), ensure_ascii=False)}"
    elif formula.action == "calculate":
        yield formula.line
    else:
        sql = formula.text.strip()
        is_plain = (start := syntax.QUERY_START.match(sql)) and start[1].isupper()
        first, *others = syntax.LINE_END.split(sql if is_plain else f"{syntax.SQL_MARK} {sql}")
        yield f"{formula.name} = {first}"
        yield from (syntax.INDENT + line if line.strip() else "" for line in others)
