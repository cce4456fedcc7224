"""Rewrites the parts of a query that DuckDB would get wrong."""

from llmcalc.tables.connection import Connection
from llmcalc.tables.sql.decimals import keep_decimal_places
from llmcalc.tables.sql.editing import Rewrite, alike, copied, expression, try_rewrite, wrap
from llmcalc.tables.sql.formats import round_for_formats
from llmcalc.tables.sql.macros import define_macros
from llmcalc.tables.sql.quotients import divide_exactly
from llmcalc.tables.sql.recursion import widen_seeds
from llmcalc.tables.sql.syntax import (
    FLOAT_TYPES,
    Node,
    arguments,
    cast_type,
    function_name,
    is_median,
    walk,
)

_SPELLED_OUT = {
    "mod": "x % y",
    "divide": "x // y",
    "fdiv": "floor(x / y)",
    "fmod": "x - y * floor(x / y)",
}
_CALL_KEYS = {"function_name", "qualified_name", "arguments", "order_bys", "alias"}


def corrected(db: Connection, tree: Node, *, fractions: bool, widen: bool) -> Node:
    """A copy of `tree` with its traps removed. `widen` is for after an overflow."""

    def correct(query: Node) -> None:
        for nodes in alike(node for node in walk(query) if function_name(node) in _SPELLED_OUT):
            try_rewrite(db, query, nodes, _spelled_out)
        round_for_formats(db, query)
        for nodes in alike(node for node in walk(query) if _rewrites_for(node, widen)):
            any(try_rewrite(db, query, nodes, way) for way in _rewrites_for(nodes[0], widen))
        if fractions:
            divide_exactly(db, query)
        for nodes in alike(node for node in walk(query) if function_name(node) == "//"):
            try_rewrite(db, query, nodes, _whole_quotient)

    tree = copied(tree)
    widen_seeds(db, tree, correct)
    correct(tree)
    keep_decimal_places(db, tree)
    return tree


def _rewrites_for(node: Node, widen: bool) -> list[Rewrite]:
    """The ways to correct a node, the best first."""
    name = function_name(node)
    if is_median(node):
        return [_exact_median, _listed_median]
    if name == "list_median":
        return [_listed_median]
    if name in ("quantile_cont", "percentile_cont", "mad"):
        return [_in_floats]
    if cast_type(node) == "DECIMAL" and not node["type_expr"]["children"]:
        return [_uncast, _twelve_places]  # a bare DECIMAL would round to three places
    if cast_type(node) in FLOAT_TYPES and cast_type(node) != "DOUBLE":
        return [_in_doubles]
    return [_widened] if widen and name in ("*", "+", "-") else []


def _spelled_out(db: Connection, node: Node) -> Node:
    parts = dict(zip("xy", arguments(node), strict=False))
    return expression(db, _SPELLED_OUT[function_name(node)], **parts)


def _measured(node: Node) -> Node:
    """A quantile's data: its first argument, or its WITHIN GROUP ordering."""
    orders = node.get("order_bys", {}).get("orders")
    holders = orders if orders and len(arguments(node)) == 1 else node["arguments"]
    data: Node = holders[0]["expression"]
    return data


def _exact_median(db: Connection, node: Node) -> Node:
    """DuckDB cuts the median of 0.01 and 0.02 to 0.01. This takes the two middle values' mean."""
    low = _aggregating(db, node, "quantile_disc(x * 1::HUGEINT, 0.5)")
    high = _aggregating(db, node, "quantile_disc(x * -1::HUGEINT, 0.5)")
    return expression(db, "(low - high) * 0.5", low=low, high=high)


def _listed_median(db: Connection, node: Node) -> Node:
    """Slower, but a PIVOT allows only one aggregate."""
    define_macros(db)
    is_list = function_name(node) == "list_median"
    values = _measured(node) if is_list else _aggregating(db, node, "list(x)")
    return expression(db, "_middle(x)", x=values)


def _aggregating(db: Connection, node: Node, template: str) -> Node:
    """Another aggregate of a quantile's data, with the same filter and window."""
    call = expression(db, template, x=_measured(node))
    return node | {key: call[key] for key in call.keys() & node.keys() & _CALL_KEYS}


def _in_floats(db: Connection, node: Node) -> Node:
    """These also cut their result to the data's decimal places. A float is marked as one."""
    wrap(db, _measured(node), "x * 1::DOUBLE")
    return node


def _uncast(db: Connection, node: Node) -> Node:
    """A number is left with the places that it has."""
    child: Node = node["child"]
    if child.get("literal", {}).get("kind") == "STRING":
        return _twelve_places(db, node)
    return expression(db, "x * 1::HUGEINT", x=child)


def _twelve_places(db: Connection, node: Node) -> Node:
    return node | {"type_expr": expression(db, "x::DECIMAL(38, 12)")["type_expr"]}


def _in_doubles(db: Connection, node: Node) -> Node:
    """A REAL has 7 digits, and its noise would show among the 12 that are printed."""
    return node | {"type_expr": expression(db, "x::DOUBLE")["type_expr"]}


def _whole_quotient(db: Connection, node: Node) -> Node:
    """On anything but integers, DuckDB's // is plain division."""
    x, y = arguments(node)
    return expression(db, "trunc(x // y)", x=x, y=y)


def _widened(db: Connection, node: Node) -> Node:
    wrap(db, arguments(node)[0], "x * 1::HUGEINT")
    return node
