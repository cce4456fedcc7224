"""The part of the grammar that stands between brackets: calls, lists and loops."""

from collections.abc import Callable

from llmcalc.calc import functions
from llmcalc.calc.constants import CONSTANTS, is_result_name
from llmcalc.calc.errors import CalcError, suggestion
from llmcalc.calc.limits import MAX_NESTING
from llmcalc.calc.numbers.reals import ZERO
from llmcalc.calc.syntax.cursor import CONVERSION_WORDS, KEYWORDS, Cursor
from llmcalc.calc.syntax.tokens import Token
from llmcalc.calc.syntax.tree import Node
from llmcalc.calc.units import unit_names
from llmcalc.calc.work import note


class CallParser(Cursor):
    depth = 0
    open_bars = 0

    def expression(self) -> Node:
        raise NotImplementedError

    def logic(self) -> Node:
        raise NotImplementedError

    def binary(self, loosest: int = 1) -> Node:
        raise NotImplementedError

    def signed(self, *, exponent: bool = False) -> Node:
        raise NotImplementedError

    def quantity(self) -> Node:
        raise NotImplementedError

    def _call(self, function: functions.Function) -> Node:
        name, bracket = self.take(), self.take()
        self.statement.operates = True
        if function.name == "solve":
            return self._solve(name, bracket)
        arguments = self._items(bracket, function)
        return self.node("call", function.name, arguments, name.start)

    def _apply(self) -> Node:
        name, bracket = self.take(), self.take()
        self.statement.operates = True
        return self.node("apply", name.text, self._items(bracket), name.start)

    def _call_without_brackets(self, function: functions.Function) -> Node:
        """`sqrt 2` and `sin 2pi` are clear. `sin pi/2` and `ln 2 x` are not."""
        name = self.take()
        argument = self.nested(name, self.signed)
        if argument.kind == "value" and self.touches() and self.is_known(self.peek().text):
            factor = self.nested(name, self.quantity)
            argument = self.operation("binary", "*", [argument, factor], name)
        if self.word() not in ("", ")", "]", ",", *CONVERSION_WORDS):
            if self.touches() or self.word() == "(" or self.is_known(self.peek().text):
                message = f"it is unclear where the argument ends; write {name.text}(…)"
                self.ambiguous(message, self.peek().start)
            note(f"read as {name.text}({self.quote(argument.start)})")
        return self.operation("call", function.name, [argument], name)

    def _solve(self, name: Token, bracket: Token) -> Node:
        unknown = self._unknown(name)
        self.bound.append(unknown)
        arguments = self._items(bracket)
        self.bound.pop()
        if len(arguments) > 1 and arguments[1].kind == "name" and arguments[1].label == unknown:
            del arguments[1]
        if len(arguments) not in (1, 3):
            raise CalcError(
                "write solve(equation, x), or solve(equation, x, low, high)", name.start
            )
        return self.node("solve", unknown, arguments, name.start)

    def _unknown(self, call: Token) -> str:
        """The name given as solve's second argument, or else the one name that has no value."""
        level = self._level()
        commas = [ahead for ahead in level if self.word(ahead) == ","]
        if len(commas) % 2 and self.peek(commas[0] + 1).kind == "name":
            return self.peek(commas[0] + 1).text
        names = {self.peek(i).text for i in range(level[-1]) if self.peek(i).kind == "name"}
        free = {n for n in names if not (self.is_known(n) or functions.find(n) or n in KEYWORDS)}
        free = {n for n in free if not unit_names.find(n)} or {n for n in free if len(n) == 1}
        if len(free := free or names & {"x"}) != 1:
            raise CalcError("solve finds one unknown; name it, as in solve(2*x = 6, x)", call.start)
        return free.pop()

    def _level(self) -> list[int]:
        """How far ahead each token of the open bracket is, leaving out deeper brackets."""
        found, depth, ahead = [], 0, 0
        for ahead in range(len(self.tokens) - self.index):
            token = self.tokens[self.index + ahead]
            if token.kind == "symbol":
                depth += (token.text in "([") - (token.text in ")]")
            if depth < 0:
                break
            if depth == 0:
                found.append(ahead)
        return [*found, ahead]

    def _items(self, bracket: Token, function: functions.Function | None = None) -> list[Node]:
        """Up to the closing bracket."""
        counted = function.counted if function else None
        closer = ")" if bracket.text == "(" else "]"
        bars, self.open_bars = self.open_bars, 0
        items = self._comprehension(bracket)
        while self.word() != closer and (not items or self.accept(",")) and self.word() != closer:
            if items and self.word() == "," and function and function.blanks:
                items.append(self.value(ZERO, self.peek(-1).end))
                continue
            count = len(self.statement.literals)
            items.append(self.nested(bracket, self.expression))
            if counted is not None and len(items) > counted:
                self.statement.forget_literals(count)
        self._close(bracket, closer)
        self.open_bars = bars
        return items

    def _comprehension(self, bracket: Token) -> list[Node]:
        loops = [i for i in self._level() if self.word(i) == "for"] if "for" in self.source else []
        if not loops or self.peek(loops[0] + 1).kind != "name" or self.word(loops[0] + 2) != "in":
            return []
        name = self.peek(loops[0] + 1).text
        self.bound.append(name)
        body = self.nested(bracket, self.expression)
        self.bound.pop()
        if self.word() != "for":
            raise self.unexpected()
        self.index += 3
        parts = [body, self.nested(bracket, self.binary)]
        if self.accept("if"):
            self.bound.append(name)
            parts.append(self.nested(bracket, self.logic))
            self.bound.pop()
        return [self.node("each", name, parts, body.start)]

    def _unknown_name(self) -> CalcError:
        token = self.peek()
        name = self.quote(token.start, token.end)
        if self.word() in KEYWORDS:
            return self.unexpected()
        if self.depth and self.word(-1) in ("(", ",") and self.word(1) == "=":
            return CalcError("give arguments in order, without their names", token.start)
        if function := functions.find(name):
            return CalcError(f"{name} is a function; write {function.usage}", token.start)
        if is_result_name(name.lower()):
            return CalcError(f"there is no result {name} yet", token.start)
        if self.word(1) == "(" and len(name) > 1:
            hint = suggestion(name, functions.spellings())
            return CalcError(f'unknown function "{name}"{hint}', token.start)
        if len(name) == 1 and not self.statement.variable and not self.depth and "=" in self.source:
            hint = "; to solve for it, write solve(…) around the equation"
            return CalcError(f'unknown name "{name}"{hint}', token.start)
        if self.index and self.peek(-1).kind == "number":
            hint = suggestion(name, [*self.variables, *unit_names.spellings()])
            hint = hint if len(name) > 3 else ""
            fix = "; if it is only a label, leave it out"
            return CalcError(f'unknown name "{name}"{hint or fix}', token.start)
        hint = suggestion(name, [*functions.spellings(), *CONSTANTS, *self.variables])
        return CalcError(f'unknown name "{name}"{hint or "; give it a value first"}', token.start)

    def nested(self, opener: Token, read: Callable[[], Node]) -> Node:
        if self.depth >= MAX_NESTING:
            raise CalcError(f"this is nested more than {MAX_NESTING} deep", opener.start)
        self.depth += 1
        node = read()
        self.depth -= 1
        return node

    def _close(self, opener: Token, closer: str) -> None:
        if self.peek().kind == "end":
            raise CalcError(f'this "{opener.text}" is never closed', opener.start)
        if not self.accept(closer):
            raise self.unexpected()

    def unexpected(self) -> CalcError:
        token = self.peek()
        if token.kind == "end":
            return CalcError("the expression ends too soon", token.start)
        if token.kind == "number":
            return CalcError("expected an operator before this number", token.start)
        hint = "; a list is written [1, 2]" if token.text == "," and not self.depth else ""
        return CalcError(f'unexpected "{self.quote(token.start, token.end)}"{hint}', token.start)
