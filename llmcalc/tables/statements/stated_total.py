"""In the worker: proves a table that is no statement by the total in its last row."""

from dataclasses import dataclass
from decimal import Decimal

from llmcalc.tables.connection import Connection, column_types, is_exact_number, one_row
from llmcalc.tables.layout.grid import Grid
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
    """A printed table's last total is never data, so it is set aside even if it differs."""
    totals = find_totals(db, table, rows)
    if totals.rows or rows < 3 or not any(remark.warning for remark in totals.remarks):
        return totals
    types = column_types(db, table)
    last = dict(zip(types, one_row(db, f"FROM {table} ORDER BY rowid DESC LIMIT 1"), strict=True))
    label = next((c for c in last.values() if isinstance(c, str) and _is_total(c)), "")
    amounts = {n: Decimal(c) for n, c in last.items() if c and is_exact_number(types[n])}
    if not label or not amounts:
        return totals
    gaps = {name: _gap(db, table, name, stated, rows) for name, stated in amounts.items()}
    differing = [remark for remark in gaps.values() if remark]
    if not is_printed:
        notes = [Remark(r.text, column=r.column, in_full=r.in_full) for r in differing]
        return DifferingTotal([], [*notes, *totals.remarks]) if notes else totals
    remarks = [Remark("set aside the total in the last row", (label,)), *differing]
    if len(differing) == len(gaps):
        remarks.append(Remark("no column adds up to its total, so a row may be lost", warning=True))
    return (DifferingTotal if differing else Totals)([rows - 1], remarks)


def _is_total(cell: str) -> bool:
    return label_of(cell) is BalanceLabel.TOTAL and cell.lower() not in ("average", "mean")


def _gap(db: Connection, table: str, column: str, stated: Decimal, rows: int) -> Remark | None:
    """None if only rounding parts them, or if the figure lies among the others, as a mean does."""
    name = identifier(column)
    above, low, high = one_row(
        db, f"SELECT sum({name}), min({name}), max({name}) FROM {table} WHERE rowid < {rows - 1}"
    )
    if above is None or (0 <= low <= stated <= high):
        return None
    gap = abs(stated - above)
    last_place = Decimal(10) ** int(stated.as_tuple().exponent)
    if gap <= min(last_place * rows / 2, abs(stated) * _MOST_ROUNDING):
        return None
    in_full = (
        f"the rows add up to {figure(Decimal(above))}, but the stated total is {figure(stated)}, a"
        f" gap of {figure(gap)}"
    )
    return Remark("the rows do not add up to the stated total", (), column, True, in_full=in_full)
