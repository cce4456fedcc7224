"""Reads dates in words: 3 days ago, next friday, days until Dec 25. Each becomes arithmetic."""

from datetime import date, datetime, time, timedelta
from fractions import Fraction

from llmcalc.calc.constants import DAYS_FROM_TODAY, NOW
from llmcalc.calc.errors import CalcError
from llmcalc.calc.numbers.reals import ONE
from llmcalc.calc.syntax import unit_syntax
from llmcalc.calc.syntax.calls import CallParser
from llmcalc.calc.syntax.date_syntax import DIRECTIONS, year_of
from llmcalc.calc.syntax.tree import Node
from llmcalc.calc.units import unit_names
from llmcalc.calc.units.quantities import named, symbol_of
from llmcalc.calc.units.unit_names import CLOCK_UNITS, MONTHS_IN, SECONDS_IN, WORKING_DAY
from llmcalc.calc.values import Quantity
from llmcalc.calc.work import note
from llmcalc.core.months import WEEKDAY_SPELLINGS, WEEKDAYS
from llmcalc.core.scales import SMALL_NUMBERS

_SHIFTS = {"ago": "-", "later": "+", "hence": "+", "from": "+", "after": "+", "before": "-"}
_SPANS = ("until", "till", "til", "to", "since", "between", "from")
_TIME_UNITS = {*SECONDS_IN, *MONTHS_IN, "fortnight", WORKING_DAY}
_COUNTERS = {"month": "months_between", "year": "years_between", WORKING_DAY: "networkdays"}
_TIMES = {"noon": time(12), "midday": time(12), "midnight": time(0)}
_DAYS = {
    ("christmas", "eve"): (12, 24), ("christmas", "day"): (12, 25), ("christmas",): (12, 25),
    ("xmas",): (12, 25), ("halloween",): (10, 31), ("new", "year"): (1, 1),
}  # fmt: skip


def read(parser: CallParser) -> Node | None:
    """A phrase that starts here, if one does."""
    token = parser.peek()
    if token.kind == "moment" and isinstance(token.moment, time):
        return _time_then_day(parser)
    if token.kind != "name" or parser.word(1) == "(":
        return None
    if parser.is_variable(token.text):
        return _span(parser) if parser.word(1) in ("until", "since", "between") else None
    return _span(parser) or _in_words(parser) or _in_duration(parser) or _day_and_time(parser)


def shifted(parser: CallParser, amount: Node) -> Node:
    """The duration just read, with any `ago` or `before …` that follows it."""
    word = parser.word()
    if word not in _SHIFTS or not parser.is_link():
        return amount
    keyword = parser.take()
    if word in ("from", "after", "before"):
        origin = parser.nested(keyword, parser.quantity)
        origin = parser.nested(keyword, lambda: shifted(parser, origin))
    elif _unit_of(amount) in _TIME_UNITS:
        origin = _present(parser, _unit_of(amount), keyword.start)
    else:
        raise CalcError(f'"{word}" needs a duration before it, such as 3 days', keyword.start)
    if origin.label.lower() == NOW and _unit_of(amount) in _TIME_UNITS:  # 3 weeks from now
        origin = _present(parser, _unit_of(amount), origin.start)
    node = parser.operation("binary", _SHIFTS[word], [origin, amount], keyword)
    node.start = amount.start
    parser.statement.wordy |= amount.kind == "value"  # "3 from 10"
    if amount.kind == "value" and not amount.bracketed:
        parser.ambiguous(f'"{word}" needs a duration before it, such as 3 days', keyword.start)
    parser.shifts.append(node)
    return node


def starts_moment(parser: CallParser, ahead: int) -> bool:
    token, word = parser.peek(ahead), parser.word(ahead)
    words = (NOW, "next", "last", "this", *DAYS_FROM_TODAY, *_TIMES, *WEEKDAYS)
    return token.kind == "moment" or word in words or any(word == name[0] for name in _DAYS)


