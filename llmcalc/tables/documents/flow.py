"""Puts a PDF's lines in reading order, as paragraphs and tables."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from statistics import median

from llmcalc.tables.documents.blocks import Block, Paragraph
from llmcalc.tables.documents.lines import Span, TextLine
from llmcalc.tables.documents.page_tables import PageTable, table_of
from llmcalc.tables.documents.regions import find_regions, is_caption, is_record

_PROSE_LINES = 5  # on each side, to show that a page is set in two columns


def blocks_of(pages: list[list[TextLine]]) -> list[Block]:
    blocks: list[Block] = []
    earlier: list[PageTable] = []  # those of the page before
    usual_height = median([line.height for lines in pages for line in lines] or [0])
    for page in pages:
        tables: list[PageTable] = []
        for lines in (part for column in _text_columns(page) for part in _boxes(column)):
            done = 0
            for region in find_regions(lines):
                start = lines.index((region.headings or region.body)[0], done)
                blocks += _paragraphs(lines[done:start], usual_height)
                is_captioned = any(map(is_caption, lines[done:start]))
                above = (tables or earlier)[-1:]
                for table_above in above:
                    table_above.look_through(lines[done:start])
                done = start + len(region.headings) + len(region.body)
                # A letterhead or a footer may pass for a table between the two parts.
                candidates = [] if is_captioned else earlier[::-1]
                if not region.headings:
                    candidates = [] if tables else candidates[:2]
                table = next((one for one in candidates if one.go_on_with(region)), None)
                if table:
                    earlier = []
                else:
                    if above and not (is_captioned or region.headings):
                        above[0].note_strays(region.body)
                    table = table_of(region)
                    blocks.append(table.table)
                tables.append(table)
            blocks += _paragraphs(lines[done:], usual_height)
            for table_above in (tables or earlier)[-1:]:
                table_above.look_through(lines[done:])
        earlier = tables
    return blocks


def _text_columns(lines: list[TextLine]) -> Iterator[list[TextLine]]:
    """The page in parts. Where it is set in two columns, the left one comes before the right."""
    prose = [p for line in lines for p in line.phrases if p.text.count(" ") > 4]
    edges = Counter(round(phrase.left / 3) * 3 for phrase in prose)
    gutter = next(
        (
            Span(edge - 5, edge - 4)
            for edge, count in edges.most_common(4)
            if count >= _PROSE_LINES
            and sum(edge - 50 < phrase.right < edge for phrase in prose) >= _PROSE_LINES
        ),
        None,
    )
    if gutter is None:
        yield lines
        return
    across: list[TextLine] = []
    for is_split, run in groupby(lines, lambda a: all(p.overlap(gutter) < 0 for p in a.phrases)):
        band = list(run)
        sides = [_side(band, gutter, is_left=True), _side(band, gutter, is_left=False)]
        wordy = [sum(len(a.phrases) == 1 and a.text.count(" ") > 4 for a in side) for side in sides]
        if is_split and min(wordy) >= 2 and max(wordy) >= _PROSE_LINES:
            yield across
            yield from sides
            across = []
        else:
            across += band
    yield across


def _boxes(lines: list[TextLine]) -> Iterator[list[TextLine]]:
    """These lines in parts, so that a ruled table is apart from what stands beside it."""
    plain: list[TextLine] = []
    for is_walled, run in groupby(lines, lambda line: len(line.walls) > 1):
        band = list(run)
        gutter = _gap_beside_box(band) if is_walled else None
        if gutter is None:
            plain += band
            continue
        yield plain
        plain = []
        yield from _boxes(_side(band, gutter, is_left=True))
        yield from _boxes(_side(band, gutter, is_left=False))
    yield plain


def _gap_beside_box(band: list[TextLine]) -> Span | None:
    """A strip that no text or rule crosses, with a whole table on one side of it."""
    rules = [rule for line in band[1:] for rule in line.rules_above]
    for wall in sorted({wall for line in band for wall in line.walls}):
        for gutter in (Span(wall + 4, wall + 4), Span(wall - 4, wall - 4)):
            if any(rule.start < gutter.left < rule.end for rule in rules):
                continue
            left, right = (_side(band, gutter, is_left=is_left) for is_left in (True, False))
            is_cut = any(p.left < gutter.left < p.right for line in band for p in line.phrases)
            stands_alone = [_stands_alone(side) for side in (left, right)]
            is_one_table = not all(stands_alone) and _share_rows(left, right)
            if left and right and any(stands_alone) and not is_cut and not is_one_table:
                return gutter
    return None


def _stands_alone(lines: list[TextLine]) -> bool:
    labelled = [line for line in lines if is_record(line) and line.text[0].isalpha()]
    return len(labelled) > max(len(lines) // 3, 1)


def _share_rows(left: list[TextLine], right: list[TextLine]) -> bool:
    ours, theirs = ({line.number for line in side if line.numbers} for side in (left, right))
    if not ours or not theirs:  # labels may stand outside the rules
        ours, theirs = ({line.number for line in side} for side in (left, right))
    return len(ours & theirs) > 0.8 * min(len(ours), len(theirs))


def _side(lines: list[TextLine], gutter: Span, *, is_left: bool) -> list[TextLine]:
    halves = (
        replace(
            line,
            phrases=[p for p in line.phrases if (p.left < gutter.left) == is_left],
            walls=[wall for wall in line.walls if (wall < gutter.left) == is_left],
        )
        for line in lines
    )
    return [half for half in halves if half.phrases]


def _paragraphs(lines: list[TextLine], usual_height: float) -> Iterator[Paragraph]:
    start = 0
    for end in range(1, len(lines) + 1):
        if end == len(lines) or _starts_paragraph(lines[end - 1], lines[end]):
            first = lines[start]
            text = " ".join(line.text for line in lines[start:end])
            yield Paragraph(text, first.page, first.number, first.height > 1.15 * usual_height)
            start = end


def _starts_paragraph(above: TextLine, line: TextLine) -> bool:
    if abs(line.height - above.height) > 0.15 * line.height or line.text[0] in "•▪◦":
        return True
    spacing = (line.middle - above.middle) / line.height
    if line.text[0].islower():
        return spacing > 2.4
    # A line ends its paragraph if the next word would have fitted on it.
    word = len(line.text.partition(" ")[0]) + 3
    is_short = line.extent.right - above.extent.right > 0.5 * line.height * word
    return is_short or spacing > (1.45 if above.text.endswith((".", ":")) else 1.7)
