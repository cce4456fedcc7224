"""What each table in a query stands for: a server's table, or a file or result on this machine."""

import difflib
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from llmcalc.tables.model import TableError, TableInfo
from llmcalc.tables.names import unused
from llmcalc.tables.remote.catalog import ListedTable
from llmcalc.tables.sources.server import Server

_NEAREST = 10


@dataclass(frozen=True)
class FoundTable:
    server: Server
    listed: ListedTable
    name: str  # in the local engine and in provenance: in lower case, and no other table's

    @property
    def info(self) -> TableInfo:
        """The table as the local engine knows it."""
        names: list[str] = []
        for column in self.listed.info.columns:
            names.append(unused(column.name.lower(), names))
        columns = (replace(c, name=n) for c, n in zip(self.listed.info.columns, names, strict=True))
        return replace(self.listed.info, name=self.name, columns=tuple(columns))


@dataclass(frozen=True)
class TableNames:
    servers: Sequence[Server]
    local: Collection[str]  # in lower case

    def find(self, path: Sequence[str]) -> FoundTable | None:
        """None for a table on this machine. A server's own name may stand before its table."""
        found = [(s, t) for s in self.servers for t in s.catalog.matching(path)]
        if not found and len(path) > 1:
            named = (server for server in self.servers if server.name.lower() == path[0].lower())
            found = [(s, t) for s in named for t in s.catalog.matching(path[1:])]
        typed = ".".join(path)
        is_local = typed.lower() in self.local
        if not found and is_local:
            return None
        if not found:
            raise TableError(f"there is no table {typed}. Nearest: {self._nearest(typed)}")
        in_full = [self._in_full(*pair) for pair in found]
        if is_local:
            raise TableError(
                f"{typed} is both on the server and on this machine. Write {in_full[0]} for the"
                f" first; to use the file, load it under another name, as in other={typed}.csv"
            )
        if len(found) > 1:
            raise TableError(f"{typed} may mean {' or '.join(in_full[:_NEAREST])}; write one")
        [(server, listed)] = found
        name = listed.info.name.lower()
        is_shared = sum(other.catalog.has(path[-1]) for other in self.servers) > 1
        return FoundTable(
            server, listed, in_full[0].lower() if is_shared or name in self.local else name
        )

    def _in_full(self, server: Server, listed: ListedTable) -> str:
        catalog, schema, table = listed.stored.path
        if len(self.servers) > 1:
            return f"{server.name}.{schema}.{table}"
        is_enough = len(server.catalog.matching([schema, table])) == 1
        return f"{schema}.{table}" if is_enough else f"{catalog}.{schema}.{table}"

    def _nearest(self, typed: str) -> str:
        known = [*self.local, *(t.info.name for s in self.servers for t in s.catalog.tables)]
        return ", ".join(difflib.get_close_matches(typed.lower(), known, _NEAREST, cutoff=0))
