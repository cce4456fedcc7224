"""Turns a grid of text into a typed table."""

import itertools
import re
from collections.abc import Callable, Collection
from dataclasses import replace

import duckdb

from llmcalc.core.kinds import Kind
from llmcalc.tables.columns.float_noise import clear_float_noise
from llmcalc.tables.columns.heading_units import kind_of_heading
from llmcalc.tables.columns.infer import infer
from llmcalc.tables.columns.plan import ColumnPlan
from llmcalc.tables.columns.tidying import tidied
from llmcalc.tables.connection import Connection, column_types, one_row
from llmcalc.tables.layout.aggregates import with_levels
from llmcalc.tables.layout.amounts import amount_columns
from llmcalc.tables.layout.blank_labels import blank_label_remarks
from llmcalc.tables.layout.breakdowns import breakdown_remarks
from llmcalc.tables.layout.captions import scale_remarks
from llmcalc.tables.layout.debit_credit import unsigned_amount_remarks
from llmcalc.tables.layout.grid import Grid, Hint
from llmcalc.tables.layout.missing_numbers import missing_number_remarks
from llmcalc.tables.layout.totals import Totals, find_totals
from llmcalc.tables.layout.unit_columns import with_unit_columns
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
        respell: Callable[[Connection, str, Options], None] | None = None,
    ) -> None:
        self._respell = respell
        self._find_totals = totals
        self._db = db
        self._draft = draft
        self._options = options
        self._reserved = reserved

    def build(self, grid: Grid, name: str) -> TableInfo:
        db, draft = self._db, self._draft
        table = self._build(grid, name)
        remarks = missing_number_remarks(db, draft, table)
        amounts = amount_columns(db, draft, table)
        captions = {table.columns[place]: text for place, text in grid.captions.items()}
        remarks += scale_remarks({c: text for c, text in captions.items() if c in amounts})
        if not grid.typed:
            remarks += unsigned_amount_remarks(db, draft, table, amounts)
        if grid.laid_out:
            remarks += breakdown_remarks(db, draft, table, amounts)
            # A table that is already doubted for its totals needs no second doubt.
            if not any(r.warning and not r.column for r in table.remarks):
                table = with_levels(db, draft, table, amounts)
            remarks += blank_label_remarks(db, draft, table)
        table = with_unit_columns(db, draft, table, amounts)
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
        if self._respell:
            self._respell(self._db, _TEXT, self._options)
        for place, remark in clear_float_noise(self._db, _TEXT, len(grid.headers)).items():
            grid.hints.setdefault(place, Hint()).remarks.append(remark)
        table = self._convert(grid, name, infer(self._db, _TEXT, grid, self._options), _TEXT)
        if grid.has_sections:  # that column is not the file's own, so it labels no row
            section = identifier(table.columns[len(grid.headers) - 1].name)
            self._db.execute(f"ALTER TABLE {self._draft} DROP {section}")
        totals = self._find_totals(self._db, self._draft, table.rows)
        if totals.rows or grid.has_sections:  # totals may have swayed the types
            # A balance's row may be the only one to show whether the day comes first.
            for place, column in enumerate(table.columns[: len(grid.headers)]):
                if column.proven in ("dmy", "mdy") and self._options.date_order == "auto":
                    grid.hints.setdefault(place, Hint()).date_order = column.proven
            rows = f"SELECT unnest('{totals.rows}'::BIGINT[])"
            self._db.execute(f"DELETE FROM {_TEXT} WHERE rowid IN ({rows})")
            table = self._convert(grid, name, infer(self._db, _TEXT, grid, self._options), _TEXT)
        return replace(table, remarks=(*table.remarks, *totals.remarks))

    def _build_in_one_pass(self, grid: Grid, name: str) -> TableInfo | None:
        """Infer from the first rows, and check each cell as it is read. None if any differs."""
        self._stage(grid, f"LIMIT {_SAMPLE_ROWS}")
        if clear_float_noise(self._db, _TEXT, len(grid.headers)):
            return None
        plans = infer(self._db, _TEXT, grid, self._options)
        if any(plan.pattern is None for plan in plans):
            return None
        if self._respell and any(re.fullmatch(plan.pattern or "", "1.200") for plan in plans):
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
        names, remarks = self._column_names(grid)
        # The header and SQL of each column, by name. Companions come after the file's own.
        columns = dict.fromkeys(names, ("", ""))
        companions: dict[str, dict[str, str]] = {}  # their names, by column and ending
        for column, header, plan in zip(names, grid.headers, plans, strict=True):
            columns[column] = (header, plan.sql)
            companions[column] = {}
            for ending, sql in plan.companions.items():
                companion = unused(f"{column}_{ending}", columns)
                columns[companion] = (f"{header} ({ending})", sql)
                companions[column][ending] = companion
            renamed = {f"{{name}}_{end}": actual for end, actual in companions[column].items()}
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
        own = dict(zip(names, plans, strict=True))
        infos = tuple(
            _described(column, header, types[column], own.get(column), companions.get(column, {}))
            for column, (header, _) in columns.items()
        )
        return TableInfo(name, count, infos, (*grid.remarks, *remarks))

    def _column_names(self, grid: Grid) -> tuple[list[str], list[Remark]]:
        headers = grid.headers
        numbered = zip(headers, grid.numbers or itertools.count(1), strict=False)
        wanted = [plain_name(header, f"column_{n}", self._reserved) for header, n in numbered]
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


def _described(
    name: str, header: str, sql_type: str, plan: ColumnPlan | None, companions: dict[str, str]
) -> ColumnInfo:
    """A companion has no plan of its own."""
    if plan is None:
        return ColumnInfo(name, header, sql_type)
    kind, unit = plan.kind, plan.unit
    if kind is Kind.UNKNOWN and sql_type != "VARCHAR":
        kind, unit = kind_of_heading(header)
    info = ColumnInfo(name, header, sql_type, kind, unit, plan.proven)
    return replace(
        info, unit_column=companions.get("unit", ""), local_column=companions.get("local", "")
    )


def _checked(cell: str, pattern: str | None) -> str:
    if not pattern:
        return tidied(cell)
    fits = f"regexp_full_match({cell}, {literal(pattern)})"
    return f"CASE WHEN NOT {fits} THEN error('an unexpected cell') ELSE {cell} END"
