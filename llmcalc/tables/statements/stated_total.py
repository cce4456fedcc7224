"""In the worker: proves a table that is no statement by the total in its last row."""

import re
from dataclasses import dataclass, replace
from decimal import Decimal

from llmcalc.tables.connection import Connection, column_types, is_exact_number, one_row
from llmcalc.tables.layout.grid import Grid
from llmcalc.tables.layout.total_labels import AVERAGE
from llmcalc.tables.layout.totals import Totals, find_totals
from llmcalc.tables.model import ProofStatus, Remark
from llmcalc.tables.names import identifier
from llmcalc.tables.statements.proof import figure
from llmcalc.tables.statements.wording import BalanceLabel, label_of

_MOST_ROUNDING = Decimal("0.005")  # of a total, however coarsely its rows are rounded


class PrintedGrid(Grid):
    """A table of a PDF or Word file."""


@dataclass
class DifferingTotal(Totals):
    """The total is not the sum of the rows."""


def proof_by(totals: Totals) -> ProofStatus | None:
    if isinstance(totals, DifferingTotal):
        return "differs"
    return "balances" if totals.rows and not any(r.warning for r in totals.remarks) else None


def checked_totals(db: Connection, table: str, rows: int, *, is_printed: bool) -> Totals:
    """A last total that is printed, or has no date among dated rows, is never data.

    So it is set aside even if it differs.
    """
    totals = find_totals(db, table, rows)
    is_found = rows - 1 in totals.rows
    doubts = [remark for remark in totals.remarks if remark.warning]
    doubted = {label for remark in doubts for label in remark.quoted}
    if rows < 3 or not (is_found or (doubts and not totals.rows)):
        return totals
    types = column_types(db, table)
    last = dict(zip(types, one_row(db, f"FROM {table} WHERE rowid = {rows - 1}"), strict=True))
    texts = [cell for cell in last.values() if isinstance(cell, str)]
    plain = [text for text in texts if _is_total(text)]
    amounts = {n: Decimal(c) for n, c in last.items() if c and is_exact_number(types[n])}
    parts = f"{table} WHERE rowid NOT IN (SELECT unnest('{[*totals.rows, rows - 1]}'::BIGINT[]))"
    columns = [_ColumnTotal.of(db, parts, name, stated) for name, stated in amounts.items()]
    if is_found:  # one column was enough to show that, and the others must agree too
        gaps = [column.remark() for column in columns if column.differs and column.is_near]
        is_of_all = bool(plain) and any(column.agrees for column in columns)
        return DifferingTotal(totals.rows, totals.remarks + gaps) if gaps and is_of_all else totals
    days = [identifier(n) for n in types if types[n] in ("DATE", "TIMESTAMP") and not last[n]]
    is_undated = any(one_row(db, f"SELECT count({n}) FROM {table}")[0] == rows - 1 for n in days)
    labels = plain or [text for text in texts if is_undated and text in doubted]
    if not labels or not amounts:
        return totals
    gaps = [column.remark() for column in columns if column.differs]
    if not (is_printed or is_undated):
        notes = [replace(remark, warning=False) for remark in gaps]
        return DifferingTotal([], [*notes, *totals.remarks]) if notes else totals
    remarks = [Remark("set aside the total in the last row", (labels[0],)), *gaps]
    if len(gaps) == len(columns):
        remarks.append(Remark("no column adds up to its total, so a row may be lost", warning=True))
    if not is_printed:  # the doubt may also be of other rows
        remarks += [remark for remark in doubts if not {*remark.quoted} <= {*texts}]
    return (DifferingTotal if gaps else Totals)([rows - 1], remarks)


def _is_total(cell: str) -> bool:
    return label_of(cell) is BalanceLabel.TOTAL and not re.fullmatch(AVERAGE, cell)


@dataclass(frozen=True)
class _ColumnTotal:
    name: str
    stated: Decimal
    added: Decimal
    agrees: bool  # but for rounding
    may_be_mean: bool

    @classmethod
    def of(cls, db: Connection, rows: str, name: str, stated: Decimal) -> "_ColumnTotal":
        cell = identifier(name)
        added, low, high, count = one_row(
            db, f"SELECT sum({cell}), min({cell}), max({cell}), count(*) + 1 FROM {rows}"
        )
        if added is None:
            return cls(name, stated, Decimal(0), False, True)
        last_place = Decimal(10) ** int(stated.as_tuple().exponent)
        slack = last_place * count / 2
        if stated not in (1, 100):  # shares are rounded coarsely
            slack = min(slack, abs(stated) * _MOST_ROUNDING)
        agrees = abs(stated - added) <= slack
        return cls(name, stated, Decimal(added), agrees, 0 <= low <= stated <= high)

    @property
    def differs(self) -> bool:
        return not (self.agrees or self.may_be_mean)

    @property
    def is_near(self) -> bool:
        """A figure far from the sum may be a rate or a count."""
        return 4 * abs(self.stated - self.added) < abs(self.stated)

    def remark(self) -> Remark:
        in_full = (
            f"the rows add up to {figure(self.added)}, but the stated total is"
            f" {figure(self.stated)}, a gap of {figure(abs(self.stated - self.added))}"
        )
        text = "the rows do not add up to the stated total"
        return Remark(text, (), self.name, True, in_full=in_full)
