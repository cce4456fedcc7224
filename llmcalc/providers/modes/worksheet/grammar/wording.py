"""A question over one table: what its words stand for, and which of them are not yet explained."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from llmcalc.core.question import Words
from llmcalc.core.transcript import ColumnShape, TableShape
from llmcalc.figures.question import parse_question
from llmcalc.providers.modes.worksheet.grammar import english
from llmcalc.tables.named import COMMON, singular, stems

# Given words of the question and the SQL that they may stand for, the model picks one.
Choose = Callable[[str, Sequence[str]], str]

_WORD = re.compile(r"[^\W_]+")
_LINKS = ("of", "in", "per", "the", "by", "at", "is", "has")
_NUMBERS = ("number", "money", "flow")


class OutsideGrammarError(Exception):
    """The grammar has no query for this question, so the model writes SQL freely."""


class NotHeldError(Exception):
    """No column holds what the question asks about. Its argument is the words for that."""


@dataclass(frozen=True)
class NamedColumn(Words):
    columns: tuple[ColumnShape, ...]  # those that fit the words equally well
    is_strong: bool = True  # "price" says what unit_price is, and "unit" does not


class Wording:
    def __init__(self, text: str, table: TableShape, choose: Choose) -> None:
        self.text, self.table, self._choose = text, table, choose
        self.question = parse_question(text)
        self.words = [Words(word[0], *word.span()) for word in _WORD.finditer(text)]
        self.named: list[NamedColumn] = []  # those that no part of the query has used yet
        self._explained: list[Words] = []

    def choose(self, words: str, options: Iterable[str]) -> str:
        """The model is not run where there is no choice."""
        distinct = list(dict.fromkeys(options))
        if not distinct:
            raise OutsideGrammarError
        return distinct[0] if len(distinct) == 1 else self._choose(words, distinct)

    def pick(self, words: str, columns: Sequence[ColumnShape]) -> ColumnShape:
        name = self.choose(words, (column.name for column in columns))
        return next(column for column in columns if column.name == name)

    def use(self, named: NamedColumn) -> ColumnShape:
        self.named.remove(named)
        return self.pick(named.text, named.columns)

    def explain(self, *words: Words | None) -> None:
        self._explained += filter(None, words)

    def is_explained(self, words: Words) -> bool:
        return any(map(words.overlaps, self._explained))

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        """The first match among the words that are left. All such matches are now explained."""
        found = [m for m in pattern.finditer(self.text) if not self.is_explained(words_of(m))]
        self.explain(*map(words_of, found))
        return found[0] if found else None

    def unexplained(self) -> list[Words]:
        """Runs of words that may matter, and that nothing stands for."""
        runs: list[Words] = []
        for word in self.words:
            if word.text.lower() not in english.PLAIN and not self.is_explained(word):
                is_next = runs and self.text[runs[-1].end : word.start] in (" ", "-")
                runs.append(self.span(runs.pop() if is_next else word, word))
        return runs

    def span(self, first: Words, last: Words) -> Words:
        return Words(self.text[first.start : last.end], first.start, last.end)

    def between(self, one: Words, other: Words) -> list[str]:
        start, end = min(one.end, other.end), max(one.start, other.start)
        return [word.text.lower() for word in self.words if start <= word.start < end]

    def beside(self, words: Words, fits: Callable[[ColumnShape], bool]) -> NamedColumn | None:
        """A column that is named next to `words`: "branch A", "a rating of at least 9"."""
        joints = {"of", "is", "was", "are", "were", "a", "an", "the", "equal", "to", "s"}
        near = [n for n in self.named if set(self.between(n, words)) <= joints]
        near.sort(key=lambda named: (len(self.between(named, words)), named.start))
        return next((named for named in near if any(map(fits, named.columns))), None)

    def columns(self, *roles: str) -> list[ColumnShape]:
        return [column for column in self.table.columns if column.role in roles]

    @property
    def numbers(self) -> list[ColumnShape]:
        return self.columns(*_NUMBERS)

    def table_names(self) -> list[Words]:
        return [
            word for word in self.words if singular(word.text.lower()) in stems(self.table.name)
        ]

    def name_columns(self) -> None:
        """Find the columns that the words not yet explained name, in whole or in part."""
        left = [word for word in self.words if not self.is_explained(word)]
        runs: list[tuple[Words, list[ColumnShape]]] = []
        for word in left:
            fitting = [c for c in self.table.columns if _has(heading_words(c), word.text)]
            if not fitting or word.text.lower() in _LINKS:
                continue
            is_next = runs and set(self.between(runs[-1][0], word)) <= set(_LINKS)
            if shared := [column for column in fitting if is_next and column in runs[-1][1]]:
                runs[-1] = self.span(runs[-1][0], word), shared
            else:
                runs.append((word, fitting))
        for words, fitting in runs:
            fits = {column: _fit(column, words.text, left) for column in fitting}
            best = max(fits.values())
            columns = tuple(column for column in fitting if fits[column] == best)
            is_whole = not best[-1]
            said = english.HOW_MEASURED.match(self.text, words.end)  # "satisfaction score"
            if (
                said
                and all(map(is_number, columns))
                and not any(w.start == words.end + 1 for w, _ in runs)
            ):
                words = self.span(words, words_of(said))
                self.named.append(NamedColumn(words.text, words.start, words.end, columns))
                continue
            if (
                is_whole
                or english.TIME.fullmatch(words.text)
                or not COMMON.issuperset(words.text.lower().split())
            ):
                self.named.append(NamedColumn(words.text, words.start, words.end, columns, best[0]))


def words_of(found: re.Match[str]) -> Words:
    return Words(found[0], *found.span())


def is_number(column: ColumnShape) -> bool:
    return column.role in _NUMBERS


def heading(column: ColumnShape) -> str:
    """Its words in lower case: "unit price" for UnitPrice."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", column.header or column.name)
    return " ".join(_WORD.findall(spaced.lower()))


def heading_words(column: ColumnShape) -> list[str]:
    words = [word for word in heading(column).split() if not word.isdigit()]
    return [english.ABBREVIATIONS.get(word, word) for word in words or [column.name.strip("_")]]


def _fit(column: ColumnShape, text: str, asked: Sequence[Words]) -> tuple[bool, int, int]:
    """Whether `text` has the heading's main word; how many of its words are asked, and are not."""
    words = heading_words(column)
    own = words[: next((p for p, w in enumerate(words) if p and w in _LINKS), len(words))]
    while len(own) > 1 and own[-1] in english.TRAILING:
        own.pop()
    telling = [word for word in words if word not in _LINKS]
    found = sum(any(_has([word], other.text) for other in asked) for word in telling)
    return any(_has(own[-1:], word) for word in _WORD.findall(text)), found, found - len(telling)


def _has(words: Sequence[str], typed: str) -> bool:
    """Forms of one word are alike: "tipped" and tip, "smoke" and smoker, "population" and pop."""
    typed = typed.lower()
    if typed in english.PLAIN:
        return typed in words and typed not in ("a", "i", "s", "who", "table")
    if set(english.SYNONYMS.get(singular(typed), ())) & set(words):
        return True
    return any(
        _root(word) == _root(typed)
        or (2 < len(word) < 5 < len(typed) - 2 and typed.startswith(word))
        for word in words
    ) or singular(typed) == singular("".join(words))


def _root(word: str) -> str:
    word = singular(word)
    root = re.sub(r"(?:ing|(?<=at)ion|ed|er|or|al|e?ly|e)$", "", word)
    return re.sub(r"(.)\1$|(?<=u)s$", r"\1", root) if len(root) > 2 else word
