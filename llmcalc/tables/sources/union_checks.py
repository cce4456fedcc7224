"""In the worker: finds the totals, and the unlike amounts, in a table made of many files."""

import itertools
from collections import Counter
from dataclasses import replace

from llmcalc.core.currencies import codes_of
from llmcalc.core.kinds import Kind
from llmcalc.tables.columns.heading_words import QUANTITY, says
from llmcalc.tables.connection import Connection, column_types, is_exact_number, one_row
from llmcalc.tables.formats.parquet import SOURCE_FILE
from llmcalc.tables.layout.captions import scale_remarks, stated_currencies, stated_scale
from llmcalc.tables.layout.totals import Totals, find_totals
from llmcalc.tables.model import ColumnInfo, Remark, TableInfo
from llmcalc.tables.names import identifier, literal, literals
from llmcalc.tables.sources.union import UnionGrid, by_file

_ONE_FILE = "_one_file"
_MOST_TOTALS = 400  # in a file of them
_SMALL = 10  # sums this small match by chance


def totals_by_file(grid: UnionGrid, db: Connection, table: str, rows: int) -> Totals:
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
    found.remarks = by_file(remarks)
    return found if found.rows or found.remarks else overall


def name_files(db: Connection, table: str, column: str, grid: UnionGrid) -> None:
    """Put the files' names in the place of their tags."""
    name = identifier(column)
    db.execute(
        f"ALTER TABLE {table} ALTER {name} TYPE VARCHAR USING"
        f" [{literals(grid.files.values())}]"
        f"[enum_code({name}::ENUM({literals(grid.files)}))::INT + 1]"
    )


def stated_remarks(grid: UnionGrid, table: TableInfo, amounts: list[ColumnInfo]) -> list[Remark]:
    """Warnings of the currencies and scales that the files' titles, notes and names state."""
    remarks = []
    for place, column in enumerate(table.columns[: len(grid.headers) - 1]):
        if column not in amounts:
            continue
        captions = {
            file: f"{grid.grids[tag].captions[place]}\n{file}" for tag, file in grid.files.items()
        }
        scales = {stated_scale(caption)[0]: file for file, caption in captions.items()}
        unlike = [f"in units of {scale:,} in {file}" for scale, file in scales.items()]
        if len(scales) == 1:
            remarks += scale_remarks({column: next(iter(captions.values()))})
            unlike = [] if says(column.header, QUANTITY) else _unlike_currencies(column, captions)
        if unlike:
            text = f"is {' but '.join(unlike[:2])}, and those may not be added up as they are"
            remarks.append(Remark(text, column=column.name, warning=True, settled_by=SOURCE_FILE))
    return remarks


def _unlike_currencies(column: ColumnInfo, captions: dict[str, str]) -> list[str]:
    stated = {frozenset(stated_currencies(caption)): file for file, caption in captions.items()}
    if column.kind is Kind.MONEY and column.unit:
        stated.setdefault(frozenset(codes_of(column.unit)), "its cells or heading")
    pairs = itertools.combinations(filter(None, stated), 2)
    unlike = next((pair for pair in pairs if pair[0].isdisjoint(pair[1])), ())
    return [f"in {'USD' if 'USD' in c else min(c)} in {stated[c]}" for c in unlike]


def without_files_of_totals(
    db: Connection, draft: str, table: TableInfo, file: ColumnInfo, amounts: list[ColumnInfo]
) -> TableInfo:
    """A file whose every row is another file's sum is set aside. Any other summary is a warning."""
    name = identifier(file.name)
    for amount in (identifier(column.name) for column in amounts):
        found = db.execute(
            f"""SELECT {name}, sum({amount}), count({amount}),
                min({amount}, {_MOST_TOTALS})
            FROM {draft} WHERE {amount} <> 0 GROUP BY 1 ORDER BY 1"""
        ).fetchall()
        whole, rows = (sum(one[part] for one in found) for part in (1, 2))
        sums = Counter(total for _, total, count, _ in found if count > 1 and abs(total) > _SMALL)
        for own, total, count, cells in found:
            theirs = sums if count == 1 else sums - Counter([total])
            matched = (Counter(cells) & theirs).total()
            if matched == count == len(found) - 1 > 1:
                kept = f"FROM {draft} WHERE {name} <> {literal(own)} ORDER BY rowid"
                [left] = one_row(db, f"CREATE OR REPLACE TABLE {draft} AS {kept}")
                remark = Remark(f"set aside {own}, whose rows are the totals of the other files")
                return replace(table, rows=left, remarks=(remark, *table.remarks))
            is_half = 2 * total == whole and abs(total) > _SMALL and 2 * count < rows
            if is_half or 2 * matched > count or (whole - total in cells and rows - count > 2):
                text = (
                    f"kept {own}, though it seems to hold the totals of other files; unless a query"
                    " leaves it out, it counts amounts twice"
                )
                remark = Remark(text, warning=True, settled_by=file.name)
                return replace(table, remarks=(remark, *table.remarks))
    return table
