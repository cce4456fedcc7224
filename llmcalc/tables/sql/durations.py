"""Lets `sum` add up durations, which DuckDB's own does not."""

import itertools

import duckdb

from llmcalc.tables.connection import Connection
from llmcalc.tables.sql.editing import alike, binds, expression, rewrite_all, wrap
from llmcalc.tables.sql.syntax import Node, arguments, function_name, unparse, walk

_MOST_TRIES = 256  # after which the query fails with DuckDB's message


def allow_duration_sums(db: Connection, tree: Node) -> None:
    """The tree has no types, so this tries each choice of its sums until the query binds."""
    sums = alike(node for node in walk(tree) if function_name(node) == "sum" and arguments(node))
    if not sums or not _sums_a_duration(db, tree):
        return
    choices = (c for size in range(len(sums)) for c in itertools.combinations(sums, size + 1))
    for chosen in itertools.islice(choices, _MOST_TRIES):
        undos = [rewrite_all(db, nodes, _in_microseconds) for nodes in chosen]
        if binds(db, tree):
            return
        for undo in reversed(undos):
            undo()


def _sums_a_duration(db: Connection, tree: Node) -> bool:
    try:
        db.sql(unparse(db, tree))
    except duckdb.BinderException as error:
        return "sum(INTERVAL)" in str(error)
    return False


def _in_microseconds(db: Connection, node: Node) -> Node:
    wrap(db, arguments(node)[0], "epoch_us(x)")
    return expression(db, "to_microseconds(x::BIGINT)", x=node | {"alias": ""})
