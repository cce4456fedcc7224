"""An expression in plain words, with the file's own headings."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable

from llmcalc.core.months import MONTHS
from llmcalc.core.text import listed
from llmcalc.tables.query.expressions import (
    And,
    Between,
    Call,
    Case,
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
    Ordering,
    Subquery,
    Unresolved,
    constant,
)
from llmcalc.tables.query.model import Query
from llmcalc.tables.query.shapes import interval, is_dated, narrowed, period
from llmcalc.tables.query.vocabulary import (
    CALLS,
    COMPARISONS,
    DATE_COMPARISONS,
    NAMES,
    OPERATORS,
    TESTS,
)
from llmcalc.tables.query.writing import sql

_NUMBER_TYPES = re.compile(r"DOUBLE|FLOAT\d*|REAL|DECIMAL|VARCHAR|TIMESTAMP|BOOLEAN")


class Phrases(ABC):
    """What has no words is given as SQL between backticks, and is noted in `unworded`."""

    def __init__(self) -> None:
        self.unworded: list[str] = []

    @abstractmethod
    def column(self, column: Column) -> str: ...

    @abstractmethod
    def inner(self, query: Query, *, rows_only: bool = False) -> str: ...

    def as_sql(self, text: str) -> str:
        self.unworded.append(text)
        return f"`{text}`"

    def value(self, part: Expression) -> str:
        match part:
            case Column():
                return self.column(part)
            case Constant(text, "text"):
                return text if re.fullmatch(r"\d{4}-\d\d-\d\d[ \d:.]*", text) else f'"{text}"'
            case Constant(text, kind):
                return "nothing" if kind == "null" else text
            case Call():
                return self._call(part)
            case Cast():
                return self._cast(part)
            case Case(branches, otherwise):
                choices = [f"{self.operand(then)} if {self.test(when)}" for when, then in branches]
                if not constant(otherwise, "null"):
                    choices.append(f"otherwise {self.operand(otherwise)}")
                return ", ".join(choices)
            case Subquery(query, "scalar"):
                return self.inner(query)
            case Unresolved((name,)) if name in NAMES:
                return NAMES[name]
            case Comparison() | Between() | In() | Like() | IsNull() | Not() | And() | Or():
                return f"whether {self.test(part)}"
            case Subquery():
                return f"whether {self.test(part)}"
        return self.as_sql(sql(part))

    def operand(self, part: Expression) -> str:
        """The value, in brackets if it has several parts that could run into the words around."""
        words = self.value(part)
        bare = re.sub(r'"[^"]*"|`[^`]*`', "", words)
        while re.search(r"\([^()]*\)", bare):
            bare = re.sub(r"\([^()]*\)", "", bare)
        is_compound = re.search(r", | (?:[-+×÷^]|where|if|in|to|for|from|and|or) |^whether", bare)
        is_heading = isinstance(part, Column) and (part.stored or not part.definitions)
        return f"({words})" if is_compound and not is_heading else words

    def all_of(self, tests: Iterable[Expression]) -> str:
        parts = tuple(tests)
        return self.test(And(parts) if len(parts) > 1 else parts[0])

    def test(self, part: Expression, holds: bool = True) -> str:
        is_ = "is" if holds else "is not"
        match part:
            case Not(inner):
                return self.test(inner, not holds)
            case And(tests) | Or(tests) if holds:
                each = (
                    f"({self.test(t)})" if isinstance(t, And | Or) else self.test(t) for t in tests
                )
                return (" and " if isinstance(part, And) else " or ").join(each)
            case And() | Or():
                return f"it is not so that ({self.test(part)})"
            case Comparison():
                return self._comparison(part, holds)
            case Between(value, low, high):
                ends = f"{self._compared(value, low)} to {self._compared(value, high)}"
                return f"{self._side(value)} {is_} from {ends} inclusive"
            case In(value, options):
                named = listed((self._compared(value, option) for option in options), "or")
                return f"{self._side(value)} {is_} {named}"
            case IsNull(value):
                return f"{self.operand(value)} {is_} empty"
            case Like():
                return self._like(part, holds)
            case Subquery(query, "exists"):
                return f"there {'are' if holds else 'are no'} ({self.inner(query, rows_only=True)})"
            case Subquery(query, "any", Expression() as value, operator):
                relation = "among" if operator == "=" else f"{COMPARISONS[operator][0]} any of"
                return f"{self.operand(value)} {is_} {relation} ({self.inner(query)})"
            case Call(name, (value, text, *flags)) if name in TESTS:
                case = (
                    " in any letter case" if [constant(f, "text") for f in flags] == ["i"] else ""
                )
                if case or not flags:
                    return (
                        f"{self.operand(value)} {TESTS[name][not holds]} {self.operand(text)}{case}"
                    )
        return f"{self.operand(part)} {is_} true"

    def ordering(self, key: Ordering) -> str:
        """As in "highest Amount"."""
        stored = key.value.stored if isinstance(key.value, Column) else None
        if is_dated(key.value):
            return f"{'latest' if key.descending else 'earliest'} {self.operand(key.value)}"
        if stored and stored.info.type == "VARCHAR":
            return f"{self.value(key.value)} from {'Z to A' if key.descending else 'A to Z'}"
        return f"{'highest' if key.descending else 'lowest'} {self.operand(key.value)}"

    def _comparison(self, test: Comparison, holds: bool) -> str:
        left, right = test.left, test.right
        relations = DATE_COMPARISONS if is_dated(left) or is_dated(right) else COMPARISONS
        relation = relations[test.operator][not holds]
        if isinstance(left, Cast) and left.type == "BOOLEAN" and constant(right, "boolean"):
            return f"{self.operand(left.value)} is {relation} {self.value(right)}".replace(
                "  ", " "
            )
        return " ".join(
            filter(None, (self._side(left), "is", relation, self._compared(left, right)))
        )

    def _side(self, part: Expression) -> str:
        """Arithmetic needs no brackets beside "is"."""
        is_arithmetic = isinstance(part, Call) and part.name in OPERATORS
        return self.value(part) if is_arithmetic else self.operand(part)

    def _compared(self, tested: Expression, value: Expression) -> str:
        number = constant(value, "integer")
        if (found := period(tested)) and found[0] == "month" and number and 0 < int(number) < 13:
            return MONTHS[int(number) - 1].capitalize()
        return self._side(value)

    def _like(self, test: Like, holds: bool) -> str:
        tested, pattern = test.value, test.pattern
        text = constant(pattern, "text")
        any_case = test.operator == "ILIKE"
        match tested:
            case Call("lower" | "upper" as change, (inner,)):
                if any_case or (text and text == getattr(text, change)()):
                    tested, any_case = inner, True
        verb, what = "like", self.operand(pattern)
        match pattern:
            case Call("||", (Call("||", (Constant("%"), inside)), Constant("%"))):
                verb, what = "contains", self.operand(inside)
            case Constant() if text and text.strip("%") and "_" not in text:
                ends, pieces = (text[0] == "%", text[-1] == "%"), text.strip("%").split("%")
                verbs = {(True, True): "contains", (False, True): "starts_with"}
                verbs |= {(True, False): "ends_with", (False, False): "is"}
                if len(pieces) == 1 or all(ends):
                    verb = verbs[ends]
                    what = " and then ".join(f'"{piece}"' for piece in pieces if piece)
        is_cased = not any_case and (text is None or text.lower() != text.upper())
        case = " (in this letter case)" if is_cased else ""
        return f"{self.operand(tested)} {TESTS[verb][not holds]} {what}{case}"

    def _cast(self, cast: Cast) -> str:
        places = re.fullmatch(r"DECIMAL\(\d+(?:, (\d+))?\)", cast.type)
        is_whole = re.fullmatch(r"U?(?:TINY|SMALL|BIG|HUGE)?INT(?:EGER)?", cast.type)
        if _NUMBER_TYPES.fullmatch(cast.type) or (
            constant(cast.value, "text", "integer") and not is_whole
        ):
            return self.value(cast.value)
        if places:
            return f"{self.operand(cast.value)} to {places[1] or 0} decimal places"
        if is_whole:
            return f"{self.operand(cast.value)} as a whole number"
        if cast.type in ("DATE", "TIME"):
            return f"the {'day' if cast.type == 'DATE' else 'time'} of {self.operand(cast.value)}"
        return self.as_sql(sql(cast))

    def _call(self, call: Call) -> str:
        if span := interval(call):
            return f"{self.operand(span[0])} {span[1]}{'' if self.value(span[0]) == '1' else 's'}"
        if found := period(call):
            return f"the {found[0]} of {self.operand(found[1])}"
        match call:
            case Call("-", (value,)):
                return f"minus {self.operand(value)}"
            case Call("*", (value, Constant("1.0" | "1"))) | Call("*", (Constant("1.0"), value)):
                return self.value(value)
            case Call("/", (top, Call("nullif", (bottom, Constant("0"))))):
                return self._arithmetic("/", top, bottom)
            case Call(name, (left, right)) if name in OPERATORS:
                return self._arithmetic(name, left, right)
            case Call("to_microseconds", (Cast(Call("sum", (Call("epoch_us", (value,)),))),)):
                return f"sum of {self.operand(value)}"  # as a sum of durations is rewritten
            case Call(name) if name in TESTS:
                return (
                    f"whether {self.test(call)}"
                    if len(call.arguments) == 2
                    else self.as_sql(sql(call))
                )
        call, where = narrowed(call)
        words = self._applied(call)
        if words is None:
            return self.as_sql(sql(call))
        return words + (f" where {self.test(where)}" if where else "") + self._window(call)

    def _applied(self, call: Call) -> str | None:
        template = CALLS.get((call.name, len(call.arguments))) or CALLS.get((call.name, None))
        if template is None:
            return None
        given = [self.operand(argument) for argument in call.arguments]
        if call.name in ("min", "max") and is_dated(call.arguments[0]):
            template = "earliest {0}" if call.name == "min" else "latest {0}"
        if call.distinct:
            given[0] = f"different values of {given[0]}"
            template = "number of {0}" if call.name == "count" else template
        if call.name.startswith("quantile") and call.order:
            return (
                None
                if call.order[0].descending
                else f"{given[0]} quantile of {self.operand(call.order[0].value)}"
            )
        if "{ordered}" in template and not call.order:
            template = template.replace("{ordered}", "")
        ordered = f" by {', then '.join(map(self.ordering, call.order))}"
        return template.format(
            *given, all=listed(given), rest=", else ".join(given[1:]), ordered=ordered
        )

    def _arithmetic(self, name: str, left: Expression, right: Expression) -> str:
        sign, strength = OPERATORS[name]

        def side(part: Expression, least: int) -> str:
            is_tight = isinstance(part, Call) and len(part.arguments) == 2
            if is_tight and OPERATORS.get(getattr(part, "name", ""), ("", 0))[1] >= least:
                return self.value(part)
            return self.operand(part)

        return f"{side(left, strength)} {sign} {side(right, strength + 1)}"

    def _window(self, call: Call) -> str:
        if not (window := call.window):
            return ""
        words = ""
        is_aggregate = not call.window or call.function.rows.name == "GROUP"
        before = re.fullmatch(
            r"ROWS BETWEEN (\{\}|UNBOUNDED) PRECEDING AND CURRENT ROW", window.frame
        )
        if before and window.bounds:
            words = f" over this row and the {self.operand(window.bounds[0])} before it"
        elif window.frame and not before:
            words = " over " + self.as_sql(window.frame.format(*map(sql, window.bounds)))
        elif is_aggregate:
            words = " so far" if window.order or before else " over all rows"
        if window.order:
            words += f", by {', then '.join(map(self.ordering, window.order))}"
        if window.partitions:
            words += f", within each {listed(map(self.operand, window.partitions))}"
        return words + (", skipping empty cells" if window.ignores_empties else "")
