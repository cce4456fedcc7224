"""The tightest part of the grammar in parser.py: quantities, powers, names and brackets."""

import re
from fractions import Fraction

from llmcalc.calc import functions
from llmcalc.calc.errors import CalcError
from llmcalc.calc.limits import MAX_NESTING
from llmcalc.calc.numbers import reals
from llmcalc.calc.numbers.reals import ONE
from llmcalc.calc.operators import COMPARISONS
from llmcalc.calc.syntax import clock_syntax, date_phrases, unit_syntax
from llmcalc.calc.syntax.calls import CallParser
from llmcalc.calc.syntax.cursor import KEYWORDS
from llmcalc.calc.syntax.number_syntax import read_number
from llmcalc.calc.syntax.tree import Node
from llmcalc.calc.units import unit_names
from llmcalc.calc.units.quantities import named, symbol_of
from llmcalc.calc.values import Unit
from llmcalc.calc.work import note
from llmcalc.core.currencies import COMMON_CODES

_ROOTS = {"√": "sqrt", "∛": "cbrt"}
_AFTER_PERCENT = {*KEYWORDS, "off", "x", "times", "plus", "minus", "divided", "multiplied"}
_SUBUNITS = {("°", "ft"): "arcmin", ("arcmin", "in"): "arcsec", ("h", "m"): "min"}


