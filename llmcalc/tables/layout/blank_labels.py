"""Notices a first column in which a blank seems to mean "as above", as in a pivot table."""

from llmcalc.tables.connection import Connection, is_exact_number, one_row
from llmcalc.tables.model import Remark, TableInfo
from llmcalc.tables.names import identifier


def blank_label_remarks(db: Connection, draft: str, table: TableInfo) -> list[Remark]:
    remarks = []
    outer = "false"  # whether the column to the left starts a group in this row
    for place, column in enumerate(table.columns):
        amounts = [c for c in table.columns[place + 1 :] if is_exact_number(c.type)]
        if not amounts or column.type not in ("VARCHAR", "DATE", "BIGINT"):
            break
        label = identifier(column.name)
        if not one_row(db, f"SELECT count(*) - count({label}) > 1 FROM {draft}")[0]:
            break
        has_amount = f"coalesce({', '.join(f'{identifier(c.name)}::TEXT' for c in amounts)})"
        starts_groups = (
            f"bool_and({label} NOT NULL OR NOT {outer})"
            if place
            else f"count(DISTINCT {label}) = count({label})"
        )
        [is_ditto] = one_row(
            db,
            f"""SELECT arg_min_null({label}, rowid) NOT NULL AND {starts_groups}
                AND count(*) - count({label}) >= greatest(2, count(*) / 4)
            FROM {draft} WHERE {has_amount} NOT NULL""",
        )
        if not is_ditto:
            break
        text = (
            "is often empty, perhaps meaning 'as above'; if so, fill it before grouping or"
            f" filtering: last_value({column.name} IGNORE NULLS) OVER (ORDER BY rowid)"
        )
        remarks.append(Remark(text, column=column.name, warning=True))
        outer = f"({label} NOT NULL)"
    return remarks
