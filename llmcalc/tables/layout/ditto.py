"""Notices a first column in which a blank seems to mean "as above", as in a pivot table."""

from llmcalc.tables.connection import Connection, is_exact_number, one_row
from llmcalc.tables.model import Remark, TableInfo
from llmcalc.tables.names import identifier

_ROWS = 5000


def ditto_remarks(db: Connection, draft: str, table: TableInfo) -> list[Remark]:
    amounts = [identifier(c.name) for c in table.columns[1:] if is_exact_number(c.type)]
    if not amounts or table.columns[0].type not in ("VARCHAR", "DATE"):
        return []
    name = table.columns[0].name
    label = identifier(name)
    has_amount = " OR ".join(f"{amount} NOT NULL" for amount in amounts[:50])
    [is_ditto] = one_row(
        db,
        f"""SELECT first({label}) NOT NULL AND count(DISTINCT {label}) = count({label})
            AND count(*) - count({label}) >= greatest(2, count(*) / 4)
        FROM (FROM {draft} LIMIT {_ROWS}) WHERE {has_amount}""",
    )
    text = (
        "is often empty, perhaps meaning 'as above'; if so, fill it before grouping or filtering:"
        f" last_value({name} IGNORE NULLS) OVER (ORDER BY rowid)"
    )
    return [Remark(text, column=name, warning=True)] if is_ditto else []
