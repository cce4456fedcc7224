"""Finds the differences, percentage changes, shares, ratios, products and means of a table."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import combinations, permutations
from math import log2

from llmcalc.audit.matrix import Matrix, Strip
from llmcalc.audit.stated import Stated
from llmcalc.audit.ties import HUNDRED, ONE, Form, Tie, evidence, sign
from llmcalc.audit.wording import in_the_words_of, in_time, terms_of

_ADJUSTED = re.compile(
    r"constant|organic|like.for.like|lfl|adjusted|normali[sz]ed|underlying"
    r"|currency|exclud|annuali[sz]ed|cagr|\bcc\b",
    re.I,
)
_FOR_BETTER = re.compile(r"variance|\bvar\b|fav|better|budget|plan|target", re.I)
_SHARE = re.compile(r"\b(?:share|mix|of (?:the )?total|weight|split|proportion)\b", re.I)
_PRICED = re.compile(
    r"\b(?:amount|total|cost|revenue|sales|value|pay|fee|charge|subtotal|spend)", re.I
)
_MOST_STRIPS = 12  # that one is tried with
_MARGIN = 5  # bits of evidence, beyond those that the number of formulas takes up
_NUDGED = Decimal("1.4")
_LIKELY = 3  # bits that a formula needs if the headings point to it

Cells = Sequence[Stated | None]


@dataclass
class _Rule:
    """One formula for a row or column: a pair of cells for each of its own."""

    form: Form
    first: Cells
    second: Cells
    factor: Decimal = ONE
    is_named: bool = False  # the headings leave no other
    is_likely: bool = False  # they point to it


def rate_ties(matrix: Matrix) -> Iterator[Tie]:
    for strips, lanes in ((matrix.columns, matrix.rows), (matrix.rows, matrix.columns)):
        for strip in strips:
            is_column = strips is matrix.columns
            if is_column and not strip.is_change and all(other.is_percent for other in strips):
                continue
            if rules := list(_rules(strip, strips, lanes, is_column)):
                yield from _by_best_rule(strip, rules, lanes)
    yield from _shares_of_a_sum(matrix)
    yield from _rates_in_labels(matrix)


def _rules(
    strip: Strip, strips: list[Strip], lanes: list[Strip], is_column: bool
) -> Iterator[_Rule]:
    is_priced = is_column and not strip.when and bool(_PRICED.search(strip.label))
    is_derived = strip.is_percent or strip.is_rate or strip.is_change or is_priced
    if not is_derived or (strip.is_change and _ADJUSTED.search(strip.label)):
        return
    place = strips.index(strip)
    others = sorted(strips, key=lambda other: abs(strips.index(other) - place - Decimal("-0.1")))
    amounts = [o for o in others if o is not strip and not o.is_percent][: _MOST_STRIPS * 2]
    levels = [other for other in amounts if not other.is_change][:_MOST_STRIPS]
    if not levels:
        levels = [o for o in others if o is not strip and not o.is_change][:_MOST_STRIPS]
    factor = HUNDRED if strip.is_percent else ONE
    for new, old in permutations(levels, 2):
        is_later = in_time(new.when) > in_time(old.when) or (
            not new.when and bool(_FOR_BETTER.search(old.label))
        )
        is_named = is_column and strip.is_change and len(levels) == 2 and is_later
        is_backwards = in_time(new.when) < in_time(old.when)
        is_between = any(in_time(old.when) < in_time(o.when) < in_time(new.when) for o in levels)
        is_likely = strip.is_change and is_later and not is_between and new.terms == old.terms
        if strip.is_percent and is_column and not is_backwards:
            yield _Rule("change", new.cells, old.cells, factor, is_named, is_likely)
        if strip.is_change and not is_backwards and (not strip.is_percent or new.is_percent):
            yield _Rule("sum", new.cells, old.cells, ONE, is_named, is_likely)
    if (strip.is_percent or strip.is_rate) and not (
        strip.is_change and strip.when == frozenset() and not strip.terms
    ):
        scales = (factor,) if strip.is_percent else (ONE, Decimal(1000), Decimal(10**6))
        for top, bottom in permutations(amounts, 2):
            is_likely = _is_likely_ratio(strip, top, bottom, top is amounts[0])
            if is_likely or top in amounts[:4]:
                for scale in scales:
                    yield _Rule("ratio", top.cells, bottom.cells, scale, is_likely=is_likely)
    elif is_priced:
        for one, other in combinations([o for o in others if o is not strip][:5], 2):
            scale = 1 / HUNDRED if one.is_percent or other.is_percent else ONE
            is_named = len(strips) == 3 and one.is_rate != other.is_rate and place == 2
            yield _Rule("product", one.cells, other.cells, scale, is_named)
    yield from _along(strip, levels[:4], lanes)


def _is_likely_ratio(strip: Strip, top: Strip, bottom: Strip, is_next: bool) -> bool:
    """ "Gross margin" is gross profit over revenue, and "% of sales" the row above over sales."""
    wanted = in_the_words_of(strip.terms | terms_of(strip.section), bottom.terms)
    is_margin = "margin" in strip.terms and not bottom.terms.isdisjoint(
        {"revenue", "sale", "turnover"}
    )
    is_base = is_margin or bool(bottom.terms and bottom.terms - {"net"} <= wanted)
    return is_base and (is_next or bool(top.terms & strip.terms))


def _along(strip: Strip, levels: list[Strip], lanes: list[Strip]) -> Iterator[_Rule]:
    """Growth from each period to the next, and each one's share of a total."""
    for level in levels:
        cells = level.cells
        if strip.is_change or strip.is_percent:
            form: Form = "change" if strip.is_percent else "sum"
            factor = HUNDRED if strip.is_percent else ONE
            for earlier in ([None, *cells[:-1]], [*cells[1:], None]):
                dated = [c if lane.when else None for c, lane in zip(cells, lanes, strict=True)]
                yield _Rule(
                    form, dated, earlier, factor, is_likely=strip.is_change and level is levels[0]
                )
        if strip.is_percent and not strip.is_change:
            for lane, base, own in zip(lanes, cells, strip.cells, strict=True):
                if base and (lane.is_total or lane is lanes[0] or (own and own.value == 100)):
                    is_named = (
                        len(levels) == 1 and lane.is_total and bool(_SHARE.search(strip.label))
                    )
                    is_named &= sum(other.is_total for other in lanes) == 1
                    yield _Rule(
                        "ratio",
                        cells,
                        [base] * len(cells),
                        HUNDRED,
                        is_named,
                        lane.is_total and level is levels[0],
                    )


