"""Makes typed expressions of the nodes of DuckDB's tree."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from typing import Any

from llmcalc.tables.connection import Connection
from llmcalc.tables.query.expressions import (
    And,
    Between,
    Call,
    Case,
    Cast,
    Column,
    Comparison,
    Constant,
    Expression,
    In,
    IsNull,
    Like,
    Not,
    Or,
    Ordering,
    Subquery,
    Unresolved,
    Verbatim,
    Window,
)
from llmcalc.tables.query.functions import SPELLINGS, RowEffect, sql_function
from llmcalc.tables.query.model import Query, Relation
from llmcalc.tables.sql.syntax import Node, arguments, cast_type, function_name, select_text

_OPERATORS = {
    "COMPARE_EQUAL": "=",
    "COMPARE_NOTEQUAL": "<>",
    "COMPARE_LESSTHAN": "<",
    "COMPARE_LESSTHANOREQUALTO": "<=",
    "COMPARE_GREATERTHAN": ">",
    "COMPARE_GREATERTHANOREQUALTO": ">=",
    "COMPARE_DISTINCT_FROM": "IS DISTINCT FROM",
    "COMPARE_NOT_DISTINCT_FROM": "IS NOT DISTINCT FROM",
}
_CONSTANTS: dict[str, Any] = {
    "STRING": "text",
    "INTEGER": "integer",
    "NUMERIC": "decimal",
    "BOOLEAN": "boolean",
    "NULL_LITERAL": "null",
}
_DEFAULT_FRAME = ("UNBOUNDED_PRECEDING", "CURRENT_ROW_RANGE", "NO_OTHER")


@dataclass
class Scope:
    """The names that one SELECT can use. It fills up as the SELECT is read."""

    outer: "Scope | None" = None
    ctes: dict[str, Relation] = field(default_factory=dict)
    cte_nodes: list[Node] = field(default_factory=list)
    relations: list[Relation] = field(default_factory=list)
    visible: list[tuple[str, Expression]] = field(default_factory=list)
    aliases: dict[str, Expression] = field(default_factory=dict)
    grouped: list[Expression] | None = None  # once its rows are groups, what they are grouped by
    hidden: frozenset[str] = frozenset()  # a lambda's parameters
    names_outputs: bool = False  # the query directly inside it is read as a table

    @property
    def is_inner(self) -> bool:
        return bool(self.outer and self.outer.names_outputs)

    def find(self, path: tuple[str, ...]) -> Expression | None:
        *qualifiers, name = path
        found: Expression | None = None
        if path[0] in self.hidden:
            return None
        if qualifiers:
            named = (r for r in self.relations if r.alias == qualifiers[-1] and name in r.columns)
            found = next((Column(relation, name) for relation in named), None)
        else:
            found = next((value for other, value in self.visible if other == name), None)
            if isinstance(found, Column):  # each use is an object of its own, to be swapped alone
                found = replace(found)
            if not found or (self.grouped is not None and found not in self.grouped):
                found = self.aliases.get(name, found)
        return found or (self.outer.find(path) if self.outer else None)


class ExpressionReader(ABC):
    def __init__(self, db: Connection, sql: str) -> None:
        self.db, self._typed = db, sql.encode()

    @abstractmethod
    def query(self, node: Node, outer: Scope) -> Query: ...

    def text(self, node: Node) -> str:
        return select_text(self.db, select_list=[node | {"alias": ""}]).removeprefix("SELECT ")

    def optional(self, node: Node | None, scope: Scope) -> Expression | None:
        return self.expression(node, scope) if node else None

    def operands(self, part: Any, scope: Scope) -> tuple[Expression, ...]:
        """The expressions directly inside a node of any kind."""
        found: list[Expression] = []
        for item in part.values() if isinstance(part, dict) else part:
            if isinstance(item, dict) and item.get("class", "TYPE") != "TYPE":
                found.append(self.expression(item, scope))
            elif isinstance(item, dict | list):
                found += self.operands(item, scope)
        return tuple(found)

    def expression(self, node: Node, scope: Scope) -> Expression:
        found = self._expression(node, scope)
        return replace(found, definition=node["definition"]) if "definition" in node else found

    def _expression(self, node: Node, scope: Scope) -> Expression:
        match node["class"]:
            case "COLUMN_REF":
                return self.reference(node, scope)
            case "CONSTANT" if kind := _CONSTANTS.get(node["literal"]["kind"]):
                return Constant("NULL" if kind == "null" else node["literal"]["text"], kind)
            case "FUNCTION" | "WINDOW" if _is_plain_call(node):
                return self._call(node, scope)
            case "CAST":
                return Cast(
                    self.expression(node["child"], scope), self._type(node), node["try_cast"]
                )
            case "COMPARISON" if operator := _OPERATORS.get(node["type"]):
                left, right = self.operands(node, scope)
                return Comparison(left, operator, right)
            case "BETWEEN":
                return Between(*self.operands(node, scope))
            case "CASE":
                *checks, otherwise = self.operands(node, scope)
                return Case(tuple(zip(checks[::2], checks[1::2], strict=True)), otherwise)
            case "SUBQUERY":
                return Subquery(
                    self.query(node["subquery"]["node"], replace(scope, names_outputs=False)),
                    node["subquery_type"].lower(),
                    self.optional(node.get("child"), scope),
                    _OPERATORS.get(node["comparison_type"], "="),
                )
            case "LAMBDA" if node["syntax_type"] == "LAMBDA_KEYWORD":
                names = [node["lhs"], *arguments(node["lhs"])]
                hidden = {name.lower() for n in names for name in n.get("column_names", ())}
                scope = replace(scope, hidden=scope.hidden | hidden)
        return self._operator(node, scope)

    def _operator(self, node: Node, scope: Scope) -> Expression:
        parts = self.operands(node, scope)
        match node["type"]:
            case "CONJUNCTION_AND":
                return And(parts, self._is_bracketed(node))
            case "CONJUNCTION_OR":
                return Or(parts)
            case "OPERATOR_NOT":
                return Not(parts[0])
            case "OPERATOR_IS_NULL":
                return IsNull(parts[0])
            case "OPERATOR_IS_NOT_NULL":
                return Not(IsNull(parts[0]))
            case "COMPARE_IN":
                return In(parts[0], parts[1:])
            case "COMPARE_NOT_IN":
                return Not(In(parts[0], parts[1:]))
            case "OPERATOR_COALESCE":
                return Call("coalesce", parts)
            case "STAR":
                return Verbatim(self.text(node), (*parts, *dict(scope.visible).values()), True)
        return Verbatim(self.text(node), parts)

    def reference(self, node: Node, scope: Scope) -> Expression:
        path = tuple(name.lower() for name in node["column_names"])
        if found := scope.find(path):
            return found
        holders = (scope.find(path[:length]) for length in range(1, len(path)))
        if holder := next(filter(None, holders), None):  # of a struct's field
            return Verbatim(self.text(node), (holder,))
        return Unresolved(path)

    def _call(self, node: Node, scope: Scope) -> Expression:
        name = SPELLINGS.get(function_name(node), function_name(node))
        is_window = node["class"] == "WINDOW"
        if sql_function(name).rows is RowEffect.GROUP and not is_window:
            scope = replace(scope, grouped=None)
        given = tuple(self.expression(argument, scope) for argument in arguments(node))
        if name.lstrip("!") in ("~~", "~~*"):
            like = Like(given[0], given[1], "ILIKE" if name.endswith("*") else "LIKE")
            return Not(like) if name.startswith("!") else like
        return Call(
            name,
            given,
            node["distinct"],
            self.optional(node["filter_expr" if is_window else "filter"], scope),
            self._order(node["arg_orders"] if is_window else node["order_bys"]["orders"], scope),
            self._window(node, scope) if is_window else None,
        )

    def _window(self, node: Node, scope: Scope) -> Window:
        frame = ""
        if (node["start"], node["end"], node["exclude_clause"]) != _DEFAULT_FRAME:
            ends = [node["start"].split("_"), node["end"].split("_")]
            unit = next((u for u in ("ROWS", "RANGE", "GROUPS") if u in ends[0] + ends[1]), "ROWS")
            first, last = (" ".join(end[:2]).replace("EXPR", "{}") for end in ends)
            frame = f"{unit} BETWEEN {first} AND {last}"
            if node["exclude_clause"] != "NO_OTHER":
                frame += f" EXCLUDE {node['exclude_clause'].replace('_', ' ')}"
        return Window(
            self.operands(node["partitions"], scope),
            self._order(node["orders"], scope),
            frame,
            self.operands([node["start_expr"], node["end_expr"]], scope),
            node["ignore_nulls"],
        )

    def _order(self, keys: list[Node], scope: Scope) -> tuple[Ordering, ...]:
        return tuple(ordering(key, self.expression(key["expression"], scope)) for key in keys)

    def _type(self, cast: Node) -> str:
        sizes = [size.get("literal", {}).get("text") for size in cast["type_expr"]["children"]]
        if all(sizes) and cast_type(cast) != "ENUM":
            return f"{cast_type(cast)}({', '.join(sizes)})" if sizes else cast_type(cast)
        return self.text(cast | {"try_cast": False}).rpartition(" AS ")[2].removesuffix(")")

    def _is_bracketed(self, node: Node) -> bool:
        if "definition" in node:
            return True
        start = node["query_location"]
        before, after = self._typed[:start], self._typed[start + node["query_location_length"] :]
        return before.rstrip().endswith(b"(") and after.lstrip().startswith(b")")


def ordering(key: Node, value: Expression) -> Ordering:
    return Ordering(value, key["type"] == "DESCENDING", key["null_order"] == "NULLS FIRST")


def _is_plain_call(node: Node) -> bool:
    """Not `x.lower()`, nor one with named arguments."""
    is_named = any(argument["name"] for argument in node["arguments"])
    is_postfix = function_name(node).endswith("__postfix")
    return not is_named and not is_postfix and node["schema"] in ("", "main")
