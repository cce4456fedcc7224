"""Finds the rows of a table that may sum up others, and the sums of the rows between them."""

import operator
import re
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from llmcalc.tables.connection import Connection, is_exact_number, is_float, one_row
from llmcalc.tables.layout.total_labels import LABEL, PLAIN_LABEL
from llmcalc.tables.names import identifier, literal

Amount = int | Decimal

_FIRST_ROWS = 5000  # they show which is the quicker way to search a column
_IS_PLAIN = re.compile(PLAIN_LABEL).fullmatch


@dataclass(frozen=True)
class Candidate:
    row: int
    label: str  # empty if it has none
    is_bare: bool  # it has amounts, and none of the words or dates that other rows have
    has_gap: bool
    words: int  # how many of its cells hold text
    amounts: tuple[Amount, ...]

    @cached_property
    def plainly_labelled(self) -> bool:
        is_rating = self.label.lower() == "average" and self.words > 1 and not self.has_gap
        return bool(_IS_PLAIN(self.label)) and not is_rating  # as in Good, Average, Poor


@dataclass(frozen=True)
class RowSums:
    """The sums of a run of consecutive data rows."""

    rows: int
    sums: tuple[Amount, ...]

    def __add__(self, other: "RowSums") -> "RowSums":
        return RowSums(self.rows + other.rows, tuple(map(operator.add, self.sums, other.sums)))

    def __sub__(self, other: "RowSums") -> "RowSums":
        return RowSums(self.rows - other.rows, tuple(map(operator.sub, self.sums, other.sums)))


class SummaryRows:
    def __init__(self, db: Connection, table: str, types: dict[str, str], rows: int) -> None:
        """`types` are those of the columns to look at, by name."""
        self._db, self._table, self._rows = db, table, rows
        self._types = {identifier(name): kind for name, kind in types.items()}
        numeric = [n for n, kind in self._types.items() if is_exact_number(kind) or is_float(kind)]
        spans = [name for name, kind in self._types.items() if kind == "INTERVAL"]
        self.amounts = numeric + [f"epoch_ms({name})" for name in spans]
        self._texts = [name for name, kind in self._types.items() if kind == "VARCHAR"]
        others = [f"{name} IS NULL" for name in self._types if name not in numeric + spans]
        self.bare = f"({' AND '.join(others) or 'false'})"  # SQL, as `labelled` is

    @cached_property
    def labelled(self) -> str:
        """SQL for whether a row has the label of a total."""
        texts = self._texts if self._rows <= _FIRST_ROWS else self._columns_with_labels()
        tests = [f"regexp_matches({name}, {literal(LABEL)})" for name in texts]
        return f"({' OR '.join(tests) or 'false'})"

    def where(self, test: str, limit: int) -> list[Candidate]:
        texts = f"[{', '.join(self._texts)}]::VARCHAR[]"
        label = f"list_filter({texts}, lambda cell: regexp_matches(cell, {literal(LABEL)}))[1]"
        words = f"list_count(list_filter({texts}, lambda cell: trim(cell, '-–—') <> ''))"
        gap = " OR ".join(f"{name} IS NULL" for name in self._types)
        found = self._db.execute(f"""
            SELECT rowid, {label}, {self.bare}, {gap}, {words},
                {", ".join(self.amounts)} FROM {self._table} WHERE {test} LIMIT {limit}
        """).fetchall()
        return [
            Candidate(row, label or "", is_bare and any(amounts), gap, words, _exact(amounts))
            for row, label, is_bare, gap, words, *amounts in sorted(found)
        ]

    def runs(self, candidates: list[Candidate]) -> list[RowSums]:
        """The data rows before each candidate, and those after the last."""
        sums = ", ".join(f"sum({amount})" for amount in self.amounts)
        rows = f"(SELECT rowid, {', '.join(self._types)} FROM {self._table}) t"
        if len(candidates) == 1:
            row = candidates[0].row
            grouped = f"(rowid > {row})::INTEGER, count(*), {sums} FROM {rows} WHERE rowid <> {row}"
        else:
            starts = ",".join(str(row) for row in [-1, *(one.row for one in candidates)])
            grouped = f"""s."#run" - 1, count(*), {sums} FROM {rows}
                ASOF JOIN unnest('[{starts}]'::BIGINT[]) WITH ORDINALITY s("#start", "#run")
                ON t.rowid >= s."#start" WHERE t.rowid <> s."#start" """
        found = self._db.execute(f"SELECT {grouped} GROUP BY 1").fetchall()
        runs = {run: RowSums(count, _exact(sums)) for run, count, *sums in found}
        nothing = RowSums(0, (0,) * len(self.amounts))
        return [runs.get(run, nothing) for run in range(len(candidates) + 1)]

    def lone_gaps(self, row: int) -> list[str]:
        """The types of the columns in which this row alone is empty."""
        tests = ", ".join(f"bool_and(({name} IS NULL) = (rowid = {row}))" for name in self._types)
        alone = one_row(self._db, f"SELECT {tests} FROM {self._table}")
        return [
            kind for kind, is_alone in zip(self._types.values(), alone, strict=True) if is_alone
        ]

    def _columns_with_labels(self) -> list[str]:
        """Searching is slow, so a column that repeats itself has each value searched only once."""
        if not self._texts:
            return []
        counts = ", ".join(f"count(DISTINCT {name})" for name in self._texts)
        distinct = one_row(
            self._db, f"SELECT {counts} FROM (FROM {self._table} LIMIT {_FIRST_ROWS})"
        )
        return [
            name
            for name, count in zip(self._texts, distinct, strict=True)
            if self._db.execute(f"""
                FROM (SELECT {"DISTINCT" if count < 0.9 * _FIRST_ROWS else ""} {name} AS cell
                    FROM {self._table} LIMIT {self._rows})
                WHERE regexp_matches(cell, {literal(LABEL)}) LIMIT 1
            """).fetchall()
        ]


def _exact(amounts: list[Amount | float | None]) -> tuple[Amount, ...]:
    return tuple(Decimal(f"{a:.30e}") if isinstance(a, float) else a or 0 for a in amounts)
