"""Finds the defined names in a query, and puts their definitions in their place."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from llmcalc.core.definitions import DefinedName, Definition, Definitions
from llmcalc.tables.connection import Connection
from llmcalc.tables.model import Remark, TableError, TableInfo
from llmcalc.tables.names import identifier
from llmcalc.tables.query.expressions import Column, Expression, Unresolved, aggregates
from llmcalc.tables.query.model import Relation
from llmcalc.tables.sql.definitions import (
    Expander,
    MissingColumn,
    edited,
    is_free_name,
    references,
    span,
)
from llmcalc.tables.sql.editing import become, expression
from llmcalc.tables.sql.expressions import Scope
from llmcalc.tables.sql.resolving import Resolver
from llmcalc.tables.sql.syntax import Node, column_name, parse, walk


@dataclass(frozen=True)
class BoundDefinitions:
    used: tuple[Definition, ...] = ()
    warnings: tuple[Remark, ...] = ()


def bind_definitions(
    db: Connection,
    tree: Node,
    definitions: Definitions,
    tables: Mapping[str, TableInfo],
    results: Mapping[str, Relation],
) -> BoundDefinitions:
    """Change the tree in place. Each node that comes from a definition is marked with its name."""
    expander = Expander(db, definitions)
    if not definitions.named:
        return BoundDefinitions()
    finder = _NameFinder(expander, tree, tables, results)
    for item in _unnamed_outputs(tree):
        if any(id(node) in finder.found for node in walk(item)):
            item["alias"] = column_name(item) or finder.text(item)
    names = [column_name(node) for node, _ in finder.found.values()]
    for name, (node, sql) in zip(names, finder.found.values(), strict=True):
        become(node, expression(db, sql) | {"alias": node["alias"]})
        for part in walk(node):
            if "class" in part:
                part["definition"] = name
    used = definitions.needed_by(" ".join(names)).named.values()
    return BoundDefinitions(tuple(used), tuple(finder.clashes))


def for_server(
    db: Connection, sql: str, definitions: Definitions, tables: Mapping[str, TableInfo]
) -> str:
    """The query with its defined names written out, and the rest as it was typed."""
    tree, expander = parse(db, sql), Expander(db, definitions, for_server=True)
    if tree["error"]:  # the server may know this syntax, and will report a name that it lacks
        return sql
    found = _NameFinder(expander, tree, tables, {}).found
    outputs = {id(item) for item in _unnamed_outputs(tree)}
    edits = [
        (*span(node), f"{text} AS {identifier(column_name(node))}" if place in outputs else text)
        for place, (node, text) in found.items()
    ]
    return expander.with_fiscal_functions(edited(sql, edits))


def applied(
    db: Connection, definitions: Definitions, tables: Sequence[TableInfo]
) -> list[DefinedName]:
    """Each definition on each table that has its columns, and none of its name."""
    found = []
    for table in tables:
        expander = Expander(db, definitions, for_server=table.storage == "server")
        own = {column.name.lower() for column in table.columns}
        for name in (name for name in definitions.named if name not in own):
            with suppress(TableError):
                found.append(expander.applied(name, table))
    return found


def check(
    db: Connection, name: str, definitions: Definitions, tables: Sequence[TableInfo]
) -> list[DefinedName]:
    """The new definition on each table that it applies to. Raises TableError for a bad one."""
    if not is_free_name(db, name):
        raise TableError(f"{name} already means something in a query; choose another name")
    for table in tables:
        if any(column.name.lower() == name for column in table.columns):
            raise TableError(f"{table.name} already has a column {name}; choose another name")
    expander = Expander(db, definitions := definitions.needed_by(name))
    words = (word for d in definitions.named.values() for _, _, word in references(db, d))
    expander.expand(name, set(words) - definitions.named.keys())  # finds a cycle with no table too
    found, faults = [], []
    for table in tables:
        try:
            meaning = expander.applied(name, table)
            found.append(replace(meaning, reading=expander.reading(meaning, table)))
        except TableError as error:
            faults.append((error, table))
    if found or not faults:
        return found
    read = {word for _, _, word in references(db, definitions.named[name])}
    worst, table = max(faults, key=lambda fault: sum(c.name in read for c in fault[1].columns))
    if isinstance(worst, MissingColumn):
        known = ", ".join(column.name for column in table.columns[:40])
        raise TableError(f"there is no column {worst.column} in {table.name}. Columns: {known}")
    raise worst


class _NameFinder(Resolver):
    """A defined name acts as a column of each source that has the columns which it reads."""

    def __init__(
        self,
        expander: Expander,
        tree: Node,
        tables: Mapping[str, TableInfo],
        results: Mapping[str, Relation],
    ) -> None:
        super().__init__(expander.db, "", tables, results)
        self._expander = expander
        self.found: dict[int, tuple[Node, str]] = {}  # by the node's id: it, and its SQL
        self.clashes: list[Remark] = []
        self.query(tree["statements"][0]["node"], Scope())

    def reference(self, node: Node, scope: Scope) -> Expression:
        found, name = super().reference(node, scope), column_name(node)
        if name not in self._expander.definitions.named or name in scope.hidden:
            return found
        if isinstance(found, Column):
            self._note_clash(found, name)
        # In `SELECT sum(net) AS net … WHERE net > 0`, the alias cannot be meant.
        elif isinstance(found, Unresolved) or (scope.grouped is None and aggregates(found)):
            qualifier = "".join(node["column_names"][-2:-1]).lower()
            try:
                self.found[id(node)] = node, self._written_out(name, qualifier, scope)
            except MissingColumn:
                is_open = any(relation.is_open for relation in scope.relations)
                if isinstance(found, Unresolved) and not is_open:
                    raise
        return found

    def _written_out(self, name: str, qualifier: str, scope: Scope) -> str:
        fitting, missing = {}, MissingColumn(name, f"{qualifier}.{name}")
        for source in (source for source in scope.relations if qualifier in ("", source.alias)):
            # A server may spell a table's name in capitals, so it is left out where it can be.
            is_plain = self._expander.for_server and len(scope.relations) == 1
            is_plain |= source.alias.startswith(self.GENERATED_ALIAS)
            prefix = "" if is_plain else f"{identifier(source.alias)}."
            try:
                fitting[source.alias] = self._expander.expand(name, _data_columns(source), prefix)
            except MissingColumn as error:
                missing = error
        if len({made.sql for made in fitting.values()}) > 1:
            raise TableError(f"write {' or '.join(f'{alias}.{name}' for alias in fitting)}")
        if fitting:
            return next(iter(fitting.values())).sql
        if scope.outer and scope.outer.relations:
            return self._written_out(name, qualifier, scope.outer)
        if scope.relations:
            raise missing
        return self._expander.expand(name, ()).sql

    def _note_clash(self, column: Column, name: str) -> None:
        if not (column.source.table and column.name == name):
            return
        with suppress(TableError):
            self._expander.expand(name, set(column.source.columns) - {name})
            text = "this column was used, and not your definition of the same name; rename that"
            self.clashes.append(Remark(text, column=f"{column.source.name}.{name}", warning=True))


def _data_columns(source: Relation) -> list[str]:
    """Those that hold a table's own cells. A computed column only happens to have such a name."""
    return [name for name in source.columns if _is_data(Column(source, name))]


def _is_data(value: Expression) -> bool:
    if not isinstance(value, Column):
        return False
    passed = [inner for _, inner in value.definitions]
    return bool(value.source.table or (passed and all(map(_is_data, passed))))


def _unnamed_outputs(tree: Node) -> Iterator[Node]:
    for node in walk(tree):
        yield from (item for item in node.get("select_list", ()) if not item["alias"])
