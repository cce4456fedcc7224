"""What the heading of a Markdown table's column says about the figures under it."""

import re
from collections.abc import Iterator

from llmcalc.core.currencies import CURRENCY_SIGNS
from llmcalc.figures.arithmetic import shifted
from llmcalc.figures.mention import Mention, Reading

_TABLE = re.compile(r"^(?=.*\|)(.*)\n[ \t]*\|? *:?-[-:| ]*\n((?:.*\|.*\n?)+)", re.MULTILINE)
_CELL = re.compile(r"[^|\n]+")
_COUNTING = re.compile(r"#|no\.?|rank|step|row|year|month|week|day|period|", re.IGNORECASE)
_PLACE = re.compile(r"[ *]*(\d{1,3})[.* ]*")
_SIGN = f"[{CURRENCY_SIGNS}]"
_SCALES = {
    -2: re.compile(r"%|\bpercent", re.IGNORECASE),
    3: re.compile(rf"{_SIGN} ?[kK]\b|\bk{_SIGN}|\([kK]\)|\bthousands\b|\b000s\b"),
    6: re.compile(rf"{_SIGN} ?(?:[mM]|MM)\b|\bM{_SIGN}|\(M\)|\bmillions?\b"),
    9: re.compile(rf"{_SIGN} ?(?:B|bn)\b|\(bn\)|\bbillions?\b"),
}


def row_numbers(text: str) -> Iterator[tuple[int, int]]:
    """The spans of the 1, 2, 3 in a first column that only counts the rows."""
    for column, row, heading, cell in cells_in(text):
        place = _PLACE.fullmatch(text, *cell.span()) if column == 0 else None
        if place and int(place[1]) == row and _COUNTING.fullmatch(heading[0].strip(" *")):
            yield place.span(1)


def under_their_headings(mentions: list[Mention], text: str) -> list[Mention]:
    """Under "Share (%)" or "Sales ($K)", a bare 57.4 may also be 57.4% or $57.4K."""
    powers = {
        cell.end() - len(cell[0].lstrip()): power
        for _, _, heading, cell in cells_in(text)
        for power, pattern in _SCALES.items()
        if pattern.search(heading[0])
    }

    def scaled(mention: Mention) -> Mention:
        value = mention.value
        power = powers.get(mention.start) or powers.get(mention.start - 1)  # after a "+"
        if not power or isinstance(value, str) or not mention.text[-1].isdigit():
            return mention
        reading = Reading(shifted(value, power), "ratio" if power < 0 else "")
        return mention._replace(readings=(*mention.readings, reading))

    return list(map(scaled, mentions)) if powers else mentions


def cells_in(text: str) -> Iterator[tuple[int, int, re.Match[str], re.Match[str]]]:
    """Each cell with its column (from 0), its row (from 1) and its heading."""
    if "|" not in text:
        return
    for table in _TABLE.finditer(text):
        indent = len(table[1]) - len(table[1].lstrip())
        top = table.start(1)
        headings = list(_CELL.finditer(text, top + indent, top + len(table[1].rstrip())))
        start = table.start(2)
        for row, line in enumerate(table[2].split("\n"), 1):
            cells = _CELL.finditer(text, start + len(line) - len(line.lstrip()), start + len(line))
            for column, (heading, cell) in enumerate(zip(headings, cells, strict=False)):
                yield column, row, heading, cell
            start += len(line) + 1
