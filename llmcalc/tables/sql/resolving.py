"""Makes a typed `Query` of DuckDB's tree. This is the one place where names are resolved."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from llmcalc.tables.connection import Connection
from llmcalc.tables.model import TableInfo
from llmcalc.tables.names import identifier, unused
from llmcalc.tables.query.expressions import (
    Call,
    Column,
    Comparison,
    Expression,
    Ordering,
    Unresolved,
    Verbatim,
    aggregates,
    conjuncts,
    find,
    walk,
)
from llmcalc.tables.query.model import Join, Limit, Output, Query, Relation, relations
from llmcalc.tables.sql.expressions import ExpressionReader, Scope, ordering
from llmcalc.tables.sql.syntax import Node, column_name, integer, select_text

Visible = list[tuple[str, Expression]]  # the columns that a * gives, by name


def resolve(
    db: Connection,
    tree: Node,
    tables: Mapping[str, TableInfo],
    results: Mapping[str, Relation],
    sql: str = "",
) -> Query:
    """`results` are the earlier ones that it may read. `sql` shows where brackets were typed."""
    return Resolver(db, sql, tables, results).query(tree["statements"][0]["node"], Scope())


class Resolver(ExpressionReader):
    GENERATED_ALIAS = "_source"

    def __init__(
        self,
        db: Connection,
        sql: str,
        tables: Mapping[str, TableInfo],
        results: Mapping[str, Relation],
    ) -> None:
        super().__init__(db, sql)
        self._tables, self._results = tables, results
        self._aliases = (f"{self.GENERATED_ALIAS}{number}" for number in itertools.count())

    def query(self, node: Node, outer: Scope) -> Query:
        scope = Scope(outer, dict(outer.ctes), list(outer.cte_nodes))
        for cte in node.get("cte_map", {}).get("map", ()):
            self._define(cte, scope)
        if node["type"] == "SELECT_NODE":
            query = self._select(node, scope)
        else:
            combined = self._combined(node, scope)
            scope.relations, scope.visible = [combined], _visible(combined)
            query = Query(tuple(self._star({}, scope)), combined)
        for modifier in node["modifiers"]:
            query = self._modified(query, modifier, scope)
        return query

    def _select(self, node: Node, scope: Scope) -> Query:
        source = None
        if node["from_table"]["type"] != "EMPTY":
            source, scope.visible = self._source(node["from_table"], scope)
        outputs: list[Output] = []
        for item in node["select_list"]:
            if item["class"] == "STAR" and not item["columns"] and not item.get("expr"):
                outputs += self._star(item, scope)
                continue
            outputs.append(self._output(item, scope))
            if item["alias"]:
                scope.aliases[item["alias"].lower()] = outputs[-1].value
        query = Query(tuple(outputs), source, self._tests(node["where_clause"], scope))
        groups = [self._key(key, query, scope) for key in node["group_expressions"]]
        if node["aggregate_handling"] == "FORCE_AGGREGATES":
            groups = [value for value in query.values if _is_a_key(value)]
        if groups or node["having"] or query.measures():
            scope.grouped = groups
        sets = tuple(map(tuple, node["group_sets"]))
        sample = select_text(self.db, sample=node["sample"]) if node["sample"] else ""
        return replace(
            query,
            groups=tuple(groups),
            group_sets=sets if len(sets) > 1 else (),
            having=self._tests(node["having"], scope),
            qualify=self._tests(node["qualify"], scope),
            sample=sample.partition("USING SAMPLE ")[2],
        )

    def _tests(self, node: Node | None, scope: Scope) -> tuple[Expression, ...]:
        return conjuncts(self.optional(node, scope))

    def _output(self, item: Node, scope: Scope) -> Output:
        value = self.expression(item, scope)
        name = item["alias"].lower() or column_name(item)
        is_many = any(part.is_many for part in find(value, Verbatim))
        if not name and not is_many and scope.is_inner:  # an outer query may say "sum(x)"
            name = self.text(item).lower()
        return Output(name, value)

    def _star(self, star: Node, scope: Scope) -> list[Output]:
        alias = star.get("relation_name", "").lower()
        named = [relation for relation in scope.relations if alias in ("", relation.alias)]
        found = _visible(named[0]) if alias and named else scope.visible
        new = {e["key"].lower(): self.expression(e["value"], scope) for e in _of(star, "replace")}
        is_listed = named and not any(relation.is_open for relation in named)
        if not is_listed or star.get("qualified_exclude_list"):
            parts = tuple(new.get(name, value) for name, value in found)
            rest = Verbatim(self.text(star) if star else "*", parts, is_many=True)
            return [Output("", rest, is_starred=not new)]
        left_out = {name.lower() for name in _of(star, "exclude")}
        renamed = {e["key"]["column"].lower(): e["value"].lower() for e in _of(star, "rename")}
        return [
            Output(renamed.get(name, name), new.get(name, value), is_starred=name not in new)
            for name, value in found
            if name not in left_out
        ]

    def _key(self, node: Node, query: Query, scope: Scope, *, by_name: bool = False) -> Expression:
        """A GROUP BY or ORDER BY key, which may be an output's position or name."""
        place = node.get("index") or integer(node) or 0
        if 0 < place <= len(query.outputs) and not query.is_open:
            return query.outputs[place - 1].value
        if by_name and len(node.get("column_names", ())) == 1:
            for output in reversed(query.outputs):
                if output.name == column_name(node):
                    return output.value
        key = self.expression(node, scope)
        if by_name and isinstance(query.source, Relation) and query.source.operation:
            # A UNION may be sorted by what one of its sides selects.
            for side in query.source.queries:
                for output, value in zip(side.outputs, query.values, strict=False):
                    if output.name in (column_name(node), self.text(node).lower()):
                        return value
        return next((value for value in query.values if value == key), key)

    def _modified(self, query: Query, modifier: Node, scope: Scope) -> Query:
        if modifier["type"] == "DISTINCT_MODIFIER":
            on = [self._key(n, query, scope, by_name=True) for n in modifier["distinct_on_targets"]]
            return replace(query, distinct=True, distinct_on=tuple(on))
        if modifier["type"] == "LIMIT_MODIFIER":
            count, offset = (self.optional(modifier[key], scope) for key in ("limit", "offset"))
            return replace(query, limit=Limit(count, offset, modifier["limit_type"] != "ROW_COUNT"))
        order: list[Ordering] = []
        for key in modifier["orders"]:
            node = key["expression"]
            if node["class"] == "STAR" and not node.get("expr") and not query.is_open:
                order += [ordering(key, value) for value in query.values]
            else:
                order.append(ordering(key, self._key(node, query, scope, by_name=True)))
        return replace(query, order=tuple(order))

    def _define(self, cte: Node, scope: Scope) -> None:
        name, body, names = cte["key"].lower(), cte["value"]["query_node"], cte["value"]["aliases"]
        if body["type"] == "RECURSIVE_CTE_NODE":
            seed = self._inner(body["left"], scope)
            so_far = replace(_renamed(_of_queries([seed]), names), kind="recursive", name=name)
            scope.ctes[name] = replace(so_far, queries=())
            operation = "UNION ALL" if body["union_all"] else "UNION"
            step = self._inner(body["right"], scope)
            scope.ctes[name] = replace(so_far, queries=(seed, step), operation=operation)
        else:
            relation = _renamed(_of_queries([self._inner(body, scope)]), names)
            scope.ctes[name] = replace(relation, name=name)
        scope.cte_nodes = [*(n for n in scope.cte_nodes if n["key"].lower() != name), cte]

    def _inner(self, node: Node, scope: Scope) -> Query:
        return self.query(node, replace(scope, names_outputs=True))

    def _combined(self, node: Node, scope: Scope) -> Relation:
        sides = [self._inner(child, scope) for child in node["children"]]
        operation, _, by_name = node["setop_type"].partition("_")
        words = [operation, "ALL" if node["setop_all"] else "", by_name.replace("_", " ")]
        relation = _of_queries(sides, " ".join(filter(None, words)))
        return replace(relation, alias=next(self._aliases))

    def _source(self, node: Node, scope: Scope) -> tuple[Relation | Join, Visible]:
        if node["type"] == "JOIN":
            return self._join(node, scope)
        name = node.get("table_name", "").lower()
        if node["type"] == "SUBQUERY" and not node["sample"]:
            relation = _of_queries([self._inner(node["subquery"]["node"], scope)])
        elif node["type"] == "BASE_TABLE" and not node["sample"]:
            relation = scope.ctes.get(name) or self._stored(name) or self._other(node, scope)
        else:
            relation = self._other(node, scope)
        alias = node["alias"].lower() or name or next(self._aliases)
        relation = replace(_renamed(relation, node.get("column_name_alias", ())), alias=alias)
        if relation.kind == "other" and node["type"] in ("PIVOT", "SHOW_REF"):
            relation = replace(relation, sql=f"{relation.sql} AS {identifier(alias)}")
        scope.relations.append(relation)
        scope.visible += _visible(relation)  # a lateral subquery can name them
        return relation, _visible(relation)

    def _stored(self, name: str) -> Relation | None:
        if name in self._results and name not in self._tables:
            return self._results[name]
        if table := self._tables.get(name):
            return Relation("table", name, tuple(c.name for c in table.columns), name, table)
        return None

    def _other(self, node: Node, scope: Scope) -> Relation:
        """A PIVOT, VALUES, a table function or a sample. What it reads is kept for the lineage."""
        queries, inside = [], Scope(scope, scope.ctes, scope.cte_nodes)
        if read := node.get("source") or (node["sample"] and node | {"sample": None}):
            source, inside.visible = self._source(read, inside)
            queries.append(Query(tuple(self._star({}, inside)), source))
        elif node.get("query"):
            queries.append(self.query(node["query"], scope))
        own = {key: part for key, part in node.items() if key not in ("source", "query")}
        parts = self.operands(node.get("function", own), inside)
        text = select_text(self.db, from_table=node).removeprefix("SELECT 1 FROM ")
        if node["type"] in ("PIVOT", "SHOW_REF"):
            ctes = {"map": scope.cte_nodes}
            text = select_text(self.db, cte_map=ctes).removesuffix("1") + f"* FROM {text}"
            text = f"({text})"
        return Relation("other", "", queries=tuple(queries), is_open=True, sql=text, parts=parts)

    def _join(self, node: Node, scope: Scope) -> tuple[Join, Visible]:
        left, on_left = self._source(node["left"], scope)
        right, on_right = self._source(node["right"], scope)
        kind: str = node["join_type"].replace("OUTER", "FULL")
        shared = [name.lower() for name in node["using_columns"]]
        if node["ref_type"] == "NATURAL":
            shared = [name for name, _ in on_left if name in dict(on_right)]
        scope.visible = on_left + on_right
        conditions = list(self._tests(node["condition"], scope))
        merged: dict[str, Expression] = {}
        for name in shared:
            one, other = _named(name, on_left, left), _named(name, on_right, right)
            is_nearest = node["ref_type"] == "ASOF" and name == shared[-1]
            conditions.append(Comparison(one, ">=" if is_nearest else "=", other))
            merged[name] = {"RIGHT": other, "FULL": Call("coalesce", (one, other))}.get(kind, one)
        visible = [(name, merged.get(name, value)) for name, value in on_left]
        visible += [pair for pair in merged.items() if pair[0] not in dict(on_left)]
        if kind in ("SEMI", "ANTI"):
            scope.relations = [r for r in scope.relations if r not in relations(right)]
        else:
            visible += [pair for pair in on_right if pair[0] not in merged]
        scope.visible = list(visible)
        method = node["ref_type"] if node["ref_type"] in ("ASOF", "POSITIONAL") else ""
        return Join(kind, left, right, tuple(conditions), method), visible


