"""Prints bank statements from seeded rows, in the layouts of several countries."""

import random
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from decimal import Decimal
from itertools import accumulate

from tests.support.printing import Printer

_PAYEES = [
    "Corner Bakery", "TOTAL FITNESS", "Rent flat 12", "Balance transfer fee", "Café Müller",
    "7 ELEVEN 2041", "Northern Water", "Card 4410 Bookshop", "May Street Garage", "Salary",
]  # fmt: skip
_MORE = ["Ref 88213", "USD 14.20 at 1.27", "Invoice of 03/11", "Thank you", "Total for 2 people"]
_BOTTOM = 770


@dataclass
class Entry:
    day: date
    lines: list[str]
    amount: Decimal
    balance: Decimal = Decimal(0)
    page: int = 0
    shown: Decimal | None = None  # the amount to print; None loses the row


@dataclass
class Account:
    opening: Decimal
    entries: list[Entry]
    first: date
    last: date

    @property
    def closing(self):
        return self.entries[-1].balance


@dataclass
class Layout:
    columns: list[int]  # a negative one is a right edge
    headings: list[str]
    cells: Callable[[Entry], list[str]]  # the description is "{}"
    top: Callable[[Account], list[list[str]]]  # above the table: labels and values
    first: Callable[[Account], list[str]] | None = None  # rows that start and end the table
    last: Callable[[Account], list[str]] | None = None
    carry: Callable[[Decimal, bool], list[str]] | None = None
    habits: set[str] = field(default_factory=set)
    font: str = "Helvetica"


def _money(amount, marks=",."):
    return f"{abs(amount):,}".translate(str.maketrans({",": marks[0], ".": marks[1]}))


def _signed(amount, marks=",.", sign=""):
    return f"{'-' if amount < 0 else ''}{sign}{_money(amount, marks)}"


def _dollars(amount):
    return _signed(amount, sign="$")


def _sided(amount, debit, credit, marks=",."):
    return f"{_money(amount, marks)}{debit if amount < 0 else credit}"


def _pair(amount, marks=",."):
    return [_money(amount, marks), ""] if amount < 0 else ["", _money(amount, marks)]


def _lakhs(amount):
    return re.sub(r"(\d)(?=(\d\d)*\d{3}\.)", r"\1,", f"{abs(amount):f}")


def _period(form):
    return lambda a: [[f"{a.first:{form}} - {a.last:{form}}"]]


def _summary(form, opening, closing, money, *more):
    return lambda a: [
        *_period(form)(a), [opening, money(a.opening)], *more, [closing, money(a.closing)]
    ]  # fmt: skip


