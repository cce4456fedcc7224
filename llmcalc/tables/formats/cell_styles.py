"""The number formats of an xlsx file that say something which the stored number does not."""

import re
from dataclasses import dataclass, field
from xml.etree import ElementTree

from llmcalc.core.currencies import CURRENCY_SIGNS
from llmcalc.tables.columns.number_patterns import read_number

_PADDED = re.compile(r"0[0-]*0")
_CURRENCY = re.compile(rf'\[\$([^]-]+)|"([A-Z]{{3}}) ?"|(?<!\[)([{CURRENCY_SIGNS}])')


@dataclass
class Styles:
    """By a style's number."""

    padded: dict[int, str] = field(default_factory=dict)  # 00000 for a ZIP code
    currencies: dict[int, str] = field(default_factory=dict)


def read_styles(xml: bytes) -> Styles:
    root = ElementTree.fromstring(xml)
    codes = {f.get("numFmtId"): f.get("formatCode", "") for f in root.iterfind("{*}numFmts/*")}
    styles = Styles()
    for number, style in enumerate(root.iterfind("{*}cellXfs/*")):
        code = codes.get(style.get("numFmtId"), "").split(";")[0].replace("\\", "")
        if _PADDED.fullmatch(code):
            styles.padded[number] = code
        elif found := _CURRENCY.search(code):
            sign = next(filter(None, found.groups())).strip()
            if (amount := read_number(f"1 {sign}")) and amount.symbol:
                styles.currencies[number] = sign
    return styles


def padded(digits: str, layout: str) -> str:
    """`digits` as a format like 00000-0000 shows them."""
    if len(digits) > layout.count("0"):
        return digits
    return layout.replace("0", "{}").format(*digits.zfill(layout.count("0")))
