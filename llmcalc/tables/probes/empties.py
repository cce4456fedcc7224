"""Empty cells that take their rows out of a result without a word."""

from collections.abc import Iterator

from llmcalc.core.doubts import Doubt
from llmcalc.tables.connection import is_exact_number, is_float
from llmcalc.tables.model import counted
from llmcalc.tables.probes.subject import Subject
from llmcalc.tables.query.expressions import (
    Call,
    Case,
    Column,
    Comparison,
    Expression,
    In,
    IsNull,
    Like,
    Not,
    Parts,
    Stored,
    Subquery,
    bare,
    columns,
    constant,
    find,
    walk,
)
from llmcalc.tables.query.shapes import terms
from llmcalc.tables.query.writing import sql


def dropped_by_negation(subject: Subject) -> Iterator[Doubt]:
    null_tests = [p for query in subject.queries for p in query.parts if isinstance(p, IsNull)]
    allowed_for = [column.stored for column in columns(null_tests)]
    for query in subject.queries:
        whens = [test for case in find(query.measures(), Case) for test, _ in case.branches]
        for test in walk([query.conditions, [call.filter for call in query.measures()], whens]):
            for stored in _excluded_on(test):
                empty = f"SELECT 1 FROM {stored.table_sql} WHERE {stored.sql} IS NULL LIMIT 1"
                if stored in allowed_for or not subject.fetch(empty):
                    continue
                if subject.matters(test, f"coalesce({sql(test)}, true)"):
                    yield subject.doubt(
                        "empty_cells",
                        f"Empty cells in {stored} make the test for what to leave out drop other"
                        " rows too.",
                        "NULL passes neither != nor NOT IN. Use IS DISTINCT FROM or NOT EXISTS; or"
                        f" add {stored.info.name} IS NOT NULL if those rows are not wanted.",
                    )


def dropped_by_addition(subject: Subject) -> Iterator[Doubt]:
    for query in subject.queries:
        for call in query.measures("sum"):
            total = call.arguments[0]
            added = terms(total)
            types = [column.stored.info.type for column in columns(total) if column.stored]
            if len(added) < 2 or not all(is_exact_number(t) or is_float(t) for t in types):
                continue
            if not query.is_local(total) or not (parts := [t for t in added if columns(t)]):
                continue
            filled = " OR ".join(f"{sql(term)} IS NOT NULL" for term in parts)
            rows = subject.rows(query, IsNull(total), filled, call.filter or "true")
            if count := subject.fetch(f"SELECT count(*) {rows}")[0][0]:
                names = " or ".join(column.name for column in columns(total))
                yield subject.doubt(
                    "empty_cells",
                    f"The sum leaves out the whole of {counted(count, 'row')} in which {names} is"
                    " empty.",
                    "If empty means zero, put coalesce(column, 0) around each term.",
                )


def counted_as_zero(subject: Subject) -> Iterator[Doubt]:
    """sum(x) / count(*) is no mean of x if some rows have none."""
    for query in subject.queries:
        for part in find(query.values, Call):
            match part.name, [*map(bare, part.arguments)]:
                case "/", [Call("sum", (Column() as column,), filter=None), Call("count", ()) as n]:
                    if not n.filter and subject.matters(n, f"count({column.sql})"):
                        text = f"The mean takes the empty cells of {column.name} as zero."
                        advice = "Use avg(), or coalesce(column, 0) if they do mean zero."
                        yield subject.doubt("empty_cells", text, advice)


def _excluded_on(test: Expression) -> list[Stored]:
    """The columns in which an empty cell fails `test`, if it says what a value must not be."""
    tested: Parts = None
    match test:
        case Comparison(left, "<>", right):
            typed = [constant(side, "text", "integer", "decimal") for side in (left, right)]
            if any(text not in (None, "", "0") for text in typed):  # != '' and != 0 ask for a value
                tested = test
        case Not(Subquery(inner, "any")):
            tested = inner.values
        case Not(In() | Like() | Comparison(_, "=")):
            tested = test
    return [column.stored for column in columns(tested) if column.stored]
