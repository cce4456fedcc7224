"""Exact, read-only SQL over the files that people have.

`Database` is the way in. It hands the work to a process that can be killed, and only that
process imports DuckDB.
"""

from typing import TYPE_CHECKING

from llmcalc.tables.cells import Cell, cell_number, cell_text
from llmcalc.tables.model import ColumnInfo, Loaded, QueryResult, Remark, TableError, TableInfo

if TYPE_CHECKING:
    from llmcalc.tables.database import Database
else:

    def __getattr__(name: str) -> object:
        """The worker has no use for `Database`, which is slow to import."""
        if name != "Database":
            raise AttributeError(f"module 'llmcalc.tables' has no attribute '{name}'")
        from llmcalc.tables.database import Database

        return Database


__all__ = [
    "Cell",
    "ColumnInfo",
    "Database",
    "Loaded",
    "QueryResult",
    "Remark",
    "TableError",
    "TableInfo",
    "cell_number",
    "cell_text",
]
