"""Finds and changes the names in a calculation, a query or a chart's arguments."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from typing import Any

from llmcalc.calc import CalcError, functions
from llmcalc.calc.constants import is_result_name
from llmcalc.calc.syntax.cursor import CONVERSION_WORDS
from llmcalc.calc.syntax.tokens import Token, tokenize
from llmcalc.core.results import Action
from llmcalc.tables.sql_words import sql_names

_ASSIGNMENT = re.compile(
    r"\s*=?\s*(?P<name>\w+)\s*(?P<parameters>\([^()=]*\))?\s*(?P<operator>\*\*|//|[-+*/%])?=(?!=)"
    r"\s*(?P<body>.*)",
    re.DOTALL,
)
_PLOTTED = ("y", "x", "start", "stop")  # the arguments of `plot` that are expressions


@dataclass(frozen=True)
class LineParts:
    name: str
    parameters: str  # of a function, with their brackets: "(x, y)"
    body: str


def split_assignment(line: str) -> LineParts | None:
    """The parts of `name = …` or `name(x) = …`. The body of `n += 1` is `n + (1)`."""
    if not (found := _ASSIGNMENT.fullmatch(line)) or not found["name"].isidentifier():
        return None
    name, body = found["name"], found["body"].strip()
    if found["operator"]:
        operator = "mod" if found["operator"] == "%" else found["operator"]
        body = f"{name} {operator} ({body.partition(' #')[0]})"
    return LineParts(name, found["parameters"] or "", body)


def names_in(action: Action, text: str, parameters: str = "") -> list[str]:
    """Each word that may name a result, once. Whether it does depends on the names in use."""
    if action == "plot":
        found = [name for part in _plotted(text) for name in names_in("calculate", part)]
    else:
        found = [name for name, _, _ in _places(action, text)]
    own = re.findall(r"\w+", parameters)
    return [name for name in dict.fromkeys(found) if name not in own]


def renamed(action: Action, text: str, new_names: Mapping[str, str]) -> str:
    if all(old == new for old, new in new_names.items()):
        return text
    if action == "plot":
        arguments = json.loads(text)
        for key in arguments.keys() & _PLOTTED:
            arguments[key] = _renamed_argument(arguments[key], new_names)
        return json.dumps(arguments, ensure_ascii=False)
    for name, start, end in reversed(list(_places(action, text))):
        text = text[:start] + new_names.get(name, text[start:end]) + text[end:]
    return text


def converts(action: Action, text: str) -> bool:
    """Whether it has a conversion, which may read a stated exchange rate without naming it."""
    tokens = tokens_of(text) if action == "calculate" else []
    return any(token.word in CONVERSION_WORDS for token in tokens)


def tokens_of(expression: str) -> list[Token]:
    """None where the calculator cannot read it; calculating it then says why."""
    words = set(re.findall(r"[^\W\d]\w*", expression))
    try:
        return tokenize(expression, words, date.today(), words.__contains__)
    except CalcError:
        return []


def _places(action: Action, text: str) -> Iterator[tuple[str, int, int]]:
    if action == "query":
        for word in sql_names(text):
            yield _spelled(word.name), word.start, word.end
    elif action == "calculate":
        tokens = tokens_of(text)
        for place, token in enumerate(tokens):
            if token.kind != "name" or tokens[place - 1].text == "." or token.text == "to":
                continue
            if tokens[place + 1].text != "(" or not functions.find(token.text):
                yield _spelled(token.text), token.start, token.end


def _spelled(name: str) -> str:
    """R3 and ANS are r3 and ans, though variables differ by letter case."""
    return name.lower() if is_result_name(name.lower()) else name


def _plotted(text: str) -> Iterator[str]:
    arguments = json.loads(text)
    for key in _PLOTTED:
        given = arguments.get(key, [])
        yield from map(str, given if isinstance(given, list) else [given])


def _renamed_argument(given: Any, new_names: Mapping[str, str]) -> Any:
    if isinstance(given, list):
        return [_renamed_argument(item, new_names) for item in given]
    return renamed("calculate", given, new_names) if isinstance(given, str) else given
