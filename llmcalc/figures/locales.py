"""How other languages write months, large numbers and the decimal point."""

import re

from llmcalc.figures.arithmetic import shifted
from llmcalc.figures.mention import Mention

# German, French, Spanish, Portuguese, Italian and Dutch, where they differ from English.
_MONTH_NAMES = (
    "januar jänner janvier enero janeiro gennaio januari",
    "februar février febrero fevereiro febbraio februari",
    "märz mars marzo março maart",
    "avril abril aprile",
    "mai mayo maio maggio mei",
    "juni juin junio junho giugno",
    "juli juillet julio julho luglio",
    "août agosto augustus",
    "septembre septiembre setembro settembre",
    "oktober octobre octubre outubro ottobre",
    "novembre noviembre novembro",
    "dezember décembre diciembre dezembro dicembre",
)
MONTHS = {name: n for n, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
_SCALE_NAMES = {
    3: "tausend,tsd,mille,mil,mila,duizend,千",
    4: "万,萬",
    6: "mio,millionen,millón,millones,milhão,milhões,milione,milioni,miljoen,mln,百万",
    7: "千万",
    8: "亿,億",
    9: "mrd,milliarde,milliarden,milliard,mil millones,bilhão,bilhões,miliardo,miliardi,miljard",
    12: "billionen,billón,billones,trilhão,trilhões,兆,万亿",
}
SCALES = {name: power for power, names in _SCALE_NAMES.items() for name in names.split(",")}

_EITHER_WAY = re.compile(r"\D*[1-9]\d{0,2}([.,])\d{3}\D*")
_DECIMAL_COMMA = re.compile(r",(?<=\d,)\d\d? ?(?:[€%]|EUR|Mio|Mrd)|\.(?<=\d\.)\d{3},\d\d?(?!\d)")
_DECIMAL_POINT = re.compile(r"\d\.(?:\d\d?|\d{4,})(?![\d.])|\d,\d{3},\d")
_WORDS = "das der ist sind und beträgt ergibt insgesamt est sont les soit es el los são é è het"
_IN_ANOTHER_LANGUAGE = re.compile(rf"\b(?:{'|'.join(_WORDS.split())})\b|\d €", re.IGNORECASE)


def in_their_locale(mentions: list[Mention], text: str, *, leniently: bool) -> list[Mention]:
    """1.250 and 1,250 swap meanings where the rest of the text has decimal commas.

    Where only its language hints at that, or `leniently`, they have both meanings.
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
