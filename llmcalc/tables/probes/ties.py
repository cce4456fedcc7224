"""A LIMIT that keeps some of the rows that rank equally, and drops the others."""

from collections.abc import Iterator

from llmcalc.core.doubts import Doubt
from llmcalc.tables.probes.expressions import constant, modifier
from llmcalc.tables.probes.scope import Select
from llmcalc.tables.probes.subject import Subject, replaced
from llmcalc.tables.sql.syntax import Node, column_name

_ROWS_AROUND = 20  # tied rows that look alike are no matter, so look a little further


def cut_ties(subject: Subject) -> Iterator[Doubt]:
    for select in subject.selects:
        if "modifiers" not in select.node:
            continue
        order, limit = modifier(select.node, "ORDER"), modifier(select.node, "LIMIT")
        count = int(constant(limit["limit"], "INTEGER") or 0) if limit else 0
        if not order or not limit or not count or limit["limit_type"] != "ROW_COUNT":
            continue
        if any(key["expression"]["class"] == "STAR" for key in order["orders"]):
            continue
        if select is subject.root and subject.result.row_count < count:
            continue
        if select.is_correlated:
            is_cut = _depends_on_chance(subject, select, order)
        else:
            end = count + int(constant(limit["offset"], "INTEGER") or 0)
            is_cut = _is_tied_at(subject, select, order, end)
        if is_cut:
            yield subject.doubt(
                "limit_cuts_tie",
                f"LIMIT {count} cuts through a tie: a row that was left out ranks the same as the"
                " last one kept.",
                f"To keep all the tied rows, use QUALIFY rank() OVER (ORDER BY ...) <= {count} in"
                " place of LIMIT.",
            )


def _is_tied_at(subject: Subject, select: Select, order: Node, end: int) -> bool:
    names = [name for name, _ in select.outputs]
    places: list[int] = []
    added: list[Node] = []
    for key in (key["expression"] for key in order["orders"]):
        name = column_name(key) if len(key.get("column_names", ())) == 1 or select.branches else ""
        if place := constant(key, "INTEGER"):
            places.append(int(place) - 1)
        elif select.branches:
            places += [names.index(name)] if name in names else range(len(names))
        else:
            named = (item for output, item in select.outputs if name and output == name and item)
            added.append({**select.expanded(next(named, key)), "alias": f"_key{len(added)}"})
    node = {**select.node, "cte_map": {"map": []}}
    node["modifiers"] = [m for m in node["modifiers"] if m["type"] != "LIMIT_MODIFIER"]
    if added:
        node["select_list"] = [*node["select_list"], *added]
    window = f"LIMIT {_ROWS_AROUND} OFFSET {end - 1}"
    rows = subject.fetch(f"SELECT * FROM ({subject.query_sql(node)}) {window}", select)
    places += range(-len(added), 0)
    tied = [row for row in rows if all(row[place] == rows[0][place] for place in places)]
    return any(row != tied[0] for row in tied)


def _depends_on_chance(subject: Subject, select: Select, order: Node) -> bool:
    """Whether the whole result changes with the way that ties are broken."""
    items = [{**item, "alias": ""} for _, item in select.outputs if item and "literal" not in item]
    outcomes = []
    for direction in ("ASCENDING", "DESCENDING"):
        more = [{**order["orders"][0], "type": direction, "expression": item} for item in items]
        with replaced(order, {**order, "orders": [*order["orders"], *more]}):
            outcomes.append(subject.fingerprint())
    return outcomes[0] != outcomes[1]
