"""Shows the model a column's values only where the question names them.

Given the whole list, a small model filters on values that nobody asked about.
"""

import re
from collections.abc import Iterable, Iterator

from llmcalc.core.months import MONTHS
from llmcalc.core.transcript import ColumnShape, TableShape

_VALUE = r"'(?:[^']|'')*'"
_EXCLUDING = re.compile(
    r"(?i)(?:\b(?:not|non|no|outside|except|excluding|without|besides|other than|apart from)|n't)"
    r"\W+(?:\w+\W+){0,3}$"
)
_LONGEST_CODE = 2  # such as 'F' or 'UK', which a question would spell out
_FEW = 3  # such as 'paid' and 'open', where a question may ask for "unpaid"


def described(table: TableShape) -> str:
    """A table in one line, with only those values that a question is unlikely to quote."""

    def column_text(column: ColumnShape) -> str:
        listed = "" if _withheld(column) else ", ".join(map(_quoted, column.categories))
        return f"{column.name} {column.type}" + (f" ({listed})" if 0 < len(listed) <= 80 else "")

    return f"Table {table.name}: {', '.join(map(column_text, table.columns[:60]))}"


def named_in(question: str, tables: Iterable[TableShape]) -> str:
    """The withheld values and the month that `question` names, each with its column."""
    columns = [column for table in dict.fromkeys(tables) for column in table.columns]
    named = dict.fromkeys([*_named(question, columns), *_month(question, columns)])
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


def _named(question: str, columns: list[ColumnShape]) -> Iterator[str]:
    for column in columns:
        for value in map(_quoted, _withheld(column)):
            if found := _find(value, question):
                excluded = _EXCLUDING.search(question, 0, found.start())
                yield f"{column.name} {'<>' if excluded else '='} {value}"


def _month(question: str, every: list[ColumnShape]) -> list[str]:
    """Left alone, the model takes "in March 2025" for the first of March."""
    columns = [column.name for column in every if column.type in ("DATE", "TIMESTAMP")]
    names = "|".join(MONTHS)
    found = re.findall(rf"\b(?:in|for|during) ({names}),? (\d{{4}})\b", question.lower())
    if len(columns) != 1 or len(found) != 1:
        return []
    [column], [(month, year)] = columns, found
    return [f"year({column}) = {year} AND month({column}) = {MONTHS.index(month) + 1}"]


def _withheld(column: ColumnShape) -> tuple[str, ...]:
    has_codes = any(len(value) <= _LONGEST_CODE for value in column.categories)
    return () if has_codes or len(column.categories) <= _FEW else column.categories


def _quoted(value: str) -> str:
    return "'" + value.replace("'", "''") + "'"
