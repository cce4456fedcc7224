"""Reads the statements that a PDF or Word file prints, if it prints any."""

import re
from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise

from llmcalc.core.currencies import COMMON_CODES
from llmcalc.tables.columns.heading_words import says
from llmcalc.tables.documents.lines import TextLine, is_number
from llmcalc.tables.model import Options, Remark, counted
from llmcalc.tables.statements.days import WrittenDay, days_in, read_days
from llmcalc.tables.statements.model import Statement
from llmcalc.tables.statements.printed_lines import Stretch, money_role, stretches_of, usual_mark
from llmcalc.tables.statements.printed_rows import (
    PrintedEntry,
    PrintedRow,
    RowGatherer,
)
from llmcalc.tables.statements.readings import ReadAmounts, best_reading
from llmcalc.tables.statements.wording import DESCRIPTION, BalanceLabel, ColumnRole

_CARD = re.compile(
    r"minimum (payment|amount|due|monthly)|payment due date|credit card statement|mindest(betrag|z)"
    r"|pago m[ií]nimo|paiement minimum",
    re.I,
)
_ACCOUNT = re.compile(
    r"(?i:iban|account (?:number|no\.?|#)|a/c no\.?|konto-?(?:nummer|nr\.?))[: ]*"
    r"([A-Z]{2}\d\d(?: ?[A-Z\d]{4}){2,7}(?: ?\d{1,3}\b)?|[\dxX*]{2,}(?:[- ][\dxX*]{2,})*)"
)
_CODE = re.compile(rf"\b({'|'.join(COMMON_CODES)})\b|[€£$¥₹]")
_TAKEN = ("date", "description", "amount", "balance", "page", "account", "currency", "id")


@dataclass
class PrintedStatements:
    statements: list[Statement]
    lines: list[TextLine]  # those of their rows


def read_printed(lines: list[TextLine], options: Options) -> PrintedStatements | None:
    stretches = stretches_of(lines)
    is_headed = any(map(_has_movements, stretches))
    mark = options.decimal_mark if options.decimal_mark != "auto" else usual_mark(stretches)
    gatherer = RowGatherer(mark)
    for stretch in stretches:
        if _has_movements(stretch) or (not is_headed and not stretch.headings):
            gatherer.read_table(stretch)
        else:
            gatherer.read_prose(stretch.lines)
    rows = [entry for entry in gatherer.entries if isinstance(entry, PrintedRow)]
    if not any(row.days for row in rows):
        return None
    used = [line.line for row in rows for line in row.lines]
    in_rows = set(map(id, used))
    others = [line for line in lines if id(line) not in in_rows]
    around = [day for line in others[:300] for day in days_in(line.text)]
    is_card = any(_CARD.search(line.text) for line in others)
    parts = _parts(gatherer.entries, options, around)
    reads = [best_reading(part, is_card) for part in parts]
    if not _is_statement(reads, stretches):
        return None
    statements = [_filled(read, options, around) for read in reads if read.rows]
    if gatherer.unread:
        text = f"left out {counted(len(gatherer.unread), 'row')} whose amount could not be read"
        statements[0].remarks.append(Remark(text, tuple(gatherer.unread), warning=True))
    _name_accounts(reads, lines)
    return PrintedStatements(statements, used)


def _has_movements(stretch: Stretch) -> bool:
    """A table of daily balances has none, and may repeat its headings across the page."""
    headings = [heading.text for heading in stretch.headings]
    is_balances = set(stretch.roles) <= {ColumnRole.BALANCE} or says(
        stretch.title, "daily.*balances?"
    )
    dated = [line for line in stretch.lines if line.days]
    is_described = any(says(heading, DESCRIPTION) for heading in headings) or any(
        not is_number(phrase.text) for line in dated[:5] for phrase in line.rest
    )
    return not is_balances and len(headings) > 1 and len(dated) > (0 if is_described else 2)


def _is_statement(reads: list[ReadAmounts], stretches: list[Stretch]) -> bool:
    """Other tables have dates and amounts too, and are left to the general table finder."""
    if not any(read.rows for read in reads):
        return False
    if any(
        read.statement.opening is not None and read.statement.closing is not None for read in reads
    ):
        return True
    if any(read.statement.start is not None and read.footing.score > 0 for read in reads):
        return True
    for stretch in filter(_has_movements, stretches):
        roles = set(stretch.roles)
        if {ColumnRole.OUT, ColumnRole.IN} <= roles:
            return True
        is_described = any(says(heading.text, DESCRIPTION) for heading in stretch.headings)
        if is_described and len(stretch.headings) - (ColumnRole.BALANCE in roles) <= 4:
            return len({key for read in reads for key in read.reading.roles}) <= len(roles)
    return False


