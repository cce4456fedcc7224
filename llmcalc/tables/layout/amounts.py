"""Tells a table's amounts, which people add up, from its other numbers."""

from llmcalc.core.kinds import Kind
from llmcalc.tables.columns.heading_words import IDENTIFIER, MONEY, PERIOD, QUANTITY, RATE, says
from llmcalc.tables.connection import Connection, is_exact_number
from llmcalc.tables.model import ColumnInfo, TableInfo
from llmcalc.tables.names import identifier

_FIRST_ROWS = 200


def amount_columns(db: Connection, draft: str, table: TableInfo) -> list[ColumnInfo]:
    """Not years, ids, row numbers, shares or rates."""
    numeric = [c for c in table.columns if is_exact_number(c.type) and not _is_share(c)]
    if not numeric:
        return []
    names = ", ".join(identifier(column.name) for column in numeric)
    rows = db.execute(f"SELECT {names} FROM {draft} LIMIT {_FIRST_ROWS}").fetchall()
    return [
        column
        for place, column in enumerate(numeric)
        if is_money(column)
        or not _names_rows(column, [row[place] for row in rows if row[place] is not None])
    ]


def is_money(column: ColumnInfo) -> bool:
    return column.kind is Kind.MONEY or says(column.header, MONEY)


def _is_share(column: ColumnInfo) -> bool:
    return column.kind in (Kind.PERCENTAGE, Kind.RATIO) or says(column.header, f"(?:{RATE})$")


def _names_rows(column: ColumnInfo, numbers: list[int]) -> bool:
    if says(column.header, "(?:id|code|nr)$"):
        return True
    if column.type != "BIGINT" or says(column.header, QUANTITY):
        return False
    if says(column.header, f"^(?:{PERIOD}|page)$"):
        return True
    if says(column.header, f"(?:{IDENTIFIER})$"):  # a "number" may also be how many there are
        return len({len(str(number)) for number in numbers}) == 1 or numbers == sorted(numbers)
    are_years = bool(numbers) and all(1900 <= number <= 2100 for number in numbers)
    return are_years or (len(numbers) > 2 and numbers == [*range(1, len(numbers) + 1)])
