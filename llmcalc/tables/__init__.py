"""Exact, read-only SQL over the files that people have.

`Database` is the way in. It hands the work to a process that can be killed, and only that
process imports DuckDB.
"""

from llmcalc.tables.cells import Cell, cell_number, cell_text
from llmcalc.tables.database import Database
from llmcalc.tables.model import ColumnInfo, Loaded, QueryResult, Remark, TableError, TableInfo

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