def _parts(
    entries: list[PrintedEntry], options: Options, around: list[WrittenDay]
) -> list[list[PrintedEntry]]:
    """One for each statement, with the oldest row first. A new opening balance starts another."""
    written = [e.days[0] for e in entries if isinstance(e, PrintedRow) and e.days]
    readings = read_days([*written], options.date_order, around)
    days = [day for day in next(iter(readings.values()), []) if day]
    if sum((a > b) - (a < b) for a, b in pairwise(days)) > 0:
        _date_every_row(entries)
        return [entries[::-1]]
    parts: list[list[PrintedEntry]] = [[]]
    seen: list[object] = []
    has_rows = is_closed = False
    for entry in entries:
        if isinstance(entry, PrintedRow):
            has_rows, is_closed = True, False
        elif entry.label is BalanceLabel.OPENING:
            size = [*entry.amounts.values()][-1].size
            if has_rows and (size not in seen or (is_closed and entry.is_in_table)):
                parts.append([])
                has_rows, seen = False, []
            seen.append(size)
        elif entry.label is BalanceLabel.CLOSING:
            is_closed = True
        parts[-1].append(entry)
    if len(parts) > 1 and not has_rows:  # a summary at the end
        parts[-2:] = [parts[-2] + parts[-1]]
    return parts


def _date_every_row(entries: list[PrintedEntry]) -> None:
    days: list[WrittenDay] = []
    for entry in entries:
        if isinstance(entry, PrintedRow):
            days = entry.days or days
            entry.shared_days = days[:1]


def _filled(read: ReadAmounts, options: Options, around: list[WrittenDay]) -> Statement:
    statement, roles = read.statement, read.reading.roles
    days: list[WrittenDay | None] = []
    for row in read.rows:
        days.append(next(iter(row.days or row.shared_days), days[-1] if days else None))
    statement.days_by_order = read_days(days, options.date_order, around)
    seconds = [row.days[1] if len(row.days) > 1 else None for row in read.rows]
    order = next(iter(statement.days_by_order), "") if len(statement.days_by_order) == 1 else "auto"
    second_days = [*read_days(seconds, order, around).values()] or [[None] * len(seconds)]
    for movement, row, day, second in zip(
        statement.movements, read.rows, days, second_days[0], strict=True
    ):
        movement.written_day = day.text if day else ""
        movement.description = row.texts.get("", "")
        movement.page = row.lines[0].line.page
        if second and second_days[0] == second_days[-1]:
            movement.details["second date"] = second
        movement.details |= {_own(name): text for name, text in row.texts.items() if name}
        for key, amount in row.amounts.items():
            if roles[key] is not ColumnRole.BALANCE and not (key.startswith("#") and roles[key]):
                is_sided = roles[key] in (ColumnRole.OUT, ColumnRole.IN) and amount.side
                movement.details[_own(key)] = amount.size if is_sided else amount.value()
    for key in [key for key in roles if key.lower() == "amount"]:
        if all(m.details.get(_own(key)) == m.amount for m in statement.movements):
            for movement in statement.movements:
                del movement.details[_own(key)]
    named = [a.currency for row in read.rows for a in row.amounts.values() if a.currency]
    named += [found[0] for key in roles if roles[key] and (found := _CODE.search(key))]
    if len(set(named)) == 1:
        statement.currency = named[0]
    if statement.is_owed and ColumnRole.AMOUNT in roles.values():
        text = "charges are negative and payments positive, as on a bank account"
        statement.remarks.append(Remark(text, column="amount"))
    if undated := days.count(None):
        text = f"found no date for {counted(undated, 'row')}"
        statement.remarks.append(Remark(text, column="date", warning=True))
    if read.reading.without:
        text = "left out a table of dated amounts, as the balances hold only without it"
        statement.remarks.append(Remark(text, (read.reading.without,)))
    is_guess = any(role and not money_role(key) for key, role in roles.items())
    if is_guess and len(roles) > 1 and not read.footing.balances:
        text = "which columns are money in and money out is a guess, as no balance confirms it"
        statement.remarks.append(Remark(text, column="amount", warning=True))
    return statement


def _own(heading: str) -> str:
    if heading.startswith("#"):
        return f"other amount {int(heading[1:]) + 1}"
    return f"{heading} as printed" if heading.lower() in _TAKEN else heading


def _name_accounts(reads: list[ReadAmounts], lines: list[TextLine]) -> None:
    """Each statement is of the first account named since the rows of the one before."""
    owners = {id(a.line): read.statement for read in reads for row in read.rows for a in row.lines}
    account, named = "", None
    for line in lines:
        if statement := owners.get(id(line)):
            if statement is not named:
                statement.account, named = account, statement
            account = ""
        elif not account and (found := _ACCOUNT.search(line.text)):
            account = found[1].replace(" ", "")
    if len(reads) > 1:
        for number, read in enumerate(reads, 1):
            for movement in read.statement.movements:
                movement.details["statement"] = Decimal(number)
