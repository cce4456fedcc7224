"""Warns of comparisons with a quoted value that run, but miss rows that their writer meant."""

import re
from collections.abc import Iterator

from llmcalc.figures.dates import is_day
from llmcalc.tables.model import Remark
from llmcalc.tables.query.conditions import Condition, conditions_of
from llmcalc.tables.query.expressions import Column
from llmcalc.tables.query.model import Query


def comparison_warnings(query: Query) -> Iterator[Remark]:
    return (warning for warning, _ in faulty_comparisons(query))


def faulty_comparisons(query: Query) -> Iterator[tuple[Remark, Condition | None]]:
    """Each warning, with the test that cuts a day off at midnight, if that is the fault."""
    for test in (c for each in query.all() for c in conditions_of(each)):
        if not (isinstance(test.tested, Column) and test.stored and test.text):
            continue
        name, kind = test.stored.info.name, test.stored.info.type
        if kind == "TIMESTAMP" and is_day(test.text) and test.operator in ("=", "<="):
            text = f"has times, so this misses the last day after 00:00; compare {name}::DATE"
            yield Remark(text, column=name, warning=True), test
        if _is_rounded(test.text, kind):
            text = "a number in quotes was rounded to this column's places; leave out the quotes"
            yield Remark(text, column=name, warning=True), None


def _is_rounded(text: str, kind: str) -> bool:
    exact = re.fullmatch(r"BIGINT|DECIMAL\(\d+,(\d+)\)", kind)
    return bool(exact and len(text.partition(".")[2].rstrip("0")) > int(exact[1] or 0))
