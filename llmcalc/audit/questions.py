"""Turns each figure into a plain question that does not give it away."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import groupby

from llmcalc.audit.claims import Claim, Role
from llmcalc.audit.itself import ANY_SECTION, Examined
from llmcalc.audit.matrix import Strip
from llmcalc.audit.series import Indexed
from llmcalc.audit.stated import Stated
from llmcalc.audit.ties import ONE
from llmcalc.audit.wording import DOWN, MOVED, UP, When, in_words, periods_of, terms_of, without
from llmcalc.figures.finder import plain_figures_in
from llmcalc.figures.periods import is_amount

_NOT_YET = re.compile(
    r"\b(?:will|would|could|should|might|if|expect\w*|aim\w*|targets?|forecast\w*|goals?|plan\w*"
    r"|budget\w*|project(?:ed|ion)|next)\b",
    re.I,
)
_HEDGED = re.compile(
    r"(?:\b(?:about|around|roughly|nearly|almost|just|only|some|approximately|over|under|at least"
    r"|(?:more|less|fewer) than) |~)*\Z",
    re.I,
)
_MOVES = re.compile(rf"\b(?:{UP}|{DOWN}|{MOVED})\b", re.I)
_JOINT = re.compile(r"\A(?:[\s,;:()]|\b(?:and|but|while|whereas)\b)*")
_LOOSE_END = re.compile(r"(?:[\s,;:(.]|\b(?:and|but|while|whereas)\b)*\Z")
_NO_SUBJECT = re.compile(r"(?:[\s,:(]|\b(?:was|were|is|are|by|to|from|of|at|in|an?|with)\b)*\Z")
_OPENING = re.compile(r"(?:In|For|At|During|Among|Across|Of|On) [^,]+, ")
_UNIT = re.compile(r" ?\(\W*\w{0,3}\)|\W*000s?|^\W+$")
_VERB = re.compile(r"\b(?:was|were|is|are|came|total+ed|averaged|reached)\b")


@dataclass(frozen=True)
class Blank:
    """A figure that the data is asked for."""

    figure: Stated
    question: str
    setting: str  # the headings over it, which may narrow it down
    before: str = ""  # the rest of its paragraph so far, which may or may not
    scale: Decimal | None = ONE  # what the figure is in; None if its table does not say
    direction: int = 0  # -1 for "fell by 5%", which the data should give as -5%
    is_whole: bool = True  # the question leaves out nothing, so another answer is a contradiction

    @property
    def in_its_paragraph(self) -> "Blank":
        return replace(self, setting=f"{self.setting} {self.before}".strip(), before="")


def blanks(examined: Examined) -> Iterator[Blank]:
    for table in examined.tables:
        yield from _of_table(table, examined)
    for _, placed in groupby(examined.claims, lambda one: (one.place, one.claim.sentence[0])):
        yield from _of_sentence([one.claim for one in placed], examined)


def _of_table(table: Indexed, examined: Examined) -> Iterator[Blank]:
    matrix = table.matrix
    for row in matrix.rows:
        for column, cell in zip(matrix.columns, row.cells, strict=True):
            labels = f"{matrix.title} {row.label} {column.label}"
            is_derived = column.is_change or column.is_percent or _NOT_YET.search(labels)
            if cell and not (cell.is_dash or is_derived):
                headings = examined.headings[cell.piece]
                title = matrix.title.removesuffix(matrix.corner).strip() or "".join(headings[-1:])
                power = row.scale or column.scale or table.scale
                yield Blank(
                    cell,
                    _of_cell(row, column, title, table),
                    _without_amounts(": ".join([*headings, matrix.title])),
                    scale=ONE if cell.power else ONE.scaleb(power) if power else None,
                )


def _of_cell(row: Strip, column: Strip, title: str, table: Indexed) -> str:
    """ "Revenue for Leeds in March". A title such as "Revenue by shop" may name the measure."""
    corner = table.matrix.corner
    may_name_it = not column.terms or " by " in title
    title = re.sub(r"(?i)^table \w+\W+|\bby\b.*|\(.*?\)", "", _without_amounts(title))
    title = " ".join(without(title, periods_of(title, plain_figures_in(title))).split())
    is_needed = terms_of(title) - ANY_SECTION - table.labels - terms_of(corner)
    strips = (row, column) if column.when else (column, row)
    named = [title.strip(",:")] if is_needed and may_name_it else []
    labels = (s.label for s in strips if s.terms or not (s.when or s.is_total))
    named += filter(None, (_UNIT.sub("", label) for label in labels))
    named += [row.section.rstrip(":")] if terms_of(row.section) else []
    periods = [f" in {s.label}" for s in strips if s.when and not s.terms]
    total = "total " if (row.is_total or column.is_total) and not column.is_rate else ""
    return f"What is the {total}{' for '.join(named or [corner])}{''.join(periods)}?"


def _of_sentence(claims: Sequence[Claim], examined: Examined) -> Iterator[Blank]:
    figures = [figure for claim in claims for figure in claim.figures.values()]
    text, (start, end) = figures[0].piece.text, claims[0].sentence
    if _NOT_YET.search(text, start, end):
        return
    # In "12 orders were over $500", the bound is a condition and no claim.
    conditions = {figure for figure in figures[1:] if figure.bound}
    claims = [claim for claim in claims if not conditions.issuperset(claim.figures.values())]
    setting = _without_amounts(": ".join(examined.headings[figures[0].piece]))
    opening = _OPENING.match(text, start, figures[0].start)
    for claim, following in zip(claims, [*claims[1:], None], strict=True):
        is_first = claim is claims[0]
        span = (start if is_first else claim.start, following.start if following else end)
        lead = opening[0] if opening and not is_first else ""
        own = {role: f for role, f in claim.figures.items() if f not in conditions}
        for role, figure in own.items():
            asking = _in_place if len(own) == 1 else _of_one_role
            if not (question := asking(claim, role, span)):
                continue
            is_whole = claim.is_plain and (is_first or bool(_VERB.search(text, *span)))
            is_whole &= terms_of(text[slice(*span)]) <= terms_of(question)
            before = _without_amounts(text[: span[0]] + text[span[1] : end])
            direction = claim.direction(role) if role in ("change", "growth") else 0
            yield Blank(figure, lead + question, setting, before, ONE, direction, is_whole)


def _in_place(claim: Claim, role: Role, span: tuple[int, int]) -> str:
    """ "We sold how many hats in May?" """
    figure = claim.figures[role]
    text = figure.piece.text
    before = _HEDGED.sub("", _JOINT.sub("", text[span[0] : figure.start]))
    after = _LOOSE_END.sub("", text[figure.end : span[1]]).removeprefix(")")
    is_count = not figure.currencies and terms_of("".join(after.split()[:1]))
    word = "what percent" if figure.measured == "percent" else "how much"
    word = "how many" if is_count and figure.measured == "amount" else word
    if claim.direction(role) and claim.moves[role][1] < figure.start:
        # Or the model would give the size alone, and "rose" could never be wrong.
        before = re.sub(r"(?: by)? \Z", " by ", _MOVES.sub("changed", before))
    elif claim.direction(role):
        after = re.sub(r"\A (?:less|lower|fewer)\b", " more", after)
        if claim.direction(role) < 0 and not after.startswith(" more"):
            return ""
    question = f"{before.removesuffix('(')}{word}{after}"
    is_dated = periods_of(question, plain_figures_in(question))
    return f"{question[0].upper()}{question[1:]}{'' if is_dated else _during(claim.when)}?"


def _of_one_role(claim: Claim, role: Role, span: tuple[int, int]) -> str:
    """For "Sales rose 5% to $42 in May, from $40 in April", which has three."""
    first = min(claim.figures.values(), key=lambda figure: figure.start)
    subject = _JOINT.sub("", first.piece.text[span[0] : first.start])
    subject = without(subject, periods_of(subject, plain_figures_in(subject)), "§")
    subject = re.sub(r"(?i)(?:\b(?:in|for|during) )?§+,?", "", _MOVES.split(subject)[0])
    subject = " ".join(_NO_SUBJECT.sub("", _HEDGED.sub("", subject)).split())
    units = " ".join(sorted(claim.units.get("level", ())))
    if not terms_of(subject) or claim.against:
        return ""
    if role == "share":
        whole = " ".join(sorted(claim.whole))
        return f"What percent of {whole} was {subject}{_during(claim.when)}?" if whole else ""
    subject = f"{subject} {units}".strip()
    if role == "level":
        return f"{subject} was how much{_during(claim.when)}?"
    if role == "base":
        return f"{subject} was how much{_during(claim.base_when)}?" if claim.base_when else ""
    if not (claim.when and claim.base_when):
        return ""
    size = "what percent" if role == "growth" else "how much"
    periods = f"from {in_words(claim.base_when)} to {in_words(claim.when)}"
    return f"By {size} did {subject} change {periods}?"


def _during(when: When) -> str:
    return f" in {in_words(when)}" if when else ""


def _without_amounts(text: str) -> str:
    spans = [(found.start, found.end) for found in plain_figures_in(text) if is_amount(found)]
    return " ".join(without(text, spans).split()).strip(": ")
