"""Makes the SQL that a server is sent: checked, exact, and with its tables named in full."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal

import sqlglot
from sqlglot import exp
from sqlglot.errors import ErrorLevel

from llmcalc.tables.cells import Cell
from llmcalc.tables.model import TableError
from llmcalc.tables.remote import rewrites, syntax
from llmcalc.tables.remote.driver import Dialect, ServerColumn, ServerTable
from llmcalc.tables.remote.inexact import InexactValues


@dataclass(frozen=True)
class ServerSql:
    sql: str
    headings: list[str]  # for the columns that the server has no name for


def server_sql(
    tree: exp.Expr,
    tables: Sequence[tuple[exp.Table, ServerTable]],
    dialect: Dialect,
    values: Mapping[str, Cell],
    inexact: InexactValues,
) -> ServerSql:
    """`tree` is changed. `tables` has what each of its tables stands for."""
    columns = [column for _, table in tables for column in table.columns]
    selects = tree.selects if isinstance(tree, exp.Query) and not tree.is_star else []
    headings = [
        item.sql(dialect.name, normalize_functions="lower", comments=False) for item in selects
    ]
    for slot in list(tree.find_all(exp.Placeholder)):
        if slot.name not in values:
            raise TableError(f"${slot.name} has no value; only a chat or a sheet has variables")
        slot.replace(_constant(values[slot.name]))
    syntax.respell(tree, [column.name for column in columns])
    _place_tables(tree, tables, dialect)  # first, since the rewrites make copies of their operands
    rewrites.translate_calls(tree, dialect)
    types = {column.name.lower(): column.type for column in columns}
    rewrites.type_dates(tree, types)
    rewrites.keep_digits(tree, dialect, inexact, types)
    sql = syntax.written(tree, dialect.name)
    _check(sql, [table for _, table in tables], dialect)
    return ServerSql(sql, headings)


def whole_table(table: ServerTable, dialect: Dialect) -> str:
    return syntax.written(_all_of(table, _full_name(table), dialect), dialect.name)


def in_duckdb(tree: exp.Expr, dialect: str, name_of: Callable[[exp.Table], str | None]) -> str:
    """The query as the local engine would put it, on the tables that `name_of` gives."""
    tree = tree.copy()
    for node in syntax.tables_in(tree):
        if name := name_of(node):
            _rename(tree, node, exp.table_(name, quoted=True))
    sql = tree.sql(dialect, comments=False, unsupported_level=ErrorLevel.IGNORE)
    if dialect == "duckdb":
        return sql
    return sqlglot.transpile(sql, dialect, "duckdb", unsupported_level=ErrorLevel.IGNORE)[0]


def _check(sql: str, tables: Sequence[ServerTable], dialect: Dialect) -> None:
    """What counts is the very text that is sent, so it is that which is parsed and checked."""
    tree = syntax.parse(sql, dialect.name)
    syntax.check_reads_only(tree)
    syntax.check_calls(tree, dialect)
    syntax.check_qualified_columns(tree)
    listed = {table.path for table in tables}
    for node in syntax.tables_in(tree):
        if tuple(part.name for part in node.parts) not in listed:
            raise TableError(f"there is no table {node.name}")


def _place_tables(
    tree: exp.Expr, tables: Sequence[tuple[exp.Table, ServerTable]], dialect: Dialect
) -> None:
    named = {word.name for word in tree.find_all(exp.Identifier)}
    has_star = any(s.is_star for s in tree.find_all(exp.Select))
    for node, table in tables:
        _rename(tree, node, _full_name(table))
        is_renamed = bool(node.alias_column_names)
        if any(c.reading and (has_star or is_renamed or c.name in named) for c in table.columns):
            inner = node.copy()
            outer = {key: inner.args.pop(key, None) for key in ("alias", "joins")}
            node.replace(exp.Subquery(this=_all_of(table, inner, dialect), **outer))
    for number, query in enumerate(tree.find_all(exp.Subquery)):
        is_source = isinstance(query.parent, exp.From | exp.Join) and query.arg_key == "this"
        if is_source and not query.alias and isinstance(query.this, exp.Query):
            query.set("alias", exp.TableAlias(this=exp.to_identifier(f"_inner{number}")))


def _rename(tree: exp.Expr, node: exp.Table, name: exp.Table) -> None:
    """Columns can still be qualified as they were."""
    if not node.alias:
        node.set("alias", exp.TableAlias(this=node.this.copy()))
    for part in ("this", "db", "catalog"):
        node.set(part, name.args.get(part))
    for column in tree.find_all(exp.Column):
        if column.db and column.table == node.alias:
            column.set("db", None)
            column.set("catalog", None)


def _full_name(table: ServerTable) -> exp.Table:
    catalog, schema, name = table.path
    return exp.table_(name, schema, catalog, quoted=True)


def _all_of(table: ServerTable, source: exp.Expr, dialect: Dialect) -> exp.Select:
    def item(column: ServerColumn) -> exp.Expr:
        stored = exp.column(column.name, quoted=True)
        if not column.reading:
            return stored
        read = syntax.filled(column.reading, dialect.name, stored)
        return exp.Alias(this=read, alias=stored.this.copy())

    return exp.select(*map(item, table.columns)).from_(source)


def _constant(value: Cell) -> exp.Expr:
    match value:
        case None | bool():
            return exp.convert(value)
        case int() | Decimal():
            return exp.Paren(this=exp.Literal.number(format(Decimal(value), "f")))
        case float():
            return exp.cast(exp.Literal.string(repr(value)), "double")
        case date():
            kind = "timestamp" if isinstance(value, datetime) else "date"
            return exp.cast(exp.Literal.string(str(value)), kind)
    return exp.Literal.string(value)
