"""In the worker: finds the totals and the repeated rows in a table made of many files."""

from llmcalc.tables.connection import Connection, column_types, is_exact_number, one_row
from llmcalc.tables.layout.totals import Totals, find_totals
from llmcalc.tables.model import Remark, counted
from llmcalc.tables.names import identifier, literals
from llmcalc.tables.sources.union import UnionGrid, by_file

_ONE_FILE = "_one_file"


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
