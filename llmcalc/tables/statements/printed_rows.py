"""Gathers a printed statement's lines into rows, and notes the balances that it states."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import pairwise

from llmcalc.tables.columns.heading_words import BALANCE, says
from llmcalc.tables.columns.profile import is_missing
from llmcalc.tables.documents.lines import Span, TextLine, is_number
from llmcalc.tables.documents.regions import columns_of
from llmcalc.tables.statements.days import WrittenDay
from llmcalc.tables.statements.printed_lines import (
    SplitLine,
    Stretch,
    amount_columns,
    free_glued_amounts,
    has_cents,
    money_role,
)
from llmcalc.tables.statements.wording import (
    DESCRIPTION,
    MONEY_IN,
    MONEY_OUT,
    BalanceLabel,
    ColumnRole,
    PrintedAmount,
    amount_of,
    label_of,
    may_be_total,
    stated_in,
)

_MOST_WRAPS = 12
_OUT = "d dr db debit débit debet af s soll withdrawal out"
_IN = "c cr credit crédit kredit bij h haben deposit in"
_SIDES = dict.fromkeys(_OUT.split(), -1) | dict.fromkeys(_IN.split(), 1)


@dataclass
class PrintedRow:
    lines: list[SplitLine]
    amounts: dict[str, PrintedAmount]  # by heading, or by place if there are no headings
    days: list[WrittenDay]  # empty if it goes by the date above
    section: str  # a title above it that says which way its money goes
    table: str = ""  # its title and headings, which the parts on other pages share
    may_be_total: bool = False
    shared_days: list[WrittenDay] = field(default_factory=list)  # that date, if rows are reordered
    texts: dict[str, str] = field(default_factory=dict)  # by heading; "" is the description


@dataclass
class StatedBalance:
    label: BalanceLabel
    amounts: dict[str, PrintedAmount]
    is_in_table: bool = False


PrintedEntry = PrintedRow | StatedBalance


def sign_of_section(title: str) -> int:
    is_in = says(title, f"{MONEY_IN}|interest (paid|earned)") and not says(title, "credit card")
    is_out = says(title, f"{MONEY_OUT}|payments")
    return 1 if is_in and not says(title, MONEY_OUT) else -1 if is_out and not is_in else 0


class RowGatherer:
    def __init__(self, mark: str) -> None:
        self.entries: list[PrintedEntry] = []
        self.unread: list[str] = []  # dated lines with a balance, whose movement is not legible
        self._mark = mark
        self._section = ""
        self._has_sides = False  # a column says of each amount whether it is a debit or a credit
        self._is_open = False  # a line without a date may be a row
        self._loose: list[SplitLine] = []  # lines of words since the last amount
        self._above: PrintedRow | None = None  # the row that they may belong to
        self._unpaid: SplitLine | None = None  # a dated line whose amount is still to come
        self._day_title: SplitLine | None = None  # the same if it is only a date, even a page ago
        self._ends_in_amount = False  # a row's amount is on its last line

    def read_prose(self, lines: list[SplitLine]) -> None:
        for line, below in pairwise([*lines, None]):
            if line:
                self._note_stated(line.line, below.line if below else None)

    def read_table(self, stretch: Stretch, columns: list[Span] | None = None) -> None:
        columns = columns or amount_columns(stretch)
        free_glued_amounts(stretch.lines, columns)
        self._note_title(stretch.title)
        self._is_open, start = bool(stretch.headings), len(self.entries)
        dated = [line for line in stretch.lines if line.days]
        self._has_sides = _has_side_column([(a, self._plain_amounts(a, columns)) for a in dated])
        are_titles = not any(line.rest for line in dated)
        unpaid = sum(not self._amounts(line, columns) for line in dated)
        self._ends_in_amount = unpaid > 0.15 * len(dated) and (len(dated) > 3 or are_titles)
        lefts = Counter(round(line.days[0][0].left / 8) for line in dated)
        for line, below in pairwise([*stretch.lines, None]):
            assert line
            amounts = self._amounts(line, columns)
            if (
                not amounts
                and line.days
                and lefts[round(line.days[0][0].left / 8)] * 4 < len(dated)
            ):
                line = SplitLine(line.line, [], line.line.phrases)  # a date within a description
            if line.days and amounts and _lacks_movement(line, amounts, columns):
                self.unread.append(line.line.text)
            if amounts:
                self._read_amounts(line, amounts, columns)
            else:
                self._read_words(line, columns)
                self._note_stated(line.line, below.line if below else None)
        self._share_loose(None)
        rows = [entry for entry in self.entries[start:] if isinstance(entry, PrintedRow)]
        for row in rows:
            row.table = " ".join([row.section, *(heading.text for heading in stretch.headings)])
        _fill_texts(rows, stretch, columns)

    def _amounts(self, line: SplitLine, columns: list[Span]) -> dict[str, PrintedAmount]:
        found = self._plain_amounts(line, columns)
        for key in found if self._has_sides else ():
            if money_role(key) is ColumnRole.AMOUNT and not found[key].side:
                found[key] = replace(found[key], side=_side_of(line))
        return found

    def _plain_amounts(self, line: SplitLine, columns: list[Span]) -> dict[str, PrintedAmount]:
        found = {}
        for phrase in line.rest:
            place = _column_of(phrase, columns)
            if (place is not None and (amount := amount_of(phrase.text, self._mark))) and (
                line.days or self._unpaid or has_cents(phrase.text) or not self._mark
            ):
                key = columns[place].text or f"#{place}"
                found[key if key not in found else f"{key} {place}"] = amount
        return found

    def _read_amounts(
        self, line: SplitLine, amounts: dict[str, PrintedAmount], columns: list[Span]
    ) -> None:
        words = [
            p.text for p in line.rest if _column_of(p, columns) is None and not is_missing(p.text)
        ]
        text = " ".join(words)
        label = label_of(text) or (
            label_of(words[-1]) if len(words) > 1 and not line.days else None
        )
        if not text and self._unpaid:
            label = label_of(self._unpaid.text)
        if label is BalanceLabel.TOTAL and line.days and text.lower() in ("total", "sum"):
            label = None  # a filling station
        is_balance_only = all(money_role(key) is ColumnRole.BALANCE for key in amounts)
        if not label and is_balance_only and (self._is_open or line.days):
            if self._above and not line.days and not self._above.amounts.keys() & amounts.keys():
                self._above.amounts |= amounts
                self._loose.append(line)
                return
            label = BalanceLabel.CARRIED
        if label:
            self._share_loose(None)
            is_in_table = self._is_open or bool(line.days)
            self.entries.append(StatedBalance(label, amounts, is_in_table))
            if label is not BalanceLabel.CARRIED:
                self._is_open = label is BalanceLabel.OPENING or (
                    self._is_open and bool(re.match("(?i)sub|page", text))
                )
            return
        if not (line.days or self._unpaid or self._is_open) or says(self._section, BALANCE):
            self._note_stated(line.line, None)
            return
        dated = line if line.days else self._unpaid or self._day_title
        self._day_title = None
        row = PrintedRow(
            [line], amounts, [day for _, day in dated.days] if dated else [], self._section
        )
        row.may_be_total = not dated and (may_be_total(text) or not (text or self._loose))
        self._share_loose(row)
        self.entries.append(row)
        self._above, self._is_open = row, True

    def _read_words(self, line: SplitLine, columns: list[Span]) -> None:
        last = (self._loose or (self._above.lines if self._above else [line]))[-1].line
        is_apart = last.page != line.line.page or line.line.middle - last.middle > 2.4 * last.height
        is_across = any(phrase.right > columns[0].centre for phrase in line.rest[-1:] if columns)
        is_across = is_across and line.rest[-1].left < columns[-1].right
        if line.days and not is_across:
            if self._unpaid is None or not is_apart:
                is_second = (
                    self._above and not self._ends_in_amount and not is_apart and not line.rest
                )
                if not is_second or not self._above or not self._above.days:
                    self._unpaid = (
                        line if self._unpaid is None or not line.rest or is_apart else self._unpaid
                    )
            else:
                self._share_loose(None)
                self._unpaid = line
            if self._unpaid is line and not line.rest and self._ends_in_amount:
                self._day_title = line
            self._loose.append(line)
            return
        is_title = len(line.rest) == 1 and (not self._is_open or self._above is None)
        if is_title and not self._unpaid and self._note_title(line.text):
            return
        if is_across or len(self._loose) > _MOST_WRAPS or is_apart:
            self._share_loose(None)
        if not is_across:
            self._loose.append(line)

    def _note_title(self, title: str) -> bool:
        is_title = len(title) < 60 and not re.search(r"\d", title) and title.count(" ") < 7
        if is_title and (sign_of_section(title) or says(title, f"daily.*({BALANCE})s?")):
            self._section = re.sub(r"(?i)\W*\bcont(inued|'?d)?\b\W*", "", title)
            return True
        return False

    def _share_loose(self, below: PrintedRow | None) -> None:
        """Give the lines of words between two amounts to the row above or the row below."""
        loose, above, unpaid = self._loose, self._above, self._unpaid
        cut = len(loose)
        if below and loose:
            cut = self._cut(above, loose, below.lines[0])
            below.lines[:0] = [line for line in loose[cut:] if line.rest]
        elif unpaid in loose:
            cut = loose.index(unpaid)
        if above:
            above.lines += loose[:cut]
        self._loose, self._above, self._unpaid = [], None, None

    def _cut(self, above: PrintedRow | None, loose: list[SplitLine], below: SplitLine) -> int:
        """How many of the loose lines are not part of the row below."""
        if self._unpaid in loose and not below.days:
            return loose.index(self._unpaid)
        lines = [line.line for line in (*loose, below)]
        steps = [later.middle - earlier.middle for earlier, later in pairwise(lines)]
        steps.insert(0, lines[0].middle - above.lines[-1].line.middle if above else 0)
        if above is None:  # only lines set around the amount, not a title
            is_close = 0 < steps[-1] < 0.8 * below.line.height
            shares_cell = any(line.rules_above for line in lines) and not below.line.rules_above
            is_wrapped = (self._ends_in_amount and not below.days) or is_close or shares_cell
            apart = [
                n for n, step in enumerate(steps) if n and not 0 < step < 1.3 * lines[n].height
            ]
            return max(apart, default=0) if is_wrapped else len(loose)
        if lines[-1].page != lines[0].page:
            return len(loose)
        if (ruled := [n for n, line in enumerate(lines) if line.rules_above]) and len(ruled) == 1:
            return ruled[0]
        widest = [n for n, step in enumerate(steps) if step > max(steps) - 1]
        return widest[0] if self._ends_in_amount and not below.days else widest[-1]

    def _note_stated(self, line: TextLine, below: TextLine | None) -> None:
        if not re.search(r"(?i)bal|sald|sold|kontost|bestand|total|due", line.text):
            return
        found = stated_in([phrase.text for phrase in line.phrases], self._mark)
        if not found and below and not line.numbers:  # a summary may set its labels above
            for phrase in line.phrases:
                under = [p.text for p in below.phrases if p.overlap(phrase) > 0]
                found += stated_in([phrase.text, *under[:1]], self._mark)
        self.entries += [StatedBalance(label, {"": amount}) for label, amount in found]


def _side_of(line: SplitLine) -> int:
    sides = {_SIDES.get(phrase.text.lower().rstrip(".")) for phrase in line.rest} - {None}
    return (sides.pop() or 0) if len(sides) == 1 else 0


def _has_side_column(lines: list[tuple[SplitLine, dict[str, PrintedAmount]]]) -> bool:
    """Beside signed amounts, Debit and Credit would be kinds of card."""
    amounts = [
        (line, amount)
        for line, own in lines
        for key, amount in own.items()
        if money_role(key) is ColumnRole.AMOUNT
    ]
    return bool(amounts) and all(_side_of(line) and not a.is_negated for line, a in amounts)


def _lacks_movement(
    line: SplitLine, amounts: dict[str, PrintedAmount], columns: list[Span]
) -> bool:
    moving = [c for c in columns if money_role(c.text) not in (None, ColumnRole.BALANCE)]
    return amounts.keys().isdisjoint(column.text for column in moving) and any(
        column.left <= phrase.centre <= column.right and re.search(r"\d", phrase.text)
        for column in moving
        for phrase in line.rest
    )


def _column_of(phrase: Span, columns: list[Span]) -> int | None:
    overlaps = [column.overlap(phrase) for column in columns]
    if max(overlaps, default=0) <= 0 or not is_number(phrase.text):
        return None
    return overlaps.index(max(overlaps))


def _fill_texts(rows: list[PrintedRow], stretch: Stretch, amounts: list[Span]) -> None:
    """Words go under their heading. Those under none, or under a date's, are the description."""

    def words(line: SplitLine) -> list[Span]:
        return [p for p in line.rest if _column_of(p, amounts) is None and not is_missing(p.text)]

    lines = [line for row in rows for line in row.lines]
    columns = columns_of([TextLine(words(line), 0, 0, None, 0) for line in lines])
    named = [heading for heading in stretch.headings if not money_role(heading.text)]
    named = [heading for heading in named if not says(heading.text, "\\w*(date|datum)|fecha")]
    sizes: Counter[str] = Counter()
    for column in columns:
        heading = max(named, key=column.overlap, default=None)
        column.text = heading.text if heading and heading.overlap(column) > 0 else ""
        sizes[column.text] += sum(
            len(p.text) for a in lines[:99] for p in words(a) if p.overlap(column) > 0
        )
    described = [name for name in sizes if says(name, DESCRIPTION)] or sizes
    description = max(described, key=sizes.__getitem__, default="")
    for row in rows:
        for phrase in (phrase for line in row.lines for phrase in words(line)):
            name = next((column.text for column in columns if column.overlap(phrase) > 0), "")
            name = "" if name == description else name
            row.texts[name] = f"{row.texts.get(name, '')} {phrase.text}".strip()
