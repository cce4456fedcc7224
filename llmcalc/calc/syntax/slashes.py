"""Divisions that are written as if the slash bound tighter, or looser, than it does."""

from llmcalc.calc.syntax.cursor import Cursor
from llmcalc.calc.syntax.tokens import Token
from llmcalc.calc.syntax.tree import Node
from llmcalc.calc.work import note


def check_slash(cursor: Cursor, operator: str, sign: Token, left: Node, right: Node) -> None:
    """`left` and `right` have just been read, on either side of `sign`."""
    if left.bracketed or left.kind != "binary":
        return
    first, second = left.parts
    tight = left.end == sign.start and sign.end == right.start and cursor.source[sign.start] != "÷"
    if operator == "/" and tight and _is_typed(second):
        a, b = cursor.quote(first.start, first.end), cursor.quote(second.start, second.end)
        c = cursor.quote(right.start)
        set_apart = first.end < left.at or cursor.source[left.at] == "÷"
        if left.label == "/" and set_apart and _starts_with_number(right):  # 6 ÷ 1/2
            _refuse(cursor, left, f"{a} / ({b}/{c}) or {a} / {b} / {c}")
        elif left.label == "^" and second.value == 1:  # 8^1/3
            _refuse(cursor, left, f"{a}^(1/{c}) or {a}/{c}")
    elif operator == "*" and left.label == "/" and _is_typed(second) and _is_power_of_ten(right):
        a, b = cursor.quote(first.start, first.end), cursor.quote(second.start, second.end)
        c = cursor.quote(right.start)
        if first.label == "*" and _is_power_of_ten(first.parts[1]):  # 6 × 10^8 / 2 × 10^3
            _refuse(cursor, left, f"{a} / ({b} * {c}) or ({a} / {b}) * {c}")
        note(f"read as ({a} / {b}) * {c}")


def _refuse(cursor: Cursor, left: Node, readings: str) -> None:
    cursor.ambiguous(f"{cursor.quote(left.start)} has two readings; write {readings}", left.at)


def _is_typed(node: Node) -> bool:
    return node.kind == "value" and not node.bracketed


def _starts_with_number(node: Node) -> bool:
    return not node.bracketed and _is_typed(node.parts[0] if node.kind == "unit" else node)


def _is_power_of_ten(node: Node) -> bool:
    power = node.parts[0] if node.kind == "unit" else node
    return power.label == "^" and power.parts[0].value == 10
