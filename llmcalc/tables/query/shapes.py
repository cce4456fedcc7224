"""Recognises an expression that SQL can write in several ways."""

import re
from dataclasses import replace

from llmcalc.tables.query.expressions import (
    And,
    Call,
    Case,
    Cast,
    Column,
    Constant,
    Expression,
    Unresolved,
    constant,
)
from llmcalc.tables.query.functions import RowEffect

_PERIODS = {
    **{unit: unit for unit in ("year", "quarter", "month", "week", "hour", "minute")},
    **dict.fromkeys(("day", "dayofmonth"), "day number"),
    **dict.fromkeys(("dayofweek", "dow", "weekday"), "weekday number (Sunday is 0)"),
    "isodow": "weekday number (Monday is 1)",
    "dayname": "weekday",
    "monthname": "month",
    "weekofyear": "week",
}
_FORMATS = {"%Y": "year", "%Y-%m": "calendar month", "%m": "month", "%B": "month", "%A": "weekday"}
_SKIPPING_EMPTIES = ("sum", "count", "avg", "min", "max", "median", "stddev_samp", "string_agg")
_KEEPING_TYPES = re.compile(r"DOUBLE|FLOAT\d*|REAL|DECIMAL|VARCHAR|TEXT|TIMESTAMP|BOOLEAN")
_NOW = ("current_date", "current_timestamp", "today", "now")


def narrowed(call: Call) -> tuple[Call, Expression | None]:
    """An aggregate and the test that picks its rows, be that a FILTER, a CASE or count_if."""
    test: Expression | None = None
    if call.function.rows is not RowEffect.GROUP:
        return call, None
    match call:
        case Call("count_if", (when,)):
            test, call = when, replace(call, name="count", arguments=())
        case Call(name, (Case(((when, then),), otherwise) as choice,)):
            if _adds_nothing(name, otherwise) and not choice.definition:
                test, call = when, _of(call, then)
        case Call("count", (value,)):
            call = _of(call, value)
    tests = tuple(filter(None, (test, call.filter)))
    return replace(call, filter=None), And(tests) if len(tests) > 1 else next(iter(tests), None)


def terms(part: Expression) -> list[Expression]:
    """What is added or subtracted in it."""
    match part:
        case Call("+" | "-", (left, right)):
            return terms(left) + terms(right)
    return [part]


def unwrapped(part: Expression) -> Expression:
    """Without the casts and the × 1.0 that only choose a type."""
    match part:
        case Expression(definition=name) if name:
            return part
        case Cast(value, kind) if _KEEPING_TYPES.fullmatch(kind):
            return unwrapped(value)
        case Call("*", (value, Constant("1.0")) | (Constant("1.0"), value)):
            return unwrapped(value)
    return part


def period(part: Expression) -> tuple[str, Expression] | None:
    """The piece of a date that `part` takes, in words, and that date."""
    match part:
        case Call(name, (day,)) if name in _PERIODS:
            return _PERIODS[name], day
        case Call("date_part", (Constant(unit), day)) if unit.lower() in _PERIODS:
            return _PERIODS[unit.lower()], day
        case Call("date_trunc", (Constant(unit), day)):
            return f"start of the {unit.lower()}", day
        case Call("strftime", (day, Constant(form)) | (Constant(form), day)) if form in _FORMATS:
            return _FORMATS[form], day
    return None


def interval(part: Expression) -> tuple[Expression, str] | None:
    """The 3 and the "day" of INTERVAL 3 DAY."""
    match part:
        case Call(name, (amount,)) if unit := re.fullmatch(r"to_([a-z]+)s", name):
            while isinstance(amount, Cast) or (isinstance(amount, Call) and amount.name == "trunc"):
                amount = amount.operands[0]
            return None if unit[1] == "microsecond" else (amount, unit[1])
    return None


def is_dated(part: Expression) -> bool:
    """Whether it is known to be a date or a time."""
    match part:
        case Column(stored=stored) if stored:
            return stored.info.type.startswith(("DATE", "TIMESTAMP"))
        case Column(definitions=[(_, value)]) | Call("min" | "max", (value,)):
            return is_dated(value)
        case Cast(_, kind):
            return kind.startswith(("DATE", "TIMESTAMP"))
        case Unresolved((name,)) | Call(name, ()):
            return name in _NOW
        case Call("+" | "-", (left, right)):
            return is_dated(left) and not is_dated(right)
    return isinstance(part, Call) and part.name in ("date_trunc", "make_date", "last_day")


def is_text(part: Expression) -> bool:
    """Whether it is known to be a text cell, perhaps tidied."""
    match part:
        case Column(stored=stored) if stored:
            return stored.info.type == "VARCHAR"
        case Column(definitions=[(_, value)]) | Call("lower" | "upper" | "trim", (value,)):
            return is_text(value)
    return False


def _adds_nothing(aggregate: str, value: Expression) -> bool:
    is_zero = isinstance(value, Constant) and value.number == 0
    is_skipped = bool(constant(value, "null")) and aggregate in _SKIPPING_EMPTIES
    return is_skipped or (aggregate == "sum" and is_zero)


def _of(call: Call, value: Expression) -> Call:
    """The same aggregate of `value`. A sum of ones is a count."""
    is_one = constant(value, "integer") == "1" and not call.distinct
    if is_one and call.name in ("sum", "count"):
        return replace(call, name="count", arguments=())
    return replace(call, arguments=(value,))
