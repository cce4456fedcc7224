"""Turns tokens into a tree. From the loosest binding to the tightest:

statement   [NAME ("=" | "+=" | "-=" | …) | NAME "(" NAME {"," NAME} ")" "="] expression
expression  logic ["if" logic "else" expression]
logic       by level:  or  then  and  then  not,  on conversions
conversion  comparison {("to" | "in" | "as" | "->") (UNIT | STYLE) | "at" comparison}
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

The levels from `binary` are in infix.py, from `signed` in operands.py, and from `call` in calls.py.
"""

from collections.abc import Callable, Collection
from datetime import date

from llmcalc.calc import exchange, functions
from llmcalc.calc.constants import is_result_name
from llmcalc.calc.errors import CalcError
from llmcalc.calc.operators import COMPARISONS
from llmcalc.calc.syntax import unit_syntax
from llmcalc.calc.syntax.cursor import CONVERSION_WORDS, KEYWORDS
from llmcalc.calc.syntax.infix import InfixParser
from llmcalc.calc.syntax.tokens import UPDATES
from llmcalc.calc.syntax.tree import Node, Statement


def parse(
    source: str,
    variables: Collection[str],
    today: date,
    bound: str = "",
    defined: Callable[[str], bool] = lambda name: False,
) -> Statement:
    """`bound` is a name that the caller gives values to. `defined` knows the user's functions."""
    parser = _Parser(source, variables, today, defined)
    parser.bound += [bound] if bound else []
    return parser.read_statement()


class _Parser(InfixParser):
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
            self._read_definition()
            if not self.statement.variable:
                self._read_assignment()
            self.statement.tree = self.expression()
            if not self.statement.variable and (name := self._stated_rate(self.statement.tree)):
                self.statement.variable = name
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

    def _read_definition(self) -> None:
        """The `vat(x) =` that starts a function of the user's."""
        name, end = self.peek(), 2
        if name.kind != "name" or self.word(1) != "(":
            return
        while self.peek(end).kind == "name" and self.word(end + 1) == ",":
            end += 2
        if self.peek(end).kind != "name" or (self.word(end + 1), self.word(end + 2)) != (")", "="):
            return
        parameters = tuple(self.peek(ahead).text for ahead in range(2, end + 1, 2))
        built_in = functions.find(name.text)
        if all(map(self.is_known, parameters)) and (built_in or self.is_known(name.text)):
            body = self.tokens[self.index + end + 3 :]
            if built_in or not any(token.text in parameters for token in body):
                return  # a comparison
        if built_in:
            raise CalcError(
                f"{name.text} is a built-in function; give yours another name, "
                "or write solve(…) around an equation",
                name.start,
            )
        for word in (name.text, *parameters):
            if word.lower() in KEYWORDS or is_result_name(word) or not word.isidentifier():
                raise CalcError(f'"{word}" is reserved; choose another name', name.start)
        if len(set(parameters)) < len(parameters):
            raise CalcError("each parameter needs a name of its own", name.end)
        self.statement.variable, self.statement.parameters = name.text, parameters
        self.statement.operates = True
        self.bound += parameters
        self.index += end + 3

    def _stated_rate(self, node: Node) -> str | None:
        """Turn `1 USD = 0.92 EUR` into the rate 0.92 EUR / 1 USD, and return the rate's name."""
        if node.label != "==" or self.source.startswith("==", node.at):
            return None
        one, other = node.parts
        if name := exchange.rate_name(other.unit, one.unit):
            node.kind, node.label, node.parts = "binary", "/", [other, one]
        return name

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
        while self.word() in CONVERSION_WORDS or (self.word() == "at" and self.is_link()):
            keyword = self.take()
            self.statement.operates = True
            if keyword.word == "at":
                node = self._at_rate(node, keyword.start)
                continue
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

    def _at_rate(self, amount: Node, at: int) -> Node:
        """What follows `at`, in `100 USD to EUR at 0.92` or `100 km at 50 km/h`."""
        for word in ("a", "an", "the", "exchange", "rate", "of"):
            follows = self.word(1) == "of" or self.peek(1).kind == "number"
            if self.word() == word and (follows or not self.is_variable(word)):
                self.take()
        self.depth += 1  # a rate may hold an "=" of its own
        rate = self._comparison()
        self.depth -= 1
        self._stated_rate(rate)
        converts = amount.kind == "convert" and exchange.is_currency(amount.unit)
        source = amount.parts[0] if converts and not amount.bracketed else amount
        node = self.node("rated", "", [source, rate], amount.start)
        node.unit, node.at = () if source is amount else amount.unit, at
        self.statement.wordy |= not (node.unit or len(rate.unit) == 2 or rate.label == "/")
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
