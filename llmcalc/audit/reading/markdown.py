"""Reads Markdown and plain text. A table has its cells parted by bars, tabs or wide gaps."""

import re
from collections.abc import Iterator
from itertools import takewhile

from llmcalc.audit.blocks import Block, Piece, TableBlock, TextBlock
from llmcalc.core.markdown import HEADING, spans

_FENCE = re.compile(r" *(?:```|~~~)")
_RULE = re.compile(r"(?=.*[-=_─━═*]{2}|.*\|.*-)[-=_─━═*+|: \t┼├┤┬┴┌┐└┘│]+")
_UNDERLINE = re.compile(r"={3,}|-{3,}")
_ITEM = re.compile(r"\s*(?:[-*+•◦▪] +|(?=\d{1,2}[.)] ))")
_ENTRY = re.compile(r"[^:.]{1,50}: *\W{0,4}\d[^ ]*(?: \w+)?\**")  # "Rent: $1,200"
_BOLD_LINE = re.compile(r"\*\*[^*$£€%.]{1,60}\*\*:?")  # a chatbot's heading
_BAR = re.compile(r"(?<!\\)[|│]")
_ALIGNED = re.compile(r"\S+(?: \S+)*")
_LEADER = re.compile(r"\.{4,}|(?: \.){3,}")
_LONE_SIGN = re.compile(r"(?<!\S)([$£€¥]) +(?=[\d(—–-])")
_NUMBER_CELL = re.compile(r"[^\w]{0,3}(?:[A-Z]{3} ?)?\d[\d,.' ]*[^\d]{0,5}")
_MARKUP = (
    (re.compile(r"!?\[([^\]^][^\]]*)\]\([^)]*\)"), r"\1"),
    (re.compile(r"<br ?/?>"), " "),
    (re.compile(r"<sup>.*?</sup>|</?(?:b|i|em|strong|span|u)\b[^>]*>|~~.*?~~"), ""),
    (re.compile(r"(?<![\w*])__(\S.*?)__(?!\w)"), r"**\1**"),
    (re.compile(r"(?<![\w*)])([*_])([^\s*_](?:[^*_]*[^\s*_])?)\1(?![\w*(])"), r"\2"),
    (re.compile(r"\\([$%|*_#.()-])"), r"\1"),
    (re.compile(r"&nbsp;"), " "),
    (re.compile(r"&amp;"), "&"),
)
_HAS_MARKUP = re.compile(r"[\[<*_\\&~`]")
_COMMENT = re.compile(r"<!--.*?-->|\A---\n(?:\w+:.*?\n)+?---\n", re.DOTALL)


def markdown_blocks(text: str) -> Iterator[Block]:
    text = re.sub(r"\r\n?", "\n", text)
    text = _COMMENT.sub(lambda hidden: "\n" * hidden[0].count("\n"), text)
    lines = [re.sub(r"^(?:> ?)+", "", line).rstrip(" ") for line in text.split("\n")]
    at, in_code = 0, False
    while at < len(lines):
        line, size = lines[at], 1
        if _FENCE.match(line):
            in_code = not in_code
        elif not line.strip() or _RULE.fullmatch(line):
            pass
        elif found := _parted_table(lines, at) or _aligned_table(lines, at):
            table, size = found
            yield table
        elif in_code:
            yield TextBlock(Piece(line, at + 1), "code")
        elif heading := HEADING.fullmatch(line):
            yield TextBlock(_piece([heading["text"]], at), "heading", line.index(" "))
        elif at + 1 < len(lines) and _UNDERLINE.fullmatch(lines[at + 1]) and len(line) < 80:
            yield TextBlock(_piece([line], at), "heading", 1 if "=" in lines[at + 1] else 2)
        elif _BOLD_LINE.fullmatch(line) and not _ENTRY.fullmatch(line):
            yield TextBlock(_piece([line], at), "heading", 6)
        else:
            size += sum(1 for _ in takewhile(lambda n: _goes_on(lines, n), _after(lines, at)))
            item = _ITEM.match(line)
            first = line[item.end() :] if item else line
            yield TextBlock(
                _piece([first, *lines[at + 1 : at + size]], at), "item" if item else "text"
            )
        at += size


def _after(lines: list[str], at: int) -> range:
    return range(at + 1, len(lines))


