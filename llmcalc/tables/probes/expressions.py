"""Reads the parts of an expression that the probes look at."""

from collections.abc import Iterator
from typing import Any

from llmcalc.tables.sql.syntax import Node, arguments, function_name

AVERAGES = {"avg", "mean"}
SUMS = {"sum", *AVERAGES}
COUNTS = {"count", "count_star"}
AGGREGATES = {
    *SUMS,
    *COUNTS,
    *("min", "max", "median", "mode", "count_if", "first", "last", "any_value", "list"),
    *("arg_min", "arg_max", "min_by", "max_by", "string_agg", "array_agg", "group_concat"),
    *("quantile_cont", "quantile_disc", "stddev", "stddev_samp", "stddev_pop", "variance"),
    *("bool_and", "bool_or", "product", "corr"),
}
BOUNDS = {
    "COMPARE_GREATERTHAN": ">",
    "COMPARE_GREATERTHANOREQUALTO": ">=",
    "COMPARE_LESSTHAN": "<",
    "COMPARE_LESSTHANOREQUALTO": "<=",
}
MIRRORED = str.maketrans("<>", "><")


def within(part: Any) -> Iterator[Node]:
    """Every node, each before those inside it, without entering subqueries."""
    if isinstance(part, dict):
        yield part
        yield from within([inner for key, inner in part.items() if key != "subquery"])
    elif isinstance(part, list):
        for inner in part:
            yield from within(inner)


def references(part: Any) -> list[Node]:
    return [node for node in within(part) if node.get("class") == "COLUMN_REF"]


def reference(*path: str) -> Node:
    return {"class": "COLUMN_REF", "type": "COLUMN_REF", "alias": "", "column_names": list(path)}


def calls(part: Any, names: set[str]) -> list[Node]:
    """Calls of these functions, other than over a window."""
    return [n for n in within(part) if n.get("class") == "FUNCTION" and function_name(n) in names]


def conjuncts(test: Node | None) -> list[Node]:
    if test and test["type"] == "CONJUNCTION_AND":
        return [part for child in test["children"] for part in conjuncts(child)]
    return [test] if test else []


def constant(node: Node | None, *kinds: str) -> str | None:
    """The text of a constant of one of these kinds: STRING, INTEGER or NUMERIC."""
    found = (node or {}).get("literal", {})
    return str(found["text"]) if found.get("kind") in kinds else None


def unwrapped_value(node: Node) -> Node:
    """An expression without the casts, rounding and defaults around it."""
    if node["class"] == "CAST":
        return unwrapped_value(node["child"])
    if node["type"] == "OPERATOR_COALESCE":
        return unwrapped_value(node["children"][0])
    if function_name(node) in ("round", "ifnull"):
        return unwrapped_value(arguments(node)[0])
    return node


def modifier(query: Node, kind: str) -> Node | None:
    """A query's ORDER, LIMIT or DISTINCT clause."""
    return next((m for m in query["modifiers"] if m["type"] == f"{kind}_MODIFIER"), None)