def _of(star: Node, change: str) -> list[Any]:
    return list(star.get(f"{change}_list") or ())


def _of_queries(queries: Sequence[Query], operation: str = "") -> Relation:
    names: list[str] = []
    for output in (output for output in queries[0].outputs if output.name):
        names.append(unused(output.name, names))
    if "BY NAME" in operation:
        names = list(dict.fromkeys(o.name for query in queries for o in query.outputs if o.name))
    is_open = any(query.is_open for query in queries)
    return Relation(
        "query", "", tuple(names), queries=tuple(queries), operation=operation, is_open=is_open
    )


def _renamed(relation: Relation, names: Sequence[str]) -> Relation:
    if not names:
        return relation
    rest = () if relation.is_open else relation.columns[len(names) :]
    return replace(relation, columns=(*map(str.lower, names), *rest), is_renamed=True)


def _visible(relation: Relation) -> Visible:
    return [(name, Column(relation, name)) for name in relation.columns]


def _named(name: str, visible: Visible, side: Relation | Join) -> Expression:
    unlisted = [relation for relation in relations(side) if relation.is_open] or relations(side)
    found = (value for other, value in visible if other == name)
    return next(found, Unresolved((unlisted[0].alias, name)))


def _is_a_key(value: Expression) -> bool:
    """Whether GROUP BY ALL groups by it."""
    is_windowed = any(call.window for call in find(value, Call))
    reads = any(isinstance(part, Column | Unresolved) for part in walk(value))
    return reads and not is_windowed and not aggregates(value)