LAYOUTS = {
    "British": Layout(
        [40, 95, -390, -470, -555],
        ["Date", "Payment type and details", "Paid out", "Paid in", "Balance"],
        lambda e: [f"{e.day:%d %b}", "{}", *_pair(e.shown), _sided(e.balance, " OD", "")],
        _summary("%d %B %Y", "Opening Balance", "Closing Balance", lambda b: _signed(b, sign="£")),
        carry=lambda b, is_top: [
            "", f"BALANCE {'BROUGHT' if is_top else 'CARRIED'} FORWARD", "", "", _signed(b)
        ],
        habits={"once a day", "amount last"},
    ),
    "American, in sections": Layout(
        [40, 95, -555],
        ["Date", "Description", "Amount"],
        lambda e: [f"{e.day:%m/%d}", "{}", _money(e.shown)],
        _summary("%B %d, %Y", "Beginning balance", "Ending balance", _dollars),
        habits={"sections"},
    ),
    "German": Layout(
        [40, 90, 140, -555],
        ["Buchung", "Wert", "Vorgang", "Betrag in EUR"],
        lambda e: [*[f"{e.day:%d.%m.}"] * 2, "{}", _sided(e.shown, " S", " H", ".,")],
        _period("%d.%m.%Y"),
        lambda a: ["", "", "alter Kontostand", _sided(a.opening, " S", " H", ".,")],
        lambda a: ["", "", "neuer Kontostand", _sided(a.closing, " S", " H", ".,")],
        habits={"headings once"},
    ),
    "French, ruled": Layout(
        [40, 110, -460, -555],
        ["Date", "Libellé", "Débit", "Crédit"],
        lambda e: [f"{e.day:%d/%m/%Y}", "{}", *_pair(e.shown, " ,")],
        _period("%d/%m/%Y"),
        lambda a: ["", f"Ancien solde au {a.first:%d/%m/%Y}", *_pair(a.opening, " ,")],
        lambda a: ["", f"Nouveau solde au {a.last:%d/%m/%Y}", *_pair(a.closing, " ,")],
        habits={"rules"},
    ),
    "Credit card": Layout(
        [40, 100, 160, -555],
        ["Trans date", "Post date", "Description", "Amount"],
        lambda e: [*[f"{e.day:%b %d}"] * 2, "{}", _sided(e.shown, "", " CR")],
        _summary(
            "%m/%d/%y", "Previous balance", "New balance", lambda b: _sided(b, "", " CR"),
            ["Minimum payment", "25.00"], ["Credit limit", "9,000.00"],
        ),
    ),
    "Indian, with cells centred": Layout(
        [40, 110, -380, -460, -555],
        ["Txn Date", "Narration", "Withdrawal", "Deposit", "Balance"],
        lambda e: [
            f"{e.day:%d-%b-%y}", "{}", _lakhs(min(e.shown, Decimal("0.00"))),
            _lakhs(max(e.shown, Decimal("0.00"))),
            _lakhs(e.balance) + _sided(e.balance, " Dr", " Cr")[-3:],
        ],
        _summary("%d-%m-%Y", "Opening Balance:", "Closing Balance:", _signed),
        habits={"rules", "centred", "large"},
    ),
    "Newest first, typewritten": Layout(
        [40, 110, -460, -555],
        ["DATE", "DETAILS", "AMOUNT", "BALANCE"],
        lambda e: [f"{e.day}", "{}", _dollars(e.shown), _dollars(e.balance)],
        _summary("%Y-%m-%d", "OPENING BALANCE", "CLOSING BALANCE", _dollars),
        habits={"newest first"},
        font="Courier",
    ),
    "Swiss, with no headings": Layout(
        [40, 100, -390, -470, -555],
        [],
        lambda e: [
            f"{e.day:%d.%m.%y}", "{}", *_pair(e.shown, "'.")[::-1], _signed(e.balance, "'."),
        ],
        _summary("%d.%m.%Y", "Anfangssaldo", "Schlusssaldo", lambda b: _signed(b, "'.")),
        font="Times-Roman",
    ),
    "Spanish, with no signs": Layout(
        [40, 110, -460, -555],
        ["Fecha", "Concepto", "Importe", "Saldo"],
        lambda e: [f"{e.day:%d/%m/%y}", "{}", _money(e.shown, ".,"), _signed(e.balance, ".,")],
        _summary("%d/%m/%Y", "Saldo anterior", "Saldo final", lambda b: _signed(b, ".,") + " €"),
    ),
    "In yen": Layout(
        [40, 110, -390, -470, -555],
        ["Date", "Description", "Withdrawals", "Deposits", "Balance"],
        lambda e: [f"{e.day:%Y/%m/%d}", "{}", *_pair(e.shown), _signed(e.balance)],
        _summary("%Y/%m/%d", "Opening balance", "Closing balance", lambda b: _signed(b, sign="¥")),
        habits={"whole"},
    ),
}  # fmt: skip


def seeded_account(layout, seed, count, first=date(2024, 12, 14), opening=None):
    """By default it runs across New Year."""
    chance = random.Random(seed)
    unit = Decimal(1 if "whole" in layout.habits else "0.01")
    size = 100 if "large" in layout.habits else 1
    opening = chance.randrange(-50_000, 300_000) * unit if opening is None else opening
    entries = []
    for offset in sorted(chance.randrange(30) for _ in range(count)):
        cents = (
            chance.randrange(1, 400_000) if chance.random() < 0.1 else -chance.randrange(1, 40_000)
        )
        lines = [chance.choice(_PAYEES), *chance.sample(_MORE, chance.choice([0, 0, 1, 2]))]
        entries.append(Entry(first + timedelta(offset), lines, cents * size * unit))
    balances = accumulate((entry.amount for entry in entries), initial=opening)
    for entry, balance in zip(entries, [*balances][1:], strict=True):
        entry.shown, entry.balance = entry.amount, balance
    return Account(opening, entries, first, first + timedelta(30))


