"""Reads SWIFT MT940 statements, and the interim reports of MT942."""

import re
from datetime import date, timedelta
from decimal import Decimal

from llmcalc.tables.formats.banks.fields import bad_field, bank_amount, one_line
from llmcalc.tables.model import Remark
from llmcalc.tables.statements.model import Movement, Statement

_CENTS = Decimal("0.00")  # the format drops zeros at the end
_FIELD = re.compile(r"(?:^[ \t]*|(?<=\{4:)):(\d\d[A-Z]?|NS):", re.M)
_END_OF_MESSAGE = re.compile(r"^-(?:\}.*|XXX)?\s*$", re.M)
_BALANCE = re.compile(r"([CD]) ?\d{6} ?([A-Z]{3})? ?(\d+[,.]?\d*)", re.I)
_ENTRY = re.compile(
    r"(?P<value_day>\d{6})(?P<day>\d{4}| {4})?(?P<side>[RE]?[CD])[A-Z]?\s?(?P<amount>\d+[,.]?\d*)"
    r"\s?(?P<type>[A-Z][A-Z0-9 ]{3})?(?P<reference>.*?)(?://(?P<id>.*))?(?:\n(?P<more>(?s:.*)))?",
    re.I,
)
# The parts of field 86 that say who and what for: numbered in Germany, named in the Netherlands.
_NUMBERED = re.compile(r"[?~<>](\d\d)")
_NAMED = re.compile(r"/(NAME|REMI)/(?:USTD//)?(.*?)(?=/[A-Z]{3,4}/|/*$)")


def read_mt940(text: str) -> list[Statement]:
    statements = [Statement()]
    _, *fields = _FIELD.split(re.sub(r"[\x01\x03]", "", text).replace("@@", "\n"))
    previous = ""
    for tag, content in zip(fields[::2], fields[1::2], strict=True):
        content = _END_OF_MESSAGE.split(content)[0].strip()
        statement = statements[-1]
        has_begun = statement.movements or statement.opening is not None
        if has_begun and tag[:2] in ("20", "25", "60"):
            statements.append(statement := Statement(account=statement.account))
        if tag == "25":
            statement.account = one_line(content)
        elif tag[:2] == "60":
            statement.opening, statement.currency = _balance(content, tag)
        elif tag[:2] == "62":
            statement.closing, _ = _balance(content, tag)
        elif tag == "34F":
            statement.currency = content[:3]
        elif tag == "61":
            statement.movements.append(_movement(content))
        elif (
            tag in ("86", "NS")
            and previous in ("61", "86", "NS")
            and statement.movements
            and statement.closing is None
        ):
            _describe(statement.movements[-1], content)
        previous = tag
    for statement in statements:
        if statement.opening is not None and statement.closing is None:
            text = "a statement has no closing balance (field 62), so the file may be cut short"
            statement.remarks.append(Remark(text, warning=True))
    return [s for s in statements if s.movements or s.opening is not None]


def _balance(content: str, tag: str) -> tuple[Decimal, str]:
    if not (match := _BALANCE.match(content)):
        raise bad_field(f"field {tag}", content, "a balance")
    amount = bank_amount(match[3], f"field {tag}") + _CENTS
    return -amount if match[1].upper() == "D" else amount, match[2] or ""


def _movement(content: str) -> Movement:
    if not (match := _ENTRY.fullmatch(content)):
        raise bad_field("field 61", content, "a date, a side and an amount")
    amount = bank_amount(match["amount"], "field 61") + _CENTS
    year = int(match["value_day"][:2])
    day = value_day = _day(year + (2000 if year < 80 else 1900), match["value_day"][2:])
    if (match["day"] or "").strip(" 0"):  # the booking day has no year, and may be across New Year
        days = [_day(value_day.year + step, match["day"]) for step in (-1, 0, 1)]
        day = min(days, key=lambda one: abs(one - value_day))
    reference, bank_id = (
        one_line(match[part]).replace("NONREF", "") for part in ("reference", "id")
    )
    return Movement(
        day,
        -amount if match["side"].upper() in ("D", "RC", "ED") else amount,  # RC reverses a credit
        one_line(match["more"]),
        bank_id=bank_id,
        details={"value_date": value_day, "type": one_line(match["type"]), "reference": reference},
    )


def _day(year: int, month_and_day: str) -> date:
    month, day = int(month_and_day[:2]), int(month_and_day[2:])
    if month == 2 and day in (29, 30):  # interest is counted in months of 30 days
        return min(date(year, 2, 28) + timedelta(day - 28), date(year, 3, 1) - timedelta(1))
    try:
        return date(year, month, day)
    except ValueError:
        raise bad_field("field 61", month_and_day, "a month and a day") from None


def _describe(movement: Movement, content: str) -> None:
    unwrapped = content.replace("\n", "")
    if re.match(r"\w{3}[?~<>]\d\d", unwrapped):
        _, *parts = _NUMBERED.split(unwrapped)
        coded = list(zip(parts[::2], parts[1::2], strict=True))
        name = "".join(text for code, text in coded if code in ("32", "33"))
        purpose = "".join(text for code, text in coded if code[0] in "26")
        content = one_line(name, purpose or dict(coded).get("00"))
    elif (
        unwrapped.startswith("/") and (named := _NAMED.findall(unwrapped)) and "/NAME/" in unwrapped
    ):
        content = one_line(*(text for _, text in named))
    movement.description = one_line(movement.description, content)
