"""Runs one query, read-only, and explains its failures."""

import contextlib
import difflib
import json
import re
from collections.abc import Iterator, Mapping, Set
from dataclasses import replace
from functools import partial

import duckdb

from llmcalc.tables.bindings import Bindings
from llmcalc.tables.connection import Connection, column_types, is_float, one_row
from llmcalc.tables.model import QueryLineage, QueryResult, Remark, TableError, TableInfo, shorten
from llmcalc.tables.names import identifier, unused
from llmcalc.tables.probes.comparisons import comparison_warnings
from llmcalc.tables.query.lineage import trace
from llmcalc.tables.query.model import Query, Relation
from llmcalc.tables.query.reading import in_words
from llmcalc.tables.sql.defined_names import bind_definitions
from llmcalc.tables.sql.durations import allow_duration_sums
from llmcalc.tables.sql.macros import TOO_LONG_TO_FORMAT
from llmcalc.tables.sql.parameters import with_bindings
from llmcalc.tables.sql.resolving import resolve
from llmcalc.tables.sql.results import RESULT as RESULT
from llmcalc.tables.sql.results import store
from llmcalc.tables.sql.syntax import Node, parse_query, unparse
from llmcalc.tables.sql_words import unwrapped

_LISTED_NAMES = 40


@contextlib.contextmanager
def run(
    db: Connection,
    sql: str,
    tables: Mapping[str, TableInfo],
    results: Mapping[str, Relation],
    bindings: Bindings | None = None,
) -> Iterator[QueryResult]:
    """Hold the rows in the table `RESULT` for a while. What is yielded has none of them."""
    sql, bindings = unwrapped(sql), bindings or Bindings()
    resolved = partial(resolve, db, tables=tables, results=results)
    try:
        written = parse_query(db, sql)
        tree = with_bindings(db, written, bindings, tables, results)
        bound = bind_definitions(db, tree, bindings.definitions, tables, results)
        allow_duration_sums(db, tree)
        columns = _column_names(db, tree)
        query = resolved(tree)
        lineage = trace(query, columns)
        too_close = store(db, tree, columns, lineage, resolved)
        _refuse_non_numbers(db)
        if bindings.values or bound.used:  # their numbers are the user's, and were not typed
            typed = trace(resolved(written), columns)
            lineage = replace(lineage, literals=typed.literals, texts=typed.texts)
        read = [tables[name] for name in sorted(lineage.tables)]
        warnings = (*too_close, *_warnings(lineage, read), *comparison_warnings(query))
        warnings = tuple(dict.fromkeys((*warnings, *bound.warnings)))
        words = in_words(query, name_tables=len(tables) > 1).text
        result = QueryResult(sql, columns, [], 0, lineage, warnings, tree=json.dumps(tree))
        yield replace(result, reading=words, definitions=bound.used)
    except duckdb.Error as error:
        raise TableError(_explained(error, sql, tables, results.keys())) from None
    finally:
        db.execute(f"DROP TABLE IF EXISTS {RESULT}")


def parse_twin(db: Connection, twin: str) -> Node:
    try:
        return parse_query(db, twin)
    except duckdb.Error:
        raise TableError(
            "what this query reads could not be traced; write it more plainly"
        ) from None


def retraced(
    db: Connection,
    result: QueryResult,
    twin: str,
    tables: Mapping[str, TableInfo],
    bindings: Bindings,
) -> QueryResult:
    """A server's result with the provenance of `twin`, the same query in DuckDB's SQL."""
    written = parse_twin(db, twin)
    typed = trace(resolve(db, written, tables, {}), result.columns)
    tree = with_bindings(db, written, bindings, tables, ())
    bound = bind_definitions(db, tree, bindings.definitions, tables, {})
    query = resolve(db, tree, tables, {})
    lineage = replace(trace(query, result.columns), literals=typed.literals, texts=typed.texts)
    result = replace(result, definitions=bound.used)
    warnings = (*comparison_warnings(query), *bound.warnings)
    words = in_words(query, name_tables=True).text
    return replace(result, lineage=lineage, warnings=warnings, tree=json.dumps(tree), reading=words)


