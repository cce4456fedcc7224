"""Each SELECT of a query, with what its names refer to."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from llmcalc.tables.model import ColumnInfo, TableInfo
from llmcalc.tables.names import identifier
from llmcalc.tables.probes.expressions import (
    AGGREGATES,
    calls,
    conjuncts,
    constant,
    reference,
    references,
    within,
)
from llmcalc.tables.sql.syntax import Node, column_name

_CLAUSES = ("select_list", "from_table", "where_clause", "group_expressions", "having", "qualify")


@dataclass(eq=False)
class Source:
    """One item of a FROM clause: a loaded table, or an inner query."""

    alias: str
    node: Node
    table: TableInfo | None = None
    inner: "Select | None" = None
    renames: list[str] = field(default_factory=list)

    @cached_property
    def outputs(self) -> dict[str, Node | None]:
        """Its columns, each with the inner query's expression for it, if there is just one."""
        if self.table:
            found: list[tuple[str, Node | None]] = [(c.name, None) for c in self.table.columns]
        else:
            found = self.inner.outputs if self.inner else []
        names = [*map(str.lower, self.renames), *(name for name, _ in found[len(self.renames) :])]
        items = [item for _, item in found] + [None] * len(names)
        return dict(reversed(list(zip(names, items, strict=False))))


@dataclass(frozen=True)
class Column:
    source: Source
    name: str

    @property
    def sql(self) -> str:
        return f"{identifier(self.source.alias)}.{identifier(self.name)}"

    @property
    def stored(self) -> "Stored | None":
        """The loaded column that this one is, through any inner queries that only pass it on."""
        table, inner = self.source.table, self.source.inner
        if table:
            return Stored(table, next(c for c in table.columns if c.name == self.name))
        item = self.source.outputs.get(self.name)
        passed = inner.column(item) if inner and item else None
        return passed.stored if passed else None


@dataclass(frozen=True)
class Stored:
    table: TableInfo
    info: ColumnInfo

    def __str__(self) -> str:
        return f"{self.table.name}.{self.info.name}"

    @property
    def sql(self) -> str:
        return identifier(self.info.name)

    @property
    def table_sql(self) -> str:
        return identifier(self.table.name)


@dataclass(frozen=True)
class Names:
    """What a FROM clause can name."""

    tables: Mapping[str, TableInfo]
    queries: Mapping[str, "Select"]  # common table expressions and earlier results
    ctes: tuple[Node, ...] = ()


