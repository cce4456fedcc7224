"""In the worker: the rows of many files as one table, and the checks that such a table needs."""

import re
from dataclasses import dataclass, field, replace

import duckdb

from llmcalc.tables.connection import Connection, column_types, is_exact_number, one_row
from llmcalc.tables.formats.stores import SOURCE_FILE
from llmcalc.tables.layout.grid import STORED_NUMBER, Grid, Hint
from llmcalc.tables.layout.totals import Totals, find_totals
from llmcalc.tables.model import Remark, TableError, counted
from llmcalc.tables.names import identifier, literal, literals

_ONE_FILE = "_one_file"
_WITH_COMMA = r"-?(\d+|\d{1,3}(\.\d{3})+)(,\d+)?"


@dataclass
class Joined(Grid):
    """Its last column holds a tag for each file, since a name could pass for a date or a total."""

    files: dict[str, str] = field(default_factory=dict)  # the names, by tag


class Union:
    """Collects cells as text, so that types are inferred over all the files."""

    def __init__(self, db: Connection, table: str, headers: list[str]) -> None:
        self._db = db
        self._table = table
        self.headers = headers
        self._grids: dict[str, Grid] = {}
        self._hints: dict[int, Hint] = {}
        columns = ", ".join(f"c{place} VARCHAR" for place in range(len(headers) + 1))
        db.execute(f"CREATE OR REPLACE TABLE {table} ({columns})")

    def add(self, file: str, grid: Grid, places: list[int]) -> None:
        """`places` says where `grid` has each of our columns."""
        cells = [*(f"c{place}" for place in places), literal(_tag(len(self._grids)))]
        insert = f"INSERT INTO {self._table} SELECT {', '.join(cells)} FROM "
        try:
            self._db.execute(insert + grid.source)
        except duckdb.InvalidInputException:
            if grid.fallback is None:
                raise
            headers, grid = grid.headers, grid.fallback()
            if grid.headers != headers:
                raise TableError("a row far down has more columns than its headings") from None
            self._db.execute(insert + grid.source)
        self._grids[file] = grid
        for ours, place in enumerate(places):
            if hint := grid.hints.get(place):
                self._hints[ours] = _combined(self._hints.get(ours, hint), hint)

    def grid(self) -> Joined:
        separators = {grid.separator for grid in self._grids.values()}
        if len(separators) > 1:  # other programs wrote them, perhaps for other countries
            for place in range(len(self.headers)):
                self._settle_decimal_commas(f"c{place}")
        joined = Joined(
            [*self.headers, SOURCE_FILE],
            self._table,
            _by_file({file: grid.remarks for file, grid in self._grids.items()}),
            separator=separators.pop() if len(separators) == 1 else "",
            laid_out=any(grid.laid_out for grid in self._grids.values()),
            hints=self._hints,
            files={_tag(number): file for number, file in enumerate(self._grids)},
        )
        return replace(joined, fallback=lambda: joined)  # which lets it be read in one pass

    def drop(self) -> None:
        self._db.execute(f"DROP TABLE IF EXISTS {self._table}")

    def _settle_decimal_commas(self, cell: str) -> None:
        """A column is read with one decimal mark, but one file may have 1,5 and another 1.5."""
        tag = f"c{len(self.headers)}"
        self._db.execute(rf"""
            WITH files AS (
                SELECT {tag}, bool_or(regexp_matches({cell}, '\d\.\d\d?$')) AS has_point,
                    bool_or(regexp_matches({cell}, ',\d\d?$'))
                    AND bool_and(regexp_full_match({cell}, '{_WITH_COMMA}')) AS has_comma
                FROM {self._table} WHERE {cell} <> '' GROUP BY 1
            )
            UPDATE {self._table}
            SET {cell} = '{STORED_NUMBER}' || replace(replace({cell}, '.', ''), ',', '.')
            WHERE {cell} <> '' AND {tag} IN (SELECT {tag} FROM files WHERE has_comma)
                AND (SELECT bool_or(has_point) FROM files)""")


