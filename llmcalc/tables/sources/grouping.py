"""In the worker: reads a batch of files, and sorts their tables into groups with equal headings."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import PurePath

import duckdb

from llmcalc.tables.connection import Connection
from llmcalc.tables.formats import delimited
from llmcalc.tables.formats.detect import read_file
from llmcalc.tables.formats.duckdb_files import read_duckdb
from llmcalc.tables.formats.parquet import parquet_table, parquet_types
from llmcalc.tables.formats.views import View
from llmcalc.tables.layout.grid import Contents, Grid, Layouts
from llmcalc.tables.model import Options, Remark, TableError, counted
from llmcalc.tables.names import plain_name
from llmcalc.tables.sources.batch import Batch, Member, partitions_of, stamp_of, stem_of, store_of
from llmcalc.tables.sources.union import FileUnion, some_files
from llmcalc.tables.statements.grid import StatementGrid, joined

_NAMED_FAILURES = 5
_CHANGED = "it has changed since it was loaded"


@dataclass
class FileGroup:
    """The files that make one table."""

    headers: list[str]
    part: str  # its sheet, if the files have several
    title: str = ""  # what the table is named after; empty for the source's main table
    files: list[str] = field(default_factory=list)
    grid: Grid | None = None


def read_one(
    db: Connection, member: Member, options: Options, layouts: Layouts | None = None
) -> Contents:
    if member.has_changed:
        raise TableError(_CHANGED)
    match store_of(member.path):
        case "duckdb":
            return read_duckdb(db, member)
        case "parquet":
            member = replace(member, name="")  # the folders above a lone file are no partitions
            return Contents([parquet_table(db, {member: parquet_types(db, member)}, options)])
    return read_file(db, member.path, member.name, options, layouts)


class FileGrouper:
    def __init__(self, db: Connection, options: Options, *, deferred: bool) -> None:
        self._deferred = deferred  # see `FileUnion`
        self._db = db
        self._options = options
        self._groups: dict[Hashable, FileGroup] = {}
        self._unions: dict[Hashable, FileUnion] = {}
        self._parquet: dict[Hashable, dict[Member, dict[str, str]]] = {}
        self._statements: dict[Hashable, dict[str, StatementGrid]] = {}
        self.remarks: list[Remark] = []  # that belong to no table

    def read(self, batch: Batch) -> list[FileGroup]:
        """The group with most files comes first."""
        unread = dict(batch.unread)
        self.remarks += batch.remarks
        size = sum(stamp_of(member.path)[0] for member in batch.members)
        layouts: Layouts | None = {} if size >= delimited.IN_PLACE_BYTES else None
        for member in batch.members:
            try:
                self._add(member, layouts)
            except (TableError, duckdb.Error) as error:
                cause = str(error).partition("\n")[0]
                if member.name.lower().endswith(".docx"):  # most are letters or notes
                    self.remarks.append(Remark(f"skipped {member.name}", (cause,)))
                else:
                    unread[member.name] = cause
        for key, grids in self._statements.items():
            self._groups[key].grid = joined(grids)
        for key, union in self._unions.items():
            self._groups[key].grid = union.grid()
        for key, files in self._parquet.items():
            self._groups[key].grid = parquet_table(self._db, files, self._options, named=True)
        groups = sorted(self._groups.values(), key=lambda group: -len(group.files))
        if not groups:
            first = (f"{name}: {cause}" for name, cause in unread.items())
            raise TableError(next(first, "it has no files that hold tables"))
        has_main = len(groups) == 1 or len(groups[0].files) > len(groups[1].files)
        for group in groups:
            if not (has_main and group is groups[0]):
                group.title = f"{_stem(group, groups)} {group.part}"
            assert group.grid
            group.grid.remarks[:0] = [*_unread(unread), *_left_out(group, groups), *_made_of(group)]
        return groups

    def close(self) -> None:
        for union in self._unions.values():
            union.drop()

    def _add(self, member: Member, layouts: Layouts | None) -> None:
        if not member.has_changed and store_of(member.path) == "parquet":
            types = parquet_types(self._db, member)
            keys = [folder.partition("=")[0] for folder in partitions_of(member.name)]
            key: Hashable = ("parquet", frozenset(_labels(list(types))), frozenset(keys))
            self._parquet.setdefault(key, {})[member] = types
            self._join(key, [*types, *keys], member, "")
            return
        contents = read_one(self._db, member, self._options, layouts)
        if not contents.grids:
            raise TableError("it holds no list of records")
        self.remarks += [replace(r, text=f"{member.name}: {r.text}") for r in contents.remarks]
        if isinstance(main := contents.grids[0], StatementGrid):
            self._statements.setdefault(main.form, {})[member.name] = main
            self._join(main.form, main.headers, member, "")
            if len(contents.grids) > 1:
                text = f"{member.name} has other tables too; load it alone for those"
                self.remarks.append(Remark(text))
            return
        alike = Counter(frozenset(_labels(grid.headers)) for grid in contents.grids)
        for grid in contents.grids:
            part = grid.part if len(contents.grids) > 1 else ""
            if grid.typed:
                self._join((member, grid.part), grid.headers, member, part).grid = grid
                continue
            labels = _labels(grid.headers)
            # Sheets such as Budget and Actual share their headings, but are not one table.
            key = (frozenset(labels), grid.part if alike[frozenset(labels)] > 1 else "")
            if key not in self._unions:
                table = f"_union{len(self._unions)}"
                self._unions[key] = FileUnion(self._db, table, grid.headers, self._deferred)
            union = self._unions[key]
            try:
                union.add(member.name, grid, [*map(labels.index, _labels(union.headers))])
            except BaseException:
                if key not in self._groups:
                    self._unions.pop(key).drop()
                raise
            self._join(key, grid.headers, member, part)

    def _join(self, key: Hashable, headers: list[str], member: Member, part: str) -> FileGroup:
        group = self._groups.setdefault(key, FileGroup(headers, part))
        group.files.append(member.name)
        return group


def _labels(headers: list[str]) -> list[tuple[str, int]]:
    """Headings without their case and spacing. Equal ones are told apart by their order."""
    seen: Counter[str] = Counter()
    labels = []
    for header in headers:
        text = " ".join(re.split(r"[\s_]+", header.casefold())).strip()
        seen[text] += 1
        labels.append((text, seen[text]))
    return labels


def _stem(group: FileGroup, groups: list[FileGroup]) -> str:
    """The folder that its files have to themselves, or else what their names have in common."""
    others = {file for other in groups for file in other.files}.difference(group.files)
    for folder in reversed(PurePath(group.files[0]).parents[:-1]):
        holds_all = all(PurePath(file).is_relative_to(folder) for file in group.files)
        if holds_all and not any(PurePath(file).is_relative_to(folder) for file in others):
            return folder.name
    first, *rest = (re.split(r"[\W_]+", stem_of(file)) for file in group.files)
    return " ".join([word for word in first if all(word in words for words in rest)] or first)


def _unread(causes: dict[str, str]) -> Iterator[Remark]:
    names = sorted(causes)
    for name in names[:_NAMED_FAILURES]:
        text = f"{name} could not be read, so totals leave out its rows"
        yield Remark(text, (causes[name],), warning=True)
    if rest := names[_NAMED_FAILURES:]:
        yield Remark(f"{', '.join(rest)} could not be read either", warning=True)


def _left_out(group: FileGroup, groups: list[FileGroup]) -> Iterator[Remark]:
    """One export with a column more, or renamed, would otherwise drop out of every total."""
    others = [other for other in groups if other is not group]
    if similar := [file for other in others if _are_similar(group, other) for file in other.files]:
        text = (
            f"totals leave out {some_files(similar)}, whose headings or format differ a little;"
            " those rows are in another table"
        )
        yield Remark(text, warning=True)


def _are_similar(one: FileGroup, other: FileGroup) -> bool:
    if set(one.files) & set(other.files):  # sheets of one workbook
        return False
    ours, theirs = ({plain_name(h, "", ()) for h in group.headers} for group in (one, other))
    shared, width = len(ours & theirs), max(len(ours), len(theirs))
    is_series = max(len(one.files), len(other.files)) > 1
    if len(one.headers) == len(other.headers) and (is_series or {""} in (ours, theirs)):
        return True
    return 2 * shared > width or (is_series and 2 * shared == width)


def _made_of(group: FileGroup) -> Iterator[Remark]:
    if len(group.files) > 1:
        yield Remark(f"made of {counted(len(group.files), 'file')}: {some_files(group.files)}")
        if isinstance(group.grid, View):
            yield Remark("too large to check for rows that repeat across its files")
