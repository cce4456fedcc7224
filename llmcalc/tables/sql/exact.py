"""Rewrites the parts of a query that DuckDB would get wrong."""

import copy
from collections.abc import Callable

from llmcalc.tables.connection import Connection
from llmcalc.tables.sql.decimals import keep_decimal_places
from llmcalc.tables.sql.editing import alike, binds, expression, rewrite_all, wrap
from llmcalc.tables.sql.syntax import (
    Node,
    arguments,
    cast_type,
    function_name,
    is_median,
    unparse,
    walk,
)

Rewrite = Callable[[Connection, Node], Node]

# 201.00 / 200 is a double just under 1.005, which would round down. A nudge far smaller than
# any digit that is shown makes such ties round away from zero.
_NUDGED = """CASE WHEN typeof(x) = 'DOUBLE' AND abs(TRY_CAST(x AS DOUBLE)) < 1e11
    THEN cast_to_type(TRY_CAST(x AS DOUBLE) * (1 + 4e-16), x) ELSE x END"""
_CALL_KEYS = {"function_name", "qualified_name", "arguments", "order_bys", "alias"}


def corrected(db: Connection, tree: Node, *, widen: bool = False) -> str:
    """The SQL of `tree` with its traps removed. `widen` is for after an overflow."""
    tree = copy.deepcopy(tree)
    for nodes in alike(node for node in walk(tree) if _rewrite_for(node, widen)):
        rewrite = _rewrite_for(nodes[0], widen)
        assert rewrite
        undo = rewrite_all(db, nodes, rewrite)
        if not binds(db, tree):  # these are not numbers: the median of dates, say
            undo()
    keep_decimal_places(db, tree)
    return unparse(db, tree)


def _rewrite_for(node: Node, widen: bool) -> Rewrite | None:
    name = function_name(node)
    if is_median(node):
        return _exact_median
    if name in ("quantile_cont", "percentile_cont", "mad"):
        return _in_floats
    if name == "round" and arguments(node):
        return _round_ties_away
    if name == "//":
        return _whole_quotient
    if cast_type(node) == "DECIMAL":
        return _careful_cast
    if cast_type(node) in ("REAL", "FLOAT", "FLOAT4"):
        return _in_doubles
    return _widened if widen and name in ("*", "+", "-") else None


def _measured(node: Node) -> Node:
    """A quantile's data: its first argument, or its WITHIN GROUP ordering."""
    orders = node.get("order_bys", {}).get("orders")
    holders = orders if orders and len(arguments(node)) == 1 else node["arguments"]
    data: Node = holders[0]["expression"]
    return data


def _exact_median(db: Connection, node: Node) -> Node:
    """DuckDB cuts the median of 0.01 and 0.02 to 0.01. This takes the two middle values' mean."""

    def lower_middle(template: str) -> Node:
        call = expression(db, f"quantile_disc({template}, 0.5)", x=_measured(node))
        return node | {key: call[key] for key in call.keys() & node.keys() & _CALL_KEYS}

    low, high = lower_middle("x * 1::HUGEINT"), lower_middle("x * -1::HUGEINT")
    return expression(db, "(low - high) * 0.5", low=low, high=high)


def _in_floats(db: Connection, node: Node) -> Node:
    """These also cut their result to the data's decimal places. A float is marked as one."""
    wrap(db, _measured(node), "x * 1::DOUBLE")
    return node


def _round_ties_away(db: Connection, node: Node) -> Node:
    wrap(db, arguments(node)[0], _NUDGED)
    return node


def _careful_cast(db: Connection, node: Node) -> Node:
    if not node["type_expr"]["children"]:  # a bare DECIMAL would round to three places
        node["type_expr"] = expression(db, "x::DECIMAL(38, 12)")["type_expr"]
    elif any(function_name(part) in ("/", "avg") for part in walk(node)):
        wrap(db, node["child"], _NUDGED)
    return node


def _in_doubles(db: Connection, node: Node) -> Node:
    """A REAL has 7 digits, and its noise would show among the 12 that are printed."""
    return node | {"type_expr": expression(db, "x::DOUBLE")["type_expr"]}


def _whole_quotient(db: Connection, node: Node) -> Node:
    """On anything but integers, DuckDB's // is plain division."""
    x, y = arguments(node)
    return expression(db, "round((x - x % y) // y)", x=x, y=y)


def _widened(db: Connection, node: Node) -> Node:
    wrap(db, arguments(node)[0], "x * 1::HUGEINT")
    return node