class Select:
    """One query node. A set operation has `branches` in place of sources."""

    def __init__(self, node: Node, names: Names, outer: "Select | None" = None) -> None:
        self.node, self.outer = node, outer
        self.sources: list[Source] = []
        self.joins: list[tuple[Node, list[Source], list[Source]]] = []  # with their two sides
        self._nested: list[Select] = []
        for cte in node.get("cte_map", {}).get("map", ()):
            names = self._define(cte, names)
        self.names = names
        self.branches = [self._nest(child, outer) for child in node.get("children", ())]
        if "from_table" in node:
            self._add(node["from_table"])
        for part in self.parts:
            if part.get("class") == "SUBQUERY":
                self._nest(part["subquery"]["node"], self)

    def all(self) -> Iterator["Select"]:
        yield self
        for nested in self._nested:
            yield from nested.all()

    @cached_property
    def parts(self) -> list[Node]:
        """The nodes of its own clauses."""
        return list(within([self.node.get(key) for key in (*_CLAUSES, "modifiers")]))

    @cached_property
    def outputs(self) -> list[tuple[str, Node | None]]:
        if self.branches:
            return [(name, None) for name, _ in self.branches[0].outputs]
        found: list[tuple[str, Node | None]] = []
        for item in self.node.get("select_list", ()):
            if item["class"] != "STAR":
                found.append((item["alias"].lower() or column_name(item), item))
                continue
            replaced = {entry["key"].lower(): entry["value"] for entry in item["replace_list"]}
            for source in self.sources:
                if item["relation_name"].lower() in ("", source.alias):
                    found += [
                        (name, replaced.get(name, reference(source.alias, name)))
                        for name in reversed(source.outputs)
                    ]
        return found

    def column(self, node: Node) -> Column | None:
        """The column that `node` refers to, in this SELECT or one around it."""
        if node.get("class") != "COLUMN_REF":
            return None
        *qualifiers, name = map(str.lower, node["column_names"])
        for source in self.sources:
            if name in source.outputs and qualifiers[-1:] in ([], [source.alias]):
                return Column(source, name)
        return self.outer.column(node) if self.outer else None

    def columns(self, part: Any) -> list[Column]:
        found = map(self.column, references(self.expanded(part)))
        return list(dict.fromkeys(column for column in found if column))

    def expanded(self, part: Any, seen: frozenset[str] = frozenset()) -> Any:
        """A copy of `part` in which the select list's aliases are written out."""
        if isinstance(part, list):
            return [self.expanded(inner, seen) for inner in part]
        if not isinstance(part, dict) or part.get("class") == "SUBQUERY":
            return part
        name = column_name(part)
        if name and name not in seen and len(part["column_names"]) == 1 and not self.column(part):
            for item in self.node.get("select_list", ()):
                if item["alias"].lower() == name:
                    return self.expanded({**item, "alias": ""}, seen | {name})
        return {key: self.expanded(inner, seen) for key, inner in part.items()}

    @cached_property
    def conditions(self) -> list[Node]:
        """The tests that the WHERE clause joins with AND."""
        return conjuncts(self.node.get("where_clause"))

    def is_local(self, part: Any) -> bool:
        """Whether `part` can be worked out without a row of a query around this one."""
        return all(column.source in self.sources for column in self.columns(part))

    @cached_property
    def is_correlated(self) -> bool:
        inside = {source for select in self.all() for source in select.sources}
        used = (select.column(part) for select in self.all() for part in select.parts)
        return any(column and column.source not in inside for column in used)

    def aggregates(self, names: set[str] = AGGREGATES) -> list[Node]:
        clauses = [self.node.get(key) for key in ("select_list", "having", "qualify", "modifiers")]
        return calls(clauses, names)

    @cached_property
    def keys(self) -> list[Node]:
        """What its rows are grouped by. Being matched to an outer row groups them too."""
        items = [item for _, item in self.outputs if item]
        keys = list(self.node.get("group_expressions", ()))
        if self.node.get("aggregate_handling") == "FORCE_AGGREGATES":
            keys = [
                item
                for item in self.expanded(items)
                if references(item)
                and not calls(item, AGGREGATES)
                and not any(part.get("class") == "WINDOW" for part in within(item))
            ]
        places = [int(constant(key, "INTEGER") or 0) for key in keys]
        keys = [
            items[p - 1] if 0 < p <= len(items) else k for p, k in zip(places, keys, strict=True)
        ]
        matched = references([test for test in self.conditions if not self.is_local(test)])
        return [key for key in self.expanded([*keys, *matched]) if self.is_local(key)]

    def _define(self, cte: Node, names: Names) -> Names:
        name, body = cte["key"].lower(), cte["value"]["query_node"]
        inner = Select(body, names, self.outer)
        self._nested.append(inner)
        ctes = (*(other for other in names.ctes if other["key"].lower() != name), cte)
        return Names(names.tables, {**names.queries, name: inner}, ctes)

    def _nest(self, node: Node, outer: "Select | None") -> "Select":
        self._nested.append(Select(node, self.names, outer))
        return self._nested[-1]

    def _add(self, node: Node) -> list[Source]:
        if node["type"] == "JOIN":
            left, right = self._add(node["left"]), self._add(node["right"])
            self.joins.append((node, left, right))
            return left + right
        if node["type"] == "EMPTY":
            return []
        name = node.get("table_name", "").lower()
        if node["type"] == "SUBQUERY" and not node["alias"]:
            node["alias"] = f"_source{len(self.sources)}"
        source = Source(node["alias"].lower() or name, node)
        source.renames = node.get("column_name_alias", [])
        if node["type"] == "SUBQUERY":
            source.inner = self._nest(node["subquery"]["node"], self)
        elif name in self.names.queries:
            source.inner = self.names.queries[name]
            defined = [c["value"]["aliases"] for c in self.names.ctes if c["key"].lower() == name]
            source.renames = source.renames or next(iter(defined), [])
        elif not source.renames:
            source.table = self.names.tables.get(name)
        self.sources.append(source)
        return [source]
