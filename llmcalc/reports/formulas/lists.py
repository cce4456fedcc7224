"""The calculator's functions of lists as formulas."""

import math
from collections.abc import Callable
from datetime import date, time
from functools import partial
from itertools import accumulate

from llmcalc.calc.values import Percent, Value
from llmcalc.reports.formulas.arithmetic import as_duration, times
from llmcalc.reports.formulas.functions import in_one_unit, require_positive, simulated
from llmcalc.reports.formulas.terms import (
    Level,
    NoFormulaError,
    Term,
    Terms,
    call,
    unit_of,
    whole_number,
)

Operand = Term | Terms
ToCells = Callable[[list[Term]], Term]  # gives the terms cells of their own, and returns the range

_TOTALS = {
    "sum": "SUM", "product": "PRODUCT", "count": "COUNTA", "min": "MIN", "max": "MAX",
    "mean": "AVERAGE", "geomean": "GEOMEAN", "median": "MEDIAN", "variance": "VAR",
    "pvariance": "VARP", "stdev": "STDEV", "pstdev": "STDEVP", "gcd": "GCD", "lcm": "LCM",
}  # fmt: skip
# By the places of their lists among their arguments.
_OF_PAIRS = {"sumproduct": range(255), "forecast": range(1, 3)}
_OF_PAIRS |= dict.fromkeys(["correl", "rsq", "slope", "intercept", "ttest"], range(2))
_MOST_LISTED = 30  # a longer list goes in cells


class ListFunctions:
    def __init__(self, to_cells: ToCells) -> None:
        self._to_cells = to_cells

    def formula_for(self, name: str) -> Callable[..., Term] | None:
        """It takes the calculator's result, then the arguments."""
        if name in _TOTALS:
            return partial(self._total, name)
        if name in _OF_PAIRS:
            return partial(self._of_pairs, name)
        known: dict[str, Callable[..., Term]] = {
            "percentile": self._percentile,
            "quantile": self._quantile,
            "npv": self._npv,
            "rate": self._rate,
            "irr": self._irr,
            "xnpv": self._xnpv,
            "xirr": self._xirr,
            "networkdays": partial(self._working_days, "networkdays"),
            "workday": partial(self._working_days, "workday"),
        }
        return known.get(name)

    def cells(self, operand: Operand) -> Term:
        if isinstance(operand, Terms) and operand.is_range and operand.whole:
            return operand.whole
        return self._to_cells(_items(operand))

    def _listed(self, operands: list[Operand]) -> list[Term]:
        """Arguments for a function that takes both numbers and ranges."""
        if sum(len(_items(operand)) for operand in operands if not _is_range(operand)) > 200:
            return [self._to_cells(_items(*operands))]
        terms = []
        for operand in operands:
            items = _items(operand)
            in_cells = _is_range(operand) or len(items) > _MOST_LISTED
            terms += [self.cells(operand)] if in_cells else items
        if not terms:
            raise NoFormulaError("its list is empty")
        return terms

    def _total(self, name: str, result: Value, *given: Operand) -> Term:
        if name == "count":
            items = _items(*given)
            near = float(sum(item.value is not None for item in items))
            has_text = any(isinstance(item.value, str | bool) for item in items)
            if has_text and near < len(items):
                raise NoFormulaError("a spreadsheet may count its empty cells")
            return call("COUNTA" if has_text else "COUNT", *self._listed(list(given)), near=near)
        operands = [_counted(operand) for operand in given] if name == "sum" else list(given)
        if unit_of(result) and any(isinstance(item.value, time) for item in _items(*operands)):
            operands = [Terms([as_duration(item) for item in _items(*operands)])]
        if name != "product":
            operands = _in_one_unit(result, operands)
        items = _items(*operands)
        if any(isinstance(item.value, bool) for item in items):
            raise NoFormulaError("a spreadsheet leaves true and false out of this function")
        if name in ("geomean", "gcd", "lcm"):
            require_positive(name, *items)
        near = _sum(items) if name == "sum" else simulated(name, items)
        match operands:
            case [Terms(whole=Term() as whole, is_range=False)] if name == "sum":
                return call("SUMPRODUCT", whole, near=near)
        return call(_TOTALS[name], *self._listed(operands), near=near)

    def running_totals(self, value: Value, *given: Operand) -> Terms:
        items = _items(*_in_one_unit(value[0] if isinstance(value, list) else value, list(given)))
        cells = self.cells(
            given[0] if len(given) == 1 and items == _items(*given) else Terms(items)
        )
        totals = []
        for count, near in enumerate(accumulate(_sum([item]) for item in items), 1):
            totals.append(Term(f"SUM(INDEX({cells.text},1):INDEX({cells.text},{count}))", near))
        return Terms(totals)

    def _of_pairs(self, name: str, result: Value, *given: Operand) -> Term:
        if len({item.unit for item in _items(*given) if item.unit}) > 1:
            raise NoFormulaError("its lists have different units")
        if name == "sumproduct":
            given = tuple(map(_counted, given))
        terms, seen = [], list[Term | list[Term]]()
        for place, operand in enumerate(given):
            if place in _OF_PAIRS[name] or isinstance(operand, Terms):
                terms.append(self.cells(operand))
                seen.append(_items(operand))
            else:
                terms.append(operand)
                seen.append(operand)
        return call(name.upper(), *terms, near=simulated(name, *seen))

    def _percentile(self, result: Value, values: Operand, p: Term) -> Term:
        if not isinstance(p.value, Percent):  # 90 and 0.9 mean the same
            share = times(p, whole_number(100), "/") if p.near > 1 else p
            text = f"IF({p.within(Level.SUM)}>1,{p.within(Level.PRODUCT)}/100,{p.text})"
            p = share if p.is_typed else Term(text, share.near)
        return self._quantile(result, values, p)

    def _quantile(self, result: Value, values: Operand, share: Term) -> Term:
        [values] = _in_one_unit(result, [values])
        near = simulated("quantile", _items(values), share)
        return call("PERCENTILE", self.cells(values), share, near=near)

    def _npv(self, result: Value, rate: Term, *given: Operand) -> Term:
        flows = _in_one_unit(result, list(given))
        return call("NPV", rate, *self._listed(flows), near=simulated("npv", rate, _items(*flows)))

    def _rate(self, result: Value, *given: Term) -> Term:
        terms = [*in_one_unit(result, list(given)), whole_number(0), whole_number(0)][:5]
        near, (_, each, present, future, _) = simulated("rate", *terms), terms
        if future.text == "0" and present.near:  # a loan: this guess follows its inputs
            return call("RATE", *terms, call("ABS", times(each, present, "/"), near=0), near=near)
        return _searched("RATE", *terms, near=near)

    def _irr(self, result: Value, *given: Operand) -> Term:
        has_guess = len(given) == 2 and isinstance(given[0], Terms)
        flows = given[0] if has_guess or len(given) == 1 else Terms(_items(*given))
        [flows] = _in_one_unit(result, [flows])
        return _searched("IRR", self.cells(flows), near=simulated("irr", _items(flows)))

    def _xnpv(self, result: Value, rate: Term, flows: Terms, days: Terms) -> Term:
        require_positive("xnpv", rate)
        [amounts] = _in_one_unit(result, [flows])
        near = simulated("xnpv", rate, _items(amounts), _from_the_first(days))
        return call("XNPV", rate, self.cells(amounts), self.cells(days), near=near)

    def _xirr(self, result: Value, flows: Terms, days: Terms, guess: Term | None = None) -> Term:
        if not flows.items[0].near:
            raise NoFormulaError("Excel's XIRR is wrong when the first flow is zero")
        [amounts] = _in_one_unit(result, [flows])
        near = simulated("xirr", _items(amounts), _from_the_first(days))
        return _searched("XIRR", self.cells(amounts), self.cells(days), near=near)

    def _working_days(
        self, name: str, result: Value, start: Term, other: Term, *holidays: Operand
    ) -> Term:
        closed = _items(*holidays)
        near = simulated(name, start, other, closed)
        cells = [self.cells(holidays[0])] if closed else []
        return call(name.upper(), start, other, *cells, near=near)


