"""Both directions: the query ranks the way that is asked, and keeps as many rows."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal

from llmcalc.core.doubts import Doubt
from llmcalc.core.question import Cue, Ranking
from llmcalc.tables.accounts.money import grows_with_spending
from llmcalc.tables.accounts.tally import Tally, calls_in, stored_in
from llmcalc.tables.accounts.wording import is_date, is_key, is_quantity
from llmcalc.tables.named import singular, stems
from llmcalc.tables.query.expressions import Column, Expression, Stored, columns
from llmcalc.tables.query.model import Query

_LEVELS = {"price", "rate", "rating", "score", "rank", "age", "time", "date", "year", "balance"}
_PLACES = {"rank", "ranking", "position", "place", "placing", "priority", "seed"}
_GAINS = {"rating", "score", "revenue", "sale", "profit", "amount", "total", "point", "margin"}
# The biggest of these is the lowest number.
_LOSSES = {"drop", "fall", "decline", "decrease", "loss", "affordable", "deficit", "shortfall"}
_AGES = {"age", "year", "birth", "born", "dob", "old", "date", "founded", "established", "built"}
# What is added up over a thing's rows before things are ranked.
_FLOWS = {"revenue", "sale", "turnover", "unit", "spending", "income", "profit", "money"}
_BESIDE = 20  # characters between the two words of "the highest and lowest"
_ENDS = {"max": True, "arg_max": True, "min": False, "arg_min": False}


@dataclass(frozen=True)
class _End:
    """One way in which the query picks out the highest or lowest of something."""

    key: Expression
    highest: bool

    @property
    def stored(self) -> list[Stored]:
        return stored_in(self.key)


def asked_rankings(tally: Tally) -> Iterator[Doubt]:
    question, query = tally.asked, tally.subject.query
    if question.order and query.order:
        if query.order[0].descending != question.order.highest and len(query.order) == 1:
            text = f'The question says "{question.order.text}", but the query sorts the other way.'
            yield tally.subject.doubt("other_sense", text, "Turn the order round.")
        return
    rankings, ends = _rankings(tally), _ends(tally)
    if not rankings:
        return
    said = rankings[-1]
    is_cut = query.limit and not query.order and tally.subject.result.row_count == query.limit.rows
    is_by_name = ends and all(_is_a_label(end.key) for end in ends) and said.highest is not None
    if (is_cut and not ends and _has_more(tally)) or (is_by_name and not _is_about_time(said)):
        text = (
            f'The question asks for the "{said.text}", but the query does not rank by any amount.'
        )
        yield tally.missing(said, text, "Order by what is ranked.", "other_ranking")
    elif ends and not any(_agrees(tally, ranking, end) for ranking in rankings for end in ends):
        end = "highest" if ends[0].highest else "lowest"
        if grows_with_spending(tally, ends[0].key) is False:
            end += f" number, which is the {'least' if ends[0].highest else 'most'} spent"
        text = f'The question asks for the "{said.text}", but the query takes the {end}.'
        yield tally.missing(said, text, "Take the other end.", "other_sense")
    elif ends and (lost := next((r for r in rankings if _is_lost(tally, r, ends)), None)):
        text = f'The question asks for the "{lost.text}", but the query does not take that.'
        yield tally.missing(
            lost, text, "Rank by what it names, and take that row.", "other_ranking"
        )
    elif ends:
        yield from _by_another_column(tally, said, ends)
    elif said.highest is not None and _is_one_plain_figure(tally):
        text = f'The question asks for the "{said.text}", but the query ranks nothing.'
        yield tally.missing(said, text, "Rank, or use min or max.", "other_ranking")


def _is_lost(tally: Tally, ranking: Ranking, ends: list[_End]) -> bool:
    """It takes the first for the second, one end of two, or another column for an age."""
    query, words = tally.subject.query, set(stems(ranking.text))
    is_single = len(tally.queries) == len(ends) == tally.subject.result.row_count == 1
    is_first = is_single and not (query.limit and query.limit.offset)
    if ranking.place > 1:
        return is_first and not any(call.window for call in tally.calls)
    if words & {"oldest", "youngest"} and all(end.stored for end in ends):
        ranked = [stored.info for end in ends for stored in end.stored]
        return not any(is_date(c) or is_key(c) or _AGES & set(stems(c.name)) for c in ranked)
    opposite = [r for r in tally.asked.rankings if r.highest == (not ranking.highest)]
    is_paired = any(0 < abs(r.start - ranking.start) <= _BESIDE for r in opposite)
    is_plain = ranking.highest is not None and not ranking.is_standing and not query.groups
    return is_plain and is_paired and all(end.highest != ranking.highest for end in ends)


def _is_one_plain_figure(tally: Tally) -> bool:
    query = tally.subject.query
    is_picked = query.groups or query.order or any(call.name == "mode" for call in tally.calls)
    return bool(query.measures()) and not is_picked


def asked_limit(tally: Tally) -> Iterator[Doubt]:
    """The limit of the result itself. One inside the query belongs to the row account."""
    question, query = tally.asked, tally.subject.query
    if not query.limit or not (rows := query.limit.rows) or Cue.FOREIGN in question.cues:
        return
    shown = tally.subject.result.row_count
    counted = [ranking for ranking in question.rankings if ranking.count]
    if any(amount.value == rows for amount in question.amounts):
        return
    if counted:
        wanted = counted[0].count or 0
        if shown > wanted or (shown == rows < wanted and _has_more(tally)):
            text = f'The question asks for the "{counted[0].text}", but the query keeps {rows}.'
            yield tally.missing(counted[0], text, f"Use LIMIT {wanted}.", "other_limit")
        return
    is_ranked = question.rankings or (
        tally.is_partial and any(q.rankings for q in question.earlier)
    )
    is_sorted = any(each.order for each in tally.queries)
    if not question.order and is_sorted and (is_ranked or (rows == 1 and _picks_one(tally, query))):
        return
    if shown == rows and _has_more(tally):
        text = f"The query keeps only {rows} of its rows, which the question does not ask for."
        yield tally.subject.doubt("unasked_limit", text, "For the answer, leave LIMIT out.")


def ranked_rows(tally: Tally) -> Iterator[Doubt]:
    """The question ranks customers, say, and the query ranks their single sales."""
    subject, query, question = tally.subject, tally.subject.query, tally.asked
    standings = [ranking for ranking in question.rankings if ranking.is_standing]
    nouns = {singular(word) for ranking in standings for word in ranking.of[:3][-2:]}
    is_totalled = any(measure.kind == "total" for measure in question.measures)
    is_totalled &= "total" not in tally.read_words
    is_flow = any(_FLOWS.intersection(map(singular, r.of[-1:])) for r in question.rankings)
    is_flow &= "single" not in stems(question.text) and not question.measures
    is_flow &= not any(ranking.count for ranking in question.rankings)  # "the top 3 sales"
    if question.rankings and (is_totalled or is_flow):
        nouns.update(stems(question.text))
    is_by_row = all(call.name in ("min", "max") for call in query.measures())
    if not nouns or len(query.sources) != 1 or not is_by_row or (query.keys and not is_flow):
        return
    if not query.order or not query.sources[0].table or query.distinct:
        return
    shown = columns(output.value for output in query.outputs if not output.is_starred)
    measures = columns(query.order[0].value)
    thing = next((c for c in shown if c.name.split("_")[0] in nouns and c not in measures), None)
    if not thing or (measures and all(map(_has_no_total, measures))):
        return
    if subject.in_some_group(query, f"count({thing.sql}) > count(DISTINCT {thing.sql})"):
        yield subject.doubt(
            "ranked_rows",
            f"The query ranks single rows, but one {thing.name} can have several.",
            f"To rank by each one's total, use sum(...) with GROUP BY {thing.name}.",
        )


def _rankings(tally: Tally) -> list[Ranking]:
    """In "the top 3 with the fewest", the plainer word decides. A heading's word is no ranking."""
    found = [
        ranking
        for ranking in tally.asked.rankings
        if not tally.is_covered(ranking)
        and not set(stems(ranking.text)) <= tally.read_words
        and not any(ranking.overlaps(time) for time in tally.asked.times)
        and ranking.text.lower()[:3] not in tally.read_words
    ]
    return [ranking for ranking in found if not ranking.is_standing] or found


