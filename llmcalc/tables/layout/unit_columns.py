"""Finds, by its cells, the column that gives each amount's currency, unit or scale."""

from dataclasses import replace

from llmcalc.core.currencies import ALSO_WORDS, CODES, CODES_BY_ABBREVIATION, CODES_BY_SIGN
from llmcalc.core.kinds import Kind
from llmcalc.core.scales import SCALES
from llmcalc.tables.columns.heading_words import QUANTITY, says
from llmcalc.tables.columns.number_patterns import MINOR_UNITS
from llmcalc.tables.connection import Connection
from llmcalc.tables.layout.amounts import is_money
from llmcalc.tables.model import ColumnInfo, TableInfo
from llmcalc.tables.names import identifier

_FIRST_ROWS = 2000
_COINS = "BTC ETH USDT USDC BNB XRP SOL ADA LTC DOGE"
_CURRENCIES = {
    sign.upper()
    for sign in (*CODES, *CODES_BY_SIGN, *CODES_BY_ABBREVIATION, *MINOR_UNITS, "CNH", "EURO")
    if sign not in ALSO_WORDS and sign != "p"
}
_MEASURES = "mg g kg t lb lbs oz ml cl l gal mm cm m km mi ft wh kwh mwh gwh kb mb gb tb min h hr"
_UNITS = {*_MEASURES.split(), *SCALES, *(f"{scale}s" for scale in SCALES)}
_HOME = "base|home|converted|equivalent|reporting"


def with_unit_columns(
    db: Connection, draft: str, table: TableInfo, amounts: list[ColumnInfo]
) -> TableInfo:
    texts = [column for column in table.columns if column.type == "VARCHAR"]
    plain = [c for c in amounts if not (c.unit or c.unit_column or says(c.header, _HOME))]
    if not texts or not plain:
        return table
    names = ", ".join(identifier(column.name) for column in texts)
    rows = db.execute(f"SELECT {names} FROM {draft} LIMIT {_FIRST_ROWS}").fetchall()
    cells = {column: {row[place] for row in rows} - {None} for place, column in enumerate(texts)}
    currencies = [column for column in texts if _are_currencies(cells[column])]
    money = [c for c in plain if c.kind is not Kind.QUANTITY and not says(c.header, QUANTITY)]
    found = {
        amount: replace(amount, currency_column=currency.name)
        for amount, currency in _currency_columns(table.columns, currencies, money).items()
    }
    for column in texts:
        if len({cell.lower() for cell in cells[column]} & _UNITS) > 1:
            measured = [c for c in plain if c not in found and not says(c.header, "price|cost")]
            before, after = (_beside(table.columns, column, step) for step in (-1, 1))
            if amount := next((c for c in (before, after) if c in measured), None):
                found[amount] = replace(amount, unit_column=column.name)
    columns = (found.get(column, column) for column in table.columns)
    return replace(table, columns=tuple(columns))


def _are_currencies(cells: set[str]) -> bool:
    """Country codes and tickers also have three capitals, but few of them are currencies too."""
    codes = {cell.upper() for cell in cells}
    known = codes & {*_CURRENCIES, *_COINS.split()}
    return bool(codes & _CURRENCIES) and 3 * len(known) >= 2 * len(codes)


def _currency_columns(
    columns: tuple[ColumnInfo, ...], currencies: list[ColumnInfo], money: list[ColumnInfo]
) -> dict[ColumnInfo, ColumnInfo]:
    """Each amount's, going by a word in both headings, and then by what stands beside it."""
    found = {}
    for amount in money:
        named = max(currencies, key=lambda other: _likeness(amount, other), default=None)
        if named and _likeness(amount, named):
            found[amount] = named
    is_only = len(currencies) == 1 and not found
    rest = [amount for amount in money if amount not in found]
    # A file puts all its currencies on the same side of their amounts.
    step = max((-1, 1), key=lambda step: sum(_beside(columns, c, step) in rest for c in currencies))
    for currency in currencies:
        if (beside := _beside(columns, currency, step)) in rest:
            found[beside] = currency
    if is_only:
        found |= {c: currencies[0] for c in rest if is_money(c) or c.type != "BIGINT"}
    return found


def _likeness(amount: ColumnInfo, currency: ColumnInfo) -> float:
    ours, theirs = (set(c.name.split("_")) if c.header else set() for c in (amount, currency))
    return len(ours & theirs - {"currency"}) / len(ours | theirs or {""})


def _beside(columns: tuple[ColumnInfo, ...], column: ColumnInfo, step: int) -> ColumnInfo:
    """Its neighbour, or itself at the table's edge."""
    return columns[min(max(columns.index(column) + step, 0), len(columns) - 1)]
