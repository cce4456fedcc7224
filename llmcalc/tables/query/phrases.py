"""A value in plain words, with the file's own headings."""

import re
from abc import ABC, abstractmethod

from llmcalc.core.text import listed
from llmcalc.tables.query.expressions import (
    Call,
    Case,
    Cast,
    Column,
    Constant,
    Expression,
    Ordering,
    Subquery,
    Unresolved,
    Verbatim,
    constant,
)
from llmcalc.tables.query.functions import RowEffect
from llmcalc.tables.query.model import Query
from llmcalc.tables.query.shapes import interval, is_dated, is_text, narrowed, period, unwrapped
from llmcalc.tables.query.vocabulary import CALLS, NAMES, OPERATORS, TESTS
from llmcalc.tables.query.writing import sql

_SEALED = re.compile(r'"(?:[^"\\]|\\.)*"|`[^`]*`|\[[^\]]*\]|\([^()"`\[]*\)')
_COMPOUND = re.compile(r", | (?:[-+×÷^]|where|if|in|to|for|from|and|or|over|so far)\b| [-+×÷^] ")
_WHOLE_WINDOW = re.compile(r"\w+ BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING")
_ROWS_BEFORE = re.compile(r"ROWS BETWEEN (\{\}|UNBOUNDED) PRECEDING AND CURRENT ROW")


