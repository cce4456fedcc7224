"""`format` and `printf` take a decimal as a float, which would print 2.675 as 2.67."""

import re
from collections.abc import Iterator

from llmcalc.tables.connection import Connection
from llmcalc.tables.model import TableError
from llmcalc.tables.sql.editing import alike, expression, try_rewrite
from llmcalc.tables.sql.macros import define_macros
from llmcalc.tables.sql.syntax import Node, arguments, function_name, walk

_FIELDS = {
    "format": re.compile(r"\{\{|\{(?P<place>\d*)(?P<spec>[^{}]*)\}"),
    "printf": re.compile(r"%%|%(?:(?P<place>\d+)\$)?(?P<spec>[^a-zA-Z]*[hlL]*[a-zA-Z])"),
}
_FIXED = re.compile(r"(?:\.(\d+))?[lL]?[fF]$")
_SIGNIFICANT = re.compile(r"(?:[eEgG]|\.\d+)$")


def round_for_formats(db: Connection, tree: Node) -> None:
    for nodes in alike(n for n in walk(tree) if function_name(n) in _FIELDS and arguments(n)[1:]):
        define_macros(db)
        try_rewrite(db, tree, nodes, _with_rounded_values)


def _with_rounded_values(db: Connection, node: Node) -> Node:
    """Each field gets a value of its own, since two may show one value to different places."""
    name, (template, *values) = function_name(node), arguments(node)
    text = template.get("literal", {}).get("text")
    if not isinstance(text, str):
        raise TableError(f"the first argument of {name} must be text in quotes")
    fields = list(_fields(name, text))
    if any(not 0 <= place < len(values) for place, _ in fields):
        return node  # DuckDB explains

    def unnumbered(field: re.Match[str]) -> str:
        if field["spec"] is None:
            return field[0]
        return f"%{field['spec']}" if name == "printf" else f"{{{field['spec']}}}"

    template["literal"]["text"] = _FIELDS[name].sub(unnumbered, text)
    shown = [expression(db, _rounding(spec), x=values[place]) for place, spec in fields]
    return node | {"arguments": [{"name": "", "expression": part} for part in (template, *shown)]}


def _fields(name: str, text: str) -> Iterator[tuple[int, str]]:
    fields = (field for field in _FIELDS[name].finditer(text) if field["spec"] is not None)
    for place, field in enumerate(fields):
        yield int(field["place"]) - (name == "printf") if field["place"] else place, field["spec"]


def _rounding(spec: str) -> str:
    if fixed := _FIXED.search(spec):
        places = int(fixed[1] or 6)
        return f"_printable(round(x, {places}) * 1.0, {places})"
    if _SIGNIFICANT.search(spec):  # the next float up, so that a tie rounds away from zero
        return "nextafter((_printable(x, NULL) * 1)::DOUBLE, 2 * x::DOUBLE)"
    return "_printable(x, NULL)"
