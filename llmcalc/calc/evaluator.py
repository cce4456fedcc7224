"""Works out the value of a tree."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import date, datetime, timedelta
from fractions import Fraction
from functools import partial, reduce

from llmcalc.calc import exchange, functions, operators, percentages, styles
from llmcalc.calc.bindings import Binding, UserFunction
from llmcalc.calc.constants import CONSTANTS, DAYS_FROM_TODAY, NOW
from llmcalc.calc.errors import CalcError, excerpt
from llmcalc.calc.limits import MAX_CALL_DEPTH
from llmcalc.calc.numbers import reals
from llmcalc.calc.operators import BINARY, COMPARISONS, UNARY, is_true, itemwise
from llmcalc.calc.percentages import as_named
from llmcalc.calc.provenance import free_names
from llmcalc.calc.syntax.tree import Node, Statement
from llmcalc.calc.units import quantities
from llmcalc.calc.values import (
    Columns,
    LocalTime,
    Percent,
    Quantity,
    Schedule,
    Unit,
    Value,
    as_integer,
    as_quantity,
    as_truth,
    described,
    plain,
)
from llmcalc.calc.work import Unnoted, check_time, note

_ONE_NUMBER = Fraction | reals.Real | Quantity | Percent
_KEEPING_PERCENT = {"min", "max", "sum", "mean", "median"}  # so 80 + max(5%, 9%) is not 80.09


class Evaluator:
    def __init__(self, source: str, names: Mapping[str, Binding], today: date) -> None:
        self.source = source
        self.names = names
        self.today = today
        self.now: datetime | None = None
        self.bound: dict[str, Value] = {}
        self.inputs: dict[str, None] = {}  # the results used, in order
        self.cells: dict[tuple[str, str, int], None] = {}  # as in ResultValue
        self.rates: list[str] = []  # the variables read for their exchange rates
        self.varied: list[str] = []  # those that `solve` tried other values for
        self.exact = True
        self.callers: tuple[UserFunction, ...] = ()  # the user's functions under way

    def value(self, node: Node) -> Value:
        check_time()
        try:
            result: Value = getattr(self, f"_{node.kind}")(node)
        except CalcError as error:
            error.position = node.at if error.position is None else error.position
            raise
        return result

    def table(self, node: Node) -> Columns | None:
        """The table that a node names or makes, if it does."""
        if node.kind == "call" and node.label == "amortize":
            from llmcalc.calc.functions.loans import AMORTIZE, schedule

            AMORTIZE.check_count(len(node.parts))
            return schedule(*map(self.value, node.parts))
        saved = self._saved(node.label) if node.kind == "name" else None
        return saved.value if saved and isinstance(saved.value, Columns) else None

    def outcome(self, statement: Statement) -> Value | Schedule | UserFunction:
        tree = statement.tree
        if statement.variable and statement.parameters:
            return self.define(statement.variable, statement.parameters, tree)
        table = self.table(tree)
        return table if isinstance(table, Schedule) else self.value(tree)

    def define(self, name: str, parameters: tuple[str, ...], body: Node) -> UserFunction:
        read = {key: self._saved(key) for key in free_names(body, parameters, name)}
        if exchange.is_converted_in(body):  # which rate it needs depends on its arguments
            self.rates += filter(exchange.is_rate_name, self.names)
            read |= {key: self._saved(key) for key in self.rates}
        names = {key: saved for key, saved in read.items() if saved}
        return UserFunction(name, parameters, body, self.source, names)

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
                self._note_cell(node, None)
                return self._whole_column(saved.value, None)
            if isinstance(saved.value, UserFunction):
                raise CalcError(f"{name} is a function; write {saved.value.usage}")
            return as_named(saved.value)
        if name.lower() == NOW:
            return self._now()
        if name.lower() in DAYS_FROM_TODAY:
            return self.today + timedelta(DAYS_FROM_TODAY[name.lower()])
        if name.lower() not in CONSTANTS:  # the unknown, in a bound of solve's range
            raise CalcError(f'"{excerpt(name)}" has no value here')
        return CONSTANTS[name.lower()]

    def _now(self) -> datetime:
        """The same all through a line."""
        self.now = self.now or LocalTime.combine(self.today, datetime.now().time())
        return self.now.replace(microsecond=0)

    def _saved(self, name: str) -> Binding | None:
        saved = None if name in self.bound else self.names.get(name)
        if saved is None and (name.lower() == "ans" or name[1:].isdecimal()):
            saved = self.names.get(name.lower())
        if saved:
            self.inputs[saved.name] = None
            self.exact &= saved.exact
        return saved

    def _unit(self, node: Node) -> Value:
        value = itemwise(partial(styles.attach, node.unit), self.value(node.parts[0]))
        return styles.styled("duration", value) if node.label == "clock" else value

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
                left = self._step(step, left)
            except CalcError as error:
                error.position = step.at if error.position is None else error.position
                raise
        return left

    def _step(self, step: Node, left: Value) -> Value:
        right = step.parts[1]
        if (
            step.label == "*"
            and step.parts[0].label == "/"
            and percentages.is_hundred_percent(right)
        ):
            return itemwise(percentages.as_percentage, left)  # part / whole × 100%
        if step.label not in ("+", "-"):
            return itemwise(BINARY[step.label], left, self.value(right))
        # A month has no fixed length, so a date takes "1 month 5 days" one part at a time.
        parts = right.parts if right.kind == "compound" and isinstance(left, date) else [right]
        for part in parts:
            left = itemwise(partial(percentages.add, self.source, step), left, self.value(part))
        return left

    def _compare(self, node: Node) -> Value:
        def holds(*values: Value) -> bool:
            pairs = zip(node.label.split(), values, values[1:], strict=False)
            return all(COMPARISONS[sign](operators.compare(a, b), 0) for sign, a, b in pairs)

        return itemwise(holds, *map(self.value, node.parts))

    def _call(self, node: Node) -> Value:
        function = functions.find(node.label)
        assert function
        function.check_count(len(node.parts))
        if function.name == "amortize":
            raise CalcError("this gives a table; name a column, as in amortize(…).interest")
        if function.name in ("today", NOW):
            return self._now() if function.name == NOW else self.today
        if function.name == "if":
            return self.value(node.parts[1 if is_true(self.value(node.parts[0])) else 2])
        if function.name in ("and", "or"):
            answers = (as_truth(self.value(part)) for part in node.parts)
            return all(answers) if function.name == "and" else any(answers)
        arguments = [self.value(part) for part in node.parts]
        result = function.call(arguments)
        if function.name in _KEEPING_PERCENT and percentages.are_percentages(arguments):
            return Percent(as_quantity(result).number, named=True)
        return result

    def _apply(self, node: Node) -> Value:
        function = self._definition(node.label)
        if len(node.parts) != len(function.parameters):
            message = f"wrong number of arguments for {function.usage}"
            if len(node.parts) > len(function.parameters):
                message += "; write numbers without commas"
            raise CalcError(message)
        if len(self.callers) >= MAX_CALL_DEPTH:
            raise CalcError(f"functions may call one another at most {MAX_CALL_DEPTH} deep")
        inner = Evaluator(function.source, function.names, self.today)
        inner.callers = (*self.callers, function)
        arguments = [as_named(self.value(part)) for part in node.parts]
        inner.bound = dict(zip(function.parameters, arguments, strict=True))
        try:
            result = inner.value(function.body)
        except CalcError as error:
            error.position = None  # it was a place in the definition
            raise
        self.exact &= inner.exact
        return as_named(result)

    def _definition(self, name: str) -> UserFunction:
        if self.callers and name == self.callers[-1].name:
            return self.callers[-1]
        saved = self._saved(name)
        assert saved and isinstance(saved.value, UserFunction)
        for read, then in saved.value.names.items():
            if read != name and self.names.get(read, then).name != then.name:
                note(f"{name} uses {read} as it was when {name} was defined")
        return saved.value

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
        self.bound = {**outer, name: as_named(value)}
        try:
            return self.value(node)
        finally:
            self.bound = outer

    def _solve(self, node: Node) -> Value:
        from llmcalc.calc import following, solve

        equation, *ends = node.parts
        if equation.kind == "compare" and equation.label != "==":
            raise CalcError("solve takes an equation, with one = in it", equation.at)
        sides = equation.parts if equation.kind == "compare" else [equation]

        def difference(x: Value) -> reals.Number:
            values = [self.value_where(side, node.label, x) for side in sides]
            if any(map(_is_temperature, values)):
                raise CalcError("leave the temperature units out of an equation")
            return as_quantity(reduce(operators.subtract, values)).number

        names, limits = self.names, [self.value(end) for end in ends]
        words = free_names(equation, (node.label, *self.bound), "")
        read = {word: names[word] for word in words if word in names}
        given = None if node.label in self.bound else names.get(node.label)
        steps = following.resting_on(given, read.values()) if given else []
        if not (given and steps) or not isinstance(given.value, _ONE_NUMBER):
            return solve.solve(difference, limits)
        if not all(step.line for step in steps):
            raise CalcError(f"a query reads {node.label}, and solve cannot run it again; use /goal")
        old = given.value

        def through_steps(x: reals.Number) -> reals.Number:
            self.names = self._names_with(given, following.like(old, x), steps)
            try:
                return difference(following.like(old, x))
            finally:
                self.names = names

        self.varied.append(node.label)
        moved = (word for word, saved in read.items() if saved in steps)
        note(f"{' and '.join(moved)} worked out again for each {node.label}")
        found, is_exact = following.solve_like(old, through_steps, limits)
        self.exact &= is_exact
        return found

    def _names_with(self, given: Binding, x: Value, steps: list[Binding]) -> Mapping[str, Binding]:
        """The names, as they would be if `given` had been `x`."""
        new = {given.name: Binding(given.name, x, given.kind, exact=True)}
        for step in steps:
            assert step.line
            reads = {word: new.get(saved.name, saved) for word, saved in step.reads.items()}
            inner = Evaluator(step.line[0], reads, self.today)
            with Unnoted():
                value = inner.outcome(step.line[1])
            new[step.name] = Binding(step.name, value, step.kind, exact=inner.exact)
        return {word: new.get(saved.name, saved) for word, saved in self.names.items()}

    def _index(self, node: Node) -> Value:
        owner = node.parts[0]
        named = owner.parts[0] if owner.kind == "column" else owner
        in_table = self.table(named)
        key = self.value(node.parts[1])
        position = in_table.row_of(key) if in_table and isinstance(key, str) else as_integer(key)
        if in_table:
            column = owner.label if owner.kind == "column" else None
            cells = in_table.column(column)
            offset = _offset(position, len(cells), complete=in_table.complete)
            cell = cells[offset]
            self._note_cell(named, column, offset % len(cells) + 1)
            self.exact &= not isinstance(cell, float)
            return in_table.value(cell, column)
        items = self.value(owner)
        if not isinstance(items, list):
            raise CalcError(f"only a list has items, and this is {described(items)}")
        return items[_offset(position, len(items))]

    def _column(self, node: Node) -> Value:
        if table := self.table(node.parts[0]):
            self._note_cell(node.parts[0], node.label)
            return self._whole_column(table, node.label)
        owner = self.value(node.parts[0])
        if node.label == "days" and isinstance(owner, Quantity):  # as in Python
            return reals.floor(quantities.convert(owner, quantities.named("day")))
        raise CalcError(f"only a table has columns, and this is {described(owner)}")

    def _note_cell(self, table: Node, column: str | None, row: int = 0) -> None:
        if table.kind == "name" and (saved := self._saved(table.label)):
            self.cells[saved.name, column or "", row] = None

    def _whole_column(self, table: Columns, name: str | None) -> Value:
        cells = table.column(name)
        if not table.complete:
            raise CalcError("this result holds only its first rows; use SQL on the whole column")
        self.exact &= not any(isinstance(cell, float) for cell in cells)
        values = [table.value(cell, name) for cell in cells]
        return values[0] if len(values) == 1 else values

    def _convert(self, node: Node) -> Value:
        value = self.value(node.parts[0])
        if node.label:
            return itemwise(partial(styles.styled, node.label), value)
        return itemwise(partial(self._in_unit, node.unit), value)

    def _zone(self, node: Node) -> Value:
        from llmcalc.calc.time_zones import converted

        return itemwise(partial(converted, node.label), self.value(node.parts[0]))

    def _in_unit(self, unit: Unit, value: Value) -> Value:
        """Money is converted at the latest rate stated between the two currencies."""
        money = plain(value)
        old = money.unit if isinstance(money, Quantity) else ()
        rates = {exchange.rate_name(a, b) or "": (a, b) for a, b in ((unit, old), (old, unit))}
        if not (stated := [name for name in rates if name in self.names]):
            return styles.in_unit(unit, value)
        name = max(stated, key=lambda name: int(self.names[name].name[1:]))
        self.rates.append(name)
        rate = as_quantity(self._name(Node("name", name, [], 0, 0)))
        rate = Quantity(rate.number, rate.unit or exchange.per(*rates[name]))
        return exchange.at_rate(unit, value, rate)

    def _rated(self, node: Node) -> Value:
        return itemwise(partial(exchange.at_rate, node.unit), *map(self.value, node.parts))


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