def damaged(account, seed, *, lose):
    """A copy with one row lost, or one digit of an amount changed."""
    chance = random.Random(seed)
    entries = [replace(entry) for entry in account.entries]
    entry = chance.choice(entries)
    sign, digits, exponent = entry.amount.as_tuple()
    place = chance.randrange(len(digits))
    other = chance.choice([digit for digit in range(1, 10) if digit != digits[place]])
    changed = Decimal((sign, (*digits[:place], other, *digits[place + 1 :]), exponent))
    entry.shown = None if lose else changed
    return replace(account, entries=entries)


def print_statement(path, layout, account):
    """Returns the number of pages. Each entry learns its own."""
    return _StatementPrinter(layout, account).print(path)


class _StatementPrinter:
    def __init__(self, layout, account):
        self.layout, self.account, self.habits = layout, account, layout.habits
        self.out = Printer(layout.font)
        self.y = 50

    def print(self, path):
        layout, account = self.layout, self.account
        self.out.text(40, self.y, "Example Savings Bank", size=15)
        self.out.rows(80, [330, -555], layout.top(account))
        self.out.rows(80, [40], [["A. Customer"], ["12 High Street"], ["Account number 40012345"]])
        self.y = 170
        entries = [entry for entry in account.entries if entry.shown is not None]
        if "sections" in self.habits:
            self.sections(entries)
        else:
            self.line(layout.headings)
            self.line(layout.first(account) if layout.first else [])
            self.entries(entries[::-1] if "newest first" in self.habits else entries)
            self.line(layout.last(account) if layout.last else [])
        self.footer()
        self.out.save(path)
        return self.out.pages

    def sections(self, entries):
        for title, sign in (("Deposits and additions", 1), ("Withdrawals", -1)):
            own = [entry for entry in entries if entry.amount * sign > 0]
            self.make_room(60, None)
            self.line([title])
            self.line(self.layout.headings)
            self.entries(own)
            self.line(
                [f"Total {title.lower()}", "", _money(sum(e.amount for e in own) + Decimal("0.00"))]
            )
            self.y += 14
        self.make_room(90, None)
        self.line(["Daily ending balance"])
        self.line(["Date", "", "Amount"])
        for entry in entries[:3]:
            self.line([f"{entry.day:%m/%d}", "", _signed(entry.balance)])

    def entries(self, entries):
        for place, entry in enumerate(entries):
            is_new_page = self.make_room(11 * len(entry.lines), entry)
            cells = self.layout.cells(entry)
            described = cells.index("{}")
            if "once a day" in self.habits:
                if place and entries[place - 1].day == entry.day and not is_new_page:
                    cells[0] = ""
                if place + 1 < len(entries) and entries[place + 1].day == entry.day:
                    cells[-1] = ""
            depth = 11 * (len(entry.lines) - 1)
            drop = depth / 2 if "centred" in self.habits else 0
            columns = self.layout.columns
            self.out.row(self.y + drop, columns, cells[:described])
            self.out.rows(self.y, [columns[described]], [[line] for line in entry.lines], 11)
            drop = depth if "amount last" in self.habits else drop
            self.out.row(self.y + drop, columns[described + 1 :], cells[described + 1 :])
            entry.page = self.out.pages
            self.y += depth
            self.line([""])

    def make_room(self, depth, entry):
        if self.y + depth < _BOTTOM:
            return False
        carry = self.layout.carry
        self.line(carry(entry.balance - entry.amount, False) if carry else [])
        self.footer()
        self.out.new_page()
        self.out.text(40, 40, "Example Savings Bank")
        self.y = 70
        self.line(self.layout.headings if entry and "headings once" not in self.habits else [])
        self.line(carry(entry.balance - entry.amount, True) if carry else [])
        return True

    def line(self, cells):
        if not cells:
            return
        self.out.row(self.y, self.layout.columns, cells)
        if "rules" in self.habits:
            self.out.rule(36, self.y + 4, 559, self.y + 4)
        self.y += 11 if "amount last" in self.habits else 14

    def footer(self):
        self.out.text(40, 815, "Registered office: 1 Bank Lane. Calls cost 0.05 a minute.", size=7)
        self.out.text(555, 815, f"Page {self.out.pages}", right=True, size=7)