def between(parser: CallParser, first: Node, last: Node, start: int) -> Node:
    """The time from one moment to another. From 10pm to 6am runs overnight."""
    node = parser.node("binary", "-", [last, first], start)
    parser.statement.operates = True
    if isinstance(first.value, time) and isinstance(last.value, time) and last.value < first.value:
        note("the end is taken to be on the next day")
        day = parser.value(Quantity(24 * ONE, named("h")), start)
        return parser.node("binary", "+", [node, day], start)
    return node


def _unit_of(amount: Node) -> str:
    return symbol_of((amount.parts[-1] if amount.kind == "compound" else amount).unit)


def _present(parser: CallParser, unit: str, start: int) -> Node:
    return parser.node("call", NOW if unit in CLOCK_UNITS else "today", [], start)


def _span(parser: CallParser) -> Node | None:
    """`days until …`, `weeks since …`, `hours between … and …` or `months from … to …`."""
    first = parser.peek()
    length = next((n for n in (1, 2) if parser.word(n) in _SPANS), 0)
    words = " ".join(parser.peek(n).text for n in range(length))
    unit = symbol_of(unit_names.find(words) or ()) if length else ""
    word = parser.word(length)
    if unit not in _TIME_UNITS or (word == "to" and not starts_moment(parser, length + 1)):
        return None
    parser.index += length + 1
    end = parser.nested(first, lambda: shifted(parser, parser.quantity()))
    if word in ("between", "from"):
        if not parser.accept("and", "to", "until", "till"):
            raise CalcError("write days between A and B, or days from A to B", parser.peek().start)
        start, end = end, parser.nested(first, lambda: shifted(parser, parser.quantity()))
    else:
        start = _present(parser, unit, first.start)
        if isinstance(end.value, time):  # hours until 5pm
            note("the time is taken to be today's")
            end.value = datetime.combine(parser.today, end.value)
        start, end = (end, start) if word == "since" else (start, end)
    parser.statement.operates = True
    if unit in _COUNTERS:
        if unit != WORKING_DAY:
            note(f"only whole {unit}s are counted")
        count = parser.node("call", _COUNTERS[unit], [start, end], first.start)
        return parser.with_unit(count, named(unit), first.start)
    node = parser.node("convert", "", [between(parser, start, end, first.start)], first.start)
    node.unit = named(unit)
    return node


def _in_words(parser: CallParser) -> Node | None:
    """`two weeks`, `a month` or `half an hour`."""
    start, word = parser.peek().start, parser.word()
    count, length = Fraction(SMALL_NUMBERS.get(word, word in ("a", "an"))), 1
    if word == "half" and parser.word(1) in ("a", "an"):
        count, length = Fraction(1, 2), 2
    if not (count and len(parser.word(length)) > 2 and unit_syntax.starts_unit(parser, length)):
        return None
    index, parser.index = parser.index, parser.index + length
    number = parser.value(count, start)
    unit = unit_syntax.read_unit(parser)
    if symbol_of(unit) not in _TIME_UNITS or _is_a_factor(parser, index):
        parser.index = index
        return None
    parser.statement.literals.append(count)
    return parser.with_unit(number, unit, start)


def _is_a_factor(parser: CallParser, index: int) -> bool:
    """In `$20 an hour`, the hour does not multiply."""
    before = parser.tokens[index - 1]
    is_operand = before.kind != "symbol" and before.word not in (
        *_SHIFTS,
        *_SPANS,
        "and",
        "plus",
        "minus",
    )
    return index > 0 and (is_operand or before.text in (")", "]", "%"))


def _in_duration(parser: CallParser) -> Node | None:
    """`in 3 weeks`, as a whole line or a variable's value."""
    opens = parser.index == 0 or parser.word(-1) == "="
    is_amount = parser.peek(1).kind == "number" and unit_syntax.starts_unit(parser, 2)
    if not (opens and parser.word() == "in" and is_amount):
        return None
    keyword = parser.take()
    amount = parser.quantity()
    parser.statement.wordy |= not parser.statement.variable  # it may answer a question
    origin = _present(parser, _unit_of(amount), keyword.start)
    return parser.operation("binary", "+", [origin, amount], keyword)


