"""What a file's titles and notes state about its amounts: their currency, and their scale."""

import re
from dataclasses import replace

from llmcalc.core.currencies import (
    ALSO_WORDS,
    CODES,
    CODES_BY_NAME,
    COMMON_CODES,
    CURRENCY_SIGNS,
    codes_of,
)
from llmcalc.core.scales import FOREIGN_SCALES, SCALES
from llmcalc.tables.model import ColumnInfo, Remark

_CODE = "|".join(code for code in CODES if code not in (*ALSO_WORDS, "TRY"))
_MONEY = rf"[{CURRENCY_SIGNS}]|\b(?:{_CODE}|(?i:{'|'.join(COMMON_CODES)}|Rs))\b"
_CURRENCY = re.compile(rf"[A-Z]{{1,2}}\$|{_MONEY}|\b(?i:{'|'.join(CODES_BY_NAME)})(?=s?\b)")
_PLURALS = {"milliers": 3, "miles de": 3, "milhares": 3, "migliaia": 3, "tausenden": 3}
_POWERS = {word: power for word, power in SCALES.items() if power > 2} | FOREIGN_SCALES | _PLURALS
_WORDS = "|".join(sorted(_POWERS.keys() - {"mil", "mille"}, key=len, reverse=True))
_LETTERS = {"k": 3, "t": 3, "m": 6, "mm": 6, "mn": 6, "b": 9, "bn": 9}
_SCALE = re.compile(
    # Not "sales passed 3 million", "per thousand" or "per 1,000".
    rf"(?<![\d.,])(?<!\d )(?<!(?i:per|pro|par|por) )"
    rf"(?:(?<![A-Za-z])(?P<word>(?i:{_WORDS}))s?(?![a-z])"
    rf"|(?:['’({CURRENCY_SIGNS}]|^|(?i:in|x|×) ?1?[ ,.']?| )(?P<zeros>000(?:[ ,.']?000)*)(?!\d)"
    rf"|(?:{_MONEY}) ?(?P<after>(?i:mm|mn|bn|[kmb]))\b"
    rf"|\b(?P<before>[kKTM])(?:[€$£]|(?:{'|'.join(COMMON_CODES)})\b))",
    re.MULTILINE,
)
_SCALED_UNIT = re.compile(r"'?000 [^\W\d]+")
_LONGEST_LINE = 200


def stated_currencies(caption: str) -> set[str]:
    """Every code that a currency in it can stand for."""
    found = _CURRENCY.findall(caption.replace("_", " "))
    named = {name.upper() for name in found} & set(CODES)  # "US dollars (USD)" is no other dollar
    return named or {code for n in found for code in CODES_BY_NAME.get(n.lower()) or codes_of(n)}


def stated_scale(caption: str) -> tuple[int, str]:
    """What the amounts are to be multiplied by, and the line that says so."""
    for line in caption.replace("_", " ").splitlines():
        if len(line) < _LONGEST_LINE and (found := _SCALE.search(line)):
            letters = (found["after"] or found["before"] or "").lower()
            zeros = (found["zeros"] or "").count("0")
            return 10 ** (zeros or _LETTERS.get(letters) or _POWERS[found["word"].lower()]), line
    return 1, ""


def scale_remarks(captions: dict[ColumnInfo, str]) -> list[Remark]:
    """A scale in a heading is seen with every result, and a note shows a unit like "000 Hours".

    A scale in a title may or may not hold for the column, which is a doubt.
    """
    remarks = []
    for column, caption in captions.items():
        scale, line = stated_scale(caption)
        if scale > 1 and stated_scale(column.header)[0] == 1:
            text = (
                f"the file gives its figures in units of {scale:,}, and they were read as written;"
                f" if that holds for this column, multiply it by {scale}"
            )
            remark = Remark(text, (line,), column.name, settled_by_number=str(scale))
            is_unit = bool(_SCALED_UNIT.fullmatch(line)) and not stated_currencies(line)
            remarks.append(replace(remark, warning=not is_unit))
    return remarks
