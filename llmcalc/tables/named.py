"""The cells and columns that a question names. A word that names a column is not also a cell."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from llmcalc.core.question import CellName, ColumnName, Question, Words
from llmcalc.tables.model import TableInfo
from llmcalc.tables.names import identifier, literals

Fetch = Callable[[str], list[tuple[Any, ...]]]

_LONGEST = 6  # words in a phrase
_MOST_WORDS = 200  # beyond this it is a pasted text, not a question
_ROWS_ON_A_SERVER = 20_000
# Words that a question has anyway, whether or not some cell holds them too.
_COMMON_WORDS = (
    "a about above after all also an and any are as at average be before below best between "
    "both but by can count current data date day did different do does each every few find "
    "first for from full get give good had has have high how i id if in is it its last least "
    "less list long low made many max may me mean min month more most much my name new next no "
    "none not now number of off old on one only or other our out over overall per please same "
    "second show so some sum table than that the their them then there these they this three "
    "time to top total two type under unique up us use value was we were what when where which "
    "who will with year yes you "
)
COMMON = frozenset(_COMMON_WORDS.split())


def with_names(
    question: Question, tables: Sequence[TableInfo], cells: Iterable[CellName]
) -> Question:
    """The question with the columns that it names, and those of `cells` that name no column."""
    phrases = phrases_by_stems(question.text)
    columns = [
        ColumnName(phrase.text, phrase.start, phrase.end, table.name, column.name)
        for table in tables
        for column in table.columns
        for phrase in phrases.get(stems(column.name), ())
    ]
    headings = " ".join(n for t in tables for n in (t.name, *(c.name for c in t.columns)))
    kept = [cell for cell in cells if not _is_a_heading(cell, headings)]
    return replace(question, cells=tuple(kept), columns=tuple(columns))


def whole_cells(
    question: Question, tables: Iterable[TableInfo], fetch: Fetch, known: Sequence[Words] = ()
) -> list[CellName]:
    """The cells whose whole text stands in the question, but not York where it says New York.

    No phrase inside one of `known` is looked for.
    """
    phrases = [
        phrase
        for phrase in filter(_could_be_value, _phrases(question.text))
        if not any(word.start <= phrase.start and phrase.end <= word.end for word in known)
    ]
    cells = [cell for table in tables for cell in _whole_cells(question, phrases, table, fetch)]
    return [
        cell
        for cell in cells
        if not any(other.overlaps(cell) and len(other.text) > len(cell.text) for other in cells)
    ]


def _whole_cells(
    question: Question, phrases: list[Words], table: TableInfo, fetch: Fetch
) -> Iterator[CellName]:
    """It takes one pass, whatever the number of columns."""
    typed: dict[str, list[Words]] = {}
    for phrase in phrases:
        lower = phrase.text.lower()
        forms = [lower, singular(lower)]
        if question.negates(phrase):  # "without refunds" leaves out what is "refunded"
            forms.append(f"{singular(lower).removesuffix('e')}ed")
        for form in dict.fromkeys(forms):
            typed.setdefault(form, []).append(phrase)
    columns = [column.name for column in table.columns if column.type == "VARCHAR"]
    if not (typed and columns):
        return
    found = ", ".join(
        f"CASE WHEN lower({name}) IN ({literals(typed)}) THEN {name} END"
        for name in map(identifier, columns)
    )
    source = identifier(table.name)
    if table.storage == "server":  # a rare name is still missed by its capitals: Question.names
        names = ", ".join(map(identifier, columns))
        source = f"(SELECT {names} FROM {source} LIMIT {_ROWS_ON_A_SERVER}) _some"
    rows = fetch(f"SELECT DISTINCT {found} FROM {source}")
    for place, column in enumerate(columns):
        for value in sorted({row[place] for row in rows} - {None}):
            is_code = len(value) <= 3 and value.isupper()  # ARE is not "are"
            for phrase in typed.get(value.lower(), ()):
                if not is_code or phrase.text == value:
                    yield CellName(phrase.text, phrase.start, phrase.end, table.name, column, value)


def stems(text: str) -> tuple[str, ...]:
    """Its words, in lower case and in the singular."""
    return tuple(map(singular, re.findall(r"[^\W_]+", text.lower())))


def singular(word: str) -> str:
    if len(word) <= 3 or word.endswith("ss"):
        return word
    if word.endswith("ies"):
        return f"{word[:-3]}y"
    return word[:-2] if word.endswith(("ches", "shes", "sses", "xes")) else word.removesuffix("s")


def _phrases(text: str) -> list[Words]:
    """Each run of a few words."""
    words = list(re.finditer(r"\w+(?:[+#]+|(?:[-&./]\w+)*)", text))[:_MOST_WORDS]
    return [
        Words(text[first.start() : last.end()], first.start(), last.end())
        for place, first in enumerate(words)
        for last in words[place : place + _LONGEST]
    ]


def phrases_by_stems(text: str) -> dict[tuple[str, ...], list[Words]]:
    found: dict[tuple[str, ...], list[Words]] = {}
    for phrase in _phrases(text):
        found.setdefault(stems(phrase.text), []).append(phrase)
    return found


def _could_be_value(phrase: Words) -> bool:
    if len(phrase.text) < 2 or not any(map(str.isalpha, phrase.text)):
        return False
    return phrase.text.isupper() or not COMMON.issuperset(phrase.text.lower().split())


def _is_a_heading(cell: CellName, headings: str) -> bool:
    """Beside a table of sales, only "Sale" itself, capital and all, is the city."""
    if not set(stems(cell.text)) <= set(stems(headings)):
        return False
    is_verbatim = cell.text == cell.value and not cell.value.islower() and cell.start > 0
    return not is_verbatim or cell.text.lower() in re.split(r"[\W_]", headings)