def _day_and_time(parser: CallParser) -> Node | None:
    """A day in words, perhaps with a time: `next friday`, `tomorrow at 5pm`."""
    start, word = parser.peek().start, parser.word()
    if word in _TIMES:
        return _time_then_day(parser) or parser.value(_TIMES[parser.take().word], start)
    if step := _next_period(parser):
        return step
    if word in DAYS_FROM_TODAY and not _time_at(parser, 1 + (parser.word(1) == "at")):
        return None  # a name like any other
    if not (day := _day(parser)):
        return None
    if _time_at(parser, parser.word() == "at"):
        parser.accept("at")
        day = datetime.combine(day, _take_time(parser))
    return parser.value(day, start)


def _time_then_day(parser: CallParser) -> Node | None:
    """`5pm tomorrow`."""
    start, index = parser.peek().start, parser.index
    parser.index += 1 + (parser.word(1) == "on")
    day = None if parser.is_variable(parser.peek().text) else _day(parser)
    end, parser.index = parser.index, index
    if not day:
        return None
    clock, parser.index = _take_time(parser), end
    return parser.value(datetime.combine(day, clock), start)


def _time_at(parser: CallParser, ahead: int) -> bool:
    token = parser.peek(ahead)
    return token.word in _TIMES or (token.kind == "moment" and isinstance(token.moment, time))


def _take_time(parser: CallParser) -> time:
    token = parser.take()
    if token.word == "midnight":
        parser.ambiguous("midnight could start or end that day; write 00:00 and a day", token.start)
    if token.word in _TIMES:
        return _TIMES[token.word]
    assert isinstance(token.moment, time)
    parser.statement.literals.append(token.moment)
    return token.moment


def _next_period(parser: CallParser) -> Node | None:
    """`next week` is a week from today."""
    word, unit = parser.word(), parser.word(1)
    if word not in ("next", "last") or unit not in ("week", "month", "year"):
        return None
    if parser.word(-1) in _SPANS:
        message = f"{word} {unit} could mean its first day or a {unit} from today; write the date"
        parser.ambiguous(message, parser.peek().start)
    keyword, _ = parser.take(), parser.take()
    note(f"{word} {unit} is read as one {unit} {'after' if word == 'next' else 'before'} today")
    amount = parser.with_unit(parser.value(ONE, keyword.start), named(unit), keyword.start)
    parser.statement.wordy |= parser.index == len(parser.tokens) - 1 == 2
    parts = [_present(parser, unit, keyword.start), amount]
    return parser.operation("binary", "+" if word == "next" else "-", parts, keyword)


def _day(parser: CallParser) -> date | None:
    """Take a day that is named here."""
    today, word = parser.today, parser.word()
    if word in DAYS_FROM_TODAY:
        return today + timedelta(DAYS_FROM_TODAY[parser.take().word])
    which = word if word in ("next", "last", "this") else ""
    direction = DIRECTIONS.get(which or parser.word(-1), 0)
    start, name = parser.peek().start, parser.word(bool(which))
    if name in (WEEKDAY_SPELLINGS if which else WEEKDAYS):
        parser.index += 1 + bool(which)
        parser.statement.operates |= bool(which)
        weekday = [day[:3] for day in WEEKDAYS].index(name[:3])
        sign = direction or 1
        days = sign * (weekday - today.weekday()) % 7
        if not days and which in ("next", "last"):
            days = 7
        side = "first on or after" if not days else "first after" if sign > 0 else "latest before"
        note(f"{parser.quote(start)} is read as the {side} today")
        return today + timedelta(sign * days)
    for words, (month, day) in _DAYS.items():
        if all(parser.word(bool(which) + n) == part for n, part in enumerate(words)):
            parser.index += bool(which) + len(words)
            year = year_of(month, day, today, direction or (0 if month > 1 else 1))
            if len(parser.peek().text) == 4 and parser.peek().text.isdecimal():
                year = max(int(parser.take().number), 1)
            note(f"{parser.quote(start)} is taken to be {date(year, month, day)}")
            return date(year, month, day)
    return None