def _by_best_rule(strip: Strip, rules: list[_Rule], lanes: list[Strip]) -> Iterator[Tie]:
    cost = log2(len(rules)) + _MARGIN
    best: list[Tie] = []
    best_score, is_named = (0, 0.0), False
    for rule in rules:
        if not rule.is_named and not _may_fit(strip, rule):
            continue
        ties = list(_ties(strip, rule, lanes))
        held = [tie for tie in ties if tie.holds]
        bits = sum(map(evidence, held)) + (cost if rule.is_named else 0)
        bits += cost - _LIKELY if rule.is_likely and held and not rule.is_named else 0
        is_shown = bits >= cost and (rule.is_named or 2 * len(held) >= len(ties))
        if is_shown and (not best or (len(held), bits) > best_score):
            best, best_score, is_named = ties, (len(held), bits), rule.is_named
    held_count = best_score[0]
    failed = len(best) - held_count
    is_sure = failed <= held_count / 2 or (is_named and failed <= max(held_count, 1))
    is_sure |= failed == 1 and best_score[1] >= cost + 2
    turned = [tie for tie in best if tie.factor < 0 and tie.holds]
    for tie in best:
        tie.is_sure &= is_sure and not _ADJUSTED.search(strip.label)
        if tie.form in ("ratio", "change"):  # rounded twice, or so that shares make 100
            tie.room = tie.target.half * _NUDGED
        if tie in turned and _is_wrong_sign(tie, strip, turned, best):
            yield Tie(
                tie.form, tie.target, tie.terms, tie.weights, -tie.factor, is_sure=tie.is_sure
            )
        else:
            yield tie


def _is_wrong_sign(tie: Tie, strip: Strip, turned: list[Tie], ties: list[Tie]) -> bool:
    """Some tables show a rise in cost as negative. In the rest, a lone other sign is a slip."""
    is_signed = any(other.target.value < 0 or "+" in other.target.piece.text for other in ties)
    is_lone = len(turned) == 1 and len(ties) > 2 and is_signed
    is_plain = all(term.value > 0 for term in tie.terms) and not _FOR_BETTER.search(strip.label)
    return is_lone and is_plain and tie.form in ("sum", "change")


