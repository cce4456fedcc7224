"""The ways in which people write a number in a cell. `read_number` is the one reader."""

import re
from dataclasses import dataclass

from llmcalc.core.currencies import (
    ALSO_WORDS,
    CODES,
    CODES_BY_ABBREVIATION,
    COMMON_CODES,
    CURRENCY_SIGNS,
)
from llmcalc.core.sides import CREDITS, DEBITS
from llmcalc.tables.layout.grid import STORED_NUMBER

MINUS = "-−–\u2010\u2011\u2012"
_SIDE = f"(?i:{'|'.join(mark for mark in DEBITS + CREDITS if len(mark) > 1)})"
_ABBREVIATION = "|".join(map(re.escape, sorted(CODES_BY_ABBREVIATION, key=len, reverse=True)))
_CODE = f"{'|'.join(CODES)}|(?i:{'|'.join(COMMON_CODES)})"
# Hundredths of a currency, each with the code of the whole.
MINOR_UNITS = {"GBp": "GBP", "GBX": "GBP", "GBx": "GBP", "p": "GBP", "ZAc": "ZAR", "¢": "USD"}
_SIGN = rf"[A-Z]{{1,3}}\$|[{CURRENCY_SIGNS}¢]"
_CURRENCY = rf"(?:{_SIGN}|{_CODE}|GB[Xx]|(?<=[0-9])p|(?:{_ABBREVIATION})\.?)"
# Without a space before it, only a well-known unit counts: 12A is more likely a code.
_UNIT = r"(?<= )(?:[^\W\d_]|°)[^\W\d_]{0,11}(?:/[a-z]{1,3})?[²³.]?|[kmc]?[gml]|k?Wh?|[KMGT]B|°[CF]"
_NUMBER = re.compile(
    rf"""'?(?:(?P<first_side>{_SIDE})\.?[ ]?)?
    (?P<before>[(+{re.escape(MINUS)} ]*)(?:(?P<first_code>{_CODE})[ ]?(?={_SIGN}))?
    (?P<prefix>{_CURRENCY})?(?P<between>[(+{re.escape(MINUS)} ]*)
    (?P<digits>[0-9](?:[0-9.,'’ ]*[0-9])?|[.,][0-9]+)
    (?:[eE](?P<exponent>[-+]?[0-9]{{1,3}})|(?P<no_cents>[.,])[-–]{{1,2}})?
    (?P<closed>[)]?)[ ]?(?P<suffix>%|{_CURRENCY})?
    (?:[ ]?(?P<side>{_SIDE}\.?|[(]{_SIDE}[)]|(?:(?<=[.,]\d\d)|(?<=[.,]\d\d[ ]))[DCSH]))?
    (?(suffix)|(?(side)|(?P<unit>{_UNIT.replace("= ", "=[ ]")})??))
    (?P<after>[-)]?|(?<=[.,]\d\d)[+])""",
    re.VERBOSE,
)
_WHOLE = r"[0-9]*|[1-9][0-9]{{0,2}}(?:[{0}'’ ][0-9]{{3}})+|[1-9][0-9]?(?:,[0-9]{{2}})+,[0-9]{{3}}"
_DIGITS = {
    ".": re.compile(rf"(?P<whole>{_WHOLE.format(',')})(?:\.(?P<fraction>[0-9]+))?"),
    ",": re.compile(rf"(?P<whole>{_WHOLE.format('.')})(?:,(?P<fraction>[0-9]+))?"),
}


@dataclass(frozen=True)
class Number:
    """How a number is written. Its value is left to SQL."""

    digits: str  # with their marks
    marks: str  # the decimal marks that it can be read with: ".", "," or both
    sign: str  # "", "+", "-", "(", one of DEBITS or CREDITS or, for a minus at the end, ">"
    symbol: str  # a currency sign or %
    unit: str
    exponent: int | None
    stored: bool
    may_be_code: bool = False  # its currency may as well be the letters of a name or a code
    in_hundredths: bool = False  # pence in a column of pounds

    @property
    def ambiguous(self) -> bool:
        """Whether its value depends on the decimal mark, as that of 1.500 does."""
        return len(self.marks) == 2 and not self.stored and bool(re.search("[.,]", self.digits))

    @property
    def padded(self) -> bool:
        return bool(re.fullmatch("0[0-9]+", self.digits))

    @property
    def is_bare(self) -> bool:
        return not (self.symbol or self.unit or self.stored or self.exponent)

    @property
    def decimals(self) -> str | None:
        """What follows the point, if it is written as plainly as 12 or 12.50."""
        whole, _, fraction = self.digits.partition(".")
        is_plain = self.is_bare and not self.sign and whole.isdigit() and "." in self.marks
        return fraction if is_plain else None

    def read_with(self, mark: str) -> str:
        """Its decimal mark, in a column whose usual one is `mark`."""
        if self.stored:
            return "."
        return mark if mark in self.marks else self.marks

    def parts(self, mark: str) -> tuple[str, str]:
        """What stands before and after the decimal mark."""
        match = _DIGITS[self.read_with(mark)].fullmatch(self.digits)
        assert match
        return match["whole"], match["fraction"] or ""

    def size(self, mark: str) -> tuple[int, int]:
        """How many digits its value needs before and after the point."""
        whole, fraction = self.parts(mark)
        shift = (self.exponent or 0) - (2 if self.symbol == "%" or self.in_hundredths else 0)
        return max(sum(map(str.isdigit, whole)) + shift, 0), max(len(fraction) - shift, 0)


def read_number(text: str) -> Number | None:
    stored = text.startswith(STORED_NUMBER)
    match = _NUMBER.fullmatch(text.removeprefix(STORED_NUMBER))
    if not match:
        return None
    symbol = match["first_code"] or match["prefix"] or match["suffix"] or ""
    if match["prefix"] and (match["suffix"] or match["unit"]):
        if match["prefix"].isalpha() or match["suffix"] not in CODES:
            return None
        symbol = match["suffix"]  # $5.00 CAD
    signs = (match["before"] + match["between"]).replace(" ", "")
    signs = re.sub(f"[{re.escape(MINUS)}]", "-", signs) + "|" + match["closed"] + match["after"]
    sign = {"|": "", "+|": "+", "-|": "-", "(|)": "(", "|-": ">", "|+": ""}.get(signs)
    digits = match["digits"]
    if side := match["side"] or match["first_side"]:
        if match["first_side"] and digits.isdigit() and not symbol:  # CR1001 is a reference
            return None
        sign = side.upper().strip(".()") if sign == "" else None
    marks = "".join(mark for mark, form in _DIGITS.items() if stored or form.fullmatch(digits))
    if mark := match["no_cents"]:  # 12,- is 12,00
        marks = mark if mark in marks and mark not in digits else ""
    exponent = int(match["exponent"]) if match["exponent"] else None
    if exponent is not None and not stored:  # 1.500e3 has no thousands mark
        marks = next((mark for mark in marks if mark in digits), marks)
    if sign is None or not marks:
        return None
    may_be_code = digits.isdigit() and not match["no_cents"] and _may_be_letters(symbol, text)
    return Number(digits, marks, sign, symbol, match["unit"] or "", exponent, stored, may_be_code)


def _may_be_letters(symbol: str, text: str) -> bool:
    if symbol in COMMON_CODES or not (symbol.isascii() and symbol.isalpha()):
        return False
    return symbol in (*ALSO_WORDS, "p") or (symbol.isupper() and " " not in text)
