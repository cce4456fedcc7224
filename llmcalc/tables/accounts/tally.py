"""What has been accounted for so far, as a query is compared with its question."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

from llmcalc.core.doubts import Doubt
from llmcalc.core.question import Question, Words
from llmcalc.tables.named import stems, whole_cells, with_names
from llmcalc.tables.probes.subject import Subject
from llmcalc.tables.query.conditions import Condition, conditions_of
from llmcalc.tables.query.expressions import (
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
    def __init__(self, subject: Subject) -> None:
        self.subject = subject
        self.queries = _with_earlier_results(subject.query)
        self.parts: list[Expression] = [part for query in self.queries for part in query.parts]
        self.conditions = [c for query in self.queries for c in conditions_of(query)]
        self.covered: list[Words] = []  # the parts of the question that the query uses
        self.explained: set[Condition] = set()  # the conditions that come from the question

    @cached_property
    def question(self) -> Question:
        """With the cells and columns that it names in the query's tables."""
        asked, tables = self.subject.question, self.subject.tables
        return with_names(asked, tables, whole_cells(asked, tables, self.subject.fetch))

    def cover(self, words: Words, conditions: Iterable[Condition] = ()) -> None:
        self.covered.append(words)
        self.explained.update(conditions)

    def missing(self, words: Words, text: str, advice: str) -> Doubt:
        """A doubt that falls if another step of the working uses `words`."""
        return replace(self.subject.doubt("unused_value", text, advice), words=words.text)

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
    def headings(self) -> set[str]:
        """The words in the names of its tables and of their columns."""
        tables = self.subject.tables
        names = (name for t in tables for name in (t.name, *(c.name for c in t.columns)))
        return {word for name in names for word in stems(name)}

    @cached_property
    def read(self) -> set[str]:
        """Every stored column that it reads, as "sales.amount"."""
        return {str(p.stored) for p in self.parts if isinstance(p, Column) and p.stored}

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


def _with_earlier_results(query: Query) -> list[Query]:
    found = query.all()
    for each in found:  # which grows
        for source in each.sources:
            if source.kind == "result":
                found += [q for inner in source.queries for q in inner.all() if q not in found]
    return found
