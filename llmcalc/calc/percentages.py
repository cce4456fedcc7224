"""What a percentage means beside another number: 80 + 15% is 92."""

from fractions import Fraction

from llmcalc.calc import operators, styles
from llmcalc.calc.errors import CalcError, excerpt
from llmcalc.calc.numbers.reals import ONE
from llmcalc.calc.syntax.tree import Node
from llmcalc.calc.values import Percent, Quantity, Styled, Value, as_quantity, plain
from llmcalc.calc.work import note


def add(source: str, step: Node, left: Value, right: Value) -> Value:
    """Add or subtract. A percentage on the right is a share of what is on the left."""
    operation = operators.BINARY[step.label]
    if isinstance(right, Styled) and right.style == "percent":
        right = Percent(as_quantity(right).number, named=True)
    scaled = isinstance(right, Fraction) and _may_be_a_share(step.parts[1], left, right)
    if not (scaled or isinstance(right, Percent)) or left == 1:
        return operation(left, right)
    a, b = (excerpt(source[part.start : part.end]) for part in step.parts)
    first = step.parts[0]
    running = first.kind == "binary" and first.label in ("+", "-") and not first.bracketed
    share = f"({a})" if running else a
    share += f" * (1 {step.label} {b})"
    if not isinstance(right, Percent):
        raise CalcError(
            f"{b} may still be a percentage, so this has two readings; write {share} to change it "
            f"by that share, or {a} {step.label} ({b} to decimal) to use it as a plain number"
        )
    if isinstance(left, Styled) and left.style == "percent":
        left = Percent(as_quantity(left).number)
    if isinstance(left, Percent):
        total = as_quantity(operation(left, right)).number
        return Percent(total, named=left.named or right.named)
    # In 0.05 + 2% and in 1 + 8% + 15%, the left side may well be a rate itself.
    is_rate = isinstance(left, Fraction) and abs(left) < 1
    if right.named or is_rate or (running and _starts_from_one(first)):
        raise CalcError(
            f"{b} is a percentage, so this has two readings; write {share} to change it by "
            f"that share, or {a} {step.label} 1*{b} to use it as a plain number"
        )
    note("each % is a share of the total so far" if running else f"read as {share}")
    return operators.multiply(left, operation(ONE, right))


def _may_be_a_share(product: Node, left: Value, right: Fraction) -> bool:
    """As in 200 + 10% * 2. In 1 + 6%/12 and in 200 + 10% * 200, the product is a plain number."""
    factors, pending = [], [product]
    while pending:
        node = pending.pop()
        if node.kind == "binary" and node.label in ("*", "/", "adjoin"):
            pending += node.parts
        else:
            factors.append(node)
    others = [node for node in factors if node.label != "%"]
    if len(others) == len(factors) or all(node.value == 1 for node in others):
        return False
    size = left.number if isinstance(left, Quantity) else left
    if any(node.value == size for node in others):
        return False
    is_small = isinstance(left, Fraction) and 0 < abs(right) < 1 and abs(left) >= 2
    return (is_small or isinstance(left, Quantity)) and all(n.kind == "value" for n in others)


def are_percentages(values: list[Value]) -> bool:
    return bool(values) and all(
        are_percentages(v) if isinstance(v, list) else isinstance(v, Percent) for v in values
    )


def is_hundred_percent(node: Node) -> bool:
    return node.label == "%" and node.parts[0].value == 100


def as_percentage(ratio: Value) -> Value:
    return ratio if isinstance(ratio, Quantity) else styles.styled("percent", ratio)


def _starts_from_one(node: Node) -> bool:
    while node.kind == "binary" and node.label in ("+", "-") and node.parts[1].label == "%":
        node = node.parts[0]
    return node.value == 1


def as_named(value: Value) -> Value:
    if isinstance(value, list):
        return [as_named(item) for item in value]
    if isinstance(value, Percent):
        return Percent(value.number, named=True)
    return plain(value)
