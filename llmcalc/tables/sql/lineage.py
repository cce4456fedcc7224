"""Reads from a query's tree what its results are made of: data, or numbers typed in it."""

import re
from collections.abc import Mapping, Sequence
from decimal import Decimal

from llmcalc.tables.model import ColumnInfo, Origin, QueryLineage, TableInfo
from llmcalc.tables.sql.origins import Relation, origins
from llmcalc.tables.sql.syntax import (
    Node,
    arguments,
    column_name,
    function_name,
    walk,
)

# After their first argument these take positions, widths and formats, which are not quantities.
_SHAPING = {
    *("round", "round_even", "trunc", "strftime", "strptime", "try_strptime", "lag", "lead"),
    *("substr", "substring", "left", "right", "split_part", "regexp_extract"),
}
_ROUNDING = {"decimal_division", "decimal_average"}
_ESTIMATING = {"approx_count_distinct", "approx_quantile", "reservoir_quantile"}
_TESTS = ("where_clause", "having", "qualify", "condition", "when_expr", "filter")
_FIGURE = re.compile(r"(\d{4}-\d\d-\d\d)(?:[ T][\d:.]+)?|(?:\d[\d,_]*\.?\d*|\.\d+)(?:e[-+]?\d+)?")


def trace(
    tree: Node,
    outputs: Sequence[str],
    tables: Mapping[str, TableInfo],
    results: Mapping[str, Relation],
) -> QueryLineage:
    nodes = list(walk(tree))
    read = {node["table_name"].lower() for node in nodes if node.get("type") == "BASE_TABLE"}
    stored = {column.name for name in read & tables.keys() for column in tables[name].columns}
    named = {column_name(node) for node in nodes} | {name.lower() for name in outputs}
    named |= {name.lower() for node in nodes for name in node.get("using_columns", ())}
    if any(node.get("class") == "STAR" and node["columns"] for node in nodes):
        named |= stored
    limits = [
        int(node["limit"]["literal"]["text"])
        for node in nodes
        if node.get("type") == "LIMIT_MODIFIER" and _is_integer(node["limit"])
    ]
    known = {name: _relation(tables[name]) for name in read & tables.keys()}
    typed = (node["literal"] for node in nodes if node.get("class") == "CONSTANT")
    return QueryLineage(
        _literals(tree),
        tuple(dict.fromkeys(text["text"] for text in typed if text.get("kind") == "STRING")),
        tuple(origins(tree, outputs, {**results, **known})),
        tuple(limits),
        frozenset(known),
        frozenset(read & results.keys()),
        frozenset(named),
    )


def _relation(table: TableInfo) -> Relation:
    def origin(column: ColumnInfo) -> Origin:
        read = frozenset([f"{table.name}.{column.name}"])
        return Origin(column.kind, column.unit, frozenset([table.name]), read, stored=True)

    return [(column.name, origin(column)) for column in table.columns]


def inexact(
    tree: Node, outputs: Sequence[str], types: Sequence[str], floats: Sequence[Node]
) -> set[int]:
    """Columns whose type says that they are exact, though estimates or `floats` went into them."""

    def affected(functions: set[str], sources: Sequence[Node] = ()) -> set[int]:
        names: set[str] = set()
        ids = set(map(id, sources))

        def is_affected(expression: Node) -> bool:
            tests = {id(n) for test in _parts(expression, _TESTS) for n in walk(test)}
            flowing = (node for node in walk(expression) if id(node) not in tests)
            return any(
                function_name(node) in functions or id(node) in ids or column_name(node) in names
                for node in flowing
            )

        aliased = [node for node in walk(tree) if "class" in node and node["alias"]]
        while found := {n["alias"].lower() for n in aliased if is_affected(n)} - names:
            names |= found
        items = _select_items(tree, outputs)
        return {place for place, item in enumerate(items) if is_affected(item)}

    decimals = {p for p in affected(_ROUNDING, floats) if types[p].startswith("DECIMAL")}
    return decimals | affected(_ESTIMATING)


def _select_items(tree: Node, outputs: Sequence[str]) -> list[Node]:
    """The expression behind each output column, as far as that can be told."""
    query = tree["statements"][0]["node"]
    items: list[Node] = query.get("select_list", [])
    if not items:
        return [query] * len(outputs)
    if len(items) == len(outputs) and not any(n.get("class") == "STAR" for n in items):
        return items
    return [{"class": "COLUMN_REF", "column_names": [name]} for name in outputs]


def _literals(tree: Node) -> tuple[str, ...]:
    skipped = {id(node) for part in _not_quantities(tree) for node in walk(part)}
    tests = {id(node) for part in _parts(tree, _TESTS) for node in walk(part)}
    found: list[str] = []
    for node in walk(tree):
        if node.get("class") != "CONSTANT" or id(node) in skipped:
            continue
        text = str(node["literal"].get("text", "")).strip().lower().lstrip("+-")
        # 'Route 66' in a test is only a label, but elsewhere its 66 can reach the result.
        if id(node) not in tests or _FIGURE.fullmatch(text):
            found += [match[1] or _plain(match[0]) for match in _FIGURE.finditer(text)]
    return tuple(dict.fromkeys(found))


def _not_quantities(tree: Node) -> list[Node]:
    parts = _parts(tree, ("limit", "offset", "type_expr"))
    for node in walk(tree):
        positions = [*node.get("group_expressions", ()), *_orderings(node)]
        parts += filter(_is_integer, positions)
        if function_name(node) in _SHAPING:
            parts += [part for part in arguments(node)[1:2] if part["class"] == "CONSTANT"]
            if function_name(node) not in ("lag", "lead"):  # whose third is a default value
                parts += [part for part in arguments(node)[2:] if part["class"] == "CONSTANT"]
        elif function_name(node) == "count":
            parts += filter(_is_integer, arguments(node))
    return parts


def _orderings(node: Node) -> list[Node]:
    return [order["expression"] for order in node.get("orders", ())]


def _parts(tree: Node, keys: Sequence[str]) -> list[Node]:
    return [node[key] for node in walk(tree) for key in keys if node.get(key)]


def _is_integer(node: Node | None) -> bool:
    return node is not None and node.get("literal", {}).get("kind") == "INTEGER"


def _plain(digits: str) -> str:
    digits = re.sub("[,_]", "", digits)
    if re.search(r"e[-+]?\d{4}", digits):  # too long to write out
        return digits
    text = format(Decimal(digits), "f")
    return text.rstrip("0").rstrip(".") if "." in text else text
