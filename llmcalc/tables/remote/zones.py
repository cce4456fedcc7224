"""Time zones in a query that joins a server's table with a file.

The copy of such a table has each moment as the server's session shows it, with no zone.
"""

import re
from collections.abc import Sequence

from sqlglot import exp

from llmcalc.tables.model import TableError
from llmcalc.tables.remote.copies import without_offset
from llmcalc.tables.remote.syntax import call_name
from llmcalc.tables.remote.table_names import FoundTable
from llmcalc.tables.sources.server import Server

_ZONED_TEXT = re.compile(
    r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d(:\d\d(\.\d+)?)? ?(Z|[+-]\d\d(:?\d\d)?|[A-Z][\w/+-]+)"
)
_ZONED_FORMS = (exp.AtTimeZone, exp.CurrentTimestamp)
_ZONED_CALLS = ("now", "timezone", "to_timestamp", "epoch", "epoch_ms")


def to_session_time(tree: exp.Expr, tables: Sequence[FoundTable]) -> None:
    """Have the server turn each moment typed with a zone into its session's time."""
    named = {column.name.lower() for column in tree.find_all(exp.Column)}
    zoned = {
        column.name.lower(): found.server
        for found in tables
        for column in found.listed.stored.columns
        if column.is_zoned and column.name.lower() in named
    }
    if not zoned:
        return
    for text in list(tree.find_all(exp.Literal)):
        test = text.find_ancestor(exp.Predicate)
        beside = [column.name.lower() for column in test.find_all(exp.Column)] if test else []
        if _ZONED_TEXT.fullmatch(text.name) and beside and zoned.keys() >= set(beside):
            local = exp.cast(exp.Literal.string(_shown(zoned[beside[0]], text.name)), "timestamp")
            (text.parent if isinstance(text.parent, exp.Cast) else text).replace(local)
    if any(map(_needs_a_zone, tree.walk())):
        raise TableError(
            f"{min(zoned)} has a time zone, which only the server can work with here. Query the"
            " server alone first, then join its result, such as r1, with the rest"
        )


def _shown(server: Server, moment: str) -> str:
    typed = f"CAST('{moment[:10]} {moment[11:]}' AS timestamp(6) with time zone)"
    select = server.driver.dialect.session_time.replace(":a", typed)
    return without_offset(server.driver.run(f"SELECT {select}", server.limits).cells[0][0])


def _needs_a_zone(node: exp.Expr) -> bool:
    if isinstance(node, exp.Literal):
        return bool(_ZONED_TEXT.fullmatch(node.name))
    if isinstance(node, exp.Extract):
        return node.name.lower().startswith(("epoch", "timezone"))
    return isinstance(node, _ZONED_FORMS) or call_name(node) in _ZONED_CALLS
