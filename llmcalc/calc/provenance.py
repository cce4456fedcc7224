"""What a line's tree says about its result: its kind, and the names that it reads."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from datetime import date, time

from llmcalc.calc import functions
from llmcalc.calc.syntax.tree import Node
from llmcalc.calc.units.unit_names import CURRENCIES
from llmcalc.calc.values import Columns, Percent, Quantity, Styled, Value
from llmcalc.core.kinds import Kind, Term, kind_of_product, kind_of_sum, kind_of_term, term_of

KindOfName = Callable[[str, str | None], Kind]  # given a name, and a column if it is a table's

_CENTS = re.compile(r"\(*[1-9][\d,]*\.\d\d\)*")
_MULTIPLYING = ("*", "adjoin", "of", "/")
_ADDING = ("+", "-")
_KIND_OF_FIRST = {"round", "roundup", "trunc", "sigfig", "floor", "ceil", "int", "float", "abs"}
_KIND_OF_ALL = {"sum", "min", "max", "mean", "median", "mode", "sort", "cumsum"}
_ROOTS_AND_POWERS = {"pow", "sqrt", "cbrt", "root"}
_FIXED_KINDS = {"count": Kind.COUNT}
_RATIOS = "rate irr xirr effect nominal cagr rri normcdf binomdist ttest proptest rsq tdist"
_FIXED_KINDS |= dict.fromkeys(_RATIOS.split(), Kind.RATIO)


def kind_of_value(value: Value | Columns) -> Kind:
    """The kind that a value shows by itself. A plain number shows none."""
    if isinstance(value, Styled):
        return Kind.RATIO if value.style == "percent" else kind_of_value(value.value)
    if isinstance(value, list):
        return kind_of_sum(map(kind_of_value, value))
    if isinstance(value, Quantity):
        is_money = len(value.unit) == 1 and value.unit[0][0] in CURRENCIES
        return Kind.MONEY if is_money else Kind.QUANTITY
    if isinstance(value, date | time):
        return Kind.DATE
    return Kind.RATIO if isinstance(value, Percent) else Kind.UNKNOWN


def kind_of_result(value: Value, tree: Node, named: KindOfName) -> Kind:
    shown = kind_of_value(value)
    return kind_of_tree(tree, named) if shown is Kind.UNKNOWN else shown


def kind_of_tree(tree: Node, named: KindOfName) -> Kind:
    """The kind of a plain number, from the operations that made it."""
    kind = kind_of_term(_term(tree, named))
    return Kind.UNKNOWN if kind in (Kind.DATE, Kind.QUANTITY) else kind


def is_in_cents(tree: Node, source: str) -> bool:
    """Whether a line rounds to two places, or has an amount that was typed with two."""
    if (tree.kind, tree.label) == ("call", "round") and len(tree.parts) == 2:
        return tree.parts[1].value == 2
    pending = [tree]
    while pending:
        node = pending.pop()
        if node.kind == "value" and _CENTS.fullmatch(source, node.start, node.end):
            return True
        if (node.kind, node.label) != ("unary", "%"):
            pending += node.parts
    return False


def free_names(body: Node, parameters: tuple[str, ...], function: str) -> Iterator[str]:
    """The names that a function's body reads from outside itself."""
    pending = [(body, parameters)]
    while pending:
        node, bound = pending.pop()
        calls_another = node.kind == "apply" and node.label != function
        if (node.kind == "name" or calls_another) and node.label not in bound:
            yield node.label
        for place, part in reversed(list(enumerate(node.parts))):
            binds = (node.kind, place) in (("each", 0), ("each", 2), ("solve", 0))
            pending.append((part, (*bound, node.label) if binds else bound))


def typed_reducer(tree: Node) -> Value:
    """The typed number that a line's only operation divides by or subtracts, if it has one."""
    if tree.kind == "binary" and tree.label in ("/", "-") and not tree.parts[0].parts:
        return tree.parts[1].value
    return None


def _term(node: Node, named: KindOfName) -> Term:
    match node.kind, node.label:
        case "value", _:
            return term_of(node.value)
        case "name", name:
            return named(name, None)
        case "column", column if node.parts[0].kind == "name":
            return named(node.parts[0].label, column)
        case "column", column if node.parts[0].label == "amortize":
            return Kind.UNKNOWN if column.lower() == "period" else Kind.MONEY
        case "unary", "%":
            return Kind.RATIO
        case ("unary", "-" | "+") | ("index" | "each" | "convert", _):
            return _term(node.parts[0], named)
        case "list", _:
            return kind_of_sum(_term(part, named) for part in node.parts)
        case "binary", "^":
            return _power(node.parts[0], named)
        case "binary", operator if operator in _ADDING:
            return kind_of_sum(_term(part, named) for part, _ in _chain(node, _ADDING))
        case "binary", operator if operator in _MULTIPLYING:
            sides: tuple[list[Term], list[Term]] = ([], [])
            for part, divides in _chain(node, _MULTIPLYING):
                sides[divides].append(_term(part, named))
            return kind_of_product(*sides)
        case "call", name if node.parts and (function := functions.find(name)):
            return _call(function.name, node.parts, named)
    return Kind.UNKNOWN


def _chain(node: Node, operators: tuple[str, ...]) -> Iterator[tuple[Node, bool]]:
    """The operands of a run of operators, each with whether it is a divisor."""
    pending = [(node, False)]  # a sum of 10,000 terms is too deep for recursion
    while pending:
        node, divides = pending.pop()
        if node.kind == "binary" and node.label in operators:
            pending += [(node.parts[0], divides), (node.parts[1], divides ^ (node.label == "/"))]
        else:
            yield node, divides


def _power(base: Node, named: KindOfName) -> Kind:
    return Kind.RATIO if _term(base, named) is Kind.RATIO else Kind.UNKNOWN


def _call(name: str, arguments: list[Node], named: KindOfName) -> Term:
    if name in _KIND_OF_FIRST:
        return kind_of_term(_term(arguments[0], named))
    if name in _KIND_OF_ALL or name == "if":
        kind = kind_of_sum(_term(part, named) for part in arguments[name == "if" :])
        return Kind.UNKNOWN if (name, kind) == ("mean", Kind.COUNT) else kind
    if name in _ROOTS_AND_POWERS:
        return _power(arguments[0], named)
    return _FIXED_KINDS.get(name, Kind.UNKNOWN)
