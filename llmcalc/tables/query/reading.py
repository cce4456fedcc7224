"""A query in plain words, for someone who cannot read SQL. No model has a hand in it."""

from dataclasses import dataclass

from llmcalc.core.text import listed, printable
from llmcalc.tables.query.expressions import (
    Call,
    Column,
    Comparison,
    Expression,
    Verbatim,
    aggregates,
    find,
)
from llmcalc.tables.query.model import Join, Query, Relation
from llmcalc.tables.query.phrases import Phrases

UNWORDED = "The part between backticks cannot be put in words."
_LONGEST_LABEL = 60  # an inner query's column is called by what it is, if that is no longer
_MOST_OUTPUTS = 12
_JOINS = {
    "INNER": "{0} matched with {1} {2}",
    "LEFT": "every row of {0} with any match in {1} {2}",
    "RIGHT": "every row of {1} with any match in {0} {2}",
    "FULL": "every row of {0} and of {1}, matched {2}",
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
    lines = [line[0].upper() + line[1:] if _starts_with_prose(line) else line for line in lines]
    if reader.unworded:
        lines.append(UNWORDED)
    return QueryWords(
        "\n".join(" ".join(printable(x).split("\n")) for x in lines), not reader.unworded
    )


class QueryReader(Phrases):
    def __init__(self, root: Query, *, name_tables: bool = False) -> None:
        super().__init__()
        self.steps: list[Query] = []
        self._root, self._current = root, root
        self._labels: dict[Column, str] = {}
        self._owners = {source: query for query in root.all() for source in query.sources}
        read = {source.name for source in self._owners if source.table or source.kind == "result"}
        self.names_tables = name_tables or len(read) > 1

    def sentences(self) -> list[str]:
        lines = [self.inner(self._root)]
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
        rivals = (
            Column(s, name) for s in owner.sources if s is not column.source for name in s.columns
        )
        if any(
            rival.name == column.name and not _are_equal(owner, column, rival) for rival in rivals
        ):
            return f"{label} ({self.relation(column.source)})"
        return label

    def heading(self, column: Column) -> str:
        """The file's own heading, or what an inner query made it of: an alias could mislead."""
        if column not in self._labels:
            label = column.name
            if stored := column.stored:
                label = " ".join(stored.info.header.split()) or stored.info.name
            elif column.source.kind == "query" and column.definitions:
                each = {self._within(inner, value) for inner, value in column.definitions}
                label = each.pop() if len(each) == 1 else f'"{column.name}"'
                if len(label) > _LONGEST_LABEL:
                    label = f'"{column.name}"'
            self._labels[column] = label
        return self._labels[column]

    def inner(self, query: Query, *, rows_only: bool = False) -> str:
        outer, self._current = self._current, query
        try:
            return self._sentence(query, rows_only)
        finally:
            self._current = outer

    def _within(self, query: Query, value: Expression) -> str:
        outer, self._current = self._current, query
        try:
            return self.value(value)
        finally:
            self._current = outer

    def _sentence(self, query: Query, rows_only: bool) -> str:
        text = "rows" if rows_only else self._outputs(query)
        if isinstance(query.source, Join):
            text += f", from {self._join(query.source)}"
        elif query.source and (self.names_tables or not query.source.table):
            text += f" in {self.relation(query.source)}"
        clauses = [text]
        if query.conditions:
            clauses.append(f"where {self.all_of(query.conditions)}")
        if kept := (*query.having, *query.qualify):
            clauses.append(f"keeping those where {self.all_of(kept)}")
        if query.distinct_on:
            clauses.append(f"the first for each {listed(map(self.operand, query.distinct_on))}")
        if query.sample:
            clauses.append(f"in a random sample of {self.as_sql(query.sample)}")
        return ", ".join([*clauses, *self._ranking(query)])

    def _outputs(self, query: Query) -> str:
        shown = [output for output in query.outputs if output.value not in query.groups]
        is_all = all(output.is_starred for output in shown) and len(shown) >= sum(
            len(source.columns) for source in query.sources[:1]
        )
        if shown and is_all and not query.groups:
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
            each = f"each {listed(self.operand(k).removeprefix('the ') for k in query.groups)}"
            text = f"{text} for {each}" if text else each
        if query.group_sets:
            text += " (with subtotals)"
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
        keys = [self._shared_key(test) for test in join.conditions]
        on = f"on {listed(keys)}" if all(keys) else f"where {self.all_of(join.conditions)}"
        if join.method == "ASOF":
            on += " (the nearest only)"
        if isinstance(join.left, Join):
            if join.kind == "INNER":
                return f"{left}, then with {right} {on}"
            left = f"({left})"
        return _JOINS[join.kind].format(left, right, on)

    def _shared_key(self, test: Expression) -> str:
        match test:
            case Comparison(Column() as one, "=", Column() as other):
                sides = self._current.sources[:2] == self._current.sources
                if self.heading(one) == self.heading(other) and one.source is not other.source:
                    is_clear = (
                        sides or sum(one.name in s.columns for s in self._current.sources) < 3
                    )
                    return self.heading(one) if is_clear else ""
        return ""

    def _ranking(self, query: Query) -> list[str]:
        order = ", then ".join(map(self.ordering, query.order))
        clauses = [f"sorted by {order}"] if order else []
        if (limit := query.limit) and limit.offset:
            clauses.append(f"skipping the first {self.operand(limit.offset)}")
        if limit and limit.count:
            number = self.operand(limit.count) + ("%" if limit.is_percent else "")
            clauses.append(f"only the {'next' if limit.offset else 'first'} {number}")
        return clauses


def _is_plain_measure(value: Expression) -> bool:
    return isinstance(value, Call) and aggregates(value) == [value] and len(find(value, Call)) == 1


def _are_equal(query: Query, one: Column, other: Column) -> bool:
    """Whether an inner join holds them equal, so that it is no matter which is meant."""
    tests = [test for join in query.joins if join.kind == "INNER" for test in join.conditions]
    return Comparison(one, "=", other) in tests or Comparison(other, "=", one) in tests


def _starts_with_prose(line: str) -> bool:
    """A heading keeps its own letter case."""
    return line.split(" ")[0].rstrip(",") in _OPENINGS


_OPENINGS = {
    *("sum", "average", "median", "number", "highest", "lowest", "latest", "earliest", "rows"),
    *("each", "different", "step", "the", "whether", "minus", "commonest", "first", "last"),
    *("sample", "population", "correlation", "list", "product", "rank", "position"),
}
