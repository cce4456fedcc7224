"""Both directions: the query takes the measure that is asked for, and counts the right thing."""

from collections.abc import Iterator
from dataclasses import replace

from llmcalc.core.doubts import Doubt
from llmcalc.core.kinds import Kind
from llmcalc.core.question import Cue, Measure
from llmcalc.tables.accounts.tally import Tally, calls_in, stored_in
from llmcalc.tables.accounts.wording import QUANTITIES, is_key, is_number, is_quantity
from llmcalc.tables.named import singular, stems
from llmcalc.tables.query.expressions import Call, Case, Column, Stored, aggregates, columns, find
from llmcalc.tables.query.model import Query
from llmcalc.tables.query.writing import sql

_TAKES = {
    "sum": "adds up",
    "count": "counts",
    "avg": "takes the mean",
    "median": "takes the median",
    "min": "takes the lowest value",
    "max": "takes the highest value",
}
_SAME = {"count_if": "count", "fsum": "sum", "favg": "avg", "quantile_cont": "median"}
_SAME |= {"quantile_disc": "median", "approx_count_distinct": "count", "decimal_average": "avg"}
_ANSWERED_BY = {
    "total": ("sum", "count"),
    "count": ("count", "sum"),
    "mean": ("avg",),
    "median": ("median",),
    "share": ("sum", "count", "avg"),
}
_UNITS = {"unit", "item", "piece", "copy"}
_ID_ENDINGS = ("id", "no", "num", "number", "ref")


def asked_measures(tally: Tally) -> Iterator[Doubt]:
    query = tally.subject.query
    behind = calls_in([query.values, query.having, [key.value for key in query.order]])
    final = [call for call in behind if _kind(call) and not _picks_a_label(call)]
    if not final and not tally.asked.rankings:
        final = [call for call in behind if _kind(call) and tally.asked.measures]
    if not final or any(call.definition for call in behind):
        return  # the rows themselves are shown, or the user's definition says what to take
    taken = {_kind(call) for call in tally.calls}
    asked = [m for m in tally.asked.measures if not _is_in_a_heading(tally, m)]
    for measure in asked:
        if taken.isdisjoint(_ANSWERED_BY[measure.kind]):
            yield from _not_taken(tally, measure, asked, final)
        elif measure.kind in ("total", "count"):
            yield from _rows_or_amounts(tally, measure, final)
    if not asked:
        yield from _not_asked(tally, final)
    yield from _added_ids(tally, final)


def _added_ids(tally: Tally, final: list[Call]) -> Iterator[Doubt]:
    for call in (call for call in final if _kind(call) in ("sum", "avg") and call.arguments):
        stored = call.arguments[0].stored if isinstance(call.arguments[0], Column) else None
        is_an_id = stored and stored.info.name.lower().endswith("id") and is_key(stored.info)
        if is_an_id and not any(word.endswith("id") for word in stems(tally.asked.text)):
            text = f"The query treats {stored} as an amount, but it is an id."
            yield tally.subject.doubt("other_measure", text, "To count them, use count().")


def _kind(call: Call) -> str:
    name = _SAME.get(call.name, call.name)
    return name if name in _TAKES else ""


def _picks_a_label(call: Call) -> bool:
    is_extreme = call.name in ("min", "max")
    return is_extreme and not any(is_quantity(s.info) for s in stored_in(call.arguments))


def _is_in_a_heading(tally: Tally, measure: Measure) -> bool:
    """As in "the highest total", where a column is called Total."""
    words = {*stems(measure.text), *(("avg",) if measure.kind == "mean" else ())} - {"of"}
    has_another = len(tally.asked.measures) > 1 or bool(tally.asked.rankings)
    return not words.isdisjoint(tally.read_words) and (has_another or measure.kind == "mean")


def _not_taken(
    tally: Tally, measure: Measure, asked: list[Measure], final: list[Call]
) -> Iterator[Doubt]:
    names = {call.name for call in tally.calls}
    kinds = {_kind(call) for call in final}
    if measure.kind == "share" or (measure.kind == "mean" and "/" in names):
        return
    if measure.kind == "median" and any(call.window for call in tally.calls):
        return
    # In "the average number of stops" and "the highest total", the first word says what to take.
    leading = [other for other in (*asked, *tally.asked.rankings) if other.start < measure.start]
    if measure.kind in ("total", "count") and (leading or kinds <= _wanted(tally, asked)):
        return
    if measure.kind == "mean" and Cue.YES_OR_NO in tally.asked.cues and len(asked) > 1:
        return
    word = measure.kind if measure.kind != "count" else "number of them"
    text = f"The question asks for the {word}, but the query {_TAKES[_kind(final[0])]}."
    advice = f"Use {_ANSWERED_BY[measure.kind][0]}()."
    is_a_step = measure.kind == "mean" and kinds <= {"sum", "count"}  # a division may follow
    if len(asked) > 1 and measure.kind == "median" and Cue.YES_OR_NO in tally.asked.cues:
        return
    kind = "unfinished_measure" if is_a_step else "other_measure"
    if measure.kind in ("mean", "median") and kinds <= {"avg", "median"}:
        kind = "other_average"
    yield tally.missing(measure, text, advice, kind)


def _wanted(tally: Tally, asked: list[Measure]) -> set[str]:
    wanted = {name for measure in asked for name in _ANSWERED_BY[measure.kind]}
    return wanted | {"min", "max"} if tally.asked.rankings else wanted


