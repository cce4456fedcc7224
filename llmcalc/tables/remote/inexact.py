"""Which values of a server's query are inexact, read from the same query in DuckDB's SQL.

A type does not tell: PostgreSQL's 1 / 3.0 is a decimal, and so is a float that was cast.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from llmcalc.tables.query.expressions import Call, Cast, Column, Constant, Expression, Unresolved
from llmcalc.tables.query.flow import reached_by, reaching
from llmcalc.tables.query.functions import Exactness
from llmcalc.tables.query.model import Query


@dataclass(frozen=True)
class InexactValues:
    query: Query
    exact_calls: frozenset[str]  # the functions that this server computes without floats

    def outputs(self, names: Sequence[str]) -> set[int]:
        """The places of the result's inexact columns."""
        return reached_by(self.query, names, self._is_inexact)

    def column_names(self, *, stored: bool) -> set[str]:
        """The inexact columns that it names anywhere. Stored floats count only if `stored`."""
        test = self._is_inexact if stored else self._loses_digits
        return {
            part.name if isinstance(part, Column) else part.path[-1].lower()
            for query in self.query.all()
            for part in query.parts
            if isinstance(part, Column | Unresolved) and any(map(test, reaching(query, part)))
        }

    def _is_inexact(self, part: Expression) -> bool:
        if isinstance(part, Column) and part.stored:
            return part.stored.info.type == "DOUBLE"
        return self._loses_digits(part)

    def _loses_digits(self, part: Expression) -> bool:
        match part:
            case Call(name):
                is_exact = part.function.exactness in (Exactness.KEPT, Exactness.WHOLE)
                return not is_exact and name not in self.exact_calls
            case Cast(_, kind):
                return kind in ("DOUBLE", "FLOAT", "REAL")
            case Constant(text, "decimal"):
                return "e" in text.lower()
            case Unresolved():  # PostgreSQL names a column with no alias after a function in it
                given = (value for query in self.query.all() for value in query.parts)
                return any(self._is_inexact(p) for p in given if not isinstance(p, Unresolved))
        return False