def _items(*operands: Operand) -> list[Term]:
    return [item for one in operands for item in (one.items if isinstance(one, Terms) else [one])]


def _is_range(operand: Operand) -> bool:
    return isinstance(operand, Terms) and operand.is_range


def _sum(items: list[Term]) -> float:
    return sum((item.near for item in items if not math.isnan(item.near)), 0.0)


def _counted(operand: Operand) -> Operand:
    """The calculator adds up true and false as 1 and 0, and SUM would skip them."""
    if not any(isinstance(item.value, bool) for item in _items(operand)):
        return operand
    whole = operand.whole if isinstance(operand, Terms) else None
    one = whole_number(1)
    return Terms([times(item, one) for item in _items(operand)], whole and times(whole, one))


def _in_one_unit(result: Value, operands: list[Operand]) -> list[Operand]:
    items = _items(*operands)
    is_uniform = len({item.unit for item in items if item.unit}) <= 1
    return operands if is_uniform else [Terms(in_one_unit(result, items))]


def _from_the_first(days: Terms) -> list[Term]:
    if any(type(day.value) is not date or day.near < days.items[0].near for day in days.items):
        raise NoFormulaError("a spreadsheet needs the earliest date first")
    return days.items


def _searched(name: str, *arguments: Term, near: float) -> Term:
    """A spreadsheet searches for a rate from a guess, so it is started near the answer."""
    guess = f"{near:.2g}" if abs(near) >= 1e-4 else "0.001"
    return call(name, *arguments, Term(guess if float(guess) > -1 else repr(near), near), near=near)
