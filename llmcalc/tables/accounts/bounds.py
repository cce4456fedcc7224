"""Question to working: each bound is tested, in its direction and with its end in or out."""

from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction

from llmcalc.core.digits import spelled
from llmcalc.core.doubts import Doubt
from llmcalc.core.question import Amount, Bound, Cue, Question
from llmcalc.tables.accounts.tally import Tally
from llmcalc.tables.accounts.wording import is_key, is_number, words_of
from llmcalc.tables.query.conditions import OPPOSITE, Condition
from llmcalc.tables.query.expressions import Comparison, Subquery, columns, find
from llmcalc.tables.query.writing import sql

# A column may be in percent, in cents or in thousands, and may count other units of time.
_SCALES = [Fraction(10) ** power for power in (2, -2, 3, -3, -6, -9)]
_SECONDS = {"second": 1, "minute": 60, "hour": 3600, "day": 86_400, "week": 604_800}
_MONTHS = {"month": 1, "quarter": 3, "year": 12}


def stated_bounds(tally: Tally) -> Iterator[Doubt]:
    amounts = _bounded(tally)
    tests = [c for c in tally.conditions if c.is_bound and c.number is not None]
    stated = {size for amount, _ in amounts for size in forms(amount)}
    spare = [test for test in tests if abs(test.number or 0) not in stated]
    for amount, bound in amounts:
        if own := [test for test in tests if abs(test.number or 0) in forms(amount)]:
            tally.cover(amount, own)
            yield from _other_sign(tally, amount, bound, own)
            yield from _misplaced(tally, amount, bound, own[0])
        elif same := next((t for t in spare if _has_the_effect(tally, t, amount, bound)), None):
            tally.cover(amount, [same])
        elif _needs_a_test(tally, amount, bound):
            alike = [test for test in spare if test.operator[0] == bound.sign[0]]
            tally.explained.update(alike[:1])
            fault = "has no such test"
            if alike:
                fault = f"tests {alike[0].operator} {sql(alike[0].value)}"
            text = f'The question says "{bound.text}", but the query {fault}.'
            advice = f"If the answer is only about those rows, test {bound.sign} {amount.text}."
            yield tally.missing(amount, text, advice)


def compared_the_same_way(tally: Tally) -> Iterator[Doubt]:
    """A bound that an inner query works out, as in "above the average"."""
    tests = [
        part
        for query in tally.subject.queries
        for part in find([query.conditions, query.having], Comparison)
        if part.operator in OPPOSITE and isinstance(part.right, Subquery) and columns(part.left)
    ]
    if len(tests) == len(tally.asked.comparisons) == 1 and not tally.asked.negations:
        [test], [said] = tests, tally.asked.comparisons
        is_signed = not tally.asked.cues.isdisjoint({Cue.MONEY_OUT, Cue.SIGNED})
        is_turned = is_signed and test.operator[0] != said.sign
        meant = replace(test, operator=said.sign)
        if test.operator != said.sign and not is_turned and tally.subject.matters(test, meant):
            text = f'The question says "{said.text}", but the query tests {test.operator}.'
            kind = "boundary" if test.operator[0] == said.sign else "other_sense"
            yield tally.subject.doubt(kind, text, f"Use {said.sign}.")


def _bounded(tally: Tally) -> list[tuple[Amount, Bound]]:
    """A year is a number too, to a column that holds years."""
    question = tally.asked
    years = [
        Amount(p.text, p.start, p.end, (Decimal(p.year),), bound=p.bound, is_label=True)
        for p in question.periods
        if p.year and not (p.month or p.quarter) and p not in tally.covered
    ]
    return [(amount, amount.bound) for amount in (*question.amounts, *years) if amount.bound]


def forms(amount: Amount) -> set[Fraction]:
    """The numbers that a query may have for it."""
    sizes = {abs(Fraction(value)) for value in amount.values}
    factors = [Fraction(1)]
    if amount.unit.lower().startswith("figure") and amount.value in range(4, 11):  # six figures
        sizes.add(Fraction(10) ** (int(amount.value) - 1))
    if amount.scale:
        factors += _SCALES
    elif amount.currencies:
        factors += [Fraction(100), Fraction(1, 1000)]
    for units in (_SECONDS, _MONTHS):
        if own := units.get(amount.unit.lower().removesuffix("s")):
            factors += [Fraction(own, other) for other in units.values()]
    return {size * factor for size in sizes for factor in factors}


