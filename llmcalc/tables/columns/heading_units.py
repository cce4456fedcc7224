"""What a heading says about a column of plain numbers: "Discount %", "price_eur", "Mass (kg)"."""

import re

from llmcalc.core.currencies import COMMON_CODES, CURRENCY_SIGNS
from llmcalc.core.kinds import Kind, names_a_share

_CURRENCY = re.compile(
    rf"[{CURRENCY_SIGNS}]|(?<![a-z])(?:{'|'.join(COMMON_CODES)})(?![a-z])", re.IGNORECASE
)
_UNIT = re.compile(r"(?<!per)(?:_| | ?\(|\[)(kg|mg|km|cm|ml|lbs?|oz|kWh|mph)[)\]]?\Z")


def kind_of_heading(heading: str) -> tuple[Kind, str | None]:
    """The kind and the unit. A percentage's cells may still turn out to be ratios."""
    currencies = {found.upper() for found in _CURRENCY.findall(heading)}
    if currencies and "%" not in heading:
        return (Kind.MONEY, currencies.pop()) if len(currencies) == 1 else (Kind.UNKNOWN, None)
    if unit := _UNIT.search(heading):
        return Kind.QUANTITY, unit[1]
    return Kind.PERCENTAGE if names_a_share(heading) else Kind.UNKNOWN, None
