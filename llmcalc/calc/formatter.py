"""Writes a value out. Whatever is written exactly reads back as the same value."""

from __future__ import annotations

from datetime import date, time
from fractions import Fraction

from llmcalc.calc.bindings import UserFunction
from llmcalc.calc.date_arithmetic import in_parts, iso_text
from llmcalc.calc.numbers import reals
from llmcalc.calc.numbers.decimals import decimal_places, exact_text, rounded_text
from llmcalc.calc.numbers.reals import Number
from llmcalc.calc.styles import BASES
from llmcalc.calc.units.quantities import unit_text
from llmcalc.calc.units.unit_names import PLURALS
from llmcalc.calc.values import Columns, Duration, Quantity, Styled, Unit, Value, as_quantity, plain
from llmcalc.calc.work import check_time
from llmcalc.core.currencies import CURRENCY_SIGNS

# A number as shown; its digits; whether those are exact; its unit.
ShownNumber = tuple[str, str | None, bool, str | None]

_FLOAT_DIGITS = 15  # all that a rounded number from outside is good for
_LONG_INTEGER = 400  # characters, past which a short text abbreviates
_LONG_DECIMALS = 40
_LONG_LIST = 50
_LONG_FIGURE = 4000  # readers of a figure's number use int() and Fraction(), which stop at 4,300


class Shown:
    """A value in writing: whole, abbreviated, and as the string that --json gives."""

    def __init__(self, text: str, value: str, *, exact: bool = True, short: str = "") -> None:
        self.text = text
        self.short = short or text
        self.value = value
        self.exact = exact
        self.unit: str | None = None
        self.items: int | None = None  # of a list: its length
        self.figures: list[ShownNumber] = []


class Formatter:
    def __init__(self, digits: int, *, exact: bool = True) -> None:
        self.exact = exact
        self.digits = digits if exact else min(digits, _FLOAT_DIGITS)

    def show(self, value: Value | Columns | UserFunction) -> Shown:
        check_time()
        if isinstance(value, UserFunction):
            return _words(f"a function of {', '.join(value.parameters)}")
        if isinstance(value, Columns):
            return _words(f"a table of {', '.join(value.columns)}")
        if isinstance(value, Styled):
            return self._styled(value)
        if isinstance(value, Duration) and value.in_parts and (parts := in_parts(value)):
            return self._styled(Styled(Quantity(value.number, value.unit), "parts", parts))
        match value := plain(value):
            case None:
                return _words("empty")
            case bool():
                return _words(str(value).lower())
            case str():
                return _words(value)
            case date() | time():
                text = iso_text(value)
                shown = Shown(text, text)
                shown.figures = [(text, text if type(value) is date else None, True, None)]
                return shown
            case list():
                return self._list(value)
        quantity = as_quantity(value)
        return _with_unit(self._number(quantity.number), quantity.unit)

    def _number(self, x: Number) -> Shown:
        if not (self.exact and isinstance(x, Fraction)):
            digits = rounded_text(x, self.digits)
            value = rounded_text(x, self.digits, trim=True) if isinstance(x, Fraction) else digits
            shown = Shown(f"≈ {value}", value, exact=False, short=f"≈ {_abbreviated(value)}")
            return _with_figure(shown, digits, exact=False)
        value, places = exact_text(x), decimal_places(x)
        if places is None:
            digits = rounded_text(x, self.digits)
            shown = Shown(f"≈ {digits}", value, short=f"≈ {_abbreviated(digits)}")
        elif places > max(_LONG_DECIMALS, self.digits):
            shown = Shown(value, value, short=f"≈ {rounded_text(x, self.digits, trim=True)}")
        else:
            shown = Shown(value, value, short=_abbreviated(value))
        if len(value) > _LONG_FIGURE:
            return _with_figure(shown, rounded_text(x, max(self.digits, 30)), exact=False)
        return _with_figure(shown, value, exact=True)

    def _list(self, items: list[Value]) -> Shown:
        parts = [self.show(item) for item in items]
        first = parts[:_LONG_LIST]
        more = f", … ({len(parts):,} items)" if len(parts) > len(first) else ""
        shown = Shown(
            _bracketed([part.text for part in parts]),
            f"[{', '.join(part.value for part in parts)}]",
            exact=all(part.exact for part in parts),
            short=_bracketed([part.short for part in first], more),
        )
        shown.items = len(parts)
        shown.figures = [figure for part in first for figure in part.figures[:1]]
        if len(units := {part.unit for part in parts}) == 1:
            shown.unit = units.pop()
        return shown

    def _styled(self, styled: Styled) -> Shown:
        shown = self.show(styled.value)
        quantity = as_quantity(styled.value)
        x, style = quantity.number, styled.style
        if style == "parts":
            parts = [self.show(part) for part in styled.parts]
            texts = [part.text.removeprefix("≈ ") for part in parts]
            about = "≈ " if any(part.text.startswith("≈") for part in parts) else ""
            sign = "-" if reals.sign(x) < 0 else ""
            written = _words(about + sign + " ".join(texts))
            shown.figures += [figure for part in parts for figure in part.figures]
        elif style == "factors":
            written = _words(" × ".join(self._factor(part, shown) for part in styled.parts))
        elif style == "percent":
            percent = self._number(reals.multiply(x, Fraction(100)))
            written = Shown(f"{percent.text}%", "", short=f"{percent.short}%")
        elif style == "scientific":
            written = _with_unit(self._scientific(x), quantity.unit)
        elif style == "fraction" and isinstance(x, Fraction) and self.exact and x.denominator > 1:
            text = "/".join(exact_text(Fraction(part)) for part in x.as_integer_ratio())
            written = _words(f"({text}) {shown.unit}" if shown.unit else text)
        elif style in BASES and isinstance(x, Fraction) and self.exact:
            written = _words(format(x.numerator, BASES[style]))
        else:
            return shown
        shown.text, shown.short = written.text, written.short
        if len(shown.figures) == 1:
            shown.figures = [(shown.short, *shown.figures[0][1:])]
        return shown

    def _factor(self, factor: Value, whole: Shown) -> str:
        """A prime and its power. Both become figures of the whole."""
        assert isinstance(factor, list)
        written = factor[:1] if factor[1] == 1 else factor
        parts = [self.show(part) for part in written]
        whole.figures += [part.figures[0] for part in parts]
        return "^".join(part.text for part in parts)

    def _scientific(self, x: Number) -> Shown:
        text = rounded_text(x, self.digits, trim=isinstance(x, Fraction), scientific=True)
        small = isinstance(x, Fraction) and len(text.partition("e")[2]) < 6
        return _words(text if self.exact and small and Fraction(text) == x else f"≈ {text}")


