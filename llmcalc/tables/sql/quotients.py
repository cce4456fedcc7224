"""Keeps division exact.

DuckDB divides in floating point. Here, arithmetic that divides exact numbers becomes one
fraction. What rounds or compares it is then worked out in integers, and what only needs its
value divides once, at the end.
"""

import json
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from llmcalc.tables.connection import Connection
from llmcalc.tables.query.functions import SPELLINGS, sql_function
from llmcalc.tables.sql.editing import alike, essence, expression, try_rewrite
from llmcalc.tables.sql.plans import floating
from llmcalc.tables.sql.syntax import (
    FLOAT_TYPES,
    Node,
    arguments,
    cast_places,
    cast_type,
    function_name,
    integer,
    walk,
)

_TOTALS = ("sum", "avg", "mean")
_ARITHMETIC = ("+", "-", "*", "/", "%")
_INEQUALITIES = ("LESSTHAN", "GREATERTHAN", "LESSTHANOREQUALTO", "GREATERTHANOREQUALTO")
_DIGITS = 38


class _Fraction(NamedTuple):
    above: Node
    below: Node | None = None  # None if nothing in it is floating point


def divide_exactly(db: Connection, tree: Node) -> None:
    """A rewrite binds only if the numbers in it are exact. The others stay as they were."""
    whole = alike(node for node in walk(tree) if function_name(node) in ("//", "%"))
    for nodes in floating(db, tree, whole) or ():  # on decimals, these two use floats
        for node in nodes:
            node["floats"] = True
    tried: set[str] = set()
    while _rewrite_steps(db, tree):  # one that is now exact may let another be
        pass
    while nodes := next(_untried_values(db, tree, tried), []):
        try_rewrite(db, tree, nodes, _divided_once)
    for node in walk(tree):
        node.pop("floats", None)


def _rewrite_steps(db: Connection, tree: Node) -> bool:
    groups = alike(node for node in walk(tree) if _is_step(db, node))
    done = [try_rewrite(db, tree, nodes, _exact_step) for nodes in groups if _is_step(db, nodes[0])]
    return any(done) and not all(done)


def _untried_values(db: Connection, tree: Node, tried: set[str]) -> Iterator[list[Node]]:
    """Equal expressions that divide, the outermost first."""
    summed = {id(x) for n in walk(tree) if function_name(n) in _TOTALS for x in arguments(n)}
    for nodes in reversed(alike(n for n in walk(tree) if function_name(n) and _divides(db, n))):
        if summed >= set(map(id, nodes)) and not any(_divides(db, x) for x in arguments(nodes[0])):
            continue  # sum(a / b) is a float in any case, and this would slow every row
        if (key := json.dumps(essence(nodes[0]))) not in tried:
            tried.add(key)
            yield nodes


def _divides(db: Connection, node: Node) -> bool:
    return _fraction(db, node).below is not None


def _is_step(db: Connection, node: Node) -> bool:
    """Whether the node makes a whole number, a rounded one or a truth value of a fraction."""
    if node.get("class") == "COMPARISON":
        sides, test = [node["left"], node["right"]], node["type"].removeprefix("COMPARE_")
        has_constant = any(side["class"] == "CONSTANT" for side in sides)  # or it may be a join's
        known = test in _INEQUALITIES or (test in ("EQUAL", "NOTEQUAL") and has_constant)
        return known and any(_divides(db, side) for side in sides)
    if cast_places(node) is not None:
        return _divides(db, node["child"])
    if sql_function(function_name(node)).rounds and arguments(node):
        return _places(node) is not None and _divides(db, arguments(node)[0])
    return bool(node.get("floats")) and (function_name(node) == "//" or not _divides(db, node))


def _places(node: Node) -> int | None:
    given = arguments(node)[1:]
    places = integer(given[0]) if given else 0
    return places if places is not None and abs(places) < _DIGITS else None


