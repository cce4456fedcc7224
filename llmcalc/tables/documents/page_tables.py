"""Makes rows of a region's lines, and joins a table that runs over several pages."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise, takewhile
from statistics import median

from llmcalc.tables.columns.profile import is_missing
from llmcalc.tables.documents.blocks import PrintedTable
from llmcalc.tables.documents.lines import Span, TextLine, is_number
from llmcalc.tables.documents.regions import (
    TableRegion,
    columns_of,
    is_caption,
    is_like,
    is_record,
    place_of,
)
from llmcalc.tables.statements.wording import may_be_total

_OPEN_ENDS = (",", "-", "/", "&", " and", " of", " or", " the", " in", " for", " to", " with")


@dataclass
class PageTable:
    table: PrintedTable
    columns: list[Span]
    last: TextLine  # its last record

    def go_on_with(self, region: TableRegion) -> bool:
        """Add the first table of the next page, if it is the rest of this one."""
        rest = table_of(region)
        ours, theirs = self.table.rows[0], rest.table.rows[0]
        if region.headings and _are_same_headings(ours, theirs):
            self.table.rows[0] = [min(pair, key=len) for pair in zip(ours, theirs, strict=True)]
            columns = rest.columns
        elif any(len(line.phrases) > 1 for line in region.headings) or not self._fits(region):
            return False
        else:
            columns = self.columns
        _add_rows(self.table, region.body, columns)
        self.last = rest.last
        return True

    def look_through(self, lines: list[TextLine]) -> None:
        """Lines that follow it in no table. A lone row may have spilled onto the next page."""
        for line in takewhile(lambda line: not is_caption(line), lines):
            if line.page != self.last.page and len(line.phrases) > 2 and self._suits(line):
                _add_rows(self.table, [line], self.columns)
                self.last = line
            else:
                self.note_strays([line])

    def note_strays(self, lines: list[TextLine]) -> None:
        rows = (line.text for line in lines if self._suits(line))
        self.table.strays += [text for text in rows if not may_be_total(text)]

    def _suits(self, line: TextLine) -> bool:
        return is_record(line) and is_like(line, self.last)

    def _fits(self, region: TableRegion) -> bool:
        met = [
            [place for place, ours in enumerate(self.columns) if ours.overlap(theirs) > 0]
            for theirs in region.columns
        ]
        is_one_to_one = all(len(places) == 1 for places in met)
        return is_one_to_one and len({*map(tuple, met)}) == len(met) > len(self.columns) / 2


def _are_same_headings(ours: list[str], theirs: list[str]) -> bool:
    """On one of the pages, a title close above them may have been taken for their top line."""
    if len(ours) != len(theirs):
        return False
    differing = [sorted(p, key=len) for p in zip(ours, theirs, strict=True) if p[0] != p[1]]
    return len(differing) < len(ours) and all(a and b.endswith(a) for a, b in differing)


def table_of(region: TableRegion) -> PageTable:
    columns = _with_headings(region)
    table = PrintedTable([], [], int(bool(region.headings)))
    if region.headings:
        table.rows.append(_headings(region.headings, columns))
        table.places.append((region.headings[0].page, region.headings[0].number))
    _add_rows(table, region.body, columns)
    return PageTable(table, columns, [*filter(is_record, region.body)][-1])


def _add_rows(table: PrintedTable, body: list[TextLine], columns: list[Span]) -> None:
    groups = list(_rows(body, columns))
    rows = [_cells(lines, columns) for lines in groups]
    _spread_merged_labels(rows, [lines[0] for lines in groups], columns)
    table.rows += rows
    table.places += [(lines[0].page, lines[0].number) for lines in groups]


def _spread_merged_labels(rows: list[list[str]], tops: list[TextLine], columns: list[Span]) -> None:
    """Where a rule parts two rows but stops short of their label, it is the label of both."""
    starts = [n for n, top in enumerate(tops) if not n or top.is_ruled_off(columns[0])]
    for start, end in pairwise([*starts, len(rows)]):
        parts = [row[0] for row in rows[start:end] if row[0]]
        is_split = all(top.is_ruled_off(columns[-1]) for top in tops[start + 1 : end])
        is_wrapped = all(part[0].islower() or part[0] == "(" for part in parts[1:])
        if len(starts) > 1 and is_wrapped and (is_split or (len(parts) == 1 and tops[start].walls)):
            for row in rows[start:end]:
                row[0] = " ".join(parts)


def _with_headings(region: TableRegion) -> list[Span]:
    """The columns, with those that only wrapped lines or headings fill."""
    columns = list(region.columns)
    others = [line for line in region.body if not is_record(line)]
    for column in columns_of(others):
        if all(column.overlap(known) <= 0 for known in columns):
            columns.append(column)
    columns.sort(key=lambda column: column.left)
    headings = columns_of(region.headings)
    columns = _without_splits(columns, region.body, headings)
    empty = [heading for heading in headings if _heads_empty_column(heading, columns, region)]
    return sorted(columns + empty, key=lambda column: column.left)


def _heads_empty_column(heading: Span, columns: list[Span], region: TableRegion) -> bool:
    nearest = max(columns, key=heading.overlap)
    if heading.overlap(nearest) > 0:
        return False
    low, high = sorted((heading.centre, nearest.centre))
    for line in region.headings:
        has_both = all(
            any(p.overlap(span) > 0 for p in line.phrases) for span in (heading, nearest)
        )
        is_one_cell = len(line.walls) > 2 and not any(low < wall < high for wall in line.walls)
        if has_both and not is_one_cell and len(line.phrases) >= len(columns):
            return True
    return False


def _without_splits(columns: list[Span], body: list[TextLine], headings: list[Span]) -> list[Span]:
    """Join neighbours that no line fills both of, as when a dash is centred over numbers."""
    cells: list[dict[int, str]] = [{} for _ in columns]
    for line in body:
        for phrase in line.phrases:
            cells[place_of(phrase, columns)][line.number] = phrase.text
    joined, filled = [columns[0]], cells[0]
    for column, own in zip(columns[1:], cells[1:], strict=True):
        both = Span(joined[-1].left, column.right)
        over = sum(heading.overlap(both) > 0 for heading in headings)
        are_labels = not any(map(is_number, [*own.values(), *filled.values()]))
        has_dashes = any(all(map(is_missing, side.values())) for side in (own, filled))
        is_one = over == 1 or (over == 0 and (are_labels or has_dashes))
        if is_one and own.keys().isdisjoint(filled):
            joined[-1], filled = both, filled | own
        else:
            joined.append(column)
            filled = own
    return joined


def _headings(lines: list[TextLine], columns: list[Span]) -> list[str]:
    """One heading for each column. A phrase centred over several columns is part of each."""
    words: list[list[str]] = [[] for _ in columns]
    for index, line in enumerate(lines):
        below = [phrase for later in lines[index + 1 :] for phrase in later.phrases]
        own = [_under(phrase, columns, below) for phrase in line.phrases]
        for phrase, places in zip(line.phrases, own, strict=True):
            others = {place for other in own if other is not places for place in other}
            free = {place_of(p, columns) for p in below} - others - {0}
            for place in _spanned(phrase, places, columns, free):
                words[place].append(phrase.text)
    return [" ".join(parts) for parts in words]


def _under(phrase: Span, columns: list[Span], below: list[Span]) -> list[int]:
    met = [place for place, column in enumerate(columns) if column.overlap(phrase) > 0]
    if len(met) > 1 and sum(phrase.overlap(other) > 0 for other in below) > 1:
        return met
    return [max(range(len(columns)), key=lambda place: columns[place].overlap(phrase))]


def _spanned(phrase: Span, places: list[int], columns: list[Span], free: set[int]) -> range:
    """The columns that a heading is centred over. `free` ones have only lower headings."""

    def off_centre(run: range) -> float:
        return abs((columns[run[0]].left + columns[run[-1]].right) / 2 - phrase.centre)

    best = range(places[0], places[-1] + 1)
    column = columns[places[0]]
    is_flush = min(abs(phrase.left - column.left), abs(phrase.right - column.right)) < 3
    if len(best) == 1 and (is_flush or off_centre(best) < 4):
        return best
    runs = [
        range(first, last + 1)
        for first in range(max(best[0] - 3, 0), best[0] + 1)
        for last in range(best[-1], min(best[-1] + 4, len(columns)))
    ]
    runs = [run for run in runs if run == best or free.issuperset(run)]
    return min(runs, key=lambda run: off_centre(run) + len(run))


def _cells(lines: list[TextLine], columns: list[Span]) -> list[str]:
    words: list[list[str]] = [[] for _ in columns]
    for line in lines:
        for phrase in line.phrases:
            parts = words[place_of(phrase, columns)]
            if parts and is_number(parts[-1]) and phrase.text[0].isdigit():
                parts[-1] += ";"  # 12 above 345 must not pass for 12 345
            parts.append(phrase.text)
    return [" ".join(parts) for parts in words]


def _rows(body: list[TextLine], columns: list[Span]) -> Iterator[list[TextLine]]:
    """The lines of each row: one with its numbers, and those that its cells wrap onto."""
    anchors = [place for place, line in enumerate(body) if _is_anchor(line, columns)]
    if not anchors:
        yield from ([line] for line in body)
        return
    steps = [b.middle - a.middle for a, b in pairwise(body)]
    ruled = [line.is_ruled_off(columns[-1]) for line in body]
    fenced = sum(any(ruled[a + 1 : b + 1]) for a, b in pairwise(anchors))
    is_ruled = fenced >= 0.7 * (len(anchors) - 1) > 0
    plain = [steps[a] for a, b in pairwise(anchors) if b == a + 1]
    pitch = median(plain) if plain else max(steps, default=0)
    starts = {0}
    for above, below in pairwise([-1, *anchors, len(body)]):
        cuts = range(max(above + 1, 1), min(below + 1, len(body)))
        is_inner = above >= 0 and below < len(body)
        found = [cut for cut in cuts if ruled[cut]]
        if not (is_ruled and (found or not is_inner)):
            found += [c for c in cuts if not _goes_on(body[c - 1], body[c], pitch, columns)]
        if is_inner and not found:
            found = [max(reversed(cuts), key=lambda cut: round(steps[cut - 1]))]
        starts.update(found)
    for start, end in pairwise([*sorted(starts), len(body)]):
        yield body[start:end]


def _is_anchor(line: TextLine, columns: list[Span]) -> bool:
    if is_record(line):
        return True
    last = line.phrases[-1]
    return (is_number(last.text) or is_missing(last.text)) and place_of(last, columns) > 0


def _goes_on(above: TextLine, line: TextLine, pitch: float, columns: list[Span]) -> bool:
    """Whether two lines, of which at most one has numbers, belong to one row."""
    step = line.middle - above.middle
    if step < 0.88 * pitch:
        return True
    if step > 1.6 * line.height:
        return False
    is_unfinished = above.phrases[0].text.endswith(_OPEN_ENDS) and not is_missing(above.text)
    starts_further_in = place_of(line.phrases[0], columns) > 0
    return is_unfinished or starts_further_in or line.text[0].islower() or line.text[0] == "("
