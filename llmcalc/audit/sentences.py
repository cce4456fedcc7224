"""The changes that prose states by itself, and the figures that it states twice."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal

from llmcalc.audit.claims import Claim, Role
from llmcalc.audit.stated import Stated
from llmcalc.audit.ties import HUNDRED, ONE, Basis, Form, Tie, is_slip_of, sign
from llmcalc.audit.wording import Terms

_TIMES = re.compile(r" ?(?:[x×]|times)(?!\w)|[ -]?fold")
_SPREAD = re.compile(
    r"(?i)\b(?:cagr|compound\w*|annuali[sz]ed|annually|(?:each|every) year|average annual)\b"
)
_NEAR = Decimal("0.25")


def claim_ties(claim: Claim) -> Iterator[Tie]:
    """A level, its base and the change between them."""
    level, base, change = (claim.figures.get(role) for role in ("level", "base", "change"))
    if level and base and _are_alike(claim, "level", "base"):
        yield from movement_ties(claim, level, base, ONE, "sentence")
    elif change and (growth := claim.figures.get("growth")) and (known := level or base):
        way = claim.direction("change") or claim.direction("growth")
        if way and known.value > 0 and _are_alike(claim, "level" if level else "base", "change"):
            # With the level alone, the base is the level less the change.
            form: Form = "share" if level else "ratio"
            weights, factor = ((-way, 1), -way * HUNDRED) if level else ((1, 1), HUNDRED)
            tie = Tie(form, growth, (change, known), weights, factor, "sentence")
            tie.is_sure = known.value > change.value and not claim.against
            yield tie


def movement_ties(
    claim: Claim, new: Stated, old: Stated, factor: Decimal, basis: Basis
) -> Iterator[Tie]:
    """`new` and `old` are the claim's own figures or a table's, which `factor` brings to scale."""
    difference = new.value - old.value
    ways = {sign(difference)}
    if abs(difference) < new.half + old.half:
        ways = {1, -1}
    elif new.value <= 0 and old.value <= 0:  # a loss grows as it falls
        is_outgoing = claim.terms & {"loss", "expense", "cost", "charge", "benefit", "deficit"}
        ways = {-sign(difference)} if is_outgoing else {1, -1}
    elif min(new.value, old.value) < 0 or claim.terms & {"rank", "place", "position"}:
        ways = {1, -1}
    ties: dict[Role, Tie] = {}
    role: Role
    for role in ("change", "growth"):
        if not (figure := claim.figures.get(role)):
            continue
        way = sign(difference) * sign(figure.value)
        choices = []
        if figure.measured == "percent" and old.value and sign(new.value) == sign(old.value):
            size = HUNDRED * way * sign(old.value)
            choices.append(Tie("change", figure, (new, old), factor=size, basis=basis))
        if (figure.measured == "amount") == (new.measured == "amount"):  # "up 2%" may mean points
            choices.append(Tie("sum", figure, (new, old), (way, -way), factor, basis))
        text = figure.piece.text
        if _TIMES.match(text, figure.end):
            choices = (
                [Tie("ratio", figure, (new, old), basis=basis, is_sure=False)] if old.value else []
            )
        if choices:
            ties[role] = next((tie for tie in choices if tie.holds), choices[0])
            is_rate = "per" in claim.units.get(role, ()) or _SPREAD.search(text, *claim.sentence)
            ties[role].is_sure &= not is_rate or ties[role].holds
    for role, tie in ties.items():
        figure = tie.target
        is_plus = figure.piece.text.endswith((" +", "(+"), 0, figure.start)
        said = claim.direction(role) or (-1 if figure.value < 0 else int(is_plus))
        if said and said not in ways:
            tie.wrong_way = _word(claim, role) or ("+" if is_plus else "-")
        yield tie
    if not ties:
        for role in ("level", "base"):
            if claim.direction(role) not in (0, *ways) and (figure := claim.figures.get("level")):
                yield Tie(
                    "sum",
                    figure,
                    (new, old),
                    (sign(new.value), 0),
                    factor,
                    basis,
                    wrong_way=_word(claim, role),
                )
                return


def _word(claim: Claim, role: Role) -> str:
    _, start, end = claim.moves.get(role, (0, 0, 0))
    return claim.figures[role].piece.text[start:end]


def _are_alike(claim: Claim, one: Role, other: Role) -> bool:
    """Unlike "from 90 minutes to 2 hours"."""
    units = claim.units.get(one), claim.units.get(other)
    is_same_unit = (
        not all(units) or bool(units[0] and units[1] and units[0] & units[1]) or bool(claim.against)
    )
    return is_same_unit and claim.figures[one].is_like(claim.figures[other])


def repeat_ties(claims: Sequence[tuple[Claim, Terms]], is_settled: set[Stated]) -> Iterator[Tie]:
    """The same thing, in the same period, with two values. A claim has its heading's words.

    To repeat a figure proves nothing, so those that agree stay unchecked.
    """
    first: dict[object, tuple[Stated, Terms]] = {}
    for claim, heading in claims:
        if not (claim.terms and claim.is_plain) or claim.against:
            continue
        when = claim.when or claim.likely_when
        for role, figure in claim.figures.items():
            if role == "base" or figure.bound or figure in is_settled:
                continue
            periods = (when, claim.base_when, claim.step) if role != "level" else (when,)
            key = (claim.terms, role, periods, claim.whole, figure.measured, figure.currencies)
            scope = heading - claim.terms
            earlier, its_scope = first.setdefault(key, (figure, scope))
            if earlier.piece is figure.piece or scope != its_scope or claim.borrowed:
                continue
            tie = Tie("sum", figure, (earlier,), basis="repeated", proves=False)
            is_near = tie.gap <= abs(earlier.value) * _NEAR and len(figure.digits) > 1
            # "Cost: $40" may be under each of several offers, and so may a paragraph's later words.
            is_entry = figure.piece.text[: figure.start].endswith(": ")
            is_near &= bool(claim.when) or not (is_entry or claim.topic)
            is_slip = is_slip_of(figure, earlier.value) or figure.digits == earlier.digits
            is_slip &= figure.precision > 3 or bool(claim.when) or not (is_entry or claim.topic)
            names_it = (
                len(claim.terms) > 1
                or bool(claim.when)
                or figure.measured != "amount"
                or bool(figure.currencies)
            )
            yield replace(tie, is_sure=names_it and (is_near or is_slip))
