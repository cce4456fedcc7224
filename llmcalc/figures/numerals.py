"""Numbers written in digits, with their signs, separators, scales and percent marks."""

import re
import unicodedata
from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction

from llmcalc.core.currencies import COMMON_CODES, CURRENCY_SIGNS
from llmcalc.core.digits import EXACT
from llmcalc.core.scales import FOREIGN_SCALES, INFORMAL_SCALES, SCALE_LETTERS, SCALES
from llmcalc.core.sides import CREDITS, CRORE, DEBITS, is_rupees
from llmcalc.figures.arithmetic import Number, last_place, negated, shifted
from llmcalc.figures.mention import Form, Mention, Reading, Sense

_OTHER_CURRENCIES = ("AED", "KES", "NGN", "PHP", "RMB", "Ksh", "Rs", "RM", "Rp", "kr")
_CURRENCY_CODE = "|".join((*COMMON_CODES, *_OTHER_CURRENCIES))
_SCALES = SCALES | FOREIGN_SCALES | INFORMAL_SCALES
_SCALE = "|".join(sorted(_SCALES, key=len, reverse=True))
_SIDE = "|".join(mark for mark in DEBITS + CREDITS if len(mark) == 2)
_VULGAR = "¼½¾⅐-⅞"
_GROUP_MARK = "[ '’_]"
_POWER = r"(?:(?:\^|\*\*)(?:[-+−]?\d{1,17}|\([-+−]?\d{1,17}\))(?!\.?\d|\^))"

_NUMERAL = re.compile(
    rf"""
    (?=[\d.{_VULGAR}])(?:
      (?P<code>0[xX][0-9a-fA-F]+\b|0b[01]+\b|0o[0-7]+\b)
    | (?P<head>\d[\d,.]{{3,200}})\ ?(?:…|\.\.\.)\ ?(?P<tail>,?\d(?:[\d,]{{2,200}})\d)
    | (?:(?P<units>\d{{1,9}})\ ?)?(?P<vulgar>[{_VULGAR}])
    | (?<![/^])(?:(?P<whole>\d{{1,3}})\ (?=\d\d?/))?
        (?P<top>\d{{1,4000}})[/⁄](?P<bottom>[1-9]\d{{0,3999}})(?![\d^!]|[.,/]\d|\*\*\d)
    | (?<![\^])10(?P<power_alone>{_POWER})
    | (?:
        (?P<grouped>(?:[1-9]\d{{0,2}}(?:,\d{{3}})++|[1-9]\d?(?:,\d\d)+,\d{{3}})
          (?!,?\d)(?:\.\d+)?)
      | (?P<spaced>[1-9]\d{{0,2}}(?:{_GROUP_MARK}\d{{3}}(?!\d))++(?:\.\d+|,\d\d?(?!\d))?(?![,/]\d))
      | (?P<dotted>[1-9]\d{{0,2}}(?:(?:\.\d{{3}})++,\d+|(?:\.\d{{3}}){{2,}}+)(?!\.?\d))
      | (?P<version>\d++(?:\.\d++){{2,}})
      | (?<!\d,)(?P<comma>\d++,\d++)(?![.,]\d)
      | (?P<plain>\d+(?:\.\d+)?|(?<![\w.)])\.\d+)
      )
      (?:[eE](?P<exponent>[-+−]?\d{{1,17}})(?!\d)|\ ?[x×*·]\ ?10(?P<power>{_POWER}))?
    )""",
    re.VERBOSE,
)
_SUFFIX = re.compile(
    rf"""
      (?P<percent>\ ?[%％](?!\ ?\d+\ ?=) | \ ?pp\b
        | [*_]*[ -](?:per\ ?cent|percentage\ points?|Prozent|por\ ciento)\b)
    | (?P<per_mille>\ ?‰) | (?P<basis_points>\ basis\ points?\b|(?=\ ?bps?\b))
    | [*_]*[ -]?(?P<scale>(?i:{_SCALE.replace(" ", "[ ]")}))s?(?![a-zà-ÿ]|\ total|[米克瓦卡])
    | \ ?(?P<side>(?i:{_SIDE}))s?\b(?<!dB)
    | (?P<letter>bn|mn|tn|MM|[kKMBTLmb])\b(?![/²³^])
    | \ (?P<spaced_letter>bn|mn|tn|MM|[kKMBTLm])\b(?![/²³^])
    | (?=(?P<percentile>(?:st|nd|rd|th)[ -]percentile))
    | (?P<cut>…|\.\.\.)
    | (?=\ (?P<dozen>dozen)\b|(?P<cents>\ cents?\b|¢|\ pence\b)|[*_]*[ -](?P<digits>digits?)\b)
    """,
    re.VERBOSE,
)
_PREFIX = re.compile(
    r"(?P<sign>[-−–﹣－]|\b(?i:negative|minus) )?"
    rf"(?P<currency>(?:(?:\b[A-Z]{{1,2}})?[{CURRENCY_SIGNS}]|\b(?:Rs\.|{_CURRENCY_CODE})) ?)?"
    r"(?P<late_sign>[-−–])?\Z"
)
_ENDS_A_TERM = re.compile(r"(?:[\d%)\]][*_]* ?|[^\W_]|-)\Z")
_IN_A_NAME = re.compile(r"[A-Za-z]\w*\Z", re.ASCII)
_NOT_A_NAME = re.compile(rf"\d*x|{_CURRENCY_CODE}|(?<=\d)[a-z]{{1,3}}|times")
_AMOUNT = re.compile(r"\d{3}|\d+[,. ]\d")
_ROWS_BEFORE = re.compile(r"\b(?:(top|bottom)|first|last|these|here are|showing)[ -]\Z", re.I)
_ROWS_AFTER = re.compile(r" (?:[a-z]{2,}est|best|worst|most|least|sample|example)\b")
_RANGE = re.compile(rf" ?(?:[-–—]|to|and|or) ?[{CURRENCY_SIGNS}]?")


