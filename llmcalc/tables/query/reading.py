"""A query in plain words, for someone who cannot read SQL. No model has a hand in it."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from llmcalc.core.text import listed, printable
from llmcalc.tables.query.clauses import ConditionPhrases
from llmcalc.tables.query.expressions import (
    Call,
    Column,
    Comparison,
    Expression,
    Verbatim,
)
from llmcalc.tables.query.model import Join, Output, Query, Relation, relations
from llmcalc.tables.query.shapes import narrowed

UNWORDED = "The part between backticks cannot be put in words."
_LONGEST_LABEL = 60  # an inner query's column is called by what it is, if that is no longer
_MOST_OUTPUTS = 12
_JOINS = {
    "INNER": "{0} matched with {1} {2}",
    "LEFT": "every row of {0}, matched where possible with {1} {2}",
    "RIGHT": "every row of {1}, matched where possible with {0} {2}",
    "FULL": "every row of {0} and of {1}, matched where possible {2}",
    "SEMI": "the rows of {0} that have a match in {1} {2}",
    "ANTI": "the rows of {0} that have no match in {1} {2}",
}
_COMBINATIONS = {
    "UNION ALL": " together with ",
    "UNION": " together with ",
    "INTERSECT": " that are also in ",
    "EXCEPT": " that are not in ",
}


@dataclass(frozen=True)
class QueryWords:
    text: str  # the result on the first line, then each inner query that it reads
    is_whole: bool  # none of it is left as SQL


def in_words(query: Query, *, name_tables: bool = False) -> QueryWords:
    """A query on one table names it only with `name_tables`, for when several are loaded."""
    reader = QueryReader(query, name_tables=name_tables)
    try:
        lines = reader.sentences()
    except RecursionError:
        return QueryWords("This query is too deeply nested to be put in words.", False)
    if reader.unworded:
        lines.append(UNWORDED)
    own = tuple(f"{heading}{end}" for heading in reader.headings for end in " ,")
    lines = [x if f"{x} ".startswith(own) else x[:1].upper() + x[1:] for x in lines]
    text = "\n".join(printable(line).replace("\n", "\\n") for line in lines)
    return QueryWords(text, not reader.unworded)


class QueryReader(ConditionPhrases):
    def __init__(self, root: Query, *, name_tables: bool = False) -> None:
        super().__init__()
        self.steps: list[Query] = []
        self.headings: set[str] = set()  # which keep their own letter case
        self._root, self._current, self._is_in_join = root, root, False
        self._labels: dict[Column, str] = {}
        self._owners = {source: query for query in root.all() for source in query.sources}
        read = {source.name for source in self._owners if source.table or source.kind == "result"}
        self._names_tables = name_tables or len(read) > 1

    def sentences(self) -> list[str]:
        root = self._root
        lines = [self._sentence(root, rows_only=False)]
        if isinstance(root.source, Join):
            lines.append(f"from {self._join(root.source)}")
        for step in self.steps:  # which grows as it is read
            lines.append(f"{self.step(step)}: {self.inner(step)}")
        return lines

    def step(self, query: Query) -> str:
        if query not in self.steps:
            self.steps.append(query)
        return f"step {self.steps.index(query) + 1}"

    def relation(self, source: Relation) -> str:
        if source.kind == "other" or source.kind == "recursive":
            return self.as_sql(source.sql or f"WITH RECURSIVE {source.name}")
        if source.operation:
            operation = source.operation.removesuffix(" BY NAME")
            joint = _COMBINATIONS.get(operation) or f" {self.as_sql(operation)} "
            once = "" if operation.endswith("ALL") else ", each different row once"
            return joint.join(map(self.step, source.queries)) + once
        name = source.name if source.kind != "query" else self.step(source.queries[0])
        owner = self._owners.get(source, self._root)
        twins = [s for s in owner.sources if s.name and s.name == source.name]
        return f"{name} no. {twins.index(source) + 1}" if len(twins) > 1 else name

    def column(self, column: Column) -> str:
        label = self.heading(column)
        owner = self._owners.get(column.source, self._current)
        if owner is not self._current and owner not in self._current.all():
            return f"this row's {label}"
        others = (s for s in owner.sources if s is not column.source)
        rivals = (Column(source, name) for source in others for name in source.columns)
        twins = [rival for rival in rivals if self.heading(rival) == label]
        if not twins or (not self._is_in_join and all(_are_equal(owner, column, t) for t in twins)):
            return label
        return f"{label} ({self.relation(column.source)})"

    def heading(self, column: Column) -> str:
        """The file's own heading, or what an inner query made it of: an alias could mislead."""
        if column not in self._labels:
            label = column.name
            if stored := column.stored:
                label = " ".join(stored.info.header.split()) or stored.info.name
                label = f"[{label}]" if re.search(r" [-+×÷] |, ", label) else label
            if stored or column.source.kind != "query" or not column.definitions:
                self.headings.add(label)
            else:
                each = {self._label(inner, value) for inner, value in column.definitions}
                label = each.pop() if len(each) == 1 else ""
                if not 0 < len(label) <= _LONGEST_LABEL:
                    label = f'"{column.name}"'
            self._labels[column] = label
        return self._labels[column]

    def inner(self, query: Query, *, rows_only: bool = False) -> str:
        with self._inside(query):
            text = self._sentence(query, rows_only=rows_only and not query.groups)
            if isinstance(query.source, Join):
                text += f", from {self._join(query.source)}"
            return text

    @contextmanager
    def _inside(self, query: Query, *, is_in_join: bool = False) -> Iterator[None]:
        before = self._current, self._is_in_join
        self._current, self._is_in_join = query, is_in_join
        yield
        self._current, self._is_in_join = before

    def _label(self, query: Query, value: Expression) -> str:
        with self._inside(query):
            return self.value(value)

    def _sentence(self, query: Query, *, rows_only: bool) -> str:
        text = "rows" if rows_only else self._outputs(query)
        source = query.source
        if isinstance(source, Relation) and (self._names_tables or not source.table):
            is_long = "(" in text or " where " in text or ", " in text
            text += f"{', from' if is_long else ' in'} {self.relation(source)}"
        clauses = [text]
        if query.conditions:
            clauses.append(f"where {self.all_of(query.conditions)}")
        if kept := (*query.having, *query.qualify):
            clauses.append(f"keeping those where {self.all_of(kept)}")
        if query.sample:
            clauses.append(f"in a random sample of {self.as_sql(query.sample)}")
        return ", ".join([*clauses, *self._ranking(query)])

    def _outputs(self, query: Query) -> str:
        shown = _shown(query)
        width = sum(len(source.columns) for source in query.sources[:1])
        if all(output.is_starred for output in shown) and len(shown) >= width and not query.groups:
            return "different rows" if query.distinct and not query.distinct_on else "rows"
        words = []
        for output in shown[:_MOST_OUTPUTS]:
            is_compound = len(shown) > 1 or (query.groups and not _is_plain_measure(output.value))
            words.append(self.operand(output.value) if is_compound else self.value(output.value))
            is_called = len(words[-1]) > _LONGEST_LABEL or self._is_combined(query)
            if (
                query in self.steps
                and is_called
                and not isinstance(output.value, Column | Verbatim)
            ):
                words[-1] += f' as "{output.name}"'
        if len(shown) > _MOST_OUTPUTS:
            words.append(f"{len(shown) - _MOST_OUTPUTS} more columns")
        text = listed(words)
        if query.groups:
            keys = (self.operand(key).replace("start of the", "calendar") for key in query.groups)
            each = f"each {listed(key.removeprefix('the ') for key in keys)}"
            text = f"{text} for {each}" if text else each
        if query.group_sets:
            text += f" (and for other groupings of {'it' if len(query.groups) == 1 else 'them'})"
        return f"each different {text}" if query.distinct and not query.distinct_on else text

    def _is_combined(self, query: Query) -> bool:
        return any(source.operation and query in source.queries for source in self._owners)

    def _join(self, join: Join) -> str:
        left, right = (
            self._join(side) if isinstance(side, Join) else self.relation(side)
            for side in (join.left, join.right)
        )
        if isinstance(join.right, Join):
            right = f"({right})"
        if join.method == "POSITIONAL":
            return f"{left} beside {right}, row by row"
        if not join.conditions:
            return f"{left} paired with every row of {right}"
        keys = [self._shared_key(join, test) for test in join.conditions]
        with self._inside(self._current, is_in_join=True):
            on = f"by {listed(keys)}" if all(keys) else f"so that {self.all_of(join.conditions)}"
        if join.method == "ASOF":
            on += " (the nearest only)"
        if isinstance(join.left, Join):
            if join.kind == "INNER":
                return f"{left}, then with {right} {on}"
            left = f"({left})"
        return _JOINS[join.kind].format(left, right, on)

    def _shared_key(self, join: Join, test: Expression) -> str:
        """The heading that a test matches on both sides, if no other column has it."""
        match test:
            case Comparison(Column() as one, "=", Column() as other) if one.source != other.source:
                label = self.heading(one)
                here = (
                    Column(source, name) for source in relations(join) for name in source.columns
                )
                twins = {column for column in here if self.heading(column) == label} - {one, other}
                are_alike = all(_are_equal(self._current, t, one) for t in twins) or all(
                    _are_equal(self._current, t, other) for t in twins
                )
                return label if label == self.heading(other) and are_alike else ""
        return ""

    def _ranking(self, query: Query) -> list[str]:
        clauses = [f"sorted by {self.order(query.order)}"] if query.order else []
        if [key.value for key in query.order] == [output.value for output in _shown(query)]:
            clauses = [self.direction(query.order[0])] if len(query.order) == 1 else clauses
        if query.distinct_on:
            clauses.append(
                f"only the first for each {listed(map(self.operand, query.distinct_on))}"
            )
        if (limit := query.limit) and limit.offset:
            clauses.append(f"skipping the first {self.operand(limit.offset)}")
        if limit and limit.count:
            number = self.operand(limit.count) + ("%" if limit.is_percent else "")
            which = "next" if limit.offset else "first"
            clauses.append(f"only the {which} {'one' if number == '1' else number}")
        return clauses


def _shown(query: Query) -> list[Output]:
    return [output for output in query.outputs if output.value not in query.groups]


def _is_plain_measure(value: Expression) -> bool:
    return isinstance(value, Call) and value.is_aggregate and not narrowed(value)[1]


def _are_equal(query: Query, one: Column, other: Column) -> bool:
    """Whether an inner join holds them equal, so that it is no matter which is meant."""
    tests = [test for join in query.joins if join.kind == "INNER" for test in join.conditions]
    return Comparison(one, "=", other) in tests or Comparison(other, "=", one) in tests
