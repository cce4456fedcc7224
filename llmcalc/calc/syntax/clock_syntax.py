"""Reads what is typed like 5:30, which may be a time of day, a duration or a pace."""

from datetime import time
from fractions import Fraction

from llmcalc.calc.constants import NOW
from llmcalc.calc.syntax import unit_syntax
from llmcalc.calc.syntax.cursor import Cursor
from llmcalc.calc.syntax.tree import Node
from llmcalc.calc.units import unit_names
from llmcalc.calc.units.quantities import named, symbol_of
from llmcalc.calc.values import CLOCK_NOTE, Clock, Duration
from llmcalc.calc.work import note

_LENGTHS = {"km", "mi", "m", "yd"}


def read_moment(cursor: Cursor) -> Node:
    token = cursor.take()
    moment = token.moment
    if not isinstance(moment, Clock | Duration):
        cursor.statement.literals.append(moment)
        return cursor.value(moment, token.start)
    fields = [Fraction(field) for field in token.text.strip("'\"").split(":")]
    is_clock = isinstance(moment, Clock)
    cursor.statement.literals += [moment] if is_clock else fields
    amount = sum((n / 60**place for place, n in enumerate(fields)), Fraction(0))
    unit = _unit_at(cursor, 0) if unit_syntax.starts_unit(cursor) else ""
    if unit == "h" or (unit == "min" and len(fields) == 2):  # 5:30 min/km
        return cursor.value(amount, token.start)
    if len(fields) == 2 and cursor.word() in ("/", "per") and _unit_at(cursor, 1) in _LENGTHS:
        note(f"{token.text} is read as minutes and seconds")
        number = cursor.value(amount, token.start)
        return cursor.with_unit(
            number, unit_syntax.continue_unit(cursor, named("min")), token.start
        )
    if len(fields) == 2 and "." in token.text:  # only seconds are written with decimals
        note(f"{token.text} is read as minutes and seconds")
        return cursor.value(Duration(amount, named("min")), token.start)
    if len(fields) == 2 and _may_be_minutes(cursor):
        readings = (
            f"{token.text} h for hours and minutes, or {token.text} min for minutes and seconds"
        )
        cursor.ambiguous(f"{token.text} has two readings; write {readings}", token.start)
    if isinstance(moment, Duration):
        note(CLOCK_NOTE)
    return cursor.value(moment, token.start)


def _unit_at(cursor: Cursor, ahead: int) -> str:
    token = cursor.peek(ahead)
    is_free = token.kind == "name" and not cursor.is_variable(token.text)
    unit = unit_names.find(token.text) if is_free else None
    return unit[0][0] if unit else ""


def _may_be_minutes(cursor: Cursor) -> bool:
    """Beside a distance, or added to a time with seconds, 25:30 may be minutes and seconds."""
    for sign, other in ((-2, -3), (0, 1)):
        beside = cursor.peek(other)
        is_long = beside.kind == "moment" and isinstance(beside.moment, Clock | Duration)
        if cursor.word(sign) == "+" and is_long and beside.text.count(":") == 2:
            return True
    if {cursor.word(-2), cursor.word()}.isdisjoint(("*", "/", "x", "per")):
        return False
    return any(_unit_at(cursor, ahead) in _LENGTHS for ahead in range(-8, 8))


def read_minutes(sign: str, left: Node, right: Node) -> None:
    """In 1h 30m + 45m, the last m is minutes too."""
    if sign not in ("+", "-") or not (_is_time(left) or _is_time(right)):
        return
    node = right if _is_time(left) else left
    while node.kind == "binary" and node.label in ("+", "-"):
        _as_minutes(node.parts[1])
        node = node.parts[0]
    _as_minutes(node)


def _as_minutes(node: Node) -> None:
    if node.kind == "unit" and node.unit == named("m") and node.parts[0].end + 1 == node.end:
        node.unit, node.label = named("min"), "clock"
        note("m is read as minutes")


def _is_time(node: Node) -> bool:
    if node.kind == "binary" and node.label in ("+", "-"):
        node = node.parts[1]
    if node.kind == "compound":
        return any(symbol_of(part.unit) in ("h", "min") for part in node.parts)
    is_now = node.kind == "name" and node.label.lower() == NOW
    return (
        is_now
        or isinstance(node.value, time | Duration)
        or node.unit == named("h")
        or node.label == "clock"
    )
