"""Tools for changing a query's tree in place."""

import json
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any

import duckdb

from llmcalc.tables.connection import Connection
from llmcalc.tables.sql.syntax import Node, column_name, parse, unparse, walk

Rewrite = Callable[[Connection, Node], Node]

_INCIDENTAL = {"alias", "definition", "query_location", "query_location_length"}


def expression(db: Connection, template: str, **parts: Node) -> Node:
    """The tree of `template`, with `parts` in place of the columns that it names."""
    tree: Node = json.loads(_parsed(db, template))
    for slot in [node for node in walk(tree) if column_name(node) in parts]:
        become(slot, copied(parts[column_name(slot)]) | {"alias": ""})
    return tree


@lru_cache(maxsize=256)
def _parsed(db: Connection, template: str) -> str:
    return json.dumps(parse(db, f"SELECT {template}")["statements"][0]["node"]["select_list"][0])


def copied(node: Node) -> Node:
    """Several times as fast as `copy.deepcopy`."""
    duplicate: Node = json.loads(json.dumps(node))
    return duplicate


def wrap(db: Connection, node: Node, template: str) -> None:
    """Turn `node` into `template`, in which x stands for what it was."""
    become(node, expression(db, template, x=node))


def become(node: Node, other: Node) -> None:
    node.clear()
    node.update(other)


def essence(part: Any) -> Any:
    """A node without its alias and its place in the text."""
    if isinstance(part, dict):
        return {key: essence(inner) for key, inner in part.items() if key not in _INCIDENTAL}
    return [*map(essence, part)] if isinstance(part, list) else part


def alike(nodes: Iterable[Node]) -> list[list[Node]]:
    """Equal nodes, which must change together for a GROUP BY to match. Inner ones come first."""
    groups: dict[str, list[Node]] = {}
    for node in nodes:
        groups.setdefault(json.dumps(essence(node)), []).append(node)
    return [groups[text] for text in sorted(groups, key=len)]


def rewrite_all(db: Connection, nodes: list[Node], rewrite: Rewrite) -> Callable[[], None]:
    """Replace each node by what `rewrite` makes of a copy. Returns a function that undoes it."""
    originals = [dict(node) for node in nodes]
    for node in nodes:
        alias = {"alias": node["alias"]} if "alias" in node else {}
        become(node, rewrite(db, copied(node)) | alias)

    def undo() -> None:
        for node, original in zip(nodes, originals, strict=True):
            become(node, original)

    return undo


def try_rewrite(db: Connection, tree: Node, nodes: list[Node], rewrite: Rewrite) -> bool:
    """Rewrite the nodes, unless the query then makes no sense: the median of dates, say."""
    undo = rewrite_all(db, nodes, rewrite)
    if not (bound := binds(db, tree)):
        undo()
    return bound


def binds(db: Connection, tree: Node) -> bool:
    """Whether the query's names and types make sense. Nothing is run."""
    try:
        db.sql(unparse(db, tree))
    except (duckdb.BinderException, duckdb.OutOfRangeException):  # or need over 38 places
        return False
    return True


def selecting(db: Connection, items: str, query: Node, ctes: Iterable[Node] = ()) -> Node:
    """The tree of `WITH ctes SELECT items FROM (query)`. Of CTEs with one name, the last counts."""
    tree = parse(db, f"SELECT {items} FROM (SELECT 1)")
    select = tree["statements"][0]["node"]
    select["from_table"]["subquery"]["node"] = dict(query)
    select["cte_map"]["map"] = list({cte["key"]: cte for cte in ctes}.values())
    return tree


def columns_of(db: Connection, tree: Node) -> list[tuple[str, str]]:
    """Each result column's name and type; none if the query cannot stand alone."""
    try:
        bound = db.sql(unparse(db, tree))
    except (duckdb.BinderException, duckdb.CatalogException, duckdb.OutOfRangeException):
        return []
    return list(zip(bound.columns, map(str, bound.types), strict=True))
