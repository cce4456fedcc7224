"""Filters whose logic is off: AND beside OR without brackets, and tests that no row can pass."""

from collections.abc import Iterator

from llmcalc.core.doubts import Doubt
from llmcalc.tables.probes.comparisons import faulty_comparisons
from llmcalc.tables.probes.inquiry import from_warning
from llmcalc.tables.probes.subject import Subject
from llmcalc.tables.query.expressions import (
    And,
    Call,
    Column,
    Comparison,
    Constant,
    Expression,
    Or,
    columns,
    conjuncts,
    find,
)
from llmcalc.tables.query.shapes import narrowed
from llmcalc.tables.query.writing import sql


def missing_brackets(subject: Subject) -> Iterator[Doubt]:
    for query in subject.queries:
        for either in find(query.parts, Or):
            runs = [
                (test,) if isinstance(test, And) and test.bracketed else conjuncts(test)
                for test in either.tests
            ]
            if all(len(run) == 1 for run in runs) or _are_parallel(runs):
                continue
            tighter = " OR ".join(") AND (".join(map(sql, run)) for run in runs)
            if subject.matters(either, f"({tighter})"):
                yield subject.doubt(
                    "and_or",
                    "The filter mixes AND with OR without brackets, so the AND applies to only one"
                    " of the alternatives.",
                    "Add brackets to say which is meant, as in (a OR b) AND c.",
                )


def contradiction(subject: Subject) -> Iterator[Doubt]:
    for query in subject.queries:
        wanted: dict[Column, Constant] = {}
        for test in query.conditions:
            match test:
                case Comparison(Column() as column, "=", Constant() as value):
                    if wanted.setdefault(column, value) != value:
                        yield subject.doubt(
                            "and_or",
                            f"The filter wants {column.name} to have two values at once, which no"
                            " row has.",
                            "For either value, use IN. For things with a row of each, use"
                            " INTERSECT.",
                        )


def tautology(subject: Subject) -> Iterator[Doubt]:
    """Tests that leave no row out, though they are plainly meant to."""
    for query in subject.queries:
        for either in find(query.conditions, Or):
            unequal = [t for t in either.tests if isinstance(t, Comparison) and t.operator == "<>"]
            typed = {test for test in unequal if isinstance(test.right, Constant)}
            if len({test.left for test in typed}) < len(typed):
                text = "The filter joins two values to leave out with OR, so it leaves out neither."
                yield subject.doubt("and_or", text, "Use NOT IN.")
        parts = [narrowed(call)[1] for call in query.measures()]
        divides = any(call.name == "/" for call in find(query.values, Call))
        if divides and any(
            test and set(conjuncts(test)) <= set(query.conditions) for test in parts
        ):
            text = "The part and the whole have the same rows, so the share is always 100%."
            yield subject.doubt("whole_share", text, "Take that test out of WHERE.")


def _are_parallel(runs: list[tuple[Expression, ...]]) -> bool:
    """As in `a = 1 AND b = 2 OR a = 3 AND b = 4`, which means what it says."""
    return len({frozenset(columns(run)) for run in runs}) == 1 and min(map(len, runs)) > 1


def misread_values(subject: Subject) -> Iterator[Doubt]:
    """The query's warnings about comparisons, except where no row falls in the lost hours."""
    for warning, test in faulty_comparisons(subject.query):
        if test and (stored := test.stored):
            lost = f"{stored.sql} > DATE '{test.text}' AND {stored.sql}::DATE = '{test.text}'"
            if not subject.fetch(f"SELECT 1 FROM {stored.table_sql} WHERE {lost} LIMIT 1"):
                continue
        yield from_warning(warning, quoting=True, kind="comparison")