def _ends(tally: Tally) -> list[_End]:
    firsts = [query.order[0] for query in tally.queries if query.order and query.limit]
    firsts += [call.window.order[0] for call in tally.calls if call.window and call.window.order]
    firsts += [call.order[0] for call in tally.calls if call.order]
    ends = [_End(first.value, first.descending) for first in firsts]
    extremes = (call for call in tally.calls if call.name in _ENDS and call.arguments)
    return ends + [_End(call.arguments[-1], _ENDS[call.name]) for call in extremes]


def _agrees(tally: Tally, ranking: Ranking, end: _End) -> bool:
    is_by_size = ranking.highest is not None and _LOSSES.isdisjoint(map(singular, ranking.of))
    if is_by_size and (grows := grows_with_spending(tally, end.key)) is not None:
        return ranking.highest == (end.highest == grows)
    names = {word for stored in end.stored for word in stems(stored.info.name)}
    said = stems(ranking.text)
    has_negatives = any(
        isinstance(cell, int | float | Decimal) and cell < 0
        for row in tally.subject.result.rows
        for cell in row
    ) or any(c.number == 0 and c.operator[0] == "<" for c in tally.conditions)
    if has_negatives or names & _PLACES or _LOSSES.intersection(map(singular, ranking.of)):
        return True
    if any(call.name == "-" for call in calls_in(end.key)) and not end.stored[1:]:
        return True
    is_dated = any(is_date(s.info) for s in end.stored) or names & {"year", "birth", "born", "dob"}
    is_plain = isinstance(end.key, Column) or not calls_in(end.key)
    highest = ranking.highest
    if {"oldest", "youngest"}.intersection(said) and is_plain and (is_dated or "age" in names):
        highest = ("oldest" in said) != bool(is_dated)
    elif {"first", "last"}.intersection(said) and is_dated and is_plain:
        highest = "last" in said
    elif {"best", "worst"}.intersection(said) and (names & _GAINS or _is_takings(end, names)):
        highest = "best" in said
    elif {"newest", "latest"}.intersection(said) and "age" in names:
        highest = False
    elif is_dated and {"longest", "shortest"}.intersection(said):
        highest = None  # who has been here the longest came first
    return highest in (None, end.highest)


