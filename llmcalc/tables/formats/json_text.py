"""Parses JSON and JSON Lines without losing a digit or a repeated key."""

import itertools
import json
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from llmcalc.tables.model import Options, Remark, TableError, counted
from llmcalc.tables.names import unused

_STRING = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"')
_SPACE = re.compile(r"\s*")
_NOT_BRACKETS = bytes(set(range(256)) - set(b"[]{}"))
_STEPS = dict.fromkeys(b"[{", 1) | dict.fromkeys(b"]}", -1)


def parse_json(
    path: Path, options: Options, decimal: Callable[[str], object]
) -> tuple[Any, list[Remark]]:
    """The document, in which `decimal` has made each number with a point from its text.

    Several documents in a row, as in JSON Lines, make one list.
    """
    text = path.read_text(encoding="utf-8")
    if fenced := re.fullmatch(r"\s*```\w*(.*)```\s*", text, re.S):
        text = fenced[1]
    _check_depth(text, options.max_json_depth)
    repeats = 0

    def to_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        nonlocal repeats
        fields = dict(pairs)
        if len(fields) < len(pairs):
            repeats += len(pairs) - len(fields)
            fields = {}
            for key, value in pairs:
                fields[unused(key, fields)] = value
        return fields

    decoder = json.JSONDecoder(
        parse_float=decimal, parse_constant=str, object_pairs_hook=to_object, strict=False
    )
    documents = []
    place = _after_space(text, 0)
    while place < len(text):
        try:
            document, place = decoder.raw_decode(text, place)
        except json.JSONDecodeError as error:
            raise _invalid(error) from None
        documents.append(document)
        place = _after_space(text, place)
    if not documents:
        raise TableError("it is empty")
    remarks = []
    if repeats:
        keys = counted(repeats, "key")
        remarks.append(Remark(f"{keys} repeated within an object kept under a name ending in _2"))
    return documents if len(documents) > 1 else documents[0], remarks


def _after_space(text: str, place: int) -> int:
    match = _SPACE.match(text, place)
    return match.end() if match else place


def _check_depth(text: str, most: int) -> None:
    brackets = _STRING.sub("", text).encode().translate(None, _NOT_BRACKETS)
    depth = max(itertools.accumulate(map(_STEPS.__getitem__, brackets)), default=0)
    if depth > most:
        raise TableError(
            f"it nests deeper than {most} levels; the setting max_json_depth raises that"
        )
    sys.setrecursionlimit(max(sys.getrecursionlimit(), 1000 + 4 * depth))


def _invalid(error: json.JSONDecodeError) -> TableError:
    before, after = error.doc[: error.pos].rstrip(), error.doc[error.pos :].lstrip()
    if not after:
        cause = "it ends too soon"
    elif after.startswith(("//", "/*")):
        cause = "JSON allows no comments"
    elif re.match(r",\s*[\]}]", before[-1:] + after[:1]) or re.match(r",\s*[\]}]", after):
        cause = "JSON allows no comma after the last item"
    else:
        cause = error.msg.lower()
    return TableError(f"invalid JSON at line {error.lineno}, column {error.colno}: {cause}")
