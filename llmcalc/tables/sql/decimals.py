"""Keeps DuckDB from dropping decimal places.

Where two wide decimals must share a type, as in `CASE WHEN … THEN price * 0.9 ELSE price END`,
it rounds to the one with fewer places, and `lag(count, 1, 0.5)` rounds its default. That shows in
the query's plan as a cast that nobody asked for. It is mended by padding the alternatives, and
refused where that does not help.
"""

import re
from functools import partial

from llmcalc.tables.connection import Connection, is_exact_number, is_float
from llmcalc.tables.model import TableError
from llmcalc.tables.names import identifier
from llmcalc.tables.sql.editing import (
    alike,
    become,
    binds,
    columns_of,
    copied,
    rewrite_all,
    selecting,
    wrap,
)
from llmcalc.tables.sql.plans import plan, planned_name, planned_type
from llmcalc.tables.sql.syntax import Node, arguments, cast_places, function_name, walk

_FLOAT = 99  # decimal places
_CUTTING = ("median", "quantile_cont", "mad")  # their result has only their data's places


def keep_decimal_places(db: Connection, tree: Node) -> None:
    losses = _losses(db, tree)
    if not losses:
        return
    for nodes in alike(node for node in walk(tree) if _alternatives(node) or _is_union(node)):
        undo = rewrite_all(db, nodes, partial(_padded, zero=zero(max(losses)[0]), tree=tree))
        if not binds(db, tree) or (remaining := _losses(db, tree)) == losses:
            undo()
        elif not (losses := remaining):
            return
    wanted = "DOUBLE" if max(losses)[0] == _FLOAT else f"DECIMAL(38, {max(losses)[0]})"
    raise TableError(
        "this query mixes numbers with different decimal places in a way that would round them;"
        f" cast each of them to {wanted}"
    )


def _losses(db: Connection, tree: Node) -> list[tuple[int, int]]:
    """The decimal places before and after each unasked-for cast that loses some."""
    probe = copied(tree)
    for node in reversed(list(walk(probe))):
        if cast_places(node) is not None:
            wrap(db, node["child"], "x::VARCHAR || ''")  # hides the casts that were asked for
    nodes = list(walk(plan(db, probe)))
    limits = {id(part) for node in nodes for part in walk(node.get("limit_val"))}
    planned = [node for node in nodes if "expression_class" in node and id(node) not in limits]
    if any(planned_name(node) in _CUTTING and 0 <= _places(node) < _FLOAT for node in planned):
        raise TableError("this median or quantile would be cut short; cast its values to DOUBLE")
    tests = (node for node in planned if node["type"].startswith("COMPARE"))
    compared = {id(side) for test in tests for side in test.get("children", ())}
    casts = (
        node
        for node in planned
        if node["type"] == "OPERATOR_CAST" and not node["function_data"]["try_cast"]
    )
    places = (
        (_places(cast["children"][0], quoted=id(cast) not in compared), _places(cast))
        for cast in casts
    )
    return sorted((old, new) for old, new in places if 0 <= new < old)


def _places(bound: Node, *, quoted: bool = False) -> int:
    """The decimal places of a planned expression, or of its elements; -1 if it is no number."""
    text = bound.get("value", {}).get("value")
    if quoted and isinstance(text, str) and (number := re.fullmatch(r"-?\d*\.(\d*?)0*", text)):
        return len(number[1])
    parts = list(walk(planned_type(bound)))
    scales = [int(part["scale"]) for part in parts if "scale" in part]
    return max(scales or (places_of(str(part.get("id"))) for part in parts), default=-1)


def places_of(kind: str) -> int:
    """The decimal places of a type. A float has more than any other, and what is no number -1."""
    if is_float(kind):
        return _FLOAT
    return int(kind.partition(",")[2].rstrip(")") or 0) if is_exact_number(kind) else -1


def zero(places: int) -> str:
    """Adding this to a number gives it so many decimal places."""
    return "0::DOUBLE" if places == _FLOAT else "0." + "0" * places


def _alternatives(node: Node) -> list[Node]:
    """The expressions of which `node` gives one."""
    if node.get("class") == "CASE":
        return [*(check["then_expr"] for check in node["case_checks"]), node["else_expr"]]
    if node.get("type") == "OPERATOR_COALESCE":
        return list(node["children"])
    name = function_name(node)
    if name in ("greatest", "least", "list_value"):
        return arguments(node)
    if name in ("lag", "lead"):
        return arguments(node)[::2]
    return arguments(node)[1:] if name == "if" else []


def _is_union(node: Node) -> bool:
    return node.get("type") == "SET_OPERATION_NODE"


def _padded(db: Connection, node: Node, zero: str, tree: Node) -> Node:
    for alternative in _alternatives(node):
        wrap(db, alternative, f"x + {zero}")
    if _is_union(node):
        for branch in node["children"]:
            _pad_columns(db, branch, zero, [tree["statements"][0]["node"], node])
    return node


def _pad_columns(db: Connection, branch: Node, zero: str, scopes: list[Node]) -> None:
    """Pad every decimal column of one side of a UNION. `scopes` hold the CTEs that it may use."""
    ctes = (cte for scope in scopes for cte in scope["cte_map"]["map"])
    columns = columns_of(db, selecting(db, "*", branch, ctes))
    pad_columns(db, branch, [(name, zero * kind.startswith("DECIMAL")) for name, kind in columns])


def pad_columns(db: Connection, query: Node, zeros: list[tuple[str, str]]) -> None:
    """Add to each named column of the query its zero, if it has one."""
    items = [
        f"#{place}{zero and f' + {zero}'} AS {identifier(name)}"
        for place, (name, zero) in enumerate(zeros, 1)
    ]
    if items:
        become(query, selecting(db, ", ".join(items), query)["statements"][0]["node"])
