"""Keeps DuckDB from dropping decimal places.

Where two wide decimals must share a type, as in `CASE WHEN … THEN price * 0.9 ELSE price END`,
it rounds to the one with fewer places. That shows in the query's plan as a cast that nobody
asked for. It is mended by padding the alternatives, and refused where that does not help.
"""

import copy
import json
from functools import partial

import duckdb

from llmcalc.tables.connection import Connection, one_row
from llmcalc.tables.model import TableError
from llmcalc.tables.names import identifier, literal
from llmcalc.tables.sql.editing import alike, become, binds, rewrite_all, wrap
from llmcalc.tables.sql.syntax import Node, arguments, function_name, parse, unparse, walk


def keep_decimal_places(db: Connection, tree: Node) -> None:
    losses = _losses(db, tree)
    if not losses:
        return
    for nodes in alike(node for node in walk(tree) if _alternatives(node) or _is_union(node)):
        zero = "0." + "0" * max(losses)[0]
        undo = rewrite_all(db, nodes, partial(_padded, zero=zero, tree=tree))
        if not binds(db, tree) or (remaining := _losses(db, tree)) == losses:
            undo()
        elif not (losses := remaining):
            return
    raise TableError(
        "this query mixes numbers with different decimal places in a way that would round them;"
        f" cast each of them to DECIMAL(38, {max(losses)[0]})"
    )


def _losses(db: Connection, tree: Node) -> list[tuple[int, int]]:
    """The decimal places before and after each unasked-for cast that loses some."""
    probe = copy.deepcopy(tree)
    for node in reversed(list(walk(probe))):
        if node.get("class") == "CAST" and node["type_expr"].get("children"):
            wrap(db, node["child"], "x::VARCHAR")  # hides the casts that were asked for
    sql = literal(unparse(db, probe))
    plan = json.loads(one_row(db, f"SELECT json_serialize_plan({sql}, optimize := false)")[0])
    casts = (node for node in walk(plan) if node.get("type") == "OPERATOR_CAST")
    places = ((_places(cast["children"][0]), _places(cast)) for cast in casts)
    return sorted((old, new) for old, new in places if 0 <= new < old)


def _places(bound: Node) -> int:
    """The decimal places of a planned expression, or of its elements; -1 if it is no decimal."""
    kind = bound.get("return_type") or bound.get("value", {}).get("type")
    return max((int(part["scale"]) for part in walk(kind) if "scale" in part), default=-1)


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

    def selecting(items: str) -> Node:
        query = parse(db, f"SELECT {items} FROM (SELECT 1)")
        query["statements"][0]["node"]["from_table"]["subquery"]["node"] = dict(branch)
        return query

    alone = selecting("*")
    ctes = {cte["key"]: cte for scope in scopes for cte in scope["cte_map"]["map"]}
    alone["statements"][0]["node"]["cte_map"]["map"] = list(ctes.values())
    try:
        bound = db.sql(unparse(db, alone))
    except (duckdb.BinderException, duckdb.CatalogException):
        return
    items = [
        f"#{place}{f' + {zero}' * (kind.id == 'decimal')} AS {identifier(name)}"
        for place, (name, kind) in enumerate(zip(bound.columns, bound.types, strict=True), 1)
    ]
    become(branch, selecting(", ".join(items))["statements"][0]["node"])
