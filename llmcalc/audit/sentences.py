"""The arithmetic that prose states by itself, and the figures that it states twice."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import pairwise

from llmcalc.audit.blocks import Piece
from llmcalc.audit.claims import Claim, Role
from llmcalc.audit.stated import PieceFigures, Stated
from llmcalc.audit.ties import HUNDRED, ONE, Basis, Form, Tie, is_slip_of, sign
from llmcalc.audit.wording import Terms
from llmcalc.figures.clauses import Passage

_OUT_OF = re.compile(r"(?: [a-z]+){0,2} (?:out )?of (?:the |our |its |all |a total of )?")
_SHARE_AFTER = re.compile(
    r"(?P<words>(?: [a-z-]+){0,5}),? (?:\(|or |which is |equal to )(?:about )?"
)
_SHARE_BEFORE = re.compile(r"(?: of(?: [a-z]+){1,3})? \(")
_SHARE_OF = re.compile(r"(?: [a-z]+){0,2}(?:, or | \(|, which is |, )(?:about )?")
_OF_THE = re.compile(r"\)?,? of (?:the |our |its |a )?(?:total )?(?:[a-z]+ of )?")
_MADE_OF = re.compile(
    r"[^.;]{0,50}?(?:\b(?P<sure>compris\w+|consist\w+ of|made up of|split (?:between|into|as)"
    r"|broken down (?:as|into))|includ\w+|of which|with|:|\()[^.;]{0,60}"
)
_IN_ALL = re.compile(
    r".*\b(?:for|making|giving|bringing|gives|or) (?:a|the) (?:combined |grand )?total (?:of|to) \Z"
    r"|.*, total+ing \Z"
)
_SOME = re.compile(
    r"\b(?:primarily|mainly|mostly|largely|principally|chiefly|partly|in part|among|other"
    r"|rest|remainder|offset|less|net of|each|per)\b"
)
_OPERATORS: dict[str, tuple[Form, int]] = {
    "+": ("sum", 1), "plus": ("sum", 1), "-": ("sum", -1), "−": ("sum", -1), "minus": ("sum", -1),
    "×": ("product", 1), "x": ("product", 1), "*": ("product", 1),
    "/": ("ratio", 1), "÷": ("ratio", 1),
}  # fmt: skip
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
        if choices:
            ties[role] = next((tie for tie in choices if tie.holds), choices[0])
    for role, tie in ties.items():
        figure = tie.target
        is_plus = figure.piece.text[figure.start - 1 : figure.start] == "+"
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
    return is_same_unit and _is_same_kind(claim.figures[one], claim.figures[other])


def _is_same_kind(one: Stated, other: Stated) -> bool:
    return one.measured == other.measured and one.currencies == other.currencies


def phrase_ties(piece: Piece, found: PieceFigures) -> Iterator[Tie]:
    """Shares, sums and equations that are written out."""
    passage = Passage(piece.text, found.mentions)
    sentences: dict[tuple[int, int], list[Stated]] = {}
    for figure in found.figures:
        sentences.setdefault(passage.sentence_at(figure.start), []).append(figure)
    for (_, end), figures in sentences.items():
        if len(figures) > 2:
            gaps = [piece.text[a.end : b.start] for a, b in pairwise(figures)]
            yield from _shares(figures, gaps)
            yield from _equations(figures, gaps)
            yield from _sums(figures, [*gaps, piece.text[figures[-1].end : end]])


def _shares(figures: list[Stated], gaps: list[str]) -> Iterator[Tie]:
    for a, b, c, one, two in zip(figures, figures[1:], figures[2:], gaps, gaps[1:], strict=False):
        is_sure = True
        if _OUT_OF.fullmatch(one) and (after := _SHARE_AFTER.fullmatch(two)):
            part, whole, share = a, b, c  # 45 of 180 (25%)
            is_sure = c.piece.text[c.end : c.end + 1] in ("", ")", ".", ",")
            is_sure &= not re.search(r"\b(?:up|down|grew|rose|fell)\b", after["words"])
        elif _SHARE_BEFORE.fullmatch(one) and _OUT_OF.fullmatch(two):
            share, part, whole = a, b, c  # 25% (45 of 180)
        elif _SHARE_OF.fullmatch(one) and _OF_THE.fullmatch(two):
            part, share, whole = a, b, c  # $3m, or 25% of the $12m
        else:
            continue
        if share.measured == "percent" and part.measured == "amount" and _is_same_kind(part, whole):
            yield Tie(
                "ratio", share, (part, whole), factor=HUNDRED, basis="sentence", is_sure=is_sure
            )


def _equations(figures: list[Stated], gaps: list[str]) -> Iterator[Tie]:
    """Those with one kind of operation, such as 12 × $40 = $480."""
    for last, gap in enumerate(gaps):
        first = last
        while gap.strip() in ("=", "≈") and first and gaps[first - 1].strip() in _OPERATORS:
            first -= 1
        steps = [_OPERATORS[joint.strip()] for joint in gaps[first:last]]
        terms, result = figures[first : last + 1], figures[last + 1]
        text = result.piece.text
        is_part = re.search(
            r"[-−+×*/÷^)]\W*\Z", text[: terms[0].start][-4:].lstrip("-") if terms[0].start else ""
        )
        runs_on = re.match(r" ?[-−+×x*/÷^] ?\W?\d", text[result.end :])
        if len({form for form, _ in steps}) != 1 or is_part or runs_on:
            continue
        form = steps[0][0]
        percents = [figure.measured != "amount" for figure in (result, *terms)]
        if form == "sum" and len(set(percents)) == 1:
            yield Tie(form, result, terms, [1, *(weight for _, weight in steps)], basis="sentence")
        elif form == "product" or (form == "ratio" and len(terms) == 2 and not any(percents[1:])):
            factor = HUNDRED ** (percents[0] - sum(percents[1:]))
            yield Tie(form, result, terms, factor=factor, basis="sentence", counts=True)


def _sums(figures: list[Stated], gaps: list[str]) -> Iterator[Tie]:
    """ "$10, made up of $6 and $4", and "$6 and $4, for a total of $10"."""
    for place, total in enumerate(figures):
        made_of = _MADE_OF.fullmatch(gaps[place])
        if place > 1 and _IN_ALL.fullmatch(gaps[place - 1]):
            parts, words, is_sure = figures[:place], gaps[:place], True
        elif made_of:
            parts, words, is_sure = figures[place + 1 :], gaps[place:], bool(made_of["sure"])
        else:
            continue
        is_listed = all(
            re.search(r",|\band\b|\bplus\b", gap) for gap in words[made_of is not None : -1]
        )
        if len(parts) > 1 and is_listed and all(_is_same_kind(total, part) for part in parts):
            tie = Tie("sum", total, parts, basis="sentence")
            is_whole = not _SOME.search(" ".join(words)) and (not made_of or " and " in words[-2])
            is_slip = any(
                len(f.digits) > 2
                and is_slip_of(f, tie.solved_for(f) or ONE)
                and tie.computed > total.value
                for f in tie.figures
            )
            tie.is_sure = is_whole and (is_sure or is_slip)
            if tie.is_sure or not tie.gap or (tie.holds and len(total.digits) > 2):
                yield tie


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
            is_slip = is_slip_of(figure, earlier.value) or figure.digits == earlier.digits
            names_it = (
                len(claim.terms) > 1
                or bool(claim.when)
                or figure.measured != "amount"
                or bool(figure.currencies)
            )
            yield replace(tie, is_sure=names_it and (is_near or is_slip))