def _rows_or_amounts(tally: Tally, measure: Measure, final: list[Call]) -> Iterator[Doubt]:
    """It counts rows where amounts are to be added up, or the reverse."""
    nouns = {singular(word) for word in measure.of}
    kinds = {_kind(call) for call in final}
    things = {word for table in tally.tables for word in stems(table.name)}
    if kinds == {"count"} and Cue.DISTINCT not in tally.asked.cues and not nouns & things:
        tested = stored_in([c.tested for c in tally.conditions])
        for stored in tally.stored:
            words = set(stems(stored.info.name))
            is_named = words <= nouns or (nouns & _UNITS and words & QUANTITIES)
            is_a_total = measure.kind == "total" or words & QUANTITIES
            if is_named and is_a_total and is_quantity(stored.info) and stored not in tested:
                text = f"The question asks about {stored}, but the query counts rows."
                yield tally.missing(measure, text, f"Use sum({stored.info.name}).", "other_measure")
                return
    is_one_figure = not tally.subject.query.groups or bool(tally.asked.groupings)
    if kinds == {"sum"} and is_one_figure and not any(find(call.arguments, Case) for call in final):
        added = [stored for call in final for stored in stored_in(call.arguments)]
        if added and all(_is_no_count(stored, measure, nouns) for stored in added):
            text = f'The question asks "{measure.text}", but the query adds up {added[0]}.'
            yield tally.missing(measure, text, "Use count().", "other_measure")


def _is_no_count(stored: Stored, measure: Measure, nouns: set[str]) -> bool:
    words = set(stems(stored.info.name))
    if is_number(stored.info) and is_key(stored.info):
        return words.isdisjoint({"num", "number"})
    is_money = stored.info.kind is Kind.MONEY or words & {"amount", "price", "cost", "revenue"}
    is_in_money = nouns & {"dollar", "euro", "pound"} or nouns & words
    return measure.kind == "count" and bool(is_money) and not is_in_money


def _not_asked(tally: Tally, final: list[Call]) -> Iterator[Doubt]:
    question = tally.asked
    if tally.is_partial or question.measures:
        return
    kinds = {_kind(call) for call in final}
    is_one_end = len(kinds) == 1 and kinds <= {"min", "max"} and not question.rankings
    is_rows = kinds == {"count"} and "/" not in {call.name for call in tally.calls}
    is_mean = kinds == {"avg"} and Cue.HAPPENED in question.cues and Cue.GROUPS not in question.cues
    is_ranked = bool(question.rankings)
    if Cue.HOW_MUCH in question.cues and (is_one_end or is_mean or (is_rows and not is_ranked)):
        text = f"The question asks how much, but the query {_TAKES[kinds.pop()]}."
        yield tally.subject.doubt("other_measure", text, "Use sum().")
    elif (is_one_end or (kinds == {"avg"} and not is_ranked)) and _picks_among_several(
        tally, final
    ):
        text = f"It is assumed that you mean the {_TAKES[kinds.pop()].removeprefix('takes the ')}."
        advice = "The question does not ask for that. If it is meant, say so in the answer."
        doubt = tally.subject.doubt("assumed_measure", text, advice, mendable=False)
        yield replace(doubt, clearable=True)


def _picks_among_several(tally: Tally, final: list[Call]) -> bool:
    """The max() of one row's cell is only a way to show that cell."""
    query = tally.subject.query
    own = [call for call in final if call in query.measures() and call.arguments]
    tests = (f"min({sql(call.arguments[0])}) < max({sql(call.arguments[0])})" for call in own)
    return bool(own) and bool(tally.subject.in_some_group(query, " OR ".join(tests)))


def counted_twice(tally: Tally) -> Iterator[Doubt]:
    """The question counts things that the data names, and some of them have several rows."""
    subject, query = tally.subject, tally.subject.query
    asked = [measure for measure in tally.asked.measures if measure.kind == "count"]
    counts = aggregates([query.values, query.having, [key.value for key in query.order]], "count")
    if len(asked) != 1 or len(set(counts)) != 1 or counts[0].distinct or counts[0].filter:
        return
    if any(not isinstance(a, Column) and columns(a) for a in counts[0].arguments):
        return
    plural = next((word for word in asked[0].of[:3] if word.endswith("s")), "")
    is_distinct = Cue.DISTINCT in tally.asked.cues
    identity = _identity(query, singular(plural), is_distinct) if plural else None
    if is_distinct and not identity and columns(counts[0]):
        identity = columns(counts[0])[0]
    if not identity or identity in columns(query.keys):  # then something else is being counted
        return
    once = f"count(DISTINCT {identity.sql})"
    if subject.changes(*((count, once) for count in counts)) and subject.in_some_group(
        query, f"count({identity.sql}) > {once}"
    ):
        things = plural or "different values"
        yield subject.doubt(
            "counted_twice",
            f"The question counts {things}, but the query counts rows, and some have several.",
            f"To count each once, use count(DISTINCT ...) on {identity.name}.",
        )


def _identity(query: Query, noun: str, is_any_column: bool) -> Column | None:
    """What tells one of these things from another: the key of their table, or their id."""
    for source in query.sources:
        if source.table and singular(source.table.name) == noun:
            keys = [c.name for c in source.table.columns[:1] if is_key(c) or noun in c.name]
            is_joined = len(query.sources) > 1 and bool(keys)
            return Column(source, keys[0].lower()) if is_joined else None
    endings = (*_ID_ENDINGS, "", "name", "code") if is_any_column else _ID_ENDINGS
    wanted = {noun + ending for ending in endings}
    named = [Column(source, name) for source in query.sources for name in source.columns]
    found = [column for column in named if column.name.replace("_", "") in wanted]
    labels = (c for c in named if c.name == noun and c.stored and not is_number(c.stored.info))
    return next(iter(found), None) or next(labels, None)
