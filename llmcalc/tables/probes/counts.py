"""A count of rows that are not there."""

from collections.abc import Iterator

from llmcalc.core.doubts import Doubt
from llmcalc.tables.probes.subject import Subject
from llmcalc.tables.query.expressions import columns
from llmcalc.tables.query.model import relations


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
