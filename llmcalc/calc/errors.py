"""The calculator's one kind of failure."""

from collections.abc import Iterable

from llmcalc.core.errors import LlmcalcError

_CONTEXT = 40  # characters of a long input shown on each side of the caret


class CalcError(LlmcalcError):
    """An input was refused. `position` is the index in `source` of the character at fault."""

    def __init__(self, message: str, position: int | None = None) -> None:
        super().__init__(message)
        self.position = position
        self.source = ""

    def pointer(self) -> str:
        """The input, and under it a caret at the fault."""
        position = self.position or 0
        start, end = max(0, position - _CONTEXT), position + _CONTEXT
        before = ("…" if start else "") + self.source[start:position]
        after = self.source[position:end] + ("…" if end < len(self.source) else "")
        line = "".join(char if char.isprintable() else " " for char in before + after)
        return f"{line}\n{' ' * len(before)}^"


def suggestion(name: str, known: Iterable[str]) -> str:
    """The tail of a message that offers the nearest known name, or "" if none is near."""
    from difflib import get_close_matches

    by_lowercase = {candidate.lower(): candidate for candidate in known}
    nearest = get_close_matches(name[:50].lower(), by_lowercase, n=1, cutoff=0.75)
    return f'; did you mean "{by_lowercase[nearest[0]]}"?' if nearest else ""


def excerpt(text: str) -> str:
    """A piece of the input, short enough to quote in a message."""
    return " ".join((text if len(text) <= 60 else f"{text[:28]}…{text[-28:]}").split())
