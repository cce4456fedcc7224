"""Warns of comparisons with a quoted value that run, but miss rows that their writer meant."""

import re
from collections.abc import Iterable, Iterator

from llmcalc.tables.model import Remark, TableInfo
from llmcalc.tables.sql.syntax import Node, cast_type, column_name, walk

_UP_TO_MIDNIGHT = {"COMPARE_EQUAL", "COMPARE_LESSTHANOREQUALTO", "COMPARE_BETWEEN"}


def comparison_warnings(tree: Node, tables: Iterable[TableInfo]) -> Iterator[Remark]:
    return (warning for warning, _ in faulty_comparisons(tree, tables))


def faulty_comparisons(tree: Node, tables: Iterable[TableInfo]) -> Iterator[tuple[Remark, str]]:
    """Each warning, with the day that is cut off at midnight, if that is the fault."""
    types = {column.name: column.type for table in tables for column in table.columns}
    for node in walk(tree):
        if node.get("class") == "COMPARISON":
            name, values = column_name(node["left"]), [node["right"]]
        elif node.get("class") == "BETWEEN":
            name, values = column_name(node["input"]), [node["lower"], node["upper"]]
        else:
            continue
        kind, texts = types.get(name, ""), list(map(_quoted, values))
        is_day = re.fullmatch(r"\d{4}-\d\d-\d\d", texts[-1])
        if kind == "TIMESTAMP" and is_day and node["type"] in _UP_TO_MIDNIGHT:
            text = f"has times, so this misses the last day after 00:00; compare {name}::DATE"
            yield Remark(text, column=name, warning=True), texts[-1]
        if any(_is_rounded(text, kind) for text in texts):
            text = "a number in quotes was rounded to this column's places; leave out the quotes"
            yield Remark(text, column=name, warning=True), ""


def _quoted(node: Node) -> str:
    """The text of a string or of a DATE literal."""
    if cast_type(node) == "DATE":
        node = node["child"]
    constant = node.get("literal", {})
    return str(constant["text"]) if constant.get("kind") == "STRING" else ""


def _is_rounded(text: str, kind: str) -> bool:
    exact = re.fullmatch(r"BIGINT|DECIMAL\(\d+,(\d+)\)", kind)
    return bool(exact and len(text.partition(".")[2].rstrip("0")) > int(exact[1] or 0))