def totals_by_file(grid: Joined, db: Connection, table: str, rows: int) -> Totals:
    """A total row adds up the rows of its own file, so each file is searched by itself."""
    types = {identifier(name): kind for name, kind in column_types(db, table).items()}
    tag = list(types)[len(grid.headers) - 1]
    del types[tag]
    overall = find_totals(db, table, rows)
    # To save time, a file is passed over if nothing at all marks it: no label in the whole table,
    # no row with figures alone, and a last row that is as full as any and no sum.
    numeric = [name for name, kind in types.items() if is_exact_number(kind)]
    gaps = f"{len(types)} - list_count([{', '.join(f'if({n} NOT NULL, 1, NULL)' for n in types)}])"
    bare = " AND ".join(f"{name} IS NULL" for name in types if name not in numeric) or "false"
    signs = [
        str(bool(overall.rows or overall.remarks)),
        f"bool_or({bare})",
        f"arg_max({gaps}, rowid) > min({gaps})",
        *(
            f"abs(2 * arg_max({n}::DOUBLE, rowid) / nullif(sum({n}::DOUBLE), 0) - 1) < 1e-3"
            for n in numeric
        ),
    ]
    found, remarks = Totals(), {}
    for file, start, count in db.execute(
        f"SELECT {tag}, min(rowid), count(*) FROM {table} GROUP BY 1"
        f" HAVING {' OR '.join(signs)} ORDER BY 2"
    ).fetchall():
        db.execute(
            f"CREATE OR REPLACE TABLE {_ONE_FILE} AS SELECT * EXCLUDE ({tag}) FROM {table}"
            f" WHERE rowid BETWEEN {start} AND {start + count - 1}"
        )
        own = find_totals(db, _ONE_FILE, count)
        found.rows += [start + row for row in own.rows]
        remarks[grid.files[file]] = own.remarks
    db.execute(f"DROP TABLE IF EXISTS {_ONE_FILE}")
    found.remarks = _by_file(remarks)
    return found if found.rows or found.remarks else overall


def name_files(db: Connection, table: str, column: str, grid: Joined) -> None:
    """Put the files' names in the place of their tags."""
    name = identifier(column)
    db.execute(
        f"ALTER TABLE {table} ALTER {name} TYPE VARCHAR USING"
        f" [{literals(grid.files.values())}][list_position([{literals(grid.files)}], {name})]"
    )


def repeats(db: Connection, table: str, column: str) -> list[Remark]:
    """A warning of rows that stand in more than one file, as in exports whose dates overlap."""
    file = identifier(column)
    cells = ", ".join(identifier(name) for name in column_types(db, table) if name != column)
    count, files = one_row(
        db,
        f"""WITH alike AS (SELECT hash({cells}) FROM {table} GROUP BY 1 HAVING count(*) > 1),
        in_files AS (
            SELECT row({cells}) AS cells, {file} AS file, count(*) AS times FROM {table}
            WHERE hash({cells}) IN (FROM alike) GROUP BY ALL
        ), shared AS (
            SELECT sum(times) - max(times) AS extra, min(file) || ' and ' || max(file) AS pair
            FROM in_files GROUP BY cells HAVING count(*) > 1
        )
        SELECT sum(extra), list_sort(list(DISTINCT pair))[:3] FROM shared""",
    )
    if not count:
        return []
    text = (
        f"kept {counted(count, 'row')} that another file has too ({'; '.join(files)}); if the"
        " files overlap, totals count those twice"
    )
    return [Remark(text, warning=True)]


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


def _tag(number: int) -> str:
    return "file " + str(number).translate(str.maketrans("0123456789", "bcdfghjkmp"))


def _by_file(remarks: dict[str, list[Remark]]) -> list[Remark]:
    """Each file's remarks under its name. Those that differ only in their numbers are said once."""
    alike: dict[tuple[str, str, bool], dict[str, Remark]] = {}
    for file, own in remarks.items():
        for remark in own:
            key = (re.sub(r"\d+ (\w+?)s?\b|\d+", r"\1", remark.text), remark.column, remark.warning)
            alike.setdefault(key, {}).setdefault(file, remark)
    merged = []
    for same in alike.values():
        file, first = next(iter(same.items()))
        others = f" (and likewise in {counted(len(same) - 1, 'more file')})" * (len(same) > 1)
        merged.append(replace(first, text=f"in {file}{others}: {first.text}"))
    return merged
