"""The worker's side of a query on a server: tables that it holds for the length of that query."""

from llmcalc.tables.connection import Connection
from llmcalc.tables.names import identifier, literal
from llmcalc.tables.remote.copies import Copy


def create_copy(db: Connection, copy: Copy) -> None:
    cells = ", ".join(
        f"cells[{place}]::{column.type} AS {identifier(column.name)}"
        for place, column in enumerate(copy.table.columns, 1)
    )
    longest = max(copy.path.stat().st_size, 1 << 20)
    db.execute(
        f"CREATE OR REPLACE TEMP TABLE {identifier(copy.table.name)} AS SELECT {cells}"
        f" FROM read_json({literal(copy.path)}, format = 'newline_delimited',"
        f" columns = {{cells: 'VARCHAR[]'}}, maximum_object_size = {min(longest, 1 << 26)})"
    )
