"""Notices amounts whose sign stands in another column, as a debit or credit mark."""

from llmcalc.core.kinds import Kind
from llmcalc.tables.columns.heading_words import BALANCE, MONEY, says
from llmcalc.tables.connection import Connection, is_exact_number, one_row
from llmcalc.tables.model import ColumnInfo, Remark, TableInfo
from llmcalc.tables.names import identifier, literals

_PAIRS = (
    "d/c d/k s/h -/+ dr/cr db/cr deb/cred debit/credit debits/credits dbit/crdt debet/credit"
    " debet/kredit débit/crédit débito/crédito debito/credito debe/haber cargo/abono dare/avere"
    " soll/haben af/bij out/in outgoing/incoming outflow/inflow expense/income expenses/income"
    " withdrawal/deposit sent/received ausgabe/einnahme belastung/gutschrift 支出/收入 出金/入金"
    " purchase/refund sale/refund charge/refund purchase/payment charge/payment"
)
_SIDES = [set(pair.split("/")) for pair in _PAIRS.split()]
_MARKS = sorted(set().union(*_SIDES))
_KIND_OF_CARD = "method|card|tender|payment|grade|class"


def unsigned_amount_remarks(db: Connection, draft: str, table: TableInfo) -> list[Remark]:
    amounts = [column for column in table.columns if _is_amount(column)]
    texts = [c for c in table.columns if c.type == "VARCHAR" and not says(c.header, _KIND_OF_CARD)]
    if not amounts or not texts:
        return []
    side = _side_column(db, draft, texts, table.rows)
    if side is None:
        return []
    name, marks = side
    tests = ", ".join(f"min({identifier(column.name)}) >= 0" for column in amounts)
    unsigned = one_row(db, f"SELECT {tests} FROM {draft}")
    text = (
        f"has no signs: the column {name} tells debits from credits, so unless a query uses that,"
        " it adds them together"
    )
    return [
        Remark(text, marks, column.name, warning=True, settled_by=name)
        for column, lacks_signs in zip(amounts, unsigned, strict=True)
        if lacks_signs
    ]


def _is_amount(column: ColumnInfo) -> bool:
    is_money = column.kind is Kind.MONEY or says(column.header, MONEY)
    has_cents = column.kind is Kind.UNKNOWN and column.type.endswith((",1)", ",2)"))
    is_other = says(column.header, f"{BALANCE}|debit|credit")
    return is_exact_number(column.type) and (is_money or has_cents) and not is_other


def _side_column(
    db: Connection, draft: str, texts: list[ColumnInfo], rows: int
) -> tuple[str, tuple[str, ...]] | None:
    """A column in which most cells are one of a pair of marks. One of the two may be a blank."""
    cells = [f"lower(rtrim({identifier(column.name)}, '.'))" for column in texts]
    # Such a column shows a mark or a blank early on, so only those that do are read to the end.
    early = db.execute(f"SELECT {', '.join(cells)} FROM {draft} LIMIT 100").fetchall()
    for place, (column, cell) in enumerate(zip(texts, cells, strict=True)):
        if {row[place] for row in early}.isdisjoint([*_MARKS, None]):
            continue
        counts = dict(
            db.execute(
                f"SELECT if({cell} IN ({literals(_MARKS)}), {cell}, ''), count(*) FROM {draft}"
                f" WHERE {cell} NOT NULL GROUP BY 1"
            ).fetchall()
        )
        if len(counts) == 1 and counts.keys() < {"cr", "dr"} and sum(counts.values()) < rows:
            return column.name, tuple(counts)
        if not counts:
            continue
        for pair in _SIDES:
            share = sum(counts.get(mark, 0) for mark in pair) / sum(counts.values())
            if pair <= counts.keys() and share >= (1 if len(min(pair)) == 1 else 0.6):
                return column.name, tuple(sorted(pair))
    return None
