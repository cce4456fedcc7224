"""A place in a list of tokens, and what the names there mean."""

from collections.abc import Callable, Collection
from datetime import date

from llmcalc.calc import functions
from llmcalc.calc.constants import CONSTANTS, DAYS_FROM_TODAY, NOW, is_result_name
from llmcalc.calc.errors import CalcError, excerpt
from llmcalc.calc.syntax.tokens import Token, tokenize
from llmcalc.calc.syntax.tree import Node, Statement
from llmcalc.calc.units import unit_names
from llmcalc.calc.values import Unit, Value
from llmcalc.calc.work import check_time

CONVERSION_WORDS = {"to", "in", "as", "into", "->"}
KEYWORDS = {*CONVERSION_WORDS, "of", "mod", "xor", "per", "for", "and", "or", "not", "if", "else"}
# These join two operands, but remain free as names of variables.
_LINKS = {"at", "ago", "later", "hence", "from", "after", "before", "until", "till", "is", "out"}


class Cursor:
    def __init__(
        self, source: str, variables: Collection[str], today: date, defined: Callable[[str], bool]
    ) -> None:
        self.source = source
        self.tokens = tokenize(source, variables, today, defined)
        self.today = today
        self._defined = defined
        self.variables = variables
        self.bound: list[str] = []  # names that an enclosing `solve` or `for` gives values to
        self.shifts: list[Node] = []  # phrases such as 3 days ago
        self.index = 0
        self.statement = Statement()
        self._unit_words: list[Token] | None = None

    def peek(self, ahead: int = 0) -> Token:
        """The token there, or the nearest one if that is off either end."""
        index = self.index + ahead
        return self.tokens[0 if index < 0 else index if index < len(self.tokens) else -1]

    def word(self, ahead: int = 0) -> str:
        """The symbol or name there, in lower case; "" for any other token."""
        return self.peek(ahead).word

    def take(self) -> Token:
        check_time()
        token = self.peek()
        self.index += 1
        return token

    def accept(self, *words: str) -> bool:
        found = self.word() in words
        self.index += found
        return found

    def touches(self, ahead: int = 0) -> bool:
        """Whether that token follows the one before it with no space between."""
        return self.peek(ahead - 1).end == self.peek(ahead).start

    def is_variable(self, name: str) -> bool:
        return name in self.variables or name in self.bound

    def is_link(self, ahead: int = 0) -> bool:
        return self.word(ahead) in _LINKS and not self.is_variable(self.peek(ahead).text)

    def is_call(self, ahead: int = 0) -> bool:
        name = self.peek(ahead).text
        return self.word(ahead + 1) == "(" and (self.is_defined(name) or bool(functions.find(name)))

    def is_defined(self, name: str) -> bool:
        """Whether it names a function of the user's, perhaps the one that this line defines."""
        is_own = self.statement.parameters is not None and name == self.statement.variable
        return name not in self.bound and (is_own or self._defined(name))

    def has_units_besides(self, token: Token) -> bool:
        """Whether the rest of the line is about units, which settles what `2h` or `50K` means."""
        if self._unit_words is None:
            names = (t for t in self.tokens if t.kind == "name" and not self.is_variable(t.text))
            self._unit_words = [t for t in names if unit_names.find(t.text)]
        return any(other.text != token.text for other in self._unit_words)

    def quote(self, start: int, end: int | None = None) -> str:
        return excerpt(self.source[start : self.peek(-1).end if end is None else end])

    def node(self, kind: str, label: str, parts: list[Node], start: int) -> Node:
        """A node that runs from `start` to the last token taken."""
        return Node(kind, label, parts, start, self.peek(-1).end)

    def with_unit(self, amount: Node, unit: Unit, start: int, label: str = "") -> Node:
        node = self.node("unit", label, [amount], start)
        node.unit = unit
        return node

    def value(self, value: Value, start: int) -> Node:
        node = self.node("value", "", [], start)
        node.value = value
        return node

    def ambiguous(self, message: str, position: int) -> None:
        """Refuse the line, but read on, to learn whether it is a calculation at all."""
        self.statement.ambiguity = self.statement.ambiguity or CalcError(message, position)

    def operation(self, kind: str, label: str, parts: list[Node], token: Token) -> Node:
        node = self.node(kind, label, parts, min(parts[0].start, token.start))
        node.at = token.start
        self.statement.operates = True
        return node

    def is_known(self, name: str) -> bool:
        lower = name.lower()
        constant = name in CONSTANTS or (len(name) > 1 and lower in CONSTANTS)
        earlier = is_result_name(lower) and lower in self.variables
        return self.is_variable(name) or constant or earlier or lower in (NOW, *DAYS_FROM_TODAY)
