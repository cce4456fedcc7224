"""How the rows of one source fare when they look for partners in another, in one pass."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from llmcalc.core.text import printable
from llmcalc.tables.model import shorten
from llmcalc.tables.names import identifier
from llmcalc.tables.probes.subject import Row, Subject
from llmcalc.tables.query.expressions import (
    Call,
    Case,
    Column,
    Comparison,
    Expression,
    IsNull,
    Not,
    Subquery,
    bare,
    columns,
    find,
)
from llmcalc.tables.query.model import Query, Relation, relations
from llmcalc.tables.query.shapes import narrowed, terms
from llmcalc.tables.query.writing import all_of, sql

Amount = int | Decimal | float
_MANY_ROWS = 5_000_000
_MANY_ON_A_SERVER = 100_000  # by its estimate, which is 0 if it has none
_FIRST_ROWS = 10_000
_KEYS_SHOWN = 3
_CELL_WIDTH = 40


@dataclass(frozen=True, eq=False)
class Pairing:
    """One side of a join: each row of `own` looks in `other` for rows that pass `tests`."""

    query: Query
    own: Relation
    other: Relation
    tests: tuple[Expression, ...]
    beside: tuple[Expression, ...]  # the tests that both sides' rows meet on the way
    kind: str  # of the join; "IN" for a subquery, which repeats no row
    is_kept: bool  # a row that finds none stays all the same, as on the left of a LEFT JOIN

    @property
    def is_by_key(self) -> bool:
        return all(map(_is_equality, self.tests))

    @property
    def is_whole(self) -> bool:
        """Whether nothing else in its query decides which rows meet."""
        known = (*self.tests, *self.filters(self.own), *self.filters(self.other))
        is_of_two = self.kind == "INNER" and len(self.query.sources) == 2
        return is_of_two and set(self.beside) <= set(known)

    @property
    def is_a_test(self) -> bool:
        """Whether the other side only picks rows, and adds none of its cells to them."""
        return self.kind in ("IN", "SEMI", "ANTI")

    @property
    def is_from_smaller(self) -> bool:
        own, other = self.own.table, self.other.table
        return bool(own and other and own.rows < other.rows)

    def keys(self, side: Relation) -> list[Column]:
        return [column for column in columns(self.tests) if column.source is side]

    def filters(self, side: Relation) -> list[Expression]:
        """The tests that look at that side alone."""
        own = [test for test in self.beside if _sources(test) == {side} and not looks_out(test)]
        # After an outer join, IS NULL asks for the rows that found no partner.
        return [test for test in own if self.kind == "INNER" or not isinstance(test, IsNull)]

    def amounts(self, side: Relation) -> list[Expression]:
        """What the query adds up from that side, has already added up, or sets against a total."""
        added = (narrowed(call)[0] for call in self.query.measures("sum") if not call.distinct)
        summed = [bare(t) for call in added for a in call.arguments for t in terms(bare(a))]
        totals = [column for column in columns(self.query.values) if is_total(column)]
        sums = ([*map(bare, terms(call))] for call in find(self.query.values, Call))
        against = [t for each in sums if each[1:] and any(map(is_total, each)) for t in each]
        found = dict.fromkeys([*summed, *totals, *(t for t in against if isinstance(t, Column))])
        return [part for part in found if _sources(part) == {side} and not only_counts(part)]


@dataclass(frozen=True)
class Meeting:
    """Of the rows of a pairing's own side that pass their filters."""

    rows: int
    lonely: int  # match no row at all
    unmet: int  # match none that passes the other side's filters; the lonely are among them
    repeats: bool  # some row matches several that do
    is_lookup: bool  # none matches several, filters or not
    held: dict[Expression, Amount]  # each amount's sum in the lonely rows