def numerals_in(text: str, *, in_names: bool) -> Iterator[Mention]:
    """Each number in digits. Those inside a name, as in `Q3`, count only with `in_names`."""
    previous = None
    for match in _NUMERAL.finditer(text):
        if not in_names and _is_in_a_name(text, match.start()):
            continue
        mention, power = _read(text, match)
        if previous and power and _RANGE.fullmatch(text, previous.end, mention.start):
            previous = _sharing_suffix(previous, power)
        if previous:
            yield previous
        previous = mention
    if previous:
        yield previous


def _is_in_a_name(text: str, start: int) -> bool:
    if not start or not (text[start - 1].isalpha() or text[start - 1] == "_"):
        return False
    name = _IN_A_NAME.search(text, max(0, start - 40), start)
    return bool(name and not _is_no_name(text, name))


def _is_no_name(text: str, letters: re.Match[str]) -> bool:
    is_rand = letters[0] == "R" and _AMOUNT.match(text, letters.end())  # but R2 is a name
    return bool(is_rand or _NOT_A_NAME.fullmatch(text, *letters.span()))


def _sharing_suffix(first: Mention, power: int) -> Mention:
    """In "10–15%" and "1.5 to 2 million", the suffix may belong to both ends."""
    if isinstance(first.value, str) or not first.text[-1].isdigit():
        return first
    return first._replace(readings=(*first.readings, Reading(shifted(first.value, power))))


def _read(text: str, match: re.Match[str]) -> tuple[Mention, int]:
    """The mention, and the power of ten that its suffix stands for."""
    start, end = match.span()
    if match["code"] or match["version"]:
        return Mention(match[0], start, end, (Reading(match[0].lower()),)), 0
    if match["head"]:
        head, tail = (re.sub(r"\D", "", match[name]) for name in ("head", "tail"))
        ends = (_part(match, "head", head), _part(match, "tail", tail))
        return Mention(match[0], start, end, (Reading(f"{head.lstrip('0')}…{tail}"),), ends), 0

    value, parts = _value(match)
    start, is_negative, currency = _prefix(text, start)
    is_money = bool(currency)
    value = negated(value) if is_negative else value
    readings: tuple[Reading, ...] = (Reading(value),)
    power = 0
    if suffix := _SUFFIX.match(text, end):
        readings, power = _with_suffix(value, suffix, currency)
        if power and not suffix["percent"]:
            parts = (*parts, Mention(match[0], *match.span(), (Reading(value),)))
        end = suffix.end() if power or readings[0].cut else end
    elif not is_money and (sense := _count_of_rows(text, start, end)):
        readings = (Reading(value, sense),)
    form = "single" if power else _form(match, is_money)
    return Mention(text[start:end], start, end, readings, parts, form), power


def _count_of_rows(text: str, start: int, end: int) -> Sense:
    if before := _ROWS_BEFORE.search(text, max(0, start - 9), start):
        return "rank" if before[1] else "rows"
    return "rows" if _ROWS_AFTER.match(text, end) else ""


def _form(match: re.Match[str], is_money: bool) -> Form:
    """The 12,18 of a pair (12,18) may be two numbers. Elsewhere it has a decimal comma."""
    if match["comma"] and match.string.endswith(("(", "[", "{"), 0, match.start()):
        return "ambiguous" if match.string.startswith((")", "]", "}"), match.end()) else "single"
    if " " in (match["spaced"] or ""):
        return "single" if is_money or "," in match[0] else "ambiguous"
    return "calculation" if match["top"] or match["power"] or match["power_alone"] else "single"


