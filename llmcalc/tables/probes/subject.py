"""The query under test, and the ways in which a probe can put questions to its data."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from typing import Any

from llmcalc.core.doubts import Doubt
from llmcalc.core.text import printable
from llmcalc.tables.model import QueryResult, TableInfo, shorten
from llmcalc.tables.names import identifier
from llmcalc.tables.probes.inquiry import Inquiry
from llmcalc.tables.query.expressions import Expression
from llmcalc.tables.query.model import Query
from llmcalc.tables.query.writing import Part, Swap, all_of, sql

Row = tuple[Any, ...]
# Runs one statement where the data is. It raises ArithmeticError for a fault that lies in the
# values, such as a division by zero, and TimeoutError when the time is up.
Fetch = Callable[[str], list[Row]]

_MOST_BITS = 100_000_000
_MOST_ROWS = 1000  # of two results that are compared here, and not where the data is


class Subject:
    def __init__(self, query: Query, result: QueryResult, inquiry: Inquiry, fetch: Fetch) -> None:
        self.query, self.result, self.inquiry, self._fetch = query, result, inquiry, fetch
        self.question = inquiry.question
        self.queries = query.all()
        read = {s.name: s.table for inner in self.queries for s in inner.sources if s.table}
        self.tables = [read[name] for name in sorted(read)]
        self._fetched: dict[str, list[Row]] = {}

    def doubt(
        self, kind: str, text: str, advice: str, *, discreet: str = "", mendable: bool = True
    ) -> Doubt:
        """A `text` that quotes cells needs a `discreet` one, for a model that may not see them."""
        told = text if self.inquiry.quoting or not discreet else discreet
        return Doubt(kind, text, advice=f"{told} {advice}", mendable=mendable)

    def fetch(self, statement: str) -> list[Row]:
        """Its rows. The same statement is never run twice."""
        if statement not in self._fetched:
            self._fetched[statement] = self._fetch(statement)
        return self._fetched[statement]

    def rows(self, query: Query, *tests: Expression | str, swaps: Sequence[Swap] = ()) -> str:
        """The FROM and WHERE clauses that give the rows which `query` works on."""
        source = f"FROM {sql(query.source, *swaps)} " if query.source else ""
        return f"{source}WHERE {all_of([*filter(query.is_local, query.conditions), *tests])}"

    def in_some_group(
        self,
        query: Query,
        having: str,
        *tests: Expression | str,
        show: str = "count(*)",
        swaps: Sequence[Swap] = (),
    ) -> Row | None:
        """`show` for one group of the rows of `query` for which `having` holds."""
        groups = f"GROUP BY {', '.join(map(sql, query.keys))} " if query.keys else ""
        rows = self.rows(query, *tests, swaps=swaps)
        found = self.fetch(f"SELECT {show} {rows} {groups}HAVING {having} LIMIT 1")
        return found[0] if found else None

    def some_row_passed(self, test: Expression) -> bool:
        """Whether the result itself shows that, which saves a pass over the table."""
        query, rows = self.query, self.result.rows
        tests = [*query.conditions]
        if all(join.kind == "INNER" for join in query.joins):
            tests += [own for join in query.joins for own in join.conditions]
        if not rows or query.group_sets or not any(test is own for own in tests):
            return False
        if query.groups or not query.measures():
            return True
        cells = zip(query.values, rows[0], strict=False) if not query.is_open else ()
        return any(value in query.measures("sum", "avg", "count") and cell for value, cell in cells)

    def is_unique(self, table: TableInfo | None, column: str) -> bool:
        """Whether no value of a stored column repeats. Ids mostly rise, which is quick to see."""
        if not table:
            return False
        name = identifier(column)
        filled = f"FROM {identifier(table.name)} WHERE {name} IS NOT NULL"
        values = f"count(DISTINCT {name})"
        if table.storage != "server":
            if not self.fetch(f"SELECT 1 {filled} QUALIFY {name} <= lag({name}) OVER () LIMIT 1"):
                return True
            if any((c.name, c.type) == (column, "BIGINT") for c in table.columns):
                [(low, high)] = self.fetch(f"SELECT min({name}), max({name}) {filled}")
                if high - low < min(_MOST_BITS, 64 * table.rows):  # a bit for each is far quicker
                    values = f"bit_count(bitstring_agg({name}, ({low})::BIGINT, ({high})::BIGINT))"
        return bool(self.fetch(f"SELECT count(*) = {values} {filled}")[0][0])

    def matters(self, old: Part, new: Part | str) -> bool:
        """Whether the result changes if `new` takes the place of `old`. See `writing.sql`."""
        return self.changes((old, new))

    def changes(self, *swaps: Swap) -> bool:
        """Whether the result changes with these swaps. Where it does not, that takes one pass."""
        try:
            new = self._outcome(sql(self.query, *swaps))
        except ArithmeticError:  # which the query itself does not raise
            return True
        if min(new.total(), _MOST_ROWS + 1) != min(self.result.row_count, _MOST_ROWS + 1):
            return True
        if new.total() <= _MOST_ROWS:
            return new != _comparable(self.result.rows) and new != self._outcome(sql(self.query))
        sides = [f"SELECT * FROM ({sql(self.query, *each)}) _side" for each in ((), swaps)]
        [(count,)] = self.fetch(f"SELECT count(*) FROM ({sides[1]}) _rows")
        differing = f"SELECT 1 FROM ({' EXCEPT '.join(sides)}) _rows LIMIT 1"
        return count != self.result.row_count or bool(self.fetch(differing))

    def _outcome(self, statement: str) -> Counter[Row]:
        return _comparable(self.fetch(f"SELECT * FROM ({statement}) _rows LIMIT {_MOST_ROWS + 1}"))


def _comparable(rows: Iterable[Row]) -> Counter[Row]:
    """In any order, and without the noise that the order of adding floats brings."""

    def plain(cell: object) -> object:
        if isinstance(cell, float):
            return Decimal(f"{cell:.12g}") if math.isfinite(cell) else str(cell)
        return cell if isinstance(cell, int | Decimal | None) else str(cell)

    return Counter(tuple(map(plain, row)) for row in rows)


def quoted(cell: object) -> str:
    text = printable(str(cell))
    return f"'{text if len(text) <= 60 and text.isprintable() else shorten(text, 60)}'"
