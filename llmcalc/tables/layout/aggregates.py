"""Finds rows that are sums of other rows, whatever they are called: World, or a parent account.

They are data that people ask about, so they stay. A column is added that tells them apart.
"""

import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any

from llmcalc.tables.columns.date_patterns import is_period
from llmcalc.tables.columns.heading_words import IDENTIFIER, says
from llmcalc.tables.connection import Connection, one_row
from llmcalc.tables.layout.sum_trees import (
    SEARCHED,
    Parts,
    digits_agreeing,
    in_steps,
    levels_of,
    slack,
    sums_of_any,
    sums_of_neighbours,
)
from llmcalc.tables.model import ColumnInfo, Remark, TableInfo, counted
from llmcalc.tables.names import identifier, literal, literals, unused

_FIRST_ROWS = 300  # an outline shows in these
_MOST_ROWS = 200_000  # of an outline
_MOST_LABELS = 1000
_KEY_TYPES = ("VARCHAR", "BIGINT", "DATE", "TIMESTAMP")
_TRIED = 3  # columns of amounts, and of labels
# A name only tips the balance where the numbers are too round to be sure by themselves.
_LIKELY_NAME = re.compile(r"(?i)\b(world\w*|global|all|total|national|overall|persons|eu\d*)\b")
_COUNTRIES = {"Afghanistan", "Argentina", "Brazil", "China", "France", "Germany", "India", "Japan"}


@dataclass(frozen=True)
class _Levels:
    sql: str  # a row's level
    examples: tuple[str, ...]
    is_complete: bool = True  # the rows of level 0 count each amount once


def with_levels(
    db: Connection, draft: str, table: TableInfo, amounts: list[ColumnInfo]
) -> TableInfo:
    if table.rows < 3 or not any(c.type == "VARCHAR" for c in table.columns):
        return table
    search = _AggregateSearch(db, draft, table, amounts)
    levels = (search.by_period() or search.by_outline() or search.by_label()) if amounts else None
    if not levels:
        return replace(table, remarks=(*table.remarks, *search.named_wholes()))
    name = unused("total_level", [column.name for column in table.columns])
    db.execute(f"ALTER TABLE {draft} ADD {name} BIGINT; UPDATE {draft} SET {name} = {levels.sql}")
    [count] = one_row(db, f"SELECT count(*) FROM {draft} WHERE {name} > 0")
    text = f"has {counted(count, 'row')} summing up other rows; {name} is 0 in the plain rows"
    remarks = [Remark(text, levels.examples)]
    if not levels.is_complete:
        text = "some rows fit none of the sums, so more of them may be totals than this shows"
        remarks.append(Remark(text, column=name, warning=True))
    columns = (*table.columns, ColumnInfo(name, "(level of total)", "BIGINT"))
    return replace(table, columns=columns, remarks=(*table.remarks, *remarks), level_column=name)