class OperandParser(CallParser):
    def signed(self, *, exponent: bool = False) -> Node:
        signs = []
        while self.word() in ("-", "+", "~"):
            signs.append(self.take())
        if len(signs) > MAX_NESTING:
            raise CalcError(f"more than {MAX_NESTING} signs in a row", signs[0].start)
        node = self._power() if exponent else self.quantity()
        for sign in reversed(signs):
            node = self.node("unary", sign.text, [node], sign.start)
            self.statement.operates |= sign.text == "~"
        return node

    def quantity(self) -> Node:
        token = self.peek()
        if token.kind == "name" and token.text in unit_names.CURRENCIES and self._is_price():
            self.take()
            amount = self.nested(token, lambda: self.signed(exponent=True))
            unit = named(token.text)
            if code := self._currency_code():  # $5 CAD
                unit = code
            return self.with_unit(amount, unit_syntax.continue_unit(self, unit), token.start)
        if phrase := date_phrases.read(self):
            return phrase
        node = self._power()
        if not unit_syntax.starts_unit(self):
            return node
        if node.kind == "call" and node.label in ("asin", "acos", "atan", "atan2"):
            raise CalcError('this angle is in radians; convert it with "to deg"', self.peek().start)
        first = self.with_unit(node, unit_syntax.read_unit(self), node.start)
        return self._compound(first) if node.kind == "value" else first

    def _is_price(self) -> bool:
        if self.peek().text not in COMMON_CODES and self.is_variable(self.peek().text):
            return False
        if self.word(1) == "(" and functions.find(self.peek().text):  # NPR is also nPr
            return False
        following = self.peek(1)
        known = following.kind == "name" and self.is_known(following.text)
        return following.kind == "number" or known or self.word(1) in ("(", "-")

    def _currency_code(self) -> Unit | None:
        unit = unit_names.find(self.peek().text) if self.peek().kind == "name" else None
        if self.peek().text == "p" and self.touches() and not self.is_variable("p"):
            unit = named("pence")
        if unit and symbol_of(unit) in unit_names.CURRENCIES and self.peek().text.isalpha():
            if symbol_of(unit) in unit_names.HUNDREDTHS:
                name = self.peek().text
                raise CalcError(f"give either a currency sign or {name}", self.peek().start)
            self.take()
            return unit
        return None

    def _compound(self, first: Node) -> Node:
        parts = [first]
        while self.peek(self.word() == "and").kind == "number" and symbol_of(parts[-1].unit):
            if self.word() == "and" and self._is_between_comparisons():
                break
            self.accept("and")
            last, number = symbol_of(parts[-1].unit), read_number(self)
            if unit_syntax.starts_unit(self):
                unit = unit_syntax.read_unit(self)
                if subunit := _SUBUNITS.get((last, symbol_of(unit))):  # 30°15', 2h30m
                    unit = named(subunit)
            elif last == "ft" and isinstance(number.value, Fraction) and number.value < 12:
                unit = named("in")
            else:
                raise CalcError("expected an operator before this number", number.start)
            if (last, symbol_of(unit)) == ("m", "s"):  # 5m 30s
                parts[-1].unit = named("min")
            if any(unit == part.unit for part in parts):
                raise CalcError("expected an operator before this number", number.start)
            parts.append(self.with_unit(number, unit, number.start))
        return self.node("compound", "", parts, first.start) if len(parts) > 1 else first

    def _is_between_comparisons(self) -> bool:
        sides = self.tokens[: self.index], self.tokens[self.index :]
        return all(any(token.word in COMPARISONS for token in side) for side in sides)

    def _power(self) -> Node:
        base = self._postfix()
        if self.word() != "^":
            return base
        caret = self.take()
        exponent = self.nested(caret, lambda: self.signed(exponent=True))
        return self.operation("binary", "^", [base, exponent], caret)

    def _postfix(self) -> Node:
        node = self._primary()
        for _ in range(MAX_NESTING):
            token, word = self.peek(), self.word()
            if word == "!":
                if self.word(1) == "!":
                    raise CalcError("write factorial2(n) for n!!, or (n!)! for two", token.start)
                node = self.operation("call", "factorial", [node], self.take())
            elif token.kind == "superscript":
                self.statement.literals.append(self.take().number)
                exponent = self.value(token.number, token.start)
                node = self.operation("binary", "^", [node, exponent], token)
            elif self._is_percent_sign(node):
                node = self._percent(node)
            elif word == "[" and self.touches() and node.kind not in ("value", "binary", "unary"):
                node = self._index(node)
            elif word == "." and self.peek(1).kind == "name" and self.touches(1):
                self.take()
                node = self.node("column", self.take().text, [node], node.start)
                node.at = token.end
            else:
                return node
        raise CalcError(f"more than {MAX_NESTING} operators in a row", self.peek().start)

    def _is_percent_sign(self, operand: Node) -> bool:
        """Otherwise a % is the remainder operator."""
        if self.word() == "per" and self.word(1) == "cent":
            return True
        if self.word() != "%":
            return self.word() == "percent" and not self.is_variable(self.peek().text)
        following, word = self.peek(1), self.word(1)
        if word == "%":
            raise CalcError("write one % for a percentage, or mod for a remainder", following.start)
        if word in ("-", "+"):
            return self._is_percent_before_sign(operand)
        variable = self.is_variable(following.text) and self.peek(2).kind != "number"
        is_name = following.kind == "name" and (variable or word not in _AFTER_PERCENT)
        if not (following.kind == "number" or is_name or word == "("):
            return True
        typed = operand.kind == "value" and following.kind != "number"
        if self.touches() and (typed or not self.touches(1)):
            a = self.quote(operand.start)
            message = f"% could be a percentage or a remainder; write {a}% of … or {a} mod …"
            self.ambiguous(message, self.peek().start)
        return False

    def _is_percent_before_sign(self, operand: Node) -> bool:
        """10% - 3 holds a percentage and 10 % -3 a remainder. In 10 %-3, it could be either."""
        a, sign, b = self.quote(operand.start), self.word(1), self.peek(2).text
        is_percent = self.touches() or not self.touches(2) or self.word(3) == "%"
        if sign == "-" and self.touches(1) and self.touches(2) and self.word(3) != "%":
            readings = f"write {a}% - {b} for a percentage, or {a} mod -{b} for a remainder"
            if self.touches():
                note(f"{a}% is read as a percentage; a remainder is written with mod")
            else:
                self.ambiguous(f"% has two readings here; {readings}", self.peek().start)
        elif not (is_percent or self.touches(1)):
            note("% is read as a remainder")
        return is_percent or self.touches(1)

    def _percent(self, operand: Node) -> Node:
        if self.take().word == "per":
            self.take()
        literals = self.statement.literals
        if operand.kind == "value" and isinstance(operand.value, Fraction):
            hundredths = reals.divide(operand.value, Fraction(100))
            if literals[-1] is operand.value:
                literals[-1] = hundredths
                self.statement.percents.append(len(literals) - 1)
        return self.node("unary", "%", [operand], operand.start)

    def _index(self, node: Node) -> Node:
        bracket = self.take()
        if self.source.startswith(("'", '"'), self.peek().start):
            quoted = self.take()
            kind, label, parts = "column", self.source[quoted.start + 1 : quoted.end - 1], [node]
            if node.kind == "column":  # totals.amount["North"]
                kind, label, parts = "index", "", [node, self.value(label, quoted.start)]
        else:
            count = len(self.statement.literals)
            kind, label, parts = "index", "", [node, self.nested(bracket, self.expression)]
            self.statement.forget_literals(count)
        self._close(bracket, "]")
        result = self.node(kind, label, parts, node.start)
        result.at = bracket.end
        return result

    def _primary(self) -> Node:
        token = self.peek()
        if token.kind == "number":
            return read_number(self)
        if token.kind == "name":
            return self._name()
        if token.kind == "moment":
            return clock_syntax.read_moment(self)
        if token.kind == "text":
            raise CalcError("text cannot be calculated with; leave out the quotes", token.start)
        if token.text in _ROOTS:
            radicand = self.nested(self.take(), lambda: self.signed(exponent=True))
            return self.operation("call", _ROOTS[token.text], [radicand], token)
        if token.text == "|":
            self.open_bars += 1
            inner = self.nested(self.take(), self.binary)
            self.open_bars -= 1
            self._close(token, "|")
            return self.operation("call", "abs", [inner], token)
        if token.text in ("(", "["):
            return self._brackets()
        raise self.unexpected()

    def _brackets(self) -> Node:
        stands_alone = self.index == 0 or self.word(-1) in ("(", "[", ",", "=", "in")
        opened, bracket = self.index, self.take()
        items = self._items(bracket)
        stands_alone &= self.word() in ("", ")", "]", ",")
        if len(items) != 1 or (bracket.text == "[" and stands_alone and items[0].kind != "each"):
            if bracket.text == "(" and not (items and self.depth and stands_alone):
                raise CalcError("round brackets hold one value; a list is [1, 2]", bracket.start)
            return self.node("list", "", items, bracket.start)
        node = items[0]
        if bracket.text == "(":
            self._check_for_a_negative(node, opened)
        node.bracketed, node.start, node.end = True, bracket.start, self.peek(-1).end
        return node

    def _check_for_a_negative(self, inner: Node, opened: int) -> None:
        """Accounts write -1,200 as (1,200). Brackets round a lone amount group nothing."""
        number = inner.parts[0] if inner.kind == "unit" or inner.label == "%" else inner
        is_money = symbol_of(inner.unit) in unit_names.CURRENCIES
        if (
            inner.bracketed
            or not isinstance(number.value, Fraction)
            or (inner.unit and not is_money)
        ):
            return
        before = self.tokens[opened - 1] if opened else self.tokens[-1]
        beside, typed = {before.word, self.word()}, self.quote(inner.start, inner.end)
        is_term = beside <= {"", "+", "-", "=", ",", "(", ")", "[", "]"}
        is_term &= "number" not in (before.kind, self.peek().kind)
        if before.word == ")" or self.word() in ("(", "^") or "/" in typed or not number.value:
            return  # (12)(3.50) is a product
        has_sign = is_money or before.text in unit_names.CURRENCIES
        if has_sign or "," in typed or (is_term and re.fullmatch(r"[1-9]\d*\.\d\d", typed)):
            self.ambiguous(
                f"({typed}) is ambiguous, as accounts write a negative amount so; "
                f"write -{typed} or {typed}",
                self.tokens[opened].start,
            )
        elif is_term:
            note(f"({typed}) is read as {typed}; write -{typed} for a negative amount")

    def _name(self) -> Node:
        token = self.peek()
        name, function = token.text, functions.find(token.text)
        if self.word(1) == "(" and self.is_defined(name):
            return self._apply()
        if function and self.word(1) == "(":
            return self._call(function)
        if self.is_known(name):
            self.take()
            return self.node("name", name, [], token.start)
        if self.word() in ("true", "false"):
            return self.value(self.take().word == "true", token.start)
        if function and function.bare and self.peek(1).kind != "end":
            return self._call_without_brackets(function)
        if self._is_bare_unit():
            one = self.value(ONE, token.start)
            return self.with_unit(one, unit_syntax.read_unit_alone(self), token.start, "bare")
        raise self._unknown_name()

    def _is_bare_unit(self) -> bool:
        """In `15 * hours` or `2 * m`, the name is more likely a variable that was never set."""
        token = self.peek()
        name = token.text
        if not unit_syntax.starts_unit(self):
            return False
        placeholder = len(name) == 1 or name[-1].isdigit() or (len(name) > 3 and name[-1] == "s")
        divides = self.word(-1) == "per" or (self.word(-1) == "/" and name in ("h", "s"))
        if not (divides or self.word(-1) == "/"):
            self.statement.wordy |= not any(t.kind == "number" for t in self.tokens)
        return not placeholder or divides or self.has_units_besides(token)
