"""The currency or unit that is written with a figure."""

import re

from llmcalc.core.currencies import (
    CODES_BY_ABBREVIATION,
    CODES_BY_NAME,
    CODES_BY_SIGN,
    COMMON_CODES,
    CURRENCY_SIGNS,
)
from llmcalc.figures.mention import Mention

_UNIT = re.compile(r"[ -]?((?:°|degrees )?[A-Za-zµ]+[²³]?(?:(?:/| per )[A-Za-z]+[²³]?)?)(?![\w^/])")
_CODES = {
    **{code: (code,) for code in COMMON_CODES},
    **{sign: codes for sign, codes in CODES_BY_ABBREVIATION.items() if sign.endswith("$")},
    **CODES_BY_SIGN,
    **CODES_BY_NAME,
}
_CURRENCY = (
    rf"(?:\b[A-Z]{{1,2}}(?=\$))?[{CURRENCY_SIGNS}]|(?<![A-Za-z])(?:{'|'.join(COMMON_CODES)})(?![A-Za-z])"
    rf"|\b(?i:{'|'.join(CODES_BY_NAME)})(?=s?\b)"
)
_ANY_CURRENCY = re.compile(_CURRENCY)
_CURRENCY_BEFORE = re.compile(rf"({_CURRENCY}) ?[-−]?\Z")
_CURRENCY_AFTER = re.compile(rf" ?({_CURRENCY})(?! ?\d)")
_FIRST_DIGIT = re.compile(r"\d")


def currencies_in(text: str) -> frozenset[str]:
    """The codes that the signs, codes and names in a text may stand for."""
    return frozenset(code for found in _ANY_CURRENCY.findall(text) for code in _codes(found))


def currency_named(label: str) -> frozenset[str]:
    return currencies_in(label) if _ANY_CURRENCY.fullmatch(label) else frozenset()


def currencies_of(mention: Mention, text: str) -> frozenset[str]:
    """Those that a figure may be in. "$5 CAD" is in one of the dollars."""
    digit = _FIRST_DIGIT.search(text, mention.start, mention.end)
    start = digit.start() if digit else mention.start
    found = _CURRENCY_AFTER.match(text, mention.end)
    if not found or found[1].lower() == "pound":  # which may be a weight
        found = _CURRENCY_BEFORE.search(text, max(0, start - 5), start)
    return frozenset(_codes(found[1]) if found else ())


def unit_after(mention: Mention, text: str) -> str:
    """The word after a figure, which may be its unit."""
    written = _UNIT.match(text, mention.end)
    return written[1].removeprefix("degrees ") if written else ""


def _codes(written: str) -> tuple[str, ...]:
    return _CODES.get(written) or _CODES.get(written.lower()) or _CODES[written[-1]]
