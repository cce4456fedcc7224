"""The query under test, and the ways in which a probe can put questions to its data."""

import contextlib
import json
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

import duckdb

from llmcalc.core.doubts import Doubt
from llmcalc.core.text import printable
from llmcalc.tables.connection import Connection
from llmcalc.tables.model import QueryResult, TableInfo, shorten
from llmcalc.tables.names import identifier
from llmcalc.tables.probes.inquiry import Inquiry
from llmcalc.tables.probes.scope import Names, Select, Source
from llmcalc.tables.sql.syntax import Node, parse, unparse

Row = tuple[Any, ...]

_MOST_BITS = 100_000_000


class Subject:
    def __init__(
        self,
        db: Connection,
        result: QueryResult,
        tables: Mapping[str, TableInfo],
        inquiry: Inquiry,
        deadline: float,
    ) -> None:
        self.db, self.result, self.inquiry = db, result, inquiry
        self.question, self._deadline = inquiry.question.text, deadline
        self.tables = [tables[name] for name in sorted(result.lineage.tables)]
        self._blank = parse(db, "SELECT 1")
        earlier: dict[str, Select] = {}
        for name, tree in inquiry.earlier.items():
            earlier[name] = Select(_query(json.loads(tree)), Names(tables, dict(earlier)))
        self.root = Select(_query(json.loads(result.tree)), Names(tables, earlier))
        self.selects = list(self.root.all())

    def doubt(
        self, kind: str, text: str, advice: str, *, discreet: str = "", mendable: bool = True
    ) -> Doubt:
        """A `text` that quotes cells needs a `discreet` one, for a model that may not see them."""
        told = text if self.inquiry.quoting or not discreet else discreet
        return Doubt(kind, text, advice=f"{told} {advice}", mendable=mendable)

    def sql(self, expression: Node) -> str:
        return self._written(select_list=[{**expression, "alias": ""}]).removeprefix("SELECT ")

    def source_sql(self, node: Node) -> str:
        return self._written(from_table=node).removeprefix("SELECT 1 FROM ")

    def query_sql(self, node: Node) -> str:
        [statement] = self._blank["statements"]
        return unparse(self.db, {**self._blank, "statements": [{**statement, "node": node}]})

    def fetch(self, sql: str, select: Select | None = None) -> list[Row]:
        """Run `sql`, which can name the common table expressions that `select` can."""
        if time.monotonic() > self._deadline:
            raise TimeoutError
        if select and select.names.ctes:
            ctes = self._written(cte_map={"map": list(select.names.ctes)}).removesuffix("SELECT 1")
            sql = f"{ctes} FROM ({sql})"
        return self.db.execute(sql).fetchall()

    def rows(self, select: Select, *tests: str) -> str:
        """The FROM and WHERE clauses that give the rows which `select` works on."""
        own = [self.sql(select.expanded(t)) for t in select.conditions if select.is_local(t)]
        where = " AND ".join(f"({test})" for test in (*own, *tests)) or "true"
        return f"FROM {self.source_sql(select.node['from_table'])} WHERE {where}"

    def in_some_group(
        self, select: Select, having: str, *tests: str, show: str = "1"
    ) -> Row | None:
        """`show` for one group of the rows of `select` for which `having` holds."""
        keys = ", ".join(self.sql(key) for key in select.keys if "literal" not in key) or "()"
        rows = self.rows(select, *tests)
        found = self.fetch(f"SELECT {show} {rows} GROUP BY {keys} HAVING {having} LIMIT 1", select)
        return found[0] if found else None

    def is_unique(self, table: TableInfo | None, column: str) -> bool:
        """Whether no value of a stored column repeats. Ids mostly rise, which is quick to see."""
        if not table:
            return False
        source, name = identifier(table.name), identifier(column)
        filled = f"FROM {source} WHERE {name} IS NOT NULL"
        falls = f"SELECT 1 {filled} QUALIFY {name} <= lag({name}) OVER () LIMIT 1"
        if not self.fetch(falls):
            return True
        values = f"count(DISTINCT {name})"
        if any((c.name, c.type) == (column, "BIGINT") for c in table.columns):
            [(low, high)] = self.fetch(f"SELECT min({name}), max({name}) {filled}")
            if high - low < min(_MOST_BITS, 64 * table.rows):  # a bit for each is far quicker
                values = f"bit_count(bitstring_agg({name}, ({low})::BIGINT, ({high})::BIGINT))"
        return bool(self.fetch(f"SELECT count(*) = {values} {filled}")[0][0])

    def matters(self, node: Node, other: str) -> bool:
        """Whether the result changes if the expression `other` takes the place of `node`."""
        new = self._parsed(f"SELECT {other}")["select_list"][0]
        return self.differs(replaced(node, {**new, "alias": node["alias"]}))

    def differs(self, change: contextlib.AbstractContextManager[None]) -> bool:
        before = self._fingerprint
        with change:
            try:
                return self.fingerprint() != before
            except duckdb.DataError:  # such as a division by zero, which the query itself has not
                return True

    def reading(self, source: Source, query: str) -> contextlib.AbstractContextManager[None]:
        """For a while, `source` is `query`, in which {} stands for what it was."""
        inner = query.format(self.source_sql(source.node))
        new = self._parsed(f"FROM ({inner})")["from_table"]
        return replaced(source.node, {**new, "alias": source.alias})

    def fingerprint(self) -> list[Row]:
        query = self.query_sql(self.root.node)
        return self.fetch(f"SELECT count(*), sum(hash(_row)) FROM ({query}) _row")

    @cached_property
    def _fingerprint(self) -> list[Row]:
        return self.fingerprint()

    def _parsed(self, sql: str) -> Node:
        return _query(parse(self.db, sql))

    def _written(self, **clauses: Any) -> str:
        return self.query_sql({**self._blank["statements"][0]["node"], **clauses})


def _query(tree: Node) -> Node:
    node: Node = tree["statements"][0]["node"]
    return node


@contextlib.contextmanager
def replaced(node: Node, new: Node) -> Iterator[None]:
    old = dict(node)
    node.clear()
    node.update(new)
    try:
        yield
    finally:
        node.clear()
        node.update(old)


def quoted(cell: object) -> str:
    text = printable(str(cell))
    return f"'{text if len(text) <= 60 and text.isprintable() else shorten(text, 60)}'"


def listed(items: Iterable[str], last: str = "and") -> str:
    words: Sequence[str] = list(items)
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else "".join(words)
