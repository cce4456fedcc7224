"""Writes a definition out as SQL over one table's columns."""

import hashlib
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import lru_cache

import duckdb

from llmcalc.core.definitions import (
    FISCAL_FUNCTIONS,
    TABLE_MARK,
    DefinedName,
    Definition,
    DefinitionKind,
    Definitions,
    fiscal_sql,
)
from llmcalc.tables.connection import Connection
from llmcalc.tables.model import TableError, TableInfo, counted, shorten
from llmcalc.tables.names import identifier, literal
from llmcalc.tables.query.reading import in_words
from llmcalc.tables.sql.resolving import resolve
from llmcalc.tables.sql.syntax import Node, column_name, function_name, parse, parse_query, walk

Edit = tuple[int, int, str]  # the bytes from a start to an end, and the text to put there

_MAX_CHARACTERS = 200_000  # of a definition with those inside it written out
_MAX_DEPTH = 30
_CLOCK_WORDS = {"current_date", "current_timestamp", "current_time", "localtimestamp"}
_NOT_ALLOWED = {"SUBQUERY": "a query", "PARAMETER": "a $name", "STAR": "a *", "LAMBDA": "a lambda"}
_PREFIX = 3  # letters of a pattern that are looked up


class MissingColumn(TableError):
    def __init__(self, definition: str, column: str) -> None:
        super().__init__(f"{definition} needs a column called {column}")
        self.column = column

    def __reduce__(self) -> tuple[type[TableError], tuple[str]]:
        return TableError, (str(self),)  # the parent must not import this module, and DuckDB


@dataclass(frozen=True)
class Expansion:
    sql: str
    columns: frozenset[str]


@dataclass(frozen=True)
class Expander:
    db: Connection
    definitions: Definitions
    for_server: bool = False  # in SQL that needs none of our macros

    def __post_init__(self) -> None:
        if self.definitions.fiscal_year_start and not self.for_server:
            for function in FISCAL_FUNCTIONS:
                body = "_day".join(self._around_day(function))
                self.db.execute(f"CREATE OR REPLACE TEMP MACRO {function}(_day) AS {body}")

    def expand(
        self, name: str, columns: Collection[str], qualifier: str = "", within: tuple[str, ...] = ()
    ) -> Expansion:
        """Raises MissingColumn unless `columns` has all that it reads."""
        if name in within:
            circle = " uses ".join([*within[within.index(name) :], name])
            raise TableError(f"a definition cannot rest on itself: {circle}")
        definition = self.definitions.named[name]
        edits, read = [], set[str]()
        for start, end, word in references(self.db, definition):
            if word in columns:
                inner = Expansion(qualifier + identifier(word), frozenset([word]))
            elif word in self.definitions.named:
                inner = self.expand(word, columns, qualifier, (*within, name))
            else:
                raise MissingColumn((*within, name)[0], word)
            edits.append((start, end, inner.sql))
            read |= inner.columns
        sql = edited(definition.sql, edits)
        if len(sql) > _MAX_CHARACTERS or len(within) > _MAX_DEPTH:
            raise TableError(f"{name} is built on too many other definitions")
        if definition.rules_file:
            sql = self._labelled(f"CAST({sql} AS VARCHAR)", definition)
        return Expansion(f"({sql})", frozenset(read))

    def applied(self, name: str, table: TableInfo) -> DefinedName:
        """What the definition is on this table. Raises TableError if it does not apply."""
        types = {column.name.lower(): column.type for column in table.columns}
        made, definition = self.expand(name, types, TABLE_MARK), self.definitions.named[name]
        columns, select = tuple(sorted(made.columns)), f"SELECT {made.sql.replace(TABLE_MARK, '')}"
        if self.for_server:
            select = self.with_fiscal_functions(select)
        blanks = ", ".join(f"NULL::{types[column]} AS {identifier(column)}" for column in columns)
        try:
            [kind] = self.db.sql(f"{select} FROM (SELECT {blanks or 1})").types
        except duckdb.Error as error:
            raise TableError(f"{name} cannot be worked out: {_cause(error)}") from None
        role: DefinitionKind = "condition" if str(kind) == "BOOLEAN" else "column"
        if definition.rules_file:
            role = "category"
        elif resolve(self.db, parse(self.db, select), {}, {}).measures():
            role = "measure"
        plain = str(kind).partition("(")[0]
        return DefinedName(name, role, table.name, plain, columns, definition.labels, sql=made.sql)

    def reading(self, meaning: DefinedName, table: TableInfo) -> str:
        """What the definition means on this table, in words."""
        definition = self.definitions.named[meaning.name]
        if meaning.kind == "category":
            rules = counted(len(definition.rules), "rule")
            return f"The label of the first of {rules} whose pattern is in {definition.sql}"
        value = meaning.sql.replace(TABLE_MARK, "")
        sql = f"SELECT {value} FROM t"
        if meaning.kind == "condition":
            sql = f"SELECT * FROM t WHERE {value}"
        return in_words(resolve(self.db, parse(self.db, sql), {"t": table}, {})).text

    def with_fiscal_functions(self, sql: str) -> str:
        """`sql` with those functions written out."""
        edits: list[Edit] = []
        for node in walk(parse(self.db, sql)):
            if (function := function_name(node)) in FISCAL_FUNCTIONS:
                (start, end), (before, after) = span(node), self._around_day(function)
                edits += [(start, sql.encode().index(b"(", start) + 1, before)]
                edits += [(end - 1, end, after)]
        return edited(sql, edits)

    def _around_day(self, function: str) -> tuple[str, str]:
        return fiscal_sql(function, self.definitions.fiscal_year_start or 1)

    def _labelled(self, text: str, definition: Definition) -> str:
        if definition.fault:
            raise TableError(f"{definition.name} cannot be used: {definition.fault}")
        if not self.for_server:
            return f"{_rules_macro(self.db, definition.rules)}({text})"
        branches = (
            f"WHEN strpos(lower({text}), lower({literal(pattern)})) > 0 THEN {literal(label)}"
            for pattern, label in definition.rules
        )
        return f"CASE {' '.join(branches)} END"


