"""Works a query's result out into a table, in which whatever is not exact is a float."""

import math
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import duckdb

from llmcalc.tables.connection import (
    Connection,
    column_types,
    holds_floats,
    is_exact_number,
    is_float,
    one_row,
)
from llmcalc.tables.model import QueryLineage, Remark
from llmcalc.tables.names import identifier
from llmcalc.tables.query.expressions import Call, Expression
from llmcalc.tables.query.flow import reached_by
from llmcalc.tables.query.functions import Exactness
from llmcalc.tables.query.model import Query
from llmcalc.tables.sql.exact import corrected
from llmcalc.tables.sql.macros import define_macros
from llmcalc.tables.sql.plans import floats_decide, has_floats, plan
from llmcalc.tables.sql.settling import (
    UncheckableError,
    settled,
    with_floats_marked,
    with_ties_away,
)
from llmcalc.tables.sql.syntax import Node, function_name, unparse, walk

Resolve = Callable[[Node], Query]

RESULT = "temp._result"
_SETTLED = "temp._settled_result"
_OVERFLOWS = (duckdb.OutOfRangeException, duckdb.ConversionException)
_TOO_CLOSE = Remark(
    "rounding in floating point may have decided a test, an order or a digit here, so the rows"
    " and the values marked ≈ may be off. Divide once, as the last step, or round() first",
    warning=True,
)


def store(
    db: Connection, tree: Node, names: Sequence[str], lineage: QueryLineage, resolve: Resolve
) -> tuple[Remark, ...]:
    """Fill `RESULT`, and return the warning that it needs, if any."""
    query = _Storing(db, tree, names, lineage, resolve)
    with suppress(*_OVERFLOWS):
        return query.store(fractions=query.has_floats, widen=False)
    if query.has_floats:
        with suppress(*_OVERFLOWS):
            return query.store(fractions=True, widen=True)
    return query.store(fractions=False, widen=True)


class _Digest(NamedTuple):
    size: int
    rows: int | None  # a hash of the exact cells, row by row
    columns: list[Any]  # a hash of each exact column, and the total of each float one


class _Storing:
    def __init__(
        self,
        db: Connection,
        tree: Node,
        names: Sequence[str],
        lineage: QueryLineage,
        resolve: Resolve,
    ) -> None:
        self._resolve = resolve
        self._db, self._tree, self._names, self._lineage = db, tree, names, lineage
        planned = plan(db, tree)
        self.has_floats = has_floats(planned)
        self._floats_decide = floats_decide(planned) and not _is_random(tree)
        if self.has_floats:
            define_macros(db)

    def store(self, *, fractions: bool, widen: bool) -> tuple[Remark, ...]:
        db = self._db
        tree = corrected(db, self._tree, fractions=fractions, widen=widen)
        self._fill(RESULT, tree)
        doubted: set[int] | None = None
        if self._floats_decide:
            try:
                if not fractions or _has_long_decimal(tree):
                    raise UncheckableError
                doubted = self._check(tree)
            except (UncheckableError, duckdb.DataError, duckdb.ProgrammingError):
                doubted = {p for p, kind in enumerate(self._types()) if is_exact_number(kind)}
        computed = {p for p in doubted or () if not self._lineage.origins[p].stored}
        self._mark(computed | self._inexact(tree))
        return () if doubted is None else (_TOO_CLOSE,)

    def _inexact(self, tree: Node) -> set[int]:
        """Columns whose type says that they are exact, though floats or estimates went in."""
        query = self._resolve(with_floats_marked(self._db, tree) if self.has_floats else tree)

        def reached(exactness: Exactness) -> set[int]:
            def test(part: Expression) -> bool:
                return isinstance(part, Call) and part.function.exactness is exactness

            return reached_by(query, self._names, test)

        decimals = {p for p in reached(Exactness.CUT) if self._types()[p].startswith("DECIMAL")}
        return decimals | reached(Exactness.ESTIMATE)

    def _fill(self, table: str, tree: Node) -> None:
        db = self._db
        sql = unparse(db, with_ties_away(db, tree) if self._floats_decide else tree)
        items = ", ".join(f"#{p} AS {identifier(name)}" for p, name in enumerate(self._names, 1))
        db.execute("BEGIN TRANSACTION READ ONLY")  # which still allows a temporary table
        try:
            db.execute(f"CREATE OR REPLACE TEMP TABLE {table} AS SELECT {items} FROM ({sql})")
        except BaseException:
            db.execute("ROLLBACK")
            raise
        db.execute("COMMIT")

    def _check(self, tree: Node) -> set[int] | None:
        """The columns that noise decided, or None if it decided nothing, not even an order."""
        second = settled(self._db, tree, noisy=bool(self._lineage.results))
        if second is None:
            return None
        try:
            self._fill(_SETTLED, second)
            one, other = self._digest(RESULT), self._digest(_SETTLED)
            pairs = enumerate(zip(one.columns, other.columns, strict=True))
            changed = {place for place, pair in pairs if not _agree(*pair)}
            same_rows = (one.size, one.rows) == (other.size, other.rows)
            if changed or not same_rows:  # what is that close to a tie is most likely one
                self._db.execute(f"CREATE OR REPLACE TEMP TABLE {RESULT} AS FROM {_SETTLED}")
        finally:
            self._db.execute(f"DROP TABLE IF EXISTS {_SETTLED}")
        if one.size != other.size:  # then every column differs, labels too
            changed = {place for place in changed if is_exact_number(self._types()[place])}
        return None if same_rows else changed

    def _digest(self, table: str) -> _Digest:
        kinds = {identifier(name): kind for name, kind in column_types(self._db, table).items()}
        exact = [name for name, kind in kinds.items() if not holds_floats(kind)]
        each = (
            f"sum(hash({name}))"
            if name in exact
            else f"sum(abs({name}))"
            if is_float(kind)
            else "0"
            for name, kind in kinds.items()
        )
        modifiers = self._tree["statements"][0]["node"]["modifiers"]
        is_sorted = any(modifier["type"] == "ORDER_MODIFIER" for modifier in modifiers)
        row = ", ".join(["_place" if is_sorted else "0", *exact])
        count, rows, *totals = one_row(
            self._db,
            f"SELECT count(*), sum(hash({row})), {', '.join(each)}"
            f" FROM (SELECT *, row_number() OVER () AS _place FROM {table})",
        )
        return _Digest(count, rows, totals)

    def _types(self) -> list[str]:
        return list(column_types(self._db, RESULT).values())

    def _mark(self, places: set[int]) -> None:
        for place, (name, kind) in enumerate(column_types(self._db, RESULT).items()):
            change = f"ALTER TABLE {RESULT} ALTER {identifier(name)} TYPE"
            if place in places and is_exact_number(kind):
                self._db.execute(f"{change} DOUBLE")
            elif place in places and not holds_floats(kind):
                self._db.execute(f"{change} VARCHAR USING '≈ ' || {identifier(name)}::VARCHAR")


def _agree(one: Any, other: Any) -> bool:
    if isinstance(one, float) and isinstance(other, float):
        return math.isclose(one, other, rel_tol=1e-11)
    return bool(one == other)


def _is_random(tree: Node) -> bool:
    return any(function_name(node) == "random" or node.get("sample") for node in walk(tree))


def _has_long_decimal(tree: Node) -> bool:
    """Whether a float may be compared with a number that has more digits than it."""
    constants = (node["literal"] for node in walk(tree) if node.get("class") == "CONSTANT")
    numbers = (constant["text"] for constant in constants if constant.get("kind") == "NUMERIC")
    return any(len(re.sub(r"\D", "", number).strip("0")) > 15 for number in numbers)
