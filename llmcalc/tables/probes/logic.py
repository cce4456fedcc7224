"""AND beside OR without brackets, where the brackets would change the result."""

from collections.abc import Iterator

from llmcalc.core.doubts import Doubt
from llmcalc.tables.probes.expressions import conjuncts
from llmcalc.tables.probes.scope import Select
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


def _is_bracketed(node: Node, sql: str) -> bool:
    start, text = node["query_location"], sql.encode()
    before, after = text[:start], text[start + node["query_location_length"] :]
    return before.rstrip().endswith(b"(") and after.lstrip().startswith(b")")


def _are_parallel(select: Select, runs: list[list[Node]]) -> bool:
    """As in `a = 1 AND b = 2 OR a = 3 AND b = 4`, which means what it says."""
    return len({frozenset(select.columns(run)) for run in runs}) == 1 and min(map(len, runs)) > 1
