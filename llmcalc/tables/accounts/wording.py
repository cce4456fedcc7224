"""How a question's words are matched with cells and headings."""

import re
from difflib import SequenceMatcher
from functools import lru_cache

from llmcalc.core.question import Words
from llmcalc.tables.model import ColumnInfo
from llmcalc.tables.named import COMMON, stems


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Words that ask for no rows in particular.
PLAIN = COMMON | _words(
    "s t whats tell calculate compute work add added adds sorted ordered ascending descending "
    "been being am he she him his would could should want need like know see look just again "
    "exactly roughly altogether combined whole entire grand everything across into within "
    "file sheet spreadsheet csv database dataset row rows record records entry entries line "
    "lines column come comes came got figure result results answer thanks thank hi hello ok "
    "okay why those here your mine ours whose whom return display provide breakdown down"
)
# These say what to add up. They may ask for a sign or a status, but never for one product.
MONEY = _words(
    "sale sell sold revenue income earn earned earning make turnover taking take took bring "
    "brought spend spent spending cost pay paid payment money amount worth price profit expense "
    "buy bought purchase order bill billed collect collected receive received unit item quantity"
)
QUANTITIES = _words("qty quantity unit count")
STATUS = _words("status state type kind direction flag stage outcome result side class is has")
TIME = _words("year yr quarter month week day weekday date period season time")
_KEYS = _words("id no num number ref code key")
_ENDING = re.compile(r"(?<=\w{3})(?:ation|ing|ed|er|ly|al|[ey])$")
_ALIKE = 0.86


def words_of(text: str) -> list[Words]:
    return [Words(found[0], *found.span()) for found in re.finditer(r"[^\W_]+", text)]


@lru_cache(maxsize=4096)
def are_alike(one: str, other: str) -> bool:
    """Whether two stems are forms of one word: refund and refunded, canceled and cancelled."""
    if _ENDING.sub("", one) in (other, _ENDING.sub("", other)) or one == _ENDING.sub("", other):
        return True
    if min(len(one), len(other)) < 5 or one[:2] != other[:2] or not (one + other).isalpha():
        return False
    return SequenceMatcher(None, one, other).ratio() >= _ALIKE


def saying(text: str, words: list[Words]) -> list[Words]:
    """Those of `words` that are some word of `text`."""
    own = stems(text)
    return [word for word in words if any(are_alike(stems(word.text)[0], each) for each in own)]


def abbreviates(code: str, text: str) -> bool:
    """As CA does California, and FT does full-time."""
    letters = iter(text.lower())
    return code[0].lower() == text[0].lower() and all(each in letters for each in code.lower())


def is_short_for(short: str, word: str) -> bool:
    """As dept is for department, and cust for customer."""
    return 3 < len(short) < len(word) - 2 and short[:3] == word[:3] and abbreviates(short, word)


def is_number(column: ColumnInfo) -> bool:
    return column.type.startswith(("BIGINT", "INT", "DECIMAL", "DOUBLE", "FLOAT", "HUGEINT"))


def is_date(column: ColumnInfo) -> bool:
    return column.type.startswith(("DATE", "TIMESTAMP"))


def is_key(column: ColumnInfo) -> bool:
    words = stems(column.name)
    return bool(words) and (words[-1] in _KEYS or bool(re.fullmatch(r"\w*[^ai]id|\wid", words[-1])))


def is_quantity(column: ColumnInfo) -> bool:
    """Whether its cells can be added up, unlike ids and years."""
    return is_number(column) and not is_key(column) and TIME.isdisjoint(stems(column.name))
