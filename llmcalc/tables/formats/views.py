"""Tables that are queried in their files, and not copied."""

from dataclasses import dataclass, field

from llmcalc.tables.layout.grid import Grid
from llmcalc.tables.sources.batch import Member

COPIED_CELLS = 10_000_000  # a Parquet table with more is queried in place


@dataclass
class View(Grid):
    """Rows that stay in their files."""

    rows: int = 0
    members: list[Member] = field(default_factory=list)


def selecting(cells: list[str], scan: str) -> str:
    items = ", ".join(f"{cell} AS c{place}" for place, cell in enumerate(cells))
    return f"(SELECT {items} FROM {scan})"


def widened(column: str, kind: str) -> str:
    """SQL for a column in a roomier type, chosen without a look at its values."""
    if kind == "FLOAT":  # by way of text, or 0.1 would become 0.10000000149
        return f"{column}::VARCHAR::DOUBLE"
    is_narrow = kind.removeprefix("U") in ("TINYINT", "SMALLINT", "INTEGER")
    return f"{column}::BIGINT" if is_narrow else column
