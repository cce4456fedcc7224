"""Puts values in a query's tree in place of `$name`. They never pass through its text."""

import copy
from collections.abc import Collection
from datetime import date, datetime
from decimal import Decimal

from llmcalc.tables.bindings import Bindings
from llmcalc.tables.cells import Cell
from llmcalc.tables.connection import Connection
from llmcalc.tables.model import TableError
from llmcalc.tables.names import literal
from llmcalc.tables.sql.editing import become, expression
from llmcalc.tables.sql.syntax import Node, walk


def with_bindings(
    db: Connection, tree: Node, bindings: Bindings, tables: Collection[str], kept: Collection[str]
) -> Node:
    """A copy of the tree, with constants for its parameters and results for its variables."""
    tree = copy.deepcopy(tree)
    nodes = list(walk(tree))
    own = {cte["key"].lower() for n in nodes if "cte_map" in n for cte in n["cte_map"]["map"]}
    results = {name.lower(): result for name, result in bindings.results.items() if result in kept}
    for node in nodes:
        if node.get("class") == "PARAMETER":
            name = node["identifier"]
            if name not in bindings.values:
                raise TableError(f"${name} has no value; only a chat or a sheet has variables")
            become(
                node, expression(db, _constant(bindings.values[name])) | {"alias": node["alias"]}
            )
        elif node.get("type") == "BASE_TABLE":
            name = node["table_name"].lower()
            if name in results.keys() - own:
                if name in tables:
                    raise TableError(f"{name} names both a loaded table and {results[name]}")
                node["alias"], node["table_name"] = node["alias"] or name, results[name]
                node["qualified_name"]["path"][-1] = results[name]
    tree["statements"][0]["named_param_map"] = []
    return tree


def _constant(value: Cell) -> str:
    match value:
        case None:
            return "NULL"
        case int():
            return str(value)  # True and False are SQL's too
        case Decimal():
            return format(value, "f")
        case float():
            return f"{literal(repr(value))}::DOUBLE"
        case date():
            return f"{literal(value)}::{'TIMESTAMP' if isinstance(value, datetime) else 'DATE'}"
    return literal(value)
