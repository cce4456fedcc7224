"""What DuckDB's plan of a query says about the types in it. Nothing is run."""

import json
from functools import partial

from llmcalc.tables.connection import Connection, column_types, is_float, one_row
from llmcalc.tables.names import identifier, literal
from llmcalc.tables.query.functions import sql_function
from llmcalc.tables.sql.editing import copied, expression, rewrite_all, selecting, wrap
from llmcalc.tables.sql.syntax import Node, arguments, cast_type, parse, unparse, walk

_TAG = "llmcalc's expression "


def plan(db: Connection, tree: Node) -> Node:
    planned = _with_hidden_constants(db, tree)
    if "serialization" in planned.get("error_message", ""):
        return _with_hidden_constants(db, _without_views(db, tree))
    return planned


def _with_hidden_constants(db: Connection, tree: Node) -> Node:
    """DuckDB would work out `floor(1 / 3)` as it plans, and leave no trace of the float."""
    hiding = copied(tree)
    for node in reversed(list(walk(hiding))):
        for constant in _folded(node):
            wrap(db, constant, "CASE WHEN $1::BOOLEAN THEN x ELSE x END")
    planned = _serialized(db, hiding)
    return _serialized(db, tree) if planned["error"] else planned  # some must be constants


def _without_views(db: Connection, tree: Node) -> Node:
    """A scan of files has no plan as JSON, so a row of the same types stands in for it."""
    read = {node["table_name"].lower() for node in walk(tree) if node.get("type") == "BASE_TABLE"}
    views = db.execute("SELECT view_name FROM duckdb_views() WHERE NOT internal").fetchall()

    def stand_in(view: str) -> str:
        columns = column_types(db, view).items()
        row = ", ".join(f"NULL::{kind} AS {identifier(column)}" for column, kind in columns)
        return f"{view} AS (SELECT {row})"

    ctes = [stand_in(identifier(name)) for (name,) in views if name in read]
    if not ctes:
        return tree
    found = parse(db, f"WITH {', '.join(ctes)} SELECT 1")["statements"][0]["node"]["cte_map"]
    return selecting(db, "*", tree["statements"][0]["node"], found["map"])


def _folded(node: Node) -> list[Node]:
    if cast_type(node):
        is_constant = node["child"]["class"] == "CONSTANT" and cast_type(node) != "HUGEINT"
        return [node["child"]] if is_constant else []
    parts = arguments(node)
    if all(part["class"] == "CONSTANT" for part in parts):
        return [part for part in parts[:1] if part["literal"]["kind"] in ("INTEGER", "NUMERIC")]
    return []


def _serialized(db: Connection, tree: Node) -> Node:
    options = "optimize := false, skip_null := true, skip_empty := true"
    [text] = one_row(db, f"SELECT json_serialize_plan({literal(unparse(db, tree))}, {options})")
    planned: Node = json.loads(text)
    return planned


def planned_type(bound: Node) -> Node:
    kind: Node = bound.get("return_type") or bound.get("value", {}).get("type") or {}
    return kind


def planned_name(bound: Node) -> str:
    return str(bound.get("qname", {}).get("path", [""])[-1])


def floating(db: Connection, tree: Node, groups: list[list[Node]]) -> list[list[Node]] | None:
    """Those groups of equal expressions that are floats. None if that cannot be told."""
    if not groups:
        return []

    def tagged(db: Connection, node: Node, place: int) -> Node:
        tag = literal(f"{_TAG}{place}")
        return expression(db, f"CASE WHEN {tag} = $2::VARCHAR THEN x END", x=node)

    undos = [rewrite_all(db, nodes, partial(tagged, place=p)) for p, nodes in enumerate(groups)]
    planned = plan(db, tree)
    for undo in reversed(undos):
        undo()
    if planned["error"]:
        return None
    tags = {_tag(node) for node in walk(planned) if "case_checks" in node and _is_float(node)}
    return [nodes for place, nodes in enumerate(groups) if f"{_TAG}{place}" in tags]


def _tag(case: Node) -> str:
    *text, last = case["case_checks"][0]["when_expr"].get("children") or [{}]
    if last.get("expression_class") != "BOUND_PARAMETER":
        return ""
    return next((str(n.get("value")) for n in walk(text) if "is_null" in n), "")


def has_floats(planned: Node) -> bool:
    return planned["error"] or any(
        _is_float(node) for node in walk(planned) if "expression_class" in node
    )


def floats_decide(planned: Node) -> bool:
    """Whether a float does more than pass through smooth arithmetic into the result."""
    return planned["error"] or any(_uses_floats(node) for node in walk(planned))


def _uses_floats(node: Node) -> bool:
    if not isinstance(node.get("type"), str):
        return False
    keys = [node.get(key) for key in ("groups", "orders", "partitions", "conditions")]
    if node["type"] in ("LOGICAL_DISTINCT", "LOGICAL_EXCEPT", "LOGICAL_INTERSECT"):
        keys.append(node)
    is_smooth = _is_float(node) and not sql_function(planned_name(node)).jumps
    is_keyed = node.get("aggregate_type") == "DISTINCT" or node.get("distinct") is True
    if "expression_class" in node and (is_keyed or not is_smooth):
        keys += [child for child in node.get("children", ()) if _is_float(child)]
    return any(map(_is_float, (part for part in walk(keys) if "expression_class" in part)))


def _is_float(bound: Node) -> bool:
    return is_float(planned_type(bound).get("id", ""))