def pairings(query: Query) -> Iterator[Pairing]:
    """Both sides of each two sources that the query matches with each other."""
    beside = (*query.conditions, *(test for join in query.joins for test in join.conditions))
    for join in query.joins:
        sides = ((a, b) for a in relations(join.left) for b in relations(join.right))
        for one, other in sides:
            pool = beside if join.kind == "INNER" else join.conditions
            kept = (join.kind in ("LEFT", "FULL", "ANTI"), join.kind in ("RIGHT", "FULL"))
            kind = "ASOF" if join.method else join.kind
            yield from _both(
                Pairing(query, one, other, tuple(pool), beside, kind, kept[0]), kept[1]
            )
    for part in (part for part in query.parts if isinstance(part, Subquery)):
        inner, is_kept = part.query, Not(part) in query.conditions or part not in query.conditions
        if part.kind == "any" and part.operator == "=" and part.value and len(inner.values) == 1:
            name = next((s.name for s in inner.sources if s in _sources(inner.values[0])), "")
            keys = Relation("query", "_keys", ("_key",), name, queries=(inner,))
            test = Comparison(part.value, "=", Column(keys, "_key"))
            for own in _sources(part.value):
                yield from _both(Pairing(query, own, keys, (test,), beside, "IN", is_kept), True)
        elif inner.is_correlated and len(inner.sources) == 1:
            tests = inner.conditions
            for own in query.sources:
                pairing = Pairing(
                    query, own, inner.sources[0], tests, beside + tests, "IN", is_kept
                )
                yield from _both(pairing, True)


def is_costly(subject: Subject) -> bool:
    """Whether there is time only for the passes over its tables that matter most."""
    return any(
        not 0 < table.rows <= _MANY_ON_A_SERVER
        if table.storage == "server"
        else table.rows > _MANY_ROWS
        for table in subject.tables
    )


def has_repeats(subject: Subject, pairing: Pairing) -> bool:
    """Whether some row has several partners. The other side's first rows often prove it."""
    own, other = pairing.own, pairing.other
    if is_costly(subject) and pairing.is_by_key and len(pairing.tests) == 1:
        mine, _, theirs = sides_of(pairing.tests[0], own)
        first = (
            f"SELECT {sql(theirs)} AS _key FROM {sql(other)} WHERE {all_of(pairing.filters(other))}"
        )
        twice = (
            f"SELECT _key FROM ({first} LIMIT {_FIRST_ROWS}) _first GROUP BY 1 HAVING count(*) > 1"
        )
        tests = all_of([*pairing.filters(own), f"{sql(mine)} IN ({twice})"])
        if subject.fetch(f"{twice} LIMIT 1") and subject.fetch(
            f"SELECT 1 FROM {sql(own)} WHERE {tests} LIMIT 1"
        ):
            return True
    return meeting(subject, pairing).repeats


def meeting(subject: Subject, pairing: Pairing) -> Meeting:
    amounts = pairing.amounts(pairing.own)
    alias = identifier(pairing.other.alias)
    lonely, unmet = f"{alias}._all IS NULL", f"coalesce({alias}._passing, 0) = 0"
    wanted = ["count(*)", *(f"count(*) FILTER (WHERE {test})" for test in (lonely, unmet))]
    wanted += [f"max({alias}._passing)", f"max({alias}._all)"]
    wanted += [f"sum({sql(a)}) FILTER (WHERE {lonely})" for a in amounts]
    [row] = subject.fetch(f"SELECT {', '.join(wanted)} {met(pairing)}")
    pairs, lonely_rows, unmet_rows, passing, most = (int(cell or 0) for cell in row[:5])
    held = {amount: total for amount, total in zip(amounts, row[5:], strict=True) if total}
    return Meeting(pairs, lonely_rows, unmet_rows, passing > 1, most < 2, held)


