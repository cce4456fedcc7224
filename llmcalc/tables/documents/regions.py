"""Finds the lines of a page that make up tables, and the columns that they share."""

import re
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import median

from llmcalc.tables.columns.date_patterns import is_period
from llmcalc.tables.columns.profile import is_missing
from llmcalc.tables.documents.lines import Span, TextLine, is_number

_NOTE = re.compile(r"(sources?|notes?|quelle) ?:", re.I)
_CAPTION = re.compile(
    r"(table|tab\.|tabelle|tableau|tabla|tabella|figure|fig\.|exhibit|chart) ?[:A-Z]?[-. ]?[\dIVX]"
    rf"|{_NOTE.pattern}",
    re.I,
)
_TWO_YEARS = re.compile(r"((?:19|20)\d\d) ((?:19|20)\d\d)")
_LIST_MARK = re.compile(r"\(?\d{1,2}(\.\d+)*[.)]?")
_MOST_HEADING_LINES = 9
_MOST_LINES_BETWEEN = 12


@dataclass
class TableRegion:
    body: list[TextLine]
    headings: list[TextLine] = field(default_factory=list)
    columns: list[Span] = field(default_factory=list)


def find_regions(lines: list[TextLine]) -> list[TableRegion]:
    regions: list[TableRegion] = []
    free = start = 0  # `free` is the first line that no table has taken
    while start < len(lines):
        if not is_record(lines[start]):
            start += 1
            continue
        end = _last_record(lines, start) + 1
        region = TableRegion(lines[start:end])
        region.columns = columns_of([line for line in region.body if is_record(line)])
        _take_headings(region, lines[free:start])
        if _is_table(region):
            below = _wrapped_below(region, lines[end:])
            region.body += below
            regions.append(region)
            free = end = end + len(below)
        start = end
    return regions


def is_record(line: TextLine) -> bool:
    """Whether a line has a number that stands alone in its cell, and is not a list's or a year."""
    if not line.numbers or len(line.phrases) < 2 or _CAPTION.match(line.text):
        return False
    values = [phrase for phrase in line.numbers if phrase is not line.phrases[0]]
    if not values:
        return not _LIST_MARK.fullmatch(line.phrases[0].text) and not _is_prose(line.phrases[1])
    if len(line.phrases) == 2 and (pair := _TWO_YEARS.fullmatch(line.text)):
        return abs(int(pair[1]) - int(pair[2])) != 1  # headings, with none over the labels
    years = [int(phrase.text[:4]) for phrase in values if re.match(r"(19|20)\d\d\b", phrase.text)]
    is_series = len(years) == len(values) > 1 and max(years) - min(years) < 70
    return not (is_series and all(is_period(phrase.text) for phrase in values))


def is_like(line: TextLine, record: TextLine) -> bool:
    """Whether a line has the same kinds of cell as a record, in the same places."""
    return len(line.phrases) == len(record.phrases) and all(
        ours.overlap(theirs) > 0 and is_number(ours.text) == is_number(theirs.text)
        for ours, theirs in zip(line.phrases, record.phrases, strict=True)
    )


def is_caption(line: TextLine) -> bool:
    """Whether a line announces a new table."""
    return bool(_CAPTION.match(line.text)) and not re.search(r"(?i)\bcont(inued|'?d|\.)", line.text)


def columns_of(lines: list[TextLine]) -> list[Span]:
    """The fullest lines lay out the columns, so a phrase that spans two does not join them."""
    columns: list[Span] = []
    for line in sorted(lines, key=lambda line: -len(line.phrases)):
        for phrase in line.phrases:
            met = [column for column in columns if column.overlap(phrase) > 0]
            if not met:
                columns.append(Span(phrase.left, phrase.right))
            elif len(met) == 1:
                met[0].left = min(met[0].left, phrase.left)
                met[0].right = max(met[0].right, phrase.right)
    return sorted(columns, key=lambda column: column.left)


def place_of(phrase: Span, columns: list[Span]) -> int:
    """A number belongs to the column that it overlaps most, and text to the first it reaches."""
    if not is_number(phrase.text):
        for place, column in enumerate(columns):
            if column.overlap(phrase) > 0:
                return place
    return max(range(len(columns)), key=lambda place: columns[place].overlap(phrase))


def _is_prose(phrase: Span) -> bool:
    return phrase.text.count(" ") > 7


def _last_record(lines: list[TextLine], start: int) -> int:
    last = start
    values = _values(lines[start], [])
    steps: list[float] = []
    between: list[TextLine] = []
    for place in range(start + 1, len(lines)):
        line = lines[place]
        step = line.middle - lines[place - 1].middle
        is_far = step > max(3.3 * line.height, 1.8 * max(steps[-20:], default=0))
        is_title = _CAPTION.match(line.text) and not _NOTE.match(line.text)
        if (is_far and step > 6 * line.height) or is_title:
            break
        is_aligned = [any(p.overlap(column) > 0 for column in values) for p in line.numbers]
        if is_record(line) or (any(is_aligned) and len(line.phrases) == 1):
            if is_far and not all(is_aligned[1:] or is_aligned):
                break
            has_note = any(_NOTE.match(other.text) for other in between)  # it may be a row's own
            if has_note and not is_like(line, lines[last]):
                break
            shared = [column for column in values if _covered(column, line.numbers)]
            if _has_headings(between, shared if line.walls else values) or (
                between and not any(is_aligned)
            ):
                break
            last, values, between = place, _values(line, values), []
            steps.append(step)
        else:
            between.append(line)
            is_across = any(_is_prose(p) and _covered(p, values[-1:]) for p in line.phrases)
            if (is_across and _covered(line.extent, values) > 0) or is_far:
                break
            if len(between) > _MOST_LINES_BETWEEN:
                break
    return last


