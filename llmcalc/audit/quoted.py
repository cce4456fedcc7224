"""Holds the figures of prose against the table cells of the same label and period.

A cell is chosen by words and period, never by its value. Words that fit only loosely are enough to
confirm a figure of several digits. A contradiction needs more: the very label, another figure of
the sentence that does agree, or a difference that looks like a slip of one key.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import pairwise

from llmcalc.audit.claims import Claim
from llmcalc.audit.derived import average_ties, margin_ties, share_ties
from llmcalc.audit.sentences import movement_ties
from llmcalc.audit.series import Finder, Indexed, Likeness, Timeline
from llmcalc.audit.stated import Stated
from llmcalc.audit.ties import HUNDRED, ONE, Tie, is_slip_of, sign
from llmcalc.audit.wording import Terms, When, filled, in_the_words_of, year_of
from llmcalc.core.currencies import CURRENCY_SIGNS

_SCALES = (0, 3, 6, 9)
_GAINS = frozenset({"profit", "income", "gain", "earning", "surplus", "margin", "ebitda"})
_LOSSES = frozenset({"loss", "deficit", "expense", "tax", "outflow", "used", "negative", "cost"})


@dataclass(frozen=True)
class Placed:
    """A claim, and where it stands."""

    claim: Claim
    place: int
    section: int
    heading: Terms  # the words of its heading that could say what it is about


@dataclass
class _Comparison:
    likeness: Likeness
    ties: list[Tie] = field(default_factory=list)
    is_dated: bool = True  # the period is certain

    @property
    def agreed(self) -> int:
        """How many digits agree."""
        return sum(tie.target.precision or 1 for tie in self.ties if tie.holds)


def quoted_ties(claims: Sequence[Placed], tables: Sequence[Indexed]) -> Iterator[Tie]:
    finder = Finder(tables)
    found = [(p, finder.likenesses(p.claim, p.heading, p.place)) for p in claims if _says(p.claim)]
    _settle_scales(found)
    judged: list[tuple[Tie, bool]] = []
    for placed, likenesses in found:
        comparisons = [c for one in likenesses for c in _comparisons(placed.claim, one)]
        judged += _judged(placed, comparisons) if comparisons else []
        derived = [tie for one in likenesses for tie in average_ties(placed.claim, one.timeline)]
        if not any(one.likeness.is_named for one in comparisons):
            derived += margin_ties(placed.claim, tables)
        judged += [(tie, True) for tie in derived if len(derived) == 1]
    # A cell that one sentence quotes rightly is not what other, looser words are about.
    quoted = {tuple(tie.terms) for tie, _ in judged if tie.holds and tie.proves}
    return (tie for tie, is_firm in judged if is_firm or tuple(tie.terms) not in quoted)


def _says(claim: Claim) -> bool:
    """Whether it says enough to choose a cell by."""
    level = claim.figures.get("level")
    return bool(claim.terms or (claim.when and level and level.currencies and not claim.borrowed))


def _settle_scales(found: list[tuple[Placed, list[Likeness]]]) -> None:
    """A table that names no scale has the one in which the prose mostly quotes it."""
    votes: dict[Indexed, dict[Stated, int]] = {}
    for placed, likenesses in found:
        for likeness in (one for one in likenesses if one.timeline.scale is None):
            for comparison in _comparisons(placed.claim, likeness):
                for tie in comparison.ties:
                    is_telling = tie.target.precision > 1 and tie.form == "sum"
                    is_scaled = tie.target.power or tie.factor != 1
                    if tie.holds and is_telling and is_scaled and tie.target.measured == "amount":
                        scales = votes.setdefault(likeness.timeline.table, {})
                        scales[tie.target] = tie.factor.adjusted()
    powers = Counter(
        f.power for placed, _ in found for f in placed.claim.figures.values() if f.power
    )
    for table, scales in votes.items():
        (scale, count), *others = Counter(scales.values()).most_common()
        is_usual = powers[next(iter(scales)).power] >= max(powers.total() * 0.8, 2)
        if count > max((n for _, n in others), default=0 if is_usual else 1):
            table.scale = scale


def _judged(placed: Placed, comparisons: list[_Comparison]) -> Iterator[tuple[Tie, bool]]:
    """The ties of the comparison that fits best, each with whether the words surely mean it."""

    def merit(one: _Comparison) -> tuple[object, ...]:
        likeness = one.likeness
        slips = sum(map(_is_slip, one.ties))
        distance = abs(likeness.timeline.table.place - placed.place)
        return (
            one.agreed,
            likeness.is_exact,
            slips,
            likeness.is_named,
            len(likeness.shared),
            -distance,
        )

    best = max(comparisons, key=merit)
    claim, likeness = placed.claim, best.likeness
    timeline = likeness.timeline
    is_in_scope = timeline.table.section == placed.section or placed.heading <= (
        timeline.terms | timeline.table.context | claim.terms
    )
    rivals = {
        one.likeness.timeline
        for one in comparisons
        if one.likeness.is_exact and one.likeness.timeline.table is timeline.table
    }
    is_exact = likeness.is_exact and is_in_scope and claim.is_plain and len(rivals) == 1
    is_close = (
        likeness.is_named
        or 2 * len(likeness.shared & timeline.terms) >= len(timeline.row.terms)
        or len(likeness.shared) > 1
    )
    needed = 1 if likeness.is_exact else 2 if likeness.is_named else 3 if is_close else 4
    is_credible = best.agreed >= needed and (not likeness.is_qualified or best.agreed > 5)
    agreeing = {tie.target for one in comparisons for tie in one.ties if tie.holds}
    failing = [tie for tie in best.ties if not tie.holds]
    is_anchored = is_credible and best.agreed >= (2 if likeness.is_exact else 3)
    for tie in best.ties:
        tie.proves &= is_credible
        tie.room = _room(tie)
        if tie.holds:
            tie.is_sure = is_anchored or (is_credible and likeness.is_named)
            yield tie, True
            continue
        digits = tie.target.precision
        # Two numbers of two digits often differ by one key, by chance.
        is_short = (
            digits == 2 and likeness.is_named and claim.is_plain and len(tie.target.digits) == 2
        )
        is_short &= tie.target.measured == "amount" and bool(tie.target.currencies)
        is_slip = _is_slip(tie) and not likeness.is_qualified and (digits > 2 or is_short)
        is_slip &= is_close or digits > 3 or (len(likeness.shared) > 0 and claim.is_plain)
        is_like = tie.computed and Decimal("0.1") < abs(tie.target.value / tie.computed) < 10
        # Where every figure differs, the sentence is about something else.
        is_lone = len(failing) == 1 or (len(failing) == 2 and failing[0].form != failing[1].form)
        is_meant = (
            is_anchored
            or is_slip
            or (is_exact and is_lone and bool(is_like) and _is_alike(tie, timeline))
        )
        is_elsewhere = tie.target in agreeing or (
            not (best.is_dated and (is_exact or is_anchored)) and _is_in(tie, timeline)
        )
        tie.is_sure &= bool(is_meant) and not is_elsewhere
        if not is_anchored:
            tie.wrong_way = ""
        if tie.is_sure:
            yield tie, is_anchored or likeness.is_named


def _room(tie: Tie) -> Decimal:
    """Writers round figures so that they add up, and subtract figures that are rounded already."""
    target = tie.target
    if len(tie.terms) == 1:
        return 2 * target.half
    return 3 * target.half if tie.form == "sum" else max(2 * target.half, abs(target.value) / 50)


def _is_slip(tie: Tie) -> bool:
    if tie.holds or not tie.computed or not tie.computed.is_finite():
        return False
    target = tie.target
    rescaled = (abs(tie.computed.scaleb(power) - target.value) for power in (-6, -3, 3, 6))
    return is_slip_of(target, tie.computed) or bool(target.power and min(rescaled) <= target.half)


def _is_alike(tie: Tie, timeline: Timeline) -> bool:
    """A bare number may count something, where the table holds money."""
    is_money = bool(timeline.column.currencies)
    return tie.target.measured != "amount" or bool(tie.target.currencies) or not is_money


def _is_in(tie: Tie, timeline: Timeline) -> bool:
    """Whether the figure is that of another period, or a change between two."""
    values = [cell.value for _, cell in timeline.cells]
    pairs = list(pairwise(values))
    if tie.form == "change":
        others = [HUNDRED * (new / old - 1) for old, new in pairs if old]
    else:
        others = [v * tie.factor for v in (*values, *(new - old for old, new in pairs))]
    target = tie.target
    return any(
        abs(abs(other) - abs(target.value)) <= 2 * target.half + target.room for other in others
    )


def _comparisons(claim: Claim, likeness: Likeness) -> Iterator[_Comparison]:
    timeline = likeness.timeline
    when = claim.when or claim.likely_when
    if not (entry := timeline.at(when) or (None if claim.when else timeline.at(frozenset()))):
        return
    period, new = entry
    is_dated = bool(claim.when) or len(timeline.cells) == 1
    is_relative = claim.step and not claim.when and claim.figures.keys() == {"level"}
    if is_relative or not _fits(claim, timeline, new):  # "last year" may be either of two
        return
    for old in _bases(claim, timeline, period) or [None]:
        factor, is_scale_known = _factor(claim, timeline, new, old)
        comparison = _Comparison(likeness, is_dated=is_dated)
        for figure, cell in ((claim.figures.get("level"), new), (claim.figures.get("base"), old)):
            if figure and cell and not cell.is_dash and figure.measured == cell.measured:
                weight = sign(figure.value) * sign(cell.value) if figure.value > 0 else 1
                own = ONE if _is_as_printed(figure, cell.value, factor) else factor
                comparison.ties.append(Tie("sum", figure, (cell,), (weight,), own, "quoted"))
        if old:
            change = claim.figures.get("change")
            is_printed = change and _is_as_printed(change, new.value - old.value, factor)
            comparison.ties += movement_ties(
                claim, new, old, ONE if is_printed else factor, "quoted"
            )
        comparison.ties += share_ties(claim, timeline, period, new)
        for tie in comparison.ties:
            if tie.form == "sum" and not is_scale_known:
                tie.proves = False
        if comparison.ties:
            yield comparison


def _fits(claim: Claim, timeline: Timeline, cell: Stated) -> bool:
    """Whether the currency and the sign allow it: a profit is not the table's loss."""
    figure = claim.figures.get("level") or claim.figures.get("change")
    if not figure or figure.measured != "amount":
        return True
    row, column = timeline.row, timeline.column
    printed = column.currencies | row.currencies if column.when else column.currencies
    if printed and figure.currencies and printed.isdisjoint(figure.currencies):
        return False
    labels = f"{timeline.table.matrix.title} {timeline.column.label}"
    signs = [set(text) & set(CURRENCY_SIGNS) for text in (labels, figure.text)]
    if not printed and all(signs) and signs[0].isdisjoint(signs[1]):
        return False
    if "level" in claim.figures and figure.value > 0:
        if cell.value < 0 and claim.terms & _GAINS and not claim.terms & _LOSSES:
            return False
        if (
            cell.value > 0
            and "loss" in claim.terms
            and timeline.terms & _GAINS
            and not claim.terms & _GAINS
        ):
            return "(loss" not in timeline.row.label.lower() and "loss" in timeline.terms
    return True


