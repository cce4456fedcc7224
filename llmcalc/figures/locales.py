"""Whether 1.250 and 1,250 have a decimal mark or a thousands separator."""

import re

from llmcalc.figures.arithmetic import shifted
from llmcalc.figures.mention import Mention

_EITHER_WAY = re.compile(r"\D*[1-9]\d{0,2}([.,])\d{3}\D*")
_DECIMAL_COMMA = re.compile(r",(?<=\d,)\d\d? ?(?:[€%]|EUR|Mio|Mrd)|\.(?<=\d\.)\d{3},\d\d?(?!\d)")
_DECIMAL_POINT = re.compile(r"\d\.(?:\d\d?|\d{4,})(?![\d.])|\d,\d{3},\d")
_WORDS = "das der ist sind und beträgt ergibt insgesamt est sont les soit es el los são é è het"
_IN_ANOTHER_LANGUAGE = re.compile(rf"\b(?:{'|'.join(_WORDS.split())})\b|\d €", re.IGNORECASE)


def in_their_locale(mentions: list[Mention], text: str, *, leniently: bool) -> list[Mention]:
    """1.250 and 1,250 swap meanings where the rest of the text has decimal commas.

    If only the language of the text suggests that, or with `leniently`, both readings are kept.
    """
    doubtful = {m.start: match[1] for m in mentions if (match := _EITHER_WAY.fullmatch(m.text))}
    if not doubtful or _DECIMAL_POINT.search(text):
        return mentions
    is_sure = bool(_DECIMAL_COMMA.search(text))
    if not is_sure and not _IN_ANOTHER_LANGUAGE.search(text):
        return mentions

    def swapped(mention: Mention) -> Mention:
        places = 3 if doubtful[mention.start] == "." else -3
        readings = tuple(
            reading._replace(value=shifted(reading.value, places))
            for reading in mention.readings
            if not isinstance(reading.value, str)
        )
        if is_sure and not leniently:
            return mention._replace(readings=readings or mention.readings)
        return mention._replace(readings=(*mention.readings, *readings))

    return [swapped(mention) if mention.start in doubtful else mention for mention in mentions]
