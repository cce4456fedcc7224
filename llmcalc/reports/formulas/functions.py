"""The calculator's functions of single values as formulas. One that is not here has none."""

import math
import re
from collections.abc import Callable
from dataclasses import replace
from datetime import date, datetime, time
from fractions import Fraction
from functools import partial

from llmcalc.calc import functions
from llmcalc.calc.numbers.decimals import rounded_text
from llmcalc.calc.numbers.reals import HALF
from llmcalc.calc.units.quantities import named
from llmcalc.calc.values import Percent, Value
from llmcalc.reports.formulas import arithmetic
from llmcalc.reports.formulas.arithmetic import WAVERS, in_unit, plus, settled, times
from llmcalc.reports.formulas.terms import (
    Level,
    NoFormulaError,
    Term,
    as_double,
    as_seen,
    call,
    constant,
    is_percentage,
    number_of,
    unit_of,
    whole_number,
)

_SAME_NAME = (
    "exp ln log10 erf abs sign sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh radians "
    "degrees pmt pv fv nper ipmt ppmt effect nominal year month day edate"
)
# DATEDIF finds no whole month from January 31 to February 28, and the calculator finds one.
_MONTHS = "((YEAR({1})-YEAR({0}))*12+MONTH({1})-MONTH({0}))"
_WHOLE_MONTHS = (
    f"IF({{1}}>={{0}},{_MONTHS}-(EDATE({{0}},{_MONTHS})>{{1}}),"
    f"{_MONTHS}+(EDATE({{1}},-{_MONTHS})>{{0}}))"
)
_POOLED_VARIANCE = "({0}+{2})/({1}+{3})*(1-({0}+{2})/({1}+{3}))*(1/{1}+1/{3})"
# {*} is all the arguments. In a template that has operators, each argument is bracketed.
_TEMPLATES = {name: f"{name.upper()}({{*}})" for name in _SAME_NAME.split()} | {
    "log": "LOG({*})",
    "log2": "LOG({0},2)",
    "cbrt": "(SIGN({0})*ABS({0})^(1/3))",
    "gamma": "_xlfn.GAMMA({0})",
    "hypot": "SQRT(SUMSQ({*}))",
    "cot": "(COS({0})/SIN({0}))",
    "sec": "(1/COS({0}))",
    "csc": "(1/SIN({0}))",
    "atan2": "ATAN2({1},{0})",
    "factorial": "_xlfn.GAMMA({0}+1)",  # FACT would drop a fraction
    "factorial2": "FACTDOUBLE({0})",
    "comb": "IF({1}>{0},0,COMBIN({0},{1}))",
    "perm": "IF({1}>{0},0,PERMUT({0},{1}))",
    "normcdf": "NORMDIST({*},TRUE())",
    "normdist": "NORMDIST({*})",
    "norm.s.dist": "NORMDIST({0},0,1,{1})",
    "norminv": "NORMINV({*})",
    "t.dist": "_xlfn.T.DIST({*})",
    "t.dist.rt": "_xlfn.T.DIST.RT({*})",
    "t.dist.2t": "TDIST({*},2)",
    "tdist": "TDIST({*})",
    "t.inv": "_xlfn.T.INV({*})",
    "t.inv.2t": "TINV({*})",
    "binomdist": "BINOMDIST({*})",
    "proptest": f"({{4}}*NORMSDIST(-ABS({{0}}/{{1}}-{{2}}/{{3}})/SQRT({_POOLED_VARIANCE})))",
    "cagr": "(({1}/{0})^(1/{2})-1)",
    "rri": "(({2}/{1})^(1/{0})-1)",
    "cumipmt": "CUMIPMT({*})",
    "cumprinc": "CUMPRINC({*})",
    "date": "DATE({*})",
    "eomonth": "EOMONTH({*})",
    "weekday": 'CHOOSE(WEEKDAY({0},2),"Monday","Tuesday","Wednesday","Thursday","Friday",'
    '"Saturday","Sunday")',
    "days_between": "({1}-{0})",
    "months_between": _WHOLE_MONTHS,
    "years_between": f"TRUNC({_WHOLE_MONTHS}/12)",
    "not": "NOT({0})",
}
_BY_COUNT = {
    ("log", 1): "LN({0})",
    ("date", 1): "{0}",
    ("normcdf", 1): "NORMSDIST({0})",
    ("norminv", 1): "NORMSINV({0})",
    ("weekday", 2): "WEEKDAY({*})",
}
# The arguments that only the calculator lets one leave out: how many come first, and the rest.
_DEFAULTS = {"normcdf": (2, 1), "cumipmt": (5, 0), "cumprinc": (5, 0), "eomonth": (1, 0)}
_DEFAULTS |= {"norminv": (2, 1), "proptest": (4, 2)}
_TAKING_DEGREES = ("t.dist", "t.dist.rt", "t.dist.2t", "tdist", "t.inv", "t.inv.2t")
_TAKING_ANGLES = ("sin", "cos", "tan", "cot", "sec", "csc", "degrees")
_TAKING_COUNTS = ("edate", "eomonth", "radians")  # their unit, if written, is the one they want
_TAKING_RATES = ("pmt", "pv", "fv", "nper", "ipmt", "ppmt", "cumipmt", "cumprinc")
_ONLY_POSITIVE = {"cumipmt": (0, 2), "cumprinc": (0, 2), "effect": (0,), "nominal": (0,)}
_EPOCH = date(1970, 1, 1)
_DAY_SECONDS = 86_400
_LEAST_RATE = 1e-6  # below it, (1+rate)^n - 1 loses too many digits


