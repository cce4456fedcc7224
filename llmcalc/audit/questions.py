"""Turns each figure into a question that does not give it away."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from llmcalc.audit.claims import Claim, Role
from llmcalc.audit.itself import Examined
from llmcalc.audit.series import Indexed
from llmcalc.audit.stated import Stated
from llmcalc.audit.ties import ONE
from llmcalc.figures.finder import plain_figures_in
from llmcalc.figures.periods import is_amount

_BLANK, _HIDDEN = "___", "…"
_SIGNED = " Give a fall as a negative number."


@dataclass(frozen=True)
class Blank:
    """A figure that the data is asked for."""

    figure: Stated
    claim: str  # its sentence or its cell's labels, without the figure
    setting: str  # the headings over it
    scale: Decimal | None = ONE  # what the figure is in; None if its table does not say
    direction: int = 0  # -1 for "fell by 5%", which the data should give as -5%

    @property
    def question(self) -> str:
        return f"{self.setting} {self.claim}".strip()


def blanks(examined: Examined) -> Iterator[Blank]:
    """Cells come first: the prose mostly repeats them."""
    for table in examined.tables:
        yield from _of_table(table, examined)
    by_sentence: dict[object, list[Stated]] = {}
    for placed in examined.claims:
        own = placed.claim.figures.values()
        by_sentence.setdefault((placed.place, placed.claim.sentence), []).extend(own)
    for placed in examined.claims:
        figures = by_sentence[placed.place, placed.claim.sentence]
        # In "12 orders were over $500", the bound is a condition and no claim.
        conditions = [f for f in figures if f.bound] if not all(f.bound for f in figures) else []
        for role, figure in placed.claim.figures.items():
            if figure not in conditions:
                hidden = [other for other in figures if other not in conditions]
                yield _of_claim(placed.claim, role, hidden, _setting(figure, examined))


def _of_table(table: Indexed, examined: Examined) -> Iterator[Blank]:
    for timeline in table.timelines:
        for _, cell in timeline.cells:
            if not cell.is_dash:
                caption = _without_amounts(table.matrix.title)
                where = f'In the table "{caption}", what' if caption else "What"
                scale = None if timeline.scale is None else ONE.scaleb(timeline.scale)
                yield Blank(
                    cell, f"{where} is the figure for {cell.name}?", _setting(cell, examined), scale
                )


def _of_claim(claim: Claim, role: Role, hidden: list[Stated], setting: str) -> Blank:
    figure = claim.figures[role]
    blank = f"{_BLANK}%" if figure.measured == "percent" else _BLANK
    edits = [(f.start, f.end, blank if f is figure else _HIDDEN) for f in hidden]
    direction = claim.direction(role) if role in ("change", "growth") else 0
    if direction:  # or the model would give the size alone, and "rose" could never be wrong
        _, start, end = claim.moves[role]
        edits.append((start, end, "changed" if start < figure.start else "change"))
    text, (first, last) = figure.piece.text, claim.sentence
    text = text[:last]
    for start, end, words in sorted(edits, reverse=True):
        text = text[:start] + words + text[end:]
    question = f'What number fills the blank? "{text[first:].strip()}"'
    return Blank(figure, question + (_SIGNED if direction else ""), setting, ONE, direction)


def _setting(figure: Stated, examined: Examined) -> str:
    headings = [_without_amounts(heading) for heading in examined.headings.get(figure.piece, ())]
    return f'This is from "{": ".join(headings)}".' if headings else ""


def _without_amounts(text: str) -> str:
    for mention in reversed(plain_figures_in(text)):
        if is_amount(mention):
            text = text[: mention.start] + _HIDDEN + text[mention.end :]
    return re.sub(r"\s+", " ", text).strip()
