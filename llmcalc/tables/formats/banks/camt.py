"""Reads ISO 20022 statements: CAMT.053, and the reports and notices of CAMT.052 and 054."""

from decimal import Decimal
from xml.etree.ElementTree import Element

from llmcalc.tables.formats.banks.fields import bad_field, bank_amount, bank_day, one_line
from llmcalc.tables.formats.plain_xml import parse_xml
from llmcalc.tables.model import Remark, counted
from llmcalc.tables.statements.model import Detail, Movement, Statement


def read_camt(text: str) -> list[Statement]:
    root = parse_xml(text.lstrip())
    return [_statement(e) for e in root.iter() if e.tag in ("Stmt", "Rpt", "Ntfctn")]


def _first(parent: Element, *paths: str) -> str:
    return next(filter(None, (one_line(parent.findtext(path)) for path in paths)), "")


def _statement(element: Element) -> Statement:
    amount = element.find(".//Amt")
    statement = Statement(
        account=_first(element, "Acct/Id/IBAN", "Acct/Id/Othr/Id"),
        currency=_first(element, "Acct/Ccy") or ("" if amount is None else amount.get("Ccy", "")),
    )
    balances: dict[str, list[Decimal]] = {}
    for balance in element.findall("Bal"):
        code = _first(balance, "Tp/CdOrPrtry/Cd", "Tp/Cd")
        balances.setdefault(code, []).append(_signed(balance, "a balance"))
    interim = balances.get("ITBD", [])  # a long statement comes in pages
    openings = balances.get("OPBD") or balances.get("PRCD")
    if not openings and len(interim) > (0 if "CLBD" in balances else 1):
        openings = [interim.pop(0)]
    closings = balances.get("CLBD") or interim
    statement.opening = openings[0] if openings else None
    statement.closing = closings[-1] if closings else None
    entries = element.findall("Ntry")
    booked = [entry for entry in entries if _first(entry, "Sts/Cd", "Sts") in ("BOOK", "")]
    for number, entry in enumerate(booked, 1):
        statement.movements.append(_movement(entry, f"entry {number}", statement.currency))
    if pending := len(entries) - len(booked):
        statement.remarks.append(Remark(f"left out {counted(pending, 'row')} not yet booked"))
    sums = [_first(element, f"TxsSummry/Ttl{side}Ntries/Sum") for side in ("Cdt", "Dbt")]
    if all(sums) and not pending:
        credits, debits = (bank_amount(text, "the summary") for text in sums)
        statement.total = credits - abs(debits)
    return statement


def _signed(element: Element, where: str) -> Decimal:
    """A reversal is marked with the side that it is booked on, so it needs no other sign."""
    amount, side = bank_amount(_first(element, "Amt"), where), _first(element, "CdtDbtInd")
    if side not in ("CRDT", "DBIT"):
        raise bad_field(where, side, "CRDT or DBIT")
    return -abs(amount) if side == "DBIT" else amount


def _movement(entry: Element, where: str, currency: str) -> Movement:
    """An entry is one row, however many transactions a batch has within it."""
    amount = _signed(entry, where)
    is_reversal = _first(entry, "RvslInd") in ("true", "1")
    party = "Cdtr" if (amount < 0) != is_reversal else "Dbtr"
    parties = entry.findall(".//RltdPties")
    names = one_line(*(_first(one, f"{party}/Nm", f"{party}/Pty/Nm") for one in parties))
    purpose = one_line(*(one.text for one in entry.iter("Ustrd")))
    more = _first(entry, "AddtlNtryInf", ".//AddtlTxInf")
    value_day = bank_day(_first(entry, "ValDt/Dt", "ValDt/DtTm"), where)
    details: dict[str, Detail] = {
        "value_date": value_day,
        "counterparty": names,
        "counterparty_account": _first(
            entry, f".//{party}Acct/Id/IBAN", f".//{party}Acct//Othr/Id"
        ),
        "reference": _first(entry, ".//CdtrRefInf/Ref", ".//EndToEndId", "NtryRef"),
        "type": _first(entry, "BkTxCd//SubFmlyCd", "BkTxCd/Prtry/Cd"),
    }
    if (own := entry.findall("Amt")[0].get("Ccy")) and own != currency:
        details["currency"] = own
    return Movement(
        bank_day(_first(entry, "BookgDt/Dt", "BookgDt/DtTm"), where) or value_day,
        amount,
        one_line(names, purpose or more),
        bank_id=_first(entry, "AcctSvcrRef"),
        details=details,
    )
