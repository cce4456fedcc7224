"""Reads QIF, whose dates and amounts are written as the exporting computer writes them."""

import re
from collections.abc import Iterator

from llmcalc.tables.columns.number_patterns import read_number
from llmcalc.tables.formats.banks.fields import bad_field, bank_day, one_line
from llmcalc.tables.model import Options, Remark, TableError, counted
from llmcalc.tables.statements.days import day_at, read_days
from llmcalc.tables.statements.model import Movement, Statement
from llmcalc.tables.statements.wording import amount_of

QifRecord = dict[str, str]  # by each line's first letter

_LISTS = ("cat", "class", "memorized", "security", "prices", "tag", "budget", "invitem", "template")
# An investment's total has no sign. What its action does to the account's cash gives it one.
_CASH_OUT = re.compile("buy|cvrshrt|miscexp|margint|xout|withdrwx?", re.I)
_CASH_IN = re.compile(
    "sell|shtsell|div|intinc|cg[a-z]+[^x]|miscinc|rtrncap|xin|contribx?|cash", re.I
)


def read_qif(text: str, options: Options) -> list[Statement]:
    accounts: dict[str, list[tuple[str, QifRecord]]] = {}
    account = ""
    for section, record in _records(text):
        if section == "account":
            account = record.get("N", "")
        elif section not in _LISTS and record.keys() & {"D", "T", "U"}:
            accounts.setdefault(account, []).append((section, record))
    amounts = (_amount_text(record) for records in accounts.values() for _, record in records)
    marks = {n.marks for n in map(read_number, amounts) if n and len(n.marks) == 1}
    mark = options.decimal_mark if options.decimal_mark != "auto" else "".join(marks)
    if len(mark) > 1:
        raise TableError("some amounts have a decimal point and some a decimal comma")
    return [_statement(name, records, mark, options) for name, records in accounts.items()]


def _records(text: str) -> Iterator[tuple[str, QifRecord]]:
    section = ""
    record: QifRecord = {}
    for line in [*filter(None, map(str.strip, text.splitlines())), "^"]:
        if line[0] in "^!":
            if record:
                yield section, record
            record = {}
            if line.lower().startswith(("!type:", "!account")):
                section = line[1:].lower().removeprefix("type:").strip()
        elif line[0] == "S":  # the parts of a split stay within their parent's amount
            record["S"] = "; ".join(filter(None, [record.get("S"), line[1:]]))
        elif line[0] == "T" and "T" in record and section not in (*_LISTS, "account"):
            raise TableError(f"a transaction has two amounts, so a ^ is missing before {line}")
        else:
            record.setdefault(line[0], line[1:].strip())


def _amount_text(record: QifRecord) -> str:
    return record.get("T") or record.get("U") or ""


def _statement(
    account: str, records: list[tuple[str, QifRecord]], mark: str, options: Options
) -> Statement:
    statement = Statement(account=account)
    for number, (section, record) in enumerate(records, 1):
        movement = _movement(record, section == "invst", mark, f"transaction {number}")
        # Quicken starts an account with a transfer from itself.
        is_opening = movement.description.lower() == "opening balance"
        if is_opening and number == 1 and len(records) > 1:
            statement.opening = movement.amount
            statement.remarks.append(Remark("set aside the opening balance, which is no movement"))
        else:
            statement.movements.append(movement)
    written = [day_at(movement.written_day) for movement in statement.movements]
    statement.days_by_order = read_days(written, options.date_order)
    if splits := sum("S" in record for _, record in records):
        text = f"{counted(splits, 'split transaction')} kept whole, with every category named"
        statement.remarks.append(Remark(text))
    return statement


def _movement(record: QifRecord, is_investment: bool, mark: str, where: str) -> Movement:
    printed = amount_of(_amount_text(record) or ("0" if is_investment else ""), mark)
    if printed is None:
        raise bad_field(where, _amount_text(record), "an amount")
    written = record.get("D", "")
    if re.fullmatch(r"(19|20)\d\d[01]\d[0-3]\d", written):
        written = str(bank_day(written, where))
    if not day_at(written):
        raise bad_field(where, written, "a date")
    movement = Movement(None, printed.value(), record.get("P") or record.get("M", ""))
    movement.written_day = written
    movement.details = {"category": record.get("S") or record.get("L"), "memo": record.get("M")}
    if not is_investment:
        movement.details["check_number"] = record.get("N")
        return movement
    action = record.get("N", "")
    movement.description = one_line(action, record.get("Y"), movement.description)
    movement.details |= {"type": action, "total": movement.amount}
    for header, letter in (("units", "Q"), ("unit_price", "I")):
        if figure := amount_of(record.get(letter, ""), mark or "."):
            movement.details[header] = figure.value()
    movement.amount *= bool(_CASH_IN.fullmatch(action)) - bool(_CASH_OUT.fullmatch(action))
    return movement
