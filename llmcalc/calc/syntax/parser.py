"""Turns tokens into a tree. From the loosest binding to the tightest:

statement   [NAME ("=" | "+=" | "-=" | …)] expression ["=" | "?"]
expression  logic ["if" logic "else" expression]
logic       by level:  or  then  and  then  not,  on conversions
conversion  comparison {("to" | "in" | "as" | "->") (UNIT | STYLE)}
comparison  binary {("==" | "=" | "!=" | "<" | "<=" | ">" | ">=") binary}
binary      by level:  |  then  xor  then  &  then  << >>  then  + -  then  * / // mod of off
            then  choose nCr nPr
product     signed {quantity}                   2pi, 3(4 + 5)
signed      {"-" | "+" | "~"} quantity
quantity    [CURRENCY] power [UNIT {NUMBER UNIT}]      $5, 60 km/h, 5 ft 3 in
power       postfix ["^" {"-" | "+"} power]
postfix     primary {"!" | "%" | SUPERSCRIPT | "[" expression "]" | "." NAME}
primary     NUMBER | DATE | NAME | UNIT | call | "(" expression ")" | "[" items "]"
            | "|" binary "|" | "√" power
call        FUNCTION "(" items ")" | FUNCTION signed
items       [expression {"," expression}] | expression "for" NAME "in" binary ["if" logic]

The operators are here, and the operands, from `quantity` down, are in operands.py.
"""

from collections.abc import Collection
from datetime import date

from llmcalc.calc.constants import DAYS_FROM_TODAY, SCALE_WORDS
from llmcalc.calc.errors import CalcError
from llmcalc.calc.operators import COMPARISONS
from llmcalc.calc.syntax import unit_syntax
from llmcalc.calc.syntax.cursor import CONVERSION_WORDS, KEYWORDS
from llmcalc.calc.syntax.operands import OperandParser
from llmcalc.calc.syntax.slashes import check_slash
from llmcalc.calc.syntax.tokens import UPDATES, tokenize
from llmcalc.calc.syntax.tree import Node, Statement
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


def parse(source: str, variables: Collection[str], today: date, bound: str = "") -> Statement:
    """`bound` names a variable that the caller will give values to."""
    parser = _Parser(source, tokenize(source, variables, today), variables)
    parser.bound += [bound] if bound else []
    return parser.read_statement()


class _Parser(OperandParser):
    def read_statement(self) -> Statement:
        while len(self.tokens) > 1 and self.tokens[-2].kind == "symbol":
            if self.tokens[-2].text not in ("=", "?"):
                break
            del self.tokens[-2]
        self.accept("=")  # as in a spreadsheet
        if self.peek().kind == "end":
            raise CalcError("there is nothing to calculate", 0)
        if self.word(1) in UPDATES:
            self.statement.tree = self._update()
        else:
            self._read_assignment()
            self.statement.tree = self.expression()
        if self.peek().kind != "end":
            raise self.unexpected()
        return self.statement

    def _read_assignment(self) -> None:
        words = 0
        while self.peek(words).kind == "name":
            words += 1
        if not words or self.word(words) != "=":
            return
        name = self.peek().text
        if words > 1 and not self.is_known(name):
            joined = "_".join(self.peek(ahead).text for ahead in range(min(words, 6)))
            raise CalcError(f"a name cannot hold spaces; write {joined}", self.peek(1).start)
        if words == 1:
            if name.lower() in KEYWORDS or not name.isidentifier():
                raise CalcError(f'"{name}" is reserved; choose another name', self.peek().start)
            self.statement.variable = name
            self.statement.operates = True
            self.index += 2

    def _update(self) -> Node:
        """`total += 5` is `total = total + (5)`."""
        name = self.take()
        if not self.is_variable(name.text):
            raise CalcError(f'unknown name "{name.text}"; give it a value first', name.start)
        old, sign = self.node("name", name.text, [], name.start), self.take()
        self.statement.variable = name.text
        return self.operation("binary", UPDATES[sign.text], [old, self.expression()], sign)

    def expression(self) -> Node:
        node = self.logic()
        if self.word() != "if":
            return node
        keyword, condition = self.take(), self.logic()
        if not self.accept("else"):
            raise CalcError('this "if" needs an "else", as in 1 if x > 0 else 2', keyword.start)
        otherwise = self.nested(keyword, self.expression)
        choice = self.node("call", "if", [condition, node, otherwise], node.start)
        self.statement.operates = True
        return choice

    def logic(self) -> Node:
        alternatives = [[self._negation()]]
        while (word := self.word()) in ("and", "or"):
            self.take()
            if word == "or":
                alternatives.append([])
            alternatives[-1].append(self._negation())
        return self._joined("or", [self._joined("and", parts) for parts in alternatives])

    def _negation(self) -> Node:
        if self.word() != "not":
            return self._conversion()
        keyword = self.take()
        return self._logical("not", [self.nested(keyword, self._negation)], keyword.start)

    def _joined(self, word: str, parts: list[Node]) -> Node:
        return parts[0] if len(parts) == 1 else self._logical(word, parts, parts[0].start)

    def _logical(self, word: str, parts: list[Node], start: int) -> Node:
        self.statement.operates = True
        self.statement.wordy |= any(  # "5 and 3"
            part.kind != "compare" and part.label not in ("and", "or", "not") for part in parts
        )
        return self.node("call", word, parts, start)

    def _conversion(self) -> Node:
        node = self._comparison()
        while self.word() in CONVERSION_WORDS:
            keyword = self.take()
            self.statement.operates = True
            source, style = node, unit_syntax.STYLES.get(self.word(), "")
            self.index += bool(style)
            unit = () if style else unit_syntax.read_target(self)
            node = self.node("convert", style, [source], source.start)
            node.unit, node.at = unit, keyword.start
            if unit and source.kind == "value":  # "10 in hours"
                self.statement.wordy = True
            if source.kind == "unit" and source.label == "bare" and keyword.text == "in":
                message = "this could be read either way round; write it as 1 mile to feet"
                self.ambiguous(message, keyword.start)
        return node

    def _comparison(self) -> Node:
        parts, signs = [self.binary()], []
        at = self.peek().start
        while self.word() in COMPARISONS or self.word() == "=":
            signs.append("==" if self.word() == "=" else self.word())
            self.take()
            parts.append(self.binary())
        if not signs:
            return parts[0]
        self.statement.operates = True
        if self.statement.variable and self.depth == 0 and self.source[at : at + 2] in ("= ", "="):
            raise CalcError('give one "=" on a line, and leave the result to the calculator', at)
        node = self.node("compare", " ".join(signs), parts, parts[0].start)
        node.at = at
        return node

    def binary(self, loosest: int = 1) -> Node:
        left = self.product()
        while (operator := self._operator()) and _LEVELS[operator] >= loosest:
            token = self.take()
            if token.text.lower() in _ENGLISH:
                self.statement.wordy = True
                self.accept("by")
            right = self.binary(_LEVELS[operator] + 1)
            self._check_reading(operator, left, right)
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
        left = self.signed()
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
            keyword = self.word() in KEYWORDS or token.text in CURRENCIES
            return not keyword and not self._operator()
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
