"""What each column of a table is for: to add up, to date a row, to label it or to identify it."""

from decimal import Decimal

from llmcalc.core.kinds import Kind, names_a_share
from llmcalc.core.transcript import ColumnRole
from llmcalc.tables.columns.heading_words import BALANCE, MONEY, says
from llmcalc.tables.model import ColumnInfo, ColumnSummary, TableInfo

_MOST_REFUNDS = 0.4  # as a share of the rows
_WHOLE = ("TINYINT", "SMALLINT", "INTEGER", "BIGINT", "HUGEINT")
_FRACTIONAL = ("DECIMAL", "DOUBLE", "FLOAT", "REAL", "NUMERIC")
_YES_AND_NO = ({"yes", "no"}, {"y", "n"}, {"true", "false"})
_ID = r"id|(?:no|nr|num|number|code|ref|zip|invoice|order|rank)$"
_YEAR = r"year|yr|fy|season|\w*jahr|annee|ano|anno|jaar"
_ALSO_MONEY = (
    r"fares?|tips?|tax|vat|profit|charges?|wages?|spend\w*|takings|turnover|subtotal|gross|net"
    r"|debits?|credits?|withdrawals?|deposits?|money|expenses?|usd|eur|gbp|dollars"
)
_NOT_MONEY = r"units?(?! price| cost)|quantity|qty|count|score|rating|weight|hours"
_MOVEMENT = r"amount|amt|value|\w*betrag|umsatz|montant|importe?|importo|monto|valor|bedrag|belopp"


def column_role(column: ColumnInfo, about: ColumnSummary, table: TableInfo) -> ColumnRole:
    kind, heading = column.type.upper().partition("(")[0], column.header or column.name
    if kind.startswith(("DATE", "TIMESTAMP")):
        return "date"
    if kind == "BOOLEAN" or {value.lower() for value in about.categories} in _YES_AND_NO:
        return "flag"
    if kind not in (*_WHOLE, *_FRACTIONAL):
        return "id" if says(heading, _ID) and not about.categories else "label"
    if kind in _WHOLE and column.kind is Kind.UNKNOWN:
        if (about.low, about.high) == (0, 1) and not says(heading, _NOT_MONEY):
            return "flag"
        if says(heading, _YEAR) and isinstance(about.low, int | Decimal) and about.low > 1000:
            return "year"
        if says(heading, _ID) and not says(heading, MONEY):
            return "id"
    if column.kind is not Kind.MONEY and not _names_money(column, heading):
        return "number"
    return "flow" if says(heading, _MOVEMENT) and _goes_out(about, table) else "money"


def _names_money(column: ColumnInfo, heading: str) -> bool:
    if column.kind is not Kind.UNKNOWN or says(heading, _NOT_MONEY):
        return False
    is_share = names_a_share(heading) and not says(heading, "tax|vat")  # "Tax 5%" is an amount
    return says(heading, f"{MONEY}|{BALANCE}|{_MOVEMENT}|{_ALSO_MONEY}") and not is_share


def _goes_out(about: ColumnSummary, table: TableInfo) -> bool:
    """A few negative amounts are refunds in a list of sales, or repayments on a card."""
    has_balance = any(says(column.header, BALANCE) for column in table.columns)
    return about.negatives > (0 if has_balance else (table.rows or 0) * _MOST_REFUNDS)