def formula_for(name: str) -> Callable[..., Term] | None:
    """It takes the calculator's result, then the arguments."""
    build = partial(_from_template, name) if name in _TEMPLATES else _WRITTEN_OUT.get(name)
    if build is None:
        return None
    return lambda result, *terms: build(result, *map(arithmetic.as_duration, terms))


def simulated(name: str, *arguments: Term | list[Term]) -> float:
    """What the function makes of the numbers that a spreadsheet would give it."""

    def seen(term: Term) -> Value:
        if isinstance(term.value, datetime | time):
            raise NoFormulaError("a spreadsheet treats the time of day differently here")
        is_number = term.value is None or number_of(term.value) is not None
        return Fraction(repr(term.near)) if is_number and not math.isnan(term.near) else term.value

    function = functions.find(name)
    assert function
    given: list[Value] = [[*map(seen, a)] if isinstance(a, list) else seen(a) for a in arguments]
    if isinstance(result := function.call(given), list):
        raise NoFormulaError("a spreadsheet finds only one of its values")
    number = number_of(result)
    return as_double(result) if number is None else float(rounded_text(number, 20))


def in_one_unit(result: Value, terms: list[Term]) -> list[Term]:
    """Those that have a unit, in the result's if one of them has that, or else in the first's."""
    units = [term.unit for term in terms if term.unit]
    if not units:
        return terms
    unit = unit_of(result) if unit_of(result) in units else units[0]
    return [in_unit(term, unit) if term.unit else term for term in terms]


def require_positive(name: str, *terms: Term) -> None:
    if any(term.near <= 0 for term in terms):
        raise NoFormulaError(f"a spreadsheet's {name.upper()} refuses zero and negative numbers")


def _from_template(name: str, result: Value, *given: Term) -> Term:
    terms = list(given)
    if name in _TAKING_ANGLES:
        terms = [in_unit(terms[0], ())]
    elif name == "cbrt" and terms[0].unit:
        return _root(result, terms[0], whole_number(3))
    elif name == "cagr":
        span = in_unit(terms[2], named("year")) if terms[2].unit else terms[2]
        terms = [*in_one_unit(result, terms[:2]), span]
    elif name not in _TAKING_COUNTS:
        terms = in_one_unit(result, terms)
    require_positive(name, *(terms[place] for place in _ONLY_POSITIVE.get(name, ())))
    if name in _TAKING_RATES and 0 < abs(terms[0].near) < _LEAST_RATE:
        raise NoFormulaError("a spreadsheet loses digits at so low a rate")
    if name in _TAKING_DEGREES and not terms[1].near.is_integer():
        raise NoFormulaError("a spreadsheet cuts the fraction off the degrees of freedom")
    near = simulated(name, *terms)
    template = _BY_COUNT.get((name, len(terms)), _TEMPLATES[name])
    if name == "factorial" and terms[0].is_typed and terms[0].near.is_integer():
        template = "FACT({0})"
    if name in _DEFAULTS and len(terms) == _DEFAULTS[name][0]:
        terms.append(whole_number(_DEFAULTS[name][1]))
    level = Level.COMPARISON if re.fullmatch(r"[\w.]+\([{}\d*,]+\)", template) else Level.ATOM
    texts = [term.within(level) for term in terms]
    return Term(template.replace("{*}", "{all}").format(*texts, all=",".join(texts)), near)


