"""The worker's side of a query on a server: tables that it holds for the length of that query."""

import json
from collections.abc import Mapping
from dataclasses import replace

import duckdb

from llmcalc.tables.bindings import Bindings
from llmcalc.tables.connection import Connection
from llmcalc.tables.model import QueryResult, TableError, TableInfo
from llmcalc.tables.names import identifier, literal
from llmcalc.tables.probes.comparisons import comparison_warnings
from llmcalc.tables.remote.copies import Copy
from llmcalc.tables.sql.lineage import trace
from llmcalc.tables.sql.parameters import with_bindings
from llmcalc.tables.sql.syntax import parse_query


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


def retraced(
    db: Connection,
    result: QueryResult,
    twin: str,
    tables: Mapping[str, TableInfo],
    bindings: Bindings,
) -> QueryResult:
    """A server's result with the provenance of `twin`, the same query in DuckDB's SQL."""
    try:
        written = parse_query(db, twin)
    except duckdb.Error:
        raise TableError(
            "what this query reads could not be traced; write it more plainly"
        ) from None
    lineage = trace(written, result.columns, tables, {})
    tree = with_bindings(db, written, bindings, tables, ())
    limits = trace(tree, result.columns, tables, {}).limits
    warnings = tuple(comparison_warnings(tree, [tables[name] for name in lineage.tables]))
    lineage = replace(lineage, limits=limits)
    return replace(result, lineage=lineage, warnings=warnings, tree=json.dumps(tree))