def _words(text: str) -> Shown:
    shown = Shown(text, text, short=text if len(text) < 2000 else f"{text[:200]}…")
    shown.figures = [(shown.short, None, True, None)]
    return shown


def _with_figure(shown: Shown, number: str, *, exact: bool) -> Shown:
    unwieldy = len(number) > _LONG_FIGURE or len(number.partition("e")[2]) > 7
    shown.figures = [(shown.short, None if unwieldy else number, exact, None)]
    return shown


def _with_unit(shown: Shown, unit: Unit) -> Shown:
    if unit:
        shown.unit = name = unit_text(unit)
        shown.text, shown.short = _label(shown.text, name), _label(shown.short, name)
        shown.figures = [
            (shown.short, number, exact, name) for _, number, exact, _ in shown.figures
        ]
    return shown


def _label(number: str, unit: str) -> str:
    if unit[0] in CURRENCY_SIGNS and unit[1:2] in ("", "/"):
        digits = number.lstrip("≈ -")
        cents = "0" if digits[-2:-1] == "." else ""
        return f"{number.removesuffix(digits)}{unit[0]}{digits}{cents}{unit[1:]}"
    if unit == "°":
        return number + unit
    return f"{number} {unit if number in ('1', '-1') else PLURALS.get(unit, unit)}"


def _abbreviated(digits: str) -> str:
    if len(digits) <= _LONG_INTEGER:
        return digits
    whole = digits.lstrip("-").partition(".")[0]
    length = f"{len(whole):,} digits" if len(whole) > 30 else "shortened"
    return f"{digits[:30]}…{digits[-20:]} ({length})"


def _bracketed(texts: list[str], more: str = "") -> str:
    return f"[{', '.join(texts)}{more}]"
