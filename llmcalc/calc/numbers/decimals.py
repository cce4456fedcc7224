"""Writes numbers as decimals: whole where they end, and correctly rounded where they do not."""

from fractions import Fraction
from math import log, log10

from llmcalc.calc.limits import MAX_DIGITS
from llmcalc.calc.numbers import rationals
from llmcalc.calc.numbers.reals import Number

_SMALLEST_PLAIN = -7  # a rounded number below 1e-7 is written with an exponent


def decimal_places(x: Fraction) -> int | None:
    """How many places write `x` exactly, or None if its decimal does not end."""
    twos = (x.denominator & -x.denominator).bit_length() - 1
    rest = x.denominator >> twos
    if rest > 1 and rest % 5:
        return None
    fives = round(log(rest, 5))
    ends = rationals.power(Fraction(5), fives) == rest and max(twos, fives) <= MAX_DIGITS
    return max(twos, fives) if ends else None


def exact_text(x: Fraction) -> str:
    """An integer, a decimal, or p/q."""
    places = decimal_places(x)
    if places is None:
        return "/".join(map(rationals.integer_text, x.as_integer_ratio()))
    scale = rationals.quotient(rationals.ten_to(places).numerator, x.denominator)
    return _with_point(x.numerator * scale, places)


def rounded_text(x: Number, count: int, *, trim: bool = False, scientific: bool = False) -> str:
    """`count` significant digits. Zeros at the end count too, unless trimmed."""
    digits, exponent = _leading_digits(x, count)
    if digits == 0:
        return "0"
    magnitude = exponent + count - 1
    if _SMALLEST_PLAIN <= magnitude < count and not scientific:
        text, suffix = _with_point(digits, -exponent), ""
    else:
        text, suffix = _with_point(digits, count - 1), f"e{magnitude:+}"
    return (text.rstrip("0").rstrip(".") if trim and "." in text else text) + suffix


def _leading_digits(x: Number, count: int) -> tuple[int, int]:
    if not isinstance(x, Fraction):
        from llmcalc.calc.numbers import balls

        return balls.leading_digits(x, count)
    if x == 0:
        return 0, 0
    top, bottom = abs(x.numerator), x.denominator
    exponent = int(log10(top) - log10(bottom)) - count - 2  # leaves a few digits too many
    up, down = rationals.ten_to(-exponent).as_integer_ratio()
    digits = rationals.quotient(top * up, bottom * down)
    limit = 10**count
    while digits >= 10 * limit:
        digits, exponent = digits // 10, exponent + 1
    digits, exponent = (digits + 5) // 10, exponent + 1
    if digits == limit:
        digits, exponent = digits // 10, exponent + 1
    return (digits if x.numerator > 0 else -digits), exponent


def _with_point(n: int, places: int) -> str:
    digits = rationals.integer_text(abs(n)).rjust(places + 1, "0")
    text = f"{digits[:-places]}.{digits[-places:]}" if places else digits
    return f"-{text}" if n < 0 else text