def _root(result: Value, x: Term, n: Term) -> Term:
    if x.unit:
        exponent = constant(1 / n.value) if isinstance(n.value, Fraction) and n.is_typed else n
        return arithmetic.power(result, x, replace(exponent, is_typed=n.is_typed))
    return arithmetic.raised(x, times(whole_number(1), n, "/"))


def _square_root(result: Value, x: Term) -> Term:
    if x.unit:
        return arithmetic.power(result, x, constant(HALF))
    return call("SQRT", x, near=math.sqrt(x.near))


def _power(result: Value, x: Term, y: Term, modulus: Term | None = None) -> Term:
    if modulus:
        raise NoFormulaError("spreadsheets have no modular power")
    return arithmetic.power(result, x, y)


def _in_percent(x: Term) -> bool:
    """What has a % sign is rounded in percent."""
    if x.wavers:
        raise NoFormulaError(WAVERS)
    return is_percentage(x.value) and not (isinstance(x.value, Percent) and x.value.named)


def _to_places(name: str, own: str, result: Value, x: Term, places: Term | None = None) -> Term:
    places = places or whole_number(0)
    if _in_percent(x):
        more = plus(places, whole_number(2))
        places = whole_number(int(more.near)) if places.is_typed else more

    def rounded(term: Term) -> Term:
        seen = Term(term.text, float(as_seen(term.near)))
        return call(name, term, places, near=simulated(own, seen, places))

    if name == "ROUND" and (bare := rounded(x)).near == as_double(result):
        return bare
    return rounded(settled(x))


def _significant(result: Value, x: Term, digits: Term) -> Term:
    places = f"{digits.within(Level.SUM)}-1-INT(LOG10(ABS({x.text})))"
    text = f"IF({x.within(Level.SUM)}=0,0,ROUND({x.text},{places}))"
    return Term(text, simulated("sigfig", Term(x.text, float(as_seen(x.near))), digits))


def _to_multiple(to_whole: Callable[[Term], Term], x: Term, step: Term) -> Term:
    """Unlike MROUND, this takes a negative number. Its result is in the step's unit, if any."""
    steps = times(in_unit(x, step.unit) if step.unit and x.unit else x, step, "/")
    return times(to_whole(steps), step)


def _nearest(x: Term) -> Term:
    return call("ROUND", x := settled(x), whole_number(0), near=simulated("round", x))


def _ceiling(x: Term) -> Term:
    return arithmetic.negate(None, arithmetic.floor(arithmetic.negate(None, x)))


def _whole(
    to_whole: Callable[[Term], Term], result: Value, x: Term, step: Term | None = None
) -> Term:
    """INT rounds down. FLOOR and CEILING treat negative numbers differently in each program."""
    if step:
        return _to_multiple(to_whole, x, step)
    hundred, in_percent = whole_number(100), _in_percent(x)
    if isinstance(x.value, bool):
        return times(x, whole_number(1))
    return times(to_whole(times(x, hundred)), hundred, "/") if in_percent else to_whole(x)


def _from_unix_time(result: Value, count: Term, unit: Term | None = None) -> Term:
    if unit and not unit.is_typed:
        raise NoFormulaError("its unit depends on other values")
    if count.unit:
        count = in_unit(count, named("s"))
    assert isinstance(result, datetime)
    per_second = round(count.near / result.timestamp()) if count.near else 1
    return plus(constant(_EPOCH), times(count, whole_number(_DAY_SECONDS * per_second), "/"))


def _unix_time(result: Value, moment: Term) -> Term:
    seconds = times(plus(moment, constant(_EPOCH), "-"), whole_number(_DAY_SECONDS))
    return call("ROUND", seconds, whole_number(3), near=round(seconds.near, 3))


_WRITTEN_OUT: dict[str, Callable[..., Term]] = {
    "sqrt": _square_root,
    "root": _root,
    "pow": _power,
    "round": partial(_to_places, "ROUND", "round"),
    "roundup": partial(_to_places, "ROUNDUP", "roundup"),
    "trunc": partial(_to_places, "ROUNDDOWN", "trunc"),
    "sigfig": _significant,
    "floor": partial(_whole, arithmetic.floor),
    "int": partial(_whole, arithmetic.floor),
    "ceil": partial(_whole, _ceiling),
    "mround": partial(_whole, _nearest),
    "float": lambda result, x: times(x, whole_number(1)) if isinstance(x.value, bool) else x,
    "epochtodate": _from_unix_time,
    "unixtime": _unix_time,
    "mod": arithmetic.modulo,
}
