"""Line breaking that keeps figures readable.

Rich would crop a long number, or fold it so that it reads as two.
"""

import re

from rich.cells import cell_len
from rich.text import Text

from llmcalc.core.currencies import CURRENCY_SIGNS

CONTINUED = "\\"  # ends a line that breaks inside a word, as in bc

_WORD = re.compile(r"[^ ]+")
# Words best kept on one line: "1 250 000", "1 1/2", "≈ 3.1", and "10 -", whose operator would
# read as a bullet or a sign at the start of the next line.
_PHRASE = re.compile(
    rf"(?:[≈{CURRENCY_SIGNS}] )?"
    r"[^ ]+(?:(?<=\d) \d[^ ]*| +[-−+*×/÷^](?= |$)| \[untraced\][^ ]*)*"
)


def wrap(text: Text, width: int, *, fold: bool = True) -> list[Text]:
    """Break `text` at spaces into lines of at most `width` cells.

    A longer word is folded, with a mark. With `fold` off it is left whole for the terminal to
    wrap, so that it can be copied in one piece.
    """
    lines = []
    for line in text.split("\n", allow_blank=True):
        line.expand_tabs(4)
        line.rstrip()
        if line.cell_len <= width:
            lines.append(line)
            continue
        for part in line.divide(_breaks(line.plain, width)):
            part.rstrip()
            if part.plain:
                lines += _folded(part, width) if fold and part.cell_len > width else [part]
    return lines


def hang(label: Text, text: Text, width: int) -> list[Text]:
    """Wrap `text` beside `label`, such as a bullet."""
    return indent(label, wrap(text, width - label.cell_len))


def indent(label: Text, lines: list[Text]) -> list[Text]:
    """Put `label` before the first line, and as much space before the others."""
    space = " " * label.cell_len
    return [Text.assemble(space if i else label, line) for i, line in enumerate(lines)]


def pack(parts: list[str], separator: str, width: int) -> list[str]:
    """Join `parts` into lines, breaking between them where they don't fit."""
    lines = parts[:1]
    for part in parts[1:]:
        if cell_len(lines[-1] + separator + part) <= width:
            lines[-1] += separator + part
        else:
            lines.append(part)
    return lines


def longest_phrase(text: str) -> int:
    """The least width at which `text` wraps without splitting a word or a figure."""
    return max(map(cell_len, _PHRASE.findall(text.replace("\n", "  "))), default=0)


def _breaks(line: str, width: int) -> list[int]:
    spans = []
    for phrase in _PHRASE.finditer(line):
        if cell_len(phrase[0]) <= width:
            spans.append(phrase.span())
        else:
            spans += [word.span() for word in _WORD.finditer(line, *phrase.span())]
    breaks, line_start = [], 0
    for start, end in spans:
        if start > line_start and cell_len(line[line_start:end]) > width:
            breaks.append(line_start := start)
    return breaks


def _folded(word: Text, width: int) -> list[Text]:
    room = max(width - len(CONTINUED), 1)
    cuts, used = [], 0
    for index, size in enumerate(map(cell_len, word.plain)):
        if used and used + size > room:
            cuts.append(index)
            used = 0
        used += size
    *parts, last = word.divide(cuts)
    return [*(Text.assemble(part, (CONTINUED, "dim")) for part in parts), last]