def query_of(
    db: Connection,
    result: QueryResult,
    tables: Mapping[str, TableInfo],
    results: Mapping[str, Relation],
) -> Query:
    """The query that gave `result`, with its $names bound."""
    return resolve(db, json.loads(result.tree), tables, results, result.sql)


def _column_names(db: Connection, tree: Node) -> tuple[str, ...]:
    names: list[str] = []
    for name in db.sql(unparse(db, tree)).columns:
        lower = unused(name.lower(), [taken.lower() for taken in names])
        names.append(name + lower[len(name.lower()) :])
    return tuple(names)


def _refuse_non_numbers(db: Connection) -> None:
    for name, kind in column_types(db, RESULT).items():
        test = f"SELECT bool_or(NOT isfinite({identifier(name)})) FROM {RESULT}"
        if is_float(kind) and one_row(db, test)[0]:
            raise TableError(f"{name} is infinite or undefined in some row")


def _warnings(lineage: QueryLineage, read: list[TableInfo]) -> tuple[Remark, ...]:
    typed = {number.lstrip("-") for number in lineage.literals} - {""}
    return tuple(
        replace(remark, column=f"{table.name}.{remark.column}" if remark.column else table.name)
        for table in read
        for remark in table.remarks
        if remark.warning and (not remark.column or remark.column in lineage.columns)
        if not remark.settled_by or remark.settled_by not in lineage.columns
        if remark.settled_by_number.lstrip("-") not in typed
    )


def _explained(
    error: duckdb.Error, sql: str, tables: Mapping[str, TableInfo], results: Set[str]
) -> str:
    """DuckDB's message without the SQL that we wrapped around the query, and what to try."""
    message = re.split(r"\n+LINE \d+:|\n\s*Candidate functions", str(error))[0].strip()
    words = set(re.findall(r"\w+", sql.lower()))
    used = [table for table in tables.values() if table.name in words] or list(tables.values())
    if "Division by zero" in message:
        return "division by zero. To get NULL for such rows, divide by nullif(divisor, 0)"
    if TOO_LONG_TO_FORMAT in message:
        return TOO_LONG_TO_FORMAT
    if missing := re.search(r'Table with name "?(.+?)"? does not exist', message):
        known = ", ".join(_nearest(missing[1], list(tables))) or "none, as no file is loaded"
        return f"there is no table {missing[1]}. Tables: {known}"
    if missing := re.search(r'[Cc]olumn (?:named )?"(.+?)"(?: not found|\s*$|\n)', message):
        names = list(dict.fromkeys(column.name for table in used for column in table.columns))
        if missing[1].lower() not in names and not words & results:
            nearest = ", ".join(_nearest(missing[1], names))
            return f"there is no column {missing[1]}. Columns, nearest first: {nearest}"
    if loose := re.search(r'column "?(.+?)"? must appear in the GROUP BY', message):
        return _ungrouped(loose[1], sql)
    message = shorten(message, 600)
    if isinstance(error, duckdb.OutOfRangeException) and "verflow" in message:
        return f"{message} Exact results hold 38 digits; a cast to DOUBLE gives an approximate one"
    if "VARCHAR" in message or isinstance(error, duckdb.ConversionException):
        reasons = [
            remark.worded(quoting=False)
            for table in used
            for remark in table.remarks
            if remark.column in words
        ]
        return "\n".join([message, *reasons])
    return message


def _ungrouped(column: str, sql: str) -> str:
    """DuckDB suggests ANY_VALUE, which runs and gives an arbitrary row's value."""
    cause = f"{column} is neither in GROUP BY nor inside an aggregate"
    name = re.escape(column)
    if not re.search(rf"\({name}\).*\bORDER BY {name}\b.*\bLIMIT\b", sql, re.I | re.S):
        return f"{cause}. Add GROUP BY {column}"
    return (
        f"{cause}. To aggregate only the top rows, put ORDER BY and LIMIT in a subquery: "
        "SELECT sum(x) FROM (SELECT x FROM t ORDER BY x DESC LIMIT n)"
    )


def _nearest(wanted: str, names: list[str]) -> list[str]:
    return difflib.get_close_matches(wanted.lower(), names, _LISTED_NAMES, cutoff=0)
