"""Empty cells that take their rows out of a result without a word."""

from collections.abc import Iterator

from llmcalc.core.doubts import Doubt
from llmcalc.tables.connection import is_exact_number, is_float
from llmcalc.tables.model import counted
from llmcalc.tables.probes.expressions import constant, references, within
from llmcalc.tables.probes.scope import Select, Stored
from llmcalc.tables.probes.subject import Subject
from llmcalc.tables.sql.syntax import Node, arguments, function_name

_NULL_TESTS = ("OPERATOR_IS_NULL", "OPERATOR_IS_NOT_NULL")


def dropped_by_negation(subject: Subject) -> Iterator[Doubt]:
    for select in subject.selects:
        filters = [select.node.get("where_clause"), *(c["filter"] for c in select.aggregates())]
        filters += [part.get("when_expr") for part in within(select.aggregates())]
        for test in list(within(filters)):
            for stored in _excluded_on(select, test):
                empty = f"SELECT 1 FROM {stored.table_sql} WHERE {stored.sql} IS NULL LIMIT 1"
                if _is_allowed_for(subject, stored) or not subject.fetch(empty):
                    continue
                if subject.matters(test, f"coalesce({subject.sql(test)}, true)"):
                    yield subject.doubt(
                        "empty_cells",
                        f"Empty cells in {stored} make the test for what to leave out drop other"
                        " rows too.",
                        "NULL passes neither != nor NOT IN. Use IS DISTINCT FROM or NOT EXISTS; or"
                        f" add {stored.info.name} IS NOT NULL if those rows are not wanted.",
                    )


def dropped_by_addition(subject: Subject) -> Iterator[Doubt]:
    for select in subject.selects:
        for call in select.aggregates({"sum"}):
            total = select.expanded(arguments(call)[0])
            terms = _terms(total)
            stored = [column.stored for column in select.columns(total)]
            types = [column.info.type for column in stored if column]
            if len(terms) < 2 or not all(is_exact_number(t) or is_float(t) for t in types):
                continue
            if not select.is_local(total) or not (parts := [t for t in terms if references(t)]):
                continue
            filled = " OR ".join(f"({subject.sql(term)}) IS NOT NULL" for term in parts)
            chosen = [subject.sql(select.expanded(call["filter"]))] if call["filter"] else []
            rows = subject.rows(select, f"({subject.sql(total)}) IS NULL", filled, *chosen)
            if count := subject.fetch(f"SELECT count(*) {rows}", select)[0][0]:
                names = " or ".join(column.name for column in select.columns(total))
                yield subject.doubt(
                    "empty_cells",
                    f"The sum leaves out the whole of {counted(count, 'row')} in which {names} is"
                    " empty.",
                    "If empty means zero, put coalesce(column, 0) around each term.",
                )


def _excluded_on(select: Select, test: Node) -> list[Stored]:
    """The columns in which an empty cell fails `test`, if it says what a value must not be."""
    columns = []
    if test.get("type") == "COMPARE_NOTEQUAL":
        typed = [constant(test[side], "STRING", "INTEGER", "NUMERIC") for side in ("left", "right")]
        if any(text not in (None, "", "0") for text in typed):  # != '' and != 0 ask for a value
            columns = select.columns(test)
    elif test.get("type") == "COMPARE_NOT_IN" or function_name(test) in ("!~~", "!~~*"):
        columns = select.columns(test)
    elif test.get("type") == "OPERATOR_NOT":
        [negated] = test["children"]
        if negated.get("subquery_type") == "ANY":
            inner = next(s for s in select.all() if s.node is negated["subquery"]["node"])
            columns = inner.columns([item for _, item in inner.outputs])
        elif negated["type"] in ("COMPARE_IN", "COMPARE_EQUAL") or "~~" in function_name(negated):
            columns = select.columns(test)
    return [stored for column in columns if (stored := column.stored)]


def _is_allowed_for(subject: Subject, stored: Stored) -> bool:
    return any(
        column.stored == stored
        for select in subject.selects
        for column in select.columns([p for p in select.parts if p.get("type") in _NULL_TESTS])
    )


def _terms(node: Node) -> list[Node]:
    if function_name(node) in ("+", "-") and len(arguments(node)) == 2:
        return [term for side in arguments(node) for term in _terms(side)]
    return [node]