def _values(line: TextLine, known: list[Span]) -> list[Span]:
    """Where the numbers of a table stand, apart from any that label its rows."""
    numbers = [p for p in line.numbers if p is not line.phrases[0]] or line.numbers
    new = [p for p in numbers if not any(p.overlap(column) > 0 for column in known)]
    return sorted(known + new, key=lambda column: column.left)


def _covered(phrase: Span, columns: list[Span]) -> int:
    return sum(phrase.overlap(column) > 0 for column in columns)


def _has_headings(lines: list[TextLine], values: list[Span]) -> bool:
    """Whether lines between two records put words over most columns of numbers."""
    words = [
        phrase
        for line in lines
        for phrase in line.phrases
        if not is_missing(phrase.text) and (len(line.phrases) > 1 or len(values) == 1)
        if not is_number(phrase.text) or is_period(phrase.text)
        if phrase.text[0].isalpha() or is_period(phrase.text)
    ]
    return 2 * sum(_covered(column, words) > 0 for column in values) > len(values)


def _take_headings(region: TableRegion, above: list[TextLine]) -> None:
    """Lines of the first column alone, between the headings and the first record, are body."""
    columns, below = region.columns, region.body[0]
    labels: list[TextLine] = []
    for line in reversed(above[-_MOST_HEADING_LINES - 3 :]):
        most = 2.2 if region.headings else 4.2
        if below.middle - line.middle > most * max(line.height, below.height):
            break
        if _CAPTION.match(line.text) or is_record(line):
            break
        first = line.phrases[0]
        is_lone = len(line.phrases) == 1
        if region.headings and is_lone and line.height > 1.25 * region.headings[-1].height:
            break
        starts_left = first.left < columns[0].right and not _holds_numbers(region, columns[0])
        if is_lone and (_is_prose(first) or starts_left) and _covered(first, columns[-1:]):
            break
        if region.headings and is_lone and _is_top(region.headings[0], region, first):
            break
        is_loose = below.middle - line.middle > 1.6 * below.height
        if region.headings and is_lone and starts_left and is_loose:
            break  # a title, or the page's own header
        is_label = _covered(line.extent, columns[-1:]) == 0 and is_lone
        is_label = is_label and not any(
            first.overlap(c) > 0 and _holds_numbers(region, c) for c in columns[1:]
        )
        if is_label and not region.headings:
            labels.insert(0, line)
        else:
            region.headings.insert(0, line)
        below = line
    if region.headings:
        region.body[:0] = labels
    else:  # only a wrapped label stands closer to the first record than records do to each other
        first_record = region.body[0]
        near = 0.9 * first_record.height
        region.body[:0] = [line for line in labels if first_record.middle - line.middle < near]


def _is_top(line: TextLine, region: TableRegion, title: Span) -> bool:
    """Whether a lone phrase above this line of headings is a title, outside the table."""
    columns = region.columns
    if line.is_ruled_off(columns[0]) and line.is_ruled_off(columns[-1]):
        return True
    return title.left < columns[0].right and _covered(title, columns[1:]) > 0


def _holds_numbers(region: TableRegion, column: Span) -> bool:
    return any(p.overlap(column) > 0 for line in region.body[:5] for p in line.numbers)


def _is_table(region: TableRegion) -> bool:
    records = [line for line in region.body if is_record(line)]
    has_headings = any(len(line.phrases) > 1 for line in region.headings)
    return len(region.columns) > 1 and (len(records) > 1 or has_headings)


def _wrapped_below(region: TableRegion, below: list[TextLine]) -> list[TextLine]:
    """The lines after the last record that finish its cells, or are rows without numbers."""
    body, columns = region.body, region.columns
    steps = [b.middle - a.middle for a, b in pairwise(body)]
    step = median(steps) if steps else body[0].height
    has_wraps = not all(map(is_record, body))
    is_ruled = len(body) > 1 and body[-1].is_ruled_off(columns[-1])
    taken: list[TextLine] = []
    for line in below[:_MOST_LINES_BETWEEN]:
        gap = line.middle - (taken or body)[-1].middle
        if _CAPTION.match(line.text) or any(_covered(p, columns) != 1 for p in line.phrases):
            break
        is_row = len(line.phrases) == len(columns) and is_missing(line.phrases[-1].text)
        if is_row and gap < 1.5 * step:
            taken.append(line)
            continue
        if line.is_ruled_off(line.phrases[0]) or gap > 1.4 * line.height or is_record(line):
            break
        is_wrap = has_wraps or is_ruled or len(body) == 1 or gap < 0.85 * step
        if not (is_wrap or line.text[0].islower()):
            break
        taken.append(line)
    return taken
