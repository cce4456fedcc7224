"""Walks a calculation's tree beside the calculator, which says what each part is."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from functools import partial

from llmcalc.calc import CalcError, exchange
from llmcalc.calc.bindings import Binding, UserFunction
from llmcalc.calc.evaluator import Evaluator
from llmcalc.calc.limits import MAX_SECONDS
from llmcalc.calc.numbers.reals import ONE
from llmcalc.calc.operators import BINARY
from llmcalc.calc.percentages import as_named
from llmcalc.calc.syntax.parser import parse
from llmcalc.calc.syntax.tree import Node, Statement
from llmcalc.calc.units.quantities import named
from llmcalc.calc.values import Quantity, Value, as_integer
from llmcalc.calc.work import Work
from llmcalc.reports.formulas import arithmetic
from llmcalc.reports.formulas.functions import formula_for
from llmcalc.reports.formulas.lists import ListFunctions, Operand, ToCells
from llmcalc.reports.formulas.terms import (
    NoFormulaError,
    Term,
    Terms,
    call,
    checked,
    constant,
    is_percentage,
    unit_of,
)

Finder = Callable[[str, str | None], Operand]  # the cells of a name, or of one of its columns

_LONGEST = 8000  # characters; Excel takes 8,192
_CONSTANTS = {"pi": "PI()", "π": "PI()", "e": "EXP(1)", "tau": "(2*PI())", "phi": "((1+SQRT(5))/2)"}
_ON_RANGES = ("+", "-", "*", "adjoin", "of", "off", "/", "^")
_LENGTH_VARIES = "the length of its list depends on other values"


@dataclass
class Surroundings:
    """What a calculation's names stand for, in the calculator and in the workbook."""

    names: Mapping[str, Binding]
    find: Finder
    to_cells: ToCells
    today: date
    notes: list[str] = field(default_factory=list)


def statement_of(line: str, names: Mapping[str, Binding], today: date) -> Statement:
    def is_function(name: str) -> bool:
        return name in names and isinstance(names[name].value, UserFunction)

    with Work():
        return parse(line, names, today, "", is_function)


def translate(text: str, value: Value, around: Surroundings) -> Operand:
    """The formula for a calculation that gave `value`, or one for each item of a list."""
    try:
        with Work(MAX_SECONDS):
            tree = statement_of(text, around.names, around.today).tree
            found = _Translator(Evaluator(text, around.names, around.today), around).operand(tree)
            return _with_value(found, value)
    except RecursionError:
        raise NoFormulaError("it is too long for a spreadsheet") from None
    except (CalcError, ArithmeticError, ValueError):
        raise NoFormulaError("a spreadsheet could not work out every part of it") from None


def _with_value(operand: Operand, value: Value) -> Operand:
    if isinstance(operand, Term):
        if isinstance(value, list):
            raise NoFormulaError("a spreadsheet finds only one of its values")
        if len(operand.text) > _LONGEST:
            raise NoFormulaError("it is too long for a spreadsheet")
        return checked(operand, value)
    if not isinstance(value, list) or len(value) != len(operand.items):
        raise NoFormulaError(_LENGTH_VARIES)
    items = [checked(*pair) for pair in zip(operand.items, value, strict=True)]
    sorts = {(unit_of(v), is_percentage(v)) for v in value if v is not None}
    if not (operand.whole and items) or len(sorts) > 1:  # no one formula fits them all
        whole = replace(operand.whole, value=None) if operand.whole and operand.is_range else None
        return Terms(items, whole, operand.is_range)
    return replace(operand, items=items, whole=replace(operand.whole, value=value[0]))


def _itemwise(
    build: Callable[..., Term], value: Value, *operands: Operand, on_ranges: bool = False
) -> Operand:
    if all(isinstance(operand, Term) for operand in operands):
        return build(value, *operands)
    assert isinstance(value, list)
    items = [
        build(one, *(o.items[place] if isinstance(o, Terms) else o for o in operands))
        for place, one in enumerate(value)
    ]
    wholes = [o.whole if isinstance(o, Terms) else o for o in operands]
    if not (on_ranges and value and all(whole and whole.value is not None for whole in wholes)):
        return Terms(items)
    return Terms(items, build(value[0], *wholes))


