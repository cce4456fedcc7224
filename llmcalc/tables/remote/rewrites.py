"""Rewrites what a server would cut off or round."""

import re
from collections.abc import Mapping

from sqlglot import exp

from llmcalc.tables.query.functions import Exactness, sql_function
from llmcalc.tables.remote.driver import Dialect
from llmcalc.tables.remote.inexact import InexactValues
from llmcalc.tables.remote.syntax import call_name, filled

_TESTS = (exp.Predicate, exp.Where, exp.Having, exp.Join, exp.Group, exp.From, exp.With)
_COMPARISONS = (exp.EQ, exp.NEQ, exp.LT, exp.LTE, exp.GT, exp.GTE, exp.Between, exp.In)
_MOMENT = re.compile(r"\d{4}-\d\d-\d\d( [\d:.]+)?")


def translate_calls(tree: exp.Expr, dialect: Dialect) -> None:
    """Replace the functions that the server lacks, or computes with too few digits."""
    for node in _inner_first(tree):
        name, operands = call_name(node), node.expressions
        if template := dialect.calls.get((name, len(operands))):
            distinct = operands[0].expressions if isinstance(operands[0], exp.Distinct) else None
            new = filled(template, dialect.name, *(distinct or operands))
            if distinct:
                new = exp.Anonymous(this=name, expressions=[_distinct(new.expressions or distinct)])
            node.replace(exp.Paren(this=new) if isinstance(new, exp.Binary) else new)
        elif name == "ifnull":
            node.set("this", "coalesce")
        elif name == "strftime" and len(operands) == 2:
            moment, pattern = sorted(operands, key=lambda operand: operand.is_string)
            node.replace(exp.TimeToStr(this=moment, format=pattern))


def keep_digits(
    tree: exp.Expr, dialect: Dialect, inexact: InexactValues, types: Mapping[str, str]
) -> None:
    computed, floats = (inexact.column_names(stored=stored) for stored in (False, True))
    for node in _inner_first(tree):
        if isinstance(node, _COMPARISONS) and not node.find(exp.Interval, exp.Any, exp.All):
            # Otherwise 100 / 3 * 3 is less than 100.
            sides = list(node.iter_expressions())
            if any(side.is_string for side in sides):
                continue
            for side in sides[:1] if isinstance(node, exp.In) else sides:
                if _needs_settling(side, computed):
                    side.replace(filled(dialect.settled, dialect.name, side))
        elif isinstance(node, exp.Div) and not _is_whole_division(node, types):
            quotient = filled(dialect.quotient, dialect.name, node.this, node.expression)
            node.replace(exp.Paren(this=quotient))
        elif sql_function(call_name(node)).rounds:
            operand = node.expressions[0] if node.expressions else node.this
            if isinstance(operand, exp.Expr) and _needs_settling(operand, floats):
                operand.replace(filled(dialect.settled, dialect.name, operand))
        elif isinstance(node, exp.Cast) and node.to.is_type("float"):  # a REAL has 7 digits
            node.set("to", exp.DataType.build("double"))
        elif isinstance(node, exp.Cast) and node.to.is_type("decimal") and not node.to.expressions:
            node.set("to", exp.DataType.build(dialect.bare_decimal, dialect.name))


def has_unclear_cast(tree: exp.Expr) -> bool:
    """Whether it casts to an integer something made from a quotient that nothing has rounded.

    The server would cut that quotient off, and here it is not, so the two results may differ.
    """

    def is_whole(node: exp.Expr) -> bool:
        return sql_function(call_name(node)).rounds or isinstance(node, _TESTS)

    for cast in filter(_is_integer_cast, tree.find_all(exp.Cast)):
        value = cast.this.unnest()
        parts = value.walk(prune=is_whole)
        if any(isinstance(part, exp.Div) and part is not value for part in parts):
            return True
    return False


def type_dates(tree: exp.Expr, types: Mapping[str, str]) -> None:
    """Trino compares a date with DATE '2024-01-31', and not with '2024-01-31'."""
    for text in list(tree.find_all(exp.Literal)):
        test = text.parent
        moment = _MOMENT.fullmatch(text.name)
        if not moment or not isinstance(test, exp.Predicate) or isinstance(test, exp.Like):
            continue
        columns = (part for part in test.iter_expressions() if isinstance(part, exp.Column))
        if any(types.get(column.name.lower()) in ("DATE", "TIMESTAMP") for column in columns):
            text.replace(exp.cast(text, "timestamp" if moment[1] else "date"))


def _is_integer_cast(node: exp.Expr | None) -> bool:
    return isinstance(node, exp.Cast) and node.to.is_type(*exp.DataType.INTEGER_TYPES)


def _is_whole_division(quotient: exp.Div, types: Mapping[str, str]) -> bool:
    """CAST(7 / 2 AS integer) is 3 on the server. A cast of the exact 3.5 would round it to 4."""
    outer = quotient.parent
    while isinstance(outer, exp.Paren):
        outer = outer.parent
    has_fraction = any(
        (isinstance(part, exp.Column) and types.get(part.name.lower()) in ("DECIMAL", "DOUBLE"))
        or (isinstance(part, exp.Literal) and not part.is_int)
        for part in quotient.walk()
    )
    return _is_integer_cast(outer) and not has_fraction


def _needs_settling(expression: exp.Expr, columns: set[str]) -> bool:
    """Whether a float, a quotient or one of these `columns` goes into its value."""

    def is_aside(node: exp.Expr) -> bool:
        is_key = isinstance(node.parent, exp.Window) and node.arg_key != "this"
        is_count = sql_function(call_name(node)).exactness is Exactness.WHOLE
        return is_key or is_count or isinstance(node, _TESTS)

    return any(
        isinstance(node, exp.Div | exp.Pow)
        or sql_function(call_name(node)).exactness is Exactness.FLOAT
        or (isinstance(node, exp.Cast) and node.to.is_type("float", "double"))
        or (isinstance(node, exp.Literal) and node.is_number and "e" in node.name.lower())
        or (isinstance(node, exp.Column) and node.name.lower() in columns)
        for node in expression.walk(prune=is_aside)
    )


def _inner_first(tree: exp.Expr) -> list[exp.Expr]:
    return list(tree.walk())[::-1]


def _distinct(operands: list[exp.Expr]) -> exp.Expr:
    return exp.Distinct(expressions=operands)
