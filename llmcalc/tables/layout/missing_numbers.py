"""Notices a number such as -9999 that stands for a missing reading."""

import re
from decimal import Decimal

from llmcalc.tables.columns.heading_words import BALANCE, IDENTIFIER, says
from llmcalc.tables.connection import Connection, is_exact_number, one_row
from llmcalc.tables.layout.amounts import is_money
from llmcalc.tables.model import Remark, TableInfo, counted
from llmcalc.tables.names import identifier

_MARK = re.compile(r"-9{2,}(\.9+)?|9{3,}(\.9+)?|-(7{4,}|8{4,}|32768|32767|999\.25)")
_APART = 3  # times as far from the other values as those are from each other, or from zero


def missing_number_remarks(db: Connection, draft: str, table: TableInfo) -> list[Remark]:
    """Where it can be nothing else, the mark is made an empty cell."""
    columns = [
        column
        for column in table.columns
        if is_exact_number(column.type) and not says(column.header, f"^(?:{IDENTIFIER})$|id$")
    ]
    if not columns:
        return []
    names = [identifier(column.name) for column in columns]
    ends = one_row(db, f"SELECT {', '.join(f'[min({n}), max({n})]' for n in names)} FROM {draft}")
    remarks = []
    for column, name, (lowest, highest) in zip(columns, names, ends, strict=True):
        for mark in filter(_MARK.fullmatch, map(_digits, {lowest, highest} - {None})):
            count, low, high = one_row(
                db,
                f"""SELECT count(*) FILTER ({name} = {mark}), min({name}) FILTER ({name} <> {mark}),
                    max({name}) FILTER ({name} <> {mark}) FROM {draft}""",
            )
            value, nines = Decimal(mark), sum(map(str.isdigit, mark))
            if low is None:
                continue
            is_apart = abs(value) > _APART * max(abs(low), abs(high))
            is_impossible = value < 0 <= low
            cells = counted(count, "cell")
            # A price may well be 999, or a payment -99.99.
            if is_money(column) or says(column.header, BALANCE):
                is_sure, is_likely = False, value <= -9999 and (is_apart or is_impossible)
            else:
                is_sure = value <= -999 and (is_impossible or (is_apart and nines > 3))
                is_sure = is_sure and (count > 1 or value <= -9999)
                is_likely = is_impossible or (is_apart and (value < 0 or nines > 3 or count > 1))
            if is_sure:
                db.execute(f"UPDATE {draft} SET {name} = NULL WHERE {name} = {mark}")
                text = f"{cells} with a number that marks a missing value read as empty"
                remarks.append(Remark(text, (mark,), column.name))
            elif is_likely:
                text = (
                    f"has {cells} with a number far from the rest, which may mark a missing value;"
                    " if so, nullif() leaves that out"
                )
                remarks.append(Remark(text, (mark,), column.name, True, settled_by_number=mark))
    return remarks


def _digits(number: int | Decimal) -> str:
    return format(Decimal(number).normalize(), "f")