def _value(match: re.Match[str]) -> tuple[Number, tuple[Mention, ...]]:
    if match["vulgar"]:
        top, bottom = unicodedata.normalize("NFKD", match["vulgar"]).split("⁄")
        parts = tuple(_part(match, "vulgar", term) for term in (top, bottom))
        return int(match["units"] or 0) + Fraction(int(top), int(bottom)), parts
    if match["top"]:
        parts = tuple(_part(match, name) for name in ("whole", "top", "bottom") if match[name])
        return int(match["whole"] or 0) + Fraction(int(match["top"]), int(match["bottom"])), parts

    parts = ()
    if match["power_alone"]:
        digits = "1"
    elif written := match["spaced"] or match["comma"]:
        digits = re.sub(_GROUP_MARK, "", written).replace(",", ".")
        pieces = re.compile(r"[\d.]+").finditer(
            match.string, match.start(), match.start() + len(written)
        )
        parts = tuple(_part(piece, 0) for piece in pieces)
    elif match["dotted"]:
        digits = match["dotted"].replace(".", "").replace(",", ".")
    else:
        digits = (match["grouped"] or match["plain"]).replace(",", "")
    written_power = match["power_alone"] or match["power"]
    exponent = (written_power or match["exponent"] or "0").replace("−", "-").strip("^*()")
    if written_power:
        parts = tuple(_part(match, 0, term) for term in (digits, "10", exponent.lstrip("+-")))
    return Decimal(f"{digits}e{exponent}"), parts


def _part(match: re.Match[str], group: int | str, digits: str = "") -> Mention:
    digits = digits or match[group]
    return Mention(digits, *match.span(group), (Reading(Decimal(digits)),))


def _prefix(text: str, start: int) -> tuple[int, bool, str]:
    """Where the figure starts, whether it is negative, and its currency if it has one."""
    prefix = _PREFIX.search(text, max(0, start - 12), start)
    if not prefix or not prefix[0]:
        return start, False, ""
    currency = (prefix["currency"] or "").strip()
    if currency and prefix["late_sign"]:
        return prefix.start("currency"), True, currency
    sign = "late_sign" if prefix["late_sign"] else "sign"
    if prefix[sign] and _is_a_sign(text, prefix.start(sign)):
        return prefix.start(sign), True, currency
    if currency and prefix["currency"][-1] in CURRENCY_SIGNS:
        return start - 1, False, currency
    return start, False, currency


def _is_a_sign(text: str, at: int) -> bool:
    """After a term, a minus subtracts or joins: "45 -40", "10-15", "mid-2020", "pay minus 5"."""
    before = text[max(0, at - 4) : at]
    if text[at] in "mM":
        return before.endswith((" is ", "= ", ": ")) or not before.strip()
    return not _ENDS_A_TERM.search(before)


def _with_suffix(
    value: Number, suffix: re.Match[str], currency: str
) -> tuple[tuple[Reading, ...], int]:
    plain = Reading(value)
    if suffix["percent"]:
        return (Reading(shifted(value, -2), "ratio"), Reading(value, "percent")), -2
    if suffix["per_mille"]:
        return (Reading(shifted(value, -3), "ratio"),), -3
    if suffix["basis_points"] is not None:  # "bps" is also bits a second
        return (plain, Reading(shifted(value, -4), "ratio")), 0
    if suffix["scale"]:
        power = _SCALES[suffix["scale"].casefold()]
        return (Reading(shifted(value, power)),), power
    if suffix["side"]:
        return _with_side(value, suffix["side"], currency)
    if letter := suffix["letter"] or suffix["spaced_letter"]:
        power = SCALE_LETTERS[letter.lower()]
        scaled = Reading(shifted(value, power))
        if currency or suffix["letter"] in ("k", "M", "B") or len(letter) == 2:
            return (scaled,), power
        if letter == "L" or suffix["spaced_letter"] in ("m", "T"):  # litres, metres, tonnes
            return (plain,), 0
        # Kelvin, metres and bytes share these letters.
        return ((scaled, plain), power) if suffix["letter"] == "K" else ((plain, scaled), 0)
    if suffix["percentile"]:
        return (plain, Reading(shifted(value, -2))), 0
    if suffix["cut"]:
        return (Reading(value, cut=isinstance(value, Decimal) and last_place(value) < -1),), 0
    if suffix["dozen"]:
        dozens = EXACT.multiply(value, 12) if isinstance(value, Decimal) else value * 12
        return (plain, Reading(dozens)), 0
    if suffix["cents"]:
        return (plain, Reading(shifted(value, -2))), 0
    return (Reading(value, "digits"),), 0


def _with_side(value: Number, mark: str, currency: str) -> tuple[tuple[Reading, ...], int]:
    """1,234.50 CR is a credit, as it is in a file's column. ₹5 Cr is five crore."""
    plain, power = Reading(value), SCALES["crore"]
    if mark.upper() in DEBITS:
        return (plain, Reading(negated(value))), 0
    has_cents = isinstance(value, Decimal) and last_place(value) == -2
    if currency and not is_rupees(currency):
        return (plain,), 0
    if mark == CRORE and (has_cents or not currency):
        return (plain,), 0
    crores = Reading(shifted(value, power))
    if not has_cents:
        return (crores,), power
    return ((crores, plain), power) if currency else ((plain, crores), 0)