def _may_fit(strip: Strip, rule: _Rule) -> bool:
    """A quick test, in the first few lanes, of whether it comes near."""
    tried = 0
    for target, first, second in zip(strip.cells, rule.first, rule.second, strict=True):
        if target and first and second and target.value and second.value and first is not second:
            a, b = first.value, second.value
            value = {"sum": a - b, "product": a * b, "ratio": a / b, "change": a / b - 1}[rule.form]
            size = abs(target.value)
            if abs(abs(value * rule.factor) - size) <= size / 20 + 3 * target.half:
                return True
            if (tried := tried + 1) == 3:
                break
    return False


def _ties(strip: Strip, rule: _Rule, lanes: list[Strip]) -> Iterator[Tie]:
    for lane, target, a, b in zip(lanes, strip.cells, rule.first, rule.second, strict=True):
        if not (target and a and b) or target.is_dash:
            continue
        if lane.is_change:
            continue
        form, factor = rule.form, rule.factor
        is_of_rates = a.measured != "amount" and b.measured != "amount"
        if is_of_rates and form == "change" and target.measured == "points":
            form, factor = "sum", ONE
        elif (form == "sum" and is_of_rates != (target.measured != "amount")) or (
            form == "ratio" and (is_of_rates or (lane.is_rate and a is not b))
        ):
            continue
        if (form != "sum" and not b.value) or (form == "change" and sign(a.value) != sign(b.value)):
            continue
        weights = (1, -1) if form == "sum" else (1, 1)
        tie = Tie(form, target, (a, b), weights, factor, counts=form == "product")
        if not tie.holds and form != "product":
            choices = [Tie(form, target, (a, b), weights, -factor)]
            if is_of_rates and form == "change":  # a change in a rate may be in points
                choices.append(Tie("sum", target, (a, b), (1, -1)))
            tie = next((choice for choice in choices if choice.holds), tie)
        size = abs(target.value)
        if form == "change" and not tie.holds and (size == 100 or size > 1000):
            continue  # 100% often stands for "too large to mean anything"
        yield tie


def _shares_of_a_sum(matrix: Matrix) -> Iterator[Tie]:
    """A column of shares in a table that prints no total."""
    if any(row.is_total for row in matrix.rows) or not 2 < len(matrix.rows) < 50:
        return
    for strip in (column for column in matrix.columns if column.is_percent):
        for level in (column for column in matrix.columns if not column.is_percent):
            pairs = [(s, c) for s, c in zip(strip.cells, level.cells, strict=True) if s and c]
            cells = [cell for _, cell in pairs]
            ties = [
                Tie("share", share, [cell, *(c for c in cells if c is not cell)], factor=HUNDRED)
                for share, cell in pairs
            ]
            held = [tie for tie in ties if tie.holds]
            if sum(map(evidence, held)) > _MARGIN + 2 and len(ties) - len(held) <= len(held) / 2:
                yield from ties


def _rates_in_labels(matrix: Matrix) -> Iterator[Tie]:
    """ "VAT (20%)" is that much of the subtotal above it."""
    for number, row in enumerate(matrix.rows[1:], 1):
        if not (rate := row.rate) or row.is_percent:
            continue
        above = matrix.rows[number - 1]
        for target, base in zip(row.cells, above.cells, strict=True):
            if target and base:
                factor = sign(target.value) / HUNDRED
                is_tax = re.search(r"\b(?:vat|gst|hst|tax|discount|tip|service)\b", row.label, re.I)
                tie = Tie("product", target, (base, rate), factor=factor, counts=True)
                tie.is_sure = bool(is_tax) and above.is_total
                if tie.is_sure or evidence(tie) > _MARGIN + 2:
                    yield tie


def mean_ties(row: Strip, above: list[Strip], lanes: list[Strip]) -> Iterator[Tie]:
    """A weighted average is as likely, so only one that holds in other columns can fail."""
    ties = []
    for place, target in enumerate(row.cells):
        terms = [cell for other in above if (cell := other.cells[place])]
        if target and len(terms) > 1:
            ties.append((lanes[place], Tie("mean", target, terms)))
    is_shown = any(tie.holds for _, tie in ties)
    for lane, tie in ties:
        tie.is_sure = is_shown and not lane.is_rate and not lane.is_percent
        yield tie
