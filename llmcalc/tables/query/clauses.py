"""A condition in plain words."""

from collections.abc import Iterable

from llmcalc.core.months import MONTHS
from llmcalc.tables.query.expressions import (
    And,
    Between,
    Call,
    Comparison,
    Constant,
    Expression,
    In,
    IsNull,
    Like,
    Not,
    Or,
    Subquery,
    constant,
)
from llmcalc.tables.query.phrases import ValuePhrases, quoted
from llmcalc.tables.query.shapes import is_dated, period, unwrapped
from llmcalc.tables.query.vocabulary import COMPARISONS, DATE_COMPARISONS, TESTS

_CASED = " (in this letter case)"
_WILDCARDS = " (% is any text, _ any one character)"
_VERBS = {  # by whether the pattern starts and ends with %
    (True, True): "contains",
    (False, True): "starts_with",
    (True, False): "ends_with",
    (False, False): "is",
}


class ConditionPhrases(ValuePhrases):
    def all_of(self, tests: Iterable[Expression]) -> str:
        parts = tuple(tests)
        return self.test(And(parts) if len(parts) > 1 else parts[0])

    def test(self, part: Expression, holds: bool = True) -> str:
        is_ = "is" if holds else "is not"
        match part:
            case Expression(definition=name) if name:
                return f"it {'counts' if holds else 'does not count'} as {name.replace('_', ' ')}"
            case Not(inner):
                return self.test(inner, not holds)
            case And(tests) | Or(tests) if holds:
                each = dict.fromkeys(map(self._within_list, tests))
                return (" and " if isinstance(part, And) else " or ").join(each)
            case And() | Or():
                return f"it is not so that ({self.test(part)})"
            case Comparison(left, sign, right):
                relations = DATE_COMPARISONS if is_dated(left) or is_dated(right) else COMPARISONS
                relation = f"is {relations[sign][not holds]}".strip()
                return f"{self.side(left)} {relation} {self._compared(left, right)}"
            case Between(value, low, high):
                ends = f"{self._compared(value, low)} to {self._compared(value, high)}"
                return f"{self.side(value)} {is_} from {ends} inclusive"
            case In(value, (option,)):
                return self.test(Comparison(value, "=", option), holds)
            case In(value, options):
                named = ", ".join(self._compared(value, option) for option in options)
                return f"{self.side(value)} is {'one' if holds else 'none'} of ({named})"
            case IsNull(value):
                return f"{self.operand(value)} {is_} empty"
            case Like():
                return self._like(part, holds)
            case Subquery(query, "exists"):
                return f"there {'are' if holds else 'are no'} ({self.inner(query, rows_only=True)})"
            case Subquery(query, "any", Expression() as value, "="):
                return f"{self.operand(value)} {is_} among ({self.inner(query)})"
            case Subquery(query, "any", Expression() as value, sign):
                relation = COMPARISONS[sign][not holds].replace("not", "other than") or "equal to"
                which = "at least one" if holds else "all"
                return f"{self.operand(value)} is {relation} {which} of ({self.inner(query)})"
            case Call(name, (value, text)) if name in TESTS:
                words = f"{self.operand(value)} {TESTS[name][not holds]} {self.operand(text)}"
                return words + _case_of(constant(text, "text"))
            case Call(name, (value, text, Constant("i"))) if name in TESTS:
                return f"{self.operand(value)} {TESTS[name][not holds]} {self.operand(text)}"
        return f"{self.operand(part)} is {'true' if holds else 'false'}"

    def _within_list(self, test: Expression) -> str:
        while isinstance(test, Not) and isinstance(test.test, Not):
            test = test.test.test
        is_list = isinstance(test, And | Or) and not test.definition
        return f"({self.test(test)})" if is_list else self.test(test)

    def _compared(self, tested: Expression, value: Expression) -> str:
        number = constant(value, "integer")
        if (found := period(tested)) and found[0] == "month" and number and 0 < int(number) < 13:
            return MONTHS[int(number) - 1].capitalize()
        return self.side(value)

    def _like(self, test: Like, holds: bool) -> str:
        tested, pattern = test.value, unwrapped(test.pattern)
        text = constant(pattern, "text")
        any_case = test.operator == "ILIKE"
        match tested:
            case Call("lower" | "upper" as change, (inner,)):
                if any_case or (text and text == getattr(text, change)()):
                    tested, any_case = inner, True
        verb, what = "like", self.operand(pattern) + _WILDCARDS
        match pattern:
            case Call("||", (Call("||", (Constant("%"), inside)), Constant("%"))) | Call(
                "concat", (Constant("%"), inside, Constant("%"))
            ):
                verb, what = "contains", self.operand(inside)
            case Constant() if text and text.strip("%") and "_" not in text:
                ends, pieces = (text[0] == "%", text[-1] == "%"), text.strip("%").split("%")
                if len(pieces) == 1 or all(ends):
                    verb, what = (
                        _VERBS[ends],
                        " followed by ".join(map(quoted, filter(None, pieces))),
                    )
        case = "" if any_case else _case_of(text)
        return f"{self.operand(tested)} {TESTS[verb][not holds]} {what}{case}"


def _case_of(text: str | None) -> str:
    return _CASED if text is None or text.lower() != text.upper() else ""