class _AggregateSearch:
    def __init__(
        self, db: Connection, draft: str, table: TableInfo, amounts: list[ColumnInfo]
    ) -> None:
        self._db, self._draft, self._rows = db, draft, table.rows
        self._amounts = [identifier(column.name) for column in amounts[:_TRIED]]
        self._keys = [
            column
            for column in table.columns
            if column.type in _KEY_TYPES or says(column.header, IDENTIFIER)
            if column not in amounts
        ]
        self._first = self._fetch(_FIRST_ROWS)

    def by_period(self) -> _Levels | None:
        """Years, quarters and months in one column, as statistics offices publish a series."""
        for place, column in enumerate(self._keys):
            if column.type != "VARCHAR" or not is_period(self._first[0][place] or ""):
                continue
            cell = identifier(column.name)
            level = rf"""CASE WHEN regexp_full_match({cell}, '\d{{4}}') THEN 2
                WHEN regexp_matches({cell}, '[QKT][1-4]|[1-4]Q') THEN 1 ELSE 0 END"""
            year = rf"regexp_extract({cell}, '\d{{4}}')"
            found = self._db.execute(
                f"""SELECT arg_max({cell}, {level}), min(min({level})) OVER () FROM {self._draft}
                WHERE {year} <> '' AND regexp_matches({cell}, '^(\\d{{4}}|.*[A-Za-z-].*)$')
                GROUP BY {year} HAVING min({level}) < max({level}) AND count(DISTINCT {cell}) > 3
                ORDER BY 1 LIMIT 1"""
            ).fetchall()
            for example, lowest in found:
                return _Levels(f"greatest({level} - {lowest}, 0)", (example,))
        return None

    def by_outline(self) -> _Levels | None:
        """Each sum stands just above its parts, or just below them."""
        rows = self._first
        if self._rows > len(rows):
            if self._rows > _MOST_ROWS or not self._outline(rows):
                return None
            rows = self._fetch(_MOST_ROWS)
        parts = self._outline(rows)
        if not parts:
            return None
        levels = levels_of(parts)
        listed = [levels.get(place, 0) for place in range(len(rows))]
        labels = (next((c for c in rows[p] if isinstance(c, str)), "") for p in sorted(parts)[:4])
        is_complete = not _loose(parts, [bool(row[len(self._keys)]) for row in rows])
        return _Levels(
            f"('{listed}'::BIGINT[])[rowid + 1]", tuple(filter(None, labels)), is_complete
        )

    def by_label(self) -> _Levels | None:
        """The rows with one label are the sums of those with others, in each year or group."""
        cells = {c: [row[place] for row in self._first] for place, c in enumerate(self._keys)}
        has_ids = any(
            says(column.header, IDENTIFIER) and len(set(own)) == len(own)
            for column, own in cells.items()
        )
        if has_ids and self._rows > _MOST_LABELS:  # records of events, not statistics
            return None
        for column in [column for column in cells if column.type == "VARCHAR"][: 2 * _TRIED]:
            if levels := self._among_labels(identifier(column.name)):
                return levels
        return None

    def named_wholes(self) -> Iterator[Remark]:
        """Rates do not add up, so in a table of them only a name can show the whole."""
        for place, column in enumerate(self._keys[:_TRIED]):
            cells = [row[place] for row in self._first]
            if {"World", "WORLD"} & {*cells} and len(_COUNTRIES.intersection(cells)) > 1:
                text = (
                    "has a row for the world among its countries, and perhaps rows for regions;"
                    f" unless a query picks rows by {column.name}, they count as countries"
                )
                yield Remark(text, warning=True, settled_by=column.name)

    def _fetch(self, limit: int) -> list[tuple[Any, ...]]:
        cells = ", ".join([*(identifier(column.name) for column in self._keys), *self._amounts])
        return self._db.execute(f"SELECT {cells} FROM {self._draft} LIMIT {limit}").fetchall()

    def _outline(self, rows: list[tuple[Any, ...]]) -> Parts:
        width = len(self._keys)
        dated = [place for place, c in enumerate(self._keys) if c.type in ("DATE", "TIMESTAMP")]
        looks = [tuple(map(_look, row[:width])) for row in rows]
        amounts = [*zip(*rows, strict=True)][width:]
        columns = [in_steps(column) for column in amounts if not all(map(_is_a_digit, column))]

        def may_hold(total: int, part: int, is_only_part: bool) -> bool:
            if is_only_part:
                return looks[total] != looks[part]
            return all(rows[total][p] in (None, rows[part][p]) for p in dated)

        best: tuple[float, Parts] = (0, {})
        for numbers in columns:
            others = [other for other in columns if other != numbers]
            for order in (range(len(rows) - 1, -1, -1), range(len(rows))):
                parts = sums_of_neighbours(numbers, order, may_hold)
                weight = _outline_weight(parts, numbers, others, looks)
                if weight > best[0]:
                    best = weight, parts
        return best[1]

    def _among_labels(self, label: str) -> _Levels | None:
        sums = ", ".join(f"sum({amount})" for amount in self._amounts)
        groups = self._db.execute(
            f"SELECT {label}, {sums} FROM {self._draft} WHERE {label} NOT NULL GROUP BY 1"
            f" ORDER BY min(rowid) LIMIT {_MOST_LABELS + 1}"
        ).fetchall()
        if not 2 < len(groups) <= _MOST_LABELS:
            return None
        names, *columns = zip(*groups, strict=True)
        for amount, totals in zip(self._amounts, columns, strict=True):
            numbers = in_steps(totals)
            parts: Parts = {}
            for total, own, needed in sorted(_guesses(numbers), key=lambda g: numbers[g[0]]):
                if _LIKELY_NAME.search(names[total]):
                    needed -= 1
                if total not in parts:
                    weight = self._weight(label, amount, names[total], [names[p] for p in own])
                    if weight >= needed:
                        parts[total] = own
            if parts:
                levels = levels_of(parts)
                cases = (f"WHEN {literal(names[p])} THEN {level}" for p, level in levels.items())
                plain = sum(number for p, number in enumerate(numbers) if p not in parts)
                held = {part for own in parts.values() for part in own}
                top = sum(numbers[place] for place in parts if place not in held)
                return _Levels(
                    f"CASE {label} {' '.join(cases)} ELSE 0 END",
                    tuple(names[place] for place in reversed(parts))[:4],
                    plain <= 1.01 * top,
                )
        return None

    def _weight(self, label: str, amount: str, total: str, parts: list[str]) -> float:
        """The digits in which the sum agrees, over all the groups. 0 unless it holds throughout."""
        keys = [identifier(column.name) for column in self._keys]
        varying = ", ".join(f"min({key}) < max({key})" for key in keys)
        is_total, is_part = f"{label} = {literal(total)}", f"{label} IN ({literals(parts)})"
        varies = one_row(self._db, f"SELECT {varying} FROM {self._draft} WHERE {is_total}")
        by = ", ".join(key for key, does in zip(keys, varies, strict=True) if does) or "()"
        groups = self._db.execute(
            f"""SELECT sum({amount}) FILTER ({is_total}) AS total, sum({amount}) FILTER ({is_part}),
                count(*) = count(DISTINCT {label}), list({amount})[:20]
            FROM {self._draft} WHERE {is_total} OR {is_part} GROUP BY {by}
            HAVING total <> 0 LIMIT {_FIRST_ROWS}"""
        ).fetchall()
        if not all(group[2] for group in groups):
            return 0
        numbers = in_steps([n for g in groups for n in g[:2]] + [n for g in groups for n in g[3]])
        pairs = set(zip(numbers[: 2 * len(groups) : 2], numbers[1::2], strict=False))
        close = [(a, b) for a, b in pairs if abs(a - b) <= max(slack(a, len(parts)), abs(a) / 200)]
        if len(close) < 0.9 * len(pairs):
            return 0
        # One country may well have about half of a total, year after year.
        rough = [digits_agreeing(a, b) - 1 for a, b in close if abs(a - b) > slack(a, len(parts))]
        exact = [digits_agreeing(a, b) for a, b in close if abs(a - b) <= slack(a, len(parts))]
        return sum(exact) + max(rough, default=0)


