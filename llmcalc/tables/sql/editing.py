"""Tools for changing a query's tree in place."""

import copy
import json
from collections.abc import Callable, Iterable
from typing import Any

import duckdb

from llmcalc.tables.connection import Connection
from llmcalc.tables.sql.syntax import Node, column_name, parse, unparse, walk

_INCIDENTAL = {"alias", "query_location", "query_location_length"}


def expression(db: Connection, template: str, **parts: Node) -> Node:
    """The tree of `template`, with `parts` in place of the columns that it names."""
    tree: Node = parse(db, f"SELECT {template}")["statements"][0]["node"]["select_list"][0]
    for slot in [node for node in walk(tree) if column_name(node) in parts]:
        become(slot, copy.deepcopy(parts[column_name(slot)]))
    return tree


def wrap(db: Connection, node: Node, template: str) -> None:
    """Turn `node` into `template`, in which x stands for what it was."""
    become(node, expression(db, template, x=node))


def become(node: Node, other: Node) -> None:
    node.clear()
    node.update(other)


def alike(nodes: Iterable[Node]) -> list[list[Node]]:
    """Equal nodes, which must change together for a GROUP BY to match. Inner ones come first."""

    def essence(part: Any) -> Any:
        if isinstance(part, dict):
            return {key: essence(inner) for key, inner in part.items() if key not in _INCIDENTAL}
        return [*map(essence, part)] if isinstance(part, list) else part

    groups: dict[str, list[Node]] = {}
    for node in nodes:
        groups.setdefault(json.dumps(essence(node)), []).append(node)
    return [groups[text] for text in sorted(groups, key=len)]


def rewrite_all(
    db: Connection, nodes: list[Node], rewrite: Callable[[Connection, Node], Node]
) -> Callable[[], None]:
    """Replace each node by what `rewrite` makes of a copy. Returns a function that undoes it."""
    originals = [dict(node) for node in nodes]
    for node in nodes:
        alias = {"alias": node["alias"]} if "alias" in node else {}
        become(node, rewrite(db, copy.deepcopy(node)) | alias)

    def undo() -> None:
        for node, original in zip(nodes, originals, strict=True):
            become(node, original)

    return undo


def binds(db: Connection, tree: Node) -> bool:
    """Whether the query's names and types make sense. Nothing is run."""
    try:
        db.sql(unparse(db, tree))
    except duckdb.BinderException:
        return False
    return True
