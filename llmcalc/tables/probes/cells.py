"""Finds the cells whose whole text stands in the question."""

import re
from dataclasses import dataclass

from llmcalc.tables.names import identifier, literals
from llmcalc.tables.probes.subject import Subject

_LONGEST = 6  # words
_MOST_WORDS = 200  # beyond this it is a pasted text, not a question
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
_COMMON = frozenset(_COMMON_WORDS.split())


@dataclass(frozen=True)
class Mention:
    table: str
    column: str
    value: str
    words: str  # as the question has them


def phrases(question: str) -> list[str]:
    """Each run of a few words, as it is typed."""
    words = list(re.finditer(r"\w+(?:[+#]+|(?:[-&./]\w+)*)", question))[:_MOST_WORDS]
    runs = (
        question[first.start() : last.end()]
        for place, first in enumerate(words)
        for last in words[place : place + _LONGEST]
    )
    return list(dict.fromkeys(runs))


def whole_cells(subject: Subject) -> list[Mention]:
    """Whole cells, in any letter case. One that is only part of a longer one found is left out."""
    typed = {
        phrase.lower(): phrase for phrase in phrases(subject.question) if _could_be_value(phrase)
    }
    found = []
    for table in subject.tables if typed else ():
        for column in (column for column in table.columns if column.type == "VARCHAR"):
            name = identifier(column.name)
            cells = subject.fetch(
                f"SELECT DISTINCT {name}, lower({name}) FROM {identifier(table.name)}"
                f" WHERE lower({name}) IN ({literals(typed)}) ORDER BY 1"
            )
            found += [
                Mention(table.name, column.name, value, typed[lower])
                for value, lower in cells
                if len(value) > 3 or not value.isupper() or value == typed[lower]  # a code: ARE
            ]
    longer = {cell.words for cell in found}
    return [
        cell
        for cell in found
        if not any(f" {cell.words} " in f" {words} " for words in longer - {cell.words})
    ]


def _could_be_value(phrase: str) -> bool:
    if len(phrase) < 2 or not any(map(str.isalpha, phrase)):
        return False
    return phrase.isupper() or not _COMMON.issuperset(phrase.lower().split())
