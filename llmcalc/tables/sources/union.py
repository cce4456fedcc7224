"""In the worker: the rows of many files as one table."""

import re
from dataclasses import dataclass, field, replace
from itertools import groupby

import duckdb

from llmcalc.tables.connection import Connection
from llmcalc.tables.formats.parquet import SOURCE_FILE
from llmcalc.tables.layout.grid import Grid, Hint, Row
from llmcalc.tables.model import Remark, TableError, counted
from llmcalc.tables.names import literal, literals

_AT_ONCE = 200  # queries in one UNION ALL


@dataclass
class UnionGrid(Grid):
    """Its last column holds a tag for each file, since a name could pass for a date or a total."""

    files: dict[str, str] = field(default_factory=dict)  # the names, by tag
    grids: dict[str, Grid] = field(default_factory=dict)  # by tag; captions go by our places
    margins_by_file: dict[str, list[Row]] = field(default_factory=dict)


@dataclass(frozen=True)
class _Part:
    grid: Grid
    places: list[int]
    tag: str

    def layout(self) -> object:
        """Equal for files that one scan can read."""
        return (self.grid.direct[0], self.places) if self.grid.direct else self.tag


def _rows_of(parts: list[_Part]) -> str:
    first = parts[0]
    source, tag = first.grid.source, literal(first.tag)
    if first.grid.direct:
        paths = [part.grid.direct[1] for part in parts if part.grid.direct]
        source = first.grid.direct[0].of(paths)
        tag = f"[{literals(part.tag for part in parts)}][file_index::INT + 1]"
    cells = [*(f"c{place}" for place in first.places), tag]
    return f"SELECT {', '.join(f'{cell} AS c{n}' for n, cell in enumerate(cells))} FROM {source}"


class FileUnion:
    """Collects cells as text, so that types are inferred over all the files.

    If it is `deferred`, no row is read yet. That is several times quicker, but an irregular row
    then raises DuckDB's error as the table is built.
    """

    def __init__(self, db: Connection, table: str, headers: list[str], deferred: bool) -> None:
        self._deferred = deferred
        self._pending: list[_Part] = []
        self._db = db
        self._table = table
        self.headers = headers
        self._grids: dict[str, Grid] = {}
        self._hints: dict[int, Hint] = {}
        columns = ", ".join(f"c{place} VARCHAR" for place in range(len(headers) + 1))
        db.execute(f"CREATE OR REPLACE TABLE {table} ({columns})")

    def add(self, file: str, grid: Grid, places: list[int]) -> None:
        """`places` says where `grid` has each of our columns."""
        part = _Part(grid, places, _tag(len(self._grids)))
        if self._deferred:
            self._pending.append(part)
        else:
            grid = self._insert(part)
        captions = {ours: grid.captions.get(place, "") for ours, place in enumerate(places)}
        self._grids[file] = replace(grid, captions=captions)
        for ours, place in enumerate(places):
            if hint := grid.hints.get(place):
                self._hints[ours] = _combined(self._hints.get(ours, hint), hint)

    def grid(self) -> UnionGrid:
        separators = {grid.separator for grid in self._grids.values()}
        queries = [_rows_of(list(parts)) for _, parts in groupby(self._pending, _Part.layout)]
        while len(queries) > _AT_ONCE:
            self._db.execute(f"INSERT INTO {self._table} {' UNION ALL '.join(queries[:_AT_ONCE])}")
            del queries[:_AT_ONCE]
        first = next(iter(self._grids.values()))
        joined = UnionGrid(
            [*self.headers, SOURCE_FILE],
            f"({' UNION ALL '.join([f'FROM {self._table}', *queries])})",
            by_file({file: grid.remarks for file, grid in self._grids.items()}),
            separator=min(separators) if len(separators) == 1 else "",
            laid_out=any(grid.laid_out for grid in self._grids.values()),
            hints=self._hints,
            files={_tag(number): file for number, file in enumerate(self._grids)},
            numbers=[*first.numbers, 0] if first.numbers else [],
            grids={_tag(number): grid for number, grid in enumerate(self._grids.values())},
            margins_by_file={file: grid.margins for file, grid in self._grids.items()},
        )
        if len(separators) > 1:  # other programs wrote them, so the first rows speak for few
            return joined
        return replace(joined, fallback=lambda: joined)  # which lets it be read in one pass

    def drop(self) -> None:
        self._db.execute(f"DROP TABLE IF EXISTS {self._table}")

    def _insert(self, part: _Part) -> Grid:
        try:
            self._db.execute(f"INSERT INTO {self._table} {_rows_of([part])}")
        except duckdb.InvalidInputException:
            if part.grid.fallback is None:
                raise
            grid = part.grid.fallback()
            if grid.headers != part.grid.headers:
                raise TableError("a row far down has more columns than its headings") from None
            return self._insert(replace(part, grid=grid))
        return part.grid


def _combined(first: Hint, second: Hint) -> Hint:
    remarks = list(dict.fromkeys(first.remarks + second.remarks))
    if (first.kind, first.unit) == (second.kind, second.unit):
        return replace(first, remarks=remarks)
    if first.unit and second.unit:
        text = (
            f"is in {first.unit} in one file and {second.unit} in another, which may not be added"
        )
        remarks.append(Remark(text, warning=True, settled_by=SOURCE_FILE))
    return Hint(remarks=remarks)


def some_files(names: list[str]) -> str:
    shown = list(dict.fromkeys(names))[:3]
    rest = len(set(names)) - len(shown)
    return ", ".join(shown) + (f" and {rest} more" if rest else "")


def _tag(number: int) -> str:
    return "file " + str(number).translate(str.maketrans("0123456789", "bcdfghjkmp"))


def by_file(remarks: dict[str, list[Remark]]) -> list[Remark]:
    """Each file's remarks under its name. Those that differ only in their numbers are said once."""
    alike: dict[tuple[str, str, bool], dict[str, Remark]] = {}
    for file, own in remarks.items():
        for remark in own:
            key = (re.sub(r"\d+ (\w+?)s?\b|\d+", r"\1", remark.text), remark.column, remark.warning)
            alike.setdefault(key, {}).setdefault(file, remark)
    merged = []
    for same in alike.values():
        file, first = next(iter(same.items()))
        if len(same) > 1:
            file += f" (and likewise in {counted(len(same) - 1, 'more file')})"
        merged.append(replace(first, text=f"in {file}: {first.text}"))
    return merged
