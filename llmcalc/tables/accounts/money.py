"""Question to working, for money: its direction, and quantity times price."""

from collections.abc import Iterator
from dataclasses import replace

from llmcalc.core.doubts import Doubt
from llmcalc.core.kinds import Kind
from llmcalc.core.question import Cue
from llmcalc.tables.accounts.tally import Tally, stored_in
from llmcalc.tables.accounts.wording import QUANTITIES, is_quantity, saying, words_of
from llmcalc.tables.named import singular, stems
from llmcalc.tables.query.expressions import Call, Case, Cast, Column, Expression, Stored

_MOVEMENTS = {"amount", "amt", "value"}
_TAKINGS = {"revenue", "turnover", "taking", "income", "spend", "spent", "spending", "worth"}
_MOSTLY_OUT = 0.3  # of the rows. Fewer negative amounts are refunds in a list of sales.


def asked_direction(tally: Tally) -> Iterator[Doubt]:
    """Where money out is negative, a question about spending rests on no row of money in."""
    asked = tally.asked.cues & {Cue.MONEY_OUT, Cue.MONEY_IN}
    if len(asked) != 1 or not tally.asked.cues.isdisjoint({Cue.SIGNED, Cue.COMPARES}):
        return
    sign, wanted, other = ("<", "out", "in") if Cue.MONEY_OUT in asked else (">", "in", "out")
    for stored in (stored for stored in tally.read if _is_a_flow(tally, stored)):
        own = [c for c in tally.conditions if c.stored == stored and c.number == 0]
        tally.explained.update(own)
        labels = [c for c in tally.conditions if c.text and c.stored and not c.is_negative]
        is_turned = any(test.operator[0] not in (sign, "=") for test in own)
        if not is_turned and any(c.stored and c.stored.info.type == "VARCHAR" for c in labels):
            continue  # one payee's refunds are rightly set against its payments
        sources = (s for q in tally.subject.queries for s in q.sources if s.table == stored.table)
        swaps = [(s, f"SELECT * FROM {{}} WHERE {stored.sql} {sign} 0") for s in sources]
        if swaps and tally.subject.changes(*swaps):
            text = f"The question is about money {wanted}, but the result rests on money {other}."
            advice = f"Money out is negative: test {stored.info.name} {sign} 0."
            yield replace(tally.subject.doubt("other_direction", text, advice), words=wanted)


def grows_with_spending(tally: Tally, key: Expression) -> bool | None:
    """Where money out is negative, whether more spending makes this higher. None if unknown."""
    read = set(stored_in(key))
    if Cue.MONEY_OUT not in tally.asked.cues or Cue.SIGNED in tally.asked.cues or len(read) != 1:
        return None
    [stored] = read
    signs = {c.operator[0] for c in tally.conditions if c.stored == stored and c.number == 0}
    is_negative = signs == {"<"} or (not signs and _is_a_flow(tally, stored))
    return _is_turned(key) if is_negative else None


def _is_turned(value: Expression) -> bool | None:
    """Whether it makes a negative cell positive."""
    match value:
        case Column(stored=Stored()):
            return False
        case Column(definitions=[(_, inner)]) if value.source.kind != "recursive":
            return _is_turned(inner)
        case Call("abs"):
            return True
        case Call("-", (inner,)):
            return None if (is_turned := _is_turned(inner)) is None else not is_turned
        case Cast(inner) | Case(branches=((_, inner),)):
            return _is_turned(inner)
        case Call("sum" | "avg" | "min" | "max" | "round" | "coalesce", (inner, *_)):
            return _is_turned(inner)
    return None


def _is_a_flow(tally: Tally, stored: Stored) -> bool:
    if not is_quantity(stored.info) or _MOVEMENTS.isdisjoint(stems(stored.info.name)):
        return False
    [(out, into)] = tally.subject.fetch(
        f"SELECT count(*) FILTER (WHERE {stored.sql} < 0), count(*) FILTER (WHERE {stored.sql} > 0)"
        f" FROM {stored.table_sql}"
    )
    return bool(into and out > _MOSTLY_OUT * (out + into))


def quantity_times_price(tally: Tally) -> Iterator[Doubt]:
    """Where a row is several things at one price, neither column alone is an amount of money."""
    units = next((s for s in tally.stored if _is_units(s)), None)
    sums = [call for call in tally.calls if call.name == "sum" and not call.definition]
    added = set(stored_in([call.arguments for call in sums]))
    if not units or len(added) != 1 or tally.is_partial:
        return
    [stored], words = added, words_of(tally.asked.text)
    is_a_price = "price" in stems(stored.info.name) and "total" not in stems(stored.info.name)
    prices = [s for s in tally.stored if "price" in stems(s.info.name) and is_quantity(s.info)]
    if saying(stored.info.name, words) or not prices:
        return
    if is_a_price and _has_several(tally, units):
        text = f"The query adds up {stored}, the price of one, and leaves out {units.info.name}."
    elif stored == units and not _TAKINGS.isdisjoint(stems(tally.asked.text)):
        text = f"The question is about money, but the query adds up only {stored}."
    else:
        return
    advice = f"Use an amount, or {units.info.name} * {prices[0].info.name}."
    yield tally.subject.doubt("other_measure", text, advice)


def rows_for_units(tally: Tally) -> Iterator[Doubt]:
    """ "How many chairs?" is not the number of rows that have chairs."""
    units = next((s for s in tally.stored if _is_units(s)), None)
    calls = tally.subject.query.measures()
    if not units or not calls or any(call.name != "count" or call.distinct for call in calls):
        return
    for measure in (m for m in tally.asked.measures if m.kind == "count" and m.of):
        is_a_product = singular(measure.of[-1]) in tally.known_words and measure.of[-1].endswith(
            "s"
        )
        if is_a_product and units not in tally.read and _has_several(tally, units):
            text = f"The question counts {measure.of[-1]}, but the query counts rows, not {units}."
            yield tally.missing(measure, text, f"Use sum({units.info.name}).", "other_measure")


def _is_units(stored: Stored) -> bool:
    words = set(stems(stored.info.name))
    is_money = stored.info.kind is Kind.MONEY or words & {"price", "cost", "stock"}
    return bool(words & QUANTITIES - {"count"}) and is_quantity(stored.info) and not is_money


def _has_several(tally: Tally, units: Stored) -> bool:
    several = f"SELECT 1 FROM {units.table_sql} WHERE {units.sql} > 1 LIMIT 1"
    return bool(tally.subject.fetch(several))
