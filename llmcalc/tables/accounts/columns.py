"""Both directions: it reads the columns, makes the groups and joins the tables that are named."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from llmcalc.core.doubts import Doubt
from llmcalc.core.question import Cue, Grouping
from llmcalc.tables.accounts.tally import Tally, stored_in
from llmcalc.tables.accounts.wording import (
    MONEY,
    PLAIN,
    TIME,
    are_alike,
    is_date,
    is_key,
    is_number,
    is_quantity,
    is_short_for,
    saying,
    words_of,
)
from llmcalc.tables.named import singular, stems
from llmcalc.tables.query.expressions import Column, Parts, Stored, columns
from llmcalc.tables.query.model import Join, Query, Relation


def named_columns(tally: Tally) -> Iterator[Doubt]:
    """It leaves a column that the question names, and reads one of that sort which it does not."""
    question, query = tally.question, tally.subject.query
    words = words_of(question.text)
    tables = {word for table in tally.tables for word in stems(table.name)}
    meant: list[Parts] = [[q.values, [key.value for key in q.order]] for q in tally.queries]
    meant.append([c.tested for c in tally.conditions if c.number is not None])
    unnamed = [
        stored
        for stored in stored_in(meant)
        if not saying(stored.info.name, words) and not is_key(stored.info)
    ]
    if any(part.definition for part in tally.parts) or any(o.is_starred for o in query.outputs):
        return
    for name in question.columns:
        own = set(stems(name.column))
        parsed = (*question.measures, *question.rankings, *question.groupings, *question.times)
        if own <= tables | PLAIN | TIME or tally.is_covered(name):
            continue
        is_read = any(are_alike(a, b) or a in b for a in own - tables for b in tally.read_words)
        if is_read and (len(own) == 1 or own <= tally.read_words | tables):
            continue
        if any(name.overlaps(o) and len(o.text) > len(name.text) for o in question.columns):
            continue
        if len(own) == 1 and any(map(name.overlaps, parsed)):
            continue
        [stored] = (s for s in tally.stored if str(s) == f"{name.table}.{name.column}")
        rivals = [other for other in unnamed if is_number(other.info) == is_number(stored.info)]
        is_computed = len(set(rivals)) > 1 and own & MONEY  # as quantity times price
        if rivals and not is_computed and not is_key(stored.info):
            text = f'The question names "{name.text}", but the query reads {rivals[0]} instead.'
            yield tally.missing(name, text, f"If it means {stored}, use that.", "other_column")


def asked_groups(tally: Tally) -> Iterator[Doubt]:
    query = tally.subject.query
    keys: list[Parts] = [[q.keys, q.distinct_on] for q in tally.queries]
    keys += [call.window.partitions for call in tally.calls if call.window]
    grouped = stored_in(keys)
    divides = any(call.name in ("/", "avg") for call in tally.calls)
    if not query.measures() or any(part.definition for part in columns(keys)):
        return
    for grouping in tally.asked.groupings:
        named = _named_by(tally, grouping)
        if not named or (divides and grouping.link == "per" and not grouped):
            continue
        tested = [c.stored for c in tally.conditions if not c.is_filter or c.operator == "="]
        if any(_is_the_same(tally, one, other) for one in named for other in grouped):
            continue
        if set(named) & set(tested) or (divides and grouping.link == "per"):
            continue
        fault = f"groups by {grouped[0]}" if grouped else "gives one figure for all"
        text = f'The question says "{grouping.text}", but the query {fault}.'
        yield tally.missing(grouping, text, f"Group by {named[0].info.name}.", "other_groups")


def _named_by(tally: Tally, grouping: Grouping) -> list[Stored]:
    """The columns that could tell these groups apart."""
    nouns = set(map(singular, grouping.of))
    nouns |= {short for short in tally.headings for noun in nouns if is_short_for(short, noun)}
    labels = [stored for stored in tally.stored if not is_quantity(stored.info)]
    if not nouns or (tally.asked.rankings and not tally.asked.order and grouping.link == "by"):
        return []  # "the top 3 by revenue"
    is_named = any(set(stems(stored.info.name)) <= nouns for stored in labels)
    is_a_table = grouping.link != "by" and any(set(stems(t.name)) <= nouns for t in tally.tables)
    is_timed = bool(nouns & TIME - {"time"}) and any(is_date(s.info) for s in labels)
    if not (is_named or is_a_table or is_timed):
        return []
    return [
        stored
        for stored in tally.stored
        if any(noun in name for noun in nouns for name in (stored.info.name, stored.table.name))
        or nouns & set(stems(f"{stored.info.name} {stored.table.name}"))
        or (nouns & TIME and is_date(stored.info))
    ]


def _is_the_same(tally: Tally, one: Stored, other: Stored) -> bool:
    """The same column, or one that a join makes equal to it."""
    tests = [t for q in tally.queries for j in q.joins for t in (*j.conditions, *q.conditions)]
    return one == other or any({one, other} <= set(stored_in(test)) for test in tests)


def merged_namesakes(tally: Tally) -> Iterator[Doubt]:
    """Two customers of one name are added together, though their ids tell them apart."""
    if any("name" in map(singular, grouping.of) for grouping in tally.asked.groupings):
        return
    for query in tally.subject.queries:
        keys = columns(query.keys) if query.measures() and not query.is_correlated else []
        for name in keys:
            own = _id_of(name)
            if own and own not in keys and own not in columns(query.measures("count")):
                found = tally.subject.in_some_group(query, f"count(DISTINCT {own.sql}) > 1")
                if found:
                    text = (
                        f"Rows with the same {name.name} but another {own.name} are taken as one."
                    )
                    yield tally.subject.doubt("merged_names", text, f"Group by {own.name} too.")


def _id_of(name: Column) -> Column | None:
    """`customer_id` beside `customer_name`, or the id of the table whose `name` it is."""
    *thing, last = stems(name.name) or [""]
    if last != "name" or not name.stored:
        return None
    table = [singular(word) for word in stems(name.stored.table.name)]
    ids = [[*thing, "id"], *([[*table, "id"], ["id"]] if thing in ([], table) else [])]
    return next(
        (Column(name.source, c) for c in name.source.columns if list(stems(c)) in ids), None
    )


def repeated_lines(tally: Tally) -> Iterator[Doubt]:
    """A list has the same line several times, where each thing is wanted once."""
    query, rows = tally.subject.query, tally.subject.result.rows
    if query.groups or query.distinct or len(set(map(repr, rows))) == len(rows):
        return
    shown = {column.source for column in columns(query.values)}
    are_amounts = any(is_quantity(stored.info) for stored in stored_in(query.values))
    is_joined = len(query.sources) > 1 and len(shown) == 1 and not are_amounts
    is_listed = Cue.PICKS in tally.asked.cues and not are_amounts
    if is_joined or is_listed or Cue.DISTINCT in tally.asked.cues:
        text = "The result lists the same thing more than once."
        yield tally.subject.doubt("counted_twice", text, "To list each once, use DISTINCT.")


def unasked_joins(tally: Tally) -> Iterator[Doubt]:
    """A table that gives the query nothing, and is not named, can only drop or repeat its rows."""
    words = words_of(" ".join(each.text for each in (tally.asked, *tally.asked.earlier[-1:])))
    if Cue.FOREIGN in tally.asked.cues:
        return
    for query in tally.subject.queries:
        for join in query.joins:
            for side, other in ((join.right, join.left), (join.left, join.right)):
                if not isinstance(side, Relation) or not side.table or join.kind != "INNER":
                    continue
                is_named = any(
                    stems(word.text)[0] in side.name
                    for word in words
                    if len(word.text) > 3 and word.text.lower() not in PLAIN
                ) or saying(side.name, words)
                if is_named or _is_used(tally, query, join, side):
                    continue
                if tally.subject.matters(join, other):
                    text = f"It is assumed that you mean only the rows with a match in {side.name}."
                    advice = "That join changes the result. If it is not meant, leave it out."
                    doubt = tally.subject.doubt("assumed_condition", text, advice, mendable=False)
                    yield replace(doubt, clearable=True)


def _is_used(tally: Tally, query: Query, join: Join, side: Relation) -> bool:
    def uses(parts: list[Column]) -> int:
        return Counter(part.source for part in parts)[side]

    everywhere = [part for part in tally.parts if isinstance(part, Column)]
    in_join = columns(join.conditions)
    is_plain = len(join.conditions) == 1 and len(in_join) == 2
    return not is_plain or uses(everywhere) > uses(in_join)