@lru_cache(maxsize=64)
def _rules_macro(db: Connection, rules: tuple[tuple[str, str], ...]) -> str:
    """The name of a function that labels a text. Its time does not grow with the rules.

    It looks up each few letters of the text among the patterns' beginnings, in a hash join.
    """
    patterns, labels = (literal("\n".join(part)) for part in zip(*rules, strict=True))
    name = f"_rules_{hashlib.sha256((patterns + labels).encode()).hexdigest()[:16]}"
    size = min(_PREFIX, *(len(pattern) for pattern, _ in rules))
    db.execute(f"""
        CREATE OR REPLACE TEMP MACRO {name}(_text) AS (
            SELECT arg_min(_label, _place)
            FROM (SELECT lower(_text) AS _cell,
                substr(_cell, unnest(range(1, length(_cell) + 1)), {size}) AS _start)
            JOIN (SELECT unnest(string_split(lower({patterns}), chr(10))) AS _pattern,
                unnest(string_split({labels}, chr(10))) AS _label,
                unnest(range({len(rules)})) AS _place)
            ON _start = left(_pattern, {size})
            WHERE contains(_cell, _pattern))""")
    return name


@lru_cache(maxsize=4096)
def references(db: Connection, definition: Definition) -> list[Edit]:
    """Where it names a column or a definition. Raises TableError unless it is one expression."""
    name, prefix = definition.name, "SELECT "
    try:
        trees = [parse_query(db, f"{prefix}{sql}") for sql in (definition.sql, "1")]
        parse_query(db, f"{prefix}({definition.sql})")
    except (duckdb.Error, TableError) as error:
        raise TableError(
            f"the definition of {name} is not one SQL expression that only reads: {_cause(error)}"
        ) from None
    select, blank = (tree["statements"][0]["node"] for tree in trees)
    item, *others = select["select_list"]
    if others or item["alias"] or any(select[k] != blank[k] for k in ("modifiers", "where_clause")):
        raise TableError(f"the definition of {name} is not one SQL expression, such as total - tax")
    found = []
    for node in walk(item):
        if part := _NOT_ALLOWED.get(node.get("class", "")):
            raise TableError(f"the definition of {name} cannot hold {part}")
        if len(node.get("column_names", ())) > 1:
            raise TableError(f"write {column_name(node)} alone, so that {name} fits any table")
        if column_name(node) and column_name(node) not in _CLOCK_WORDS:
            start, end = span(node)
            found.append((start - len(prefix), end - len(prefix), column_name(node)))
    return found


def is_free_name(db: Connection, name: str) -> bool:
    """Whether a query could use it as it would a column's name."""
    tree = parse(db, f"SELECT {name} FROM t")
    items = [] if tree["error"] else tree["statements"][0]["node"]["select_list"]
    is_taken = name in _CLOCK_WORDS or name == "rowid" or re.fullmatch(r"r\d+", name)
    return [column_name(item) for item in items] == [name] and not is_taken


def span(node: Node) -> tuple[int, int]:
    return node["query_location"], node["query_location"] + node["query_location_length"]


def edited(sql: str, edits: Iterable[Edit]) -> str:
    data = bytearray(sql.encode())
    for start, end, text in sorted(edits, reverse=True):
        data[start:end] = text.encode()
    return data.decode()


def _cause(error: Exception) -> str:
    first = re.sub(r"^\w+ Error: ", "", str(error)).partition("\n")[0]
    return shorten(first, 200)
