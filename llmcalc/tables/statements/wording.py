"""How statements write their amounts, head their columns and label their balances."""

import re
from dataclasses import dataclass
from decimal import Decimal
from enum import Enum
from functools import lru_cache

from llmcalc.core.currencies import COMMON_CODES
from llmcalc.core.months import FOREIGN_MONTH_NUMBERS, MONTH_NUMBERS
from llmcalc.core.sides import CREDITS, DEBITS
from llmcalc.tables.columns.heading_words import BALANCE, says
from llmcalc.tables.columns.number_patterns import read_number
from llmcalc.tables.layout.total_labels import LABEL, PLAIN_LABEL
from llmcalc.tables.names import plain_name

# Patterns for words in lower case and without accents.
MONEY_OUT = (
    r"(paid|money|payments?|amounts?|funds|cash) out|out|outgoings?|debits?|debited|dr|withdrawals?"
    r"|withdrawn|subtractions|charges|purchases|fees|che(ck|que)s|spent|soll|belastung(en)?|ausgang"
    r"|ausgaben?|lastschrift|debet|af|debitos?|debe|cargos?|retiros?|dare|uscite|addebiti|saidas?"
)
MONEY_IN = (
    r"(paid|money|payments?|amounts?|funds|cash) in|in|incoming|credits?|credited|cr|deposits?"
    r"|deposited|additions|receipts|received|lodgements?|haben|gutschrift(en)?|eingang|einnahmen?"
    r"|bij|creditos?|haber|abonos?|depositos?|avere|entrate|accrediti|entradas?"
)
AMOUNT = r"amounts?|amt|\w*betrag|umsatz|montant|importe?|importo|monto|valor|bedrag|belopp|kwota"
DAY = (
    r"\w*(date|datum|dato|fecha)\w*|data|day|\w*tag|buchung|posted|post|trans|valuta|valeur|wert"
    r"|time(stamp)?"
)
DESCRIPTION = (
    r"descri\w+|details?|particulars|narrat\w+|payee|merchant|transactions?|activity|remarks"
    r"|\w*text|verwendungszweck|vorgang|erlauterung|beschreibung|libelle|operations?|nature"
    r"|concepto|omschrijving|historico|causale"
)
_FILLER = re.compile("your|the|as|of|at|on|per|am|vom|zum|au|du|al|del|en|em|op|s|is|was")
_OPENING = re.compile(
    r"(opening|beginning|starting|start|previous|prior|old|last( month)?)"
    r"( statement| account| ledger| book)? balance( b ?f| (brought )?forward)?"
    r"|balance (from )?(previous|last) (statement|month)|balance (start|beginning)( period)?"
    r"|anfangs(saldo|bestand)|alter (kontostand|saldo)|saldo ?vortrag|beginsaldo|vorig saldo"
    r"|saldo (inicial|anterior|iniziale|precedente)|ancien solde( \w+eur)?"
    r"|solde( \w+eur)? (initial|precedent|anterieur)"
)
_CLOSING = re.compile(
    r"(closing|ending|end|new|final)( statement| account| ledger| book)? balance( total| c ?f)?"
    r"|statement balance|balance end( period)?|(end|schluss)(saldo|bestand)"
    r"|neuer (kontostand|saldo)"
    r"|eindsaldo|nieuw saldo|saldo (final|finale|actual|atual)|nouveau solde( \w+eur)?|solde final"
)
_CARRIED = re.compile(
    r"(balance )?((brought|carried) (forward|over)|[bc] ?(f|d|fwd))( (from|to) \w+ page)?"
    r"|(daily )?(balance( forward)?|saldo|kontostand|solde( \w+eur)?)|ubertrag|a? ?report(er)?"
    r"|suma y sigue|zwischensaldo"
)
_TOTAL = re.compile(
    rf"(sub ?|grand )?totals?( (new|and|other|for|this|period|page|des|{MONEY_IN}|{MONEY_OUT}"
    r"|payments?|amount|due|balance|outstanding|transactions|operations|mouvements|interest))*"
    r"|(transaction|page) totals?|amount due|summe \w+|gesamtumsatz"
)
_MONTH_WORDS = {plain_name(name, "", ()) for name in (*MONTH_NUMBERS, *FOREIGN_MONTH_NUMBERS)}
_CURRENCY_WORDS = {code.lower() for code in COMMON_CODES}
_AMOUNT_AT_END = re.compile(
    r"(?<=[ :])[-+(]?\S{0,3}?\d[\d.,']*[.,]\d\d\b\)?-?(?: ?[A-Z€+-]{1,3})?$"
)


