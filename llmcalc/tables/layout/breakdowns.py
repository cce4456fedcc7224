"""Notices a table that splits one total in several ways, such as by age and then by region."""

import itertools
from collections import Counter
from collections.abc import Iterator

from llmcalc.tables.connection import Connection
from llmcalc.tables.model import ColumnInfo, Remark, TableInfo
from llmcalc.tables.names import identifier

_ROWS = 1000  # enough for the first blocks, which are what shows it
_ROUND = 100  # below this, two blocks may well have the same sum by chance


def breakdown_remark(blocks: int, column: str = "", settled_by: str = "") -> Remark:
    text = (
        f"{blocks} blocks of rows have the same total, so they may split one amount in {blocks}"
        " ways; unless a query keeps to one block, it counts that amount several times"
    )
    return Remark(text, column=column, warning=True, settled_by=settled_by)


def breakdown_remarks(
    db: Connection, draft: str, table: TableInfo, added: list[ColumnInfo]
) -> list[Remark]:
    """For blocks that a column names, and that have no total rows."""
    texts = [column.name for column in table.columns if column.type == "VARCHAR"]
    amounts = [column.name for column in added]
    if len(texts) < 2 or not amounts:
        return []
    layouts = [(texts[0], texts[1])]
    if texts[-1] == "section":
        layouts.append(("section", texts[0]))
    for group, item in layouts:
        columns = ", ".join(map(identifier, [group, item, *amounts]))
        rows = db.execute(f"SELECT {columns} FROM {draft} LIMIT {_ROWS}").fetchall()
        names: list[str] = [row[0] or "" for row in rows]
        labels: Iterator[str] = itertools.accumulate(names, lambda old, new: new or old)
        runs = itertools.groupby(zip(labels, rows, strict=True), lambda pair: pair[0])
        blocks = [[row for _, row in run] for _, run in runs]
        if table.rows > _ROWS:
            blocks.pop()  # it may be cut short
        blocks = [block for block in blocks if len(block) > 1]
        # The same items in each block are a series, such as a budget for each month.
        if len(blocks) < 2 or len({frozenset(row[1] for row in block) for block in blocks}) < 2:
            continue
        found = []
        for place, name in enumerate(amounts, 2):
            sums = Counter(sum(row[place] or 0 for row in block) for block in blocks)
            [(total, count)] = sums.most_common(1)
            is_telling = abs(total) >= _ROUND or (count > 2 and abs(total) > 10)
            # The same numbers in each block are labels, such as ages or sizes.
            alike = (block for block in blocks if sum(row[place] or 0 for row in block) == total)
            varies = len({tuple(sorted(row[place] or 0 for row in block)) for block in alike}) > 1
            if count > 1 and 3 * count >= 2 * len(blocks) and is_telling and varies:
                found.append(breakdown_remark(count, name, group))
        if found:
            return found
    return []