class ValuePhrases(ABC):
    """What has no words is given as SQL between backticks, and is noted in `unworded`."""

    def __init__(self) -> None:
        self.unworded: list[str] = []

    @abstractmethod
    def column(self, column: Column) -> str: ...

    @abstractmethod
    def inner(self, query: Query, *, rows_only: bool = False) -> str: ...

    @abstractmethod
    def test(self, part: Expression, holds: bool = True) -> str: ...

    def as_sql(self, text: str) -> str:
        self.unworded.append(text)
        return f"`{text}`"

    def value(self, part: Expression) -> str:
        match part := unwrapped(part):
            case Expression(definition=name) if name:
                return name.replace("_", " ")
            case Column():
                return self.column(part)
            case Constant(text, "text"):
                return text if re.fullmatch(r"\d{4}-\d\d-\d\d[ \d:.]*", text) else quoted(text)
            case Constant(text, kind):
                return "nothing" if kind == "null" else text
            case Call():
                return self._call(part)
            case Cast():
                return self._cast(part)
            case Case(branches, otherwise):
                choices = [f"{self.operand(then)} if {self.test(when)}" for when, then in branches]
                if not constant(otherwise, "null"):
                    choices.append(self.operand(otherwise))
                return ", else ".join(choices)
            case Subquery(query, "scalar"):
                return self.inner(query)
            case Unresolved((name,)) if name in NAMES:
                return NAMES[name]
            case Unresolved() | Verbatim():
                return self.as_sql(sql(part))
        return f"whether {self.test(part)}"

    def operand(self, part: Expression) -> str:
        """The value, in brackets if it has parts that could run into the words around it."""
        part = unwrapped(part)
        words = outside = self.value(part)
        if part.definition or isinstance(part, Constant):
            return words
        if isinstance(part, Column) and (part.stored or part.source.kind != "query"):
            return words
        while _SEALED.search(outside):
            outside = _SEALED.sub("_", outside)
        is_open = _COMPOUND.search(outside) or words.startswith(("whether ", "minus "))
        return f"({words})" if is_open or _trails_words(part) else words

    def side(self, part: Expression, strength: int = 0) -> str:
        """An operand that needs no brackets if it is arithmetic which binds at least so tightly."""
        match part := unwrapped(part):
            case Call(name, (_, _)) if name in OPERATORS and OPERATORS[name][1] >= strength:
                return self.value(part)
        return self.operand(part)

    def direction(self, key: Ordering) -> str:
        words = "highest first" if key.descending else "lowest first"
        if is_dated(key.value):
            words = "latest first" if key.descending else "earliest first"
        elif is_text(key.value):
            words = "Z to A" if key.descending else "A to Z"
        return f"empty ones, then {words}" if key.empties_first else words

    def order(self, keys: tuple[Ordering, ...]) -> str:
        return ", then ".join(f"{self.operand(k.value)} ({self.direction(k)})" for k in keys)

    def _sealed(self, part: Expression) -> str:
        """An operand that words will follow. They must not seem to apply only to its end."""
        words = self.operand(part)
        is_phrase = isinstance(unwrapped(part), Call | Subquery) and not part.definition
        return (
            f"({words})"
            if is_phrase and not _SEALED.fullmatch(words) and words[0] != "("
            else words
        )

    def _cast(self, cast: Cast) -> str:
        places = re.fullmatch(r"DECIMAL\(\d+(?:, (\d+))?\)", cast.type)
        if places:
            return f"{self._sealed(cast.value)} to {places[1] or 0} decimal places"
        if re.fullmatch(r"U?(?:TINY|SMALL|BIG|HUGE)?INT(?:EGER)?", cast.type):
            return f"{self._sealed(cast.value)} as a whole number"
        if typed := constant(cast.value, "text"):
            return typed if cast.type == "INTERVAL" else self.value(cast.value)
        if cast.type in ("DATE", "TIME"):
            return f"the {'day' if cast.type == 'DATE' else 'time'} of {self.operand(cast.value)}"
        return self.as_sql(sql(cast))

    def _call(self, call: Call) -> str:
        if span := interval(call):
            amount = constant(span[0], "text") or self._sealed(span[0])
            return f"{amount} {span[1]}" if amount == "1" else f"{amount} {span[1]}s"
        if found := period(call):
            return f"the {found[0]} of {self.operand(found[1])}"
        match call:
            case Call("-", (value,)):
                return f"minus {self.operand(value)}"
            case Call("/", (top, Call("nullif", (bottom, Constant("0"))))):
                return f"{self.side(top, 2)} ÷ {self.side(bottom, 3)}"
            case Call(name, (left, right)) if name in OPERATORS:
                sign, strength = OPERATORS[name]
                return f"{self.side(left, strength)} {sign} {self.side(right, strength + 1)}"
            case Call("date_diff", (Constant(unit, "text"), start, end)):
                unit = unit.lower().removesuffix("s")
                steps = "days" if unit == "day" else f"changes of {unit}"
                return f"the number of {steps} from {self.operand(start)} to {self.operand(end)}"
            case Call("to_microseconds", (Cast(Call("sum", (Call("epoch_us", _),)) as total),)):
                return self.value(total)  # as a sum of durations is rewritten
            case Call("epoch_us", (value,)):
                return self.value(value)
            case Call(name, (_, _)) if name in TESTS:
                return f"whether {self.test(call)}"
            case Call("avg", (Case(((when, Constant("1" | "1.0")),), Constant("0" | "0.0")),)):
                if not (call.distinct or call.filter):
                    return f"share of rows where {self.test(when)}{self._window(call)}"
        picking, where = narrowed(call)
        words = self._applied(picking)
        if words is None:
            return self.as_sql(sql(call))
        return words + (f" where {self.test(where)}" if where else "") + self._window(call)

    def _applied(self, call: Call) -> str | None:
        if call.name.startswith("quantile") and len(call.order) == len(call.arguments) == 1:
            [key] = call.order
            if key.descending:
                return None
            return self._applied(Call(call.name, (key.value, *call.arguments)))
        if (template := _template(call)) is None:
            return None
        given = [self.operand(argument) for argument in call.arguments]
        if re.match(r"\{0\}[^,]", template):
            given[0] = self._sealed(call.arguments[0])
        if call.name in ("min", "max") and is_dated(call.arguments[0]):
            template = "earliest {0}" if call.name == "min" else "latest {0}"
        if call.distinct:
            given[0] = f"different values of {given[0]}"
            template = "number of {0}" if call.name == "count" else template
        ordered = f" in order of {self.order(call.order)}" if call.order else ""
        rest = ", else ".join(given[1:])
        return template.format(*given, all=listed(given), rest=rest, ordered=ordered)

    def _window(self, call: Call) -> str:
        if not (window := call.window):
            return ""
        words, before = "", _ROWS_BEFORE.fullmatch(window.frame)
        if before and window.bounds:
            words = f" over this row and the {self.operand(window.bounds[0])} before it"
        elif _WHOLE_WINDOW.fullmatch(window.frame):
            words = " over all rows"
        elif window.frame and not before:
            words = " over " + self.as_sql(window.frame.format(*map(sql, window.bounds)))
        elif call.function.rows is RowEffect.GROUP:
            words = " so far" if window.order or before else " over all rows"
        if window.partitions:
            words += f" with the same {listed(map(self.operand, window.partitions))}"
        if window.order:
            words += f", in order of {self.order(window.order)}"
        return words + (", skipping empty cells" if window.ignores_empties else "")


def quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def _template(call: Call) -> str | None:
    return CALLS.get((call.name, len(call.arguments)), CALLS.get((call.name, None)))


def _trails_words(part: Expression) -> bool:
    """Whether its own words come after its operand, as in "Amount without its sign"."""
    if isinstance(part, Column) and len(part.definitions) == 1:
        return _trails_words(unwrapped(part.definitions[0][1]))
    if isinstance(part, Call):
        return bool(part.window) or (_template(part) or "").startswith("{0}")
    return isinstance(part, Cast) and "INT" in part.type and part.type != "INTERVAL"
