"""What a definition comes to on one table: the rows that it matches, and those that it misses."""

from typing import TYPE_CHECKING

from llmcalc.core.definitions import DefinedName, Definitions
from llmcalc.core.kinds import Kind
from llmcalc.core.text import counted
from llmcalc.tables.cells import cell_text
from llmcalc.tables.model import QueryResult, TableInfo
from llmcalc.tables.names import identifier

if TYPE_CHECKING:
    from llmcalc.tables.database import Database

_SHOWN_ROWS = 5
_SHOWN_SUMS = 2


def coverage(database: "Database", meaning: DefinedName, definitions: Definitions) -> str:
    """One sentence. Of a category, it says how many rows and how much money no rule matched."""
    table = next(table for table in database.tables if table.name == meaning.table)
    name, source = identifier(meaning.name), _source(table)
    if meaning.kind == "measure":
        [[value]] = database.rows(f"SELECT {name} FROM {source}", definitions).rows
        return f"Over all of {table.name}, {meaning.name} is {cell_text(value) or 'empty'}."
    test = name if meaning.kind == "condition" else f"{name} IS NULL"
    money = [] if meaning.kind == "column" else _money_columns(table)
    sums = "".join(
        f", sum({column}), sum(CASE WHEN {column} < 0 THEN {column} END)"
        for column in map(identifier, money)
    )
    [[rows]] = database.rows(f"SELECT count(*) FROM {source}", definitions).rows
    chosen = f"SELECT count(*){sums} FROM {source} WHERE {test}"
    [[count, *totals]] = database.rows(chosen, definitions).rows
    share = f"{count:,} of {counted(int(str(rows)), 'row')} in {table.name}"
    amounts = ""
    for column, total, negative in zip(money, totals[::2], totals[1::2], strict=True):
        if total is not None:
            amounts += f"; {column} there adds up to {cell_text(total)}"
        if negative not in (None, total):  # or money in could hide money out
            amounts += f", of which the negative ones are {cell_text(negative)}"
    if meaning.kind == "condition":
        return f"{meaning.name} matches {share}{amounts}."
    if meaning.kind == "column":
        return f"{meaning.name} is empty in {share}." if count else ""
    if not count:
        return f"The rules of {meaning.name} match every row in {table.name}."
    return f"No rule of {meaning.name} matches {share}{amounts}."


def examples(database: "Database", meaning: DefinedName, definitions: Definitions) -> QueryResult:
    """A few rows that show the definition at work."""
    table = next(table for table in database.tables if table.name == meaning.table)
    name, source = identifier(meaning.name), _source(table)
    read = [identifier(column) for column in meaning.columns]
    money = [identifier(column) for column in _money_columns(table)]
    if meaning.kind == "category":
        sums = "".join(f", sum({column}) AS {column}" for column in money)
        sql = f'SELECT {name}, count(*) AS "rows"{sums} FROM {source} GROUP BY 1 ORDER BY 1'
    elif meaning.kind == "condition":
        dates = [identifier(c.name) for c in table.columns if c.type.startswith(("DATE", "TIME"))]
        shown = ", ".join(dict.fromkeys([*dates[:1], *read, *money])) or "*"
        sql = f"SELECT {shown} FROM {source} WHERE {name} LIMIT {_SHOWN_ROWS}"
    elif meaning.kind == "column":
        sql = f"SELECT {', '.join([*read, name])} FROM {source} LIMIT {_SHOWN_ROWS}"
    else:
        sql = f"SELECT {name} FROM {source}"
    return database.rows(sql, definitions)


def unmatched(database: "Database", result: QueryResult) -> list[str]:
    """The coverage of each category that a query used. A server is not scanned again for it."""
    if not any(definition.rules_file for definition in result.definitions):
        return []
    used = database.glossary.all().needed_by(" ".join(d.name for d in result.definitions))
    local = {table.name for table in database.tables if table.storage != "server"}
    return [
        coverage(database, meaning, used)
        for meaning in database.glossary.applied(used)
        if meaning.kind == "category" and meaning.table in local & result.lineage.tables
    ]


def _source(table: TableInfo) -> str:
    return ".".join(map(identifier, table.name.split(".")))


def _money_columns(table: TableInfo) -> list[str]:
    """A running balance cannot be added up."""
    columns = [column for column in table.columns if "balance" not in column.name]
    found = [c.name for c in columns if c.kind is Kind.MONEY or c.name == "amount"]
    found = found or [c.name for c in columns if c.type.startswith("DECIMAL")]
    found = found or [c.name for c in columns if c.type == "BIGINT" and not c.name.endswith("id")]
    numbers = {c.name for c in columns if c.type != "VARCHAR"}
    return [name for name in found if name in numbers][:_SHOWN_SUMS]
