"""A query as DuckDB's own parse tree, and the check that it only reads."""

import json
import re
from collections.abc import Iterator
from typing import Any

from llmcalc.tables.connection import Connection, one_row
from llmcalc.tables.model import TableError
from llmcalc.tables.names import literal

Node = dict[str, Any]

FLOAT_TYPES = ("DOUBLE", "FLOAT8", "REAL", "FLOAT", "FLOAT4")

_READING_NODES = {"SELECT_NODE", "SET_OPERATION_NODE", "RECURSIVE_CTE_NODE", "CTE_NODE"}
# Others read files, run SQL held in a string, or change settings.
_TABLE_FUNCTIONS = {"range", "generate_series", "unnest", "json_each", "json_tree"}
_DIGITS = 38
_NESTING = (dict, list)
_ONLY_SELECT = "only one SELECT statement can be run: the tables are read-only"


def parse_query(db: Connection, sql: str) -> Node:
    """The tree of `sql`, if it is one statement that only reads the loaded tables."""
    if "\0" in sql:
        raise TableError("the query holds a NUL character")
    statements = db.extract_statements(sql)
    if not statements:
        raise TableError("the query is empty")
    tree = parse(db, sql)
    if tree["error"] or len(statements) > 1:
        pivot = re.search(r"\bpivot\b", sql, re.I)
        hint = ". A PIVOT must list its values: ON column IN ('a', 'b')" if pivot else ""
        raise TableError(_ONLY_SELECT + hint)
    for node in walk(tree):
        kind = node.get("type")
        if isinstance(kind, str) and kind.endswith("_NODE") and kind not in _READING_NODES:
            raise TableError(_ONLY_SELECT)
        if kind == "TABLE_FUNCTION" and function_name(node["function"]) not in _TABLE_FUNCTIONS:
            name = function_name(node["function"])
            raise TableError(f"{name}() is not available: a query can read only the loaded tables")
        if kind == "BASE_TABLE" and re.search(r"[/\\]", "".join(node["qualified_name"]["path"])):
            raise TableError("a query cannot open a file: it can read only the loaded tables")
        if kind == "VALUE_CONSTANT" and _is_too_long(node.get("literal", {})):
            raise TableError(
                f"a number in a query can have at most {_DIGITS} digits; the calculator takes more"
            )
        if node.get("show_type") == "SUMMARY":
            raise TableError("SUMMARIZE only estimates; use min, max, median and count instead")
    return tree


def _is_too_long(constant: Node) -> bool:
    digits = re.sub(r"^[-+0]*|[._]", "", str(constant.get("text")))
    is_number = constant.get("kind") in ("INTEGER", "NUMERIC") and digits.isdigit()
    return is_number and len(digits) > _DIGITS


def parse(db: Connection, sql: str) -> Node:
    tree: Node = json.loads(one_row(db, f"SELECT json_serialize_sql({literal(sql)})")[0])
    return tree


def unparse(db: Connection, tree: Node) -> str:
    return str(one_row(db, f"SELECT json_deserialize_sql({literal(json.dumps(tree))})")[0])


def select_text(db: Connection, **clauses: Any) -> str:
    """The SQL of `SELECT 1`, with these clauses in place of its own."""
    tree = parse(db, "SELECT 1")
    tree["statements"][0]["node"] |= clauses
    return unparse(db, tree)


def walk(tree: Any) -> Iterator[Node]:
    """Every node, each before those inside it."""
    pending = [tree]
    while pending:
        item = pending.pop()
        if isinstance(item, dict):
            yield item
            pending += [part for part in reversed(item.values()) if isinstance(part, _NESTING)]
        elif isinstance(item, list):
            pending += reversed(item)


def function_name(node: Node) -> str:
    return str(node.get("function_name", "")).lower()


def arguments(node: Node) -> list[Node]:
    return [argument["expression"] for argument in node.get("arguments", ())]


def cast_type(node: Node) -> str:
    """The name of the type that `node` casts to, or "" if it is not a cast."""
    is_cast = node.get("class") == "CAST"
    return str(node["type_expr"].get("type_name", "")).upper() if is_cast else ""


def cast_places(node: Node) -> int | None:
    """The decimal places that a cast to an integer or a sized DECIMAL rounds to."""
    kind = cast_type(node)
    if kind == "DECIMAL" and (sizes := node["type_expr"]["children"]):
        return integer(sizes[1]) if sizes[1:] else 0
    return 0 if re.fullmatch(r"\w*INT(?:EGER|\d*)|LONG|SHORT|SIGNED", kind) else None


def integer(node: Node) -> int | None:
    constant = node.get("literal", {})
    return int(constant["text"]) if constant.get("kind") == "INTEGER" else None


def is_median(node: Node) -> bool:
    halfway = any(part.get("literal", {}).get("text") == "0.5" for part in arguments(node)[-1:])
    name = function_name(node)
    return name == "median" or (name in ("quantile_cont", "percentile_cont") and halfway)


def column_name(node: Node) -> str:
    """The column that `node` refers to, or "" if it is not a reference."""
    return str(node["column_names"][-1]).lower() if node.get("class") == "COLUMN_REF" else ""
