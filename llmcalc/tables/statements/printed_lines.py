"""Sorts a document's lines into a statement's parts: its headings, dates and columns of amounts."""

import re
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property

from llmcalc.core.currencies import COMMON_CODES
from llmcalc.tables.columns.heading_words import says
from llmcalc.tables.documents.lines import Span, TextLine, is_number
from llmcalc.tables.documents.regions import columns_of
from llmcalc.tables.statements.days import WrittenDay, day_at
from llmcalc.tables.statements.wording import DAY, DESCRIPTION, ColumnRole, role_of

_CENTS = re.compile(r"\d?[.,]\d\d(?![\d.,%]| %)")
_SIDE = re.compile(r"[-+DCSH]|(?i:cr|dr|od)\.?")
_LAST_WORD = re.compile(r" (\S*\d[.,]\d\d\S?(?: (?:CR|DR))?)$")
_TIME = re.compile(r",? \d\d?:\d\d(:\d\d)?( ?[AP]M)?", re.I)


@dataclass
class SplitLine:
    line: TextLine
    days: list[tuple[Span, WrittenDay]]  # those that it starts with
    rest: list[Span]

    @property
    def text(self) -> str:
        return " ".join(phrase.text for phrase in self.rest)


@dataclass
class Stretch:
    """The lines under one row of headings, or all the lines of a document that has none."""

    headings: list[Span] = field(default_factory=list)
    lines: list[SplitLine] = field(default_factory=list)
    title: str = ""  # the line above the headings

    @property
    def roles(self) -> list[ColumnRole]:
        return [role for heading in self.headings if (role := money_role(heading.text))]

    @cached_property
    def dates(self) -> list[Span]:
        return [heading for heading in self.headings if says(heading.text, DAY)]

    def heading_over(self, column: Span) -> Span | None:
        heading = max(self.headings, key=column.overlap, default=None)
        return heading if heading and heading.overlap(column) > -12 else None


def money_role(heading: str) -> ColumnRole | None:
    return None if says(heading, "date|datum|fecha|number|no|type|ref\\w*") else role_of(heading)


def has_cents(text: str) -> bool:
    return bool(_CENTS.search(text)) and is_number(text)


def stretches_of(lines: list[TextLine]) -> list[Stretch]:
    stretches = [Stretch()]
    place = 0
    while place < len(lines):
        line = lines[place]
        first, end = _heading_lines(lines, place)
        if end > first:
            del stretches[-1].lines[len(stretches[-1].lines) - (place - first) :]
            above = lines[first - 1] if first else None
            is_title = above and len(above.phrases) == 1 and above.page == line.page
            title = above.text if above and is_title else ""
            stretches.append(Stretch(_headings(lines[first:end]), [], title))
        else:
            stretches[-1].lines.append(_split(line, stretches[-1].dates))
        place = max(end, place + 1)
    return stretches


def amount_columns(stretch: Stretch) -> list[Span]:
    """Where the amounts of dated lines stand, each with its heading as its text."""
    dated = [line for line in stretch.lines if line.days]
    money = [heading for heading in stretch.headings if money_role(heading.text)]
    columns: list[Span] = []
    for line in stretch.lines if money else dated:
        for phrase in line.rest:
            is_headed = line.days and any(phrase.overlap(heading) > 0 for heading in money)
            if (has_cents(phrase.text) or (is_headed and is_number(phrase.text))) and (
                line.days or any(phrase.overlap(heading) > 0 for heading in money)
            ):
                _add(columns, phrase)
    texts = [phrase for line in dated for phrase in line.rest if not is_number(phrase.text)]
    kept = []
    for column in sorted(columns, key=lambda column: column.left):
        heading = stretch.heading_over(column)
        column.text = heading.text if heading else ""
        is_among_text = 3 * sum(p.overlap(column) > 0 and len(p.text) > 3 for p in texts) > len(
            dated
        )
        if not is_among_text or (heading in money and heading.overlap(column) > 0):
            kept.append(column)
    _name_by_order(kept, money)
    return kept


def free_glued_amounts(lines: list[SplitLine], columns: list[Span]) -> None:
    """A long description may run up to its amount, and make one phrase with it."""
    for line in lines:
        for place, phrase in reversed([*enumerate(line.rest)]):
            column = next((c for c in columns if abs(c.right - phrase.right) < 2), None)
            if column and not is_number(phrase.text) and (last := _LAST_WORD.search(phrase.text)):
                line.rest[place : place + 1] = [
                    Span(phrase.left, column.left - 1, phrase.text[: last.start()]),
                    Span(column.left, phrase.right, last[1]),
                ]


def _add(columns: list[Span], phrase: Span) -> None:
    met = [column for column in columns if column.overlap(phrase) > 0]
    if not met:
        columns.append(Span(phrase.left, phrase.right))
    elif len(met) == 1:
        met[0].left, met[0].right = min(met[0].left, phrase.left), max(met[0].right, phrase.right)