def _goes_on(lines: list[str], at: int) -> bool:
    """Whether the line belongs to the paragraph above it."""
    line = lines[at]
    if not line.strip() or _ENTRY.fullmatch(line) or _ENTRY.fullmatch(lines[at - 1]):
        return False
    if _ITEM.match(line) or _FENCE.match(line) or HEADING.fullmatch(line):
        return False
    return not (_RULE.fullmatch(line) or _parted_table(lines, at) or _aligned_table(lines, at))


def _piece(lines: list[str], at: int) -> Piece:
    text, breaks, bold = "", [], []
    for line in lines:
        if text:
            text += " "
            breaks.append(len(text))
        line = " ".join(line.split())
        if not _HAS_MARKUP.search(line):
            text += line
            continue
        for pattern, plain in _MARKUP:
            line = pattern.sub(plain, line)
        for span in spans(line):
            words = re.sub(r"(?<!\d)\*\*|\*\*(?!\d)", "", span.text)  # a pair may span two lines
            if span.is_bold:
                bold.append((len(text), len(text) + len(words)))
            text += words
    return Piece(text, at + 1, None, tuple(breaks), tuple(bold))


def _parted_table(lines: list[str], start: int) -> tuple[TableBlock, int] | None:
    """A table with bars or tabs, and how many lines it takes."""
    mark = _BAR if _BAR.search(lines[start]) else re.compile("\t")
    if not mark.search(lines[start].strip()):
        return None
    rows, at = [], start
    while at < len(lines) and (mark.search(lines[at]) or _RULE.fullmatch(lines[at])):
        if not _RULE.fullmatch(lines[at]):
            line = lines[at].strip(" ")
            cells = mark.split(line)
            if mark is _BAR:
                cells = cells[bool(mark.match(line)) : None if cells[-1] else -1]
            rows.append([_piece([cell], at) for cell in cells])
        at += 1
    return (TableBlock.padded(rows), at - start) if len(rows) > 1 else None


def _aligned_table(lines: list[str], start: int) -> tuple[TableBlock, int] | None:
    """A table that is laid out with spaces. Its columns are where its numbers' cells overlap."""
    if len(_cells(lines[start])) < 2:
        return None
    found: dict[int, list[re.Match[str]]] = {}
    end = start
    for at in range(start, len(lines)):
        cells = _cells(lines[at])
        is_row = len(cells) > 1 and (at < start + 3 or any(map(_is_number, cells)))
        if at > end + 2 or (not is_row and len(lines[at].split()) > 6) or _FENCE.match(lines[at]):
            break
        if not lines[at - 1].strip() and at > start and is_row and not _is_body(cells):
            break  # the headings of the next table
        if cells and not _RULE.fullmatch(lines[at]):
            found[at] = cells
            end = at + 1 if is_row else end
    body = [cells for at, cells in found.items() if at < end and _is_body(cells)]
    if len(body) < 2:
        return None
    columns: list[list[int]] = []
    for left, right in sorted(cell.span() for cells in body for cell in cells):
        if columns and left < columns[-1][1]:
            columns[-1][1] = max(columns[-1][1], right)
        else:
            columns.append([left, right])
    # Gaps that do not line up still part the cells, if each row has as many.
    counts = {len(cells) for cells in body}
    width = counts.pop() if len(counts) == 1 else len(columns)
    rows = [_row(cells, columns, width, at) for at, cells in found.items() if at < end]
    return TableBlock(rows), end - start


def _row(cells: list[re.Match[str]], columns: list[list[int]], width: int, at: int) -> list[Piece]:
    texts = [""] * width
    for place, cell in enumerate(cells):
        if len(cells) != width and len(columns) == width:
            overlaps = [min(right, cell.end()) - max(left, cell.start()) for left, right in columns]
            place = overlaps.index(max(overlaps)) if cell.start() > columns[0][0] else 0
        elif len(cells) > 1:
            place = max(place + width - len(cells), 0)
        texts[place] += f" {cell[0]}"
    return [_piece([text], at) for text in texts]


def _cells(line: str) -> list[re.Match[str]]:
    if "  " not in line and ".." not in line and ". ." not in line:
        return list(_ALIGNED.finditer(line))
    line = _LEADER.sub(lambda dots: " " * len(dots[0]), line)
    line = _LONE_SIGN.sub(lambda sign: sign[1].rjust(len(sign[0])), line)
    return list(_ALIGNED.finditer(line))


def _is_number(cell: re.Match[str]) -> bool:
    return bool(_NUMBER_CELL.fullmatch(cell[0]))


def _is_body(cells: list[re.Match[str]]) -> bool:
    return any(_is_number(c) and not re.fullmatch(r"(?:19|20)\d\d", c[0]) for c in cells[1:])
