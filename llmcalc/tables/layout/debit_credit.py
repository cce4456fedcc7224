"""Notices amounts whose sign stands in another column, as a debit or credit mark."""

import re

from llmcalc.core.kinds import Kind
from llmcalc.tables.columns.heading_words import BALANCE, says
from llmcalc.tables.connection import Connection, one_row
from llmcalc.tables.layout.amounts import is_money
from llmcalc.tables.model import ColumnInfo, Remark, TableInfo
from llmcalc.tables.names import identifier, literals

_PAIRS = (
    "d/c d/k s/h -/+ dr/cr db/cr deb/cred debit/credit debits/credits dbit/crdt debet/credit"
    " debet/kredit débit/crédit débito/crédito debito/credito debe/haber cargo/abono dare/avere"
    " soll/haben af/bij out/in outgoing/incoming outflow/inflow expense/income expenses/income"
    " withdrawal/deposit sent/received ausgabe/einnahme belastung/gutschrift 支出/收入 出金/入金"
    " purchase/refund sale/refund charge/refund purchase/payment charge/payment paid/received"
    " withdrawals/deposits withdraw/deposit payment/receipt expense/revenue dépense/recette"
    " gasto/ingreso despesa/receita uscita/entrata saída/entrada uitgave/inkomst ausgang/eingang"
)
_TRADES = (
    "buy/sell buy/sale bought/sold purchase/sale purchase/redemption subscription/redemption b/s"
    " bot/sld kauf/verkauf achat/vente compra/venta compra/venda acquisto/vendita koop/verkoop"
    " aankoop/verkoop köp/sälj köpt/sålt kjøp/salg køb/salg osto/myynti kupno/sprzedaż alış/satış"
    " покупка/продажа 买入/卖出 買入/賣出 買/売 買付/売却 매수/매도"
)
_SIDES = [tuple(pair.split("/")) for pair in f"{_TRADES} {_PAIRS}".split()]
_MARKS = sorted({mark for pair in _SIDES for mark in pair})
_TRADE_WORD = r"\b(buy|sell|bought|sold|kauf|verkauf|achat|vente)\b"  # as in "Market buy"
_KIND_OF_CARD = "method|card|tender|payment|grade|class"
_EITHER_WAY = (
    r"price|preis|prix|precio|prezzo|fees?|commissi\w+|courtage|provision|gebuhr\w*|frais|tax"
    r"|charges?|result\w*|profit|gain"
)
_FIRST_ROWS = 1000
_MOST_KINDS = 60  # of entry, in a column that says what each row is


def unsigned_amount_remarks(
    db: Connection, draft: str, table: TableInfo, added: list[ColumnInfo]
) -> list[Remark]:
    texts = [c for c in table.columns if c.type == "VARCHAR" and not says(c.header, _KIND_OF_CARD)]
    side = _side_column(db, draft, texts) if added and texts else None
    if side is None:
        return []
    name, marks = side
    is_trade = "/".join(marks) in _TRADES.split()
    amounts = [column for column in added if _has_direction(column, is_trade)]
    amounts = amounts or [column for column in added if len(added) == 1 and len(marks[0]) > 1]
    sides = "purchases from sales" if is_trade else "debits from credits"
    text = (
        f"has no signs: the column {name} tells {sides}, so unless a query uses that, it adds them"
        " together"
    )
    return [
        Remark(text, marks, column.name, warning=True, settled_by=name)
        for column in amounts
        if one_row(db, f"SELECT min({identifier(column.name)}) >= 0 FROM {draft}")[0]
    ]


def _has_direction(column: ColumnInfo, is_trade: bool) -> bool:
    if says(column.header, f"{BALANCE}|debit|credit"):
        return False
    if is_trade:  # a fee is paid, and a price holds, whichever way the shares go
        return not says(column.header, _EITHER_WAY)
    return is_money(column) or (
        column.kind is Kind.UNKNOWN and column.type.endswith((",1)", ",2)"))
    )


def _side_column(
    db: Connection, draft: str, texts: list[ColumnInfo]
) -> tuple[str, tuple[str, ...]] | None:
    """A column that has both of a pair of marks. One of the two may be a blank."""
    cells = [f"lower(rtrim({identifier(column.name)}, '.'))" for column in texts]
    # Such a column shows a mark or a blank early on, so only those that do are read to the end.
    early = db.execute(f"SELECT {', '.join(cells)} FROM {draft} LIMIT {_FIRST_ROWS}").fetchall()
    for place, (column, cell) in enumerate(zip(texts, cells, strict=True)):
        seen = {row[place] for row in early}
        if None not in seen and not any(map(_mark_in, seen)):
            continue
        mark = f"CASE WHEN {cell} IN ({literals(_MARKS)}) THEN {cell}"
        mark += f" ELSE regexp_extract({cell}, '{_TRADE_WORD}', 1) END"
        found = db.execute(
            f"SELECT {mark}, sum(_n), count(*) FROM (SELECT {identifier(column.name)}, count(*) _n"
            f" FROM {draft} GROUP BY 1) GROUP BY 1"
        ).fetchall()
        counts = {mark: rows for mark, rows, _ in found if mark is not None}
        if len(found) == 2 and len(counts) == 1 and counts.keys() < {"cr", "dr"}:
            return column.name, tuple(counts)
        few_others = all(kinds <= _MOST_KINDS for mark, _, kinds in found if not mark)
        for pair in _SIDES:
            if counts.keys() >= set(pair):
                share = sum(counts[mark] for mark in pair) / sum(counts.values())
                if share == 1 or (len(pair[0]) > 1 and (share >= 0.6 or few_others)):
                    return column.name, pair
    return None


def _mark_in(cell: str) -> bool:
    return cell in _MARKS or bool(re.search(_TRADE_WORD, cell))