def met(pairing: Pairing) -> str:
    """FROM and WHERE for each own row, once, with `_all` and `_passing`: its count of partners."""
    own, other = pairing.own, pairing.other
    passing = f"count(*) FILTER (WHERE {all_of(pairing.filters(other))})"
    if pairing.is_by_key:
        sides = [sides_of(test, own) for test in pairing.tests]
        keys, source = [sql(theirs) for _, _, theirs in sides], sql(other)
        on = [(sql(mine), sign) for mine, sign, _ in sides]
    else:  # each different own key is tried against every row
        keys = [key.sql for key in pairing.keys(own)]
        different = f"SELECT DISTINCT {', '.join(keys)} FROM {sql(own)}"
        tried = f"({different} WHERE {all_of(pairing.filters(own))}) AS {identifier(own.alias)}"
        source = f"{tried} JOIN {sql(other)} ON {all_of(pairing.tests)}"
        on = [(key, "IS NOT DISTINCT FROM") for key in keys]
    alias = identifier(other.alias)
    named = ", ".join(f"{key} AS _key{place}" for place, key in enumerate(keys))
    counts = f"SELECT {named}, count(*) AS _all, {passing} AS _passing FROM {source}"
    same = (f"{mine} {sign} {alias}._key{place}" for place, (mine, sign) in enumerate(on))
    return (
        f"FROM {sql(own)} LEFT JOIN ({counts} GROUP BY {', '.join(keys)}) AS {alias}"
        f" ON {all_of(same)} WHERE {all_of(pairing.filters(own))}"
    )


def some_keys(subject: Subject, pairing: Pairing, partners: str) -> str:
    """The commonest keys of the own rows that pass a test on their counts of `partners`."""
    names = ", ".join(key.sql for key in pairing.keys(pairing.own))
    rows = subject.fetch(
        f"SELECT {names} {met(pairing)} AND ({partners}) GROUP BY {names}"
        f" ORDER BY count(*) DESC, {names} LIMIT {_KEYS_SHOWN + 1}"
    )
    return ", ".join([*map(key_text, rows[:_KEYS_SHOWN]), *("…" for _ in rows[_KEYS_SHOWN:])])


def key_text(cells: Row) -> str:
    texts = ("empty" if cell is None else printable(str(cell)) for cell in cells)
    return " / ".join(shorten(text, _CELL_WIDTH) for text in texts)


def amount_text(total: Amount) -> str:
    if isinstance(total, float):
        return f"≈ {total:,.12g}"
    return f"{total:,}" if isinstance(total, int | Decimal) else str(total)


def name_of(source: Relation) -> str:
    """The table that its rows come from, if that is one."""
    inner = source.inner
    if source.kind == "query" and inner and len(inner.sources) == 1:
        return name_of(inner.sources[0])
    return source.name or "a subquery"


def is_total(part: Expression) -> bool:
    match part:
        case Column(definitions=[(_, value)]):
            return is_total(bare(value))
        case Call("sum" | "count", window=None, distinct=False):
            return True
    return False


def only_counts(value: Expression) -> bool:
    """Whether `value` is a CASE that gives constants, so that its sum is a count."""
    return isinstance(value, Case) and not columns(value.outcomes)


def _both(pairing: Pairing, is_other_kept: bool) -> Iterator[Pairing]:
    """Of its tests, only those between the two sides match them, and keys go before the rest."""
    one, other = pairing.own, pairing.other
    on = [t for t in pairing.tests if _sources(t) == {one, other} and not find(t, Subquery)]
    tests = tuple(filter(_is_equality, on)) or tuple(on)
    if tests and one.alias != other.alias and _stands_alone(one) and _stands_alone(other):
        yield replace(pairing, tests=tests)
        yield replace(pairing, own=other, other=one, tests=tests, is_kept=is_other_kept)


def sides_of(test: Expression, own: Relation) -> tuple[Expression, str, Expression]:
    """An equality's own side, its sign, and the other side."""
    assert isinstance(test, Comparison)
    mine, theirs = (test.left, test.right)[:: 1 if _sources(test.left) == {own} else -1]
    return mine, test.operator, theirs


def _sources(part: Expression | Sequence[Expression]) -> set[Relation]:
    return {column.source for column in columns(part)}


def looks_out(test: Expression) -> bool:
    return any(part.query.is_correlated for part in find(test, Subquery))


def _is_equality(test: Expression) -> bool:
    match test:
        case Comparison(left, "=" | "IS NOT DISTINCT FROM", right):
            return len(_sources(left)) == len(_sources(right)) == 1
    return False


def _stands_alone(source: Relation) -> bool:
    """Whether it can be read by itself, unlike one that takes values from the row beside it."""
    if source.kind == "recursive" or columns(source.parts):
        return False
    return source.kind == "result" or not any(query.is_correlated for query in source.queries)