def _name_by_order(columns: list[Span], money: list[Span]) -> None:
    """Headings set flush left do not reach amounts set flush right, and lie nearer the next."""
    if all(any(heading.overlap(column) > 0 for heading in money) for column in columns):
        return
    for column in columns:
        before = [heading for heading in money if heading.left < column.right]
        is_named = column.text and not money_role(column.text)
        if before and not is_named and column.left - before[-1].right < 70:
            column.text = before[-1].text


def _is_wordy(line: TextLine) -> bool:
    return not line.numbers and all(len(phrase.text) < 45 for phrase in line.phrases)


def _heading_lines(lines: list[TextLine], place: int) -> tuple[int, int]:
    """The lines of a row of headings that names a date in this line. Empty if there is none."""
    line = lines[place]
    if len(line.phrases) < 2 or not _is_wordy(line) or day_at(line.text):
        return place, place
    # A heading of two lines is centred on those of one.
    below = lines[place + 1 : place + 2]
    half_below = [a for a in below if 0 < a.middle - line.middle < 0.7 * a.height]
    first_ones = [phrase.text for one in (line, *half_below) for phrase in one.phrases[:3]]
    names_day = any(says(text, DAY) and not re.search(r"\d", text) for text in first_ones)
    # Or each day is a title over its rows.
    if not names_day and not (
        says(line.phrases[0].text, DESCRIPTION) and _has_day_title(lines[place : place + 30])
    ):
        return place, place

    def goes_with(other: int, near: int) -> bool:
        if not 0 <= other < len(lines) or lines[other].page != line.page or line.page is None:
            return False
        one = lines[other]
        is_close = abs(one.middle - lines[near].middle) < 1.35 * line.height
        is_ruled = bool(lines[max(other, near)].rules_above)
        names_money = any(money_role(p.text) or len(p.text) < 6 for p in one.phrases[-2:])
        is_title = len(one.phrases) == 1 and one.phrases[0].left < line.phrases[1].right
        is_title = is_title and abs(one.middle - line.middle) > 0.7 * line.height
        is_plain = _is_wordy(one) and not re.search(r"\d", one.text)
        return (
            is_close
            and is_plain
            and (names_money or len(one.phrases) > 1)
            and not is_title
            and not is_ruled
        )

    first, end = place - goes_with(place - 1, place), place + 1
    while end < place + 3 and goes_with(end, end - 1):
        end += 1
    is_headed = any(money_role(heading.text) for heading in _headings(lines[first:end]))
    return (
        (first, end)
        if is_headed and not any(":" in p.text for p in line.phrases)
        else (place, place)
    )


def _has_day_title(lines: list[TextLine]) -> bool:
    days = ((line, day_at(line.text)) for line in lines)
    return sum(bool(day and day.text == line.text) for line, day in days) > 1


def _headings(lines: list[TextLine]) -> list[Span]:
    columns = columns_of(lines)
    for column in columns:
        words = (p.text for line in lines for p in line.phrases if p.overlap(column) > 0)
        column.text = " ".join(words)
    return columns


def _split(line: TextLine, dates: list[Span]) -> SplitLine:
    """`dates` are the headings of the columns of dates."""
    split = SplitLine(line, [], [])
    for place, phrase in enumerate(line.phrases):
        is_headed = not split.days and any(phrase.overlap(heading) > 0 for heading in dates)
        if is_headed and split.rest and (day := day_at(phrase.text)) and day.text == phrase.text:
            split.days.append((phrase, day))
            continue
        # A row may start with its number or a cheque's, and then have one date or two.
        while place < 3 and len(split.days) < 2 and len(split.rest) < 2 - len(split.days):
            day = day_at(phrase.text)
            if not day or (split.rest and (len(split.rest[0].text) > 16 or has_cents(phrase.text))):
                break
            if has_cents(phrase.text) and (split.days or place == len(line.phrases) - 1):
                break  # 12.05 is an amount here
            time = _TIME.match(phrase.text, len(day.text))
            length = time.end() if time else len(day.text)
            edge = phrase.left + (phrase.right - phrase.left) * length / len(phrase.text)
            split.days.append((Span(phrase.left, edge), day))
            phrase = Span(edge + 2, phrase.right, phrase.text[length:].strip())
        before = split.rest[-1] if split.rest else None
        is_mark = _SIDE.fullmatch(phrase.text) or phrase.text in (*COMMON_CODES, "€")
        if before and is_mark and has_cents(before.text):
            is_near = phrase.left - before.right < 2.5 * line.height
            if phrase.text not in "-+" or is_near:
                marked = before.text + ("" if phrase.text in "-+" else " ") + phrase.text
                if is_number(marked):
                    split.rest[-1] = Span(before.left, before.right, marked)
                    continue
        if phrase.text:
            split.rest.append(phrase)
    return split


def usual_mark(stretches: list[Stretch]) -> str:
    """The decimal mark of the document's amounts, if they have cents."""
    phrases = (p for stretch in stretches for line in stretch.lines if line.days for p in line.rest)
    marks = Counter(m[0][-3] for p in phrases if is_number(p.text) and (m := _CENTS.search(p.text)))
    return max(marks, key=marks.__getitem__, default="")
