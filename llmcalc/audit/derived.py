"""Figures of prose that follow from several cells of a table: shares, margins and averages."""

import re
from collections.abc import Iterator, Sequence

from llmcalc.audit.claims import Claim
from llmcalc.audit.series import Indexed, Timeline
from llmcalc.audit.stated import Stated
from llmcalc.audit.ties import HUNDRED, ONE, Tie, is_slip_of, sign
from llmcalc.audit.wording import When, clash, in_the_words_of, terms_of

_AVERAGING = terms_of("average averaged monthly quarterly weekly per")
_EACH = re.compile(r"\b(month|quarter|week)(?:ly)?\b", re.I)
_MARGINS = [{kind, "margin"} for kind in ("gross", "operating", "net", "ebitda")]
_SALES = terms_of("revenue sales turnover net")


def share_ties(claim: Claim, timeline: Timeline, period: When, part: Stated) -> list[Tie]:
    """Of the row that it names, or else of the total under it."""
    if not (share := claim.figures.get("share")):
        return []
    if part.measured == "percent":
        tie = Tie("sum", share, (part,), (sign(part.value) * sign(share.value),), basis="quoted")
        return [tie] if tie.holds and "level" not in claim.figures else []
    table = timeline.table
    wanted = in_the_words_of(claim.whole, table.labels | table.context)
    wholes = [
        other
        for other in table.timelines
        if other is not timeline
        and (other.column.terms == timeline.column.terms or other.row is timeline.row)
        and (
            other.row.is_total
            or (other.terms and other.terms <= wanted)
            or (other.column.is_total and other.row is timeline.row)
        )
        and wanted <= other.terms | table.context
    ]
    cells = [entry[1] for other in wholes if (entry := other.at(period))]
    cells = [cell for cell in cells if cell.measured == "amount" and cell.value]
    ties = [
        Tie(
            "ratio",
            share,
            (part, whole),
            factor=HUNDRED * sign(part.value * whole.value * share.value),
            basis="quoted",
        )
        for whole in cells
    ]
    if len(ties) == 1 and not claim.whole:
        ties[0].is_sure = "share" not in claim.figures or share.piece.text[share.end :].startswith(
            " of"
        )
    return ties if len(ties) == 1 else [tie for tie in ties if tie.holds][:1]


def margin_ties(claim: Claim, tables: Sequence[Indexed]) -> Iterator[Tie]:
    """ "A gross margin of 37%" is gross profit over revenue."""
    figure = claim.figures.get("level")
    kind = claim.terms - {"giving", "profit"}
    if not figure or figure.measured != "percent" or kind not in _MARGINS:
        return
    names = [kind - {"margin"} | extra for extra in ({"profit"}, {"income"}, set[str]())]
    for table in tables:
        profits = [t for t in table.timelines if t.terms in names]
        sales = [t for t in table.timelines if t.terms - {"net"} and t.terms <= _SALES]
        entries = [t.at(claim.when or claim.likely_when) for t in (*profits, *sales)]
        if len(profits) == len(sales) == 1 and entries[0] and entries[1]:
            cells = (entries[0][1], entries[1][1])
            tie = Tie("ratio", figure, cells, factor=HUNDRED, basis="quoted")
            # A segment's margin reads the same, so only a slip of one key is sure to be one.
            tie.is_sure = (
                figure.precision > 2
                and tie.computed.is_finite()
                and is_slip_of(figure, tie.computed)
            )
            yield tie


def average_ties(claim: Claim, timeline: Timeline) -> Iterator[Tie]:
    """ "Average monthly revenue", of a table that has each month."""
    figure = claim.figures.get("level")
    cells = [(when, cell) for when, cell in timeline.cells if not clash(when, claim.when)]
    rest = in_the_words_of(claim.terms, timeline.terms) - timeline.terms - _AVERAGING
    if not figure or rest or claim.terms.isdisjoint({"average", "averaged"}):
        return
    unit = _EACH.search(figure.piece.text, *claim.sentence)
    terms = [cell for when, cell in cells if unit and unit[1].lower() in dict(when)]
    if len(terms) > 2 and figure.measured == terms[0].measured == "amount":
        tie = Tie("mean", figure, terms, factor=ONE.scaleb(timeline.scale or 0), basis="quoted")
        tie.is_sure = not claim.when and tie.gap < abs(tie.computed) / 2
        yield tie
