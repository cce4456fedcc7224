"""Reads a number that spans several tokens: 2.5 million, 1 1/2, or the 1/2 of 1/2 cup."""

from fractions import Fraction

from llmcalc.calc.constants import SCALE_WORDS
from llmcalc.calc.errors import CalcError, excerpt
from llmcalc.calc.numbers import reals
from llmcalc.calc.numbers.decimals import exact_text
from llmcalc.calc.numbers.reals import Number
from llmcalc.calc.syntax import unit_syntax
from llmcalc.calc.syntax.cursor import Cursor
from llmcalc.calc.syntax.tree import Node
from llmcalc.calc.units.unit_names import CURRENCIES
from llmcalc.calc.work import note
from llmcalc.core.scales import SCALE_LETTERS

_SUFFIXES = ("k", "M", "bn")
_MONEY_SUFFIXES = ("K", "m", "MM", "mn", "B", "b", "T", "tn")


def read_number(cursor: Cursor) -> Node:
    money = cursor.peek(-1).text in CURRENCIES
    in_exponent = _operator_before(cursor) in ("^", "√", "∛")
    token = cursor.peek()
    literals = cursor.statement.literals
    if not in_exponent and _is_fraction_of_something(cursor):
        number = _read_fraction(cursor)
        note(f"{cursor.quote(token.start)} is read as one number")
    else:
        number = cursor.take().number
        literals.append(number)
        if token.text.isdecimal() and not in_exponent and _is_proper_fraction(cursor):
            number = reals.add(number, _read_fraction(cursor))
            note(f"{cursor.quote(token.start)} is read as a mixed number")
    while not in_exponent and (scale := _scale(cursor, money=money)):
        suffix = cursor.take()
        if literals[-1] is not number:
            literals.append(number)
        number = literals[-1] = reals.multiply(number, Fraction(scale))
        if cursor.is_variable(suffix.text):
            _refuse_variable_suffix(cursor, token.text, suffix.text, suffix.start)
        elif len(suffix.text) < 3 and suffix.text != "k" and isinstance(number, Fraction):
            note(f"{cursor.quote(token.start)} is read as {excerpt(exact_text(number))}")
    return cursor.value(number, token.start)


def _operator_before(cursor: Cursor) -> str:
    """The operator before the number's sign, if it has one: the ^ of 2^-3."""
    return cursor.word(-2 if cursor.word(-1) in ("-", "+") else -1)


def _scale(cursor: Cursor, ahead: int = 0, *, money: bool = False) -> int | None:
    token = cursor.peek(ahead)
    if token.kind != "name" or token.text in cursor.bound:
        return None
    money = money or cursor.peek(ahead + 1).text in CURRENCIES
    if token.text == "M" and not cursor.touches(ahead):  # "2 M" may mean 2 molar
        return None
    if token.text in _SUFFIXES or (money and token.text in _MONEY_SUFFIXES):
        return int(10 ** SCALE_LETTERS[token.text.lower()])
    return SCALE_WORDS.get(token.text.lower().removesuffix("s"))


def _refuse_variable_suffix(cursor: Cursor, number: str, name: str, position: int) -> None:
    cursor.ambiguous(
        f'"{name}" is both your variable and a multiplier; '
        f"write {excerpt(number)}*{name} for the variable, or write the number in full",
        position,
    )


def _is_fraction(cursor: Cursor) -> bool:
    """Two whole numbers around a slash, with no spaces."""
    whole = cursor.peek().text.isdecimal() and cursor.peek(2).text.isdecimal()
    numbers = cursor.peek().kind == cursor.peek(2).kind == "number"
    return cursor.word(1) == "/" and whole and numbers and cursor.touches(1) and cursor.touches(2)


def _is_proper_fraction(cursor: Cursor) -> bool:
    token = cursor.peek()
    if token.kind == "number" and not token.text.isascii():  # ½
        return token.number < 1
    return _is_fraction(cursor) and token.number < cursor.peek(2).number


def _is_fraction_of_something(cursor: Cursor) -> bool:
    """As in 1/2 cup and 3/4 million. In $100/8 h and 120/2 h, the slash divides by a time."""
    if (
        not _is_fraction(cursor)
        or _operator_before(cursor) == "/"
        or cursor.peek(-1).text in CURRENCIES
    ):
        return False
    top, bottom = cursor.peek().number, cursor.peek(2).number
    if top < bottom <= 16 and cursor.word(3) == "%" and cursor.peek(4).kind != "number":
        message = f"{top}/{bottom}% has two readings; write ({top}/{bottom})% or {top}/({bottom}%)"
        cursor.ambiguous(message, cursor.peek(3).start)
    if cursor.word(3).removesuffix("s") in SCALE_WORDS:
        return top < bottom <= 16
    return top < 4 * bottom <= 256 and unit_syntax.starts_unit(cursor, 3)


def _read_fraction(cursor: Cursor) -> Number:
    top = cursor.take()
    cursor.statement.literals.append(top.number)
    if not top.text.isascii():
        return top.number
    cursor.take()
    bottom = cursor.take()
    cursor.statement.literals.append(bottom.number)
    if bottom.number == 0:
        raise CalcError("division by zero", bottom.start)
    return reals.divide(top.number, bottom.number)