def _other_sign(
    tally: Tally, amount: Amount, bound: Bound, tests: list[Condition]
) -> Iterator[Doubt]:
    question = tally.asked
    asked = {other.sign for a, other in _bounded(tally) if a.value == amount.value}
    if any(_sign(test, amount) == bound.sign for test in tests):
        return
    for test in tests:
        sign, typed = _sign(test, amount), sql(test.value)
        is_reversed = sign[0] != bound.sign[0]
        if sign in asked or (is_reversed and _may_be_reversed(tally, test, question)):
            continue
        meant = bound.sign if sign == test.operator else _mirrored(bound.sign)
        if tally.subject.matters(test.test, test.rewritten(meant, typed)):
            effect = f"{'takes in' if '=' in sign else 'leaves out'} exactly {typed}"
            yield tally.subject.doubt(
                "other_sense" if is_reversed else "boundary",
                f'The question says "{bound.text}", but the query tests {test.operator} {typed},'
                f" which {'is the other way round' if is_reversed else effect}.",
                f"Use {meant} {typed}.",
            )
            return


def _misplaced(tally: Tally, amount: Amount, bound: Bound, test: Condition) -> Iterator[Doubt]:
    """It is tested on an id, or in a scale that the column is not in: 45 for 45k, 10 for 10%."""
    stored, typed = (
        test.stored if test.column == test.tested else None,
        abs(test.number or Fraction()),
    )
    if not stored or not is_number(stored.info):
        return
    said, name = f'The question says "{bound.text}", but the query tests', stored.info.name
    words = words_of(tally.asked.text)
    is_named = any(word.text.lower().endswith(("id", "ids", "number")) for word in words)
    if name.lower().endswith("id") and is_key(stored.info) and not is_named:
        yield tally.subject.doubt("other_column", f"{said} {stored}.", "Test the column it means.")
    elif amount.scale:
        extent = f"SELECT min(abs({stored.sql})), max(abs({stored.sql})) FROM {stored.table_sql}"
        [(least, most)] = tally.subject.fetch(extent)
        low, high = Fraction(least or 0), Fraction(most or 0)
        fitting = {form for form in forms(amount) if low <= form <= high}
        value = abs(Fraction(amount.value))
        is_in_percent = amount.is_percent and typed == value < 1 < high and 100 * value in fitting
        if is_in_percent or (value in fitting and not low <= typed <= high):
            meant = spelled(100 * value if is_in_percent else value)
            text = f"{said} {sql(test.value)}, which is not the scale of {stored}."
            yield tally.subject.doubt("lost_scale", text, f"Use {meant}.")


def _sign(test: Condition, amount: Amount) -> str:
    """Payments over 50 are those under -50, where money out is negative."""
    is_mirrored = (test.number or 0) < 0 < amount.value
    return _mirrored(test.operator) if is_mirrored else test.operator


def _mirrored(sign: str) -> str:
    return sign.translate(str.maketrans("<>", "><"))


def _may_be_reversed(tally: Tally, test: Condition, question: Question) -> bool:
    """The other side of a bound may be tested to leave it out, or to give a CASE its ELSE."""
    is_a_branch = not test.is_filter and not any(
        call.filter is test.test for call in test.query.measures()
    )
    return is_a_branch or tally.subtracts_rows or bool(question.negations)


def _has_the_effect(tally: Tally, test: Condition, amount: Amount, bound: Bound) -> bool:
    """As `> 4` has that of "at least 5", for whole numbers."""
    if test.operator[0] != bound.sign[0]:
        return False
    is_next = abs((test.number or 0) - Fraction(amount.value)) == 1
    if is_next and test.stored and test.stored.info.type == "BIGINT" and test.column == test.tested:
        step = {">": 1, "<": -1}
        edge = (test.number or 0) + step.get(test.operator, 0)
        if edge == Fraction(amount.value) + step.get(bound.sign, 0):
            return True
    return not tally.subject.matters(test.test, test.rewritten(bound.sign, spelled(amount.value)))


def _needs_a_test(tally: Tally, amount: Amount, bound: Bound) -> bool:
    """Not so for "at least one", "over two years", or a total that the answer can compare."""
    if Cue.YES_OR_NO in tally.asked.cues or any(
        p.start == amount.start for p in tally.asked.periods
    ):
        return False
    is_a_span = amount.unit.lower().removesuffix("s") in (*_SECONDS, *_MONTHS)
    if is_a_span and (
        bound.text.lower().startswith("over") or Cue.RELATIVE_TIME in tally.asked.cues
    ):
        return False
    if amount.value == 0 or (amount.value == 1 and bound.sign == ">="):
        return False
    return not any(spelled(form) in tally.texts | tally.headings for form in forms(amount))