def _exact_step(db: Connection, node: Node) -> Node:
    name = function_name(node)
    if node["class"] == "COMPARISON":
        sides = _fraction(db, node["left"]), _fraction(db, node["right"])
        sign = _call(db, "_sign", _combined(db, "-", *sides))
        return node | {"left": sign, "right": expression(db, "0")}
    if node["class"] == "CAST":
        return node | {"child": _rounded(db, "_round", node["child"], cast_places(node) or 0)}
    if sql_function(name).rounds:
        return _rounded(db, f"_{SPELLINGS.get(name, name)}", arguments(node)[0], _places(node) or 0)
    x, y = (_fraction(db, part) for part in arguments(node))
    if name == "%":
        return _combined(db, "%", x, y).above
    return _call(db, "_trunc", _combined(db, "/", x, y))


def _rounded(db: Connection, macro: str, node: Node, places: int) -> Node:
    if not places:
        return _call(db, macro, _fraction(db, node))
    unit = _Fraction(expression(db, format(Decimal(10) ** -places, "f")))
    factor = _Fraction(expression(db, str(10 ** abs(places))))
    scaled = _combined(db, "*" if places > 0 else "/", _fraction(db, node), factor)
    return expression(db, "x * unit", x=_call(db, macro, scaled), unit=unit.above)


def _divided_once(db: Connection, node: Node) -> Node:
    return _call(db, "_quotient", _fraction(db, node))


def _call(db: Connection, macro: str, fraction: _Fraction) -> Node:
    below = fraction.below or expression(db, "1")
    return expression(db, f"{macro}(n, d)", n=fraction.above, d=below)


def _fraction(db: Connection, node: Node) -> _Fraction:
    name, parts = function_name(node), arguments(node)
    if plain := _without_floats(db, node):
        above, below = _fraction(db, plain)
        return _Fraction(above, below or expression(db, "1"))
    if name in _TOTALS and len(parts) == 1:
        return _aggregate(db, node)
    if name in _ARITHMETIC and len(parts) == 2:
        x, y = (_fraction(db, part) for part in parts)
        if name == "/" or x.below or y.below:
            return _combined(db, name, x, y)
    elif name in ("-", "abs") and len(parts) == 1:
        above, below = _fraction(db, parts[0])
        if below:
            signed = expression(db, "abs(x)", x=below) if name == "abs" else below
            return _Fraction(expression(db, f"{name}(x)", x=above), signed)
    return _Fraction(node)


def _without_floats(db: Connection, node: Node) -> Node | None:
    """What `x::DOUBLE` or `1e6` stands for. In `a::DOUBLE / b`, the cast is only a habit."""
    if cast_type(node) in FLOAT_TYPES and node["child"].get("literal", {}).get("kind") != "STRING":
        child: Node = node["child"]
        return child
    literal = node.get("literal", {})
    if literal.get("kind") == "NUMERIC" and "e" in literal["text"].lower():
        number = Decimal(literal["text"])
        return expression(db, format(number, "f")) if abs(number.adjusted()) < _DIGITS else None
    return None


def _aggregate(db: Connection, node: Node) -> _Fraction:
    above, below = _fraction(db, arguments(node)[0])
    is_sum = function_name(node) == "sum"
    if below and any(part.get("class") in ("COLUMN_REF", "STAR") for part in walk(below)):
        return _Fraction(node)  # each row has its own divisor

    def over(name: str) -> Node:
        call = expression(db, f"{name}(x)", x=above)
        return node | {key: call[key] for key in ("function_name", "qualified_name", "arguments")}

    if is_sum:
        return _Fraction(over("sum"), below) if below else _Fraction(node)
    return _Fraction(
        over("sum"), _times(db, expression(db, "nullif(x, 0)", x=over("count")), below)
    )


def _combined(db: Connection, operator: str, x: _Fraction, y: _Fraction) -> _Fraction:
    if operator == "/":
        turned = y.below and expression(db, "_nonzero(x)", x=y.below)
        return _Fraction(_times(db, x.above, turned), _times(db, y.above, x.below))
    below = _times(db, x.below, y.below) if x.below else y.below
    if operator == "*":
        return _Fraction(_times(db, x.above, y.above), below)
    template = "_remainder(x, y)" if operator == "%" else f"x * 1::HUGEINT {operator} y"
    left, right = _times(db, x.above, y.below), _times(db, y.above, x.below)
    return _Fraction(expression(db, template, x=left, y=right), below)


def _times(db: Connection, x: Node, y: Node | None) -> Node:
    return expression(db, "x * 1::HUGEINT * y", x=x, y=y) if y else x
