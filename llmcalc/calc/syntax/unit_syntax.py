"""Reads units, such as `km/h`, `square feet` and `J/(kg K)`, and tells them from variables."""

from fractions import Fraction

from llmcalc.calc.errors import CalcError, suggestion
from llmcalc.calc.numbers.reals import ONE
from llmcalc.calc.syntax.cursor import CONVERSION_WORDS, Cursor
from llmcalc.calc.syntax.tokens import Token
from llmcalc.calc.units import unit_names
from llmcalc.calc.units.quantities import joined, named, raised, symbol_of
from llmcalc.calc.values import Unit
from llmcalc.calc.work import note

STYLES = {
    "hex": "hex", "hexadecimal": "hex", "binary": "binary", "bin": "binary", "octal": "octal",
    "oct": "octal", "decimal": "decimal", "dec": "decimal", "fraction": "fraction",
    "%": "percent", "percent": "percent", "percentage": "percent", "scientific": "scientific",
    "sci": "scientific", "hh:mm": "duration", "h:mm": "duration", "hh:mm:ss": "duration",
    "h:mm:ss": "duration", "mm:ss": "duration",
}  # fmt: skip
_POWER_BEFORE = {"square": 2, "sq": 2, "cubic": 3, "cu": 3}
_POWER_AFTER = {"squared": 2, "cubed": 3}
_MARKS = {"'": "ft", '"': "in", "''": "in", "℃": "°C", "℉": "°F"}
_PENCE = ("p", "pence", "penny", "pennies")  # a variable of this name comes first
_MAGNITUDES = {"K": ("kelvins", "k"), "B": ("bytes", "bn")}


def starts_unit(cursor: Cursor, ahead: int = 0) -> bool:
    """Whether a unit that belongs to the preceding operand starts there."""
    if not _lookup(cursor, ahead):
        return False
    token = cursor.peek(ahead)
    if cursor.word(ahead) == "in":  # inches, unless a conversion's target follows
        if cursor.word(ahead + 1) == "in":
            return cursor.peek(ahead + 2).kind != "end"
        return not _lookup(cursor, ahead + 1) and cursor.word(ahead + 1) not in STYLES
    if token.text in cursor.variables and len(token.text) == 1:
        after_number = cursor.peek(ahead - 1).kind == "number"
        return after_number and (cursor.has_units_besides(token) or not cursor.touches(ahead))
    return True


def read_unit(cursor: Cursor) -> Unit:
    """The unit that `starts_unit` found."""
    token = cursor.peek()
    if token.text in cursor.variables and len(token.text) == 1:
        cursor.ambiguous(
            f'"{token.text}" is both your variable and a unit; put * before it for the variable, '
            "or spell the unit out",
            token.start,
        )
    elif token.text in cursor.variables:
        note(f'"{token.text}" after a number is the unit, not your variable')
    elif token.text in _MAGNITUDES and cursor.touches() and not cursor.has_units_besides(token):
        unit, suffix = _MAGNITUDES[token.text]
        number = cursor.quote(cursor.peek(-1).start)
        message = (
            f"write {number}{suffix} for the large number, or {number} {token.text} for {unit}"
        )
        cursor.ambiguous(f"{number}{token.text} has two readings; {message}", token.start)
    return continue_unit(cursor, _factor(cursor))


def read_unit_alone(cursor: Cursor) -> Unit:
    """A unit with no number before it. After a slash, `x / kg / m` divides twice."""
    divides = cursor.word(-1) in ("/", "per")
    return _factor(cursor) if divides else continue_unit(cursor, _factor(cursor))


def read_target(cursor: Cursor) -> Unit:
    """The unit after `to`, where no name is a variable."""
    if cursor.peek().text == "1" and cursor.word(1) == "/":
        cursor.take()
    if cursor.word() == "/":
        return continue_unit(cursor, (), target=True)
    if not _lookup(cursor, 0):
        token = cursor.peek()
        hint = suggestion(token.text, [*unit_names.spellings(), *STYLES])
        problem = f'unknown unit "{cursor.quote(token.start, token.end)}"{hint}'
        raise CalcError(problem if token.kind == "name" else "expected a unit here", token.start)
    unit = _factor(cursor)
    if cursor.word() in ("/", "per") and cursor.peek(1).text == "100":
        length = symbol_of(unit_names.find(cursor.peek(2).text) or ())
        if length in ("km", "mi"):
            cursor.index += 3
            return joined(unit, raised(named(f"100{length}"), -ONE))
    return continue_unit(cursor, unit, target=True)


def continue_unit(cursor: Cursor, unit: Unit, *, target: bool = False) -> Unit:
    """Add whatever multiplies or divides a unit. In `J/kg K`, both kg and K divide."""
    sign = ONE
    while True:
        word = cursor.word()
        if word in ("/", "per") and cursor.word(1) == "(" and _is_bracketed_unit(cursor, target):
            cursor.index += 2
            inner = continue_unit(cursor, _factor(cursor), target=True)
            if not cursor.accept(")"):
                raise CalcError('expected ")" to end the unit', cursor.peek().start)
            unit = joined(unit, raised(inner, -_power(cursor)))
            continue
        if word in ("/", "per") and _continues(cursor, 1, target):
            sign = -ONE
        elif word == "*" and (target or cursor.touches()) and _continues(cursor, 1, target):
            sign = ONE
        elif target and word in ("and", ",") and _lookup(cursor, 1) and not _in_brackets(cursor):
            pass  # feet and inches
        elif _continues(cursor, 0, target) and _may_adjoin(cursor, target):
            cursor.index -= 1
        else:
            return unit
        cursor.index += 1
        unit = joined(unit, raised(_factor(cursor), sign))


