"""In the worker: sets aside the rows of a dated table that state a balance and move no money."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from decimal import Decimal

from llmcalc.tables.columns.heading_words import BALANCE, DATE, IDENTIFIER, says
from llmcalc.tables.connection import Connection, column_types, is_exact_number
from llmcalc.tables.layout.totals import Totals
from llmcalc.tables.model import ColumnInfo, Remark, counted
from llmcalc.tables.names import identifier
from llmcalc.tables.statements.wording import BalanceLabel, ColumnRole, label_of, role_of

FindTotals = Callable[[Connection, str, int], Totals]

_HINT = "(?i)balance|saldo|solde|kontostand|bestand|forward"
_MOST_SEARCHED = 200_000
_MOVEMENTS = "_movements"


@dataclass(frozen=True)
class BalanceRow:
    label: BalanceLabel
    amounts: dict[str, Decimal]  # by column
    file: str

    def value(self, balance: ColumnInfo | None) -> Decimal | None:
        if balance and balance.name in self.amounts:
            return self.amounts[balance.name]
        filled = {name: amount for name, amount in self.amounts.items() if amount} or self.amounts
        for name, amount in filled.items():
            return -abs(amount) if role_of(name) is ColumnRole.OUT else amount
        return None


class BalanceRowFinder:
    """Takes the place of a search for totals, which it then runs on the other rows."""

    def __init__(self, find_totals: FindTotals, files: dict[str, str], file_place: int) -> None:
        """`files` are the names for the tags in the column at `file_place`, if any."""
        self._find_totals, self._files, self._file_place = find_totals, files, file_place
        self.found: list[BalanceRow] = []
        self.totals = Totals()

    def __call__(self, db: Connection, table: str, rows: int) -> Totals:
        found, labels = self._search(db, table) if rows <= _MOST_SEARCHED else ({}, [])
        if len(found) == rows or len(found) > max(rows // 2, 2):
            found = {}  # it is a table of balances
        self.found = list(found.values())
        has_pages = column_types(db, table).get("page") == "BIGINT" and rows <= _MOST_SEARCHED
        if not (found or has_pages):
            self.totals = self._find_totals(db, table, rows)
            return self.totals
        cells = "* REPLACE (0 AS page)" if has_pages else "*"  # a total is no sum of pages
        kept = [row for row in range(rows) if row not in found]
        db.execute(
            f"CREATE OR REPLACE TABLE {_MOVEMENTS} AS SELECT {cells} FROM {table}"
            f" WHERE rowid NOT IN (SELECT unnest('{list(found)}'::BIGINT[]))"
        )
        self.totals = self._find_totals(db, _MOVEMENTS, len(kept))
        db.execute(f"DROP TABLE {_MOVEMENTS}")
        totals = replace(self.totals, rows=[*found, *(kept[row] for row in self.totals.rows)])
        if found:
            text = f"set aside {counted(len(found), 'row')} stating a balance, which is no movement"
            totals.remarks = [Remark(text, tuple(dict.fromkeys(labels))), *totals.remarks]
        return totals

    def _search(self, db: Connection, table: str) -> tuple[dict[int, BalanceRow], list[str]]:
        types = column_types(db, table)
        texts = [identifier(name) for name, kind in types.items() if kind == "VARCHAR"]
        numeric = [
            n for n, kind in types.items() if is_exact_number(kind) and not says(n, IDENTIFIER)
        ]
        is_dated = any(kind in ("DATE", "TIMESTAMP") or says(n, DATE) for n, kind in types.items())
        if not (texts and numeric and is_dated):
            return {}, []
        tag = identifier(list(types)[self._file_place]) if self._files else "''"
        hinted = " OR ".join(f"regexp_matches({text}, '{_HINT}')" for text in texts)
        found, labels = {}, []
        for row, file, cells, *amounts in db.execute(
            f"SELECT rowid, {tag}, [{', '.join(texts)}], {', '.join(map(identifier, numeric))}"
            f" FROM {table} WHERE {hinted} ORDER BY rowid"
        ).fetchall():
            filled = {n: Decimal(a) for n, a in zip(numeric, amounts, strict=True) if a is not None}
            moved = [name for name, amount in filled.items() if amount and not says(name, BALANCE)]
            for cell in filter(None, cells):
                label = label_of(cell)
                # A bare "Balance" may be what is paid after a deposit.
                is_bare = label is BalanceLabel.CARRIED and moved and len(cell.split()) == 1
                if label and label is not BalanceLabel.TOTAL and not is_bare:
                    found[row] = BalanceRow(label, filled, self._files.get(file, ""))
                    labels.append(cell)
                    break
        return found, labels