class _Translator:
    def __init__(self, evaluator: Evaluator, around: Surroundings) -> None:
        self.evaluator, self.around = evaluator, around
        self.bound: dict[str, Operand] = {}
        self.lists = ListFunctions(around.to_cells)

    def operand(self, node: Node) -> Operand:
        if node.kind == "solve":
            raise NoFormulaError("spreadsheets have no formula that solves an equation")
        if node.kind == "zone":
            raise NoFormulaError("spreadsheets have no time zones")
        value = self.evaluator.value(node)
        return _with_value(getattr(self, f"_{node.kind}")(node, value), value)

    def _parts(self, node: Node) -> list[Operand]:
        return [self.operand(part) for part in node.parts]

    def _single(self, node: Node) -> Term:
        if isinstance(operand := self.operand(node), Terms):
            raise NoFormulaError("a spreadsheet takes no list here")
        return operand

    def _value(self, node: Node, value: Value) -> Operand:
        return constant(value)

    def _name(self, node: Node, value: Value) -> Operand:
        if node.label in self.bound:
            return self.bound[node.label]
        if node.label in self.evaluator.names:
            return self.around.find(node.label, None)
        if isinstance(value, datetime):
            raise NoFormulaError("it reads the clock")
        if isinstance(value, date):
            self.around.notes.append(f"Today is fixed at {self.around.today}.")
        term = constant(value)
        return replace(term, text=_CONSTANTS.get(node.label.lower(), term.text))

    def _unit(self, node: Node, value: Value) -> Operand:
        return self.operand(node.parts[0])

    def _compound(self, node: Node, value: Value) -> Operand:
        first, *rest = (arithmetic.converted(value, self._single(part)) for part in node.parts)
        for term in rest:
            first = arithmetic.plus(first, term)
        return first

    def _unary(self, node: Node, value: Value) -> Operand:
        if node.label not in arithmetic.UNARY:
            raise NoFormulaError("spreadsheets treat bits differently")
        return _itemwise(arithmetic.UNARY[node.label], value, *self._parts(node), on_ranges=True)

    def _binary(self, node: Node, value: Value) -> Operand:
        if node.label not in arithmetic.BINARY:
            raise NoFormulaError("spreadsheets treat bits differently")
        build, (left, right) = arithmetic.BINARY[node.label], node.parts
        first = self.operand(left)
        if right.kind == "compound" and isinstance(first, Term) and isinstance(first.value, date):
            for part in map(self._single, right.parts):  # "1 month 5 days", one part at a time
                moment = BINARY[node.label](first.value, part.value)
                first = checked(build(moment, first, part), moment)
            return first
        on_ranges = node.label in _ON_RANGES and not _has_dates(value)
        return _itemwise(build, value, first, self.operand(right), on_ranges=on_ranges)

    def _compare(self, node: Node, value: Value) -> Operand:
        build = partial(arithmetic.compare, node.label.split())
        return _itemwise(build, value, *self._parts(node), on_ranges=len(node.parts) == 2)

    def _call(self, node: Node, value: Value) -> Operand:
        name = node.label
        if name in ("today", "now"):
            return self._name(Node("name", f"{name}()", [], 0, 0), value)
        if name == "if":
            return self._if(node, value)
        if name in ("and", "or"):
            tests = [self._single(part) for part in node.parts]
            holds = (all if name == "and" else any)(test.near for test in tests)
            return call(name.upper(), *tests, near=float(holds))
        if name == "range" and isinstance(value, list):
            if not all(self._single(part).is_typed for part in node.parts):
                raise NoFormulaError(_LENGTH_VARIES)
            return Terms([constant(item) for item in value])
        if name == "cumsum":
            return self.lists.running_totals(value, *self._parts(node))
        if build := formula_for(name):
            return _itemwise(build, value, *self._parts(node))
        if not (build := self.lists.formula_for(name)):
            raise NoFormulaError(f"spreadsheets have no function that works like {name}")
        if isinstance(value, list):
            raise NoFormulaError("a spreadsheet finds only one of its values")
        return build(value, *self._parts(node))

    def _if(self, node: Node, value: Value) -> Operand:
        condition, *branches = map(self._single, node.parts)
        if len({isinstance(branch.value, date) for branch in branches}) > 1:
            raise NoFormulaError("it is a date or a number, as its condition decides")
        yes, no = (_as_branch(branch, value) for branch in branches)
        term = call("IF", condition, yes, no, near=(yes if condition.near else no).near)
        sorts = {is_percentage(branch.value) for branch in branches}
        return replace(term, wavers=len(sorts) > 1 or any(branch.wavers for branch in branches))

    def _apply(self, node: Node, value: Value) -> Operand:
        """The function's body is written out in place."""
        saved = self.evaluator.names.get(node.label)
        if not saved or not isinstance(function := saved.value, UserFunction):
            raise NoFormulaError(f"{node.label} calls itself")
        evaluator = Evaluator(function.source, function.names, self.around.today)
        evaluator.callers = (function,)
        inner = _Translator(evaluator, self.around)
        for name, argument in zip(function.parameters, self._parts(node), strict=True):
            inner._bind(name, argument)
        return inner.operand(function.body)

    def _bind(self, name: str, operand: Operand) -> None:
        value = operand.value if isinstance(operand, Term) else [t.value for t in operand.items]
        self.bound, self.evaluator.bound = (
            self.bound | {name: operand},
            self.evaluator.bound | {name: as_named(value)},
        )

    def _list(self, node: Node, value: Value) -> Operand:
        return Terms([self._single(part) for part in node.parts])

    def _each(self, node: Node, value: Value) -> Operand:
        source = self.operand(node.parts[1])
        if node.parts[2:] or not isinstance(source, Terms):
            raise NoFormulaError(_LENGTH_VARIES)
        outer, items = (self.bound, self.evaluator.bound), []
        for item in source.items:
            self._bind(node.label, item)
            items.append(self._single(node.parts[0]))
        self.bound, self.evaluator.bound = outer
        return Terms(items)

    def _index(self, node: Node, value: Value) -> Operand:
        owner, key = node.parts[0], self.evaluator.value(node.parts[1])
        table = owner.parts[0] if owner.kind == "column" else owner
        if table.kind == "name" and self.evaluator.table(table):
            found = self.around.find(table.label, owner.label if owner.kind == "column" else None)
        else:
            found = self.operand(owner)
        items = found.items if isinstance(found, Terms) else [found]
        if isinstance(key, str) and (rows := self.evaluator.table(table)):
            return items[rows.row_of(key) - 1]
        position = self._single(node.parts[1])
        place = as_integer(position.value)
        item = items[place - (place > 0)]
        if position.is_typed:
            return item
        if place < 0 or len({one.unit for one in items}) > 1:
            raise NoFormulaError("a spreadsheet cannot pick this item")
        near = item.near if position.near == place else math.nan
        return call("INDEX", self.lists.cells(found), position, near=near)

    def _column(self, node: Node, value: Value) -> Operand:
        owner = node.parts[0]
        if not self.evaluator.table(owner):  # (b - a).days
            days = Quantity(ONE, named("day"))
            return arithmetic.floor(arithmetic.converted(days, self._single(owner)))
        if owner.kind != "name":
            raise NoFormulaError("it reads a table that has no sheet")
        return self.around.find(owner.label, node.label)

    def _convert(self, node: Node, value: Value) -> Operand:
        amount = self.operand(node.parts[0])
        if node.label and node.label != "duration":  # a style, which only changes how it is shown
            return amount
        self.evaluator.rates.clear()
        self.evaluator.value(node.parts[0])
        inner = len(self.evaluator.rates)
        self.evaluator.value(node)
        if not (stated := set(self.evaluator.rates[2 * inner :])):
            return _itemwise(arithmetic.converted, value, amount, on_ranges=True)
        if len(stated) > 1 or not isinstance(amount, Term):
            raise NoFormulaError("it converts a list at a stated rate")
        rate = self._single(Node("name", name := stated.pop(), [], 0, 0))
        pair = (node.unit, amount.unit)
        pair = pair if exchange.rate_name(*pair) == name else (amount.unit, node.unit)
        rate = replace(rate, value=Quantity(ONE, rate.unit or exchange.per(*pair)))
        return arithmetic.at_rate(node.unit, value, amount, rate)

    def _rated(self, node: Node, value: Value) -> Operand:
        return _itemwise(partial(arithmetic.at_rate, node.unit), value, *self._parts(node))


def _has_dates(value: Value) -> bool:
    return isinstance(value, list) and any(isinstance(item, date) for item in value)


def _as_branch(branch: Term, result: Value) -> Term:
    """Both branches fill one cell, which has one unit. A plain 0 leaves the other's as it is."""
    if branch.unit and not unit_of(result) and not exchange.is_currency(branch.unit):
        raise NoFormulaError("its unit depends on its condition")
    return arithmetic.converted(result, branch) if unit_of(result) else branch
