"""Seeded changes that spoil a right query: one of each sort, where the query has a place for it."""

from collections.abc import Callable, Iterator
from random import Random

import sqlglot
from sqlglot import exp

# The different cells of a table's column, or of every column of that name if the table is "".
Cells = Callable[[str, str], list]
Columns = Callable[[str], list[str]]

_BOUNDS = {exp.GT: exp.GTE, exp.GTE: exp.GT, exp.LT: exp.LTE, exp.LTE: exp.LT}
_OPPOSITES = {exp.GT: exp.LT, exp.GTE: exp.LTE, exp.LT: exp.GT, exp.LTE: exp.GTE, exp.EQ: exp.NEQ}
_AGGREGATES = (exp.Sum, exp.Avg, exp.Min, exp.Max, exp.Count)
_TESTS = (exp.EQ, exp.NEQ, exp.Like, exp.ILike, exp.In, *_BOUNDS)


class Spoiler:
    def __init__(self, random: Random, cells: Cells, columns: Columns) -> None:
        self.random, self.cells, self.columns = random, cells, columns

    def changes(self, sql: str) -> Iterator[tuple[str, str]]:
        """Each sort of change, with the changed query."""
        for change in (
            *(self.value, self.bound, self.direction, self.condition_dropped),
            *(self.condition_added, self.aggregate, self.limit),
        ):
            tree = sqlglot.parse_one(sql, dialect="duckdb")
            before = tree.sql("duckdb")
            change(tree)
            if tree.sql("duckdb") != before:
                yield change.__name__.replace("_", " "), tree.sql("duckdb")

    def _pick(self, items):
        items = list(items)
        return self.random.choice(items) if items else None

    def _typed_tests(self, tree, kinds=_TESTS):
        tests = (test for test in tree.find_all(*kinds) if test.find(exp.Column, exp.Count))
        return [t for t in tests if any(isinstance(p, exp.Literal) for p in t.iter_expressions())]

    def value(self, tree) -> None:
        if not (test := self._pick(self._typed_tests(tree))):
            return
        old = self._pick(p for p in test.iter_expressions() if isinstance(p, exp.Literal))
        if not old.is_string:
            old.replace(exp.Literal.number(old.to_py() + self.random.choice([-1, 1, 2])))
        elif column := test.find(exp.Column):
            others = (
                c for c in self.cells("", column.name) if str(c).lower() not in old.name.lower()
            )
            if (cell := self._pick(others)) is not None:
                text = str(cell).lower() if test.find(exp.Lower) else str(cell)
                old.replace(exp.Literal.string(f"%{text}%" if "%" in old.name else text))

    def bound(self, tree) -> None:
        if test := self._pick(self._typed_tests(tree, tuple(_BOUNDS))):
            test.replace(_BOUNDS[type(test)](**test.args))

    def direction(self, tree) -> None:
        orders = [order.expressions[0] for order in tree.find_all(exp.Order)]
        part = self._pick([*orders, *self._typed_tests(tree, tuple(_OPPOSITES))])
        if isinstance(part, exp.Ordered):
            part.set("desc", not part.args.get("desc"))
        elif part:
            part.replace(_OPPOSITES[type(part)](**part.args))

    def condition_dropped(self, tree) -> None:
        clauses = (exp.Where, exp.Having, exp.And, exp.Or)
        if test := self._pick(t for t in self._typed_tests(tree) if isinstance(t.parent, clauses)):
            if isinstance(test.parent, exp.Connector):
                test.parent.replace(
                    next(p for p in test.parent.iter_expressions() if p is not test)
                )
            else:
                test.parent.pop()

    def condition_added(self, tree) -> None:
        table = self._pick(t for t in tree.find_all(exp.Table) if self.columns(t.name))
        if table and (select := table.find_ancestor(exp.Select)):
            name = self._pick(self.columns(table.name))
            if (cell := self._pick(self.cells(table.name, name))) is not None:
                column = exp.column(name, table.alias_or_name, quoted=True)
                select.where(column.eq(exp.convert(cell)), copy=False)

    def aggregate(self, tree) -> None:
        calls = (call for call in tree.find_all(*_AGGREGATES) if call.find(exp.Column))
        if call := self._pick(calls):
            other = self._pick(kind for kind in _AGGREGATES if kind is not type(call))
            inner = call.this.expressions[0] if isinstance(call.this, exp.Distinct) else call.this
            call.replace(other(this=inner))

    def limit(self, tree) -> None:
        if limit := tree.args.get("limit"):
            rows = int(limit.expression.name)
            limit.set("expression", exp.Literal.number(self._pick({rows - 1 or 2, rows + 2})))
        elif isinstance(tree, exp.Select):
            tree.limit(self.random.choice([1, 2, 3]), copy=False)