def _may_adjoin(cursor: Cursor, target: bool) -> bool:
    if cursor.word() == "in":
        return target and cursor.word(1) in ("", ")")
    return cursor.peek().text not in unit_names.CURRENCIES


def _in_brackets(cursor: Cursor) -> bool:
    return cursor.word() == "," and cursor.word(2) in (")", "]")


def _is_bracketed_unit(cursor: Cursor, target: bool) -> bool:
    named_next = cursor.peek(3).kind == "name" or cursor.word(3) in ("*", "^")
    return _continues(cursor, 2, target) and named_next and cursor.peek(4).kind != "number"


def _continues(cursor: Cursor, ahead: int, target: bool) -> bool:
    if not _lookup(cursor, ahead):
        return False
    token = cursor.peek(ahead)
    if token.text in unit_names.CURRENCIES and cursor.peek(ahead + 1).kind == "number":
        return False
    if target or token.text not in cursor.variables:
        return True
    if cursor.word() == "/" and cursor.touches() and cursor.touches(1) and len(token.text) <= 3:
        cursor.ambiguous(
            f'"{token.text}" is both your variable and a unit; put spaces around the / for the '
            "variable, or spell the unit out",
            token.start,
        )
    return cursor.word() == "per"


def _factor(cursor: Cursor) -> Unit:
    start = cursor.peek().start
    found = _lookup(cursor, 0)
    assert found
    unit, length = found
    cursor.index += length
    if fix := unit_names.AMBIGUOUS.get(unit[0][0]):
        cursor.ambiguous(f'"{cursor.quote(start)}" has several meanings; {fix}', start)
    if len(unit) > 1 and cursor.word() == "^":
        raise CalcError("write this unit out in its parts before raising it", start)
    return raised(unit, _power(cursor))


def _power(cursor: Cursor) -> Fraction:
    if cursor.peek().kind == "superscript":
        return cursor.take().number
    if cursor.word() in _POWER_AFTER:
        return Fraction(_POWER_AFTER[cursor.take().text.lower()])
    if not cursor.accept("^"):
        return ONE
    bracketed = cursor.accept("(")
    power = (-1 if cursor.accept("-") else 1) * _whole(cursor)
    if bracketed and cursor.accept("/"):
        power /= _whole(cursor)
    if (bracketed and not cursor.accept(")")) or cursor.word() == "^":
        raise CalcError("a unit's power must be a plain number", cursor.peek().start)
    return power


def _whole(cursor: Cursor) -> Fraction:
    token = cursor.take()
    if token.kind != "number" or not token.number:
        raise CalcError("a unit's power must be a plain number other than 0", token.start)
    return token.number


def _lookup(cursor: Cursor, ahead: int) -> tuple[Unit, int] | None:
    """The unit named there, and how many tokens name it."""
    power = _POWER_BEFORE.get(cursor.word(ahead))
    start = ahead + bool(power)
    first = cursor.peek(start)
    if first.kind != "name" or first.text in cursor.bound or cursor.is_call(start):
        return None
    for length in (3, 2, 1):
        tokens = [cursor.peek(start + offset) for offset in range(length)]
        spelling = " ".join(token.text for token in tokens)
        if all(token.kind == "name" for token in tokens) and (
            unit := _find(cursor, spelling, first)
        ):
            return raised(unit, Fraction(power or 1)), length + bool(power)
    return None


def _find(cursor: Cursor, spelling: str, token: Token) -> Unit | None:
    if spelling in _MARKS:
        return named(_MARKS[spelling])
    is_rare = spelling in unit_names.RARE_CODES or spelling in _PENCE
    if is_rare and cursor.is_variable(spelling):
        return None
    if spelling == "p":  # 50p, but an unset variable anywhere else
        before = cursor.tokens[: cursor.tokens.index(token)][-1:]
        is_amount = any(t.kind == "number" or t.word in CONVERSION_WORDS for t in before)
        return named("pence") if is_amount else None
    if spelling in ("c", "f"):  # only in a conversion between the two, as in 4c to f
        words = [token.text.lower() for token in cursor.tokens[-2:-1] + cursor.tokens[-3:-2]]
        if len(words) == 2 and words[0] in ("c", "f", "k") and words[1] in CONVERSION_WORDS:
            return unit_names.find(spelling.upper())
    if spelling[-1] in "23" and spelling[:-1] in ("mm", "cm", "m", "km", "ft", "in", "yd", "s"):
        return None if cursor.is_variable(spelling) else ((spelling[:-1], Fraction(spelling[-1])),)
    return unit_names.find(spelling)