class ColumnRole(Enum):
    AMOUNT = "amount"
    OUT = "out"
    IN = "in"
    BALANCE = "balance"


class BalanceLabel(Enum):
    OPENING = "opening"
    CLOSING = "closing"
    CARRIED = "carried"  # its place among the rows says which balance it is
    TOTAL = "total"


@dataclass(frozen=True, slots=True)
class PrintedAmount:
    size: Decimal
    is_negated: bool = False  # by a minus or brackets, so the opposite of what is plain
    side: int = 0  # 1 if it is marked as a credit, and -1 as a debit
    currency: str = ""

    def value(self, plain: int = 1) -> Decimal:
        """`plain` is the sign of an amount that has no mark."""
        return self.size * (self.side or (-plain if self.is_negated else plain))

    @property
    def is_marked(self) -> bool:
        return self.is_negated or bool(self.side)


def amount_of(text: str, mark: str = "") -> PrintedAmount | None:
    """Without a decimal `mark`, three digits after one are thousands, as money has it."""
    text = re.sub(r"(?i)(?<=\d) ?(OD|Af)$", " DR", text.rstrip("*")).replace(" Bij", " CR")
    number = read_number(re.sub(r"(?<=\d) (?=[-+]$)", "", text))
    if not number or number.unit or number.symbol == "%" or number.exponent or number.may_be_code:
        return None
    if number.ambiguous and not mark:
        mark = "." if "," in number.digits else ","
    whole, fraction = number.parts(mark if mark and mark in number.marks else number.marks[0])
    size = Decimal(f"{re.sub(r'[^0-9]', '', whole) or 0}.{fraction}")
    side = (number.sign in (*CREDITS, "+") or text.endswith("+")) - (number.sign in DEBITS)
    return PrintedAmount(size, number.sign in ("-", "(", ">"), side, number.symbol)


def role_of(heading: str) -> ColumnRole | None:
    if says(heading, BALANCE):
        return ColumnRole.BALANCE
    if says(heading, "foreign|original|rate|fx"):
        return None
    heading = re.sub(rf"(?i)\bin (?:{'|'.join(COMMON_CODES)}|euros?|[€$£])", "", heading)
    is_out, is_in = says(heading, MONEY_OUT), says(heading, MONEY_IN)
    if is_out != is_in:
        return ColumnRole.OUT if is_out else ColumnRole.IN
    return ColumnRole.AMOUNT if is_out or says(heading, AMOUNT) else None


@lru_cache(maxsize=1024)
def label_of(text: str) -> BalanceLabel | None:
    """The whole text must be a label, but for a date, so "Balance transfer" is none."""
    if len(text) > 90:
        return None
    words = re.findall("[a-z]+", re.sub(r"\d+(st|nd|rd|th)?", "", plain_name(text, "", ())))
    skipped = _MONTH_WORDS | _CURRENCY_WORDS
    core = " ".join(word for word in words if not (word in skipped or _FILLER.fullmatch(word)))
    core = re.sub(r" (in|nr|auszug|um|uhr)\b", "", core) if "kontostand" in core else core
    for pattern, label in (
        (_OPENING, BalanceLabel.OPENING),
        (_CLOSING, BalanceLabel.CLOSING),
        (_CARRIED, BalanceLabel.CARRIED),
        (_TOTAL, BalanceLabel.TOTAL),
    ):
        if pattern.fullmatch(core):
            return label
    return BalanceLabel.TOTAL if re.fullmatch(PLAIN_LABEL, core) and core != "all" else None


def may_be_total(text: str) -> bool:
    return bool(re.search(LABEL, text))


def stated_in(cells: list[str], mark: str = "") -> list[tuple[BalanceLabel, PrintedAmount]]:
    """The balances on one line, each as a label and then an amount, in one cell or in two."""
    found, label = [], None
    for cell in filter(None, cells):
        if amount := amount_of(cell, mark):
            if label:
                found.append((label, amount))
            label = None
        elif (end := _AMOUNT_AT_END.search(cell)) and (amount := amount_of(end[0], mark)):
            if own := label_of(cell[: end.start()]):
                found.append((own, amount))
            label = None
        elif (own := label_of(cell)) or not (label and label_of(f"balance {cell}")):
            label = own  # a date or a currency may stand between a label and its amount
    return found
