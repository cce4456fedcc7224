"""Both directions: the query's AND, OR and NOT are those of the question."""

import re
from collections.abc import Iterator
from itertools import combinations

from llmcalc.core.doubts import Doubt
from llmcalc.core.question import Cue
from llmcalc.tables.accounts.tally import Tally, stored_in
from llmcalc.tables.query.conditions import Condition
from llmcalc.tables.query.expressions import IsNull, Not, Or, columns, conjuncts, find, walk
from llmcalc.tables.query.writing import sql

_LINK = re.compile(
    r"\b(?:and|or)\b(?! (?:more|less|fewer|above|below|over|under|after|before|equal|higher|lower"
    r"|later|earlier))|[,.?;]"
)


def asked_logic(tally: Tally) -> Iterator[Doubt]:
    question = tally.asked
    if tally.is_partial:
        return
    filters = [c for c in tally.conditions if c.is_filter and c in tally.explained and c.stored]
    for one, other in combinations(filters, 2):
        if one.query is not other.query or (one.test is other.test and not one.text):
            continue
        link = _link(question.text, one, other)
        are_alternatives = one.test is other.test or any(
            _parts(either, one) != _parts(either, other)
            and _parts(either, one)
            and _parts(either, other)
            for either in find(one.query.conditions, Or)
        )
        negatives = one.is_negative + other.is_negative
        # "Not both" is rightly written with OR.
        is_plain = negatives < 2 and len(question.negations) == negatives
        is_plain &= not (one.is_under_not and other.is_under_not)
        if not is_plain or (one.value == other.value):
            continue
        if one.stored != other.stored and are_alternatives and Cue.EITHER not in question.cues:
            if not question.has_parts and not link:
                fault = "either of two conditions, where the question asks for both"
                yield _doubt(tally, fault, "Join them with AND.")
        elif one.stored != other.stored and not are_alternatives and link == "or":
            if all(any(c.test is t for t in c.query.conditions) for c in (one, other)):
                fault = "both of two conditions, where the question asks for either"
                yield _doubt(tally, fault, "Join them with OR.")
        elif are_alternatives and Cue.BOTH in question.cues and _lists_things(tally, one):
            fault = "either of two values, where the question asks for things with both"
            yield _doubt(tally, fault, "Use INTERSECT, or count the values in HAVING.")


def asked_negation(tally: Tally) -> Iterator[Doubt]:
    """Something in the query must leave rows out, and by the whole thing where that is meant."""
    negations = [words for words in tally.asked.negations if not tally.is_covered(words)]
    turns = any(isinstance(part, Not | IsNull) for part in tally.parts) or tally.subtracts_rows
    loose = [c for c in tally.conditions if c not in tally.explained]
    may_say_no = any(c.is_negative or c.is_bound or not c.text for c in tally.conditions)
    is_apart = bool(tally.subject.query.groups) or any(call.name == "-" for call in tally.calls)
    for negation in negations:
        is_about_data = any(
            negation.overlaps(name) for name in tally.question.columns
        ) or tally.names_a_table(negation)
        if is_about_data and not (turns or loose or may_say_no or is_apart):
            text = f'The question says "{negation.text}", but the query leaves nothing out.'
            yield tally.missing(negation, text, "Take the other rows.", "other_sense")
    if tally.asked.negations and not tally.subtracts_rows:
        yield from _negated_by_row(tally)


def _negated_by_row(tally: Tally) -> Iterator[Doubt]:
    """An owner of a cat and a dog has a row that is no cat, but is no owner without a cat."""
    query = tally.subject.query
    shown = columns(query.values)
    is_listed = not query.groups and all(call.distinct for call in query.measures())
    if len(query.sources) < 2 or not shown or not is_listed:
        return
    for test in (c for c in tally.conditions if c.query is query and c.is_negative and c.text):
        top = next((t for t in query.conditions if test.test in walk(t)), None)
        if not top or not test.column or any(c.source is test.column.source for c in shown):
            continue
        passes = f"CASE WHEN {sql(top)} THEN 1 ELSE 0 END"
        keys = ", ".join(column.sql for column in shown)
        rows = tally.subject.rows(query, swaps=[(top, "true")])
        mixed = f"GROUP BY {keys} HAVING min({passes}) < max({passes})"
        if tally.subject.fetch(f"SELECT count(*) {rows} {mixed} LIMIT 1"):
            yield tally.subject.doubt(
                "other_sense",
                f"The query leaves out single rows with '{test.text}', so it still lists those"
                " that have such a row beside another.",
                "To leave out all that have one, use NOT EXISTS.",
            )


def _parts(either: Or, condition: Condition) -> list[int]:
    """Which of the alternatives hold the condition."""
    return [
        place
        for place, test in enumerate(either.tests)
        if any(part is condition.test for part in walk(conjuncts(test)))
    ]


def _link(text: str, one: Condition, other: Condition) -> str:
    """The "or" or "and" that stands alone between their two values in the question."""
    values = (re.escape((c.text or sql(c.value)).strip("%")) for c in (one, other))
    places = sorted(found.span() for v in values if (found := re.search(rf"(?i)\b{v}\b", text)))
    if len(places) < 2:
        return ""
    between = text[places[0][1] : places[1][0]].lower()
    links = _LINK.findall(between)
    if links == ["and"] and len(between.split()) <= 2:
        return "and"  # "sales in the North and of desks" may be a list
    return "or" if links == ["or"] else ""


def _lists_things(tally: Tally, condition: Condition) -> bool:
    query = condition.query
    is_counted = any(each.having for each in tally.queries)
    adds_up = any(call.name != "count" for call in query.measures())
    shows_it = condition.stored in stored_in(query.values)
    return not (is_counted or adds_up or shows_it) and Cue.PICKS in tally.asked.cues


def _doubt(tally: Tally, fault: str, advice: str) -> Doubt:
    return tally.subject.doubt("and_or", f"The query takes rows that meet {fault}.", advice)