def _bases(claim: Claim, timeline: Timeline, period: When) -> list[Stated | None]:
    if claim.against:
        table = timeline.table
        wanted = in_the_words_of(claim.against, table.labels)
        rivals = [
            other
            for other in table.timelines
            if (other.row is timeline.row) != (other.column is timeline.column)
            and (own := other.terms - timeline.terms) and own <= wanted
        ]  # fmt: skip
        return [entry[1] for other in rivals if (entry := other.at(period))]
    if claim.base_when:
        when = claim.base_when
        entry = timeline.at(filled(when, year_of(period))) or timeline.at(when)
        entry = entry or timeline.at(filled(when, period))
        return [entry[1]] if entry and entry[0] != period else []
    return list(timeline.before(period, claim.step))


def _is_as_printed(figure: Stated, value: Decimal, factor: Decimal) -> bool:
    """Under a table in thousands, prose may keep to thousands too."""
    return not figure.power and abs(abs(figure.value) - abs(value)) < abs(
        value
    ) * factor / 30 < abs(value) * (factor - 1)


def _factor(
    claim: Claim, timeline: Timeline, new: Stated, old: Stated | None
) -> tuple[Decimal, bool]:
    """What brings the cells to the scale of the prose, and whether that is more than a guess."""
    if (scale := timeline.scale) is not None:
        return ONE.scaleb(scale), True
    figure, size = claim.figures.get("level"), abs(new.value)
    if not figure and old:
        figure = claim.figures.get("base") or claim.figures.get("change")
        size = abs(old.value if "base" in claim.figures else new.value - old.value)
    if not figure or not size or not figure.value:
        return ONE, True
    nearest = min(
        _SCALES, key=lambda power: abs((abs(figure.value) / size).adjusted() + 0.5 - power)
    )
    return ONE.scaleb(nearest), not nearest


def shared_cell_ties(tables: Sequence[Indexed]) -> Iterator[Tie]:
    """A row that two tables both have. They must agree in one period, to be held to the others."""
    seen: dict[object, Timeline] = {}
    for table in tables:
        for timeline in (one for one in table.timelines if one.terms):
            cells = [(when, cell) for when, cell in timeline.cells if not cell.is_dash]
            keys = [(timeline.terms, when, abs(c.value)) for when, c in cells if c.precision > 2]
            other = next((seen[key] for key in keys if key in seen), None)
            seen |= {key: timeline for key in keys if key not in seen}
            if other and other.table is not table:
                theirs = dict(other.cells)
                ties = [
                    Tie(
                        "sum",
                        cell,
                        (twin,),
                        (sign(cell.value) * sign(twin.value),),
                        basis="repeated",
                        proves=False,
                    )
                    for when, cell in cells
                    if (twin := theirs.get(when)) and not twin.is_dash
                ]
                for tie in ties:
                    tie.is_sure = sum(not one.holds for one in ties) == 1
                    yield tie
