"""Shows the model a column's values only where the question names them.

Given the whole list, a small model filters on values that nobody asked about.
"""

import re
from collections.abc import Iterable, Iterator

from llmcalc.core.months import MONTHS

_VALUE = r"'(?:[^']|'')*'"
_LISTED = re.compile(rf"(?P<column>\w+) (?P<type>[A-Z]+) \((?P<values>{_VALUE}(?:, {_VALUE})*)\)")
_EXCLUDING = re.compile(
    r"(?i)(?:\b(?:not|non|no|outside|except|excluding|without|besides|other than|apart from)|n't)"
    r"\W+(?:\w+\W+){0,3}$"
)
_LONGEST_CODE = 2  # such as 'F' or 'UK', which a question would spell out
_FEW = 3  # such as 'paid' and 'open', where a question may ask for "unpaid"


def without_lists(tables: str) -> str:
    """A description of tables, keeping only the values that a question is unlikely to quote."""
    return _LISTED.sub(lambda m: f"{m['column']} {m['type']}" if _withheld(m) else m[0], tables)


def named_in(question: str, tables: Iterable[str]) -> str:
    """The withheld values and the month that `question` names, each with its column."""
    described = "\n".join(dict.fromkeys(tables))
    named = dict.fromkeys([*_named(question, described), *_month(question, described)])
    return f" ({', '.join(named)})" if named else ""


def unasked(sql: str, questions: str) -> list[str]:
    """The words that a query compares a column with, and that no question has."""
    lists = re.findall(rf"(?i)(?:=|<>|\bI?LIKE|\bIN ?\() ?((?:{_VALUE},? ?)+)", sql)
    compared = re.findall(_VALUE, " ".join(lists))
    words = (value for value in compared if re.search(r"[^\W\d]", value))
    return [value for value in dict.fromkeys(words) if not _find(value, questions)]


def _find(value: str, question: str) -> re.Match[str] | None:
    word = re.escape(value[1:-1].strip("%").replace("''", "'").removesuffix("s"))
    return re.search(rf"(?<!\w){word}(?:e?s|ern)?(?!\w)", question, re.IGNORECASE)


def _named(question: str, tables: str) -> Iterator[str]:
    for listed in _LISTED.finditer(tables):
        for value in _withheld(listed):
            if found := _find(value, question):
                excluded = _EXCLUDING.search(question, 0, found.start())
                yield f"{listed['column']} {'<>' if excluded else '='} {value}"


def _month(question: str, tables: str) -> list[str]:
    """Left alone, the model takes "in March 2025" for the first of March."""
    columns = re.findall(r"(\w+) (?:DATE|TIMESTAMP)\b", tables)
    names = "|".join(MONTHS)
    found = re.findall(rf"\b(?:in|for|during) ({names}),? (\d{{4}})\b", question.lower())
    if len(columns) != 1 or len(found) != 1:
        return []
    [column], [(month, year)] = columns, found
    return [f"year({column}) = {year} AND month({column}) = {MONTHS.index(month) + 1}"]


def _withheld(listed: re.Match[str]) -> list[str]:
    values = re.findall(_VALUE, listed["values"])
    has_codes = any(len(value[1:-1]) <= _LONGEST_CODE for value in values)
    return [] if has_codes or len(values) <= _FEW else values
