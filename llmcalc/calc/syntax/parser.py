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

The levels from `expression` are in expressions.py, from `binary` in infix.py, from `signed` in
operands.py, and from `call` in calls.py. date_phrases.py reads dates in words.
"""

from collections.abc import Callable, Collection
from datetime import date

from llmcalc.calc import functions
from llmcalc.calc.constants import is_result_name
from llmcalc.calc.errors import CalcError
from llmcalc.calc.syntax.cursor import KEYWORDS
from llmcalc.calc.syntax.expressions import ExpressionParser
from llmcalc.calc.syntax.tokens import UPDATES
from llmcalc.calc.syntax.tree import Node, Statement

# Saved sheets may define functions with these names, which were not always built in.
_REPLACEABLE = """binomdist cagr corr correl correlation cumsum epochtodate forecast intercept
normdist norminv normsdist normsinv pearson proptest rri rsq slope sumproduct tdist tinv ttest
unixtime"""


def parse(
    source: str,
    variables: Collection[str],
    today: date,
    bound: str = "",
    defined: Callable[[str], bool] = lambda name: False,
) -> Statement:
    """`bound` is a name that the caller gives values to. `defined` knows the user's functions."""
    parser = _StatementParser(source, variables, today, defined)
    parser.bound += [bound] if bound else []
    return parser.read_statement()


class _StatementParser(ExpressionParser):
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
            self.statement.tree = self._text() or self.expression()
            if not self.statement.variable and (name := self.stated_rate(self.statement.tree)):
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
        is_reserved = built_in and name.word not in _REPLACEABLE.split()
        if all(map(self.is_known, parameters)) and (built_in or self.is_known(name.text)):
            body = self.tokens[self.index + end + 3 :]
            if is_reserved or not any(token.text in parameters for token in body):
                return  # a comparison
        if is_reserved:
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

    def _text(self) -> Node | None:
        """A variable may hold text, for a query to use."""
        if not (
            self.statement.variable and self.peek().kind == "text" and self.peek(1).kind == "end"
        ):
            return None
        token = self.take()
        return self.value(self.source[token.start + 1 : token.end - 1], token.start)

    def _update(self) -> Node:
        """`total += 5` is `total = total + (5)`."""
        name = self.take()
        if not self.is_variable(name.text):
            raise CalcError(f'unknown name "{name.text}"; give it a value first', name.start)
        old, sign = self.node("name", name.text, [], name.start), self.take()
        self.statement.variable = name.text
        return self.operation("binary", UPDATES[sign.text], [old, self.expression()], sign)
