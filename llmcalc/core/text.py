"""Outside text, made safe to show and to store."""

import re
from collections.abc import Iterable

from llmcalc.core.redaction import redact

# C0 and C1 controls but for tab and line feed, and the marks that reorder text on screen.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]+")
_SURROGATES = re.compile("[\ud800-\udfff]")
FORMULA = r"^(\s*[=+\-@]|[\t\r])"  # what a spreadsheet would run; an apostrophe keeps it text


def printable(text: str) -> str:
    """`text` without secrets or control characters.

    A control character between digits becomes a space: 1, ESC, 2 isn't 12.
    """

    def gap(match: re.Match[str]) -> str:
        before, after = text[match.start() - 1 : match.start()], text[match.end() : match.end() + 1]
        return " " if before.isdigit() and after.isdigit() else ""

    return redact(well_formed(_CONTROLS.sub(gap, text)))


def well_formed(text: str) -> str:
    """`text` with each undecodable byte replaced, so that it can be written as UTF-8."""
    return _SURROGATES.sub("\ufffd", text)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def listed(items: Iterable[str], last: str = "and") -> str:
    words = list(items)
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else "".join(words)
