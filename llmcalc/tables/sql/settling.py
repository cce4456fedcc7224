"""The floating point that exact division cannot remove: roots, statistics, sums of quotients.

Its last digits are noise, which must not decide anything unnoticed. A query in which it could is
run twice, once with every float settled on the nearest number of 12 or 13 digits. If the noise
decided nothing, the two results are the same.
"""

from llmcalc.tables.connection import Connection
from llmcalc.tables.query.functions import sql_function
from llmcalc.tables.sql.editing import alike, copied, expression, rewrite_all, try_rewrite, wrap
from llmcalc.tables.sql.plans import floating
from llmcalc.tables.sql.syntax import (
    FLOAT_TYPES,
    Node,
    arguments,
    cast_places,
    cast_type,
    function_name,
    walk,
)

_WORDING = {"_printable", "concat", "concat_ws", "||", "string_agg"}
_COMPENSATED = {"sum": "fsum", "avg": "favg"}  # the noise of these grows with the rows
_OPERATORS = ("+", "-", "*", "/")


class UncheckableError(Exception):
    """The floats of a query could not be found, or could not be settled."""


def settled(db: Connection, tree: Node, *, noisy: bool) -> Node | None:
    """The query with its floats settled, or None if they have no noise.

    `noisy` says that the floats in its tables may have some.
    """
    tree = copied(tree)
    calls = _floating(db, tree, _calls(tree))
    has_noise = noisy or not all(sql_function(function_name(n[0])).quiet for n in calls)
    if not has_noise and not _floating(db, tree, _operands(tree, of_tests=False)):
        return None
    inner = {id(p) for n in walk(tree) if function_name(n) in _OPERATORS for p in arguments(n)}
    for nodes in calls:
        is_root = any(id(node) not in inner for node in nodes)
        if function_name(nodes[0]) in ("+", "-") and len(arguments(nodes[0])) == 2:
            rewrite_all(db, nodes, _settled_sum)
        elif careful := _COMPENSATED.get(function_name(nodes[0])):
            for node in nodes:
                node.update(function_name=careful, qualified_name={"path": [careful]})
        if is_root:
            rewrite_all(db, nodes, lambda db, x: expression(db, "_settled(x, 13, 0)", x=x))
    for nodes in _floating(db, tree, _operands(tree, of_tests=True)):
        rewrite_all(db, nodes, lambda db, x: expression(db, "_settled(x, 12, 1e-3)", x=x))
    return tree


def with_ties_away(db: Connection, tree: Node) -> Node:
    """The query, with a float that is halfway rounding away from zero, as a decimal does."""

    def rounded(node: Node) -> Node | None:
        if cast_places(node) is not None:
            child: Node = node["child"]
            return child
        return arguments(node)[0] if function_name(node) == "round" and arguments(node) else None

    def nudged(db: Connection, node: Node) -> Node:
        wrap(db, rounded(node) or node, "_nudged(x)")
        return node

    tree = copied(tree)
    sites = [node for node in walk(tree) if rounded(node)]
    found = floating(db, tree, alike(filter(None, map(rounded, sites))))
    floats = {id(node) for nodes in found or () for node in nodes}
    for nodes in alike(node for node in sites if found is None or id(rounded(node)) in floats):
        try_rewrite(db, tree, nodes, nudged)
    return tree


def with_floats_marked(db: Connection, tree: Node) -> Node:
    """The query, with `_cut()` around each float that is cast to more places than it can fill."""
    tree = copied(tree)
    cast = [node["child"] for node in walk(tree) if cast_type(node) == "DECIMAL"]
    found = floating(db, tree, alike(cast))
    for nodes in alike(cast) if found is None else found:
        rewrite_all(db, nodes, lambda db, x: expression(db, "_cut(x)", x=x))
    return tree


def _floating(db: Connection, tree: Node, nodes: list[Node]) -> list[list[Node]]:
    groups = floating(db, tree, alike(nodes))
    if groups is None:
        raise UncheckableError
    return groups


def _settled_sum(db: Connection, node: Node) -> Node:
    """A difference keeps the noise of its operands, however small it is itself."""
    x, y = arguments(node)
    return expression(db, f"_settled_sum(x, {function_name(node)}y)", x=x, y=y)


def _calls(tree: Node) -> list[Node]:
    """The calls that can be wrapped in another, which those that make rows cannot."""
    tables = {id(node["function"]) for node in walk(tree) if node.get("type") == "TABLE_FUNCTION"}
    calls = (n for n in walk(tree) if function_name(n) not in ("", "nextafter"))  # it breaks ties
    return [node for node in calls if id(node) not in tables and _is_plain(node)]


def _operands(tree: Node, *, of_tests: bool) -> list[Node]:
    """What is rounded or put into words, and if `of_tests`, what is compared."""
    found: list[Node] = []
    for node in walk(tree):
        if function_name(node) in _WORDING or sql_function(function_name(node)).jumps:
            found += arguments(node)
        elif cast_type(node) and cast_type(node) not in FLOAT_TYPES:
            found.append(node["child"])
        elif of_tests and str(node.get("type")).startswith("COMPARE"):
            sides = (node.get(key) for key in ("left", "right", "input", "lower", "upper"))
            found += [*filter(None, sides), *node.get("children", ())]
    return [node for node in found if node["class"] != "CONSTANT" and _is_plain(node)]


def _is_plain(node: Node) -> bool:
    parts = [] if node["class"] == "SUBQUERY" else [node, *arguments(node)]
    return not any(p["class"] == "STAR" or function_name(p) == "unnest" for p in parts)
