"""In the worker: proves a loaded table, such as a bank's CSV file, by its balances or its total."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from itertools import groupby, permutations

from llmcalc.tables.columns.heading_words import BALANCE, DATE, IDENTIFIER, says
from llmcalc.tables.connection import Connection, is_exact_number
from llmcalc.tables.layout.grid import Row
from llmcalc.tables.model import ColumnInfo, TableInfo
from llmcalc.tables.names import identifier, literal
from llmcalc.tables.statements.balance_rows import BalanceRow
from llmcalc.tables.statements.chain import chain
from llmcalc.tables.statements.model import Movement, Statement
from llmcalc.tables.statements.proof import foot
from llmcalc.tables.statements.wording import (
    DESCRIPTION,
    BalanceLabel,
    ColumnRole,
    role_of,
    stated_in,
)

MOST_ROWS = 200_000
_SAMPLE_ROWS = 300
_MOST_COLUMNS = 5
_ACCOUNT = (
    r"^(account|acct|konto|rekening|compte|cuenta|iban|product|currency|ccy|wahrung)"
    r"( (no|number|name|id))?$"
)


@dataclass(frozen=True)
class StatedAround:
    """What each file states apart from its movements. A lone file has the name ""."""

    margins: dict[str, list[Row]]
    rows: list[BalanceRow]
    file_column: str = ""


def prove_table(db: Connection, draft: str, table: TableInfo, around: StatedAround) -> TableInfo:
    """The table with its proof, and without the rows that the balances show to stand twice."""
    ledger = _Ledger(db, draft, table, around)
    if not ledger.is_likely:
        return table
    formula = ledger.best_formula()
    if formula is None:
        return table
    statements = ledger.statements(formula)
    chained = chain(statements)
    if repeats := [movement.row for movement in chained.repeats]:
        rows = f"SELECT unnest('{repeats}'::BIGINT[])"
        # A new table, so that its rowids have no gaps.
        db.execute(f"CREATE OR REPLACE TABLE {draft} AS FROM {draft} WHERE rowid NOT IN ({rows})")
    return replace(
        table,
        rows=table.rows - len(repeats),
        proof=chained.proof.status or table.proof,
        remarks=(*chained.proof.remarks, *table.remarks),
    )


class _Ledger:
    """A table seen as statements. A formula is SQL for a row's movement."""

    def __init__(self, db: Connection, draft: str, table: TableInfo, around: StatedAround) -> None:
        self._db, self._draft, self._around = db, draft, around
        numeric = [c for c in table.columns if is_exact_number(c.type)]
        self._texts = [
            c for c in table.columns if c.type == "VARCHAR" and c.name != around.file_column
        ]
        balances = [c for c in numeric if says(c.header, BALANCE)]
        self._balance = balances[-1] if balances else None
        amounts = [c for c in numeric if c not in balances and not says(c.header, IDENTIFIER)]
        self._amounts = sorted(amounts, key=lambda c: not role_of(c.header))[:_MOST_COLUMNS]
        days = [c for c in table.columns if c.type in ("DATE", "TIMESTAMP")]
        self._day = days[0] if days else None
        self._stated = {
            file: [pair for row in rows for pair in stated_in(row)]
            for file, rows in around.margins.items()
        }
        is_dated = days or any(says(c.header, DATE) for c in table.columns)
        has_check = balances or around.rows or any(self._stated.values())
        self.is_likely = bool(is_dated and amounts and has_check and 0 < table.rows <= MOST_ROWS)

    def best_formula(self) -> str | None:
        """None if the table's balance is not a running one, as on a list of unpaid invoices."""
        best, most = None, 0
        limit = _SAMPLE_ROWS if self._balance else MOST_ROWS
        for formula in self._formulas():
            statements = self.statements(formula, limit)
            footings = [foot(statement) for statement in statements]
            held, failed = sum(f.held for f in footings), sum(len(f.failed) for f in footings)
            if failed:  # an unpaid invoice after a paid one looks like a step from 0
                held -= sum(m.balance == m.amount for s in statements for m in s.movements[1:])
            moves = sum(bool(m.amount) for s in statements for m in s.movements)
            if (
                held > most
                and held >= failed
                and 2 * moves >= sum(len(s.movements) for s in statements)
            ):
                best, most = formula, held
                if not failed:
                    break
        is_stated = any(
            s.opening is not None and s.closing is not None for s in self.statements("0", limit)
        )
        return best or (self._formula_by_headings() if is_stated else None)

    def statements(self, formula: str, limit: int = MOST_ROWS) -> list[Statement]:
        accounts = [c for c in self._texts if says(c.header, _ACCOUNT)]
        described = [c for c in self._texts if says(c.header, DESCRIPTION)] or self._texts
        cells = [
            identifier(self._around.file_column) if self._around.file_column else "''",
            f"concat_ws(' ', '', {', '.join(identifier(c.name) for c in accounts)})"
            if accounts
            else "''",
            f"{_cell(self._day)}::DATE",
            formula,
            f"coalesce({_cell(described[0] if described else None)}, '')",
            _cell(self._balance),
            "rowid",
        ]
        grouped = defaultdict(list)
        query = f"SELECT {', '.join(cells)} FROM {self._draft} ORDER BY rowid LIMIT {limit}"
        rows = self._db.execute(query).fetchall()
        for file, account, day, amount, text, balance, row in rows:
            balance = None if balance is None else Decimal(balance)
            grouped[file, account.strip()].append(
                Movement(day, Decimal(amount), text, balance, row=row)
            )
        statements = [
            Statement(m, file=file, account=account) for (file, account), m in grouped.items()
        ]
        for file, own in groupby(statements, lambda statement: statement.file):
            whole, *others = own
            is_cut = len(rows) == limit and file == rows[-1][0]
            if not others and not is_cut:
                self._add_stated(whole)
        return [_in_order(statement) for statement in statements]

    def _add_stated(self, statement: Statement) -> None:
        stated = [(label, amount.value()) for label, amount in self._stated.get(statement.file, [])]
        for row in self._around.rows:
            if row.file == statement.file and (value := row.value(self._balance)) is not None:
                stated.append((row.label, value))
        by_label = defaultdict(list)
        for label, value in stated:
            by_label[label].append(value)
        openings, closings = by_label[BalanceLabel.OPENING], by_label[BalanceLabel.CLOSING]
        carried = by_label[BalanceLabel.CARRIED]
        if len(carried) + bool(openings) + bool(closings) > 1 and carried:
            ends = [*openings[:1], *carried, *closings[-1:]]
            is_reversed = not (openings or closings) and ends[-1] + statement.net == ends[0]
            openings, closings = ([ends[-1]], [ends[0]]) if is_reversed else ([ends[0]], [ends[-1]])
        if len(openings) > 1 and _runs_backwards(statement):
            openings, closings = openings[::-1], closings[::-1]
        statement.opening = openings[0] if openings else None
        statement.closing = closings[-1] if closings else None

    def _formula_by_headings(self) -> str | None:
        by_role = {role_of(c.header): _number(c) for c in reversed(self._amounts)}
        if ColumnRole.IN in by_role and ColumnRole.OUT in by_role:
            return f"abs({by_role[ColumnRole.IN]}) - abs({by_role[ColumnRole.OUT]})"
        return by_role.get(ColumnRole.AMOUNT)

    def _formulas(self) -> Iterator[str]:
        numbers = [_number(column) for column in self._amounts]
        yield from filter(None, [self._formula_by_headings()])
        for number in numbers:
            yield from (number, f"-{number}")
        for first, second in permutations(numbers, 2):
            yield f"{first} - {second}"
            if first < second:
                yield f"{first} + {second}"
        for column in self._texts:  # one that says which way each amount goes
            name = identifier(column.name)
            found = self._db.execute(
                f"SELECT DISTINCT {name} FROM {self._draft} LIMIT 3"
            ).fetchall()
            for (side,) in found if len(found) < 3 else ():
                test = f"{name} IS NULL" if side is None else f"{name} = {literal(side)}"
                yield f"if({test}, -1, 1) * {numbers[0]}"


