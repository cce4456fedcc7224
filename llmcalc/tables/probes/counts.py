"""Counts and rankings of the wrong thing: rows in place of what they are about, or absent rows."""

import re
from collections.abc import Iterator

from llmcalc.core.doubts import Doubt
from llmcalc.core.question import Cue
from llmcalc.tables.probes.subject import Subject
from llmcalc.tables.query.expressions import Column, aggregates, columns
from llmcalc.tables.query.model import Query, relations

_LEVELS = {"price", "rate", "rating", "score", "rank", "age", "time", "date", "year", "balance"}
_ID_ENDINGS = ("id", "no", "num", "number", "ref")


def counted_twice(subject: Subject) -> Iterator[Doubt]:
    """The question counts things that the data names, and some of them have several rows."""
    asked = [measure for measure in subject.question.measures if measure.kind == "count"]
    query = subject.query
    counts = aggregates(query.values, "count")
    if len(asked) != 1 or len(counts) != 1 or counts[0].distinct or counts[0].filter:
        return
    if any(not isinstance(a, Column) and columns(a) for a in counts[0].arguments):
        return
    plural = next((word for word in asked[0].of[:3] if word.endswith("s")), "")
    identity = plural and _identity(query, plural, Cue.DISTINCT in subject.question.cues)
    if not identity or any(_is_grouped_by(identity, key) for key in columns(query.keys)):
        return
    if len(query.sources) == 1 and subject.is_unique(identity.source.table, identity.name):
        return
    once = f"count(DISTINCT {identity.sql})"
    repeats = subject.in_some_group(query, f"count({identity.sql}) > {once}")
    if repeats and subject.matters(counts[0], once):
        name = "their key" if identity.name == "rowid" else identity.name
        yield subject.doubt(
            "counted_twice",
            f"The question counts {plural}, but the query counts rows, and some {plural} have"
            " several.",
            f"To count each once, use count(DISTINCT ...) on {name}.",
        )


def ranked_rows(subject: Subject) -> Iterator[Doubt]:
    """The question ranks customers, say, and the query ranks their single sales."""
    query = subject.query
    standings = (ranking for ranking in subject.question.rankings if ranking.is_standing)
    nouns = {noun for r in standings for word in r.of[:3][-2:] for noun in _singulars(word)}
    if not nouns or len(query.sources) != 1 or query.keys or query.measures():
        return
    if not query.order or not query.sources[0].table or query.distinct:
        return
    shown = columns(output.value for output in query.outputs if not output.is_starred)
    thing = next((column for column in shown if column.name.split("_")[0] in nouns), None)
    measures = columns(query.order[0].value)
    if not thing or thing in measures or (measures and all(map(_has_no_total, measures))):
        return
    if subject.in_some_group(query, f"count({thing.sql}) > count(DISTINCT {thing.sql})"):
        yield subject.doubt(
            "ranked_rows",
            f"The query ranks single rows, but one {thing.name} can have several.",
            f"To rank by each one's total, use sum(...) with GROUP BY {thing.name}.",
        )


def counted_absence(subject: Subject) -> Iterator[Doubt]:
    """count(*) over a LEFT JOIN gives 1 for a row that has no match."""
    for query in subject.queries:
        counts = [call for call in query.measures("count") if not columns(call)]
        keys = columns(query.keys)
        for join in query.joins:
            left, right = relations(join.left), relations(join.right)
            if join.kind != "LEFT" or not counts or not keys:
                continue
            if any(key.source not in left for key in keys):
                continue
            if any(column.source in right for column in columns(query.conditions)):
                continue  # the unmatched rows are gone, or are just those that are wanted
            key = next((c for c in columns(join.conditions[:1]) if c.source in right), None)
            if not key or not key.source.table or subject.is_unique(key.source.table, key.name):
                continue  # in a look-up, it is the rows on the left that are counted
            if subject.matters(counts[0], f"count({key.sql})"):
                yield subject.doubt(
                    "counted_absence",
                    "count(*) after a LEFT JOIN counts 1 for a row that has no match.",
                    f"Use count({key.source.alias}.{key.name}), which counts 0 there.",
                )


def _has_no_total(column: Column) -> bool:
    return not _LEVELS.isdisjoint(column.name.split("_"))


def _singulars(word: str) -> set[str]:
    return {word, word.removesuffix("s"), word.removesuffix("es"), re.sub("ies$", "y", word)}


def _identity(query: Query, plural: str, is_any_column: bool) -> Column | None:
    """What tells one of these things from another: a row of their table, or their id."""
    nouns = _singulars(plural)
    for source in query.sources:
        if source.table and source.table.name in nouns:
            is_joined = len(query.sources) > 1 and source.table.storage == "memory"
            return Column(source, "rowid") if is_joined else None
    endings = (*_ID_ENDINGS, "", "name", "code") if is_any_column else _ID_ENDINGS
    wanted = {noun + ending for noun in nouns for ending in endings}
    named = (Column(source, name) for source in query.sources for name in source.columns)
    return next((column for column in named if column.name.replace("_", "") in wanted), None)


def _is_grouped_by(identity: Column, key: Column) -> bool:
    """Then there is one such thing in each group, so something else is being counted."""
    if identity.name == "rowid" and key.source.table:
        return key == Column(identity.source, key.source.table.columns[0].name)
    return key == identity
