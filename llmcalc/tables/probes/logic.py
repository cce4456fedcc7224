"""Filters whose logic is off: AND beside OR without brackets, and tests that no row can pass."""

from collections.abc import Iterator

from llmcalc.core.doubts import Doubt
from llmcalc.tables.probes.expressions import conjuncts, constant
from llmcalc.tables.probes.scope import Column, Select
from llmcalc.tables.probes.subject import Subject
from llmcalc.tables.sql.syntax import Node


def missing_brackets(subject: Subject) -> Iterator[Doubt]:
    for select in subject.selects:
        for node in select.parts:
            if node.get("type") != "CONJUNCTION_OR":
                continue
            runs = [
                [child] if _is_bracketed(child, subject.result.sql) else conjuncts(child)
                for child in node["children"]
            ]
            if all(len(run) == 1 for run in runs) or _are_parallel(select, runs):
                continue
            tighter = " OR ".join(") AND (".join(map(subject.sql, run)) for run in runs)
            if subject.matters(node, f"({tighter})"):
                yield subject.doubt(
                    "and_or",
                    "The filter mixes AND with OR without brackets, so the AND applies to only one"
                    " of the alternatives.",
                    "Add brackets to say which is meant, as in (a OR b) AND c.",
                )


def contradiction(subject: Subject) -> Iterator[Doubt]:
    for select in subject.selects:
        wanted: dict[Column, str] = {}
        for test in (test for test in select.conditions if test["type"] == "COMPARE_EQUAL"):
            column, value = (
                select.column(test["left"]),
                constant(test["right"], "STRING", "INTEGER"),
            )
            if column and value and wanted.setdefault(column, value) != value:
                yield subject.doubt(
                    "and_or",
                    f"The filter wants {column.name} to have two values at once, which no row has.",
                    "For either value, use IN. For things with a row of each, use INTERSECT.",
                )


def _is_bracketed(node: Node, sql: str) -> bool:
    start, text = node["query_location"], sql.encode()
    before, after = text[:start], text[start + node["query_location_length"] :]
    return before.rstrip().endswith(b"(") and after.lstrip().startswith(b")")


def _are_parallel(select: Select, runs: list[list[Node]]) -> bool:
    """As in `a = 1 AND b = 2 OR a = 3 AND b = 4`, which means what it says."""
    return len({frozenset(select.columns(run)) for run in runs}) == 1 and min(map(len, runs)) > 1
