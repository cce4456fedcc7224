"""A server's tables: the names that they go by, and a search among them."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from llmcalc.core.kinds import Kind
from llmcalc.tables.columns.heading_units import kind_of_heading
from llmcalc.tables.model import ColumnInfo, TableInfo
from llmcalc.tables.remote.driver import ServerColumn, ServerTable

_NAME_WEIGHT = 4  # a word in a table's name, against one in a column's
_NEAR = 0.25  # of the best match's score
_FILLER = {"a", "an", "and", "are", "at", "by", "for", "in", "is", "of", "on", "the", "to", "what"}


@dataclass(frozen=True)
class ListedTable:
    stored: ServerTable
    info: TableInfo


class Catalog:
    def __init__(self, tables: Sequence[ServerTable] = ()) -> None:
        endings = Counter(_lower(table.path[start:]) for table in tables for start in (1, 2))
        self.tables = [ListedTable(table, _info(table, endings)) for table in tables]
        self._by_name: dict[str, list[ListedTable]] = {}
        for listed in self.tables:
            self._by_name.setdefault(listed.stored.path[-1].lower(), []).append(listed)

    def has(self, name: str) -> bool:
        return name.lower() in self._by_name

    def matching(self, path: Sequence[str]) -> list[ListedTable]:
        """What a name, with or without its schema, may mean. Case matters only to break a tie."""
        named = self._by_name.get(path[-1].lower(), [])
        found = [t for t in named if _lower(t.stored.path[-len(path) :]) == _lower(path)]
        found = [t for t in found if t.stored.path[-len(path) :] == tuple(path)] or found
        return [t for t in found if t.stored.is_default and len(path) == 1] or found


def search(tables: Sequence[TableInfo], text: str) -> list[TableInfo]:
    """The tables that `text` is about, the likeliest first. A rare word counts for more."""
    typed = [word for word in _words(text) if word not in _FILLER]
    asked = {*typed, *(first + second for first, second in pairwise(typed))}  # "line items"
    names = [set(_words(table.name)) for table in tables]
    columns = [
        set(_words(" ".join(f"{c.name} {c.header}" for c in table.columns))) for table in tables
    ]
    in_names, in_columns = (Counter(w for own in p for w in own & asked) for p in (names, columns))

    def weight(words: set[str], counts: Counter[str]) -> float:
        return sum(math.log(1 + len(tables) / counts[word]) for word in words & asked)

    scores = [
        _NAME_WEIGHT * weight(name, in_names) * len(name & asked) / max(len(name), 1)
        + weight(own, in_columns)
        for name, own in zip(names, columns, strict=True)
    ]
    least = _NEAR * max(scores, default=0)
    ranked = sorted(zip(scores, tables, strict=True), key=lambda pair: -pair[0])
    return [table for score, table in ranked if score and score >= least]


def _words(text: str) -> list[str]:
    """`OrderLines_07` gives order, line and 7."""
    words = re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower())
    return [word.lstrip("0") or "0" if word.isdigit() else _singular(word) for word in words]


def _singular(word: str) -> str:
    if len(word) <= 3 or word in _FILLER:
        return word
    return re.sub(r"(?<=ss|ch|sh|us)es$|(?<=x)es$|(?<![su])s$", "", re.sub("ies$", "y", word))


def _info(table: ServerTable, endings: Counter[tuple[str, ...]]) -> TableInfo:
    """Its name is the shortest that means only this table."""
    starts = (start for start in (2, 1) if endings[_lower(table.path[start:])] == 1)
    path = table.path[2 if table.is_default else next(starts, 0) :]
    columns = tuple(map(_column_info, table.columns))
    return TableInfo(".".join(path), table.rows, columns, storage="server", estimated=True)


def _column_info(column: ServerColumn) -> ColumnInfo:
    is_number = column.type in ("BIGINT", "DECIMAL", "DOUBLE")
    kind, unit = kind_of_heading(column.name) if is_number else (Kind.UNKNOWN, None)
    return ColumnInfo(column.name, column.comment or column.name, column.type, kind, unit)


def _lower(path: Sequence[str]) -> tuple[str, ...]:
    return tuple(part.lower() for part in path)
