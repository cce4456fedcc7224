"""The loosest part of the grammar in parser.py: conditions, conversions and comparisons."""

from fractions import Fraction

from llmcalc.calc import exchange
from llmcalc.calc.errors import CalcError
from llmcalc.calc.operators import COMPARISONS
from llmcalc.calc.syntax import date_phrases, unit_syntax
from llmcalc.calc.syntax.cursor import CONVERSION_WORDS
from llmcalc.calc.syntax.infix import InfixParser
from llmcalc.calc.syntax.tree import Node
from llmcalc.calc.units import unit_names

_TIME_TARGETS = dict.fromkeys(["date", "datetime"], "epochtodate")
_TIME_TARGETS |= dict.fromkeys(["unix", "unixtime", "epoch", "timestamp"], "unixtime")


class ExpressionParser(InfixParser):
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
        node = self._share(node) or self._period(node) or node
        while self.word() in CONVERSION_WORDS or (self.word() == "at" and self.is_link()):
            keyword = self.take()
            self.statement.operates = True
            if keyword.word == "at":
                node = self._at_rate(node, keyword.start)
                continue
            if moment := self._time_target(node):
                node, moment.at = moment, keyword.start
                continue
            source, style = node, unit_syntax.STYLES.get(self.word(), "")
            self.index += bool(style)
            unit = () if style else unit_syntax.read_target(self)
            node = self.node("convert", style, [source], source.start)
            node.unit, node.at = unit, keyword.start
            if unit and isinstance(source.value, Fraction):  # "10 in hours"
                self.statement.wordy = True
            if source.kind == "unit" and source.label == "bare" and keyword.text == "in":
                message = "this could be read either way round; write it as 1 mile to feet"
                self.ambiguous(message, keyword.start)
        return node

    def _time_target(self, source: Node) -> Node | None:
        """What follows `to` in `1700000000 to date`, `now to unix` or `3pm London to Tokyo`."""
        if function := _TIME_TARGETS.get(self.word()):
            self.take()
            self.accept("time", "timestamp")
            return self.node("call", function, [source], source.start)
        is_unit = unit_names.find(self.peek().text) and self.peek().text != "PT"
        if is_unit or self.peek().kind != "name" or self.word() in unit_syntax.STYLES:
            return None
        from llmcalc.calc import time_zones

        if not (zone := time_zones.read(self.source, self.peek().start)):
            return None
        while self.peek().kind != "end" and self.peek().start < zone[1]:
            self.take()
        self.accept("time")
        self.statement.wordy |= isinstance(source.value, Fraction)  # "2024 in Paris"
        return self.node("zone", zone[0], [source], source.start)

    def _share(self, part: Node) -> Node | None:
        """`30 as a % of 120`, `30 is what percent of 120` or `30 out of 120`."""
        keyword, ahead = self.peek(), 1 + (self.word(1) in ("a", "what"))
        in_percent = keyword.word in ("as", "is", "in") and self.word(ahead + 1) == "of"
        in_percent &= unit_syntax.STYLES.get(self.word(ahead)) == "percent"
        if not (in_percent or (keyword.word, self.word(1)) == ("out", "of")):
            return None
        self.index += ahead + 2 if in_percent else 2
        share = self.operation("binary", "/", [part, self.binary()], keyword)
        self.statement.wordy |= not in_percent and self.peek().kind == "end"
        return self.node("convert", "percent", [share], part.start) if in_percent else share

    def _period(self, first: Node) -> Node | None:
        """`9am to 5pm`."""
        if self.word() not in ("to", "until", "till") or not date_phrases.starts_moment(self, 1):
            return None
        self.take()
        period = date_phrases.between(self, first, self.product(), first.start)
        self.statement.wordy |= self.peek().kind == "end"  # it may answer a question
        return self.binary(left=period)

    def _at_rate(self, amount: Node, at: int) -> Node:
        """What follows `at`, in `100 USD to EUR at 0.92` or `100 km at 50 km/h`."""
        for word in ("a", "an", "the", "exchange", "rate", "of"):
            follows = self.word(1) == "of" or self.peek(1).kind == "number"
            if self.word() == word and (follows or not self.is_variable(word)):
                self.take()
        self.depth += 1  # a rate may hold an "=" of its own
        rate = self._comparison()
        self.depth -= 1
        self.stated_rate(rate)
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

    def stated_rate(self, node: Node) -> str | None:
        """Turn `1 USD = 0.92 EUR` into the rate 0.92 EUR / 1 USD, and return the rate's name."""
        if node.label != "==" or self.source.startswith("==", node.at):
            return None
        one, other = node.parts
        if name := exchange.rate_name(other.unit, one.unit):
            node.kind, node.label, node.parts = "binary", "/", [other, one]
        return name
