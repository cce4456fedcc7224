"""Rewrites what a server would cut off or round, and finds what stays inexact all the same."""

import re
from collections.abc import Iterator, Mapping, Sequence

from sqlglot import exp

from llmcalc.tables.remote.driver import Dialect
from llmcalc.tables.remote.syntax import call_name, filled

_INEXACT = {
    *("avg", "sqrt", "cbrt", "exp", "ln", "log", "log2", "log10", "pow", "power", "pi", "corr"),
    *("stddev", "stddev_pop", "stddev_samp", "variance", "var_pop", "var_samp", "covar_pop"),
    *("covar_samp", "regr_intercept", "regr_r2", "regr_slope", "percentile_cont", "percent_rank"),
    *("cume_dist", "sin", "cos", "tan", "asin", "acos", "atan", "atan2", "degrees", "radians"),
    *("geometric_mean", "skewness", "kurtosis"),
}
_ROUNDING = {"round", "trunc", "truncate", "floor", "ceil", "ceiling"}
_WHOLE = {"count", "rank", "dense_rank", "row_number", "ntile"}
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


def keep_digits(tree: exp.Expr, dialect: Dialect, flow: "Flow") -> None:
    quotients = Flow(tree.copy(), set())
    for node in _inner_first(tree):
        if isinstance(node, _COMPARISONS) and not node.find(exp.Interval, exp.Any, exp.All):
            # Otherwise 100 / 3 * 3 is less than 100.
            sides = list(node.iter_expressions())
            for side in filter(
                quotients.is_inexact, sides[:1] if isinstance(node, exp.In) else sides
            ):
                if not any(other.is_string for other in sides):
                    side.replace(filled(dialect.settled, dialect.name, side))
        elif isinstance(node, exp.Div):
            quotient = filled(dialect.quotient, dialect.name, node.this, node.expression)
            node.replace(exp.Paren(this=quotient))
        elif call_name(node) in _ROUNDING:
            operand = node.expressions[0] if node.expressions else node.this
            if isinstance(operand, exp.Expr) and flow.is_inexact(operand):
                operand.replace(filled(dialect.settled, dialect.name, operand))
        elif isinstance(node, exp.Cast) and node.to.is_type("float"):  # a REAL has 7 digits
            node.set("to", exp.DataType.build("double"))
        elif isinstance(node, exp.Cast) and node.to.is_type("decimal") and not node.to.expressions:
            node.set("to", exp.DataType.build(dialect.bare_decimal, dialect.name))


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


class Flow:
    """Follows inexact values by their names, so it may mark too much but never too little.

    A type does not tell: PostgreSQL's 1 / 3.0 is a decimal, and so is a float that was cast.
    """

    def __init__(self, tree: exp.Expr, floats: set[str]) -> None:
        self._tree, self._names = tree, set(floats)
        while found := set(self._passed_on()) - self._names:
            self._names |= found

    def is_inexact(self, expression: exp.Expr) -> bool:
        def is_aside(node: exp.Expr) -> bool:
            is_key = isinstance(node.parent, exp.Window) and node.arg_key != "this"
            return is_key or isinstance(node, _TESTS) or call_name(node) in _WHOLE

        return any(
            isinstance(node, exp.Div | exp.Pow)
            or call_name(node) in _INEXACT
            or (isinstance(node, exp.Cast) and node.to.is_type("float", "double"))
            or (isinstance(node, exp.Literal) and node.is_number and "e" in node.name.lower())
            or (isinstance(node, exp.Column) and node.name.lower() in self._names)
            or (isinstance(node, exp.Star) and bool(self._names))
            for node in expression.walk(prune=is_aside)
        )

    def outputs(self, names: Sequence[str]) -> set[int]:
        """The places of the result's inexact columns."""
        selects = list(_branches(self._tree))
        if all(len(s.selects) == len(names) and not s.is_star for s in selects):
            return {p for s in selects for p, item in enumerate(s.selects) if self.is_inexact(item)}
        own = [i for s in selects for i in s.selects if not i.is_star and self.is_inexact(i)]
        if len(selects) > 1 and (own or self._names):
            return set(range(len(names)))
        inexact = self._names.union(*map(_names_of, own))
        return {place for place, name in enumerate(names) if name.lower() in inexact}

    def _passed_on(self) -> Iterator[str]:
        """The names under which inner queries give inexact values."""
        for source in self._tree.find_all(exp.CTE, exp.Subquery, exp.UDTF, exp.Table):
            if isinstance(source, exp.Subquery) and _is_a_value(source):
                continue
            inner = source.this if isinstance(source.this, exp.Query) else None
            renamed = [name.lower() for name in source.alias_column_names]
            if not inner:
                if self.is_inexact(source) or (renamed and self._names):
                    yield from (*renamed, source.alias.lower())
                continue
            first, *_ = selects = list(_branches(inner))
            is_shifted = any(select.is_star for select in selects)
            for select in selects:
                for place, item in enumerate(select.selects):
                    if self.is_inexact(item):
                        places = slice(None) if is_shifted else slice(place, place + 1)
                        yield from renamed[places]
                        for named in [item] if select is first else first.selects[places]:
                            yield from (
                                self._all_names() if _hides(named, item) else _names_of(named)
                            )

    def _all_names(self) -> Iterator[str]:
        return (column.name.lower() for column in self._tree.find_all(exp.Column))


def _is_a_value(query: exp.Expr) -> bool:
    """Whether a subquery stands in an expression, and so lends its names to nothing."""
    while isinstance(query.parent, exp.Subquery):
        query = query.parent
    return isinstance(query.parent, exp.Condition | exp.Alias | exp.Select)


def _hides(named: exp.Expr, item: exp.Expr) -> bool:
    """Whether `item` takes its name from a * in an earlier side of a UNION."""
    return named.is_star and named is not item


def _names_of(item: exp.Expr) -> set[str]:
    """With no alias, PostgreSQL names a column after a function or column in it."""
    if item.alias:
        return {item.alias.lower()}
    inside = (call_name(node) or node.output_name.lower() for node in item.walk())
    return {"", "numeric", "case", *inside} if not item.is_star else set()


def _branches(query: exp.Expr) -> Iterator[exp.Select]:
    if isinstance(query, exp.Select):
        yield query
    elif isinstance(query, exp.SetOperation):
        yield from (*_branches(query.this), *_branches(query.expression))
    elif isinstance(query, exp.Subquery):
        yield from _branches(query.this)
    else:  # VALUES
        yield exp.Select(expressions=[exp.Star(), query.copy()])


def _inner_first(tree: exp.Expr) -> list[exp.Expr]:
    return list(tree.walk())[::-1]


def _distinct(operands: list[exp.Expr]) -> exp.Expr:
    return exp.Distinct(expressions=operands)
