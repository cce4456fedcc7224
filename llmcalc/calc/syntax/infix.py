"""The arithmetic operators of the grammar in parser.py, written or implied."""

from llmcalc.calc.constants import DAYS_FROM_TODAY, SCALE_WORDS
from llmcalc.calc.syntax import clock_syntax, date_phrases
from llmcalc.calc.syntax.cursor import KEYWORDS
from llmcalc.calc.syntax.operands import OperandParser
from llmcalc.calc.syntax.slashes import check_slash
from llmcalc.calc.syntax.tree import Node
from llmcalc.calc.units import unit_names
from llmcalc.calc.units.unit_names import CURRENCIES
from llmcalc.calc.work import note

_LEVELS = {
    "|": 1, "xor": 2, "&": 3, "<<": 4, ">>": 4, "+": 5, "-": 5,
    "*": 6, "/": 6, "//": 6, "mod": 6, "of": 6, "off": 6, "comb": 7, "perm": 7,
}  # fmt: skip
_SYNONYMS = {"%": "mod", "modulo": "mod", "per": "/", "choose": "comb", "ncr": "comb"}
_SYNONYMS |= {"npr": "perm"}
_ENGLISH = {"plus": "+", "minus": "-", "times": "*", "divided": "/", "multiplied": "*"}


class InfixParser(OperandParser):
    def binary(self, loosest: int = 1, left: Node | None = None) -> Node:
        left = left or self.product()
        while (operator := self._operator()) and _LEVELS[operator] >= loosest:
            token = self.take()
            if token.text.lower() in _ENGLISH:
                self.statement.wordy = True
                self.accept("by")
            right = self.binary(_LEVELS[operator] + 1)
            self._check_reading(operator, left, right)
            clock_syntax.read_minutes(operator, left, right)
            check_slash(self, operator, token, left, right)
            kind = "call" if operator in ("comb", "perm") else "binary"
            left = self.node(kind, operator, [left, right], left.start)
            left.at = token.start
            self.statement.operates |= not (operator == "/" and right.label == "bare")
        return left

    def _operator(self) -> str:
        word, name = self.word(), self.peek().text
        if word == "x" and self._x_multiplies():
            return "*"
        if (word == "|" and self.open_bars) or self.is_variable(name):
            return ""
        word = _SYNONYMS.get(word) or _ENGLISH.get(word) or word
        return word if word in _LEVELS else ""

    def _x_multiplies(self) -> bool:
        if self.peek(1).kind == "number" or self.peek(1).text in CURRENCIES:
            return True
        spaced = not self.touches() and not self.touches(1)
        signed = self.word(1) in ("-", "+") and self.touches(2)
        if not (spaced and (signed or self.word(1) in ("(", "[", "√") or self._names_operand(1))):
            return False  # as in 2x + 3
        if self.peek().text in self.variables and self.word(1) == "(":
            message = "x is your variable, but could mean times here; write * between factors"
            self.ambiguous(message, self.peek().start)
        return not self.is_variable(self.peek().text)

    def _names_operand(self, ahead: int) -> bool:
        token = self.peek(ahead)
        return token.kind == "name" and (self.is_known(token.text) or self.is_call(ahead))

    def _check_reading(self, operator: str, left: Node, right: Node) -> None:
        """Refuse the forms that schools and calculators read in different ways."""
        if operator == "/" and right.label == "adjoin" and not right.bracketed:
            a, b, c = (self.quote(node.start, node.end) for node in (left, *right.parts))
            self.ambiguous(
                f"{self.quote(left.start)} has two readings; write ({a}/{b})*{c} or {a}/({b}*{c})",
                right.at,
            )
        if operator == "+" and right in self.shifts[-1:] and not right.bracketed:
            message = "it is unclear where the duration starts; put brackets around it"
            self.ambiguous(message, left.start)
        divides = left.label == "/" and not left.bracketed
        if operator in ("of", "off") and divides and left.parts[1].label == "%":
            message = f"{self.quote(left.start)} has two readings; put brackets around one part"
            self.ambiguous(message, left.at)
        if operator == "of" and left.kind == "value":  # "3 of 5"
            self.statement.wordy = True
        if operator == "/" and right.kind == "unit" and right.label == "" and left.kind == "value":
            a, b = self.quote(left.start, left.end), self.quote(right.start)
            if not right.bracketed:
                note(f"read as {a} / ({b})")
        if operator == "-" and left.kind == "value" and right.kind == "unit":  # "2-3 hours"
            self.statement.wordy |= left.end + 1 == right.start

    def product(self) -> Node:
        left = date_phrases.shifted(self, self.signed())
        while self._adjoins():
            at = self.peek().start
            self._check_adjoining(left)
            left = self.node("binary", "adjoin", [left, self.quantity()], left.start)
            left.at = at
            self.statement.operates = True
        return left

    def _adjoins(self) -> bool:
        """Whether a factor follows with no operator before it."""
        token = self.peek()
        if token.kind == "number":
            return self.word(-1) == ")" and self.touches()
        if token.kind == "name":
            is_own = token.text in unit_names.RARE_CODES and self.is_variable(token.text)
            keyword = self.word() in KEYWORDS or (token.text in CURRENCIES and not is_own)
            return not (keyword or self.is_link() or self._operator())
        return self.word() in ("(", "[", "√", "∛")

    def _check_adjoining(self, left: Node) -> None:
        token, after_number = self.peek(), self.peek(-1).kind == "number"
        if left.label == "^" and not left.bracketed and self.touches():  # e^2x
            if not left.parts[1].bracketed and self.peek(-1).kind != "superscript":
                message = "it is unclear where the exponent ends; put brackets around it"
                self.ambiguous(message, token.start)
        elif after_number and token.text in self.variables and not self.is_call():
            if len(token.text) > 3 and token.text.replace("_", "").isalpha() and not self.touches():
                self.ambiguous(
                    f'"{token.text}" could be a label or your variable; '
                    "leave it out, or put * before it",
                    token.start,
                )
            elif unit_names.find(token.text):
                note(f'"{token.text}" is your variable, not the unit')
        if after_number and token.text == "e" and self.word(1) in ("-", "+") and self.touches(1):
            message = "write a power of ten with no space, as 2e-3, or put * before the constant e"
            if self.peek(2).kind == "number":
                self.ambiguous(message, token.start)
        if token.kind == "name" and not self.touches():  # "5pm tomorrow", "hundred thousand"
            spoken = self.word() in DAYS_FROM_TODAY or self.word() in SCALE_WORDS
            self.statement.wordy |= spoken
