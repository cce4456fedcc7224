"""A recursive query rounds every step to the types of its first row, so those are widened."""

from collections.abc import Callable

from llmcalc.tables.connection import Connection
from llmcalc.tables.model import TableError
from llmcalc.tables.sql.decimals import pad_columns, places_of, zero
from llmcalc.tables.sql.editing import columns_of, copied, selecting
from llmcalc.tables.sql.syntax import Node, walk


def widen_seeds(db: Connection, tree: Node, correct: Callable[[Node], None]) -> None:
    """`correct` makes the changes to a query that the whole tree will get."""
    ctes = [cte for node in walk(tree) if "cte_map" in node for cte in node["cte_map"]["map"]]
    for place, cte in enumerate(ctes):
        if cte["value"]["query_node"]["type"] == "RECURSIVE_CTE_NODE":
            _widen(db, cte, ctes[:place], correct)


def _widen(db: Connection, cte: Node, earlier: list[Node], correct: Callable[[Node], None]) -> None:
    query = cte["value"]["query_node"]
    seeded = cte | {"value": cte["value"] | {"query_node": query["left"]}}

    def columns(side: str, ctes: list[Node]) -> list[tuple[str, int]]:
        alone = copied(selecting(db, "*", query[side], ctes))
        correct(alone)
        return [(name, places_of(kind)) for name, kind in columns_of(db, alone)]

    turns = 0
    while True:
        seed, step = columns("left", earlier), columns("right", [*earlier, seeded])
        zeros = [
            (name, zero(needed) if 0 <= places < needed else "")
            for (name, places), (_, needed) in zip(seed, step, strict=False)
        ]
        if not any(padding for _, padding in zeros):
            if step or not turns:
                return
        elif turns < len(seed):  # one column's places can pass to another at each turn
            pad_columns(db, query["left"], zeros)
            turns += 1
            continue
        raise TableError(
            f"each step of {cte['key']} adds decimal places, which would be rounded away. Round"
            " in the step, as in round(x * 1.05, 2), or start from a DOUBLE, as in 1000::DOUBLE,"
            " for an approximate result"
        )
