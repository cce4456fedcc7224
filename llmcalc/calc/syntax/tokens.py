"""Cuts an input into tokens."""

import operator
import re
from collections.abc import Callable, Container
from datetime import date, time
from fractions import Fraction

from llmcalc.calc import functions
from llmcalc.calc.errors import CalcError, excerpt
from llmcalc.calc.limits import MAX_LENGTH, MAX_NESTING
from llmcalc.calc.numbers import rationals
from llmcalc.calc.syntax import commas, date_syntax
from llmcalc.calc.values import Duration
from llmcalc.calc.work import check_time, note
from llmcalc.core.currencies import CURRENCY_SIGNS

_SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺"
_FRACTIONS = "¼½¾⅐⅑⅒⅓⅔⅕⅖⅗⅘⅙⅚⅛⅜⅝⅞"
_LOOKALIKES = str.maketrans(
    "−–‐‑×✕✖·⋅∙∗÷∕⁄＋－＊／（）＝％{}‘’′“”″º˚０１２３４５６７８９",
    "----*******///+-*/()=%()'''\"\"\"°°0123456789",
)
_SPELLINGS = {"**": "^", "≤": "<=", "≥": ">=", "≠": "!=", "<>": "!=", "→": "->", "@": "at"}
UPDATES = {"+=": "+", "-=": "-", "*=": "*", "/=": "/", "//=": "//", "%=": "mod", "**=": "^"}
_NOT_A_LETTER = rf"\W{_SUPERSCRIPTS}¼-¾⅐-⅞π"
_TOKEN = re.compile(
    rf"""(?P<space> \s+ | (?<!\S)\#.* )
    | (?P<number> \.?[0-9] )
    | (?P<name> Δ?°[CFKRcf]?(?![a-z]) | [°π℃℉¢{CURRENCY_SIGNS}] | (?<=[0-9])(?:''|['"])
        | (?!\d)[^{_NOT_A_LETTER}]+ )
    | (?P<text> "[^"]*" | '[^']*' )
    | (?P<symbol> (?:\*\*|//|[-+*/%])=(?=\s*[^\s=?])
        | \*\* | // | << | >> | <> | [<>=!]= | -> | [-+*/^%!@()\[\],.=<>&|~?√∛≤≥≠→] )""",
    re.VERBOSE,
)
_DIGITS = r"[0-9]+(?:_[0-9]+)*"
_DECIMAL = re.compile(rf"({_DIGITS})?(?:\.(?!\.)({_DIGITS})?)?(?:[eE]([-+]?[0-9]+))?")
_MODULES = r"(?:[mM]ath|np|numpy|statistics|sympy|datetime)\.(?=[a-zA-Z])"
_MAX_EXPONENT = 100_000


class Token:
    """`kind` is number, moment, name, text, superscript, symbol or end."""

    __slots__ = ("end", "kind", "moment", "number", "start", "text", "word")
    number: Fraction
    moment: date | time | Duration

    def __init__(self, kind: str, text: str, start: int, end: int) -> None:
        self.kind = kind
        self.text = text
        self.word = text.lower() if kind in ("symbol", "name") else ""
        self.start = start
        self.end = end


def tokenize(
    source: str, variables: Container[str], today: date, defined: Callable[[str], bool]
) -> list[Token]:
    if len(source) > MAX_LENGTH:
        raise CalcError(f"the input is longer than {MAX_LENGTH:,} characters")
    return _Scanner(source.translate(_LOOKALIKES), variables, today, defined).scan()


