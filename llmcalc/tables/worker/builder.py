"""Turns a grid of text into a typed table."""

from collections.abc import Callable, Collection
from dataclasses import replace

import duckdb

from llmcalc.core.kinds import Kind
from llmcalc.tables.columns.heading_units import kind_of_heading
from llmcalc.tables.columns.infer import infer
from llmcalc.tables.columns.plan import ColumnPlan
from llmcalc.tables.columns.tidying import tidied
from llmcalc.tables.connection import Connection, column_types, one_row
from llmcalc.tables.layout.blank_labels import blank_label_remarks
from llmcalc.tables.layout.breakdowns import breakdown_remarks
from llmcalc.tables.layout.debit_credit import unsigned_amount_remarks
from llmcalc.tables.layout.grid import Grid
from llmcalc.tables.layout.totals import Totals, find_totals
from llmcalc.tables.model import ColumnInfo, Options, Remark, TableInfo
from llmcalc.tables.names import identifier, literal, plain_name, unused

_TEXT = "_text"  # the table of cells as text
_SAMPLE_ROWS = 5000
_SPOT_CHECKS = 100


class TableBuilder:
    """Builds one table, under the name `draft`."""

    def __init__(
        self,
        db: Connection,
        draft: str,
        options: Options,
        reserved: Collection[str],
        totals: Callable[[Connection, str, int], Totals] = find_totals,
    ) -> None:
        self._find_totals = totals
        self._db = db
        self._draft = draft
        self._options = options
        self._reserved = reserved

    def build(self, grid: Grid, name: str) -> TableInfo:
        table = self._build(grid, name)
        remarks = []
        if not grid.typed:
            remarks += unsigned_amount_remarks(self._db, self._draft, table)
        if grid.laid_out:
            remarks += blank_label_remarks(self._db, self._draft, table)
            remarks += breakdown_remarks(self._db, self._draft, table)
        # What is now said of a column need not also be said of the whole table.
        said = {remark.text for remark in remarks}
        return replace(table, remarks=(*(r for r in table.remarks if r.text not in said), *remarks))

    def _build(self, grid: Grid, name: str) -> TableInfo:
        if grid.typed:
            plans = [ColumnPlan(f"c{place}") for place in range(len(grid.headers))]
            return self._convert(grid, name, plans, grid.source)
        try:
            if grid.fallback and (table := self._build_in_one_pass(grid, name)):
                return table
            return self._build_from_every_cell(grid, name)
        except duckdb.InvalidInputException:  # the file is not as regular as it began
            if grid.fallback is None:
                raise
            return self._build_from_every_cell(grid.fallback(), name)
        finally:
            self._db.execute(f"DROP TABLE IF EXISTS {_TEXT}")

    def _build_from_every_cell(self, grid: Grid, name: str) -> TableInfo:
        self._stage(grid)
        table = self._convert(grid, name, infer(self._db, _TEXT, grid, self._options), _TEXT)
        if grid.has_sections:
            section = table.columns[len(grid.headers) - 1].name
            totals = find_totals(self._db, self._draft, table.rows, ignored=section)
        else:
            totals = self._find_totals(self._db, self._draft, table.rows)
        if totals.rows:  # they may have swayed the types, so those are inferred again
            rows = f"SELECT unnest('{totals.rows}'::BIGINT[])"
            self._db.execute(f"DELETE FROM {_TEXT} WHERE rowid IN ({rows})")
            table = self._convert(grid, name, infer(self._db, _TEXT, grid, self._options), _TEXT)
        return replace(table, remarks=(*table.remarks, *totals.remarks))

    def _build_in_one_pass(self, grid: Grid, name: str) -> TableInfo | None:
        """Infer from the first rows, and check each cell as it is read. None if any differs."""
        self._stage(grid, f"LIMIT {_SAMPLE_ROWS}")
        plans = infer(self._db, _TEXT, grid, self._options)
        if any(plan.pattern is None for plan in plans):
            return None
        cells = ", ".join(
            f"{_checked(f'c{place}', plan.pattern)} AS c{place}" for place, plan in enumerate(plans)
        )
        try:
            table = self._convert(grid, name, plans, f"(SELECT {cells} FROM {grid.source})")
        except (duckdb.InvalidInputException, duckdb.ConversionException):
            return None
        if self._text_turns_to_figures(table, plans):
            return None
        totals = self._find_totals(self._db, self._draft, table.rows)
        return None if totals.rows else replace(table, remarks=(*table.remarks, *totals.remarks))

    def _text_turns_to_figures(self, table: TableInfo, plans: list[ColumnPlan]) -> bool:
        """Whether a column that began as text has far more cells that start with a digit below."""
        places = [place for place, plan in enumerate(plans) if plan.pattern == ""]
        if not places or table.rows <= _SAMPLE_ROWS:
            return False

        def shares(cells: list[str], rows: str) -> tuple[float, ...]:
            tests = (f"avg(regexp_matches({cell}, '^.?.?[0-9]')::INT)" for cell in cells)
            found = one_row(self._db, f"SELECT {', '.join(tests)} FROM {rows}")
            return tuple(share or 0 for share in found)

        first = shares([f"c{place}" for place in places], _TEXT)
        spread = ", ".join(str(table.rows * step // _SPOT_CHECKS) for step in range(_SPOT_CHECKS))
        names = [identifier(table.columns[place].name) for place in places]
        overall = shares(names, f"{self._draft} WHERE rowid IN ({spread})")
        return any(later - early > 0.2 for early, later in zip(first, overall, strict=True))

    def _stage(self, grid: Grid, limit: str = "") -> None:
        cells = ", ".join(
            f"{tidied(f'c{place}')} AS c{place}" for place in range(len(grid.headers))
        )
        self._db.execute(f"DROP TABLE IF EXISTS {self._draft}")
        self._db.execute(
            f"CREATE OR REPLACE TABLE {_TEXT} AS SELECT {cells} FROM {grid.source} {limit}"
        )

    def _convert(self, grid: Grid, name: str, plans: list[ColumnPlan], rows: str) -> TableInfo:
        names, remarks = self._column_names(grid.headers)
        # The header and SQL of each column, by name. Companions come after the file's own.
        columns = dict.fromkeys(names, ("", ""))
        for column, header, plan in zip(names, grid.headers, plans, strict=True):
            columns[column] = (header, plan.sql)
            renamed = {}
            for ending, sql in plan.companions.items():
                companion = unused(f"{column}_{ending}", columns)
                columns[companion] = (f"{header} ({ending})", sql)
                renamed[f"{{name}}_{ending}"] = companion
            for remark in plan.remarks:
                text = remark.text
                for placeholder, actual in (renamed | {"{name}": column}).items():
                    text = text.replace(placeholder, actual)
                remarks.append(replace(remark, text=text, column=column))
        # Positional names keep a column that is called c1 from standing in for the cell c1.
        items = ", ".join(sql for _, sql in columns.values())
        [count] = one_row(
            self._db,
            f"CREATE OR REPLACE TABLE {self._draft} AS"
            f" FROM (SELECT {items} FROM {rows}) t({', '.join(map(identifier, columns))})",
        )
        types = column_types(self._db, self._draft)
        kinds = {c: (plan.kind, plan.unit) for c, plan in zip(names, plans, strict=True)}
        for column, (kind, _) in kinds.items():
            if kind is Kind.UNKNOWN and types[column] != "VARCHAR":
                kinds[column] = kind_of_heading(columns[column][0])
        infos = tuple(
            ColumnInfo(c, header, types[c], *kinds.get(c, ())) for c, (header, _) in columns.items()
        )
        return TableInfo(name, count, infos, (*grid.remarks, *remarks))

    def _column_names(self, headers: list[str]) -> tuple[list[str], list[Remark]]:
        wanted = [plain_name(h, f"column_{k}", self._reserved) for k, h in enumerate(headers, 1)]
        names: list[str] = []
        remarks = []
        for header, name in zip(headers, wanted, strict=True):
            if name in names:
                repeated, name = name, unused(name, {*names, *wanted})
                remarks.append(Remark(f"named so because {repeated} was taken", column=name))
            elif not header and any(headers):
                remarks.append(Remark("has no heading in the file", column=name))
            names.append(name)
        return names, remarks


def _checked(cell: str, pattern: str | None) -> str:
    if not pattern:
        return tidied(cell)
    fits = f"regexp_full_match({cell}, {literal(pattern)})"
    return f"CASE WHEN NOT {fits} THEN error('an unexpected cell') ELSE {cell} END"
