"""What has been accounted for so far, as a query is compared with its question."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

from llmcalc.core.doubts import Doubt
from llmcalc.core.question import Cue, Question, Words
from llmcalc.tables.accounts.wording import PLAIN, words_of
from llmcalc.tables.named import stems, whole_cells, with_names
from llmcalc.tables.probes.subject import Subject
from llmcalc.tables.query.conditions import Condition, conditions_of
from llmcalc.tables.query.expressions import (
    Call,
    Column,
    Constant,
    Expression,
    Not,
    Parts,
    Stored,
    Subquery,
    columns,
    find,
)
from llmcalc.tables.query.model import Query


class Tally:
    def __init__(self, subject: Subject, asked: Question) -> None:
        self.subject, self.asked = subject, asked
        self.queries = _with_earlier_results(subject.query)
        self.parts: list[Expression] = [part for query in self.queries for part in query.parts]
        self.calls = [part for part in self.parts if isinstance(part, Call)]
        self.conditions = [c for query in self.queries for c in conditions_of(query)]
        self.tables = list(
            {s.name: s.table for q in self.queries for s in q.sources if s.table}.values()
        )
        self.covered: list[Words] = [*asked.defined]  # the parts of the question that are used
        refers = asked.cues & {Cue.FOLLOWS_UP, Cue.REFERS_BACK}
        # If so, its own words do not say all that is asked.
        self.is_partial = Cue.FOREIGN in asked.cues or bool(refers and asked.earlier)
        self.explained: set[Condition] = set()  # the conditions that come from the question

    @cached_property
    def question(self) -> Question:
        """With the cells and columns that it names in the query's tables."""
        cells = whole_cells(self.asked, self.tables, self.subject.fetch, self.covered)
        return with_names(self.asked, self.tables, cells)

    def cover(self, words: Words, conditions: Iterable[Condition] = ()) -> None:
        self.covered.append(words)
        self.explained.update(conditions)

    def is_covered(self, words: Words) -> bool:
        return any(map(words.overlaps, self.covered))

    def missing(self, words: Words, text: str, advice: str, kind: str = "unused_value") -> Doubt:
        """A doubt that falls if another step of the working uses `words`."""
        self.covered.append(words)
        return replace(self.subject.doubt(kind, text, advice), words=words.text)

    def spare_words(self) -> list[Words]:
        """The words that nothing in the query stands for yet. They may ask for a condition."""
        asked = self.asked
        parsed = (*asked.measures, *asked.rankings, *asked.periods, *asked.amounts, *self.covered)
        return [
            word
            for word in words_of(asked.text)
            if not any(map(word.overlaps, parsed))
            and word.text.lower() not in PLAIN
            and not set(stems(word.text)) <= self.headings
        ]

    def names_a_table(self, words: Words) -> bool:
        return any(set(stems(table.name)) <= set(stems(words.text)) for table in self.tables)

    @cached_property
    def known_words(self) -> set[str]:
        """The words of its typed texts."""
        return {word for text in self.texts for word in stems(text)}

    @cached_property
    def texts(self) -> set[str]:
        """The typed constants, in lower case and without wildcards."""
        typed = (part.text.strip("% ").lower() for part in self.parts if isinstance(part, Constant))
        return set(filter(None, typed))

    @cached_property
    def shown(self) -> set[str]:
        """The result's cells, in lower case."""
        return {str(cell).strip().lower() for row in self.subject.result.rows for cell in row}

    @cached_property
    def stored(self) -> list[Stored]:
        """Every column of its tables."""
        return [Stored(table, column) for table in self.tables for column in table.columns]

    @cached_property
    def headings(self) -> set[str]:
        """The words in the names of its tables and of their columns."""
        names = (name for t in self.tables for name in (t.name, *(c.name for c in t.columns)))
        return {word for name in names for word in stems(name)}

    @cached_property
    def read(self) -> list[Stored]:
        """The stored columns that it reads."""
        return list({p.stored: None for p in self.parts if isinstance(p, Column) and p.stored})

    @cached_property
    def read_words(self) -> set[str]:
        """The words in the names of those."""
        return {word for stored in self.read for word in stems(stored.info.name)}

    @cached_property
    def told_apart(self) -> set[str]:
        """The stored columns whose values get rows of their own, in the result or on the way."""
        parts: list[Parts] = [query.groups for query in self.queries]
        if not self.subject.query.measures():
            parts.append(self.subject.query.values)
        return {str(stored) for stored in stored_in(parts)}

    @cached_property
    def subtracts_rows(self) -> bool:
        """Whether it takes one set of rows from another, which turns the sense of their tests."""
        queries = self.queries
        return (
            any(find(part.test, Subquery) for part in self.parts if isinstance(part, Not))
            or any("EXCEPT" in source.operation for query in queries for source in query.sources)
            or any(join.kind == "ANTI" for query in queries for join in query.joins)
            or any(c.operator == "IS NULL" and not c.is_negative for c in self.conditions)
        )


def stored_in(parts: Parts) -> list[Stored]:
    """The stored columns whose own cells go into these expressions, through any inner queries."""
    found = []
    for column in columns(parts):
        if column.stored:
            found.append(column.stored)
        elif column.source.kind != "recursive":
            found += stored_in(value for _, value in column.definitions)
    return found


def calls_in(parts: Parts) -> list[Call]:
    """The calls in these expressions, and in what inner queries give for them."""
    inner = [value for column in columns(parts) for _, value in _definitions(column)]
    inner += [value for subquery in find(parts, Subquery) for value in subquery.query.values]
    return find(parts, Call) + (calls_in(inner) if inner else [])


def _definitions(column: Column) -> list[tuple[Query, Expression]]:
    return [] if column.source.kind == "recursive" else column.definitions


def _with_earlier_results(query: Query) -> list[Query]:
    found = query.all()
    for each in found:  # which grows
        for source in each.sources:
            if source.kind == "result":
                found += [q for inner in source.queries for q in inner.all() if q not in found]
    return found
