"""Each test of something against a typed value, in one form however it was written."""

import operator as operators
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

from llmcalc.tables.query.expressions import (
    MIRRORED,
    And,
    Between,
    Call,
    Cast,
    Column,
    Comparison,
    Constant,
    Expression,
    In,
    IsNull,
    Like,
    Not,
    Or,
    Stored,
    Subquery,
    columns,
    find,
    walk,
)
from llmcalc.tables.query.model import Query
from llmcalc.tables.query.writing import sql

OPPOSITE = {"<": ">=", "<=": ">", ">": "<=", ">=": "<"}
_NEGATIVE = ("<>", "IS DISTINCT FROM")
_ARITHMETIC = {"+": operators.add, "-": operators.sub, "*": operators.mul, "/": operators.truediv}
_TRUE, _FALSE = Constant("true", "boolean"), Constant("false", "boolean")


@dataclass(frozen=True, eq=False)
class Condition:
    """`tested operator value`. An IN has one for each option, and a BETWEEN one for each end."""

    query: Query
    test: Expression  # as it stands in the query
    tested: Expression
    operator: str  # =, <, <=, >, >=, LIKE, ILIKE, MATCHES (by a function) or IS NULL
    value: Expression
    without: Expression = _TRUE  # what would stand in the test's place if this were not there
    is_filter: bool = False  # it leaves rows out, unlike the test of a CASE or a FILTER
    is_negative: bool = False  # as <> and NOT LIKE are. NOT (a > 1) is a <= 1 instead.
    is_under_not: bool = False

    @property
    def column(self) -> Column | None:
        """The one column that it tests."""
        found = columns(self.tested)
        return found[0] if len(found) == 1 else None

    @property
    def stored(self) -> Stored | None:
        return self.column.stored if self.column else None

    @property
    def is_bound(self) -> bool:
        return self.operator in OPPOSITE

    @property
    def text(self) -> str | None:
        """The typed text, in the letter case in which it is compared."""
        match self.value:
            case Call("lower", (Constant(text, "text"),)):
                return text.lower()
            case Call("upper", (Constant(text, "text"),)):
                return text.upper()
            case Constant(text, "text") | Cast(Constant(text, "text")):
                return text
        return None

    @property
    def number(self) -> Fraction | None:
        return number_of(self.value)

    def rewritten(self, operator: str, value: str) -> str:
        """SQL for its test, with another bound in place of this one."""
        if self.is_under_not:
            operator = OPPOSITE[operator]
        new = f"{sql(self.tested)} {operator} {value}"
        return f"{new} AND {sql(self.without)}" if isinstance(self.test, Between) else new


def conditions_of(query: Query) -> list[Condition]:
    """Those in the query's own clauses."""
    filters = [*query.conditions, *query.having, *query.qualify]
    filters += [test for join in query.joins for test in join.conditions]
    leaves = {id(leaf[0]): (leaf, True) for test in filters for leaf in _leaves(test, False, _TRUE)}
    for part in query.parts:  # each comes before those inside it
        for leaf in _leaves(part, False, _TRUE):
            leaves.setdefault(id(leaf[0]), (leaf, False))
    return [c for leaf, is_filter in leaves.values() for c in _conditions(query, *leaf, is_filter)]


def number_of(part: Expression) -> Fraction | None:
    """The value of a typed number, or of arithmetic on typed numbers."""
    match part:
        case Constant(text, "integer" | "decimal") if "e" not in text.lower() or len(text) < 8:
            return Fraction(text)
        case Cast(value):
            return number_of(value)
        case Call("-", (value,)) if (number := number_of(value)) is not None:
            return -number
        case Call(name, (left, right)) if name in _ARITHMETIC:
            first, second = number_of(left), number_of(right)
            if first is not None and second:
                return Fraction(_ARITHMETIC[name](first, second))
    return None


def _leaves(
    test: Expression, is_under_not: bool, neutral: Expression
) -> Iterator[tuple[Expression, bool, Expression]]:
    """Each simple test, with whether it is negated and the value with which it has no effect."""
    match test:
        case Not(inner):
            yield from _leaves(inner, not is_under_not, _FALSE if neutral is _TRUE else _TRUE)
        case And(tests) | Or(tests):
            for inner in tests:
                yield from _leaves(inner, is_under_not, _TRUE if isinstance(test, And) else _FALSE)
        case _:
            yield test, is_under_not, neutral


def _conditions(
    query: Query, test: Expression, is_under_not: bool, neutral: Expression, is_filter: bool
) -> Iterator[Condition]:
    def one(tested: Expression, sign: str, value: Expression, without: Expression) -> Condition:
        is_negative = is_under_not != (sign in _NEGATIVE)
        if sign in OPPOSITE:
            sign, is_negative = OPPOSITE[sign] if is_under_not else sign, False
        elif sign in (*_NEGATIVE, "IS NOT DISTINCT FROM"):
            sign = "="
        return Condition(
            query, test, tested, sign, value, without, is_filter, is_negative, is_under_not
        )

    found = []
    match test:
        case Comparison(left, sign, right):
            found = [one(left, sign, right, neutral)]
            found.append(one(right, MIRRORED.get(sign, sign), left, neutral))
        case Between(value, low, high):
            found = [one(value, ">=", low, Comparison(value, "<=", high))]
            found.append(one(value, "<=", high, Comparison(value, ">=", low)))
        case In(value, options):
            for option in options:
                rest = tuple(other for other in options if other is not option)
                found.append(one(value, "=", option, In(value, rest) if rest else neutral))
        case Like(value, pattern, sign):
            found = [one(value, sign, pattern, neutral)]
        case IsNull(value):
            found = [one(value, "IS NULL", _TRUE, neutral)]
        case Call("contains" | "starts_with" | "prefix" | "regexp_matches", (value, text, *_)):
            found = [one(value, "MATCHES", text, neutral)]
        case Column() if is_filter:
            found = [one(test, "=", _TRUE, neutral)]
    yield from (c for c in found if _is_fixed(c.value) and not _is_fixed(c.tested))


def _is_fixed(part: Expression) -> bool:
    varies = (call.is_aggregate or call.window for call in find(part, Call))
    return not (any(isinstance(each, Column | Subquery) for each in walk(part)) or any(varies))