def _is_a_digit(cell: object) -> bool:
    """Columns of these, such as terms or grades, add up by chance."""
    return cell is None or (isinstance(cell, int) and 0 <= cell < 10)


def _guesses(numbers: list[int]) -> list[tuple[int, list[int], float]]:
    """Sums with their parts, and the agreeing digits that it takes to believe each."""
    count = len(numbers)
    largest = max(range(count), key=lambda place: abs(numbers[place]))
    rest = [place for place in range(count) if place != largest]
    guesses = []
    if abs(sum(numbers) - 2 * numbers[largest]) <= abs(numbers[largest]) / 200:
        guesses.append((largest, rest, 1.5 if count > 3 else 2))
    for order in (range(count - 1, -1, -1), range(count)):
        found = sums_of_neighbours(numbers, order, lambda total, part, is_only: not is_only)
        guesses += [(total, own, 2.5 + math.log10(count)) for total, own in found.items()]
    tries = min(count, SEARCHED) * math.log10(2)
    return guesses + [(total, own, 2.5 + tries) for total, own in sums_of_any(numbers).items()]


def _outline_weight(
    parts: Parts, numbers: list[int], others: list[list[int]], looks: list[tuple[object, ...]]
) -> float:
    """Above 0 if the sums are more than chance would give."""
    loose = _loose(parts, list(map(bool, numbers)))
    if len(parts) < 2 or 2 * loose > len(numbers) or all(len(own) == 1 for own in parts.values()):
        return 0
    plain = Counter(look for place, look in enumerate(looks) if place not in parts)
    weight = 0.0
    for total, own in parts.items():
        weight += looks[total] not in plain  # it is written unlike any plain row
        if len(own) > 1:
            weight += digits_agreeing(numbers[total], sum(numbers[part] for part in own))
            agree = [other[total] == sum(other[part] for part in own) for other in others]
            if agree:
                weight += 1 if any(agree) else -0.5
    places = math.log10(2 * len(numbers))  # where chance might have put a sum, or a loose row
    return weight - min(len(parts) * (places - math.log10(len(parts))) + 2, loose * places + 1.2)


def _loose(parts: Parts, has_amount: list[bool]) -> int:
    """How many rows are neither a sum nor a part of one."""
    bound = {*parts, *(part for own in parts.values() for part in own)}
    return sum(has for place, has in enumerate(has_amount) if place not in bound)


def _look(cell: object) -> object:
    """What sets a parent's label apart: a gap, capitals, a dash before it or a shorter code."""
    if not isinstance(cell, str):
        return len(str(cell).rstrip("0.")) if isinstance(cell, Decimal) else cell is None
    start = re.sub(r"\d", "9", re.split(r"[^\W\d]", cell)[0])
    return cell.isupper() and len(cell) > 3, start, bool(re.search(r"\d", cell))