class _Scanner:
    def __init__(
        self, text: str, variables: Container[str], today: date, defined: Callable[[str], bool]
    ) -> None:
        self.text = text
        self.variables = variables
        self.today = today
        self.defined = defined
        self.at = 0
        self.tokens: list[Token] = []
        self.brackets: list[commas.Bracket] = []
        self.decimal_commas = commas.has_decimal_commas(text)

    def scan(self) -> list[Token]:
        while self.at < len(self.text):
            check_time()
            match = _TOKEN.match(self.text, self.at)
            if match is None:
                self._rare_character()
            elif match.lastgroup == "space":
                self._space(match)
            elif match.lastgroup == "symbol":
                self._symbol(match[0])
            elif found := date_syntax.read(self.text, self.at, self.today, self._direction()):
                self._add("moment", found[1]).moment = found[0]
            elif match.lastgroup == "text":
                self._add("text", match.end(), match[0][1:-1])
            elif match.lastgroup == "name":
                self._name(match[0])
            else:
                self._number()
        end = self.tokens[-1].end if self.tokens else 0
        return [*self.tokens, Token("end", "", end, end)]

    def _direction(self) -> int:
        return date_syntax.DIRECTIONS.get(self.tokens[-1].word, 0) if self.tokens else 0

    def _add(self, kind: str, end: int, text: str | None = None) -> Token:
        token = Token(kind, self.text[self.at : end] if text is None else text, self.at, end)
        self.tokens.append(token)
        self.at = end
        return token

    def _space(self, match: re.Match[str]) -> None:
        self.at = match.end()
        if self.brackets:
            self.brackets[-1].spaced = True
        elif "\n" in match[0] and self.tokens and self.text[self.at : self.at + 1] not in "#":
            raise CalcError("give one calculation at a time, on one line", self.at)

    def _symbol(self, text: str) -> None:
        if text in UPDATES and [token.kind for token in self.tokens[:2]] != ["name"]:
            text = text[:-1]  # 5%=0.05 is a comparison
        if text in ("(", "["):
            if len(self.brackets) >= MAX_NESTING:
                raise CalcError(f"this is nested more than {MAX_NESTING} deep", self.at)
            name = self.tokens[-1].text if self.tokens else ""
            called = functions.find(name) if text == "(" and name[:1].isalpha() else None
            unknown_call = self.text[self.at - 2 : self.at].isalpha() and name not in self.variables
            separates = text == "[" or bool(called) or unknown_call or self._is_users(name)
            self.brackets.append(commas.Bracket(self.at, separates=separates, function=called))
        elif text == "!=" and self.text[self.at - 1 : self.at].isdigit():
            note('!= is "not equal"; for a factorial, put a space before the =')
        elif text in (")", "]") and self.brackets:
            self.brackets.pop().close(self.at, nested=bool(self.brackets))
        self._add("symbol", self.at + len(text), _SPELLINGS.get(text, text))

    def _is_users(self, name: str) -> bool:
        """Whether it names a function of the user's, perhaps the one that this line defines."""
        start = [token.text for token in self.tokens[:2]]
        return self.defined(name) or (start == [name, "("] and "=" in self.text[: self.at])

    def _name(self, name: str) -> None:
        end = self.at + len(name)
        after_digit = self.text[self.at - 1 : self.at].isdigit() and name not in self.variables
        if after_digit and (glued := re.match(r"(x|ft)[0-9]|([a-z]{1,3})[0-9]+[a-z]", name)):
            name = glued[1] or glued[2]  # 1920x1080, 5ft3, 1h45min
        elif self.text.startswith(":", end):
            layout = re.compile(r"(?i)hh?:mm(:ss)?|mm:ss").match(self.text, self.at)
            name = layout[0] if layout else name
        elif self.text.startswith(".", end):
            dotted = re.compile(r"\w+(?:\.\w+)+").match(self.text, self.at)
            if dotted and functions.find(dotted[0]):  # STDEV.P
                name = dotted[0]
            elif module := re.compile(_MODULES).match(self.text, self.at):
                self.at = module.end()
                return
        self._add("name", self.at + len(name), name)

    def _number(self) -> None:
        text, start = self.text, self.at
        if text[start : start + 2].lower() in ("0x", "0o", "0b") and self._based_number():
            return
        if self.decimal_commas and (found := commas.continental(text, start)):
            whole, fraction, end = found
            self._add("number", end).number = _scaled(whole + fraction, -len(fraction))
            return
        grouped = commas.digit_groups(text, start, self.brackets[-1] if self.brackets else None)
        match = _DECIMAL.match(text, grouped.end() - 3 if grouped else start)
        assert match
        whole, fraction, exponent = (part.replace("_", "") for part in match.groups(""))
        if grouped:
            whole = "".join(filter(str.isdigit, grouped[0]))
        if len(exponent) > 20 or abs(int(exponent or 0)) > _MAX_EXPONENT:
            raise CalcError("this exponent is too large for e notation; write a power of 10", start)
        token = self._add("number", match.end())
        token.number = _scaled(whole + fraction, int(exponent or 0) - len(fraction))
        self._check_what_follows(token)

    def _based_number(self) -> bool:
        match = re.compile(r"0[xXoObB][0-9a-fA-F]\w*").match(self.text, self.at)
        if match:
            try:
                number = Fraction(int(match[0], 0))
            except ValueError:
                raise CalcError(f"{excerpt(match[0])} is not a valid number", self.at) from None
            self._add("number", match.end()).number = number
            if self.text.startswith(".", self.at):
                raise CalcError("hex, octal and binary numbers must be whole", self.at)
        return bool(match)

    def _check_what_follows(self, token: Token) -> None:
        mark, digit = self.text[self.at : self.at + 1], self.text[self.at + 1 : self.at + 2]
        if mark == "(" and token.text.endswith("."):
            raise CalcError("write a repeating decimal as a fraction, such as 1/3", self.at)
        separating = self.brackets and self.brackets[-1].separates and not self.decimal_commas
        if digit.isdigit() and (mark == "." or (mark == "," and not separating)):
            written = excerpt(re.split(r"[^0-9.,]", self.text[token.start :], maxsplit=1)[0])
            raise CalcError(
                f"{written} could be a decimal, digit groups or a list; write a decimal as 1.5, "
                "thousands as 1,500 or 1500, and a list as [1, 5]",
                self.at,
            )

    def _rare_character(self) -> None:
        char = self.text[self.at]
        if char == "≈" and (not self.tokens or self.tokens[-1].text in ("[", ",", "=")):
            self.at += 1  # a result, pasted back in
        elif char == ";" and self.brackets and self.brackets[-1].separates:
            if (
                self.text[self.brackets[-1].start] == "["
                and "," in self.text
                and not self.decimal_commas
            ):
                raise CalcError(
                    "separate a list's items with commas or semicolons, not both", self.at
                )
            self._add("symbol", self.at + 1, ",")
        elif char in _SUPERSCRIPTS:
            end = len(self.text) - len(self.text[self.at :].lstrip(_SUPERSCRIPTS))
            power = self.text[self.at : end].translate(str.maketrans(_SUPERSCRIPTS, "0123456789-+"))
            if not re.fullmatch(r"[-+]?[0-9]{1,100}", power):
                raise CalcError("this superscript is not a number", self.at)
            self._add("superscript", end).number = Fraction(power)
        elif char in _FRACTIONS:
            from unicodedata import numeric

            self._add("number", self.at + 1).number = Fraction(numeric(char)).limit_denominator(10)
        else:
            hints = {
                ";": "; give one calculation at a time",
                ":": "; write a ratio as 3/4, and a time of day as 09:30",
                "\\": "; write plain text, not LaTeX",
            }
            raise CalcError(f"unexpected character {char!r}{hints.get(char, '')}", self.at)


def _scaled(digits: str, power: int) -> Fraction:
    number = Fraction(rationals.read_integer(digits))
    return rationals.combine(operator.mul, number, rationals.ten_to(power)) if power else number
