"""The number formats of a workbook that say something which the stored number does not."""

import re
from typing import NamedTuple

from llmcalc.core.currencies import CURRENCY_SIGNS
from llmcalc.core.kinds import Kind
from llmcalc.tables.columns.number_patterns import read_number

_PADDED = re.compile(r"0[0-]*0")
_SHOWN_TEXT = re.compile(
    rf'\[\$([^]-]*)[^]]*\]|\[[^]]*\]|"([^"]*)"|((?:\\.)+)|[_*].|([{CURRENCY_SIGNS}])'
)


class Style(NamedTuple):
    kind: Kind = Kind.UNKNOWN
    mark: str = ""  # shown beside the number: a currency, a unit, or Dr or Cr
    padding: str = ""  # 00000 for a ZIP code


# Formats that a file gives by number alone. Their currency is that of whoever opens it.
BUILT_IN = {n: Style(Kind.MONEY) for n in (5, 6, 7, 8, 42, 44)} | {
    n: Style(Kind.RATIO) for n in (9, 10)
}


def read_style(code: str) -> Style | None:
    """What a format such as `#,##0.00 "kg"` says, if anything."""
    first = code.split(";")[0]
    if _PADDED.fullmatch(padding := first.replace("\\", "")):
        return Style(padding=padding)
    digits = _SHOWN_TEXT.sub("", first)
    if "%" in digits:
        return Style(Kind.RATIO)
    if not re.search("[0#]", digits):
        return None
    for parts in _SHOWN_TEXT.findall(first):
        mark = "".join(parts).replace("\\", "").strip()
        number = read_number(f"1.00 {mark}") if mark else None
        if number is None:
            continue
        if number.symbol:
            return Style(Kind.PERCENTAGE) if mark == "%" else Style(Kind.MONEY, mark)
        if len(number.sign) > 1:  # a format with two parts shows the number's own sign
            return Style(Kind.MONEY, "" if ";" in code else mark)
        if not digits.rstrip().endswith(","):  # which shows thousands, as "K"
            return Style(Kind.QUANTITY, mark)
    return None


def padded(digits: str, layout: str) -> str:
    """`digits` as a format like 00000-0000 shows them."""
    if len(digits) > layout.count("0"):
        return digits
    return layout.replace("0", "{}").format(*digits.zfill(layout.count("0")))
