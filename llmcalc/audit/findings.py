"""The outcome of a check. docs/check.md describes these classes."""

from collections import Counter
from dataclasses import dataclass, field
from decimal import Decimal
from typing import TYPE_CHECKING, Any, Literal

from llmcalc.core.digits import spelled
from llmcalc.core.text import counted

if TYPE_CHECKING:
    from llmcalc.audit.blocks import Block
    from llmcalc.audit.data import Lookup
    from llmcalc.audit.stated import Stated
    from llmcalc.audit.ties import Tie

Outcome = Literal["confirmed", "contradicted", "unchecked"]
OUTCOMES: tuple[Outcome, ...] = ("contradicted", "confirmed", "unchecked")


@dataclass(frozen=True)
class CheckedFigure:
    stated: "Stated" = field(repr=False)
    verdict: Outcome = "unchecked"
    value: Decimal | None = None  # what it should be, in the figure's own scale
    computed: str | None = None  # the same, written as the figure is
    working: str | None = None
    others: tuple["Stated", ...] = field(default=(), repr=False)  # the figures of that working
    reason: str = ""  # why it is unchecked, if something was tried
    tie: "Tie | None" = field(default=None, repr=False)
    lookup: "Lookup | None" = field(default=None, repr=False)

    @property
    def text(self) -> str:
        return self.stated.text

    @property
    def line(self) -> int | None:
        return self.stated.line

    @property
    def page(self) -> int | None:
        return self.stated.piece.page

    @property
    def lines(self) -> list[int]:
        return sorted({line for other in self.others if (line := other.line) is not None})

    @property
    def place(self) -> str:
        return place_of(self.stated)

    @property
    def context(self) -> str:
        """What its table calls it, or the words around it."""
        figure = self.stated
        if figure.name:
            return figure.name
        text = figure.piece.text
        start = text.find(" ", figure.start - 60) + 1 if figure.start > 60 else 0
        end = text.rfind(" ", 0, figure.end + 40) if len(text) > figure.end + 40 else len(text)
        start, end = min(start, figure.start), max(end, figure.end)
        return f"{'…' if start else ''}{text[start:end]}{'…' if end < len(text) else ''}"

    def to_dict(self) -> dict[str, Any]:
        return {
            "text": self.text,
            "line": self.line,
            "page": self.page,
            "verdict": self.verdict,
            "computed": self.computed,
            "value": None if self.value is None else spelled(self.value),
            "working": self.working,
            "lines": self.lines,
            "context": self.context,
            "reason": self.reason or None,
        }


@dataclass(frozen=True)
class CheckedReport:
    report: str  # its path or name
    figures: tuple[CheckedFigure, ...]
    blocks: tuple["Block", ...] = field(default=(), repr=False)

    @property
    def counts(self) -> dict[Outcome, int]:
        found = Counter(figure.verdict for figure in self.figures)
        return {verdict: found[verdict] for verdict in OUTCOMES}

    @property
    def contradicted(self) -> list[CheckedFigure]:
        return [figure for figure in self.figures if figure.verdict == "contradicted"]

    @property
    def summary(self) -> str:
        if not self.figures:
            return "No figures were found."
        counts = ", ".join(f"{count:,} {verdict}" for verdict, count in self.counts.items())
        caution = " An unchecked figure may be wrong." if self.counts["unchecked"] else ""
        return f"{counted(len(self.figures), 'figure')}: {counts}.{caution}"

    def to_dict(self) -> dict[str, Any]:
        figures = [figure.to_dict() for figure in self.figures]
        return {"report": self.report, "figures": figures, "counts": self.counts}


def place_of(figure: "Stated") -> str:
    places = (("page", figure.piece.page), ("line", figure.line))
    return ", ".join(f"{name} {number}" for name, number in places if number)
