"""The definitions in force for one `Database`: the stored ones, and any that a sheet carries."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from llmcalc.config import definitions as stored_definitions
from llmcalc.core.definitions import DefinedName, Definition, Definitions
from llmcalc.core.question import DefinedWord, Question, Words
from llmcalc.tables.model import TableError, TableInfo
from llmcalc.tables.named import COMMON, phrases_by_stems, stems
from llmcalc.tables.worker import requests
from llmcalc.tables.worker.process import WorkerProcess

_FISCAL = re.compile(r"\b(?:fiscal|financial (?:year|quarter)|FY\d*)\b", re.IGNORECASE)


@dataclass(frozen=True)
class CheckedDefinition:
    """A definition that is sound, and is not stored yet."""

    definition: Definition
    needed: Definitions  # it, and those that it is built on
    applied: list[DefinedName]  # on each loaded table that has its columns
    replaces: Definition | None


class Glossary:
    def __init__(
        self, worker: WorkerProcess, tables: Callable[[], list[TableInfo]], fiscal_year_start: int
    ) -> None:
        self._worker, self._tables = worker, tables
        self._carried = Definitions(fiscal_year_start=fiscal_year_start)

    def all(self) -> Definitions:
        """The file is read each time, since another chat or an editor may have changed it."""
        return stored_definitions.stored() | self._carried

    def carry(self, definitions: Definitions) -> None:
        """From now on these take the place of stored ones with the same names."""
        self._carried |= definitions

    def applied(self, definitions: Definitions) -> list[DefinedName]:
        if not (definitions.named and self._tables()):
            return []
        return self._worker.send(requests.ApplyDefinitions(definitions, self._tables()))

    def checked(self, text: str, *, may_read_files: bool = True) -> CheckedDefinition:
        """Raises LlmcalcError for a bad one."""
        new = stored_definitions.typed(text, Path.cwd())
        if new.rules_file and not may_read_files:
            raise TableError(
                "only the user can name a file of rules: /define NAME = COLUMN by FILE"
            )
        new = stored_definitions.with_rules(new)
        before = self.all()
        after = before | Definitions({new.name: new})
        applied = self._worker.send(requests.CheckDefinition(new.name, after, self._tables()))
        users = [n for n in before.users_of(new.name) if n != new.name]
        needed = " ".join(users)
        working = {found.name for found in self.applied(before.needed_by(needed))}
        working -= {found.name for found in self.applied(after.needed_by(needed))}
        if broken := [name for name in users if name in working]:
            raise TableError(f"{', '.join(broken)} could not be worked out with this {new.name}")
        return CheckedDefinition(
            new, after.needed_by(new.name), applied, before.named.get(new.name)
        )

    def store(self, definition: Definition) -> None:
        stored_definitions.store(definition)
        self._drop_carried(definition.name)

    def forget(self, name: str) -> Definition:
        known = self.all()
        if name not in known.named:
            raise TableError(f"{name} is not defined. /define lists the definitions")
        if others := [other for other in known.users_of(name) if other != name]:
            raise TableError(f"{name} is used by {', '.join(others)}; forget or change that first")
        stored_definitions.forget(name)
        self._drop_carried(name)
        return known.named[name]

    def found_in(self, question: Question) -> Question:
        """The question with the defined words that it uses."""
        if not question.text:
            return question
        known = self.all()
        if _FISCAL.search(question.text):
            question = replace(question, fiscal_year_start=known.fiscal_year_start or 1)
        said = list(_said(question, known))
        applied = self.applied(known.needed_by(" ".join(name for _, name, _ in said)))
        meanings = {(found.name, found.sql): found for found in applied}.values()
        words = [
            DefinedWord(words.text, words.start, words.end, meaning, label)
            for words, name, label in said
            for meaning in meanings
            if meaning.name == name
        ]
        if not words:
            return question
        others = [*words, *self._columns_said(question)]
        kept = (word for word in words if not any(_is_inside(word, other) for other in others))
        return replace(question, defined=tuple(kept))

    def _columns_said(self, question: Question) -> Iterator[Words]:
        phrases = phrases_by_stems(question.text)
        for table in self._tables():
            for column in table.columns:
                yield from phrases.get(stems(column.name), ())

    def _drop_carried(self, name: str) -> None:
        rest = {key: kept for key, kept in self._carried.named.items() if key != name}
        self._carried = replace(self._carried, named=rest)


def _is_inside(word: Words, other: Words) -> bool:
    """The "net" of "net weight" is no definition, if a column or another one is called that."""
    return other.overlaps(word) and len(other.text) > len(word.text)


def _said(question: Question, known: Definitions) -> Iterator[tuple[Words, str, str]]:
    """Each place that has a definition's name or a category's label, with that name and label."""
    phrases = phrases_by_stems(question.text) if known.named else {}
    names = set(map(stems, known.named))
    for name, definition in known.named.items():
        yield from ((words, name, "") for words in phrases.get(stems(name), ()))
        for label in definition.labels:
            if stems(label) in names:  # the name counts, not the label
                continue
            for words in phrases.get(stems(label), ()):
                if words.text == label or not COMMON.issuperset(words.text.lower().split()):
                    yield words, name, label