def _is_takings(end: _End, names: set[str]) -> bool:
    is_added = any(call.name == "sum" for call in calls_in(end.key))
    return is_added and not names.isdisjoint({"price", "qty", "quantity"})


def _by_another_column(tally: Tally, ranking: Ranking, ends: list[_End]) -> Iterator[Doubt]:
    nouns = set(map(singular, ranking.of))
    ranked = [stored for end in ends for stored in end.stored]
    words = {word for stored in ranked for word in stems(stored.info.name)}
    if ranking.is_standing or ranking.highest is None or _is_about_time(ranking) or nouns & words:
        return
    named = [s for s in tally.stored if is_quantity(s.info) and set(stems(s.info.name)) <= nouns]
    if named and not words.intersection(stems(tally.asked.text)) and len(ranked) == 1:
        text = f"The question ranks by {named[0].info.name}, but the query ranks by {ranked[0]}."
        yield tally.missing(ranking, text, f"Rank by {named[0].info.name}.", "other_ranking")


def _is_a_label(key: Expression) -> bool:
    stored = key.stored if isinstance(key, Column) else None
    if not stored:
        return False
    return stored.info.type == "VARCHAR" and not _LEVELS.intersection(stems(stored.info.name))


def _is_about_time(ranking: Ranking) -> bool:
    return bool({"latest", "earliest", "newest", "recent"} & {*stems(ranking.text), *ranking.of})


def _picks_one(tally: Tally, query: Query) -> bool:
    """ "Which variant won?" asks for one, and so does "What is the balance?" of a dated list."""
    first = stored_in([key.value for key in query.order[:1]])
    if any(is_date(s.info) or is_key(s.info) for s in first) and not query.groups:
        is_opening = not {"opening", "starting", "initial"}.isdisjoint(stems(tally.asked.text))
        if query.order[0].descending != is_opening:
            return True
    cues = tally.asked.cues  # "Do men or women tip more?" picks one too
    return not cues.isdisjoint({Cue.PICKS, Cue.EITHER}) and Cue.GROUPS not in cues


def _has_more(tally: Tally) -> bool:
    query = tally.subject.query
    return tally.subject.matters(query, replace(query, limit=None))


def _has_no_total(column: Column) -> bool:
    return not _LEVELS.isdisjoint(column.name.split("_"))
