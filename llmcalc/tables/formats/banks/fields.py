"""Reads the amounts and dates of bank formats. A bad one is refused, never skipped."""

import re
from datetime import date
from decimal import Decimal

from llmcalc.tables.model import TableError, shorten
from llmcalc.tables.statements.wording import amount_of


def bank_amount(text: str, where: str) -> Decimal:
    """A lone point or comma is the decimal mark, as these formats have no thousands mark."""
    text = text.strip()
    if re.fullmatch(r"[-+]?(\d+[.,]?\d*|[.,]\d+)", text):
        return Decimal(text.replace(",", "."))
    if amount := amount_of(text):
        return amount.value()
    raise bad_field(where, text, "an amount")


def bank_day(text: str, where: str) -> date | None:
    """The day as the bank wrote it, whatever time and zone follow."""
    if not text.strip():
        return None
    try:
        return date.fromisoformat(text.strip().replace("-", "")[:8])
    except ValueError:
        raise bad_field(where, text, "a date") from None


def bad_field(where: str, text: str, kind: str) -> TableError:
    return TableError(f'{where} has "{shorten(text, 40)}" in place of {kind}')


def one_line(*parts: str | None) -> str:
    return " ".join(" ".join(dict.fromkeys(filter(None, parts))).split())
