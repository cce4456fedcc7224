"""Which values of a server's query are inexact, read from the same query in DuckDB's SQL.

A type does not tell: PostgreSQL's 1 / 3.0 is a decimal, and so is a float that was cast.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from llmcalc.tables.query.expressions import (
    Call,
    Cast,
    Column,
    Constant,
    Expression,
    Subquery,
    Unresolved,
)
from llmcalc.tables.query.flow import inputs, output_values, reached_by, reaching
from llmcalc.tables.query.functions import Exactness
from llmcalc.tables.query.model import Query
from llmcalc.tables.remote.driver import ServerColumn

_PLACES_KEPT = 6  # Trino never cuts a decimal to fewer


@dataclass(frozen=True)
class InexactValues:
    query: Query
    exact_calls: frozenset[str]  # the functions that this server computes without floats
    places: Mapping[str, int]  # of the stored decimals, as "table.column"

    def outputs(self, columns: Sequence[ServerColumn]) -> set[int]:
        """The positions of the result's inexact columns."""
        names = [column.name for column in columns]
        found = reached_by(self.query, names, self._is_inexact)
        # From Trino 477, a sum or product that needs over 38 digits silently loses decimal places.
        for position, values in enumerate(output_values(self.query, names)):
            given = columns[position].places
            if given is not None and max(map(self._places, values)) > max(given, _PLACES_KEPT):
                found.add(position)
        return found

    def column_names(self, *, stored: bool) -> set[str]:
        """The inexact columns that it names anywhere. Stored floats count only if `stored`."""
        test = self._is_inexact if stored else self._loses_digits
        return {
            part.name if isinstance(part, Column) else part.path[-1].lower()
            for query in self.query.all()
            for part in query.parts
            if isinstance(part, Column | Unresolved) and any(map(test, reaching(query, part)))
        }

    def _places(self, part: Expression) -> int:
        """How many decimal places its exact value may have."""
        inner: Sequence[Expression] = inputs(part)
        match part:
            case Constant(text, "decimal"):
                return len(text.partition(".")[2])
            case Column() if part.stored:
                return self.places.get(str(part.stored), 0)
            case Column() if part.source.kind != "recursive":
                inner = [value for _, value in part.definitions]
            case Subquery(query):
                inner = query.values
            case Cast(_, kind) if "," in kind:
                return max(int(kind.rpartition(",")[2].strip(" )")), self._places(part.value))
            case Call("*"):
                return sum(map(self._places, inner))
        return max(map(self._places, inner), default=0)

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
