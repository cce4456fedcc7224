"""Works out the value of a tree."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import date, timedelta
from fractions import Fraction
from functools import partial, reduce

from llmcalc.calc import functions, operators, styles
from llmcalc.calc.constants import CONSTANTS, DAYS_FROM_TODAY
from llmcalc.calc.errors import CalcError, excerpt
from llmcalc.calc.numbers import reals
from llmcalc.calc.numbers.reals import ONE
from llmcalc.calc.operators import BINARY, COMPARISONS, UNARY, is_true, itemwise
from llmcalc.calc.syntax.tree import Node
from llmcalc.calc.units import quantities
from llmcalc.calc.values import (
    Columns,
    Percent,
    Quantity,
    Styled,
    Unit,
    Value,
    as_integer,
    as_quantity,
    as_truth,
    described,
    from_cell,
    plain,
    with_unit,
)
from llmcalc.calc.work import check_time, note
from llmcalc.core.kinds import Kind

_KEEPING_PERCENT = {"min", "max", "sum", "mean", "median"}  # so 80 + max(5%, 9%) is not 80.09


class Binding:
    """An earlier result. If it is not `exact`, it came from a rounded number outside."""

    def __init__(self, name: str, value: Value | Columns, kind: Kind, *, exact: bool) -> None:
        self.name = name
        self.value = value
        self.kind = kind
        self.exact = exact


class Evaluator:
    def __init__(self, source: str, names: Mapping[str, Binding], today: date) -> None:
        self.source = source
        self.names = names
        self.today = today
        self.bound: dict[str, Value] = {}
        self.inputs: dict[str, None] = {}  # the results used, in order
        self.exact = True

    def value(self, node: Node) -> Value:
        check_time()
        try:
            result: Value = getattr(self, f"_{node.kind}")(node)
        except CalcError as error:
            error.position = node.at if error.position is None else error.position
            raise
        return result

    def table(self, node: Node) -> Columns | None:
        """The table that a node names, if it names one."""
        saved = self._saved(node.label) if node.kind == "name" else None
        return saved.value if saved and isinstance(saved.value, Columns) else None

    def _value(self, node: Node) -> Value:
        return node.value

    def _name(self, node: Node) -> Value:
        name = node.label
        if name in self.bound:
            return self.bound[name]
        if saved := self._saved(name):
            if name in CONSTANTS:
                note(f"{name} is your variable, not the constant")
            if isinstance(saved.value, Columns):
                return self._whole_column(saved.value, None)
            return _as_named(saved.value)
        if name.lower() in DAYS_FROM_TODAY:
            return self.today + timedelta(DAYS_FROM_TODAY[name.lower()])
        if name.lower() not in CONSTANTS:  # the unknown, in a bound of solve's range
            raise CalcError(f'"{excerpt(name)}" has no value here')
        return CONSTANTS[name.lower()]

    def _saved(self, name: str) -> Binding | None:
        saved = None if name in self.bound else self.names.get(name)
        if saved is None and (name.lower() == "ans" or name[1:].isdecimal()):
            saved = self.names.get(name.lower())
        if saved:
            self.inputs[saved.name] = None
            self.exact &= saved.exact
        return saved

    def _unit(self, node: Node) -> Value:
        return itemwise(partial(_attach, node.unit), self.value(node.parts[0]))

    def _compound(self, node: Node) -> Value:
        return reduce(operators.add, map(self.value, node.parts))

    def _unary(self, node: Node) -> Value:
        return itemwise(UNARY[node.label], self.value(node.parts[0]))

    def _binary(self, node: Node) -> Value:
        chain = [node]  # a sum of 10,000 terms is a tree too deep for recursion
        while chain[-1].parts[0].kind == "binary":
            chain.append(chain[-1].parts[0])
        left = self.value(chain[-1].parts[0])
        for step in reversed(chain):
            try:
                left = self._apply(step, left)
            except CalcError as error:
                error.position = step.at if error.position is None else error.position
                raise
        return left

    def _apply(self, step: Node, left: Value) -> Value:
        right = step.parts[1]
        if step.label == "*" and step.parts[0].label == "/" and _is_hundred_percent(right):
            return itemwise(_as_percentage, left)  # part / whole × 100%
        if step.label not in ("+", "-"):
            return itemwise(BINARY[step.label], left, self.value(right))
        # A month has no fixed length, so a date takes "1 month 5 days" one part at a time.
        in_parts = right.kind == "compound" and isinstance(left, date)
        for part in right.parts if in_parts else [right]:
            left = itemwise(partial(self._add, step), left, self.value(part))
        return left

    def _add(self, step: Node, left: Value, right: Value) -> Value:
        """Add or subtract. A percentage on the right is a share of what is on the left."""
        operation = BINARY[step.label]
        if isinstance(right, Styled) and right.style == "percent":
            right = Percent(as_quantity(right).number, named=True)
        if not isinstance(right, Percent) or left == 1:
            return operation(left, right)
        if isinstance(left, Styled) and left.style == "percent":
            left = Percent(as_quantity(left).number)
        if isinstance(left, Percent):
            total = as_quantity(operation(left, right)).number
            return Percent(total, named=left.named or right.named)
        first = step.parts[0]
        running = first.kind == "binary" and first.label in ("+", "-") and not first.bracketed
        a, b = (self._quote(part) for part in step.parts)
        share = f"({a})" if running else a
        share += f" * (1 {step.label} {b})"
        # In 0.05 + 2% and in 1 + 8% + 15%, the left side may well be a rate itself.
        is_rate = isinstance(left, Fraction) and abs(left) < 1
        if right.named or is_rate or (running and _starts_from_one(first)):
            raise CalcError(
                f"{b} is a percentage, so this has two readings; write {share} to change it by "
                f"that share, or {a} {step.label} 1*{b} to use it as a plain number"
            )
        note("each % is a share of the total so far" if running else f"read as {share}")
        return operators.multiply(left, operation(ONE, right))

    def _quote(self, node: Node) -> str:
        return excerpt(self.source[node.start : node.end])

    def _compare(self, node: Node) -> Value:
        def holds(*values: Value) -> bool:
            pairs = zip(node.label.split(), values, values[1:], strict=False)
            return all(COMPARISONS[sign](operators.compare(a, b), 0) for sign, a, b in pairs)

        return itemwise(holds, *map(self.value, node.parts))

    def _call(self, node: Node) -> Value:
        function = functions.find(node.label)
        assert function
        function.check_count(len(node.parts))
        if function.name == "today":
            return self.today
        if function.name == "if":
            return self.value(node.parts[1 if is_true(self.value(node.parts[0])) else 2])
        if function.name in ("and", "or"):
            answers = (as_truth(self.value(part)) for part in node.parts)
            return all(answers) if function.name == "and" else any(answers)
        arguments = [self.value(part) for part in node.parts]
        result = function.call(arguments)
        if function.name in _KEEPING_PERCENT and _are_percentages(arguments):
            return Percent(as_quantity(result).number, named=True)
        return result

    def _list(self, node: Node) -> Value:
        return _flat([self.value(part) for part in node.parts])

    def _each(self, node: Node) -> Value:
        items = self.value(node.parts[1])
        if not isinstance(items, list):
            raise CalcError(f'expected a list after "in", not {described(items)}', node.parts[1].at)
        for condition in node.parts[2:]:
            items = [x for x in items if is_true(self.value_where(condition, node.label, x))]
        return _flat([self.value_where(node.parts[0], node.label, item) for item in items])

    def value_where(self, node: Node, name: str, value: Value) -> Value:
        outer = self.bound
        self.bound = {**outer, name: _as_named(value)}
        try:
            return self.value(node)
        finally:
            self.bound = outer

    def _solve(self, node: Node) -> Value:
        from llmcalc.calc.solve import solve

        equation, *ends = node.parts
        if equation.kind == "compare" and equation.label != "==":
            raise CalcError("solve takes an equation, with one = in it", equation.at)
        sides = equation.parts if equation.kind == "compare" else [equation]

        def difference(x: reals.Number) -> reals.Number:
            values = [self.value_where(side, node.label, x) for side in sides]
            if any(map(_is_temperature, values)):
                raise CalcError("leave the temperature units out of an equation")
            return as_quantity(reduce(operators.subtract, values)).number

        return solve(difference, [self.value(end) for end in ends])

    def _index(self, node: Node) -> Value:
        owner = node.parts[0]
        in_table = self.table(owner.parts[0] if owner.kind == "column" else owner)
        position = as_integer(self.value(node.parts[1]))
        if in_table:
            cells = in_table.column(owner.label if owner.kind == "column" else None)
            cell = cells[_offset(position, len(cells), complete=in_table.complete)]
            self.exact &= not isinstance(cell, float)
            return from_cell(cell)
        items = self.value(owner)
        if not isinstance(items, list):
            raise CalcError(f"only a list has items, and this is {described(items)}")
        return items[_offset(position, len(items))]

    def _column(self, node: Node) -> Value:
        if table := self.table(node.parts[0]):
            return self._whole_column(table, node.label)
        owner = self.value(node.parts[0])
        if node.label == "days" and isinstance(owner, Quantity):  # as in Python
            return reals.floor(quantities.convert(owner, quantities.named("day")))
        raise CalcError(f"only a table has columns, and this is {described(owner)}")

    def _whole_column(self, table: Columns, name: str | None) -> Value:
        cells = table.column(name)
        if not table.complete:
            raise CalcError("this result holds only its first rows; use SQL on the whole column")
        self.exact &= not any(isinstance(cell, float) for cell in cells)
        return from_cell(cells[0]) if len(cells) == 1 else [from_cell(cell) for cell in cells]

    def _convert(self, node: Node) -> Value:
        value = self.value(node.parts[0])
        if node.label:
            return itemwise(partial(styles.styled, node.label), value)
        return itemwise(partial(styles.in_unit, node.unit), value)


def _as_named(value: Value) -> Value:
    if isinstance(value, list):
        return [_as_named(item) for item in value]
    if isinstance(value, Percent):
        return Percent(value.number, named=True)
    return plain(value)


def _are_percentages(values: list[Value]) -> bool:
    return bool(values) and all(
        _are_percentages(v) if isinstance(v, list) else isinstance(v, Percent) for v in values
    )


def _is_hundred_percent(node: Node) -> bool:
    return node.label == "%" and node.parts[0].value == 100


def _as_percentage(ratio: Value) -> Value:
    return ratio if isinstance(ratio, Quantity) else styles.styled("percent", ratio)


def _starts_from_one(node: Node) -> bool:
    while node.kind == "binary" and node.label in ("+", "-") and node.parts[1].label == "%":
        node = node.parts[0]
    return node.value == 1


def _attach(unit: Unit, value: Value) -> Value:
    quantity = as_quantity(value)
    if quantity.unit and quantity.unit != unit:
        raise CalcError(
            f'this is already in {quantities.unit_text(quantity.unit)}; convert with "to"'
        )
    return with_unit(quantity.number, unit)


def _is_temperature(value: Value) -> bool:
    return isinstance(value, Quantity) and quantities.symbol_of(value.unit) in ("°C", "°F")


def _flat(items: list[Value]) -> list[Value]:
    if any(isinstance(item, list) for item in items):
        raise CalcError("a list cannot hold another list")
    return items


def _offset(position: int, length: int, *, complete: bool = True) -> int:
    if 1 <= position <= length:
        return position - 1
    if complete and -length <= position <= -1:
        return position
    raise CalcError(f"there is no such item: these are numbered from 1 to {length}")
