"""Rewrites the parts of a query that DuckDB would get wrong."""

import copy
from collections.abc import Callable

import duckdb

from llmcalc.tables.connection import Connection
from llmcalc.tables.syntax import Node, arguments, column_name, function_name, parse, unparse, walk

# 201.00 / 200 is a double just under 1.005, which would round down. A nudge far smaller than
# any digit that is shown makes such ties round away from zero.
_NUDGED = """CASE WHEN typeof(x) = 'DOUBLE' AND abs(TRY_CAST(x AS DOUBLE)) < 1e11
    THEN cast_to_type(TRY_CAST(x AS DOUBLE) * (1 + 4e-16), x) ELSE x END"""


def corrected(db: Connection, tree: Node, *, widen: bool = False) -> str | None:
    """The query with its traps removed; None if it has none. `widen` is for after an overflow."""
    tree = copy.deepcopy(tree)
    sql = None
    for node in reversed(list(walk(tree))):  # inner expressions first
        if (rewrite := _rewrite_for(node, widen)) is None:
            continue
        before = dict(node)
        node.clear()
        node.update(rewrite(db, copy.deepcopy(before)), alias=before["alias"])
        candidate = unparse(db, tree)
        try:
            db.sql(candidate)  # binds it, which checks the types, and runs nothing
            sql = candidate
        except duckdb.BinderException:  # not numbers: the median of dates, say
            node.clear()
            node.update(before)
    return sql


def _rewrite_for(node: Node, widen: bool) -> Callable[[Connection, Node], Node] | None:
    name = function_name(node)
    if name == "median" or (name in ("quantile_cont", "percentile_cont") and _is_half(node)):
        return _exact_median
    if name in ("quantile_cont", "percentile_cont", "mad"):
        return _in_floats
    if name == "round" and arguments(node):
        return _round_ties_away
    if node.get("class") == "CAST" and any(function_name(n) in ("/", "avg") for n in walk(node)):
        return _cast_ties_away
    return _widened if widen and name in ("*", "+", "-") else None


def _is_half(node: Node) -> bool:
    return any(part.get("literal", {}).get("text") == "0.5" for part in arguments(node)[-1:])


def _measured(node: Node) -> Node:
    """What holds a quantile's data: its first argument, or its WITHIN GROUP ordering."""
    orders = node.get("order_bys", {}).get("orders")
    holder: Node = orders[0] if orders and len(arguments(node)) == 1 else node["arguments"][0]
    return holder


def _exact_median(db: Connection, node: Node) -> Node:
    """DuckDB cuts the median of 0.01 and 0.02 to 0.01. This takes the two middle values' mean."""
    data = _measured(node)["expression"]

    def lower_middle(template: str) -> Node:
        call = _expression(db, f"quantile_disc({template}, 0.5)", x=data)
        return node | {key: call[key] for key in call.keys() & node.keys() & _CALL_KEYS}

    low, high = lower_middle("x * 1::HUGEINT"), lower_middle("x * -1::HUGEINT")
    return _expression(db, "(low - high) * 0.5", low=low, high=high)


_CALL_KEYS = {"function_name", "qualified_name", "arguments", "order_bys", "alias"}


def _in_floats(db: Connection, node: Node) -> Node:
    """These also cut their result to the data's decimal places. A float is marked as one."""
    holder = _measured(node)
    holder["expression"] = _expression(db, "x * 1::DOUBLE", x=holder["expression"])
    return node


def _round_ties_away(db: Connection, node: Node) -> Node:
    node["arguments"][0]["expression"] = _expression(db, _NUDGED, x=arguments(node)[0])
    return node


def _cast_ties_away(db: Connection, node: Node) -> Node:
    if node["type_expr"].get("type_name", "").upper() in ("DECIMAL", "NUMERIC"):
        node["child"] = _expression(db, _NUDGED, x=node["child"])
    return node


def _widened(db: Connection, node: Node) -> Node:
    node["arguments"][0]["expression"] = _expression(db, "x * 1::HUGEINT", x=arguments(node)[0])
    return node


def _expression(db: Connection, template: str, **parts: Node) -> Node:
    """The tree of `template`, with `parts` in place of the columns that it names."""
    tree: Node = parse(db, f"SELECT {template}")["statements"][0]["node"]["select_list"][0]
    for slot in [node for node in walk(tree) if column_name(node) in parts]:
        part = copy.deepcopy(parts[column_name(slot)])
        slot.clear()
        slot.update(part)
    return tree
