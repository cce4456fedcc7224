"""Counts and rankings of the wrong thing: rows in place of what they are about, or absent rows."""

import re
from collections.abc import Iterator

from llmcalc.core.doubts import Doubt
from llmcalc.tables.probes.expressions import COUNTS, calls, conjuncts, modifier, references
from llmcalc.tables.probes.scope import Column, Select
from llmcalc.tables.probes.subject import Subject
from llmcalc.tables.sql.syntax import arguments

_LINKS = "of|in|on|at|for|per|by|from|with|the|do|does|did|is|are|was|were|has|have|had|times"
# Up to two words may come before the plural: "how many different paying customers".
_COUNTED = re.compile(
    rf"\b(?:how many|number of)((?: (?!(?:{_LINKS})\b)\w+){{0,2}}?) (?!(?:{_LINKS})\b)(\w+s)\b",
    re.I,
)
_RANKED = re.compile(r"\b(?:top|bottom|best|worst|leading)\b((?:[- ]\w+){1,3})", re.I)
_DIFFERENT = re.compile(r"\b(?:different|distinct|unique)\b", re.I)
_LEVELS = {"price", "rate", "rating", "score", "rank", "age", "time", "date", "year", "balance"}
_ID_ENDINGS = ("id", "no", "num", "number", "ref")


def counted_twice(subject: Subject) -> Iterator[Doubt]:
    """The question counts things that the data names, and some of them have several rows."""
    asked = _COUNTED.findall(subject.question)
    select = subject.root
    counts = calls(select.node.get("select_list"), COUNTS)
    if len(asked) != 1 or len(counts) != 1 or counts[0]["distinct"] or counts[0]["filter"]:
        return
    if any(not select.column(a) and references(a) for a in arguments(counts[0])):
        return
    [(before, plural)] = asked
    identity = _identity(select, plural.lower(), bool(_DIFFERENT.search(before)))
    if not identity or any(_is_grouped_by(identity, key) for key in select.columns(select.keys)):
        return
    if len(select.sources) == 1 and subject.is_unique(identity.source.table, identity.name):
        return
    once = f"count(DISTINCT {identity.sql})"
    repeats = subject.in_some_group(select, f"count({identity.sql}) > {once}")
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
    select = subject.root
    phrases = (
        re.split(rf" (?:{_LINKS})\b", p.lower())[0] for p in _RANKED.findall(subject.question)
    )
    nouns = {
        noun for phrase in phrases for word in phrase.split()[-2:] for noun in _singulars(word)
    }
    if not nouns or len(select.sources) != 1 or select.keys or select.aggregates():
        return
    order = modifier(select.node, "ORDER")
    if not order or not select.sources[0].table or modifier(select.node, "DISTINCT"):
        return
    shown = select.columns(select.node["select_list"])
    thing = next((column for column in shown if column.name.split("_")[0] in nouns), None)
    measures = select.columns(order["orders"][:1])
    if not thing or thing in measures or (measures and all(map(_has_no_total, measures))):
        return
    if subject.in_some_group(select, f"count({thing.sql}) > count(DISTINCT {thing.sql})"):
        yield subject.doubt(
            "ranked_rows",
            f"The query ranks single rows, but one {thing.name} can have several.",
            f"To rank by each one's total, use sum(...) with GROUP BY {thing.name}.",
        )


def counted_absence(subject: Subject) -> Iterator[Doubt]:
    """count(*) over a LEFT JOIN gives 1 for a row that has no match."""
    for select in subject.selects:
        counts = [call for call in select.aggregates(COUNTS) if not references(call)]
        for join, left, right in select.joins if counts else ():
            keys = select.columns(select.keys)
            if join["join_type"] != "LEFT" or not keys or any(k.source not in left for k in keys):
                continue
            if any(column.source in right for column in select.columns(select.conditions)):
                continue  # the unmatched rows are gone, or are just those that are wanted
            linked = select.columns(conjuncts(join["condition"])[:1])
            linked += [Column(right[0], name.lower()) for name in join["using_columns"]]
            key = next((column for column in linked if column.source in right), None)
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


def _identity(select: Select, plural: str, is_any_column: bool) -> Column | None:
    """What tells one of these things from another: a row of their table, or their id."""
    nouns = _singulars(plural)
    for source in select.sources:
        if source.table and source.table.name in nouns:
            is_joined = len(select.sources) > 1 and source.table.storage == "memory"
            return Column(source, "rowid") if is_joined else None
    endings = (*_ID_ENDINGS, "", "name", "code") if is_any_column else _ID_ENDINGS
    wanted = {noun + ending for noun in nouns for ending in endings}
    columns = (Column(source, name) for source in select.sources for name in source.outputs)
    return next((column for column in columns if column.name.replace("_", "") in wanted), None)


def _is_grouped_by(identity: Column, key: Column) -> bool:
    """Then there is one such thing in each group, so something else is being counted."""
    if identity.name == "rowid" and key.source.table:
        return key == Column(identity.source, key.source.table.columns[0].name)
    return key == identity
