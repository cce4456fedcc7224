"""Numbers written in English words."""

import re
from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction

from llmcalc.core.scales import SCALES, SMALL_NUMBERS
from llmcalc.figures.arithmetic import Number
from llmcalc.figures.mention import Mention, Reading

_ANY_CASE = re.IGNORECASE | re.ASCII
_ORDINALS = "half third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_SHARES = {word: n for n, word in enumerate(_ORDINALS.split(), 2)}
_SHARES |= {"quarter": 4, "halve": 2, "twentieth": 20, "hundredth": 100, "thousandth": 1000}
_IMPLIED = {"twice": 2, "doubl": 2, "pair": 2, "couple": 2, "thrice": 3, "tripl": 3, "cube": 3}
_IMPLIED |= {"quadrupl": 4, "quintupl": 5, "decade": 10, "dozen": 12, "centur": 100}

_SMALL_WORD = f"(?:{'|'.join(sorted(SMALL_NUMBERS, key=len, reverse=True))})\\b"
_SCALE_WORD = f"(?:{'|'.join(SCALES)}|dozen)\\b"
_TAIL = rf"(?:(?:,? and |, |[ -]){_SMALL_WORD}|[ -]{_SCALE_WORD})"
_PHRASE = re.compile(
    rf"\b(?=[aefhnostz])(?:(?P<half>half[ -](?:an? )?(?={_SCALE_WORD}))?"
    rf"(?:(?:a )?{_SCALE_WORD}(?(half)|(?!))|a {_SCALE_WORD}|{_SMALL_WORD})){_TAIL}{{0,40}}",
    _ANY_CASE,
)
_WORD = re.compile("[a-z]+", _ANY_CASE)
_POINT = re.compile(rf" point((?: {_SMALL_WORD})+)(?: ({'|'.join(SCALES)})\b)?", _ANY_CASE)
_AND_A_HALF = re.compile(rf"[ -]and[ -]a[ -]half\b(?: ({'|'.join(SCALES)})\b)?", _ANY_CASE)
_PERCENT = re.compile(r" per ?cent\b", _ANY_CASE)
_SHARE = re.compile(rf"\b(?:({_SMALL_WORD})[ -])?({'|'.join(_SHARES)})[sd]?\b", _ANY_CASE)
_IMPLYING = re.compile(rf"\b(?:{'|'.join(_IMPLIED | SCALES)})", _ANY_CASE)


def numbers_in_words(text: str) -> Iterator[Mention]:
    """Numbers such as "seven", "twenty-one", "a dozen" and "two and a half million"."""
    position = 0
    while match := _PHRASE.search(text, position):
        whole, end = _whole_number(
            text, match.end("half") if match["half"] else match.start(), match.end()
        )
        value = Decimal(whole) / 2 if match["half"] else whole
        if point := _POINT.match(text, end):
            digits = "".join(str(SMALL_NUMBERS[word.casefold()]) for word in point[1].split())
            value, end = Decimal(f"{value:f}.{digits}").scaleb(_power(point[2])), point.end()
        elif half := _AND_A_HALF.match(text, end):
            value, end = (value + Decimal("0.5")).scaleb(_power(half[1])), half.end()
        readings: tuple[Reading, ...] = (Reading(value),)
        if percent := _PERCENT.match(text, end):
            readings, end = (
                (Reading(value.scaleb(-2), "ratio"), Reading(value, "percent")),
                percent.end(),
            )
        yield Mention(text[match.start() : end], match.start(), end, readings)
        position = end


def implied_numbers(text: str) -> Iterator[tuple[str, Number]]:
    """The numbers implied by words such as "half", "two-thirds" and "triple"."""
    for match in _SHARE.finditer(text):
        shares = _SHARES[match[2].casefold()]
        yield match[0], Fraction(SMALL_NUMBERS[match[1].casefold()] if match[1] else 1, shares)
        yield match[0], Decimal(shares)
    for match in _IMPLYING.finditer(text):
        word = match[0].casefold()
        yield match[0], Decimal(_IMPLIED.get(word) or 10 ** SCALES[word])


def _power(scale: str | None) -> int:
    return SCALES[scale.casefold()] if scale else 0


def _whole_number(text: str, start: int, limit: int) -> tuple[Decimal, int]:
    """Read words for as long as they make one number: "two and three" stops after "two"."""
    total = group = 0
    room = 100  # the next small word must be less than this
    place = 0
    end = start
    for match in _WORD.finditer(text, start, limit):
        word = match[0].casefold()
        if word in SMALL_NUMBERS:
            joined = text[end : match.start()] in (" ", "-")
            if SMALL_NUMBERS[word] >= room or (room < 100 and not joined):
                break
            group += SMALL_NUMBERS[word]
            room, place = (10 if SMALL_NUMBERS[word] >= 20 else 0), 0
        elif word == "dozen":
            group, room = (group or 1) * 12, 0
        elif word == "hundred":
            group, room = (group or 1) * 100, 100
        elif word in SCALES:
            place = SCALES[word]
            total = total + group * 10**place if group else (total or 1) * 10**place
            group, room = 0, 100
        else:
            continue
        end = match.end()
    return Decimal(f"{(total + group) // 10**place}e{place}"), end