def _cell(column: ColumnInfo | None) -> str:
    return identifier(column.name) if column else "NULL"


def _number(column: ColumnInfo) -> str:
    return f"coalesce({identifier(column.name)}, 0)"


def _runs_backwards(statement: Statement) -> bool:
    days = statement.days
    return bool(days) and days[0] > days[-1]


def _in_order(statement: Statement) -> Statement:
    """A bank may list the newest first, and the rows of one day in any order."""
    orders = [statement, replace(statement, movements=statement.movements[::-1])]
    if _runs_backwards(statement):
        orders.reverse()
    if not foot(orders[0]).failed:
        return orders[0]
    by_day = _by_day(orders[0])
    if by_day and foot(by_day).balances:
        return by_day
    return max(orders, key=lambda one: foot(one).score)


def _by_day(statement: Statement) -> Statement | None:
    """The statement with only each day's last balance: the one from which no row of it goes on."""
    if len(statement.days) < len(statement.movements):
        return None
    movements: list[Movement] = []
    for _, group in groupby(
        sorted(statement.movements, key=lambda m: m.day or date.min), lambda m: m.day
    ):
        rows = list(group)
        after = Counter(m.balance for m in rows if m.balance is not None)
        before = Counter(m.balance - m.amount for m in rows if m.balance is not None)
        ends = list(after if len(after) == 1 else after - before)
        if len(ends) > 1:
            return None
        movements += [replace(movement, balance=None) for movement in rows]
        movements[-1].balance = ends[0] if ends else None
    return replace(statement, movements=movements)
