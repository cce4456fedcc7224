"""Makes one typed table of the statements in a file, or in a folder."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import date
from decimal import Decimal
from pathlib import Path

from llmcalc.core.kinds import Kind
from llmcalc.tables.formats.parquet import SOURCE_FILE
from llmcalc.tables.layout.grid import Grid, spool
from llmcalc.tables.model import ProofStatus, Remark, TableError, TableInfo, counted
from llmcalc.tables.sources.union import by_file
from llmcalc.tables.statements.chain import chain
from llmcalc.tables.statements.days import settle_days
from llmcalc.tables.statements.model import Detail, Movement, Statement

_FIRST = ("date", "description", "amount", "balance", "id", "account", "currency")


@dataclass
class StatementGrid(Grid):
    statements: list[Statement] = field(default_factory=list)  # as read, to join with others
    form: str = ""  # its kind of file; a folder has one table for each
    folder: Path = Path()  # for scratch files
    proof: ProofStatus | None = None

    @property
    def is_free_of_overlaps(self) -> bool:
        """Whether each statement has the balances or the ids that would have shown one."""
        return all(
            s.start is not None or all(m.bank_id for m in s.movements) for s in self.statements
        )

    def described(self, table: TableInfo) -> TableInfo:
        """The table that was built from it, with what a typed grid cannot say."""
        currencies = _currencies(self.statements)
        unit = currencies[0] if len(currencies) == 1 else None
        columns = (
            replace(c, kind=Kind.MONEY, unit=unit) if c.name in ("amount", "balance") else c
            for c in table.columns
        )
        return replace(table, columns=tuple(columns), proof=self.proof)


def statement_grid(statements: list[Statement], folder: Path, form: str) -> StatementGrid:
    """With statements from several files, the last column names each row's file."""
    if not statements:
        raise TableError("it holds no statement of an account")
    remarks = settle_days(statements)
    chained = chain(statements)
    repeats = set(map(id, chained.repeats))
    has_files = len({statement.file for statement in statements}) > 1
    has_days = not any(m.written_day and not m.day for s in statements for m in s.movements)
    rows = [
        _cells(statement, movement, has_days)
        for statement in statements
        for movement in statement.movements
        if id(movement) not in repeats
    ]
    files = [s.file for s in statements for m in s.movements if id(m) not in repeats]
    found = dict.fromkeys([*_FIRST[:3], *(header for row in rows for header in row)])
    own_ones = sorted((header for header in found if header not in _FIRST), key="page".__eq__)
    headers = [*(header for header in _FIRST if header in found), *own_ones]
    columns: dict[str, list[Detail | int]] = {h: [row.get(h) for row in rows] for h in headers}
    if has_files:
        columns[SOURCE_FILE] = [*files]
    types = [_type(header, cells) for header, cells in columns.items()]
    cells = ", ".join(
        f"nullif(nfc_normalize(c{n}), '')::{kind} AS c{n}" for n, kind in enumerate(types)
    )
    source = spool(zip(*columns.values(), strict=True), len(columns), folder)
    own: dict[str, list[Remark]] = {}
    for statement in statements:
        own.setdefault(statement.file, []).extend(statement.remarks)
    remarks += by_file(own) if has_files else dict.fromkeys(*own.values())
    return StatementGrid(
        list(columns),
        f"(SELECT {cells} FROM {source})",
        [*chained.proof.remarks, *remarks, *_mixtures(statements)],
        typed=True,
        statements=statements,
        form=form,
        folder=folder,
        proof=chained.proof.status,
    )


def joined(grids: dict[str, StatementGrid]) -> StatementGrid:
    """The statements of several files, by name, as one table."""
    first, *others = grids.values()
    if not others:
        return first
    statements = [replace(s, file=file) for file, grid in grids.items() for s in grid.statements]
    return statement_grid(statements, first.folder, first.form)


def _cells(statement: Statement, movement: Movement, has_days: bool) -> dict[str, Detail | int]:
    cells: dict[str, Detail | int] = {
        "date": movement.day if has_days else movement.written_day or str(movement.day or ""),
        "description": movement.description,
        "amount": movement.amount,
    }
    known = {"id": movement.bank_id, "account": statement.account, "currency": statement.currency}
    if movement.balance is not None:
        cells["balance"] = movement.balance
    cells |= {header: cell for header, cell in known.items() if cell} | movement.details
    if movement.page:
        cells["page"] = movement.page
    return cells


def _type(header: str, cells: list[Detail | int]) -> str:
    kinds = {type(cell) for cell in cells if cell not in (None, "")}
    if kinds == {Decimal} or header == "amount":
        places = (-int(cell.as_tuple().exponent) for cell in cells if isinstance(cell, Decimal))
        return f"DECIMAL(38,{max(places, default=2)})"
    if kinds == {date} or (not kinds and header.endswith("date")):
        return "DATE"
    return "BIGINT" if kinds == {int} else "VARCHAR"


def _currencies(statements: list[Statement]) -> list[str]:
    found = {m.details.get("currency") or s.currency for s in statements for m in s.movements}
    return sorted(str(currency) for currency in found if currency)


def _mixtures(statements: list[Statement]) -> Iterator[Remark]:
    if len(currencies := _currencies(statements)) > 1:
        text = "mixes currencies, which may not be added up; the column currency tells them apart"
        yield Remark(text, tuple(currencies), "amount", warning=True, settled_by="currency")
    if len(accounts := {s.account for s in statements if s.movements and s.account}) > 1:
        yield Remark(f"holds {counted(len(accounts), 'account')}, named in the column account")
