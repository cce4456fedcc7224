"""Follows each column of a query's result back through its subqueries to the stored columns."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from llmcalc.core.kinds import Kind, Term, kind_of_product, kind_of_sum, kind_of_term, term_of
from llmcalc.tables.model import Origin
from llmcalc.tables.sql.syntax import Node, arguments, function_name, walk

Relation = Sequence[tuple[str, Origin]]  # each column's name in lower case, in order

_COUNTING = {"count", "count_star", "count_if", "countif", "approx_count_distinct"}
_PICKING = {"min", "max", "first", "last", "any_value", "mode", "arg_min", "arg_max"}
_KIND_OF_FIRST = {
    *("sum", "avg", "mean", "median", "quantile_cont", "quantile_disc", "round", "round_even"),
    *("abs", "trunc", "floor", "ceil", "nullif", "lag", "lead", "first_value", "last_value"),
    *("stddev", "stddev_samp", "stddev_pop", "quantile", "mad"),
}
_KIND_OF_ALL = {"+", "-", "greatest", "least", "ifnull"}
_RATIOS = {"percent_rank", "cume_dist", "regr_r2"}


def origins(tree: Node, outputs: Sequence[str], known: Mapping[str, Relation]) -> list[Origin]:
    """One for each output column. Where a column cannot be followed, it counts as computed."""
    query = tree["statements"][0]["node"]
    found = _query(query, known, None)
    if len(found) == len(outputs) and not _has_star(query):
        return [origin for _, origin in found]
    return [_named(found, name.lower()) or _untracked(query, known) for name in outputs]


@dataclass(frozen=True)
class _Scope:
    """The names that one SELECT can use."""

    known: Mapping[str, Relation]
    relations: Sequence[tuple[str, Relation]]  # by alias
    aliases: Relation
    untracked: Origin  # stands for a column that is not found
    outer: "_Scope | None"

    def columns(self, alias: str = "") -> Relation:
        return [c for name, columns in self.relations if alias in ("", name) for c in columns]

    def find(self, path: Sequence[str]) -> Origin:
        *qualifiers, name = map(str.lower, path)
        found = _named(self.columns("".join(qualifiers[-1:])), name)
        found = found or (None if qualifiers else _named(self.aliases, name))
        return found or (self.outer.find(path) if self.outer else self.untracked)


def _query(node: Node, known: Mapping[str, Relation], outer: _Scope | None) -> Relation:
    known = dict(known)
    for cte in node.get("cte_map", {}).get("map", ()):
        inner = cte["value"]["query_node"]
        columns = _query(inner, known, outer)
        known[cte["key"].lower()] = _renamed(columns, cte["value"]["aliases"], inner)
    if node["type"] == "SET_OPERATION_NODE" and "NAME" not in node["setop_type"]:
        sides = [_query(child, known, outer) for child in node["children"]]
        if len({len(side) for side in sides}) == 1:
            return [(c[0][0], _either(o for _, o in c)) for c in zip(*sides, strict=True)]
    if node["type"] != "SELECT_NODE":
        return []

    found: list[tuple[str, Origin]] = []
    relations = list(_relations(node["from_table"], known, outer))
    scope = _Scope(known, relations, found, _untracked(node["from_table"], known), outer)
    for item in node["select_list"]:
        if item["class"] != "STAR":
            name = item["alias"] or item.get("column_names", [""])[-1]
            found.append((name.lower(), _expression(item, scope)))
        elif not item.get("rename_list"):
            new = {e["key"].lower(): _expression(e["value"], scope) for e in item["replace_list"]}
            starred = scope.columns(item["relation_name"].lower())
            found += [(name, new.get(name, origin)) for name, origin in starred]
    return found


def _relations(
    table: Node, known: Mapping[str, Relation], outer: _Scope | None
) -> Iterator[tuple[str, Relation]]:
    renames = table.get("column_name_alias", ())
    if table["type"] == "JOIN":
        yield from _relations(table["left"], known, outer)
        yield from _relations(table["right"], known, outer)
    elif table["type"] == "BASE_TABLE":
        name = table["table_name"].lower()
        yield table["alias"].lower() or name, _renamed(known.get(name, ()), renames, {})
    elif table["type"] == "SUBQUERY":
        inner = table["subquery"]["node"]
        yield table["alias"].lower(), _renamed(_query(inner, known, outer), renames, inner)


def _renamed(columns: Relation, names: Sequence[str], query: Node) -> Relation:
    if names and _has_star(query):  # EXCLUDE and USING shift the columns' places
        return []
    renamed = [(name.lower(), origin) for name, (_, origin) in zip(names, columns, strict=False)]
    return [*renamed, *columns[len(names) :]]


def _has_star(query: Node) -> bool:
    selects = query.get("children") or [query]
    return any(n.get("class") == "STAR" for s in selects for n in walk(s.get("select_list")))


def _named(columns: Relation, name: str) -> Origin | None:
    found = [origin for column, origin in columns if column == name]
    return _either(found) if found else None


def _untracked(node: Node, known: Mapping[str, Relation]) -> Origin:
    names = (n["table_name"].lower() for n in walk(node) if n.get("type") == "BASE_TABLE")
    read = (origin.tables for name in names for _, origin in known.get(name, ()))
    return Origin(tables=frozenset().union(*read))


def _expression(node: Node, scope: _Scope) -> Origin:
    name = function_name(node)
    match node["class"]:
        case "COLUMN_REF":
            return scope.find(node["column_names"])
        case "CONSTANT":
            return Origin()
        case "SUBQUERY" if node["subquery_type"] == "SCALAR":
            inner = node["subquery"]["node"]
            columns = _query(inner, scope.known, scope)
            return columns[0][1] if len(columns) == 1 else _untracked(inner, scope.known)
        case "SUBQUERY":
            return _untracked(node, scope.known)
    if name in _PICKING and arguments(node):
        return _expression(arguments(node)[0], scope)
    if name in ("*", "/"):
        factors = [(part, _expression(part, scope), divides) for part, divides in _factors(node)]
        above, below = ([_term(n, o) for n, o, d in factors if d == side] for side in (False, True))
        return _made_of([origin for _, origin, _ in factors], kind_of_product(above, below))

    parts = {id(part): _expression(part, scope) for part in _operands(node)}
    kind = _kind(node, [_term(part, parts[id(part)]) for part in _outcomes(node)])
    reads_rows = name in _COUNTING or node["class"] == "WINDOW" or kind is Kind.COUNT
    return _made_of([*parts.values(), *[scope.untracked] * reads_rows], kind)


def _kind(node: Node, terms: list[Term]) -> Kind:
    name = function_name(node)
    if name in _COUNTING or name in _RATIOS:
        return Kind.COUNT if name in _COUNTING else Kind.RATIO
    if node["class"] == "CASE" and set(terms) == {0, 1}:
        return Kind.COUNT  # once summed
    if name in ("avg", "mean") and terms == [Kind.COUNT]:
        return Kind.RATIO if arguments(node)[0]["class"] == "CASE" else Kind.UNKNOWN
    if name in _KIND_OF_FIRST or node["class"] == "CAST":
        return kind_of_term(terms[0]) if terms else Kind.UNKNOWN
    if name in _KIND_OF_ALL or node["type"] in ("CASE_EXPR", "OPERATOR_COALESCE"):
        return kind_of_sum(terms)
    return Kind.UNKNOWN


def _term(node: Node, origin: Origin) -> Term:
    while node["class"] == "CAST":
        node = node["child"]
    literal = node.get("literal", {})
    is_number = literal.get("kind") in ("INTEGER", "NUMERIC")
    return term_of(Decimal(literal["text"])) if is_number else origin.kind


def _factors(node: Node, divides: bool = False) -> Iterator[tuple[Node, bool]]:
    if function_name(node) in ("*", "/") and len(arguments(node)) == 2:
        left, right = arguments(node)
        yield from _factors(left, divides)
        yield from _factors(right, divides ^ (function_name(node) == "/"))
    else:
        yield node, divides


def _operands(part: object) -> Iterator[Node]:
    """The expressions directly inside a node."""
    inside = part.values() if isinstance(part, dict) else part if isinstance(part, list) else ()
    for item in inside:
        if isinstance(item, dict) and "class" in item:
            yield item
        else:
            yield from _operands(item)


def _outcomes(node: Node) -> list[Node]:
    """The operands whose values can reach the result, unlike a CASE's conditions."""
    if node["class"] == "CASE":
        return [*(check["then_expr"] for check in node["case_checks"]), node["else_expr"]]
    if node["class"] == "CAST":
        return [node["child"]]
    return arguments(node) or node.get("children", [])


def _made_of(parts: Sequence[Origin], kind: Kind) -> Origin:
    units = {part.unit for part in parts if part.kind is kind}
    has_unit = kind in (Kind.MONEY, Kind.QUANTITY) and len(units) == 1
    return Origin(
        kind,
        units.pop() if has_unit else None,
        frozenset().union(*(part.tables for part in parts)),
        frozenset().union(*(part.columns for part in parts)),
    )


def _either(alternatives: Iterable[Origin]) -> Origin:
    parts = list(alternatives)
    merged = _made_of(parts, kind_of_sum(part.kind for part in parts))
    return replace(merged, stored=all(part.stored for part in parts))
