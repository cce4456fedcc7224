"""Finds the tables that were pasted into a question: from a spreadsheet, as Markdown or as CSV."""

import csv
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

SHOWN_LINES = 20  # a longer table is taken out of the question, and reached by queries alone
_RULE = re.compile(r"\s*\|?(\s*:?-+:?\s*\|)+(\s*:?-+:?\s*)?")
_SENTENCE = re.compile(r"[,;] .*\?\s*$")  # a question with a comma in it
_ITEM = re.compile(r"\s*([-*•]|\w[.)])\t[^\t]*")  # of a list, as word processors copy it
_HEADING = re.compile(r"[^\W\d][^=?()]*(\([^()]*\))?")
_NUMBER = re.compile(r"[^\w\t]{0,4}\d[\d.,'\xa0\u202f]*[^\w\t]{0,3}")
_OPEN_CELL = re.compile(r'(^|\t)"([^"\t]|"")*$')  # a spreadsheet quotes a cell of several lines
_LEAD = re.compile(r"[^\t|]*[:?] +(?=.*[\t|])")  # words typed before pasting


@dataclass(frozen=True)
class Paste:
    start: int  # in the question
    end: int
    file: str  # its text, as a file would hold it


def pastes_in(question: str) -> Iterator[Paste]:
    lines = question.split("\n")
    place = offset = 0
    while place < len(lines):
        length, separator = _block(lines, place)
        block = lines[place : place + max(length, 1)]
        size = len("\n".join(block))
        if length:
            lead = found.end() if (found := _LEAD.match(block[0])) else 0
            end = offset + size - len(_tail(block, separator))
            yield Paste(offset + lead, end, question[offset + lead : end] + "\n")
        place, offset = place + len(block), offset + size + 1


def lone_table(text: str) -> str | None:
    """The table, if that is all there is."""
    paste = next(pastes_in(text), None)
    is_all = paste and not (text[: paste.start] + text[paste.end :]).strip("` \t\r\n")
    return paste.file if paste and is_all else None


def take_tables(question: str, load: Callable[[str], str | None]) -> tuple[str, str]:
    """The question as the model gets it, and its own words without any cells.

    `load` gives a table's name. A table that gets none stays as text.
    """
    shown, words, done = "", "", 0
    for paste in pastes_in(question):
        if name := load(paste.file):
            before, table = question[done : paste.start], question[paste.start : paste.end]
            shown += before + (table if table.count("\n") < SHOWN_LINES else f"(the table {name})")
            words += before
            done = paste.end
    return (shown + question[done:]).strip(), (words + question[done:]).strip()


def _block(lines: list[str], start: int) -> tuple[int, str]:
    """How many lines the table that starts here has, if one does, and what parts its cells."""
    for separator, measure in _SHAPES:
        if (length := measure(lines, start, separator)) > 2:
            return length, separator
    return 0, ""


def _run(lines: list[str], start: int, fits: Callable[[int], object], separator: str) -> int:
    """How many lines in a row fit. Empty lines end them, unless more such figures follow."""
    last = start - 1
    for place in range(start, len(lines)):
        line = lines[place]
        if place > start and not line.strip():
            continue
        if not fits(place):
            break
        if place > last + 1:
            is_as_wide = line.count(separator) == lines[last].count(separator)
            if not (
                is_as_wide and any(_NUMBER.fullmatch(c.strip()) for c in line.split(separator))
            ):
                break
        last = place
    return last + 1 - start


def _markdown(lines: list[str], start: int, bar: str) -> int:
    if not (start + 1 < len(lines) and _RULE.fullmatch(lines[start + 1])):
        return 0

    def fits(place: int) -> bool:
        starts_another = place > start and any(map(_RULE.fullmatch, lines[place + 1 : place + 2]))
        return bar in lines[place] and not starts_another

    return _run(lines, start, fits, bar)


def _tabbed(lines: list[str], start: int, tab: str) -> int:
    """As a spreadsheet copies cells. Text that is only indented by tabs is no table."""
    if _ITEM.fullmatch(lines[start]) or not any(tab in s.strip() for s in lines[start : start + 2]):
        return 0
    is_open = False

    def fits(place: int) -> bool:
        nonlocal is_open
        line, was_open = lines[place], is_open
        is_open = bool(_OPEN_CELL.search('"' * was_open + line))
        return was_open or is_open or tab in line

    return _run(lines, start, fits, tab)


def _separated(lines: list[str], start: int, separator: str) -> int:
    """CSV under a row of headings, which prose and lines such as "Rent 1,200" do not have."""
    headings = _cells(lines[start].rstrip(), separator)
    if len(headings) < 2 or not all(map(_HEADING.fullmatch, headings)):
        return 0

    def fits(place: int) -> bool:
        return separator in lines[place] and not _SENTENCE.search(lines[place])

    length = _run(lines, start, fits, separator)
    rows = (_cells(line, separator) for line in lines[start : start + length])
    return length if 2 * sum(len(row) == len(headings) for row in rows) > length + 1 else 0


_SHAPES = (("|", _markdown), ("\t", _tabbed), (",", _separated), (";", _separated))


def _cells(line: str, separator: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=separator), [])
    except csv.Error:  # a cell of enormous length
        return []


def _tail(lines: list[str], separator: str) -> str:
    """Words typed straight after the last cell, where the cells above it hold only figures."""
    above = [line.rpartition(separator)[2].strip(" -:\r") for line in lines[1:-1]]
    last = lines[-1].rpartition(separator)[2]
    if separator == "|" and not any(above):  # after the closing bar
        return last
    asked = re.search(r"(?<=\S) +[^\W\d].*\?\s*$", last)
    return asked[0] if asked and all(map(_NUMBER.fullmatch, filter(None, above))) else ""
