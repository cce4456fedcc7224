"""Reads OFX and QFX. Version 1 is SGML whose values have no end tags, and version 2 is XML."""

import html
import re
from datetime import timedelta
from xml.etree.ElementTree import Element, SubElement

from llmcalc.tables.formats.banks.fields import bank_amount, bank_day, one_line
from llmcalc.tables.model import Remark, TableError, counted
from llmcalc.tables.statements.model import Detail, Movement, Statement

_TAG = re.compile(r"<(/?)([\w.]+)[^<>]*?(/?)>((?:<!\[CDATA\[.*?\]\]>|[^<]|<(?![\w/!?]))*+)", re.S)
_STATEMENTS = ("STMTRS", "CCSTMTRS", "INVSTMTRS", "LOANSTMTRS")
_PURCHASES = re.compile("(BUY|SELL)[A-Z]+|INCOME|INVEXPENSE|MARGININTEREST|RETOFCAP|REINVEST")


def read_ofx(text: str) -> list[Statement]:
    if "<!ENTITY" in text:
        raise TableError("its XML declares entities, which are not expanded")
    if not re.search(r"</OFX\s*>", text, re.I):
        raise TableError("it is OFX that is cut short: </OFX> is missing")
    root = _tree(re.sub(r"<!--.*?-->", "", text, flags=re.S))
    securities = {_value(s, "UNIQUEID"): _value(s, "SECNAME") for s in root.iter("SECINFO")}
    statements = [_statement(e, securities) for e in root.iter() if e.tag in _STATEMENTS]
    errors = [status for status in root.iter("STATUS") if _value(status, "SEVERITY") == "ERROR"]
    if errors and not statements:
        said = _value(errors[0], "MESSAGE") or _value(errors[0], "CODE")
        raise TableError(f"it holds the bank's error in place of a statement ({said})")
    return statements


def _tree(text: str) -> Element:
    tags = _TAG.findall(text)
    closed = {name.upper() for is_end, name, _, _ in tags if is_end}
    path = [Element("")]
    for is_end, name, is_empty, value in tags:
        name, value = name.upper(), value.strip()
        if (is_end or name == "STMTTRN") and any(element.tag == name for element in path):
            while path.pop().tag != name:
                pass
        if not is_end:
            element = SubElement(path[-1], name)
            element.text = html.unescape(re.sub(r"<!\[CDATA\[|\]\]>", "", value))
            if not value and not is_empty and (name in closed or name == "STMTTRN"):
                path.append(element)
    return path[0]


def _value(parent: Element, tag: str) -> str:
    return one_line(parent.findtext(f".//{tag}"))


def _statement(element: Element, securities: dict[str, str]) -> Statement:
    statement = Statement(account=_value(element, "ACCTID"), currency=_value(element, "CURDEF"))
    entries = [
        entry
        for entry in element.iter()
        if entry.tag in ("STMTTRN", "LOANSTMTTRN") or _PURCHASES.fullmatch(entry.tag)
        if len(entry)
    ]
    for number, entry in enumerate(entries, 1):
        statement.movements.append(_movement(entry, f"transaction {number}", securities))
    statement.movements.sort(key=lambda movement: str(movement.day))
    if pending := len(element.findall(".//STMTTRNP")):
        statement.remarks.append(Remark(f"left out {counted(pending, 'pending transaction')}"))
    if (
        others := [e for e in element.findall("INVTRANLIST/*") if len(e) and e not in entries]
    ) and (count := sum(other.tag != "INVBANKTRAN" for other in others)):
        text = f"left out {counted(count, 'transfer')} or split of securities, with no cash"
        statement.remarks.append(Remark(text))
    # The balance is that of the day of the download, which may be long after the last row.
    ledger = element.find(".//LEDGERBAL")
    if ledger is not None and _value(ledger, "BALAMT"):
        try:
            as_of = bank_day(_value(ledger, "DTASOF"), "the balance")
            until = bank_day(_value(element, "DTEND"), "the statement")
        except TableError:
            return statement
        if as_of and until and abs(as_of - until) <= timedelta(1):
            statement.closing = bank_amount(_value(ledger, "BALAMT"), "the balance")
    return statement


def _movement(entry: Element, where: str, securities: dict[str, str]) -> Movement:
    name, memo = _value(entry, "NAME"), _value(entry, "MEMO")
    details: dict[str, Detail] = {
        "type": _value(entry, "TRNTYPE") or entry.tag,
        "memo": memo,
        "check_number": _value(entry, "CHECKNUM"),
    }
    if security := _value(entry, "UNIQUEID"):
        name = securities.get(security, security)
    for header, tag in (("units", "UNITS"), ("unit_price", "UNITPRICE")):
        if text := _value(entry, tag):
            details[header] = bank_amount(text, where)
    # Under ORIGCURRENCY the amount has been converted. Under CURRENCY it has not.
    if currency := one_line(entry.findtext(".//CURRENCY/CURSYM")):
        details["currency"] = currency
    amount = bank_amount(_value(entry, "TRNAMT") or _value(entry, "TOTAL"), where)
    if entry.tag == "REINVEST":  # income that is spent at once moves no cash
        details["reinvested"], amount = abs(amount), amount - amount
    day = _value(entry, "DTPOSTED") or _value(entry, "DTTRADE") or _value(entry, "DTUSER")
    return Movement(
        bank_day(day, where), amount, name or memo, bank_id=_value(entry, "FITID"), details=details
    )
